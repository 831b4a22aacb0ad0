//! What a mesh carries besides its shape. All of it belongs to triangles and their corners, so a
//! seam is never a hole and a weld leaves it alone.

use super::{CornerId, Polygon, TriangleId, VertexId};
use crate::base::NONE;
use glam::{Vec2, Vec3};
use std::ops::Range;

/// A colour in sRGB, with alpha that is not premultiplied.
pub type Rgba = [u8; 4];
/// This value marks a corner that has no colour.
pub const NO_COLOR: Rgba = [0; 4];
/// This light grey is written in place of [`NO_COLOR`] by formats that colour all of a mesh or none
/// of it.
pub(crate) const UNCOLORED: Rgba = [204, 204, 204, 255];
pub const WHITE: Rgba = [255; 4];

/// Makes a colour from channels in 0..=1. Zero alpha becomes opaque, since that is what writers
/// leave when they have no alpha.
pub(crate) fn color_from_unit(channels: [f64; 4]) -> Rgba {
    if channels.iter().any(|channel| !channel.is_finite()) {
        return NO_COLOR;
    }
    let [r, g, b, a] = channels.map(|channel| (channel * 255.0).round() as u8);
    [r, g, b, if a == 0 { 255 } else { a }]
}

/// One optional value for each triangle, stored only as far as the last triangle that has one.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel<T>(Vec<T>);

impl<T> Default for Channel<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// A type with one value that stands for "none", so that a [`Channel`] needs no `Option`.
pub trait Blank: Copy + PartialEq {
    const BLANK: Self;
}

impl Blank for u32 {
    const BLANK: Self = NONE;
}

/// A triangle's paint, which is what a slicer's project marks on it, and where the triangle lies on the one that was
/// painted. The two differ once a repair has cut the painted triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PaintUse {
    /// An index into the scene's paints.
    pub paint: u32,
    /// Each corner's barycentric weights for the second and third corners of the painted triangle.
    pub corners: [Vec2; 3],
}

impl PaintUse {
    /// Returns the use of a paint by the very triangle that was painted.
    pub const fn as_painted(paint: u32) -> Self {
        Self {
            paint,
            corners: [Vec2::ZERO, Vec2::X, Vec2::Y],
        }
    }

    pub fn is_as_painted(self) -> bool {
        self == Self::as_painted(self.paint)
    }

    /// Returns, for each corner, the painted triangle's corner that has the most weight there.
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
    pub fn get(&self, triangle: TriangleId) -> Option<T> {
        self.0
            .get(triangle.index())
            .copied()
            .filter(|value| *value != T::BLANK)
    }

    /// Returns the values that are not blank, in triangle order.
    pub(crate) fn values(&self) -> impl Iterator<Item = T> {
        self.0.iter().copied().filter(|value| *value != T::BLANK)
    }

    pub fn set(&mut self, triangle: TriangleId, value: T) {
        if triangle.index() < self.0.len() {
            self.0[triangle] = value;
        } else if value != T::BLANK {
            self.0.resize(triangle.index(), T::BLANK);
            self.0.push(value);
        }
    }

    /// Gives each triangle, from number `first` on, the values of its corners' vertices.
    pub(crate) fn set_by_vertex<V: Copy>(
        &mut self,
        triangles: &[[VertexId; 3]],
        first: usize,
        of_vertex: impl Fn(VertexId) -> V,
    ) where
        T: From<[V; 3]>,
    {
        for (triangle, corners) in triangles.iter().enumerate().skip(first) {
            self.set(TriangleId::at(triangle), corners.map(&of_vertex).into());
        }
    }

    /// Copies the values of some of `source`'s triangles to triangles `first..`. `change` takes
    /// each value, and whether its triangle is flipped.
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
                    self.set(TriangleId::at(first + offset), change(value, copy.flipped));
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
        let value_at = |corner: CornerId| Some(self.get(corner.triangle())?[corner.slot()]);
        if let Some(outline) = polygon.corners().map(value_at).collect::<Option<Vec<C>>>() {
            for (id, triangle) in polygon.triangles().zip(triangles) {
                self.set(id, triangle.map(|index| outline[index as usize]));
            }
        }
    }
}

/// A triangle to copy, and whether to reverse its winding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TriangleCopy {
    pub triangle: TriangleId,
    pub flipped: bool,
}

