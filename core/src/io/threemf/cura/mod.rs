//! The printer and the print settings of a Cura project.

mod stacks;

pub(super) use stacks::{Stacks, Values};

use super::printer::length;
use super::settings::{LAYERS_MM, NOZZLES_MM, Settings};
use crate::scene::ProjectPrinter;
use glam::DVec2;
use serde_json::Value;
use stacks::Scope;
use std::f64::consts::TAU;

/// The numbers that mean the same in both slicers, each with Cura's key and then PrusaSlicer's or Bambu Studio's.
const SAME_NUMBERS: [(&str, &str); 13] = [
    ("machine_nozzle_size", "nozzle_diameter"),
    ("layer_height", "layer_height"),
    ("layer_height_0", "first_layer_height"),
    ("wall_line_width_0", "external_perimeter_extrusion_width"),
    ("wall_line_width_x", "perimeter_extrusion_width"),
    ("min_feature_size", "min_feature_size"),
    ("min_bead_width", "min_bead_width"),
    ("wall_line_count", "perimeters"),
    ("infill_sparse_density", "fill_density"),
    ("top_layers", "top_solid_layers"),
    ("bottom_layers", "bottom_solid_layers"),
    ("xy_offset", "xy_size_compensation"),
    ("hole_xy_offset", "xy_hole_compensation"),
];

impl Stacks {
    pub(super) fn printer(&self) -> ProjectPrinter {
        let no_values = Values::new();
        let scope = self.scope(&no_values);
        let length_of = |key: &str| length(&scope.number(key)?.into());
        let size = length_of("machine_width").zip(length_of("machine_depth"));
        let is_round = scope.text("machine_shape") == Some("elliptic");
        ProjectPrinter {
            name: self.machine_name.clone(),
            bed: size
                .map(|size| outline(size.into(), is_round))
                .unwrap_or_default(),
            height_mm: length_of("machine_height"),
            nozzle_mm: length_of("machine_nozzle_size").filter(|mm| NOZZLES_MM.contains(mm)),
            layer_height_mm: length_of("layer_height").filter(|mm| LAYERS_MM.contains(mm)),
            ..ProjectPrinter::default()
        }
    }

    /// Returns the settings of an object that has these values of its own, under the keys of the other slicers.
    pub(super) fn as_prusa_settings(&self, own: &Values) -> Settings {
        let scope = self.scope(own);
        let mut settings = Settings::new();
        let mut set = |key: &str, value: Value| settings.insert(key.into(), value);
        for (cura, prusa) in SAME_NUMBERS {
            set(
                prusa,
                scope
                    .number(cura)
                    .or_else(|| count_from_thickness(&scope, cura))
                    .into(),
            );
        }
        set(
            "solid_infill_below_area",
            scope.number("min_infill_area").unwrap_or(0.0).into(),
        );
        set("spiral_vase", scope.flag("magic_spiralize").into());

        // Arachne came with this setting.
        let has_arachne = scope.text("min_bead_width").is_some();
        let prints_thin_walls = scope.flag("fill_outline_gaps");
        set("thin_walls", prints_thin_walls.into());
        if has_arachne {
            set("perimeter_generator", "arachne".into());
        }
        if has_arachne && prints_thin_walls == Some(false) {
            set("min_feature_size", scope.number("min_bead_width").into());
        }

        // Cura prints a support mesh whether or not it adds supports by itself.
        set("support_material", true.into());
        set(
            "support_material_auto",
            scope.flag("support_enable").unwrap_or(false).into(),
        );
        set(
            "support_material_buildplate_only",
            (scope.text("support_type") == Some("buildplate")).into(),
        );
        match scope.text("adhesion_type") {
            Some("brim") => set("brim_width", scope.number("brim_width").into()),
            Some("raft") => set("raft_layers", 1.into()),
            _ => None,
        };
        if let Some(filament) = scope.filament {
            set("filament_type", filament.name.clone().into());
            set("filament_density", filament.grams_per_cm3.into());
        }
        settings
    }
}

/// Returns a number of lines or layers that Cura works out from a thickness, unless the user has set it.
fn count_from_thickness(scope: &Scope, key: &str) -> Option<f64> {
    /// A thickness of a whole number of layers may divide to this much more.
    const ROUNDING: f64 = 1e-4;
    let layers_in = |thickness: &str| {
        Some((scope.number(thickness)? / scope.number("layer_height")? - ROUNDING).ceil())
    };
    match key {
        "top_layers" => layers_in("top_thickness"),
        "bottom_layers" => layers_in("bottom_thickness"),
        "wall_line_count" => {
            let inner_mm = scope.number("wall_thickness")? - scope.number("wall_line_width_0")?;
            Some(
                (inner_mm / scope.number("wall_line_width_x")?)
                    .round()
                    .max(0.0)
                    + 1.0,
            )
        }
        _ => None,
    }
}

fn outline(size: DVec2, is_round: bool) -> Vec<DVec2> {
    const ROUND_CORNERS: u32 = 72;
    if is_round {
        let corner = |number| DVec2::from_angle(TAU * f64::from(number) / f64::from(ROUND_CORNERS));
        (0..ROUND_CORNERS)
            .map(|number| (corner(number) + 1.0) * size / 2.0)
            .collect()
    } else {
        vec![DVec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)]
    }
}
