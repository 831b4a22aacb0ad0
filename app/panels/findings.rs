//! The findings, and the tour through their places.

use super::widgets::{self, Row, heading, hint, icon_button};
use crate::actions::{Action, Command};
use crate::printers::Printer;
use crate::shared::Shared;
use crate::theme::{self, Palette};
use crate::viewport::Focus;
use crate::{icons, words};
use egui::{Margin, RichText, Ui};
use meshloupe_core::check::{Finding, Group, Kind, Place, Severity};
use meshloupe_core::{Model, Report, amount};
use std::sync::Arc;

/// Which finding is open, and which of its places the user is at.
#[derive(Default)]
pub struct Tour {
    pub open: Option<Kind>,
    /// The place, and its number in the open finding.
    at: Option<(Place, usize)>,
    followed: Option<Shared<Report>>,
    needs_reveal: bool,
}

impl Tour {
    /// Whether a finding's places are drawn and toured without being asked for.
    pub fn is_prominent(finding: &Finding) -> bool {
        finding.severity > Severity::Info || matches!(finding.kind, Kind::OrphanVertices | Kind::StrayShells)
    }

    pub fn leave(&mut self) {
        (self.open, self.at) = (None, None);
    }

    pub fn leave_place(&mut self) {
        self.at = None;
    }

    pub fn focus(&self, report: &Report, printer: &Printer) -> Option<Focus> {
        let (place, index) = self.at.as_ref()?;
        Some(Focus::on(place, *index, report.finding(place.kind)?.place_count, printer))
    }

