//! The colours that tell bodies apart: a project's own filaments, or else quiet tints.

use super::{Rgba, Style};
use meshloupe_core::model::Model;

/// After the first body, which keeps the part's neutral colour. Pale, so that no finding is taken for one.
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
    /// Where a section cuts it.
    pub cap: Rgba,
}

impl BodyColor {
    const fn of_hex(surface: u32, cap: u32) -> Self {
        Self {
            surface: (surface << 8 | 255).to_be_bytes(),
            cap: (cap << 8 | 255).to_be_bytes(),
        }
    }

    /// Black and white would show no shading, so both are brought in a little.
    pub(super) fn of_filament([r, g, b, _]: Rgba) -> Self {
        let mapped = |low: f32, high: f32| {
            let [r, g, b] =
                [r, g, b].map(|channel| (low + (high - low) * f32::from(channel) / 255.0) as u8);
            [r, g, b, 255]
        };
        Self {
            surface: mapped(52.0, 235.0),
            cap: mapped(100.0, 250.0),
        }
    }

    fn tint(body: usize) -> Option<Self> {
        (body % (TINTS.len() + 1))
            .checked_sub(1)
            .map(|index| TINTS[index])
    }
}

/// `None` for a colour is the part's neutral one.
#[derive(Default)]
pub struct BodyColors {
    of_placement: Vec<Option<BodyColor>>,
    /// For each shape of several tinted bodies, the number of its first.
    first_bodies: Vec<Option<usize>>,
    pub(super) shows_filaments: bool,
}

impl BodyColors {
    pub(super) fn new(model: &Model, style: Style) -> Self {
        // One filament tells nothing apart, and a slicer's default orange would pass for a finding.
        if (style.body_colors && model.is_multicolor())
            || (style.file_colors && model.has_filaments() && !model.scene().has_colors())
        {
            let filament = |index| model.filament_of(index).map(BodyColor::of_filament);
            let of_placement = (0..model.placements().len()).map(filament).collect();
            return Self {
                of_placement,
                first_bodies: Vec::new(),
                shows_filaments: true,
            };
        }
        if !style.body_colors {
            return Self::default();
        }
        let (mut firsts, mut count) = (vec![None; model.shapes().len()], 0);
        for (_, placement) in model.counted() {
            if firsts[placement.shape].is_none() {
                firsts[placement.shape] = Some(count);
                count += model.shapes()[placement.shape].solid_count();
            }
        }
        let has_several = |(first, shape): (
            &Option<usize>,
            &std::sync::Arc<meshloupe_core::shape::Shape>,
        )| { first.filter(|_| shape.solid_count() > 1) };
        Self {
            of_placement: model
                .placements()
                .iter()
                .map(|placement| BodyColor::tint(firsts[placement.shape]?))
                .collect(),
            first_bodies: firsts.iter().zip(model.shapes()).map(has_several).collect(),
            shows_filaments: false,
        }
    }

    pub(super) fn of_placement(&self, placement: usize) -> Option<BodyColor> {
        *self.of_placement.get(placement)?
    }

    pub(super) fn has_several_in(&self, shape: usize) -> bool {
        matches!(self.first_bodies.get(shape), Some(Some(_)))
    }

    /// `None` too for a shape that has only one body, which its placements colour.
    pub(super) fn within_shape(
        &self,
        model: &Model,
        shape: usize,
        triangle: u32,
    ) -> Option<BodyColor> {
        let number = (*self.first_bodies.get(shape)?)? + model.shapes()[shape].solid_of(triangle);
        // Within one mesh, the neutral colour would be taken for its first body's.
        BodyColor::tint(number).or_else(|| {
            self.first_bodies[shape]
                .filter(|&first| BodyColor::tint(first).is_some())
                .map(|_| TINTS[number % TINTS.len()])
        })
    }

    pub fn of_triangle(&self, model: &Model, placement: usize, triangle: u32) -> Option<BodyColor> {
        self.within_shape(model, model.placements()[placement].shape, triangle)
            .or(self.of_placement(placement))
    }

    /// Each one that may be in use, once.
    pub fn all(&self) -> std::collections::BTreeSet<BodyColor> {
        let tints = self
            .first_bodies
            .iter()
            .any(Option::is_some)
            .then_some(TINTS);
        self.of_placement
            .iter()
            .flatten()
            .copied()
            .chain(tints.into_iter().flatten())
            .collect()
    }
}
