//! The whole window: the bars, and either the start page or an open file.

use super::outputs::Outputs;
use super::prompt::{Answer, Prompt};
use super::session::Session;
use crate::actions::{Action, Command, Purpose};
use crate::document::Document;
use crate::jobs::{Background, lock};
use crate::panels::start::StartPage;
use crate::panels::widgets::{banner, icon_button, panel_frame};
use crate::panels::{help, menu, status};
use crate::render::Shading;
use crate::samples::SAMPLES;
use crate::settings::{Settings, Store, Theme};
use crate::theme::{self, Palette};
use crate::viewport::{self, Pace};
use crate::{icons, words};
use egui::{Margin, Panel, RichText, Ui};
use meshloupe_core::Options;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

/// A line for the user that stays until it is closed or replaced.
struct Notice {
    text: String,
    is_trouble: bool,
}

pub struct Workbench {
    settings: Settings,
    store: Store,
    background: Background,
    session: Option<Session>,
    start_page: StartPage,
    prompt: Option<Prompt>,
    outputs: Outputs,
    notice: Option<Notice>,
    /// Without it, paths are typed.
    uses_system_dialog: bool,
    shows_keys: bool,
    pace: Pace,
    window_title: String,
    /// Set from the graphics driver's own thread.
    lost_device: Arc<Mutex<Option<String>>>,
}

impl Workbench {
    /// With no `settings_path`, nothing is remembered.
    pub fn new(file: Option<PathBuf>, options: Options, settings_path: Option<PathBuf>) -> Self {
        let ((store, settings, trouble), background) = (Store::open(settings_path), Background::default());
        let mut workbench = Self {
            settings,
            store,
            session: None,
            start_page: StartPage::new(&background),
            prompt: None,
            outputs: Outputs::new(&background),
            notice: trouble.map(|text| Notice { text, is_trouble: true }),
            uses_system_dialog: false,
            shows_keys: false,
            pace: Pace::default(),
            window_title: String::new(),
            lost_device: Arc::default(),
            background,
        };
        file.into_iter().for_each(|file| workbench.open(file, options));
        workbench
    }

    pub fn with_system_dialog(self) -> Self {
        Self { uses_system_dialog: true, ..self }
    }

    pub fn attach(&mut self, context: &eframe::CreationContext) {
        theme::install(&context.egui_ctx);
        self.background.attach(&context.egui_ctx);
        self.window_title.clear();
        if let Some(state) = &context.wgpu_render_state {
            self.pace = viewport::install(
                &mut state.renderer.write(),
                &state.adapter,
                &state.device,
                &state.queue,
                state.target_format,
            );
            // A record of its own for each device, since an old one is reported lost when it is dropped.
            self.lost_device = Arc::default();
            let (lost, background) = (self.lost_device.clone(), self.background.clone());
            let report = Arc::new(move |reason: String| {
                lock(&lost).get_or_insert(reason);
                background.wake();
            });
            let on_error = report.clone();
            state.device.on_uncaptured_error(Arc::new(move |error| on_error(error.to_string())));
            state.device.set_device_lost_callback(move |_, reason| report(reason));
        }
    }

    /// Whether the window closed because it could not draw. If so, the next one says that.
    pub fn take_lost_device(&mut self) -> bool {
        let reason = lock(&self.lost_device)
            .take()
            .map(|reason| reason.lines().next().map(|line| format!(" ({line})")).unwrap_or_default());
        reason
            .inspect(|reason| {
                self.tell(
                    format!("The graphics device was lost{reason}, so the window was opened again."),
                    true,
                )
            })
            .is_some()
    }

    pub fn is_busy(&self) -> bool {
        !self.background.is_idle()
    }

    /// The view as it was last drawn, if there is a model.
    pub fn stage(&self) -> Option<&viewport::Stage> {
        self.session.as_ref()?.stage()
    }

    pub fn pace(&self) -> &Pace {
        &self.pace
    }

    fn tell(&mut self, text: String, is_trouble: bool) {
        self.notice = Some(Notice { text, is_trouble });
    }

