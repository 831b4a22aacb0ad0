//! The bounding box, what the file's numbers are taken to mean, and the amounts that follow from
//! it.

use super::survey::Survey;
use crate::state::Snapshot;
use crate::support::wording;
use crate::theme;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::widgets::{NumberField, fact, heading_text, hint, property, run_on_click};
use egui::Ui;
use glam::DVec3;
use meshloupe_core::base::{Unit, Up, readable};
use meshloupe_core::check::Report;
use meshloupe_core::edit::{Edit, Recipe, Scale};
use meshloupe_core::geometry::Bounds;
use meshloupe_core::scene::Options;
use std::ops::RangeInclusive;

/// The sizes that can be typed.
pub(super) const SIDES_MM: RangeInclusive<f64> = 0.01..=100_000.0;
const PERCENTAGES: RangeInclusive<f64> = 1e-4..=1e8;
/// A factor that is this near to one is only rounded.
const ROUNDING: f64 = 1e-9;

/// Shows the size of the model, or of the chosen plate, which can be typed over, and how the file's numbers are read.
pub fn headline(
    ui: &mut Ui,
    snapshot: &Snapshot,
    plate: Option<Bounds>,
    survey: &Survey,
    actions: &mut Vec<Action>,
) {
    let bounds = plate.unwrap_or(snapshot.model.bounds());
    ui.horizontal(|ui| sides(ui, snapshot, bounds, actions));
    if let Some(report) = snapshot.final_report() {
        survey.show_bodies(ui, report, actions);
        material_used(ui, report, plate.is_some());
    }
    property(ui, "Scale", |ui| scale_controls(ui, snapshot, actions));
    property(ui, "Read as", |ui| {
        up_axis_buttons(ui, snapshot, actions);
        unit_selector(ui, snapshot, bounds.size(), actions);
    });
}

fn sides(ui: &mut Ui, snapshot: &Snapshot, bounds: Bounds, actions: &mut Vec<Action>) {
    ui.style_mut().override_font_id = Some(theme::bold(15.0));
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().button_padding.x = 5.0;
    for (axis, name) in ["Width", "Depth", "Height"].into_iter().enumerate() {
        if axis > 0 {
            ui.weak("×");
        }
        let value = bounds.size()[axis];
        let field = NumberField {
            name,
            value,
            suffix: "",
            range: SIDES_MM,
        };
        if let Some(mm) = ui.add_enabled_ui(value > 0.0, |ui| field.show(ui)).inner {
            actions.push(with_side(snapshot, bounds, axis, mm));
        }
    }
    let whole_size = readable::size(bounds.size());
    ui.label("mm")
        .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &whole_size));
}

/// Returns the action that scales the model so that one side of a box round it becomes `mm` long.
pub(super) fn with_side(snapshot: &Snapshot, bounds: Bounds, axis: usize, mm: f64) -> Action {
    // A base cut stays as many mm high, whatever the scale.
    let cut_mm = if axis == 2 {
        snapshot.recipe.base_cut(None).mm
    } else {
        0.0
    };
    let further = (mm + cut_mm) / (bounds.size()[axis] + cut_mm);
    with_factor(snapshot, snapshot.model.scale_factor() * further)
}

fn with_factor(snapshot: &Snapshot, factor: f64) -> Action {
    if (factor - 1.0).abs() < ROUNDING {
        Action::Revise(
            snapshot
                .recipe
                .keeping(|edit| !matches!(edit, Edit::Scale(_))),
        )
    } else {
        Action::Edit(Edit::Scale(Scale::By(factor)))
    }
}

fn scale_controls(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
    let fit = ui.add_enabled(
        snapshot.printer.build_volume_mm.is_some(),
        egui::Button::new("Fit the printer"),
    );
    run_on_click(
        fit.on_disabled_hover_text("Choose a printer first"),
        Command::FitPrinter,
        actions,
    );
    let field = NumberField {
        name: "Percentage",
        value: 100.0 * snapshot.model.scale_factor(),
        suffix: "%",
        range: PERCENTAGES,
    };
    if let Some(percent) = field.show(ui) {
        actions.push(with_factor(snapshot, percent / 100.0));
    }
}

/// Returns the recipe that makes one of the file's axes point up. Any turn or cut was made for the old one, and is
/// dropped.
pub(super) fn with_up_axis(snapshot: &Snapshot, axis: Up) -> Recipe {
    let (_, default_up) = Options::default().for_scene(&snapshot.source);
    let mut recipe = snapshot
        .recipe
        .with_turns([])
        .keeping(|edit| !matches!(edit, Edit::CutBase(_)));
    recipe.options.up = (axis != default_up).then_some(axis);
    recipe
}

/// Shows what the print takes. That is a total of all plates, whichever is shown.
fn material_used(ui: &mut Ui, report: &Report, is_one_plate_shown: bool) {
    let Some(amount) = wording::material_used(report) else {
        return;
    };
    ui.add(egui::Label::new(amount).wrap())
        .on_hover_text("An estimate, without supports or a brim");
    if is_one_plate_shown {
        hint(ui, "These are for all plates together.");
    }
}

fn up_axis_buttons(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
    let (_, up) = snapshot.recipe.options.for_scene(&snapshot.source);
    for (axis, name) in [(Up::Y, "Y up"), (Up::Z, "Z up")] {
        let button = ui.selectable_label(up == axis, name);
        let tooltip = "Which of the file's axes points up";
        if button.on_hover_text(tooltip).clicked() && up != axis {
            actions.push(Action::Revise(with_up_axis(snapshot, axis)));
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
