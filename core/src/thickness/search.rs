//! Searches a whole mesh for thin walls, and chooses for each triangle between one ray and a prism.
//!
//! Rays and prisms are both *beams*, and are traced in packets. A beam's place in its packet is its *lane*, and a set
//! of lanes is a `u32` with a bit for each. A beam's tags are the normal cells of the faces that it looks for.

use super::fragment::{Fragment, Patches, ThinTriangle};
use super::normal_cells::{
    ALL_CELLS, AVERTED_CELLS, NO_CELLS, OPPOSITE_CELLS, cells_opposite_to, direction_cell,
};
use super::prisms::PrismGauge;
use super::probe::Probe;
use crate::base::Progress;
use crate::geometry::{Ray, Triangle, triangle};
use crate::mesh::{ShellId, TriangleId};
use crate::shape::Shape;
use crate::spatial::{Beam, Branch, PACKET_BEAMS, Tags, Tracer, set_bits};
use rayon::prelude::*;
use std::ops::ControlFlow;

/// One ray stands for a triangle whose longest edge is at most this many times the probe's depth. A thin spot that the
/// ray misses is smaller than a wall is thick, and is still found from its other side.
const ONE_RAY_SIZE: f64 = 1.25;
/// One ray stands for a triangle up to this size, in the same unit, if the wall behind it is even.
const ONE_RAY_SIZE_IF_EVEN: f64 = 5.0;
/// One ray stands for a fragment of a larger triangle only up to this size, in the same unit.
const ONE_RAY_SIZE_IF_HALVED: f64 = 0.5;
/// A wall still counts as even if its depth under a corner differs from that at the middle by up to this fraction. That
/// allows for the leaning facets of a curved wall.
const CURVED_FRACTION: f64 = 0.5;
/// A fragment is halved if its prism meets more of the tree's leaves than this. Where many triangles fan out from one
/// vertex, a prism meets all their leaves, though it holds few of their faces.
const MAX_LEAVES: u32 = 48;
/// However large a triangle is, it is cut into no more fragments than this, which is 2¹⁸.
const MAX_FRAGMENTS: f64 = 262_144.0;
/// A prism is searched up to this fraction smaller than it is, which leaves out the faces that only touch its sides.
const PRISM_INSET_FRACTION: f64 = 3e-4;
/// The work is split into about this many parallel tasks, within the limits on a task's size.
const WANTED_TASKS: usize = 64;
const MIN_PACKETS_PER_TASK: usize = 2;
const MAX_PACKETS_PER_TASK: usize = 32;

/// Returns the thin spots of a shape, as each parallel task found them. `new_probe` makes the probe for one task.
pub fn thin_patches<'a>(
    shape: &Shape,
    new_probe: impl Fn() -> Probe<'a> + Sync,
    progress: &Progress,
) -> Vec<Patches> {
    let target = Target::new(shape);
    let branches = shape.bvh().packet_branches();
    let per_task =
        (branches.len() / WANTED_TASKS).clamp(MIN_PACKETS_PER_TASK, MAX_PACKETS_PER_TASK);
    // Large triangles cost far more than small ones, so every task must be free to go to another thread.
    let found: Vec<Patches> = branches
        .par_chunks(per_task)
        .with_max_len(1)
        .map(|branches| target.search(branches, &new_probe(), progress))
        .collect();

    log::debug!(
        "found {} thin patches on {} triangles",
        found.iter().map(Patches::len).sum::<usize>(),
        shape.mesh.triangles.len()
    );
    let crowded: usize = found.iter().map(|task| task.crowded_fragments).sum();
    if crowded > 0 {
        log::debug!("{crowded} fragments were too crowded for a prism, and got one ray each");
    }
    found
}

/// The shape that is measured, with all that the tasks share.
struct Target<'a> {
    shape: &'a Shape,
    /// The cells that the triangles' normals fall in.
    cells: Tags,
    /// The shells that are inside out, in order.
    inverted_shells: &'a [ShellId],
    /// Whether the shape is closed, and each solid is known to be free of intersections. Then the first face of its own
    /// shell that an inward ray meets is one by which the ray leaves.
    is_sound: bool,
}

