//! Holes: where each is, and how wide.

use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome, PrintLimit,
    Setting, Totals, chains,
};
use crate::geometry::{Bounds, narrowest_span, triangle};
use crate::mesh::Mesh;
use crate::shape::Shape;
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;

pub const CHECK: Check = Check {
    group: Group::Topology,
    kinds: &[Kind::BoundaryEdges],
    settings: &[Setting::Limit(PrintLimit::LAYER_HEIGHT)],
    run,
};

/// A rim is a crack if twice the area within it is under this share of its diagonal squared.
const CRACK_AREA: f64 = 0.02;
/// A rim is the edge of a sheet if its lid would lie back on the triangles beside it, within about 25°.
const SHEET_COSINE: f64 = -0.9;
/// A rim with more edges than this, and longer than this share of the part's diagonal, goes round the part.
const GIRDLE_EDGES: usize = 24;
const GIRDLE_FRACTION: f64 = 0.2;
/// A mesh with more open edges is a heap of loose triangles, and its rims get no width.
const MAX_MEASURED_EDGES: usize = 200_000;
/// Edges face each other across a gap if they run opposite ways within 45°.
const FACING_COSINE: f64 = -0.7;
/// A rim that another follows this many times closer than it is wide is one side of a crack.
const CRACK_NARROWNESS: f64 = 4.0;
const GAP_SAMPLES: usize = 5;

fn run(&CheckContext { model, printer, .. }: &CheckContext, _: &mut Totals) -> Outcome {
    let found = Finding::gather(model, Kind::BoundaryEdges, model.per_shape(holes).iter());
    Outcome::found([found.map(|holes| holes.with_layers_at_stake(model, printer.layer_mm()))])
}

/// Each connected group of boundary edges, by the corners that they leave.
pub fn rims(shape: &Shape) -> Vec<Vec<u32>> {
    chains(&shape.mesh, shape.edges().boundary().collect())
}

fn holes(shape: &Shape) -> MeshDefects {
    let (rims, diagonal) = (rims(shape), shape.bounds().diagonal());
    let hole = |rim: &Vec<u32>, open_edges: Option<&OpenEdges>| {
        let mut defect = MeshDefect::of_edges(&shape.mesh, rim);
        let segments = &defect.geometry.segments;
        let start = segments[0][0];
        let centre = start
            + segments.iter().map(|[from, _]| from - start).sum::<DVec3>() / segments.len() as f64;
        // The missing surface would run against the rim's edges.
        let lid: DVec3 = segments
            .iter()
            .map(|[from, to]| (to - centre).cross(from - centre))
            .sum();
        defect.span = open_edges.map(|open_edges| {
            let across = narrowest_span(
                &segments.iter().map(|[from, _]| *from).collect::<Vec<_>>(),
                lid,
            );
            open_edges
                .gap_beside(rim, across.length() / CRACK_NARROWNESS)
                .unwrap_or(across)
        });
        let is_a_crack = lid.length() < CRACK_AREA * defect.bounds.size().length_squared();
        let is_a_sheet = lid
            .normalize_or_zero()
            .dot(defect.facing.normalize_or_zero())
            < SHEET_COSINE;
        // The middle of a ring right round the part is nowhere near the defect.
        let is_a_girdle =
            rim.len() > GIRDLE_EDGES && defect.bounds.diagonal() > GIRDLE_FRACTION * diagonal;
        defect.centre = centre;
        if !is_a_crack && !is_a_girdle {
            defect.point = centre;
            defect.facing = if is_a_sheet { defect.facing } else { lid };
        }
        defect
    };
    if rims.iter().map(Vec::len).sum::<usize>() > MAX_MEASURED_EDGES {
        return rims.iter().map(|rim| hole(rim, None)).collect();
    }
    let open_edges = OpenEdges::new(&shape.mesh, rims.concat());
    rims.par_iter()
        .map(|rim| hole(rim, Some(&open_edges)))
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}

struct OpenEdges<'a> {
    mesh: &'a Mesh,
    corners: Vec<u32>,
    bvh: Bvh,
}

impl<'a> OpenEdges<'a> {
    fn new(mesh: &'a Mesh, corners: Vec<u32>) -> Self {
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

    /// The median way from a rim to the edges that face it, if those are within `reach`.
    fn gap_beside(&self, rim: &[u32], reach: f64) -> Option<DVec3> {
        // Evenly by length, or the many short edges of one small curve would speak for the whole rim.
        let mut length = 0.0;
        let length_so_far = |&corner: &u32| {
            let [from, to] = self.mesh.edge_points(corner);
            length += from.distance(to);
            length
        };
        let ends: Vec<f64> = rim.iter().map(length_so_far).collect();
        let mut gaps: [_; GAP_SAMPLES] = std::array::from_fn(|sample| {
            let along = length * (sample as f64 + 0.5) / GAP_SAMPLES as f64;
            self.gap_at(*rim.get(ends.partition_point(|&end| end < along))?, reach)
        });
        gaps.sort_by_key(|gap| gap.map_or(u64::MAX, |gap| gap.length_squared().to_bits()));
        gaps[GAP_SAMPLES / 2]
    }

    fn gap_at(&self, corner: u32, reach: f64) -> Option<DVec3> {
        let [from, to] = self.mesh.edge_points(corner);
        let (middle, direction) = (from.midpoint(to), (to - from).normalize_or_zero());
        let way_to = |item: u32| {
            let other = self.corners[item as usize];
            let [start, end] = self.mesh.edge_points(other);
            let is_facing = other / 3 != corner / 3
                && (end - start).normalize_or_zero().dot(direction) < FACING_COSINE;
            is_facing.then(|| triangle::nearest_on_segment(start, end, middle) - middle)
        };
        way_to(
            self.bvh
                .nearest_item(middle, reach, |item| way_to(item).map(DVec3::length))?,
        )
    }
}
