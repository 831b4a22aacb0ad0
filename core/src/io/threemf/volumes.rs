//! PrusaSlicer keeps all of an object's volumes in one mesh, and lists each as a range of its triangles.

use super::slicer::Volume;
use crate::mesh::TriangleId;
use crate::scene::Geometry;
use std::ops::Range;

/// One volume of a mesh, as a geometry of its own.
pub(super) struct SplitVolume {
    pub geometry: Geometry,
    pub volume: Volume,
    /// Where it begins in the whole mesh.
    pub first_triangle: u32,
}

/// Splits a mesh into the `listed` volumes. Triangles that are in none of them come last, as `unlisted`.
pub(super) fn split_into_volumes(
    whole: Geometry,
    listed: &[(Range<u32>, Volume)],
    unlisted: Volume,
) -> Vec<SplitVolume> {
    let count = whole.mesh.triangles.len() as u32;
    let only_volume = match listed {
        [] => Some(&unlisted),
        [(range, volume)] if *range == (0..count) => Some(volume),
        _ => None,
    };
    if let Some(volume) = only_volume {
        return vec![SplitVolume {
            geometry: whole,
            volume: volume.clone(),
            first_triangle: 0,
        }];
    }
    let volumes = listed
        .iter()
        .map(|(_, volume)| volume.clone())
        .chain([unlisted]);
    let mut split = Vec::new();
    for (triangles, volume) in triangles_of_volumes(listed, count).iter().zip(volumes) {
        if let Some(&TriangleId(first_triangle)) = triangles.first() {
            let geometry = whole.extract(volume.name.clone(), triangles);
            split.push(SplitVolume {
                geometry,
                volume,
                first_triangle,
            });
        }
    }
    split
}

/// Returns each volume's triangles, and then those of none. Where ranges overlap, a triangle belongs to the one
/// that starts first.
fn triangles_of_volumes(listed: &[(Range<u32>, Volume)], count: u32) -> Vec<Vec<TriangleId>> {
    let mut by_start: Vec<usize> = (0..listed.len()).collect();
    by_start.sort_by_key(|&index| listed[index].0.start);
    let mut members = vec![Vec::new(); listed.len()];
    let mut unlisted = Vec::new();
    let mut covered = 0;
    for index in by_start {
        let Range { start, end } = listed[index].0;
        unlisted.extend((covered..start.min(count)).map(TriangleId));
        covered = covered.max(start.min(count));
        members[index].extend((covered..end.min(count)).map(TriangleId));
        covered = covered.max(end.min(count));
    }
    unlisted.extend((covered..count).map(TriangleId));
    members.push(unlisted);
    members
}
