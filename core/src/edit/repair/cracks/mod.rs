//! Closing cracks and T-junctions.
//!
//! Only open edges are looked at, and the smallest tolerance is tried first. Hairlines are welded by nearness alone.
//! Then the [`zipper`] joins faces that were meshed apart. What is left is welded and stitched at wider tolerances,
//! unless its two [`sides`] show a thin wall or a clearance. A weld or a stitch is worked out for the whole mesh, and
//! is made only if it leaves fewer edges open.

mod planes;
mod sides;
mod zipper;

use super::solid::Solidifier;
use super::surface::{Cuts, ROUNDING_FRACTION, Surface, undirected};
use super::{RepairLog, RepairStep};
use crate::base::{DisjointSets, Result};
use crate::geometry::{Bounds, triangle};
use crate::mesh::{CornerId, EdgeTable, Mesh, VertexId};
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The widths of crack that a file's rounding explains, as fractions of the mesh's diagonal.
const ROUNDING_FRACTIONS: [f64; 3] = [0.0, HAIRLINE_FRACTION, 1e-5];
/// Up to this fraction a gap is a crack whatever lies beside it, as it is for the checks.
const HAIRLINE_FRACTION: f64 = 1e-6;
/// The wider cracks that are tried on any mesh, even one whose size in mm means nothing.
const WIDE_FRACTION: f64 = 1e-4;
/// The widest that are tried, up to [`MAX_CRACK_MM`]. A wider gap is a hole, and is filled without moving anything.
const WIDEST_FRACTION: f64 = 5e-4;
/// The walk round the end of an edge stops after this many triangles.
const MAX_FAN_STEPS: usize = 16;
/// A slicer closes a gap of up to this width too. A wider one may be a clearance.
const MAX_CRACK_MM: f64 = 0.1;
/// On a tiny mesh, whose unit may be wrong, separate faces are zipped across at most this fraction of the diagonal.
const MAX_ZIPPED_FRACTION: f64 = 5e-3;
/// A crack's greatest width, as a fraction of the length of the edges along it. This keeps a small hole in a fine mesh
/// from passing for a crack.
const MAX_WIDTH_FOR_LENGTH: f64 = 0.1;
/// A vertex is joined to at most this many earlier ones, which bounds the memory where very many coincide.
const MAX_PARTNERS: usize = 8;

/// Returns a corner on each edge that has an odd number of triangles, whichever way those face. The faces have not
/// been turned yet, so that is what counts as open here.
pub fn open_corners(edges: &EdgeTable) -> impl Iterator<Item = CornerId> {
    edges
        .irregular
        .iter()
        .filter(|edge| (edge.along + edge.against) % 2 == 1)
        .map(|edge| edge.corner)
}

/// What closing cracks did.
pub struct Closed {
    /// The width of the cracks that were zipped, in the mesh's unit.
    pub zipped_width: f64,
    /// Whether a gap was welded or stitched that rounding does not explain. It may have been a lost sliver.
    pub has_closed_wide_gaps: bool,
    /// Whether most of the edges that were open before those gaps were closed are open still.
    pub is_mostly_holes: bool,
}

/// What becomes of narrow gaps that neither rounding nor faces that were meshed apart explain.
#[derive(Clone, Copy, PartialEq)]
pub enum WideGaps {
    Close,
    LeaveAsHoles,
}

/// Closes cracks and stitches T-junctions, the narrowest first.
pub fn close(
    surface: &mut Surface,
    wide_gaps: WideGaps,
    solidifier: &Solidifier,
    log: &mut RepairLog,
) -> Result<Closed> {
    let diagonal = surface.shape.bounds().diagonal();
    let Solidifier {
        repair, progress, ..
    } = *solidifier;
    let weld_and_stitch = |surface: &mut Surface, fraction: f64, log: &mut RepairLog| {
        let gap = Gap {
            tolerance: fraction * diagonal,
            is_hairline: fraction <= HAIRLINE_FRACTION,
        };
        if repair.takes(RepairStep::CloseCracks) {
            weld(surface, gap, log);
        }
        if repair.takes(RepairStep::StitchJunctions) {
            stitch(surface, gap, log);
        }
        progress.check()
    };
    for fraction in ROUNDING_FRACTIONS {
        weld_and_stitch(surface, fraction, log)?;
    }
    let max_fraction = MAX_CRACK_MM / solidifier.mm_per_unit() / diagonal;
    let mut zipped_width = 0.0;
    if repair.takes(RepairStep::CloseCracks) {
        let tolerance = max_fraction.min(MAX_ZIPPED_FRACTION) * diagonal;
        zipped_width = zipper::zip(surface, tolerance, log);
    }
    let counts_before = log.counts.clone();
    let count_open_edges = |surface: &Surface| open_corners(surface.shape.edges()).count();
    let open_before = count_open_edges(surface);
    if wide_gaps == WideGaps::Close {
        for fraction in [WIDE_FRACTION, max_fraction.min(WIDEST_FRACTION)] {
            weld_and_stitch(surface, fraction, log)?;
        }
    }
    Ok(Closed {
        zipped_width,
        has_closed_wide_gaps: log.counts != counts_before,
        is_mostly_holes: 2 * count_open_edges(surface) > open_before,
    })
}

