//! The numbers of a report, summed over placed instances. Field names are the JSON keys.

use crate::base::CHUNK_LEN;
use crate::geometry::{Bounds, triangle};
use crate::mesh::{VertexId, is_collapsed};
use crate::model::Model;
use crate::shape::Shape;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A model's counts and measures. Its topology is counted as the file stores it, with every seam open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// The number of triangles, collapsed ones included.
    pub triangles: usize,
    /// The number of vertices, orphans included.
    pub vertices: usize,
    /// The box around the vertices that triangles use.
    pub bbox_mm: Bounds,
    /// The area of all triangles.
    pub area_mm2: f64,
    /// Whether every edge is used equally often in each direction.
    pub closed: bool,
    /// The signed volume, if the model is closed.
    pub volume_mm3: Option<f64>,
    /// The number of edges with one triangle.
    pub boundary_edges: usize,
    /// The number of connected groups of boundary edges.
    pub holes: usize,
    /// The number of edges whose two triangles run the same way.
    pub misoriented_edges: usize,
    /// The number of edges with three or more triangles.
    pub non_manifold_edges: usize,
    /// The number of vertices whose triangles form more than one fan.
    pub non_manifold_vertices: usize,
    /// The number of groups of triangles that are connected through edges.
    pub shells: usize,
    /// The number of closed shells of negative volume that are no cavity.
    pub inverted_shells: usize,
    /// The number of triangles that are collapsed, or no higher than a millionth of their longest edge.
    pub degenerate_triangles: usize,
    /// The number of degenerate triangles that repeat a vertex.
    pub collapsed_triangles: usize,
    /// The number of surplus copies among triangles that have the same three vertices.
    pub duplicate_triangles: usize,
    /// The number of vertices that no triangle uses.
    pub orphan_vertices: usize,
    /// The number of triangles that meet another of their mesh, if intersections were checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub self_intersecting_triangles: Option<usize>,
    /// The totals of the walls, if walls were checked.
    #[serde(flatten)]
    pub walls: Option<WallTotals>,
    /// The totals of the overhangs, if overhangs were checked.
    #[serde(flatten)]
    pub overhangs: Option<OverhangTotals>,
    /// The totals of the layers, if they were checked.
    #[serde(flatten)]
    pub layers: Option<LayerTotals>,
}

/// The totals from the check of the layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LayerTotals {
    /// The number of layers of the tallest object.
    pub layers: usize,
    /// The number of separate pieces that come off the printer. Specks under 1 mm do not count.
    #[serde(default)]
    pub bodies: usize,
    /// The volume with shells united and negative volumes subtracted.
    pub printed_volume_mm3: f64,
    /// The mass of that volume when solid, in the material that the settings name.
    pub mass_g: f64,
    /// The volume that a slicer would extrude, without supports. It is `None` for resin.
    #[serde(default)]
    pub filament_cm3: Option<f64>,
    /// The mass of that filament.
    #[serde(default)]
    pub filament_g: Option<f64>,
}

/// The totals from the check of the walls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WallTotals {
    /// The area of both sides of every thin wall.
    pub thin_area_mm2: f64,
    /// The thickness of the thinnest of those walls.
    pub min_wall_mm: Option<f64>,
}

/// The totals from the check of the overhangs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OverhangTotals {
    /// The area of the faces that lean past the limit.
    pub overhang_area_mm2: f64,
    /// The area that rests on the bed.
    pub bed_contact_mm2: f64,
}

impl Totals {
    /// Returns the totals that need no check.
    pub(crate) fn of(model: &Model) -> Self {
        let mut sum = Self {
            bbox_mm: model.bounds,
            closed: true,
            volume_mm3: Some(0.0),
            ..Self::default()
        };
        let per_shape = model.per_shape(|shape| Self::in_mesh_space(shape.as_stored()));
        for (index, of_mesh) in per_shape.iter() {
            let linear = model.placements[index].transform.matrix3;
            sum.add(of_mesh, linear.determinant().abs());
        }
        let areas = model.once_per(
            |_, placement| placement.scale_class,
            |index| placed_area(model, index),
        );
        sum.area_mm2 = areas.iter().map(|(_, area)| area).sum();
        sum
    }

    /// Adds the counts and the volume of one mesh, whose placement multiplies volumes by
    /// `volume_scale`.
    fn add(&mut self, other: &Self, volume_scale: f64) {
        let volumes = self.volume_mm3.zip(other.volume_mm3);
        self.volume_mm3 = volumes.map(|(sum, volume)| sum + volume * volume_scale);
        self.closed &= other.closed;
        self.triangles += other.triangles;
        self.vertices += other.vertices;
        self.boundary_edges += other.boundary_edges;
        self.holes += other.holes;
        self.misoriented_edges += other.misoriented_edges;
        self.non_manifold_edges += other.non_manifold_edges;
        self.non_manifold_vertices += other.non_manifold_vertices;
        self.shells += other.shells;
        self.inverted_shells += other.inverted_shells;
        self.degenerate_triangles += other.degenerate_triangles;
        self.collapsed_triangles += other.collapsed_triangles;
        self.duplicate_triangles += other.duplicate_triangles;
        self.orphan_vertices += other.orphan_vertices;
    }

    /// Returns the counts and the volume of one mesh before it is placed.
    fn in_mesh_space(shape: &Shape) -> Self {
        let mesh = &shape.mesh;
        let edges = shape.edges();
        let shells = shape.shells();
        let irregular = || edges.irregular.iter();
        Self {
            triangles: mesh.triangles.len(),
            vertices: mesh.positions.len(),
            closed: edges.is_closed(),
            volume_mm3: edges.is_closed().then(|| shells.volume()),
            boundary_edges: edges.boundary().count(),
            holes: crate::check::topology::holes::boundaries(shape).len(),
            misoriented_edges: irregular().filter(|edge| edge.is_misoriented()).count(),
            non_manifold_edges: irregular().filter(|edge| edge.is_non_manifold()).count(),
            non_manifold_vertices: edges.pinches.len(),
            shells: shells.list.len(),
            inverted_shells: shape.inverted_shells().len(),
            degenerate_triangles: shells.degenerate.len(),
            collapsed_triangles: shells
                .degenerate
                .iter()
                .filter(|&&id| is_collapsed(mesh.triangles[id]))
                .count(),
            duplicate_triangles: edges.duplicates.len(),
            orphan_vertices: edges.orphans.len(),
            ..Self::default()
        }
    }
}

/// Returns the area in mm² of the placement `index`.
fn placed_area(model: &Model, index: usize) -> f64 {
    let placement = &model.placements[index];
    let shape = model.shape(index);
    if let Some(scale) = placement.uniform_scale() {
        return shape.as_stored().shells().area() * scale * scale;
    }
    let mesh = &shape.mesh;
    let normal_matrix = placement.normal_matrix();
    let doubled_area = |&corners: &[VertexId; 3]| {
        (normal_matrix * triangle::cross(mesh.points_of(corners))).length()
    };
    // Chunks of a fixed length give the same sum for any number of threads.
    let chunks = mesh.triangles.par_chunks(CHUNK_LEN);
    let sums: Vec<f64> = chunks
        .map(|chunk| chunk.iter().map(doubled_area).sum())
        .collect();
    sums.iter().sum::<f64>() / 2.0
}
