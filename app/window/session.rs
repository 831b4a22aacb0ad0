//! One open file, with the user's place in it. It carries out the actions that concern the model.

use super::outputs::Output;
use super::sidebar::{Sidebar, Tabs};
use super::view::{Pointing, View};
use crate::actions::{Action, Command, Purpose, Tab};
use crate::document::{Document, FileState, History, Snapshot};
use crate::jobs::Background;
use crate::panels::states;
use crate::panels::widgets::banner;
use crate::portrait::Surface;
use crate::render::Quality;
use crate::settings::Settings;
use crate::shared::Shared;
use crate::theme::Palette;
use crate::tools::changes::Compared;
use crate::viewport::{Pace, Stage};
use crate::words;
use egui::{RichText, Ui};
use glam::DQuat;
use meshloupe_core::{Options, amount};
use std::path::PathBuf;

pub struct Session {
    pub document: Document,
    snapshot: Option<Snapshot>,
    history: History,
    compared: Option<Compared>,
    sidebar: Sidebar,
    tabs: Tabs,
    view: View,
}

impl Session {
    pub fn new(document: Document, background: &Background) -> Self {
        let tabs = Tabs::new(background, document.options());
        Self {
            document,
            snapshot: None,
            history: History::default(),
            compared: None,
            sidebar: Sidebar::default(),
            tabs,
            view: View::new(background),
        }
    }

    pub fn has_model(&self) -> bool {
        self.snapshot.is_some()
    }

    pub fn stage(&self) -> Option<&Stage> {
        self.view.stage()
    }

    /// The commands that are toggles, and whether each is on.
    pub fn switches(&self) -> Vec<(Command, bool)> {
        let own = [
            (Command::Watch, self.document.is_watching()),
            (Command::StandAsInFile, self.document.options().turn == DQuat::IDENTITY),
        ];
        own.into_iter()
            .chain(self.tabs.open.map(|tab| (Command::Tab(tab), true)))
            .chain(self.view.switches())
            .collect()
    }

    pub fn file_status(&self) -> String {
        let saved = self
            .history
            .saves
            .last()
            .filter(|save| save.number > 1)
            .map(|save| format!(" · saved {}", save.time))
            .unwrap_or_default();
        match self.document.state() {
            _ if self.document.path.is_none() => "sample".into(),
            _ if !self.document.is_watching() => "not watching".into(),
            FileState::Reading => "reading…".into(),
            FileState::Saving => "being saved…".into(),
            FileState::Current => format!("watching{saved}"),
            FileState::Unreadable(_) | FileState::Missing if self.has_model() => "stale · watching".into(),
            FileState::Unreadable(_) | FileState::Missing => "watching".into(),
        }
    }

    pub fn status_line(&self) -> String {
        let Some(Snapshot { model, .. }) = &self.snapshot else { return String::new() };
        let read_in = self
            .history
            .find(&model.scene)
            .0
            .map(|save| save.read_in.as_secs_f64())
            .filter(|&seconds| seconds > 0.0);
        let read_in = read_in
            .map(|seconds| format!(" · read in {} ms", amount::significant(seconds * 1e3, 2)))
            .unwrap_or_default();
        let counts = format!(
            "{} · {}{read_in}",
            model.scene.format.name(),
            amount::counted(model.triangle_count(), "triangle")
        );
        self.view.under_cursor.clone().unwrap_or(counts)
    }

