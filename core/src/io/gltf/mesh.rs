//! One glTF mesh: all of its primitives together.

use super::accessor::Data;
use super::pose::Pose;
use super::schema::{Primitive, TextureTransform, entry};
use super::{from_linear, schema};
use crate::base::{Result, invalid, limits};
use crate::mesh::{Attributes, Channel, Mesh, fan, flip_if, is_collapsed};
use crate::scene::{Geometry, Scene};
use glam::{Affine2, DVec3, Vec2};
use rustc_hash::FxHashMap;

pub(super) fn read(
    data: &Data,
    source: &schema::GltfMesh,
    pose: &Pose,
    scene: &mut Scene,
) -> Result<Geometry> {
    let (mut mesh, mut attributes) = (Mesh::default(), Attributes::default());
    let (mut set_names, mut set_starts) = (Vec::new(), Vec::new());
    // Primitives often share one list of vertices.
    let mut loaded = FxHashMap::default();
    let mut lists = VertexLists::default();
    for primitive in &source.primitives {
        let Some(&positions) = primitive.attributes.get("POSITION") else {
            continue;
        };
        let accessor = entry(&data.document.accessors, positions, "accessor")?;
        limits::VERTICES.check(accessor.count)?;
        let key = (positions, pose.inputs(primitive));
        if let std::collections::hash_map::Entry::Vacant(base) = loaded.entry(key.clone()) {
            base.insert(mesh.positions.len() as u32);
            let at_rest = data
                .read::<3>(positions)?
                .into_iter()
                .map(DVec3::from)
                .collect();
            mesh.positions.extend(pose.apply(data, primitive, at_rest)?);
            limits::VERTICES.check(mesh.positions.len())?;
        }
        let (base, first) = (loaded[&key], mesh.triangles.len());
        let corners: Vec<u32> = match primitive.indices {
            Some(indices) => data
                .read::<1>(indices)?
                .into_iter()
                .map(|[index]| index as u32)
                .collect(),
            None => data
                .spend(accessor.count, 1)
                .map(|()| (0..accessor.count as u32).collect())?,
        };
        if let Some(index) = corners
            .iter()
            .find(|&&index| index as usize >= accessor.count)
        {
            return Err(invalid!(
                "a primitive names vertex {index}, but accessor {positions} has only {}",
                accessor.count
            ));
        }
        assemble(
            primitive.mode.unwrap_or(4),
            &corners.iter().map(|index| base + index).collect::<Vec<_>>(),
            &mut mesh,
            scene,
        );
        limits::TRIANGLES.check(mesh.triangles.len())?;
        if let Err(error) = lists.decorate(
            data,
            primitive,
            &mesh.triangles,
            (first, base, accessor.count),
            &mut attributes,
        ) {
            scene.ignored(format!(
                "Some colours, normals or texture coordinates were not read: {error}."
            ));
        }
        let name = primitive.extras["name"].as_str().unwrap_or_default();
        if set_names.last().is_none_or(|last| last != name) {
            set_starts.push((first, set_names.len() as u32));
            set_names.push(name.to_owned());
        }
    }
    if !pose.is_at_rest() {
        // They belong to the shape at rest.
        attributes.normals = Channel::default();
    }
    attributes.set_runs(set_names, &set_starts, mesh.triangles.len());
    Ok(Geometry::new(
        source.name.clone().unwrap_or_default(),
        mesh,
        attributes,
    ))
}

fn assemble(mode: u32, corners: &[u32], mesh: &mut Mesh, scene: &mut Scene) {
    match mode {
        1 => mesh.lines.extend(corners.as_chunks::<2>().0),
        2 | 3 => {
            mesh.lines
                .extend(corners.windows(2).map(|ends| [ends[0], ends[1]]));
            mesh.lines.extend(
                corners
                    .last()
                    .filter(|_| mode == 2 && corners.len() > 2)
                    .map(|&last| [last, corners[0]]),
            );
        }
        4 => {
            mesh.triangles.extend(corners.as_chunks::<3>().0);
            if !corners.len().is_multiple_of(3) {
                scene.recovered(
                    "Ignored corners left over after a primitive's last whole triangle.",
                );
            }
        }
        5 => {
            // A repeated index only joins two strips.
            let triangles = corners
                .windows(3)
                .enumerate()
                .map(|(step, three)| flip_if([three[0], three[1], three[2]], step % 2 == 1));
            mesh.triangles
                .extend(triangles.filter(|&triangle| !is_collapsed(triangle)));
        }
        6 => mesh
            .triangles
            .extend(fan(corners.len()).map(|triangle| triangle.map(|corner| corners[corner]))),
        _ => scene.ignored("Ignored points, which have no surface."),
    }
}

