//! The triangles that keep closed shells from being a sound solid.

use super::surface::Surface;
use crate::base::Progress;
use crate::mesh::TriangleId;
use crate::shape::{Shape, meeting_pairs};

/// The faulty triangles of closed shells. A triangle may be listed several times.
pub struct Offenders {
    /// The pairs of triangles that meet.
    pub pairs: Vec<[TriangleId; 2]>,
    /// The triangles of `pairs`, and those that are duplicates.
    pub crossing: Vec<TriangleId>,
    /// The triangles on an edge that has more than two.
    pub non_manifold: Vec<TriangleId>,
    /// The triangles that are degenerate, or at a pinched vertex. These need no boolean.
    minor: Vec<TriangleId>,
}

impl Offenders {
    pub fn of(surface: &Surface, progress: &Progress) -> Self {
        Self::of_variant(&surface.shape, surface, progress)
    }

    /// Finds the offenders of `variant`, which has the surface's triangles in their order but other vertices. The
    /// surface decides which shells are closed.
    pub fn of_variant(variant: &Shape, surface: &Surface, progress: &Progress) -> Self {
        Self::with_pairs(meeting_pairs(variant, progress), variant, surface)
    }

    /// Does the same where the `pairs` of triangles that meet are known.
    pub fn with_pairs(mut pairs: Vec<[TriangleId; 2]>, variant: &Shape, surface: &Surface) -> Self {
        let edges = variant.edges();
        let is_closed =
            |&id: &TriangleId| surface.shape.shell_of(id).is_some_and(|shell| shell.closed);
        pairs.retain(|pair| pair.iter().all(is_closed));
        let duplicates = edges.duplicates.iter().copied().filter(is_closed);
        let crossing = pairs.iter().flatten().copied().chain(duplicates).collect();
        let non_manifold = edges
            .irregular
            .iter()
            .flat_map(|edge| edges.around(edge.corner))
            .map(|corner| corner.triangle());
        let pinched = edges.pinches.iter().map(|corner| corner.triangle());
        let degenerate = variant.shells().degenerate.iter().copied();
        Self {
            pairs,
            crossing,
            non_manifold: non_manifold.filter(is_closed).collect(),
            minor: pinched.chain(degenerate).filter(is_closed).collect(),
        }
    }

    pub fn all(&self) -> Vec<TriangleId> {
        [&self.crossing[..], &self.non_manifold, &self.minor].concat()
    }
}
