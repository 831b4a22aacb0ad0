//! One open file, with the user's place in it.

use crate::gpu::FrameTiming;
use crate::state::{Document, FileState, History, Settings, Snapshot};
use crate::support::{JobMonitor, wording};
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::panels::placeholder;
use crate::ui::panels::sidebar::{ROOMY_WIDTH, Sidebar, SidebarInputs};
use crate::ui::tools::{ToolContext, Toolbox};
use crate::ui::viewport::{Viewport, ViewportInputs};
use crate::ui::widgets::banner;
use egui::{RichText, Ui};
use meshloupe_core::base::readable;

pub struct Session {
    pub document: Document,
    /// The model and its report as they are now, once there is a model.
    pub snapshot: Option<Snapshot>,
    /// The snapshot, with only the chosen plate's findings.
    pub viewed: Option<Snapshot>,
    pub history: History,
    pub sidebar: Sidebar,
    pub toolbox: Toolbox,
    pub viewport: Viewport,
    jobs: JobMonitor,
}

impl Session {
    pub fn new(document: Document, jobs: &JobMonitor) -> Self {
        Self {
            toolbox: Toolbox::new(jobs, document.revisions().current()),
            document,
            snapshot: None,
            viewed: None,
            history: History::default(),
            sidebar: Sidebar::new(jobs),
            viewport: Viewport::new(jobs),
            jobs: jobs.clone(),
        }
    }

    pub fn has_model(&self) -> bool {
        self.snapshot.is_some()
    }

    /// Returns the commands that are toggles, and whether each is on.
    pub fn switches(&self) -> Vec<(Command, bool)> {
        let is_turned = self.document.revisions().current().is_turned();
        let mut switches = vec![
            (Command::Watch, self.document.is_watching()),
            (Command::StandAsInFile, !is_turned),
        ];
        if let Some(tab) = self.toolbox.open {
            switches.push((Command::Tab(tab), true));
        }
        switches.extend(self.viewport.switches());
        switches
    }

    /// Returns what is happening to the file, for the menu bar.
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
            FileState::Building => "building…".into(),
            FileState::Current => format!("watching{saved}"),
            FileState::Unreadable(_) | FileState::Missing if self.has_model() => {
                "stale · watching".into()
            }
            FileState::Unreadable(_) | FileState::Missing => "watching".into(),
        }
    }

    /// Returns what is under the cursor, or else the model's format, size and time to read.
    pub fn status_line(&self) -> String {
        let Some(Snapshot { model, source, .. }) = &self.snapshot else {
            return String::new();
        };
        if let Some(text) = &self.viewport.pointer.under_cursor {
            return text.clone();
        }
        let triangles = readable::counted(model.triangle_count(), "triangle");
        let mut line = format!("{} · {triangles}", model.scene().format_name());
        if let Some(save) = self.history.save_of(source)
            && !save.read_in.is_zero()
        {
            let verb = if self.document.is_built() {
                "built"
            } else {
                "read"
            };
            let milliseconds = readable::significant(save.read_in.as_secs_f64() * 1e3, 2);
            line += &format!(" · {verb} in {milliseconds} ms");
        }
        line
    }

    /// Returns why the model that is shown is no longer the file's, if it is not.
    fn stale_because(&self) -> Option<String> {
        match self.document.state() {
            FileState::Unreadable(reason) => Some(wording::sentence(&reason)),
            FileState::Missing if self.document.is_watching() => {
                Some("The file is gone. It opens again as soon as it is back.".into())
            }
            FileState::Missing => Some("The file is gone.".into()),
            _ => None,
        }
    }

    /// Takes in what the jobs have finished, and starts what is needed next.
    pub fn update(&mut self, settings: &Settings) {
        self.snapshot = self.document.snapshot(&settings.preferences());
        self.history = self.document.history();
        self.viewed = self
            .snapshot
            .as_ref()
            .map(|snapshot| self.sidebar.follow(snapshot));
        self.update_tools(settings);
    }

    pub fn update_tools(&mut self, settings: &Settings) {
        if let Some(snapshot) = &self.snapshot {
            self.toolbox.update(ToolContext {
                snapshot,
                recipe: self.document.revisions().current(),
                progress: self.jobs.progress(),
                history: &self.history,
                settings,
                parts: &self.sidebar.parts,
                measurements: &self.sidebar.measurements,
                least_cut: self.sidebar.least_cut(),
            });
        }
    }

    /// Shows the panels and the view. Only the camera and the caches of what is drawn change here.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        settings: &Settings,
        timing: &FrameTiming,
        is_on: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let Some((snapshot, viewed)) = self.snapshot.as_ref().zip(self.viewed.as_ref()) else {
            return placeholder::show(ui, &self.document, actions);
        };
        let context = ToolContext {
            snapshot,
            recipe: self.document.revisions().current(),
            progress: self.jobs.progress(),
            history: &self.history,
            settings,
            parts: &self.sidebar.parts,
            measurements: &self.sidebar.measurements,
            least_cut: self.sidebar.least_cut(),
        };
        let stale_because = self.stale_because();
        let needs_room = self.toolbox.pictures().is_some()
            || matches!(self.toolbox.open, Some(Tab::Changes | Tab::Export));
        if !needs_room || ui.available_width() >= ROOMY_WIDTH {
            let inputs = SidebarInputs {
                snapshot: viewed,
                revisions: self.document.revisions(),
                progress: context.progress,
                is_stale: stale_because.is_some(),
            };
            let is_current =
                stale_because.is_none() && self.document.state() != FileState::Building;
            self.sidebar.show(ui, &inputs, actions, |ui, actions| {
                for tool in self.toolbox.tools.iter().filter(|_| is_current) {
                    tool.news(ui, context, actions);
                }
            });
        }
        self.toolbox.show(ui, context, is_on, actions);
        if let Some(reason) = &stale_because {
            let text = RichText::new(format!("{reason} This is the last good save."));
            banner(ui, "stale", Palette::of(ui).warn, text, |_| {});
        }
        let inputs = ViewportInputs {
            snapshot: viewed,
            sidebar: &self.sidebar,
            settings,
            timing,
        };
        let view = self.viewport.show(ui, &inputs, &mut self.toolbox, actions);
        if let Some((tool, contents)) = self.toolbox.open_tool().zip(self.viewport.contents()) {
            tool.handles(ui, view, contents, context, actions);
        }
    }
}
