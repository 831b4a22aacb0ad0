//! Asking for a file's name: the system's dialog, or a line to type it in. Neither blocks the
//! window.

use crate::support::{JobMonitor, wording};
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::outputs::{Consent, Output, OutputContent};
use crate::ui::widgets::{hint, panel_frame, primary_button};
use egui::{Key, Margin, Panel, Ui};
use meshloupe_core::project::Opener;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// With no dialog service, the dialog answers as if it were cancelled, but sooner than a person could. A cancel within
/// this time is taken to mean that there is no dialog.
const TOO_QUICK: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub enum PathPurpose {
    Open,
    OpenFolder,
    Compare,
    Save(Output),
}

/// What came back from the system's dialog.
struct DialogAnswer {
    path: Option<PathBuf>,
    took: Duration,
}

pub struct Prompt {
    purpose: PathPurpose,
    text: String,
    /// Where the system's dialog will answer, while it is open.
    dialog: Option<Receiver<DialogAnswer>>,
    has_no_dialog: bool,
    /// The message that says which files are in the way, while the user is asked to replace them.
    existing: Option<String>,
    needs_focus: bool,
}

impl PathPurpose {
    fn verb(&self) -> &'static str {
        match self {
            Self::Open | Self::OpenFolder => "Open",
            Self::Compare => "Compare",
            Self::Save(Output {
                content: OutputContent::Export { .. },
                ..
            }) => "Export",
            Self::Save(_) => "Save",
        }
    }

    /// Returns the extension of what is to be saved, or `None` if nothing is.
    fn extension(&self) -> Option<&'static str> {
        match self {
            Self::Save(output) => Some(output.extension()),
            _ => None,
        }
    }

    /// Returns the actions that close the prompt and use the path. What is saved gets the extension
    /// of its content.
    fn answer(&self, mut path: PathBuf, mut consent: Consent) -> [Action; 2] {
        let action = match self {
            Self::Open | Self::OpenFolder => Action::Open(vec![path]),
            Self::Compare => Action::CompareWith(path),
            Self::Save(output) => {
                if !has_extension(&path, output.extension()) {
                    path.add_extension(output.extension());
                    // Any consent in the dialog was for the name without this extension.
                    if consent == Consent::NamedFile {
                        consent = Consent::None;
                    }
                }
                Action::Save {
                    output: output.clone(),
                    path,
                    consent,
                }
            }
        };
        [Action::ClosePrompt, action]
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// Returns a path to save to beside the source, which is never the source itself.
fn suggested_path(source: &Path, extension: &str) -> PathBuf {
    if has_extension(source, extension) {
        let stem = source.file_stem().unwrap_or_default().to_string_lossy();
        source.with_file_name(format!("{stem}-export.{extension}"))
    } else {
        source.with_extension(extension)
    }
}

/// Reads a path as file managers and terminals give it: in quotes, as a `file://` address, or from
/// `~`.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    if let Some(address) = text.strip_prefix("file://") {
        let mut path = address.trim_start_matches("localhost");
        if cfg!(windows) {
            // The drive follows a slash.
            path = path.strip_prefix('/').unwrap_or(path);
        }
        return percent_encoding::percent_decode_str(path)
            .decode_utf8_lossy()
            .into_owned()
            .into();
    }
    match (text.strip_prefix("~/"), dirs::home_dir()) {
        (Some(below), Some(home)) => home.join(below),
        _ => text.into(),
    }
}

impl Prompt {
    /// Starts to ask for a path. `document` is the open file's path or name, from which a path to
    /// save to is suggested.
    pub fn new(
        purpose: PathPurpose,
        document: Option<&Path>,
        dialog: Option<rfd::FileDialog>,
        jobs: &JobMonitor,
    ) -> Self {
        let source = document
            .and_then(|path| std::path::absolute(path).ok())
            .unwrap_or_default();
        let suggestion = purpose
            .extension()
            .map(|extension| suggested_path(&source, extension));
        let text = suggestion
            .as_ref()
            .map(|path| path.to_string_lossy().into_owned())
            .unwrap_or_default();
        let dialog = dialog.map(|dialog| spawn_dialog(dialog, &purpose, source, suggestion, jobs));
        Self {
            purpose,
            text,
            dialog,
            has_no_dialog: false,
            existing: None,
            needs_focus: true,
        }
    }

    /// Asks whether to replace the files that are in the way of saving.
    pub fn confirming(output: Output, path: &Path, existing: String) -> Self {
        Self {
            purpose: PathPurpose::Save(output),
            text: path.to_string_lossy().into_owned(),
            dialog: None,
            has_no_dialog: false,
            existing: Some(existing),
            needs_focus: false,
        }
    }

