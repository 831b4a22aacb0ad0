//! Which objects the Orient and Cut tabs act on: the selected one, or all that are shown.

use super::tool::ToolContext;
use crate::support::pose_wording;
use crate::ui::actions::Action;
use crate::ui::widgets::{Choice, choice_list};
use egui::Ui;
use meshloupe_core::geometry::Bounds;

#[derive(Default)]
pub struct ObjectChoice {
    /// The printed parts of each object that is not hidden.
    shown: Vec<Vec<usize>>,
    /// The index among those of the object whose part is selected.
    selected: Option<usize>,
    has_several: bool,
}

impl ObjectChoice {
    pub fn of(context: ToolContext) -> Self {
        let model = &context.snapshot.model;
        let mut shown = model.objects();
        let has_several = shown.len() > 1;
        let is_shown = |parts: &Vec<usize>| {
            parts
                .iter()
                .any(|part| !context.parts.hidden.contains(part))
        };
        if has_several && shown.iter().any(is_shown) {
            shown.retain(is_shown);
        }
        let object = context
            .parts
            .selected
            .filter(|_| has_several)
            .map(|part| model.object_of(part));
        let selected = shown
            .iter()
            .position(|parts| Some(model.object_of(parts[0])) == object);
        Self {
            shown,
            selected,
            has_several,
        }
    }

    /// Returns the printed parts of each object that is acted on.
    pub fn objects(&self) -> &[Vec<usize>] {
        match self.selected {
            Some(index) => &self.shown[index..=index],
            None => &self.shown,
        }
    }

    /// Returns whether it is every object of the model.
    pub fn is_everything(&self, context: ToolContext) -> bool {
        !self.has_several || self.objects().len() == context.snapshot.model.objects().len()
    }

    pub fn bounds(&self, context: ToolContext) -> Bounds {
        let placements = context.snapshot.model.placements();
        self.objects()
            .iter()
            .flatten()
            .map(|&part| placements[part].bounds)
            .collect()
    }

    /// Shows a selector of the objects, if there are several. A click on one in the view chooses it too.
    pub fn selector(
        &self,
        ui: &mut Ui,
        name: &str,
        context: ToolContext,
        actions: &mut Vec<Action>,
    ) {
        if self.shown.len() < 2 {
            return;
        }
        let all: Vec<Option<usize>> = std::iter::once(None)
            .chain((0..self.shown.len()).map(Some))
            .collect();
        let name_of = |index: Option<usize>| match index {
            Some(index) => pose_wording::object_name(&context.snapshot.model, self.shown[index][0]),
            None => format!("All {} objects", self.shown.len()),
        };
        let choices = || {
            all.iter()
                .map(|&index| Choice::new(name_of(index), index == self.selected))
                .collect()
        };
        if let Some(chosen) = choice_list(ui, name, name_of(self.selected), choices) {
            actions.push(Action::SelectPart(
                all[chosen].map(|index| self.shown[index][0]),
            ));
        }
    }
}