impl TriangleCopy {
    pub fn plain(triangle: TriangleId) -> Self {
        Self {
            triangle,
            flipped: false,
        }
    }
}

/// Returns a triangle's corner values, in the reverse winding if `flipped`.
pub(crate) fn flip_if<T>([a, b, c]: [T; 3], flipped: bool) -> [T; 3] {
    if flipped { [a, c, b] } else { [a, b, c] }
}

/// Returns the point with these barycentric weights among three.
fn weighted([a, b, c]: [Vec2; 3], weights: Vec3) -> Vec2 {
    a * weights.x + b * weights.y + c * weights.z
}

/// Returns the mix of three colours by barycentric weights.
fn mixed(colors: [Rgba; 3], weights: Vec3) -> Rgba {
    std::array::from_fn(|channel| {
        let values = Vec3::from(colors.map(|color| f32::from(color[channel])));
        weights.dot(values).round() as u8
    })
}

/// Consecutive triangles that are in one set.
struct SetRun {
    triangles: Range<usize>,
    set: usize,
}

/// Turns `(first triangle, set)` pairs into the runs that are not empty.
fn runs_from_starts(starts: &[(usize, u32)], triangle_count: usize) -> Vec<SetRun> {
    let mut runs = Vec::new();
    for (index, &(start, set)) in starts.iter().enumerate() {
        let end = starts
            .get(index + 1)
            .map_or(triangle_count, |&(next, _)| next);
        if start < end {
            runs.push(SetRun {
                triangles: start..end,
                set: set as usize,
            });
        }
    }
    runs
}

/// Everything that a mesh's triangles carry besides their vertices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// The corners' colours, which replace the material's.
    pub colors: Channel<[Rgba; 3]>,
    /// The corners' texture coordinates, whose origin is the image's bottom left.
    pub uvs: Channel<[Vec2; 3]>,
    /// The corners' normals as the file stored them. Shading does not use these.
    pub normals: Channel<[Vec3; 3]>,
    /// An index into the scene's materials.
    pub materials: Channel<u32>,
    /// What a slicer's project says about the triangle.
    pub paint: Channel<PaintUse>,
    /// An index into `set_names`: the solid, object or group that the triangle belongs to.
    pub sets: Channel<u32>,
    pub set_names: Vec<String>,
    /// The faces of more than three corners, in triangle order.
    pub polygons: Vec<Polygon>,
}

impl Attributes {
    /// Returns whether it has colours, normals or UVs, which take several times the memory of the
    /// triangle itself.
    pub fn has_corner_values(&self) -> bool {
        !(self.colors.is_empty() && self.normals.is_empty() && self.uvs.is_empty())
    }

    /// Returns the number of triangles that its longest channel covers.
    pub(crate) fn longest_channel_len(&self) -> usize {
        let lengths = [
            self.colors.0.len(),
            self.uvs.0.len(),
            self.normals.0.len(),
            self.materials.0.len(),
            self.paint.0.len(),
            self.sets.0.len(),
        ];
        lengths.into_iter().fold(0, usize::max)
    }