    /// Takes in what the jobs have finished, and starts what is needed next.
    pub fn update(&mut self, settings: &Settings) {
        self.snapshot = self.document.snapshot(settings.style(), settings.printer.criteria());
        self.history = self.document.history();
        if let Some(snapshot) = &self.snapshot {
            self.sidebar.follow(snapshot);
            self.compared = self.tabs.update(snapshot, &self.history, settings.style());
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        settings: &mut Settings,
        pace: &Pace,
        is_on: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let Some(snapshot) = self.snapshot.clone() else { return states::show(ui, &self.document, actions) };
        let stale_because = match self.document.state() {
            FileState::Unreadable(reason) => Some(words::sentence(&reason)),
            FileState::Missing => Some("The file is gone. It opens again as soon as it is back.".into()),
            _ => None,
        };
        // Two pictures need the room, and the weld's table has the verdict too.
        let has_room = self.tabs.open != Some(Tab::Weld) || ui.available_width() >= 1100.0;
        if has_room && self.sidebar.show(ui, &snapshot, settings, stale_because.is_some(), actions) {
            self.go_to_tour(settings);
        }
        self.tabs.show(ui, &snapshot, (self.compared.as_ref(), &self.history), settings, is_on, actions);
        super::toolbar::show(ui, &snapshot.model, settings, is_on, actions);
        if let Some(reason) = &stale_because {
            banner(
                ui,
                "stale",
                Palette::of(ui).warn,
                RichText::new(format!("Showing the last good save. {reason}")),
                |_| {},
            );
        }
        let scene = super::view::Scene {
            snapshot: &snapshot,
            sidebar: &self.sidebar,
            compared: self.compared.as_ref(),
            settings,
            pace,
        };
        let (rect, pointing) = self.view.show(ui, &scene, &mut self.tabs);
        if let Some((compared, save)) = self
            .compared
            .as_ref()
            .zip(self.history.saves.last())
            .filter(|_| self.tabs.open != Some(Tab::Weld) && stale_because.is_none())
        {
            self.tabs.changes.line(ui, rect, compared, save.number);
        }
        match pointing {
            Some(Pointing::Pin(pin)) => {
                snapshot
                    .report
                    .iter()
                    .filter_map(|report| report.finding(pin.kind))
                    .for_each(|finding| self.sidebar.tour.go(finding, pin.index));
                self.go_to_tour(settings);
            }
            Some(Pointing::Part(part)) => self.sidebar.objects.select(part),
            Some(Pointing::Face(normal)) => {
                let options = snapshot.model.options;
                actions.push(Action::SetOptions(Options {
                    turn: (DQuat::from_rotation_arc(normal, glam::DVec3::NEG_Z) * options.turn).normalize(),
                    ..options
                }));
            }
            None => {}
        }
    }

    fn go_to_tour(&mut self, settings: &Settings) {
        if let Some(focus) = self
            .snapshot
            .as_ref()
            .and_then(|snapshot| self.sidebar.tour.focus(snapshot.report.as_ref()?, &settings.printer))
        {
            self.view.go_to(&focus);
            self.view.focus = None;
        }
    }

    pub fn compare_with(&mut self, file: PathBuf) {
        self.tabs.changes.compare_with(file);
        self.tabs.open = Some(Tab::Changes);
    }

    pub fn output(&self, purpose: Purpose, settings: &Settings) -> Result<Output, &'static str> {
        let (snapshot, stage) =
            self.snapshot.as_ref().zip(self.stage()).ok_or("There is no model to save.")?;
        let model = snapshot.model.clone();
        Ok(match purpose {
            Purpose::Export(target) => {
                let options = self.tabs.formats.export_options(self.document.options());
                Output::Export {
                    scene: Shared(model.scene.clone()),
                    options,
                    target,
                    sources: self.document.sources(snapshot),
                }
            }
            Purpose::Report => {
                let report = snapshot
                    .final_report()
                    .ok_or("The checks are still running. Save the report when they are done.")?
                    .clone();
                Output::Report {
                    name: self.document.name.clone(),
                    model,
                    report,
                    printer: settings.printer.clone(),
                }
            }
            _ => {
                let (mut stage, (size, scale)) = (Box::new(stage.clone()), self.view.size_in_pixels());
                stage.frame.quality = Quality::BEST;
                Output::Screenshot { stage, size, scale }
            }
        })
    }

    pub fn act(&mut self, action: &Action, settings: &Settings, ctx: &egui::Context) {
        match action {
            Action::SetOptions(options) => self.document.set_options(*options),
            Action::GoTo(focus) => {
                self.sidebar.tour.leave_place();
                self.view.go_to(focus);
            }
            Action::Command(command) => self.run(*command, settings, ctx),
            _ => {}
        }
    }

    fn run(&mut self, command: Command, settings: &Settings, ctx: &egui::Context) {
        let (options, report) =
            (self.document.options(), self.snapshot.as_ref().and_then(|snapshot| snapshot.report.clone()));
        match command {
            Command::Reload => self.document.set_watching(true),
            Command::Watch => self.document.set_watching(!self.document.is_watching()),
            Command::Export => {
                if self.tabs.open == Some(Tab::Weld) {
                    self.document.set_options(self.tabs.weld.tried(options));
                }
                self.tabs.open = Some(Tab::Formats);
            }
            Command::Tab(tab) => {
                self.tabs.open = Some(tab).filter(|_| self.tabs.open != Some(tab));
                self.view.focus = None;
            }
            Command::FlipWeld => {
                self.tabs.open = Some(Tab::Weld);
                self.tabs.weld.flip();
            }
            Command::NextPlace | Command::PreviousPlace => {
                if report.is_some_and(|report| {
                    self.sidebar.tour.step(&report, if command == Command::NextPlace { 1 } else { -1 })
                }) {
                    self.go_to_tour(settings);
                }
            }
            Command::CopyCoordinates => {
                let focus = self.stage().and_then(|stage| stage.focus.as_ref());
                focus.inspect(|focus| ctx.copy_text(amount::point(focus.position, focus.bounds.diagonal())));
            }
            Command::StandAsInFile => self.document.set_options(Options { turn: DQuat::IDENTITY, ..options }),
            Command::Thickness => self.view.toggle_surface(Surface::Thickness),
            Command::Overhangs => self.view.toggle_surface(Surface::Overhang),
            Command::Isolate => {
                self.sidebar.objects.isolate();
                self.view.fit_soon();
            }
            Command::ShowAll => self.sidebar.objects.hidden = Shared::default(),
            Command::Cancel => {
                if !self.view.put_tool_away() {
                    self.sidebar.tour.leave();
                    self.sidebar.objects.selected = None;
                }
            }
            command => self.view.run(command),
        }
    }
}
