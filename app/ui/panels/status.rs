//! The line at the bottom: the model's triangle count or what is under the cursor, and the progress of the jobs.

use crate::theme::SMALL;
use egui::{RichText, Ui};

/// Shows the line. `progress` is the running job's stage and the fraction of it that is done.
pub fn show(ui: &mut Ui, text: &str, progress: Option<(&str, f32)>) {
    let small = |text: &str| RichText::new(text).font(SMALL).weak();
    egui::Sides::new()
        .height(16.0)
        .shrink_left()
        .truncate()
        .show(
            ui,
            |ui| ui.label(small(text)),
            |ui| {
                if let Some((stage, fraction)) = progress {
                    let bar = egui::ProgressBar::new(fraction)
                        .desired_width(90.0)
                        .desired_height(5.0);
                    ui.name_inputs(stage, |ui| ui.add(bar));
                    ui.label(small(stage));
                }
            },
        );
}
