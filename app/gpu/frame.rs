//! All that one picture depends on. A frame that equals the view's last one is not drawn again.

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
    /// A second model, which is drawn as glass where it stands out of the solid.
    pub ghost: Option<ModelPass>,
    pub overlays: Vec<ByIdentity<Overlay>>,
    pub cut: Option<Cut>,
    /// Whether the model is faded, to show the marks that it hides.
    pub is_see_through: bool,
    /// The sine of the printer's overhang limit, if undersides are to be coloured by how far they lean.
    pub overhang_descent: Option<f64>,
    pub quality: Quality,
}

/// One model in a frame.
#[derive(Clone, PartialEq)]
pub struct ModelPass {
    pub model: ByIdentity<Model>,
    pub meshes: ByIdentity<RenderMeshes>,
    /// The hidden parts. They and the selected one are numbered as in [`Model::parts`].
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
    /// Whether the picture gets smooth edges, feature lines, ambient occlusion and a shadow.
    pub is_refined: bool,
    /// Simplified ("rough") meshes are drawn where that helps to stay under this many triangles.
    pub triangle_budget: Option<usize>,
    /// Whether triangles that cannot be seen are left out.
    pub is_culled: bool,
}

impl Quality {
    pub const BEST: Self = Self {
        is_refined: true,
        triangle_budget: None,
        is_culled: true,
    };
}

/// A section's plane, and which side of it stays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub plane: Plane,
    pub keeps_high_side: bool,
}

impl Cut {
    /// Returns the plane's equation, which is positive on the side that stays.
    pub fn equation(&self) -> DVec4 {
        DVec3::AXES[self.plane.axis].extend(-self.plane.position_mm)
            * if self.keeps_high_side { 1.0 } else { -1.0 }
    }
}

/// A scale of evenly spaced colours for the values of a heat map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp {
    pub colors: [Rgba; 5],
    /// The values that get the first and the last colour.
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
    /// The colours of an underside that is: on the bed (0), at the limit (1), just past it (3), and flat (4).
    /// Entry 2 is unused, and only gives the array the length of a [`Ramp`].
    pub overhang: [Rgba; 5],
}

/// Returns the colour of a volume that is not printed. Those are drawn as glass, which reads alike
/// in both themes.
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
