//! The printer that a slicer's project was saved with.

use super::{cura, excluded};
use crate::base::limits;
use crate::geometry::{Bounds, flat_bounds};
use crate::io::package::Package;
use crate::mesh::Rgba;
use crate::scene::{ProjectPrinter, Role, Scene};
use glam::{DVec2, Vec3Swizzles};
use serde_json::Value;

/// Returns the project's printer, or `None` if its settings cannot be read. `prusa3` is PrusaSlicer 3's project, or
/// null.
pub(super) fn read(package: &Package, prusa3: &Value, scene: &Scene) -> Option<ProjectPrinter> {
    let mut printer = if let Ok(Some(text)) = package.text("Metadata/Slic3r_PE.config") {
        from_settings(&prusa_settings(&text))
    } else if let Ok(Some(text)) = package.text("Metadata/project_settings.config") {
        let settings = serde_json::from_str(&text).ok()?;
        let printer = from_settings(&settings);
        if uses_one_filament(scene) {
            for_one_nozzle(printer, &settings)
        } else {
            printer
        }
    } else if let Some(container) = prusa3["config_containers"].get(0) {
        from_prusa3(container)
    } else {
        cura::printer(package)?
    };
    if !printer.excluded.is_empty() {
        excluded::trim_bed(&mut printer.bed, &mut printer.excluded);
    }
    (printer != ProjectPrinter::default()).then_some(printer)
}

/// Parses PrusaSlicer's lines of `; key = value`.
fn prusa_settings(text: &str) -> Value {
    let entries = text
        .lines()
        .filter_map(|line| line.trim_start_matches(';').split_once('='));
    entries
        .map(|(key, value)| (key.trim(), value.trim()))
        .collect()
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

/// Reads a printer from one of PrusaSlicer 3's containers. That has the older versions' keys, grouped in sections, but
/// keeps the nozzle with the hardware.
pub(super) fn from_prusa3(container: &Value) -> ProjectPrinter {
    let sections = &container["configuration"];
    let hardware = &container["preset"]["hw_config"];
    let mut settings = serde_json::Map::new();
    for section in sections
        .as_object()
        .into_iter()
        .flat_map(|sections| sections.values())
    {
        settings.extend(section.as_object().cloned().unwrap_or_default());
    }
    let printer = from_settings(&settings.into());
    ProjectPrinter {
        name: hardware["config_name"]
            .as_str()
            .map(str::to_owned)
            .or(printer.name),
        nozzle_mm: length(&hardware["tools"]["0"]["features"]["nozzle_diameter"])
            .or(printer.nozzle_mm),
        uses_resin: printer.uses_resin || sections["sla_printer_settings"].is_object(),
        ..printer
    }
}

/// Reads a printer from settings that have PrusaSlicer's keys or Bambu Studio's.
fn from_settings(settings: &Value) -> ProjectPrinter {
    let either = |prusa: &str, bambu: &str| settings.get(prusa).unwrap_or(&settings[bambu]);
    let bed = points(either("bed_shape", "printable_area"));
    ProjectPrinter {
        name: name(&settings["printer_settings_id"]).or_else(|| name(&settings["printer_model"])),
        excluded: excluded::rectangles(&points(&settings["bed_exclude_area"]), &bed),
        bed,
        height_mm: length(either("max_print_height", "printable_height")),
        nozzle_mm: length(&settings["nozzle_diameter"]),
        layer_height_mm: length(&settings["layer_height"]),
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

/// Returns the numbers in a value in order, however they are nested or written: `0x0,250x0` or `[[0, 0], [250, 0]]`.
fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::String(text) => text
            .split([',', 'x'])
            .map_while(|word| word.trim().parse().ok())
            .collect(),
        other => other.as_f64().into_iter().collect(),
    }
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
