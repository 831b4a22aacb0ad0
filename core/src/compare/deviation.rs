//! Measures how far one surface gets from another: the one-sided Hausdorff distance.
//!
//! 1. The distance to the other surface is measured at the vertices.
//! 2. Triangles are halved into fragments of about one size, with a distance at each new corner.
//!    Each fragment has an upper bound on its distance. Where only the largest distance is wanted,
//!    a fragment whose bound cannot beat the farthest vertex is dropped (branch and bound).
//! 3. A beam search keeps halving the farthest fragments, to climb to their peaks.
//!
//! Step 2 ends at the fragments' size, and step 3 after a fixed number of rounds. The result is the distance of a real
//! point, so it is too large by no more than [`PRECISION_FRACTION`]. It is too small if a narrow peak lies between the
//! samples, which is what [`DeviationSampler::probe`] is for.

use crate::base::{Classes, Progress, Result, position_key};
use crate::geometry::{Triangle, triangle};
use crate::mesh::{Mesh, TriangleId, VertexId};
use crate::shape::Shape;
use crate::spatial::Nearest;
use glam::DVec3;
use rayon::prelude::*;

/// The changed surface is cut into about this many fragments.
const FRAGMENTS: f64 = 40_000.0;
/// Without a map to draw, fragments only start the climb (step 3). There is then one for this many triangles, and at
/// least [`MIN_FRAGMENTS`].
const TRIANGLES_PER_FRAGMENT: f64 = 4.0;
const MIN_FRAGMENTS: f64 = 1_500.0;
/// The size at which halving stops is at least this many times [`DeviationSampler::noise`].
const MIN_SIZE_IN_NOISES: f64 = 16.0;
/// A fragment whose corners are all nearest to one triangle may be this many times as long, since
/// its distance changes evenly.
const EVEN_SIZE_RATIO: f64 = 4.0;
/// A thin fragment is small enough once its area is this fraction of the square of the size.
const THIN_AREA_FRACTION: f64 = 0.125;

/// The climb follows this many fragments, for this many halvings.
const BEAM_WIDTH: usize = 48;
const CLIMB_ROUNDS: usize = 40;
/// This many of the farthest vertices, and of the farthest fragments, count as peaks.
const PEAKS: usize = 2 * BEAM_WIDTH;
/// What could beat the largest distance by less than this fraction is not searched.
const PRECISION_FRACTION: f64 = 1e-4;

/// One vertex in this many is measured first, for a rough idea of the largest distance.
const SCOUT_STRIDE: usize = 32;
/// In a coarse mesh, distances under this fraction of that rough idea need not be exact.
const COARSE_EXACT_FRACTION: f64 = 0.25;
/// This many vertices are measured in a row, each starting from the triangle nearest to the last.
const VERTICES_IN_A_ROW: usize = 256;
/// A thread takes at most this many triangles at once, since some take far longer than others.
const MAX_TRIANGLES_PER_TASK: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Only the largest distance is wanted.
    Largest,
    /// The distance is wanted all over the surface, to draw a map.
    Everywhere,
}

/// A point of the measured surface, with its unsigned distance from the other.
#[derive(Clone, Copy, Default)]
pub(super) struct Peak {
    pub distance: f64,
    pub point: DVec3,
}

/// A triangular region of one measured triangle.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub triangle: TriangleId,
    pub corners: Triangle,
    /// Each corner's distance from the other surface. It is negative behind that surface.
    pub distances: [f64; 3],
    /// No point of the fragment is farther away than this.
    bound: f64,
}

impl Fragment {
    fn farthest_corner(&self) -> Peak {
        let corner = DVec3::from(self.distances).abs().max_position();
        Peak {
            distance: self.distances[corner].abs(),
            point: self.corners[corner],
        }
    }
}

/// A triangle, with the other surface's nearest point to each of its corners.
#[derive(Clone, Copy)]
struct Sampled {
    corners: Triangle,
    nearest: [Nearest; 3],
}