    /// Stays at the same place in a newer report, if that still has it.
    pub fn follow(&mut self, report: &Shared<Report>, size_mm: f64) {
        if self.followed.replace(report.clone()).as_ref() == Some(report) {
            return;
        }
        if let Some((old, _)) =
            self.at.clone().filter(|(old, _)| report.groups.contains(&old.kind.about().group))
        {
            let distance = |place: &Place| place.position.distance(old.position);
            let places =
                report.finding(old.kind).into_iter().flat_map(|finding| finding.places.iter().zip(0..));
            let near = places.filter(|(place, _)| distance(place) <= old.bounds.diagonal() + size_mm * 0.01);
            self.at = near
                .min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))
                .map(|(place, index)| (place.clone(), index));
        }
    }

    pub fn go(&mut self, finding: &Finding, index: usize) {
        self.at = finding.places.get(index).map(|place| (place.clone(), index));
        (self.open, self.needs_reveal) = (Some(finding.kind), true);
    }

    fn index_in(&self, finding: &Finding) -> Option<usize> {
        self.at.as_ref().filter(|(place, _)| place.kind == finding.kind).map(|at| at.1)
    }

    /// To the next place, on into the next finding. Returns whether there is any.
    pub fn step(&mut self, report: &Report, step: isize) -> bool {
        let is_toured = |finding: &&Arc<Finding>| match self
            .open
            .and_then(|open| report.finding(open))
            .filter(|open| !Self::is_prominent(open))
        {
            Some(open) => finding.kind == open.kind,
            None => Self::is_prominent(finding),
        };
        let findings: Vec<_> = report.findings.iter().filter(is_toured).collect();
        let places = || {
            findings.iter().flat_map(|finding| (0..finding.places.len()).map(move |index| (*finding, index)))
        };
        let here = places().position(|(finding, index)| self.index_in(finding) == Some(index));
        let start = places()
            .position(|(finding, _)| Some(finding.kind) == self.open)
            .filter(|_| here.is_none() && step > 0);
        let next = places().nth(start.unwrap_or_else(|| widgets::stepped(here, step, places().count())));
        next.inspect(|(finding, index)| self.go(finding, *index)).is_some()
    }

    /// Returns whether the user went to a place.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        model: &Model,
        report: &Report,
        printer: &Printer,
        actions: &mut Vec<Action>,
    ) -> bool {
        heading(ui, "Findings");
        let mut went = false;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for finding in &report.findings {
                let chosen = ui.push_id(finding.kind, |ui| {
                    let from_row = self.finding_row(ui, finding, report);
                    let frame =
                        egui::Frame::new().inner_margin(Margin { left: 17, right: 0, top: 3, bottom: 8 });
                    let from_list = (self.open == Some(finding.kind)).then(|| {
                        frame.show(ui, |ui| self.details(ui, finding, model, printer, actions)).inner
                    });
                    from_row.or(from_list.flatten())
                });
                went |= chosen.inner.inspect(|&index| self.go(finding, index)).is_some();
            }
            passed(ui, report, printer);
        });
        went
    }

    fn finding_row(&mut self, ui: &mut Ui, finding: &Finding, report: &Report) -> Option<usize> {
        let (about, is_open) = (finding.kind.about(), self.open == Some(finding.kind));
        let row = Row {
            swatch: Some(theme::kind_color(finding.kind)),
            text: about.title,
            detail: &amount::count(finding.place_count),
            detail_color: Some(Palette::of(ui).severity(finding.severity)),
            is_selected: is_open,
            is_weak: finding.severity == Severity::Info && !is_open,
            reserved: 44.0,
            ..Row::default()
        };
        let tooltips = [Command::PreviousPlace, Command::NextPlace].map(|command| command.tooltip(ui.ctx()));
        let (response, step) = row
            .show_with(ui, |ui| widgets::stepper(ui, about.place, tooltips.each_ref().map(String::as_str)));
        match (response.on_hover_text(words::amounts(finding, &report.totals)).clicked(), is_open) {
            (true, true) => self.leave(),
            (true, false) => return Some(0),
            _ => {}
        }
        step.map(|step| widgets::stepped(self.index_in(finding), step, finding.places.len()))
    }

    fn details(
        &mut self,
        ui: &mut Ui,
        finding: &Finding,
        model: &Model,
        printer: &Printer,
        actions: &mut Vec<Action>,
    ) -> Option<usize> {
        let (about, current, mut chosen) = (finding.kind.about(), self.index_in(finding), None);
        ui.spacing_mut().item_spacing.y = 4.0;
        egui::Frame::new().inner_margin(Margin::symmetric(6, 0)).show(ui, |ui| {
            ui.label(RichText::new(about.meaning).size(12.0));
            hint(ui, about.remedy);
        });
        widgets::list(
            ui,
            "places",
            finding.places.len(),
            5.5,
            current.filter(|_| std::mem::take(&mut self.needs_reveal)),
            |ui, index| {
                let place = &finding.places[index];
                let text = format!("{}.  {}", index + 1, words::describe(place, printer));
                if (Row { text: &text, is_selected: current == Some(index), ..Row::default() })
                    .show(ui)
                    .clicked()
                {
                    chosen = Some(index);
                }
            },
        );
        if finding.places.len() < finding.place_count {
            hint(ui, format!("The first {} are listed.", amount::count(finding.places.len())));
        }
        if let Some(place) = current.and_then(|index| finding.places.get(index)) {
            ui.horizontal(|ui| {
                if icon_button(
                    ui,
                    icons::COPY,
                    "Copy coordinates",
                    &Command::CopyCoordinates.tooltip(ui.ctx()),
                )
                .clicked()
                {
                    actions.push(Command::CopyCoordinates.into());
                }
                hint(
                    ui,
                    format!(
                        "{} mm{}",
                        place.coordinates(),
                        words::object_of(place, model)
                            .map(|object| format!(", in {object}"))
                            .unwrap_or_default()
                    ),
                );
            });
        }
        chosen
    }
}

fn passed(ui: &mut Ui, report: &Report, printer: &Printer) {
    let has_run = |group: Group| {
        report.groups.contains(&group) && (group != Group::Fit || printer.build_volume_mm.is_some())
    };
    let passed = Kind::ALL
        .iter()
        .filter(|kind| kind.is_check() && has_run(kind.about().group) && report.finding(**kind).is_none());
    let titles: Vec<_> = passed.map(|kind| kind.about().title).collect();
    let text = format!("{}  {} passed", icons::CHECK, amount::counted(titles.len(), "check"));
    Row { text: &text, is_weak: true, ..Row::default() }
        .show(ui)
        .on_hover_text(format!("None of these were found:\n{}", titles.join("\n")));
}
