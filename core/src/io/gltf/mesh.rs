//! Reads one glTF mesh, with all of its primitives, into one geometry. A primitive is a batch of triangles, lines or
//! points that has one material.

use super::accessor::Data;
use super::from_linear;
use super::pose::Pose;
use super::schema::{GltfMesh, Primitive, TextureTransform, TextureUse, entry, mode};
use crate::base::{Result, invalid, limits};
use crate::mesh::{
    Attributes, Channel, Mesh, Rgba, TriangleId, VertexId, fan, flip_if, is_collapsed,
};
use crate::scene::{Geometry, Scene};
use glam::{Affine2, DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

/// Reads a mesh in a pose. The scene only gets notes.
pub(super) fn read(
    data: &Data,
    source: &GltfMesh,
    pose: &Pose,
    scene: &mut Scene,
) -> Result<Geometry> {
    let mut reader = MeshReader {
        data,
        pose,
        mesh: Mesh::default(),
        attributes: Attributes::default(),
        set_names: Vec::new(),
        set_starts: Vec::new(),
        loaded_vertices: FxHashMap::default(),
        colors: AccessorCache::default(),
        normals: AccessorCache::default(),
        uvs: AccessorCache::default(),
    };
    for primitive in &source.primitives {
        reader.add_primitive(primitive, scene)?;
    }
    Ok(reader.into_geometry(source.name.clone().unwrap_or_default()))
}

struct MeshReader<'a> {
    data: &'a Data<'a>,
    pose: &'a Pose,
    mesh: Mesh,
    attributes: Attributes,
    set_names: Vec<String>,
    /// The first triangle of each set, with the set's number.
    set_starts: Vec<(usize, u32)>,
    /// The lists of vertices that are in the mesh already, because primitives often share one. The
    /// key is the accessor of the positions, and the accessors that pose them.
    loaded_vertices: FxHashMap<(usize, Vec<Option<usize>>), VertexRange>,
    colors: AccessorCache<4>,
    normals: AccessorCache<3>,
    uvs: AccessorCache<2>,
}

/// The place of a primitive's vertices in the mesh.
#[derive(Clone, Copy)]
struct VertexRange {
    first: VertexId,
    count: usize,
}

impl VertexRange {
    /// Converts a vertex of the mesh to an index into the primitive's accessors.
    fn local(self, vertex: VertexId) -> usize {
        vertex.index() - self.first.index()
    }
}

impl MeshReader<'_> {
    fn add_primitive(&mut self, primitive: &Primitive, scene: &mut Scene) -> Result<()> {
        let Some(&positions) = primitive.attributes.get("POSITION") else {
            return Ok(());
        };
        let vertices = self.load_vertices(primitive, positions)?;
        let corners = self.corners(primitive, positions, vertices)?;
        let first_triangle = self.mesh.triangles.len();
        let mode = primitive.mode.unwrap_or(mode::TRIANGLES);
        assemble(mode, &corners, &mut self.mesh, scene);
        limits::TRIANGLES.check(self.mesh.triangles.len())?;

        if let Err(error) = self.add_attributes(primitive, first_triangle, vertices) {
            scene.ignored(format!(
                "Some colours, normals or texture coordinates were not read: {error}."
            ));
        }
        let name = primitive.extras["name"].as_str().unwrap_or_default();
        if self.set_names.last().is_none_or(|last| last != name) {
            self.set_starts
                .push((first_triangle, self.set_names.len() as u32));
            self.set_names.push(name.to_owned());
        }
        Ok(())
    }

    /// Adds the vertices of the accessor `positions` to the mesh, unless they are there already.
    fn load_vertices(&mut self, primitive: &Primitive, positions: usize) -> Result<VertexRange> {
        let count = entry(&self.data.document.accessors, positions, "accessor")?.count;
        limits::VERTICES.check(count)?;
        let key = (positions, self.pose.inputs(primitive));
        if let Some(&known) = self.loaded_vertices.get(&key) {
            return Ok(known);
        }
        let first = self.mesh.positions.len();
        let at_rest = self.data.read::<3>(positions)?;
        self.mesh
            .positions
            .extend(at_rest.into_iter().map(DVec3::from));
        self.pose
            .apply(self.data, primitive, &mut self.mesh.positions[first..])?;
        limits::VERTICES.check(self.mesh.positions.len())?;

        let vertices = VertexRange {
            first: VertexId::at(first),
            count,
        };
        self.loaded_vertices.insert(key, vertices);
        Ok(vertices)
    }

    /// Returns the mesh's vertex at each of a primitive's corners.
    fn corners(
        &self,
        primitive: &Primitive,
        positions: usize,
        vertices: VertexRange,
    ) -> Result<Vec<VertexId>> {
        let VertexRange { first, count } = vertices;
        let mut corners: Vec<u32> = match primitive.indices {
            Some(accessor) => {
                let indices = self.data.read::<1>(accessor)?;
                indices.into_iter().map(|[index]| index as u32).collect()
            }
            None => {
                self.data.spend(count, 1)?;
                (0..count as u32).collect()
            }
        };
        if let Some(index) = corners.iter().find(|&&index| index as usize >= count) {
            return Err(invalid!(
                "a primitive names vertex {index}, but accessor {positions} has only {count}"
            ));
        }
        for corner in &mut corners {
            *corner += first.0;
        }
        Ok(bytemuck::cast_vec(corners))
    }

    /// Gives the triangles from `first` on the primitive's material, colours, normals and UVs.
    fn add_attributes(
        &mut self,
        primitive: &Primitive,
        first: usize,
        vertices: VertexRange,
    ) -> Result<()> {
        let mut surface = None;
        if let Some(index) = primitive.material {
            let material = entry(&self.data.document.materials, index, "material")?;
            surface = Some(&material.pbr_metallic_roughness);
            for triangle in first..self.mesh.triangles.len() {
                self.attributes
                    .materials
                    .set(TriangleId::at(triangle), index as u32);
            }
        }
        if let Some(&accessor) = primitive.attributes.get("COLOR_0") {
            let colors = self.colors.read(self.data, accessor, vertices.count)?;
            let factor = surface
                .and_then(|surface| surface.base_color_factor)
                .unwrap_or([1.0; 4]);
            let color_at = |vertex| tinted(colors[vertices.local(vertex)], factor);
            self.attributes
                .colors
                .set_by_vertex(&self.mesh.triangles, first, color_at);
        }
        if let Some(&accessor) = primitive.attributes.get("NORMAL") {
            let normals = self.normals.read(self.data, accessor, vertices.count)?;
            let normal_at = |vertex| unit_normal(normals[vertices.local(vertex)]);
            self.attributes
                .normals
                .set_by_vertex(&self.mesh.triangles, first, normal_at);
        }
        let mapping =
            UvMapping::of(surface.and_then(|surface| surface.base_color_texture.as_ref()));
        if let Some(&accessor) = primitive.attributes.get(&mapping.attribute) {
            let uvs = self.uvs.read(self.data, accessor, vertices.count)?;
            let uv_at = |vertex| mapping.apply(uvs[vertices.local(vertex)]);
            self.attributes
                .uvs
                .set_by_vertex(&self.mesh.triangles, first, uv_at);
        }
        Ok(())
    }

    fn into_geometry(mut self, name: String) -> Geometry {
        if !self.pose.is_at_rest() {
            // The stored normals belong to the shape at rest.
            self.attributes.normals = Channel::default();
        }
        self.attributes
            .set_runs(self.set_names, &self.set_starts, self.mesh.triangles.len());
        Geometry::new(name, self.mesh, self.attributes)
    }
}