/// The gaps that one weld or stitch closes.
#[derive(Clone, Copy)]
struct Gap {
    /// Their greatest width, in the mesh's unit.
    tolerance: f64,
    /// Whether they are too narrow to be anything but cracks.
    is_hairline: bool,
}

/// Merges the vertices of open edges that lie across a gap.
fn weld(surface: &mut Surface, gap: Gap, log: &mut RepairLog) {
    let tolerance = gap.tolerance;
    let Some(open) = OpenEdges::of(surface, gap) else {
        return;
    };
    let mesh = surface.mesh();
    let survivors = open.survivors(tolerance);
    let survivor_of = |vertex: VertexId| survivors.get(&vertex).copied().unwrap_or(vertex);
    let left_open = count_open(open.edges().map(|edge| edge.map(survivor_of)));
    if left_open >= open.corners.len() {
        return;
    }
    log::debug!(
        "welding within {tolerance:e} leaves {left_open} of {} edges open",
        open.corners.len()
    );
    let merged = open
        .vertices
        .iter()
        .filter(|vertex| survivors.contains_key(vertex));
    log.note(
        RepairStep::CloseCracks,
        survivors.len(),
        merged.map(|&vertex| place_of(mesh, vertex)),
    );
    let shifts = survivors
        .iter()
        .map(|(&vertex, &survivor)| mesh.position(vertex).distance(mesh.position(survivor)));
    // This is in the mesh's unit until `RepairLog::absorb` places it.
    log.max_deviation_mm += shifts.fold(0.0, f64::max);
    surface.merge(&survivors);
}

/// Splits each open edge at the vertices of other open edges that lie across a gap from it.
fn stitch(surface: &mut Surface, gap: Gap, log: &mut RepairLog) {
    let tolerance = gap.tolerance;
    let Some(open) = OpenEdges::of(surface, gap) else {
        return;
    };
    let mesh = surface.mesh();
    let mut found: Vec<Junctions> = open
        .corners
        .par_iter()
        .filter_map(|&corner| open.junctions_on(corner, tolerance))
        .collect();
    if !gap.is_hairline {
        open.keep_those_that_close(&mut found);
    }
    let cuts = cuts_at(&found);
    let left_open = count_open(
        open.edges()
            .flat_map(|edge| split_edge(undirected(edge), &cuts)),
    );
    if left_open >= open.corners.len() {
        return;
    }
    log::debug!(
        "stitching within {tolerance:e} leaves {left_open} of {} edges open",
        open.corners.len()
    );
    let vertices = || found.iter().flat_map(|junctions| &junctions.vertices);
    log.note(
        RepairStep::StitchJunctions,
        vertices().count(),
        vertices().map(|&vertex| place_of(mesh, vertex)),
    );
    // This is in the mesh's unit until `RepairLog::absorb` places it.
    log.max_deviation_mm += found
        .iter()
        .map(|junctions| junctions.bend(mesh))
        .fold(0.0, f64::max);
    surface.split(&cuts);
}

/// A mesh's open edges and their vertices. A slot is an index into `vertices`.
struct OpenEdges<'a> {
    mesh: &'a Mesh,
    edge_table: &'a EdgeTable,
    corners: Vec<CornerId>,
    /// The vertices of those edges, in rising order.
    vertices: Vec<VertexId>,
    /// For each slot, its longest open edge.
    longest_edges: Vec<EdgeEnd>,
    gap: Gap,
    /// A tree whose items are the slots.
    bvh: Bvh,
}

/// One end of an open edge.
struct EdgeEnd {
    vertex: VertexId,
    edge_length: f64,
    corner: CornerId,
}

/// The vertices that lie on one open edge.
struct Junctions {
    /// The edge, with its lower vertex first.
    edge: [VertexId; 2],
    /// The vertices, in order from that end.
    vertices: Vec<VertexId>,
}

