//! The whole window: the bars, and either the start page or an open file.

use super::prompt::Prompt;
use super::session::Session;
use crate::gpu::FrameTiming;
use crate::state::{Settings, SettingsStore, Theme};
use crate::support::{JobMonitor, wording};
use crate::theme;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, listed};
use crate::ui::handover::{HandoverOutcome, SlicerCopy};
use crate::ui::icons;
use crate::ui::outputs::{Outputs, SaveOutcome};
use crate::ui::panels::menu::MenuBar;
use crate::ui::panels::palette::CommandPalette;
use crate::ui::panels::start::StartPage;
use crate::ui::panels::{help, slicer_copy, status};
use crate::ui::widgets::{banner, icon_button, panel_frame};
use crate::view::{ViewContents, install_renderer, paint_housekeeping};
use egui::{Margin, Panel, RichText, Ui};
use meshloupe_core::base::lock;

use crate::ui::panels::folder::FolderView;
use meshloupe_core::project::Project;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A line for the user that stays until it is closed or replaced.
pub(super) struct Notice {
    text: String,
    is_trouble: bool,
}

/// What the command line asked the window for.
#[derive(Clone, Default)]
pub struct Launch {
    pub paths: Vec<PathBuf>,
    /// The file or folder to compare them with.
    pub old: Option<PathBuf>,
    pub project: Project,
}

pub struct Workbench {
    pub(super) launch: Launch,
    pub(super) settings: Settings,
    store: SettingsStore,
    pub(super) jobs: JobMonitor,
    pub(super) session: Option<Session>,
    /// Stays while one of its files is open.
    pub(super) folder: Option<FolderView>,
    start_page: StartPage,
    pub(super) prompt: Option<Prompt>,
    /// A copy for the slicer, which waits for the user to accept its losses.
    pub(super) slicer_copy: Option<SlicerCopy>,
    pub(super) outputs: Outputs,
    pub(super) notice: Option<Notice>,
    /// Without it, paths are typed.
    pub(super) system_dialog: Option<rfd::FileDialog>,
    pub(super) shows_keys: bool,
    pub(super) command_palette: Option<CommandPalette>,
    timing: FrameTiming,
    window_title: String,
    /// Set from the graphics driver's own thread.
    lost_device: Arc<Mutex<Option<String>>>,
}

impl Workbench {
    /// With no `settings_path`, nothing is remembered.
    pub fn new(launch: Launch, settings_path: Option<PathBuf>) -> Self {
        let ((store, settings, trouble), jobs) =
            (SettingsStore::open(settings_path), JobMonitor::default());
        let mut workbench = Self {
            launch: launch.clone(),
            settings,
            store,
            session: None,
            folder: None,
            start_page: StartPage::new(&jobs),
            prompt: None,
            slicer_copy: None,
            outputs: Outputs::new(&jobs),
            notice: trouble.map(|text| Notice {
                text,
                is_trouble: true,
            }),
            system_dialog: None,
            shows_keys: false,
            command_palette: None,
            timing: FrameTiming::default(),
            window_title: String::new(),
            lost_device: Arc::default(),
            jobs,
        };
        workbench.open(launch.paths);
        workbench
    }

    pub fn with_system_dialog(self) -> Self {
        Self {
            system_dialog: Some(rfd::FileDialog::new()),
            ..self
        }
    }

    pub fn attach(&mut self, context: &eframe::CreationContext) {
        theme::install(&context.egui_ctx);
        let window = context.egui_ctx.clone();
        // A delay, however short, gives one frame; none gives two.
        self.jobs
            .attach(move |delay| window.request_repaint_after(delay.max(Duration::from_nanos(1))));
        self.window_title.clear();
        self.system_dialog = self
            .system_dialog
            .take()
            .map(|dialog| dialog.set_parent(context));
        // winit takes no drops on Wayland.
        let is_wayland = |display: wgpu::rwh::DisplayHandle| {
            matches!(display.as_raw(), wgpu::rwh::RawDisplayHandle::Wayland(_))
        };
        self.start_page.invites_drops =
            !wgpu::rwh::HasDisplayHandle::display_handle(context).is_ok_and(is_wayland);
        if let Some(state) = &context.wgpu_render_state {
            self.timing = install_renderer(
                &mut state.renderer.write(),
                &state.adapter,
                &state.device,
                &state.queue,
                state.target_format,
            );
            // A record of its own for each device, since an old one is reported lost when it is dropped.
            self.lost_device = Arc::default();
            let (lost, jobs) = (self.lost_device.clone(), self.jobs.clone());
            let report = Arc::new(move |reason: String| {
                lock(&lost).get_or_insert(reason);
                jobs.wake();
            });
            let on_error = report.clone();
            state
                .device
                .on_uncaptured_error(Arc::new(move |error| on_error(error.to_string())));
            state
                .device
                .set_device_lost_callback(move |_, reason| report(reason));
        }
    }

