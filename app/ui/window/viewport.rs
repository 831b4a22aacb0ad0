//! The middle of the window: it composes the view, moves the camera, and says what was clicked.

use super::toolbox::Toolbox;
use crate::gpu::{Camera, Cut, Frame, FrameTiming, ModelPass, Quality, ViewAngle};
use crate::state::{Settings, Snapshot};
use crate::support::JobMonitor;
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::outputs::OutputContent;
use crate::ui::panels::sidebar::Sidebar;
use crate::ui::viewport::camera_controller::CameraController;
use crate::ui::viewport::layer_view::LayerView;
use crate::ui::viewport::overlay_cache::OverlayCache;
use crate::ui::viewport::pointer::{Pointer, PointerMode};
use crate::ui::viewport::section_plane::SectionPlane;
use crate::ui::viewport::view_cube;
use crate::ui::widgets::strip;
use crate::view::{Focus, LayerScale, SurfaceMap, ViewContents};
use egui::{Rect, Sense, Ui};
use glam::DQuat;
use meshloupe_core::base::{Unit, Up};
use meshloupe_core::check::Kind;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::slice::Plane;

/// A picture that has not changed for this long is drawn again at its best.
const SETTLE_SECONDS: f64 = 0.25;
/// Software draws no more than this until then.
const SOFTWARE_TRIANGLES: usize = 400_000;
/// And no more than this of a larger model, while jobs need the processor.
const YIELDING_TRIANGLES: usize = 100_000;

/// What the view shows in one frame.
pub struct ViewportInputs<'a> {
    pub snapshot: &'a Snapshot,
    pub sidebar: &'a Sidebar,

    pub settings: &'a Settings,
    pub timing: &'a FrameTiming,
}

