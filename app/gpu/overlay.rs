//! Lines, dots and faces that are drawn over the model.

use super::{Ramp, Rgba, Space};
use crate::support::ByIdentity;
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::slice::Section;

/// A line, or a dot if its ends coincide.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Stroke {
    ends: [[f32; 3]; 2],
    color: Rgba,
    /// The width, in points.
    width: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct FaceVertex {
    position: [f32; 3],
    color: Rgba,
    value: f32,
}

/// How an overlay is ordered against the model's surface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DepthMode {
    /// Its lines lie behind what they touch, and a section never cuts them. Its faces are not drawn.
    Backdrop,
    /// It is a backdrop that shows only from above, so as not to cover the model's underside.
    Floor,
    /// It lies on the floor, and shows only in a refined picture without a section.
    Shadow,
    /// It lies on the surface, which hides it as usual.
    OnSurface,
    /// It lies on the surface, and is dashed or hatched where the model hides it.
    ThroughSurface,
    /// As `ThroughSurface`, but it is hidden from most sides, so its hatching is bold.
    Underside,
    /// It is a cap: the solid face that closes the model where a section cuts it.
    Cap,
    /// Its faces lie on a cap, and give part of it another colour.
    OnCap,
}

/// Strokes and face vertices go in lists of at most this many, which every adapter can hold. It is
/// a multiple of three, so that no face is split.
const MAX_LIST_LENGTH: usize = 3 << 16;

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

pub struct Overlay {
    pub(super) space: Space,
    pub(super) bounds: Bounds,
    pub(super) depth: DepthMode,
    pub(super) ramp: Option<Ramp>,
    pub(super) strokes: Vec<Quads>,
    pub(super) faces: Vec<ByIdentity<Vec<FaceVertex>>>,
}

impl Overlay {
    pub(super) fn triangles(&self) -> usize {
        let in_strokes = self.strokes.iter().map(|quads| quads.indices.len() / 3);
        let in_faces = self.faces.iter().map(|faces| faces.len() / 3);
        in_strokes.chain(in_faces).sum()
    }
}

pub struct OverlayBuilder {
    space: Space,
    bounds: Bounds,
    strokes: Vec<Stroke>,
    faces: Vec<FaceVertex>,
}

impl OverlayBuilder {
    /// Starts an overlay for things in or near `bounds`, in mm.
    pub fn around(bounds: Bounds) -> Self {
        Self {
            space: Space::around(bounds),
            bounds,
            strokes: Vec::new(),
            faces: Vec::new(),
        }
    }

    /// Returns the number of lines, dots and faces so far.
    pub fn count(&self) -> usize {
        self.strokes.len() + self.faces.len() / 3
    }

    /// Adds a line. Its ends are in mm, and its `width` is in points on the screen.
    pub fn line(&mut self, ends: [DVec3; 2], color: Rgba, width: f32) {
        self.bounds = self.bounds.with(ends[0]).with(ends[1]);
        self.strokes.push(Stroke {
            ends: ends.map(|end| self.space.local(end)),
            color,
            width,
        });
    }

    pub fn dot(&mut self, point: DVec3, color: Rgba, width: f32) {
        self.line([point; 2], color, width);
    }

    /// Adds a triangle. Its `values` pick colours from the ramp, if the overlay gets one. On the
    /// floor they are the corners' opacities.
    pub fn face(&mut self, corners: [DVec3; 3], color: Rgba, values: [f32; 3]) {
        self.faces.extend((0..3).map(|corner| FaceVertex {
            position: self.space.local(corners[corner]),
            color,
            value: values[corner],
        }));
    }

    /// Adds a section's caps and its outline.
    pub fn section(&mut self, section: &Section, fill: Rgba, edge: Rgba, width: f32) {
        self.caps(section, fill);
        for &ends in &section.outline {
            self.line(ends, edge, width);
        }
    }

    /// Adds a section's caps alone.
    pub fn caps(&mut self, section: &Section, fill: Rgba) {
        for &cap in &section.caps {
            self.face(cap, fill, [0.0; 3]);
        }
    }

    pub fn finish(self, depth: DepthMode, ramp: Option<Ramp>) -> ByIdentity<Overlay> {
        ByIdentity::new(Overlay {
            space: self.space,
            bounds: self.bounds,
            depth,
            ramp,
            strokes: self
                .strokes
                .chunks(MAX_LIST_LENGTH)
                .map(Quads::new)
                .collect(),
            faces: self
                .faces
                .chunks(MAX_LIST_LENGTH)
                .map(|chunk| ByIdentity::new(chunk.to_vec()))
                .collect(),
        })
    }
}
