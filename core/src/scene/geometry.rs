//! One mesh of a scene, and where its triangles came from.

use crate::base::NONE;
use crate::geometry::triangle;
use crate::mesh::{Attributes, Mesh, TriangleCopy, Welded, flip_if};
use glam::DAffine3;
use std::hash::Hash;
use std::sync::Arc;

/// A mesh as the file stores it, or as an edit left it.
#[derive(Clone, Debug, Default)]
pub struct Geometry {
    pub name: String,
    pub mesh: Arc<Mesh>,
    pub attributes: Arc<Attributes>,
    pub mesh_type: MeshType,
    pub provenance: Provenance,
}

/// A 3MF object's `type`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MeshType {
    #[default]
    Model,
    SolidSupport,
    Support,
    Surface,
}

impl MeshType {
    pub const ALL: [Self; 4] = [
        Self::Model,
        Self::SolidSupport,
        Self::Support,
        Self::Surface,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::SolidSupport => "solidsupport",
            Self::Support => "support",
            Self::Surface => "surface",
        }
    }

    pub fn may_be_open(self) -> bool {
        matches!(self, Self::Support | Self::Surface)
    }
}

/// The way back from an edited geometry to the file's, through any number of edits.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// For each triangle, its number in the file, or [`NONE`] for a new one. `None` while they are the same.
    triangles: Option<Arc<Vec<u32>>>,
    /// For each of the file's vertices, its index now, or [`NONE`]. `None` while they are the same.
    vertices: Option<Arc<Vec<u32>>>,
    /// No vertex is farther than this from where the file has it.
    pub max_shift_mm: f64,
    /// A mesh in which no two triangles cross. While the geometry has the same triangles, it needs no search.
    pub intersection_free: Option<Arc<Mesh>>,
}

impl Provenance {
    pub fn triangle_in_file(&self, triangle: u32) -> Option<u32> {
        let in_file = self
            .triangles
            .as_ref()
            .map_or(triangle, |in_file| in_file[triangle as usize]);
        (in_file != NONE).then_some(in_file)
    }

    /// Where each of the file's vertices is now, of a geometry that has `count`.
    pub fn vertices_now(&self, count: usize) -> impl Iterator<Item = Option<u32>> {
        let in_file = self.vertices.as_ref().map_or(count, |now| now.len());
        (0..in_file)
            .map(|vertex| {
                self.vertices
                    .as_ref()
                    .map_or(vertex as u32, |now| now[vertex])
            })
            .map(|now| (now != NONE).then_some(now))
    }
}

impl Geometry {
    pub fn new(name: String, mesh: Mesh, attributes: Attributes) -> Self {
        Self {
            name,
            mesh: Arc::new(mesh),
            attributes: Arc::new(attributes),
            ..Self::default()
        }
    }

    /// Copies of some of its triangles, over all the same vertices.
    pub fn with_triangles(&self, copies: &[TriangleCopy]) -> Self {
        let corners = |copy: &TriangleCopy| {
            flip_if(self.mesh.triangles[copy.triangle as usize], copy.flipped)
        };
        let origin = |copy: &TriangleCopy| {
            self.provenance
                .triangle_in_file(copy.triangle)
                .unwrap_or(NONE)
        };
        let mesh = Mesh {
            positions: self.mesh.positions.clone(),
            triangles: copies.iter().map(corners).collect(),
            lines: self.mesh.lines.clone(),
        };
        let triangles = Some(Arc::new(copies.iter().map(origin).collect()));
        Self {
            mesh: Arc::new(mesh),
            attributes: Arc::new(self.attributes.with_triangles(copies)),
            provenance: Provenance {
                triangles,
                ..self.provenance.clone()
            },
            ..self.clone()
        }
    }

    /// Over another mesh, whose first triangles are `copies` of its own, and the rest new.
    pub fn with_mesh(&self, mesh: Mesh, copies: &[TriangleCopy], attributes: Attributes) -> Self {
        let origins = copies.iter().map(|copy| {
            self.provenance
                .triangle_in_file(copy.triangle)
                .unwrap_or(NONE)
        });
        let triangles = Some(Arc::new(
            origins
                .chain(std::iter::repeat(NONE))
                .take(mesh.triangles.len())
                .collect(),
        ));
        let provenance = Provenance {
            triangles,
            vertices: None,
            ..self.provenance.clone()
        };
        Self {
            mesh: Arc::new(mesh),
            attributes: Arc::new(attributes),
            provenance,
            ..self.clone()
        }
    }

