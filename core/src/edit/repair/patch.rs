//! The triangles that close one hole: flat in a flat one, curved on in a smooth surface, and else of least area.

use super::spanning;
use crate::geometry::{
    Bounds, Triangle, distance_to_segment, ear_clip, encloses, flat_bounds, narrowest_span,
    orient2d, sides, triangle,
};
use crate::mesh::Mesh;
use crate::shape::Shape;
use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// A rim is flat if it keeps to a plane within this share of its size.
const FLAT_FRACTION: f64 = 1e-3;
/// The surface runs smoothly into a hole if every face at its rim is within 60° of its lid.
const SMOOTH_COSINE: f64 = 0.5;
/// Within about 25° of back to back, in the mean.
const LYING_BACK_COSINE: f64 = -0.9;
/// Among more triangles than this, the search for a patch that crosses none would give up.
const MAX_OBSTACLES: usize = 100_000;
/// A curved patch has about this many vertices across, at most.
const MAX_ACROSS: f64 = 60.0;

/// A rim, running as its patch will.
#[derive(Clone)]
pub struct Hole {
    pub vertices: Vec<u32>,
    /// For each, the triangle on the edge that leaves it.
    pub beside: Vec<u32>,
    pub bounds: Bounds,
    /// The number of the hole that the user sees, of which this may be one face.
    pub whole: usize,
    /// Along its normal, and twice as long as its area.
    pub lid: DVec3,
    points: Vec<DVec3>,
    /// Its rows are two axes in its plane, and the normal.
    to_plane: DMat3,
}

impl Hole {
    pub fn new(mesh: &Mesh, vertices: Vec<u32>, beside: Vec<u32>) -> Self {
        let points: Vec<DVec3> = vertices
            .iter()
            .map(|&vertex| mesh.position(vertex))
            .collect();
        let lid: DVec3 = points
            .windows(2)
            .map(|edge| triangle::cross([points[0], edge[0], edge[1]]))
            .sum();
        let normal = lid.normalize_or(DVec3::Z);
        let across = normal.any_orthonormal_vector();
        let to_plane = DMat3::from_cols(across, normal.cross(across), normal).transpose();
        let bounds = points.iter().copied().collect();
        Self {
            vertices,
            beside,
            bounds,
            whole: 0,
            lid,
            points,
            to_plane,
        }
    }

    pub fn part_of(self, whole: &Self) -> Self {
        Self {
            whole: whole.whole,
            ..self
        }
    }

    /// The way across it where it is narrowest.
    pub fn span(&self) -> DVec3 {
        narrowest_span(&self.points, self.lid)
    }

    pub fn area(&self) -> f64 {
        self.lid.length() / 2.0
    }

    /// With its height over this one's plane as Z.
    fn local(&self, point: DVec3) -> DVec3 {
        self.to_plane * (point - self.points[0])
    }

    fn outline(&self, of: &Self) -> Vec<DVec2> {
        of.points
            .iter()
            .map(|&point| self.local(point).xy())
            .collect()
    }

    fn is_level_with(&self, other: &Self) -> bool {
        other
            .points
            .iter()
            .all(|&point| self.local(point).z.abs() <= FLAT_FRACTION * self.bounds.diagonal())
    }

    pub fn is_flat(&self) -> bool {
        self.is_level_with(self)
    }

    /// Of the vertices at which it turns.
    pub fn corner_count(&self) -> usize {
        let count = self.points.len();
        let bend = |first: usize| [0, 1, 2].map(|ahead| self.points[(first + ahead) % count]);
        (0..count)
            .filter(|&first| !triangle::is_thinner_than(bend(first), FLAT_FRACTION))
            .count()
    }

    pub fn last_side_crosses_another(&self) -> bool {
        let outline = self.outline(self);
        let last = [outline[outline.len() - 1], outline[0]];
        let parts = |[from, to]: [DVec2; 2], [a, b]: [DVec2; 2]| {
            orient2d(from, to, a) * orient2d(from, to, b) < 0.0
        };
        sides(&outline).any(|side| parts(last, side) && parts(side, last))
    }

    fn is_smooth(&self, mesh: &Mesh) -> bool {
        self.beside
            .iter()
            .all(|&id| (self.to_plane * triangle::normal(mesh.points(id))).z > SMOOTH_COSINE)
    }

    /// Whether its lid would lie back on the faces beside it, as round a sheet.
    pub fn lies_back(&self, mesh: &Mesh) -> bool {
        let facing: DVec3 = self
            .beside
            .iter()
            .map(|&id| triangle::normal(mesh.points(id)))
            .sum();
        self.lid.normalize_or_zero().dot(facing) < LYING_BACK_COSINE * self.beside.len() as f64
    }

