//! The Printer tab: the limits that the checks use, and how the part lies on the bed.

use crate::state::{Settings, Snapshot};
use crate::support::wording;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::tool::{Tool, ToolContext};
use crate::ui::widgets::{command_button, fact, heading, hint, property};
use egui::{DragValue, Ui};
use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::check::{Group, Kind, PrintLimit, PrintMaterial, Printer};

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
        is_on: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let mut settings = context.settings.clone();
        let in_use = &context.snapshot.printer;
        let preferences = &context.snapshot.preferences;
        let mut is_set_elsewhere = preferences.project_has_printer() && preferences.obeys_project;
        if preferences.project_has_printer() {
            let source = if preferences.project.config_file.is_some() {
                "meshloupe.toml"
            } else {
                "the command line"
            };
            if ui
                .checkbox(&mut is_set_elsewhere, format!("As set by {source}"))
                .changed()
            {
                actions.push(Action::ObeyProject(is_set_elsewhere));
            }
        }
        if is_set_elsewhere {
            ui.label(wording::printable(&in_use.name));
            ui.add_enabled_ui(false, |ui| {
                limits(ui, in_use, &mut settings.printer.clone())
            });
        } else {
            choose(
                ui,
                &mut settings,
                Printer::of_project(&context.snapshot.source),
            );
            limits(ui, in_use, &mut settings.printer);
            keep(ui, in_use, &mut settings);
        }
        material(ui, &mut settings);
        if settings != *context.settings {
            actions.push(Action::SetSettings(Box::new(settings)));
        }
        this_part(ui, context.snapshot);
        views(ui, is_on, actions);
    }
}

fn material(ui: &mut Ui, settings: &mut Settings) {
    heading(ui, "Material");
    property(ui, "Density", |ui| {
        ui.add(
            DragValue::new(&mut settings.material.grams_per_cm3)
                .range(0.01..=25.0)
                .speed(0.01)
                .max_decimals(2)
                .suffix(" g/cm³"),
        )
        .accessible_name("Density");
        egui::ComboBox::from_id_salt("material")
            .width(70.0)
            .selected_text(wording::printable(&settings.material.name))
            .show_ui(ui, |ui| {
                for material in PrintMaterial::catalogue() {
                    ui.selectable_value(&mut settings.material, material.clone(), &material.name);
                }
            });
    });
}

