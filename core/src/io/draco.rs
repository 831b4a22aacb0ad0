//! Reads Draco, both as a `.drc` file and inside glTF. This is the only user of `draco-core`.

use super::{Confidence, Format, Head, Input};
use crate::base::{Error, Result, invalid, limits};
use crate::mesh::{Attributes, Mesh, VertexId, color_from_unit};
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

/// The offset of the byte in the header that is zero for a point cloud.
const GEOMETRY_TYPE_AT: usize = 7;

fn claim(head: &Head) -> Option<Confidence> {
    (head.bytes.starts_with(b"DRACO") && !head.is_text).then_some(Confidence::Certain)
}

/// A decoded mesh whose triangles name only points that it has. A point is Draco's word for a
/// vertex.
pub(super) struct DracoMesh(draco_core::Mesh);

impl DracoMesh {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if bytes.get(GEOMETRY_TYPE_AT) == Some(&0) {
            return Err(Error::NotAMesh(
                "this is a Draco point cloud, with no triangles. Build a surface from it first, for example in MeshLab".into(),
            ));
        }
        let max = DecodeLimits::default()
            .with_max_faces(limits::TRIANGLES.max)
            .with_max_decoded_bytes(limits::BUFFER_BYTES.max);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(max), &mut mesh)
            .map_err(|error| match error.kind() {
                // Only the message tells which limit was exceeded.
                ErrorKind::LimitExceeded if error.to_string().contains("faces") => {
                    limits::TRIANGLES.exceeded()
                }
                ErrorKind::LimitExceeded => limits::BUFFER_BYTES.exceeded(),
                _ => invalid!("its Draco data is damaged or cut short: {error}"),
            })?;
        limits::VERTICES.check(mesh.num_points())?;
        let corners = mesh.faces().as_flattened();
        if corners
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

    /// Returns `width` numbers for each point, from the attribute that glTF names by this id.
    pub fn values(&self, unique_id: u32, width: usize) -> Option<Vec<f32>> {
        let attribute = self.0.attribute_by_unique_id(unique_id)?;
        Some(attribute.read_f32s(self.point_count(), width))
    }

    /// Returns `N` numbers for each point, from the attribute of this kind.
    fn named<const N: usize>(&self, kind: GeometryAttributeType) -> Option<Vec<[f32; N]>> {
        let attribute = self.0.named_attribute(kind)?;
        let values = attribute.read_f32s(self.point_count(), N);
        Some(values.as_chunks().0.to_vec())
    }

    /// Returns the stored value that means full brightness in a colour channel.
    fn full_color(&self) -> f64 {
        let colors = self.0.named_attribute(GeometryAttributeType::Color);
        match colors.map(|colors| colors.data_type()) {
            Some(DataType::Uint8) => 255.0,
            Some(DataType::Uint16) => 65_535.0,
            _ => 1.0,
        }
    }

    /// Gives each corner the normal, the UV and the colour of its point.
    fn corner_attributes(&self, triangles: &[[VertexId; 3]]) -> Attributes {
        let mut attributes = Attributes::default();
        if let Some(normals) = self.named::<3>(GeometryAttributeType::Normal) {
            attributes.normals.set_by_vertex(triangles, 0, |vertex| {
                Vec3::from(normals[vertex]).normalize_or_zero()
            });
        }
        if let Some(uvs) = self.named::<2>(GeometryAttributeType::TexCoord) {
            attributes.uvs.set_by_vertex(triangles, 0, |vertex| {
                let uv = Vec2::from(uvs[vertex]);
                if uv.is_finite() { uv } else { Vec2::ZERO }
            });
        }
        if let Some(colors) = self.named::<4>(GeometryAttributeType::Color) {
            let full = self.full_color();
            attributes.colors.set_by_vertex(triangles, 0, |vertex| {
                color_from_unit(colors[vertex].map(|channel| f64::from(channel) / full))
            });
        }
        attributes
    }
}

fn read(mut input: Input) -> Result<Scene> {
    let decoded = DracoMesh::decode(&input.read_all()?)?;
    let points = decoded
        .named::<3>(GeometryAttributeType::Position)
        .ok_or_else(|| invalid!("its Draco data has no positions"))?;
    let positions = points.into_iter().map(|point| Vec3::from(point).as_dvec3());
    let mesh = Mesh::new(positions.collect(), decoded.triangles());
    let attributes = decoded.corner_attributes(&mesh.triangles);
    let mut scene = Scene {
        indexing: Indexing::Split,
        single_precision: true,
        ..Scene::default()
    };
    scene.add_object(Geometry::new(String::new(), mesh, attributes));
    Ok(scene)
}
