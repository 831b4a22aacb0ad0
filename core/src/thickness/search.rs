//! The parts of a surface with little material behind them.
//!
//! A small triangle gets one ray, and so does a middling one with an even wall of like triangles behind it. A large
//! one gets the prism behind it, so that a small thin spot under it is found exactly. Both are traced in packets.

use super::normal_cells::{AVERTED_CELLS, OPPOSITE_CELLS, direction_cell};
use super::prisms::{Behind, Patch, Piece, Probe};
use crate::base::Progress;
use crate::geometry::{Ray, triangle};
use crate::mesh::Mesh;
use crate::shape::Shape;
use crate::spatial::{Beam, Branch, PACKET_BEAMS, Tracer, set_bits};
use rayon::prelude::*;
use std::ops::ControlFlow;

/// The longest edge, in units of the reach, that one ray stands for. A thin spot that it misses is
/// smaller than a wall is thick, and is still found from its other side.
const ONE_RAY: f64 = 1.25;
/// The same where the wall behind it is even.
const ONE_RAY_IF_EVEN: f64 = 5.0;
/// The same for a piece of a large triangle.
const ONE_RAY_IF_CUT: f64 = 0.5;
/// On a curved wall the next facet leans, so its plane strays by up to this share of the depth.
const CURVED_FRACTION: f64 = 0.5;
/// A prism that reaches more of the tree's leaves is halved. At the hub of a fan all are near, though few are behind it.
const MAX_LEAVES: u32 = 48;
/// However large a triangle is, it is cut into no more pieces than this.
const MAX_PIECES: f64 = 262_144.0;
/// A prism is searched this share smaller than it is, which leaves out the faces that only touch its sides.
const RIM_FRACTION: f64 = 3e-4;
const MAX_PACKETS_PER_TASK: usize = 32;

/// What one task found.
#[derive(Default)]
pub struct Patches {
    /// Triangles that have one depth all over.
    pub whole: Vec<(u32, f64)>,
    pub parts: Vec<Patch>,
}

impl Patches {
    pub fn len(&self) -> usize {
        self.whole.len() + self.parts.len()
    }

    pub fn iter<'a>(&'a self, mesh: &'a Mesh) -> impl Iterator<Item = Patch> + 'a {
        let whole = |&(id, depth): &(u32, f64)| Patch {
            triangle: id,
            corners: mesh.points(id),
            depths: [depth; 3],
        };
        self.whole
            .iter()
            .map(whole)
            .chain(self.parts.iter().copied())
    }
}

pub fn thin_patches<'a>(
    shape: &Shape,
    new_probe: impl Fn() -> Probe<'a> + Sync,
    progress: &Progress,
) -> Vec<Patches> {
    let (mesh, tree) = (&*shape.mesh, shape.bvh());
    // Made before the tasks fan out, or each would make its own.
    shape.solid_count();
    let directions = tree.gather_bits(|id| 1 << direction_cell(triangle::cross(mesh.points(id))));
    let is_sound = shape.is_known_intersection_free() && shape.edges().is_closed();
    let (tracer, inverted) = (
        Tracer {
            tags: Some(&directions),
            ..Tracer::new(tree, mesh)
        },
        shape.inverted_shells(),
    );
    let reach = new_probe().reach;
    let has_opposite_in_reach = |branch: &&Branch| {
        let (mut own, mut opposite) = (directions[branch.index], 0);
        while own != 0 {
            opposite |= OPPOSITE_CELLS[own.trailing_zeros() as usize];
            own &= own - 1;
        }
        let near = tree.compact_box(branch.bounds().grown(reach));
        let is_near =
            |other: Branch| other.overlaps(&near) && directions[other.index] & opposite != 0;
        tree.visit(is_near, |_| ControlFlow::Break(())).is_some()
    };
    let measure = |task: &[Branch]| {
        let mut slots = Vec::new();
        task.iter()
            .filter(has_opposite_in_reach)
            .for_each(|branch| branch.list_slots(&mut slots));
        // Behind an inverted shell's faces is air.
        let is_wall = |&id: &u32| {
            !triangle::is_degenerate(mesh.points(id))
                && inverted
                    .binary_search(&shape.shells().of_triangle[id as usize])
                    .is_err()
        };
        let probe = &new_probe();
        let search = Search {
            shape,
            probe,
            tracer,
            is_sound,
            is_mostly_thin: false,
            progress,
            found: Patches::default(),
        };
        search.run(
            slots
                .into_iter()
                .map(|slot| tree.order()[slot])
                .filter(is_wall),
        )
    };
    let branches = tree.packet_branches();
    // Large triangles cost far more than small ones, so every task must be free to go to another thread.
    let per_task = (branches.len() / 64).clamp(2, MAX_PACKETS_PER_TASK);
    branches
        .par_chunks(per_task)
        .with_max_len(1)
        .map(measure)
        .collect()
}

