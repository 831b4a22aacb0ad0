//! The start page: ways to open a file, the samples, and recent files.

use crate::gpu::{Camera, ModelPass, RenderMeshes, Shading, Style};
use crate::state::{SAMPLES, Sample};
use crate::support::{ByIdentity, Job, JobMonitor, Task, wording};
use crate::theme::{self, Palette, SMALL};
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::{Row, heading, hint, paint_card, primary_button, run_on_click};
use crate::view::{Markers, ViewContents};
use egui::{Align2, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2};
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::check::{Checked, Severity};
use meshloupe_core::project::{Opener, Pipeline};
use std::path::{Path, PathBuf};

/// The page is a centred column of at most this width, in points.
const MAX_WIDTH: f32 = 820.0;
/// The space between the samples' cards, in points.
const GAP: f32 = 12.0;
/// The renderer's slot for the first card. Each picture in a window needs its own, and an open file uses lower ones.
const FIRST_SLOT: u64 = 100;
/// A recent file's folder is shortened to this many letters.
const MAX_FOLDER_LETTERS: usize = 50;
const TAGLINE: &str =
    "See whether a part will print, where it is broken, and what changed at the last save.";

/// The picture on a sample's card.
#[derive(Clone)]
struct Preview {
    model_pass: ModelPass,
    markers: Markers,
}

impl Preview {
    fn of(sample: &Sample, progress: &Progress) -> Result<Self> {
        let Checked { model, report } =
            Pipeline::default().run(sample.scene()?.into(), progress)?;
        let defects = report
            .findings
            .iter()
            .filter(|finding| finding.severity > Severity::Info)
            .map(|finding| &finding.places[..]);
        let markers = Markers {
            pins: ByIdentity::default(),
            ..Markers::new(&model, defects, &Default::default())
        };
        let style = Style {
            shading: Shading::Crease,
            ..Style::BARE
        };
        let meshes = RenderMeshes::new(&model, style, false, progress)?;
        let model_pass = ModelPass::new(ByIdentity(model), ByIdentity::new(meshes));
        Ok(Self {
            model_pass,
            markers,
        })
    }

    fn paint(self, ui: &Ui, rect: Rect, slot: u64) {
        let palette = Palette::of(ui);
        let bounds = self.model_pass.model.bounds();
        let camera = Camera::default().framing(bounds, rect.aspect_ratio().into());
        let mut contents =
            ViewContents::new(self.model_pass, camera, palette).with_markers(&self.markers);
        contents.frame.colors.background = palette.panel.to_array();
        contents.paint(ui.painter(), rect, slot);
    }
}

fn previews(_: &(), task: &Task<Vec<Preview>>) -> Result<Vec<Preview>> {
    SAMPLES
        .iter()
        .map(|sample| Preview::of(sample, task.progress))
        .collect()
}

pub struct StartPage {
    /// Whether the page says that a file can be dropped on it.
    pub invites_drops: bool,
    previews: Job<(), Vec<Preview>>,
}

