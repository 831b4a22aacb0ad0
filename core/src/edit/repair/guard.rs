//! The guard, which shows that the patches have left it the same part.
//!
//! # Method
//!
//! A repair is made on trial, and looked at twice. Before it is united, the pairs of triangles that meet show:
//!
//! - a patch that joins two bodies that did not touch;
//! - a patch that crosses its own body, though that body did not cross itself.
//!
//! After it is united, it is compared with what was read:
//!
//! - surface that could be seen from outside must not have been buried;
//! - uniting a patch with its own body must not have changed the number of bodies, cavities or passages.
//!
//! Each fault is laid to the closures that caused it, as [`Objections`], and the repair starts again. A closure that
//! only crossed its body gets a second try, in which it looks for a way round. Any other is left out.
//!
//! # Why it ends
//!
//! Objections are only added. After [`MAX_TRIALS`] there is one to every hole, and with no patch nothing is at fault.
//!
//! # Where it fails
//!
//! It knows only the surface that was read. A lid that keeps clear of everything passes, even where the lost surface
//! had another shape; [`super::holes`] has to see that from the rims. In a body that crossed itself already, uniting
//! may rightly change the passages, so only the test for burial holds there.

use super::holes::LoopKeys;
use super::surface::{Descent, Surface};
use crate::base::{DisjointSets, Progress, Result};
use crate::geometry::{Bounds, Ray, Triangle, triangle};
use crate::mesh::TriangleId;
use crate::scene::WhyLeft;
use crate::shape::Shape;
use crate::spatial::Bvh;
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// A change is as good as sure if it puts under this fraction of the part's volume at stake. That is about what a
/// well-tuned printer's flow is off by. With more it is reported as a guess.
pub const SURE_FRACTION: f64 = 0.01;
/// The most trials that may end in objections to single holes. One finds crossings, and one more each of the faults
/// that those may hide.
const MAX_TRIALS: usize = 5;
/// A triangle is looked at from this many directions, spread over its front.
const VIEWS: usize = 16;
/// It is in plain view if this many of them are open. Surface that only peeps out through a hole has fewer.
const MIN_OPEN_VIEWS: usize = VIEWS * 3 / 4;
/// Rays start this fraction of the diagonal off their triangle, and surface is buried if it lies deeper than that.
const OFF_SURFACE_FRACTION: f64 = 1e-4;
/// A closure may bury this fraction of its own area, as where it trims the ragged rim of a scan.
const MAX_BURIED_FRACTION: f64 = 0.05;

/// What earlier trials have shown about the holes, by the keys of their loops.
#[derive(Default)]
pub struct Objections {
    /// The loops whose likeliest patch crossed its own body.
    crossed: FxHashSet<u64>,
    /// The loops that must be left open.
    left: FxHashMap<u64, WhyLeft>,
    failed_trials: usize,
}

/// What is wrong with a closure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// It crosses its own body, and has not yet looked for a way round.
    Crosses,
    Spoils(WhyLeft),
}

/// The fault of each closure that has one, by its index.
pub type Faults = BTreeMap<usize, Fault>;

impl Objections {
    pub fn has_crossed(&self, key: u64) -> bool {
        self.crossed.contains(&key)
    }

    /// Returns why a closure of these loops must not be used, if it must not.
    pub fn to_any(&self, keys: &[u64]) -> Option<WhyLeft> {
        let known = keys.iter().find_map(|key| self.left.get(key).copied());
        known.or((self.failed_trials >= MAX_TRIALS).then_some(WhyLeft::CutsThrough))
    }

    /// Learns from a trial that used `closures`.
    pub fn add(&mut self, faults: &Faults, closures: &[LoopKeys]) {
        log::debug!("trial {} failed: {faults:?}", self.failed_trials);
        self.failed_trials += 1;
        for (&index, &fault) in faults {
            for &key in &closures[index] {
                match fault {
                    Fault::Crosses => _ = self.crossed.insert(key),
                    Fault::Spoils(why) => _ = self.left.insert(key, why),
                }
            }
        }
    }
}

/// The guard of one trial.
pub struct Guard<'a> {
    closures: &'a [LoopKeys],
    objections: &'a Objections,
    /// The closures that cross their own body, and were let through to see what uniting makes of them.
    on_probation: Vec<usize>,
    /// The topology before uniting, if only those closures can change it.
    topology: Option<Topology>,
    /// The triangles of the closures, before uniting trims them.
    patches: Vec<Triangle>,
    /// The index of the closure of each of those.
    closure_of_patch: Vec<usize>,
}

/// The numbers that change when a body, a cavity or a passage comes or goes.
#[derive(Debug, PartialEq)]
pub struct Topology {
    shells: usize,
    /// Euler's characteristic, with a pinched vertex counted twice, as it will be once it is parted.
    characteristic: i64,
}

