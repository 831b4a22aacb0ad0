//! Closing cracks and T-junctions. Only open edges are looked at, and the least distance is tried first.

use super::surface::{ROUNDING_FRACTION, Surface, undirected};
use super::{RepairLog, RepairStep};
use crate::base::DisjointSets;
use crate::geometry::{Bounds, triangle};
use crate::mesh::{Mesh, previous_corner};
use crate::spatial::Bvh;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// As shares of the mesh's diagonal. A wider gap is a hole, and is filled without moving anything.
pub const TOLERANCES: [f64; 5] = [0.0, 1e-6, 1e-5, 1e-4, 5e-4];
/// A crack is narrow for the edges along it. A small hole in a fine mesh is not.
const WIDTH_FOR_LENGTH: f64 = 0.1;

/// The edges with an odd number of triangles, whichever way those face.
struct Rim {
    corners: Vec<u32>,
    vertices: Vec<u32>,
    /// For each of those, its longest open edge.
    longest: Vec<f64>,
    bvh: Bvh,
}

impl Rim {
    fn of(surface: &Surface) -> Option<Self> {
        let (mesh, edges) = (surface.mesh(), surface.shape.edges());
        let corners: Vec<u32> = edges
            .irregular
            .iter()
            .filter(|edge| (edge.along + edge.against) % 2 == 1)
            .map(|edge| edge.corner)
            .collect();
        let with_length = |&corner: &u32| {
            let [from, to] = mesh.edge_points(corner);
            mesh.edge(corner).map(|vertex| (vertex, from.distance(to)))
        };
        let mut ends: Vec<(u32, f64)> = corners.iter().flat_map(with_length).collect();
        ends.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        ends.dedup_by_key(|end| end.0);
        let (vertices, longest): (Vec<u32>, Vec<f64>) = ends.into_iter().unzip();
        let bvh = Bvh::of_boxes(
            &vertices
                .iter()
                .map(|&vertex| Bounds::EMPTY.with(mesh.position(vertex)))
                .collect::<Vec<_>>(),
        );
        (!corners.is_empty()).then_some(Self {
            corners,
            vertices,
            longest,
            bvh,
        })
    }

    fn edges(&self, mesh: &Mesh) -> impl Iterator<Item = [u32; 2]> {
        self.corners.iter().map(|&corner| mesh.edge(corner))
    }
}

/// How many stay open once equal ones pair off.
fn left_open(edges: impl Iterator<Item = [u32; 2]>) -> usize {
    let mut edges: Vec<_> = edges
        .filter(|[from, to]| from != to)
        .map(undirected)
        .collect();
    edges.par_sort_unstable();
    edges
        .chunk_by(|a, b| a == b)
        .filter(|same| same.len() % 2 == 1)
        .count()
}

pub fn weld(surface: &mut Surface, tolerance: f64, log: &mut RepairLog) {
    let Some(rim) = Rim::of(surface) else { return };
    let mesh = surface.mesh();
    let position = |slot: u32| mesh.position(rim.vertices[slot as usize]);
    let partners = |slot: u32| {
        let reach = |own: u32| tolerance.min(WIDTH_FOR_LENGTH * rim.longest[own as usize]);
        let mut near = rim
            .bvh
            .items_near(&Bounds::EMPTY.with(position(slot)).grown(reach(slot)));
        near.retain(|&other| {
            other < slot
                && position(other).distance(position(slot)) <= reach(slot).min(reach(other))
        });
        near.sort_unstable();
        near.truncate(8);
        near
    };
    let mut sets = DisjointSets::new(rim.vertices.len());
    for (slot, near) in (0..).zip(
        (0..rim.vertices.len() as u32)
            .into_par_iter()
            .map(partners)
            .collect::<Vec<_>>(),
    ) {
        for other in near {
            // A chain of near vertices must not carry one farther than the tolerance.
            if position(sets.find(other)).distance(position(sets.find(slot))) <= tolerance {
                sets.join(slot, other);
            }
        }
    }
    let joined = (0..)
        .zip(&rim.vertices)
        .map(|(slot, &vertex)| (vertex, rim.vertices[sets.find(slot) as usize]));
    let survivors: FxHashMap<u32, u32> = joined
        .filter(|(vertex, survivor)| vertex != survivor)
        .collect();
    let welded = rim
        .edges(mesh)
        .map(|edge| edge.map(|vertex| survivors.get(&vertex).copied().unwrap_or(vertex)));
    if left_open(welded) < rim.corners.len() {
        let moved = rim
            .vertices
            .iter()
            .filter(|vertex| survivors.contains_key(vertex));
        log.note(
            RepairStep::CloseCracks,
            survivors.len(),
            moved.map(|&vertex| Bounds::EMPTY.with(mesh.position(vertex))),
        );
        let shifts = survivors
            .iter()
            .map(|(&vertex, &survivor)| mesh.position(vertex).distance(mesh.position(survivor)));
        log.max_deviation_mm += shifts.fold(0.0, f64::max);
        surface.merge(&survivors);
    }
}