impl Sampled {
    fn distances(&self) -> [f64; 3] {
        self.nearest.map(|nearest| nearest.distance)
    }

    /// Returns a cheap upper bound on its distance. No point of a triangle is farther from the
    /// nearest corner than the longest edge over √3.
    fn rough_bound(&self) -> f64 {
        let at_corners = self.distances().map(f64::abs).into_iter();
        at_corners.fold(0.0, f64::max) + (triangle::longest_squared(self.corners) / 3.0).sqrt()
    }
}

/// The distances at the vertices of the measured triangles.
struct VertexSamples {
    /// For each vertex that was measured, its index in the other two lists.
    slot_of: Vec<u32>,
    nearest: Vec<Nearest>,
    /// Whether each vertex is one of the farthest. For a map, all of them count.
    is_peak: Vec<bool>,
}

/// The distances from some triangles of one surface to the whole of the `other`.
pub(super) struct DeviationSampler<'a> {
    other: &'a Shape,
    /// A distance up to this is rounding, and counts as zero.
    noise: f64,
    /// Fragments are halved until they are about this long.
    fragment_size: f64,
    /// Fragments that get no farther than this are left out.
    floor: f64,
    /// A point that is nearer than this needs no exact distance.
    near_enough: f64,
    /// The points of the other surface that are nearest to the farthest vertices.
    vertex_footprints: Vec<DVec3>,
    /// The fragments that deviate.
    pub fragments: Vec<Fragment>,
    /// The farthest point found so far.
    pub worst: Peak,
}

impl<'a> DeviationSampler<'a> {
    /// Measures some `triangles` of `mesh` against `other`.
    pub fn new(
        mesh: &Mesh,
        triangles: &[TriangleId],
        other: &'a Shape,
        noise: f64,
        wanted: Wanted,
        progress: &Progress,
    ) -> Result<Self> {
        let mut sampler = Self {
            other,
            noise,
            fragment_size: fragment_size(mesh, triangles, wanted).max(MIN_SIZE_IN_NOISES * noise),
            floor: 0.0,
            near_enough: 0.0,
            vertex_footprints: Vec::new(),
            fragments: Vec::new(),
            worst: Peak::default(),
        };
        if triangles.is_empty() || other.bvh().root().is_none() {
            return Ok(sampler);
        }
        let vertices = sampler.measure_vertices(mesh, triangles, wanted, progress)?;
        if wanted == Wanted::Largest {
            sampler.floor = sampler.distance_to_beat();
        }
        sampler.fragments = triangles
            .par_iter()
            .with_max_len(MAX_TRIANGLES_PER_TASK)
            .flat_map_iter(|&id| sampler.fragments_of(mesh, id, &vertices, progress))
            .collect();
        progress.check()?;
        sampler.climb();
        log::debug!(
            "{} triangles, in {} fragments, deviate by up to {}",
            triangles.len(),
            sampler.fragments.len(),
            sampler.worst.distance
        );
        Ok(sampler)
    }

    /// Returns the points of the other surface that are nearest to this one's farthest points.
    pub fn footprints(&self) -> Vec<DVec3> {
        let mut footprints = Vec::new();
        for fragment in self.farthest_fragments(PEAKS) {
            footprints.push(self.nearest(fragment.farthest_corner().point).point);
        }
        footprints.extend(&self.vertex_footprints);
        if self.worst.distance > 0.0 {
            footprints.push(self.nearest(self.worst.point).point);
        }
        footprints
    }

    /// Measures further points of this surface.
    pub fn probe(&mut self, points: &[DVec3]) {
        for &point in points {
            let distance = self.nearest(point).distance.abs();
            self.keep_if_worst(Peak { distance, point });
        }
    }

    fn keep_if_worst(&mut self, peak: Peak) {
        if peak.distance > self.worst.distance {
            self.worst = peak;
        }
    }

    fn distance_to_beat(&self) -> f64 {
        self.worst.distance * (1.0 + PRECISION_FRACTION)
    }

