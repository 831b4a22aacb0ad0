//! What differs between a model and its export, read back.

use super::loss_of_looks::{appearance, documents, names};
use super::loss_of_structure::structure;
use crate::base::{Result, readable};
use crate::check::{Kind, Report, Totals};
use crate::compare::PlaceChanges;
use crate::geometry::{Bounds, triangle};
use crate::io::FlatMesh;
use crate::mesh::TriangleId;
use crate::model::Model;
use serde::Serialize;

/// A shift under this fraction of the largest coordinate is only the rounding of a transform in double precision.
const ROUNDING_FRACTION: f64 = 1e-13;
/// No printer places a line more finely than this.
const PRINTABLE_SHIFT_MM: f64 = 0.01;

macro_rules! loss_kinds {
    ($($kind:ident: $title:literal,)*) => {
        /// The kinds of thing that an export can lose, in the order in which they are listed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum LossKind { $(#[doc = concat!($title, ".")] $kind),* }

        impl LossKind {
            /// Returns its heading.
            pub fn title(self) -> &'static str {
                match self { $(Self::$kind => $title),* }
            }
        }
    };
}

loss_kinds! {
    Topology: "Topology",
    Precision: "Precision",
    Units: "Unit",
    Objects: "Objects",
    Names: "Names",
    Instances: "Instances",
    Polygons: "Polygons",
    Orphans: "Orphans",
    Lines: "Lines",
    Normals: "Normals",
    Uvs: "UVs",
    Colors: "Colours",
    Textures: "Textures",
    Metadata: "Metadata",
    SlicerData: "Slicer data",
}

/// One thing that an export loses, as measured.
#[derive(Clone, Debug, Serialize)]
pub struct Loss {
    /// What is lost.
    pub kind: LossKind,
    /// A sentence that describes it.
    pub message: String,
    /// The number that the message gives, if it gives one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// The farthest that a vertex moves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shift_mm: Option<f64>,
    /// A box, in mm, round a place where the loss shows. If there are several places, it is one of them.
    #[serde(rename = "place_mm", skip_serializing_if = "Option::is_none")]
    pub place: Option<Bounds>,
    /// Whether it is only about how the file is organised, although its kind can change the print.
    #[serde(skip)]
    pub(super) is_bookkeeping: bool,
}

