//! Chooses how well to draw each frame.
//!
//! With a graphics card every frame is refined, and only a moving camera limits its triangles. In
//! software a frame is rough until the picture has settled.

use crate::gpu::{Frame, FrameTiming, Quality};
use crate::support::JobMonitor;
use egui::Ui;

/// A picture that has not changed for this long is drawn again at its best.
const SETTLE_SECONDS: f64 = 0.25;
/// The frame that refines the picture is asked for this long after it should have settled, so that it is not too early.
const SETTLE_MARGIN_SECONDS: f32 = 0.03;
/// Software draws no more triangles than this until the picture has settled.
const SOFTWARE_TRIANGLES: usize = 400_000;
/// While jobs need the processor, software draws only this many triangles of a model over `SOFTWARE_TRIANGLES`.
const YIELDING_TRIANGLES: usize = 100_000;

pub struct QualityGovernor {
    /// When the picture last changed, in egui's seconds.
    changed_at: f64,
    jobs: JobMonitor,
}

impl QualityGovernor {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            changed_at: 0.0,
            jobs: jobs.clone(),
        }
    }

    /// Returns the quality for `frame`, which follows `last`. If the quality is rough, it also asks for a later frame
    /// in which to refine the picture.
    pub fn choose(
        &mut self,
        ui: &Ui,
        frame: &Frame,
        last: Option<&Frame>,
        timing: &FrameTiming,
        is_moving: bool,
    ) -> Quality {
        let now = ui.input(|input| input.time);
        let has_changed = last.is_none_or(|last| !is_same_picture(last, frame));
        if has_changed || ui.input(|input| input.pointer.is_decidedly_dragging()) {
            self.changed_at = now;
        }
        let wait = self.changed_at + SETTLE_SECONDS - now;
        let has_settled = !is_moving && wait <= 0.0;
        // In software, each full picture of a large model would take a second of processor time from the checks.
        let yields = timing.is_software()
            && frame.solid.model.triangle_count() > SOFTWARE_TRIANGLES
            && !self.jobs.is_idle();
        let was_refined = last.is_some_and(|last| last.quality.is_refined);
        let is_refined = !timing.is_software() || (has_settled && (was_refined || !yields));
        if !is_refined {
            ui.request_repaint_after_secs(if wait > 0.0 {
                wait as f32 + SETTLE_MARGIN_SECONDS
            } else {
                SETTLE_SECONDS as f32
            });
        }
        let triangle_budget = if is_moving {
            timing.triangle_budget()
        } else if is_refined {
            None
        } else if yields {
            Some(YIELDING_TRIANGLES)
        } else {
            Some(SOFTWARE_TRIANGLES)
        };
        Quality {
            is_refined,
            triangle_budget,
            is_culled: true,
        }
    }
}

/// Returns whether two frames differ in nothing but their quality.
fn is_same_picture(last: &Frame, frame: &Frame) -> bool {
    let requalified = Frame {
        quality: frame.quality,
        ..last.clone()
    };
    requalified == *frame
}