impl<'a> Guard<'a> {
    pub fn new(closures: &'a [LoopKeys], objections: &'a Objections) -> Self {
        Self {
            closures,
            objections,
            on_probation: Vec::new(),
            topology: None,
            patches: Vec::new(),
            closure_of_patch: Vec::new(),
        }
    }

    /// Looks at the surface before it is united. `pairs` are all of its triangles that meet.
    pub fn before_uniting(&mut self, surface: &Surface, pairs: &[[TriangleId; 2]]) -> Faults {
        let mut faults = Faults::new();
        if self.closures.is_empty() {
            return faults;
        }
        for (id, origin) in surface.mesh().triangle_ids().zip(&surface.origins) {
            if let Some(closure) = origin.closure() {
                self.patches.push(surface.mesh().points(id));
                self.closure_of_patch.push(closure);
            }
        }
        let closures_in = |pair: &[TriangleId; 2]| {
            pair.map(|id| surface.origins[id].closure())
                .into_iter()
                .flatten()
        };
        let (with_patch, as_read): (Vec<_>, Vec<_>) = pairs
            .iter()
            .partition(|pair| closures_in(pair).next().is_some());
        let mut bodies = Bodies::new(surface, &as_read);
        for pair in with_patch {
            let contact = bodies.contact(pair);
            for closure in closures_in(&pair) {
                let has_crossed = self.objections.has_crossed(self.closures[closure][0]);
                let fault = match contact {
                    Contact::AsRead => continue,
                    Contact::BetweenBodies => Fault::Spoils(WhyLeft::JoinsBodies),
                    _ if !has_crossed => Fault::Crosses,
                    Contact::WithinOpenBody => Fault::Spoils(WhyLeft::CutsThrough),
                    Contact::WithinBody => {
                        self.on_probation.push(closure);
                        continue;
                    }
                };
                faults.entry(closure).or_insert(fault);
            }
        }
        if bodies.tangled.is_empty() && !self.on_probation.is_empty() {
            self.topology = Some(Topology::of(&surface.shape));
        }
        faults
    }

    /// Compares the finished surface with the `original`.
    pub fn after_uniting(
        &self,
        surface: &Surface,
        original: &Shape,
        progress: &Progress,
    ) -> Result<Faults> {
        let mut faults = Faults::new();
        if self.closures.is_empty() {
            return Ok(faults);
        }
        if self
            .topology
            .as_ref()
            .is_some_and(|before| *before != Topology::of(&surface.shape))
        {
            let cut_through = |&closure: &usize| (closure, Fault::Spoils(WhyLeft::CutsThrough));
            faults.extend(self.on_probation.iter().map(cut_through));
        }
        let mut allowed = vec![0.0; self.closures.len()];
        for (&face, &closure) in self.patches.iter().zip(&self.closure_of_patch) {
            allowed[closure] += MAX_BURIED_FRACTION * triangle::area(face);
        }
        for burial in self.burials(surface, original, progress)? {
            allowed[burial.closure] -= burial.area;
            if allowed[burial.closure] < 0.0 {
                faults.insert(burial.closure, Fault::Spoils(WhyLeft::BuriesSurface));
            }
        }
        Ok(faults)
    }

    /// Returns each triangle of the original that was in plain view, and now lies in the material behind a patch.
    fn burials(
        &self,
        surface: &Surface,
        original: &Shape,
        progress: &Progress,
    ) -> Result<Vec<Burial>> {
        let suspects = off_the_solid(surface, original);
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        // The BVHs and the bodies are built now, before they are asked for in parallel.
        original.bvh();
        surface.shape.bvh();
        surface.shape.body_count();
        let boxes: Vec<_> = self
            .patches
            .iter()
            .map(|&face| Bounds::of_triangle(face))
            .collect();
        let patch_tree = Bvh::of_boxes(&boxes);
        let offset = OFF_SURFACE_FRACTION * original.bounds().diagonal();
        let burial_of = |id: TriangleId| {
            let face = original.mesh.points(id);
            let views = open_views(face, offset, original)?;
            if !surface.shape.contains(views[0].origin) {
                return None;
            }
            let patch = views
                .iter()
                .find_map(|ray| self.first_patch_on(ray, &patch_tree))?;
            Some(Burial {
                closure: self.closure_of_patch[patch],
                area: triangle::area(face),
            })
        };
        let burials: Vec<Option<Burial>> = suspects
            .into_par_iter()
            .map(|id| progress.check().map(|()| burial_of(id)))
            .collect::<Result<_>>()?;
        Ok(burials.into_iter().flatten().collect())
    }

    /// Returns the index of the first triangle of a patch that a ray meets. `tree` holds their boxes.
    fn first_patch_on(&self, ray: &Ray, tree: &Bvh) -> Option<usize> {
        let mut first = None;
        tree.along(ray, 0.0..f64::INFINITY, |patch, limit| {
            if let Some((distance, _)) = triangle::hit(self.patches[patch as usize], ray)
                && (0.0..*limit).contains(&distance)
            {
                first = Some(patch as usize);
                *limit = distance;
            }
        });
        first
    }
}

