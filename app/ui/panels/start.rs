//! The start page: ways to open a file, the samples, and recent files.

use crate::gpu::{Camera, ModelPass, RenderMeshes, Shading, Style};
use crate::state::{SAMPLES, Sample};
use crate::support::{ByIdentity, Job, JobMonitor, Task, wording};
use crate::theme;
use crate::theme::Palette;
use crate::theme::SMALL;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::widgets::{Row, heading, hint, primary_button};
use crate::view::{Markers, ViewContents};
use egui::{Align2, RichText, Role, Sense, Stroke, Ui, WidgetInfo, vec2};
use meshloupe_core::base::Result;
use meshloupe_core::check::{Checked, Severity};

use meshloupe_core::project::{Opener, Pipeline};
use std::path::PathBuf;

const WIDTH: f32 = 820.0;
const GAP: f32 = 12.0;
/// Slots below this are the session's.
const FIRST_SLOT: u64 = 100;

type Previews = Vec<(ModelPass, Markers)>;

pub struct StartPage {
    pub invites_drops: bool,
    previews: Job<(), Previews>,
}

fn previews(_: &(), task: &Task<Previews>) -> Result<Previews> {
    let preview = |sample: &Sample| {
        let Checked { model, report } =
            Pipeline::default().run(sample.scene()?.into(), task.progress)?;
        let defects = report
            .findings
            .iter()
            .filter(|finding| finding.severity > Severity::Info)
            .map(|finding| &finding.places[..]);
        let markers = Markers {
            pins: ByIdentity::default(),
            ..Markers::new(&model, defects, &Default::default())
        };
        let meshes = RenderMeshes::new(
            &model,
            Style {
                shading: Shading::Crease,
                ..Style::BARE
            },
            false,
            task.progress,
        )?;
        Ok((
            ModelPass::new(ByIdentity(model), ByIdentity::new(meshes)),
            markers,
        ))
    };
    SAMPLES.iter().map(preview).collect()
}

impl StartPage {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            invites_drops: true,
            previews: Job::new(jobs, "Preparing the samples", previews),
        }
    }

    pub fn show(&self, ui: &mut Ui, recent: &[PathBuf], actions: &mut Vec<Action>) {
        let (room, width) = (ui.available_size(), WIDTH.min(ui.available_width() - 48.0));
        let height = 400.0
            + if recent.is_empty() {
                0.0
            } else {
                36.0 + 25.0 * recent.len() as f32
            };
        let margin = egui::vec2((room.x - width) / 2.0, ((room.y - height) * 0.4).max(20.0));
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let column = egui::Rect::from_min_size(ui.cursor().min + margin, vec2(width, height));
            ui.scope_builder(egui::UiBuilder::new().max_rect(column), |ui| {
                ui.label(RichText::new("Meshloupe").font(theme::bold(30.0)));
                ui.label(RichText::new("See whether a part will print, where it is broken, and what changed at the last save.").size(15.0).weak());
                ui.add_space(12.0);
                ui.horizontal(|ui| {
                    ui.spacing_mut().button_padding = vec2(14.0, 8.0);
                    let open = primary_button(ui, &format!("{}  Open a file…", icons::FOLDER_OPEN));
                    for (button, command) in [(open, Command::Open), (ui.button("Open a folder…"), Command::OpenFolder), (ui.button("Type a path…"), Command::TypePath)] {
                        actions.extend(button.on_hover_text(command.tooltip(ui.ctx())).clicked().then_some(command.into()));
                    }
                    ui.add_space(6.0);
                    if self.invites_drops {
                        ui.weak("or drop one here");
                    }
                });
                hint(ui, Opener::format_names());
                ui.add_space(14.0);
                heading(ui, "Try a sample");
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = GAP;
                    let chosen = (0..SAMPLES.len()).filter(|&sample| self.card(ui, sample, ((width - 3.0 * GAP) / 4.0).floor()));
                    actions.extend(chosen.map(Action::OpenSample));
                });
                recent_files(ui, recent, actions);
            });
        });
    }

    fn card(&self, ui: &mut Ui, index: usize, width: f32) -> bool {
        let (palette, sample) = (Palette::of(ui), &SAMPLES[index]);
        let (rect, response) =
            ui.allocate_exact_size(vec2(width, (width * 0.8).round() + 54.0), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, sample.name));
        let edge = if response.hovered() || response.has_focus() {
            palette.accent
        } else {
            palette.line
        };
        ui.painter().rect(
            rect,
            9.0,
            palette.panel,
            Stroke::new(1.0, edge),
            egui::StrokeKind::Inside,
        );
        let picture = rect.shrink(6.0).with_max_y(rect.bottom() - 52.0);
        if let Some((model_pass, markers)) = self
            .previews
            .get(())
            .map(|mut previews| previews.swap_remove(index))
            .filter(|_| ui.clip_rect().contains_rect(picture))
        {
            let camera =
                Camera::default().framing(model_pass.model.bounds(), picture.aspect_ratio().into());
            let mut contents =
                ViewContents::new(model_pass, camera, palette).with_markers(&markers);
            contents.frame.colors.background = palette.panel.to_array();
            contents.paint(ui.painter(), picture, FIRST_SLOT + index as u64);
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
        let folder: Vec<char> =
            wording::printable(&file.parent().unwrap_or(file).to_string_lossy())
                .chars()
                .collect();
        let folder = if folder.len() > 50 {
            ['…'].iter().chain(&folder[folder.len() - 49..]).collect()
        } else {
            String::from_iter(folder)
        };
        if (Row {
            text: &wording::file_name(file),
            detail: &folder,
            ..Row::default()
        })
        .show(ui)
        .clicked()
        {
            actions.push(Action::Open(vec![file.clone()]));
        }
    }
}
