//! PrusaSlicer's beds. Its projects tell which one an object is on only by where the object stands.

use super::printer;
use crate::geometry::Bounds;
use crate::io::package::Package;
use crate::scene::{ObjectState, Options, ProjectPrinter, Role, Scene};
use glam::{DVec2, DVec3, Vec3Swizzles};
use serde_json::Value;

/// The columns and rows of PrusaSlicer 2.9's nine beds, in order.
const GRID: [[f64; 2]; 9] = [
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
const WIDEST_GAP_MM: f64 = 100.0;
/// Of the bed's diagonal.
const GAP_FRACTION: f64 = 0.3;
/// Before 2.9, arranging put what did not fit on imagined beds along X, this many widths apart.
const OLD_STRIDE: f64 = 1.2;

/// Puts each object on the bed that it covers most, and parks those that touch none.
pub(super) fn assign(scene: &mut Scene, package: &Package, prusa3: &Value) {
    let beds = beds(scene, package, prusa3);
    if beds.is_empty() {
        return;
    }
    let world_from_file = Options::default().world_from_file(scene);
    let geometry_bounds: Vec<Bounds> = scene
        .geometries
        .iter()
        .map(|geometry| geometry.mesh.bounds())
        .collect();
    let mut footprints = vec![Bounds::EMPTY; scene.objects.len()];
    for instance in scene
        .instances
        .iter()
        .filter(|instance| instance.role == Role::Printed)
    {
        let placed =
            geometry_bounds[instance.geometry].transformed(&(world_from_file * instance.transform));
        footprints[instance.object] = footprints[instance.object].union(placed);
    }
    for (object, footprint) in scene.objects.iter_mut().zip(footprints) {
        let shared = |bed: &Bounds| bed.intersection(footprint);
        let touched = beds
            .iter()
            .map(shared)
            .enumerate()
            .filter(|(_, shared)| shared.min.xy().cmple(shared.max.xy()).all());
        let area = |shared: &Bounds| shared.size().xy().element_product();
        object.plate = touched
            .min_by(|a, b| area(&b.1).total_cmp(&area(&a.1)))
            .map(|(bed, _)| bed);
        if object.plate.is_none() && object.state == ObjectState::Printable {
            object.state = ObjectState::Parked;
        }
    }
    let used = scene
        .objects
        .iter()
        .filter_map(|object| object.plate)
        .max()
        .unwrap_or(0);
    scene.plates = (0..=used).map(|bed| format!("Bed {}", bed + 1)).collect();
}

fn beds(scene: &Scene, package: &Package, prusa3: &Value) -> Vec<Bounds> {
    let moved = |bed: Bounds, by: DVec2| Bounds {
        min: bed.min + by.extend(0.0),
        max: bed.max + by.extend(0.0),
    };
    if let Some(containers) = prusa3["config_containers"].as_array() {
        let position = |bed: &Value| {
            Some(DVec2::new(
                bed["position_x"].as_f64()?,
                bed["position_y"].as_f64()?,
            ))
        };
        let positions = |container: &Value| -> Vec<DVec2> {
            container["beds"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(position)
                .collect()
        };
        let all: Vec<DVec2> = containers.iter().flat_map(positions).collect();
        // With no shape given, a bed reaches as far as the next one's corner.
        let spacing = all
            .iter()
            .skip(1)
            .map(|other| (*other - all[0]).abs().max_element())
            .reduce(f64::min);
        let unshaped = spacing.map(|side| Bounds {
            min: DVec3::ZERO,
            max: DVec3::new(side, side, 0.0),
        });
        let of_container = |container: &Value| {
            let bed = printer::from_prusa3(container).bed_bounds().or(unshaped);
            positions(container)
                .into_iter()
                .filter_map(move |position| Some(moved(bed?, position)))
        };
        return containers.iter().flat_map(of_container).collect();
    }
    let is_prusa = package.find("Metadata/Slic3r_PE.config").is_some();
    let Some(bed) = scene
        .printer
        .as_ref()
        .filter(|_| is_prusa)
        .and_then(ProjectPrinter::bed_bounds)
    else {
        return Vec::new();
    };
    let size = bed.size().xy();
    if prusa_version(scene).is_some_and(|version| version >= (2, 9)) {
        let stride = size + WIDEST_GAP_MM.min(GAP_FRACTION * size.length());
        GRID.iter()
            .map(|&cell| moved(bed, DVec2::from(cell) * stride))
            .collect()
    } else {
        (0..GRID.len())
            .map(|column| moved(bed, DVec2::X * column as f64 * OLD_STRIDE * size.x))
            .collect()
    }
}

fn prusa_version(scene: &Scene) -> Option<(u32, u32)> {
    let mut numbers = scene
        .application()?
        .strip_prefix("PrusaSlicer-")?
        .split('.')
        .map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
