//! What a mesh carries besides its shape. All of it belongs to triangles and their corners, so a
//! seam is never a hole and a weld leaves it alone.

use super::Polygon;
use crate::base::NONE;
use glam::{Vec2, Vec3};

/// sRGB with straight alpha.
pub type Rgba = [u8; 4];
/// Marks a corner that has no colour of its own.
pub const NO_COLOR: Rgba = [0; 4];
/// Written in its place by formats that colour all of a mesh or none of it.
pub(crate) const UNCOLORED: Rgba = [204, 204, 204, 255];
pub const WHITE: Rgba = [255; 4];

/// A colour from channels in 0..=1. Zero alpha is what writers leave when they have none.
pub(crate) fn color_from_unit(channels: [f64; 4]) -> Rgba {
    if channels.iter().any(|channel| !channel.is_finite()) {
        return NO_COLOR;
    }
    let [r, g, b, a] = channels.map(|channel| (channel * 255.0).round() as u8);
    [r, g, b, if a == 0 { 255 } else { a }]
}

/// One value a triangle, stored only as far as the last triangle that has one.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel<T>(Vec<T>);

impl<T> Default for Channel<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// A value that can say "nothing here".
pub trait Blank: Copy + PartialEq {
    const BLANK: Self;
}

impl Blank for u32 {
    const BLANK: Self = NONE;
}

/// A triangle's paint, and where the triangle lies on the one that was painted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PaintUse {
    /// An index into the scene's paints.
    pub paint: u32,
    /// For each corner, its barycentric weights for the painted triangle's second and third corners.
    pub corners: [Vec2; 3],
}

impl PaintUse {
    /// For the very triangle that was painted.
    pub const fn as_painted(paint: u32) -> Self {
        Self {
            paint,
            corners: [Vec2::ZERO, Vec2::X, Vec2::Y],
        }
    }

    pub fn is_as_painted(self) -> bool {
        self == Self::as_painted(self.paint)
    }

    /// For each corner, the painted triangle's corner that has the most weight there.
    pub fn nearest_corners(self) -> [usize; 3] {
        self.corners
            .map(|at| Vec3::new(1.0 - at.x - at.y, at.x, at.y).max_position())
    }
}

impl Blank for PaintUse {
    const BLANK: Self = Self::as_painted(NONE);
}

impl Blank for [Rgba; 3] {
    const BLANK: Self = [NO_COLOR; 3];
}

impl Blank for [Vec2; 3] {
    const BLANK: Self = [Vec2::MAX; 3];
}

impl Blank for [Vec3; 3] {
    const BLANK: Self = [Vec3::ZERO; 3];
}

impl<T: Blank> Channel<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn get(&self, triangle: u32) -> Option<T> {
        self.0
            .get(triangle as usize)
            .copied()
            .filter(|value| *value != T::BLANK)
    }

    pub fn set(&mut self, triangle: usize, value: T) {
        if triangle < self.0.len() {
            self.0[triangle] = value;
        } else if value != T::BLANK {
            self.0.resize(triangle, T::BLANK);
            self.0.push(value);
        }
    }

    /// Gives each of the triangles the values of its corners' vertices.
    pub(crate) fn set_by_vertex<V: Copy>(
        &mut self,
        triangles: &[[u32; 3]],
        first: usize,
        of_vertex: impl Fn(u32) -> V,
    ) where
        T: From<[V; 3]>,
    {
        triangles
            .iter()
            .enumerate()
            .skip(first)
            .for_each(|(triangle, corners)| self.set(triangle, corners.map(&of_vertex).into()));
    }

    fn append_from(
        &mut self,
        first: usize,
        source: &Self,
        copies: &[TriangleCopy],
        change: impl Fn(T, bool) -> T,
    ) {
        if !source.is_empty() {
            for (offset, copy) in copies.iter().enumerate() {
                if let Some(value) = source.get(copy.triangle) {
                    self.set(first + offset, change(value, copy.flipped));
                }
            }
        }
    }

    fn memory_bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

