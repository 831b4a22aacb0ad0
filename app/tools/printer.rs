//! The Printer tab: the limits that the checks use, and how the part lies on the bed.

use crate::actions::{Action, Command};
use crate::panels::widgets::{command_button, fact, heading, hint, property};
use crate::printers::{CATALOGUE, Printer};
use crate::settings::Settings;
use crate::words;
use egui::{DragValue, Ui};
use glam::DVec3;
use meshloupe_core::check::{Group, Kind};
use meshloupe_core::{Report, amount};

fn millimetres(value: &mut f64, range: std::ops::RangeInclusive<f64>, speed: f64) -> DragValue<'_> {
    DragValue::new(value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(speed)
        .max_decimals(2)
        .suffix(" mm")
        .update_while_editing(false)
}

pub fn show(
    ui: &mut Ui,
    settings: &mut Settings,
    report: Option<&Report>,
    is_on: &dyn Fn(Command) -> bool,
    actions: &mut Vec<Action>,
) {
    choose(ui, settings);
    limits(ui, &mut settings.printer);
    keep(ui, settings);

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
            .selected_text(words::printable(&settings.material.name))
            .show_ui(ui, |ui| {
                CATALOGUE.materials.iter().for_each(|material| {
                    _ = ui.selectable_value(&mut settings.material, material.clone(), &material.name)
                });
            });
    });

    heading(ui, "This part");
    if let Some(report) = report {
        let fit = match (settings.printer.build_volume_mm, report.finding(Kind::TooLarge)) {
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
                walls.min_wall_mm.map_or("none under the limit".into(), amount::length),
            );
        }
        if let Some(overhangs) = report.totals.overhangs {
            fact(ui, "Overhanging", amount::area(overhangs.overhang_area_mm2));
            fact(ui, "On the bed", amount::area(overhangs.bed_contact_mm2));
        }
    }
    ui.add_space(4.0);
    ui.horizontal_wrapped(|ui| {
        for command in [Command::Thickness, Command::Overhangs, Command::LayFlat] {
            let button = ui.add(egui::Button::new(command.entry().label).selected(is_on(command)));
            actions
                .extend(button.on_hover_text(command.tooltip(ui.ctx())).clicked().then_some(command.into()));
        }
    });
    if is_on(Command::StandAsInFile) {
        return;
    }
    hint(
        ui,
        "The part is turned in this view only. An export keeps the file's own position unless you say otherwise.",
    );
    command_button(ui, Command::StandAsInFile.entry().label, Command::StandAsInFile, false, actions);
}

fn choose(ui: &mut Ui, settings: &mut Settings) {
    let any = Printer::default();
    let all: Vec<_> = [&any].into_iter().chain(&settings.own_printers).chain(&CATALOGUE.printers).collect();
    let name = words::printable(&settings.printer.name)
        + if all.contains(&&settings.printer) { "" } else { " (changed)" };
    ui.name_inputs("Printer model", |ui| {
        egui::ComboBox::from_id_salt("printer")
            .width(ui.available_width())
            .truncate()
            .selected_text(name)
            .show_ui(ui, |ui| {
                all.iter().for_each(|&printer| {
                    _ = ui.selectable_value(
                        &mut settings.printer,
                        printer.clone(),
                        words::printable(&printer.name),
                    )
                });
            })
    });
}

/// Named, or a screen reader would call it by its unit.
fn number(ui: &mut Ui, name: &str, field: DragValue) {
    property(ui, name, |ui| ui.add(field).accessible_name(name));
}

fn limits(ui: &mut Ui, printer: &mut Printer) {
    number(ui, "Minimum wall", millimetres(&mut printer.min_wall_mm, 0.01..=100.0, 0.01));
    let degrees = DragValue::new(&mut printer.overhang_degrees).range(0.0..=90.0).speed(0.25);
    number(ui, "Overhang from vertical", degrees.max_decimals(1).suffix("°"));
    if let Some(nozzle) = &mut printer.nozzle_mm {
        number(ui, "Nozzle", millimetres(nozzle, 0.05..=10.0, 0.01));
    }
    let mut has_volume = printer.build_volume_mm.is_some();
    ui.checkbox(&mut has_volume, "Check the build volume");
    printer.build_volume_mm =
        has_volume.then(|| printer.build_volume_mm.unwrap_or(DVec3::new(220.0, 220.0, 250.0)));
    if let Some(size) = &mut printer.build_volume_mm {
        ui.horizontal(|ui| {
            for (axis, name) in ["Build width", "Build depth", "Build height"].into_iter().enumerate() {
                ui.add(millimetres(&mut size[axis], 1.0..=100_000.0, 1.0))
                    .on_hover_text(name)
                    .accessible_name(name);
            }
        });
    }
}

/// Saving the limits as a printer of the user's own, and removing one.
fn keep(ui: &mut Ui, Settings { printer, own_printers, .. }: &mut Settings) {
    if let Some(index) = own_printers.iter().position(|own| own == printer) {
        if ui.button("Remove from my printers").clicked() {
            own_printers.remove(index);
        }
    } else if *printer != Printer::default() && !CATALOGUE.printers.contains(printer) {
        let id = ui.make_persistent_id("printer name");
        let own_name =
            || own_printers.iter().find(|own| own.name == printer.name).map(|own| own.name.clone());
        let mut name: String = ui.data(|data| data.get_temp(id)).or_else(own_name).unwrap_or_default();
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
                printer.name = name.trim().into();
                own_printers.retain(|own| own.name != printer.name);
                own_printers.push(printer.clone());
            }
        });
        ui.data_mut(|data| data.insert_temp(id, name));
    }
}
