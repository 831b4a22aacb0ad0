//! The folder view: a card for each file, sorted and filtered.

use crate::state::{Gallery, GalleryEntry, THUMBNAIL_SIZE};
use crate::support::{ByIdentity, Memo, Standing, wording};
use crate::theme;
use crate::theme::Palette;
use crate::theme::SMALL;
use crate::ui::actions::{Action, edit_choices};
use crate::ui::icons;
use crate::ui::panels::verdict::icon_of;
use crate::ui::widgets::{hint, strip};
use egui::{
    Align2, Color32, FontId, Rect, Role, Sense, Stroke, TextureHandle, Ui, WidgetInfo, pos2, vec2,
};
use meshloupe_core::base::readable;
use meshloupe_core::check::Verdict;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

const MIN_CARD_WIDTH: f32 = 196.0;
const TEXT_HEIGHT: f32 = 82.0;
const GAP: f32 = 10.0;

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
struct FolderChoices {
    order: Order,
    words: String,
    /// A file that cannot be read counts as failing.
    verdict: Option<Verdict>,
    follows_saves: bool,
}

type Entries = ByIdentity<Vec<GalleryEntry>>;

pub struct FolderView {
    pub gallery: Gallery,
    choices: FolderChoices,
    entries: Option<Entries>,
    arranged: Memo<(Entries, FolderChoices), Entries>,
    shown: Entries,
    /// The files as they were shown when one was opened. Mending one must not move the next.
    tour: Vec<PathBuf>,
    /// Of the cards in view, and no others.
    textures: Vec<(ByIdentity<Vec<u8>>, TextureHandle)>,
}

fn verdict_of(entry: &GalleryEntry) -> Option<Verdict> {
    entry
        .standing()
        .map(|standing: Standing| standing.verdict().unwrap_or(Verdict::Fail))
}

