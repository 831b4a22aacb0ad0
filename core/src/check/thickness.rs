//! The parts of a surface with little material behind them.
//!
//! For a large triangle, the opposite faces are clipped to the prism behind it (their *shadows*), so that
//! a small thin spot under it is found exactly. A small triangle gets one ray, and so
//! does a middling one with an even wall of like triangles behind it.

use super::directions::{AVERTED_CELLS, OPPOSITE_CELLS, direction_cell};
use crate::base::Progress;
use crate::geometry::{Ray, Triangle, clip, triangle};
use crate::mesh::fan;
use crate::model::{OPPOSITE_COSINE, Shape};
use crate::spatial::{Branch, Content};
use glam::DVec3;
use std::ops::ControlFlow;

/// The longest edge, in units of the reach, that one ray stands for. A thin spot that it misses is
/// smaller than a wall is thick, and is still found from its other side.
const ONE_RAY: f64 = 1.25;
/// The same where the wall behind it is even.
const ONE_RAY_IF_EVEN: f64 = 5.0;
/// On a curved wall the next facet leans, so its plane strays by up to this share of the depth.
const CURVED_SHARE: f64 = 0.5;
const PARALLEL_DEPTH: usize = 11;
const MOST_SHADOWS: usize = 48;
/// At the hub of a fan every opposite triangle is near, though few cast a shadow.
const MOST_TRIED: usize = 128;
/// However large a triangle is, it is cut into no more pieces than this.
const MOST_PIECES: f64 = 262_144.0;
/// A wall whose thickness varies by less than this share has one thickness.
const EVEN_SHARE: f64 = 0.05;

#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub triangle: u32,
    pub corners: Triangle,
    pub depths: [f64; 3],
}

pub(super) struct ThicknessProbe<'a, F> {
    pub shape: &'a Shape,
    /// Material deeper than this is not looked for.
    pub reach: f64,
    /// Whether other material covers a triangle's point (with its normal and depth) or thickens it enough.
    pub is_backed: F,
    pub progress: &'a Progress,
}

impl<F: Fn(u32, DVec3, DVec3, f64) -> bool + Sync> ThicknessProbe<'_, F> {
    /// In runs, as the threads made them.
    pub fn measure(&self) -> Vec<Vec<Patch>> {
        let mesh = &self.shape.mesh;
        let directions =
            self.shape.bvh().gather_bits(|id| 1 << direction_cell(triangle::cross(mesh.points(id))));
        // Faces closer than this are the two sides of a contact, not of a wall.
        let start = (self.reach * 1e-3).min(self.shape.bounds().diagonal() * 1e-4);
        let is_sound = self.shape.is_known_untangled() && self.shape.edges().is_closed();
        let search =
            Search { probe: self, is_sound, directions, start, inverted: self.shape.inverted_shells() };
        let mut runs = Vec::new();
        if let Some(root) = self.shape.bvh().root() {
            search.below(root, &[root], 0, &mut runs);
        }
        runs
    }
}

struct Search<'a, F> {
    probe: &'a ThicknessProbe<'a, F>,
    /// For each node of the tree, the cells of its triangles' normals.
    directions: Vec<u64>,
    start: f64,
    inverted: &'a [u32],
    /// Whether a ray from inside can meet its own shell only by leaving it, so that faces that look its way are skipped.
    is_sound: bool,
}

impl<F: Fn(u32, DVec3, DVec3, f64) -> bool + Sync> Search<'_, F> {
    /// Skips whole branches that have no opposite face within reach, which is most of most parts.
    /// `around` holds all that is within reach of its parent.
    fn below(&self, branch: Branch, around: &[Branch], depth: usize, runs: &mut Vec<Vec<Patch>>) {
        let tree = self.probe.shape.bvh();
        let (mut own, mut opposite) = (self.directions[branch.index], 0);
        while own != 0 {
            opposite |= OPPOSITE_CELLS[own.trailing_zeros() as usize];
            own &= own - 1;
        }
        let near = tree.compact_box(branch.bounds().grown(self.probe.reach));
        let mut frontier = Vec::with_capacity(32);
        around.iter().for_each(|other| other.narrow_to(&near, &mut frontier));
        let mut is_near =
            |other: Branch| other.overlaps(&near) && self.directions[other.index] & opposite != 0;
        let has_opposite = frontier
            .iter()
            .any(|other| other.visit(&mut is_near, &mut |_| ControlFlow::Break(())).is_break());
        if self.probe.progress.is_cancelled() || !has_opposite {
            return;
        }
        match branch.content() {
            Content::Fork([first, second]) if depth < PARALLEL_DEPTH => {
                let mut more = Vec::new();
                rayon::join(
                    || self.below(first, &frontier, depth + 1, runs),
                    || self.below(second, &frontier, depth + 1, &mut more),
                );
                runs.extend(more);
            }
            Content::Fork(children) => {
                children.into_iter().for_each(|child| self.below(child, &frontier, depth + 1, runs))
            }
            Content::Leaf(slots) => {
                let mut patches = runs.pop().unwrap_or_default();
                tree.order()[slots].iter().for_each(|&id| self.measure_triangle(id, &frontier, &mut patches));
                runs.push(patches);
            }
        }
    }

    fn measure_triangle(&self, id: u32, frontier: &[Branch], patches: &mut Vec<Patch>) {
        let shape = self.probe.shape;
        let corners = shape.mesh.points(id);
        // Behind an inverted shell's faces is air.
        if !triangle::is_degenerate(corners)
            && self.inverted.binary_search(&shape.shells().of_triangle[id as usize]).is_err()
        {
            let least_area = (self.probe.reach.powi(2) / 4.0).max(triangle::area(corners) / MOST_PIECES);
            Face { search: self, frontier, id, normal: triangle::normal(corners), least_area, patches }
                .measure_whole(corners);
        }
    }
}

