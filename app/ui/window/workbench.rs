//! The whole window: the bars, and the start page, a folder view or an open file.

use super::prompt::Prompt;
use super::session::Session;
use crate::gpu::FrameTiming;
use crate::state::{OpenedSettings, Settings, SettingsStore, Theme};
use crate::support::{JobMonitor, wording};
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, listed};
use crate::ui::handover::{HandoverOutcome, SlicerCopy};
use crate::ui::icons;
use crate::ui::outputs::{Outputs, SaveOutcome};
use crate::ui::panels::folder::FolderView;
use crate::ui::panels::menu::{MenuBar, Title};
use crate::ui::panels::palette::CommandPalette;
use crate::ui::panels::start::StartPage;
use crate::ui::panels::{help, slicer_copy, status, toolbar};
use crate::ui::widgets::{banner, icon_button, panel_frame};
use crate::view::{ViewContents, install_renderer, paint_housekeeping};
use egui::{Margin, Panel, RichText, Ui};
use meshloupe_core::base::lock;
use meshloupe_core::project::Project;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// How often the progress bar is drawn again while a job runs.
const PROGRESS_REPAINT_SECONDS: f32 = 0.2;

/// A line for the user that stays until it is closed or replaced.
pub(super) struct Notice {
    text: String,
    pub is_trouble: bool,
}

/// What the command line asked the window for.
#[derive(Clone, Default)]
pub struct Launch {
    pub paths: Vec<PathBuf>,
    /// The file or folder to compare the paths with.
    pub old: Option<PathBuf>,
    pub project: Project,
}

/// The state of the whole window. `opening.rs` opens its files, and `dispatch.rs` changes it.
pub struct Workbench {
    pub(super) launch: Launch,
    pub(super) settings: Settings,
    store: SettingsStore,
    pub(super) jobs: JobMonitor,
    pub(super) session: Option<Session>,
    /// The folder view, which stays while one of its files is open.
    pub(super) folder: Option<FolderView>,
    start_page: StartPage,
    pub(super) prompt: Option<Prompt>,
    /// A copy for the slicer, which waits for the user to accept its losses.
    pub(super) slicer_copy: Option<SlicerCopy>,
    pub(super) outputs: Outputs,
    pub(super) notice: Option<Notice>,
    /// The system's file dialog. Without one, paths are typed.
    pub(super) system_dialog: Option<rfd::FileDialog>,
    pub(super) shows_keys: bool,
    pub(super) command_palette: Option<CommandPalette>,
    timing: FrameTiming,
    window_title: String,
    /// Why the graphics device was lost. The driver sets this from a thread of its own.
    lost_device: Arc<Mutex<Option<String>>>,
}

