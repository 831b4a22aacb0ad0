//! What the slicers call each print setting, and what its values mean. PrusaSlicer's key comes before Bambu Studio's.

use super::ListedHeights;
use super::lookup::{Keys, Lookup};
use crate::io::threemf::settings::{LAYERS_MM, NOZZLES_MM};
use crate::scene::{Brim, Filament, PrintSettings, Supports, WallGenerator};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A line whose width is zero, or automatic, is this many nozzles wide.
const AUTOMATIC_LINE_NOZZLES: f64 = 1.125;
/// The printer's thinnest layer, where that is zero, or automatic.
const AUTOMATIC_MIN_LAYER_MM: f64 = 0.07;
/// No line is narrower or wider than this many nozzles.
const LINE_NOZZLES: RangeInclusive<f64> = 0.1..=10.0;
/// The layers are not resolved more finely than this.
const MIN_FEATURE_MM: f64 = 0.001;
/// The thicknesses of a shell and the widths of a brim that make sense.
const MARGINS_MM: RangeInclusive<f64> = 0.0..=1000.0;
/// The offsets of an outline that make sense.
const OFFSETS_MM: RangeInclusive<f64> = -10.0..=10.0;
/// The densities of filaments, from foam to metal.
const GRAMS_PER_CM3: RangeInclusive<f64> = 0.01..=25.0;
/// The speeds of printing that make sense.
const SPEEDS_MM_PER_S: RangeInclusive<f64> = 1.0..=10_000.0;
/// The highest speed of a project that gives none, which is that of Bambu Studio's outer walls.
const USUAL_SPEED_MM_PER_S: f64 = 200.0;

/// The slicer that wrote the settings, as far as that changes their meaning.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Prusa,
    PrusaBeforeArachne,
    SuperSlicer,
    Bambu,
    /// Cura, whose settings have been given PrusaSlicer's keys.
    Cura,
}

/// What else decides an object's settings.
pub(super) struct ObjectFacts<'a> {
    /// The index of the filament of its first part.
    pub filament: usize,
    /// Whether it has a support enforcer, or painted supports.
    pub has_enforcers: bool,
    pub heights: Option<&'a ListedHeights>,
}

/// Reads one object's settings. What the project does not give keeps its default.
pub(super) fn read(lookup: &mut Lookup, dialect: Dialect, object: &ObjectFacts) -> PrintSettings {
    let mut settings = PrintSettings::default();
    if let Some(nozzle_mm) = lookup.number(&["nozzle_diameter"], NOZZLES_MM) {
        settings = settings.for_nozzle(nozzle_mm);
    }
    if lookup.text(&["printer_technology"]).as_deref() == Some("SLA") {
        read_for_resin(lookup, &mut settings);
        return settings;
    }
    settings.has_raft = lookup
        .count(&["raft_layers"])
        .is_some_and(|layers| layers > 0);
    read_layers(lookup, dialect, object.heights, &mut settings);
    read_lines(lookup, dialect, &mut settings);
    read_fill(lookup, &mut settings);
    read_hole_compensation(lookup, &mut settings);
    settings.walls = walls(lookup, dialect);
    settings.supports = supports(lookup, object.has_enforcers);
    settings.brim = brim(lookup).unwrap_or(Brim::None);
    settings.filament = filament(lookup, object.filament);
    settings
}

fn read_for_resin(lookup: &mut Lookup, settings: &mut PrintSettings) {
    update(
        &mut settings.layer_mm,
        lookup.number(&["layer_height"], LAYERS_MM),
    );
    let first_mm = lookup.number(&["initial_layer_height"], LAYERS_MM);
    settings.first_layer_mm = first_mm.unwrap_or(settings.layer_mm);
    settings.has_raft = lookup.is_on(&["pad_enable"]);
    if lookup.is_on(&["supports_enable"]) {
        settings.supports = Supports::Automatic;
    }
}

