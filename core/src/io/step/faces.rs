//! The meshes of a solid's faces, over edges that they share, made finer where they fail.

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

/// The most that a curve turns between two segments, in radians. It keeps a small bore round.
const ANGLE: f64 = 0.3;
/// A face that does not converge gets this many times the tolerance.
const LEEWAY: f64 = 5.0;
/// The triangles that a face may get before the mesher is stopped, to see whether anybody still waits for it.
/// The faces of real parts stay far below this at the default tolerance, so they are meshed only once.
const FIRST_TRIANGLE_BUDGET: usize = 250_000;
/// Each further try gets this many times the triangles, so the tries before it add a third to its work.
const BUDGET_GROWTH: usize = 4;

/// A face's mesh and the tolerance that it reached, or why it has none.
type Outcome = Result<(FaceMesh, f64), StepError>;

pub(super) struct FaceMeshes<'a> {
    brep: &'a Brep,
    conic_edges: &'a FxHashSet<u64>,
    tolerance_mm: f64,
    pub faces: Vec<&'a Face>,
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

/// The mesher cannot be cancelled, but it stops at a number of triangles. So it gets a growing budget.
fn mesh_within(
    face: &Face,
    polylines: &HashMap<u64, Vec<P3>>,
    tolerance_mm: f64,
    mut budget: usize,
    watchdog: &Watchdog,
) -> Result<Outcome> {
    loop {
        watchdog.own.check()?;
        let options = Options {
            max_triangles: Some(budget),
            ..options(tolerance_mm, ANGLE)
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
            edge_polylines(brep, &options(tolerance_mm, ANGLE))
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
            let meshed = watchdog.on_face(face.id, || {
                mesh_with_leeway(face, polylines, tolerance_mm, watchdog)
            })??;
            watchdog.add_triangles(meshed.as_ref().map_or(0, |(mesh, _)| mesh.tris.len()))?;
            *outcome = Some(meshed);
            Ok::<_, Error>(())
        })
    }

    pub fn mesh(&self, face: usize) -> Option<&FaceMesh> {
        Some(&self.outcomes[face].as_ref()?.as_ref().ok()?.0)
    }

    /// The faces with no mesh, and why.
    pub fn failures(&self) -> impl Iterator<Item = (usize, &StepError)> {
        self.outcomes
            .iter()
            .enumerate()
            .filter_map(|(face, outcome)| Some((face, outcome.as_ref()?.as_ref().err()?)))
    }

    pub fn reached_mm(&self) -> f64 {
        self.outcomes
            .iter()
            .flatten()
            .flatten()
            .map(|&(_, mm)| mm)
            .fold(0.0, f64::max)
    }

    /// Curves that cross within the tolerance stay crossed however fine they are. On a plane with one outline, any
    /// triangles that keep its direction cover the same area, so it is cut into ears.
    pub fn clip_failed_planes(&mut self) {
        for (outcome, face) in self.outcomes.iter_mut().zip(&self.faces) {
            let (Some(Err(_)), Surface::Plane(_), [(Loop::Edges(edges), runs_along)]) =
                (&outcome, &face.surface, &face.loops[..])
            else {
                continue;
            };
            let samples = |&(edge, is_forward): &(u64, bool)| {
                let last = self.polylines[&edge].len() - 1;
                (0..last).map(move |step| (edge, if is_forward { step } else { last - step }))
            };
            let mut outline: Vec<(u64, usize)> = edges.iter().flat_map(samples).collect();
            if !runs_along {
                outline.reverse();
            }
            let points: Vec<DVec3> = outline
                .iter()
                .map(|&(edge, sample)| self.polylines[&edge][sample].into())
                .collect();
            let Some(Ok(ears)) = (points.len() >= 3).then(|| triangulate(&points)) else {
                continue;
            };
            let ears = ears.unwrap_or_else(|| {
                fan(points.len())
                    .map(|corners| corners.map(|corner| corner as u32))
                    .collect()
            });
            let corner = |corner: u32| VRef::Edge {
                edge: outline[corner as usize].0,
                i: outline[corner as usize].1,
            };
            let tris = ears.into_iter().map(|ear| ear.map(corner)).collect();
            *outcome = Some(Ok((
                FaceMesh {
                    inner: Vec::new(),
                    tris,
                },
                self.tolerance_mm,
            )));
        }
    }

    /// Samples the edges of some faces twice as densely. Returns whether that changed any.
    pub fn refine(&mut self, faces: &[usize]) -> Result<bool> {
        let mut changed: FxHashSet<u64> = faces
            .iter()
            .flat_map(|&face| edges_of(self.faces[face]))
            .collect();
        changed.retain(|id| {
            let level = self.refinements.entry(*id).or_default();
            *level += 1;
            let finer = options(
                self.tolerance_mm / 4_f64.powi(*level),
                ANGLE / 2_f64.powi(*level),
            );
            let edge = &self.brep.edges[id];
            let polyline = if self.conic_edges.contains(id) {
                conics::polyline(edge, finer.linear_deflection)
            } else {
                discretize_edge(edge, &finer).ok()
            };
            let polyline = polyline.filter(|new| new.len() > self.polylines[id].len());
            polyline
                .map(|polyline| self.polylines.insert(*id, polyline))
                .is_some()
        });
        limits::VERTICES.check(self.polylines.values().map(Vec::len).sum::<usize>())?;
        for (outcome, face) in self.outcomes.iter_mut().zip(&self.faces) {
            outcome.take_if(|_| edges_of(face).any(|edge| changed.contains(&edge)));
        }
        Ok(!changed.is_empty())
    }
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
            watchdog.own.cancel();
            assert!(matches!(meshing.join().unwrap(), Err(Error::Cancelled)));
        });
    }
}
