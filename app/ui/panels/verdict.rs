//! The card at the top of the sidebar: the verdict, its reason, and the one thing to do next.

use super::remedies::{Remedies, Steps};
use super::sidebar::SidebarInputs;
use super::size_question::SizeQuestion;
use crate::state::Snapshot;
use crate::support::{Supports, wording};
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::icons;
use crate::ui::widgets::{card, hint, working};
use crate::view::Glyph;
use egui::{Color32, RichText, Sense, Stroke, Ui, vec2};
use meshloupe_core::check::{Finding, Kind, Report, Verdict};

/// The verdict as it is shown.
struct Banner {
    icon: &'static str,
    title: String,
    color: Color32,
}

impl Banner {
    fn of(snapshot: &Snapshot, palette: &Palette) -> Self {
        let (icon, title, color) = match settled_report(snapshot) {
            Some(report) => (
                icon_of(report.verdict()),
                report.judgement().headline,
                palette.verdict(report.verdict()),
            ),
            None if snapshot.has_given_up => {
                (icons::WARNING, "Not fully checked".into(), palette.warn)
            }
            None => (icons::HOURGLASS, "Checking…".into(), palette.weak),
        };
        Self { icon, title, color }
    }
}

/// Shows the card, and below it the printer that the verdict is for. `asks_size` is whether the question about the size
/// follows, which is then the next step for whatever the size explains.
pub fn show(
    ui: &mut Ui,
    inputs: &SidebarInputs,
    remedies: Remedies,
    asks_size: bool,
    actions: &mut Vec<Action>,
) {
    let palette = Palette::of(ui);
    let snapshot = inputs.snapshot;
    let is_editing = *inputs.revisions.current() != snapshot.recipe;
    if is_editing && inputs.progress.is_some() {
        card(ui, palette.raised, |ui| {
            working(ui, "Making the edit…", inputs.progress)
        });
        return judged_by(ui, snapshot, actions);
    }
    let Banner { icon, title, color } = Banner::of(snapshot, palette);
    let color = if inputs.is_stale { palette.weak } else { color };
    card(ui, palette.tinted(color), |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.horizontal(|ui| headline(ui, icon, title, color));
        explanation(ui, snapshot);
        let pressing = settled_report(snapshot).and_then(most_pressing);
        if inputs.is_stale {
            hint(ui, "This is the last good save, not the file as it is now.");
        } else if let Some(finding) =
            pressing.filter(|finding| !(asks_size && SizeQuestion::explains(finding.kind)))
        {
            ui.add_space(6.0);
            ui.spacing_mut().item_spacing.y = 4.0;
            // A step is worked out for the model that is shown, so none is taken while that is being replaced.
            let actions = if is_editing {
                &mut Vec::new()
            } else {
                &mut *actions
            };
            ui.horizontal_wrapped(|ui| {
                next_steps(
                    &mut Steps {
                        ui,
                        actions,
                        count: 0,
                    },
                    finding,
                    remedies,
                )
            });
        }
    });
    judged_by(ui, snapshot, actions);
}

/// Shows the verdict in a few words, for a window that has no room for the card.
pub fn badge(ui: &mut Ui, snapshot: &Snapshot) {
    let Banner { icon, title, color } = Banner::of(snapshot, Palette::of(ui));
    let text = RichText::new(format!("{icon} {title}"))
        .font(theme::bold(12.0))
        .color(color);
    ui.add(egui::Label::new(text).truncate());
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

/// Names the printer, and the configuration file if one had a say. A click opens the Printer tab.
fn judged_by(ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
    let mut text = wording::printer(&snapshot.printer);
    let mut tooltip = Command::Tab(Tab::Printer).tooltip(ui.ctx());
    if snapshot.preferences.is_strict() {
        text += " · strict";
    }
    if let Some(config) = snapshot.report.as_deref().and_then(wording::config_file) {
        text += " · meshloupe.toml";
        tooltip = wording::sentence(&config);
    }
    let line = hint(ui, text).interact(Sense::click());
    if line
        .on_hover_cursor(egui::CursorIcon::PointingHand)
        .on_hover_text(tooltip)
        .clicked()
    {
        actions.push(Action::OpenTab(Tab::Printer));
    }
}

/// Returns the finding that the headline is about. Supports that a project has on already need no step.
fn most_pressing(report: &Report) -> Option<&Finding> {
    let supports = Supports::of(report);
    let hopeless = [Kind::NoLayers, Kind::NoVolume, Kind::TooLarge]
        .into_iter()
        .find_map(|kind| report.finding(kind));
    match hopeless.or(report.findings.first()) {
        Some(worst) if worst.is_prominent() => Some(worst),
        _ => supports.areas().filter(|_| !supports.are_switched_on()),
    }
}

/// Offers the finding's remedies, or else a look at it.
fn next_steps(steps: &mut Steps, finding: &Finding, remedies: Remedies) {
    let kind = finding.kind;
    remedies.offer(steps, finding, 0);
    // What a remedy would remove or drill through is worth a look first.
    let is_worth_a_look = matches!(
        kind,
        Kind::FloatingParts | Kind::TrappedResin | Kind::SuctionCups
    );
    match finding
        .places
        .first()
        .filter(|_| steps.count == 0 || is_worth_a_look)
    {
        Some(place) if place.is_in_layers() && steps.count == 0 => steps.offer(
            "Show it in the layers",
            [Action::ShowLayerOf { kind, index: 0 }],
        ),
        Some(_) => steps.offer("Show where", [Action::GoToPlace { kind, index: 0 }]),
        None => {}
    }
}

pub fn icon_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => icons::CHECK_CIRCLE,
        Verdict::Warn => icons::WARNING,
        Verdict::Fail => icons::X_CIRCLE,
    }
}