fn read_layers(
    lookup: &mut Lookup,
    dialect: Dialect,
    heights: Option<&ListedHeights>,
    settings: &mut PrintSettings,
) {
    const FIRST_LAYER: Keys = &["first_layer_height", "initial_layer_print_height"];
    let layer_mm = lookup.number(&["layer_height"], LAYERS_MM);
    settings.layer_mm = layer_mm.unwrap_or(settings.nozzle_mm / 2.0);
    let whole_mm = percent_base_mm(dialect, settings);
    // A raft takes the first layer for itself.
    let first_mm = lookup
        .share_of(FIRST_LAYER, whole_mm, LAYERS_MM)
        .filter(|_| !settings.has_raft);
    settings.first_layer_mm = first_mm.unwrap_or(settings.layer_mm);
    if let Some(heights) = heights {
        let min_mm = lookup.share_of(&["min_layer_height"], settings.nozzle_mm, LAYERS_MM);
        let min_mm = min_mm
            .unwrap_or(AUTOMATIC_MIN_LAYER_MM)
            .min(settings.layer_mm);
        settings.variable_layers = Some(Arc::new(heights.layers(min_mm, lookup.refused)));
    }
}

/// Returns the length that a line's width or the first layer's height may be a percentage of.
fn percent_base_mm(dialect: Dialect, settings: &PrintSettings) -> f64 {
    match dialect {
        Dialect::Prusa | Dialect::PrusaBeforeArachne => settings.layer_mm,
        Dialect::SuperSlicer | Dialect::Bambu | Dialect::Cura => settings.nozzle_mm,
    }
}

fn read_lines(lookup: &mut Lookup, dialect: Dialect, settings: &mut PrintSettings) {
    const OUTER: Keys = &[
        "external_perimeter_extrusion_width",
        "outer_wall_line_width",
    ];
    const INNER: Keys = &["perimeter_extrusion_width", "inner_wall_line_width"];
    const ANY: Keys = &["extrusion_width", "line_width"];
    let nozzle_mm = settings.nozzle_mm;
    let whole_mm = percent_base_mm(dialect, settings);
    let widths_mm = || LINE_NOZZLES.start() * nozzle_mm..=LINE_NOZZLES.end() * nozzle_mm;
    let any_mm = lookup.share_of(ANY, whole_mm, widths_mm());
    let any_mm = any_mm.unwrap_or(AUTOMATIC_LINE_NOZZLES * nozzle_mm);
    settings.outer_line_mm = lookup
        .share_of(OUTER, whole_mm, widths_mm())
        .unwrap_or(any_mm);
    settings.inner_line_mm = lookup
        .share_of(INNER, whole_mm, widths_mm())
        .unwrap_or(any_mm);

    let min_bead_mm = lookup.share_of(&["min_bead_width"], nozzle_mm, widths_mm());
    update(&mut settings.min_bead_mm, min_bead_mm);
    let min_feature_mm = lookup.share_of(
        &["min_feature_size"],
        nozzle_mm,
        MIN_FEATURE_MM..=*widths_mm().end(),
    );
    update(&mut settings.min_feature_mm, min_feature_mm);
}

fn read_fill(lookup: &mut Lookup, settings: &mut PrintSettings) {
    update(
        &mut settings.perimeters,
        lookup.count(&["perimeters", "wall_loops"]),
    );
    let percent = lookup.number(&["fill_density", "sparse_infill_density"], 0.0..=100.0);
    update(
        &mut settings.infill_fraction,
        percent.map(|percent| percent / 100.0),
    );
    update(
        &mut settings.top_layers,
        lookup.count(&["top_solid_layers", "top_shell_layers"]),
    );
    update(
        &mut settings.bottom_layers,
        lookup.count(&["bottom_solid_layers", "bottom_shell_layers"]),
    );
    let top_mm = lookup.number(
        &["top_solid_min_thickness", "top_shell_thickness"],
        MARGINS_MM,
    );
    update(&mut settings.min_top_mm, top_mm);
    let bottom_mm = lookup.number(
        &["bottom_solid_min_thickness", "bottom_shell_thickness"],
        MARGINS_MM,
    );
    update(&mut settings.min_bottom_mm, bottom_mm);
    let area_mm2 = lookup.number(
        &["solid_infill_below_area", "minimum_sparse_infill_area"],
        0.0..=f64::MAX,
    );
    update(&mut settings.solid_below_mm2, area_mm2);
    settings.is_vase = lookup.is_on(&["spiral_vase", "spiral_mode"]);
}

