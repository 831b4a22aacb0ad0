//! What a slicer's project says about single triangles: painted filaments, supports, seams and fuzzy skin.
//!
//! A brush's paint on one triangle is a *code*: hex digits that describe a tree of subdivisions (see [`paint_tree`]).
//! Each leaf of that tree has a *state*, such as a filament's number, or enforcer or blocker.
//!
//! A *coat* is one kind of paint with its code, and a triangle's *paint* is all of its coats.

use super::{Scene, paint_tree};
use crate::geometry::{Triangle, triangle};
use crate::mesh::PaintUse;
use std::borrow::Cow;

/// The attributes of a `<triangle>` that hold a painted filament, without their XML namespace prefix.
const FILAMENT_ATTRIBUTES: [&str; 2] = ["paint_color", "mmu_segmentation"];
/// Those that hold painted supports.
const SUPPORT_ATTRIBUTES: [&str; 2] = ["paint_supports", "custom_supports"];
/// The state of painted supports that asks for them, and does not block them.
const ENFORCER_STATE: usize = 1;
/// The other attributes that hold the work of a brush.
const OTHER_BRUSH_ATTRIBUTES: [&str; 4] = [
    "paint_seam",
    "paint_fuzzy_skin",
    "custom_seam",
    "fuzzy_skin",
];

/// All that is stored with a triangle besides its corners. Triangles that are alike share one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Paint {
    pub coats: Vec<Coat>,
    /// The triangle's 3MF attributes `[pid, p1, p2, p3]`, as they were written.
    pub property: Option<[u32; 4]>,
}

/// One kind of paint on a triangle.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Coat {
    pub key: CoatKey,
    pub code: String,
}

/// Where a package keeps a kind of paint.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CoatKey {
    /// It is in this attribute of the `<triangle>`.
    Attribute(String),
    /// It is in PrusaSlicer 3's annotation number `entry`, in the list named `list`.
    Annotation { entry: usize, list: String },
}

impl Scene {
    pub(crate) fn has_painted_filaments(&self) -> bool {
        self.paints
            .iter()
            .any(|paint| paint.filament_coat().is_some())
    }
}

impl Paint {
    /// Returns the coat that says which filament to print with.
    pub fn filament_coat(&self) -> Option<&Coat> {
        self.coats
            .iter()
            .find(|coat| coat.is_attribute_among(&FILAMENT_ATTRIBUTES))
    }

    /// Returns whether any of it asks for supports.
    pub fn enforces_supports(&self) -> bool {
        let coats = self.coats.iter().filter(|coat| coat.is_for_supports());
        let mut leaves = coats.flat_map(|coat| paint_tree::leaves(&coat.code, Triangle::default()));
        leaves.any(|leaf| leaf.state == ENFORCER_STATE)
    }
}

impl Coat {
    fn is_for_supports(&self) -> bool {
        match &self.key {
            CoatKey::Annotation { list, .. } => list.starts_with("support"),
            CoatKey::Attribute(_) => self.is_attribute_among(&SUPPORT_ATTRIBUTES),
        }
    }

    /// Returns whether a brush made it. The code of any other attribute has no known meaning, and is only copied.
    pub fn is_brushed(&self) -> bool {
        matches!(self.key, CoatKey::Annotation { .. })
            || self.is_attribute_among(&FILAMENT_ATTRIBUTES)
            || self.is_attribute_among(&SUPPORT_ATTRIBUTES)
            || self.is_attribute_among(&OTHER_BRUSH_ATTRIBUTES)
    }

    fn is_attribute_among(&self, names: &[&str]) -> bool {
        let CoatKey::Attribute(name) = &self.key else {
            return false;
        };
        names.contains(&name.rsplit(':').next().unwrap_or(name))
    }

    /// Returns the state of the whole painted triangle, or `None` if the code subdivides it.
    pub fn whole_state(&self) -> Option<usize> {
        paint_tree::whole_state(&self.code)
    }

    /// Returns its code for a triangle with these `points`, which an edit may have reversed, cut or added.
    /// `paint_use` says where that triangle lies on the painted one, in barycentric coordinates.
    pub fn code_on(&self, paint_use: PaintUse, points: Triangle) -> Cow<'_, str> {
        if paint_use.is_as_painted() || !self.is_brushed() || self.whole_state().is_some() {
            return Cow::Borrowed(&self.code);
        }
        let corners = paint_use
            .corners
            .map(|corner| corner.as_dvec2().extend(0.0));
        Cow::Owned(paint_tree::redrawn(
            &self.code,
            corners,
            triangle::longest_squared(points).sqrt(),
        ))
    }

    /// Divides a triangle into leaves that have one state each. The arguments are those of [`Self::code_on`].
    pub fn leaves_on(&self, paint_use: PaintUse, points: Triangle) -> Vec<paint_tree::Leaf> {
        paint_tree::leaves(&self.code_on(paint_use, points), points)
    }
}
