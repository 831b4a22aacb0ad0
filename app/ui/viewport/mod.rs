//! The 3D view in the middle of the window.
//!
//! This file holds the view's state and the commands that change it. `drawing.rs` composes each
//! frame from the other modules here.

mod camera_controller;
mod drawing;
mod layer_marks;
mod layer_view;
mod overlay_cache;
mod pointer;
mod quality;
mod section_plane;
mod selection_bar;
mod view_cube;

pub use drawing::ViewportInputs;
pub use pointer::PointerMode;

use crate::gpu::{Camera, Cut, Quality, ViewAngle};
use crate::state::ModelSpace;
use crate::support::JobMonitor;
use crate::ui::commands::Command;
use crate::ui::outputs::OutputContent;
use crate::view::{Focus, SurfaceMap, ViewContents};
use camera_controller::CameraController;
use egui::Rect;
use glam::DVec3;
use layer_view::LayerView;
use meshloupe_core::slice::Plane;
use overlay_cache::OverlayCache;
use pointer::Pointer;
use quality::QualityGovernor;
use section_plane::SectionPlane;

/// The view as it was last drawn.
#[derive(Clone)]
struct LastDrawn {
    contents: ViewContents,
    /// The rectangle of the picture, or of the first one where a tool shows two.
    rect: Rect,
    pixels_per_point: f32,
}

pub struct Viewport {
    /// The place that the user went to, if it is one that no finding lists, such as a closed seam.
    pub focus: Option<Focus>,
    pub hides_marks: bool,
    controller: CameraController,
    pub pointer: Pointer,
    surface: SurfaceMap,
    section: Option<SectionPlane>,
    layers: Option<LayerView>,
    overlay_cache: OverlayCache,
    quality: QualityGovernor,
    last_drawn: Option<LastDrawn>,
    /// The unit, up axis and turn of the model that the camera was fitted to.
    fitted_to: Option<ModelSpace>,
    needs_fit: bool,
    /// The camera that the last fit gave. Until the user moves it, it is fitted again whenever the
    /// view changes shape.
    fitted: Option<Camera>,
    jobs: JobMonitor,
}

