//! The card at the top of the sidebar: the verdict, its reason, and the one thing to do next.

use crate::state::Snapshot;
use crate::support::wording;
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::icons;
use crate::ui::widgets::{card, hint, primary_button};
use egui::{Color32, RichText, Ui};
use meshloupe_core::check::{Kind, Report, Verdict};
use meshloupe_core::edit::Recipe;

/// Shows the card, and below it what the verdict rests on. `is_stale` is whether the file has
/// changed since into something that cannot be shown.
pub fn show(ui: &mut Ui, snapshot: &Snapshot, is_stale: bool, actions: &mut Vec<Action>) {
    let palette = Palette::of(ui);
    let settled = settled_report(snapshot);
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
    card(ui, palette.tinted(color), |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.horizontal(|ui| headline(ui, icon, title, color));
        explanation(ui, snapshot);
        if is_stale {
            hint(ui, "This is the last good save, not the file as it is now.");
        } else if let Some(report) = settled
            && let Some((text, action)) = next_step(report, &snapshot.recipe)
        {
            ui.add_space(6.0);
            if primary_button(ui, &text).clicked() {
                actions.push(action);
            }
        }
    });
    judged_by(ui, snapshot);
    edits_in_use(ui, &snapshot.recipe, actions);
}

/// Returns the report once its verdict can no longer change. A failure stands whatever the other
/// checks find, while anything better has to wait for them.
fn settled_report(snapshot: &Snapshot) -> Option<&Report> {
    let report = snapshot.report.as_deref()?;
    let is_settled = snapshot.final_report().is_some() || report.verdict() == Verdict::Fail;
    is_settled.then_some(report)
}

fn headline(ui: &mut Ui, icon: &str, title: String, color: Color32) {
    ui.label(RichText::new(icon).size(22.0).color(color));
    let title = RichText::new(title).font(theme::bold(19.0)).color(color);
    ui.add(egui::Label::new(title).wrap());
}

/// Shows the reason for the verdict so far, and whether more checks are to come.
fn explanation(ui: &mut Ui, snapshot: &Snapshot) {
    let Some(report) = &snapshot.report else {
        return;
    };
    let is_final = snapshot.final_report().is_some();
    let reason = report.judgement().reason;
    if !reason.is_empty() {
        ui.label(wording::sentence(&reason).trim_end_matches('.'));
    } else if is_final {
        ui.label(good_news(report));
    }
    if !is_final && !snapshot.has_given_up {
        hint(ui, "Some checks are still running.");
    }
}

/// Names the printer, and the configuration file if one had a say.
fn judged_by(ui: &mut Ui, snapshot: &Snapshot) {
    let printer = wording::printer(&snapshot.printer);
    if let Some(report) = &snapshot.report
        && let Some(config) = wording::config_file(report)
    {
        hint(ui, format!("{printer} · meshloupe.toml")).on_hover_text(wording::sentence(&config));
    } else {
        hint(ui, printer);
    }
}

/// Says how the model differs from the file, and offers to undo the edits to its mesh.
fn edits_in_use(ui: &mut Ui, recipe: &Recipe, actions: &mut Vec<Action>) {
    if let Some(scale) = recipe.scale() {
        hint(ui, format!("With a {scale}."));
    }
    let edits = wording::mesh_edits(recipe);
    if edits.is_empty() {
        return;
    }
    let (_, undo) = egui::Sides::new().shrink_left().wrap().show(
        ui,
        |ui| hint(ui, format!("As edited here: {edits}.")),
        |ui| ui.small_button("Undo"),
    );
    if undo.on_hover_text("Show the file as it is").clicked() {
        actions.push(Action::Revise(recipe.with_mesh_edits([])));
    }
}

/// Returns the line to show when the verdict gives no reason of its own.
fn good_news(report: &Report) -> &'static str {
    match report.judgement().supports {
        Some(true) => "Part of it is printed over air",
        Some(false) => "No supports needed",
        None => "No defects found",
    }
}

/// Returns the one thing to do about the verdict, as a button's text and its action.
fn next_step(report: &Report, recipe: &Recipe) -> Option<(String, Action)> {
    if let Some(unit) = report
        .finding(Kind::SuspectUnit)
        .and_then(|finding| finding.places.first()?.likely_unit())
    {
        let mut recipe = recipe.clone();
        recipe.options.unit = Some(unit);
        return Some((format!("Read as {}", unit.plural()), Action::Revise(recipe)));
    }
    let worst = report
        .findings
        .first()
        .filter(|finding| finding.is_prominent())
        .or(report.finding(Kind::Unsupported))?;
    let kind = worst.kind;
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
            Action::ShowLayerOf { kind, index: 0 },
        ),
        _ => ("Show where".into(), Action::GoToPlace { kind, index: 0 }),
    })
}

pub fn icon_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => icons::CHECK_CIRCLE,
        Verdict::Warn => icons::WARNING,
        Verdict::Fail => icons::X_CIRCLE,
    }
}