impl<C: Copy> Channel<[C; 3]>
where
    [C; 3]: Blank,
{
    /// Remaps the corner values of a fanned polygon after it is triangulated another way.
    pub(crate) fn retriangulate(&mut self, polygon: &Polygon, triangles: &[[u32; 3]]) {
        let corner = |corner: u32| {
            self.get(corner / 3)
                .map(|values| values[corner as usize % 3])
        };
        if let Some(outline) = polygon.corners().map(corner).collect::<Option<Vec<C>>>() {
            for (offset, triangle) in triangles.iter().enumerate() {
                self.set(
                    polygon.first as usize + offset,
                    triangle.map(|index| outline[index as usize]),
                );
            }
        }
    }
}

/// A triangle to copy, and whether to reverse its winding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TriangleCopy {
    pub triangle: u32,
    pub flipped: bool,
}

impl TriangleCopy {
    pub fn plain(triangle: u32) -> Self {
        Self {
            triangle,
            flipped: false,
        }
    }
}

pub(crate) fn flip_if<T>([a, b, c]: [T; 3], flipped: bool) -> [T; 3] {
    if flipped { [a, c, b] } else { [a, b, c] }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// A corner's own colour, which replaces its material's.
    pub colors: Channel<[Rgba; 3]>,
    /// The origin is the image's bottom left.
    pub uvs: Channel<[Vec2; 3]>,
    /// As the file stored them. Shading always recomputes its own.
    pub normals: Channel<[Vec3; 3]>,
    /// Indexes the scene's materials.
    pub materials: Channel<u32>,
    /// What a slicer's project says about it.
    pub paint: Channel<PaintUse>,
    /// Indexes `set_names`: the solid, object or group that a triangle belongs to.
    pub sets: Channel<u32>,
    pub set_names: Vec<String>,
    /// Faces of more than three corners, in triangle order.
    pub polygons: Vec<Polygon>,
}

impl Attributes {
    /// Whether it has colours, normals or UVs, which take several times a triangle's own memory.
    pub fn has_corner_values(&self) -> bool {
        !(self.colors.is_empty() && self.normals.is_empty() && self.uvs.is_empty())
    }

    /// Copies the picked triangles' values, except their sets, to triangles `first..`.
    pub(crate) fn append(
        &mut self,
        first: usize,
        source: &Self,
        copies: &[TriangleCopy],
        turn: impl Fn(Vec3) -> Vec3,
    ) {
        self.colors
            .append_from(first, &source.colors, copies, flip_if);
        self.uvs.append_from(first, &source.uvs, copies, flip_if);
        self.normals
            .append_from(first, &source.normals, copies, |normals, flipped| {
                flip_if(normals.map(&turn), flipped)
            });
        self.materials
            .append_from(first, &source.materials, copies, |material, _| material);
        self.paint
            .append_from(first, &source.paint, copies, |used, flipped| PaintUse {
                corners: flip_if(used.corners, flipped),
                ..used
            });
        let mut at = 0;
        while at < copies.len() && !source.polygons.is_empty() {
            match source
                .polygon_of(copies[at].triangle)
                .filter(|polygon| polygon.survives(&copies[at..]))
            {
                Some(polygon) => {
                    self.polygons.push(Polygon {
                        first: (first + at) as u32,
                        ..polygon.clone()
                    });
                    at += polygon.triangles().len();
                }
                None => at += 1,
            }
        }
    }

    /// The values of the picked triangles. A flipped triangle's normals turn round with it.
    pub(crate) fn with_triangles(&self, copies: &[TriangleCopy]) -> Self {
        let mut picked = Self {
            set_names: self.set_names.clone(),
            ..Self::default()
        };
        picked.append(0, self, copies, |normal| normal);
        picked.sets.append_from(0, &self.sets, copies, |set, _| set);
        for (normals, _) in picked
            .normals
            .0
            .iter_mut()
            .zip(copies)
            .filter(|(_, copy)| copy.flipped)
        {
            *normals = normals.map(|normal| -normal);
        }
        picked
    }