fn arrange((entries, choices): &(Entries, FolderChoices)) -> Entries {
    let words = choices.words.to_lowercase();
    let is_wanted = |entry: &&GalleryEntry| {
        let summary = entry
            .outcome
            .as_ref()
            .and_then(|outcome| outcome.as_ref().ok());
        let said = summary
            .map(|summary| wording::with_reason(&summary.judgement))
            .unwrap_or_default();
        let text = format!("{} {said}", entry.name).to_lowercase();
        choices
            .verdict
            .is_none_or(|verdict| verdict_of(entry) == Some(verdict))
            && words.split_whitespace().all(|word| text.contains(word))
    };
    let mut shown: Vec<GalleryEntry> = entries.iter().filter(is_wanted).cloned().collect();
    let size =
        |entry: &GalleryEntry| Some(entry.outcome.as_ref()?.as_ref().ok()?.diagonal_mm.to_bits());
    match choices.order {
        Order::Worst => shown.sort_by_key(|entry| Reverse(entry.standing())),
        Order::Name => shown.sort_by_cached_key(|entry| entry.name.to_lowercase()),
        Order::Saved => shown.sort_by_key(|entry| Reverse(entry.modified)),
        Order::Size => shown.sort_by_key(|entry| Reverse(size(entry))),
    }
    ByIdentity::new(shown)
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
            textures: Vec::new(),
        }
    }

    pub fn act(&mut self, action: &Action) {
        action.update_choices(&mut self.choices);
    }

    /// Returns the file to turn to, if one was just saved and saves are followed.
    pub fn update(&mut self, open_file: Option<&Path>) -> Option<PathBuf> {
        self.entries = self.gallery.entries();
        self.shown = self.arranged.get(
            (
                self.entries.clone().unwrap_or_default(),
                self.choices.clone(),
            ),
            arrange,
        );
        if open_file.is_none_or(|open| !self.tour.iter().any(|path| path == open)) {
            self.tour = self.shown.iter().map(|entry| entry.path.clone()).collect();
        }
        self.gallery
            .take_just_saved()
            .filter(|saved| self.choices.follows_saves && Some(saved.as_path()) != open_file)
    }

    /// Of a file among those shown, from zero, and how many those are.
    pub fn position(&self, file: Option<&Path>) -> (Option<usize>, usize) {
        (
            self.tour
                .iter()
                .position(|path| Some(path.as_path()) == file),
            self.tour.len(),
        )
    }

    pub fn step(&self, from: Option<&Path>, step: isize) -> Option<PathBuf> {
        let (index, count) = self.position(from);
        self.tour
            .get(crate::ui::widgets::stepped(index, step, count))
            .cloned()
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

    fn controls(&self, ui: &mut Ui, choices: &mut FolderChoices) {
        let entries = self.entries.clone().unwrap_or_default();
        let field =
            egui::TextEdit::singleline(&mut choices.words).hint_text("Filter by name or finding");
        ui.add(field.desired_width(190.0).margin(4.0))
            .accessible_name("Filter");
        ui.add_space(8.0);
        // A pass without the layers says nothing of the print.
        let mut summaries = entries
            .iter()
            .filter_map(|entry| entry.outcome.as_ref()?.as_ref().ok());
        let has_pass_without_layers = summaries.any(|summary| {
            summary.judgement.verdict == Verdict::Pass && summary.judgement.supports.is_none()
        });
        for (verdict, name) in [
            (None, "All"),
            (Some(Verdict::Fail), "Failing"),
            (Some(Verdict::Warn), "With care"),
            (
                Some(Verdict::Pass),
                if has_pass_without_layers {
                    "Passing"
                } else {
                    "Will print"
                },
            ),
        ] {
            let count = entries
                .iter()
                .filter(|entry| verdict.is_none() || verdict_of(entry) == verdict)
                .count();
            let color = verdict
                .filter(|_| count > 0)
                .map_or(Palette::of(ui).text, |verdict| {
                    Palette::of(ui).verdict(verdict)
                });
            ui.selectable_value(
                &mut choices.verdict,
                verdict,
                egui::RichText::new(format!("{name} {}", readable::count(count))).color(color),
            );
        }
        ui.add_space(8.0);
        let chosen = ORDERS
            .iter()
            .find(|(order, _)| *order == choices.order)
            .map_or("", |(_, name)| name);
        ui.name_inputs("Order", |ui| {
            egui::ComboBox::from_id_salt("order")
                .selected_text(chosen)
                .show_ui(ui, |ui| {
                    ORDERS.map(|(order, name)| ui.selectable_value(&mut choices.order, order, name))
                })
        });
        ui.add_space(8.0);
        ui.checkbox(&mut choices.follows_saves, "Follow the last save")
            .on_hover_text("Open whichever file was saved last");
    }

    /// Only its cache of textures changes here.
    pub fn show(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        strip(ui, "folder", |ui| {
            edit_choices(&self.choices, actions, |choices, _| {
                self.controls(ui, choices)
            })
        });
        if let Some(notice) = self.gallery.unbuilt_notice() {
            egui::Frame::NONE
                .inner_margin(GAP)
                .show(ui, |ui| ui.colored_label(Palette::of(ui).warn, notice));
        }
        let shown = self.shown.clone();
        if let Some(entries) = self.entries.as_ref().filter(|_| shown.is_empty()) {
            ui.add_space(ui.available_height() * 0.35);
            let text = if entries.is_empty() {
                "There is no mesh file here yet. The folder is watched."
            } else {
                "No file fits this filter."
            };
            ui.vertical_centered(|ui| hint(ui, text));
        }
        let room = ui.available_width() - GAP - 4.0;
        let columns = ((room / (MIN_CARD_WIDTH + GAP)) as usize).max(1);
        let width = (room / columns as f32 - GAP).floor();
        let size = vec2(
            width,
            (width * THUMBNAIL_SIZE[1] as f32 / THUMBNAIL_SIZE[0] as f32).round() + TEXT_HEIGHT,
        );
        let mut unused = std::mem::take(&mut self.textures);
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        ui.add_space(GAP);
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            size.y,
            shown.len().div_ceil(columns),
            |ui, rows| {
                for row in shown.chunks(columns).skip(rows.start).take(rows.len()) {
                    ui.horizontal(|ui| {
                        ui.add_space(GAP);
                        for entry in row {
                            let texture = self.texture(ui, entry, &mut unused);
                            if ui
                                .push_id(&entry.path, |ui| card(ui, entry, size, texture))
                                .inner
                            {
                                actions.push(Action::OpenInFolder(entry.path.clone()));
                            }
                        }
                    });
                }
            },
        );
    }

    fn texture(
        &mut self,
        ui: &Ui,
        entry: &GalleryEntry,
        unused: &mut Vec<(ByIdentity<Vec<u8>>, TextureHandle)>,
    ) -> Option<egui::TextureId> {
        let [dark, light] = entry.outcome.as_ref()?.as_ref().ok()?.thumbnails.as_ref()?;
        let bytes = if ui.visuals().dark_mode { dark } else { light };
        let texture = match unused.iter().position(|(known, _)| known == bytes) {
            Some(index) => unused.swap_remove(index).1,
            None => {
                let picture = image::load_from_memory(bytes).ok()?.into_rgb8();
                let pixels = egui::ColorImage::from_rgb(
                    [picture.width(), picture.height()].map(|side| side as usize),
                    &picture,
                );
                ui.load_texture(&entry.name, pixels, egui::TextureOptions::LINEAR)
            }
        };
        Some(self.textures.push_mut((bytes.clone(), texture)).1.id())
    }
}