pub struct Viewport {
    /// A place that no finding lists, such as a closed seam.
    pub focus: Option<Focus>,
    pub hides_marks: bool,
    controller: CameraController,
    pub pointer: Pointer,
    surface: SurfaceMap,
    section: Option<SectionPlane>,
    layers: Option<LayerView>,
    overlay_cache: OverlayCache,
    /// As last drawn: the contents, one picture's rectangle, and the pixels in a point.
    shown: Option<(ViewContents, Rect, f32)>,
    changed_at: f64,
    /// The unit and the axes that the camera was fitted to.
    fitted_to: Option<((Unit, Up), DQuat)>,
    needs_fit: bool,
    /// The camera that the last fit gave. Until it is moved, it keeps fitting as the view changes shape.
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
            shown: None,
            changed_at: 0.0,
            fitted_to: None,
            needs_fit: false,
            fitted: None,
            jobs: jobs.clone(),
        }
    }

    pub fn contents(&self) -> Option<&ViewContents> {
        self.shown.as_ref().map(|shown| &shown.0)
    }

    /// The view as it was last drawn, at its best.
    pub fn screenshot(&self) -> Option<OutputContent> {
        let (mut contents, rect, scale) = self.shown.clone()?;
        contents.frame.quality = Quality::BEST;
        let size = [rect.width(), rect.height()].map(|side| (side * scale).max(1.0) as u32);
        Some(OutputContent::Screenshot {
            contents: Box::new(contents),
            size,
            scale,
        })
    }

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

    /// Overhangs face down, so their map is seen from below.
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

    /// Takes that view's pitch, unless the camera is on its side of the bed already.
    fn tilt_to(&mut self, angle: ViewAngle) {
        let camera = self.controller.goal();
        let pitch = camera.seen_from(angle).pitch;
        if pitch * camera.pitch <= 0.0 {
            self.needs_fit = self.fitted == Some(camera);
            self.controller.fly_to(Camera { pitch, ..camera });
        }
    }

    pub fn shows_layers(&self) -> bool {
        self.layers.is_some()
    }

    /// It opens at the place that the user is at, or else at half height.
    pub fn toggle_layers(&mut self, z_mm: f64) {
        if self.layers.take().is_none() {
            self.show_layer(z_mm);
            self.tilt_to(ViewAngle::Above);
        }
    }

    pub fn show_layer(&mut self, z_mm: f64) {
        self.layers
            .get_or_insert_with(|| LayerView::new(&self.jobs, z_mm))
            .z_mm = z_mm;
        self.section = None;
        self.surface = SurfaceMap::Plain;
    }

    pub fn step_layers(&mut self, scale: LayerScale, step: isize) {
        if let Some(layers) = &mut self.layers {
            layers.step(scale, step);
        }
    }

    pub fn fit_soon(&mut self) {
        self.needs_fit = true;
    }

    /// Returns whether there was one.
    pub fn put_tool_away(&mut self) -> bool {
        std::mem::take(&mut self.pointer.mode) != PointerMode::Select || self.focus.take().is_some()
    }

    pub fn go_to(&mut self, focus: &Focus) {
        if let Some((contents, rect, _)) = &mut self.shown {
            if let Some(layers) = &self.layers {
                // The view may have opened since the last frame.
                contents.frame.cut = Some(Cut {
                    plane: Plane {
                        axis: 2,
                        position_mm: layers.z_mm,
                    },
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

    pub fn turn_camera(&mut self, turn: impl FnOnce(Camera) -> Camera) {
        self.needs_fit = self.fitted == Some(self.controller.goal());
        self.controller.fly_to(turn(self.controller.goal()));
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

    pub fn finish_laying_flat(&mut self) {
        self.pointer.mode = PointerMode::Select;
        self.surface = SurfaceMap::Overhang;
    }

    pub fn toggle_section(&mut self) {
        self.layers = None;
        let frame = self
            .contents()
            .filter(|_| self.section.is_none())
            .map(|contents| &contents.frame);
        self.section = frame
            .map(|frame| SectionPlane::new(&self.jobs, frame.solid.model.bounds(), &frame.camera));
    }

    pub fn set_cut(&mut self, cut: Cut) {
        if let Some(section) = &mut self.section {
            section.cut = cut;
        }
    }

    /// Returns its rectangle.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        inputs: &ViewportInputs,
        toolbox: &mut Toolbox,
        actions: &mut Vec<Action>,
    ) -> Rect {
        if let Some(pictures) = toolbox.pictures() {
            strip(ui, "pictures", |ui| pictures.controls(ui, actions));
        } else if let Some(layers) = &self.layers {
            strip(ui, "layers", |ui| {
                layers.controls(ui, inputs.snapshot, actions)
            });
        } else if let Some(section) = &self.section {
            strip(ui, "section", |ui| {
                section.controls(
                    ui,
                    inputs.snapshot.model.bounds(),
                    &self.controller.camera,
                    actions,
                )
            });
        }
        let (rect, response) = ui.allocate_exact_size(
            ui.available_size().max(egui::Vec2::splat(16.0)),
            Sense::click_and_drag(),
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Viewport"));
        let frames = toolbox
            .pictures()
            .map_or([rect; 2], |pictures| pictures.frames(rect));
        let active = frames[usize::from(
            response
                .hover_pos()
                .is_some_and(|cursor| !frames[0].contains(cursor)),
        )];

        self.aim(inputs, frames[0]);
        if let Some((contents, ..)) = &self.shown {
            self.controller.steer(&response, active, contents);
        }
        let is_moving = self.controller.advance(ui.ctx());
        let is_replaced = toolbox
            .pictures()
            .is_some_and(|pictures| pictures.is_ready());
        let mut contents = self.setting(inputs, Palette::of(ui));
        if is_replaced {
            self.overlay_cache.add_thickness(&mut contents, None);
        } else {
            contents = self.with_findings(contents, inputs, toolbox);
            inputs.sidebar.measurements.add_to(&mut contents);
            self.pointer.hover(&response, &mut contents, active);
        }
        contents.reveal_focus();
        contents.frame.quality = self.quality(ui, &contents.frame, inputs.timing, is_moving);
        let mut heads = Vec::new();
        if let Some(pictures) = toolbox.pictures().filter(|_| is_replaced) {
            pictures.paint(ui, rect, &contents, actions);
        } else {
            heads = contents.paint(&ui.painter_at(rect), rect, 0);
            if let Some(section) = &self.section {
                section.handle(ui, &contents, rect, actions);
            }
        }
        view_cube::show(ui, rect, &contents.frame.camera, actions);
        self.pointer.describe(
            &response,
            &contents,
            active,
            &inputs.snapshot.printer,
            &self.jobs,
        );
        actions.extend(self.pointer.click(
            ui,
            &response,
            (&contents, active),
            &heads,
            inputs.sidebar.measurements.is_waiting(),
        ));
        self.shown = Some((contents, frames[0], ui.pixels_per_point()));
        rect
    }

    /// Fits the camera when that is asked for, or when the model has another unit or stands another way.
    fn aim(&mut self, inputs: &ViewportInputs, rect: Rect) {
        let (snapshot, hidden) = (inputs.snapshot, &inputs.sidebar.parts.hidden);
        let was_fitted = self.fitted == Some(self.controller.goal());
        self.controller
            .set_orthographic(inputs.settings.orthographic);
        let is_another_space = self.fitted_to.replace(snapshot.space()) != self.fitted_to;
        let is_reshaped = was_fitted
            && self.shown.as_ref().is_some_and(|shown| {
                (shown.1.aspect_ratio() / rect.aspect_ratio() - 1.0).abs() > 0.001
            });
        if !(std::mem::take(&mut self.needs_fit) || is_another_space || is_reshaped) {
            return;
        }
        let shown = snapshot
            .parts
            .iter()
            .enumerate()
            .filter(|(index, _)| !hidden.contains(index));
        let bounds = Some(shown.map(|(_, part)| part.bounds).collect::<Bounds>())
            .filter(|bounds| !bounds.is_empty())
            .unwrap_or(snapshot.model.bounds());
        let camera = *self.fitted.insert(
            self.controller
                .goal()
                .framing(bounds, rect.aspect_ratio().into()),
        );
        if is_another_space || is_reshaped {
            self.controller.jump_to(camera)
        } else {
            self.controller.fly_to(camera)
        }
        if is_another_space {
            self.focus = None;
            self.section = None;
            self.layers = None;
            self.pointer.mode = PointerMode::Select;
        }
    }

    /// The model in its surroundings, with nothing marked on it.
    fn setting(&mut self, inputs: &ViewportInputs, palette: &'static Palette) -> ViewContents {
        let ViewportInputs {
            snapshot,
            sidebar,
            settings,
            ..
        } = *inputs;
        let model_pass = ModelPass {
            hidden: sidebar.parts.hidden.clone(),
            selected: sidebar.parts.selected,
            is_airtight: snapshot.is_airtight(),
            ..ModelPass::new(snapshot.model.clone(), snapshot.meshes.clone())
        };
        let mut contents = ViewContents::new(model_pass, self.controller.camera, palette);
        self.overlay_cache
            .add_surroundings(&mut contents, settings, snapshot);
        contents.focus = self
            .focus
            .clone()
            .or_else(|| sidebar.navigator.focus(snapshot.report.as_ref()?))
            .filter(|_| !self.hides_marks);
        contents
    }

    fn with_findings(
        &mut self,
        mut contents: ViewContents,
        inputs: &ViewportInputs,
        toolbox: &mut Toolbox,
    ) -> ViewContents {
        let Snapshot {
            printer, report, ..
        } = inputs.snapshot;
        let surface = if toolbox.tools.iter().any(|tool| tool.colors_surface()) {
            SurfaceMap::Plain
        } else {
            self.surface
        };
        self.overlay_cache.add_thickness(
            &mut contents,
            (surface == SurfaceMap::Thickness).then_some(printer.min_wall_mm),
        );
        let shown_by_map = match surface {
            SurfaceMap::Plain => None,
            SurfaceMap::Thickness => Some(Kind::ThinWalls),
            SurfaceMap::Overhang => {
                contents.show_overhangs(printer);
                Some(Kind::Overhangs)
            }
        };
        if let Some(section) = &self.section {
            section.apply(&mut contents);
        }
        if let Some(layers) = &self.layers {
            // The layer shows its own findings.
            layers.apply(&mut contents, inputs.snapshot);
            return contents;
        }
        let open = inputs.sidebar.navigator.open;
        let markers = report.as_ref().map(|report| {
            self.overlay_cache
                .markers(&contents, report, open, shown_by_map)
        });
        let mut markers = markers.unwrap_or_default();
        for tool in &mut toolbox.tools {
            tool.decorate(&mut contents, &mut markers);
        }
        if self.hides_marks {
            contents
        } else {
            contents.with_markers(&markers)
        }
    }

    fn quality(
        &mut self,
        ui: &Ui,
        frame: &Frame,
        timing: &FrameTiming,
        is_moving: bool,
    ) -> Quality {
        let now = ui.input(|input| input.time);
        if self.contents().is_none_or(|last| {
            Frame {
                quality: frame.quality,
                ..last.frame.clone()
            } != *frame
        }) || ui.input(|input| input.pointer.is_decidedly_dragging())
        {
            self.changed_at = now;
        }
        let wait = self.changed_at + SETTLE_SECONDS - now;
        // In software, each picture of a large model would take a second from the checks.
        let yields = timing.is_software()
            && frame.solid.model.triangle_count() > SOFTWARE_TRIANGLES
            && !self.jobs.is_idle();
        let was_refined = self
            .contents()
            .is_some_and(|last| last.frame.quality.is_refined);
        let is_refined =
            !timing.is_software() || (!is_moving && wait <= 0.0 && (was_refined || !yields));
        if !is_refined {
            ui.request_repaint_after_secs(if wait > 0.0 {
                wait as f32 + 0.03
            } else {
                SETTLE_SECONDS as f32
            });
        }
        let waiting_budget = if yields {
            YIELDING_TRIANGLES
        } else {
            SOFTWARE_TRIANGLES
        };
        let triangle_budget = if is_moving {
            timing.triangle_budget()
        } else {
            (!is_refined).then_some(waiting_budget)
        };
        Quality {
            is_refined,
            triangle_budget,
            culled: true,
        }
    }
}
