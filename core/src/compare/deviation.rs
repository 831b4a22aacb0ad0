//! The one-sided Hausdorff distance from one surface to another, sampled over its faces and refined by
//! a beam search.

use crate::base::{Progress, Result};
use crate::geometry::{Triangle, triangle};
use crate::model::Shape;
use crate::spatial::Nearest;
use glam::DVec3;
use rayon::prelude::*;

/// About how many pieces the changed surface is cut into.
const PIECES: f64 = 40_000.0;
/// How many of the farthest pieces are followed to their peak, and for how many halvings.
const BEAM: usize = 48;
const ROUNDS: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub triangle: u32,
    pub corners: Triangle,
    /// Negative behind the other surface.
    pub distances: [f64; 3],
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
        progress: &Progress,
    ) -> Result<Self> {
        let area: f64 = triangles.iter().map(|&id| triangle::area(own.mesh.points(id))).sum();
        let mut sampler = Self {
            other,
            noise,
            grain: (2.0 * area / PIECES).sqrt().max(16.0 * noise),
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
        let sample = |(&position, is_needed): (&DVec3, bool)| {
            (is_needed && !progress.is_cancelled()).then(|| sampler.sample(position))
        };
        let at_vertex: Vec<_> = own.mesh.positions.par_iter().zip(is_needed).map(sample).collect();
        let pieces = triangles.par_iter().flat_map_iter(|&id| {
            let mut pieces = Vec::new();
            if let ([Some(a), Some(b), Some(c)], false) = (
                own.mesh.triangles[id as usize].map(|vertex| at_vertex[vertex as usize]),
                progress.is_cancelled(),
            ) {
                sampler.divide(id, own.mesh.points(id), [a, b, c], false, &mut pieces);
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
        let nearest = self.other.bvh().nearest(&self.other.mesh, point, self.noise).unwrap_or(Nearest {
            triangle: 0,
            distance: 0.0,
            point,
        });
        if nearest.distance.abs() <= self.noise { Nearest { distance: 0.0, ..nearest } } else { nearest }
    }

    fn divide(
        &self,
        id: u32,
        mut corners: Triangle,
        mut samples: [Nearest; 3],
        is_last: bool,
        pieces: &mut Vec<Piece>,
    ) {
        let distances = samples.map(|sample| sample.distance);
        let corners_touch = distances == [0.0; 3];
        // Distance from one triangle is convex, so a piece whose corners all lie on it does too.
        let lies_on = |sample: &Nearest| {
            corners.iter().all(|&corner| {
                triangle::nearest_point(self.other.mesh.points(sample.triangle), corner).distance(corner)
                    <= self.noise
            })
        };
        if corners_touch && (is_last || samples.iter().any(lies_on)) {
            return;
        }
        let is_even = !corners_touch && samples.iter().all(|sample| sample.triangle == samples[0].triangle);
        let grain = self.grain * if is_even { 4.0 } else { 1.0 };
        if is_last
            || triangle::longest_squared(corners) <= grain * grain
            || triangle::area(corners) <= grain * grain / 8.0
        {
            if corners_touch {
                // It may span a hole in the other surface.
                let (centre, middle) =
                    (triangle::centroid(corners), self.sample(triangle::centroid(corners)));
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
                pieces.push(Piece { triangle: id, corners, distances });
            }
            return;
        }
        let longest = triangle::longest_edge(corners);
        corners.rotate_left(longest);
        samples.rotate_left(longest);
        let point = corners[0].midpoint(corners[1]);
        let middle = self.sample(point);
        self.divide(id, [corners[0], point, corners[2]], [samples[0], middle, samples[2]], false, pieces);
        self.divide(id, [point, corners[1], corners[2]], [middle, samples[1], samples[2]], false, pieces);
    }

    fn farthest_pieces(&self, count: usize) -> Vec<Piece> {
        let mut ranked: Vec<_> = self
            .pieces
            .iter()
            .enumerate()
            .map(|(index, piece)| (std::cmp::Reverse(piece.farthest().0.to_bits()), index))
            .collect();
        if ranked.len() > count {
            ranked.select_nth_unstable(count);
        }
        ranked.iter().take(count).map(|&(_, index)| self.pieces[index]).collect()
    }

    /// Keeps halving the pieces that could hold the farthest point.
    fn climb(&mut self) {
        let mut beam = self.farthest_pieces(BEAM);
        for _ in 0..ROUNDS {
            let halve = |piece: &Piece| {
                triangle::halves(piece.corners).map(|corners| Piece {
                    corners,
                    distances: corners.map(|corner| self.sample(corner).distance),
                    ..*piece
                })
            };
            beam = beam.par_iter().flat_map_iter(halve).collect();
            beam.sort_by(|a, b| b.farthest().0.total_cmp(&a.farthest().0));
            beam.truncate(BEAM);
        }
        self.worst = beam.first().map_or(self.worst, Piece::farthest);
    }

    /// The points of the other surface that are nearest to this one's farthest.
    pub fn footprints(&self) -> Vec<DVec3> {
        self.farthest_pieces(8 * BEAM).iter().map(|piece| self.sample(piece.farthest().1).point).collect()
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
