//! One mesh of a scene, and where its triangles came from.

use crate::base::NONE;
use crate::geometry::triangle;
use crate::mesh::{Attributes, Mesh, TriangleCopy, TriangleId, VertexId, Welded, flip_if};
use glam::{DAffine3, Vec3};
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

    /// Returns its spelling in a 3MF.
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::SolidSupport => "solidsupport",
            Self::Support => "support",
            Self::Surface => "surface",
        }
    }

    /// Returns whether 3MF allows such a mesh to have boundary edges.
    pub fn may_be_open(self) -> bool {
        matches!(self, Self::Support | Self::Surface)
    }
}

/// The way back from an edited geometry to the file's, through any number of edits.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// Each triangle's number in the file, or [`NONE`] for a new one. The list is `None` while the
    /// numbers are unchanged.
    triangles: Option<Arc<Vec<u32>>>,
    /// The present index of each of the file's vertices, or [`VertexId::NONE`] for one that is
    /// gone. The list is `None` while the indices are unchanged.
    vertices: Option<Arc<Vec<VertexId>>>,
    /// No vertex is farther than this from where the file has it.
    pub max_shift_mm: f64,
    /// A mesh in which no two triangles cross. As long as the geometry has the same triangles as that mesh, the search
    /// for crossings is skipped.
    pub intersection_free: Option<Arc<Mesh>>,
}

impl Provenance {
    /// Returns a triangle's number in the file, or `None` if an edit made it.
    pub fn triangle_in_file(&self, triangle: TriangleId) -> Option<u32> {
        let in_file = self
            .triangles
            .as_ref()
            .map_or(triangle.0, |in_file| in_file[triangle]);
        (in_file != NONE).then_some(in_file)
    }

    /// Returns the present index of each of the file's vertices. `count` is the geometry's number
    /// of vertices.
    pub fn vertices_now(&self, count: usize) -> impl Iterator<Item = Option<VertexId>> {
        let count_in_file = self.vertices.as_ref().map_or(count, |now| now.len());
        VertexId::all(count_in_file).map(|vertex| self.vertex_now(vertex))
    }

    fn vertex_now(&self, vertex: VertexId) -> Option<VertexId> {
        let now = self.vertices.as_ref().map_or(vertex, |now| now[vertex]);
        (now != VertexId::NONE).then_some(now)
    }