    /// The same triangles over other vertices.
    pub fn with_vertices(&self, welded: Welded) -> Self {
        let renumber = |&vertex: &u32| {
            welded
                .new_index
                .get(vertex as usize)
                .copied()
                .unwrap_or(NONE)
        };
        let vertices = match &self.provenance.vertices {
            Some(before) => before.iter().map(renumber).collect(),
            None => welded.new_index,
        };
        let provenance = Provenance {
            vertices: Some(Arc::new(vertices)),
            max_shift_mm: self.provenance.max_shift_mm + welded.max_shift,
            ..self.provenance.clone()
        };
        Self {
            mesh: Arc::new(welded.mesh),
            provenance,
            ..self.clone()
        }
    }

    /// Some triangles with only their own vertices, in the order they had, as a geometry of the file.
    pub fn extract(&self, name: String, triangles: &[u32]) -> Self {
        let corners = triangles
            .iter()
            .map(|&triangle| self.mesh.triangles[triangle as usize]);
        let mut vertices: Vec<u32> = corners.clone().flatten().collect();
        vertices.sort_unstable();
        vertices.dedup();
        let renumber = |vertex| vertices.partition_point(|&kept| kept < vertex) as u32;
        let positions = vertices
            .iter()
            .map(|&vertex| self.mesh.position(vertex))
            .collect();
        let mesh = Mesh::new(
            positions,
            corners.map(|triangle| triangle.map(renumber)).collect(),
        );
        let copies: Vec<_> = triangles.iter().copied().map(TriangleCopy::plain).collect();
        let mut attributes = Attributes::default();
        attributes.append(0, &self.attributes, &copies, |normal| normal);
        Self {
            mesh_type: self.mesh_type,
            ..Self::new(name, mesh, attributes)
        }
    }

    /// Several geometries as one, each moved by its transform. Each becomes a set of the given name, or
    /// several if it has its own. Triangles keep their order.
    pub fn merged<'a>(parts: impl IntoIterator<Item = (&'a Self, DAffine3, String)>) -> Self {
        let (mut mesh, mut attributes) = (Mesh::default(), Attributes::default());
        let (mut names, mut starts) = (Vec::new(), Vec::new());
        for (geometry, transform, name) in parts {
            let (first, base) = (mesh.triangles.len(), mesh.positions.len() as u32);
            let is_mirrored = transform.matrix3.determinant() < 0.0;
            let copies = geometry
                .attributes
                .copies(geometry.mesh.triangles.len(), |_| is_mirrored);
            let corners = |copy: &TriangleCopy| {
                flip_if(
                    geometry.mesh.triangles[copy.triangle as usize],
                    copy.flipped,
                )
                .map(|vertex| base + vertex)
            };
            // Adding zero turns −0 into 0.
            mesh.positions.extend(
                geometry
                    .mesh
                    .positions
                    .iter()
                    .map(|&point| transform.transform_point3(point) + 0.0),
            );
            mesh.triangles.extend(copies.iter().map(corners));
            mesh.lines.extend(
                geometry
                    .mesh
                    .lines
                    .iter()
                    .map(|line| line.map(|vertex| base + vertex)),
            );
            let normal_matrix = triangle::normal_matrix(transform.matrix3);
            attributes.append(first, &geometry.attributes, &copies, |normal| {
                (normal_matrix * normal.as_dvec3())
                    .normalize_or_zero()
                    .as_vec3()
            });

            let own_set = names.len() as u32;
            let qualified = |set: &String| {
                if name.is_empty() {
                    set.clone()
                } else {
                    format!("{name} / {set}")
                }
            };
            names.push(name.clone());
            names.extend(geometry.attributes.set_names.iter().map(qualified));
            for (offset, copy) in copies.iter().enumerate() {
                let set = own_set
                    + geometry
                        .attributes
                        .sets
                        .get(copy.triangle)
                        .map_or(0, |set| set + 1);
                if starts.last().is_none_or(|&(_, last)| last != set) {
                    starts.push((first + offset, set));
                }
            }
        }
        let name = attributes.set_runs(names, &starts, mesh.triangles.len());
        Self::new(name, mesh, attributes)
    }

    /// The same geometry, moved.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        if transform == DAffine3::IDENTITY {
            return self.clone();
        }
        let moved = Self::merged([(self, transform, String::new())]);
        let name = if moved.name.is_empty() {
            self.name.clone()
        } else {
            moved.name.clone()
        };
        Self {
            name,
            mesh_type: self.mesh_type,
            ..moved
        }
    }
}