impl<'a> OpenEdges<'a> {
    /// Finds the surface's open edges. Returns `None` if there are none.
    fn of(surface: &'a Surface, gap: Gap) -> Option<Self> {
        let mesh = surface.mesh();
        let corners: Vec<CornerId> = open_corners(surface.shape.edges()).collect();
        if corners.is_empty() {
            return None;
        }
        let mut ends = Vec::with_capacity(2 * corners.len());
        for &corner in &corners {
            let [from, to] = mesh.edge_points(corner);
            let edge_length = from.distance(to);
            ends.extend(mesh.edge(corner).map(|vertex| EdgeEnd {
                vertex,
                edge_length,
                corner,
            }));
        }
        // Each vertex's longest edge comes first, and is the one that stays.
        ends.par_sort_unstable_by(|a, b| {
            a.vertex
                .cmp(&b.vertex)
                .then(b.edge_length.total_cmp(&a.edge_length))
                .then(a.corner.cmp(&b.corner))
        });
        ends.dedup_by_key(|end| end.vertex);
        let boxes: Vec<Bounds> = ends.iter().map(|end| place_of(mesh, end.vertex)).collect();
        Some(Self {
            mesh,
            edge_table: surface.shape.edges(),
            corners,
            vertices: ends.iter().map(|end| end.vertex).collect(),
            longest_edges: ends,
            gap,
            bvh: Bvh::of_boxes(&boxes),
        })
    }

    fn edges(&self) -> impl Iterator<Item = [VertexId; 2]> {
        self.corners.iter().map(|&corner| self.mesh.edge(corner))
    }

    fn position(&self, slot: u32) -> DVec3 {
        self.mesh.position(self.vertices[slot as usize])
    }

    /// Returns, for each vertex that a weld would merge away, the vertex that takes its place.
    fn survivors(&self, tolerance: f64) -> FxHashMap<VertexId, VertexId> {
        let slots = 0..self.vertices.len() as u32;
        let partners: Vec<Vec<u32>> = slots
            .into_par_iter()
            .map(|slot| self.partners(slot, tolerance))
            .collect();
        // Vertices that short edges lead between are on a narrow face, present or missing, and not across a crack.
        let has_partners = partners.iter().any(|near| !near.is_empty());
        let clusters =
            (has_partners && !self.gap.is_hairline).then(|| joined_by_edges(self.mesh, tolerance));
        let cluster_of = |slot: u32| Some(clusters.as_ref()?[self.vertices[slot as usize]]);
        let mut sets = DisjointSets::new(self.vertices.len());
        for (slot, near) in (0..).zip(partners) {
            for other in near {
                if cluster_of(slot).is_some() && cluster_of(slot) == cluster_of(other) {
                    continue;
                }
                // A chain of near vertices must not carry one farther than the tolerance.
                if self
                    .position(sets.find(other))
                    .distance(self.position(sets.find(slot)))
                    <= tolerance
                {
                    sets.join(slot, other);
                }
            }
        }
        let mut survivors = FxHashMap::default();
        for (slot, &vertex) in (0..).zip(&self.vertices) {
            let survivor = self.vertices[sets.find(slot) as usize];
            if survivor != vertex {
                survivors.insert(vertex, survivor);
            }
        }
        survivors
    }

    /// Returns whether joining a corner's edge to a slot, across `width`, would pinch a wall or a clearance shut.
    fn would_pinch(&self, corner: CornerId, slot: u32, width: f64) -> bool {
        let corners = [corner, self.longest_edges[slot as usize].corner];
        !self.gap.is_hairline
            && sides::would_pinch(corners.map(|corner| sides::lead(self.mesh, corner)), width)
    }

    /// Returns a few earlier slots that are across a crack from this one. One is enough to join it to all that coincide
    /// with it, so the search stops early, or the hub of a fan would take quadratic time.
    fn partners(&self, slot: u32, tolerance: f64) -> Vec<u32> {
        let radius = |slot: u32| {
            tolerance.min(MAX_WIDTH_FOR_LENGTH * self.longest_edges[slot as usize].edge_length)
        };
        let here = self.position(slot);
        let corner = self.longest_edges[slot as usize].corner;
        let is_across = |other: u32| {
            let width = self.position(other).distance(here);
            width <= radius(slot).min(radius(other)) && !self.would_pinch(corner, other, width)
        };
        let mut near: Vec<u32> = self
            .bvh
            .overlapping(Bounds::EMPTY.with(here).grown(radius(slot)))
            .filter(|&other| other < slot && is_across(other))
            .take(MAX_PARTNERS)
            .collect();
        near.sort_unstable();
        near
    }

    /// Keeps the junctions of those edges whose pieces would mostly meet another edge. A vertex that merely lies near
    /// an edge, as among slivers, closes nothing.
    fn keep_those_that_close(&self, found: &mut Vec<Junctions>) {
        if found.is_empty() {
            return;
        }
        let cuts = cuts_at(found);
        let mut uses: FxHashMap<[VertexId; 2], usize> = FxHashMap::default();
        for piece in self
            .edges()
            .flat_map(|edge| split_edge(undirected(edge), &cuts))
        {
            *uses.entry(undirected(piece)).or_default() += 1;
        }
        found.retain(|junctions| {
            let closed =
                split_edge(junctions.edge, &cuts).filter(|&piece| uses[&undirected(piece)] > 1);
            2 * closed.count() > junctions.vertices.len() + 1
        });
    }

