//! All that one picture depends on. An equal frame is not drawn again.

use super::{Camera, Overlay, RenderMeshes, Rgba};
use crate::support::ByIdentity;
use glam::{DVec3, DVec4};
use meshloupe_core::model::Model;
use meshloupe_core::scene::Role;
use meshloupe_core::slice::Plane;
use std::collections::BTreeSet;

#[derive(Clone, PartialEq)]
pub struct Frame {
    pub camera: Camera,
    pub colors: Colors,
    pub solid: ModelPass,
    /// Drawn as glass, where it stands out of the solid.
    pub ghost: Option<ModelPass>,
    pub overlays: Vec<ByIdentity<Overlay>>,
    pub cut: Option<Cut>,
    /// Fades the part, and shows the marks that it hides.
    pub is_see_through: bool,
    /// Shades faces by how far they lean, against the printer's `overhang_descent`.
    pub overhang_descent: Option<f64>,
    pub quality: Quality,
}

/// One model in a frame.
#[derive(Clone, PartialEq)]
pub struct ModelPass {
    pub model: ByIdentity<Model>,
    pub meshes: ByIdentity<RenderMeshes>,
    /// Parts, as in [`Model::parts`].
    pub hidden: ByIdentity<BTreeSet<usize>>,
    pub selected: Option<usize>,
    /// Whether the checks have shown that no back face can be seen from outside.
    pub is_airtight: bool,
}

impl ModelPass {
    pub fn new(model: ByIdentity<Model>, meshes: ByIdentity<RenderMeshes>) -> Self {
        Self {
            model,
            meshes,
            hidden: ByIdentity::default(),
            selected: None,
            is_airtight: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quality {
    /// With smooth edges, feature lines, ambient occlusion and a shadow.
    pub is_refined: bool,
    /// Rough meshes are drawn to stay under this many triangles.
    pub triangle_budget: Option<usize>,
    pub culled: bool,
}

impl Quality {
    pub const BEST: Self = Self {
        is_refined: true,
        triangle_budget: None,
        culled: true,
    };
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

    /// On the bed; at the limit; unused; just past it; flat.
    pub overhang: [Rgba; 5],
}

/// For what is not printed. These are drawn as glass, which reads alike in both themes.
pub(super) fn helper_color(role: Role) -> Rgba {
    let rgb: u32 = match role {
        Role::Printed => 0x9aa3b0,
        Role::Negative => 0xe8705f,
        Role::Modifier => 0xe6c84f,
        Role::SupportBlocker => 0xd87bc0,
        Role::SupportEnforcer => 0x5fa8ec,
    };
    (rgb << 8 | 255).to_be_bytes()
}
