//! The Printer tab: the limits that the checks use, and how the part lies on the bed.

use crate::state::{Preferences, Settings, Snapshot};
use crate::support::wording;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::panels::strict_switch;
use crate::ui::tools::tool::{Tool, ToolContext};
use crate::ui::widgets::{Choice, choice_list, fact, heading, hint, property};
use egui::{DragValue, Ui};
use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Group, Kind, PrintLimit, PrintMaterial, Printer, PrinterChoice};

/// The build volume that is offered when the user first asks to check one.
const FIRST_BUILD_VOLUME_MM: DVec3 = DVec3::new(220.0, 220.0, 250.0);
/// The entry in the list of materials that leaves the choice to each file.
const AUTOMATIC_MATERIAL: &str = "Automatic";

fn millimetres(value: &mut f64, range: std::ops::RangeInclusive<f64>, speed: f64) -> DragValue<'_> {
    DragValue::new(value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(speed)
        .max_decimals(2)
        .suffix(" mm")
        .update_while_editing(false)
}

pub struct PrinterTool;

impl Tool for PrinterTool {
    fn tab(&self) -> Tab {
        Tab::Printer
    }

    fn panel(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        _: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let mut settings = context.settings.clone();
        let in_use = &context.snapshot.printer.by_itself();
        if project_checkbox(ui, &context.snapshot.preferences, actions) {
            ui.label(wording::printable(&in_use.name));
            ui.add_enabled_ui(false, |ui| {
                limits(ui, in_use, &mut settings.printer.clone())
            });
        } else {
            let of_project = Printer::of_project(&context.snapshot.source);
            printer_selector(ui, &mut settings, of_project.as_ref());
            limits(ui, in_use, &mut settings.printer);
            save_or_remove(ui, in_use, &mut settings);
        }
        material(ui, context.snapshot, &mut settings);
        heading(ui, "Checks");
        let is_forced = context.snapshot.preferences.project_pipeline.strict;
        strict_switch(ui, &mut settings.strict, is_forced);
        if settings != *context.settings {
            actions.push(Action::SetSettings(Box::new(settings)));
        }
        this_part(ui, context.snapshot);
    }
}

/// Shows a checkbox for using the printer of `meshloupe.toml` or the command line, if either sets one or a material.
/// Returns whether that printer is used.
fn project_checkbox(ui: &mut Ui, preferences: &Preferences, actions: &mut Vec<Action>) -> bool {
    if preferences.project_pipeline.printer == PrinterChoice::default() {
        return false;
    }
    let source = if preferences.project_pipeline.config_file.is_some() {
        "meshloupe.toml"
    } else {
        "the command line"
    };
    let mut obeys = preferences.obeys_project;
    let checkbox = ui.checkbox(&mut obeys, format!("As set by {source}"));
    if checkbox.changed() {
        actions.push(Action::ObeyProject(obeys));
    }
    obeys && preferences.project_has_printer()
}

fn material(ui: &mut Ui, snapshot: &Snapshot, settings: &mut Settings) {
    heading(ui, "Material");
    let of_project = snapshot.preferences.project_material();
    let chosen = of_project.or(settings.material());
    let mut picked = chosen
        .filter(|material| material.suits(&snapshot.printer))
        .cloned();
    let before = picked.clone();
    let shown = match (&picked, &snapshot.report) {
        (Some(material), _) => material.name.clone(),
        (None, Some(report)) => format!("{AUTOMATIC_MATERIAL}: {}", report.material_name()),
        (None, None) => AUTOMATIC_MATERIAL.into(),
    };
    ui.add_enabled_ui(of_project.is_none(), |ui| {
        material_selector(ui, &shown, &snapshot.printer, &mut picked);
        if let Some(material) = &mut picked {
            property(ui, "Density", |ui| density(ui, material));
        }
    });
    if picked != before {
        settings.set_material(picked);
    }
}