    /// Copies the values of some of `source`'s triangles, except their sets, to triangles
    /// `first..`. `turn` is applied to each normal.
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
        self.append_polygons(first, source, copies);
    }

    /// Copies those of `source`'s polygons whose triangles are all among `copies`, in order.
    fn append_polygons(&mut self, first: usize, source: &Self, copies: &[TriangleCopy]) {
        let mut at = 0;
        while at < copies.len() && !source.polygons.is_empty() {
            match source
                .polygon_of(copies[at].triangle)
                .filter(|polygon| polygon.survives(&copies[at..]))
            {
                Some(polygon) => {
                    self.polygons.push(Polygon {
                        first: TriangleId::at(first + at),
                        ..polygon.clone()
                    });
                    at += polygon.triangles().len();
                }
                None => at += 1,
            }
        }
    }

    /// Returns the values of the copied triangles. A flipped triangle's normals turn round with it.
    pub(crate) fn with_triangles(&self, copies: &[TriangleCopy]) -> Self {
        let mut picked = Self {
            set_names: self.set_names.clone(),
            ..Self::default()
        };
        picked.append(0, self, copies, |normal| normal);
        picked.sets.append_from(0, &self.sets, copies, |set, _| set);
        for (normals, copy) in picked.normals.0.iter_mut().zip(copies) {
            if copy.flipped {
                *normals = normals.map(|normal| -normal);
            }
        }
        picked
    }

    /// Gives a new triangle the colours, UVs, material and set of triangle `from` of `source`.
    /// `weights` are its corners' barycentric coordinates on that triangle.
    pub(crate) fn interpolate(
        &mut self,
        triangle: TriangleId,
        source: &Self,
        from: TriangleId,
        weights: [Vec3; 3],
    ) {
        if let Some(colors) = source.colors.get(from) {
            self.colors
                .set(triangle, weights.map(|weights| mixed(colors, weights)));
        }
        if let Some(uvs) = source.uvs.get(from) {
            self.uvs
                .set(triangle, weights.map(|weights| weighted(uvs, weights)));
        }
        self.materials
            .set(triangle, source.materials.get(from).unwrap_or(NONE));
        self.sets
            .set(triangle, source.sets.get(from).unwrap_or(NONE));
    }

    /// Gives a new triangle the paint of triangle `from` of `source`. `weights` are its corners'
    /// barycentric coordinates on that triangle.
    pub(crate) fn inherit_paint(
        &mut self,
        triangle: TriangleId,
        source: &Self,
        from: TriangleId,
        weights: [Vec3; 3],
    ) {
        if let Some(PaintUse { paint, corners }) = source.paint.get(from) {
            let corners = weights.map(|weights| weighted(corners, weights));
            self.paint.set(triangle, PaintUse { paint, corners });
        }
    }

    /// Returns a copy of each of the first `triangles` triangles, reversed where `flipped` says. The triangles of a
    /// flipped polygon are listed backwards, so that a fan is still a fan.
    pub(crate) fn copies(
        &self,
        triangles: usize,
        flipped: impl Fn(TriangleId) -> bool,
    ) -> Vec<TriangleCopy> {
        let mut copies: Vec<_> = TriangleId::all(triangles)
            .map(|triangle| TriangleCopy {
                triangle,
                flipped: flipped(triangle),
            })
            .collect();
        for polygon in &self.polygons {
            if flipped(polygon.first) {
                copies[polygon.span()].reverse();
            }
        }
        copies
    }

    /// Puts the triangles in sets. Each of `starts` is the first triangle of a run and its index in
    /// `names`.
    ///
    /// Returns the name for the whole mesh. If one set holds every triangle, that is the set's
    /// name, and no set is stored. Otherwise it is empty.
    pub(crate) fn set_runs(
        &mut self,
        names: Vec<String>,
        starts: &[(usize, u32)],
        triangle_count: usize,
    ) -> String {
        let runs = runs_from_starts(starts, triangle_count);
        if let Some(first) = runs.first()
            && first.triangles.start == 0
            && runs.iter().all(|run| run.set == first.set)
        {
            return names[first.set].clone();
        }
        // Only the sets that have triangles are kept, numbered in order of appearance.
        let mut renumbered = vec![NONE; names.len()];
        for SetRun { triangles, set } in runs {
            if renumbered[set] == NONE {
                renumbered[set] = self.set_names.len() as u32;
                self.set_names.push(names[set].clone());
            }
            for triangle in triangles {
                self.sets.set(TriangleId::at(triangle), renumbered[set]);
            }
        }
        String::new()
    }

    /// Returns a triangle's set and material, and whether it has colours, normals and UVs.
    pub(crate) fn look(&self, triangle: TriangleId) -> (Option<u32>, Option<u32>, [bool; 3]) {
        let has = [
            self.colors.get(triangle).is_some(),
            self.normals.get(triangle).is_some(),
            self.uvs.get(triangle).is_some(),
        ];
        (self.sets.get(triangle), self.materials.get(triangle), has)
    }

    /// Returns the polygon that a triangle is in, if any.
    fn polygon_of(&self, triangle: TriangleId) -> Option<&Polygon> {
        let after = self
            .polygons
            .partition_point(|polygon| polygon.first <= triangle);
        self.polygons[..after]
            .last()
            .filter(|polygon| polygon.span().contains(&triangle.index()))
    }

    /// Returns the name of the set that a triangle is in, if any.
    pub fn set_name(&self, triangle: TriangleId) -> Option<&str> {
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
