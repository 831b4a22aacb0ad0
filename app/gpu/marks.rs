//! An overlay's lines, dots and faces at one level of detail, and the rougher levels for a moving camera.
//!
//! A rough level comes of vertex clustering, as a mesh's does. A line that shrinks into one cell stays as a dot, so
//! that no small defect blinks out.

use super::Rgba;
use crate::support::ByIdentity;
use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

/// Strokes and face vertices go in lists of at most this many, so that a software driver can end its pass between
/// two. It is a multiple of three, so that no face is split.
const MAX_LIST_LENGTH: usize = 3 << 13;
/// The grids that rough levels are made on, as the number of cells along the overlay's diagonal.
const ROUGH_GRID_CELLS: [f32; 4] = [400.0, 200.0, 100.0, 50.0];
/// Simplifying stops at this many triangles, which cost little to draw.
const ROUGHEST_TRIANGLES: usize = 2_000;

/// A line, or a dot if its ends coincide.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Stroke {
    pub ends: [[f32; 3]; 2],
    pub color: Rgba,
    /// The width, in points.
    pub width: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct FaceVertex {
    pub position: [f32; 3],
    pub color: Rgba,
    pub value: f32,
}

/// Marks in a space whose unit is about the model's diagonal.
#[derive(Default)]
pub(super) struct Marks {
    pub strokes: Vec<Stroke>,
    pub faces: Vec<[FaceVertex; 3]>,
}

impl Marks {
    /// Returns the number of triangles that they are drawn with.
    fn triangles(&self) -> usize {
        2 * self.strokes.len() + self.faces.len()
    }

    /// Returns ever rougher levels, each with under two thirds of the triangles of the one before.
    pub fn rough_levels(&self) -> Vec<Self> {
        let mut levels: Vec<Self> = Vec::new();
        for cells in ROUGH_GRID_CELLS {
            let finer = levels.last().unwrap_or(self);
            if finer.triangles() <= ROUGHEST_TRIANGLES {
                break;
            }
            let rough = finer.simplified(cells);
            if rough.triangles() < finer.triangles() * 2 / 3 {
                levels.push(rough);
            }
        }
        levels
    }

    fn simplified(&self, cells_per_unit: f32) -> Self {
        let mut grid = Grid {
            cells_per_unit,
            cluster_of_cell: FxHashMap::default(),
            positions: Vec::new(),
        };
        let mut rough = Self::default();
        let mut known_strokes = FxHashSet::default();
        for &stroke in &self.strokes {
            let [from, to] = stroke.ends.map(|end| grid.cluster_of(end));
            if known_strokes.insert((from.min(to), from.max(to), stroke.color)) {
                let ends = [grid.positions[from], grid.positions[to]];
                rough.strokes.push(Stroke { ends, ..stroke });
            }
        }
        let mut known_faces = FxHashSet::default();
        for mut face in self.faces.iter().copied() {
            let mut clusters = face.map(|corner| grid.cluster_of(corner.position));
            for (corner, cluster) in face.iter_mut().zip(clusters) {
                corner.position = grid.positions[cluster];
            }
            clusters.sort_unstable();
            let has_area = clusters[0] != clusters[1] && clusters[1] != clusters[2];
            if has_area && known_faces.insert((clusters, face[0].color)) {
                rough.faces.push(face);
            }
        }
        rough
    }
}

/// Groups points by their cells. The first point in a cell stands for the rest, so every mark stays on the surface.
struct Grid {
    cells_per_unit: f32,
    cluster_of_cell: FxHashMap<IVec3, usize>,
    positions: Vec<[f32; 3]>,
}

impl Grid {
    fn cluster_of(&mut self, position: [f32; 3]) -> usize {
        let cell = (Vec3::from(position) * self.cells_per_unit).floor();
        let cluster = self.cluster_of_cell.entry(cell.as_ivec3());
        *cluster.or_insert_with(|| {
            self.positions.push(position);
            self.positions.len() - 1
        })
    }
}

/// Strokes as the GPU draws them: each four times, once for each corner of its quad. Instancing
/// would save the copies, but Mesa's software driver makes a draw of each instance, which is slow.
pub(super) struct Quads {
    pub corners: ByIdentity<Vec<[Stroke; 4]>>,
    pub indices: ByIdentity<Vec<u32>>,
}

impl Quads {
    fn new(strokes: &[Stroke]) -> Self {
        let indices = (0..strokes.len() as u32)
            .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner));
        Self {
            corners: ByIdentity::new(strokes.iter().map(|&stroke| [stroke; 4]).collect()),
            indices: ByIdentity::new(indices.collect()),
        }
    }
}

/// Marks as lists that are ready to upload.
pub(super) struct MarkLists {
    pub strokes: Vec<Quads>,
    pub faces: Vec<ByIdentity<Vec<FaceVertex>>>,
    pub triangles: usize,
}

impl MarkLists {
    pub fn new(marks: &Marks) -> Self {
        let strokes = marks.strokes.chunks(MAX_LIST_LENGTH);
        let faces = marks.faces.as_flattened().chunks(MAX_LIST_LENGTH);
        Self {
            strokes: strokes.map(Quads::new).collect(),
            faces: faces.map(|list| ByIdentity::new(list.to_vec())).collect(),
            triangles: marks.triangles(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(from: Vec3, to: Vec3, color: Rgba) -> Stroke {
        Stroke {
            ends: [from.to_array(), to.to_array()],
            color,
            width: 1.0,
        }
    }

    #[test]
    fn a_speck_of_another_colour_outlasts_simplifying() {
        let on_circle = |step: u16| Vec3::X.rotate_z(f32::from(step) * 1e-3) * 0.4;
        let mut marks = Marks::default();
        for step in 0..6000 {
            let side = line(on_circle(step), on_circle(step + 1), [1; 4]);
            marks.strokes.push(side);
        }
        marks.strokes.push(line(on_circle(7), on_circle(8), [2; 4]));

        let levels = marks.rough_levels();
        let roughest = levels.last().expect("it is heavy enough to simplify");
        assert!(roughest.triangles() <= ROUGHEST_TRIANGLES);
        let speck = roughest
            .strokes
            .iter()
            .find(|stroke| stroke.color == [2; 4]);
        let position = Vec3::from(speck.expect("the speck is drawn").ends[0]);
        assert!(position.distance(on_circle(7)) < 0.02);
    }
}
