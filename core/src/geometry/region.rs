//! Regions of the plane. All polygon booleans, offsets and triangulation go through this module.

use super::{Bounds, clip};
use clipper2_rust as clipper;
use clipper2_rust::{ClipType, EndType, FillRule, JoinType, Paths64, Point64};
use glam::{DVec2, DVec3};

/// Clipper works in whole numbers, here of 0.1 µm.
const STEPS_PER_MM: f64 = 1e4;
/// Corners sharper than 60° are cut off when a region grows.
const MITER_LIMIT: f64 = 2.0;

pub type Segment = [DVec2; 2];

/// Closed outlines, in mm, with the inside on their left.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    pub loops: Vec<Vec<DVec2>>,
}

fn to_path(outline: &[DVec2]) -> clipper::Path64 {
    // `round` would be a call into the C library.
    let steps = outline
        .iter()
        .map(|point| (point * STEPS_PER_MM + DVec2::splat(0.5).copysign(*point)).as_i64vec2());
    steps.map(|point| Point64::new(point.x, point.y)).collect()
}

fn from_path(path: &clipper::Path64) -> Vec<DVec2> {
    path.iter()
        .map(|point| DVec2::new(point.x as f64, point.y as f64) / STEPS_PER_MM)
        .collect()
}

pub fn sides(outline: &[DVec2]) -> impl Iterator<Item = Segment> + Clone {
    (0..outline.len()).map(|index| {
        [
            outline[index],
            *outline.get(index + 1).unwrap_or(&outline[0]),
        ]
    })
}

/// Positive if counter-clockwise.
fn signed_area(outline: &[DVec2]) -> f64 {
    sides(outline)
        .map(|[from, to]| (from - outline[0]).perp_dot(to - outline[0]))
        .sum::<f64>()
        / 2.0
}

/// The box round some points, at Z = 0.
pub fn flat_bounds<'a>(points: impl IntoIterator<Item = &'a DVec2>) -> Bounds {
    points.into_iter().map(|point| point.extend(0.0)).collect()
}

pub fn nearest_on_segment([from, to]: Segment, point: DVec2) -> DVec2 {
    let along = to - from;
    let share = (point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
    from + along * share.clamp(0.0, 1.0)
}

pub fn distance_to_segment(segment: Segment, point: DVec2) -> f64 {
    point.distance(nearest_on_segment(segment, point))
}

impl<'a> FromIterator<&'a Self> for Region {
    /// Their outlines together, not yet united.
    fn from_iter<I: IntoIterator<Item = &'a Self>>(regions: I) -> Self {
        Self {
            loops: regions
                .into_iter()
                .flat_map(|region| &region.loops)
                .cloned()
                .collect(),
        }
    }
}

impl Region {
    fn paths(&self) -> Paths64 {
        self.loops.iter().map(|outline| to_path(outline)).collect()
    }

