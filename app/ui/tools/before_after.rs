//! Before and after, under one camera.

use crate::gpu::ModelPass;
use crate::theme;
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::tools::tool::ToolPictures;
use crate::view::{Legend, Markers, ViewContents, label};
use egui::{Align2, Rect, Sense, Stroke, Ui, vec2};

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    SideBySide,
    Wipe,
    Flip,
}

#[derive(Clone, PartialEq)]
struct ViewChoices {
    arrangement: Arrangement,
    /// How far across the wipe is.
    wipe: f32,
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
    /// Each with its title.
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
        // The sidebar now tells of the edited model, so the picture does too.
        self.choices.shows_after |= matches!(action, Action::Revise(_));
        if let Action::Command(Command::Flip) = action {
            self.choices.shows_after =
                self.choices.arrangement == Arrangement::Flip && !self.choices.shows_after;
            self.choices.arrangement = Arrangement::Flip;
        }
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
        if flip
            .on_hover_text(Command::Flip.tooltip(ui.ctx()))
            .clicked()
        {
            actions.push(Command::Flip.into());
        }
    }

    fn frames(&self, view: Rect) -> [Rect; 2] {
        if self.choices.arrangement == Arrangement::SideBySide {
            view.split_left_right_at_x(view.center().x.round()).into()
        } else {
            [view; 2]
        }
    }

    fn paint(&self, ui: &Ui, view: Rect, contents: &ViewContents, actions: &mut Vec<Action>) {
        let Some(sides) = &self.sides else { return };
        let divide = match self.choices.arrangement {
            Arrangement::SideBySide => 0.5,
            Arrangement::Wipe => self.choices.wipe,
            Arrangement::Flip => f32::from(u8::from(!self.choices.shows_after)),
        };
        let x = egui::lerp(view.x_range(), divide).round();
        let shown: [Rect; 2] = view.split_left_right_at_x(x).into();
        for (slot, (side, title)) in sides
            .iter()
            .enumerate()
            .filter(|(slot, _)| shown[*slot].width() > 1.0)
        {
            let (mut own, painter) = (
                contents.clone().with_markers(&side.markers),
                ui.painter_at(shown[slot]),
            );
            own.frame.solid = ModelPass {
                hidden: contents.frame.solid.hidden.clone(),
                ..side.model_pass.clone()
            };
            own.legend.clone_from(&side.legend);
            own.paint(&painter, self.frames(view)[slot], 1 + slot as u64);
            label(
                &painter,
                contents.palette,
                shown[slot].left_top() + vec2(10.0, 10.0),
                Align2::LEFT_TOP,
                title.clone(),
            );
        }
        let painter = ui.painter_at(view);
        match self.choices.arrangement {
            Arrangement::SideBySide => {
                _ = painter.vline(x, view.y_range(), Stroke::new(2.0, contents.palette.line))
            }
            Arrangement::Wipe => {
                let handle = ui.interact(
                    Rect::from_x_y_ranges(x - 10.0..=x + 10.0, view.y_range()),
                    ui.make_persistent_id("wipe"),
                    Sense::drag(),
                );
                handle.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::Role::Splitter, true, "Wipe handle")
                });
                edit_choices(&self.choices, actions, |choices, _| {
                    choices.wipe =
                        (choices.wipe + handle.drag_delta().x / view.width()).clamp(0.02, 0.98);
                });
                painter.vline(x, view.y_range(), Stroke::new(2.0, contents.palette.accent));
                painter.circle_filled([x, view.center().y].into(), 12.0, contents.palette.accent);
                painter.text(
                    [x, view.center().y].into(),
                    Align2::CENTER_CENTER,
                    icons::ARROWS_LEFT_RIGHT,
                    theme::BODY,
                    contents.palette.viewport,
                );
                handle.on_hover_and_drag_cursor(egui::CursorIcon::ResizeHorizontal);
            }
            Arrangement::Flip => {}
        }
    }

    fn is_ready(&self) -> bool {
        self.sides.is_some()
    }
}
