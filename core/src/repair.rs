//! Opt-in steps after the weld. None of them moves a vertex or adds a triangle.

use crate::Shape;
use crate::attributes::Pick;
use crate::mesh::{NONE, is_collapsed};
use crate::winding::flipped_triangles;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Repairs {
    pub drop_collapsed: bool,
    pub drop_duplicates: bool,
    /// Make the winding consistent and outward.
    pub fix_winding: bool,
    /// Vertices on a loose line are kept.
    pub drop_orphans: bool,
}

impl Repairs {
    pub(crate) fn apply(self, mut shape: Shape) -> Shape {
        if self.drop_collapsed || self.drop_duplicates {
            let mut dropped: Vec<bool> = shape
                .mesh
                .triangles
                .iter()
                .map(|&triangle| self.drop_collapsed && is_collapsed(triangle))
                .collect();
            if self.drop_duplicates {
                mark_duplicates(&shape, &mut dropped);
            }
            if dropped.contains(&true) {
                let kept: Vec<_> = shape
                    .mesh
                    .triangle_ids()
                    .filter(|&triangle| !dropped[triangle as usize])
                    .map(Pick::plain)
                    .collect();
                shape = picked(shape, &kept);
            }
        }
        if self.fix_winding {
            let flipped = flipped_triangles(shape.as_printed());
            if flipped.contains(&true) {
                let picks = shape.attributes.picks(flipped.len(), |triangle| flipped[triangle as usize]);
                shape = picked(shape, &picks);
            }
        }
        if self.drop_orphans { without_orphans(shape) } else { shape }
    }
}

/// One of each pile stays, unless the pile is a double-sided wall inside a closed surface: keeping
/// one side of that would open the surface.
fn mark_duplicates(shape: &Shape, dropped: &mut [bool]) {
    let (mesh, edges) = (&shape.mesh, shape.edges());
    let sorted = |triangle: u32| {
        let mut vertices = mesh.triangles[triangle as usize];
        vertices.sort_unstable();
        vertices
    };
    let mut piles: rustc_hash::FxHashMap<[u32; 3], Vec<u32>> =
        edges.duplicates.iter().map(|&copy| (sorted(copy), Vec::new())).collect();
    if piles.is_empty() {
        return;
    }
    for triangle in mesh.triangle_ids() {
        if let Some(pile) = piles.get_mut(&sorted(triangle)) {
            pile.push(triangle);
        }
    }
    for pile in piles.values() {
        // How much more often the other triangles run along the first one's edges than against them.
        let (mut others, mut surplus) = (0, 0);
        for corner in 3 * pile[0]..3 * pile[0] + 3 {
            let ring = std::iter::successors(Some(edges.across(corner)), |&other| Some(edges.across(other)))
                .take_while(|&other| other != corner);
            for other in ring.filter(|other| pile.binary_search(&(other / 3)).is_err()) {
                others += 1;
                surplus += if mesh.vertex_at(other) == mesh.vertex_at(corner) { 1 } else { -1 };
            }
        }
        let identity = |triangle: u32| crate::tree::oriented_identity(mesh.triangles[triangle as usize]);
        let reversed = pile.iter().copied().find(|&copy| identity(copy) != identity(pile[0]));
        let kept = match reversed {
            Some(_) if others > 0 && surplus == 0 => NONE,
            Some(reversed) if surplus > 0 => reversed,
            _ => pile[0],
        };
        pile.iter().for_each(|&triangle| dropped[triangle as usize] |= triangle != kept);
    }
}

fn picked(shape: Shape, picks: &[Pick]) -> Shape {
    let mut picked = Shape::new(&shape.to_body(String::new()).picked(picks));
    picked.file_triangles = Some(picks.iter().map(|pick| shape.triangle_in_file(pick.triangle)).collect());
    (picked.new_index, picked.max_shift_mm) = (shape.new_index, shape.max_shift_mm);
    picked
}

fn without_orphans(shape: Shape) -> Shape {
    let mut used = shape.mesh.used_vertices();
    shape.mesh.lines.as_flattened().iter().for_each(|&vertex| used[vertex as usize] = true);
    if !used.contains(&false) {
        return shape;
    }
    let mut mesh = (*shape.mesh).clone();
    let kept_index = mesh.retain_vertices(&used);
    let mut smaller = shape.with_mesh(mesh);
    smaller.max_shift_mm = shape.max_shift_mm;
    smaller.new_index = Some(match shape.new_index {
        Some(welded) => welded.iter().map(|&vertex| kept_index[vertex as usize]).collect(),
        None => kept_index,
    });
    smaller
}
