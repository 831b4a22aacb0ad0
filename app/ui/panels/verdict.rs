//! The answer, first.

use crate::state::Snapshot;
use crate::support::wording;
use crate::theme;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::icons;
use crate::ui::widgets::{card, hint, primary_button};
use egui::{RichText, Ui};
use meshloupe_core::check::{Kind, Report, Verdict};
use meshloupe_core::edit::Recipe;
use meshloupe_core::scene::Options;

pub fn show(ui: &mut Ui, snapshot: &Snapshot, is_stale: bool, actions: &mut Vec<Action>) {
    let palette = Palette::of(ui);
    let (verdict, is_final) = (
        snapshot.report.as_ref().map(|report| report.verdict()),
        snapshot.final_report().is_some(),
    );
    // A failure stands whatever the other checks find; anything better has to wait for them.
    let settled = snapshot
        .report
        .as_ref()
        .filter(|_| is_final || verdict == Some(Verdict::Fail));
    let (icon, title, color) = match settled {
        Some(report) => (
            icon_of(report.verdict()),
            report.judgement().headline,
            palette.verdict(report.verdict()),
        ),
        None if snapshot.has_given_up => (icons::WARNING, "Not fully checked".into(), palette.warn),
        None => (icons::HOURGLASS, "Checking…".into(), palette.weak),
    };
    let color = if is_stale { palette.weak } else { color };
    let reason = snapshot
        .report
        .as_ref()
        .map(|report| report.judgement().reason)
        .filter(|reason| !reason.is_empty());
    card(ui, palette.tinted(color), |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.horizontal(|ui| {
            ui.label(RichText::new(icon).size(22.0).color(color));
            ui.add(
                egui::Label::new(RichText::new(title).font(theme::bold(19.0)).color(color)).wrap(),
            );
        });
        match reason {
            Some(reason) => _ = ui.label(wording::sentence(&reason).trim_end_matches('.')),
            None if is_final => _ = ui.label(snapshot.report.as_deref().map_or("", good_news)),
            None => {}
        }
        if !is_final && !snapshot.has_given_up && verdict.is_some() {
            hint(ui, "Some checks are still running.");
        }
        if let Some((text, action)) = settled
            .filter(|_| !is_stale)
            .and_then(|report| next_step(report, &snapshot.recipe))
        {
            ui.add_space(6.0);
            actions.extend(primary_button(ui, &text).clicked().then_some(action));
        }
        if is_stale {
            hint(ui, "This is the last good save, not the file as it is now.");
        }
    });
    let config = snapshot
        .report
        .as_ref()
        .and_then(|report| wording::config_file(report));
    let judged_by = wording::printer(&snapshot.printer);
    match config {
        Some(config) => hint(ui, format!("{judged_by} · meshloupe.toml"))
            .on_hover_text(wording::sentence(&config)),
        None => hint(ui, judged_by),
    };
    if let Some(scale) = snapshot.recipe.scale() {
        hint(ui, format!("With a {scale}."));
    }
    let edits = wording::mesh_edits(&snapshot.recipe);
    if !edits.is_empty() {
        let undo = |ui: &mut Ui| {
            ui.small_button("Undo")
                .on_hover_text("Show the file as it is")
                .clicked()
        };
        let (_, is_undone) = egui::Sides::new().shrink_left().wrap().show(
            ui,
            |ui| hint(ui, format!("As edited here: {edits}.")),
            undo,
        );
        if is_undone {
            actions.push(Action::Revise(snapshot.recipe.with_mesh_edits([])));
        }
    }
}

fn good_news(report: &Report) -> &'static str {
    match report.judgement().supports {
        Some(true) => "Part of it is printed over air",
        Some(false) => "No supports needed",
        None => "No defects found",
    }
}

/// The one thing to do about the verdict.
fn next_step(report: &Report, recipe: &Recipe) -> Option<(String, Action)> {
    if let Some(unit) = report
        .finding(Kind::SuspectUnit)
        .and_then(|finding| finding.places.first()?.likely_unit())
    {
        let options = Options {
            unit: Some(unit),
            ..recipe.options
        };
        return Some((
            format!("Read as {}", unit.plural()),
            Action::Revise(Recipe {
                options,
                ..recipe.clone()
            }),
        ));
    }
    let worst = report
        .findings
        .first()
        .filter(|finding| finding.is_prominent())
        .or(report.finding(Kind::Unsupported))?;
    let (kind, index) = (worst.kind, 0);
    Some(match kind {
        Kind::Unsupported | Kind::PoorBedContact | Kind::TooLarge => (
            "Find the best way up".into(),
            Command::Tab(Tab::Orient).into(),
        ),
        _ if worst.is_repairable() && recipe.repair().is_none() => {
            ("Repair it".into(), Command::Repair.into())
        }
        _ if worst.places.first()?.is_in_layers() => (
            "Show it in the layers".into(),
            Action::ShowLayerOf { kind, index },
        ),
        _ => ("Show where".into(), Action::GoToPlace { kind, index }),
    })
}

pub fn icon_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => icons::CHECK_CIRCLE,
        Verdict::Warn => icons::WARNING,
        Verdict::Fail => icons::X_CIRCLE,
    }
}
