//! The wall behind one piece of a triangle, exactly: the opposite faces are clipped to the prism behind it,
//! and what is left of them are their *shadows*.

use super::surroundings::{LastPoint, Surroundings};
use crate::geometry::{Ray, Triangle, clip, triangle};
use crate::mesh::fan;
use crate::model::OPPOSITE_COSINE;
use glam::{DMat3, DVec3};

const MAX_SHADOWS: usize = 48;
/// A wall whose thickness varies by less than this share has one thickness.
const EVEN_FRACTION: f64 = 0.05;

/// A part of a triangle, and the wall's thickness under its corners.
#[derive(Clone, Copy)]
pub struct Patch {
    pub triangle: u32,
    pub corners: Triangle,
    pub depths: [f64; 3],
}

/// A triangle to be measured, or a part of it.
#[derive(Clone, Copy)]
pub struct Piece {
    pub triangle: u32,
    pub corners: Triangle,
    pub normal: DVec3,
    /// Handed down when it is halved, so that rounding cannot keep it from shrinking.
    pub area: f64,
    /// A part this small is not cut again.
    pub least_area: f64,
}

impl Piece {
    #[inline]
    pub fn is_opposite(&self, other: Triangle) -> bool {
        let cross = triangle::cross(other);
        let along = cross.dot(self.normal);
        along < 0.0 && along * along >= OPPOSITE_COSINE * OPPOSITE_COSINE * cross.length_squared()
    }

    pub fn patch(&self, depths: [f64; 3]) -> Patch {
        Patch {
            triangle: self.triangle,
            corners: self.corners,
            depths,
        }
    }

    fn depth_of(&self, point: DVec3) -> f64 {
        self.normal.dot(self.corners[0] - point)
    }
}

/// What counts as a wall. Each task has its own.
pub struct Probe<'a> {
    /// Faces closer than this are the two sides of a contact, not of a wall.
    pub start: f64,
    /// Material deeper than this is not looked for.
    pub reach: f64,
    /// Other material this near is joined to it.
    pub gap: f64,
    pub surroundings: &'a Surroundings<'a>,
    /// From the space that is measured to the mesh's own.
    pub to_mesh: DMat3,
    /// Before the wall, behind it, and at the reach.
    pub last_points: [LastPoint; 3],
}

impl Probe<'_> {
    /// Whether the first face behind a point of the piece is opposite, and no other material covers the point
    /// or thickens the wall enough.
    pub fn ends_wall(&self, piece: &Piece, point: DVec3, face: Triangle, depth: f64) -> bool {
        let [before, behind, deepest] = &self.last_points;
        let is_filled = |last: &LastPoint, depth: f64| {
            self.surroundings.is_in_material_after(
                last,
                self.to_mesh * (point - piece.normal * depth),
                piece.triangle,
            )
        };
        let is_backed = || {
            is_filled(before, -self.gap)
                || (is_filled(behind, depth + self.gap) && is_filled(deepest, self.reach))
        };
        piece.is_opposite(face) && !is_backed()
    }
}

#[derive(Clone, Copy)]
struct Shadow {
    /// An index into [`Behind::faces`].
    face: usize,
    corners: Triangle,
}

/// Measures pieces one after another, with the same buffers.
pub struct Behind<'a> {
    probe: &'a Probe<'a>,
    faces: Vec<Triangle>,
    shadows: Vec<Shadow>,
    outline: Vec<DVec3>,
}

impl<'a> Behind<'a> {
    pub fn new(probe: &'a Probe<'a>) -> Self {
        Self {
            probe,
            faces: Vec::with_capacity(32),
            shadows: Vec::with_capacity(32),
            outline: Vec::with_capacity(16),
        }
    }

    /// `faces` are at least all that the piece's prism holds. Returns false if they cast too many shadows.
    pub fn measure(
        &mut self,
        piece: &Piece,
        faces: impl Iterator<Item = Triangle>,
        patches: &mut Vec<Patch>,
    ) -> bool {
        self.faces.clear();
        self.faces.extend(faces);
        if !self.cast_shadows(piece) {
            return false;
        }
        if let Some(whole) = self.tiled(piece) {
            patches.push(whole);
        } else {
            for &shadow in &self.shadows {
                self.keep_visible(
                    piece,
                    shadow,
                    triangle::area(shadow.corners).min(piece.area),
                    patches,
                );
            }
        }
        true
    }

