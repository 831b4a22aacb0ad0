//! The one-sided Hausdorff distance from one surface to another, sampled over its faces and refined by
//! a beam search. Where only the largest is wanted, what cannot beat it is not sampled (branch and bound).

use crate::base::{Progress, Result};
use crate::geometry::{Triangle, triangle};
use crate::shape::Shape;
use crate::spatial::Nearest;
use glam::DVec3;
use rayon::prelude::*;

/// About how many pieces the changed surface is cut into.
const PIECES: f64 = 40_000.0;
/// Without a map to draw, they only start the climb, and a mesh of few triangles needs few.
const FEWEST_PIECES: f64 = 1_500.0;
/// How many of the farthest pieces are followed to their peak, and for how many halvings.
const BEAM: usize = 48;
const ROUNDS: usize = 40;
/// What could beat the largest distance by less than this share is not searched.
const PRECISION: f64 = 1e-4;
/// One vertex in this many is measured first, for a rough idea of the largest distance.
const SCOUT_STRIDE: usize = 32;
/// So many vertices are measured in a row, each starting from the triangle nearest to the one before.
const VERTICES_IN_A_ROW: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub triangle: u32,
    pub corners: Triangle,
    /// Negative behind the other surface.
    pub distances: [f64; 3],
    /// No point of it is farther.
    bound: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Largest,
    Everywhere,
}

impl Piece {
    fn farthest(&self) -> (f64, DVec3) {
        let corner = DVec3::from(self.distances).abs().max_position();
        (self.distances[corner].abs(), self.corners[corner])
    }
}

pub(super) struct DeviationSampler<'a> {
    other: &'a Shape,
    noise: f64,
    grain: f64,
    /// Pieces that get no farther than this are left out.
    floor: f64,
    /// A point that is nearer than this needs no exact distance.
    near_enough: f64,
    /// The points of the other surface that are nearest to the farthest vertices.
    vertex_footprints: Vec<DVec3>,
    /// Those that deviate.
    pub pieces: Vec<Piece>,
    worst: (f64, DVec3),
}

impl<'a> DeviationSampler<'a> {
    /// Measures some triangles of `own` against `other`.
    pub fn new(
        own: &Shape,
        triangles: &[u32],
        other: &'a Shape,
        noise: f64,
        wanted: Wanted,
        progress: &Progress,
    ) -> Result<Self> {
        let area: f64 = triangles
            .iter()
            .map(|&id| triangle::area(own.mesh.points(id)))
            .sum();
        let pieces = match wanted {
            Wanted::Largest => (triangles.len() as f64 / 4.0).clamp(FEWEST_PIECES, PIECES),
            Wanted::Everywhere => PIECES,
        };
        let mut sampler = Self {
            other,
            noise,
            grain: (2.0 * area / pieces).sqrt().max(16.0 * noise),
            floor: 0.0,
            near_enough: 0.0,
            vertex_footprints: Vec::new(),
            pieces: Vec::new(),
            worst: (0.0, DVec3::ZERO),
        };
        if triangles.is_empty() || other.bvh().root().is_none() {
            return Ok(sampler);
        }
        let mut is_needed = vec![false; own.mesh.positions.len()];
        triangles
            .iter()
            .flat_map(|&id| own.mesh.triangles[id as usize])
            .for_each(|vertex| is_needed[vertex as usize] = true);
        let needed: Vec<u32> = (0..)
            .zip(is_needed)
            .filter(|&(_, is_needed)| is_needed)
            .map(|(vertex, _)| vertex)
            .collect();
        let scouts = needed
            .par_iter()
            .step_by(SCOUT_STRIDE)
            .map(|&vertex| sampler.sample(own.mesh.position(vertex)).distance.abs());
        // A vertex that is nearer than some other needs no exact distance, unless large triangles are to be
        // bounded by it.
        let share = if triangles.len() as f64 > PIECES {
            1.0 + PRECISION
        } else {
            0.25
        };
        let near_enough = if wanted == Wanted::Largest {
            share * scouts.reduce(|| 0.0, f64::max)
        } else {
            0.0
        };
        sampler.near_enough = near_enough;
        let sample_row = |row: &[u32]| {
            let mut likely = None;
            let sample = |&vertex: &u32| {
                let nearest = sampler.sample_within(own.mesh.position(vertex), near_enough, likely);
                likely = Some(nearest.triangle);
                nearest
            };
            row.iter()
                .take_while(|_| !progress.is_cancelled())
                .map(sample)
                .collect::<Vec<_>>()
        };
        let samples: Vec<Nearest> = needed
            .par_chunks(VERTICES_IN_A_ROW)
            .flat_map_iter(sample_row)
            .collect();
        progress.check()?;
        let mut slot_of = vec![0; own.mesh.positions.len()];
        (0..)
            .zip(&needed)
            .for_each(|(slot, &vertex)| slot_of[vertex as usize] = slot as u32);
        let farthest = largest(samples.iter().map(|sample| sample.distance.abs()), 2 * BEAM);
        sampler.vertex_footprints = farthest
            .iter()
            .filter(|&&slot| samples[slot].distance != 0.0)
            .map(|&slot| samples[slot].point)
            .collect();
        sampler.worst = (
            samples[farthest[0]].distance.abs(),
            own.mesh.position(needed[farthest[0]]),
        );
        if wanted == Wanted::Largest {
            sampler.floor = sampler.worst.0 * (1.0 + PRECISION);
        }
        let mut is_peak = vec![wanted == Wanted::Everywhere; needed.len()];
        farthest.iter().for_each(|&slot| is_peak[slot] = true);
        let pieces = triangles.par_iter().with_max_len(256).flat_map_iter(|&id| {
            let mut pieces = Vec::new();
            let (corners, slots) = (
                own.mesh.points(id),
                own.mesh.triangles[id as usize].map(|vertex| slot_of[vertex as usize] as usize),
            );
            // One that is too small to be divided could only start a climb, and those start at the peaks.
            let is_worth_it = triangle::longest_squared(corners) > sampler.grain.powi(2)
                || slots.iter().any(|&slot| is_peak[slot])
                || slots.iter().all(|&slot| samples[slot].distance == 0.0);
            if is_worth_it && !progress.is_cancelled() {
                sampler.divide(
                    id,
                    corners,
                    slots.map(|slot| samples[slot]),
                    false,
                    &mut pieces,
                );
            }
            pieces
        });
        sampler.pieces = pieces.collect();
        progress.check()?;
        sampler.climb();
        Ok(sampler)
    }

