//! Removing small tangles by local search: an edge is collapsed or flipped, or a vertex nudged, where that leaves
//! fewer faults and moves the surface by less than a tolerance. It never makes a mesh worse, and needs no boolean.

use super::surface::Surface;
use crate::base::{NONE, Progress};
use crate::geometry::{Bounds, Triangle, triangle, triangles_meet};
use crate::mesh::{Mesh, is_collapsed};
use crate::shape::Shape;
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const PASSES_PER_TOLERANCE: usize = 6;
/// A vertex with more triangles is left alone, since each try tests them all.
const WIDEST_FAN: usize = 64;
/// A shell keeps its volume within this share, so that a thin one is never eaten or turned inside out.
const MAX_VOLUME_FRACTION: f64 = 0.01;
/// Within about 8° of back to back.
const OPPOSED_COSINE: f64 = -0.99;
/// It stops after about so many tests of two triangles, which take a second or two.
const MAX_WORK: usize = 20_000_000;

/// A triangle, as it is and as a file will hold it.
#[derive(Clone, Copy)]
struct Face {
    vertices: [u32; 3],
    points: Triangle,
    written: Triangle,
    bounds: Bounds,
    is_flat: bool,
}

impl Face {
    /// Whether they meet, or have vertices that a file without indices would join.
    fn clashes_with(&self, other: &Self) -> bool {
        let is_joined = |own: usize| {
            (0..3).any(|corner| {
                self.vertices[own] != other.vertices[corner]
                    && self.written[own] == other.written[corner]
            })
        };
        let meets = || {
            triangles_meet(self.written, other.written)
                || ((self.points, other.points) != (self.written, other.written)
                    && triangles_meet(self.points, other.points))
        };
        (0..3).any(is_joined) || (!self.is_flat && !other.is_flat && meets())
    }
}

/// Fewer flat triangles come first, since one of those hides what it crosses.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Faults {
    flat: usize,
    clashes: usize,
}

/// What takes the place of a vertex's fan.
struct Change {
    /// One for each of the fan's. A collapsed one is dropped.
    triangles: Vec<[u32; 3]>,
    position: DVec3,
}

struct Moved {
    bounds: Bounds,
    /// All that the changes here add up to.
    drift: f64,
}

enum Attempt {
    Needless,
    Failed,
    /// With the vertices that are worth another.
    Changed(Vec<u32>),
}

struct Untangler<'a> {
    /// As it was at the start.
    shape: &'a Shape,
    mesh: Mesh,
    /// From the mesh's space to the numbers that a file will hold, unless single precision cannot hold it.
    placed: Option<DAffine3>,
    /// At least the step of single precision, in the mesh's unit.
    step: f64,
    /// The triangles at each vertex where they have changed.
    fans: FxHashMap<u32, Vec<u32>>,
    /// The triangles that the BVH no longer finds.
    changed: FxHashMap<u32, Moved>,
    /// How far a shell's surface may move in all, as a share of its diagonal.
    most_share: f64,
    /// What each shell has gained.
    volume_changes: FxHashMap<u32, f64>,
    work: usize,
}

/// Tries ever larger tolerances, from `step` to a share of each shell's diagonal. Returns a bound on how far the surface
/// moved, if it changed at all.
pub fn untangle(
    surface: &mut Surface,
    faulty: &[u32],
    placed: Option<DAffine3>,
    step: f64,
    most_share: f64,
    progress: &Progress,
) -> Option<f64> {
    let mut search = Untangler {
        shape: &surface.shape,
        mesh: surface.mesh().clone(),
        placed,
        step,
        fans: FxHashMap::default(),
        changed: FxHashMap::default(),
        work: 0,
        most_share,
        volume_changes: FxHashMap::default(),
    };
    let mut suspects: BTreeSet<u32> = faulty
        .iter()
        .flat_map(|&id| surface.mesh().triangles[id as usize])
        .collect();
    let most = most_share * surface.shape.bounds().diagonal();
    let finer = std::iter::successors(Some(2.0 * step), |finer| Some(4.0 * finer));
    for tolerance in finer
        .take_while(|&tolerance| tolerance < most)
        .chain([most])
    {
        let mut stuck = BTreeSet::new();
        for _ in 0..PASSES_PER_TOLERANCE {
            // The vertices that a boolean made are the last, and go first.
            for vertex in std::mem::take(&mut suspects)
                .into_iter()
                .rev()
                .take_while(|_| !progress.is_cancelled())
            {
                match search.improve(vertex, tolerance) {
                    Attempt::Needless => {}
                    Attempt::Failed => _ = stuck.insert(vertex),
                    Attempt::Changed(around) => suspects.extend(around),
                }
            }
        }
        suspects.append(&mut stuck);
    }
    let Untangler { mesh, changed, .. } = search;
    let drift = changed.values().map(|moved| moved.drift).reduce(f64::max)?;
    for &id in changed
        .keys()
        .filter(|&&id| mesh.triangles[id as usize] != surface.shape.mesh.triangles[id as usize])
    {
        surface.origins[id as usize] = surface.origins[id as usize].piece();
    }
    surface.shape = Shape::of_mesh(mesh);
    surface.drop_collapsed();
    Some(drift)
}