impl Loss {
    /// Returns whether a slicer may print something else because of it.
    pub fn changes_the_print(&self) -> bool {
        match self.kind {
            LossKind::Objects | LossKind::SlicerData => !self.is_bookkeeping,
            // Only a new fault has a place. Vertices that are merely merged change no layer.
            LossKind::Topology => self.place.is_some(),
            LossKind::Precision => self.shift_mm.is_some_and(|mm| mm > PRINTABLE_SHIFT_MM),
            _ => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Losses(Vec<Loss>);

impl Losses {
    pub fn add(&mut self, kind: LossKind, message: String, place: Option<Bounds>) {
        self.0.push(Loss {
            kind,
            message,
            count: None,
            shift_mm: None,
            place,
            is_bookkeeping: false,
        });
    }

    /// Adds the losses of `report` as ones that no slicer prints differently for.
    pub fn bookkeeping(&mut self, report: impl FnOnce(&mut Self)) {
        let first = self.0.len();
        report(self);
        for loss in &mut self.0[first..] {
            loss.is_bookkeeping = true;
        }
    }

    /// Adds a loss if `count` is not zero. `message` is given the amount in words, such as "3 triangles".
    pub fn count(
        &mut self,
        kind: LossKind,
        count: usize,
        noun: &str,
        message: impl FnOnce(String) -> String,
    ) {
        self.count_at(None, kind, count, noun, message);
    }

    fn count_at(
        &mut self,
        place: Option<Bounds>,
        kind: LossKind,
        count: usize,
        noun: &str,
        message: impl FnOnce(String) -> String,
    ) {
        if count > 0 {
            let message = message(readable::counted(count, noun));
            self.0.push(Loss {
                kind,
                message,
                count: Some(count),
                shift_mm: None,
                place,
                is_bookkeeping: false,
            });
        }
    }
}

/// Compares a model with its export, which was read `back`. `written` is what the writer was given, with its
/// triangles in the order that they come back in.
pub(super) fn measure(model: &Model, written: &FlatMesh, back: &Model) -> Result<Vec<Loss>> {
    let mut losses = Losses::default();
    let read = back.flatten()?;
    topology(&mut losses, model, back);
    structure(&mut losses, model, back);
    // The remaining mesh comparisons pair the triangles by number, so both sides must have equally many.
    if written.geometry.mesh.triangles.len() == read.geometry.mesh.triangles.len() {
        precision(&mut losses, written, &read);
        names(&mut losses, written, &read);
        appearance(&mut losses, written, &read);
    }
    documents(&mut losses, &model.scene, &back.scene);
    losses.0.sort_by_key(|loss| loss.kind);
    Ok(losses.0)
}

fn topology(losses: &mut Losses, model: &Model, back: &Model) {
    let old_report = Report::of_topology(model);
    let new_report = Report::of_topology(back);
    new_faults(losses, &old_report, &new_report);

    let lost = |count: fn(&Totals) -> usize| {
        count(&old_report.totals).saturating_sub(count(&new_report.totals))
    };
    // A new fault already implies that vertices were merged.
    if losses.0.is_empty() {
        let merged = lost(|totals| totals.vertices - totals.orphan_vertices);
        losses.count(LossKind::Topology, merged, "vertex", |vertices| {
            format!("Reading it merges {vertices} with others at the same position.")
        });
    }
    losses.count(
        LossKind::Topology,
        lost(|totals| totals.triangles),
        "triangle",
        |triangles| format!("Leaves out {triangles} that the format cannot hold."),
    );
    let orphans = lost(|totals| totals.orphan_vertices);
    losses.count(LossKind::Orphans, orphans, "orphan vertex", |vertices| {
        format!("Drops {vertices}.")
    });
}

/// Reports the faults that the export has more of than the model.
fn new_faults(losses: &mut Losses, old_report: &Report, new_report: &Report) {
    let (old, new) = (&old_report.totals, &new_report.totals);
    let new_places = PlaceChanges::between(old_report, new_report).new;
    let mut report = |kind: Kind, count: fn(&Totals) -> usize, opening: &str, noun: &str| {
        let place = new_places
            .iter()
            .find(|place| place.kind == kind)
            .map(|place| place.bounds);
        let gained = count(new).saturating_sub(count(old));
        losses.count_at(place, LossKind::Topology, gained, noun, |amount| {
            format!("{opening} {amount}.")
        });
    };
    let fusion = if new.shells < old.shells && old.closed {
        "Separate bodies fuse along"
    } else {
        "The surface joins itself along"
    };
    report(
        Kind::NonManifoldEdges,
        |totals| totals.non_manifold_edges,
        fusion,
        "edge",
    );
    report(
        Kind::NonManifoldVertices,
        |totals| totals.non_manifold_vertices,
        "Surfaces get pinched together at",
        "vertex",
    );
    report(
        Kind::BoundaryEdges,
        |totals| totals.boundary_edges,
        "The surface opens along",
        "edge",
    );
    report(
        Kind::MisorientedEdges,
        |totals| totals.misoriented_edges,
        "Faces disagree along",
        "edge",
    );
    report(
        Kind::DuplicateTriangles,
        |totals| totals.duplicate_triangles,
        "Faces come to coincide:",
        "triangle",
    );
}

/// Reports how far rounding to single precision moves vertices, and the triangles that it collapses.
fn precision(losses: &mut Losses, written: &FlatMesh, read: &FlatMesh) {
    let (old, new) = (&written.geometry.mesh, &read.geometry.mesh);
    let mut max_shift = 0.0;
    let mut most_moved = TriangleId(0);
    let mut collapsed = Vec::new();
    for id in old.triangles_where(|id| old.points(id) != new.points(id)) {
        let (before, after) = (old.points(id), new.points(id));
        let shift = (0..3)
            .map(|corner| before[corner].distance(after[corner]))
            .fold(0.0, f64::max);
        if shift > max_shift {
            max_shift = shift;
            most_moved = id;
        }
        if shift > 0.0 && triangle::is_degenerate(after) && !triangle::is_degenerate(before) {
            collapsed.push(id);
        }
    }
    if max_shift == 0.0 || max_shift <= old.bounds().max_abs_coordinate() * ROUNDING_FRACTION {
        return;
    }
    let mut message = format!(
        "Single precision moves vertices by up to {}",
        readable::length(max_shift)
    );
    if !collapsed.is_empty() {
        message += &format!(
            " and collapses {}",
            readable::counted(collapsed.len(), "triangle")
        );
    }
    let worst = collapsed.first().copied().unwrap_or(most_moved);
    losses.0.push(Loss {
        kind: LossKind::Precision,
        message: message + ".",
        count: None,
        shift_mm: Some(max_shift),
        place: Some(Bounds::of_triangle(old.points(worst))),
        is_bookkeeping: false,
    });
}
