//! The planes of faces whose vertices are scattered, so that a flat face is flat again once its cracks are closed.

use crate::geometry::triangle;
use crate::mesh::{Mesh, VertexId};
use glam::{DMat2, DMat3, DVec2, DVec3, Vec3Swizzles};

/// A face needs this many vertices for their scatter to average out.
const MIN_VERTICES: usize = 8;
/// A point is held where it was by this weight, against 1 for each plane. That keeps two planes that are nearly
/// parallel from drawing it far along to where they meet.
const STAYING_WEIGHT: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct Plane {
    point: DVec3,
    normal: DVec3,
}

/// The faces of a mesh, which are its groups of triangles that share vertices.
pub struct FacePlanes {
    face_of_vertex: Vec<u32>,
    /// The plane of each face that is flat.
    planes: Vec<Option<Plane>>,
}

impl FacePlanes {
    /// Finds the faces that keep within `scatter` of a plane. `face_of_vertex` numbers the faces from zero.
    pub fn new(mesh: &Mesh, face_of_vertex: Vec<u32>, scatter: f64) -> Self {
        let count = face_of_vertex
            .iter()
            .max()
            .map_or(0, |&last| last as usize + 1);
        let mut points = vec![Vec::new(); count];
        for (&face, &position) in face_of_vertex.iter().zip(&mesh.positions) {
            points[face as usize].push(position);
        }
        let mut area_vectors = vec![DVec3::ZERO; count];
        for &corners in &mesh.triangles {
            area_vectors[face_of_vertex[corners[0]] as usize] +=
                triangle::cross(mesh.points_of(corners));
        }
        let plane_of = |(points, area_vector): (&Vec<DVec3>, DVec3)| {
            let plane = Plane::through(points, area_vector)?;
            points
                .iter()
                .all(|&point| plane.height(point).abs() <= scatter)
                .then_some(plane)
        };
        Self {
            planes: points.iter().zip(area_vectors).map(plane_of).collect(),
            face_of_vertex,
        }
    }

    /// Returns the point near `start` that lies best in the planes of these vertices' faces, by least squares.
    pub fn settle(&self, start: DVec3, vertices: &[VertexId]) -> DVec3 {
        let mut weights = DMat3::IDENTITY * STAYING_WEIGHT;
        let mut pull = DVec3::ZERO;
        for plane in vertices
            .iter()
            .filter_map(|&vertex| self.planes[self.face_of_vertex[vertex] as usize])
        {
            let normal = plane.normal;
            weights += DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
            pull -= normal * plane.height(start);
        }
        start + weights.inverse() * pull
    }
}

impl Plane {
    /// Fits a plane to the points' heights along `roughly`, by least squares.
    fn through(points: &[DVec3], roughly: DVec3) -> Option<Self> {
        let up = roughly
            .try_normalize()
            .filter(|_| points.len() >= MIN_VERTICES)?;
        let (right, ahead) = up.any_orthonormal_pair();
        let frame = DMat3::from_cols(right, ahead, up);
        let point = points.iter().sum::<DVec3>() / points.len() as f64;
        let mut spread = DMat2::ZERO;
        let mut rise = DVec2::ZERO;
        for local in points
            .iter()
            .map(|&other| frame.transpose() * (other - point))
        {
            spread += DMat2::from_cols(local.xy() * local.x, local.xy() * local.y);
            rise += local.xy() * local.z;
        }
        let slope = (spread.determinant() > 0.0).then(|| spread.inverse() * rise)?;
        let normal = (frame * (-slope).extend(1.0)).try_normalize()?;
        Some(Self { point, normal })
    }

    fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.point)
    }
}
