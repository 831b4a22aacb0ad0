//! Regions of the plane. All polygon booleans, offsets and triangulation go through this module.

use super::{Bounds, clip, crowded};
use clipper2_rust as clipper;
use clipper2_rust::{ClipType, EndType, FillRule, JoinType, Paths64, Point64};
use glam::{DVec2, DVec3};
use std::cmp::Ordering;

/// Clipper works in whole numbers, and one of its steps is 0.1 µm here.
pub const STEPS_PER_MM: f64 = 1e4;
/// A corner may move this many times as far as the sides when a region grows, so those sharper than
/// 60° are cut off.
const MITER_LIMIT: f64 = 2.0;

/// A round end is drawn with chords that stray by this fraction of its radius, which makes 16 to a circle.
const ARC_ERROR_FRACTION: f64 = 0.02;
/// Rounding to Clipper's steps moves nothing this far, in mm.
const PAST_ROUNDING_MM: f64 = 5.0 / STEPS_PER_MM;
/// How far inside its edge a sample lies, in mm, so that outlines that only touch give no hit.
const INSET_MM: f64 = 1e-3;

/// The two ends of a straight line in the plane.
pub type Segment = [DVec2; 2];

/// An area of the plane, as closed outlines in mm with the inside on their left. It is *united* if
/// its outlines do not cross or overlap, as after any boolean operation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    pub loops: Vec<Vec<DVec2>>,
}

fn to_path(outline: &[DVec2]) -> clipper::Path64 {
    // This rounds by adding a half and truncating, since `round` would be a call into the C
    // library.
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

fn sort_key(point: &Point64) -> (i64, i64) {
    (point.x, point.y)
}

/// Simplifies a closed path, and starts it at its first corner by [`sort_key`]. Returns `None` if fewer than three
/// corners are left.
fn simplified_path(mut path: clipper::Path64, tolerance_steps: f64) -> Option<clipper::Path64> {
    let lowest = (0..path.len()).min_by_key(|&index| sort_key(&path[index]))?;
    path.rotate_left(lowest);
    let highest = (0..path.len()).max_by_key(|&index| sort_key(&path[index]))?;
    path.push(path[0]);
    // It is simplified as two open halves, since Clipper drops the last corner of a closed path.
    let mut simplified = Vec::new();
    for half in [&path[..=highest], &path[highest..]] {
        let mut kept = clipper::ramer_douglas_peucker(&half.to_vec(), tolerance_steps);
        // Each half ends where the other begins.
        kept.pop();
        simplified.append(&mut kept);
    }
    (simplified.len() > 2).then_some(simplified)
}

/// Does as [`Region::simplified`] for one outline, of which nothing may be left.
pub fn simplified_outline(outline: &[DVec2], tolerance: f64) -> Option<Vec<DVec2>> {
    Some(from_path(&simplified_path(
        to_path(outline),
        tolerance * STEPS_PER_MM,
    )?))
}

/// Orders two outlines by the coordinates of their corners.
pub fn outline_order(first: &[DVec2], second: &[DVec2]) -> Ordering {
    let [first, second] = [first, second].map(|outline| outline.iter().map(DVec2::to_array));
    first.partial_cmp(second).unwrap_or(Ordering::Equal)
}

/// Returns what of a closed outline lies within a box, seen from above.
fn clipped_outline(outline: &[DVec2], bounds: Bounds) -> Vec<DVec2> {
    let (min, max) = (bounds.min.truncate(), bounds.max.truncate());
    let sides_beyond = |point: DVec2| point.cmplt(min).bitmask() | point.cmpgt(max).bitmask() << 2;
    // A corner makes no difference if it and both its neighbours lie beyond one side of the box. Most corners of a long
    // outline are such, and the four clips then have few to go through.
    let mut points: Vec<DVec3> = Vec::new();
    let mut last_beyond = 0;
    for [corner, next] in sides(outline) {
        let beyond = sides_beyond(corner);
        if last_beyond & beyond & sides_beyond(next) == 0 {
            points.push(corner.extend(0.0));
            last_beyond = beyond;
        }
    }
    for axis in 0..2 {
        clip(&mut points, |point| point[axis] - min[axis]);
        clip(&mut points, |point| max[axis] - point[axis]);
    }
    // A new corner on a very long side is rounded coarsely, and may lie outside.
    let inside = points.iter().map(|point| point.truncate().clamp(min, max));
    inside.collect()
}

/// Returns the sides of a closed outline, in order.
pub fn sides(outline: &[DVec2]) -> impl Iterator<Item = Segment> + Clone {
    (0..outline.len()).map(|index| {
        [
            outline[index],
            *outline.get(index + 1).unwrap_or(&outline[0]),
        ]
    })
}

/// Returns the unit vector that points out of a region, across one of its sides.
pub fn outward_of([from, to]: Segment) -> DVec2 {
    (from - to).perp().normalize_or_zero()
}

/// Returns the area within an outline, which is positive if it runs counter-clockwise.
pub fn signed_area(outline: &[DVec2]) -> f64 {
    sides(outline)
        .map(|[from, to]| (from - outline[0]).perp_dot(to - outline[0]))
        .sum::<f64>()
        / 2.0
}

/// Returns the box round some points, at Z = 0.
pub fn flat_bounds<'a>(points: impl IntoIterator<Item = &'a DVec2>) -> Bounds {
    points.into_iter().map(|point| point.extend(0.0)).collect()
}

