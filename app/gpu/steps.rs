//! The order in which a frame's surfaces and overlays are drawn.

use super::params::{Params, unit};
use super::pipelines::{Program, Test};
use super::plan::{Draw, Plan};
use super::{DepthMode, Frame, Overlay};

/// How far a part that is seen through fades into the background.
const SEE_THROUGH_FADE: f32 = 0.45;

pub(super) enum StepGeometry<'a> {
    Surface(&'a [Draw<'a>]),
    Overlay(&'a Overlay),
}

/// Some geometry, and how to draw it. `None` for the program means each piece's own.
pub(super) struct DrawStep<'a> {
    pub geometry: StepGeometry<'a>,
    pub program: Option<Program>,
    pub test: Test,
    pub params: Params,
}

pub(super) struct Steps<'a> {
    pub list: Vec<DrawStep<'a>>,
    /// So many at the start get edges and ambient occlusion.
    pub shaded: usize,
    pub shading_params: Params,
}

struct StepList<'a> {
    frame: &'a Frame,
    solid: &'a Plan<'a>,
    list: Vec<DrawStep<'a>>,
}

impl<'a> Steps<'a> {
    /// What is solid, what lies on it, the floor, glass, and then lines.
    pub fn new(frame: &'a Frame, params: Params, solid: &'a Plan, ghost: &'a Plan) -> Self {
        use DepthMode::{Backdrop, Cap, Floor, OnCap, OnSurface, Shadow, ThroughSurface};
        let mut steps = StepList {
            frame,
            solid,
            list: Vec::new(),
        };
        let mut printed = params;
        if solid.is_rough {
            // Simplifying folds thin walls through each other, and that is no defect of the part.
            printed.back_color[3] = 0.0;
        }
        if frame.is_see_through {
            printed.fade = unit(frame.colors.background);
            printed.fade[3] = SEE_THROUGH_FADE;
        }
        // A rough mesh strays from the true surface, where the overlays are.
        let slack = if solid.is_rough { 8.0 } else { 0.0 };
        let hidden = |pull: f32, opacity: f32| match frame.is_see_through {
            true => params.with(pull + slack, 0.9),
            false => params.with(pull + slack, opacity).hatched(),
        };
        steps.surface(&solid.printed, None, Test::Solid, printed);
        steps.overlays(&[Cap], Program::Faces, Test::Solid, params);
        steps.overlays(
            &[OnCap],
            Program::Faces,
            Test::InFront,
            params.with(0.4, 1.0),
        );
        if frame.is_see_through {
            steps.surface(
                &solid.printed,
                Some(Program::Glass),
                Test::Behind,
                params.with(0.0, 0.05),
            );
        }
        steps.overlays(
            &[OnSurface, ThroughSurface],
            Program::Faces,
            Test::InFront,
            params.with(0.6 + slack, 1.0),
        );
        let shaded = steps.list.len();

        steps.overlays(
            &[ThroughSurface],
            Program::Faces,
            Test::Behind,
            hidden(0.6, 0.3),
        );
        steps.surface(
            &solid.printed,
            Some(Program::Wire),
            Test::InFront,
            params.with(1.5, 0.4),
        );
        let (eye, behind) = (frame.camera.homogeneous_eye(), params.with(-2.0, 1.0));
        if eye.z >= frame.solid.model.bounds().min.z * eye.w {
            steps.overlays(&[Floor], Program::Unlit, Test::InFront, behind);
            steps.overlays(&[Floor], Program::Strokes, Test::InFront, behind);
            if frame.quality.is_refined && frame.cut.is_none() {
                steps.overlays(&[Shadow], Program::Unlit, Test::InFront, behind);
            }
        }
        steps.overlays(&[Backdrop], Program::Strokes, Test::InFront, behind);
        steps.surface(
            &ghost.printed,
            Some(Program::Glass),
            Test::InFront,
            params.with(-1.0 - slack, 0.22),
        );
        steps.surface(
            &solid.helpers,
            Some(Program::Glass),
            Test::Always,
            params.with(0.0, 0.2),
        );
        steps.overlays(
            &[ThroughSurface],
            Program::Strokes,
            Test::Behind,
            hidden(6.0, 0.55),
        );
        steps.overlays(
            &[Cap, OnSurface, ThroughSurface],
            Program::Strokes,
            Test::InFront,
            params.with(6.0 + slack, 1.0),
        );
        Self {
            list: steps.list,
            shaded,
            shading_params: printed.for_edges(),
        }
    }
}

impl<'a> StepList<'a> {
    fn surface(&mut self, draws: &'a [Draw], program: Option<Program>, test: Test, params: Params) {
        self.list.push(DrawStep {
            geometry: StepGeometry::Surface(draws),
            program,
            test,
            params,
        });
    }

    fn overlays(&mut self, depths: &[DepthMode], program: Program, test: Test, params: Params) {
        for overlay in self
            .frame
            .overlays
            .iter()
            .filter(|overlay| depths.contains(&overlay.depth))
        {
            // A heat map is as large as the mesh under it, so it waits while that is rough.
            if overlay.ramp.is_some()
                && self.solid.is_rough
                && overlay.triangles() >= 4 * self.solid.triangles
            {
                continue;
            }
            let placed = params.placed(
                self.frame.camera.view(overlay.space.to_parent()),
                overlay.ramp,
            );
            let is_cut = matches!(
                overlay.depth,
                DepthMode::OnSurface | DepthMode::ThroughSurface
            );
            let params = if is_cut { placed } else { placed.uncut() };
            self.list.push(DrawStep {
                geometry: StepGeometry::Overlay(overlay),
                program: Some(program),
                test,
                params,
            });
        }
    }
}