    fn cast_shadows(&mut self, piece: &Piece) -> bool {
        let (corners, normal) = (piece.corners, piece.normal);
        // Each wall of the prism as a direction into it and a point on it.
        let side = |corner: usize| {
            (
                normal.cross(corners[(corner + 1) % 3] - corners[corner]),
                corners[corner],
            )
        };
        let walls = [
            side(0),
            side(1),
            side(2),
            (-normal, corners[0] - normal * self.probe.start),
            (normal, corners[0] - normal * self.probe.reach),
        ];
        self.shadows.clear();
        for (face, &other) in self
            .faces
            .iter()
            .enumerate()
            .filter(|(_, other)| piece.is_opposite(**other))
        {
            self.outline.clear();
            self.outline.extend(other);
            walls
                .iter()
                .for_each(|&(inward, on)| clip(&mut self.outline, |point| inward.dot(point - on)));
            let parts = fan(self.outline.len()).map(|part| part.map(|corner| self.outline[corner]));
            self.shadows.extend(
                parts
                    .filter(|&part| !triangle::is_thinner_than(part, 1e-9))
                    .map(|corners| Shadow { face, corners }),
            );
            if self.shadows.len() > MAX_SHADOWS {
                return false;
            }
        }
        true
    }

    /// The opposite face that ends the wall behind a point, and its depth.
    fn wall_behind(&self, piece: &Piece, point: DVec3) -> Option<(usize, f64)> {
        let (ray, mut first) = (
            Ray {
                origin: point,
                direction: -piece.normal,
            },
            None,
        );
        for (face, &corners) in self.faces.iter().enumerate() {
            if let Some((depth, _)) = triangle::hit(corners, &ray)
                && (self.probe.start..first.map_or(self.probe.reach, |(_, depth)| depth))
                    .contains(&depth)
            {
                first = Some((face, depth));
            }
        }
        first.filter(|&(face, depth)| self.probe.ends_wall(piece, point, self.faces[face], depth))
    }

    /// The whole piece, if several shadows tile it, so that one wall lies behind all of it, as in any shelled part.
    fn tiled(&self, piece: &Piece) -> Option<Patch> {
        let covered: f64 = self
            .shadows
            .iter()
            .map(|shadow| -piece.normal.dot(triangle::cross(shadow.corners)) / 2.0)
            .sum();
        if self.shadows.len() < 2 || (covered - piece.area).abs() > 1e-3 * piece.area {
            return None;
        }
        let behind = || self.shadows.iter().flat_map(|shadow| shadow.corners);
        let depths = || behind().map(|point| piece.depth_of(point));
        let (least, most) = (
            depths().fold(f64::MAX, f64::min),
            depths().fold(0.0, f64::max),
        );
        let (middle, is_small) = (
            triangle::centroid(piece.corners),
            piece.area <= (2.0 * self.probe.reach).powi(2),
        );
        let shows = |point: DVec3| {
            self.wall_behind(piece, point)
                .is_some_and(|(_, depth)| depth >= least * 0.99)
        };
        let is_whole = (is_small || most - least <= EVEN_FRACTION * most)
            && shows(middle)
            && (is_small
                || piece
                    .corners
                    .iter()
                    .all(|corner| shows(corner.lerp(middle, 0.1))));
        is_whole.then(|| {
            let under = |corner: DVec3| {
                let offset = |point: &DVec3| {
                    (point - corner)
                        .cross(piece.normal)
                        .length_squared()
                        .to_bits()
                };
                behind()
                    .min_by_key(offset)
                    .map_or(least, |point| piece.depth_of(point))
            };
            let mut depths = piece.corners.map(under);
            depths[DVec3::from(depths).min_position()] = least;
            piece.patch(depths)
        })
    }

    /// Keeps the parts of a shadow that no nearer face hides.
    fn keep_visible(&self, piece: &Piece, shadow: Shadow, area: f64, patches: &mut Vec<Patch>) {
        let ([a, b, c], normal) = (shadow.corners, piece.normal);
        let depths = [a, c, b].map(|corner| piece.depth_of(corner));
        let corners = [
            a + normal * depths[0],
            c + normal * depths[1],
            b + normal * depths[2],
        ];
        let middle = triangle::centroid(corners);
        let shows = |point: DVec3| {
            self.wall_behind(piece, point)
                .is_some_and(|(face, _)| face == shadow.face)
        };
        let middle_shows = shows(middle);
        if area > piece.least_area
            && corners
                .iter()
                .any(|corner| shows(corner.lerp(middle, 0.1)) != middle_shows)
        {
            for corners in triangle::halves(shadow.corners) {
                self.keep_visible(piece, Shadow { corners, ..shadow }, area / 2.0, patches);
            }
        } else if middle_shows {
            patches.push(Patch {
                triangle: piece.triangle,
                corners,
                depths,
            });
        }
    }
}
