//! Holes: where each is, and how wide. A hole is a connected group of edges that have only one triangle.

use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome, PrintLimit,
    Setting, Totals,
};
use crate::geometry::{Bounds, narrowest_span, triangle};
use crate::mesh::{Boundary, CornerId, Mesh, TriangleId, is_edge_of_sheet};
use crate::shape::Shape;
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;

pub const CHECK: Check = Check {
    group: Group::Topology,
    kinds: &[Kind::BoundaryEdges],
    settings: &[
        Setting::Limit(PrintLimit::NOZZLE),
        Setting::Limit(PrintLimit::LAYER_HEIGHT),
        Setting::Process,
    ],
    run,
};

/// A hole is a crack if twice its area is under this fraction of its box's diagonal squared.
const CRACK_AREA_FRACTION: f64 = 0.02;
/// A boundary is a *girdle*, which goes round the part, if it has more edges than this, and is wider than this fraction
/// of the part's diagonal.
const GIRDLE_EDGES: usize = 24;
const GIRDLE_FRACTION: f64 = 0.2;
/// A mesh with more open edges than this is a heap of loose triangles, and its holes get no width.
const MAX_MEASURED_EDGES: usize = 200_000;
/// Edges face each other across a gap if they run opposite ways within 45°.
const FACING_COSINE: f64 = -0.7;
/// A boundary is one side of a crack if facing edges run beside it, at a distance this many times less than its own
/// width.
const CRACK_NARROWNESS: f64 = 4.0;
/// The width of a crack is the median of this many samples.
const GAP_SAMPLES: usize = 5;

fn run(&CheckContext { model, printer, .. }: &CheckContext, _: &mut Totals) -> Outcome {
    let found = Finding::gather(model, Kind::BoundaryEdges, model.per_shape(holes).iter());
    Outcome::found([found.map(|holes| holes.with_layers_at_stake(model, printer))])
}

/// Returns each connected group of boundary edges, as the corners that they leave.
pub fn boundaries(shape: &Shape) -> Vec<Vec<CornerId>> {
    Boundary::new(&shape.mesh, shape.edges()).groups()
}

fn holes(shape: &Shape) -> MeshDefects {
    let boundaries = boundaries(shape);
    let diagonal = shape.bounds().diagonal();
    let edge_count: usize = boundaries.iter().map(Vec::len).sum();
    if edge_count > MAX_MEASURED_EDGES {
        log::debug!("holes get no width: {edge_count} open edges are over {MAX_MEASURED_EDGES}");
        return boundaries
            .iter()
            .map(|corners| hole(&shape.mesh, corners, diagonal, None))
            .collect();
    }
    let open_edges = OpenEdges::new(&shape.mesh, boundaries.concat());
    let holes: Vec<MeshDefect> = boundaries
        .par_iter()
        .map(|corners| hole(&shape.mesh, corners, diagonal, Some(&open_edges)))
        .collect();
    holes.into_iter().collect()
}

/// Describes the hole whose edges leave `corners`. It gets a width only if `open_edges` is given.
fn hole(
    mesh: &Mesh,
    corners: &[CornerId],
    mesh_diagonal: f64,
    open_edges: Option<&OpenEdges>,
) -> MeshDefect {
    let mut defect = MeshDefect::of_edges(mesh, corners);
    let segments = &defect.marks.segments;
    let start = segments[0][0];
    let centre = start
        + segments.iter().map(|[from, _]| from - start).sum::<DVec3>() / segments.len() as f64;
    // The missing surface would run against these edges. The vector is its normal, with a length of twice its area.
    let area_vector: DVec3 = segments
        .iter()
        .map(|[from, to]| (to - centre).cross(from - centre))
        .sum();
    if let Some(open_edges) = open_edges {
        let points: Vec<DVec3> = segments.iter().map(|[from, _]| *from).collect();
        let across = narrowest_span(&points, area_vector);
        let crack = open_edges.gap_beside(corners, across.length() / CRACK_NARROWNESS);
        defect.span = Some(crack.unwrap_or(across));
    }
    defect.centre = centre;

    // The pin stays on the edge of a crack or of a girdle, whose middle is nowhere near the defect.
    let is_crack =
        area_vector.length() < CRACK_AREA_FRACTION * defect.bounds.size().length_squared();
    let is_girdle =
        corners.len() > GIRDLE_EDGES && defect.bounds.diagonal() > GIRDLE_FRACTION * mesh_diagonal;
    if !is_crack && !is_girdle {
        defect.point = centre;
        if !is_edge_of_sheet(area_vector, defect.facing.normalize_or_zero()) {
            defect.facing = area_vector;
        }
    }
    defect
}

/// All of a mesh's boundary edges, arranged for finding the other side of a crack.
struct OpenEdges<'a> {
    mesh: &'a Mesh,
    corners: Vec<CornerId>,
    bvh: Bvh,
}

impl<'a> OpenEdges<'a> {
    fn new(mesh: &'a Mesh, corners: Vec<CornerId>) -> Self {
        let boxes: Vec<Bounds> = corners
            .iter()
            .map(|&corner| mesh.edge_points(corner).into_iter().collect())
            .collect();
        Self {
            mesh,
            corners,
            bvh: Bvh::of_boxes(&boxes),
        }
    }

    /// Returns the median vector from a boundary to the edges that face it, if those are within `max_distance`.
    fn gap_beside(&self, boundary: &[CornerId], max_distance: f64) -> Option<DVec3> {
        // The samples are spread by length, or the many short edges of one small curve would decide the result.
        let mut length = 0.0;
        let mut edge_ends = Vec::with_capacity(boundary.len());
        for &corner in boundary {
            let [from, to] = self.mesh.edge_points(corner);
            length += from.distance(to);
            edge_ends.push(length);
        }
        let mut gaps: [Option<DVec3>; GAP_SAMPLES] = std::array::from_fn(|sample| {
            let along = length * (sample as f64 + 0.5) / GAP_SAMPLES as f64;
            let edge = edge_ends.partition_point(|&end| end < along);
            self.gap_at(*boundary.get(edge)?, max_distance)
        });
        let width = |gap: &Option<DVec3>| gap.map_or(f64::INFINITY, DVec3::length_squared);
        gaps.sort_by(|a, b| width(a).total_cmp(&width(b)));
        gaps[GAP_SAMPLES / 2]
    }

    /// Returns the vector from the middle of a corner's edge to the nearest edge that faces it.
    fn gap_at(&self, corner: CornerId, max_distance: f64) -> Option<DVec3> {
        let [from, to] = self.mesh.edge_points(corner);
        let middle = from.midpoint(to);
        let direction = (to - from).normalize_or_zero();
        let gap_to = |item: u32| {
            self.gap_to(
                self.corners[item as usize],
                corner.triangle(),
                middle,
                direction,
            )
        };
        let nearest = self
            .bvh
            .nearest_item(middle, max_distance, |item| gap_to(item).map(DVec3::length))?;
        gap_to(nearest)
    }

    /// Returns the vector from `point` to the edge of `other`, if that runs against `direction` and is not on
    /// `triangle`.
    fn gap_to(
        &self,
        other: CornerId,
        triangle: TriangleId,
        point: DVec3,
        direction: DVec3,
    ) -> Option<DVec3> {
        let [start, end] = self.mesh.edge_points(other);
        let is_facing = other.triangle() != triangle
            && (end - start).normalize_or_zero().dot(direction) < FACING_COSINE;
        is_facing.then(|| triangle::nearest_on_segment(start, end, point) - point)
    }
}