    /// Measures the vertices of `triangles`, and notes the farthest ones.
    fn measure_vertices(
        &mut self,
        mesh: &Mesh,
        triangles: &[TriangleId],
        wanted: Wanted,
        progress: &Progress,
    ) -> Result<VertexSamples> {
        // Vertices that coincide are measured once. At the hub of a fan, each takes as long as the fan is large.
        let used = vertices_of(mesh, triangles);
        let places = Classes::by_key(
            used.iter()
                .map(|&vertex| position_key(mesh.position(vertex))),
        );
        let vertices: Vec<VertexId> = places.firsts.iter().map(|&first| used[first]).collect();
        if wanted == Wanted::Largest {
            self.near_enough = self.scout(mesh, &vertices, triangles.len());
        }
        let nearest: Vec<Nearest> = vertices
            .par_chunks(VERTICES_IN_A_ROW)
            .flat_map_iter(|row| self.measure_row(mesh, row, progress))
            .collect();
        progress.check()?;

        let peaks = indices_of_largest(nearest.iter().map(|to| to.distance.abs()), PEAKS);
        self.worst = Peak {
            distance: nearest[peaks[0]].distance.abs(),
            point: mesh.position(vertices[peaks[0]]),
        };
        let mut is_peak = vec![wanted == Wanted::Everywhere; vertices.len()];
        for slot in peaks {
            is_peak[slot] = true;
            if nearest[slot].distance != 0.0 {
                self.vertex_footprints.push(nearest[slot].point);
            }
        }
        let mut slot_of = vec![0; mesh.positions.len()];
        for (&vertex, slot) in used.iter().zip(places.of_item) {
            slot_of[vertex] = slot as u32;
        }
        Ok(VertexSamples {
            slot_of,
            nearest,
            is_peak,
        })
    }

    /// Measures a few vertices, and returns the distance under which the others need not be exact.
    fn scout(&self, mesh: &Mesh, vertices: &[VertexId], triangle_count: usize) -> f64 {
        let farthest = vertices
            .par_iter()
            .step_by(SCOUT_STRIDE)
            .map(|&vertex| self.nearest(mesh.position(vertex)).distance.abs())
            .reduce(|| 0.0, f64::max);
        // A vertex that is nearer than some other cannot be the answer. But the large triangles of
        // a coarse mesh are bounded by their vertices, so more of those need to be exact.
        let is_fine_mesh = triangle_count as f64 > FRAGMENTS;
        let fraction = if is_fine_mesh {
            1.0 + PRECISION_FRACTION
        } else {
            COARSE_EXACT_FRACTION
        };
        fraction * farthest
    }

    fn measure_row(&self, mesh: &Mesh, vertices: &[VertexId], progress: &Progress) -> Vec<Nearest> {
        let mut row: Vec<Nearest> = Vec::with_capacity(vertices.len());
        for &vertex in vertices {
            if progress.is_cancelled() {
                break;
            }
            let likely = row.last().map(|previous| previous.triangle);
            row.push(self.nearest_or_near_enough(mesh.position(vertex), self.near_enough, likely));
        }
        row
    }

    /// Returns the fragments of one triangle that deviate.
    fn fragments_of(
        &self,
        mesh: &Mesh,
        id: TriangleId,
        vertices: &VertexSamples,
        progress: &Progress,
    ) -> Vec<Fragment> {
        let corners = mesh.points(id);
        let slots = mesh.triangles[id].map(|vertex| vertices.slot_of[vertex] as usize);
        // A triangle that is too small to divide could only start a climb, and those start at the peaks. But one that
        // touches the other surface at every corner may span a hole in it.
        let is_worth_it = triangle::longest_squared(corners) > self.fragment_size.powi(2)
            || slots.iter().any(|&slot| vertices.is_peak[slot])
            || slots
                .iter()
                .all(|&slot| vertices.nearest[slot].distance == 0.0);
        let mut fragments = Vec::new();
        if is_worth_it && !progress.is_cancelled() {
            let nearest = slots.map(|slot| vertices.nearest[slot]);
            self.divide(id, Sampled { corners, nearest }, false, &mut fragments);
        }
        fragments
    }