    pub fn worst(&self) -> (f64, DVec3) {
        self.worst
    }

    fn sample(&self, point: DVec3) -> Nearest {
        self.sample_within(point, 0.0, None)
    }

    /// The two halves on either side of the longest edge's middle, with their samples.
    fn halves(
        &self,
        mut corners: Triangle,
        mut samples: [Nearest; 3],
    ) -> [(Triangle, [Nearest; 3]); 2] {
        let longest = triangle::longest_edge(corners);
        corners.rotate_left(longest);
        samples.rotate_left(longest);
        let point = corners[0].midpoint(corners[1]);
        let middle = self.sample_within(point, self.near_enough, Some(samples[0].triangle));
        [
            (
                [corners[0], point, corners[2]],
                [samples[0], middle, samples[2]],
            ),
            (
                [point, corners[1], corners[2]],
                [middle, samples[1], samples[2]],
            ),
        ]
    }

    /// Distance from one triangle is convex, so none is larger than the farthest corner's from any.
    fn bound(&self, corners: Triangle, samples: [Nearest; 3]) -> f64 {
        let from_one = |index: usize| {
            let other = self.other.mesh.points(samples[index].triangle);
            let squared = |corner: usize| match samples[corner].triangle == samples[index].triangle
            {
                true => samples[corner].point.distance_squared(corners[corner]),
                false => triangle::nearest_point(other, corners[corner])
                    .distance_squared(corners[corner]),
            };
            squared(0).max(squared(1)).max(squared(2))
        };
        let is_first = |&index: &usize| {
            samples[..index]
                .iter()
                .all(|earlier| earlier.triangle != samples[index].triangle)
        };
        (0..3)
            .filter(is_first)
            .map(from_one)
            .fold(f64::INFINITY, f64::min)
            .sqrt()
            .min(Self::rough_bound(corners, samples))
    }

    /// No point is farther from its nearest corner than the longest edge over √3.
    fn rough_bound(corners: Triangle, samples: [Nearest; 3]) -> f64 {
        samples
            .iter()
            .map(|sample| sample.distance.abs())
            .fold(0.0, f64::max)
            + (triangle::longest_squared(corners) / 3.0).sqrt()
    }

