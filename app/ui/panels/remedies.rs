//! The buttons that do what a finding's remedy says, where geometry alone can. The verdict's card and the finding's
//! details both show them.

use crate::state::Snapshot;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::widgets::{NumberField, primary_button};
use egui::Ui;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Finding, Kind, Place};
use meshloupe_core::edit::{BaseCut, Edit};
use meshloupe_core::orient::CutGoal;

/// The diameter that resin makers' guides advise for a drain.
const USUAL_DRAIN_MM: f64 = 3.0;
/// A cup that holds less than this is mostly a fold of the surface, which a tilt cures and a drain would spoil.
const SMALL_CUP_MM3: f64 = 1000.0;
/// Only air passes through its vent, so that can be this narrow.
const SMALL_VENT_MM: f64 = 1.0;
/// A cut of up to this fraction of the height is offered before a turn, since it is hardly seen.
const SLIGHT_CUT_FRACTION: f64 = 0.05;
/// A floating body is a crumb if it is under this fraction of the model's size.
const CRUMB_FRACTION: f64 = 0.2;

/// How much more must be cut off an object's base to reach a goal.
#[derive(Clone, Copy, PartialEq)]
pub struct LeastCut {
    /// One of the object's printed parts.
    pub placement: usize,
    pub goal: CutGoal,
    pub more_mm: f64,
}

impl LeastCut {
    /// Returns the cut that the recipe then has for that object.
    pub fn in_all(self, snapshot: &Snapshot) -> BaseCut {
        let model = &snapshot.model;
        let object = (model.objects().len() > 1).then(|| model.object_of(self.placement));
        let mm = snapshot.recipe.base_cut(object).mm + self.more_mm;
        BaseCut {
            object,
            mm: (mm * 1e6).round() / 1e6,
        }
    }
}

/// A row of buttons, of which the first is the one that the user most likely wants.
pub struct Steps<'a> {
    pub ui: &'a mut Ui,
    pub actions: &'a mut Vec<Action>,
    /// The number of buttons so far.
    pub count: usize,
}

impl Steps<'_> {
    pub fn offer(&mut self, text: &str, actions: impl IntoIterator<Item = Action>) {
        self.count += 1;
        let button = if self.count == 1 {
            primary_button(self.ui, text)
        } else {
            self.ui.button(text)
        };
        if button.clicked() {
            self.actions.extend(actions);
        }
    }
}

/// What the remedies go by.
#[derive(Clone, Copy)]
pub struct Remedies<'a> {
    pub snapshot: &'a Snapshot,
    pub least_cut: Option<LeastCut>,
}

