//! The Cut tab: a level cut that gives an object a flat base, with the footprint that it leaves.

use super::object_choice::ObjectChoice;
use super::tool::{Tool, ToolContext};
use crate::gpu::{DepthMode, Overlay, OverlayBuilder};
use crate::support::{ByIdentity, Job, JobMonitor, Task};
use crate::theme::{self, Palette};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::widgets::{
    NumberField, fact, heading, heading_text, hint, plane_handle, primary_button, property,
};
use crate::view::{Markers, ViewContents};
use egui::{Rect, Sense, Ui, vec2};
use glam::DVec3;
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::{Kind, ON_BED_MM};
use meshloupe_core::edit::{BaseCut, Edit};
use meshloupe_core::geometry::{Bounds, Triangle, triangle};
use meshloupe_core::model::Model;
use meshloupe_core::orient::CutGoal;
use meshloupe_core::slice::Plane;

/// A cut may take at most this fraction of the lowest object's height.
const MAX_CUT_FRACTION: f64 = 0.9;
/// A dragged cut is rounded to this many steps a millimetre.
const STEPS_PER_MM: f64 = 100.0;
/// The height of the footprint's picture, in points.
const PICTURE_HEIGHT: f32 = 200.0;

/// The faces of some placements that lie on the bed.
struct Footprint {
    faces: Vec<Triangle>,
    overlay: ByIdentity<Overlay>,
}

pub struct CutTool {
    choice: ObjectChoice,
    footprint: Job<(ByIdentity<Model>, Vec<usize>), ByIdentity<Footprint>>,
}

fn find_footprint(
    (model, parts): &(ByIdentity<Model>, Vec<usize>),
    task: &Task<ByIdentity<Footprint>>,
) -> Result<ByIdentity<Footprint>> {
    let mut faces = Vec::new();
    for &part in parts {
        task.progress.check()?;
        let (placement, mesh) = (&model.placements()[part], model.shape(part).mesh());
        let placed = mesh
            .triangle_ids()
            .map(|id| mesh.points(id).map(|point| placement.to_world(point)));
        faces.extend(placed.filter(|face| {
            face.iter()
                .all(|corner| (corner.z - placement.bed_mm).abs() <= ON_BED_MM)
        }));
    }
    let mut overlay = OverlayBuilder::around(model.bounds());
    for &face in &faces {
        overlay.face(face, theme::ADDED.to_array(), [0.0; 3]);
    }
    let overlay = overlay.finish(DepthMode::Underside, None);
    Ok(ByIdentity::new(Footprint { faces, overlay }))
}

impl CutTool {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            choice: ObjectChoice::default(),
            footprint: Job::new(jobs, "Finding the footprint", find_footprint),
        }
    }

    /// Returns the numbers of the objects to cut, or only `None` if that is all of them.
    fn targets(&self, context: ToolContext) -> Vec<Option<usize>> {
        if self.choice.is_everything(context) {
            return vec![None];
        }
        let objects = self.choice.objects().iter();
        objects
            .map(|parts| Some(context.snapshot.model.object_of(parts[0])))
            .collect()
    }

    /// Returns the height of the cut as the user has set it, and as it is shown. The second lags during a drag.
    fn heights_mm(&self, context: ToolContext) -> [f64; 2] {
        let target = self.targets(context).first().copied().flatten();
        [context.recipe, &context.snapshot.recipe].map(|recipe| recipe.base_cut(target).mm)
    }

    fn max_mm(&self, context: ToolContext) -> f64 {
        let placements = context.snapshot.model.placements();
        let height_of = |parts: &Vec<usize>| {
            let heights = parts
                .iter()
                .map(|&part| placements[part].bounds.max.z - placements[part].bed_mm);
            heights.fold(0.0, f64::max)
        };
        let lowest = self
            .choice
            .objects()
            .iter()
            .map(height_of)
            .reduce(f64::min)
            .unwrap_or(0.0);
        MAX_CUT_FRACTION * (lowest + self.heights_mm(context)[1])
    }

    fn cut_at(&self, mm: f64, context: ToolContext, actions: &mut Vec<Action>) {
        let mm = (mm.clamp(0.0, self.max_mm(context)) * STEPS_PER_MM).round() / STEPS_PER_MM;
        let cut = |object| Action::Edit(Edit::CutBase(BaseCut { object, mm }));
        actions.extend(self.targets(context).into_iter().map(cut));
    }

    fn height_controls(&self, ui: &mut Ui, context: ToolContext, actions: &mut Vec<Action>) {
        let [mut mm, _] = self.heights_mm(context);
        let range = 0.0..=self.max_mm(context);
        let field = NumberField {
            name: "Height of the cut",
            value: mm,
            suffix: " mm",
            range: range.clone(),
        };
        if let Some(typed) = property(ui, "Cut off", |ui| field.show(ui)) {
            self.cut_at(typed, context, actions);
        }
        ui.spacing_mut().slider_width = ui.available_width();
        let slider = egui::Slider::new(&mut mm, range)
            .show_value(false)
            .clamping(egui::SliderClamping::Edits);
        if ui.name_inputs("Cut slider", |ui| ui.add(slider)).changed() {
            self.cut_at(mm, context, actions);
        }
    }
}