    pub fn is_for_saving(&self) -> bool {
        matches!(self.purpose, PathPurpose::Save(_))
    }

    /// Waits for the system's dialog, or else shows the line to type in. It changes nothing but the
    /// prompt itself.
    pub fn show(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        if let Some(dialog) = &self.dialog {
            let Ok(answer) = dialog.try_recv() else {
                return;
            };
            if let Some(path) = answer.path {
                actions.extend(self.purpose.answer(path, Consent::NamedFile));
                return;
            }
            if answer.took > TOO_QUICK {
                actions.push(Action::ClosePrompt);
                return;
            }
            log::debug!(
                "the file dialog came back in {:?}, so there is none",
                answer.took
            );
            self.dialog = None;
            self.has_no_dialog = true;
        }
        Panel::top("prompt")
            .frame(panel_frame(Margin::symmetric(12, 8)))
            .show(ui, |ui| {
                ui.horizontal(|ui| self.field_and_buttons(ui, actions));
                self.remark(ui);
            });
    }

    fn field_and_buttons(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let field = egui::TextEdit::singleline(&mut self.text)
            .hint_text("Path of a file")
            .desired_width(ui.available_width() - 160.0)
            .margin(4.0);
        let field = ui.add(field).accessible_name("Path");
        if std::mem::take(&mut self.needs_focus) {
            field.request_focus();
        }
        if field.changed() {
            self.existing = None;
        }
        let (verb, consent) = match self.existing {
            Some(_) => ("Replace", Consent::AllInTheWay),
            None => (self.purpose.verb(), Consent::None),
        };
        // Replacing takes a click, so that a second Enter cannot do it by accident.
        let is_entered = field.lost_focus()
            && ui.input(|input| input.key_pressed(Key::Enter))
            && self.existing.is_none();
        let is_clicked = primary_button(ui, verb).clicked();
        if (is_entered || is_clicked) && !self.text.trim().is_empty() {
            actions.extend(self.purpose.answer(typed_path(&self.text), consent));
        }
        if ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
            actions.push(Action::ClosePrompt);
        }
    }

    /// Says which files are in the way, or why the path must be typed.
    fn remark(&self, ui: &mut Ui) {
        if let Some(existing) = &self.existing {
            ui.colored_label(
                Palette::of(ui).warn,
                format!("{}.", wording::printable(existing)),
            );
        } else if self.has_no_dialog {
            hint(
                ui,
                "This system has no file dialog (it takes xdg-desktop-portal or zenity), so type the path.",
            );
        }
    }
}

/// Opens the system's dialog on a thread of its own. It is not a `Job`, since it waits for a person.
fn spawn_dialog(
    dialog: rfd::FileDialog,
    purpose: &PathPurpose,
    source: PathBuf,
    suggestion: Option<PathBuf>,
    jobs: &JobMonitor,
) -> Receiver<DialogAnswer> {
    let (sender, receiver) = channel();
    let dialog = dialog.set_title(purpose.verb());
    let wants_folder = matches!(purpose, PathPurpose::OpenFolder);
    let jobs = jobs.clone();
    std::thread::spawn(move || {
        let start = Instant::now();
        let path = system_dialog(dialog, &source, suggestion, wants_folder);
        let took = start.elapsed();
        // Nobody listens if the prompt was closed meanwhile.
        _ = sender.send(DialogAnswer { path, took });
        jobs.wake();
    });
    receiver
}

fn system_dialog(
    mut dialog: rfd::FileDialog,
    source: &Path,
    suggestion: Option<PathBuf>,
    wants_folder: bool,
) -> Option<PathBuf> {
    if let Some(folder) = source.parent() {
        dialog = dialog.set_directory(folder);
    }
    match suggestion.as_ref().and_then(|path| path.file_name()) {
        Some(name) => dialog.set_file_name(name.to_string_lossy()).save_file(),
        None if wants_folder => dialog.pick_folder(),
        // macOS merges all filters into one, so "All files" would not show the others.
        None if cfg!(target_os = "macos") => dialog.pick_file(),
        None => {
            let extensions: Vec<_> = Opener::extensions()
                .flat_map(|extension| [extension.to_string(), extension.to_uppercase()])
                .collect();
            dialog
                .add_filter("Parts", &extensions)
                .add_filter("All files", &["*"])
                .pick_file()
        }
    }
}