    /// Cuts a region of the triangle `id` into fragments, and adds those that deviate. With
    /// `is_final` it is not cut any further.
    fn divide(
        &self,
        id: TriangleId,
        region: Sampled,
        is_final: bool,
        fragments: &mut Vec<Fragment>,
    ) {
        if region.rough_bound() <= self.floor {
            return;
        }
        let fragment = self.fragment(id, &region);
        let corners_touch = fragment.distances == [0.0; 3];
        if fragment.bound <= self.floor.max(self.noise) || (corners_touch && is_final) {
            return;
        }
        if !is_final && !self.is_small_enough(&region, corners_touch) {
            for half in self.halves(region) {
                self.divide(id, half, false, fragments);
            }
        } else if corners_touch {
            // It may span a hole in the other surface, so its middle is measured too.
            for third in self.thirds(region) {
                self.divide(id, third, true, fragments);
            }
        } else {
            fragments.push(fragment);
        }
    }

    fn is_small_enough(&self, region: &Sampled, corners_touch: bool) -> bool {
        let [a, b, c] = region.nearest.map(|nearest| nearest.triangle);
        let is_even = !corners_touch && a == b && a == c;
        let size = if is_even {
            self.fragment_size * EVEN_SIZE_RATIO
        } else {
            self.fragment_size
        };
        triangle::longest_squared(region.corners) <= size * size
            || triangle::area(region.corners) <= size * size * THIN_AREA_FRACTION
    }

    /// Cuts a region in two at the middle of its longest edge.
    fn halves(&self, mut region: Sampled) -> [Sampled; 2] {
        let longest = triangle::longest_edge(region.corners);
        region.corners.rotate_left(longest);
        region.nearest.rotate_left(longest);
        let [a, b, c] = region.corners;
        let [to_a, to_b, to_c] = region.nearest;
        let middle = a.midpoint(b);
        let to_middle = self.nearest_or_near_enough(middle, self.near_enough, Some(to_a.triangle));
        [
            Sampled {
                corners: [a, middle, c],
                nearest: [to_a, to_middle, to_c],
            },
            Sampled {
                corners: [middle, b, c],
                nearest: [to_middle, to_b, to_c],
            },
        ]
    }

    /// Cuts a region in three at its centroid.
    fn thirds(&self, Sampled { corners, nearest }: Sampled) -> [Sampled; 3] {
        let centroid = triangle::centroid(corners);
        let to_centroid = self.nearest(centroid);
        [(0, 1), (1, 2), (2, 0)].map(|(from, to)| Sampled {
            corners: [corners[from], corners[to], centroid],
            nearest: [nearest[from], nearest[to], to_centroid],
        })
    }

    fn fragment(&self, id: TriangleId, region: &Sampled) -> Fragment {
        Fragment {
            triangle: id,
            corners: region.corners,
            distances: region.distances(),
            bound: self.bound(region),
        }
    }

    /// Returns an upper bound on a region's distance. The distance from any one triangle of the other surface is
    /// convex, so it is largest at a corner of the region. The other surface as a whole is never farther than that
    /// triangle.
    fn bound(&self, region: &Sampled) -> f64 {
        let candidates = region.nearest.map(|nearest| nearest.triangle);
        let mut squared = f64::INFINITY;
        for (index, &id) in candidates.iter().enumerate() {
            if !candidates[..index].contains(&id) {
                squared = squared.min(self.max_squared_distance(region, id));
            }
        }
        squared.sqrt().min(region.rough_bound())
    }

    /// Returns the squared distance of a region's farthest corner from the other surface's
    /// triangle `id`.
    fn max_squared_distance(&self, region: &Sampled, id: TriangleId) -> f64 {
        let face = self.other.mesh.points(id);
        let [a, b, c] = [0, 1, 2].map(|index| {
            let corner = region.corners[index];
            let known = region.nearest[index];
            let on_face = if known.triangle == id {
                known.point
            } else {
                triangle::nearest_point(face, corner)
            };
            on_face.distance_squared(corner)
        });
        a.max(b).max(c)
    }