impl<'a> Target<'a> {
    fn new(shape: &'a Shape) -> Self {
        let bvh = shape.bvh();
        // The shape caches its solids. They are found here, or else each task would find them for itself.
        if shape.has_several_outward_shells() {
            shape.body_by_node();
        }
        let cell_of = |id: TriangleId| direction_cell(triangle::cross(shape.mesh.points(id)));
        Self {
            shape,
            cells: Tags::new(bvh, |id| cell_of(id) as u8),
            is_sound: shape.is_each_solid_known_intersection_free() && shape.edges().is_closed(),
            inverted_shells: shape.inverted_shells(),
        }
    }

    /// Measures the triangles of some branches, as one task.
    fn search(&self, branches: &[Branch], probe: &Probe, progress: &Progress) -> Patches {
        let bvh = self.shape.bvh();
        let mut slots = Vec::new();
        for branch in branches {
            if self.has_opposite_within(branch, probe.max_depth) {
                branch.list_slots(&mut slots);
            }
        }
        let order = bvh.order();
        let triangles = slots.into_iter().map(|slot| order[slot]);
        let search = Search {
            shape: self.shape,
            probe,
            tracer: Tracer {
                tags: Some(&self.cells),
                ..Tracer::new(bvh, &self.shape.mesh)
            },
            is_sound: self.is_sound,
            is_mostly_thin: false,
            progress,
            found: Patches::default(),
        };
        search.run(triangles.filter(|&id| self.has_material_behind(id)))
    }

    /// Returns whether any face within `distance` of a branch may look the opposite way to one of its faces.
    fn has_opposite_within(&self, branch: &Branch, distance: f64) -> bool {
        let bvh = self.shape.bvh();
        let opposite = cells_opposite_to(self.cells.by_node[branch.index]);
        let near = bvh.compact_box(branch.bounds().grown(distance));
        let may_hold_one = |other: Branch| {
            other.overlaps(&near) && self.cells.by_node[other.index] & opposite != 0
        };
        bvh.visit(may_hold_one, |_| ControlFlow::Break(()))
            .is_some()
    }

    /// Returns false for a triangle with no area, and for one of an inverted shell, which has air behind it.
    #[inline]
    fn has_material_behind(&self, id: TriangleId) -> bool {
        if triangle::is_degenerate(self.shape.mesh.points(id)) {
            return false;
        }
        let shell = self.shape.shells().of_triangle[id];
        self.inverted_shells.binary_search(&shell).is_err()
    }
}

/// A face that a ray meets.
#[derive(Clone, Copy)]
struct Hit {
    triangle: TriangleId,
    depth: f64,
}

/// The hit of each lane of a packet, if it has one.
type PacketHits = [Option<Hit>; PACKET_BEAMS];

/// The state of one parallel task.
struct Search<'a, 'p> {
    shape: &'a Shape,
    probe: &'a Probe<'p>,
    /// A tracer whose tags are the cells of the triangles' normals.
    tracer: Tracer<'a>,
    /// The same as [`Target::is_sound`].
    is_sound: bool,
    /// Whether most rays of the last packet hit. Then the next packet is likely to need the second pass of
    /// [`Self::walls_behind`] too, and so may look at every face in the first.
    is_mostly_thin: bool,
    progress: &'a Progress,
    found: Patches,
}

impl Search<'_, '_> {
    /// Measures the triangles by rays where those are enough, and otherwise by prisms.
    fn run(mut self, triangles: impl Iterator<Item = TriangleId>) -> Patches {
        let max_ray_size = ONE_RAY_SIZE_IF_EVEN * self.probe.max_depth;
        let (for_rays, mut for_prisms): (Vec<Fragment>, Vec<Fragment>) = triangles
            .map(|id| self.whole_fragment(id))
            .partition(|fragment| fragment.is_within(max_ray_size));
        self.measure_triangles_by_rays(&for_rays, &mut for_prisms);
        let leftovers = self.measure_by_prisms(for_prisms);
        self.measure_fragments_by_rays(&leftovers);

        self.found.crowded_fragments = leftovers.len();
        self.found.whole.shrink_to_fit();
        self.found.partial.shrink_to_fit();
        self.found
    }