fn read_hole_compensation(lookup: &mut Lookup, settings: &mut PrintSettings) {
    let of_holes_mm = lookup.number(&["xy_hole_compensation"], OFFSETS_MM);
    // PrusaSlicer moves every outline outward, which is into a hole.
    let of_outlines_mm = lookup.number(&["xy_size_compensation"], OFFSETS_MM);
    settings.hole_growth_mm = of_holes_mm.unwrap_or(0.0) - of_outlines_mm.unwrap_or(0.0);
    settings.compensates_round_holes = lookup.is_on(&["enable_circle_compensation"]);
}

fn walls(lookup: &Lookup, dialect: Dialect) -> WallGenerator {
    let thin_walls = lookup.flag(&["thin_walls", "detect_thin_wall"]);
    // Before Arachne there was no such setting. In PrusaSlicer thin walls are on unless they are turned off.
    let classic = if thin_walls.unwrap_or(dialect != Dialect::Bambu) {
        WallGenerator::ClassicWithThinWalls
    } else {
        WallGenerator::Classic
    };
    match lookup
        .text(&["perimeter_generator", "wall_generator"])
        .as_deref()
    {
        Some("arachne") => WallGenerator::Arachne,
        Some("classic") => classic,
        Some(_) => WallGenerator::Unknown,
        None if thin_walls.is_some() || dialect == Dialect::PrusaBeforeArachne => classic,
        None => WallGenerator::Unknown,
    }
}

fn supports(lookup: &Lookup, has_enforcers: bool) -> Supports {
    const SWITCH: Keys = &["support_material", "enable_support"];
    // PrusaSlicer 3 has one choice in place of two switches.
    let choice = lookup.text(SWITCH).unwrap_or_default();
    let is_on = lookup.is_on(SWITCH) || choice == "everywhere" || choice == "enforcers_only";
    let is_manual = choice == "enforcers_only"
        || lookup.flag(&["support_material_auto"]) == Some(false)
        || lookup
            .text(&["support_type"])
            .is_some_and(|kind| !kind.contains("auto"));
    if !is_on || (is_manual && !has_enforcers) {
        Supports::None
    } else if is_manual {
        Supports::Painted
    } else if lookup.is_on(&[
        "support_material_buildplate_only",
        "support_on_build_plate_only",
    ]) {
        Supports::AutomaticOnBed
    } else {
        Supports::Automatic
    }
}

fn brim(lookup: &mut Lookup) -> Option<Brim> {
    const SPEEDS: [Keys; 5] = [
        &["outer_wall_speed"],
        &["inner_wall_speed"],
        &["sparse_infill_speed"],
        &["internal_solid_infill_speed"],
        &["top_surface_speed"],
    ];
    match lookup.text(&["brim_type"]).as_deref() {
        Some("auto_brim") => {
            let speeds = SPEEDS
                .iter()
                .filter_map(|keys| lookup.number(keys, SPEEDS_MM_PER_S));
            let speed_mm_per_s = speeds.reduce(f64::max).unwrap_or(USUAL_SPEED_MM_PER_S);
            Some(Brim::Auto { speed_mm_per_s })
        }
        Some("brim_ears" | "painted") => Some(Brim::Ears),
        // Older versions have only a width.
        Some("outer_only" | "outer_and_inner") | None => {
            let width_mm = lookup.number(&["brim_width"], MARGINS_MM)?;
            (width_mm > 0.0).then_some(Brim::Outer { width_mm })
        }
        Some(_) => None,
    }
}

fn filament(lookup: &mut Lookup, index: usize) -> Option<Filament> {
    Some(Filament {
        name: lookup.text_at(&["filament_type"], index)?,
        grams_per_cm3: lookup.number_at(&["filament_density"], index, GRAMS_PER_CM3),
    })
}

fn update<T>(setting: &mut T, given: Option<T>) {
    if let Some(value) = given {
        *setting = value;
    }
}
