//! The best ways to stand a part on the bed.
//!
//! Every direction that the part could rest in is costed from its triangles. The most promising are then sliced, so
//! that bridges and narrow ledges do not count against them.

mod resting;

use crate::base::{Error, Progress, Result};
use crate::check::{Printer, can_be_sliced, unsupported_area};
use crate::edit::{as_printed, turned};
use crate::geometry::triangle;
use crate::mesh::{Mesh, VertexId};
use crate::model::Model;
use glam::{DQuat, DVec3};
use rayon::prelude::*;
use serde::Serialize;
use std::sync::Arc;

/// The number of poses that are offered.
const MAX_SUGGESTED: usize = 3;
/// The number of poses that are sliced, which is the slow step.
const MAX_SLICED: usize = 8;
/// What lies within this height of the bed is in the first layer.
const FIRST_LAYER_MM: f64 = 0.05;
/// An overhang that needs no support only leaves a rough face. It costs this fraction of one that does.
const ROUGH_FRACTION: f64 = 0.15;
/// An area under this fraction of the whole surface is next to none, as an overhang or as a base.
const SLIGHT_FRACTION: f64 = 0.005;
/// Poses that are within this fraction of each other in every measure are the same to a printer.
const ALIKE_FRACTION: f64 = 0.01;
/// A pose within 10° of a better one is no alternative to it.
const NEAR_COSINE: f64 = 0.985;
/// The cost per mm of height of a pose that is too tall for the printer. It is above the cost of any pose that fits.
const TOO_TALL_COST: f64 = 1e12;

/// One way to stand a model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Orientation {
    /// The unit vector in the model's space that points at the bed.
    pub down: DVec3,
    /// Whether the pose needs supports, as it does if it has any unsupported area.
    pub supports: bool,
    /// The area that is printed over air, and is neither a bridge nor a narrow ledge.
    pub unsupported_area_mm2: f64,
    /// The area of all faces that lean past the printer's limit.
    pub overhang_area_mm2: f64,
    /// The area that rests on the bed.
    pub bed_contact_mm2: f64,
    /// The height of the tallest object.
    pub height_mm: f64,
}

impl Orientation {
    /// Returns up to three poses that differ, best first. Objects are turned together, and each comes to rest on the
    /// bed.
    pub fn best(model: &Model, printer: &Printer, progress: &Progress) -> Result<Vec<Self>> {
        let cut = as_printed(&model.scene, model.options, progress)?;
        let cut_model = (!Arc::ptr_eq(&cut, &model.scene)).then(|| Model::new(cut, model.options));
        let model = cut_model.as_ref().unwrap_or(model);

        progress.begin("Trying poses")?;
        let search = PoseSearch::new(model, printer)?;
        let mut poses = search.promising_poses(progress)?;
        for pose in &mut poses {
            let stood = pose.applied_to(model)?;
            if can_be_sliced(&stood, printer) {
                pose.unsupported_area_mm2 = unsupported_area(&stood, printer, progress);
                pose.supports = pose.unsupported_area_mm2 > 0.0;
            }
            progress.check()?;
        }
        search.sort_best_first(&mut poses);

        let mut best: Vec<Self> = Vec::new();
        for pose in poses {
            if best.len() < MAX_SUGGESTED && !best.iter().any(|better| pose.is_outdone_by(better)) {
                best.push(pose);
            }
        }
        Ok(best)
    }

    /// Returns the shortest turn that stands a model this way. It is the identity for one that already does.
    pub fn turn(&self) -> DQuat {
        DQuat::from_rotation_arc(self.down, DVec3::NEG_Z).normalize()
    }

    /// Returns the model stood this way. The two share their meshes.
    pub fn applied_to(&self, model: &Model) -> Result<Model> {
        let scene = turned(
            model.scene.clone(),
            self.turn(),
            model.options,
            &Progress::default(),
        )?;
        Ok(model.rearranged(scene))
    }

    /// Returns whether two poses have about the same height, bed contact and overhang area.
    fn is_like(&self, other: &Self) -> bool {
        let are_close =
            |a: f64, b: f64| (a - b).abs() <= ALIKE_FRACTION * a.max(b) + FIRST_LAYER_MM;
        are_close(self.height_mm, other.height_mm)
            && are_close(self.bed_contact_mm2, other.bed_contact_mm2)
            && are_close(self.overhang_area_mm2, other.overhang_area_mm2)
    }

    /// Returns whether this pose is not worth offering beside `better`, which ranks above it.
    fn is_outdone_by(&self, better: &Self) -> bool {
        // Balancing on an edge is no alternative to standing on a face.
        let only_balances = self.bed_contact_mm2 == 0.0 && better.bed_contact_mm2 > 0.0;
        only_balances || better.down.dot(self.down) > NEAR_COSINE
    }
}

