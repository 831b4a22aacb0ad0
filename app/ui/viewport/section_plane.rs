//! A plane that is dragged through the part.

use crate::gpu::{Camera, Cut, ModelPass, Overlay};
use crate::support::{ByIdentity, Job, JobMonitor};
use crate::ui::actions::Action;
use crate::ui::icons;
use crate::ui::widgets::{icon_button, plane_handle};
use crate::view::{ViewContents, overlays};
use egui::{Rect, Ui};
use meshloupe_core::base::readable;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::slice::Plane;

/// The faces that close the model where the plane cuts it.
type Caps = Vec<ByIdentity<Overlay>>;

pub struct SectionPlane {
    pub cut: Cut,
    caps: Job<(ModelPass, Plane), (Plane, Caps)>,
}

/// Returns a cut through the middle, which takes away the half that is towards the camera.
fn cut_along(axis: usize, bounds: Bounds, camera: &Camera) -> Cut {
    Cut {
        plane: Plane {
            axis,
            position_mm: bounds.centre()[axis],
        },
        keeps_high_side: camera.axes().z_axis[axis] < 0.0,
    }
}

impl SectionPlane {
    /// Returns a plane that is square to the axis that the camera looks along most.
    pub fn new(jobs: &JobMonitor, bounds: Bounds, camera: &Camera) -> Self {
        // The job ignores its `Task`, and so is never cancelled. Otherwise a steady drag would show nothing until it
        // stops.
        let caps = Job::new(jobs, "Cutting", |(shown, plane), _| {
            Ok((*plane, overlays::section(shown, *plane)?))
        });
        Self {
            cut: cut_along(camera.axes().z_axis.abs().max_position(), bounds, camera),
            caps,
        }
    }

    /// Asks for caps at the present plane, and cuts the view at the plane of the latest caps, so that the two always
    /// agree.
    pub fn apply(&self, contents: &mut ViewContents) {
        self.caps.want((
            ModelPass {
                selected: None,
                is_airtight: false,
                ..contents.frame.solid.clone()
            },
            self.cut.plane,
        ));
        if let Some((plane, caps)) = self.caps.latest() {
            contents.frame.cut = Some(Cut {
                plane,
                keeps_high_side: self.cut.keeps_high_side,
            });
            contents.frame.overlays.extend(caps);
        }
    }

    pub fn controls(
        &self,
        ui: &mut Ui,
        bounds: Bounds,
        camera: &Camera,
        actions: &mut Vec<Action>,
    ) {
        let mut cut = self.cut;
        for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
            let button = ui.selectable_label(self.cut.plane.axis == axis, name);
            let tooltip = format!("Cut square to {name}");
            if button.on_hover_text(tooltip).clicked() {
                cut = cut_along(axis, bounds, camera);
            }
        }
        let name = "Keep the other side";
        if icon_button(ui, icons::ARROWS_LEFT_RIGHT, name, name).clicked() {
            cut.keeps_high_side = !cut.keeps_high_side;
        }
        let Plane { axis, position_mm } = &mut cut.plane;
        ui.spacing_mut().slider_width = (ui.available_width() - 100.0).clamp(40.0, 360.0);
        let slider = egui::Slider::new(position_mm, bounds.min[*axis]..=bounds.max[*axis])
            .suffix(" mm")
            .custom_formatter(|mm, _| readable::significant(mm, 4).replace(',', ""));
        ui.name_inputs("Section position", |ui| {
            ui.add(slider.clamping(egui::SliderClamping::Edits))
        });
        if cut != self.cut {
            actions.push(Action::SetCut(cut));
        }
    }

    /// Shows the plane's outline, and a handle on it to drag.
    pub fn handle(&self, ui: &Ui, contents: &ViewContents, rect: Rect, actions: &mut Vec<Action>) {
        let bounds = contents.frame.solid.model.bounds();
        let Plane { axis, position_mm } = self.cut.plane;
        let moved_mm = plane_handle(ui, "Section handle", self.cut.plane, bounds, contents, rect);
        if moved_mm != 0.0 {
            let position_mm = (position_mm + moved_mm).clamp(bounds.min[axis], bounds.max[axis]);
            actions.push(Action::SetCut(Cut {
                plane: Plane { axis, position_mm },
                ..self.cut
            }));
        }
    }
}
