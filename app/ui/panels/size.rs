//! The bounding box, what the file's numbers are taken to mean, and the amounts that follow from
//! it.

use crate::state::Snapshot;
use crate::support::wording;
use crate::theme;
use crate::ui::actions::Action;
use crate::ui::widgets::{fact, heading_text, hint, property};
use egui::{RichText, Ui};
use glam::DVec3;
use meshloupe_core::base::{Unit, Up, readable};
use meshloupe_core::check::Report;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::scene::Options;

/// Shows the size of the model, or of the chosen plate, and how the file's numbers are read.
pub fn headline(
    ui: &mut Ui,
    snapshot: &Snapshot,
    plate: Option<Bounds>,
    actions: &mut Vec<Action>,
) {
    let size = plate.unwrap_or(snapshot.model.bounds()).size();
    ui.add_space(4.0);
    ui.label(RichText::new(readable::size(size)).font(theme::bold(15.0)));
    if let Some(report) = snapshot.final_report() {
        material_used(ui, report, plate.is_some());
    }
    let name = if snapshot.source.unit().is_some() {
        "File's unit"
    } else {
        "Read as"
    };
    property(ui, name, |ui| {
        up_axis_buttons(ui, snapshot, actions);
        unit_selector(ui, snapshot, size, actions);
    });
}

/// Shows what the print takes. That is a total of all plates, whichever is shown.
fn material_used(ui: &mut Ui, report: &Report, is_one_plate_shown: bool) {
    let Some(amount) = wording::material_used(report) else {
        return;
    };
    ui.add(egui::Label::new(amount).wrap())
        .on_hover_text("An estimate, without supports or a brim");
    if is_one_plate_shown {
        hint(ui, "That is for all plates together.");
    }
}

fn up_axis_buttons(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
    let (_, up) = snapshot.recipe.options.for_scene(&snapshot.source);
    for (axis, name) in [(Up::Y, "Y up"), (Up::Z, "Z up")] {
        let button = ui.selectable_label(up == axis, name);
        let tooltip = "Which of the file's axes points up";
        if button.on_hover_text(tooltip).clicked() {
            // Any turn was relative to the old up axis, so it is dropped.
            let mut recipe = snapshot.recipe.with_turns([]);
            recipe.options = Options {
                up: Some(axis),
                ..snapshot.recipe.options
            };
            actions.push(Action::Revise(recipe));
        }
    }
}

/// Lists the units, each with the size that the model would have in it.
fn unit_selector(ui: &mut Ui, snapshot: &Snapshot, size: DVec3, actions: &mut Vec<Action>) {
    let (default_unit, _) = Options::default().for_scene(&snapshot.source);
    let (unit, _) = snapshot.recipe.options.for_scene(&snapshot.source);
    egui::ComboBox::from_id_salt("unit")
        .width(64.0)
        .selected_text(unit.name())
        .show_ui(ui, |ui| {
            for other in Unit::ALL {
                let would_be = readable::size(size * other.mm() / unit.mm());
                let item = egui::Button::selectable(other == unit, other.name())
                    .shortcut_text(would_be)
                    .wrap_mode(egui::TextWrapMode::Extend);
                if ui.add(item).clicked() {
                    let mut recipe = snapshot.recipe.clone();
                    recipe.options.unit = (other != default_unit).then_some(other);
                    actions.push(Action::Revise(recipe));
                }
            }
        });
}

/// Shows the layers, volumes and counts, in a section that starts closed.
pub fn amounts(ui: &mut Ui, report: &Report) {
    ui.add_space(6.0);
    let title = heading_text("Amounts");
    egui::CollapsingHeader::new(title).show_unindented(ui, |ui| amount_rows(ui, report));
}

fn amount_rows(ui: &mut Ui, report: &Report) {
    let totals = &report.totals;
    if let Some(layers) = totals.layers {
        let count = readable::count(layers.layers);
        let height = wording::layer_height(report);
        fact(ui, "Layers", format!("{count} of {height}"));
        let volume = layers.printed_volume_mm3;
        fact(ui, "Printed volume", readable::volume(volume));
        let name = format!("Solid {}", wording::material_name(report));
        fact(ui, &name, wording::grams(layers.mass_g));
    }
    fact(
        ui,
        "Mesh volume",
        totals
            .volume_mm3
            .map_or("not closed".into(), readable::volume),
    );
    fact(ui, "Area", readable::area(totals.area_mm2));
    fact(ui, "Triangles", readable::count(totals.triangles));
    fact(ui, "Vertices", readable::count(totals.vertices));
    fact(ui, "Shells", readable::count(totals.shells));
}