impl StartPage {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            invites_drops: true,
            previews: Job::new(jobs, "Preparing the samples", previews),
        }
    }

    pub fn show(&self, ui: &mut Ui, recent: &[PathBuf], actions: &mut Vec<Action>) {
        let room = ui.available_size();
        let width = MAX_WIDTH.min(room.x - 48.0);
        // The height is an estimate, which serves to put the column a little above the middle.
        let mut height = 400.0;
        if !recent.is_empty() {
            height += 36.0 + 25.0 * recent.len() as f32;
        }
        let margin = vec2((room.x - width) / 2.0, ((room.y - height) * 0.4).max(20.0));
        let area = egui::ScrollArea::vertical().auto_shrink(false);
        area.show(ui, |ui| {
            let column = Rect::from_min_size(ui.cursor().min + margin, vec2(width, height));
            ui.scope_builder(egui::UiBuilder::new().max_rect(column), |ui| {
                ui.label(RichText::new("Meshloupe").font(theme::bold(30.0)));
                ui.label(RichText::new(TAGLINE).size(15.0).weak());
                ui.add_space(12.0);
                ui.horizontal(|ui| self.open_buttons(ui, actions));
                hint(ui, Opener::format_names());
                ui.add_space(14.0);
                heading(ui, "Try a sample");
                ui.horizontal(|ui| self.sample_cards(ui, width, actions));
                recent_files(ui, recent, actions);
            });
        });
    }

    fn open_buttons(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.spacing_mut().button_padding = vec2(14.0, 8.0);
        let open = primary_button(ui, &format!("{}  Open a file…", icons::FOLDER_OPEN));
        run_on_click(open, Command::Open, actions);
        run_on_click(ui.button("Open a folder…"), Command::OpenFolder, actions);
        run_on_click(ui.button("Type a path…"), Command::TypePath, actions);
        ui.add_space(6.0);
        if self.invites_drops {
            ui.weak("or drop one here");
        }
    }

    fn sample_cards(&self, ui: &mut Ui, row_width: f32, actions: &mut Vec<Action>) {
        ui.spacing_mut().item_spacing.x = GAP;
        // Four cards and their three gaps fill the row.
        let card_width = ((row_width - 3.0 * GAP) / 4.0).floor();
        for index in 0..SAMPLES.len() {
            if self.card(ui, index, card_width) {
                actions.push(Action::OpenSample(index));
            }
        }
    }

    /// Shows a sample's card, and returns whether it was clicked.
    fn card(&self, ui: &mut Ui, index: usize, width: f32) -> bool {
        let palette = Palette::of(ui);
        let sample = &SAMPLES[index];
        let (rect, response) =
            ui.allocate_exact_size(vec2(width, (width * 0.8).round() + 54.0), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, sample.name));
        let edge = if response.hovered() || response.has_focus() {
            palette.accent
        } else {
            palette.line
        };
        paint_card(ui, rect, edge);
        let picture = rect.shrink(6.0).with_max_y(rect.bottom() - 52.0);
        if let Some(mut previews) = self.previews.get(())
            && ui.clip_rect().contains_rect(picture)
        {
            let preview = previews.swap_remove(index);
            preview.paint(ui, picture, FIRST_SLOT + index as u64);
        }
        ui.painter().text(
            rect.left_bottom() + vec2(13.0, -30.0),
            Align2::LEFT_BOTTOM,
            sample.name,
            theme::bold(14.0),
            palette.text,
        );
        ui.painter().with_clip_rect(rect).text(
            rect.left_bottom() + vec2(13.0, -12.0),
            Align2::LEFT_BOTTOM,
            sample.about,
            SMALL,
            palette.weak,
        );
        response
            .on_hover_cursor(egui::CursorIcon::PointingHand)
            .clicked()
    }
}

fn recent_files(ui: &mut Ui, recent: &[PathBuf], actions: &mut Vec<Action>) {
    ui.add_space(8.0);
    if recent.is_empty() {
        hint(
            ui,
            "A file that you open is watched: save it again from your modeller, and the picture follows.",
        );
        return;
    }
    heading(ui, "Recent");
    ui.spacing_mut().item_spacing.y = 1.0;
    for file in recent {
        let row = Row {
            text: &wording::file_name(file),
            detail: &short_folder(file),
            ..Row::default()
        };
        if row.show(ui).clicked() {
            actions.push(Action::Open(vec![file.clone()]));
        }
    }
}

/// Returns the folder that a file is in, without its start if it is long.
fn short_folder(file: &Path) -> String {
    let folder = wording::printable(&file.parent().unwrap_or(file).to_string_lossy());
    let letters = folder.chars().count();
    if letters <= MAX_FOLDER_LETTERS {
        return folder;
    }
    let end = folder.chars().skip(letters - (MAX_FOLDER_LETTERS - 1));
    std::iter::once('…').chain(end).collect()
}
