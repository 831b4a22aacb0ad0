//! Faces that stand twice, back to back, so that a game shows them from both sides. They are one surface.
//!
//! Two bodies that share a wall have such pairs too. But there the other faces are closed along the wall's border, and
//! would be opened if one side of it stayed.

use super::surface::Surface;
use super::{RepairLog, RepairStep};
use crate::base::DisjointSets;
use crate::mesh::{CornerId, TriangleId, oriented_identity};
use crate::shape::Shape;
use rustc_hash::FxHashMap;

/// Drops one side of each surface that has two. Which side stays is settled later, when faces are turned outward.
pub fn drop_backs(surface: &mut Surface, log: &mut RepairLog) {
    let shape = &surface.shape;
    let pairs = back_to_back(shape);
    let pair_of: FxHashMap<TriangleId, u32> = (0..)
        .zip(&pairs)
        .flat_map(|(index, pair)| pair.map(|id| (id, index)))
        .collect();
    let mut sheets = DisjointSets::new(pairs.len());
    // For each pair, this counts the edges that its one side would close, less those that it would open.
    let mut gains = vec![0; pairs.len()];
    for (index, [front, _]) in (0..).zip(&pairs) {
        for corner in front.corners() {
            let others = shape.edges().around(corner).map(CornerId::triangle);
            let (paired, single): (Vec<_>, Vec<_>) =
                others.partition(|id| pair_of.contains_key(id));
            if single.is_empty() && paired.len() == 4 {
                paired.iter().for_each(|id| sheets.join(index, pair_of[id]));
            } else if paired.len() == 2 && !single.is_empty() {
                gains[index as usize] += if single.len() % 2 == 1 { 1 } else { -1 };
            }
        }
    }
    let mut backs = Vec::new();
    for sheet in sheets.into_groups(0..pairs.len()) {
        if sheet.iter().map(|&index| gains[index]).sum::<i64>() >= 0 {
            backs.extend(sheet.into_iter().map(|index| pairs[index][1]));
        }
    }
    log.note(
        RepairStep::DropLeftovers,
        backs.len(),
        surface.places_of(backs.clone()),
    );
    surface.remove(&backs);
}

/// Returns the pairs of triangles that have the same vertices and face opposite ways, with the earlier one first.
pub fn back_to_back(shape: &Shape) -> Vec<[TriangleId; 2]> {
    let mut pairs = Vec::new();
    if shape.edges().duplicates.is_empty() {
        return pairs;
    }
    let mesh = shape.mesh();
    let mut unmatched: FxHashMap<_, Vec<TriangleId>> = FxHashMap::default();
    for (id, &[a, b, c]) in mesh.triangle_ids().zip(&mesh.triangles) {
        let opposites = unmatched.get_mut(&oriented_identity([a, c, b]));
        if let Some(opposite) = opposites.and_then(Vec::pop) {
            pairs.push([opposite, id]);
        } else {
            unmatched
                .entry(oriented_identity([a, b, c]))
                .or_default()
                .push(id);
        }
    }
    pairs
}
