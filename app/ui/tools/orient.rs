//! The Orient tab: the three best ways to stand the part, each one click away.

use crate::gpu::{Camera, ModelPass, RenderMeshes, Style};
use crate::support::{ByIdentity, Job, JobMonitor, Task, wording};
use crate::theme::{self, BODY, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::tool::{Tool, ToolContext};
use crate::ui::widgets::{command_button, heading_text, hint, paint_card};
use crate::view::ViewContents;
use egui::{Align2, Rect, Role, Sense, Ui, WidgetInfo, vec2};
use glam::DQuat;
use meshloupe_core::base::Result;
use meshloupe_core::check::Printer;
use meshloupe_core::model::Model;
use meshloupe_core::orient::Orientation;

/// The height of a card, and the side of its square picture, in points.
const CARD_HEIGHT: f32 = 128.0;
/// The renderer's slot for the first card. Each picture in a window needs its own: the viewport uses lower ones, and
/// the start page higher ones.
const FIRST_SLOT: u64 = 50;

#[derive(Clone)]
struct Suggestion {
    pose: Orientation,
    /// The model as it stands in this pose.
    picture: ModelPass,
}

pub struct OrientTool {
    suggestions: Job<(ByIdentity<Model>, Printer), Vec<Suggestion>>,
}

fn suggest(
    (model, printer): &(ByIdentity<Model>, Printer),
    task: &Task<Vec<Suggestion>>,
) -> Result<Vec<Suggestion>> {
    let mut suggestions = Vec::new();
    for pose in Orientation::best(model, printer, task.progress)? {
        let turned = pose.applied_to(model)?;
        let meshes = RenderMeshes::new(&turned, Style::BARE, false, task.progress)?;
        let picture = ModelPass::new(ByIdentity::new(turned), ByIdentity::new(meshes));
        suggestions.push(Suggestion { pose, picture });
    }
    Ok(suggestions)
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
        ui.label(heading_text("The best ways up"));
        match self.suggestions.outcome() {
            None => _ = ui.weak("Trying poses…"),
            Some(Err(failure)) => {
                _ = ui.colored_label(Palette::of(ui).bad, wording::sentence(&failure))
            }
            Some(Ok(suggestions)) => {
                for (rank, suggestion) in suggestions.iter().enumerate() {
                    if card(ui, FIRST_SLOT + rank as u64, suggestion) {
                        actions.push(Action::Turn(suggestion.pose.turn()));
                    }
                }
                hint(
                    ui,
                    "Ranked by supports and by grip on the bed. Strength across the layers is yours to weigh.",
                );
            }
        }
        ui.horizontal_wrapped(|ui| {
            let is_laying_flat = is_on(Command::LayFlat);
            command_button(
                ui,
                "Lay on a face…",
                Command::LayFlat,
                is_laying_flat,
                actions,
            );
            if !is_on(Command::StandAsInFile) {
                command_button(ui, "As in the file", Command::StandAsInFile, false, actions);
                command_button(ui, "Export…", Command::Export, false, actions);
            }
        });
    }
}

/// Shows a pose, and returns whether the user chose it in place of the present one.
fn card(ui: &mut Ui, slot: u64, suggestion: &Suggestion) -> bool {
    let palette = Palette::of(ui);
    let name = wording::pose_name(&suggestion.pose);
    let is_current = suggestion.pose.turn() == DQuat::IDENTITY;
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), CARD_HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_current, &name));
    let edge = if is_current || response.hovered() || response.has_focus() {
        palette.accent
    } else {
        palette.line
    };
    paint_card(ui, rect, edge);
    let picture = Rect::from_min_size(rect.min, egui::Vec2::splat(CARD_HEIGHT)).shrink(6.0);
    if ui.clip_rect().contains_rect(picture) {
        let model_pass = suggestion.picture.clone();
        let camera = Camera::default().framing(model_pass.model.bounds(), 1.0);
        let mut contents = ViewContents::new(model_pass, camera, palette);
        contents.frame.colors.background = palette.panel.to_array();
        contents.paint(ui.painter(), picture, slot);
    }
    paint_facts(ui, picture, name, &suggestion.pose);
    let response = response.on_hover_cursor(egui::CursorIcon::PointingHand);
    response.clicked() && !is_current
}

/// Paints a pose's name and figures to the right of its picture.
fn paint_facts(ui: &Ui, picture: Rect, name: String, pose: &Orientation) {
    let palette = Palette::of(ui);
    let [supports, contact, height] = wording::pose_facts(pose);
    let supports_color = if pose.supports {
        palette.warn
    } else {
        palette.good
    };
    let lines = [
        (name, theme::bold(14.0), palette.text),
        (supports, BODY, supports_color),
        (contact, BODY, palette.weak),
        (height, BODY, palette.weak),
    ];
    for (line, (text, font, color)) in lines.into_iter().enumerate() {
        let at = picture.right_top() + vec2(6.0, 26.0 + 21.0 * line as f32);
        ui.painter()
            .text(at, Align2::LEFT_CENTER, text, font, color);
    }
}