/// Whether two triangles that meet would be apart if one moved by `depth`. Faces that lie against each other
/// are not: the material is one there.
pub fn is_graze(mesh: &Mesh, pair: [u32; 2], depth: f64) -> bool {
    let [first, second] = pair.map(|id| mesh.points(id));
    let [[a, b, c], [d, e, f]] = [first, second];
    let normals = [first, second].map(triangle::normal);
    let edges = [b - a, c - b, a - c, e - d, f - e, d - f];
    let sides = (0..6).map(|edge| edges[edge].cross(normals[edge / 3]));
    let skews = (0..9).map(|both| edges[both / 3].cross(edges[3 + both % 3]));
    let is_shallow = |axis: DVec3| {
        let [own, other] =
            [first, second].map(|corners| DVec3::from(corners.map(|corner| axis.dot(corner - a))));
        (own.max_element() - other.min_element()).min(other.max_element() - own.min_element())
            <= depth
    };
    let is_opposed = normals[0].dot(normals[1]) < OPPOSED_COSINE;
    let across = normals.into_iter().chain(skews).filter(|_| !is_opposed);
    sides
        .chain(across)
        .filter_map(DVec3::try_normalize)
        .any(is_shallow)
}

impl Untangler<'_> {
    fn improve(&mut self, vertex: u32, tolerance: f64) -> Attempt {
        let fan = self.fan(vertex);
        // Where the surface is no manifold, only a boolean helps.
        let is_regular = self
            .neighbours(vertex)
            .into_iter()
            .all(|other| self.shape.edges().fan(other).is_some());
        if !is_regular || !(3..=WIDEST_FAN).contains(&fan.len()) || self.work > MAX_WORK {
            return Attempt::Needless;
        }
        let shell_index = self.shape.shells().of_triangle[fan[0] as usize];
        let shell = self.shape.shells().list[shell_index as usize];
        let drift = fan
            .iter()
            .filter_map(|id| self.changed.get(id))
            .fold(0.0, |most, moved| moved.drift.max(most));
        let tolerance = tolerance.min(self.most_share * shell.bounds.diagonal() - drift);
        let gained = self
            .volume_changes
            .get(&shell_index)
            .copied()
            .unwrap_or(0.0);
        let here = self.mesh.position(vertex);
        let cone_volume = |faces: &[Face]| {
            faces
                .iter()
                .map(|face| triangle::cross(face.points).dot(face.points[0] - here) / 6.0)
                .sum::<f64>()
        };
        let old: Vec<Face> = fan
            .iter()
            .map(|&id| self.face(self.mesh.triangles[id as usize], vertex, here))
            .collect();
        let near = self.faces_near(
            &fan,
            old.iter()
                .map(|face| face.bounds)
                .collect::<Bounds>()
                .grown(2.0 * tolerance),
        );
        let (faults, partners) = self.faults(&old, &near);
        if faults == Faults::default() {
            return Attempt::Needless;
        }
        for change in self.changes(vertex, &old, tolerance) {
            let kept = change
                .triangles
                .iter()
                .filter(|&&corners| !is_collapsed(corners));
            let new: Vec<Face> = kept
                .map(|&corners| self.face(corners, vertex, change.position))
                .collect();
            let Some(deviation) = deviation_within(&old, &new, tolerance) else {
                continue;
            };
            let gained = gained + cone_volume(&new) - cone_volume(&old);
            if gained.abs() > MAX_VOLUME_FRACTION * shell.volume.abs() {
                continue;
            }
            // Fewer triangles are progress too. Most changes fail on the faces that the old ones met, which is quick to see.
            let mut is_better =
                |others: &[Face]| (self.faults(&new, others).0, new.len()) < (faults, old.len());
            if is_better(&partners) && is_better(&near) {
                self.apply(vertex, &fan, change, drift + deviation);
                self.volume_changes.insert(shell_index, gained);
                return Attempt::Changed(old.iter().flat_map(|face| face.vertices).collect());
            }
        }
        Attempt::Failed
    }

    /// Empty unless its triangles are one closed fan.
    fn fan(&self, vertex: u32) -> Vec<u32> {
        let at_start = || {
            self.shape
                .edges()
                .fan(vertex)
                .into_iter()
                .flatten()
                .map(|corner| corner / 3)
                .collect()
        };
        self.fans.get(&vertex).cloned().unwrap_or_else(at_start)
    }

    fn neighbours(&self, vertex: u32) -> BTreeSet<u32> {
        let corners = self
            .fan(vertex)
            .into_iter()
            .flat_map(|id| self.mesh.triangles[id as usize]);
        corners.filter(|&other| other != vertex).collect()
    }

    /// With the vertex `moved` at `position`.
    fn face(&self, vertices: [u32; 3], moved: u32, position: DVec3) -> Face {
        let points = vertices.map(|vertex| {
            if vertex == moved {
                position
            } else {
                self.mesh.position(vertex)
            }
        });
        let written = self.placed.map_or(points, |placed| {
            points.map(|point| placed.transform_point3(point).as_vec3().as_dvec3())
        });
        let is_flat = triangle::is_degenerate(points) || triangle::is_degenerate(written);
        Face {
            vertices,
            points,
            written,
            bounds: Bounds::of_triangle(points).grown(self.step),
            is_flat,
        }
    }

    fn faces_near(&mut self, fan: &[u32], bounds: Bounds) -> Vec<Face> {
        let mut ids = self.shape.bvh().items_near(&bounds.grown(self.step));
        ids.retain(|id| !self.changed.contains_key(id));
        ids.extend(
            self.changed
                .iter()
                .filter(|(_, moved)| moved.bounds.overlaps(&bounds))
                .map(|(id, _)| id),
        );
        self.work += self.changed.len() / 16 + ids.len();
        let others = ids
            .into_iter()
            .filter(|id| !fan.contains(id))
            .map(|id| self.mesh.triangles[id as usize]);
        others
            .map(|corners| self.face(corners, NONE, DVec3::ZERO))
            .filter(|face| face.bounds.overlaps(&bounds))
            .collect()
    }

    /// With those of `others` that have a part in them.
    fn faults(&mut self, faces: &[Face], others: &[Face]) -> (Faults, Vec<Face>) {
        let mut faults = Faults {
            flat: faces.iter().filter(|face| face.is_flat).count(),
            clashes: 0,
        };
        let mut clashes = |faces: &[Face], other: &Face| {
            let near = faces
                .iter()
                .filter(|face| face.bounds.overlaps(&other.bounds));
            near.inspect(|_| self.work += 1)
                .filter(|face| face.clashes_with(other))
                .count()
        };
        for (index, face) in faces.iter().enumerate() {
            faults.clashes += clashes(&faces[..index], face);
        }
        let mut partners = Vec::new();
        for other in others {
            let count = clashes(faces, other);
            faults.clashes += count;
            partners.extend((count > 0).then_some(*other));
        }
        (faults, partners)
    }

    /// Those that keep the surface a manifold: collapses, the shortest first, then flips, then nudges.
    fn changes(&self, vertex: u32, fan: &[Face], tolerance: f64) -> Vec<Change> {
        let (here, own) = (self.mesh.position(vertex), self.neighbours(vertex));
        let as_it_is = || fan.iter().map(|face| face.vertices);
        let mut rim: Vec<_> = own
            .iter()
            .map(|&other| (other, self.neighbours(other)))
            .collect();
        rim.sort_by_key(|&(other, _)| self.mesh.position(other).distance_squared(here).to_bits());
        let mut changes = Vec::new();
        for (other, theirs) in &rim {
            // The link condition. A tetrahedron meets it, and would go flat.
            if own.intersection(theirs).count() == 2 && own.len() + theirs.len() > 6 {
                let merged = |corners: [u32; 3]| {
                    corners.map(|corner| if corner == vertex { *other } else { corner })
                };
                changes.push(Change {
                    triangles: as_it_is().map(merged).collect(),
                    position: here,
                });
            }
        }
        let from_vertex = |mut corners: [u32; 3]| {
            let start = corners
                .iter()
                .position(|&corner| corner == vertex)
                .unwrap_or(0);
            corners.rotate_left(start);
            corners
        };
        let turned: Vec<[u32; 3]> = as_it_is().map(from_vertex).collect();
        for (first, &[_, before, shared]) in turned.iter().enumerate() {
            let Some(second) = turned.iter().position(|corners| corners[1] == shared) else {
                continue;
            };
            let after = turned[second][2];
            if rim
                .iter()
                .any(|(other, theirs)| *other == before && !theirs.contains(&after))
            {
                let mut triangles: Vec<_> = as_it_is().collect();
                (triangles[first], triangles[second]) =
                    ([vertex, before, after], [before, shared, after]);
                changes.push(Change {
                    triangles,
                    position: here,
                });
            }
        }
        let normal: DVec3 = fan.iter().map(|face| triangle::normal(face.points)).sum();
        let inward: DVec3 = own
            .iter()
            .map(|&other| (self.mesh.position(other) - here).normalize_or_zero())
            .sum();
        for direction in [normal, inward]
            .into_iter()
            .chain(DVec3::AXES)
            .filter_map(DVec3::try_normalize)
        {
            for position in [-0.6, 0.6].map(|share| here + direction * (share * tolerance)) {
                changes.push(Change {
                    triangles: as_it_is().collect(),
                    position: (position / self.step).round() * self.step + 0.0,
                });
            }
        }
        changes
    }

    fn apply(&mut self, vertex: u32, fan: &[u32], change: Change, drift: f64) {
        self.mesh.positions[vertex as usize] = change.position;
        for (&id, corners) in fan.iter().zip(change.triangles) {
            let (before, is_kept) = (self.mesh.triangles[id as usize], !is_collapsed(corners));
            for corner in before.into_iter().chain(corners) {
                let mut own = self.fan(corner);
                own.retain(|&other| other != id);
                own.extend((is_kept && corners.contains(&corner)).then_some(id));
                self.fans.insert(corner, own);
            }
            self.mesh.triangles[id as usize] = corners;
            let bounds = if is_kept {
                Bounds::of_triangle(self.mesh.points(id)).grown(self.step)
            } else {
                Bounds::EMPTY
            };
            self.changed.insert(id, Moved { bounds, drift });
        }
    }
}

/// How far two patches get from each other, at their corners, the middles of their edges and their centroids.
fn deviation_within(old: &[Face], new: &[Face], tolerance: f64) -> Option<f64> {
    let mut farthest = 0.0_f64;
    for (own, others) in [(old, new), (new, old)] {
        for face in own
            .iter()
            .filter(|face| others.iter().all(|other| other.points != face.points))
        {
            let [a, b, c] = face.points;
            for point in [
                a,
                b,
                c,
                a.midpoint(b),
                b.midpoint(c),
                c.midpoint(a),
                triangle::centroid(face.points),
            ] {
                let mut distances = others
                    .iter()
                    .map(|other| triangle::nearest_point(other.points, point).distance(point));
                // One that is no farther than the farthest so far settles it.
                let nearest = distances.try_fold(f64::INFINITY, |least, distance| {
                    (distance > farthest).then_some(least.min(distance))
                });
                farthest = nearest.unwrap_or(farthest);
                if farthest > tolerance {
                    return None;
                }
            }
        }
    }
    Some(farthest)
}