fn this_part(ui: &mut Ui, snapshot: &Snapshot) {
    heading(ui, "This part");
    if let Some(report) = &snapshot.report {
        let fit = match (
            snapshot.printer.build_volume_mm,
            report.finding(Kind::TooLarge),
        ) {
            (None, _) => "no build volume set",
            _ if !report.groups.contains(&Group::Fit) => "checking…",
            (_, None) => "fits",
            (_, Some(_)) => "too large",
        };
        fact(ui, "Fit", fit.into());
        if let Some(walls) = report.totals.walls {
            fact(
                ui,
                "Thinnest wall",
                walls
                    .min_wall_mm
                    .map_or("none under the limit".into(), readable::length),
            );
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
}

fn views(ui: &mut Ui, is_on: &dyn Fn(Command) -> bool, actions: &mut Vec<Action>) {
    ui.add_space(4.0);
    ui.horizontal_wrapped(|ui| {
        for command in [Command::Thickness, Command::Overhangs, Command::LayFlat] {
            let button = ui.add(egui::Button::new(command.label()).selected(is_on(command)));
            actions.extend(
                button
                    .on_hover_text(command.tooltip(ui.ctx()))
                    .clicked()
                    .then_some(command.into()),
            );
        }
    });
    if is_on(Command::StandAsInFile) {
        return;
    }
    hint(
        ui,
        "The part is turned here and in what you export. Its file stays as it is.",
    );
    command_button(
        ui,
        Command::StandAsInFile.label(),
        Command::StandAsInFile,
        false,
        actions,
    );
}

fn built_in() -> impl Iterator<Item = &'static Printer> {
    Printer::catalogue().iter().map(|entry| &entry.printer)
}

/// With no printer named, a slicer's project is judged by its own.
fn choose(
    ui: &mut Ui,
    Settings {
        printer: chosen,
        own_printers,
        ..
    }: &mut Settings,
    of_project: Option<Printer>,
) {
    let unnamed = Printer::default();
    let all: Vec<&Printer> = [&unnamed]
        .into_iter()
        .chain(&*own_printers)
        .chain(built_in().map(|printer| printer as &Printer))
        .collect();
    let name_of = |printer: &Printer| match &of_project {
        Some(own) if !printer.is_named() => {
            format!("The project's: {}", wording::printable(&own.name))
        }
        _ => wording::printable(&printer.name),
    };
    let name = name_of(chosen)
        + if all.contains(&&*chosen) {
            ""
        } else {
            " (changed)"
        };
    let list = egui::ComboBox::from_id_salt("printer")
        .width(ui.available_width())
        .height(420.0)
        .truncate()
        .selected_text(name);
    ui.name_inputs("Printer model", |ui| {
        list.show_ui(ui, |ui| {
            for &printer in &all {
                ui.selectable_value(chosen, printer.clone(), name_of(printer));
            }
        })
    });
}

/// Shows the limits in use, which may be a project's. A change goes to `chosen`, for every file.
fn limits(ui: &mut Ui, in_use: &Printer, chosen: &mut Printer) {
    for limit in PrintLimit::ALL {
        let Some(mut value) = limit.get(in_use) else {
            continue;
        };
        let field = match limit.unit {
            "mm" => millimetres(&mut value, limit.range.clone(), 0.01),
            unit => DragValue::new(&mut value)
                .range(limit.range.clone())
                .speed(0.25)
                .max_decimals(1)
                .suffix(unit),
        };
        // Named, or a screen reader would call it by its unit.
        if property(ui, limit.label, |ui| {
            ui.add(field).accessible_name(limit.label)
        })
        .on_hover_text(limit.help)
        .changed()
        {
            limit.set(chosen, value);
        }
    }
    let mut volume = in_use.build_volume_mm;
    let mut has_volume = volume.is_some();
    let is_the_projects = has_volume && chosen.build_volume_mm.is_none();
    ui.add_enabled(
        !is_the_projects,
        egui::Checkbox::new(&mut has_volume, "Check the build volume"),
    );
    volume = has_volume.then(|| volume.unwrap_or(DVec3::new(220.0, 220.0, 250.0)));
    if let Some(size) = &mut volume {
        ui.horizontal(|ui| {
            for (axis, name) in ["Build width", "Build depth", "Build height"]
                .into_iter()
                .enumerate()
            {
                ui.add(millimetres(&mut size[axis], 1.0..=100_000.0, 1.0))
                    .on_hover_text(name)
                    .accessible_name(name);
            }
        });
    }
    if volume != in_use.build_volume_mm {
        chosen.set_build_volume(volume);
    }
    for [low, high] in &in_use.excluded_areas_mm {
        let [width, depth] = (high - low)
            .to_array()
            .map(|side| readable::significant(side, 4));
        hint(
            ui,
            format!("{width} × {depth} mm of the bed must stay free."),
        );
    }
}

/// Saving the limits as a printer of the user's own, and removing one.
fn keep(
    ui: &mut Ui,
    in_use: &Printer,
    Settings {
        printer,
        own_printers,
        ..
    }: &mut Settings,
) {
    if let Some(index) = own_printers.iter().position(|own| own == printer) {
        if ui.button("Remove from my printers").clicked() {
            own_printers.remove(index);
        }
    } else if *in_use != Printer::default() && !built_in().any(|built_in| built_in == in_use) {
        let id = ui.make_persistent_id("printer name");
        let own_name = || {
            own_printers
                .iter()
                .find(|own| own.name == printer.name)
                .map(|own| own.name.clone())
        };
        let mut name: String = ui
            .data(|data| data.get_temp(id))
            .or_else(own_name)
            .unwrap_or_default();
        ui.horizontal(|ui| {
            let field = egui::TextEdit::singleline(&mut name).hint_text("Name of your printer");
            ui.add(field.desired_width(ui.available_width() - 76.0).margin(4.0))
                .accessible_name("Printer name");
            let exists = own_printers.iter().any(|own| own.name == name.trim());
            if ui
                .add_enabled(
                    !name.trim().is_empty(),
                    egui::Button::new(if exists { "Replace" } else { "Save" }),
                )
                .clicked()
            {
                *printer = Printer {
                    name: name.trim().into(),
                    ..in_use.clone()
                };
                own_printers.retain(|own| own.name != printer.name);
                own_printers.push(printer.clone());
            }
        });
        ui.data_mut(|data| data.insert_temp(id, name));
    }
}