    fn sample_within(&self, point: DVec3, near_enough: f64, likely: Option<u32>) -> Nearest {
        let nearest = self
            .other
            .bvh()
            .nearest_within(&self.other.mesh, point, self.noise.max(near_enough), likely)
            .unwrap_or(Nearest {
                triangle: 0,
                distance: 0.0,
                point,
            });
        if nearest.distance.abs() <= self.noise {
            Nearest {
                distance: 0.0,
                ..nearest
            }
        } else {
            nearest
        }
    }

    fn divide(
        &self,
        id: u32,
        corners: Triangle,
        samples: [Nearest; 3],
        is_last: bool,
        pieces: &mut Vec<Piece>,
    ) {
        let distances = samples.map(|sample| sample.distance);
        let corners_touch = distances == [0.0; 3];
        if Self::rough_bound(corners, samples) <= self.floor {
            return;
        }
        let bound = self.bound(corners, samples);
        if bound <= self.floor.max(self.noise) || (corners_touch && is_last) {
            return;
        }
        let is_even = !corners_touch
            && samples
                .iter()
                .all(|sample| sample.triangle == samples[0].triangle);
        let grain = self.grain * if is_even { 4.0 } else { 1.0 };
        if is_last
            || triangle::longest_squared(corners) <= grain * grain
            || triangle::area(corners) <= grain * grain / 8.0
        {
            if corners_touch {
                // It may span a hole in the other surface.
                let (centre, middle) = (
                    triangle::centroid(corners),
                    self.sample(triangle::centroid(corners)),
                );
                for (a, b) in [(0, 1), (1, 2), (2, 0)] {
                    self.divide(
                        id,
                        [corners[a], corners[b], centre],
                        [samples[a], samples[b], middle],
                        true,
                        pieces,
                    );
                }
            } else {
                pieces.push(Piece {
                    triangle: id,
                    corners,
                    distances,
                    bound,
                });
            }
            return;
        }
        for (corners, samples) in self.halves(corners, samples) {
            self.divide(id, corners, samples, false, pieces);
        }
    }

    fn farthest_pieces(&self, count: usize) -> Vec<Piece> {
        largest(self.pieces.iter().map(|piece| piece.farthest().0), count)
            .into_iter()
            .map(|index| self.pieces[index])
            .collect()
    }

    /// Keeps halving the pieces that could hold the farthest point.
    fn climb(&mut self) {
        let sampled = |piece: Piece| (piece, piece.corners.map(|corner| self.sample(corner)));
        let mut beam: Vec<_> = self
            .farthest_pieces(BEAM)
            .into_iter()
            .map(sampled)
            .collect();
        for _ in 0..ROUNDS {
            let peak = beam.first().map(|(piece, _)| piece.farthest());
            self.worst = peak
                .filter(|peak| peak.0 > self.worst.0)
                .unwrap_or(self.worst);
            beam.retain(|(piece, _)| piece.bound > self.worst.0 * (1.0 + PRECISION));
            beam.truncate(BEAM);
            let halve = |(piece, samples): (Piece, [Nearest; 3])| {
                self.halves(piece.corners, samples)
                    .map(|(corners, samples)| {
                        let distances = samples.map(|sample| sample.distance);
                        (
                            Piece {
                                corners,
                                distances,
                                bound: self.bound(corners, samples),
                                ..piece
                            },
                            samples,
                        )
                    })
            };
            beam = beam.into_iter().flat_map(halve).collect();
            beam.sort_by_cached_key(|(piece, _)| std::cmp::Reverse(piece.farthest().0.to_bits()));
        }
    }

    /// The points of the other surface that are nearest to this one's farthest.
    pub fn footprints(&self) -> Vec<DVec3> {
        let of_pieces = self
            .farthest_pieces(2 * BEAM)
            .into_iter()
            .map(|piece| self.sample(piece.farthest().1).point);
        of_pieces
            .chain(self.vertex_footprints.iter().copied())
            .chain((self.worst.0 > 0.0).then(|| self.sample(self.worst.1).point))
            .collect()
    }

    /// Measures further points of this surface.
    pub fn probe(&mut self, points: &[DVec3]) {
        for &point in points {
            let distance = self.sample(point).distance.abs();
            if distance > self.worst.0 {
                self.worst = (distance, point);
            }
        }
    }
}

/// The indices of the largest values, none negative, from the largest down.
fn largest(values: impl Iterator<Item = f64>, count: usize) -> Vec<usize> {
    let mut ranked: Vec<_> = values
        .map(|value| std::cmp::Reverse(value.to_bits()))
        .zip(0..)
        .collect();
    if ranked.len() > count {
        ranked.select_nth_unstable(count);
        ranked.truncate(count);
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, index)| index).collect()
}
