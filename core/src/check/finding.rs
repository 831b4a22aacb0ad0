//! Findings, and the places that they consist of.

use super::json::PlaceJson;
use super::{DefectGeometry, Group, Kind, MeshDefect, MeshDefects, Severity};
use crate::base::{limits, readable};
use crate::geometry::Bounds;
use crate::model::Model;
use glam::DVec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A defect where one instance puts it. Lengths are in mm, and Z is up.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "PlaceJson", from = "PlaceJson")]
pub struct Place {
    /// What it is.
    pub kind: Kind,
    /// The name of the part that it is in.
    pub object: Arc<str>,
    /// An index into [`Model::placements`].
    pub placement: usize,
    /// Where its pin goes.
    pub position: DVec3,
    pub(crate) centre: DVec3,
    /// The side from which it is likely to be seen best, or zero.
    pub facing: DVec3,
    /// The box round it.
    pub bounds: Bounds,
    /// Of its edges or curves: a hole's perimeter.
    pub length_mm: f64,
    /// How far it is across a hole, the narrow way.
    pub width_mm: Option<f64>,
    /// Of its faces.
    pub area_mm2: f64,
    /// A triangle here, by its number in the file, from zero.
    pub triangle_in_file: Option<u32>,
    pub(crate) defect: Arc<MeshDefect>,
}

impl Place {
    fn new(kind: Kind, model: &Model, index: usize, object: Arc<str>, defect: &Arc<MeshDefect>) -> Self {
        let (placement, shape) = (&model.placements[index], model.shape(index));
        let (length_mm, area_mm2) = match placement.uniform_scale() {
            Some(scale) => (defect.length * scale, defect.area * scale * scale),
            None => (
                defect.geometry.length(placement.transform.matrix3),
                defect.geometry.area(&shape.mesh, placement.normal_matrix()),
            ),
        };
        Self {
            kind,
            object,
            placement: index,
            position: placement.to_world(defect.point),
            centre: placement.to_world(defect.centre),
            facing: (placement.normal_matrix() * defect.facing).normalize_or_zero(),
            bounds: defect.bounds.transformed(&placement.transform),
            length_mm,
            width_mm: defect.span.map(|span| placement.transform.transform_vector3(span).length()),
            area_mm2,
            triangle_in_file: defect.triangle.and_then(|triangle| shape.triangle_in_file(triangle)),
            defect: defect.clone(),
        }
    }

    /// What to draw, in the space of its placement's mesh.
    pub fn geometry(&self) -> &DefectGeometry {
        &self.defect.geometry
    }

    /// How thin a thin wall gets.
    pub fn thickness_mm(&self) -> Option<f64> {
        self.defect.thickness_mm
    }

    /// Its index in [`Model::parts`] of the model that it was found in.
    pub fn part(&self, model: &Model) -> Option<usize> {
        let whole = (!model.parts_are_sets()).then_some(self.placement);
        self.defect.triangle.map(|triangle| model.part_of(self.placement, triangle)).or(whole)
    }

    /// Its size in a few words.
    pub fn describe(&self) -> String {
        if let Some(detail) = &self.defect.detail {
            return detail.clone();
        }
        let count_of = |noun| readable::counted(self.defect.count, noun);
        let (length, area) = (|| readable::length(self.length_mm), || readable::area(self.area_mm2));
        match self.kind {
            Kind::BoundaryEdges => {
                let width =
                    self.width_mm.map(|mm| format!("{} wide, ", readable::length(mm))).unwrap_or_default();
                format!("{width}{} around, {}", length(), count_of("edge"))
            }
            Kind::MisorientedEdges | Kind::InvertedShells if self.area_mm2 > 0.0 => {
                format!("{}, {}", area(), readable::counted(self.geometry().triangles.len(), "triangle"))
            }
            Kind::Overhangs => area(),
            Kind::StrayShells => format!("{} across", readable::length(self.bounds.diagonal())),
            Kind::Islands => "unsupported low point".into(),
            Kind::NonManifoldEdges | Kind::SharpEdges | Kind::SelfIntersections | Kind::OverlappingShells
                if self.length_mm > 0.0 =>
            {
                format!("{} long, {}", length(), count_of(self.kind.about().element))
            }
            kind => count_of(kind.about().element),
        }
    }

    /// Its position, as a modeller accepts it: `3, 3, 3`.
    pub fn coordinates(&self) -> String {
        readable::point(self.position, self.bounds.diagonal())
    }
}

/// All the places of one kind.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What was found.
    pub kind: Kind,
    /// The worst of its places.
    pub severity: Severity,
    /// Edges, triangles or whatever else the kind counts.
    pub count: usize,
    /// How many places there are.
    pub place_count: usize,
    /// Up to 200,000 of them, the largest of each mesh first.
    pub places: Vec<Place>,
}

impl Finding {
    /// `None` if no placement has a defect.
    pub(crate) fn gather<'a>(
        model: &Model,
        kind: Kind,
        defects: impl Iterator<Item = (usize, &'a MeshDefects)>,
    ) -> Option<Self> {
        let mut finding =
            Self { kind, severity: Severity::Info, count: 0, place_count: 0, places: Vec::new() };
        let is_topology = kind.group() == Some(Group::Topology);
        let mut names = FxHashMap::default();
        for (index, defects) in defects.filter(|(_, defects)| defects.places > 0) {
            let may_be_open = is_topology && model.shape(index).mesh_type.may_be_open();
            let severity = defects.severity.unwrap_or(kind.about().severity);
            finding.severity =
                finding.severity.max(if may_be_open { severity.min(Severity::Warn) } else { severity });
            finding.count += defects.count;
            finding.place_count += defects.places;
            for defect in defects.listed.iter().take(limits::LISTED_PLACES - finding.places.len()) {
                let part = (index, defect.triangle.map(|triangle| model.part_of(index, triangle)));
                let name = names
                    .entry(part)
                    .or_insert_with(|| Arc::<str>::from(model.name_at(index, defect.triangle)));
                finding.places.push(Place::new(kind, model, index, name.clone(), defect));
            }
        }
        (finding.place_count > 0).then_some(finding)
    }

    /// For checks that make each defect for one placement alone.
    pub(crate) fn of_single_defects(
        model: &Model,
        kind: Kind,
        defects: impl IntoIterator<Item = (usize, MeshDefect)>,
    ) -> Option<Self> {
        let defects: Vec<(usize, MeshDefects)> = defects
            .into_iter()
            .map(|(placement, defect)| (placement, std::iter::once(defect).collect()))
            .collect();
        Self::gather(model, kind, defects.iter().map(|(placement, defects)| (*placement, defects)))
    }

    /// Whether its places are worth drawing without being asked for.
    pub fn is_prominent(&self) -> bool {
        self.severity > Severity::Info || matches!(self.kind, Kind::OrphanVertices | Kind::StrayShells)
    }

    /// `2 holes`.
    pub fn summary(&self) -> String {
        match self.kind {
            Kind::TooLarge => "too large for the printer".into(),

            Kind::DegenerateTriangles => readable::counted(self.count, "degenerate triangle"),
            Kind::DuplicateTriangles => readable::counted(self.count, "duplicate triangle"),
            Kind::NonManifoldEdges => readable::counted(self.count, "non-manifold edge"),
            kind => readable::counted(self.place_count, kind.about().place),
        }
    }
}
