//! The Orient tab: the three best ways to stand one object, each one click away.

use crate::gpu::{Camera, ModelPass, RenderMeshes, Style};
use crate::support::pose_wording::{self, PoseText};
use crate::support::{ByIdentity, Job, JobMonitor, Task, wording};
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::tool::{Tool, ToolContext};
use crate::ui::widgets::{self, command_button, heading_text, hint, paint_card, truncated_line};
use crate::view::{Markers, ViewContents};
use egui::{FontId, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};
use glam::DQuat;
use meshloupe_core::base::Result;
use meshloupe_core::check::Printer;
use meshloupe_core::model::Model;
use meshloupe_core::orient::{Orientation, WaysUp};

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
struct SearchInputs {
    model: ByIdentity<Model>,
    /// The first printed part of the object.
    placement: usize,
    printer: Printer,
}

#[derive(Clone)]
struct Suggestions {
    placement: usize,
    /// What no pose achieves, if anything.
    shortfall: Option<&'static str>,
    cards: Vec<PoseCard>,
}

#[derive(Clone)]
struct PoseCard {
    pose: Orientation,
    text: PoseText,
    /// The object as it stands in this pose.
    picture: ModelPass,
}

pub struct OrientTool {
    /// The first printed part of each object that is not hidden.
    shown: Vec<usize>,
    /// The one of those that is turned.
    chosen: Option<usize>,
    suggestions: Job<SearchInputs, Suggestions>,
}

fn suggest(inputs: &SearchInputs, task: &Task<Suggestions>) -> Result<Suggestions> {
    let SearchInputs { model, printer, .. } = inputs;
    let ways = WaysUp::of_object(model, inputs.placement, printer, task.progress)?;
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
    Ok(Suggestions {
        placement: ways.placement,
        shortfall: pose_wording::shortfall(&ways),
        cards,
    })
}

impl OrientTool {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            shown: Vec::new(),
            chosen: None,
            suggestions: Job::new(jobs, "Trying poses", suggest),
        }
    }

    /// Chooses the object of the selected part, or else the first that is shown.
    fn choose(&mut self, context: ToolContext) {
        let model = &context.snapshot.model;
        let is_shown =
            |part: &usize| model.parts_are_sets() || !context.parts.hidden.contains(part);
        let objects = model.objects();
        let shown = objects.iter().filter(|parts| parts.iter().any(is_shown));
        self.shown = shown.map(|parts| parts[0]).collect();

        let selected = context.parts.selected.filter(|_| objects.len() > 1);
        let selected = selected.map(|part| model.object_of(part));
        let mut firsts = objects.iter().map(|parts| parts[0]);
        self.chosen = firsts
            .clone()
            .find(|&first| Some(model.object_of(first)) == selected)
            .or(self.shown.first().copied())
            .or(firsts.next());
    }

    /// Shows a selector of the objects, if there are several.
    fn object_selector(&self, ui: &mut Ui, model: &Model, actions: &mut Vec<Action>) {
        let Some(chosen) = self.chosen.filter(|_| model.objects().len() > 1) else {
            return;
        };
        let selector = egui::ComboBox::from_id_salt("object to turn")
            .width(ui.available_width())
            .truncate()
            .selected_text(pose_wording::object_name(model, chosen));
        ui.name_inputs("Object to turn", |ui| {
            selector.show_ui(ui, |ui| self.object_rows(ui, model, actions))
        });
        hint(ui, "One object at a time. Click another to turn that.");
    }

    fn object_rows(&self, ui: &mut Ui, model: &Model, actions: &mut Vec<Action>) {
        for &first in &self.shown {
            let name = pose_wording::object_name(model, first);
            let row = ui.selectable_label(self.chosen == Some(first), name);
            if row.clicked() {
                actions.push(Action::SelectPart(Some(first)));
            }
        }
    }
}

impl Tool for OrientTool {
    fn tab(&self) -> Tab {
        Tab::Orient
    }

    fn update(&mut self, context: ToolContext, is_open: bool) {
        self.chosen = None;
        if is_open {
            self.choose(context);
        }
        match self.chosen {
            Some(placement) => self.suggestions.want(SearchInputs {
                model: context.snapshot.model.clone(),
                placement,
                printer: context.snapshot.printer.clone(),
            }),
            None => self.suggestions.clear(),
        }
    }

    /// Outlines the object that would be turned, even if the user has selected none.
    fn decorate(&mut self, contents: &mut ViewContents, _: &mut Markers) {
        if self.shown.len() > 1 {
            let selected = &mut contents.frame.solid.selected;
            *selected = selected.or(self.chosen);
        }
    }

    fn panel(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        is_on: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        let model = &context.snapshot.model;
        ui.label(heading_text("The best ways up"));
        self.object_selector(ui, model, actions);
        match self.suggestions.outcome() {
            None => _ = ui.weak("Trying poses…"),
            Some(Err(failure)) => {
                _ = ui.colored_label(Palette::of(ui).bad, wording::sentence(&failure))
            }
            Some(Ok(suggestions)) => suggestions.show(ui, model, actions),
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

impl Suggestions {
    fn show(&self, ui: &mut Ui, model: &Model, actions: &mut Vec<Action>) {
        if let Some(shortfall) = self.shortfall {
            let palette = Palette::of(ui);
            widgets::card(ui, palette.tinted(palette.warn), |ui| ui.label(shortfall));
        }
        for (slot, card) in (FIRST_SLOT..).zip(&self.cards) {
            if card.show(ui, slot) {
                actions.push(Action::Turn {
                    object: model.object_of(self.placement),
                    turn: card.pose.turn(),
                });
            }
        }
        if !self.cards.is_empty() {
            hint(
                ui,
                "Ranked by supports and by grip on the bed. Strength across the layers is yours to weigh.",
            );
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
