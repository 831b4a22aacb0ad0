//! Before and after, under one camera.

use super::trial::Side;
use super::{Arrangement, WeldTool};
use crate::picture::{ViewContents, label, theme};
use crate::render::ModelPass;
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::Command;
use crate::ui::icons;
use crate::ui::tools::tool::ToolPictures;
use egui::{Align2, Rect, Sense, Stroke, Ui, vec2};

impl ToolPictures for WeldTool {
    fn controls(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.weak("Before and after");
        ui.add_space(6.0);
        edit_choices(&self.choices, actions, |choices, _| {
            ui.selectable_value(&mut choices.arrangement, Arrangement::SideBySide, "Side by side");
            ui.selectable_value(&mut choices.arrangement, Arrangement::Wipe, "Wipe");
        });
        let flip = ui.selectable_label(self.choices.arrangement == Arrangement::Flip, "Flip");
        if flip.on_hover_text(Command::FlipWeld.tooltip(ui.ctx())).clicked() {
            actions.push(Command::FlipWeld.into());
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
        let Some(trial) = self.trial.latest() else { return };
        let divide = match self.choices.arrangement {
            Arrangement::SideBySide => 0.5,
            Arrangement::Wipe => self.choices.wipe,
            Arrangement::Flip => f32::from(u8::from(!self.choices.shows_after)),
        };
        let x = egui::lerp(view.x_range(), divide).round();
        let shown: [Rect; 2] = view.split_left_right_at_x(x).into();
        let after = format!("After: weld {}", trial.weld);
        let sides: [(&Side, String); 2] = [(&trial.untouched.side, "Before".into()), (&trial.after, after)];
        for (slot, (side, title)) in
            sides.into_iter().enumerate().filter(|(slot, _)| shown[*slot].width() > 1.0)
        {
            let (mut own, painter) =
                (contents.clone().with_markers(&side.markers), ui.painter_at(shown[slot]));
            own.frame.solid =
                ModelPass { hidden: contents.frame.solid.hidden.clone(), ..side.model_pass.clone() };
            own.paint(&painter, self.frames(view)[slot], 1 + slot as u64);
            label(
                &painter,
                contents.palette,
                shown[slot].left_top() + vec2(10.0, 10.0),
                Align2::LEFT_TOP,
                title,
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
                handle.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Splitter, true, "Wipe handle"));
                edit_choices(&self.choices, actions, |choices, _| {
                    choices.wipe = (choices.wipe + handle.drag_delta().x / view.width()).clamp(0.02, 0.98);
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
        self.trial.latest().is_some()
    }
}