    /// Keeps halving the fragments that could hold the farthest point.
    fn climb(&mut self) {
        let mut beam = Vec::new();
        for fragment in self.farthest_fragments(BEAM_WIDTH) {
            let corners = fragment.corners;
            let nearest = corners.map(|corner| self.nearest(corner));
            beam.push((fragment, Sampled { corners, nearest }));
        }
        for _ in 0..CLIMB_ROUNDS {
            let Some((farthest, _)) = beam.first() else {
                break;
            };
            self.keep_if_worst(farthest.farthest_corner());
            beam.retain(|(fragment, _)| fragment.bound > self.distance_to_beat());
            beam.truncate(BEAM_WIDTH);
            for (fragment, region) in std::mem::take(&mut beam) {
                for half in self.halves(region) {
                    beam.push((self.fragment(fragment.triangle, &half), half));
                }
            }
            let distance = |fragment: &Fragment| fragment.farthest_corner().distance;
            beam.sort_by(|(a, _), (b, _)| distance(b).total_cmp(&distance(a)));
        }
    }

    fn farthest_fragments(&self, count: usize) -> Vec<Fragment> {
        let peaks = self.fragments.iter().map(Fragment::farthest_corner);
        let farthest = indices_of_largest(peaks.map(|peak| peak.distance), count);
        farthest.iter().map(|&at| self.fragments[at]).collect()
    }

    /// Returns the nearest point of the other surface.
    fn nearest(&self, point: DVec3) -> Nearest {
        self.nearest_or_near_enough(point, 0.0, None)
    }

    /// Returns the nearest point of the other surface, or any that is within `near_enough`. The
    /// search starts from the triangle `likely`.
    fn nearest_or_near_enough(
        &self,
        point: DVec3,
        near_enough: f64,
        likely: Option<TriangleId>,
    ) -> Nearest {
        let mut nearest = self
            .other
            .bvh()
            .nearest_within(&self.other.mesh, point, self.noise.max(near_enough), likely)
            .unwrap_or(Nearest {
                triangle: TriangleId(0),
                distance: 0.0,
                point,
            });
        if nearest.distance.abs() <= self.noise {
            nearest.distance = 0.0;
        }
        nearest
    }
}

/// Returns the length of the legs of the right-angled triangles that would cut `triangles` into
/// the wanted number of fragments.
fn fragment_size(mesh: &Mesh, triangles: &[TriangleId], wanted: Wanted) -> f64 {
    let area: f64 = triangles
        .iter()
        .map(|&id| triangle::area(mesh.points(id)))
        .sum();
    let count = match wanted {
        Wanted::Largest => {
            (triangles.len() as f64 / TRIANGLES_PER_FRAGMENT).clamp(MIN_FRAGMENTS, FRAGMENTS)
        }
        Wanted::Everywhere => FRAGMENTS,
    };
    (2.0 * area / count).sqrt()
}

/// Returns the vertices that `triangles` use, in order.
fn vertices_of(mesh: &Mesh, triangles: &[TriangleId]) -> Vec<VertexId> {
    let is_used = super::matching::vertices_used_by(mesh, triangles);
    VertexId::all(mesh.positions.len())
        .filter(|&vertex| is_used[vertex])
        .collect()
}

/// Returns the indices of the `count` largest values, from the largest down. Of equal values the
/// earlier comes first.
fn indices_of_largest(values: impl Iterator<Item = f64>, count: usize) -> Vec<usize> {
    let order = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    let mut ranked: Vec<_> = values.enumerate().collect();
    if ranked.len() > count {
        ranked.select_nth_unstable_by(count, order);
        ranked.truncate(count);
    }
    ranked.sort_unstable_by(order);
    ranked.into_iter().map(|(index, _)| index).collect()
}
