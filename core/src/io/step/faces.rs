//! Meshes a solid's faces. Neighbours share the samples along their common edge, and the edges of a face that fails are
//! sampled more finely.

use super::conics;
use super::watchdog::Watchdog;
use crate::base::{Error, Result, invalid, limits};
use crate::mesh::{fan, triangulate};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::HashMap;
use stepmesh::internals::{
    Brep, Face, FaceMesh, Loop, P3, Surface, VRef, discretize_edge, edge_polylines, tessellate_face,
};
use stepmesh::{Error as StepError, Options};

/// A curve turns by at most this much between two segments, which keeps a small bore round.
const MAX_TURN_RAD: f64 = 0.3;
/// A face that does not converge gets this many times the tolerance.
const LEEWAY: f64 = 5.0;
/// The triangles that a face may get before the mesher is stopped, to see whether anybody still
/// waits for it. The faces of real parts stay far below this at the default tolerance, so they are
/// meshed only once.
const FIRST_TRIANGLE_BUDGET: usize = 250_000;
/// Each further try gets this many times the triangles, so the tries before it add a third to its
/// work.
const BUDGET_GROWTH: usize = 4;

/// A face's mesh and the tolerance that it reached, or why it has none.
type Outcome = Result<(FaceMesh, f64), StepError>;

pub(super) struct FaceMeshes<'a> {
    brep: &'a Brep,
    conic_edges: &'a FxHashSet<u64>,
    tolerance_mm: f64,
    pub faces: Vec<&'a Face>,
    /// The samples along each edge, by the edge's id.
    pub polylines: HashMap<u64, Vec<P3>>,
    /// One for each face, which is `None` if it is outdated.
    outcomes: Vec<Option<Outcome>>,
    /// How often each edge was made finer.
    refinements: FxHashMap<u64, i32>,
}

fn options(tolerance_mm: f64, angle: f64) -> Options {
    Options {
        linear_deflection: tolerance_mm,
        angular_deflection: angle,
        max_triangles: None,
    }
}

/// Meshes a face and, if that does not converge, tries again with a coarser tolerance.
fn mesh_with_leeway(
    face: &Face,
    polylines: &HashMap<u64, Vec<P3>>,
    tolerance_mm: f64,
    watchdog: &Watchdog,
) -> Result<Outcome> {
    match mesh_within(
        face,
        polylines,
        tolerance_mm,
        FIRST_TRIANGLE_BUDGET,
        watchdog,
    )? {
        Err(StepError::Projection { .. }) => mesh_within(
            face,
            polylines,
            LEEWAY * tolerance_mm,
            FIRST_TRIANGLE_BUDGET,
            watchdog,
        ),
        outcome => Ok(outcome),
    }
}

/// Meshes a face to a tolerance. The mesher cannot be cancelled, but it stops at a number of triangles. So it is run
/// with a growing budget, and a cancel is noticed between two tries.
fn mesh_within(
    face: &Face,
    polylines: &HashMap<u64, Vec<P3>>,
    tolerance_mm: f64,
    mut budget: usize,
    watchdog: &Watchdog,
) -> Result<Outcome> {
    loop {
        watchdog.progress.check()?;
        let options = Options {
            max_triangles: Some(budget),
            ..options(tolerance_mm, MAX_TURN_RAD)
        };
        match tessellate_face(face, polylines, &options) {
            Err(StepError::TriangleLimit { count, limit }) if limit == budget => {
                limits::TRIANGLES.check(count)?;
                budget *= BUDGET_GROWTH;
            }
            outcome => return Ok(outcome.map(|mesh| (mesh, tolerance_mm))),
        }
    }
}

/// Returns the ids of the edges round a face.
pub(super) fn edges_of(face: &Face) -> impl Iterator<Item = u64> {
    let lists = face.loops.iter().filter_map(|(bound, _)| {
        if let Loop::Edges(edges) = bound {
            Some(edges)
        } else {
            None
        }
    });
    lists.flatten().map(|&(edge, _)| edge)
}

