//! All that one picture depends on. An equal frame is not drawn again.

use super::{Camera, Drawing, Overlay, Rgba};
use crate::shared::Shared;
use glam::{DVec3, DVec4};
use meshloupe_core::Model;
use meshloupe_core::section::Plane;
use std::collections::BTreeSet;

#[derive(Clone, PartialEq)]
pub struct Frame {
    pub camera: Camera,
    pub colors: Colors,
    pub solid: Layer,
    /// Drawn as glass, where it stands out of the solid.
    pub ghost: Option<Layer>,
    pub overlays: Vec<Shared<Overlay>>,
    pub cut: Option<Cut>,
    /// Shades faces by how far they lean, against this limit.
    pub overhang_degrees: Option<f64>,
    pub quality: Quality,
}

#[derive(Clone, PartialEq)]
pub struct Layer {
    pub model: Shared<Model>,
    pub drawing: Shared<Drawing>,
    /// Parts, as in [`Model::parts`].
    pub hidden: Shared<BTreeSet<usize>>,
    pub selected: Option<usize>,
    /// Whether the checks have shown that no back face can be seen from outside.
    pub is_airtight: bool,
}

impl Layer {
    pub fn new(model: Shared<Model>, drawing: Shared<Drawing>) -> Self {
        Self { model, drawing, hidden: Shared::default(), selected: None, is_airtight: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    pub antialiased: bool,
    /// Rough meshes are drawn to stay under this many triangles.
    pub triangle_budget: Option<usize>,
    pub culled: bool,
}

impl Quality {
    pub const BEST: Self = Self { antialiased: true, triangle_budget: None, culled: true };
}

/// A section's plane, and which side of it stays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub plane: Plane,
    pub keeps_high_side: bool,
}

impl Cut {
    /// Positive on the side that stays.
    pub fn equation(&self) -> DVec4 {
        DVec3::AXES[self.plane.axis].extend(-self.plane.position_mm)
            * if self.keeps_high_side { 1.0 } else { -1.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp {
    pub colors: [Rgba; 5],
    pub span: [f32; 2],
    /// Whether all below the second colour gets the first, so that a limit shows as an edge.
    pub has_step: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colors {
    pub background: Rgba,
    pub part: Rgba,
    pub back_face: Rgba,
    pub outline: Rgba,
    pub ghost: Rgba,
    /// For what is not printed, by [`meshloupe_core::scene::Role`].
    pub helpers: [Rgba; 5],
    /// On the bed; at the limit; unused; just past it; flat.
    pub overhang: [Rgba; 5],
}
