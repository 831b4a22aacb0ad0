//! Before and after, under one camera.

use super::trial::Side;
use super::{Arrangement, WeldTool};
use crate::actions::Command;
use crate::viewport::{Stage, label};
use egui::{Align2, Rect, Sense, Stroke, Ui, vec2};

impl WeldTool {
    pub fn arrangement_controls(&mut self, ui: &mut Ui) {
        ui.weak("Before and after");
        ui.add_space(6.0);
        ui.selectable_value(&mut self.arrangement, Arrangement::SideBySide, "Side by side");
        ui.selectable_value(&mut self.arrangement, Arrangement::Wipe, "Wipe");
        if ui
            .selectable_label(self.arrangement == Arrangement::Flip, "Flip")
            .on_hover_text(Command::FlipWeld.tooltip(ui.ctx()))
            .clicked()
        {
            self.flip();
        }
    }

    /// The rectangles that the two pictures are drawn for. They differ only side by side.
    pub fn frames(&self, view: Rect) -> [Rect; 2] {
        if self.arrangement == Arrangement::SideBySide {
            view.split_left_right_at_x(view.center().x.round()).into()
        } else {
            [view; 2]
        }
    }

    /// Paints both sides in the setting of `stage`.
    pub fn paint(&mut self, ui: &Ui, view: Rect, stage: &Stage) {
        let Some(trial) = self.trial.latest() else { return };
        let divide = match self.arrangement {
            Arrangement::SideBySide => 0.5,
            Arrangement::Wipe => self.wipe,
            Arrangement::Flip => f32::from(u8::from(!self.shows_after)),
        };
        let x = egui::lerp(view.x_range(), divide).round();
        let shown: [Rect; 2] = view.split_left_right_at_x(x).into();
        let after = format!("After: weld {}", trial.after.layer.model.options.weld);
        let sides: [(&Side, String); 2] = [(&trial.baseline.before, "Before".into()), (&trial.after, after)];
        for (slot, (side, title)) in
            sides.into_iter().enumerate().filter(|(slot, _)| shown[*slot].width() > 1.0)
        {
            let (mut own, painter) = (stage.clone().with_marks(&side.marks), ui.painter_at(shown[slot]));
            own.frame.solid =
                crate::render::Layer { hidden: stage.frame.solid.hidden.clone(), ..side.layer.clone() };
            own.paint(&painter, self.frames(view)[slot], 1 + slot as u64);
            label(
                &painter,
                stage.palette,
                shown[slot].left_top() + vec2(10.0, 10.0),
                Align2::LEFT_TOP,
                title,
            );
        }
        let painter = ui.painter_at(view);
        match self.arrangement {
            Arrangement::SideBySide => {
                _ = painter.vline(x, view.y_range(), Stroke::new(2.0, stage.palette.line))
            }
            Arrangement::Wipe => {
                let handle = ui.interact(
                    Rect::from_x_y_ranges(x - 10.0..=x + 10.0, view.y_range()),
                    ui.make_persistent_id("wipe"),
                    Sense::drag(),
                );
                handle.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Splitter, true, "Wipe handle"));
                self.wipe = (self.wipe + handle.drag_delta().x / view.width()).clamp(0.02, 0.98);
                painter.vline(x, view.y_range(), Stroke::new(2.0, stage.palette.accent));
                painter.circle_filled([x, view.center().y].into(), 12.0, stage.palette.accent);
                painter.text(
                    [x, view.center().y].into(),
                    Align2::CENTER_CENTER,
                    crate::icons::ARROWS_LEFT_RIGHT,
                    crate::theme::BODY,
                    stage.palette.viewport,
                );
                handle.on_hover_and_drag_cursor(egui::CursorIcon::ResizeHorizontal);
            }
            Arrangement::Flip => {}
        }
    }

    pub fn has_pictures(&self) -> bool {
        self.trial.latest().is_some()
    }
}
