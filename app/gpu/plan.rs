//! Chooses which triangles of a model to draw: a level of detail for each shape, the instances that
//! place it, and the runs that culling leaves.

use super::frame::helper_color;
use super::meshes::{DrawRun, Lod, MeshChunk};
use super::{Canvas, Frame, ModelPass, Rgba};
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, DVec3, DVec4};
use meshloupe_core::check::ON_BED_MM;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::model::Placement;
use std::ops::Range;

/// Up to this many instances of a mesh are culled cluster by cluster; more are drawn in one call.
const MAX_CULLED_INSTANCES: usize = 4;
/// Culling takes the view to be this many times as wide as it is, to err on the side of drawing.
const CULLING_MARGIN: f64 = 1.01;
/// An eye within this fraction of the camera's distance from a box may be seeing its inside.
const EYE_CLEARANCE_FRACTION: f64 = 0.01;
/// The bed is raised by this much, in view space, to allow for the shader's single precision.
const BED_ROUNDING: f64 = 1e-6;

/// One placement, laid out as `Instance` in `shaders/surface.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuInstance {
    /// The rows of the transform into view space.
    rows: [[f32; 4]; 3],
    /// The alpha is zero on the selected part.
    color: Rgba,
    /// First -1 if the transform mirrors, or else 1. Then the bed's height above the eye, in view space.
    mirror_and_bed: [f32; 2],
}

/// One draw call.
pub(super) struct Draw<'a> {
    pub chunk: &'a MeshChunk,
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    pub texture: Option<usize>,
}

impl Draw<'_> {
    pub fn triangles(&self) -> usize {
        self.indices.len() / 3 * self.instances.len()
    }

    /// Returns whether both draws need the same buffers and texture bound.
    pub fn shares_bindings_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.chunk, other.chunk) && self.texture == other.texture
    }

    /// Returns whether one call can make this draw and the next.
    fn is_continued_by(&self, next: &Self) -> bool {
        self.shares_bindings_with(next)
            && self.indices.end == next.indices.start
            && self.instances == next.instances
    }
}

/// The draw calls for one model in one frame.
#[derive(Default)]
pub(super) struct Plan<'a> {
    pub printed: Vec<Draw<'a>>,
    /// The draws of what is not printed, such as modifiers and negative volumes.
    pub helpers: Vec<Draw<'a>>,
    /// The number of triangles in the chosen levels, before clusters are culled.
    pub triangles: usize,
    /// Whether any shape is drawn simplified.
    pub is_rough: bool,
}

impl<'a> Plan<'a> {
    /// Plans the draws, and appends the instances that they use. `tint` replaces the parts'
    /// colours.
    pub fn new(
        frame: &'a Frame,
        model_pass: &'a ModelPass,
        tint: Option<Rgba>,
        canvas: &Canvas,
        instances: &mut Vec<GpuInstance>,
    ) -> Self {
        let mut planner = Planner {
            frame,
            model_pass,
            sides: view_sides(frame, canvas),
            tint,
            instances,
        };
        let placements = model_pass.model.placements();
        let batch_key = |&index: &usize| (placements[index].shape, placements[index].counted);
        let levels_of = |index: usize| &model_pass.meshes.shapes[placements[index].shape].levels;
        let mut shown = planner.shown_placements();
        shown.sort_by_key(batch_key);

        // Every shape may keep the same fraction of its triangles.
        let full: usize = shown
            .iter()
            .map(|&index| levels_of(index)[0].triangles)
            .sum();
        let budget = frame.quality.triangle_budget;
        let fraction = budget.map_or(1.0, |budget| budget as f64 / full as f64);

        let mut plan = Self::default();
        for batch in shown.chunk_by(|a, b| batch_key(a) == batch_key(b)) {
            let levels = levels_of(batch[0]);
            let level = finest_level_within(levels, fraction);
            plan.triangles += levels[level].triangles * batch.len();
            plan.is_rough |= level > 0 || model_pass.meshes.is_sketch;
            let draws = if placements[batch[0]].counted {
                &mut plan.printed
            } else {
                &mut plan.helpers
            };
            let per_call = if batch.len() > MAX_CULLED_INSTANCES {
                batch.len()
            } else {
                1
            };
            for together in batch.chunks(per_call) {
                planner.add_draws(together, &levels[level].chunks, draws);
            }
        }
        plan
    }
}

