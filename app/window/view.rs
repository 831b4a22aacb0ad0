//! The middle of the window: it sets the stage, moves the camera, and says what was clicked.

use super::dressing::Dressing;
use super::sidebar::{Sidebar, Tabs};
use super::toolbar::strip;
use crate::actions::{Command, Tab};
use crate::document::Snapshot;
use crate::jobs::Background;
use crate::portrait::Surface;
use crate::render::{Camera, Frame, Layer, Quality};
use crate::settings::Settings;
use crate::theme::Palette;
use crate::tools::changes::Compared;
use crate::tools::measure::{self, Measure};
use crate::tools::section::SectionTool;
use crate::viewport::{Focus, Legend, Pace, Pin, Rig, Stage};
use egui::{Pos2, Rect, Response, Sense, Ui};
use glam::{DAffine3, DVec3};
use meshloupe_core::Bounds;
use meshloupe_core::check::Kind;

/// A picture that has not changed for this long is drawn again at its best.
const SETTLE_SECONDS: f64 = 0.25;

/// What the view shows in one frame.
pub struct Scene<'a> {
    pub snapshot: &'a Snapshot,
    pub sidebar: &'a Sidebar,
    pub compared: Option<&'a Compared>,
    pub settings: &'a Settings,
    pub pace: &'a Pace,
}

/// What a click meant.
pub enum Pointing {
    Pin(Pin),
    Part(Option<usize>),
    /// The normal of a face to lay the part on.
    Face(DVec3),
}

#[derive(Default)]
enum Cursor {
    #[default]
    Select,
    Measure(Measure),
    LayFlat,
}

pub struct View {
    /// A place that no finding lists, such as a closed seam.
    pub focus: Option<Focus>,
    pub under_cursor: Option<String>,
    rig: Rig,
    cursor: Cursor,
    surface: Surface,
    section: Option<SectionTool>,
    dressing: Dressing,
    /// As last drawn: the stage, one picture's rectangle, and the pixels in a point.
    shown: Option<(Stage, Rect, f32)>,
    changed_at: f64,
    /// The unit and the axes that the camera was fitted to.
    fitted_to: Option<DAffine3>,
    needs_fit: bool,
    /// The camera that the last fit gave. Until it is moved, it keeps fitting as the view changes shape.
    fitted: Option<Camera>,
    background: Background,
}

impl View {
    pub fn new(background: &Background) -> Self {
        Self {
            focus: None,
            under_cursor: None,
            rig: Rig::default(),
            cursor: Cursor::default(),
            surface: Surface::Plain,
            section: None,
            dressing: Dressing::new(background),
            shown: None,
            changed_at: 0.0,
            fitted_to: None,
            needs_fit: false,
            fitted: None,
            background: background.clone(),
        }
    }

    pub fn stage(&self) -> Option<&Stage> {
        self.shown.as_ref().map(|shown| &shown.0)
    }

    pub fn size_in_pixels(&self) -> ([u32; 2], f32) {
        self.shown.as_ref().map_or(([1; 2], 1.0), |(_, rect, scale)| {
            ([rect.width(), rect.height()].map(|side| (side * scale).max(1.0) as u32), *scale)
        })
    }

    pub fn switches(&self) -> [(Command, bool); 5] {
        [
            (Command::Section, self.section.is_some()),
            (Command::Measure, matches!(self.cursor, Cursor::Measure(_))),
            (Command::LayFlat, matches!(self.cursor, Cursor::LayFlat)),
            (Command::Thickness, self.surface == Surface::Thickness),
            (Command::Overhangs, self.surface == Surface::Overhang),
        ]
    }

    pub fn toggle_surface(&mut self, surface: Surface) {
        self.surface = if self.surface == surface { Surface::Plain } else { surface };
    }

    pub fn fit_soon(&mut self) {
        self.needs_fit = true;
    }

    /// Returns whether there was one.
    pub fn put_tool_away(&mut self) -> bool {
        !matches!(std::mem::take(&mut self.cursor), Cursor::Select) || self.focus.take().is_some()
    }

    pub fn go_to(&mut self, focus: &Focus) {
        if let Some((stage, rect, _)) = &self.shown {
            self.rig.fly_to(stage.camera_for(focus, rect.aspect_ratio().into()));
        }
        self.focus = Some(focus.clone());
        self.background.wake();
    }

