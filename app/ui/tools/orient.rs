//! The Orient tab: the three best ways to stand the part, each one click away.

use crate::gpu::{Camera, ModelPass, RenderMeshes, Style};
use crate::support::{ByIdentity, Job, JobMonitor, Task, wording};
use crate::theme;
use crate::theme::BODY;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::tool::{Tool, ToolContext};
use crate::ui::widgets::{command_button, hint};
use crate::view::ViewContents;
use egui::{Align2, Rect, Role, Sense, Stroke, Ui, WidgetInfo, vec2};
use glam::DQuat;
use meshloupe_core::base::Result;
use meshloupe_core::check::Printer;
use meshloupe_core::model::Model;
use meshloupe_core::orient::Orientation;

const CARD_HEIGHT: f32 = 128.0;
/// Clear of the viewport's slots, and of the start page's.
const FIRST_SLOT: u64 = 50;

#[derive(Clone)]
struct Suggestion {
    pose: Orientation,
    stood: ModelPass,
}

pub struct OrientTool {
    suggestions: Job<(ByIdentity<Model>, Printer), Vec<Suggestion>>,
}

fn suggest(
    (model, printer): &(ByIdentity<Model>, Printer),
    task: &Task<Vec<Suggestion>>,
) -> Result<Vec<Suggestion>> {
    let suggestion = |pose: Orientation| {
        let stood = pose.applied_to(model)?;
        let meshes = RenderMeshes::new(&stood, Style::BARE, false, task.progress)?;
        Ok(Suggestion {
            pose,
            stood: ModelPass::new(ByIdentity::new(stood), ByIdentity::new(meshes)),
        })
    };
    Orientation::best(model, printer, task.progress)?
        .into_iter()
        .map(suggestion)
        .collect()
}

impl OrientTool {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            suggestions: Job::new(jobs, "Trying poses", suggest),
        }
    }
}

impl Tool for OrientTool {
    fn tab(&self) -> Tab {
        Tab::Orient
    }

    fn update(&mut self, ToolContext { snapshot, .. }: ToolContext, is_open: bool) {
        if is_open {
            self.suggestions
                .want((snapshot.model.clone(), snapshot.printer.clone()));
        } else {
            self.suggestions.clear();
        }
    }

    fn panel(
        &self,
        ui: &mut Ui,
        _: ToolContext,
        is_on: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        ui.label(
            egui::RichText::new("The best ways up")
                .font(theme::bold(12.0))
                .weak(),
        );
        match self.suggestions.outcome() {
            None => _ = ui.weak("Trying poses…"),
            Some(Err(failure)) => {
                _ = ui.colored_label(Palette::of(ui).bad, wording::sentence(&failure))
            }
            Some(Ok(suggestions)) => {
                let chosen = (0..)
                    .zip(&suggestions)
                    .filter(|(rank, suggestion)| card(ui, *rank, suggestion));
                actions.extend(chosen.map(|(_, suggestion)| Action::Turn(suggestion.pose.turn())));
                hint(
                    ui,
                    "Ranked by supports and by grip on the bed. Strength across the layers is yours to weigh.",
                );
            }
        }
        ui.horizontal_wrapped(|ui| {
            command_button(
                ui,
                "Lay on a face…",
                Command::LayFlat,
                is_on(Command::LayFlat),
                actions,
            );
            if !is_on(Command::StandAsInFile) {
                command_button(ui, "As in the file", Command::StandAsInFile, false, actions);
                command_button(ui, "Export…", Command::Export, false, actions);
            }
        });
    }
}

/// Returns whether it was chosen.
fn card(ui: &mut Ui, rank: u64, Suggestion { pose, stood }: &Suggestion) -> bool {
    let (palette, name, is_current) = (
        Palette::of(ui),
        wording::pose_name(pose),
        pose.turn() == DQuat::IDENTITY,
    );
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), CARD_HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_current, &name));
    let edge = if is_current || response.hovered() || response.has_focus() {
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
    let picture = Rect::from_min_size(rect.min, egui::Vec2::splat(CARD_HEIGHT)).shrink(6.0);
    if ui.clip_rect().contains_rect(picture) {
        let mut contents = ViewContents::new(
            stood.clone(),
            Camera::default().framing(stood.model.bounds(), 1.0),
            palette,
        );
        contents.frame.colors.background = palette.panel.to_array();
        contents.paint(ui.painter(), picture, FIRST_SLOT + rank);
    }
    let [supports, contact, height] = wording::pose_facts(pose);
    let lines = [
        (name, theme::bold(14.0), palette.text),
        (
            supports,
            BODY,
            if pose.supports {
                palette.warn
            } else {
                palette.good
            },
        ),
        (contact, BODY, palette.weak),
        (height, BODY, palette.weak),
    ];
    for (line, (text, font, color)) in (0_u8..).zip(lines) {
        ui.painter().text(
            picture.right_top() + vec2(6.0, 26.0 + 21.0 * f32::from(line)),
            Align2::LEFT_CENTER,
            text,
            font,
            color,
        );
    }
    response
        .on_hover_cursor(egui::CursorIcon::PointingHand)
        .clicked()
        && !is_current
}
