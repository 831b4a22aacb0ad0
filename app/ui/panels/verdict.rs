//! The card at the top of the sidebar: the verdict, its reason, and the one thing to do next.

use crate::state::Snapshot;
use crate::support::{Supports, wording};
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::icons;
use crate::ui::widgets::{card, hint, primary_button};
use crate::view::Glyph;
use egui::{Color32, RichText, Sense, Stroke, Ui, vec2};
use meshloupe_core::check::{Finding, Kind, Report, Verdict};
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
                actions.extend(object_to_turn(report, &action));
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
    }
    let supports = Supports::of(report);
    match supports.are_needed {
        Some(true) => need_for_supports(ui, &supports),
        _ if !is_final || !reason.is_empty() => {}
        Some(false) => _ = ui.label("No supports needed"),
        None => _ = ui.label("No defects found"),
    }
    if !is_final && !snapshot.has_given_up {
        hint(ui, "Some checks are still running.");
    }
}

/// Says that supports are needed, beside the mark that those places have on the part.
fn need_for_supports(ui: &mut Ui, supports: &Supports) {
    ui.horizontal(|ui| {
        let (swatch, _) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::hover());
        Glyph::of(Kind::Unsupported).paint(ui.painter(), swatch.center(), 4.5, Stroke::NONE);
        ui.label(format!("{} {}", Supports::TITLE, supports.answer()));
    });
    if supports.are_switched_on() {
        hint(ui, supports.advice());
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

/// Returns the finding that the next step is about. Supports that a project has on already need no step.
fn most_pressing(report: &Report) -> Option<&Finding> {
    let supports = Supports::of(report);
    match report.findings.first() {
        Some(worst) if worst.is_prominent() => Some(worst),
        _ => supports.areas().filter(|_| !supports.are_switched_on()),
    }
}

/// Selects the object that the step is about, if the step opens the Orient tab and there are several to choose from.
fn object_to_turn(report: &Report, step: &Action) -> Option<Action> {
    let opens_orient = matches!(step, Action::Command(Command::Tab(Tab::Orient)));
    let placement = most_pressing(report)?.places.first()?.placement();
    (opens_orient && !report.objects.is_empty()).then_some(Action::SelectPart(Some(placement)))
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
    let worst = most_pressing(report)?;
    let kind = worst.kind;
    Some(match kind {
        Kind::Unsupported | Kind::PoorBedContact | Kind::TooLarge => (
            "Find the best way up".into(),
            Command::Tab(Tab::Orient).into(),
        ),
        _ if needs_a_solid(worst, recipe) => ("Make it solid".into(), Command::MakeSolid.into()),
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

/// Returns whether a finding is a surface with no thickness, or a fault that a plain repair has left.
fn needs_a_solid(finding: &Finding, recipe: &Recipe) -> bool {
    let is_flat = finding.kind == Kind::NoVolume
        || finding.places.first().is_some_and(|place| {
            place.kind == Kind::LostFeatures && place.thickness_mm() == Some(0.0)
        });
    match recipe.repair() {
        Some(repair) => repair.solid_wall_mm.is_none() && (is_flat || finding.is_repairable()),
        None => is_flat,
    }
}

pub fn icon_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => icons::CHECK_CIRCLE,
        Verdict::Warn => icons::WARNING,
        Verdict::Fail => icons::X_CIRCLE,
    }
}
