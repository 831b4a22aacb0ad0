//! Wraps any triangles in one closed surface.
//!
//! # Method
//!
//! The distance to the triangles is sampled on a grid. The outside is what a flood from the grid's edge reaches without
//! coming within an offset of them. Its boundary is drawn by marching tetrahedra, with six tetrahedra to a cell. Every
//! vertex keeps clear of the grid's points, so no two triangles can cross or collapse, even in single precision.

use crate::base::{Progress, Result};
use crate::edit::repair::surface::{Descent, Origin, Surface};
use crate::mesh::{Mesh, TriangleId, VertexId};
use crate::shape::Shape;
use glam::{DVec3, UVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The grid has this many cells along the longest side of the part.
const CELLS: f64 = 200.0;
/// The wrap stands off by this many cells. Over half a cell's diagonal, no edge of the grid can pass through a sheet.
const OFFSET_CELLS: f64 = 0.9;
/// The grid reaches this many cells beyond the triangles.
const MARGIN_CELLS: f64 = 2.0;
/// A distance is exact up to this many cells, which is the offset and the longest edge of a tetrahedron.
const EXACT_CELLS: f64 = 2.7;
/// A vertex keeps this fraction of its edge's length from both ends.
const CLEARANCE_FRACTION: f64 = 0.08;
/// The orders in which the six tetrahedra of a cell step along the axes. The odd ones are mirror images of the even.
const AXIS_ORDERS: [[usize; 3]; 6] = [
    [0, 1, 2],
    [0, 2, 1],
    [1, 2, 0],
    [1, 0, 2],
    [2, 0, 1],
    [2, 1, 0],
];

/// Replaces some triangles by their wrap, and returns how far that stands off them.
pub fn wrap(surface: &mut Surface, triangles: &[TriangleId], progress: &Progress) -> Result<f64> {
    let mesh = surface.mesh();
    let corners = triangles.iter().map(|&id| mesh.triangles[id]).collect();
    let wrapped = Shape::of_mesh(Mesh::from_ids(mesh.positions.clone(), corners));
    let grid = Grid::around(
        &wrapped,
        surface.shape.bounds().size().max_element() / CELLS,
        progress,
    )?;
    let outside = grid.boundary(&grid.flood_from_outside());
    progress.check()?;

    let nearest_to = |&[corner, ..]: &[VertexId; 3]| {
        let nearest = wrapped
            .bvh()
            .nearest(&wrapped.mesh, outside.position(corner));
        nearest.map_or(triangles[0], |nearest| triangles[nearest.triangle.index()])
    };
    let nearest: Vec<TriangleId> = outside.triangles.par_iter().map(nearest_to).collect();
    let vertices: Vec<VertexId> = outside
        .positions
        .iter()
        .map(|&point| surface.push_vertex(point))
        .collect();
    for (corners, id) in outside.triangles.iter().zip(nearest) {
        let origin = Origin::new(surface.origins[id].source, Descent::Added);
        surface.push(corners.map(|corner| vertices[corner]), origin);
    }
    surface.remove(triangles);
    Ok(OFFSET_CELLS * grid.cell)
}

/// The distances from the points of a grid to some triangles.
struct Grid {
    origin: DVec3,
    cell: f64,
    /// The number of points along each axis.
    counts: UVec3,
    /// The distance at each point, in cells, with X running fastest. Past [`EXACT_CELLS`], it is that.
    distances: Vec<f32>,
}

impl Grid {
    fn around(shape: &Shape, cell: f64, progress: &Progress) -> Result<Self> {
        let bounds = shape.bounds().grown(MARGIN_CELLS * cell);
        let counts = (bounds.size() / cell).ceil().as_uvec3() + 1;
        let mut grid = Self {
            origin: bounds.min,
            cell,
            counts,
            distances: Vec::new(),
        };
        // The tree is built now, before it is asked for in parallel.
        shape.bvh();
        let mut distances = vec![EXACT_CELLS as f32; counts.element_product() as usize];
        let rows = distances.par_chunks_mut(counts.x as usize).enumerate();
        rows.try_for_each(|(row, distances)| {
            grid.measure_row(shape, row * counts.x as usize, distances);
            progress.check()
        })?;
        grid.distances = distances;
        Ok(grid)
    }

    /// Measures the row that begins at the point `first`. A point that is far away shows that the next few are too.
    fn measure_row(&self, shape: &Shape, first: usize, distances: &mut [f32]) {
        let mut likely = None;
        let mut along = 0;
        while along < distances.len() {
            let point = self.position(first + along);
            let Some(nearest) = shape.bvh().nearest_within(&shape.mesh, point, 0.0, likely) else {
                return;
            };
            likely = Some(nearest.triangle);
            let cells = nearest.distance.abs() / self.cell;
            distances[along] = cells.min(EXACT_CELLS) as f32;
            along += 1 + (cells - EXACT_CELLS) as usize;
        }
    }

    /// Returns how far apart neighbours along each axis are in the list of points.
    fn strides(&self) -> [usize; 3] {
        [1, self.counts.x, self.counts.x * self.counts.y].map(|stride| stride as usize)
    }

    fn coordinates(&self, point: usize) -> UVec3 {
        UVec3::from(self.strides().map(|stride| (point / stride) as u32)) % self.counts
    }

    fn position(&self, point: usize) -> DVec3 {
        self.origin + self.coordinates(point).as_dvec3() * self.cell
    }

    /// Returns whether each point is outside.
    fn flood_from_outside(&self) -> Vec<bool> {
        let mut is_outside = vec![false; self.distances.len()];
        is_outside[0] = true;
        let mut pending = std::collections::VecDeque::from([0_usize]);
        while let Some(point) = pending.pop_front() {
            // A step past the end of a row lands at the start of the next, and both are in the margin.
            for stride in self.strides() {
                for neighbour in [point.wrapping_sub(stride), point + stride] {
                    let is_clear = self
                        .distances
                        .get(neighbour)
                        .is_some_and(|&cells| f64::from(cells) > OFFSET_CELLS);
                    if is_clear && !std::mem::replace(&mut is_outside[neighbour], true) {
                        pending.push_back(neighbour);
                    }
                }
            }
        }
        is_outside
    }

    /// Returns the surface between the points that are outside and the others.
    fn boundary(&self, is_outside: &[bool]) -> Mesh {
        let strides = self.strides();
        let mut builder = Boundary {
            grid: self,
            mesh: Mesh::default(),
            vertex_of_edge: FxHashMap::default(),
        };
        for first in 0..self.distances.len() - strides.iter().sum::<usize>() {
            for (order, axes) in AXIS_ORDERS.iter().enumerate() {
                let mut points = [first; 4];
                for (step, &axis) in axes.iter().enumerate() {
                    points[step + 1] = points[step] + strides[axis];
                }
                if order % 2 == 1 {
                    points.swap(2, 3);
                }
                if points
                    .iter()
                    .any(|&point| is_outside[point] != is_outside[first])
                {
                    builder.add_tetrahedron(points, is_outside);
                }
            }
        }
        builder.mesh
    }
}

/// The boundary of the outside, as it is drawn.
struct Boundary<'a> {
    grid: &'a Grid,
    mesh: Mesh,
    /// The vertex on each edge of the grid, by its inner and its outer point.
    vertex_of_edge: FxHashMap<[usize; 2], VertexId>,
}

