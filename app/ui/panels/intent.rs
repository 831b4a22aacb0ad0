//! The switches that say what the part is meant to be.

use crate::state::Snapshot;
use crate::ui::actions::Action;
use crate::ui::widgets::{NumberField, property};
use egui::Ui;

/// Shows the two switches. The number of bodies starts as the present one.
pub fn show(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
    let before = snapshot.preferences.intent();
    let counted = snapshot
        .report
        .as_ref()
        .and_then(|report| report.body_count());
    let count = before.bodies.or(counted).unwrap_or(1).max(1);
    let mut intent = before;
    property(ui, "Require", |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.checkbox(&mut intent.no_supports, "no supports")
            .on_hover_text("Fail any save that needs supports");
        ui.add_space(2.0);
        ui.label(if count == 1 { "body" } else { "bodies" });
        let field = NumberField {
            name: "Number of bodies",
            value: count as f64,
            suffix: "",
            range: 1.0..=1e6,
        };
        let typed = ui.scope(|ui| {
            ui.spacing_mut().interact_size.x = 22.0;
            field.show(ui)
        });
        let mut is_required = intent.bodies.is_some();
        let switch = ui
            .add(egui::Checkbox::without_text(&mut is_required))
            .accessible_name("Require this many bodies");
        switch
            .on_hover_text("Fail any save that has another number of bodies, as a fused hinge has");
        intent.bodies = typed
            .inner
            .map(|number| number.round() as usize)
            .or(is_required.then_some(count));
    });
    if intent != before {
        actions.push(Action::SetIntent(intent));
    }
}
