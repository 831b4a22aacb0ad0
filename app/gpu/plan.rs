//! Which triangles of a model to draw: its level of detail, its instances, and what culling leaves.

use super::meshes::{DrawRun, MeshChunk};
use super::{Canvas, Frame, ModelPass, Rgba};
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, DVec3, DVec4};
use meshloupe_core::check::ON_BED_MM;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::model::Placement;
use std::ops::Range;

/// Up to this many instances of a mesh are culled cluster by cluster; more are drawn in one call.
const MAX_CULLED_INSTANCES: usize = 4;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuInstance {
    rows: [[f32; 4]; 3],
    color: Rgba,
    mirror_and_bed: [f32; 2],
}

pub(super) struct Draw<'a> {
    pub piece: &'a MeshChunk,
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    pub texture: Option<usize>,
}

impl Draw<'_> {
    pub fn triangles(&self) -> usize {
        self.indices.len() / 3 * self.instances.len()
    }
}

#[derive(Default)]
pub(super) struct Plan<'a> {
    pub printed: Vec<Draw<'a>>,
    pub helpers: Vec<Draw<'a>>,
    /// Of the levels chosen, before culling.
    pub triangles: usize,
    pub is_rough: bool,
}

struct Planner<'a, 'b> {
    frame: &'a Frame,
    model_pass: &'a ModelPass,
    /// The view's four sides, in view space.
    sides: [DVec4; 4],

    tint: Option<Rgba>,
    instances: &'b mut Vec<GpuInstance>,
}

impl<'a> Plan<'a> {
    /// Adds the instances that its draws use. `tint` replaces the parts' colours.
    pub fn new(
        frame: &'a Frame,
        model_pass: &'a ModelPass,
        tint: Option<Rgba>,
        canvas: &Canvas,
        instances: &mut Vec<GpuInstance>,
    ) -> Self {
        let (model, projection) = (
            &*model_pass.model,
            canvas.crop() * frame.camera.projection(canvas.aspect(), Bounds::EMPTY),
        );
        let sides = [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)]
            .map(|(row, sign)| projection.row(3) * 1.01 + projection.row(row) * sign);
        let mut planner = Planner {
            frame,
            model_pass,
            sides,
            tint,
            instances,
        };
        let world_sides = planner.sides_in(DAffine3::IDENTITY);
        let is_shown = |&index: &usize| {
            let is_hidden = !model.parts_are_sets() && model_pass.hidden.contains(&index);
            !(is_hidden
                || frame.quality.culled
                    && is_outside(&model.placements()[index].bounds, &world_sides))
        };
        let batch_key = |&index: &usize| {
            (
                model.placements()[index].shape,
                model.placements()[index].counted,
            )
        };
        let mut shown: Vec<usize> = (0..model.placements().len()).filter(is_shown).collect();
        shown.sort_by_key(batch_key);

        let levels =
            |index: usize| &model_pass.meshes.shapes[model.placements()[index].shape].levels;
        let full: usize = shown.iter().map(|&index| levels(index)[0].triangles).sum();
        let share = frame
            .quality
            .triangle_budget
            .map_or(1.0, |budget| budget as f64 / full as f64);
        let mut plan = Self::default();
        for batch in shown.chunk_by(|a, b| batch_key(a) == batch_key(b)) {
            let levels = levels(batch[0]);
            let level = levels
                .iter()
                .position(|level| level.triangles as f64 <= levels[0].triangles as f64 * share)
                .unwrap_or(levels.len() - 1);
            plan.triangles += levels[level].triangles * batch.len();
            plan.is_rough |= level > 0 || model_pass.meshes.is_sketch;
            let draws = if model.placements()[batch[0]].counted {
                &mut plan.printed
            } else {
                &mut plan.helpers
            };
            batch
                .chunks(if batch.len() > MAX_CULLED_INSTANCES {
                    batch.len()
                } else {
                    1
                })
                .for_each(|together| planner.add(together, &levels[level].pieces, draws));
        }
        plan
    }
}

