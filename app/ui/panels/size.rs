//! The bounding box, what the file's numbers are taken to mean, and the amounts that follow from it.

use crate::picture::theme;
use crate::state::Snapshot;
use crate::ui::actions::Action;
use crate::ui::widgets::{fact, heading, hint, property};
use egui::{RichText, Ui};
use glam::DQuat;
use meshloupe_core::base::{Unit, Up, readable};
use meshloupe_core::check::{Kind, PrintMaterial, Report};
use meshloupe_core::edit::Recipe;
use meshloupe_core::scene::Options;

pub fn headline(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
    let Snapshot { model, recipe, source: scene, .. } = snapshot;
    let (options, size) = (recipe.options, model.bounds().size());
    let (own, _) = Options::default().for_scene(scene);
    let (unit, up) = options.for_scene(scene);
    ui.add_space(4.0);
    let corners = format!(
        "From {}\nto {}",
        readable::point(model.bounds().min, size.length()),
        readable::point(model.bounds().max, size.length())
    );
    ui.label(RichText::new(readable::size(size)).font(theme::bold(15.0))).on_hover_text(corners);
    property(ui, if scene.unit().is_some() { "File's unit" } else { "Read as" }, |ui| {
        for (axis, name) in [(Up::Y, "Y up"), (Up::Z, "Z up")] {
            if ui
                .selectable_label(up == axis, name)
                .on_hover_text("Which of the file's axes points up")
                .clicked()
            {
                actions.push(Action::Revise(Recipe {
                    options: Options { up: Some(axis), ..options },
                    ..recipe.turned(DQuat::IDENTITY)
                }));
            }
        }
        egui::ComboBox::from_id_salt("unit").width(64.0).selected_text(unit.name()).show_ui(ui, |ui| {
            for other in Unit::ALL {
                let would_be = readable::size(size * other.mm() / unit.mm());
                if ui
                    .add(
                        egui::Button::selectable(other == unit, other.name())
                            .shortcut_text(would_be)
                            .wrap_mode(egui::TextWrapMode::Extend),
                    )
                    .clicked()
                {
                    actions.push(Action::Revise(Recipe {
                        options: Options { unit: Some(other).filter(|&other| other != own), ..options },
                        ..recipe.clone()
                    }));
                }
            }
        });
    });
    if scene.unit().is_none() && options.unit.is_none() && !(2.0..3000.0).contains(&size.max_element()) {
        hint(
            ui,
            format!(
                "{} stores no unit. If this size is wrong, pick the one that it was drawn in.",
                scene.format_name()
            ),
        );
    }
}

pub fn amounts(ui: &mut Ui, report: &Report, material: &PrintMaterial) {
    let totals = &report.totals;
    heading(ui, "Amounts");
    let bound = if report.finding(Kind::OverlappingShells).is_some() { "at most " } else { "" };
    fact(
        ui,
        "Volume",
        totals
            .volume_mm3
            .map_or("not closed".into(), |volume| format!("{bound}{}", readable::volume(volume))),
    );
    if let Some(volume) = totals.volume_mm3.filter(|&volume| volume > 0.0) {
        fact(
            ui,
            &format!("Solid {}", material.name),
            format!("{bound}{} g", readable::significant(volume / 1000.0 * material.grams_per_cm3, 3)),
        );
    }
    fact(ui, "Area", readable::area(totals.area_mm2));
    fact(ui, "Triangles", readable::count(totals.triangles));
    fact(ui, "Vertices", readable::count(totals.vertices));
    fact(ui, "Shells", readable::count(totals.shells));
}
