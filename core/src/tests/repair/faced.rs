//! Solids that know their faces as a CAD program would, so that a test can lose whole ones.

use super::*;
use glam::{DVec2, Vec3Swizzles};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// A radius and a height on the outline of a turned shape.
pub type Station = [f64; 2];

#[derive(Clone, Default)]
pub struct Faced {
    pub faces: Vec<Vec<Triangle>>,
}

impl Faced {
    /// A shape turned about Z. Its outline runs clockwise, so a rod's goes out along its top and then down.
    pub fn turned(outline: &[Station], sides: usize) -> Self {
        let mut solid = Self::default();
        solid.add_turned(DVec2::ZERO, outline, sides);
        solid
    }

    /// Adds a face for each stretch of an outline, turned about `centre`.
    pub fn add_turned(&mut self, centre: DVec2, outline: &[Station], sides: usize) {
        for stretch in outline.windows(2) {
            let [from, to] = [stretch[0], stretch[1]].map(|station| rim(centre, station, sides));
            let mut face = Vec::new();
            for here in 0..sides {
                let next = (here + 1) % sides;
                face.extend([
                    [from[here], to[here], to[next]],
                    [from[here], to[next], from[next]],
                ]);
            }
            face.retain(|&corners| triangle::area(corners) > 0.0);
            self.faces.push(face);
        }
    }

    /// A block whose faces are the top, the bottom and four sides. The first two have these rims cut out.
    pub fn block(size: DVec3, in_top: &[Vec<DVec3>], in_bottom: &[Vec<DVec3>]) -> Self {
        let corners = |z: f64| {
            [[0.0, 0.0], [size.x, 0.0], [size.x, size.y], [0.0, size.y]]
                .map(|[x, y]| DVec3::new(x, y, z))
        };
        let (high, low) = (corners(size.z), corners(0.0));
        let bottom = level_face(&low, in_bottom)
            .into_iter()
            .map(|[a, b, c]| [a, c, b])
            .collect();
        let mut faces = vec![level_face(&high, in_top), bottom];
        for here in 0..4 {
            let next = (here + 1) % 4;
            faces.push(vec![
                [high[here], low[here], low[next]],
                [high[here], low[next], high[next]],
            ]);
        }
        Self { faces }
    }

    pub fn without(&self, lost: &[usize]) -> Self {
        let kept = (0..self.faces.len()).filter(|face| !lost.contains(face));
        Self {
            faces: kept.map(|face| self.faces[face].clone()).collect(),
        }
    }

    pub fn share_an_edge(&self, [first, second]: [usize; 2]) -> bool {
        let edges = |face: usize| {
            self.faces[face]
                .iter()
                .flat_map(|&corners| triangle::edges(corners))
        };
        edges(first).any(|[from, to]| edges(second).any(|edge| edge == [to, from]))
    }

    /// Every triangle on its own vertices.
    pub fn mesh(&self) -> Mesh {
        let positions: Vec<DVec3> = self.faces.concat().into_flattened();
        let triangles =
            (0..positions.len() as u32 / 3).map(|id| [0, 1, 2].map(|corner| 3 * id + corner));
        Mesh::new(positions, triangles.collect())
    }
}

/// The points of a rim, counter-clockwise from above.
pub fn rim(centre: DVec2, [radius, z]: Station, sides: usize) -> Vec<DVec3> {
    let point = |[x, y]: [f64; 2]| (centre + DVec2::new(x, y)).extend(z);
    circle(radius, sides).into_iter().map(point).collect()
}

/// Triangles that face up, within an outline and round its islands.
fn level_face(outline: &[DVec3], islands: &[Vec<DVec3>]) -> Vec<Triangle> {
    let mut triangulation = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let mut borders = Vec::new();
    for points in islands.iter().map(Vec::as_slice).chain([outline]) {
        let flat: Vec<DVec2> = points.iter().map(|point| point.xy()).collect();
        let corners = flat.iter().map(|point| Point2::new(point.x, point.y));
        triangulation.add_constraint_edges(corners, true).unwrap();
        borders.extend(sides(&flat));
    }
    let in_space = |point: Point2<f64>| DVec3::new(point.x, point.y, outline[0].z);
    let faces = triangulation
        .inner_faces()
        .map(|face| face.positions().map(in_space));
    faces
        .filter(|&face| encloses(borders.iter().copied(), triangle::centroid(face).xy()))
        .collect()
}