impl<'a> Planner<'a, '_> {
    fn sides_in(&self, placed: DAffine3) -> [DVec4; 4] {
        let to_view = DMat4::from(self.frame.camera.view(placed)).transpose();
        self.sides.map(|side| to_view * side)
    }

    fn instance(&self, index: usize, is_selected: bool) -> GpuInstance {
        let (model, camera) = (&self.model_pass.model, &self.frame.camera);
        let placement = &model.placements()[index];
        let view = DMat4::from(
            camera.view(
                placement.transform
                    * self.model_pass.meshes.shapes[placement.shape]
                        .space
                        .to_parent(),
            ),
        );
        let own = if placement.counted {
            self.model_pass
                .meshes
                .bodies
                .of_placement(index)
                .map_or(self.frame.colors.part, |color| color.surface)
        } else {
            super::frame::helper_color(placement.role)
        };
        // Glass cannot be outlined, so a selected helper takes the outline's colour.
        let [r, g, b, _] = self.tint.unwrap_or(if is_selected && !placement.counted {
            self.frame.colors.outline
        } else {
            own
        });
        let bed = (placement.bed_mm + ON_BED_MM - camera.eye().z) / camera.distance + 1e-6;
        GpuInstance {
            rows: [0, 1, 2].map(|row| view.row(row).as_vec4().to_array()),
            color: [r, g, b, if is_selected { 0 } else { 255 }],
            mirror_and_bed: [if placement.is_mirrored() { -1.0 } else { 1.0 }, bed as f32],
        }
    }

    /// The eye in the mesh's own space, if what faces away from it is certain to be hidden.
    fn eye_for_culling(&self, placement: &Placement) -> Option<DVec4> {
        let camera = &self.frame.camera;
        let is_outside = camera.orthographic
            || placement
                .bounds
                .grown(camera.distance * 0.01)
                .distance_squared(camera.eye())
                > 0.0;
        let has_openings = self.frame.cut.is_some()
            || self.frame.is_see_through
            || (self.model_pass.model.parts_are_sets() && !self.model_pass.hidden.is_empty());
        let inverse = placement.inverse().filter(|_| {
            self.model_pass.is_airtight && placement.counted && is_outside && !has_openings
        })?;
        Some(DMat4::from(inverse) * camera.homogeneous_eye())
            .filter(|eye| eye.truncate() != DVec3::ZERO)
    }

    fn add(&mut self, together: &[usize], pieces: &'a [MeshChunk], draws: &mut Vec<Draw<'a>>) {
        let (model_pass, first) = (self.model_pass, self.instances.len() as u32);
        let by_sets = model_pass.model.parts_are_sets();
        for &index in together {
            self.instances
                .push(self.instance(index, !by_sets && model_pass.selected == Some(index)));
        }
        if by_sets {
            self.instances.push(self.instance(0, true));
        }
        let placement = &model_pass.model.placements()[together[0]];
        let culling = (together.len() == 1 && self.frame.quality.culled).then(|| {
            (
                self.sides_in(placement.transform),
                self.eye_for_culling(placement),
            )
        });
        let is_culled = |run: &DrawRun| {
            let test = run.cluster.as_ref().zip(culling.as_ref());
            test.is_some_and(|(cluster, (sides, eye))| {
                is_outside(&cluster.bounds, sides)
                    || eye.is_some_and(|eye| cluster.faces_away_from(eye))
            })
        };
        for piece in pieces {
            for run in piece.runs.iter().filter(|run| {
                !run.set.is_some_and(|set| model_pass.hidden.contains(&set)) && !is_culled(run)
            }) {
                let start = first + u32::from(run.set.is_some() && run.set == model_pass.selected);
                let next = Draw {
                    piece,
                    indices: run.indices.clone(),
                    instances: start..start + together.len() as u32,
                    texture: run.texture,
                };
                match draws.last_mut() {
                    Some(last)
                        if std::ptr::eq(last.piece, piece)
                            && last.indices.end == next.indices.start
                            && (&last.instances, last.texture)
                                == (&next.instances, next.texture) =>
                    {
                        last.indices.end = next.indices.end;
                    }
                    _ => draws.push(next),
                }
            }
        }
    }
}

/// Whether a box lies wholly outside one of the planes, each positive on its inner side.
fn is_outside(bounds: &Bounds, planes: &[DVec4]) -> bool {
    let (centre, half) = (bounds.centre(), bounds.size() / 2.0);
    planes
        .iter()
        .any(|plane| plane.dot(centre.extend(1.0)) + plane.truncate().abs().dot(half) < 0.0)
}
