//! The card that asks how tall a model should be, when its own size cannot be the one to print.

use super::remedies::Steps;
use super::size;
use crate::state::Snapshot;
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::widgets::{NumberField, card, hint};
use egui::{RichText, Ui};
use meshloupe_core::base::{Unit, Up, readable};
use meshloupe_core::check::Kind;
use meshloupe_core::edit::{Edit, Scale};
use meshloupe_core::geometry::Bounds;
use std::ops::Range;

/// The longest sides that are believed, in mm. A smaller part is a few lines wide, and hardly a printer takes a larger.
const BELIEVABLE_MM: Range<f64> = 5.0..1000.0;
/// The height that is offered, which is that of a large miniature.
const USUAL_HEIGHT_MM: f64 = 60.0;
/// A model stands on a plane through the origin if its lowest point is within this fraction of its size of that.
const STANDING_FRACTION: f64 = 0.03;

pub struct SizeQuestion<'a> {
    snapshot: &'a Snapshot,
}

impl<'a> SizeQuestion<'a> {
    /// Returns the question, unless the size is believable or the user has set it.
    pub fn of(snapshot: &'a Snapshot) -> Option<Self> {
        let question = Self { snapshot };
        let recipe = &snapshot.recipe;
        if recipe.scale().is_some()
            || recipe.options.unit.is_some()
            || snapshot.model.bounds().size().z == 0.0
        {
            return None;
        }
        // A project is as large as its plates lie apart, so each part is judged by itself.
        let longest_mm = match snapshot.model.scene().slicer_family() {
            Some(_) => snapshot
                .parts
                .iter()
                .map(|part| part.bounds.size().max_element())
                .fold(0.0, f64::max),
            None => snapshot.model.bounds().size().max_element(),
        };
        let bed_mm = snapshot
            .printer
            .build_volume_mm
            .map_or(0.0, |volume| volume.max_element());
        let is_believable =
            (BELIEVABLE_MM.start..BELIEVABLE_MM.end.max(bed_mm)).contains(&longest_mm);
        (!is_believable || question.likely_unit().is_some()).then_some(question)
    }

    /// Returns whether a finding of this kind is likely to go away with the right size.
    pub fn explains(kind: Kind) -> bool {
        matches!(
            kind,
            Kind::TooLarge
                | Kind::NoLayers
                | Kind::SuspectUnit
                | Kind::LostFeatures
                | Kind::ThinWalls
        )
    }

    fn likely_unit(&self) -> Option<Unit> {
        let finding = self.snapshot.report.as_ref()?.finding(Kind::SuspectUnit)?;
        finding.places.first()?.likely_unit()
    }

    /// Returns whether it was modelled with Y up, going by the plane that it stands on.
    fn lies_on_its_back(&self) -> bool {
        let Snapshot {
            recipe,
            model,
            source,
            ..
        } = self.snapshot;
        let Bounds { min, max } = model.bounds();
        let stands_on = (min.abs()).cmple(STANDING_FRACTION * (max - min));
        let is_as_read = recipe.options.up.is_none() && !recipe.is_turned();
        is_as_read && recipe.options.for_scene(source).1 == Up::Z && stands_on.y && !stands_on.z
    }

    pub fn show(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let palette = Palette::of(ui);
        card(ui, palette.tinted(palette.accent), |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            ui.label(RichText::new("How tall should it be?").font(theme::bold(14.0)));
            let size = readable::size(self.snapshot.model.bounds().size());
            hint(ui, format!("The file makes it {size}."));
            if self.lies_on_its_back() {
                ui.label("It lies on its back.");
            }
            ui.horizontal_wrapped(|ui| {
                self.answers(&mut Steps {
                    ui,
                    actions,
                    count: 0,
                })
            });
        });
    }

    fn answers(&self, steps: &mut Steps) {
        let field = NumberField {
            name: "Height to print",
            value: USUAL_HEIGHT_MM,
            suffix: " mm",
            range: size::SIDES_MM,
        };
        let is_entered = field.show_for_button(steps.ui);
        let height_mm = field.remembered(steps.ui);
        let bounds = self.snapshot.model.bounds();
        let as_it_lies = size::with_side(self.snapshot, bounds, 2, height_mm);
        let (text, answer, other) = if self.lies_on_its_back() {
            let scale = Edit::Scale(Scale::By(height_mm / bounds.size().y));
            let stood = size::with_up_axis(self.snapshot, Up::Y).with(scale);
            (
                "Stand it up and scale it",
                Action::Revise(stood),
                Some(as_it_lies),
            )
        } else {
            ("Scale it", as_it_lies, None)
        };
        if is_entered {
            steps.actions.push(answer);
        } else {
            steps.offer(text, [answer]);
        }
        if let Some(as_it_lies) = other {
            steps.offer("Scale it as it lies", [as_it_lies]);
        }
        steps.offer("Keep its size", [Action::KeepSize]);
        if let Some(unit) = self.likely_unit() {
            let mut recipe = self.snapshot.recipe.clone();
            recipe.options.unit = Some(unit);
            steps.offer(
                &format!("Read as {}", unit.plural()),
                [Action::Revise(recipe)],
            );
        }
    }
}