impl Workbench {
    /// Starts to open what `launch` names. With no `settings_path`, no setting is remembered.
    pub fn new(launch: Launch, settings_path: Option<PathBuf>) -> Self {
        let OpenedSettings {
            store,
            settings,
            trouble,
        } = SettingsStore::open(settings_path);
        let jobs = JobMonitor::default();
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

    /// Connects the workbench to a new window and its graphics device.
    pub fn attach(&mut self, context: &eframe::CreationContext) {
        theme::install(&context.egui_ctx);
        let window = context.egui_ctx.clone();
        // egui draws one frame for a request with a delay, however short, but two for a request with none.
        self.jobs
            .attach(move |delay| window.request_repaint_after(delay.max(Duration::from_nanos(1))));
        self.window_title.clear();
        self.system_dialog = self
            .system_dialog
            .take()
            .map(|dialog| dialog.set_parent(context));
        // winit takes no dropped files on Wayland.
        self.start_page.invites_drops = !is_wayland(context);
        if let Some(state) = &context.wgpu_render_state {
            self.timing = install_renderer(
                &mut state.renderer.write(),
                &state.adapter,
                &state.device,
                &state.queue,
                state.target_format,
            );
            self.watch_for_loss_of(&state.device);
        }
    }

    fn watch_for_loss_of(&mut self, device: &wgpu::Device) {
        // Each device gets a new record, since an old device is reported lost when it is dropped.
        self.lost_device = Arc::default();
        let lost = self.lost_device.clone();
        let jobs = self.jobs.clone();
        let report = Arc::new(move |reason: String| {
            lock(&lost).get_or_insert(reason);
            jobs.wake();
        });
        let on_error = report.clone();
        device.on_uncaptured_error(Arc::new(move |error| on_error(error.to_string())));
        device.set_device_lost_callback(move |_, reason| report(reason));
    }

    /// Returns whether the window closed because it could not draw. If so, it leaves a notice for the next window.
    pub fn take_lost_device(&mut self) -> bool {
        let Some(reason) = lock(&self.lost_device).take() else {
            return false;
        };
        log::debug!("the graphics device was lost: {reason}");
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

    /// Returns the view as it was last drawn, if there is a model.
    pub fn contents(&self) -> Option<&ViewContents> {
        self.session.as_ref()?.viewport.contents()
    }

    pub fn timing(&self) -> &FrameTiming {
        &self.timing
    }

    pub(super) fn tell(&mut self, text: String, is_trouble: bool) {
        self.notice = Some(Notice { text, is_trouble });
    }

    /// Returns a test of whether a command that is a toggle is switched on.
    fn is_on(&self, ui: &Ui) -> impl Fn(Command) -> bool + use<> {
        let settings = &self.settings;
        let mut switches = vec![
            (Command::Wireframe, settings.wireframe),
            (Command::Normals, settings.normals),
            (Command::BoundingBox, settings.bounding_box),
            (Command::Grid, settings.grid),
            (Command::BodyColors, settings.body_colors),
            (Command::FileColors, settings.file_colors),
            (Command::Orthographic, settings.orthographic),
            (Command::Theme, !ui.visuals().dark_mode),
            (Command::Keys, self.shows_keys),
        ];
        if let Some(session) = &self.session {
            switches.extend(session.switches());
        }
        move |command| switches.contains(&(command, true))
    }

    fn apply_theme(&self, ui: &mut Ui) {
        ui.set_theme(match self.settings.theme {
            Theme::System => egui::ThemePreference::System,
            Theme::Dark => egui::ThemePreference::Dark,
            Theme::Light => egui::ThemePreference::Light,
        });
        ui.set_style(ui.global_style());
    }

    /// Reports finished saves and failed jobs, and closes the window if its graphics device was lost.
    fn poll_jobs(&mut self, ui: &Ui) {
        // A save's outcome may be a question, so it waits until the open prompt is answered.
        if self.prompt.is_none()
            && let Some(outcome) = self.outputs.take_outcome()
        {
            self.report_save(outcome);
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
    }

    fn report_save(&mut self, outcome: SaveOutcome) {
        match outcome {
            SaveOutcome::Saved { path, not_mended } if not_mended.is_empty() => {
                self.tell(format!("Saved {}", path.display()), false);
            }
            SaveOutcome::Saved { path, not_mended } => {
                let path = path.display();
                let flaws = not_mended.join(", ");
                self.tell(
                    format!("Saved {path}. Not mended, as written: {flaws}."),
                    true,
                );
            }
            SaveOutcome::InTheWay {
                output,
                path,
                message,
            } => self.prompt = Some(Prompt::confirming(output, &path, message)),
            SaveOutcome::Handover(HandoverOutcome::Opened(text)) => self.tell(text, false),
            SaveOutcome::Handover(HandoverOutcome::WouldLose(copy)) => {
                self.slicer_copy = Some(copy)
            }
        }
    }

    fn update_window_title(&mut self, ui: &Ui) {
        let title = match self.title() {
            Some(title) => format!("{} – Meshloupe", title.name),
            None => "Meshloupe".into(),
        };
        if self.window_title != title {
            self.window_title.clone_from(&title);
            ui.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
    }

    fn title(&self) -> Option<Title<'_>> {
        if let Some(session) = &self.session {
            return Some(Title {
                name: &session.document.name,
                status: session.file_status(),
            });
        }
        let folder = self.folder.as_ref()?;
        Some(Title {
            name: &folder.gallery.name,
            status: folder.status(),
        })
    }

    /// Brings the folder view and the open file up to date with their jobs.
    fn update_files(&mut self, actions: &mut Vec<Action>) {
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
    }

    fn show_command_palette(&mut self, ui: &Ui, actions: &mut Vec<Action>) {
        let available: Vec<Command> = listed()
            .filter(|&command| self.is_available(command))
            .collect();
        if let Some(palette) = &mut self.command_palette {
            palette.show(ui.ctx(), &available, actions);
        }
    }

    /// Shows the menu bar, the status line, and any notice or question.
    fn show_bars(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let is_on = self.is_on(ui);
        let session = self.session.as_ref();
        let bar = MenuBar {
            recent: &self.settings.recent,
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
            if let Some(snapshot) = &session.viewed {
                toolbar::show(ui, snapshot, &self.settings, &is_on, actions);
            }
            let progress = self.jobs.progress();
            Panel::bottom("status")
                .frame(panel_frame(Margin::symmetric(12, 4)))
                .show(ui, |ui| status::show(ui, &session.status_line(), progress));
        }
        if let Some(notice) = &self.notice {
            notice.show(ui, actions);
        }
        if let Some(copy) = &self.slicer_copy {
            slicer_copy::show(ui, copy, actions);
        }
        if let Some(prompt) = &mut self.prompt {
            prompt.show(ui, actions);
        }
    }

    /// Shows the open file, or else the folder view, or else the start page.
    fn show_centre(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let is_on = self.is_on(ui);
        let is_covered = self.session.as_ref().is_some_and(Session::has_model);
        let fill = if is_covered {
            egui::Color32::TRANSPARENT
        } else {
            Palette::of(ui).page
        };
        egui::CentralPanel::default()
            .frame(egui::Frame::new().fill(fill))
            .show(ui, |ui| match (&mut self.session, &mut self.folder) {
                (Some(session), _) => {
                    session.show(ui, &self.settings, &self.timing, &is_on, actions)
                }
                (None, Some(folder)) => folder.show(ui, &self.settings, actions),
                (None, None) => self.start_page.show(ui, &self.settings.recent, actions),
            });
    }

    fn carry_out(&mut self, actions: Vec<Action>, ui: &Ui) {
        if actions.is_empty() {
            return;
        }
        self.jobs.wake();
        for action in actions {
            self.act(action, ui);
        }
        // A moved slider starts its job now, and not a frame later.
        if let Some(session) = &mut self.session {
            session.update_tools(&self.settings);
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
        self.apply_theme(ui);
        self.poll_jobs(ui);
        self.update_window_title(ui);
        let mut actions = keys_and_drops(ui);
        self.update_files(&mut actions);

        self.show_command_palette(ui, &mut actions);
        self.show_bars(ui, &mut actions);
        self.show_centre(ui, &mut actions);
        paint_housekeeping(ui.painter());
        help::show(ui.ctx(), self.shows_keys, &mut actions);
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            paint_drop_target(ui);
        }

        let is_dragging = ui.input(|input| input.pointer.any_down());
        self.carry_out(actions, ui);
        if let Some(session) = &mut self.session {
            session
                .document
                .revise(|revisions| revisions.set_dragging(is_dragging));
        }
        if self.jobs.progress().is_some() {
            ui.request_repaint_after_secs(PROGRESS_REPAINT_SECONDS);
        }
        // A drag changes a setting in every frame, so saving waits for its end.
        if !is_dragging {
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

impl Notice {
    fn show(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let palette = Palette::of(ui);
        let color = if self.is_trouble {
            palette.warn
        } else {
            palette.good
        };
        let text = RichText::new(wording::printable(&self.text));
        banner(ui, "notice", color, text, |ui| {
            if icon_button(ui, icons::X, "Close the notice", "Close (Escape)").clicked() {
                actions.push(Action::CloseNotice);
            }
        });
    }
}

fn is_wayland(context: &eframe::CreationContext) -> bool {
    use wgpu::rwh::{HasDisplayHandle, RawDisplayHandle};
    context
        .display_handle()
        .is_ok_and(|display| matches!(display.as_raw(), RawDisplayHandle::Wayland(_)))
}

/// Returns what the user asked for in this frame by pressing keys or by dropping files.
fn keys_and_drops(ui: &Ui) -> Vec<Action> {
    let mut actions: Vec<Action> = Command::pressed(ui.ctx())
        .into_iter()
        .map(Action::from)
        .collect();
    let dropped: Vec<PathBuf> = ui.input(|input| {
        let files = input.raw.dropped_files.iter();
        files.map(|file| file.path().to_owned()).collect()
    });
    if !dropped.is_empty() {
        actions.push(Action::Open(dropped));
    }
    actions
}

/// Veils the window while a file is dragged over it.
fn paint_drop_target(ui: &Ui) {
    let palette = Palette::of(ui);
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