    #[inline]
    fn whole_fragment(&self, id: TriangleId) -> Fragment {
        let corners = self.shape.mesh.points(id);
        let area = triangle::area(corners);
        let square_of_half_depth = self.probe.max_depth * self.probe.max_depth / 4.0;
        Fragment {
            triangle: id,
            corners,
            normal: triangle::normal(corners),
            area,
            min_area: square_of_half_depth.max(area / MAX_FRAGMENTS),
        }
    }

    /// Gives each whole triangle one ray. Those that one ray cannot stand for are added to `for_prisms`.
    fn measure_triangles_by_rays(
        &mut self,
        triangles: &[Fragment],
        for_prisms: &mut Vec<Fragment>,
    ) {
        for packet in triangles.chunks(PACKET_BEAMS) {
            for (fragment, wall) in packet.iter().zip(self.walls_behind(packet)) {
                let is_ray_enough = fragment.is_within(ONE_RAY_SIZE * self.probe.max_depth)
                    || wall.is_some_and(|wall| self.is_even(fragment, wall));
                if !is_ray_enough {
                    for_prisms.push(*fragment);
                } else if let Some(wall) = wall {
                    self.found.whole.push(ThinTriangle {
                        triangle: fragment.triangle,
                        depth: wall.depth,
                    });
                }
            }
        }
    }

    /// Measures fragments by their prisms, and halves those that are too crowded. Returns the crowded fragments that
    /// are too small to go on with, which are left for one ray each.
    fn measure_by_prisms(&mut self, mut pending: Vec<Fragment>) -> Vec<Fragment> {
        let mut leftovers = Vec::new();
        while !pending.is_empty() && !self.progress.is_cancelled() {
            let packet = pending.split_off(pending.len().saturating_sub(PACKET_BEAMS));
            for lane in set_bits(self.measure_prism_packet(&packet)) {
                let crowded = packet[lane];
                if crowded.area <= crowded.min_area {
                    leftovers.push(crowded);
                    continue;
                }
                for half in crowded.halves() {
                    if half.is_within(ONE_RAY_SIZE_IF_HALVED * self.probe.max_depth) {
                        leftovers.push(half);
                    } else {
                        pending.push(half);
                    }
                }
            }
        }
        leftovers
    }

    /// Gives each fragment one ray, which stands for all of it.
    fn measure_fragments_by_rays(&mut self, fragments: &[Fragment]) {
        for packet in fragments.chunks(PACKET_BEAMS) {
            if self.progress.is_cancelled() {
                return;
            }
            for (fragment, wall) in packet.iter().zip(self.walls_behind(packet)) {
                if let Some(wall) = wall {
                    self.found.partial.push(fragment.patch([wall.depth; 3]));
                }
            }
        }
    }

    /// Returns whether the face behind a fragment's middle has at least a quarter of its area, and that face's plane
    /// stays thin and at nearly one depth under all three corners.
    fn is_even(&self, fragment: &Fragment, wall: Hit) -> bool {
        let behind = self.shape.mesh.points(wall.triangle);
        let cross = triangle::cross(behind);
        let is_large_enough = 2.0 * cross.length() >= fragment.area;
        is_large_enough
            && fragment.corners.iter().all(|corner| {
                let depth = cross.dot(corner - behind[0]) / cross.dot(fragment.normal);
                depth < self.probe.max_depth
                    && (depth - wall.depth).abs() <= CURVED_FRACTION * wall.depth
            })
    }

    /// Returns the beam behind some corners that lie in a fragment's plane.
    #[inline]
    fn beam(&self, fragment: &Fragment, corners: Triangle, cells: u64) -> Beam {
        let shift = fragment.normal * self.probe.min_depth;
        let [a, b, c] = corners;
        Beam {
            tags: cells,
            ..Beam::new(
                [a - shift, b - shift, c - shift],
                -fragment.normal,
                self.probe.max_depth - self.probe.min_depth,
            )
        }
    }

