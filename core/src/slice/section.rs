//! A cut through a model, square to an axis.

use crate::base::{Progress, Result};
use crate::geometry::{Bounds, Triangle, seen_along, triangle};
use crate::model::Model;
use glam::{DVec2, DVec3};

/// A plane square to an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// 0, 1 or 2 for X, Y or Z.
    pub axis: usize,
    /// Along that axis.
    pub position_mm: f64,
}

/// What a plane cuts, in mm.
#[derive(Default)]
pub struct Section {
    /// Where it meets the surface, in no order.
    pub outline: Vec<[DVec3; 2]>,
    /// Covers the material, and leaves cavities open.
    pub caps: Vec<Triangle>,
}

impl Section {
    /// Through the printed triangles that `accept` (placement, triangle) lets count.
    pub fn new(
        model: &Model,
        plane: Plane,
        accept: impl Fn(usize, u32) -> bool,
        progress: &Progress,
    ) -> Result<Self> {
        let mut section = Self::default();
        let spans =
            |bounds: Bounds| (bounds.min[plane.axis]..=bounds.max[plane.axis]).contains(&plane.position_mm);
        for (index, placement) in model.counted().filter(|(_, placement)| spans(placement.bounds)) {
            progress.check()?;
            let (shape, first) = (model.shape(index), section.outline.len());
            shape.bvh().for_each(
                |branch| spans(branch.bounds().transformed(&placement.transform)),
                |id| {
                    let corners = shape.mesh.points(id).map(|corner| placement.to_world(corner));
                    let cut = triangle::level_segment(
                        corners,
                        corners.map(|corner| corner[plane.axis] - plane.position_mm),
                    )
                    .filter(|_| accept(index, id));
                    section.outline.extend(
                        cut.map(|[from, to]| if placement.is_mirrored() { [to, from] } else { [from, to] }),
                    );
                },
            );
            let flat: Vec<_> = section.outline[first..]
                .iter()
                .map(|ends| ends.map(|end| seen_along(plane.axis, end)))
                .collect();
            fill(&flat, |corners| {
                let [a, b, c, d] = corners.map(|corner| {
                    let mut point = [plane.position_mm, corner.x, corner.y];
                    point.rotate_right(plane.axis);
                    DVec3::from(point)
                });
                section.caps.extend([[a, b, c], [a, c, d]]);
            });
        }
        Ok(section)
    }
}

/// Covers what the segments wind round with trapezoids, band by band. An open outline leaves only
/// the bands at its gap unfilled.
fn fill(segments: &[[DVec2; 2]], mut emit: impl FnMut([DVec2; 4])) {
    const MOST_BANDS: usize = 3000;
    let mut levels: Vec<f64> = segments.as_flattened().iter().map(|end| end.y).collect();
    levels.sort_by(f64::total_cmp);
    let finest = if levels.len() > 2 * MOST_BANDS {
        (levels[levels.len() - 1] - levels[0]) / MOST_BANDS as f64
    } else {
        0.0
    };
    levels.dedup_by(|next, kept| *next - *kept <= finest);
    let mut waiting: Vec<_> = segments
        .iter()
        .map(|&[from, to]| if from.y < to.y { (from, to, -1) } else { (to, from, 1) })
        .collect();
    waiting.sort_by(|a, b| b.0.y.total_cmp(&a.0.y));
    let mut crossing = Vec::new();
    for band in levels.windows(2) {
        let middle = band[0].midpoint(band[1]);
        while let Some(segment) = waiting.pop_if(|segment| segment.0.y <= middle) {
            crossing.push(segment);
        }
        crossing.retain(|segment| segment.1.y > middle);
        let at = |&(low, high, _): &(DVec2, DVec2, i32), y: f64| {
            DVec2::new(low.x + (high.x - low.x) * ((y - low.y) / (high.y - low.y)).clamp(0.0, 1.0), y)
        };
        crossing.sort_by(|a, b| at(a, middle).x.total_cmp(&at(b, middle).x));
        if crossing.iter().map(|segment| segment.2).sum::<i32>() != 0 {
            continue;
        }
        let mut winding = 0;
        for pair in crossing.windows(2) {
            winding += pair[0].2;
            if winding > 0 {
                emit([
                    at(&pair[0], band[0]),
                    at(&pair[1], band[0]),
                    at(&pair[1], band[1]),
                    at(&pair[0], band[1]),
                ]);
            }
        }
    }
}
