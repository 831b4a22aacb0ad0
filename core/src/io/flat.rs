//! A model's printed parts as one placed mesh, for formats that hold no more than that.

use crate::base::NONE;
use crate::mesh::{Mesh, NO_COLOR, Rgba};
use crate::scene::{Geometry, Scene};
use rustc_hash::FxHashMap;
use std::hash::Hash;

pub(crate) struct FlatMesh<'a> {
    /// For its materials, textures and metadata.
    pub scene: &'a Scene,
    /// Each placement is a set, or several if it has its own.
    pub geometry: Geometry,
}

impl FlatMesh<'_> {
    pub fn name_at(&self, triangle: u32) -> &str {
        self.geometry
            .attributes
            .set_name(triangle)
            .unwrap_or(&self.geometry.name)
    }

    /// Each face's corners. A polygon is one face if reading it gives its triangles again.
    pub fn faces(&self) -> impl Iterator<Item = Vec<u32>> {
        let (mesh, mut next) = (&self.geometry.mesh, 0);
        let mut polygons = self.geometry.attributes.polygons.iter().peekable();
        std::iter::from_fn(move || {
            let polygon = polygons
                .next_if(|polygon| polygon.first == next)
                .filter(|polygon| polygon.is_reproducible(mesh));
            let corners: Vec<u32> = polygon.map_or_else(
                || (3 * next..3 * next + 3).collect(),
                |polygon| polygon.corners().collect(),
            );
            let is_left = (next as usize) < mesh.triangles.len();
            next += corners.len() as u32 - 2;
            is_left.then_some(corners)
        })
    }

    /// A colour for each vertex that can carry its corners'. `None` where the colours are plainly the faces'.
    pub fn vertex_colors(&self) -> Option<Vec<Rgba>> {
        let (mesh, attributes) = (&self.geometry.mesh, &self.geometry.attributes);
        if attributes.colors.is_empty() {
            return None;
        }
        let corners = |triangle: u32| {
            mesh.triangles[triangle as usize]
                .into_iter()
                .zip(attributes.colors.get(triangle).unwrap_or_default())
        };
        let (mut colors, mut is_disputed) = (
            vec![None; mesh.positions.len()],
            vec![false; mesh.positions.len()],
        );
        for (vertex, color) in mesh.triangle_ids().flat_map(corners) {
            is_disputed[vertex as usize] |= *colors[vertex as usize].get_or_insert(color) != color;
        }
        let mut colors: Vec<_> = colors
            .iter()
            .zip(&is_disputed)
            .map(|(color, &is_disputed)| color.filter(|_| !is_disputed).unwrap_or(NO_COLOR))
            .collect();
        // A triangle with a gradient wins a conflict over a vertex: nothing else could carry its colours.
        let blended = mesh.triangles_where(|triangle| {
            attributes
                .colors
                .get(triangle)
                .is_some_and(|own| own != [own[0]; 3])
        });
        blended
            .iter()
            .copied()
            .flat_map(corners)
            .for_each(|(vertex, color)| colors[vertex as usize] = color);
        (!blended.is_empty() || !is_disputed.contains(&true)).then_some(colors)
    }
}

/// Vertices for formats that keep a corner's values on its vertex. Every vertex keeps its index,
/// and gets a copy for each further value.
pub(crate) struct SplitVertices<V> {
    pub vertices: Vec<(u32, V)>,
    pub of_corner: Vec<u32>,
}

impl<V: Copy + Default + Eq + Hash> SplitVertices<V> {
    pub fn new(mesh: &Mesh, value_at: impl Fn(u32) -> V) -> Self {
        let mut vertices: Vec<_> = mesh
            .positions
            .iter()
            .map(|_| (NONE, V::default()))
            .collect();
        let mut copies = FxHashMap::default();
        let index = |(corner, &vertex): (u32, &u32)| {
            let entry = (vertex, value_at(corner));
            if vertices[vertex as usize].0 == NONE || vertices[vertex as usize] == entry {
                vertices[vertex as usize] = entry;
                return vertex;
            }
            *copies.entry(entry).or_insert_with(|| {
                vertices.push(entry);
                vertices.len() as u32 - 1
            })
        };
        let of_corner = (0..)
            .zip(mesh.triangles.as_flattened())
            .map(index)
            .collect();
        (0..mesh.positions.len()).for_each(|vertex| vertices[vertex].0 = vertex as u32);
        Self {
            vertices,
            of_corner,
        }
    }
}
