//! The folder view: a card for each file, sorted and filtered.

mod card;
mod choices;

use super::strict_switch;
use crate::state::{Gallery, GalleryEntry, Settings};
use crate::support::{ByIdentity, Memo};
use crate::theme::Palette;
use crate::ui::actions::{Action, edit_choices};
use crate::ui::widgets::{hint, stepped, strip};
use card::Thumbnails;
use choices::FolderChoices;
use egui::{Ui, vec2};
use meshloupe_core::base::readable;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Cards stretch from this width, in points, to fill each row.
const MIN_CARD_WIDTH: f32 = 196.0;
/// The space between cards, in points.
const GAP: f32 = 10.0;
/// The space that the cards leave for the scroll bar, in points.
const SCROLL_BAR_WIDTH: f32 = 4.0;

type Entries = ByIdentity<Vec<GalleryEntry>>;

/// Where the open file is among those of the folder view.
#[derive(Clone, Copy)]
pub struct FolderPosition {
    /// The file's index, or `None` if it is not among those shown.
    pub index: Option<usize>,
    pub count: usize,
}

pub struct FolderView {
    pub gallery: Gallery,
    choices: FolderChoices,
    /// All the files, or `None` until the folder is listed.
    entries: Option<Entries>,
    arranged: Memo<(Entries, FolderChoices), Entries>,
    /// The files that pass the filter, in order.
    shown: Entries,
    /// The files as they were shown when one was opened, which Next and Previous step through.
    /// It stays fixed while a file is open, so that mending one does not move the next.
    tour: Vec<PathBuf>,
    /// The thumbnails of the cards in view, and of no others.
    thumbnails: Thumbnails,
}

impl FolderView {
    pub fn new(gallery: Gallery) -> Self {
        Self {
            gallery,
            choices: FolderChoices::default(),
            entries: None,
            arranged: Memo::default(),
            shown: Entries::default(),
            tour: Vec::new(),
            thumbnails: Thumbnails::default(),
        }
    }

    pub fn act(&mut self, action: &Action) {
        action.update_choices(&mut self.choices);
    }

    /// Takes in the latest checks. Returns the file to open, if saves are followed and another
    /// file was just saved.
    pub fn update(&mut self, open_file: Option<&Path>) -> Option<PathBuf> {
        self.entries = self.gallery.entries();
        let key = (
            self.entries.clone().unwrap_or_default(),
            self.choices.clone(),
        );
        self.shown = self.arranged.get(key, |(entries, choices)| {
            ByIdentity::new(choices.arrange(entries))
        });
        if open_file.is_none_or(|open| !self.tour.iter().any(|path| path == open)) {
            self.tour = self.shown.iter().map(|entry| entry.path.clone()).collect();
        }
        self.gallery
            .take_just_saved()
            .filter(|saved| self.choices.follows_saves && Some(saved.as_path()) != open_file)
    }

    pub fn position(&self, file: Option<&Path>) -> FolderPosition {
        FolderPosition {
            index: self
                .tour
                .iter()
                .position(|path| Some(path.as_path()) == file),
            count: self.tour.len(),
        }
    }

    /// Returns the file that is `step` files on from `from`, wrapping around at the ends.
    pub fn step(&self, from: Option<&Path>, step: isize) -> Option<PathBuf> {
        let FolderPosition { index, count } = self.position(from);
        self.tour.get(stepped(index, step, count)).cloned()
    }

    pub fn status(&self) -> String {
        let Some(entries) = &self.entries else {
            return "listing…".into();
        };
        match entries.iter().filter(|entry| entry.is_pending).count() {
            0 => format!("{} · watching", readable::counted(entries.len(), "file")),
            pending => format!(
                "{} of {} checked",
                readable::count(entries.len() - pending),
                readable::count(entries.len())
            ),
        }
    }

    /// Shows the controls and the cards. Only the cache of thumbnails changes here.
    pub fn show(&mut self, ui: &mut Ui, settings: &Settings, actions: &mut Vec<Action>) {
        let entries = self.entries.clone().unwrap_or_default();
        strip(ui, "folder", |ui| {
            edit_choices(&self.choices, actions, |choices, _| {
                choices.controls(ui, &entries)
            });
            let mut changed = settings.clone();
            strict_switch(ui, &mut changed.strict, false);
            if changed != *settings {
                actions.push(Action::SetSettings(changed.into()));
            }
            printers_in_use(ui, &entries);
        });
        if let Some(notice) = self.gallery.unbuilt_notice() {
            egui::Frame::NONE
                .inner_margin(GAP)
                .show(ui, |ui| ui.colored_label(Palette::of(ui).warn, notice));
        }
        if self.entries.is_some() && self.shown.is_empty() {
            ui.add_space(ui.available_height() * 0.35);
            let text = if entries.is_empty() {
                "There is no mesh file here yet. The folder is watched."
            } else {
                "No file fits this filter."
            };
            ui.vertical_centered(|ui| hint(ui, text));
        }
        self.cards(ui, actions);
    }

    /// Shows the rows of cards that are in view.
    fn cards(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let room = ui.available_width() - GAP - SCROLL_BAR_WIDTH;
        let columns = ((room / (MIN_CARD_WIDTH + GAP)) as usize).max(1);
        let size = card::size_for((room / columns as f32 - GAP).floor());
        let row_count = self.shown.len().div_ceil(columns);
        let mut last_frame = std::mem::take(&mut self.thumbnails);
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        ui.add_space(GAP);
        let area = egui::ScrollArea::vertical().auto_shrink(false);
        area.show_rows(ui, size.y, row_count, |ui, rows| {
            for row in self.shown.chunks(columns).skip(rows.start).take(rows.len()) {
                ui.horizontal(|ui| {
                    ui.add_space(GAP);
                    for entry in row {
                        let texture = self.thumbnails.add(ui, entry, &mut last_frame);
                        let card =
                            ui.push_id(&entry.path, |ui| card::show(ui, entry, size, texture));
                        if card.inner {
                            actions.push(Action::OpenInFolder(entry.path.clone()));
                        }
                    }
                });
            }
        });
    }
}

/// Names the printer that the files are judged by. Each slicer's project may bring its own.
fn printers_in_use(ui: &mut Ui, entries: &[GalleryEntry]) {
    let summaries = entries
        .iter()
        .filter_map(|entry| entry.outcome.as_ref()?.as_ref().ok());
    let printers: BTreeSet<&str> = summaries.map(|summary| summary.printer.as_str()).collect();
    ui.add_space(8.0);
    match Vec::from_iter(printers)[..] {
        [] => {}
        [only] => _ = hint(ui, only),
        ref several => {
            _ = hint(ui, format!("Judged by {} printers", several.len()))
                .on_hover_text(several.join("\n"))
        }
    }
}