/// The accessor last read for each use, since the next primitive often names it too.
#[derive(Default)]
struct VertexLists {
    colors: Option<(usize, Vec<[f64; 4]>)>,
    normals: Option<(usize, Vec<[f64; 3]>)>,
    uvs: Option<(usize, Vec<[f64; 2]>)>,
}

fn list<'a, const N: usize>(
    cache: &'a mut Option<(usize, Vec<[f64; N]>)>,
    data: &Data,
    accessor: Option<&usize>,
    vertices: usize,
) -> Result<Option<&'a [[f64; N]]>> {
    let Some(&accessor) = accessor else {
        return Ok(None);
    };
    if cache.as_ref().is_none_or(|cached| cached.0 != accessor) {
        *cache = Some((accessor, data.read(accessor)?));
    }
    let values = cache
        .as_ref()
        .map(|cached| &cached.1[..])
        .filter(|values| values.len() >= vertices);
    values
        .map(Some)
        .ok_or_else(|| invalid!("accessor {accessor} is shorter than the positions"))
}

impl VertexLists {
    /// For the triangles from `first` on, whose `vertices` begin at `base`.
    fn decorate(
        &mut self,
        data: &Data,
        primitive: &Primitive,
        triangles: &[[u32; 3]],
        (first, base, vertices): (usize, u32, usize),
        attributes: &mut Attributes,
    ) -> Result<()> {
        let material = primitive
            .material
            .map(|index| entry(&data.document.materials, index, "material"))
            .transpose()?;
        let surface = material.map(|material| &material.pbr_metallic_roughness);
        if let Some(index) = primitive.material {
            (first..triangles.len())
                .for_each(|triangle| attributes.materials.set(triangle, index as u32));
        }
        let own = |vertex: u32| (vertex - base) as usize;
        if let Some(colors) = list(
            &mut self.colors,
            data,
            primitive.attributes.get("COLOR_0"),
            vertices,
        )? {
            let factor = surface
                .and_then(|surface| surface.base_color_factor)
                .unwrap_or([1.0; 4]);
            attributes.colors.set_by_vertex(triangles, first, |vertex| {
                from_linear(std::array::from_fn(|channel| {
                    colors[own(vertex)][channel] * factor[channel]
                }))
            });
        }
        if let Some(normals) = list(
            &mut self.normals,
            data,
            primitive.attributes.get("NORMAL"),
            vertices,
        )? {
            attributes
                .normals
                .set_by_vertex(triangles, first, |vertex| {
                    DVec3::from(normals[own(vertex)])
                        .normalize_or_zero()
                        .as_vec3()
                });
        }
        let texture = surface.and_then(|surface| surface.base_color_texture.as_ref());
        let moved = texture.and_then(|texture| texture.extensions.get("KHR_texture_transform"));
        let moved: TextureTransform = moved
            .and_then(|moved| serde_json::from_value(moved.clone()).ok())
            .unwrap_or_default();
        let channel = moved
            .tex_coord
            .or(texture.map(|texture| texture.tex_coord))
            .unwrap_or(0);
        let uv_accessor = primitive.attributes.get(&format!("TEXCOORD_{channel}"));
        if let Some(uvs) = list(&mut self.uvs, data, uv_accessor, vertices)? {
            let transform = Affine2::from_scale_angle_translation(
                moved.scale.unwrap_or([1.0; 2]).into(),
                -moved.rotation,
                moved.offset.into(),
            );
            attributes.uvs.set_by_vertex(triangles, first, |vertex| {
                let uv =
                    transform.transform_point2(uvs[own(vertex)].map(|value| value as f32).into());
                if uv.is_finite() {
                    Vec2::new(uv.x, 1.0 - uv.y)
                } else {
                    Vec2::ZERO
                }
            });
        }
        Ok(())
    }
}