    /// Whether it turns corners, as where several faces are gone. The shortest way across may then be through the part.
    pub fn is_jagged(&self, mesh: &Mesh) -> bool {
        !self.is_flat() && !self.is_smooth(mesh) && !self.lies_back(mesh)
    }

    /// The largest of those beside it, since a rim may run on round a flap that touches it.
    pub fn shell(&self, shape: &Shape) -> u32 {
        let shells = shape.shells();
        let area = |&shell: &u32| {
            shells
                .list
                .get(shell as usize)
                .map_or(0, |shell| shell.area.to_bits())
        };
        self.beside
            .iter()
            .map(|&id| shells.of_triangle[id as usize])
            .max_by_key(area)
            .unwrap_or_default()
    }

    /// Of the smallest patch that keeps clear of its shell, if one is found.
    pub fn clear_area(&self, shape: &Shape) -> Option<f64> {
        let search = || spanning::least_area_clear_of(&self.obstacles(shape), &self.points);
        let triangles = (self.points.len() <= spanning::MAX_SIDES).then(search)??;
        Some(
            triangles
                .iter()
                .map(|corners| triangle::area(corners.map(|corner| self.points[corner])))
                .sum(),
        )
    }

    /// The triangles of its own shell that its patch could cross.
    fn obstacles(&self, shape: &Shape) -> Vec<Triangle> {
        let shell = self.shell(shape);
        let near = shape.bvh().items_near(&self.bounds);
        if near.len() > MAX_OBSTACLES {
            return Vec::new();
        }
        let own = near
            .into_iter()
            .filter(|&id| shape.shells().of_triangle[id as usize] == shell);
        own.map(|id| shape.mesh.points(id))
            .filter(|&face| !triangle::is_degenerate(face))
            .collect()
    }

    /// Triangles on its own vertices, whatever its shape: those of least area, if it is small enough.
    fn spanned(&self, shape: &Shape) -> Vec<[u32; 3]> {
        if self.points.len() > spanning::MAX_SIDES {
            let ears = ear_clip(&self.outline(self)).into_iter();
            return ears
                .map(|corners| corners.map(|corner| self.vertices[corner as usize]))
                .collect();
        }
        let clear = || spanning::least_area_clear_of(&self.obstacles(shape), &self.points);
        let triangles = self.is_jagged(&shape.mesh).then(clear).flatten();
        let triangles = triangles
            .unwrap_or_else(|| spanning::least_area(&self.points))
            .into_iter();
        triangles
            .map(|corners| corners.map(|corner| self.vertices[corner]))
            .collect()
    }

    /// Whether it is flat, and a smaller one lies within it in its plane.
    pub fn surrounds(&self, other: &Self) -> bool {
        other.area() < self.area()
            && self.is_level_with(other)
            && self.is_flat()
            && encloses(
                sides(&self.outline(self)),
                self.local(other.points[0].midpoint(other.points[1])).xy(),
            )
    }
}

pub struct HolePatch {
    /// They are numbered on from the mesh's vertices.
    pub inner_points: Vec<DVec3>,
    /// Each with a triangle of the mesh that is beside it.
    pub triangles: Vec<([u32; 3], u32)>,
}

impl HolePatch {
    /// Over a hole, which comes first, and round its islands.
    pub fn over(shape: &Shape, rims: &[&Hole]) -> Self {
        let mesh = shape.mesh();
        let (hole, first_new) = (rims[0], mesh.positions.len() as u32);
        let is_flat = hole.is_flat();
        let inner_points = if !is_flat && hole.is_smooth(mesh) {
            curved_points(mesh, hole)
        } else {
            Vec::new()
        };
        let by_projection =
            is_flat || !inner_points.is_empty() || hole.points.len() > spanning::MAX_SIDES;
        let (triangles, inner_points) = match by_projection
            .then(|| delaunay(rims, &inner_points, first_new))
            .flatten()
        {
            Some(triangles) => (triangles, inner_points),
            None => (
                rims.iter().flat_map(|rim| rim.spanned(shape)).collect(),
                Vec::new(),
            ),
        };
        let beside: FxHashMap<u32, u32> = rims
            .iter()
            .flat_map(|rim| rim.vertices.iter().copied().zip(rim.beside.iter().copied()))
            .collect();
        let with_neighbour = |corners: [u32; 3]| {
            (
                corners,
                *corners
                    .iter()
                    .find_map(|vertex| beside.get(vertex))
                    .unwrap_or(&hole.beside[0]),
            )
        };
        Self {
            inner_points,
            triangles: triangles.into_iter().map(with_neighbour).collect(),
        }
    }

    pub fn area(&self, mesh: &Mesh) -> f64 {
        let position = |vertex: u32| {
            mesh.positions
                .get(vertex as usize)
                .copied()
                .unwrap_or_else(|| self.inner_points[vertex as usize - mesh.positions.len()])
        };
        self.triangles
            .iter()
            .map(|(corners, _)| triangle::area(corners.map(position)))
            .sum()
    }
}