impl Viewport {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            focus: None,
            hides_marks: false,
            controller: CameraController::default(),
            pointer: Pointer::default(),
            surface: SurfaceMap::Plain,
            section: None,
            layers: None,
            overlay_cache: OverlayCache::new(jobs),
            quality: QualityGovernor::new(jobs),
            last_drawn: None,
            fitted_to: None,
            needs_fit: false,
            fitted: None,
            jobs: jobs.clone(),
        }
    }

    /// Returns what was last drawn.
    pub fn contents(&self) -> Option<&ViewContents> {
        self.last_drawn.as_ref().map(|last| &last.contents)
    }

    /// Returns the view as it was last drawn, to be saved at the best quality.
    pub fn screenshot(&self) -> Option<OutputContent> {
        let LastDrawn {
            mut contents,
            rect,
            pixels_per_point: scale,
        } = self.last_drawn.clone()?;
        contents.frame.quality = Quality::BEST;
        let size = [rect.width(), rect.height()].map(|side| (side * scale).max(1.0) as u32);
        Some(OutputContent::Screenshot {
            contents: Box::new(contents),
            size,
            scale,
        })
    }

    /// Returns the view's commands that are toggles, and whether each is on.
    pub fn switches(&self) -> [(Command, bool); 8] {
        [
            (Command::Marks, !self.hides_marks),
            (
                Command::Part,
                self.layers.is_none() && self.surface == SurfaceMap::Plain,
            ),
            (Command::Layers, self.layers.is_some()),
            (Command::Section, self.section.is_some()),
            (Command::Measure, self.pointer.mode == PointerMode::Measure),
            (Command::LayFlat, self.pointer.mode == PointerMode::LayFlat),
            (Command::Thickness, self.surface == SurfaceMap::Thickness),
            (Command::Overhangs, self.surface == SurfaceMap::Overhang),
        ]
    }

    /// Switches a map of the surface on or off. Overhangs face down, so the camera tilts to see their map from below.
    pub fn toggle_surface(&mut self, surface: SurfaceMap) {
        let was_overhangs = self.surface == SurfaceMap::Overhang;
        self.surface = if self.surface == surface {
            SurfaceMap::Plain
        } else {
            surface
        };
        self.layers = None;
        if self.surface == SurfaceMap::Overhang {
            self.tilt_to(ViewAngle::Below);
        } else if was_overhangs {
            self.tilt_to(ViewAngle::Iso);
        }
    }

    /// Tilts the camera to the pitch of `angle`, unless it already looks from the same side of the bed.
    fn tilt_to(&mut self, angle: ViewAngle) {
        let camera = self.controller.goal();
        let pitch = camera.seen_from(angle).pitch;
        if pitch * camera.pitch <= 0.0 {
            self.turn_camera(|camera| Camera { pitch, ..camera });
        }
    }

    /// Tilts the camera until it looks down steeply enough to tell a layer's lines apart.
    fn look_down(&mut self) {
        let camera = self.controller.goal();
        let pitch = camera.seen_from(ViewAngle::Above).pitch;
        if camera.pitch < pitch {
            self.turn_camera(|camera| Camera { pitch, ..camera });
        }
    }

    /// Returns whether the camera is still where the last fit put it, or on its way there.
    fn is_camera_fitted(&self) -> bool {
        self.fitted == Some(self.controller.goal())
    }

    pub fn shows_layers(&self) -> bool {
        self.layers.is_some()
    }

    /// Opens the Layers view at this height, or closes it.
    pub fn toggle_layers(&mut self, z_mm: f64) {
        if self.layers.take().is_none() {
            self.show_layer(z_mm);
            self.look_down();
        }
    }

    pub fn show_layer(&mut self, z_mm: f64) {
        self.layers
            .get_or_insert_with(|| LayerView::new(&self.jobs, z_mm))
            .z_mm = z_mm;
        self.section = None;
        self.surface = SurfaceMap::Plain;
    }

    pub fn step_layers(&mut self, step: isize) {
        if let Some(layers) = &mut self.layers {
            layers.step(step);
        }
    }

    /// Has the next frame fit the camera to the visible parts.
    pub fn fit_soon(&mut self) {
        self.needs_fit = true;
    }

    /// Ends measuring or laying flat, or else leaves the place in focus. Returns whether there was
    /// anything to end or leave.
    pub fn put_tool_away(&mut self) -> bool {
        std::mem::take(&mut self.pointer.mode) != PointerMode::Select || self.focus.take().is_some()
    }

    /// Flies to a place, and marks it.
    pub fn go_to(&mut self, focus: &Focus) {
        if let Some(LastDrawn { contents, rect, .. }) = &mut self.last_drawn {
            if let Some(layers) = &self.layers {
                // The Layers view may have opened since the last frame.
                let plane = Plane {
                    axis: 2,
                    position_mm: layers.z_mm,
                };
                contents.frame.cut = Some(Cut {
                    plane,
                    keeps_high_side: false,
                });
            }
            self.controller
                .fly_to(contents.camera_for(focus, rect.aspect_ratio().into()));
        }
        self.focus = Some(focus.clone());
        self.hides_marks = false;
        self.jobs.wake();
    }

    /// Flies to the camera that `turn` gives. A view that was fitted is fitted again from there.
    pub fn turn_camera(&mut self, turn: impl FnOnce(Camera) -> Camera) {
        self.needs_fit = self.is_camera_fitted();
        self.controller.fly_to(turn(self.controller.goal()));
    }

    /// Puts the eye in this direction from the part.
    pub fn look_from(&mut self, direction: DVec3) {
        self.turn_camera(|camera| camera.facing(direction));
    }

    pub fn show_part(&mut self) {
        self.toggle_surface(SurfaceMap::Plain);
    }

    pub fn toggle_pointer(&mut self, mode: PointerMode) {
        self.pointer.mode = if self.pointer.mode == mode {
            PointerMode::Select
        } else {
            mode
        };
    }

    /// Ends laying flat, and shows the overhangs of the new pose.
    pub fn finish_laying_flat(&mut self) {
        self.pointer.mode = PointerMode::Select;
        self.surface = SurfaceMap::Overhang;
    }

    pub fn toggle_section(&mut self) {
        self.layers = None;
        if self.section.take().is_none()
            && let Some(last) = &self.last_drawn
        {
            let frame = &last.contents.frame;
            let bounds = frame.solid.model.bounds();
            self.section = Some(SectionPlane::new(&self.jobs, bounds, &frame.camera));
        }
    }

    pub fn set_cut(&mut self, cut: Cut) {
        if let Some(section) = &mut self.section {
            section.cut = cut;
        }
    }
}
