//! Outlines that stay the same through many layers, such as those of a strut or a drilled hole.
//!
//! A *post* is a closed ring of upright triangles whose vertices all lie just under its first layer or just over its
//! last. It is cut and simplified once, however much the rest of each layer changes.

use super::contour::closed_rings;
use super::sheets::may_hold_a_sheet;
use super::stack::TOLERANCE_MM;
use crate::geometry::{flat_bounds, outline_order, simplified_outline};
use crate::mesh::{Mesh, TriangleId, VertexId};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use std::ops::Range;

/// A shorter ring costs as much to set aside as to cut in each of its layers.
pub const MIN_POST_LAYERS: usize = 4;
/// An outline that reaches farther out, as that of a negative volume may, must be clipped before it is simplified.
const MAX_POST_MM: f64 = 1e5;

pub struct Post {
    pub layers: Range<usize>,
    /// Its outline, which is simplified already.
    pub outline: Vec<DVec2>,
    pub triangles: Vec<TriangleId>,
}

/// Finds the posts among some upright triangles, each of which is given with the layers that it reaches through.
/// `place` gives a vertex's position with its height above a layer's cut as Z. The posts come in [`outline_order`].
pub fn posts_among(
    mesh: &Mesh,
    mut candidates: Vec<(Range<usize>, TriangleId)>,
    place: impl Fn(VertexId, usize) -> DVec3 + Sync,
) -> Vec<Post> {
    candidates.par_sort_unstable_by_key(|(layers, id)| (layers.start, layers.end, *id));
    let posts_of = |alike: &[(Range<usize>, TriangleId)]| {
        let layers = alike[0].0.clone();
        let triangles = alike.iter().map(|&(_, id)| id);
        let mut posts = Vec::new();
        for (outline, triangles) in
            closed_rings(mesh, triangles, |vertex| place(vertex, layers.start))
        {
            // A sheet is looked for in each layer, in the outline as it is cut.
            if !may_hold_a_sheet(&outline)
                && flat_bounds(&outline).max_abs_coordinate() <= MAX_POST_MM
                && let Some(outline) = simplified_outline(&outline, TOLERANCE_MM)
            {
                posts.push(Post {
                    layers: layers.clone(),
                    outline,
                    triangles,
                });
            }
        }
        posts
    };
    let groups = candidates.par_chunk_by(|a, b| a.0 == b.0);
    let mut posts: Vec<Post> = groups.flat_map_iter(posts_of).collect();
    posts.sort_by(|a, b| outline_order(&a.outline, &b.outline));
    posts
}
