//! Two pictures of the model, before and after an edit, under one camera.

use crate::gpu::{Camera, ModelPass};
use crate::theme::{self, Palette};
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::tools::tool::ToolPictures;
use crate::ui::widgets::run_on_click;
use crate::view::{Legend, Markers, ViewContents, label};
use egui::{Align2, Painter, Rect, Sense, Stroke, Ui, Vec2, pos2, vec2};

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    SideBySide,
    /// Both pictures fill the view, and a line that the user drags divides them.
    Wipe,
    /// One picture fills the view at a time.
    Flip,
}

#[derive(Clone, PartialEq)]
struct ViewChoices {
    arrangement: Arrangement,
    /// How far across the view the wipe is, as a fraction of its width.
    wipe: f32,
    /// Whether the Flip arrangement shows the picture after the edit.
    shows_after: bool,
}

/// One of the two pictures.
#[derive(Clone)]
pub struct Side {
    pub model_pass: ModelPass,
    pub markers: Markers,
    pub legend: Option<Legend>,
}

pub struct BeforeAfter {
    choices: ViewChoices,
    /// The pictures before and after, each with its title, once both are ready.
    pub sides: Option<[(Side, String); 2]>,
}

impl Default for BeforeAfter {
    fn default() -> Self {
        Self {
            choices: ViewChoices {
                arrangement: Arrangement::SideBySide,
                wipe: 0.5,
                shows_after: true,
            },
            sides: None,
        }
    }
}

impl BeforeAfter {
    pub fn act(&mut self, action: &Action) {
        action.update_choices(&mut self.choices);
        // After a revision the sidebar describes the edited model, so Flip shows that one too.
        self.choices.shows_after |= matches!(action, Action::Revise(_));
        if let Action::Command(Command::Flip) = action {
            self.choices.shows_after =
                self.choices.arrangement == Arrangement::Flip && !self.choices.shows_after;
            self.choices.arrangement = Arrangement::Flip;
        }
    }

    /// Returns how much of the view's width the first picture gets, as a fraction.
    fn split_fraction(&self) -> f32 {
        match self.choices.arrangement {
            Arrangement::SideBySide => 0.5,
            Arrangement::Wipe => self.choices.wipe,
            Arrangement::Flip if self.choices.shows_after => 0.0,
            Arrangement::Flip => 1.0,
        }
    }

    /// Returns whether the model shows larger in one picture above the other than in two side by side. It goes by the
    /// usual camera, so that orbiting does not swap the arrangement.
    fn is_larger_when_stacked(&self, view: Rect) -> bool {
        let Some([(before, _), _]) = &self.sides else {
            return false;
        };
        let points_per_mm = |pane: Vec2| {
            let camera = Camera::default()
                .framing(before.model_pass.model.bounds(), (pane.x / pane.y).into());
            f64::from(pane.y) / camera.distance
        };
        points_per_mm(view.size() * vec2(1.0, 0.5)) > points_per_mm(view.size() * vec2(0.5, 1.0))
    }

    /// Shows the line between the two pictures of a wipe, which the user drags.
    fn wipe_handle(
        &self,
        ui: &Ui,
        view: Rect,
        x: f32,
        palette: &Palette,
        actions: &mut Vec<Action>,
    ) {
        let handle = ui.interact(
            Rect::from_x_y_ranges(x - 10.0..=x + 10.0, view.y_range()),
            ui.make_persistent_id("wipe"),
            Sense::drag(),
        );
        handle.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Splitter, true, "Wipe handle"));
        edit_choices(&self.choices, actions, |choices, _| {
            let wipe = choices.wipe + handle.drag_delta().x / view.width();
            // It stops short of the edges, so that it can always be grabbed again.
            choices.wipe = wipe.clamp(0.02, 0.98);
        });
        let painter = ui.painter_at(view);
        let knob = pos2(x, view.center().y);
        painter.vline(x, view.y_range(), Stroke::new(2.0, palette.accent));
        painter.circle_filled(knob, 12.0, palette.accent);
        painter.text(
            knob,
            Align2::CENTER_CENTER,
            icons::ARROWS_LEFT_RIGHT,
            theme::BODY,
            palette.viewport,
        );
        handle.on_hover_and_drag_cursor(egui::CursorIcon::ResizeHorizontal);
    }
}

impl Side {
    /// Paints this side's model into `rect`, with the camera and the surroundings of `setting`.
    fn paint(&self, painter: &Painter, rect: Rect, setting: &ViewContents, slot: u64) {
        let mut contents = setting.clone().with_markers(&self.markers);
        contents.frame.solid = ModelPass {
            hidden: setting.frame.solid.hidden.clone(),
            ..self.model_pass.clone()
        };
        contents.legend.clone_from(&self.legend);
        contents.paint(painter, rect, slot);
    }
}

impl ToolPictures for BeforeAfter {
    fn controls(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.weak("Before and after");
        ui.add_space(6.0);
        edit_choices(&self.choices, actions, |choices, _| {
            ui.selectable_value(
                &mut choices.arrangement,
                Arrangement::SideBySide,
                "Side by side",
            );
            ui.selectable_value(&mut choices.arrangement, Arrangement::Wipe, "Wipe");
        });
        let flip = ui.selectable_label(self.choices.arrangement == Arrangement::Flip, "Flip");
        run_on_click(flip, Command::Flip, actions);
    }

    fn frames(&self, view: Rect) -> [Rect; 2] {
        match self.choices.arrangement {
            Arrangement::SideBySide if self.is_larger_when_stacked(view) => {
                view.split_top_bottom_at_y(view.center().y.round()).into()
            }
            Arrangement::SideBySide => view.split_left_right_at_x(view.center().x.round()).into(),
            _ => [view; 2],
        }
    }

    fn paint(&self, ui: &Ui, view: Rect, setting: &ViewContents, actions: &mut Vec<Action>) {
        let Some(sides) = &self.sides else { return };
        let palette = setting.palette;
        let x = egui::lerp(view.x_range(), self.split_fraction()).round();
        let frames = self.frames(view);
        let clips: [Rect; 2] = match self.choices.arrangement {
            Arrangement::SideBySide => frames,
            _ => view.split_left_right_at_x(x).into(),
        };
        for (index, (side, title)) in sides.iter().enumerate() {
            if clips[index].width() > 1.0 {
                let painter = ui.painter_at(clips[index]);
                // Each picture needs a renderer slot of its own, and slot 0 is the usual picture's.
                side.paint(&painter, frames[index], setting, 1 + index as u64);
                let corner = clips[index].left_top() + vec2(10.0, 10.0);
                label(&painter, palette, corner, Align2::LEFT_TOP, title.clone());
            }
        }
        match self.choices.arrangement {
            Arrangement::SideBySide => {
                let stroke = Stroke::new(2.0, palette.line);
                ui.painter_at(view)
                    .line_segment([frames[1].min, frames[0].max], stroke);
            }
            Arrangement::Wipe => self.wipe_handle(ui, view, x, palette, actions),
            Arrangement::Flip => {}
        }
    }

    fn is_ready(&self) -> bool {
        self.sides.is_some()
    }
}
