//! The best ways to stand a part. Every face that it could rest on is costed from the triangles, and the
//! most promising are sliced, so that bridges and narrow ledges do not count against them.

mod resting;

use crate::base::{Error, Progress, Result};
use crate::check::{Printer, can_be_sliced, unsupported_area};
use crate::edit::turned;
use crate::geometry::triangle;
use crate::mesh::Mesh;
use crate::model::Model;
use glam::{DQuat, DVec3};
use rayon::prelude::*;
use serde::Serialize;
use std::sync::Arc;

const SUGGESTED: usize = 3;
const SLICED: usize = 8;
/// What lies within this height of the bed is in the first layer.
const FIRST_LAYER_MM: f64 = 0.05;
/// An overhang that needs no support only leaves a rough face. It costs this share of one that does.
const ROUGH_FRACTION: f64 = 0.15;
/// An area under this share of the whole surface is next to none, as an overhang or as a base.
const SLIGHT_FRACTION: f64 = 0.005;
/// Poses within this share of each other in every measure are the same to a printer.
const ALIKE_FRACTION: f64 = 0.01;
/// A pose within 10° of a better one is no alternative to it.
const NEAR_COSINE: f64 = 0.985;

/// One way to stand a model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Orientation {
    /// The unit vector in the model's space that points at the bed.
    pub down: DVec3,
    /// Whether it needs supports.
    pub supports: bool,
    /// What is printed over air, and is neither a bridge nor a narrow ledge.
    pub unsupported_area_mm2: f64,
    /// All faces that lean past the limit.
    pub overhang_area_mm2: f64,
    /// What rests on the bed.
    pub bed_contact_mm2: f64,
    /// Of the tallest object.
    pub height_mm: f64,
}

impl Orientation {
    /// Up to three that differ, best first. Objects are turned together, and each comes to rest on the bed.
    pub fn best(model: &Model, printer: &Printer, progress: &Progress) -> Result<Vec<Self>> {
        progress.begin("Trying poses")?;
        model.check_flattened_size(&model.counted().map(|(index, _)| index).collect::<Vec<_>>())?;
        let objects = model.grouped_by(|index| model.object_of(index));
        let meshes: Vec<Arc<Mesh>> = objects
            .iter()
            .map(|parts| Ok(model.merged(parts)?.mesh))
            .collect::<Result<_>>()?;
        let area = |mesh: &Mesh| {
            mesh.triangle_ids()
                .map(|id| triangle::area(mesh.points(id)))
                .sum::<f64>()
        };
        let areas: Vec<f64> = meshes.iter().map(|mesh| area(mesh)).collect();
        let largest = (0..meshes.len())
            .max_by(|&a, &b| areas[a].total_cmp(&areas[b]))
            .filter(|&largest| areas[largest] > 0.0);
        let largest =
            largest.ok_or_else(|| Error::Refused("it has no surface to stand on".into()))?;
        let slight_mm2 = SLIGHT_FRACTION * areas.iter().sum::<f64>();

        let measure = |down: DVec3| {
            progress
                .check()
                .map(|()| Self::of_triangles(&meshes, down, printer))
        };
        let mut poses: Vec<Self> = resting::directions(&meshes[largest])
            .into_par_iter()
            .map(measure)
            .collect::<Result<_>>()?;
        let as_it_stands = poses[0];
        let by_cost = |a: &Self, b: &Self| {
            a.cost(slight_mm2, printer)
                .total_cmp(&b.cost(slight_mm2, printer))
        };
        poses.sort_by(by_cost);
        let mut promising = vec![as_it_stands];
        for pose in poses {
            if promising.len() < SLICED && !promising.iter().any(|kept| kept.is_like(&pose)) {
                promising.push(pose);
            }
        }
        for pose in &mut promising {
            let stood = pose.applied_to(model)?;
            if can_be_sliced(&stood, printer) {
                pose.unsupported_area_mm2 = unsupported_area(&stood, printer, progress);
                pose.supports = pose.unsupported_area_mm2 > 0.0;
            }
            progress.check()?;
        }
        promising.sort_by(by_cost);
        let mut best: Vec<Self> = Vec::new();
        for pose in promising {
            // Balancing on an edge is no alternative to standing on a face.
            let is_outdone_by = |better: &Self| {
                better.down.dot(pose.down) > NEAR_COSINE
                    || (pose.bed_contact_mm2 == 0.0 && better.bed_contact_mm2 > 0.0)
            };
            if best.len() < SUGGESTED && !best.iter().any(is_outdone_by) {
                best.push(pose);
            }
        }
        Ok(best)
    }

    /// The shortest turn that stands it so. It is the identity for a model that stands so already.
    pub fn turn(&self) -> DQuat {
        DQuat::from_rotation_arc(self.down, DVec3::NEG_Z).normalize()
    }

    /// The model, stood so. It shares its meshes.
    pub fn applied_to(&self, model: &Model) -> Result<Model> {
        Ok(model.rearranged(turned(model.scene.clone(), self.turn(), model.options)?))
    }

    /// Until it is sliced, every overhang counts as unsupported.
    fn of_triangles(meshes: &[Arc<Mesh>], down: DVec3, printer: &Printer) -> Self {
        let descent = printer.overhang_descent();
        let (mut overhang_area_mm2, mut bed_contact_mm2, mut height_mm) = (0.0, 0.0, 0_f64);
        for mesh in meshes {
            let depths: Vec<f64> = mesh
                .positions
                .iter()
                .map(|position| position.dot(down))
                .collect();
            let used = mesh
                .triangles
                .as_flattened()
                .iter()
                .map(|&vertex| depths[vertex as usize]);
            let (top, bed) = used.fold((f64::MAX, f64::MIN), |(top, bed), depth| {
                (top.min(depth), bed.max(depth))
            });
            height_mm = height_mm.max(bed - top);
            for &corners in &mesh.triangles {
                let cross = triangle::cross(mesh.points_of(corners));
                if cross.dot(down) <= 0.0 {
                    continue;
                }
                if corners
                    .iter()
                    .all(|&vertex| bed - depths[vertex as usize] <= FIRST_LAYER_MM)
                {
                    bed_contact_mm2 += cross.dot(down) / 2.0;
                } else if cross.dot(down) > descent * cross.length() {
                    overhang_area_mm2 += cross.length() / 2.0;
                }
            }
        }
        let supports = overhang_area_mm2 > 0.0;
        Self {
            down,
            supports,
            unsupported_area_mm2: overhang_area_mm2,
            overhang_area_mm2,
            bed_contact_mm2,
            height_mm,
        }
    }

    /// The harm that overhangs do, for the grip that the bed gives. What is too tall for the printer comes last.
    fn cost(&self, slight_mm2: f64, printer: &Printer) -> f64 {
        if printer
            .build_volume_mm
            .is_some_and(|volume| self.height_mm > volume.z)
        {
            return 1e12 * self.height_mm;
        }
        let harm = (1.0 - ROUGH_FRACTION) * self.unsupported_area_mm2
            + ROUGH_FRACTION * self.overhang_area_mm2;
        (harm + slight_mm2) / (self.bed_contact_mm2 + slight_mm2 / 10.0)
    }

    fn is_like(&self, other: &Self) -> bool {
        let measures = |pose: &Self| [pose.height_mm, pose.bed_contact_mm2, pose.overhang_area_mm2];
        measures(self)
            .into_iter()
            .zip(measures(other))
            .all(|(a, b)| (a - b).abs() <= ALIKE_FRACTION * a.max(b) + FIRST_LAYER_MM)
    }
}
