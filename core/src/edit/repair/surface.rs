//! A mesh under repair, which knows where each of its triangles came from.

use super::RepairLog;
use crate::base::group_by_shared;
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{Mesh, TriangleCopy, is_collapsed, oriented_identity, weld_exact};
use crate::scene::Geometry;
use crate::shape::Shape;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// As shares of the largest coordinate: the rounding of double precision, and a move that is worth showing.
pub const ROUNDING_FRACTION: f64 = 1e-14;
const SEEN_FRACTION: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Descent {
    /// With its corners in their order, though they may have moved.
    Whole,
    Reversed,
    /// A part of its source.
    Piece,
    /// New, with the looks of its source, which is beside it.
    Added,
}

#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// A triangle of the geometry.
    pub source: u32,
    pub descent: Descent,
}

impl Origin {
    pub fn piece(self) -> Self {
        Self {
            descent: self.descent.max(Descent::Piece),
            ..self
        }
    }
}

pub struct Surface {
    pub shape: Shape,
    pub origins: Vec<Origin>,
}

/// An edge, whichever way it runs.
pub fn undirected([from, to]: [u32; 2]) -> [u32; 2] {
    [from.min(to), from.max(to)]
}

impl Clone for Surface {
    fn clone(&self) -> Self {
        Self {
            shape: Shape::of_mesh(self.mesh().clone()),
            origins: self.origins.clone(),
        }
    }
}

impl Surface {
    pub fn of(geometry: &Geometry) -> Self {
        // With room for the lids, or the first would copy them all.
        let mut origins = Vec::with_capacity(geometry.mesh.triangles.len() * 9 / 8);
        origins.extend(geometry.mesh.triangle_ids().map(|source| Origin {
            source,
            descent: Descent::Whole,
        }));
        Self {
            shape: Shape::new(geometry),
            origins,
        }
    }

    pub fn mesh(&self) -> &Mesh {
        &self.shape.mesh
    }

    pub fn push(&mut self, corners: [u32; 3], origin: Origin) {
        self.shape.mesh_mut().triangles.push(corners);
        self.origins.push(origin);
    }

    /// Returns how many there were.
    pub fn remove(&mut self, triangles: &[u32]) -> usize {
        if !triangles.is_empty() {
            let mut is_kept = vec![true; self.origins.len()];
            for &id in triangles {
                is_kept[id as usize] = false;
            }
            let [mut for_corners, mut for_origins] = [is_kept.iter(), is_kept.iter()];
            self.shape
                .mesh_mut()
                .triangles
                .retain(|_| for_corners.next() == Some(&true));
            self.origins.retain(|_| for_origins.next() == Some(&true));
        }
        triangles.len()
    }

    pub fn flip(&mut self, triangles: &[u32]) {
        for &id in triangles {
            self.shape.mesh_mut().triangles[id as usize].swap(1, 2);
            let descent = &mut self.origins[id as usize].descent;
            *descent = match *descent {
                Descent::Whole => Descent::Reversed,
                Descent::Reversed => Descent::Whole,
                other => other,
            };
        }
    }

    pub fn drop_collapsed(&mut self) -> usize {
        self.remove(
            &self
                .mesh()
                .triangles_where(|id| is_collapsed(self.mesh().triangles[id as usize])),
        )
    }

    /// Replaces vertices by others, and drops the triangles that this collapses.
    pub fn merge(&mut self, survivors: &FxHashMap<u32, u32>) {
        if !survivors.is_empty() {
            let mesh = self.shape.mesh_mut();
            for vertex in mesh
                .triangles
                .as_flattened_mut()
                .iter_mut()
                .chain(mesh.lines.as_flattened_mut())
            {
                *vertex = survivors.get(vertex).copied().unwrap_or(*vertex);
            }
            self.drop_collapsed();
        }
    }

    /// Merges equal positions, as an STL does.
    pub fn weld(&mut self) {
        if let Some(welded) = weld_exact(self.mesh(), None) {
            *self.shape.mesh_mut() = welded.mesh;
        }
        self.drop_collapsed();
    }

    /// Splits every triangle on some [`undirected`] edges, at vertices that are listed from each edge's first end.
    pub fn split(&mut self, cuts: &FxHashMap<[u32; 2], Vec<u32>>) {
        let side_to_cut = |corners: [u32; 3]| {
            (0..3).find(|&side| {
                cuts.contains_key(&undirected([corners[side], corners[(side + 1) % 3]]))
            })
        };
        let whole = self
            .mesh()
            .triangles_where(|id| side_to_cut(self.mesh().triangles[id as usize]).is_some());
        for &id in &whole {
            let (corners, origin) = (
                self.mesh().triangles[id as usize],
                self.origins[id as usize].piece(),
            );
            let mut pieces = vec![corners];
            for edge @ [from, to] in [0, 1, 2].map(|side| [corners[side], corners[(side + 1) % 3]])
            {
                let has_edge = |piece: &[u32; 3]| {
                    (0..3).find(|&side| [piece[side], piece[(side + 1) % 3]] == edge)
                };
                let found = pieces
                    .iter()
                    .enumerate()
                    .find_map(|(index, piece)| Some((index, piece[(has_edge(piece)? + 2) % 3])));
                if let Some(((index, tip), between)) = found.zip(cuts.get(&undirected(edge))) {
                    let mut between = between.clone();
                    if from > to {
                        between.reverse();
                    }
                    pieces.swap_remove(index);
                    pieces.extend(
                        [&[from][..], &between, &[to]]
                            .concat()
                            .windows(2)
                            .map(|ends| [ends[0], ends[1], tip]),
                    );
                }
            }
            for piece in pieces.into_iter().filter(|&piece| !is_collapsed(piece)) {
                self.push(piece, origin);
            }
        }
        self.remove(&whole);
    }