    fn open(&mut self, file: PathBuf, options: Options) {
        if file.is_file() {
            self.settings.remember(&file);
        }
        self.begin(Document::open(
            file,
            options,
            self.settings.style(),
            self.settings.printer.criteria(),
            &self.background,
        ));
    }

    fn begin(&mut self, document: Document) {
        (self.session, self.prompt) = (Some(Session::new(document, &self.background)), None);
    }

    fn is_on(&self, ui: &Ui) -> impl Fn(Command) -> bool + use<> {
        let Settings { wireframe, normals, bounding_box, grid, file_colors, orthographic, .. } =
            self.settings;
        let own = [
            (Command::Wireframe, wireframe),
            (Command::Normals, normals),
            (Command::BoundingBox, bounding_box),
            (Command::Grid, grid),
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

    fn ask(&mut self, purpose: Purpose, with_dialog: bool) {
        let document = self.session.as_ref().map(|session| &session.document);
        self.prompt = Some(Prompt::new(
            purpose,
            document.map(|document| (document.name.as_str(), document.path.as_deref())),
            with_dialog && self.uses_system_dialog,
            &self.background,
        ));
    }

    fn answered(&mut self, purpose: Purpose, path: PathBuf, replace: bool) {
        match (purpose, &mut self.session) {
            (Purpose::Open, _) => self.open(path, Options::default()),
            (Purpose::Compare, Some(session)) => session.compare_with(path),
            (_, Some(session)) => match session.output(purpose, &self.settings) {
                Ok(output) => self.outputs.save(output, purpose, path, replace),
                Err(reason) => self.tell(reason.into(), true),
            },
            (_, None) => {}
        }
    }

    fn act(&mut self, action: Action, ui: &Ui) {
        let settings = &mut self.settings;
        match action {
            Action::Open(file) => self.open(file, Options::default()),
            Action::OpenSample(index) => self.begin(Document::of_sample(
                &SAMPLES[index],
                self.settings.style(),
                self.settings.printer.criteria(),
                &self.background,
            )),
            Action::Ask(purpose) => self.ask(purpose, true),
            Action::Command(command)
                if command.needs_model()
                    && self.session.as_ref().is_none_or(|session| session.stage().is_none()) => {}
            Action::Command(Command::Open) => self.ask(Purpose::Open, true),
            Action::Command(Command::TypePath) => self.ask(Purpose::Open, false),
            Action::Command(Command::CompareWith) => self.ask(Purpose::Compare, true),
            Action::Command(Command::SaveReport) => self.ask(Purpose::Report, true),
            Action::Command(Command::SaveScreenshot) => self.ask(Purpose::Screenshot, true),
            Action::Command(Command::Close) => (self.session, self.prompt) = (None, None),
            Action::Command(Command::Quit) => ui.send_viewport_cmd(egui::ViewportCommand::Close),
            Action::Command(Command::Keys) => self.shows_keys ^= true,
            Action::Command(Command::Cancel)
                if self.shows_keys || self.prompt.is_some() || self.notice.is_some() =>
            {
                (self.shows_keys, self.prompt, self.notice) = (false, None, None);
            }
            Action::Command(Command::Theme) => {
                settings.theme = if ui.visuals().dark_mode { Theme::Light } else { Theme::Dark }
            }
            Action::Command(Command::Shading) => {
                settings.shading =
                    [Shading::Crease, Shading::Smooth, Shading::Flat][settings.shading as usize]
            }
            Action::Command(Command::Wireframe) => settings.wireframe ^= true,
            Action::Command(Command::Normals) => settings.normals ^= true,
            Action::Command(Command::BoundingBox) => settings.bounding_box ^= true,
            Action::Command(Command::Grid) => settings.grid ^= true,
            Action::Command(Command::FileColors) => settings.file_colors ^= true,
            Action::Command(Command::Orthographic) => settings.orthographic ^= true,
            action => self.session.iter_mut().for_each(|session| session.act(&action, settings, ui.ctx())),
        }
    }

    /// Takes in what jobs and the driver have to say.
    fn listen(&mut self, ui: &Ui) {
        if let Some(failure) = self.background.take_failures().pop() {
            self.tell(words::sentence(&failure), true);
        }
        match self.outputs.take_outcome() {
            Some(Ok(saved)) => self.tell(saved, false),
            Some(Err((purpose, path, existing))) => {
                self.prompt = Some(Prompt::confirming(purpose, &path, existing))
            }
            None => {}
        }
        if lock(&self.lost_device).is_some() {
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        let title = self
            .session
            .as_ref()
            .map_or("Meshloupe".into(), |session| format!("{} – Meshloupe", session.document.name));
        if std::mem::replace(&mut self.window_title, title.clone()) != title {
            ui.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
    }

    fn bars(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let (palette, is_on) = (Palette::of(ui), self.is_on(ui));
        let session = self.session.as_ref();
        let title = session.map(|session| (session.document.name.as_str(), session.file_status()));
        let bar = menu::Bar {
            recent: &self.settings.recent,
            has_model: session.is_some_and(Session::has_model),
            title,
            is_on: &is_on,
        };
        Panel::top("menu").frame(panel_frame(Margin::symmetric(6, 5))).show(ui, |ui| bar.show(ui, actions));
        if let Some(session) = session {
            let progress = self.background.progress();
            Panel::bottom("status")
                .frame(panel_frame(Margin::symmetric(12, 4)))
                .show(ui, |ui| status::show(ui, &session.status_line(), progress));
        }
        if let Some(Notice { text, is_trouble }) = &self.notice {
            let mut is_closed = false;
            let color = if *is_trouble { palette.warn } else { palette.good };
            banner(ui, "notice", color, RichText::new(words::printable(text)), |ui| {
                is_closed = icon_button(ui, icons::X, "Close the notice", "Close (Escape)").clicked()
            });
            self.notice = self.notice.take().filter(|_| !is_closed);
        }
        match self.prompt.as_mut().and_then(|prompt| prompt.show(ui)) {
            Some(Answer::Path { purpose, path, replace }) => {
                self.prompt = None;
                self.answered(purpose, path, replace);
            }
            Some(Answer::Cancelled) => self.prompt = None,
            None => {}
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
        let theme =
            [egui::ThemePreference::System, egui::ThemePreference::Dark, egui::ThemePreference::Light]
                [self.settings.theme as usize];
        ui.set_theme(theme);
        ui.set_style(ui.global_style());
        self.listen(ui);
        let mut actions: Vec<Action> = Command::pressed(ui.ctx()).into_iter().map(Action::from).collect();
        actions.extend(
            ui.input(|input| {
                input.raw.dropped_files.first().map(|file| Action::Open(file.path().to_owned()))
            }),
        );
        self.session.iter_mut().for_each(|session| session.update(&self.settings));
        self.bars(ui, &mut actions);
        let (is_on, palette) = (self.is_on(ui), Palette::of(ui));
        let is_covered = self.session.as_ref().is_some_and(Session::has_model);
        let fill = if is_covered { egui::Color32::TRANSPARENT } else { palette.viewport };
        egui::CentralPanel::default().frame(egui::Frame::new().fill(fill)).show(ui, |ui| {
            match &mut self.session {
                Some(session) => session.show(ui, &mut self.settings, &self.pace, &is_on, &mut actions),
                None => self.start_page.show(ui, &self.settings.recent, &mut actions),
            }
        });
        viewport::paint_housekeeping(ui.painter());
        help::show(ui.ctx(), &mut self.shows_keys);
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            let painter =
                ui.layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("drop")));
            painter.rect_filled(ui.content_rect(), 0.0, palette.viewport.gamma_multiply(0.85));
            painter.text(
                ui.content_rect().center(),
                egui::Align2::CENTER_CENTER,
                "Drop to open",
                theme::bold(26.0),
                palette.accent,
            );
        }
        if !actions.is_empty() {
            self.background.wake();
        }
        actions.into_iter().for_each(|action| self.act(action, ui));
        if self.background.progress().is_some() {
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
        self.save_settings();
    }
}