    pub fn run(&mut self, command: Command) {
        match command {
            Command::Fit => self.needs_fit = true,
            Command::Look(view) => {
                self.needs_fit = self.fitted == Some(self.rig.goal());
                self.rig.fly_to(self.rig.goal().seen_from(view));
            }
            Command::Measure => {
                self.cursor = if matches!(self.cursor, Cursor::Measure(_)) {
                    Cursor::Select
                } else {
                    Cursor::Measure(Measure::default())
                }
            }
            Command::LayFlat => {
                self.cursor =
                    if matches!(self.cursor, Cursor::LayFlat) { Cursor::Select } else { Cursor::LayFlat }
            }
            Command::Section => {
                let stage = self.stage().filter(|_| self.section.is_none());
                self.section = stage.map(|stage| {
                    SectionTool::new(&self.background, stage.frame.solid.model.bounds, &stage.frame.camera)
                });
            }
            _ => {}
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, tabs: &mut Tabs) -> (Rect, Option<Pointing>) {
        let (model, is_welding) = (&scene.snapshot.model, tabs.open == Some(Tab::Weld));
        if is_welding {
            strip(ui, "arrangement", |ui| tabs.weld.arrangement_controls(ui));
        } else if let Some(section) = &mut self.section {
            strip(ui, "section", |ui| section.controls(ui, model.bounds, &self.rig.camera));
        }
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size().max(egui::Vec2::splat(16.0)), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Viewport"));
        let is_split = is_welding && tabs.weld.has_pictures();
        let frames = if is_welding { tabs.weld.frames(rect) } else { [rect; 2] };
        let active =
            frames[usize::from(response.hover_pos().is_some_and(|cursor| !frames[0].contains(cursor)))];

        self.aim(scene, frames[0]);
        if let Some((stage, ..)) = &self.shown {
            self.rig.steer(&response, active, stage);
        }
        let is_moving = self.rig.advance(ui.ctx());
        let mut stage = self.set_stage(scene, Palette::of(ui), tabs, is_split);
        stage.frame.quality = self.quality(ui, &stage.frame, scene.pace, is_moving);
        let mut heads = Vec::new();
        if is_split {
            tabs.weld.paint(ui, rect, &stage);
        } else {
            heads = stage.paint(&ui.painter_at(rect), rect, 0);
            self.section.iter_mut().for_each(|section| section.handle(ui, &stage, rect));
        }
        let pointing = self.point(ui, &response, (&stage, active), &heads, scene.settings);
        self.shown = Some((stage, frames[0], ui.pixels_per_point()));
        (rect, pointing)
    }

    /// Fits the camera when that is asked for, or when the model has another unit or stands another way.
    fn aim(&mut self, scene: &Scene, rect: Rect) {
        let (snapshot, hidden) = (scene.snapshot, &scene.sidebar.objects.hidden);
        let was_fitted = self.fitted == Some(self.rig.goal());
        self.rig.set_orthographic(scene.settings.orthographic);
        let reading = snapshot.model.options.to_world(&snapshot.model.scene);
        let is_another_space = self.fitted_to.replace(reading) != Some(reading);
        let is_reshaped = was_fitted
            && self
                .shown
                .as_ref()
                .is_some_and(|shown| (shown.1.aspect_ratio() / rect.aspect_ratio() - 1.0).abs() > 0.001);
        if !(std::mem::take(&mut self.needs_fit) || is_another_space || is_reshaped) {
            return;
        }
        let shown = snapshot.parts.iter().enumerate().filter(|(index, _)| !hidden.contains(index));
        let bounds = Some(shown.map(|(_, part)| part.bounds).collect::<Bounds>())
            .filter(|bounds| !bounds.is_empty())
            .unwrap_or(snapshot.model.bounds);
        let camera = *self.fitted.insert(self.rig.goal().framing(bounds, rect.aspect_ratio().into()));
        if is_another_space || is_reshaped {
            self.rig.jump_to(camera)
        } else {
            self.rig.fly_to(camera)
        }
        if is_another_space {
            (self.focus, self.section, self.cursor) = (None, None, Cursor::Select);
        }
    }

    fn set_stage(&mut self, scene: &Scene, palette: &'static Palette, tabs: &Tabs, is_bare: bool) -> Stage {
        let Scene { snapshot, sidebar, compared, settings, .. } = *scene;
        let (hidden, selected) = (sidebar.objects.hidden.clone(), sidebar.objects.selected);
        let layer = Layer {
            hidden,
            selected,
            is_airtight: snapshot.is_airtight(),
            ..Layer::new(snapshot.model.clone(), snapshot.drawing.clone())
        };
        let mut stage = Stage::new(layer, self.rig.camera, palette);
        self.dressing.add_scenery(&mut stage, settings);
        stage.focus =
            self.focus.clone().or_else(|| sidebar.tour.focus(snapshot.report.as_ref()?, &settings.printer));
        let deviation = compared.filter(|_| tabs.open == Some(Tab::Changes));
        let surface = if is_bare || deviation.is_some() { Surface::Plain } else { self.surface };
        self.dressing.add_thickness(
            &mut stage,
            (surface == Surface::Thickness).then_some(settings.printer.min_wall_mm),
        );
        if is_bare {
            return stage;
        }
        if surface == Surface::Overhang {
            stage.frame.overhang_degrees = Some(settings.printer.overhang_degrees);
            stage.legend = Some(Legend::of_overhangs(settings.printer.overhang_degrees, palette));
        }
        deviation.inspect(|compared| tabs.changes.apply(&mut stage, compared));
        self.section.iter().for_each(|section| section.apply(&mut stage));
        let replaced = [None, Some(Kind::ThinWalls), Some(Kind::Overhangs)][surface as usize];
        match &snapshot.report {
            Some(report) => {
                let mut marks = self.dressing.marks(
                    &stage,
                    report,
                    sidebar.tour.open,
                    replaced,
                    compared.map(|compared| &compared.comparison),
                );
                // They would cover the colours of the change, and their pins say enough.
                marks.overlays.retain(|_| !deviation.is_some_and(|compared| compared.comparison.has_moved()));
                stage.with_marks(&marks)
            }
            None => stage,
        }
    }

    fn quality(&mut self, ui: &Ui, frame: &Frame, pace: &Pace, is_moving: bool) -> Quality {
        let now = ui.input(|input| input.time);
        if self.stage().is_none_or(|last| Frame { quality: frame.quality, ..last.frame.clone() } != *frame)
            || ui.input(|input| input.pointer.is_decidedly_dragging())
        {
            self.changed_at = now;
        }
        let (triangles, wait) = (frame.solid.model.triangle_count(), self.changed_at + SETTLE_SECONDS - now);
        let antialiased = pace.affords_antialiasing(triangles, wait <= 0.0 && !is_moving);
        if !antialiased && pace.affords_antialiasing(triangles, true) {
            ui.request_repaint_after_secs(wait.max(0.0) as f32 + 0.03);
        }
        Quality { antialiased, triangle_budget: pace.triangle_budget().filter(|_| is_moving), culled: true }
    }

    fn point(
        &mut self,
        ui: &Ui,
        response: &Response,
        (stage, rect): (&Stage, Rect),
        heads: &[(Pos2, Pin)],
        settings: &Settings,
    ) -> Option<Pointing> {
        let (model, painter) = (&stage.frame.solid.model, ui.painter_at(rect));
        let cursor = response.hover_pos().filter(|_| !response.dragged());
        let picked = cursor.and_then(|cursor| stage.pick_at(rect, cursor));
        let under_cursor = picked.map(|picked| measure::describe(&picked, model, &settings.printer));
        if std::mem::replace(&mut self.under_cursor, under_cursor) != self.under_cursor && !response.dragged()
        {
            // The status line was drawn before this.
            self.background.wake();
        }
        let click = cursor.filter(|_| response.clicked() && !response.double_clicked());
        let instruction = match &mut self.cursor {
            Cursor::Select => {
                let pin = cursor
                    .and_then(|cursor| heads.iter().rfind(|(head, _)| head.distance(cursor) <= 11.0))
                    .map(|head| head.1);
                pin.inspect(|_| ui.set_cursor_icon(egui::CursorIcon::PointingHand));
                return click.map(|_| {
                    pin.map_or_else(
                        || {
                            Pointing::Part(
                                picked.map(|picked| model.part_of(picked.placement, picked.triangle)),
                            )
                        },
                        Pointing::Pin,
                    )
                });
            }
            Cursor::Measure(measure) => {
                cursor.filter(|_| response.clicked()).inspect(|&click| measure.click(stage, rect, click));
                measure.paint(&painter, stage, rect, cursor);
                measure.instruction()
            }
            Cursor::LayFlat => {
                if let Some(picked) = picked.filter(|picked| click.is_some() && picked.normal != DVec3::ZERO)
                {
                    (self.cursor, self.surface) = (Cursor::Select, Surface::Overhang);
                    return Some(Pointing::Face(picked.normal));
                }
                "Click the face that should lie on the bed.".into()
            }
        };
        cursor.inspect(|_| ui.set_cursor_icon(egui::CursorIcon::Crosshair));
        let plate = crate::viewport::label(
            &painter,
            stage.palette,
            rect.center_bottom() - egui::vec2(0.0, 44.0),
            egui::Align2::CENTER_BOTTOM,
            instruction.clone(),
        );
        ui.interact(plate, ui.make_persistent_id("instruction"), Sense::hover())
            .widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &instruction));
        None
    }
}