pub fn nearest_on_segment([from, to]: Segment, point: DVec2) -> DVec2 {
    let along = to - from;
    let fraction = (point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
    from + along * fraction.clamp(0.0, 1.0)
}

pub fn distance_to_segment(segment: Segment, point: DVec2) -> f64 {
    point.distance(nearest_on_segment(segment, point))
}

impl<'a> FromIterator<&'a Self> for Region {
    /// Puts their outlines together, and does not unite them.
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

    /// Returns the region with fewer corners, where no point moves by more than `tolerance` in mm
    /// (Douglas-Peucker). The result is the same wherever each outline starts and in whatever order
    /// they come, and equal outlines become one.
    pub fn simplified(&self, tolerance: f64) -> Self {
        let outlines = self.loops.iter();
        Self::of_distinct(
            outlines
                .filter_map(|outline| simplified_outline(outline, tolerance))
                .collect(),
        )
    }

    /// Puts simplified outlines in [`outline_order`], and keeps one of those that are equal.
    pub fn of_distinct(mut loops: Vec<Vec<DVec2>>) -> Self {
        loops.sort_by(|a, b| outline_order(a, b));
        loops.dedup();
        Self { loops }
    }

    /// Returns what lies within a box, seen from above. This takes any coordinates, where the other
    /// operations take only those that fit Clipper's whole numbers.
    pub fn clipped_to(&self, bounds: Bounds) -> Self {
        Self::of_outlines_within(&self.loops, bounds)
    }

    /// Does as [`Self::clipped_to`] for some outlines, and copies only what it keeps of them.
    pub fn of_outlines_within<'a>(
        outlines: impl IntoIterator<Item = &'a Vec<DVec2>>,
        bounds: Bounds,
    ) -> Self {
        let clipped = outlines
            .into_iter()
            .map(|outline| clipped_outline(outline, bounds));
        Self {
            loops: clipped.filter(|outline| outline.len() > 2).collect(),
        }
    }

    /// Unites regions that lie over each other. Clipper's time grows with the square of their number if it is given all
    /// at once, so each half is united first.
    pub fn union_of(regions: &[Self]) -> Self {
        match regions {
            [] => Self::default(),
            [only] => only.clone(),
            _ => {
                let (first, second) = regions.split_at(regions.len() / 2);
                Self::union_of(first).combined(ClipType::Union, &Self::union_of(second))
            }
        }
    }

    /// Returns the result of a boolean operation. Both regions are filled by the non-zero rule.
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

    /// Returns the area that the outlines wind round clockwise.
    pub fn inside_out(&self) -> Self {
        Self::of_paths(&clipper::union_subjects_64(
            &self.paths(),
            FillRule::Negative,
        ))
    }

    /// Returns the region, offset outward by a distance. A negative distance shrinks it.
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

    /// Returns all that lies within a distance of some open lines. A line may be a single point.
    pub fn around_lines(lines: &[Vec<DVec2>], mm: f64) -> Self {
        let paths: Paths64 = lines.iter().map(|line| to_path(line)).collect();
        let steps = mm * STEPS_PER_MM;
        Self::of_paths(&clipper::inflate_paths_64(
            &paths,
            steps,
            JoinType::Round,
            EndType::Round,
            MITER_LIMIT,
            ARC_ERROR_FRACTION * steps,
        ))
    }

    /// Returns the region with its sides moved outward by a few of Clipper's steps. Taken away from the region that it
    /// was cut from, it then leaves no hairline where their outlines ran together.
    pub fn past_rounding(mut self) -> Self {
        for outline in &mut self.loops {
            let mut moved = Vec::with_capacity(outline.len());
            let mut outward_before = outward_of([outline[outline.len() - 1], outline[0]]);
            for side in sides(outline) {
                let outward = outward_of(side);
                moved.push(side[0] + (outward_before + outward) * PAST_ROUNDING_MM);
                outward_before = outward;
            }
            *outline = moved;
        }
        self
    }

    /// Returns the region with every gap narrower than `mm` filled (morphological closing).
    pub fn with_gaps_filled(&self, mm: f64) -> Self {
        self.grown(mm / 2.0).grown(-mm / 2.0)
    }

    /// Unites the region and returns its connected pieces, each with its outer outline first and
    /// then its holes.
    pub fn pieces(&self) -> Vec<Self> {
        self.pieces_outside(&Self::default())
    }

    /// Returns the [`Self::pieces`] of what is left when another region is taken away.
    pub fn pieces_outside(&self, other: &Self) -> Vec<Self> {
        let (subject, other) = (self.paths(), other.paths());
        if let Some(pieces) = crowded::pieces_outside(&subject, &other) {
            return pieces.iter().map(Self::of_paths).collect();
        }
        let mut tree = clipper::PolyTree64::new();
        clipper::boolean_op_tree_64(
            ClipType::Difference,
            FillRule::NonZero,
            &subject,
            &other,
            &mut tree,
        );
        clipper::poly_tree_to_faces64(&tree)
            .iter()
            .map(Self::of_face)
            .collect()
    }

    fn of_face(face: &clipper::PolyFace64) -> Self {
        let outlines = [&face.outer].into_iter().chain(&face.holes);
        Self {
            loops: outlines.map(from_path).collect(),
        }
    }

    /// Returns triangles that cover the region, which must be one of the [`Self::pieces`].
    pub fn triangles(&self) -> Vec<[DVec2; 3]> {
        let points = self.loops.concat();
        let mut hole_starts = Vec::new();
        let mut start = 0;
        for pair in self.loops.windows(2) {
            start += pair[0].len();
            hole_starts.push(start);
        }
        let mut corners: Vec<usize> = Vec::new();
        earcut::Earcut::new().earcut(
            points.iter().map(DVec2::to_array),
            &hole_starts,
            &mut corners,
        );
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

    /// Returns four times the area over the perimeter. That is a disc's diameter, and twice the
    /// width of a long strip.
    pub fn hydraulic_diameter(&self) -> f64 {
        4.0 * self.area() / self.perimeter().max(f64::MIN_POSITIVE)
    }

    /// Returns whether a point is inside the region, which must be united.
    pub fn contains(&self, point: DVec2) -> bool {
        encloses(self.edges(), point)
    }

    /// Returns whether two united regions share some area.
    pub fn overlaps(&self, other: &Self) -> bool {
        // A few samples settle most cases, and spare the boolean operation.
        if self.has_sample_in(other) || other.has_sample_in(self) {
            return true;
        }
        // A region that no edge of the other comes near is wholly outside it, as its samples are.
        !self.is_clear_of_edges(other)
            && !other.is_clear_of_edges(self)
            && !self.intersection(other).is_empty()
    }

    /// Returns whether another region's edges all stay out of the circle round this one's box.
    fn is_clear_of_edges(&self, other: &Self) -> bool {
        let bounds = self.bounds();
        let (centre, radius) = (bounds.centre().truncate(), bounds.diagonal() / 2.0);
        other
            .edges()
            .all(|edge| distance_to_segment(edge, centre) > radius + INSET_MM)
    }

    fn has_sample_in(&self, other: &Self) -> bool {
        self.inner_samples().any(|point| other.contains(point))
    }

    /// Returns a few points that are just inside its first outlines, and spread along them.
    pub fn inner_samples(&self) -> impl Iterator<Item = DVec2> {
        const OUTLINES: usize = 2;
        const SAMPLES_EACH: usize = 3;
        self.loops.iter().take(OUTLINES).flat_map(|outline| {
            (0..SAMPLES_EACH).map(|sample| {
                let index = sample * outline.len() / SAMPLES_EACH;
                let side = [outline[index], outline[(index + 1) % outline.len()]];
                side[0].midpoint(side[1]) - outward_of(side) * INSET_MM
            })
        })
    }
}

/// Returns whether closed outlines enclose a point, by the even-odd rule. Only the edges on the
/// point's +X side need be given.
pub fn encloses(edges: impl IntoIterator<Item = Segment>, point: DVec2) -> bool {
    let crossings = edges
        .into_iter()
        .filter(|&edge| crosses_to_the_right(edge, point));
    crossings.count() % 2 == 1
}

/// Returns whether an edge crosses the ray that leaves `point` along +X.
#[inline]
fn crosses_to_the_right([from, to]: Segment, point: DVec2) -> bool {
    let spans_level = (from.y > point.y) != (to.y > point.y);
    // The point must be left of an edge that rises, or right of one that falls.
    spans_level && ((to - from).perp_dot(point - from) > 0.0) == (to.y > from.y)
}

/// Returns the distances from `point` to the nearest edge against the unit vector `direction`, and
/// along it. A distance is infinite where there is no edge.
pub fn distances_both_ways(
    edges: impl Iterator<Item = Segment>,
    point: DVec2,
    direction: DVec2,
) -> [f64; 2] {
    let mut distances = [f64::INFINITY; 2];
    for [from, to] in edges {
        let (from_offset, to_offset) = (
            direction.perp_dot(from - point),
            direction.perp_dot(to - point),
        );
        if (from_offset > 0.0) != (to_offset > 0.0) {
            let along =
                direction.dot(from.lerp(to, from_offset / (from_offset - to_offset)) - point);
            let side = &mut distances[usize::from(along > 0.0)];
            *side = side.min(along.abs());
        }
    }
    distances
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::TAU;

    /// A jagged star, 10 to 40 mm across, within a few mm of the origin.
    fn star(random: &mut fastrand::Rng) -> Region {
        let centre = DVec2::new(random.f64(), random.f64()) * 5.0;
        let corner = |step: u32| {
            centre + DVec2::from_angle(TAU * f64::from(step) / 60.0) * (5.0 + 15.0 * random.f64())
        };
        Region {
            loops: vec![(0..60).map(corner).collect()],
        }
    }

    #[test]
    fn clipping_to_a_box_leaves_what_a_boolean_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let star = star(&mut random);
            let [a, b] = [(); 2].map(|()| DVec2::new(random.f64(), random.f64()) * 50.0 - 25.0);
            let window = Region {
                loops: vec![vec![a, a.with_x(b.x), b, a.with_y(b.y)]],
            };
            let clipped = star.clipped_to(window.bounds()).area();
            assert!((clipped - star.intersection(&window).area()).abs() < 0.02);
        }
    }

    #[test]
    fn a_crowd_of_outlines_has_the_pieces_that_its_groups_have_apart() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut star_at = |group: u32| {
            let mut star = star(&mut random);
            for corner in &mut star.loops[0] {
                corner.x += 60.0 * f64::from(group);
            }
            star
        };
        let mut apart = Vec::new();
        let (mut subject, mut other) = (Region::default(), Region::default());
        for group in 0..80 {
            let pair = Region::from_iter(&[star_at(group), star_at(group)]);
            let hole = star_at(group);
            apart.extend(pair.pieces_outside(&hole));
            subject.loops.extend(pair.loops);
            other.loops.extend(hole.loops);
        }
        assert!(crowded::pieces_outside(&subject.paths(), &other.paths()).is_some());
        let [together, apart] = [subject.pieces_outside(&other), apart].map(|mut pieces| {
            pieces.retain(|piece| piece.area() > 1e-3);
            pieces
        });
        assert!(
            together
                .iter()
                .all(|piece| signed_area(&piece.loops[0]) > 0.0)
        );
        assert!(together.len().abs_diff(apart.len()) <= 2);
        assert!(
            (Region::from_iter(&together).area() - Region::from_iter(&apart).area()).abs() < 0.1
        );
    }

    #[test]
    fn uniting_by_halves_leaves_what_uniting_at_once_does() {
        let mut random = fastrand::Rng::with_seed(2);
        for count in 0..12 {
            let stars: Vec<Region> = (0..count).map(|_| star(&mut random)).collect();
            let at_once = Region::from_iter(&Region::from_iter(&stars).pieces());
            assert!((Region::union_of(&stars).area() - at_once.area()).abs() < 0.05);
        }
    }
}
