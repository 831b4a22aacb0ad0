//! Asking for a file's name: the system's dialog, or a line to type it in. Neither blocks the window.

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

/// With no dialog service, asking looks like Cancel, but comes back faster than a person could.
const TOO_QUICK: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub enum PathPurpose {
    Open,
    OpenFolder,
    Compare,
    Save(Output),
}

pub struct Prompt {
    purpose: PathPurpose,
    text: String,
    /// While the system's dialog is open: its answer, and how long that took.
    dialog: Option<Receiver<(Option<PathBuf>, Duration)>>,
    has_no_dialog: bool,
    /// Which files are in the way.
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

    /// For what is saved.
    fn extension(&self) -> Option<&'static str> {
        if let Self::Save(output) = self {
            Some(output.extension())
        } else {
            None
        }
    }

    /// Closes the prompt, and acts on the path. What is saved gets the extension of its content.
    fn answer(&self, mut path: PathBuf, mut consent: Consent) -> [Action; 2] {
        let action = match self {
            Self::Open | Self::OpenFolder => Action::Open(vec![path]),
            Self::Compare => Action::CompareWith(path),
            Self::Save(output) => {
                if path
                    .extension()
                    .is_none_or(|own| !own.eq_ignore_ascii_case(output.extension()))
                {
                    path.add_extension(output.extension());
                    // The dialog has asked about another name.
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

/// As file managers and terminals give them: in quotes, as a `file://` address, or from `~`.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    if let Some(address) = text.strip_prefix("file://") {
        let path = address.trim_start_matches("localhost");
        // On Windows the drive follows a slash.
        let path = path
            .strip_prefix('/')
            .filter(|_| cfg!(windows))
            .unwrap_or(path);
        return percent_encoding::percent_decode_str(path)
            .decode_utf8_lossy()
            .into_owned()
            .into();
    }
    text.strip_prefix("~/")
        .zip(dirs::home_dir())
        .map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}

impl Prompt {
    /// `document` is the open one's path or name, which the suggestion is made from.
    pub fn new(
        purpose: PathPurpose,
        document: Option<&Path>,
        dialog: Option<rfd::FileDialog>,
        jobs: &JobMonitor,
    ) -> Self {
        let source = document
            .and_then(|path| std::path::absolute(path).ok())
            .unwrap_or_default();
        let suggestion =
            purpose
                .extension()
                .map(|extension| match source.with_extension(extension) {
                    same if source
                        .extension()
                        .is_some_and(|own| own.eq_ignore_ascii_case(extension)) =>
                    {
                        same.with_file_name(format!(
                            "{}-export.{extension}",
                            source.file_stem().unwrap_or_default().to_string_lossy()
                        ))
                    }
                    other => other,
                });
        let text = suggestion
            .as_ref()
            .map(|path| path.to_string_lossy().into_owned())
            .unwrap_or_default();
        let dialog = dialog.map(|blank| {
            let ((answer, dialog), jobs, verb) = (channel(), jobs.clone(), purpose.verb());
            let wants_folder = matches!(purpose, PathPurpose::OpenFolder);
            // Not a job: it waits for a person.
            std::thread::spawn(move || {
                let start = Instant::now();
                let _ = answer.send((
                    system_dialog(blank.set_title(verb), &source, suggestion, wants_folder),
                    start.elapsed(),
                ));
                jobs.wake();
            });
            dialog
        });
        Self {
            purpose,
            text,
            dialog,
            has_no_dialog: false,
            existing: None,
            needs_focus: true,
        }
    }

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

    /// It changes only its own text field.
    pub fn show(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        if let Some(dialog) = &self.dialog {
            match dialog.try_recv() {
                Err(_) => return,
                Ok((Some(path), _)) => {
                    return actions.extend(self.purpose.answer(path, Consent::NamedFile));
                }
                Ok((None, took)) if took > TOO_QUICK => return actions.push(Action::ClosePrompt),
                Ok((None, _)) => {
                    self.dialog = None;
                    self.has_no_dialog = true;
                }
            }
        }
        Panel::top("prompt")
            .frame(panel_frame(Margin::symmetric(12, 8)))
            .show(ui, |ui| self.line(ui, actions));
    }

    fn line(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.horizontal(|ui| {
            let field = egui::TextEdit::singleline(&mut self.text)
                .hint_text("Path of a file")
                .desired_width(ui.available_width() - 160.0)
                .margin(4.0);
            let field = ui.add(field).accessible_name("Path");
            if std::mem::take(&mut self.needs_focus) {
                field.request_focus();
            }
            self.existing = self.existing.take().filter(|_| !field.changed());
            // Replacing takes a click, so that a second Enter cannot do it by accident.
            let is_entered = field.lost_focus()
                && ui.input(|input| input.key_pressed(Key::Enter))
                && self.existing.is_none();
            let is_clicked = primary_button(
                ui,
                if self.existing.is_some() {
                    "Replace"
                } else {
                    self.purpose.verb()
                },
            )
            .clicked();
            if (is_entered || is_clicked) && !self.text.trim().is_empty() {
                let consent = if self.existing.is_some() {
                    Consent::AllInTheWay
                } else {
                    Consent::None
                };
                actions.extend(self.purpose.answer(typed_path(&self.text), consent));
            }
            if ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
                actions.push(Action::ClosePrompt);
            }
        });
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
        // It merges all filters into one, so "All files" would not show the others.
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
