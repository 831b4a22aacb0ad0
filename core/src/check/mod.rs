//! The registry of checks, the printers that set their limits, and the report that they add up to.

mod kind;
mod printer;
mod registry;
mod report;

// Each of these holds the checks of one group.
mod fit;
mod intersections;
mod layers;
mod overhangs;
mod topology;
mod walls;

/// Every check, in the order that they run.
const CHECKS: &[Check] = &[
    topology::seams::CHECK,
    topology::holes::CHECK,
    topology::edges::CHECK,
    topology::solids::CHECK,
    intersections::within_meshes::CHECK,
    intersections::collisions::CHECK,
    walls::thin_walls::CHECK,
    walls::quality::CHECK,
    overhangs::faces::CHECK,
    overhangs::islands::CHECK,
    overhangs::specks::CHECK,
    fit::CHECK,
    layers::CHECK,
];

pub use kind::{About, Group, Kind, Severity};
pub use layers::{LayerPicture, Sliced};
pub use overhangs::faces::ON_BED_MM;
pub use printer::{CatalogueEntry, PrintLimit, PrintMaterial, Printer, PrinterChoice};
pub use report::{
    Checked, DefectGeometry, Finding, Judgement, LayerTotals, ObjectVerdict, OverhangTotals, Place,
    Report, ReportSettings, Totals, Verdict, WallTotals,
};
pub use walls::thin_walls::thickness_map;

#[cfg(test)]
pub(crate) use intersections::within_meshes::intersecting_triangles;
pub(crate) use layers::{can_be_sliced, unsupported_area};
pub(crate) use registry::{Check, CheckContext, Outcome, Setting};
pub(crate) use report::{
    MeshDefect, MeshDefects, chains, outlined_defects, shell_defects, triangle_defects,
};