    /// Drops pairs of triangles that lie back to back, which opens nothing.
    pub fn cancel_opposites(&mut self) -> usize {
        if self.shape.edges().duplicates.is_empty() {
            return 0;
        }
        let mut unmatched: FxHashMap<[u32; 3], Vec<u32>> = FxHashMap::default();
        let mut cancelled = Vec::new();
        for (id, &[a, b, c]) in (0..).zip(&self.mesh().triangles) {
            match unmatched
                .get_mut(&oriented_identity([a, c, b]))
                .and_then(Vec::pop)
            {
                Some(opposite) => cancelled.extend([opposite, id]),
                None => unmatched
                    .entry(oriented_identity([a, b, c]))
                    .or_default()
                    .push(id),
            }
        }
        self.remove(&cancelled)
    }

    /// The box round each connected group of some triangles.
    pub fn places_of(&self, triangles: Vec<u32>) -> Vec<Bounds> {
        let mesh = self.mesh();
        let groups = group_by_shared(triangles, mesh.positions.len(), |&id| {
            mesh.triangles[id as usize]
        });
        groups
            .iter()
            .map(|group| group.iter().flat_map(|&id| mesh.points(id)).collect())
            .collect()
    }

    /// As a geometry with the looks of the one that it was made of. It logs how the two surfaces differ.
    pub fn into_geometry(self, source: &Geometry, log: &mut RepairLog) -> Geometry {
        let Self {
            mut shape,
            mut origins,
        } = self;
        let mesh = shape.mesh_mut();
        let is_copy = |origin: Origin| origin.descent <= Descent::Reversed;
        // The file's triangles come first, in the file's order.
        let rank = |origin: &Origin| (!is_copy(*origin), origin.source);
        if !origins.is_sorted_by_key(rank) {
            let mut ranked: Vec<(Origin, [u32; 3])> =
                origins.into_iter().zip(mesh.triangles.drain(..)).collect();
            ranked.sort_by_key(|(origin, _)| rank(origin));
            (origins, mesh.triangles) = ranked.into_iter().unzip();
        }
        let copy = |origin: &Origin| TriangleCopy {
            triangle: origin.source,
            flipped: origin.descent == Descent::Reversed,
        };
        let copies: Vec<TriangleCopy> = origins
            .iter()
            .take_while(|origin| is_copy(**origin))
            .map(copy)
            .collect();
        let mut attributes = source.attributes.with_triangles(&copies);
        let mut is_kept = vec![false; source.mesh.triangles.len()];
        let original = Shape::new(source);
        let reach = original.bounds().max_abs_coordinate();
        let shift_of = |corner: DVec3, source: Triangle, descent: Descent| {
            let off_source = corner.distance(triangle::nearest_point(source, corner));
            if off_source <= ROUNDING_FRACTION * reach {
                return 0.0;
            }
            if descent != Descent::Piece {
                return off_source;
            }
            // A piece may have spread onto the neighbours of its source.
            original
                .bvh()
                .nearest(&original.mesh, corner)
                .map_or(0.0, |nearest| nearest.distance.abs())
        };
        for (id, &origin) in (0..).zip(&origins) {
            let (now, before) = (mesh.points(id), source.mesh.points(origin.source));
            if !is_copy(origin) {
                let weights_at = |point: DVec3| triangle::weights_at(before, point).as_vec3();
                let weights = now.map(weights_at);
                attributes.interpolate(id as usize, &source.attributes, origin.source, weights);
                // A patch takes the paint at one point beside it, since a stroke drawn on across it would smear.
                let painted_at = if origin.descent == Descent::Added {
                    [weights_at(triangle::centroid(now)); 3]
                } else {
                    weights
                };
                attributes.inherit_paint(
                    id as usize,
                    &source.attributes,
                    origin.source,
                    painted_at,
                );
            }
            if origin.descent == Descent::Added {
                log.added.push(now);
                continue;
            }
            is_kept[origin.source as usize] = true;
            if origin.descent == Descent::Whole && now == before {
                continue;
            }
            let shift = now
                .into_iter()
                .filter(|corner| !before.contains(corner))
                .map(|corner| shift_of(corner, before, origin.descent))
                .fold(0.0, f64::max);
            log.max_deviation_mm = log.max_deviation_mm.max(shift);
            if origin.descent == Descent::Reversed || shift > SEEN_FRACTION * reach {
                log.changed.push(now);
            }
        }
        log.removed.extend(
            source
                .mesh
                .triangle_ids()
                .filter(|&id| !is_kept[id as usize])
                .map(|id| source.mesh.points(id)),
        );
        source.with_mesh(std::mem::take(mesh), &copies, attributes)
    }
}
