//! The numbers of a report, summed over placed instances. Field names are the JSON keys.

use crate::base::CHUNK_LEN;
use crate::geometry::{Bounds, triangle};
use crate::mesh::is_collapsed;
use crate::model::Model;
use crate::shape::Shape;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// What a model adds up to. Those of its topology are as the file stores it, with every seam open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// Collapsed ones included.
    pub triangles: usize,
    /// Orphans included.
    pub vertices: usize,
    /// Over the vertices that triangles use.
    pub bbox_mm: Bounds,
    /// Of all triangles.
    pub area_mm2: f64,
    /// Whether every edge is used equally often in each direction.
    pub closed: bool,
    /// The signed volume, if it is closed.
    pub volume_mm3: Option<f64>,
    /// Edges with one triangle.
    pub boundary_edges: usize,
    /// Connected groups of boundary edges.
    pub holes: usize,
    /// Edges whose two triangles run the same way.
    pub misoriented_edges: usize,
    /// Edges with three or more triangles.
    pub non_manifold_edges: usize,
    /// Vertices whose triangles form more than one fan.
    pub non_manifold_vertices: usize,
    /// Groups of triangles connected through edges.
    pub shells: usize,
    /// Closed shells of negative volume that are no cavity.
    pub inverted_shells: usize,
    /// Collapsed, or no higher than a millionth of their longest edge.
    pub degenerate_triangles: usize,
    /// Of the degenerate ones, those that repeat a vertex.
    pub collapsed_triangles: usize,
    /// Further triangles on the same three vertices.
    pub duplicate_triangles: usize,
    /// Vertices that no triangle uses.
    pub orphan_vertices: usize,
    /// Triangles that meet another of their mesh, if intersections were checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub self_intersecting_triangles: Option<usize>,
    /// If walls were checked.
    #[serde(flatten)]
    pub walls: Option<WallTotals>,
    /// If overhangs were checked.
    #[serde(flatten)]
    pub overhangs: Option<OverhangTotals>,
    /// If the layers were checked.
    #[serde(flatten)]
    pub layers: Option<LayerTotals>,
}

/// What the layers add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LayerTotals {
    /// Of the tallest object.
    pub layers: usize,
    /// With shells united and negative volumes subtracted.
    pub printed_volume_mm3: f64,
    /// Of that volume, solid, in PLA or in resin.
    pub mass_g: f64,
}

/// What the wall check measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WallTotals {
    /// Both sides of every thin wall.
    pub thin_area_mm2: f64,
    /// The thinnest of them.
    pub min_wall_mm: Option<f64>,
}

/// What the overhang check measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OverhangTotals {
    /// Faces that lean past the limit.
    pub overhang_area_mm2: f64,
    /// What rests on the bed.
    pub bed_contact_mm2: f64,
}

impl Totals {
    /// Those that need no check.
    pub(crate) fn of(model: &Model) -> Self {
        let mut sum = Self {
            bbox_mm: model.bounds,
            closed: true,
            volume_mm3: Some(0.0),
            ..Self::default()
        };
        for (index, part) in model
            .per_shape(|shape| Self::in_own_space(shape.as_stored()))
            .iter()
        {
            let growth = model.placements[index]
                .transform
                .matrix3
                .determinant()
                .abs();
            sum.volume_mm3 = sum
                .volume_mm3
                .zip(part.volume_mm3)
                .map(|(sum, volume)| sum + volume * growth);
            sum.closed &= part.closed;
            sum.triangles += part.triangles;
            sum.vertices += part.vertices;
            sum.boundary_edges += part.boundary_edges;
            sum.holes += part.holes;
            sum.misoriented_edges += part.misoriented_edges;
            sum.non_manifold_edges += part.non_manifold_edges;
            sum.non_manifold_vertices += part.non_manifold_vertices;
            sum.shells += part.shells;
            sum.inverted_shells += part.inverted_shells;
            sum.degenerate_triangles += part.degenerate_triangles;
            sum.collapsed_triangles += part.collapsed_triangles;
            sum.duplicate_triangles += part.duplicate_triangles;
            sum.orphan_vertices += part.orphan_vertices;
        }
        sum.area_mm2 = model
            .once_per(
                |_, placement| placement.scale_class,
                |index| placed_area(model, index),
            )
            .iter()
            .map(|(_, area)| area)
            .sum();
        sum
    }

    fn in_own_space(shape: &Shape) -> Self {
        let (mesh, edges, shells) = (&shape.mesh, shape.edges(), shape.shells());
        Self {
            triangles: mesh.triangles.len(),
            vertices: mesh.positions.len(),
            closed: edges.is_closed(),
            volume_mm3: edges.is_closed().then(|| shells.volume()),
            boundary_edges: edges.boundary().count(),
            holes: crate::check::topology::holes::rims(shape).len(),
            misoriented_edges: edges
                .irregular
                .iter()
                .filter(|edge| edge.is_misoriented())
                .count(),
            non_manifold_edges: edges
                .irregular
                .iter()
                .filter(|edge| edge.is_non_manifold())
                .count(),
            non_manifold_vertices: edges.pinches.len(),
            shells: shells.list.len(),
            inverted_shells: shape.inverted_shells().len(),
            degenerate_triangles: shells.degenerate.len(),
            collapsed_triangles: shells
                .degenerate
                .iter()
                .filter(|&&id| is_collapsed(mesh.triangles[id as usize]))
                .count(),
            duplicate_triangles: edges.duplicates.len(),
            orphan_vertices: edges.orphans.len(),
            ..Self::default()
        }
    }
}

fn placed_area(model: &Model, index: usize) -> f64 {
    let (placement, shape) = (&model.placements[index], model.shape(index));
    if let Some(scale) = placement.uniform_scale() {
        return shape.as_stored().shells().area() * scale * scale;
    }
    let normal_matrix = placement.normal_matrix();
    let of_run = |run: &[[u32; 3]]| {
        run.iter()
            .map(|&corners| {
                (normal_matrix * triangle::cross(shape.mesh.points_of(corners))).length()
            })
            .sum()
    };
    shape
        .mesh
        .triangles
        .par_chunks(CHUNK_LEN)
        .map(of_run)
        .collect::<Vec<f64>>()
        .iter()
        .sum::<f64>()
        / 2.0
}
