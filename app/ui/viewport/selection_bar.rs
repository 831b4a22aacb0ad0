//! The bar at the foot of the view that names the selected part, and offers to leave it out.

use crate::support::wording;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::widgets::run_on_click;
use egui::{Align2, Margin, Rect, Ui, vec2};

pub fn show(ui: &Ui, view: Rect, label: &str, actions: &mut Vec<Action>) {
    let palette = Palette::of(ui);
    let frame = egui::Frame::new()
        .fill(palette.panel)
        .stroke((1.0, palette.accent))
        .corner_radius(8)
        .inner_margin(Margin::symmetric(10, 5));
    let area = egui::Area::new(ui.make_persistent_id("selection bar"))
        .pivot(Align2::CENTER_BOTTOM)
        .fixed_pos(view.center_bottom() - vec2(0.0, 12.0))
        .fade_in(false)
        .order(egui::Order::Middle)
        .accessible_name("Selected part");
    area.show(ui.ctx(), |ui| {
        frame.show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.add(egui::Label::new(wording::printable(label)).extend());
                run_on_click(ui.button("Leave it out"), Command::LeaveOut, actions);
            })
        })
    });
}