    /// Returns the ray behind a fragment's middle, which is a beam that has shrunk to a point.
    #[inline]
    fn ray(&self, fragment: &Fragment, cells: u64) -> Beam {
        self.beam(fragment, [triangle::centroid(fragment.corners); 3], cells)
    }

    /// Returns the prism behind a fragment, which looks for opposite faces.
    #[inline]
    fn prism(&self, fragment: &Fragment) -> Beam {
        // On a long fragment the fraction is less, so that no corner moves by more than about twice the probe's minimum
        // depth.
        let longest_edge = triangle::longest_squared(fragment.corners).sqrt();
        let inset = PRISM_INSET_FRACTION.min(self.probe.min_depth / longest_edge * 3.0);
        let middle = triangle::centroid(fragment.corners);
        let corners = fragment.corners.map(|corner| corner.lerp(middle, inset));
        self.beam(
            fragment,
            corners,
            OPPOSITE_CELLS[direction_cell(fragment.normal)],
        )
    }

    /// Returns the opposite face that ends a thin wall behind each fragment's middle, if there is one.
    ///
    /// Most rays hit nothing, so the first pass looks only at faces that could end a wall. A second pass looks at every
    /// face, but only for the rays whose hit may have another face in front of it.
    fn walls_behind(&mut self, fragments: &[Fragment]) -> PacketHits {
        let takes_all_at_once = self.is_mostly_thin && !self.is_sound;
        let mut rays: Vec<Beam> = fragments
            .iter()
            .map(|fragment| self.ray(fragment, self.first_pass_cells(fragment, takes_all_at_once)))
            .collect();
        let mut hits = self.first_hits(fragments, &rays);
        self.is_mostly_thin = 2 * hits.iter().flatten().count() > fragments.len();
        if !takes_all_at_once {
            self.find_nearer_hits(fragments, &mut rays, &mut hits);
        }
        for (fragment, hit) in fragments.iter().zip(&mut hits) {
            hit.take_if(|hit| !fragment.is_opposite(self.shape.mesh.points(hit.triangle)));
        }
        let with_hits = fragments.iter().zip(&hits).filter(|(_, hit)| hit.is_some());
        self.probe.focus_on(with_hits.map(|(fragment, _)| fragment));
        for (fragment, hit) in fragments.iter().zip(&mut hits) {
            let middle = triangle::centroid(fragment.corners);
            hit.take_if(|hit| self.probe.is_backed(fragment, middle, hit.depth));
        }
        hits
    }

    /// Returns whether a face can end the wall behind a fragment, or hide its end. One of another solid cannot, since
    /// the fragment's own solid goes on through it.
    #[inline]
    fn counts_for(&self, fragment: &Fragment, face: TriangleId) -> bool {
        face != fragment.triangle && !self.shape.is_on_another_solid(fragment.triangle, face)
    }

    /// Returns the normal cells of the faces that a fragment's ray looks for in the first pass.
    #[inline]
    fn first_pass_cells(&self, fragment: &Fragment, takes_all_at_once: bool) -> u64 {
        if takes_all_at_once {
            ALL_CELLS
        } else if self.is_sound {
            // These hold every face by which the ray can leave its shell.
            AVERTED_CELLS[direction_cell(fragment.normal)]
        } else {
            OPPOSITE_CELLS[direction_cell(fragment.normal)]
        }
    }

    /// Traces again, through every face, the rays whose hit may not be the first.
    fn find_nearer_hits(&self, fragments: &[Fragment], rays: &mut [Beam], hits: &mut PacketHits) {
        let shells = &self.shape.shells().of_triangle;
        for ((ray, fragment), hit) in rays.iter_mut().zip(fragments).zip(hits.iter()) {
            let is_settled = hit.is_none_or(|hit| {
                self.is_sound && shells[hit.triangle] == shells[fragment.triangle]
            });
            ray.tags = if is_settled { NO_CELLS } else { ALL_CELLS };
        }
        if rays.iter().any(|ray| ray.tags != NO_CELLS) {
            for (hit, nearer) in hits.iter_mut().zip(self.first_hits(fragments, rays)) {
                *hit = nearer.or(*hit);
            }
        }
    }