/// The first face behind a point, and its depth.
type Hit = Option<(u32, f64)>;

struct Search<'a> {
    shape: &'a Shape,
    probe: &'a Probe<'a>,
    /// Its tags are the cells of the triangles' normals.
    tracer: Tracer<'a>,
    /// Whether a ray from inside can meet its own shell only by leaving it.
    is_sound: bool,
    /// Whether most of the last rays hit. Then the next are likely to need every face, and take those at once.
    is_mostly_thin: bool,
    progress: &'a Progress,
    found: Patches,
}

impl Search<'_> {
    fn run(mut self, triangles: impl Iterator<Item = u32>) -> Patches {
        let (mesh, reach) = (&*self.shape.mesh, self.probe.reach);
        let piece = |id: u32| {
            let corners = mesh.points(id);
            let area = triangle::area(corners);
            let least_area = (reach * reach / 4.0).max(area / MAX_PIECES);
            Piece {
                triangle: id,
                corners,
                normal: triangle::normal(corners),
                area,
                least_area,
            }
        };
        let is_within = |piece: &Piece, reaches: f64| {
            triangle::longest_squared(piece.corners) <= (reaches * reach).powi(2)
        };
        let (lesser, mut large): (Vec<_>, Vec<_>) = triangles
            .map(piece)
            .partition(|piece| is_within(piece, ONE_RAY_IF_EVEN));
        for packet in lesser.chunks(PACKET_BEAMS) {
            for (piece, wall) in packet.iter().zip(self.walls_behind(packet)) {
                match wall {
                    Some((_, depth)) if is_within(piece, ONE_RAY) => {
                        self.found.whole.push((piece.triangle, depth))
                    }
                    None if is_within(piece, ONE_RAY) => {}
                    Some((other, depth)) if self.is_even(piece, other, depth) => {
                        self.found.whole.push((piece.triangle, depth))
                    }
                    _ => large.push(*piece),
                }
            }
        }
        let mut small = Vec::new();
        while !large.is_empty() && !self.progress.is_cancelled() {
            let packet = large.split_off(large.len().saturating_sub(PACKET_BEAMS));
            for piece in set_bits(self.measure_prisms(&packet)).map(|lane| packet[lane]) {
                if piece.area <= piece.least_area {
                    small.push(piece);
                    continue;
                }
                for half in triangle::halves(piece.corners).map(|corners| Piece {
                    corners,
                    area: piece.area / 2.0,
                    ..piece
                }) {
                    if is_within(&half, ONE_RAY_IF_CUT) {
                        &mut small
                    } else {
                        &mut large
                    }
                    .push(half);
                }
            }
        }
        for packet in small
            .chunks(PACKET_BEAMS)
            .take_while(|_| !self.progress.is_cancelled())
        {
            for (piece, wall) in packet.iter().zip(self.walls_behind(packet)) {
                self.found
                    .parts
                    .extend(wall.map(|(_, depth)| piece.patch([depth; 3])));
            }
        }
        self.found.whole.shrink_to_fit();
        self.found.parts.shrink_to_fit();
        self.found
    }

    /// Whether the face behind its middle is about as large, and its plane stays within reach
    /// and at nearly one depth under all three corners.
    fn is_even(&self, piece: &Piece, other: u32, depth: f64) -> bool {
        let behind = self.shape.mesh.points(other);
        let plane = triangle::cross(behind);
        let is_even = |corner: &_| {
            let under = plane.dot(corner - behind[0]) / plane.dot(piece.normal);
            under < self.probe.reach && (under - depth).abs() <= CURVED_FRACTION * depth
        };
        2.0 * plane.length() >= piece.area && piece.corners.iter().all(is_even)
    }

    /// What lies behind the piece, shrunk towards its middle by `share`. It enters the branches with normals in `cells`.
    fn beam(&self, piece: &Piece, share: f64, cells: u64) -> Beam {
        let (middle, shift) = (
            triangle::centroid(piece.corners),
            piece.normal * self.probe.start,
        );
        let corners = piece
            .corners
            .map(|corner| corner.lerp(middle, share) - shift);
        Beam {
            tags: cells,
            ..Beam::new(corners, -piece.normal, self.probe.reach - self.probe.start)
        }
    }

    /// The opposite face that ends the wall behind each piece's middle.
    fn walls_behind(&mut self, pieces: &[Piece]) -> [Hit; PACKET_BEAMS] {
        let (mesh, shells) = (&*self.shape.mesh, &self.shape.shells().of_triangle);
        let takes_all = self.is_mostly_thin && !self.is_sound;
        let cells = |piece: &Piece| match (takes_all, self.is_sound) {
            (true, _) => u64::MAX,
            (_, true) => AVERTED_CELLS[direction_cell(piece.normal)],
            (_, false) => OPPOSITE_CELLS[direction_cell(piece.normal)],
        };
        let mut beams: Vec<_> = pieces
            .iter()
            .map(|piece| self.beam(piece, 1.0, cells(piece)))
            .collect();
        let mut hits = self.first_hits(pieces, &beams);
        // Only where something is hit can a face that looks another way be in front of it.
        for ((beam, piece), hit) in beams.iter_mut().zip(pieces).zip(&hits) {
            let is_settled = |(other, _): (u32, f64)| {
                self.is_sound && shells[other as usize] == shells[piece.triangle as usize]
            };
            beam.tags = if hit.is_none_or(is_settled) {
                0
            } else {
                u64::MAX
            };
        }
        self.is_mostly_thin = 2 * hits.iter().flatten().count() > pieces.len();
        if !takes_all && beams.iter().any(|beam| beam.tags != 0) {
            hits.iter_mut()
                .zip(self.first_hits(pieces, &beams))
                .for_each(|(hit, again)| *hit = again.or(*hit));
        }
        for (piece, hit) in pieces.iter().zip(&mut hits) {
            let middle = triangle::centroid(piece.corners);
            *hit = hit.filter(|&(other, depth)| {
                self.probe
                    .ends_wall(piece, middle, mesh.points(other), depth)
            });
        }
        hits
    }

    fn first_hits(&self, pieces: &[Piece], beams: &[Beam]) -> [Hit; PACKET_BEAMS] {
        let mut hits: [Hit; PACKET_BEAMS] = [None; PACKET_BEAMS];
        self.tracer.trace(beams, &mut |slot, reaching| {
            let other = self.shape.bvh().order()[slot];
            for lane in set_bits(reaching).filter(|&lane| pieces[lane].triangle != other) {
                let ray = Ray {
                    origin: triangle::centroid(pieces[lane].corners),
                    direction: beams[lane].direction,
                };
                let nearer =
                    self.probe.start..hits[lane].map_or(self.probe.reach, |(_, depth)| depth);
                if let Some((depth, _)) = triangle::hit(self.shape.mesh.points(other), &ray)
                    && nearer.contains(&depth)
                {
                    hits[lane] = Some((other, depth));
                }
            }
            0
        });
        hits
    }

    /// Returns the pieces that have too much behind them to be measured at once.
    fn measure_prisms(&mut self, pieces: &[Piece]) -> u32 {
        let (mesh, order) = (&*self.shape.mesh, self.shape.bvh().order());
        let beam = |piece: &Piece| {
            let share = RIM_FRACTION
                .min(self.probe.start / triangle::longest_squared(piece.corners).sqrt() * 3.0);
            self.beam(piece, share, OPPOSITE_CELLS[direction_cell(piece.normal)])
        };
        let mut beams: Vec<_> = pieces.iter().map(beam).collect();
        let mut with_opposite = 0;
        let mut crowded = Tracer {
            most_leaves: Some(MAX_LEAVES),
            ..self.tracer
        }
        .trace(&beams, &mut |slot, reaching| {
            let corners = mesh.points(order[slot]);
            set_bits(reaching).for_each(|lane| {
                with_opposite |= u32::from(pieces[lane].is_opposite(corners)) << lane
            });
            with_opposite
        });
        if with_opposite == 0 {
            return crowded;
        }
        for (lane, beam) in beams.iter_mut().enumerate() {
            beam.tags = if with_opposite >> lane & 1 == 1 {
                u64::MAX
            } else {
                0
            };
        }
        let mut faces = Vec::with_capacity(8 * PACKET_BEAMS);
        crowded |= Tracer {
            most_leaves: Some(2 * MAX_LEAVES),
            ..self.tracer
        }
        .trace(&beams, &mut |slot, reaching| {
            faces.push((order[slot], reaching));
            0
        });
        let mut behind = Behind::new(self.probe);
        for lane in set_bits(with_opposite & !crowded) {
            let own = faces.iter().filter(|&&(id, reaching)| {
                reaching >> lane & 1 == 1 && id != pieces[lane].triangle
            });
            let is_done = behind.measure(
                &pieces[lane],
                own.map(|&(id, _)| mesh.points(id)),
                &mut self.found.parts,
            );
            crowded |= u32::from(!is_done) << lane;
        }
        crowded
    }
}