fn material_selector(
    ui: &mut Ui,
    shown: &str,
    printer: &Printer,
    picked: &mut Option<PrintMaterial>,
) {
    let suitable = PrintMaterial::catalogue().filter(|material| material.suits(printer));
    let all: Vec<Option<&PrintMaterial>> =
        std::iter::once(None).chain(suitable.map(Some)).collect();
    let choice = |&material: &Option<&PrintMaterial>| {
        let name = material.map_or(AUTOMATIC_MATERIAL, |material| &material.name);
        Choice::new(name.into(), material == picked.as_ref())
    };
    if let Some(index) = choice_list(
        ui,
        "Material to print in",
        wording::printable(shown),
        || all.iter().map(choice).collect(),
    ) {
        *picked = all[index].cloned();
    }
}

fn density(ui: &mut Ui, material: &mut PrintMaterial) {
    let field = DragValue::new(&mut material.grams_per_cm3)
        .range(0.01..=25.0)
        .speed(0.01)
        .max_decimals(2)
        .suffix(" g/cm³")
        .update_while_editing(false);
    ui.add(field).accessible_name("Density");
}

fn this_part(ui: &mut Ui, snapshot: &Snapshot) {
    heading(ui, "This part");
    let Some(report) = &snapshot.report else {
        return;
    };
    let fit = if snapshot.printer.build_volume_mm.is_none() {
        "no build volume set"
    } else if !report.groups.contains(&Group::Fit) {
        "checking…"
    } else if report.finding(Kind::TooLarge).is_some() {
        "too large"
    } else {
        "fits"
    };
    fact(ui, "Fit", fit.into());
    if let Some(walls) = report.totals.walls {
        let thinnest = walls
            .min_wall_mm
            .map_or("none under the limit".into(), readable::length);
        fact(ui, "Thinnest wall", thinnest);
    }
    if let Some(overhangs) = report.totals.overhangs {
        fact(
            ui,
            "Overhanging",
            readable::area(overhangs.overhang_area_mm2),
        );
        fact(ui, "On the bed", readable::area(overhangs.bed_contact_mm2));
    }
}

fn built_in() -> impl Iterator<Item = &'static Printer> {
    Printer::catalogue().iter().map(|entry| &entry.printer)
}

/// Returns a printer's name in the list. With no printer named, a slicer's project is judged by
/// the printer that it holds.
fn list_name(printer: &Printer, of_project: Option<&Printer>) -> String {
    match of_project {
        Some(of_project) if !printer.is_named() => {
            format!("The project's: {}", wording::printable(&of_project.name))
        }
        _ => wording::printable(&printer.name),
    }
}

fn printer_selector(ui: &mut Ui, settings: &mut Settings, of_project: Option<&Printer>) {
    let chosen = &mut settings.printer;
    let unnamed = Printer::default();
    let mut all = vec![&unnamed];
    all.extend(&settings.saved_printers);
    for printer in built_in() {
        all.push(printer);
    }
    let mut name = list_name(chosen, of_project);
    if !all.contains(&&*chosen) {
        name += " (changed)";
    }
    let choice = |&printer: &&Printer| Choice {
        detail: wording::process(printer).replace(" nozzle", ""),
        ..Choice::new(list_name(printer, of_project), printer == chosen)
    };
    if let Some(index) = choice_list(ui, "Printer model", name, || {
        all.iter().map(choice).collect()
    }) {
        *chosen = all[index].clone();
    }
}

