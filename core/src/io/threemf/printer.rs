//! The printer that a slicer's project was saved with.

use super::cura::Stacks;
use super::excluded;
use super::settings::{LAYERS_MM, NOZZLES_MM, Settings, numbers};
use crate::base::limits;
use crate::geometry::{Bounds, flat_bounds};
use crate::io::package::Package;
use crate::mesh::Rgba;
use crate::scene::{ProjectPrinter, Role, Scene};
use glam::{DVec2, Vec3Swizzles};
use serde_json::Value;

/// Returns the printer of a project that has these settings or Cura's stacks, or `None` if they say nothing of one.
pub(super) fn read(
    settings: &Settings,
    cura: Option<&Stacks>,
    scene: &Scene,
) -> Option<ProjectPrinter> {
    let settings = Value::from(settings.clone());
    let mut printer = cura.map_or_else(|| from_settings(&settings), Stacks::printer);
    if uses_one_filament(scene) {
        printer = for_one_nozzle(printer, &settings);
    }
    if !printer.excluded.is_empty() {
        excluded::trim_bed(&mut printer.bed, &mut printer.excluded);
    }
    (printer != ProjectPrinter::default()).then_some(printer)
}

/// Returns the box round the bed of a Bambu Studio project, with no part excluded. It is empty for any other.
pub(super) fn whole_bambu_bed(package: &Package) -> Bounds {
    let settings = package
        .json("Metadata/project_settings.config")
        .unwrap_or_default();
    flat_bounds(&points(&settings["printable_area"]))
}

/// Returns whether all parts and modifiers have the same filament, and no other is painted on.
fn uses_one_filament(scene: &Scene) -> bool {
    let printing = scene
        .instances
        .iter()
        .filter(|instance| matches!(instance.role, Role::Printed | Role::Modifier));
    let mut filaments = printing.map(|instance| instance.filament.max(1));
    let first = filaments.next();
    !scene.has_painted_filaments() && filaments.all(|filament| Some(filament) == first)
}

/// Narrows the bed and the height to what one nozzle reaches. Where a printer has two nozzles side by side, each
/// reaches only a part of the bed. The slicer may print a single filament with either, so the larger space is taken.
fn for_one_nozzle(mut printer: ProjectPrinter, settings: &Value) -> ProjectPrinter {
    let mut largest_mm3 = 0.0;
    let whole_height = printer.height_mm;
    let areas = settings["extruder_printable_area"]
        .as_array()
        .into_iter()
        .flatten();
    for (nozzle, area) in areas.enumerate() {
        let bed = points(area);
        let height = length(&settings["extruder_printable_height"][nozzle]).or(whole_height);
        let volume = flat_bounds(&bed).size().xy().element_product() * height.unwrap_or(1.0);
        if bed.len() > 2 && volume > largest_mm3 {
            largest_mm3 = volume;
            printer.bed = bed;
            printer.height_mm = height;
        }
    }
    printer
}

/// Reads a printer from settings that have PrusaSlicer's keys or Bambu Studio's.
pub(super) fn from_settings(settings: &Value) -> ProjectPrinter {
    let either = |prusa: &str, bambu: &str| settings.get(prusa).unwrap_or(&settings[bambu]);
    let bed = points(either("bed_shape", "printable_area"));
    ProjectPrinter {
        name: name(&settings["printer_settings_id"]).or_else(|| name(&settings["printer_model"])),
        excluded: excluded::rectangles(&points(&settings["bed_exclude_area"]), &bed),
        bed,
        height_mm: length(either("max_print_height", "printable_height")),
        nozzle_mm: length(&settings["nozzle_diameter"]).filter(|mm| NOZZLES_MM.contains(mm)),
        layer_height_mm: length(&settings["layer_height"]).filter(|mm| LAYERS_MM.contains(mm)),
        uses_resin: settings["printer_technology"] == "SLA",
        filaments: filaments(settings),
    }
}

fn name(value: &Value) -> Option<String> {
    let name = value.as_str()?.trim_matches('"');
    (!name.is_empty()).then(|| name.to_owned())
}

/// Returns each filament's colour. In PrusaSlicer an extruder's colour, where one is set, replaces its filament's.
fn filaments(settings: &Value) -> Vec<Option<Rgba>> {
    let mut filaments = colors(&settings["filament_colour"]);
    let is_prusaslicer = settings.get("bed_shape").is_some();
    if is_prusaslicer {
        for (filament, extruder) in filaments
            .iter_mut()
            .zip(colors(&settings["extruder_colour"]))
        {
            *filament = extruder.or(*filament);
        }
    }
    filaments
}

/// Parses a JSON array of colours, or a text with `;` between them.
fn colors(list: &Value) -> Vec<Option<Rgba>> {
    match list {
        Value::Array(items) => items.iter().map(|item| color(item.as_str()?)).collect(),
        Value::String(text) => text.split(';').map(color).collect(),
        _ => Vec::new(),
    }
}

fn color(text: &str) -> Option<Rgba> {
    let digits = text.trim().trim_matches('"').strip_prefix('#')?.get(..6)?;
    Some((u32::from_str_radix(digits, 16).ok()? << 8 | 255).to_be_bytes())
}

/// Returns the first number, if it is a sensible length in mm. Where there are several, that is the first extruder's.
pub(super) fn length(value: &Value) -> Option<f64> {
    numbers(value)
        .first()
        .copied()
        .filter(|&mm| mm > 0.0 && mm < limits::COORDINATE)
}

/// Returns the corners of an outline, or none if no bed could have them.
fn points(value: &Value) -> Vec<DVec2> {
    /// A round bed has 72 corners.
    const MAX_CORNERS: usize = 720;
    let points: Vec<DVec2> = numbers(value)
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(DVec2::from)
        .collect();
    let is_sensible = points.len() <= MAX_CORNERS
        && points
            .iter()
            .all(|point| limits::is_finite(&point.extend(0.0)));
    if is_sensible { points } else { Vec::new() }
}