impl Boundary<'_> {
    /// Adds the faces that part the inner points of a tetrahedron from the outer. Its points must be in right-handed
    /// order, and there must be some of each sort.
    fn add_tetrahedron(&mut self, mut points: [usize; 4], is_outside: &[bool]) {
        // The inner points are sorted to the front. Each swap mirrors the tetrahedron.
        let mut is_mirrored = false;
        let mut inner = 0;
        for index in 0..4 {
            if !is_outside[points[index]] {
                points.swap(inner, index);
                is_mirrored ^= inner != index;
                inner += 1;
            }
        }
        let [a, b, c, d] = points;
        let edges: &[[usize; 2]] = match inner {
            1 => &[[a, b], [a, c], [a, d]],
            2 => &[[a, c], [a, d], [b, d], [b, c]],
            _ => &[[a, d], [b, d], [c, d]],
        };
        let mut outline: Vec<VertexId> = edges.iter().map(|&edge| self.vertex_on(edge)).collect();
        if is_mirrored {
            outline.reverse();
        }
        let fan = outline[1..]
            .windows(2)
            .map(|pair| [outline[0], pair[0], pair[1]]);
        self.mesh.triangles.extend(fan);
    }

    fn vertex_on(&mut self, edge: [usize; 2]) -> VertexId {
        if let Some(&vertex) = self.vertex_of_edge.get(&edge) {
            return vertex;
        }
        let [near, far] = edge.map(|point| f64::from(self.grid.distances[point]));
        // An inner point may be farther than the offset, where the flood was shut out.
        let fraction = if near < OFFSET_CELLS {
            (OFFSET_CELLS - near) / (far - near)
        } else {
            0.0
        };
        let [inner, outer] = edge.map(|point| self.grid.position(point));
        let vertex = VertexId::at(self.mesh.positions.len());
        let fraction = fraction.clamp(CLEARANCE_FRACTION, 1.0 - CLEARANCE_FRACTION);
        self.mesh.positions.push(inner.lerp(outer, fraction));
        self.vertex_of_edge.insert(edge, vertex);
        vertex
    }
}
