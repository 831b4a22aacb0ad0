//! The colours that tell bodies apart: a project's own filaments, or else quiet tints.

use super::{Rgba, Style};
use meshloupe_core::mesh::TriangleId;
use meshloupe_core::model::Model;
use std::collections::BTreeSet;

/// The colours of the bodies after the first, which keeps the neutral colour. They are pale, so
/// that none is taken for a finding.
const TINTS: [BodyColor; 5] = [
    BodyColor::of_hex(0xaecbc3, 0x4fae94),
    BodyColor::of_hex(0xcabfd8, 0x9a7fd1),
    BodyColor::of_hex(0xadc4de, 0x45b3d1),
    BodyColor::of_hex(0xd0c8b6, 0xc0a674),
    BodyColor::of_hex(0xd2bfbd, 0xc98080),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BodyColor {
    pub surface: Rgba,
    /// The colour of the face where a section cuts the body.
    pub cap: Rgba,
}

impl BodyColor {
    const fn of_hex(surface: u32, cap: u32) -> Self {
        Self {
            surface: (surface << 8 | 255).to_be_bytes(),
            cap: (cap << 8 | 255).to_be_bytes(),
        }
    }

    /// Returns a filament's colours. Black and white would show no shading, so each channel's range is narrowed.
    pub(super) fn of_filament(color: Rgba) -> Self {
        Self {
            surface: narrowed(color, 52.0, 235.0),
            cap: narrowed(color, 100.0, 250.0),
        }
    }

    /// Returns the colour of the body with this number. The neutral colour, `None`, and the tints
    /// take turns.
    fn tint(body: usize) -> Option<Self> {
        (body % (TINTS.len() + 1))
            .checked_sub(1)
            .map(|index| TINTS[index])
    }
}

/// Maps each channel from the range of a byte to `low..=high`.
fn narrowed([r, g, b, _]: Rgba, low: f32, high: f32) -> Rgba {
    let [r, g, b] =
        [r, g, b].map(|channel| (low + (high - low) * f32::from(channel) / 255.0) as u8);
    [r, g, b, 255]
}

/// The colours of a model's bodies. A colour of `None` stands for the theme's neutral one.
#[derive(Default)]
pub struct BodyColors {
    of_placement: Vec<Option<BodyColor>>,
    /// For each shape, the number of its first body in the whole model. It is `None` unless the shape has several
    /// tinted bodies.
    first_bodies: Vec<Option<usize>>,
    pub(super) shows_filaments: bool,
}

impl BodyColors {
    pub(super) fn new(model: &Model, style: Style) -> Self {
        // One filament tells nothing apart, and a slicer's default orange would pass for a finding.
        // So a lone filament shows only when the file's colours are asked for, and the file has no others.
        let shows_filaments = (style.body_colors && model.is_multicolor())
            || (style.file_colors && model.has_filaments() && !model.scene().has_colors());
        if shows_filaments {
            Self::of_filaments(model)
        } else if style.body_colors {
            Self::of_tints(model)
        } else {
            Self::default()
        }
    }

    fn of_filaments(model: &Model) -> Self {
        let filament = |index| model.filament_of(index).map(BodyColor::of_filament);
        Self {
            of_placement: (0..model.placements().len()).map(filament).collect(),
            first_bodies: Vec::new(),
            shows_filaments: true,
        }
    }

    /// Numbers the printed bodies shape by shape, so that all placements of a shape look alike.
    fn of_tints(model: &Model) -> Self {
        let mut first_bodies = vec![None; model.shapes().len()];
        let mut count = 0;
        for (_, placement) in model.counted() {
            if first_bodies[placement.shape].is_none() {
                first_bodies[placement.shape] = Some(count);
                count += model.shapes()[placement.shape].body_count();
            }
        }
        let of_placement = model
            .placements()
            .iter()
            .map(|placement| BodyColor::tint(first_bodies[placement.shape]?))
            .collect();
        // A shape of one body needs no colours of its own, since its placements carry the tint.
        for (first, shape) in first_bodies.iter_mut().zip(model.shapes()) {
            if first.is_some() && shape.body_count() <= 1 {
                *first = None;
            }
        }
        Self {
            of_placement,
            first_bodies,
            shows_filaments: false,
        }
    }

    pub(super) fn of_placement(&self, placement: usize) -> Option<BodyColor> {
        *self.of_placement.get(placement)?
    }

    /// Returns whether the shape has several tinted bodies, so that its triangles need colours.
    pub(super) fn has_several_in(&self, shape: usize) -> bool {
        matches!(self.first_bodies.get(shape), Some(Some(_)))
    }

    /// Returns the tint of a triangle's body. It is `None` too in a shape of only one body, which
    /// its placements colour.
    pub(super) fn within_shape(
        &self,
        model: &Model,
        shape: usize,
        triangle: TriangleId,
    ) -> Option<BodyColor> {
        let first = self.first_bodies.get(shape).copied().flatten()?;
        let number = first + model.shapes()[shape].body_of(triangle);
        match BodyColor::tint(number) {
            // `None` would give it the placement's colour, which is the tint of the first body.
            None if BodyColor::tint(first).is_some() => Some(TINTS[number % TINTS.len()]),
            tint => tint,
        }
    }

    pub fn of_triangle(
        &self,
        model: &Model,
        placement: usize,
        triangle: TriangleId,
    ) -> Option<BodyColor> {
        self.within_shape(model, model.placements()[placement].shape, triangle)
            .or(self.of_placement(placement))
    }

    /// Returns every colour that may be in use.
    pub fn all(&self) -> BTreeSet<BodyColor> {
        let mut colors: BTreeSet<_> = self.of_placement.iter().flatten().copied().collect();
        if self.first_bodies.iter().any(Option::is_some) {
            colors.extend(TINTS);
        }
        colors
    }
}
