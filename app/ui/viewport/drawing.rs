//! One frame of the view: it moves the camera, composes and paints the picture, and reports clicks.

use super::{LastDrawn, PointerMode, Viewport, selection_bar, view_cube};
use crate::gpu::{FrameTiming, ModelPass};
use crate::state::{Settings, Snapshot};
use crate::theme::Palette;
use crate::ui::actions::Action;
use crate::ui::commands::Tab;
use crate::ui::panels::sidebar::Sidebar;
use crate::ui::tools::Toolbox;
use crate::ui::widgets::strip;
use crate::view::{Pin, SurfaceMap, ViewContents};
use egui::{Pos2, Rect, Sense, Ui};
use meshloupe_core::check::Kind;
use meshloupe_core::geometry::Bounds;

/// The smallest side of the view, in points.
const MIN_SIDE: f32 = 16.0;
/// A fitted camera is fitted again once the view's aspect ratio changes by this fraction.
const RESHAPE_FRACTION: f32 = 0.001;

/// What the view shows in one frame.
pub struct ViewportInputs<'a> {
    pub snapshot: &'a Snapshot,
    pub sidebar: &'a Sidebar,
    pub settings: &'a Settings,
    pub timing: &'a FrameTiming,
}

impl ViewportInputs<'_> {
    /// Returns the bounds of the parts that are not hidden, or of the whole model if all are.
    fn visible_bounds(&self) -> Bounds {
        let hidden = &self.sidebar.parts.hidden;
        let parts = self.snapshot.parts.iter().enumerate();
        let visible = parts.filter(|(index, _)| !hidden.contains(index));
        let bounds: Bounds = visible.map(|(_, part)| part.bounds).collect();
        if bounds.is_empty() {
            self.snapshot.model.bounds()
        } else {
            bounds
        }
    }
}

