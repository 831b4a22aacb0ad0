//! The registry of checks, the printers that set their limits, and the report that they add up to.

mod catalogue;
mod defect;
mod directions;
mod finding;
mod json;
mod kind;
mod orient;
mod printer;
mod registry;
mod report;
mod surroundings;
mod thickness;
mod totals;
mod verdict;

mod collisions;
mod fit;
mod holes;
mod intersections;
mod islands;
mod layers;
mod overhangs;
mod quality;
mod seams;
mod shadows;
mod solids;
mod specks;
mod thin_places;
mod topology;
mod walls;

/// Every check, in the order that they run.
const CHECKS: &[Check] = &[
    seams::CHECK,
    holes::CHECK,
    topology::CHECK,
    solids::CHECK,
    intersections::CHECK,
    collisions::CHECK,
    walls::CHECK,
    quality::CHECK,
    overhangs::CHECK,
    islands::CHECK,
    specks::CHECK,
    fit::CHECK,
    layers::CHECK,
];

pub(crate) use defect::{MeshDefect, MeshDefects, chains, outlined_defects, shell_defects, triangle_defects};
pub use finding::{Finding, Place};
#[cfg(test)]
pub(crate) use intersections::intersecting_triangles;
pub use kind::{Group, Kind, Severity};
pub use printer::{Printer, PrinterChoice};
pub(crate) use registry::{Check, Outcome, Setting, Subject};
pub use report::{Checked, Report, ReportSettings};
pub use totals::{LayerTotals, OverhangTotals, Totals, WallTotals};
pub use verdict::{Judgement, ObjectVerdict, Verdict};

#[cfg_attr(feature = "workbench", visibility::make(pub))]
pub(crate) use {
    catalogue::{CatalogueEntry, PrintMaterial},
    defect::DefectGeometry,
    kind::About,
    layers::{LayerPicture, Sliced},
    orient::Orientation,
    overhangs::ON_BED_MM,
    printer::PrintLimit,
    walls::thickness_map,
};
