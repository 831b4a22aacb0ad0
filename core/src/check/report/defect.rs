//! Defects in a mesh's own space, which all of its placements share.

use crate::base::{Unit, group_by_shared, limits};
use crate::check::Severity;
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::Mesh;
use crate::shape::Shape;
use glam::{DMat3, DVec3};
use std::ops::Range;
use std::sync::Arc;

/// What to draw, in a mesh's own space.
#[derive(Clone, Debug, Default)]
pub struct DefectGeometry {
    /// Edges and curves.
    pub segments: Vec<[DVec3; 2]>,
    /// Whole triangles.
    pub triangles: Vec<u32>,
    /// Parts of triangles.
    pub patches: Vec<Triangle>,
    /// Single points.
    pub points: Vec<DVec3>,
}

impl DefectGeometry {
    /// Its triangles and patches.
    pub fn faces<'a>(&'a self, mesh: &'a Mesh) -> impl Iterator<Item = Triangle> + Clone + 'a {
        self.triangles
            .iter()
            .map(|&id| mesh.points(id))
            .chain(self.patches.iter().copied())
    }

    pub(super) fn length(&self, linear: DMat3) -> f64 {
        self.segments
            .iter()
            .map(|[from, to]| (linear * (to - from)).length())
            .sum()
    }

    pub(super) fn area(&self, mesh: &Mesh, normal_matrix: DMat3) -> f64 {
        self.faces(mesh)
            .map(|face| (normal_matrix * triangle::cross(face)).length() / 2.0)
            .sum()
    }
}

/// One defect of a mesh, shared by all of that mesh's placements.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshDefect {
    pub geometry: DefectGeometry,
    /// How many of the finding's elements are here.
    pub count: usize,
    /// A triangle here, which tells the set that it is in.
    pub triangle: Option<u32>,
    pub thickness_mm: Option<f64>,
    pub volume_mm3: Option<f64>,
    /// The layers that it is in, from zero.
    pub layers: Option<Range<usize>>,
    /// The unit that would suit.
    pub unit: Option<Unit>,
    pub detail: Option<String>,
    /// Overrides the kind's own.
    pub severity: Option<Severity>,
    pub point: DVec3,
    /// Its middle, which stays put when its triangles change and its pin hops to another.
    pub centre: DVec3,
    pub facing: DVec3,
    pub bounds: Bounds,
    /// From one side of a hole to the other.
    pub span: Option<DVec3>,
    pub length: f64,
    pub area: f64,
}

impl MeshDefect {
    /// Pinned at the piece of its geometry nearest the middle, and facing as `near` triangles do.
    pub(crate) fn new(
        mesh: &Mesh,
        geometry: DefectGeometry,
        count: usize,
        near: impl IntoIterator<Item = u32>,
    ) -> Self {
        let corners = geometry
            .faces(mesh)
            .flatten()
            .chain(geometry.segments.as_flattened().iter().copied());
        let bounds: Bounds = corners.chain(geometry.points.iter().copied()).collect();
        let middles = geometry.faces(mesh).map(triangle::centroid).chain(
            geometry
                .segments
                .iter()
                .map(|[from, to]| from.midpoint(*to)),
        );
        let from_centre = |point: &DVec3| point.distance_squared(bounds.centre());
        let point = middles
            .chain(geometry.points.iter().copied())
            .min_by_key(|point| from_centre(point).to_bits());
        let mut near = near.into_iter().peekable();
        Self {
            count,
            triangle: near.peek().copied(),
            point: point.unwrap_or_default(),
            centre: bounds.centre(),
            facing: near.map(|id| triangle::cross(mesh.points(id))).sum(),
            bounds,
            length: geometry.length(DMat3::IDENTITY),
            area: geometry.area(mesh, DMat3::IDENTITY),
            geometry,
            ..Self::default()
        }
    }

    pub(crate) fn of_triangles(mesh: &Mesh, triangles: Vec<u32>) -> Self {
        Self::new(
            mesh,
            DefectGeometry {
                triangles: triangles.clone(),
                ..DefectGeometry::default()
            },
            triangles.len(),
            triangles,
        )
    }

