//! Where a project's beds lie. A plate is one bedful of objects, and a project lays all of its plates out side by side
//! in one coordinate system.

use super::{printer, settings};
use crate::geometry::Bounds;
use crate::io::package::Package;
use crate::scene::{ObjectState, Options, ProjectPrinter, Role, Scene};
use glam::{DVec2, DVec3, Vec3Swizzles};
use serde_json::Value;

/// The columns and rows of PrusaSlicer 2.9's nine beds, in order.
const PRUSA_GRID: [[f64; 2]; 9] = [
    [0.0, 0.0],
    [1.0, 0.0],
    [0.0, 1.0],
    [1.0, 1.0],
    [2.0, 0.0],
    [2.0, 1.0],
    [0.0, 2.0],
    [1.0, 2.0],
    [2.0, 2.0],
];
/// PrusaSlicer 2.9 leaves this fraction of a bed's diagonal between beds, up to the distance in mm below.
const PRUSA_GAP_FRACTION: f64 = 0.3;
const MAX_PRUSA_GAP_MM: f64 = 100.0;
/// The distance from one bed's corner to the next one's, in bed sizes. Bambu Studio spaces its plates so. PrusaSlicer
/// before 2.9 spaced the imagined beds along X so, on which it arranged what did not fit.
const STRIDE_IN_BEDS: f64 = 1.2;

/// Returns the bed of each plate, in mm. A PrusaSlicer project tells which bed an object is on only by where the object
/// stands, so this also sets those objects' plates. `prusa3` is PrusaSlicer 3's project, or null.
pub(super) fn locate(scene: &mut Scene, package: &Package, prusa3: &Value) -> Vec<Bounds> {
    let first_bed = scene.printer.as_ref().and_then(ProjectPrinter::bed_bounds);
    let prusa_beds = if let Some(containers) = prusa3["config_containers"].as_array() {
        prusa3_beds(containers)
    } else if let Some(bed) = first_bed {
        if package.find("Metadata/Slic3r_PE.config").is_none() {
            return listed_plates(bed, package, scene.plates.len());
        }
        prusa2_beds(bed, scene)
    } else {
        Vec::new()
    };
    if !prusa_beds.is_empty() {
        assign_plates(scene, &prusa_beds);
    }
    prusa_beds
}

/// Returns `count` beds as Bambu Studio lays them out: in a square, row by row towards −Y. Cura has only the first.
fn listed_plates(bed: Bounds, package: &Package, count: usize) -> Vec<Bounds> {
    let stride = printer::whole_bambu_bed(package).size().xy() * STRIDE_IN_BEDS;
    let count = count.max(1);
    let columns = (count as f64).sqrt().ceil() as usize;
    let cell = |plate: usize| DVec2::new((plate % columns) as f64, -((plate / columns) as f64));
    (0..count)
        .map(|plate| moved(bed, cell(plate) * stride))
        .collect()
}

/// Returns the nine beds that an object of a PrusaSlicer 2 project may stand on, given the first.
fn prusa2_beds(bed: Bounds, scene: &Scene) -> Vec<Bounds> {
    let size = bed.size().xy();
    if prusa_version(scene).is_some_and(|version| version >= (2, 9)) {
        let stride = size + MAX_PRUSA_GAP_MM.min(PRUSA_GAP_FRACTION * size.length());
        return PRUSA_GRID
            .iter()
            .map(|&cell| moved(bed, DVec2::from(cell) * stride))
            .collect();
    }
    let offset = |column: usize| DVec2::X * column as f64 * STRIDE_IN_BEDS * size.x;
    (0..PRUSA_GRID.len())
        .map(|column| moved(bed, offset(column)))
        .collect()
}

/// Returns the major and minor version of the PrusaSlicer that wrote the file.
pub(super) fn prusa_version(scene: &Scene) -> Option<(u32, u32)> {
    let version = scene.application()?.strip_prefix("PrusaSlicer-")?;
    let mut numbers = version.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

/// Returns PrusaSlicer 3's beds. It has a container for each printer, which lists where that printer's beds are.
fn prusa3_beds(containers: &[Value]) -> Vec<Bounds> {
    // With no shape given, a bed reaches as far as the next one's corner.
    let all: Vec<DVec2> = containers.iter().flat_map(bed_positions).collect();
    let spacing = all
        .iter()
        .skip(1)
        .map(|other| (*other - all[0]).abs().max_element())
        .reduce(f64::min);
    let unshaped = spacing.map(|side| Bounds {
        min: DVec3::ZERO,
        max: DVec3::new(side, side, 0.0),
    });

    let mut beds = Vec::new();
    for container in containers {
        let printer = printer::from_settings(&settings::of_prusa3_container(container).into());
        if let Some(bed) = printer.bed_bounds().or(unshaped) {
            beds.extend(bed_positions(container).map(|position| moved(bed, position)));
        }
    }
    beds
}

fn bed_positions(container: &Value) -> impl Iterator<Item = DVec2> {
    let beds = container["beds"].as_array().into_iter().flatten();
    beds.filter_map(|bed| {
        Some(DVec2::new(
            bed["position_x"].as_f64()?,
            bed["position_y"].as_f64()?,
        ))
    })
}

fn moved(bed: Bounds, by: DVec2) -> Bounds {
    Bounds {
        min: bed.min + by.extend(0.0),
        max: bed.max + by.extend(0.0),
    }
}

/// Puts each object on the bed that it covers most, and parks those that touch none.
fn assign_plates(scene: &mut Scene, beds: &[Bounds]) {
    let footprints = footprints(scene);
    for (object, footprint) in scene.objects.iter_mut().zip(footprints) {
        object.plate = most_covered(beds, footprint);
        if object.plate.is_none() && object.state == ObjectState::Printable {
            object.state = ObjectState::Parked;
        }
    }
    let last_used = scene
        .objects
        .iter()
        .filter_map(|object| object.plate)
        .max()
        .unwrap_or(0);
    scene.plates = (0..=last_used)
        .map(|bed| format!("Bed {}", bed + 1))
        .collect();
}

/// Returns a box round each object's printed parts, in mm.
fn footprints(scene: &Scene) -> Vec<Bounds> {
    let world_from_file = Options::default().world_from_file(scene);
    let of_geometry: Vec<Bounds> = scene
        .geometries
        .iter()
        .map(|geometry| geometry.mesh.bounds())
        .collect();
    let mut footprints = vec![Bounds::EMPTY; scene.objects.len()];
    for instance in &scene.instances {
        if instance.role == Role::Printed {
            let placed =
                of_geometry[instance.geometry].transformed(&(world_from_file * instance.transform));
            footprints[instance.object] = footprints[instance.object].union(placed);
        }
    }
    footprints
}

/// Returns the index of the bed that a footprint overlaps most, or the first of equals. `None` if it touches none.
fn most_covered(beds: &[Bounds], footprint: Bounds) -> Option<usize> {
    let mut best: Option<(usize, f64)> = None;
    for (index, bed) in beds.iter().enumerate() {
        let shared = bed.intersection(footprint);
        let area = shared.size().xy().element_product();
        if shared.min.xy().cmple(shared.max.xy()).all()
            && best.is_none_or(|(_, largest)| area > largest)
        {
            best = Some((index, area));
        }
    }
    best.map(|(index, _)| index)
}
