//! How one object is sliced: the settings that slicers call the *process*.
//!
//! They are the project's while its printer is in use. Otherwise they are the standard profile of the printer's own
//! slicer, or else the defaults. A nozzle or a layer height that the user gives replaces theirs.

use super::{PrintMaterial, Printer, ProjectUse};

pub(crate) use crate::scene::WallGenerator;
use crate::scene::{Brim, PrintSettings, Scene, Supports, VariableLayers};
use crate::slice::LayerHeights;
use std::sync::Arc;

/// Classic walls that detect thin walls drop anything narrower than this fraction of the nozzle.
const THIN_WALL_MIN_FRACTION: f64 = 1.0 / 3.0;
/// For resin, a spot of two pixels stands in for the nozzle. This is its width in mm.
const RESIN_SPOT_MM: f64 = 0.1;
/// A thickness of a whole number of layers may divide to this much more.
const LAYER_ROUNDING: f64 = 1e-4;

/// The settings that one object is sliced with. Lengths are in mm.
#[derive(Clone, Debug, PartialEq)]
pub struct Process {
    pub walls: WallGenerator,
    /// The nozzle's diameter, or the spot that stands in for it.
    pub nozzle_mm: f64,
    /// The width of the outer perimeter.
    pub outer_line_mm: f64,
    /// The width of the other perimeters.
    pub inner_line_mm: f64,
    /// The width under which Arachne drops a wall.
    min_feature_mm: f64,
    /// The width under which Arachne widens a wall.
    min_bead_mm: f64,
    /// The usual thickness of a layer.
    pub layer_mm: f64,
    pub first_layer_mm: f64,
    variable_layers: Option<Arc<VariableLayers>>,
    /// The factor by which edits have scaled the variable layers' profile, or `None` if they have tipped the object.
    profile_scale: Option<f64>,
    pub perimeters: usize,
    /// The share of the inside that sparse infill takes up, from 0 to 1.
    pub infill_fraction: f64,
    pub top_layers: usize,
    pub bottom_layers: usize,
    /// An area of infill that is smaller than this is filled solid.
    pub solid_below_mm2: f64,
    /// Whether all above the bottom layers is one line that spirals up the outside.
    pub is_vase: bool,
    /// Whether the slicer adds supports by itself, wherever they are needed.
    pub has_supports: bool,
    /// Whether it adds only those of them that stand on the bed.
    pub are_supports_on_bed_only: bool,
    /// Whether it adds supports only where the user has painted them or put an enforcer, and the object has such a
    /// place.
    pub has_painted_supports: bool,
    /// The kind of brim that the slicer is set to.
    pub brim: Brim,
    /// The width of the brim around the first layer, which is zero if there is none. An automatic brim gets its width
    /// only once the object is sliced.
    pub brim_mm: f64,
    /// Whether the object stands on a raft, and not on the bed.
    pub has_raft: bool,
    /// How much the slicer adds to the radius of every hole.
    pub hole_growth_mm: f64,
    /// Whether the slicer sizes round holes by its own rule, so that they print as drawn.
    pub compensates_round_holes: bool,
    pub material: PrintMaterial,
}

impl Process {
    /// Returns the settings of one of a scene's objects.
    pub fn of(printer: &Printer, scene: &Scene, object: usize) -> Self {
        let settings = settings_of(printer, scene, object);
        let layers_in = |count: usize, min_mm: f64| match count {
            0 => 0,
            _ => count.max((min_mm / settings.layer_mm - LAYER_ROUNDING).ceil() as usize),
        };
        let has_profile = settings.variable_layers.is_some();
        Self {
            walls: settings.walls,
            nozzle_mm: settings.nozzle_mm,
            outer_line_mm: settings.outer_line_mm,
            inner_line_mm: settings.inner_line_mm,
            min_feature_mm: settings.min_feature_mm,
            min_bead_mm: settings.min_bead_mm,
            layer_mm: settings.layer_mm,
            first_layer_mm: settings.first_layer_mm,
            variable_layers: settings.variable_layers.clone(),
            profile_scale: scene.objects[object].height_scale().filter(|_| has_profile),
            perimeters: settings.perimeters,
            infill_fraction: settings.infill_fraction,
            top_layers: layers_in(settings.top_layers, settings.min_top_mm),
            bottom_layers: layers_in(settings.bottom_layers, settings.min_bottom_mm),
            solid_below_mm2: settings.solid_below_mm2,
            is_vase: settings.is_vase,
            has_supports: matches!(
                settings.supports,
                Supports::Automatic | Supports::AutomaticOnBed
            ),
            are_supports_on_bed_only: settings.supports == Supports::AutomaticOnBed,
            has_painted_supports: settings.supports == Supports::Painted,
            brim: settings.brim,
            brim_mm: match settings.brim {
                Brim::Outer { width_mm } => width_mm,
                _ => 0.0,
            },
            has_raft: settings.has_raft,
            hole_growth_mm: settings.hole_growth_mm,
            compensates_round_holes: settings.compensates_round_holes,
            material: PrintMaterial::of_object(printer, scene, object),
        }
    }

