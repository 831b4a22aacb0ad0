//! Draco, as a `.drc` file and for glTF. The one user of `draco-core`.

use super::{Confidence, Format, Head, Input};
use crate::base::{Error, Result, invalid, limits};
use crate::mesh::{Attributes, Mesh, color_from_unit};
use crate::scene::{Geometry, Indexing, Scene};
use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, ErrorKind, GeometryAttributeType, MeshDecoder,
};
use glam::{Vec2, Vec3};

pub(super) const FORMAT: Format = Format {
    name: "Draco",
    extensions: &["drc"],
    claim,
    read,
    targets: &[],
};

/// The header's byte that is zero for a point cloud.
const GEOMETRY_TYPE: usize = 7;

fn claim(head: &Head) -> Option<Confidence> {
    (head.bytes.starts_with(b"DRACO") && !head.is_text).then_some(Confidence::Certain)
}

pub(super) struct DracoMesh(draco_core::Mesh);

impl DracoMesh {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if bytes.get(GEOMETRY_TYPE) == Some(&0) {
            return Err(Error::NotAMesh(
                "this is a Draco point cloud, with no triangles. Build a surface from it first, for example in MeshLab".into(),
            ));
        }
        let most = DecodeLimits::default()
            .with_max_faces(limits::TRIANGLES.max)
            .with_max_decoded_bytes(limits::BUFFER_BYTES.max);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(most), &mut mesh)
            .map_err(|error| match error.kind() {
                ErrorKind::LimitExceeded if error.to_string().contains("faces") => {
                    limits::TRIANGLES.exceeded()
                }
                ErrorKind::LimitExceeded => limits::BUFFER_BYTES.exceeded(),
                _ => invalid!("its Draco data is damaged or cut short: {error}"),
            })?;
        limits::VERTICES.check(mesh.num_points())?;
        if mesh
            .faces()
            .as_flattened()
            .iter()
            .any(|point| point.0 as usize >= mesh.num_points())
        {
            return Err(invalid!(
                "its Draco data is damaged: a triangle names a point that it does not have"
            ));
        }
        Ok(Self(mesh))
    }

    pub fn point_count(&self) -> usize {
        self.0.num_points()
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.0
            .faces()
            .iter()
            .map(|face| face.map(|point| point.0))
            .collect()
    }

    /// `width` numbers for each point, of the attribute that glTF names by this id.
    pub fn values(&self, unique_id: u32, width: usize) -> Option<Vec<f32>> {
        Some(
            self.0
                .attribute_by_unique_id(unique_id)?
                .read_f32s(self.point_count(), width),
        )
    }

    fn named<const N: usize>(&self, kind: GeometryAttributeType) -> Option<Vec<[f32; N]>> {
        Some(
            self.0
                .named_attribute(kind)?
                .read_f32s(self.point_count(), N)
                .as_chunks()
                .0
                .to_vec(),
        )
    }
}

fn read(mut input: Input) -> Result<Scene> {
    let decoded = DracoMesh::decode(&input.read_all()?)?;
    let positions = decoded
        .named::<3>(GeometryAttributeType::Position)
        .ok_or_else(|| invalid!("its Draco data has no positions"))?;
    let mesh = Mesh::new(
        positions
            .into_iter()
            .map(|point| Vec3::from(point).as_dvec3())
            .collect(),
        decoded.triangles(),
    );
    let mut attributes = Attributes::default();
    if let Some(normals) = decoded.named::<3>(GeometryAttributeType::Normal) {
        attributes
            .normals
            .set_by_vertex(&mesh.triangles, 0, |vertex| {
                Vec3::from(normals[vertex as usize]).normalize_or_zero()
            });
    }
    if let Some(uvs) = decoded.named::<2>(GeometryAttributeType::TexCoord) {
        attributes.uvs.set_by_vertex(&mesh.triangles, 0, |vertex| {
            Some(Vec2::from(uvs[vertex as usize]))
                .filter(|uv| uv.is_finite())
                .unwrap_or_default()
        });
    }
    if let Some(colors) = decoded.named::<4>(GeometryAttributeType::Color) {
        let full = match decoded
            .0
            .named_attribute(GeometryAttributeType::Color)
            .map(|stored| stored.data_type())
        {
            Some(DataType::Uint8) => 255.0,
            Some(DataType::Uint16) => 65_535.0,
            _ => 1.0,
        };
        attributes
            .colors
            .set_by_vertex(&mesh.triangles, 0, |vertex| {
                color_from_unit(colors[vertex as usize].map(|channel| f64::from(channel) / full))
            });
    }
    let mut scene = Scene {
        indexing: Indexing::Split,
        single_precision: true,
        ..Scene::default()
    };
    scene.add_object(Geometry::new(String::new(), mesh, attributes));
    Ok(scene)
}