/// Surface that a closure has buried.
struct Burial {
    closure: usize,
    area: f64,
}

/// Returns the triangles of the original of which nothing is left in a closed shell.
fn off_the_solid(surface: &Surface, original: &Shape) -> Vec<TriangleId> {
    let mut is_on_solid = vec![false; original.mesh.triangles.len()];
    for (id, origin) in surface.mesh().triangle_ids().zip(&surface.origins) {
        if origin.descent != Descent::Added
            && surface.shape.shell_of(id).is_some_and(|shell| shell.closed)
        {
            is_on_solid[origin.source] = true;
        }
    }
    let mesh = original.mesh();
    mesh.triangles_where(|id| !is_on_solid[id] && !triangle::is_degenerate(mesh.points(id)))
}

/// Returns the rays that leave the front of a face and meet nothing, if there are enough for it to be in plain view.
fn open_views(face: Triangle, offset: f64, shape: &Shape) -> Option<Vec<Ray>> {
    let normal = triangle::normal(face);
    let origin = triangle::centroid(face) + normal * offset;
    let mut open = Vec::new();
    for view in 0..VIEWS {
        let ray = Ray {
            origin,
            direction: view_direction(view, normal),
        };
        if shape
            .bvh()
            .first_hit(shape.mesh(), &ray, 0.0..f64::INFINITY, |_| true)
            .is_none()
        {
            open.push(ray);
        } else if view + 1 - open.len() > VIEWS - MIN_OPEN_VIEWS {
            return None;
        }
    }
    Some(open)
}

/// Returns one of the directions on a sunflower's spiral round `normal`. They are denser where a face looks larger.
fn view_direction(view: usize, normal: DVec3) -> DVec3 {
    let golden_angle = std::f64::consts::PI * (3.0 - 5_f64.sqrt());
    let (right, up) = normal.any_orthonormal_pair();
    let spread = (view as f64 + 0.5) / VIEWS as f64;
    let (sine, cosine) = (golden_angle * view as f64).sin_cos();
    (right * cosine + up * sine) * spread.sqrt() + normal * (1.0 - spread).sqrt()
}

impl Topology {
    pub fn of(shape: &Shape) -> Self {
        let mesh = shape.mesh();
        let edges = shape.edges();
        let vertices = mesh.positions.len() - edges.orphans.len() + edges.pinches.len();
        let half_edges = 3 * mesh.triangles.len() + edges.boundary().count();
        Self {
            shells: shape.shells().list.len(),
            characteristic: (vertices + mesh.triangles.len()) as i64 - (half_edges / 2) as i64,
        }
    }
}

/// What it means that a patch meets another triangle.
#[derive(Clone, Copy)]
enum Contact {
    /// Surfaces met there in the file too, so uniting has work to do anyway.
    AsRead,
    BetweenBodies,
    WithinBody,
    /// The same, in a shell that is still open, and so cannot be united.
    WithinOpenBody,
}

/// The shells, gathered into the bodies that they were in the file, where they met.
struct Bodies<'a> {
    shape: &'a Shape,
    sets: DisjointSets,
    /// The shells in which some triangle of the file meets another, or more than two share an edge.
    tangled: FxHashSet<u32>,
}

impl<'a> Bodies<'a> {
    fn new(surface: &'a Surface, pairs_as_read: &[[TriangleId; 2]]) -> Self {
        let shape = &surface.shape;
        let mut sets = DisjointSets::new(shape.shells().list.len());
        let mut tangled = FxHashSet::default();
        for pair in pairs_as_read {
            let shells = pair.map(|id| shape.shells().of_triangle[id].0);
            sets.join_all(&shells);
            tangled.extend(shells);
        }
        for edge in shape
            .edges()
            .irregular
            .iter()
            .filter(|edge| edge.is_non_manifold())
        {
            let triangles = shape
                .edges()
                .around(edge.corner)
                .map(|corner| corner.triangle());
            if triangles
                .filter(|&id| surface.origins[id].descent != Descent::Added)
                .count()
                > 2
            {
                tangled.insert(shape.shells().of_triangle[edge.corner.triangle()].0);
            }
        }
        Self {
            shape,
            sets,
            tangled,
        }
    }

    fn contact(&mut self, pair: [TriangleId; 2]) -> Contact {
        let [first, second] = pair.map(|id| self.shape.shells().of_triangle[id].0);
        if self.sets.find(first) != self.sets.find(second) {
            Contact::BetweenBodies
        } else if self.tangled.contains(&first) {
            Contact::AsRead
        } else if self.shape.shells().list[first as usize].closed {
            Contact::WithinBody
        } else {
            Contact::WithinOpenBody
        }
    }
}