    pub(crate) fn of_edges(mesh: &Mesh, corners: &[u32]) -> Self {
        let segments = corners
            .iter()
            .map(|&corner| mesh.edge_points(corner))
            .collect();
        Self::new(
            mesh,
            DefectGeometry {
                segments,
                ..DefectGeometry::default()
            },
            corners.len(),
            corners.iter().map(|corner| corner / 3),
        )
    }

    pub(crate) fn of_point(mesh: &Mesh, point: DVec3, triangle: Option<u32>) -> Self {
        Self::new(
            mesh,
            DefectGeometry {
                points: vec![point],
                ..DefectGeometry::default()
            },
            1,
            triangle,
        )
    }

    /// Stands for a whole mesh, with nothing to draw but its pin.
    pub(crate) fn of_bounds(bounds: Bounds, count: usize) -> Self {
        Self {
            count,
            point: bounds.centre(),
            centre: bounds.centre(),
            bounds,
            ..Self::default()
        }
    }

    pub(crate) fn counting(self, count: usize) -> Self {
        Self { count, ..self }
    }

    pub(crate) fn with_detail(self, detail: String) -> Self {
        Self {
            detail: Some(detail),
            ..self
        }
    }
}

/// The defects of one kind in one mesh, largest first.
#[derive(Default)]
pub(crate) struct MeshDefects {
    pub listed: Vec<Arc<MeshDefect>>,
    pub places: usize,
    pub count: usize,
    pub severity: Option<Severity>,
}

impl FromIterator<MeshDefect> for MeshDefects {
    fn from_iter<I: IntoIterator<Item = MeshDefect>>(defects: I) -> Self {
        let mut all = Self::default();
        let keep_largest = |listed: &mut Vec<Arc<MeshDefect>>| {
            // Single precision, so that equal defects stay in file order whatever their rounding.
            listed.sort_by_cached_key(|defect| {
                std::cmp::Reverse([defect.area, defect.length].map(|size| (size as f32).to_bits()))
            });
            listed.truncate(limits::LISTED_PLACES);
        };
        for defect in defects {
            all.places += 1;
            all.count += defect.count;
            all.severity = all.severity.max(defect.severity);
            all.listed.push(Arc::new(defect));
            if all.listed.len() == 2 * limits::LISTED_PLACES {
                keep_largest(&mut all.listed);
            }
        }
        keep_largest(&mut all.listed);
        all
    }
}

/// Groups the edges that leave `corners` by shared vertices.
pub(crate) fn chains(mesh: &Mesh, corners: Vec<u32>) -> Vec<Vec<u32>> {
    group_by_shared(corners, mesh.positions.len(), |&corner| mesh.edge(corner))
}

fn clumps(mesh: &Mesh, triangles: Vec<u32>) -> Vec<Vec<u32>> {
    group_by_shared(triangles, mesh.positions.len(), |&triangle| {
        mesh.triangles[triangle as usize]
    })
}

/// A defect for each clump of triangles that share vertices.
pub(crate) fn triangle_defects(mesh: &Mesh, triangles: Vec<u32>) -> MeshDefects {
    clumps(mesh, triangles)
        .into_iter()
        .map(|clump| MeshDefect::of_triangles(mesh, clump))
        .collect()
}

/// The same for triangles too thin to fill, which are drawn by their edges.
pub(crate) fn outlined_defects(mesh: &Mesh, triangles: Vec<u32>) -> MeshDefects {
    let defect = |clump: Vec<u32>| {
        let corners: Vec<u32> = clump
            .iter()
            .flat_map(|triangle| 3 * triangle..3 * triangle + 3)
            .collect();
        MeshDefect::of_edges(mesh, &corners).counting(clump.len())
    };
    clumps(mesh, triangles).into_iter().map(defect).collect()
}

/// A defect for each of `shells`, which is sorted.
pub(crate) fn shell_defects(shape: &Shape, shells: &[u32]) -> MeshDefects {
    shape
        .shells()
        .triangles_of(shells)
        .into_iter()
        .map(|triangles| MeshDefect::of_triangles(&shape.mesh, triangles).counting(1))
        .collect()
}
