//! Asking for a file's name: the system's dialog, or a line to type it in. Neither blocks the window.

use crate::actions::Purpose;
use crate::jobs::Background;
use crate::panels::widgets::{hint, panel_frame, primary_button};
use crate::theme::Palette;
use crate::words;
use egui::{Key, Margin, Ui};
use meshloupe_core::Format;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// With no dialog service, asking looks like Cancel, but comes back faster than a person could.
const TOO_QUICK: Duration = Duration::from_millis(400);

pub enum Answer {
    Path { purpose: Purpose, path: PathBuf, replace: bool },
    Cancelled,
}

pub struct Prompt {
    purpose: Purpose,
    text: String,
    /// While the system's dialog is open: its answer, and how long that took.
    dialog: Option<Receiver<(Option<PathBuf>, Duration)>>,
    has_no_dialog: bool,
    /// Which files are in the way.
    existing: Option<String>,
    needs_focus: bool,
}

impl Purpose {
    fn verb(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Compare => "Compare",
            Self::Export(_) => "Export",
            Self::Report | Self::Screenshot => "Save",
        }
    }

    /// For what is saved.
    fn extension(self) -> Option<&'static str> {
        match self {
            Self::Open | Self::Compare => None,
            Self::Export(target) => Some(target.extension()),
            Self::Report => Some("html"),
            Self::Screenshot => Some("png"),
        }
    }

    /// The path with the extension that its content will have.
    fn completed(self, path: PathBuf) -> PathBuf {
        let missing = self
            .extension()
            .filter(|extension| path.extension().is_none_or(|own| !own.eq_ignore_ascii_case(extension)));
        missing.map_or(path.clone(), |extension| path.with_added_extension(extension))
    }
}

/// As file managers and terminals give them: in quotes, as a `file://` address, or from `~`.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    let text = text.strip_prefix("file://").unwrap_or(text);
    text.strip_prefix("~/").zip(dirs::home_dir()).map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}

impl Prompt {
    /// `document` is the open one's name and path, which the suggestion is made from.
    pub fn new(
        purpose: Purpose,
        document: Option<(&str, Option<&Path>)>,
        with_dialog: bool,
        background: &Background,
    ) -> Self {
        let source = document
            .map(|(name, path)| path.unwrap_or(name.as_ref()))
            .and_then(|path| std::path::absolute(path).ok())
            .unwrap_or_default();
        let suggestion = purpose.extension().map(|extension| match source.with_extension(extension) {
            same if source.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) => same
                .with_file_name(format!(
                    "{}-export.{extension}",
                    source.file_stem().unwrap_or_default().to_string_lossy()
                )),
            other => other,
        });
        let text = suggestion.as_ref().map(|path| path.to_string_lossy().into_owned()).unwrap_or_default();
        let dialog = with_dialog.then(|| {
            let ((answer, dialog), background) = (channel(), background.clone());
            std::thread::spawn(move || {
                let start = Instant::now();
                let _ = answer.send((system_dialog(purpose, &source, suggestion), start.elapsed()));
                background.wake();
            });
            dialog
        });
        Self { purpose, text, dialog, has_no_dialog: false, existing: None, needs_focus: true }
    }

    pub fn confirming(purpose: Purpose, path: &Path, existing: String) -> Self {
        Self {
            purpose,
            text: path.to_string_lossy().into_owned(),
            dialog: None,
            has_no_dialog: false,
            existing: Some(existing),
            needs_focus: false,
        }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<Answer> {
        if let Some(dialog) = &self.dialog {
            match dialog.try_recv().ok()? {
                (Some(path), _) => {
                    return Some(Answer::Path {
                        purpose: self.purpose,
                        path: self.purpose.completed(path),
                        replace: false,
                    });
                }
                (None, took) if took > TOO_QUICK => return Some(Answer::Cancelled),
                (None, _) => (self.dialog, self.has_no_dialog) = (None, true),
            }
        }
        egui::Panel::top("prompt")
            .frame(panel_frame(Margin::symmetric(12, 8)))
            .show(ui, |ui| self.line(ui))
            .inner
    }

    fn line(&mut self, ui: &mut Ui) -> Option<Answer> {
        let mut answer = None;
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
            let is_clicked =
                primary_button(ui, if self.existing.is_some() { "Replace" } else { self.purpose.verb() })
                    .clicked();
            if (is_entered || is_clicked) && !self.text.trim().is_empty() {
                answer = Some(Answer::Path {
                    purpose: self.purpose,
                    path: self.purpose.completed(typed_path(&self.text)),
                    replace: self.existing.is_some(),
                });
            }
            if ui.button("Cancel").clicked() || ui.input(|input| input.key_pressed(Key::Escape)) {
                answer = Some(Answer::Cancelled);
            }
        });
        if let Some(existing) = &self.existing {
            ui.colored_label(Palette::of(ui).warn, format!("{}.", words::printable(existing)));
        } else if self.has_no_dialog {
            hint(
                ui,
                "This system has no file dialog (it takes xdg-desktop-portal or zenity), so type the path.",
            );
        }
        answer
    }
}

fn system_dialog(purpose: Purpose, source: &Path, suggestion: Option<PathBuf>) -> Option<PathBuf> {
    let mut dialog = rfd::FileDialog::new().set_title(purpose.verb());
    if let Some(folder) = source.parent() {
        dialog = dialog.set_directory(folder);
    }
    match suggestion.as_ref().and_then(|path| path.file_name()) {
        Some(name) => dialog.set_file_name(name.to_string_lossy()).save_file(),
        None => {
            let extensions: Vec<_> = Format::EXTENSIONS
                .iter()
                .flat_map(|extension| [extension.to_string(), extension.to_uppercase()])
                .collect();
            dialog.add_filter("Meshes", &extensions).add_filter("All files", &["*"]).pick_file()
        }
    }
}