    /// Whether the window closed because it could not draw. If so, the next one says that.
    pub fn take_lost_device(&mut self) -> bool {
        let Some(reason) = lock(&self.lost_device).take() else {
            return false;
        };
        let reason = reason
            .lines()
            .next()
            .map(|line| format!(" ({line})"))
            .unwrap_or_default();
        self.tell(
            format!("The graphics device was lost{reason}, so the window was opened again."),
            true,
        );
        true
    }

    pub fn is_busy(&self) -> bool {
        !self.jobs.is_idle()
    }

    /// The view as it was last drawn, if there is a model.
    pub fn contents(&self) -> Option<&ViewContents> {
        self.session.as_ref()?.viewport.contents()
    }

    pub fn timing(&self) -> &FrameTiming {
        &self.timing
    }

    pub(super) fn tell(&mut self, text: String, is_trouble: bool) {
        self.notice = Some(Notice { text, is_trouble });
    }

    fn is_on(&self, ui: &Ui) -> impl Fn(Command) -> bool + use<> {
        let Settings {
            wireframe,
            normals,
            bounding_box,
            grid,
            file_colors,
            body_colors,
            orthographic,
            ..
        } = self.settings;
        let own = [
            (Command::Wireframe, wireframe),
            (Command::Normals, normals),
            (Command::BoundingBox, bounding_box),
            (Command::Grid, grid),
            (Command::BodyColors, body_colors),
            (Command::FileColors, file_colors),
            (Command::Orthographic, orthographic),
            (Command::Theme, !ui.visuals().dark_mode),
            (Command::Keys, self.shows_keys),
        ];
        let lit: Vec<_> = own
            .into_iter()
            .chain(self.session.iter().flat_map(Session::switches))
            .filter(|switch| switch.1)
            .collect();
        move |command| lit.contains(&(command, true))
    }

