//! The order in which a frame's surfaces and overlays are drawn.
//!
//! What is solid comes first, with the faces that lie on it. Only those get edges and ambient
//! occlusion. Then come the hidden faces, the wireframe, the floor, the glass, and last the lines.
//!
//! Things in one plane are put in order by a *pull*: a shift towards the eye, in points.

use super::DepthMode::{Backdrop, Cap, Floor, OnCap, OnSurface, Shadow, ThroughSurface, Underside};
use super::marks::{FaceVertex, MarkLists, Quads};
use super::params::{Params, unit};
use super::pipelines::{DepthTest, Program};
use super::plan::{Draw, Plan};
use super::{DepthMode, Frame};
use crate::support::ByIdentity;

// These are the pulls in points, from back to front.
const FLOOR_PULL: f32 = -2.0;
const GHOST_PULL: f32 = -1.0;
const ON_CAP_PULL: f32 = 0.4;
const FACE_PULL: f32 = 0.6;
const WIRE_PULL: f32 = 1.5;
const LINE_PULL: f32 = 6.0;
/// A rough mesh strays from the true surface, where the overlays are, so they are pulled this much farther.
const ROUGH_EXTRA_PULL: f32 = 8.0;

const WIRE_OPACITY: f32 = 0.4;
const GHOST_OPACITY: f32 = 0.22;
const HELPER_OPACITY: f32 = 0.2;
const HIDDEN_FACE_OPACITY: f32 = 0.3;
const HIDDEN_UNDERSIDE_OPACITY: f32 = 0.85;
const HIDDEN_LINE_OPACITY: f32 = 0.55;
/// A part that is seen through fades this far into the background.
const SEE_THROUGH_FADE: f32 = 0.45;
/// Its inner surfaces show faintly, and the marks inside it almost fully.
const SEE_THROUGH_SURFACE_OPACITY: f32 = 0.05;
const SEE_THROUGH_MARK_OPACITY: f32 = 0.9;
/// A heat map is left out if it has at least this many times the triangles of the rough mesh under it.
const MAX_HEAT_MAP_RATIO: usize = 4;
/// Under a budget, the mesh gets this many times the triangles of one overlay's marks, which are drawn twice and blended.
const MESH_TO_MARKS_RATIO: usize = 8;

pub(super) enum StepGeometry<'a> {
    /// Without a program, each chunk is drawn by the one that suits its normals, colours and
    /// texture.
    Surface(&'a [Draw<'a>], Option<Program>),
    Overlay(&'a MarkLists, Program),
}

/// As much of a step as is drawn with one set of buffers.
pub(super) enum Batch<'a> {
    Chunk(&'a [Draw<'a>], Option<Program>),
    Strokes(&'a Quads),
    Faces(&'a ByIdentity<Vec<FaceVertex>>, Program),
}

impl<'a> StepGeometry<'a> {
    /// Lists what is drawn. Of an overlay, that is its lines and dots or its faces, as the program says.
    pub fn batches(&self) -> Vec<Batch<'a>> {
        match *self {
            Self::Surface(draws, program) => draws
                .chunk_by(Draw::shares_bindings_with)
                .map(|draws| Batch::Chunk(draws, program))
                .collect(),
            Self::Overlay(marks, Program::Strokes) => {
                marks.strokes.iter().map(Batch::Strokes).collect()
            }
            Self::Overlay(marks, program) => {
                let lists = marks.faces.iter();
                lists.map(|faces| Batch::Faces(faces, program)).collect()
            }
        }
    }
}

/// Some geometry, and how to draw it.
pub(super) struct DrawStep<'a> {
    pub geometry: StepGeometry<'a>,
    pub test: DepthTest,
    pub params: Params,
}

pub(super) struct Steps<'a> {
    pub list: Vec<DrawStep<'a>>,
    /// The number of steps at the start that get edges and ambient occlusion.
    pub shaded: usize,
    /// The parameters for the filters that add the edges and the ambient occlusion.
    pub shading_params: Params,
}

impl<'a> Steps<'a> {
    pub fn new(frame: &'a Frame, params: Params, solid: &'a Plan, ghost: &'a Plan) -> Self {
        let extra_pull = if solid.is_rough {
            ROUGH_EXTRA_PULL
        } else {
            0.0
        };
        let mut steps = StepList {
            frame,
            solid,
            params,
            extra_pull,
            list: Vec::new(),
        };
        let surface_params = steps.surface_params();
        steps.add_solids(surface_params);
        steps.add_visible_faces();
        let shaded = steps.list.len();
        steps.add_hidden_faces();
        steps.add_wireframe();
        steps.add_floor();
        steps.add_glass(ghost);
        steps.add_lines();
        Self {
            list: steps.list,
            shaded,
            shading_params: surface_params.for_edges(),
        }
    }
}

struct StepList<'a> {
    frame: &'a Frame,
    solid: &'a Plan<'a>,
    /// The frame's parameters, which each step varies.
    params: Params,
    extra_pull: f32,
    list: Vec<DrawStep<'a>>,
}

impl<'a> StepList<'a> {
    fn surface_params(&self) -> Params {
        let mut params = self.params;
        if self.solid.is_rough {
            // Back faces go unmarked: simplifying folds thin walls through each other, which is no defect of the part.
            params.back_color[3] = 0.0;
        }
        if self.frame.is_see_through {
            params.fade = unit(self.frame.colors.background);
            params.fade[3] = SEE_THROUGH_FADE;
        }
        params
    }