pub fn stitch(surface: &mut Surface, tolerance: f64, log: &mut RepairLog) {
    let Some(rim) = Rim::of(surface) else { return };
    let mesh = surface.mesh();
    let junctions = |&corner: &u32| {
        let (edge, tip) = (
            undirected(mesh.edge(corner)),
            mesh.vertex_at(previous_corner(corner)),
        );
        let [from, to] = edge.map(|vertex| mesh.position(vertex));
        // The split triangle must keep its facing, so the junction is far nearer than its tip.
        let reach = tolerance.min(
            WIDTH_FOR_LENGTH
                * triangle::nearest_on_segment(from, to, mesh.position(tip))
                    .distance(mesh.position(tip)),
        );
        let lies_on_it = |&vertex: &u32| {
            let on_edge = triangle::nearest_on_segment(from, to, mesh.position(vertex));
            let off = on_edge.distance(mesh.position(vertex));
            vertex != tip
                && off <= reach
                && off < WIDTH_FOR_LENGTH * on_edge.distance(from).min(on_edge.distance(to))
        };
        let near = rim
            .bvh
            .items_near(&Bounds::EMPTY.with(from).with(to).grown(reach));
        let mut between: Vec<u32> = near
            .into_iter()
            .map(|slot| rim.vertices[slot as usize])
            .filter(lies_on_it)
            .collect();
        between.sort_by(|&a, &b| {
            mesh.position(a)
                .distance(from)
                .total_cmp(&mesh.position(b).distance(from))
        });
        (!between.is_empty()).then_some((edge, between))
    };
    let found: Vec<([u32; 2], Vec<u32>)> = rim.corners.par_iter().filter_map(junctions).collect();
    let cuts: FxHashMap<[u32; 2], Vec<u32>> = found.iter().cloned().collect();
    let stitched = rim.edges(mesh).map(undirected).flat_map(|edge| {
        let chain = [
            &edge[..1],
            cuts.get(&edge).map_or(&[], Vec::as_slice),
            &edge[1..],
        ]
        .concat();
        (1..chain.len()).map(move |end| [chain[end - 1], chain[end]])
    });
    if left_open(stitched) < rim.corners.len() {
        let vertices = || found.iter().flat_map(|(_, between)| between);
        log.note(
            RepairStep::StitchJunctions,
            vertices().count(),
            vertices().map(|&vertex| Bounds::EMPTY.with(mesh.position(vertex))),
        );
        log.max_deviation_mm += found
            .iter()
            .map(|(edge, between)| bend(mesh, *edge, between))
            .fold(0.0, f64::max);
        surface.split(&cuts);
    }
}

/// How far an edge moves when it is led through the vertices `between`. The rounding of double precision is no move.
fn bend(mesh: &Mesh, edge: [u32; 2], between: &[u32]) -> f64 {
    let [from, to] = edge.map(|vertex| mesh.position(vertex));
    let rounding = ROUNDING_FRACTION * from.abs().max(to.abs()).max_element();
    let points = between.iter().map(|&vertex| mesh.position(vertex));
    let offsets = points.map(|point| triangle::nearest_on_segment(from, to, point).distance(point));
    offsets
        .filter(|&offset| offset > rounding)
        .fold(0.0, f64::max)
}