    /// Gives a new triangle the looks of a `source` one. `weights` place its corners on that.
    pub(crate) fn interpolate(
        &mut self,
        triangle: usize,
        source: &Self,
        from: u32,
        weights: [Vec3; 3],
    ) {
        if let Some(colors) = source.colors.get(from) {
            let channel = |weights: Vec3, channel: usize| {
                weights
                    .dot(colors.map(|color| f32::from(color[channel])).into())
                    .round() as u8
            };
            self.colors.set(
                triangle,
                weights.map(|weights| [0, 1, 2, 3].map(|index| channel(weights, index))),
            );
        }
        if let Some([a, b, c]) = source.uvs.get(from) {
            self.uvs.set(
                triangle,
                weights.map(|weights| a * weights.x + b * weights.y + c * weights.z),
            );
        }
        self.materials
            .set(triangle, source.materials.get(from).unwrap_or(NONE));
        self.sets
            .set(triangle, source.sets.get(from).unwrap_or(NONE));
    }

    /// Gives a new triangle the paint of a `source` one. `weights` place its corners on that.
    pub(crate) fn inherit_paint(
        &mut self,
        triangle: usize,
        source: &Self,
        from: u32,
        weights: [Vec3; 3],
    ) {
        if let Some(PaintUse {
            paint,
            corners: [a, b, c],
        }) = source.paint.get(from)
        {
            let corners = weights.map(|weights| a * weights.x + b * weights.y + c * weights.z);
            self.paint.set(triangle, PaintUse { paint, corners });
        }
    }

    /// One copy a triangle. A flipped fan is listed backwards, which makes it a fan again.
    pub(crate) fn copies(
        &self,
        triangles: usize,
        flipped: impl Fn(u32) -> bool,
    ) -> Vec<TriangleCopy> {
        let mut copies: Vec<_> = (0..triangles as u32)
            .map(|triangle| TriangleCopy {
                triangle,
                flipped: flipped(triangle),
            })
            .collect();
        for polygon in self
            .polygons
            .iter()
            .filter(|polygon| flipped(polygon.first))
        {
            copies[polygon.first as usize..polygon.triangles().end as usize].reverse();
        }
        copies
    }

    /// Assigns set numbers from `(first triangle, set)` runs. If one set is all there is, its name is
    /// returned instead, as the mesh's own.
    pub(crate) fn set_runs(
        &mut self,
        names: Vec<String>,
        starts: &[(usize, u32)],
        triangles: usize,
    ) -> String {
        let ends = starts
            .iter()
            .skip(1)
            .map(|start| start.0)
            .chain([triangles]);
        let runs: Vec<_> = starts
            .iter()
            .zip(ends)
            .map(|(&(start, set), end)| (start..end, set))
            .filter(|(run, _)| !run.is_empty())
            .collect();
        match runs.first() {
            None => return String::new(),
            Some((first, set)) if first.start == 0 && runs.iter().all(|run| run.1 == *set) => {
                return names[*set as usize].clone();
            }
            _ => {}
        }
        let mut renumbered = vec![NONE; names.len()];
        for (run, set) in runs {
            if renumbered[set as usize] == NONE {
                renumbered[set as usize] = self.set_names.len() as u32;
                self.set_names.push(names[set as usize].clone());
            }
            run.for_each(|triangle| self.sets.set(triangle, renumbered[set as usize]));
        }
        String::new()
    }

    /// A triangle's set and material, and whether it has colours, normals and UVs.
    pub(crate) fn look(&self, triangle: u32) -> (Option<u32>, Option<u32>, [bool; 3]) {
        let has = [
            self.colors.get(triangle).is_some(),
            self.normals.get(triangle).is_some(),
            self.uvs.get(triangle).is_some(),
        ];
        (self.sets.get(triangle), self.materials.get(triangle), has)
    }

    pub fn polygon_of(&self, triangle: u32) -> Option<&Polygon> {
        let after = self
            .polygons
            .partition_point(|polygon| polygon.first <= triangle);
        self.polygons[..after]
            .last()
            .filter(|polygon| polygon.triangles().contains(&triangle))
    }

    pub fn set_name(&self, triangle: u32) -> Option<&str> {
        self.sets
            .get(triangle)
            .map(|set| self.set_names[set as usize].as_str())
    }

    pub fn memory_bytes(&self) -> usize {
        let per_corner =
            self.colors.memory_bytes() + self.uvs.memory_bytes() + self.normals.memory_bytes();
        per_corner
            + self.materials.memory_bytes()
            + self.sets.memory_bytes()
            + self.paint.memory_bytes()
            + size_of_val(&self.polygons[..])
    }
}