    fn of_paths(paths: &Paths64) -> Self {
        Self {
            loops: paths.iter().map(from_path).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// No point moves by more than `tolerance` (Douglas-Peucker). The result is the same wherever each
    /// outline starts and in whatever order they come, and equal outlines become one.
    pub fn simplified(&self, tolerance: f64) -> Self {
        let simplify = |outline: &Vec<DVec2>| {
            let mut path = to_path(outline);
            let lowest = (0..path.len()).min_by_key(|&index| (path[index].x, path[index].y))?;
            path.rotate_left(lowest);
            // As two open halves: given a closed path, Clipper drops its last corner.
            let highest = (0..path.len()).max_by_key(|&index| (path[index].x, path[index].y))?;
            path.push(path[0]);
            let half = |half: &[Point64]| {
                let mut kept =
                    clipper::ramer_douglas_peucker(&half.to_vec(), tolerance * STEPS_PER_MM);
                kept.pop();
                kept
            };
            let path = [half(&path[..=highest]), half(&path[highest..])].concat();
            (path.len() > 2).then_some(path)
        };
        let mut paths: Paths64 = self.loops.iter().filter_map(simplify).collect();
        paths.sort_by(|a, b| {
            a.iter()
                .map(|point| (point.x, point.y))
                .cmp(b.iter().map(|point| (point.x, point.y)))
        });
        paths.dedup();
        Self::of_paths(&paths)
    }

    /// The part within a box, seen from above. This takes any coordinates, where the other operations take only
    /// those that fit Clipper's whole numbers.
    pub fn clipped_to(mut self, bounds: Bounds) -> Self {
        for outline in &mut self.loops {
            let mut points: Vec<DVec3> = outline.iter().map(|point| point.extend(0.0)).collect();
            for axis in 0..2 {
                clip(&mut points, |point| point[axis] - bounds.min[axis]);
                clip(&mut points, |point| bounds.max[axis] - point[axis]);
            }
            // A new corner on a very long side is rounded coarsely, and may lie outside.
            *outline = points
                .iter()
                .map(|point| {
                    point
                        .truncate()
                        .clamp(bounds.min.truncate(), bounds.max.truncate())
                })
                .collect();
        }
        self.loops.retain(|outline| outline.len() > 2);
        self
    }

    /// Both are filled by the non-zero rule.
    fn combined(&self, operation: ClipType, other: &Self) -> Self {
        Self::of_paths(&clipper::boolean_op_64(
            operation,
            FillRule::NonZero,
            &self.paths(),
            &other.paths(),
        ))
    }

    pub fn minus(&self, other: &Self) -> Self {
        if self.is_empty() {
            Self::default()
        } else {
            self.combined(ClipType::Difference, other)
        }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.combined(ClipType::Intersection, other)
    }

    /// Where the outlines wind clockwise.
    pub fn inside_out(&self) -> Self {
        Self::of_paths(&clipper::union_subjects_64(
            &self.paths(),
            FillRule::Negative,
        ))
    }

    /// A negative distance shrinks it.
    pub fn grown(&self, mm: f64) -> Self {
        let steps = mm * STEPS_PER_MM;
        Self::of_paths(&clipper::inflate_paths_64(
            &self.paths(),
            steps,
            JoinType::Miter,
            EndType::Polygon,
            MITER_LIMIT,
            0.0,
        ))
    }

    /// With every gap narrower than `mm` filled (morphological closing).
    pub fn closed(&self, mm: f64) -> Self {
        self.grown(mm / 2.0).grown(-mm / 2.0)
    }

    /// Its connected pieces after uniting, each with its outer outline first and then its holes.
    pub fn pieces(&self) -> Vec<Self> {
        self.pieces_outside(&Self::default())
    }

    /// The [`Self::pieces`] of what is left without another region.
    pub fn pieces_outside(&self, other: &Self) -> Vec<Self> {
        let mut tree = clipper::PolyTree64::new();
        clipper::boolean_op_tree_64(
            ClipType::Difference,
            FillRule::NonZero,
            &self.paths(),
            &other.paths(),
            &mut tree,
        );
        let piece = |face: &clipper::PolyFace64| Self {
            loops: [&face.outer]
                .into_iter()
                .chain(&face.holes)
                .map(from_path)
                .collect(),
        };
        clipper::poly_tree_to_faces64(&tree)
            .iter()
            .map(piece)
            .collect()
    }

    /// Of one of the [`Self::pieces`].
    pub fn triangles(&self) -> Vec<[DVec2; 3]> {
        let points = self.loops.concat();
        let starts = self.loops.iter().scan(0, |start, outline| {
            Some(std::mem::replace(start, *start + outline.len()))
        });
        let (holes, mut corners): (Vec<usize>, Vec<usize>) = (starts.skip(1).collect(), Vec::new());
        earcut::Earcut::new().earcut(points.iter().map(DVec2::to_array), &holes, &mut corners);
        corners
            .as_chunks()
            .0
            .iter()
            .map(|corners| corners.map(|corner| points[corner]))
            .collect()
    }

    pub fn edges(&self) -> impl Iterator<Item = Segment> + Clone {
        self.loops.iter().flat_map(|outline| sides(outline))
    }

    pub fn point_count(&self) -> usize {
        self.loops.iter().map(Vec::len).sum()
    }

    pub fn bounds(&self) -> Bounds {
        flat_bounds(self.loops.iter().flatten())
    }

    pub fn area(&self) -> f64 {
        self.loops.iter().map(|outline| signed_area(outline)).sum()
    }

    pub fn perimeter(&self) -> f64 {
        self.loops
            .iter()
            .map(|outline| {
                sides(outline)
                    .map(|[from, to]| from.distance(to))
                    .sum::<f64>()
            })
            .sum()
    }

    /// Four times the area over the perimeter: a disc's diameter, and twice the width of a long strip.
    pub fn hydraulic_diameter(&self) -> f64 {
        4.0 * self.area() / self.perimeter().max(f64::MIN_POSITIVE)
    }

    /// Of a united region.
    pub fn contains(&self, point: DVec2) -> bool {
        encloses(self.edges(), point)
    }

    /// Whether two united regions share some area.
    pub fn overlaps(&self, other: &Self) -> bool {
        /// Less than this is two outlines that only touch.
        const INSET_MM: f64 = 1e-3;
        let reaches_into = |own: &Self, other: &Self| {
            let just_inside = |[from, to]: Segment| {
                from.midpoint(to) + (to - from).perp().normalize_or_zero() * INSET_MM
            };
            own.edges()
                .take(3)
                .any(|edge| other.contains(just_inside(edge)))
        };
        reaches_into(self, other)
            || reaches_into(other, self)
            || !self.intersection(other).is_empty()
    }
}

/// By the even-odd rule. Only the edges on the point's +X side are needed.
pub fn encloses(edges: impl IntoIterator<Item = Segment>, point: DVec2) -> bool {
    let crosses = |[from, to]: &Segment| {
        (from.y > point.y) != (to.y > point.y)
            && ((to - from).perp_dot(point - from) > 0.0) == (to.y > from.y)
    };
    edges.into_iter().filter(crosses).count() % 2 == 1
}

/// Along the line through `point`, how far it is to an edge against `direction`, and with it.
pub fn reach_both_ways(
    edges: impl Iterator<Item = Segment>,
    point: DVec2,
    direction: DVec2,
) -> [f64; 2] {
    let mut reach = [f64::INFINITY; 2];
    for [from, to] in edges {
        let (here, there) = (
            direction.perp_dot(from - point),
            direction.perp_dot(to - point),
        );
        if (here > 0.0) != (there > 0.0) {
            let along = direction.dot(from.lerp(to, here / (here - there)) - point);
            let side = &mut reach[usize::from(along > 0.0)];
            *side = side.min(along.abs());
        }
    }
    reach
}
