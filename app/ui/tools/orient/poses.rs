//! The best ways to stand the chosen objects: three cards for one object, or one button for several.

use crate::gpu::{Camera, ModelPass, RenderMeshes, Style};
use crate::state::Snapshot;
use crate::support::pose_wording::{self, PoseText};
use crate::support::{ByIdentity, Task};
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::widgets::{self, hint, paint_card, primary_button, truncated_line};
use crate::view::ViewContents;
use egui::{FontId, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};
use glam::DQuat;
use meshloupe_core::base::{Error, Result, readable};
use meshloupe_core::check::Printer;
use meshloupe_core::model::Model;
use meshloupe_core::orient::{Orientation, WaysUp};
use std::time::Duration;

/// The search waits this long, and is dropped if a ring is dragged on meanwhile.
const TURN_DEBOUNCE: Duration = Duration::from_millis(60);
/// The height of a card, in points. Its picture takes a square of that side.
const CARD_HEIGHT: f32 = 108.0;
/// The space round a card's picture and after its text, in points.
const CARD_MARGIN: f32 = 6.0;
/// The distance from one line of a card to the next, in points.
const LINE_HEIGHT: f32 = 20.0;
const FACT_FONT: FontId = FontId::proportional(12.0);
/// The renderer's slot for the first card. Each picture in a window needs its own: the viewport uses lower ones, and
/// the start page higher ones.
const FIRST_SLOT: u64 = 50;

#[derive(Clone, PartialEq)]
pub struct SearchInputs {
    pub model: ByIdentity<Model>,
    /// The first printed part of each object.
    pub placements: Vec<usize>,
    pub printer: Printer,
}

#[derive(Clone)]
pub enum Suggestions {
    OfOne {
        object: usize,
        /// What no pose achieves, if anything.
        shortfall: Option<&'static str>,
        cards: Vec<PoseCard>,
    },
    /// The turn to its best pose, for each object that does not stand so already.
    OfSeveral(Vec<(usize, DQuat)>),
}

#[derive(Clone)]
pub struct PoseCard {
    pose: Orientation,
    text: PoseText,
    /// The object as it stands in this pose.
    picture: ModelPass,
}

pub fn suggest(inputs: &SearchInputs, task: &Task<Suggestions>) -> Result<Suggestions> {
    task.debounce(TURN_DEBOUNCE)?;
    let SearchInputs {
        model,
        placements,
        printer,
    } = inputs;
    let [placement] = placements[..] else {
        return best_turns(inputs, task).map(Suggestions::OfSeveral);
    };
    let ways = WaysUp::of_object(model, placement, printer, task.progress)?;
    let texts = pose_wording::describe(&ways.poses, printer);
    let mut cards = Vec::new();
    for (&pose, text) in ways.poses.iter().zip(texts) {
        let turned = ways.preview(model, &pose)?;
        let meshes = RenderMeshes::new(&turned, Style::BARE, false, task.progress)?;
        let picture = ModelPass::new(ByIdentity::new(turned), ByIdentity::new(meshes));
        cards.push(PoseCard {
            pose,
            text,
            picture,
        });
    }
    Ok(Suggestions::OfOne {
        object: model.object_of(placement),
        shortfall: pose_wording::shortfall(&ways),
        cards,
    })
}

fn best_turns(inputs: &SearchInputs, task: &Task<Suggestions>) -> Result<Vec<(usize, DQuat)>> {
    let SearchInputs {
        model,
        placements,
        printer,
    } = inputs;
    let all = match WaysUp::of_each_object(model, printer, task.progress) {
        Err(Error::Refused(_)) => Vec::new(),
        found => found?,
    };
    let is_chosen = |object: usize| {
        placements
            .iter()
            .any(|&part| model.object_of(part) == object)
    };
    let best = all
        .iter()
        .filter_map(|ways| Some((model.object_of(ways.placement), ways.poses.first()?.turn())));
    Ok(best
        .filter(|&(object, turn)| is_chosen(object) && turn != DQuat::IDENTITY)
        .collect())
}

impl Suggestions {
    pub fn show(self, ui: &mut Ui, snapshot: &Snapshot, actions: &mut Vec<Action>) {
        let mut turn = |turns| {
            actions.push(Action::Turn {
                from: snapshot.recipe.clone(),
                turns,
            })
        };
        match self {
            Self::OfSeveral(turns) if turns.is_empty() => {
                _ = ui.label("No object has a better way up.")
            }
            Self::OfSeveral(turns) => {
                ui.label(format!(
                    "{} would print better another way up.",
                    readable::counted(turns.len(), "object")
                ));
                if primary_button(ui, "Stand each its best way").clicked() {
                    turn(turns);
                }
                hint(ui, "Click an object to choose among its own ways.");
            }
            Self::OfOne {
                object,
                shortfall,
                cards,
            } => {
                if let Some(shortfall) = shortfall {
                    let palette = Palette::of(ui);
                    widgets::card(ui, palette.tinted(palette.warn), |ui| ui.label(shortfall));
                }
                for (slot, card) in (FIRST_SLOT..).zip(&cards) {
                    if card.show(ui, slot) {
                        turn(vec![(object, card.pose.turn())]);
                    }
                }
                if !cards.is_empty() {
                    hint(
                        ui,
                        "Ranked by supports and by grip on the bed. Strength across the layers is yours to weigh.",
                    );
                }
            }
        }
    }
}

impl PoseCard {
    /// Shows the pose, and returns whether the user chose it in place of the present one.
    fn show(&self, ui: &mut Ui, slot: u64) -> bool {
        let palette = Palette::of(ui);
        let is_current = self.pose.turn() == DQuat::IDENTITY;
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), CARD_HEIGHT), Sense::click());
        response
            .widget_info(|| WidgetInfo::selected(Role::Button, true, is_current, &self.text.name));
        let edge = if is_current || response.hovered() || response.has_focus() {
            palette.accent
        } else {
            palette.line
        };
        paint_card(ui, rect, edge);
        let (square, beside) = rect.split_left_right_at_x(rect.left() + CARD_HEIGHT);
        let picture = square.shrink(CARD_MARGIN);
        if ui.clip_rect().contains_rect(picture) {
            let camera = Camera::default().framing(self.picture.model.bounds(), 1.0);
            let mut contents = ViewContents::new(self.picture.clone(), camera, palette);
            contents.frame.colors.background = palette.panel.to_array();
            contents.paint(ui.painter(), picture, slot);
        }
        self.paint_facts(ui, beside);
        let response = response.on_hover_cursor(egui::CursorIcon::PointingHand);
        response.clicked() && !is_current
    }

    /// Paints the pose's name and figures in the room beside its picture.
    fn paint_facts(&self, ui: &Ui, room: Rect) {
        let palette = Palette::of(ui);
        let supports_color = if self.pose.supports {
            palette.warn
        } else {
            palette.good
        };
        let lines = [
            (&self.text.name, theme::bold(14.0), palette.text),
            (&self.text.supports, FACT_FONT, supports_color),
            (&self.text.base, FACT_FONT, palette.weak),
            (&self.text.height, FACT_FONT, palette.weak),
        ];
        let mut middle = room.center().y - LINE_HEIGHT * (lines.len() - 1) as f32 / 2.0;
        for (text, font, color) in lines {
            let line = truncated_line(ui, text.clone(), font, color, room.width() - CARD_MARGIN);
            let corner = pos2(room.left(), middle - line.size().y / 2.0);
            ui.painter().galley(corner, line, color);
            middle += LINE_HEIGHT;
        }
    }
}