/// Says whether the objects stand, and offers the least cut that makes one do so.
fn foothold(ui: &mut Ui, context: ToolContext, actions: &mut Vec<Action>) {
    let palette = Palette::of(ui);
    let report = context
        .snapshot
        .final_report()
        .filter(|_| *context.recipe == context.snapshot.recipe);
    let Some(report) = report.filter(|report| report.foretells_the_print()) else {
        ui.weak(if report.is_some() {
            "Its layers could not be checked."
        } else {
            "Checking…"
        });
        return;
    };
    if report.finding(Kind::PoorBedContact).is_none() {
        ui.colored_label(palette.good, "It stands.");
    } else {
        ui.colored_label(palette.warn, "Too little of it touches the bed.");
    }
    if let Some(least) = context.least_cut {
        let cut = least.in_all(context.snapshot);
        let purpose = match least.goal {
            CutGoal::Stands => "so that it stands",
            CutGoal::NeedsNoSupports => "so that it needs no supports",
        };
        let text = format!("Cut {}, {purpose}", readable::length(cut.mm));
        if primary_button(ui, &text).clicked() {
            actions.push(Action::Edit(Edit::CutBase(cut)));
        }
    }
}

/// Draws the footprint from above, within the outline of the objects' box.
fn footprint_picture(ui: &mut Ui, faces: &[Triangle], bounds: Bounds) {
    let palette = Palette::of(ui);
    let (rect, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), PICTURE_HEIGHT), Sense::hover());
    let size =
        vec2(bounds.size().x as f32, bounds.size().y as f32).max(egui::Vec2::splat(f32::EPSILON));
    let points_per_mm = (rect.shrink(12.0).size() / size).min_elem();
    let on_screen = |point: DVec3| {
        let offset = point - bounds.centre();
        rect.center() + vec2(offset.x as f32, -offset.y as f32) * points_per_mm
    };
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 7.0, palette.page);
    let outline = Rect::from_center_size(rect.center(), size * points_per_mm);
    painter.rect_stroke(outline, 0.0, (1.0, palette.line), egui::StrokeKind::Outside);
    let mut mesh = egui::Mesh::default();
    for (first, face) in (0..).step_by(3).zip(faces) {
        for &corner in face {
            mesh.colored_vertex(on_screen(corner), theme::ADDED);
        }
        mesh.add_triangle(first, first + 1, first + 2);
    }
    painter.add(mesh);
    if faces.is_empty() {
        painter.text(
            rect.center(),
            egui::Align2::CENTER_CENTER,
            "No flat face is on the bed",
            theme::SMALL,
            palette.weak,
        );
    }
}

impl Tool for CutTool {
    fn tab(&self) -> Tab {
        Tab::Cut
    }

    fn update(&mut self, context: ToolContext, is_open: bool) {
        if is_open {
            self.choice = ObjectChoice::of(context);
            self.footprint.want((
                context.snapshot.model.clone(),
                self.choice.objects().concat(),
            ));
        } else {
            self.footprint.clear();
        }
    }

    fn decorate(&mut self, contents: &mut ViewContents, _: &mut Markers) {
        let footprint = self.footprint.outcome().and_then(Result::ok);
        contents
            .frame
            .overlays
            .extend(footprint.map(|footprint| footprint.overlay.clone()));
    }

    fn panel(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        _: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        ui.label(heading_text("Cut the base flat"));
        self.choice.selector(ui, "Object to cut", context, actions);
        self.height_controls(ui, context, actions);
        hint(
            ui,
            "Drag the blue knob in the view, or this slider. All that is below the cut is removed.",
        );
        heading(ui, "Footprint");
        if let Some(footprint) = self.footprint.latest() {
            footprint_picture(ui, &footprint.faces, self.choice.bounds(context));
            let area = footprint
                .faces
                .iter()
                .map(|&face| triangle::cross(face).length() / 2.0)
                .sum();
            fact(ui, "Its flat face", readable::area(area));
        }
        foothold(ui, context, actions);
    }

    fn handles(
        &self,
        ui: &mut Ui,
        view: Rect,
        contents: &ViewContents,
        context: ToolContext,
        actions: &mut Vec<Action>,
    ) {
        let bounds = self.choice.bounds(context);
        let [wanted_mm, shown_mm] = self.heights_mm(context);
        let plane = Plane {
            axis: 2,
            position_mm: bounds.min.z + wanted_mm - shown_mm,
        };
        let moved_mm = plane_handle(ui, "Cut handle", plane, bounds, contents, view);
        if moved_mm != 0.0 {
            self.cut_at(wanted_mm + moved_mm, context, actions);
        }
    }
}