impl<'a> FaceMeshes<'a> {
    pub fn new(
        brep: &'a Brep,
        conic_edges: &'a FxHashSet<u64>,
        tolerance_mm: f64,
        watchdog: &Watchdog,
    ) -> Result<Self> {
        let faces: Vec<&Face> = brep.shells.iter().flat_map(|shell| &shell.faces).collect();
        let first = faces.first().ok_or_else(|| invalid!("it has no faces"))?;
        let polylines = watchdog.on_face(first.id, || {
            edge_polylines(brep, &options(tolerance_mm, MAX_TURN_RAD))
        })?;
        let mut polylines = polylines.map_err(|error| invalid!("{error}"))?;
        for (&id, edge) in brep.edges.iter().filter(|(id, _)| conic_edges.contains(id)) {
            polylines.insert(
                id,
                conics::polyline(edge, tolerance_mm)
                    .ok_or_else(|| invalid!("edge #{id} has no curve"))?,
            );
        }
        Ok(Self {
            brep,
            conic_edges,
            tolerance_mm,
            outcomes: vec![None; faces.len()],
            faces,
            polylines,
            refinements: FxHashMap::default(),
        })
    }

    /// Meshes the faces that are outdated.
    pub fn update(&mut self, watchdog: &Watchdog) -> Result<()> {
        let (polylines, tolerance_mm) = (&self.polylines, self.tolerance_mm);
        let outdated = self
            .outcomes
            .par_iter_mut()
            .zip(&self.faces)
            .with_max_len(1)
            .filter(|(outcome, _)| outcome.is_none());
        outdated.try_for_each(|(outcome, face)| {
            let mesh_face = || mesh_with_leeway(face, polylines, tolerance_mm, watchdog);
            // The watchdog may stop it, and so may a cancellation or a limit within it.
            let watched = watchdog.on_face(face.id, mesh_face)?;
            let meshed = watched?;
            watchdog.add_triangles(meshed.as_ref().map_or(0, |(mesh, _)| mesh.tris.len()))?;
            *outcome = Some(meshed);
            Ok::<_, Error>(())
        })
    }

    pub fn mesh(&self, face: usize) -> Option<&FaceMesh> {
        Some(&self.outcomes[face].as_ref()?.as_ref().ok()?.0)
    }

    /// Returns the faces that have no mesh, each with the reason.
    pub fn failures(&self) -> impl Iterator<Item = (usize, &StepError)> {
        self.outcomes
            .iter()
            .enumerate()
            .filter_map(|(face, outcome)| Some((face, outcome.as_ref()?.as_ref().err()?)))
    }

    /// Returns the coarsest tolerance that any face was meshed to.
    pub fn reached_mm(&self) -> f64 {
        self.outcomes
            .iter()
            .flatten()
            .flatten()
            .map(|&(_, mm)| mm)
            .fold(0.0, f64::max)
    }

    /// Triangulates each failed plane that has one outline by ear clipping. Curves that cross within the tolerance stay
    /// crossed however finely they are sampled, but on a plane any triangles that keep the outline's direction cover
    /// the same area.
    pub fn clip_failed_planes(&mut self) {
        for (outcome, face) in self.outcomes.iter_mut().zip(&self.faces) {
            if matches!(outcome, Some(Err(_)))
                && let Some(mesh) = cut_into_ears(face, &self.polylines)
            {
                *outcome = Some(Ok((mesh, self.tolerance_mm)));
            }
        }
    }

    /// Samples the edges of some faces twice as densely. Returns whether that changed any.
    pub fn refine(&mut self, faces: &[usize]) -> Result<bool> {
        let mut changed: FxHashSet<u64> = faces
            .iter()
            .flat_map(|&face| edges_of(self.faces[face]))
            .collect();
        changed.retain(|&edge| self.refine_edge(edge));
        limits::VERTICES.check(self.polylines.values().map(Vec::len).sum::<usize>())?;
        for (outcome, face) in self.outcomes.iter_mut().zip(&self.faces) {
            if edges_of(face).any(|edge| changed.contains(&edge)) {
                *outcome = None;
            }
        }
        Ok(!changed.is_empty())
    }