/// Adds the lines or triangles that a primitive's mode makes of its corners.
fn assemble(mode: u32, corners: &[VertexId], mesh: &mut Mesh, scene: &mut Scene) {
    match mode {
        mode::LINES => mesh.lines.extend(corners.as_chunks::<2>().0),
        mode::LINE_LOOP | mode::LINE_STRIP => {
            mesh.lines
                .extend(corners.windows(2).map(|ends| [ends[0], ends[1]]));
            if mode == mode::LINE_LOOP
                && let [first, _, .., last] = *corners
            {
                mesh.lines.push([last, first]);
            }
        }
        mode::TRIANGLES => {
            mesh.triangles.extend(corners.as_chunks::<3>().0);
            if !corners.len().is_multiple_of(3) {
                scene.recovered(
                    "Ignored corners left over after a primitive's last whole triangle.",
                );
            }
        }
        mode::TRIANGLE_STRIP => {
            for (step, three) in corners.windows(3).enumerate() {
                let triangle = flip_if([three[0], three[1], three[2]], step % 2 == 1);
                // A triangle with a repeated index only joins two strips.
                if !is_collapsed(triangle) {
                    mesh.triangles.push(triangle);
                }
            }
        }
        mode::TRIANGLE_FAN => {
            for triangle in fan(corners.len()) {
                mesh.triangles.push(triangle.map(|corner| corners[corner]));
            }
        }
        _ => scene.ignored("Ignored points, which have no surface."),
    }
}

/// Multiplies a vertex's linear colour by its material's.
fn tinted(color: [f64; 4], factor: [f64; 4]) -> Rgba {
    from_linear(std::array::from_fn(|channel| {
        color[channel] * factor[channel]
    }))
}

fn unit_normal(stored: [f64; 3]) -> Vec3 {
    DVec3::from(stored).normalize_or_zero().as_vec3()
}

/// The UVs that a texture uses, and how it transforms them.
struct UvMapping {
    /// The name of the primitive's attribute that holds them.
    attribute: String,
    transform: Affine2,
}

impl UvMapping {
    fn of(texture: Option<&TextureUse>) -> Self {
        let extension: TextureTransform = texture
            .and_then(|texture| texture.extensions.get("KHR_texture_transform"))
            .and_then(|json| serde_json::from_value(json.clone()).ok())
            .unwrap_or_default();
        let default_set = texture.map_or(0, |texture| texture.tex_coord);
        Self {
            attribute: format!("TEXCOORD_{}", extension.tex_coord.unwrap_or(default_set)),
            transform: Affine2::from_scale_angle_translation(
                extension.scale.unwrap_or([1.0; 2]).into(),
                -extension.rotation,
                extension.offset.into(),
            ),
        }
    }

    /// Transforms a stored UV, and moves its origin from the image's top left to its bottom left.
    fn apply(&self, stored: [f64; 2]) -> Vec2 {
        let uv = self
            .transform
            .transform_point2(stored.map(|value| value as f32).into());
        if uv.is_finite() {
            Vec2::new(uv.x, 1.0 - uv.y)
        } else {
            Vec2::ZERO
        }
    }
}

/// The values of the accessor that was read last, which the next primitive often names too.
#[derive(Default)]
struct AccessorCache<const N: usize> {
    accessor: Option<usize>,
    values: Vec<[f64; N]>,
}

impl<const N: usize> AccessorCache<N> {
    /// Returns an accessor's values, of which there must be one for each vertex.
    fn read(&mut self, data: &Data, accessor: usize, vertex_count: usize) -> Result<&[[f64; N]]> {
        if self.accessor != Some(accessor) {
            self.values = data.read(accessor)?;
            self.accessor = Some(accessor);
        }
        if self.values.len() < vertex_count {
            return Err(invalid!(
                "accessor {accessor} is shorter than the positions"
            ));
        }
        Ok(&self.values)
    }
}