/// Returns the first level with at most `fraction` of the full mesh's triangles, or else the last.
fn finest_level_within(levels: &[Lod], fraction: f64) -> usize {
    let max_triangles = levels[0].triangles as f64 * fraction;
    levels
        .iter()
        .position(|level| level.triangles as f64 <= max_triangles)
        .unwrap_or(levels.len() - 1)
}

/// Returns the planes of the view's four sides in view space, each positive on its inner side.
fn view_sides(frame: &Frame, canvas: &Canvas) -> [DVec4; 4] {
    let projection = canvas.crop() * frame.camera.projection(canvas.aspect(), Bounds::EMPTY);
    [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)]
        .map(|(row, sign)| projection.row(3) * CULLING_MARGIN + projection.row(row) * sign)
}

struct Planner<'a, 'b> {
    frame: &'a Frame,
    model_pass: &'a ModelPass,
    /// The view's four sides, in view space.
    sides: [DVec4; 4],
    tint: Option<Rgba>,
    instances: &'b mut Vec<GpuInstance>,
}

impl<'a> Planner<'a, '_> {
    /// Lists the placements that are neither hidden nor out of view.
    fn shown_placements(&self) -> Vec<usize> {
        let ModelPass { model, hidden, .. } = self.model_pass;
        let sides = self.sides_in(DAffine3::IDENTITY);
        let mut shown = Vec::new();
        for (index, placement) in model.placements().iter().enumerate() {
            let is_hidden = !model.parts_are_sets() && hidden.contains(&index);
            let is_culled = self.frame.quality.is_culled && is_outside(&placement.bounds, &sides);
            if !is_hidden && !is_culled {
                shown.push(index);
            }
        }
        shown
    }

    /// Returns the view's sides in the space that `to_world` starts from.
    fn sides_in(&self, to_world: DAffine3) -> [DVec4; 4] {
        let from_view = DMat4::from(self.frame.camera.view(to_world)).transpose();
        // Planes go back through a transform by its transpose.
        self.sides.map(|side| from_view * side)
    }

    /// Adds the draws for placements of one shape that are drawn `together`, as instances.
    fn add_draws(
        &mut self,
        together: &[usize],
        chunks: &'a [MeshChunk],
        draws: &mut Vec<Draw<'a>>,
    ) {
        let ModelPass {
            hidden, selected, ..
        } = self.model_pass;
        let first_instance = self.instances.len() as u32;
        self.add_instances(together);
        let culling = self.culling(together);
        for chunk in chunks {
            for run in &chunk.runs {
                let is_hidden = run.set.is_some_and(|set| hidden.contains(&set));
                if is_hidden || culling.as_ref().is_some_and(|culling| culling.removes(run)) {
                    continue;
                }
                let is_selected_set = run.set.is_some() && run.set == *selected;
                let start = first_instance + u32::from(is_selected_set);
                let next = Draw {
                    chunk,
                    indices: run.indices.clone(),
                    instances: start..start + together.len() as u32,
                    texture: run.texture,
                };
                match draws.last_mut() {
                    Some(last) if last.is_continued_by(&next) => {
                        last.indices.end = next.indices.end
                    }
                    _ => draws.push(next),
                }
            }
        }
    }

    /// Adds an instance for each placement. Where the parts are sets of triangles in a single
    /// placement, a second instance follows for the selected set.
    fn add_instances(&mut self, placements: &[usize]) {
        let parts_are_sets = self.model_pass.model.parts_are_sets();
        for &index in placements {
            let is_selected = !parts_are_sets && self.model_pass.selected == Some(index);
            self.instances.push(self.instance(index, is_selected));
        }
        if parts_are_sets {
            self.instances.push(self.instance(0, true));
        }
    }

    fn instance(&self, index: usize, is_selected: bool) -> GpuInstance {
        let camera = &self.frame.camera;
        let placement = &self.model_pass.model.placements()[index];
        let space = self.model_pass.meshes.shapes[placement.shape].space;
        let to_view = DMat4::from(camera.view(placement.transform * space.to_parent()));
        let [r, g, b, _] = self.color_of(index, is_selected);
        let bed = (placement.bed_mm + ON_BED_MM - camera.eye().z) / camera.distance + BED_ROUNDING;
        GpuInstance {
            rows: [0, 1, 2].map(|row| to_view.row(row).as_vec4().to_array()),
            color: [r, g, b, if is_selected { 0 } else { 255 }],
            mirror_and_bed: [if placement.is_mirrored() { -1.0 } else { 1.0 }, bed as f32],
        }
    }

    fn color_of(&self, index: usize, is_selected: bool) -> Rgba {
        let placement = &self.model_pass.model.placements()[index];
        if let Some(tint) = self.tint {
            tint
        } else if placement.counted {
            let body_color = self.model_pass.meshes.bodies.of_placement(index);
            body_color.map_or(self.frame.colors.part, |color| color.surface)
        } else if is_selected {
            // Glass cannot be outlined, so a selected helper takes the outline's colour.
            self.frame.colors.outline
        } else {
            helper_color(placement.role)
        }
    }

    /// Returns the test for clusters. Only a placement that is drawn alone can have one.
    fn culling(&self, together: &[usize]) -> Option<Culling> {
        if together.len() != 1 || !self.frame.quality.is_culled {
            return None;
        }
        let placement = &self.model_pass.model.placements()[together[0]];
        Some(Culling {
            sides: self.sides_in(placement.transform),
            eye: self.eye_for_culling(placement),
        })
    }

    /// Returns the eye in the mesh's space, if what faces away from it is certain to be hidden.
    fn eye_for_culling(&self, placement: &Placement) -> Option<DVec4> {
        let ModelPass {
            model,
            hidden,
            is_airtight,
            ..
        } = self.model_pass;
        let camera = &self.frame.camera;
        let near = placement
            .bounds
            .grown(camera.distance * EYE_CLEARANCE_FRACTION);
        let is_eye_outside = camera.orthographic || near.distance_squared(camera.eye()) > 0.0;
        let has_openings = self.frame.cut.is_some()
            || self.frame.is_see_through
            || (model.parts_are_sets() && !hidden.is_empty());
        if !is_airtight || !placement.counted || !is_eye_outside || has_openings {
            return None;
        }
        let eye = DMat4::from(placement.inverse()?) * camera.homogeneous_eye();
        (eye.truncate() != DVec3::ZERO).then_some(eye)
    }
}

/// What the clusters of one placement are tested against, in the mesh's space.
struct Culling {
    sides: [DVec4; 4],
    /// Clusters that face away from this eye are not drawn.
    eye: Option<DVec4>,
}

impl Culling {
    fn removes(&self, run: &DrawRun) -> bool {
        let Some(cluster) = &run.cluster else {
            return false;
        };
        is_outside(&cluster.bounds, &self.sides)
            || self.eye.is_some_and(|eye| cluster.faces_away_from(eye))
    }
}

/// Returns whether a box lies wholly outside one of the planes, each positive on its inner side.
fn is_outside(bounds: &Bounds, planes: &[DVec4]) -> bool {
    let centre = bounds.centre().extend(1.0);
    let half_size = bounds.size() / 2.0;
    planes
        .iter()
        .any(|plane| plane.dot(centre) + plane.truncate().abs().dot(half_size) < 0.0)
}