    /// Returns whether the edge got more samples.
    fn refine_edge(&mut self, id: u64) -> bool {
        let level = self.refinements.entry(id).or_default();
        *level += 1;
        // A chord of half the length turns by half the angle, and sags by a quarter as much.
        let finer = options(
            self.tolerance_mm / 4_f64.powi(*level),
            MAX_TURN_RAD / 2_f64.powi(*level),
        );
        let edge = &self.brep.edges[&id];
        let polyline = if self.conic_edges.contains(&id) {
            conics::polyline(edge, finer.linear_deflection)
        } else {
            discretize_edge(edge, &finer).ok()
        };
        match polyline {
            Some(polyline) if polyline.len() > self.polylines[&id].len() => {
                self.polylines.insert(id, polyline);
                true
            }
            _ => false,
        }
    }
}

/// Triangulates a plane that has one outline, using only the samples of its edges.
fn cut_into_ears(face: &Face, polylines: &HashMap<u64, Vec<P3>>) -> Option<FaceMesh> {
    let (Surface::Plane(_), [(Loop::Edges(edges), runs_along)]) = (&face.surface, &face.loops[..])
    else {
        return None;
    };
    let mut outline: Vec<(u64, usize)> = Vec::new();
    for &(edge, is_forward) in edges {
        // Each edge leaves its last sample to the next edge.
        let last = polylines[&edge].len() - 1;
        for step in 0..last {
            outline.push((edge, if is_forward { step } else { last - step }));
        }
    }
    if outline.len() < 3 {
        return None;
    }
    if !runs_along {
        outline.reverse();
    }
    let points: Vec<DVec3> = outline
        .iter()
        .map(|&(edge, sample)| polylines[&edge][sample].into())
        .collect();
    let ears = match triangulate(&points).ok()? {
        Some(ears) => ears,
        None => fan(points.len())
            .map(|corners| corners.map(|corner| corner as u32))
            .collect(),
    };
    let vertices: Vec<VRef> = outline
        .iter()
        .map(|&(edge, i)| VRef::Edge { edge, i })
        .collect();
    let vertex = |corner: u32| vertices[corner as usize];
    Some(FaceMesh {
        inner: Vec::new(),
        tris: ears.into_iter().map(|ear| ear.map(vertex)).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;
    use stepmesh::internals::Frame;

    fn sphere(radius: f64) -> Face {
        let frame = Frame::new([0.0; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]).unwrap();
        Face {
            id: 1,
            surface: Surface::Sphere { frame, r: radius },
            same_sense: true,
            outer: None,
            loops: Vec::new(),
        }
    }

    #[test]
    fn a_face_that_outgrows_its_budget_gets_the_same_mesh() {
        let [tight, ample] = [100, FIRST_TRIANGLE_BUDGET].map(|budget| {
            mesh_within(
                &sphere(10.0),
                &HashMap::new(),
                0.01,
                budget,
                &Watchdog::default(),
            )
        });
        let (tight, ample) = (tight.unwrap().unwrap(), ample.unwrap().unwrap());
        assert!(ample.0.tris.len() > 100 * BUDGET_GROWTH);
        assert_eq!(tight, ample);
    }

    #[test]
    fn a_face_of_millions_of_triangles_ends_once_nobody_waits_for_it() {
        let watchdog = Watchdog::default();
        std::thread::scope(|scope| {
            let meshing =
                scope.spawn(|| mesh_within(&sphere(1000.0), &HashMap::new(), 1e-3, 100, &watchdog));
            // The test holds for any pause. This one lets the mesher begin.
            std::thread::sleep(Duration::from_millis(100));
            watchdog.progress.cancel();
            assert!(matches!(meshing.join().unwrap(), Err(Error::Cancelled)));
        });
    }
}