    /// Takes in what jobs and the driver have to say.
    fn poll_jobs(&mut self, ui: &Ui) {
        // A question waits until the one before it is answered.
        match self
            .prompt
            .is_none()
            .then(|| self.outputs.take_outcome())
            .flatten()
        {
            Some(SaveOutcome::Saved { path, not_mended }) if not_mended.is_empty() => {
                self.tell(format!("Saved {}", path.display()), false)
            }
            Some(SaveOutcome::Saved { path, not_mended }) => self.tell(
                format!(
                    "Saved {}. Not mended, as written: {}.",
                    path.display(),
                    not_mended.join(", ")
                ),
                true,
            ),
            Some(SaveOutcome::InTheWay {
                output,
                path,
                message,
            }) => self.prompt = Some(Prompt::confirming(output, &path, message)),
            Some(SaveOutcome::Handover(HandoverOutcome::Opened(text))) => self.tell(text, false),
            Some(SaveOutcome::Handover(HandoverOutcome::WouldLose(copy))) => {
                self.slicer_copy = Some(copy)
            }
            None => {}
        }
        let failures: Vec<_> = self
            .jobs
            .take_failures()
            .iter()
            .map(|failure| wording::sentence(failure))
            .collect();
        if !failures.is_empty() {
            self.tell(failures.join(" "), true);
        }
        if lock(&self.lost_device).is_some() {
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        let title = self.title().map_or("Meshloupe".into(), |(name, _)| {
            format!("{name} – Meshloupe")
        });
        if std::mem::replace(&mut self.window_title, title.clone()) != title {
            ui.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
    }

    /// What is shown, and what is happening to it.
    fn title(&self) -> Option<(&str, String)> {
        let of_folder = || {
            self.folder
                .as_ref()
                .map(|folder| (folder.gallery.name.as_str(), folder.status()))
        };
        self.session
            .as_ref()
            .map(|session| (session.document.name.as_str(), session.file_status()))
            .or_else(of_folder)
    }

    fn bars(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let (palette, is_on) = (Palette::of(ui), self.is_on(ui));
        let session = self.session.as_ref();

        let bar = MenuBar {
            recent: &self.settings.recent,
            has_model: session.is_some_and(Session::has_model),
            title: self.title(),
            in_folder: self
                .folder
                .as_ref()
                .filter(|_| session.is_some())
                .map(|folder| folder.position(self.open_file())),
            is_on: &is_on,
            is_available: &|command| self.is_available(command),
        };
        Panel::top("menu")
            .frame(panel_frame(Margin::symmetric(6, 5)))
            .show(ui, |ui| bar.show(ui, actions));
        if let Some(session) = session {
            let progress = self.jobs.progress();
            Panel::bottom("status")
                .frame(panel_frame(Margin::symmetric(12, 4)))
                .show(ui, |ui| status::show(ui, &session.status_line(), progress));
        }
        if let Some(Notice { text, is_trouble }) = &self.notice {
            let color = if *is_trouble {
                palette.warn
            } else {
                palette.good
            };
            banner(
                ui,
                "notice",
                color,
                RichText::new(wording::printable(text)),
                |ui| {
                    if icon_button(ui, icons::X, "Close the notice", "Close (Escape)").clicked() {
                        actions.push(Action::CloseNotice);
                    }
                },
            );
        }
        if let Some(copy) = &self.slicer_copy {
            slicer_copy::show(ui, copy, actions);
        }
        if let Some(prompt) = &mut self.prompt {
            prompt.show(ui, actions);
        }
    }

    fn save_settings(&mut self) {
        if let Err(trouble) = self.store.save(&self.settings) {
            self.tell(trouble, true);
        }
    }
}

impl eframe::App for Workbench {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        ui.set_theme(match self.settings.theme {
            Theme::System => egui::ThemePreference::System,
            Theme::Dark => egui::ThemePreference::Dark,
            Theme::Light => egui::ThemePreference::Light,
        });
        ui.set_style(ui.global_style());
        self.poll_jobs(ui);
        let mut actions: Vec<Action> = Command::pressed(ui.ctx())
            .into_iter()
            .map(Action::from)
            .collect();
        let dropped: Vec<PathBuf> = ui.input(|input| {
            input
                .raw
                .dropped_files
                .iter()
                .map(|file| file.path().to_owned())
                .collect()
        });
        actions.extend((!dropped.is_empty()).then_some(Action::Open(dropped)));
        if let Some(folder) = &mut self.folder {
            let open_file = self
                .session
                .as_ref()
                .and_then(|session| session.document.path.as_deref());
            if open_file.is_none() {
                folder.gallery.judge_by(&self.settings.preferences());
            }
            actions.extend(folder.update(open_file).map(Action::OpenInFolder));
        }
        if let Some(session) = &mut self.session {
            session.update(&self.settings);
        }
        let available: Vec<Command> = listed()
            .filter(|&command| self.is_available(command))
            .collect();
        if let Some(palette) = &mut self.command_palette {
            palette.show(ui.ctx(), &available, &mut actions);
        }
        self.bars(ui, &mut actions);
        let (is_on, palette) = (self.is_on(ui), Palette::of(ui));
        let is_covered = self.session.as_ref().is_some_and(Session::has_model);
        let fill = if is_covered {
            egui::Color32::TRANSPARENT
        } else {
            palette.page
        };
        egui::CentralPanel::default()
            .frame(egui::Frame::new().fill(fill))
            .show(ui, |ui| match (&mut self.session, &mut self.folder) {
                (Some(session), _) => {
                    session.show(ui, &self.settings, &self.timing, &is_on, &mut actions)
                }
                (None, Some(folder)) => folder.show(ui, &mut actions),
                (None, None) => self
                    .start_page
                    .show(ui, &self.settings.recent, &mut actions),
            });
        paint_housekeeping(ui.painter());
        help::show(ui.ctx(), self.shows_keys, &mut actions);
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            let painter = ui.layer_painter(egui::LayerId::new(
                egui::Order::Foreground,
                egui::Id::unique("drop"),
            ));
            painter.rect_filled(ui.content_rect(), 0.0, palette.page.gamma_multiply(0.85));
            painter.text(
                ui.content_rect().center(),
                egui::Align2::CENTER_CENTER,
                "Drop to open",
                theme::bold(26.0),
                palette.accent,
            );
        }
        if !actions.is_empty() {
            self.jobs.wake();
            for action in actions {
                self.act(action, ui);
            }
            // A moved slider starts its job now, and not a frame later.
            if let Some(session) = &mut self.session {
                session.update_tools(&self.settings);
            }
        }
        if self.jobs.progress().is_some() {
            ui.request_repaint_after_secs(0.2);
        }
        if !ui.input(|input| input.pointer.any_down()) {
            self.save_settings();
        }
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn on_exit(&mut self) {
        self.outputs.finish();
        self.folder = None;
        self.save_settings();
    }
}