/// Returns whether it was clicked.
fn card(
    ui: &mut Ui,
    entry: &GalleryEntry,
    size: egui::Vec2,
    texture: Option<egui::TextureId>,
) -> bool {
    let (palette, (rect, response)) = (
        Palette::of(ui),
        ui.allocate_exact_size(size, Sense::click()),
    );
    let (icon, color, headline, reason, extent) = match &entry.outcome {
        None => (icons::HOURGLASS, palette.weak, "Checking…", "", ""),
        Some(Err(error)) => (
            icons::X_CIRCLE,
            palette.bad,
            "Unreadable",
            error.as_str(),
            "",
        ),
        Some(Ok(summary)) => {
            let verdict = summary.judgement.verdict;
            (
                icon_of(verdict),
                palette.verdict(verdict),
                summary.judgement.headline.as_str(),
                summary.judgement.reason.as_str(),
                summary.size.as_str(),
            )
        }
    };
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Button, true, format!("{}: {headline}", entry.name))
    });
    let edge = match verdict_of(entry) {
        _ if response.hovered() || response.has_focus() => palette.accent,
        Some(Verdict::Fail) => palette.line.lerp_to_gamma(color, 0.6),
        _ => palette.line,
    };
    let painter = ui.painter();
    painter.rect(
        rect,
        9.0,
        palette.panel,
        Stroke::new(1.0, edge),
        egui::StrokeKind::Inside,
    );
    let picture = rect
        .with_max_y(rect.bottom() - TEXT_HEIGHT)
        .scale_from_center(0.95);
    match texture {
        Some(texture) => {
            _ = painter.image(
                texture,
                picture,
                Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                Color32::WHITE,
            )
        }
        None => {
            _ = painter.text(
                picture.center(),
                Align2::CENTER_CENTER,
                icons::FILE,
                FontId::proportional(36.0),
                palette.line,
            )
        }
    }
    let file_name = entry
        .name
        .rsplit(std::path::is_separator)
        .next()
        .unwrap_or_default();
    let color = if entry.is_pending {
        palette.weak
    } else {
        color
    };
    let lines = [
        (file_name.to_owned(), theme::bold(13.0), palette.text, 0.0),
        (extent.to_owned(), SMALL, palette.weak, 19.0),
        (format!("{icon} {headline}"), theme::bold(12.0), color, 39.0),
        (reason.to_owned(), SMALL, palette.text, 56.0),
    ];
    for (text, font, color, top) in lines {
        let mut job = egui::text::LayoutJob::simple_singleline(text, font, color);
        job.wrap = egui::text::TextWrapping::truncate_at_width(size.x - 22.0);
        painter.galley(
            pos2(rect.left() + 11.0, rect.bottom() - TEXT_HEIGHT + top),
            painter.layout_job(job),
            color,
        );
    }
    response
        .on_hover_text(format!("{}\n{reason}", entry.name).trim_end())
        .on_hover_cursor(egui::CursorIcon::PointingHand)
        .clicked()
}
