//! How the folder view is filtered and sorted, and the controls that choose it.

use crate::state::GalleryEntry;
use crate::support::wording;
use crate::theme::Palette;
use crate::ui::widgets;
use egui::{RichText, Ui};
use meshloupe_core::base::readable;
use meshloupe_core::check::{Judgement, Verdict};
use std::cmp::{Ordering, Reverse};

#[derive(Clone, Copy, Default, PartialEq)]
enum Order {
    #[default]
    Worst,
    Name,
    Saved,
    Size,
}

const ORDERS: [(Order, &str); 4] = [
    (Order::Worst, "Worst first"),
    (Order::Name, "By name"),
    (Order::Saved, "Last saved first"),
    (Order::Size, "Largest first"),
];

#[derive(Clone, Default, PartialEq)]
pub struct FolderChoices {
    order: Order,
    /// The words that a file's name or its verdict must all contain.
    words: String,
    /// The one verdict to show, or `None` for all.
    verdict: Option<Verdict>,
    /// Whether only the files that need supports are shown.
    needs_supports: bool,
    /// Whether a file is opened as soon as it is saved.
    pub follows_saves: bool,
}

/// Returns what the check of a file found, unless the file is unchecked or unreadable.
fn judgement_of(entry: &GalleryEntry) -> Option<&Judgement> {
    Some(&entry.outcome.as_ref()?.as_ref().ok()?.judgement)
}

fn diagonal_mm_of(entry: &GalleryEntry) -> Option<f64> {
    Some(entry.outcome.as_ref()?.as_ref().ok()?.diagonal_mm)
}

/// Returns a file's verdict once it is checked. A file that cannot be read counts as failing.
pub fn verdict_of(entry: &GalleryEntry) -> Option<Verdict> {
    Some(entry.standing()?.verdict().unwrap_or(Verdict::Fail))
}

fn largest_first(a: &GalleryEntry, b: &GalleryEntry) -> Ordering {
    match (diagonal_mm_of(a), diagonal_mm_of(b)) {
        (Some(a), Some(b)) => b.total_cmp(&a),
        // Files with no size come last.
        (a, b) => a.is_none().cmp(&b.is_none()),
    }
}

impl FolderChoices {
    /// Returns the entries that pass the filter, in the chosen order.
    pub fn arrange(&self, entries: &[GalleryEntry]) -> Vec<GalleryEntry> {
        let mut shown: Vec<GalleryEntry> = entries
            .iter()
            .filter(|entry| has_verdict(entry, self.verdict) && has_words(entry, &self.words))
            .filter(|entry| !self.needs_supports || needs_supports(entry))
            .cloned()
            .collect();
        match self.order {
            Order::Worst => shown.sort_by_key(|entry| Reverse(entry.standing())),
            Order::Name => shown.sort_by_cached_key(|entry| entry.name.to_lowercase()),
            Order::Saved => shown.sort_by_key(|entry| Reverse(entry.modified)),
            Order::Size => shown.sort_by(largest_first),
        }
        shown
    }

    pub fn controls(&mut self, ui: &mut Ui, entries: &[GalleryEntry]) {
        let field =
            egui::TextEdit::singleline(&mut self.words).hint_text("Filter by name or finding");
        ui.add(field.desired_width(190.0).margin(4.0))
            .accessible_name("Filter");
        ui.add_space(8.0);
        self.verdict_buttons(ui, entries);
        let count = readable::count(entries.iter().filter(|entry| needs_supports(entry)).count());
        ui.toggle_value(&mut self.needs_supports, format!("With supports {count}"));
        ui.add_space(8.0);
        ui.name_inputs("Order", |ui| self.order_selector(ui));
        ui.add_space(8.0);
        ui.checkbox(&mut self.follows_saves, "Follow the last save")
            .on_hover_text("Open whichever file was saved last");
    }

    fn verdict_buttons(&mut self, ui: &mut Ui, entries: &[GalleryEntry]) {
        let palette = Palette::of(ui);
        // A file that passed with its layers unchecked is not known to print, so the button must not say "Will print".
        let has_pass_without_layers = entries
            .iter()
            .filter_map(judgement_of)
            .any(|judgement| judgement.verdict == Verdict::Pass && judgement.supports.is_none());
        let passing = if has_pass_without_layers {
            "Passing"
        } else {
            "Will print"
        };
        for (verdict, name) in [
            (None, "All"),
            (Some(Verdict::Fail), "Failing"),
            (Some(Verdict::Warn), "With care"),
            (Some(Verdict::Pass), passing),
        ] {
            let count = entries
                .iter()
                .filter(|entry| has_verdict(entry, verdict))
                .count();
            let color = match verdict {
                Some(verdict) if count > 0 => palette.verdict(verdict),
                _ => palette.text,
            };
            let text = RichText::new(format!("{name} {}", readable::count(count))).color(color);
            ui.selectable_value(&mut self.verdict, verdict, text);
        }
    }

    fn order_selector(&mut self, ui: &mut Ui) {
        let chosen = ORDERS.iter().find(|(order, _)| *order == self.order);
        egui::ComboBox::from_id_salt("order")
            .selected_text(chosen.map_or("", |(_, name)| name))
            .show_ui(ui, |ui| {
                for (order, name) in ORDERS {
                    ui.selectable_value(&mut self.order, order, name);
                }
            });
    }
}

fn needs_supports(entry: &GalleryEntry) -> bool {
    judgement_of(entry).is_some_and(|judgement| judgement.supports == Some(true))
}

/// Returns whether a file has this verdict. Every file passes for `None`.
fn has_verdict(entry: &GalleryEntry, verdict: Option<Verdict>) -> bool {
    verdict.is_none() || verdict_of(entry) == verdict
}

/// Returns whether each of the `words` is in the file's name or in its verdict's text.
fn has_words(entry: &GalleryEntry, words: &str) -> bool {
    let verdict = judgement_of(entry).map(wording::with_reason);
    widgets::has_words(
        &format!("{} {}", entry.name, verdict.unwrap_or_default()),
        words,
    )
}