/// Shows the limits in use, which may come from a project. A change is written to `chosen`, the user's printer, and so
/// holds for every file.
fn limits(ui: &mut Ui, in_use: &Printer, chosen: &mut Printer) {
    for limit in PrintLimit::ALL {
        let Some(mut value) = limit.get(in_use) else {
            continue;
        };
        // Resin lays no lines across a gap, but a span that is held at both ends still sags if it is too long.
        let is_resin_span = limit.key == "bridge" && in_use.nozzle_mm.is_none();
        let label = if is_resin_span {
            "Longest free span"
        } else {
            limit.label
        };
        let field = match limit.unit {
            "mm" => millimetres(&mut value, limit.range.clone(), 0.01),
            unit => DragValue::new(&mut value)
                .range(limit.range.clone())
                .speed(0.25)
                .max_decimals(1)
                .suffix(unit),
        };
        // The field is named, or a screen reader would call it by its unit.
        let field = property(ui, label, |ui| ui.add(field).accessible_name(label));
        if field.on_hover_text(limit.help).changed() {
            limit.set(chosen, value);
        }
    }
    build_volume(ui, in_use, chosen);
    for [low, high] in &in_use.excluded_areas_mm {
        let width = readable::significant(high.x - low.x, 4);
        let depth = readable::significant(high.y - low.y, 4);
        hint(
            ui,
            format!("{width} × {depth} mm of the bed must stay free."),
        );
    }
}

fn build_volume(ui: &mut Ui, in_use: &Printer, chosen: &mut Printer) {
    let mut has_volume = in_use.build_volume_mm.is_some();
    let is_from_project = has_volume && chosen.build_volume_mm.is_none();
    let checkbox = egui::Checkbox::new(&mut has_volume, "Check the build volume");
    ui.add_enabled(!is_from_project, checkbox);
    let mut volume = has_volume.then_some(in_use.build_volume_mm.unwrap_or(FIRST_BUILD_VOLUME_MM));
    if let Some(size) = &mut volume {
        ui.horizontal(|ui| {
            let names = ["Build width", "Build depth", "Build height"];
            for (axis, name) in names.into_iter().enumerate() {
                ui.add(millimetres(&mut size[axis], 1.0..=100_000.0, 1.0))
                    .on_hover_text(name)
                    .accessible_name(name);
            }
        });
    }
    if volume != in_use.build_volume_mm {
        chosen.set_build_volume(volume);
    }
}

/// Offers to remove one of the user's printers, or to save changed limits as one.
fn save_or_remove(ui: &mut Ui, in_use: &Printer, settings: &mut Settings) {
    let saved = &mut settings.saved_printers;
    if let Some(index) = saved.iter().position(|saved| *saved == settings.printer) {
        if ui.button("Remove from my printers").clicked() {
            saved.remove(index);
        }
    } else if *in_use != Printer::default() && !built_in().any(|built_in| built_in == in_use) {
        // The name that is being typed lives in egui's memory, since it is no setting yet.
        let id = ui.make_persistent_id("printer name");
        let mut name = match ui.data(|data| data.get_temp(id)) {
            Some(typed) => typed,
            None if is_saved(settings, &settings.printer.name) => settings.printer.name.clone(),
            None => String::new(),
        };
        ui.horizontal(|ui| save_as(ui, &mut name, in_use, settings));
        ui.data_mut(|data| data.insert_temp(id, name));
    }
}

fn is_saved(settings: &Settings, name: &str) -> bool {
    settings
        .saved_printers
        .iter()
        .any(|saved| saved.name == name)
}

/// Shows the field for a printer's name, and the button that saves the limits under it.
fn save_as(ui: &mut Ui, name: &mut String, in_use: &Printer, settings: &mut Settings) {
    let field = egui::TextEdit::singleline(name).hint_text("Name of your printer");
    ui.add(field.desired_width(ui.available_width() - 76.0).margin(4.0))
        .accessible_name("Printer name");
    let name = name.trim();
    let verb = if is_saved(settings, name) {
        "Replace"
    } else {
        "Save"
    };
    let button = ui.add_enabled(!name.is_empty(), egui::Button::new(verb));
    if button.clicked() {
        settings.printer = Printer {
            name: name.into(),
            ..in_use.clone()
        };
        settings.printer.adopt_slicer_by_name();
        settings.saved_printers.retain(|saved| saved.name != name);
        settings.saved_printers.push(settings.printer.clone());
    }
}
