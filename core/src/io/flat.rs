//! Holds a model's printed parts as one placed mesh, for formats that can store no more than that,
//! and has the helpers that writers share.

use crate::mesh::{CornerId, Mesh, NO_COLOR, Rgba, TriangleId, VertexId};
use crate::scene::{Geometry, Scene};
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// A model's printed parts, merged into one placed geometry.
pub(crate) struct FlatMesh<'a> {
    /// The scene supplies the materials, the textures and the metadata.
    pub scene: &'a Scene,
    /// Each placement is one set in this geometry, or several if it already had sets.
    pub geometry: Geometry,
}

impl FlatMesh<'_> {
    /// Returns the name of a triangle's set or, if it is in none, of the geometry.
    pub fn name_at(&self, triangle: TriangleId) -> &str {
        self.geometry
            .attributes
            .set_name(triangle)
            .unwrap_or(&self.geometry.name)
    }

    /// Returns each face's corners. A polygon is one face only if reading it back would give the
    /// same triangles.
    pub fn faces(&self) -> impl Iterator<Item = Vec<CornerId>> {
        let mesh = &self.geometry.mesh;
        let mut polygons = self.geometry.attributes.polygons.iter().peekable();
        let mut triangle = TriangleId(0);
        std::iter::from_fn(move || {
            if triangle.index() >= mesh.triangles.len() {
                return None;
            }
            let corners: Vec<CornerId> = match polygons.next_if(|polygon| polygon.first == triangle)
            {
                Some(polygon) if polygon.is_reproducible(mesh) => polygon.corners().collect(),
                _ => triangle.corners().to_vec(),
            };
            triangle = TriangleId::at(triangle.index() + corners.len() - 2);
            Some(corners)
        })
    }

    /// Returns a colour for each vertex. Where its corners disagree, that is [`NO_COLOR`] unless a triangle with a
    /// gradient decides it. Returns `None` if there are no colours, or if they plainly belong to the faces.
    pub fn vertex_colors(&self) -> Option<Vec<Rgba>> {
        let Geometry {
            mesh, attributes, ..
        } = &self.geometry;
        if attributes.colors.is_empty() {
            return None;
        }
        let mut first_colors = vec![None; mesh.positions.len()];
        let mut is_disputed = vec![false; mesh.positions.len()];
        for triangle in mesh.triangle_ids() {
            for (vertex, color) in self.corner_colors(triangle) {
                let first_color = *first_colors[vertex].get_or_insert(color);
                is_disputed[vertex] |= first_color != color;
            }
        }
        let gradients = mesh.triangles_where(|triangle| {
            attributes
                .colors
                .get(triangle)
                .is_some_and(|colors| colors != [colors[0]; 3])
        });
        if gradients.is_empty() && is_disputed.contains(&true) {
            return None;
        }
        let mut colors: Vec<Rgba> = first_colors
            .iter()
            .zip(&is_disputed)
            .map(|(color, &is_disputed)| color.filter(|_| !is_disputed).unwrap_or(NO_COLOR))
            .collect();
        // A triangle with a gradient wins a dispute, as only its vertices can carry its colours.
        for &triangle in &gradients {
            for (vertex, color) in self.corner_colors(triangle) {
                colors[vertex] = color;
            }
        }
        Some(colors)
    }

    /// Returns the vertex and the colour of each of a triangle's corners.
    fn corner_colors(&self, triangle: TriangleId) -> impl Iterator<Item = (VertexId, Rgba)> {
        let vertices = self.geometry.mesh.triangles[triangle];
        let colors = self.geometry.attributes.colors.get(triangle);
        vertices.into_iter().zip(colors.unwrap_or_default())
    }
}

/// Returns whether single precision holds every position exactly.
pub(super) fn fits_single_precision(mesh: &Mesh) -> bool {
    mesh.positions
        .iter()
        .all(|position| position.as_vec3().as_dvec3() == *position)
}

/// The vertices for a format that keeps a corner's values on its vertex. Every vertex keeps its
/// index, and gets a copy for each further value that its corners have.
pub(super) struct SplitVertices<V> {
    /// The mesh's vertex and the value, for each vertex to write.
    pub vertices: Vec<(VertexId, V)>,
    /// The index into `vertices` of each corner.
    pub of_corner: Vec<VertexId>,
}

impl<V: Copy + Default + Eq + Hash> SplitVertices<V> {
    pub fn new(mesh: &Mesh, value_at: impl Fn(CornerId) -> V) -> Self {
        // `VertexId::NONE` marks a vertex that no corner has given a value yet.
        let mut vertices = vec![(VertexId::NONE, V::default()); mesh.positions.len()];
        let mut copies = FxHashMap::default();
        let mut of_corner = Vec::with_capacity(3 * mesh.triangles.len());
        let corners = mesh.triangles.as_flattened();
        for (corner, &vertex) in CornerId::all(corners.len()).zip(corners) {
            let wanted = (vertex, value_at(corner));
            let original = &mut vertices[vertex];
            if original.0 == VertexId::NONE || *original == wanted {
                *original = wanted;
                of_corner.push(vertex);
            } else {
                let copy = copies.entry(wanted).or_insert_with(|| {
                    vertices.push(wanted);
                    VertexId::at(vertices.len() - 1)
                });
                of_corner.push(*copy);
            }
        }
        // Vertices that no corner uses are still marked, and must be written too.
        for (vertex, original) in VertexId::all(mesh.positions.len()).zip(&mut vertices) {
            original.0 = vertex;
        }
        Self {
            vertices,
            of_corner,
        }
    }
}