    /// Returns the layers of an object that is this tall.
    pub fn layer_heights(&self, height_mm: f64) -> LayerHeights {
        LayerHeights::up_to(height_mm, |bottom| {
            if bottom == 0.0 && !self.has_raft {
                self.first_layer_mm
            } else {
                self.varied_layer_mm(bottom, height_mm)
                    .unwrap_or(self.layer_mm)
            }
        })
    }

    /// Returns the thickness that variable layers give the layer with this bottom, if they give it any. As in an
    /// export, their profile follows a scale and is dropped with a tip, while ranges stay at their heights.
    fn varied_layer_mm(&self, bottom_mm: f64, object_top_mm: f64) -> Option<f64> {
        let layers = self.variable_layers.as_ref()?;
        let z_mm = bottom_mm + layers.min_layer_mm / 2.0;
        match self.profile_scale {
            Some(scale) if layers.has_profile_to(object_top_mm, scale) => {
                Some(layers.by_profile(z_mm / scale))
            }
            _ => layers.by_ranges(z_mm),
        }
    }

    /// Returns a thickness that no layer is under.
    pub fn thinnest_layer_mm(&self) -> f64 {
        let varied = self
            .variable_layers
            .iter()
            .map(|layers| layers.thinnest_mm());
        varied.fold(self.layer_mm.min(self.first_layer_mm), f64::min)
    }

    /// Returns the width of the narrowest wall that is printed as it was drawn.
    pub fn line_mm(&self) -> f64 {
        match self.walls {
            WallGenerator::Arachne | WallGenerator::ClassicWithThinWalls => self.min_bead_mm,
            WallGenerator::Classic | WallGenerator::Unknown => self.outer_line_mm,
        }
    }

    /// Returns the width of the narrowest line that Arachne lays.
    pub fn arachne_line_mm(&self) -> f64 {
        self.min_bead_mm
    }

    /// Returns the width under which material gets no extrusion at all.
    pub fn min_width_mm(&self) -> f64 {
        match self.walls {
            WallGenerator::Arachne | WallGenerator::Unknown => self.min_feature_mm,
            WallGenerator::ClassicWithThinWalls => THIN_WALL_MIN_FRACTION * self.nozzle_mm,
            WallGenerator::Classic => self.outer_line_mm,
        }
    }
}

/// Returns an object's settings for this printer's nozzle and layer height.
fn settings_of(printer: &Printer, scene: &Scene, object: usize) -> PrintSettings {
    let of_project = scene.objects[object].settings.as_deref();
    let of_project = of_project.filter(|_| printer.project_use != ProjectUse::None);
    let default = PrintSettings::default();
    let source = of_project
        .or(printer.standard_profile())
        .unwrap_or(&default);
    let mut settings = source.for_nozzle(printer.nozzle_mm.unwrap_or(RESIN_SPOT_MM));

    let keeps_its_layers = match of_project {
        Some(_) => printer.project_use == ProjectUse::All,
        // A profile's first layer goes with that profile's layer height.
        None => printer.layer_mm() == settings.layer_mm,
    };
    if !keeps_its_layers {
        settings.layer_mm = printer.layer_mm();
        settings.first_layer_mm = printer.layer_mm();
        settings.variable_layers = None;
    }
    if printer.nozzle_mm.is_none() {
        settings.walls = WallGenerator::Arachne;
    }
    if settings.is_vase {
        settings.perimeters = 1;
        settings.top_layers = 0;
        settings.infill_fraction = 0.0;
        settings.supports = Supports::None;
    }
    settings
}
