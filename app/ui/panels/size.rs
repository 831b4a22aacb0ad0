//! The bounding box, what the file's numbers are taken to mean, and the amounts that follow from it.

use crate::state::Snapshot;
use crate::theme;
use crate::ui::actions::Action;
use crate::ui::widgets::{fact, property};
use egui::{RichText, Ui};
use glam::DQuat;
use meshloupe_core::base::{Unit, Up, readable};
use meshloupe_core::check::{PrintMaterial, Report};
use meshloupe_core::edit::Recipe;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::scene::Options;

pub fn headline(
    ui: &mut Ui,
    snapshot: &Snapshot,
    plate: Option<Bounds>,
    actions: &mut Vec<Action>,
) {
    let Snapshot {
        model,
        recipe,
        source: scene,
        ..
    } = snapshot;
    let (options, size) = (recipe.options, plate.unwrap_or(model.bounds()).size());
    let (own, _) = Options::default().for_scene(scene);
    let (unit, up) = options.for_scene(scene);
    ui.add_space(4.0);
    ui.label(RichText::new(readable::size(size)).font(theme::bold(15.0)));
    property(
        ui,
        if scene.unit().is_some() {
            "File's unit"
        } else {
            "Read as"
        },
        |ui| {
            for (axis, name) in [(Up::Y, "Y up"), (Up::Z, "Z up")] {
                if ui
                    .selectable_label(up == axis, name)
                    .on_hover_text("Which of the file's axes points up")
                    .clicked()
                {
                    actions.push(Action::Revise(Recipe {
                        options: Options {
                            up: Some(axis),
                            ..options
                        },
                        ..recipe.turned(DQuat::IDENTITY)
                    }));
                }
            }
            egui::ComboBox::from_id_salt("unit")
                .width(64.0)
                .selected_text(unit.name())
                .show_ui(ui, |ui| {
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
                                options: Options {
                                    unit: Some(other).filter(|&other| other != own),
                                    ..options
                                },
                                ..recipe.clone()
                            }));
                        }
                    }
                });
        },
    );
}

pub fn amounts(ui: &mut Ui, report: &Report, material: &PrintMaterial) {
    ui.add_space(6.0);
    let title = RichText::new("Amounts").font(theme::bold(12.0)).weak();
    egui::CollapsingHeader::new(title).show_unindented(ui, |ui| amount_rows(ui, report, material));
}

fn amount_rows(ui: &mut Ui, report: &Report, material: &PrintMaterial) {
    let totals = &report.totals;
    if let Some(layers) = totals.layers {
        fact(
            ui,
            "Layers",
            format!(
                "{} of {}",
                readable::count(layers.layers),
                readable::length(report.printer().layer_mm())
            ),
        );
        fact(
            ui,
            "Printed volume",
            readable::volume(layers.printed_volume_mm3),
        );
        fact(
            ui,
            &format!("Solid {}", material.name),
            format!(
                "{} g",
                readable::significant(material.grams(layers.printed_volume_mm3), 3)
            ),
        );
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