/// A lattice as fine as the rim, lifted onto a surface that leaves the rim as the faces there do. Mean value
/// weights on each rim vertex's height and half its slope reproduce any quadric.
fn curved_points(mesh: &Mesh, hole: &Hole) -> Vec<DVec3> {
    let (outline, count) = (hole.outline(hole), hole.points.len());
    let slope = |index: usize| {
        let normal: DVec3 = [index, (index + count - 1) % count]
            .map(|side| hole.to_plane * triangle::normal(mesh.points(hole.beside[side])))
            .iter()
            .sum();
        -normal.xy() / normal.z
    };
    let slopes: Vec<DVec2> = (0..count).map(slope).collect();
    let height = |point: DVec2| {
        let half_tangent =
            |[from, to]: [DVec2; 2]| ((from - point).angle_to(to - point) / 2.0).tan();
        let tangents: Vec<f64> = sides(&outline).map(half_tangent).collect();
        let weighted = |index: usize| {
            let weight = (tangents[index] + tangents[(index + count - 1) % count])
                / point.distance(outline[index]);
            DVec2::new(
                hole.local(hole.points[index]).z + slopes[index].dot(point - outline[index]) / 2.0,
                1.0,
            ) * weight
        };
        let sum: DVec2 = (0..count).map(weighted).sum();
        sum.x / sum.y
    };
    let bounds = flat_bounds(&outline);
    let step = (sides(&outline)
        .map(|[from, to]| from.distance(to))
        .sum::<f64>()
        / count as f64)
        .max(bounds.diagonal() / MAX_ACROSS);
    let cells = (bounds.size() / step).ceil().as_uvec3();
    let lattice = (0..cells.x * cells.y).map(|cell| {
        let (column, row) = (f64::from(cell % cells.x), cell / cells.x);
        bounds.min.xy() + DVec2::new(column + f64::from(row % 2) / 2.0, f64::from(row) + 0.5) * step
    });
    let is_clear = |&point: &DVec2| {
        encloses(sides(&outline), point)
            && sides(&outline).all(|side| distance_to_segment(side, point) > step / 2.0)
    };
    lattice
        .filter(is_clear)
        .map(|point| hole.points[0] + hole.to_plane.transpose() * point.extend(height(point)))
        .filter(|point| point.is_finite())
        .collect()
}

/// The constrained Delaunay triangulation in the first rim's plane. `None` if the rims cross there.
fn delaunay(rims: &[&Hole], inner_points: &[DVec3], first_new: u32) -> Option<Vec<[u32; 3]>> {
    let mut cdt = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let (mut vertex_of, mut wanted) = (Vec::new(), FxHashSet::default());
    let mut insert = |cdt: &mut ConstrainedDelaunayTriangulation<_>, point: DVec3, vertex: u32| {
        let local = rims[0].local(point);
        let handle = cdt
            .insert(spade::mitigate_underflow(Point2::new(local.x, local.y)))
            .ok()?;
        if handle.index() == vertex_of.len() {
            vertex_of.push(vertex);
        }
        (vertex_of[handle.index()] == vertex).then_some(handle)
    };
    for rim in rims {
        let handles = rim
            .points
            .iter()
            .zip(&rim.vertices)
            .map(|(&point, &vertex)| insert(&mut cdt, point, vertex))
            .collect::<Option<Vec<_>>>()?;
        wanted.extend(
            handles
                .iter()
                .copied()
                .zip(handles.iter().copied().cycle().skip(1)),
        );
    }
    for (vertex, &point) in (first_new..).zip(inner_points) {
        insert(&mut cdt, point, vertex)?;
    }
    let mut in_order: Vec<_> = wanted.iter().copied().collect();
    in_order.sort_unstable();
    for &(from, to) in &in_order {
        (cdt.try_add_constraint(from, to).len() == 1).then_some(())?;
    }
    // The inside is what can be reached from the left of the rims.
    let mut open = in_order
        .iter()
        .map(|&(from, to)| cdt.get_edge_from_neighbors(from, to))
        .collect::<Option<Vec<_>>>()?;
    let (mut seen, mut triangles) = (FxHashSet::default(), Vec::new());
    while let Some(entry) = open.pop() {
        let face = entry.face().as_inner()?;
        if seen.insert(face.index()) {
            triangles.push(face.vertices().map(|corner| vertex_of[corner.index()]));
            for side in face
                .adjacent_edges()
                .into_iter()
                .filter(|side| !wanted.contains(&(side.from().fix(), side.to().fix())))
            {
                open.push((!side.is_constraint_edge()).then_some(side.rev())?);
            }
        }
    }
    Some(triangles)
}