impl Viewport {
    /// Shows the view in all the room that is left, and returns its rectangle.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        inputs: &ViewportInputs,
        toolbox: &mut Toolbox,
        actions: &mut Vec<Action>,
    ) -> Rect {
        if let Some(layers) = &mut self.layers {
            layers.follow(inputs.snapshot, &inputs.sidebar.parts.hidden);
        }
        self.controls(ui, inputs.snapshot, toolbox, actions);
        let size = ui.available_size().max(egui::Vec2::splat(MIN_SIDE));
        let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Viewport"));
        // A tool may show two pictures side by side. The pointer acts in the one that it is over.
        let [first, second] = toolbox
            .pictures()
            .map_or([rect; 2], |pictures| pictures.frames(rect));
        let active = match response.hover_pos() {
            Some(cursor) if !first.contains(cursor) => second,
            _ => first,
        };

        self.fit_camera_if_needed(inputs, first);
        if let Some(last) = &self.last_drawn {
            self.controller.steer(&response, active, &last.contents);
        }
        let is_moving = self.controller.advance(ui.ctx());

        let mut contents = self.unmarked_contents(inputs, Palette::of(ui));
        if toolbox.ready_pictures().is_some() {
            self.overlay_cache.clear_thickness();
        } else {
            contents = self.with_findings(contents, inputs, toolbox);
            inputs.sidebar.measurements.add_to(&mut contents);
            inputs.sidebar.survey.add_to(&mut contents);
            self.pointer.hover(&response, &mut contents, active);
        }
        contents.reveal_focus();
        let last_frame = self.last_drawn.as_ref().map(|last| &last.contents.frame);
        contents.frame.quality =
            self.quality
                .choose(ui, &contents.frame, last_frame, inputs.timing, is_moving);
        let pin_heads = self.paint(ui, rect, &contents, toolbox, actions);

        let printer = &inputs.snapshot.printer;
        self.pointer
            .describe(&response, &contents, active, printer, &self.jobs);
        let is_waiting = inputs.sidebar.measurements.is_waiting();
        actions.extend(
            self.pointer
                .click(ui, &response, &contents, active, &pin_heads, is_waiting),
        );
        // The Orient and Cut tabs use the selection to choose their object.
        let offers_leaving_out = self.pointer.mode == PointerMode::Select
            && !matches!(toolbox.open, Some(Tab::Orient | Tab::Cut));
        if let Some(label) = inputs
            .sidebar
            .parts
            .selected_label()
            .filter(|_| offers_leaving_out)
        {
            selection_bar::show(ui, rect, label, actions);
        }
        self.last_drawn = Some(LastDrawn {
            contents,
            rect: first,
            pixels_per_point: ui.pixels_per_point(),
        });
        rect
    }

    /// Shows the controls of a tool's pictures, of the layers or of the section, above the view.
    fn controls(
        &self,
        ui: &mut Ui,
        snapshot: &Snapshot,
        toolbox: &Toolbox,
        actions: &mut Vec<Action>,
    ) {
        if let Some(pictures) = toolbox.pictures() {
            strip(ui, "pictures", |ui| pictures.controls(ui, actions));
        } else if let Some(layers) = &self.layers {
            strip(ui, "layers", |ui| layers.controls(ui, snapshot, actions));
        } else if let Some(section) = &self.section {
            let bounds = snapshot.model.bounds();
            strip(ui, "section", |ui| {
                section.controls(ui, bounds, &self.controller.camera, actions)
            });
        }
    }

    /// Paints the picture and the view cube. Returns where the heads of the pins are.
    fn paint(
        &self,
        ui: &mut Ui,
        rect: Rect,
        contents: &ViewContents,
        toolbox: &Toolbox,
        actions: &mut Vec<Action>,
    ) -> Vec<(Pos2, Pin)> {
        let mut pin_heads = Vec::new();
        if let Some(pictures) = toolbox.ready_pictures() {
            pictures.paint(ui, rect, contents, actions);
        } else {
            pin_heads = contents.paint(&ui.painter_at(rect), rect, 0);
            if let Some(section) = &self.section {
                section.handle(ui, contents, rect, actions);
            }
        }
        view_cube::show(ui, rect, &contents.frame.camera, actions);
        pin_heads
    }

    /// Fits the camera when that is asked for, when a fitted view changes shape, or when the model
    /// has another unit or stands another way.
    fn fit_camera_if_needed(&mut self, inputs: &ViewportInputs, rect: Rect) {
        let is_reshaped = self.is_camera_fitted()
            && self.last_drawn.as_ref().is_some_and(|last| {
                (last.rect.aspect_ratio() / rect.aspect_ratio() - 1.0).abs() > RESHAPE_FRACTION
            });
        self.controller
            .set_orthographic(inputs.settings.orthographic);
        let space = Some(inputs.snapshot.space());
        let is_another_space = self.fitted_to != space;
        self.fitted_to = space;
        let was_asked = std::mem::take(&mut self.needs_fit);
        if !(was_asked || is_another_space || is_reshaped) {
            return;
        }

        let aspect_ratio = rect.aspect_ratio().into();
        let camera = self
            .controller
            .goal()
            .framing(inputs.visible_bounds(), aspect_ratio);
        self.fitted = Some(camera);
        if is_another_space || is_reshaped {
            self.controller.jump_to(camera)
        } else {
            self.controller.fly_to(camera)
        }
        if is_another_space {
            // These hold positions, which mean nothing in the new space.
            self.focus = None;
            self.section = None;
            self.layers = None;
            self.pointer.mode = PointerMode::Select;
        }
    }

    /// Returns the model in its surroundings, with no finding marked on it.
    fn unmarked_contents(
        &mut self,
        inputs: &ViewportInputs,
        palette: &'static Palette,
    ) -> ViewContents {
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
        let bounds = sidebar
            .parts
            .plate_bounds()
            .unwrap_or(snapshot.model.bounds());
        self.overlay_cache
            .add_surroundings(&mut contents, settings, snapshot, bounds);
        contents.focus = self
            .focus
            .clone()
            .or_else(|| sidebar.navigator.focus(snapshot.report.as_ref()?))
            .filter(|_| !self.hides_marks);
        contents
    }

    /// Adds the surface map, the section or the layer, and the marks of the findings and the tools.
    fn with_findings(
        &mut self,
        mut contents: ViewContents,
        inputs: &ViewportInputs,
        toolbox: &mut Toolbox,
    ) -> ViewContents {
        let Snapshot {
            printer, report, ..
        } = inputs.snapshot;
        let is_colored_by_tool = toolbox.tools.iter().any(|tool| tool.colors_surface());
        let surface = if is_colored_by_tool {
            SurfaceMap::Plain
        } else {
            self.surface
        };
        if surface == SurfaceMap::Thickness {
            self.overlay_cache
                .add_thickness(&mut contents, printer.min_wall_mm);
        } else {
            self.overlay_cache.clear_thickness();
        }
        // These kinds would hide the colours of a map.
        let unmarked: &[Kind] = match surface {
            SurfaceMap::Plain if is_colored_by_tool => &[Kind::Unsupported],
            SurfaceMap::Plain => &[],
            SurfaceMap::Thickness => &[Kind::ThinWalls, Kind::Unsupported],
            SurfaceMap::Overhang => {
                contents.show_overhangs(printer);
                &[Kind::Overhangs, Kind::Unsupported]
            }
        };
        if let Some(section) = &self.section {
            section.apply(&mut contents);
        }
        if let Some(layers) = &self.layers {
            // The layer shows its own findings.
            layers.apply(&mut contents);
            return contents;
        }
        let open = inputs.sidebar.navigator.open;
        let markers = report.as_ref().map(|report| {
            self.overlay_cache
                .markers(&contents, report, open, unmarked)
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
}