struct Face<'a, F> {
    search: &'a Search<'a, F>,
    /// All that is within reach.
    frontier: &'a [Branch<'a>],
    id: u32,
    normal: DVec3,
    /// A piece this small is not cut again.
    least_area: f64,
    patches: &'a mut Vec<Patch>,
}

impl<F: Fn(u32, DVec3, DVec3, f64) -> bool + Sync> Face<'_, F> {
    fn is_opposite(&self, other: Triangle) -> bool {
        triangle::normal(other).dot(self.normal) <= OPPOSITE_COSINE
    }

    /// The opposite face that ends the wall behind a point, and its depth.
    fn wall_behind(&self, point: DVec3) -> Option<(u32, f64)> {
        let ThicknessProbe { shape, reach, is_backed, .. } = self.search.probe;
        let ray = Ray { origin: point, direction: -self.normal };
        let cast = |cells: u64| {
            let enters = |branch: &Branch| self.search.directions[branch.index] & cells != 0;
            shape.bvh().first_hit_from(
                self.frontier,
                enters,
                &shape.mesh,
                &ray,
                self.search.start..*reach,
                |other| other != self.id,
            )
        };
        let mut hit =
            cast(if self.search.is_sound { AVERTED_CELLS[direction_cell(self.normal)] } else { u64::MAX })?;
        let shells = &shape.shells().of_triangle;
        if self.search.is_sound && shells[hit.triangle as usize] != shells[self.id as usize] {
            hit = cast(u64::MAX)?;
        }
        let ends_wall = self.is_opposite(shape.mesh.points(hit.triangle))
            && !is_backed(self.id, point, self.normal, hit.distance);
        ends_wall.then_some((hit.triangle, hit.distance))
    }

    fn sample(&mut self, corners: Triangle) {
        if let Some((_, depth)) = self.wall_behind(triangle::centroid(corners)) {
            self.patches.push(Patch { triangle: self.id, corners, depths: [depth; 3] });
        }
    }

    fn measure_whole(&mut self, corners: Triangle) {
        let longest = triangle::longest_squared(corners).sqrt() / self.search.probe.reach;
        if longest <= ONE_RAY {
            self.sample(corners);
        } else if longest > ONE_RAY_IF_EVEN || !self.keep_if_even(corners) {
            self.measure(corners, triangle::area(corners));
        }
    }

    /// Keeps it whole if the face behind its middle is about as large, and its plane stays within reach
    /// and at nearly one depth under all three corners.
    fn keep_if_even(&mut self, corners: Triangle) -> bool {
        let Some((other, depth)) = self.wall_behind(triangle::centroid(corners)) else { return false };
        let behind = self.search.probe.shape.mesh.points(other);
        let plane = triangle::cross(behind);
        let is_even = |corner: &DVec3| {
            let under = plane.dot(corner - behind[0]) / plane.dot(self.normal);
            under < self.search.probe.reach && (under - depth).abs() <= CURVED_SHARE * depth
        };
        let is_whole = 2.0 * plane.length() >= triangle::area(corners) && corners.iter().all(is_even);
        if is_whole {
            self.patches.push(Patch { triangle: self.id, corners, depths: [depth; 3] });
        }
        is_whole
    }

    /// `area` is the piece's, handed down so that rounding cannot keep it from shrinking.
    fn measure(&mut self, piece: Triangle, area: f64) {
        if triangle::longest_squared(piece) <= self.search.probe.reach.powi(2) / 4.0 {
            return self.sample(piece);
        }
        match self.shadows(piece) {
            Some(shadows) if shadows.len() > 1 && self.keep_if_tiled(piece, &shadows, area) => {}
            Some(shadows) => shadows.into_iter().for_each(|(other, shadow)| {
                self.keep_visible(other, shadow, piece[0], triangle::area(shadow).min(area))
            }),
            None if area <= self.least_area => self.sample(piece),
            None => triangle::halves(piece).into_iter().for_each(|half| self.measure(half, area / 2.0)),
        }
    }

    /// The parts of opposite faces that lie behind the piece within reach, unless there are too many.
    fn shadows(&self, piece: Triangle) -> Option<Vec<(u32, Triangle)>> {
        let ThicknessProbe { shape, reach, .. } = self.search.probe;
        let prism: [DVec3; 6] = std::array::from_fn(|corner| {
            piece[corner % 3] - self.normal * [self.search.start, *reach][corner / 3]
        });
        let bounds = shape.bvh().compact_box(prism.into_iter().collect());
        let opposite = OPPOSITE_CELLS[direction_cell(self.normal)];
        // Each wall of the prism as a direction into it and a point on it.
        let side =
            |corner: usize| (self.normal.cross(piece[(corner + 1) % 3] - piece[corner]), piece[corner]);
        let walls = [(-self.normal, prism[0]), (self.normal, prism[3]), side(0), side(1), side(2)];
        let mut may_reach = |branch: Branch| {
            self.search.directions[branch.index] & opposite != 0
                && branch.may_touch(&bounds, &prism)
                && branch.may_be_before(&walls)
        };
        let (mut shadows, mut outline, mut tried) = (Vec::new(), Vec::new(), 0);
        let mut cast_shadow = |other| {
            let corners = shape.mesh.points(other);
            if self.is_opposite(corners) {
                outline.splice(.., corners);
                walls.iter().for_each(|&(inward, on)| clip(&mut outline, |point| inward.dot(point - on)));
                let parts = fan(outline.len()).map(|part| part.map(|corner| outline[corner]));
                shadows.extend(
                    parts.filter(|&part| !triangle::is_thinner_than(part, 1e-9)).map(|part| (other, part)),
                );
            }
            tried += 1;
            if shadows.len() > MOST_SHADOWS || tried > MOST_TRIED {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let are_few =
            self.frontier.iter().all(|branch| branch.visit(&mut may_reach, &mut cast_shadow).is_continue());
        are_few.then_some(shadows)
    }

    /// Keeps the piece whole if the shadows tile it, so that one wall lies behind all of it, as in any shelled part.
    fn keep_if_tiled(&mut self, piece: Triangle, shadows: &[(u32, Triangle)], area: f64) -> bool {
        let depth_of = |point: DVec3| self.normal.dot(piece[0] - point);
        let behind = || shadows.iter().flat_map(|(_, shadow)| *shadow);
        let (least, most) =
            (behind().map(depth_of).fold(f64::MAX, f64::min), behind().map(depth_of).fold(0.0, f64::max));
        let covered: f64 =
            shadows.iter().map(|&(_, shadow)| -self.normal.dot(triangle::cross(shadow)) / 2.0).sum();
        let (middle, is_small) = (triangle::centroid(piece), area <= (2.0 * self.search.probe.reach).powi(2));
        let shows = |point: DVec3| self.wall_behind(point).is_some_and(|(_, depth)| depth >= least * 0.99);
        let is_whole = (covered - area).abs() <= 1e-3 * area
            && (is_small || most - least <= EVEN_SHARE * most)
            && shows(middle)
            && (is_small || piece.iter().all(|corner| shows(corner.lerp(middle, 0.1))));
        if is_whole {
            let under = |corner: DVec3| {
                let offset = |point: &DVec3| (point - corner).cross(self.normal).length_squared();
                behind().min_by(|a, b| offset(a).total_cmp(&offset(b))).map_or(least, depth_of)
            };
            let mut depths = piece.map(under);
            depths[DVec3::from(depths).min_position()] = least;
            self.patches.push(Patch { triangle: self.id, corners: piece, depths });
        }
        is_whole
    }

    /// Keeps the parts of a shadow that no nearer face hides.
    fn keep_visible(&mut self, other: u32, shadow: Triangle, on_face: DVec3, area: f64) {
        let [a, b, c] = shadow;
        let depths = [a, c, b].map(|corner| self.normal.dot(on_face - corner));
        let corners = [a + self.normal * depths[0], c + self.normal * depths[1], b + self.normal * depths[2]];
        let middle = triangle::centroid(corners);
        let shows = |point: DVec3| self.wall_behind(point).is_some_and(|(hit, _)| hit == other);
        let middle_shows = shows(middle);

        if area > self.least_area
            && corners.iter().any(|corner| shows(corner.lerp(middle, 0.1)) != middle_shows)
        {
            triangle::halves(shadow)
                .into_iter()
                .for_each(|half| self.keep_visible(other, half, on_face, area / 2.0));
        } else if middle_shows {
            self.patches.push(Patch { triangle: self.id, corners, depths });
        }
    }
}