    /// Returns the nearest face that each ray meets, of those that its tags ask for.
    fn first_hits(&self, fragments: &[Fragment], rays: &[Beam]) -> PacketHits {
        let mut hits: PacketHits = [None; PACKET_BEAMS];
        self.tracer.trace(rays, &mut |slot, lanes| {
            let other = self.shape.bvh().order()[slot];
            for lane in set_bits(lanes).filter(|&lane| self.counts_for(&fragments[lane], other)) {
                let ray = Ray {
                    origin: triangle::centroid(fragments[lane].corners),
                    direction: rays[lane].direction,
                };
                let max_depth = hits[lane].map_or(self.probe.max_depth, |hit| hit.depth);
                if let Some((depth, _)) = triangle::hit(self.shape.mesh.points(other), &ray)
                    && (self.probe.min_depth..max_depth).contains(&depth)
                {
                    hits[lane] = Some(Hit {
                        triangle: other,
                        depth,
                    });
                }
            }
            // No ray stops early, since a later face may be nearer.
            0
        });
        hits
    }

    /// Measures a packet of fragments by their prisms. Returns the lanes that hold too many faces to be measured.
    fn measure_prism_packet(&mut self, fragments: &[Fragment]) -> u32 {
        let mesh = &*self.shape.mesh;
        let order = self.shape.bvh().order();
        let mut prisms: Vec<Beam> = fragments
            .iter()
            .map(|fragment| self.prism(fragment))
            .collect();

        // The first pass only asks which prisms hold an opposite face, and stops each at its first.
        let mut with_opposite = 0;
        let mut crowded = self
            .tracer_up_to(MAX_LEAVES)
            .trace(&prisms, &mut |slot, lanes| {
                let corners = mesh.points(order[slot]);
                for lane in set_bits(lanes) {
                    let fragment = &fragments[lane];
                    let may_end_wall =
                        fragment.is_opposite(corners) && self.counts_for(fragment, order[slot]);
                    with_opposite |= u32::from(may_end_wall) << lane;
                }
                with_opposite
            });
        if with_opposite == 0 {
            return crowded;
        }

        // The second pass gathers every face in those prisms, since any of them may hide an opposite one.
        for (lane, prism) in prisms.iter_mut().enumerate() {
            prism.tags = if has_lane(with_opposite, lane) {
                ALL_CELLS
            } else {
                NO_CELLS
            };
        }
        let mut faces_with_lanes = Vec::with_capacity(8 * PACKET_BEAMS);
        crowded |= self
            .tracer_up_to(2 * MAX_LEAVES)
            .trace(&prisms, &mut |slot, lanes| {
                faces_with_lanes.push((order[slot], lanes));
                0
            });

        let measured = with_opposite & !crowded;
        self.probe
            .focus_on(set_bits(measured).map(|lane| &fragments[lane]));
        let mut gauge = PrismGauge::new(self.probe);
        let mut patches = std::mem::take(&mut self.found.partial);
        for lane in set_bits(measured) {
            let fragment = &fragments[lane];
            let faces = faces_with_lanes
                .iter()
                .filter(|&&(id, lanes)| has_lane(lanes, lane) && self.counts_for(fragment, id))
                .map(|&(id, _)| mesh.points(id));
            if !gauge.measure(fragment, faces, &mut patches) {
                crowded |= 1 << lane;
            }
        }
        self.found.partial = patches;
        crowded
    }

    /// Returns a tracer that gives up a beam once it has met more than `max_leaves` leaves.
    fn tracer_up_to(&self, max_leaves: u32) -> Tracer<'_> {
        Tracer {
            max_leaves: Some(max_leaves),
            ..self.tracer
        }
    }
}

#[inline]
fn has_lane(lanes: u32, lane: usize) -> bool {
    lanes >> lane & 1 == 1
}
