//! Fragments, which are the parts of triangles that are measured, and patches, which are the thin spots found on them.

use crate::geometry::{Triangle, triangle};
use crate::mesh::{Mesh, TriangleId};
use crate::model::OPPOSITE_COSINE;
use glam::DVec3;

/// A triangle to be measured, or a smaller triangle that was cut from it.
#[derive(Clone, Copy)]
pub struct Fragment {
    /// The triangle of the mesh that it lies in.
    pub triangle: TriangleId,
    pub corners: Triangle,
    pub normal: DVec3,
    /// Its area. A half is given half its parent's area without being measured, so that rounding cannot keep the area
    /// from shrinking.
    pub area: f64,
    /// A fragment this small is not halved again.
    pub min_area: f64,
}

impl Fragment {
    /// Returns whether another face looks the opposite way, as the far side of a wall does.
    #[inline]
    pub fn is_opposite(&self, other: Triangle) -> bool {
        // Comparing squares saves the square root of normalising.
        let cross = triangle::cross(other);
        let along = cross.dot(self.normal);
        along < 0.0 && along * along >= OPPOSITE_COSINE * OPPOSITE_COSINE * cross.length_squared()
    }

    /// Returns whether none of its edges is longer than `length`.
    #[inline]
    pub fn is_within(&self, length: f64) -> bool {
        triangle::longest_squared(self.corners) <= length.powi(2)
    }

    #[inline]
    pub fn halves(&self) -> [Self; 2] {
        triangle::halves(self.corners).map(|corners| Self {
            corners,
            area: self.area / 2.0,
            ..*self
        })
    }

    /// Returns how far a point lies behind its plane.
    #[inline]
    pub fn depth_of(&self, point: DVec3) -> f64 {
        self.normal.dot(self.corners[0] - point)
    }

    /// Returns the whole fragment as a patch, with these depths under its corners.
    pub fn patch(&self, depths: [f64; 3]) -> Patch {
        Patch {
            triangle: self.triangle,
            corners: self.corners,
            depths,
        }
    }
}

/// A thin triangular spot on one triangle of the mesh.
#[derive(Clone, Copy)]
pub struct Patch {
    pub triangle: TriangleId,
    pub corners: Triangle,
    /// The wall's thickness under each corner.
    pub depths: [f64; 3],
}

/// A triangle of the mesh that has one thickness all over. It takes far less memory than a [`Patch`].
#[derive(Clone, Copy)]
pub struct ThinTriangle {
    pub triangle: TriangleId,
    pub depth: f64,
}

/// The thin spots that one parallel task found.
#[derive(Default)]
pub struct Patches {
    /// The triangles that are thin all over. They come first in [`Self::iter`].
    pub whole: Vec<ThinTriangle>,
    /// The spots on other triangles.
    pub(super) partial: Vec<Patch>,
    /// The number of fragments that were too crowded for a prism even at their smallest, and got one ray.
    pub(super) crowded_fragments: usize,
}

impl Patches {
    pub fn len(&self) -> usize {
        self.whole.len() + self.partial.len()
    }

    /// Returns all the spots as patches. `mesh` is the one that was measured.
    pub fn iter<'a>(&'a self, mesh: &'a Mesh) -> impl Iterator<Item = Patch> + 'a {
        let whole = self.whole.iter().map(|thin| Patch {
            triangle: thin.triangle,
            corners: mesh.points(thin.triangle),
            depths: [thin.depth; 3],
        });
        whole.chain(self.partial.iter().copied())
    }
}
