//! The bounding box, what the file's numbers are taken to mean, and the amounts that follow from it.

use super::widgets::{fact, heading, hint, property};
use crate::actions::Action;
use crate::printers::Material;
use crate::theme;
use egui::{RichText, Ui};
use meshloupe_core::check::Kind;
use meshloupe_core::{Model, Options, Report, Unit, Up, amount};

pub fn headline(ui: &mut Ui, model: &Model, actions: &mut Vec<Action>) {
    let (options, scene, size) = (model.options, &model.scene, model.bounds.size());
    let own = scene.unit.unwrap_or(Unit::Millimetre);
    let (unit, up) = (options.unit.unwrap_or(own), options.up.unwrap_or(scene.up));
    ui.add_space(4.0);
    let corners = format!(
        "From {}\nto {}",
        amount::point(model.bounds.min, size.length()),
        amount::point(model.bounds.max, size.length())
    );
    ui.label(RichText::new(amount::size(size)).font(theme::bold(15.0))).on_hover_text(corners);
    property(ui, if scene.unit.is_some() { "File's unit" } else { "Read as" }, |ui| {
        for (axis, name) in [(Up::Y, "Y up"), (Up::Z, "Z up")] {
            if ui
                .selectable_label(up == axis, name)
                .on_hover_text("Which of the file's axes points up")
                .clicked()
            {
                actions.push(Action::SetOptions(Options {
                    up: Some(axis),
                    turn: Default::default(),
                    ..options
                }));
            }
        }
        egui::ComboBox::from_id_salt("unit").width(64.0).selected_text(unit.name()).show_ui(ui, |ui| {
            for other in Unit::ALL {
                let would_be = amount::size(size * other.mm() / unit.mm());
                if ui
                    .add(
                        egui::Button::selectable(other == unit, other.name())
                            .shortcut_text(would_be)
                            .wrap_mode(egui::TextWrapMode::Extend),
                    )
                    .clicked()
                {
                    actions.push(Action::SetOptions(Options {
                        unit: Some(other).filter(|&other| other != own),
                        ..options
                    }));
                }
            }
        });
    });
    if scene.unit.is_none() && options.unit.is_none() && !(2.0..3000.0).contains(&size.max_element()) {
        hint(
            ui,
            format!(
                "{} stores no unit. If this size is wrong, pick the one that it was drawn in.",
                scene.format.name()
            ),
        );
    }
}

pub fn amounts(ui: &mut Ui, report: &Report, material: &Material) {
    let totals = &report.totals;
    heading(ui, "Amounts");
    let bound = if report.finding(Kind::OverlappingShells).is_some() { "at most " } else { "" };
    fact(
        ui,
        "Volume",
        totals.volume_mm3.map_or("not closed".into(), |volume| format!("{bound}{}", amount::volume(volume))),
    );
    if let Some(volume) = totals.volume_mm3.filter(|&volume| volume > 0.0) {
        fact(
            ui,
            &format!("Solid {}", material.name),
            format!("{bound}{} g", amount::significant(volume / 1000.0 * material.grams_per_cm3, 3)),
        );
    }
    fact(ui, "Area", amount::area(totals.area_mm2));
    fact(ui, "Triangles", amount::count(totals.triangles));
    fact(ui, "Vertices", amount::count(totals.vertices));
    fact(ui, "Shells", amount::count(totals.shells));
}
