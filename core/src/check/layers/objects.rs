//! The objects of a model that can be sliced, and which of them have the same layers.

use super::units::MAX_PRINTABLE_MM;
use crate::base::Progress;
use crate::check::{Printer, Process};
use crate::geometry::{Bounds, PoseKey, RelativePoseKey};
use crate::model::Model;
use crate::scene::Role;
use crate::slice::{Extent, LayerStack};
use rustc_hash::FxHashMap;

/// The placements that make up one object.
pub struct ObjectParts {
    /// The parts that are printed. There is at least one.
    pub printed: Vec<usize>,
    pub negatives: Vec<usize>,
    pub process: Process,
    /// A number that is equal for objects with equal processes.
    process_class: usize,
}

/// A key that is equal for objects whose layers are the same, but for a turn about Z, a mirror or a move.
#[derive(PartialEq, Eq, Hash)]
pub struct ObjectKey {
    first_part: PoseKey,
    process_class: usize,
    /// The order counts, since a negative volume cuts only the parts before it.
    parts_in_order: Vec<PartKey>,
}

#[derive(PartialEq, Eq, Hash)]
struct PartKey {
    shape: usize,
    role: Role,
    relative_to_first: RelativePoseKey,
}

/// Returns the objects that have something to cut.
///
/// A part that its transform flattens has nothing to cut. The check `no_volume` reports an object of only those.
pub fn sliceable_objects(model: &Model, printer: &Printer) -> Vec<ObjectParts> {
    let mut negatives_by_object: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for negative in model.negative_volumes() {
        negatives_by_object
            .entry(model.object_of(negative))
            .or_default()
            .push(negative);
    }
    let mut objects = Vec::new();
    let mut processes: Vec<Process> = Vec::new();
    for mut printed in model.grouped_by(|index| model.object_of(index)) {
        printed.retain(|&part| {
            model.placements[part].inverse().is_some()
                && !model.shape(part).mesh.triangles.is_empty()
        });
        if let Some(&first) = printed.first() {
            let negatives = negatives_by_object
                .remove(&model.object_of(first))
                .unwrap_or_default();
            let process = Process::of(printer, &model.scene, model.object_of(first));
            let known = processes.iter().position(|known| *known == process);
            let process_class = known.unwrap_or(processes.len());
            if known.is_none() {
                processes.push(process.clone());
            }
            objects.push(ObjectParts {
                printed,
                negatives,
                process,
                process_class,
            });
        }
    }
    objects
}

impl ObjectParts {
    /// Returns the printed parts, and then the negative volumes.
    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.printed.iter().chain(&self.negatives).copied()
    }

    /// Returns the box around the printed parts, in mm.
    pub fn bounds(&self, model: &Model) -> Bounds {
        self.printed
            .iter()
            .map(|&part| model.placements[part].bounds)
            .collect()
    }

    /// Returns what of it can be cut, unless it is larger than any printer. That is all of it, or else its largest
    /// shell with those that are near enough, so that a far speck takes only itself out of the check.
    pub fn extent(&self, model: &Model) -> Option<Extent> {
        let fits = |bounds: Bounds| bounds.size().max_element() <= MAX_PRINTABLE_MM;
        let bed_mm = model.placements[self.printed[0]].bed_mm;
        let whole = self.bounds(model);
        if fits(whole) {
            return Some(Extent {
                bounds: whole,
                bed_mm,
            });
        }
        let mut shells: Vec<Bounds> = Vec::new();
        for &part in &self.printed {
            let list = &model.shape(part).shells().list;
            shells.extend(
                list.iter()
                    .map(|shell| shell.bounds.transformed(&model.placements[part].transform)),
            );
        }
        shells.sort_by(|a, b| b.diagonal().total_cmp(&a.diagonal()));
        let mut bounds = *shells.first().filter(|&&largest| fits(largest))?;
        let centre = bounds.centre();
        shells.sort_by(|a, b| {
            a.distance_squared(centre)
                .total_cmp(&b.distance_squared(centre))
        });
        let mut kept = 0;
        while kept < shells.len() && fits(bounds.union(shells[kept])) {
            bounds = bounds.union(shells[kept]);
            kept += 1;
        }
        // A scene that is too large as a whole, such as a building of many small shells, is no part with specks.
        let size_of = |shells: &[Bounds]| shells.iter().map(Bounds::diagonal).sum::<f64>();
        if size_of(&shells[kept..]) > size_of(&shells[..kept]) {
            return None;
        }
        let stands_on_a_speck = whole.min.z < bounds.min.z && bed_mm == whole.min.z;
        Some(Extent {
            bounds,
            bed_mm: if stands_on_a_speck {
                bounds.min.z
            } else {
                bed_mm
            },
        })
    }

    pub fn key(&self, model: &Model) -> ObjectKey {
        let first = &model.placements[self.printed[0]];
        let first_from_world = first.transform.inverse();
        let mut parts: Vec<usize> = self.all().collect();
        parts.sort_unstable();
        let parts_in_order = parts
            .iter()
            .map(|&part| &model.placements[part])
            .map(|placement| PartKey {
                shape: placement.shape,
                role: placement.role,
                relative_to_first: RelativePoseKey::new(first_from_world * placement.transform),
            })
            .collect();
        ObjectKey {
            first_part: first.pose_key(),
            process_class: self.process_class,
            parts_in_order,
        }
    }

    /// Cuts the object into layers, of which about `points_to_keep` outline points stay in memory.
    pub fn slice(
        &self,
        model: &Model,
        extent: Extent,
        points_to_keep: usize,
        progress: &Progress,
    ) -> LayerStack {
        LayerStack::new(
            model,
            &self.printed,
            &self.negatives,
            extent,
            self.process.layer_heights(extent.height_mm()),
            points_to_keep,
            progress,
        )
    }
}
