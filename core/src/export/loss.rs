//! What differs between a model and its export, read back.

use super::loss_of_looks::{appearance, documents, names};
use super::loss_of_structure::structure;
use crate::base::{Result, readable};
use crate::check::{Kind, Report, Totals};
use crate::compare::PlaceChanges;
use crate::geometry::{Bounds, triangle};
use crate::io::FlatMesh;
use crate::model::Model;
use serde::Serialize;

macro_rules! loss_kinds {
    ($($kind:ident: $title:literal,)*) => {
        /// What an export loses.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum LossKind { $(#[doc = concat!($title, ".")] $kind),* }

        impl LossKind {
            /// Its heading.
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
    /// Of what.
    pub kind: LossKind,
    /// A sentence.
    pub message: String,
    /// How many of whatever the message counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// How far vertices move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shift_mm: Option<f64>,
    /// Where it shows, if it is at one place.
    #[serde(rename = "place_mm", skip_serializing_if = "Option::is_none")]
    pub place: Option<Bounds>,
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
        });
    }

    /// `message` gets the amount in words, if there is any.
    pub fn count(
        &mut self,
        kind: LossKind,
        count: usize,
        noun: &str,
        message: impl FnOnce(String) -> String,
    ) {
        if count > 0 {
            self.0.push(Loss {
                kind,
                message: message(readable::counted(count, noun)),
                count: Some(count),
                shift_mm: None,
                place: None,
            });
        }
    }
}

/// `written` is what the writer was given, in the order that it comes back.
pub(super) fn measure(model: &Model, written: &FlatMesh, back: &Model) -> Result<Vec<Loss>> {
    let (mut losses, read) = (Losses::default(), back.flatten()?);
    topology(&mut losses, model, back);
    structure(&mut losses, model, back);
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
    let (old_report, new_report) = (Report::of_topology(model), Report::of_topology(back));
    let (old, new) = (&old_report.totals, &new_report.totals);
    let changes = PlaceChanges::between(&old_report, &new_report);
    let gained = |count: fn(&Totals) -> usize| count(new).saturating_sub(count(old));
    let lost = |count: fn(&Totals) -> usize| count(old).saturating_sub(count(new));
    let fusion = if new.shells < old.shells && old.closed {
        "Separate bodies fuse"
    } else {
        "The surface joins itself"
    };
    let harms = [
        (
            Kind::NonManifoldEdges,
            gained(|totals| totals.non_manifold_edges),
            "edge",
            format!("{fusion} along"),
        ),
        (
            Kind::NonManifoldVertices,
            gained(|totals| totals.non_manifold_vertices),
            "vertex",
            "Surfaces get pinched together at".into(),
        ),
        (
            Kind::BoundaryEdges,
            gained(|totals| totals.boundary_edges),
            "edge",
            "The surface opens along".into(),
        ),
        (
            Kind::MisorientedEdges,
            gained(|totals| totals.misoriented_edges),
            "edge",
            "Faces disagree along".into(),
        ),
        (
            Kind::DuplicateTriangles,
            gained(|totals| totals.duplicate_triangles),
            "triangle",
            "Faces come to coincide:".into(),
        ),
    ];
    for (kind, count, noun, message) in harms.into_iter().filter(|harm| harm.1 > 0) {
        let place = changes
            .new
            .iter()
            .find(|place| place.kind == kind)
            .map(|place| place.bounds);
        losses.0.push(Loss {
            kind: LossKind::Topology,
            message: format!("{message} {}.", readable::counted(count, noun)),
            count: Some(count),
            shift_mm: None,
            place,
        });
    }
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
    losses.count(
        LossKind::Orphans,
        lost(|totals| totals.orphan_vertices),
        "orphan vertex",
        |vertices| format!("Drops {vertices}."),
    );
}

fn precision(losses: &mut Losses, written: &FlatMesh, read: &FlatMesh) {
    let (old, new) = (&written.geometry.mesh, &read.geometry.mesh);
    let (mut shift, mut farthest, mut collapsed) = (0.0, 0, Vec::new());
    for id in old.triangles_where(|id| old.points(id) != new.points(id)) {
        let (before, after) = (old.points(id), new.points(id));
        let moved = (0..3)
            .map(|corner| before[corner].distance(after[corner]))
            .fold(0.0, f64::max);
        if moved > shift {
            (shift, farthest) = (moved, id);
        }
        collapsed.extend(
            (moved > 0.0 && triangle::is_degenerate(after) && !triangle::is_degenerate(before))
                .then_some(id),
        );
    }
    // Less is the rounding of a transform in double precision.
    if shift > 0.0 && shift > old.bounds().max_abs_coordinate() * 1e-13 {
        let effect = if collapsed.is_empty() {
            String::new()
        } else {
            format!(
                " and collapses {}",
                readable::counted(collapsed.len(), "triangle")
            )
        };
        let place = Bounds::of_triangle(old.points(collapsed.first().copied().unwrap_or(farthest)));
        let message = format!(
            "Single precision moves vertices by up to {}{effect}.",
            readable::length(shift)
        );
        losses.0.push(Loss {
            kind: LossKind::Precision,
            message,
            count: None,
            shift_mm: Some(shift),
            place: Some(place),
        });
    }
}
