//! Surface with no thickness that stands off a solid. No solid can hold it, but it can be seen, so it stays.

use super::surface::{Descent, Origin, Surface};
use crate::base::group_by_shared;
use crate::geometry::triangle;
use crate::mesh::{Mesh, Shell};
use glam::DVec3;
use rayon::prelude::*;

/// A flap that stands off less than the smallest feature that the layers report is a burr. On a tiny part
/// that is this share of the diagonal.
const BURR_MM: f64 = 1.0;
const BURR_FRACTION: f64 = 0.05;
/// Surface this near to the solid, as a share of the diagonal, lies on it.
const ON_SOLID_FRACTION: f64 = 1e-5;

/// The triangles of `before` that are gone, and that stood off what is now the solid.
pub fn lost(before: &Mesh, now: &Surface, mm_per_unit: f64) -> Vec<u32> {
    let mut is_kept = vec![false; before.triangles.len()];
    for origin in now
        .origins
        .iter()
        .filter(|origin| origin.descent != Descent::Added)
    {
        is_kept[origin.source as usize] = true;
    }
    let gone = before
        .triangles_where(|id| !is_kept[id as usize] && !triangle::is_degenerate(before.points(id)));
    if gone.is_empty() || !now.shape.shells().list.iter().any(Shell::has_volume) {
        return Vec::new();
    }
    let (bvh, diagonal) = (now.shape.bvh(), now.shape.bounds().diagonal());
    let stands_off = |point: DVec3, least: f64| {
        bvh.nearest_within(now.mesh(), point, least, None)
            .is_some_and(|nearest| nearest.distance.abs() > least)
            && !now.shape.contains(point)
    };
    let centre = |id: u32| triangle::centroid(before.points(id));
    let outside = gone
        .into_par_iter()
        .filter(|&id| stands_off(centre(id), ON_SOLID_FRACTION * diagonal))
        .collect();
    let burr = (BURR_MM / mm_per_unit).min(BURR_FRACTION * diagonal);
    let reaches_far = |&id: &u32| {
        before
            .points(id)
            .into_iter()
            .chain([centre(id)])
            .any(|point| stands_off(point, burr))
    };
    let groups = group_by_shared(outside, before.positions.len(), |&id| {
        before.triangles[id as usize]
    });
    groups
        .into_iter()
        .filter(|group| group.iter().any(reaches_far))
        .flatten()
        .collect()
}

pub fn put_back(flaps: &[u32], before: &Mesh, surface: &mut Surface) {
    for &source in flaps {
        let positions = &mut surface.shape.mesh_mut().positions;
        let first = positions.len() as u32;
        positions.extend(before.points(source));
        surface.push(
            [first, first + 1, first + 2],
            Origin {
                source,
                descent: Descent::Whole,
            },
        );
    }
    surface.weld();
}
