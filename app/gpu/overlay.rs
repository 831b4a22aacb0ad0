//! Lines, dots and faces that are drawn over the model.

use super::marks::{FaceVertex, MarkLists, Marks, Stroke};
use super::{Ramp, Rgba, Space};
use crate::support::ByIdentity;
use glam::DVec3;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::slice::Section;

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

impl DepthMode {
    /// Returns whether its marks show where the model hides them too.
    fn shows_through(self) -> bool {
        matches!(self, Self::ThroughSurface | Self::Underside)
    }
}

pub struct Overlay {
    pub(super) space: Space,
    pub(super) bounds: Bounds,
    pub(super) depth: DepthMode,
    pub(super) ramp: Option<Ramp>,
    /// The whole overlay comes first, then any rougher ones.
    levels: Vec<MarkLists>,
}

impl Overlay {
    /// Returns the first level with at most this many triangles, or else the last.
    pub(super) fn finest_level_within(&self, max_triangles: usize) -> &MarkLists {
        let mut levels = self.levels.iter();
        let fitting = levels.find(|level| level.triangles <= max_triangles);
        fitting.unwrap_or(&self.levels[self.levels.len() - 1])
    }
}

pub struct OverlayBuilder {
    space: Space,
    bounds: Bounds,
    marks: Marks,
}

impl OverlayBuilder {
    /// Starts an overlay for things in or near `bounds`, in mm.
    pub fn around(bounds: Bounds) -> Self {
        Self {
            space: Space::around(bounds),
            bounds,
            marks: Marks::default(),
        }
    }

    /// Returns the number of lines, dots and faces so far.
    pub fn count(&self) -> usize {
        self.marks.strokes.len() + self.marks.faces.len()
    }

    /// Adds a line. Its ends are in mm, and its `width` is in points on the screen.
    pub fn line(&mut self, ends: [DVec3; 2], color: Rgba, width: f32) {
        self.bounds = self.bounds.with(ends[0]).with(ends[1]);
        self.marks.strokes.push(Stroke {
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
        self.marks.faces.push([0, 1, 2].map(|corner| FaceVertex {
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
        let mut levels = vec![MarkLists::new(&self.marks)];
        // These are the marks of findings, which are always on show and are drawn twice.
        if depth.shows_through() {
            levels.extend(self.marks.rough_levels().iter().map(MarkLists::new));
        }
        ByIdentity::new(Overlay {
            space: self.space,
            bounds: self.bounds,
            depth,
            ramp,
            levels,
        })
    }
}