impl Remedies<'_> {
    /// Offers whatever would mend a finding's place with this index, which may be nothing.
    pub fn offer(&self, steps: &mut Steps, finding: &Finding, index: usize) {
        let Some(place) = finding.places.get(index) else {
            return;
        };
        let kind = finding.kind;
        match kind {
            Kind::TooLarge => {
                self.turning(steps, place);
                steps.offer("Scale it to fit", [Command::FitPrinter.into()]);
            }
            Kind::PoorBedContact => self.cutting(steps, place, CutGoal::Stands),
            Kind::Unsupported => self.cutting(steps, place, CutGoal::NeedsNoSupports),
            Kind::TrappedResin | Kind::SmallDrains => {
                drilling(steps, "Drill a drain", USUAL_DRAIN_MM, kind, index)
            }
            Kind::SuctionCups if place.volume_mm3().is_some_and(|mm3| mm3 < SMALL_CUP_MM3) => {
                self.turning(steps, place);
                drilling(steps, "Drill a vent", SMALL_VENT_MM, kind, index);
            }
            Kind::SuctionCups => drilling(steps, "Drill a vent", USUAL_DRAIN_MM, kind, index),
            Kind::StrayShells => dropping(steps, finding, index),
            Kind::FloatingParts if self.is_crumb(place) => dropping(steps, finding, index),
            _ if self.needs_a_solid(finding) => {
                steps.offer("Make it solid", [Command::MakeSolid.into()])
            }
            _ if finding.is_repairable() && self.snapshot.recipe.repair().is_none() => {
                steps.offer("Repair it", [Command::Repair.into()])
            }
            _ => {}
        }
    }

    /// Offers the Orient tab, with the place's object chosen if there are several.
    fn turning(&self, steps: &mut Steps, place: &Place) {
        let has_several = self
            .snapshot
            .report
            .as_ref()
            .is_some_and(|report| !report.objects.is_empty());
        let select = has_several.then(|| Action::SelectPart(Some(place.placement())));
        steps.offer(
            "Find the best way up",
            select.into_iter().chain([Action::OpenTab(Tab::Orient)]),
        );
    }

    /// Offers the least cut that reaches a goal, and a turn.
    fn cutting(&self, steps: &mut Steps, place: &Place, goal: CutGoal) {
        let model = &self.snapshot.model;
        let is_of_place = |cut: &LeastCut| {
            cut.goal == goal && model.object_of(cut.placement) == model.object_of(place.placement())
        };
        let Some(least) = self.least_cut.filter(is_of_place) else {
            return self.turning(steps, place);
        };
        // A resin part is raised on supports, so it need not lose its base.
        let is_slight = least.more_mm <= SLIGHT_CUT_FRACTION * model.bounds().size().z
            && self.snapshot.printer.nozzle_mm.is_some();
        if !is_slight {
            self.turning(steps, place);
        }
        let cut = least.in_all(self.snapshot);
        let text = format!("Cut {} off the base", readable::length(cut.mm));
        steps.offer(
            &text,
            [Action::Edit(Edit::CutBase(cut)), Action::OpenTab(Tab::Cut)],
        );
        if is_slight {
            self.turning(steps, place);
        }
    }

    fn is_crumb(&self, place: &Place) -> bool {
        let bounds = self.snapshot.model.bounds();
        let max_size = CRUMB_FRACTION * bounds.diagonal();
        place.bounds.diagonal() < max_size
            && place
                .volume_mm3()
                .is_some_and(|volume| volume.cbrt() < max_size)
    }

    /// Returns whether a finding is a surface with no thickness, or a fault that a plain repair has left.
    fn needs_a_solid(&self, finding: &Finding) -> bool {
        let is_sheet =
            |place: &Place| place.kind == Kind::LostFeatures && place.thickness_mm() == Some(0.0);
        let is_flat =
            finding.kind == Kind::NoVolume || finding.places.first().is_some_and(is_sheet);
        match self.snapshot.recipe.repair() {
            Some(repair) => repair.solid_wall_mm.is_none() && (is_flat || finding.is_repairable()),
            None => is_flat,
        }
    }
}

fn drilling(steps: &mut Steps, text: &str, usual_mm: f64, kind: Kind, index: usize) {
    let field = NumberField {
        name: "Diameter of the hole",
        value: usual_mm,
        suffix: " mm wide",
        range: 0.5..=50.0,
    };
    let diameter_mm = field.remembered(steps.ui);
    steps.offer(
        text,
        [Action::Drill {
            kind,
            index,
            diameter_mm,
        }],
    );
    field.show_for_button(steps.ui);
}

fn dropping(steps: &mut Steps, finding: &Finding, index: usize) {
    let kind = finding.kind;
    steps.offer(
        "Drop it",
        [Action::DropCrumbs {
            kind,
            places: index..index + 1,
        }],
    );
    // Specks are all tiny, but each floating body needs a look.
    let count = finding.places.len();
    if kind == Kind::StrayShells && count > 1 {
        let text = format!("Drop all {}", readable::count(count));
        steps.offer(
            &text,
            [Action::DropCrumbs {
                kind,
                places: 0..count,
            }],
        );
    }
}