    /// Returns whether a vertex is in the triangles that fan out from either end of a corner's edge, and so is on the
    /// same side of the gap.
    fn is_beside(&self, corner: CornerId, vertex: VertexId) -> bool {
        [CornerId::previous, CornerId::next]
            .into_iter()
            .any(|turn| {
                let next = |&side: &CornerId| self.edge_table.twin(turn(side));
                let mut closed_edges =
                    std::iter::successors(next(&corner), next).take(MAX_FAN_STEPS);
                closed_edges.any(|side| self.mesh.edge(side).contains(&vertex))
            })
    }

    /// Returns the vertices that lie on a corner's edge, if there are any.
    fn junctions_on(&self, corner: CornerId, tolerance: f64) -> Option<Junctions> {
        let mesh = self.mesh;
        let edge = undirected(mesh.edge(corner));
        let ends @ [from, to] = edge.map(|vertex| mesh.position(vertex));
        let tip = mesh.vertex_at(corner.previous());
        // The split triangle must keep its facing, so a junction is far nearer to the edge than its tip is.
        let radius =
            tolerance.min(MAX_WIDTH_FOR_LENGTH * distance_to_edge(ends, mesh.position(tip)));
        let mut vertices: Vec<VertexId> = self
            .bvh
            .overlapping(Bounds::EMPTY.with(from).with(to).grown(radius))
            .filter(|&slot| {
                !self.would_pinch(corner, slot, distance_to_edge(ends, self.position(slot)))
            })
            .map(|slot| self.vertices[slot as usize])
            .filter(|&vertex| vertex != tip && lies_on_edge(ends, mesh.position(vertex), radius))
            .collect();
        if !self.gap.is_hairline {
            vertices.retain(|&vertex| !self.is_beside(corner, vertex));
        }
        let along = |vertex: VertexId| mesh.position(vertex).distance(from);
        vertices.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
        (!vertices.is_empty()).then_some(Junctions { edge, vertices })
    }
}

impl Junctions {
    /// Returns how far the edge moves when it is led through the vertices. A move within the rounding of double
    /// precision counts as zero.
    fn bend(&self, mesh: &Mesh) -> f64 {
        let ends @ [from, to] = self.edge.map(|vertex| mesh.position(vertex));
        let rounding = ROUNDING_FRACTION * from.abs().max(to.abs()).max_element();
        self.vertices
            .iter()
            .map(|&vertex| distance_to_edge(ends, mesh.position(vertex)))
            .filter(|&offset| offset > rounding)
            .fold(0.0, f64::max)
    }
}

fn cuts_at(found: &[Junctions]) -> Cuts {
    found
        .iter()
        .map(|junctions| (junctions.edge, junctions.vertices.clone()))
        .collect()
}

fn distance_to_edge([from, to]: [DVec3; 2], point: DVec3) -> f64 {
    triangle::nearest_on_segment(from, to, point).distance(point)
}

/// Returns whether a point is within `radius` of an edge, and far nearer to it than to either of its ends.
fn lies_on_edge([from, to]: [DVec3; 2], point: DVec3, radius: f64) -> bool {
    let on_edge = triangle::nearest_on_segment(from, to, point);
    let offset = on_edge.distance(point);
    offset <= radius
        && offset < MAX_WIDTH_FOR_LENGTH * on_edge.distance(from).min(on_edge.distance(to))
}

/// Returns the edges that an undirected edge becomes once it is cut.
fn split_edge(edge: [VertexId; 2], cuts: &Cuts) -> impl Iterator<Item = [VertexId; 2]> {
    let between = cuts.get(&edge).map_or(&[][..], Vec::as_slice);
    let chain = [&edge[..1], between, &edge[1..]].concat();
    (1..chain.len()).map(move |end| [chain[end - 1], chain[end]])
}

/// Returns how many of the edges stay open once equal ones pair off.
fn count_open(edges: impl Iterator<Item = [VertexId; 2]>) -> usize {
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

fn place_of(mesh: &Mesh, vertex: VertexId) -> Bounds {
    Bounds::EMPTY.with(mesh.position(vertex))
}

/// Numbers the groups of vertices that edges no longer than `max_length` join, and returns each vertex's group.
fn joined_by_edges(mesh: &Mesh, max_length: f64) -> Vec<u32> {
    let mut groups = DisjointSets::new(mesh.positions.len());
    for corner in CornerId::all(3 * mesh.triangles.len()) {
        let [from, to] = mesh.edge_points(corner);
        if from.distance_squared(to) <= max_length * max_length {
            groups.join_all(&mesh.edge(corner).map(|vertex| vertex.0));
        }
    }
    groups.into_labels(|_| false).0
}