    /// Returns the parameters for marks that lie behind the surface.
    fn hidden_params(&self, pull: f32, opacity: f32) -> Params {
        let pull = pull + self.extra_pull;
        if self.frame.is_see_through {
            self.params.with(pull, SEE_THROUGH_MARK_OPACITY)
        } else {
            self.params.with(pull, opacity).hatched()
        }
    }

    /// Adds the printed parts and the caps of a section.
    fn add_solids(&mut self, surface_params: Params) {
        self.surface(&self.solid.printed, None, DepthTest::Solid, surface_params);
        self.overlays(&[Cap], Program::Faces, DepthTest::Solid, self.params);
        let on_cap = self.params.with(ON_CAP_PULL, 1.0);
        self.overlays(&[OnCap], Program::Faces, DepthTest::InFront, on_cap);
        if self.frame.is_see_through {
            let faint = self.params.with(0.0, SEE_THROUGH_SURFACE_OPACITY);
            self.glass(&self.solid.printed, DepthTest::Behind, faint);
        }
    }

    fn add_visible_faces(&mut self) {
        let params = self.params.with(FACE_PULL + self.extra_pull, 1.0);
        let modes = [OnSurface, ThroughSurface, Underside];
        self.overlays(&modes, Program::Faces, DepthTest::InFront, params);
    }

    fn add_hidden_faces(&mut self) {
        let params = self.hidden_params(FACE_PULL, HIDDEN_FACE_OPACITY);
        self.overlays(&[ThroughSurface], Program::Faces, DepthTest::Behind, params);
        let bold = self.hidden_params(FACE_PULL, HIDDEN_UNDERSIDE_OPACITY);
        self.overlays(&[Underside], Program::Faces, DepthTest::Behind, bold);
    }

    /// Adds a step that draws nothing unless the meshes were built with a wireframe.
    fn add_wireframe(&mut self) {
        let params = self.params.with(WIRE_PULL, WIRE_OPACITY);
        let draws = &self.solid.printed;
        self.surface(draws, Some(Program::Wire), DepthTest::InFront, params);
    }

    fn add_floor(&mut self) {
        let params = self.params.with(FLOOR_PULL, 1.0);
        let eye = self.frame.camera.homogeneous_eye();
        let is_seen_from_above = eye.z >= self.frame.solid.model.bounds().min.z * eye.w;
        if is_seen_from_above {
            self.overlays(&[Floor], Program::Unlit, DepthTest::InFront, params);
            self.overlays(&[Floor], Program::Strokes, DepthTest::InFront, params);
            if self.frame.quality.is_refined && self.frame.cut.is_none() {
                self.overlays(&[Shadow], Program::Unlit, DepthTest::InFront, params);
            }
        }
        self.overlays(&[Backdrop], Program::Strokes, DepthTest::InFront, params);
    }

    /// Adds the ghost where it stands out of the solid, and the helper volumes wherever they are.
    fn add_glass(&mut self, ghost: &'a Plan) {
        let behind = self
            .params
            .with(GHOST_PULL - self.extra_pull, GHOST_OPACITY);
        self.glass(&ghost.printed, DepthTest::InFront, behind);
        let in_place = self.params.with(0.0, HELPER_OPACITY);
        self.glass(&self.solid.helpers, DepthTest::Always, in_place);
    }

    fn add_lines(&mut self) {
        let hidden = self.hidden_params(LINE_PULL, HIDDEN_LINE_OPACITY);
        self.overlays(
            &[ThroughSurface, Underside],
            Program::Strokes,
            DepthTest::Behind,
            hidden,
        );
        let visible = self.params.with(LINE_PULL + self.extra_pull, 1.0);
        let modes = [Cap, OnSurface, ThroughSurface, Underside];
        self.overlays(&modes, Program::Strokes, DepthTest::InFront, visible);
    }

    fn glass(&mut self, draws: &'a [Draw], test: DepthTest, params: Params) {
        self.surface(draws, Some(Program::Glass), test, params);
    }

    fn surface(
        &mut self,
        draws: &'a [Draw],
        program: Option<Program>,
        test: DepthTest,
        params: Params,
    ) {
        self.list.push(DrawStep {
            geometry: StepGeometry::Surface(draws, program),
            test,
            params,
        });
    }

    /// Adds a step for each of the frame's overlays that has one of the `modes`.
    fn overlays(&mut self, modes: &[DepthMode], program: Program, test: DepthTest, params: Params) {
        let budget = self.frame.quality.triangle_budget;
        let max_triangles = budget.map_or(usize::MAX, |budget| budget / MESH_TO_MARKS_RATIO);
        for overlay in &self.frame.overlays {
            let marks = overlay.finest_level_within(max_triangles);
            let is_heat_map = overlay.ramp.is_some();
            if !modes.contains(&overlay.depth) || (is_heat_map && self.is_too_heavy(marks)) {
                continue;
            }
            let to_view = self.frame.camera.view(overlay.space.to_parent());
            let mut params = params.placed(to_view, overlay.ramp);
            if !matches!(overlay.depth, OnSurface | ThroughSurface | Underside) {
                params = params.uncut();
            }
            self.list.push(DrawStep {
                geometry: StepGeometry::Overlay(marks, program),
                test,
                params,
            });
        }
    }

    /// Returns whether a heat map would cost far more than the rough mesh under it. A heat map has no levels of
    /// detail, so it waits until the mesh is drawn finer.
    fn is_too_heavy(&self, heat_map: &MarkLists) -> bool {
        self.solid.is_rough && heat_map.triangles >= MAX_HEAT_MAP_RATIO * self.solid.triangles
    }
}
