//! The numbers of a report, summed over placed instances. Field names are the JSON keys.

use crate::geometry::triangle;
use crate::mesh::{RUN, is_collapsed};
use crate::{Bounds, Model, Shape};
use rayon::prelude::*;
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Totals {
    pub triangles: usize,
    pub vertices: usize,
    pub bbox_mm: Bounds,
    pub area_mm2: f64,
    pub closed: bool,
    pub volume_mm3: Option<f64>,
    pub boundary_edges: usize,
    pub holes: usize,
    pub misoriented_edges: usize,
    pub non_manifold_edges: usize,
    pub non_manifold_vertices: usize,
    pub shells: usize,
    pub inverted_shells: usize,
    pub degenerate_triangles: usize,
    /// Of the degenerate ones, those that repeat a vertex.
    pub collapsed_triangles: usize,
    pub duplicate_triangles: usize,
    pub orphan_vertices: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub self_intersecting_triangles: Option<usize>,
    #[serde(flatten)]
    pub walls: Option<WallTotals>,
    #[serde(flatten)]
    pub overhangs: Option<OverhangTotals>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct WallTotals {
    pub thin_area_mm2: f64,
    pub min_wall_mm: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct OverhangTotals {
    pub overhang_area_mm2: f64,
    pub bed_contact_mm2: f64,
}

impl Totals {
    pub fn of(model: &Model) -> Self {
        let mut sum = Self { bbox_mm: model.bounds, closed: true, volume_mm3: Some(0.0), ..Self::default() };
        for (index, part) in model.per_shape(Self::in_own_space).iter() {
            let growth = model.placements[index].transform.matrix3.determinant().abs();
            sum.volume_mm3 = sum.volume_mm3.zip(part.volume_mm3).map(|(sum, volume)| sum + volume * growth);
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
            .once_per(|_, placement| placement.sizing, |index| placed_area(model, index))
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
            holes: super::topology::holes(shape).len(),
            misoriented_edges: edges.irregular.iter().filter(|edge| edge.is_misoriented()).count(),
            non_manifold_edges: edges.irregular.iter().filter(|edge| edge.is_non_manifold()).count(),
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
        return shape.shells().area() * scale * scale;
    }
    let normal_matrix = placement.normal_matrix();
    let of_run = |run: &[[u32; 3]]| {
        run.iter()
            .map(|&corners| (normal_matrix * triangle::cross(shape.mesh.points_of(corners))).length())
            .sum()
    };
    shape.mesh.triangles.par_chunks(RUN).map(of_run).collect::<Vec<f64>>().iter().sum::<f64>() / 2.0
}