/// The surfaces that poses are measured on.
struct PoseSearch<'a> {
    printer: &'a Printer,
    /// One mesh for each object, in mm.
    meshes: Vec<Arc<Mesh>>,
    /// The index of the mesh with the most surface, which supplies the directions to try.
    largest: usize,
    /// An area that is next to none, for a model of this size.
    slight_mm2: f64,
}

impl<'a> PoseSearch<'a> {
    fn new(model: &Model, printer: &'a Printer) -> Result<Self> {
        let printed: Vec<usize> = model.counted().map(|(index, _)| index).collect();
        model.check_flattened_size(&printed)?;
        let mut meshes = Vec::new();
        for parts in model.grouped_by(|index| model.object_of(index)) {
            meshes.push(model.merged(&parts)?.mesh);
        }
        let areas: Vec<f64> = meshes.iter().map(|mesh| surface_area(mesh)).collect();
        let largest = (0..meshes.len())
            .max_by(|&a, &b| areas[a].total_cmp(&areas[b]))
            .filter(|&largest| areas[largest] > 0.0)
            .ok_or_else(|| Error::Refused("it has no surface to stand on".into()))?;
        Ok(Self {
            printer,
            meshes,
            largest,
            slight_mm2: SLIGHT_FRACTION * areas.iter().sum::<f64>(),
        })
    }

    /// Returns the pose that the model is in, followed by the cheapest others that differ from each other.
    fn promising_poses(&self, progress: &Progress) -> Result<Vec<Orientation>> {
        let mut poses: Vec<Orientation> = resting::directions(&self.meshes[self.largest])
            .into_par_iter()
            .map(|down| progress.check().map(|()| self.measure(down)))
            .collect::<Result<_>>()?;
        let mut promising = vec![poses[0]];
        self.sort_best_first(&mut poses);
        for pose in poses {
            if promising.len() < MAX_SLICED && !promising.iter().any(|kept| kept.is_like(&pose)) {
                promising.push(pose);
            }
        }
        Ok(promising)
    }

    /// Measures a pose from the triangles alone. Until it is sliced, every overhang counts as unsupported.
    fn measure(&self, down: DVec3) -> Orientation {
        let descent = self.printer.overhang_descent();
        let mut overhang_area_mm2 = 0.0;
        let mut bed_contact_mm2 = 0.0;
        let mut height_mm = 0_f64;
        for mesh in &self.meshes {
            let depths: Vec<f64> = mesh
                .positions
                .iter()
                .map(|position| position.dot(down))
                .collect();
            let (top, bed) = depth_range(mesh, &depths);
            height_mm = height_mm.max(bed - top);
            let is_on_bed = |&vertex: &VertexId| bed - depths[vertex] <= FIRST_LAYER_MM;
            for &corners in &mesh.triangles {
                let cross = triangle::cross(mesh.points_of(corners));
                if cross.dot(down) <= 0.0 {
                    continue;
                }
                if corners.iter().all(is_on_bed) {
                    bed_contact_mm2 += cross.dot(down) / 2.0;
                } else if cross.dot(down) > descent * cross.length() {
                    overhang_area_mm2 += cross.length() / 2.0;
                }
            }
        }
        Orientation {
            down,
            supports: overhang_area_mm2 > 0.0,
            unsupported_area_mm2: overhang_area_mm2,
            overhang_area_mm2,
            bed_contact_mm2,
            height_mm,
        }
    }

    fn sort_best_first(&self, poses: &mut [Orientation]) {
        poses.sort_by(|a, b| self.cost(a).total_cmp(&self.cost(b)));
    }

    /// Returns the harm that overhangs do, divided by the grip that the bed gives.
    fn cost(&self, pose: &Orientation) -> f64 {
        if self
            .printer
            .build_volume_mm
            .is_some_and(|volume| pose.height_mm > volume.z)
        {
            return TOO_TALL_COST * pose.height_mm;
        }
        let harm = (1.0 - ROUGH_FRACTION) * pose.unsupported_area_mm2
            + ROUGH_FRACTION * pose.overhang_area_mm2;
        // Adding `slight_mm2` keeps the ratio finite, and lets grip decide between poses without overhangs.
        (harm + self.slight_mm2) / (pose.bed_contact_mm2 + self.slight_mm2 / 10.0)
    }
}

fn surface_area(mesh: &Mesh) -> f64 {
    mesh.triangle_ids()
        .map(|id| triangle::area(mesh.points(id)))
        .sum()
}

/// Returns the smallest and the largest depth among the vertices that triangles use.
fn depth_range(mesh: &Mesh, depths: &[f64]) -> (f64, f64) {
    let used = mesh
        .triangles
        .as_flattened()
        .iter()
        .map(|&vertex| depths[vertex]);
    used.fold((f64::MAX, f64::MIN), |(min, max), depth| {
        (min.min(depth), max.max(depth))
    })
}