    /// Returns the number in the file, or [`NONE`], of each triangle that is copied.
    fn origins_of(&self, copies: &[TriangleCopy]) -> Vec<u32> {
        let origin = |copy: &TriangleCopy| self.triangle_in_file(copy.triangle).unwrap_or(NONE);
        copies.iter().map(origin).collect()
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

    /// Returns the vertices of a copied triangle, in the copy's winding.
    #[inline]
    fn vertices_of(&self, copy: &TriangleCopy) -> [VertexId; 3] {
        flip_if(self.mesh.triangles[copy.triangle], copy.flipped)
    }

    /// Returns a geometry with only these copies of its triangles, over all the same vertices.
    pub fn with_triangles(&self, copies: &[TriangleCopy]) -> Self {
        let mesh = Mesh {
            positions: self.mesh.positions.clone(),
            triangles: copies.iter().map(|copy| self.vertices_of(copy)).collect(),
            lines: self.mesh.lines.clone(),
        };
        let triangles = Some(Arc::new(self.provenance.origins_of(copies)));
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

    /// Returns a geometry with another mesh, whose first triangles are `copies` of this one's. The
    /// remaining triangles are new.
    pub fn with_mesh(&self, mesh: Mesh, copies: &[TriangleCopy], attributes: Attributes) -> Self {
        let mut origins = self.provenance.origins_of(copies);
        origins.resize(mesh.triangles.len(), NONE);
        let provenance = Provenance {
            triangles: Some(Arc::new(origins)),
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

    /// Returns a geometry with the same triangles over the vertices of a weld.
    pub fn with_vertices(&self, welded: Welded) -> Self {
        let new_index = welded.new_index;
        let renumber = |vertex: &VertexId| {
            new_index
                .get(vertex.index())
                .copied()
                .unwrap_or(VertexId::NONE)
        };
        let vertices = match &self.provenance.vertices {
            Some(before) => before.iter().map(renumber).collect(),
            None => new_index,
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

    /// Returns some triangles as a new geometry, with only the vertices that they use, in the same order. Its
    /// provenance starts anew, as if the file had held it by itself.
    pub fn extract(&self, name: String, triangles: &[TriangleId]) -> Self {
        let corners = triangles
            .iter()
            .map(|&triangle| self.mesh.triangles[triangle]);
        let mut vertices: Vec<VertexId> = corners.clone().flatten().collect();
        vertices.sort_unstable();
        vertices.dedup();
        let renumber = |vertex| VertexId::at(vertices.partition_point(|&kept| kept < vertex));
        let positions = vertices
            .iter()
            .map(|&vertex| self.mesh.position(vertex))
            .collect();
        let mesh = Mesh::from_ids(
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

    /// Returns several geometries as one, each moved by its transform. Each becomes a set with the
    /// given name, or several sets if it has sets already. Triangles keep their order.
    pub fn merged<'a>(parts: impl IntoIterator<Item = (&'a Self, DAffine3, String)>) -> Self {
        let mut merger = Merger::default();
        for (geometry, transform, name) in parts {
            merger.add(geometry, transform, &name);
        }
        merger.finish()
    }

    /// Returns the geometry with a transform applied to its vertices. A mirror also flips the triangles, so that they
    /// still face outward. Any transform but the identity starts the provenance anew.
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

/// The state of [`Geometry::merged`].
#[derive(Default)]
struct Merger {
    mesh: Mesh,
    attributes: Attributes,
    set_names: Vec<String>,
    /// The first triangle and the set of each run of triangles that share a set.
    set_starts: Vec<(usize, u32)>,
}

impl Merger {
    fn add(&mut self, geometry: &Geometry, transform: DAffine3, name: &str) {
        let first_triangle = self.mesh.triangles.len();
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let copies = geometry
            .attributes
            .copies(geometry.mesh.triangles.len(), |_| is_mirrored);
        self.add_mesh(geometry, transform, &copies);

        let normal_matrix = triangle::normal_matrix(transform.matrix3);
        let turn = |normal: Vec3| {
            (normal_matrix * normal.as_dvec3())
                .normalize_or_zero()
                .as_vec3()
        };
        self.attributes
            .append(first_triangle, &geometry.attributes, &copies, turn);
        self.add_sets(first_triangle, &geometry.attributes, &copies, name);
    }

    fn add_mesh(&mut self, geometry: &Geometry, transform: DAffine3, copies: &[TriangleCopy]) {
        let Mesh {
            positions,
            triangles,
            lines,
        } = &mut self.mesh;
        let first_vertex = positions.len() as u32;
        let renumber = |vertex: VertexId| VertexId(first_vertex + vertex.0);
        // Adding zero turns −0 into 0.
        let place = |&point| transform.transform_point3(point) + 0.0;
        positions.extend(geometry.mesh.positions.iter().map(place));
        triangles.extend(
            copies
                .iter()
                .map(|copy| geometry.vertices_of(copy).map(renumber)),
        );
        lines.extend(geometry.mesh.lines.iter().map(|line| line.map(renumber)));
    }

    /// Adds a set called `name` for the triangles that are in no set, and then the source's sets.
    fn add_sets(
        &mut self,
        first_triangle: usize,
        source: &Attributes,
        copies: &[TriangleCopy],
        name: &str,
    ) {
        let first_set = self.set_names.len() as u32;
        self.set_names.push(name.to_owned());
        for set_name in &source.set_names {
            self.set_names.push(if name.is_empty() {
                set_name.clone()
            } else {
                format!("{name} / {set_name}")
            });
        }
        for (offset, copy) in copies.iter().enumerate() {
            let set = first_set + source.sets.get(copy.triangle).map_or(0, |set| set + 1);
            if self.set_starts.last().is_none_or(|&(_, last)| last != set) {
                self.set_starts.push((first_triangle + offset, set));
            }
        }
    }

    fn finish(mut self) -> Geometry {
        let triangle_count = self.mesh.triangles.len();
        let name = self
            .attributes
            .set_runs(self.set_names, &self.set_starts, triangle_count);
        Geometry::new(name, self.mesh, self.attributes)
    }
}
