//! Findings, and the places that they consist of.

use super::json::PlaceJson;
use crate::base::{Unit, limits, readable};
use crate::check::{DefectGeometry, Group, Kind, MeshDefect, MeshDefects, Severity};
use crate::geometry::Bounds;
use crate::model::Model;
use crate::slice::TIE_MM;
use crate::spatial::Bvh;
use glam::DVec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

/// A defect where one instance puts it. Lengths are in mm, and Z is up.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "PlaceJson", from = "PlaceJson")]
pub struct Place {
    /// What it is.
    pub kind: Kind,
    /// What it does to the print.
    pub severity: Severity,
    /// The name of the part that it is in.
    pub object: Arc<str>,
    pub(crate) placement: usize,
    /// Where its pin goes.
    pub position: DVec3,
    pub(crate) centre: DVec3,
    pub(crate) facing: DVec3,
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
    /// The layers that it is in or puts at stake, counted from zero at its object's bed.
    pub layers: Option<Range<usize>>,
    pub(crate) defect: Arc<MeshDefect>,
}

impl Place {
    fn new(
        kind: Kind,
        model: &Model,
        index: usize,
        object: Arc<str>,
        defect: &Arc<MeshDefect>,
    ) -> Self {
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
            severity: Severity::Info,
            object,
            placement: index,
            position: placement.to_world(defect.point),
            centre: placement.to_world(defect.centre),
            facing: (placement.normal_matrix() * defect.facing).normalize_or_zero(),
            bounds: defect.bounds.transformed(&placement.transform),
            length_mm,
            width_mm: defect
                .span
                .map(|span| placement.transform.transform_vector3(span).length()),
            area_mm2,
            triangle_in_file: defect
                .triangle
                .and_then(|triangle| shape.triangle_in_file(triangle)),
            layers: defect.layers.clone(),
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

    /// The height at which to look at it in the layers: within its own, and as near to its pin as that allows.
    pub fn layer_z_mm(&self, model: &Model, layer_mm: f64) -> f64 {
        let bed = model.placements[self.placement].bed_mm;
        let own = ((self.position.z - bed + TIE_MM) / layer_mm) as usize;
        let layers = self.layers.as_ref().filter(|layers| !layers.is_empty());
        bed + (layers.map_or(own, |layers| own.clamp(layers.start, layers.end - 1)) as f64 + 0.5)
            * layer_mm
    }

    /// Whether [`super::Sliced::picture`] shows it.
    pub fn is_in_layers(&self) -> bool {
        self.defect.layers.is_some()
    }

    /// For a suspect unit, the one that would suit.
    pub fn likely_unit(&self) -> Option<Unit> {
        self.defect.unit
    }

    /// Its index in [`Model::parts`] of the model that it was found in.
    pub fn part(&self, model: &Model) -> Option<usize> {
        let whole = (!model.parts_are_sets()).then_some(self.placement);
        self.defect
            .triangle
            .map(|triangle| model.part_of(self.placement, triangle))
            .or(whole)
    }

    /// Its size in a few words.
    pub fn describe(&self) -> String {
        if let Some(detail) = &self.defect.detail {
            return detail.clone();
        }
        match &self.layers {
            Some(layers) if layers.is_empty() => format!("{}; no layer cuts it", self.size()),
            Some(layers) if layers.len() == 1 => {
                format!("{}; layer {} is at stake", self.size(), layers.end)
            }
            Some(layers) => {
                format!(
                    "{}; layers {} to {} are at stake",
                    self.size(),
                    layers.start + 1,
                    layers.end
                )
            }
            None => self.size(),
        }
    }

    fn size(&self) -> String {
        let count_of = |noun| readable::counted(self.defect.count, noun);
        let (length, area) = (
            || readable::length(self.length_mm),
            || readable::area(self.area_mm2),
        );
        match self.kind {
            Kind::BoundaryEdges => {
                let width = self
                    .width_mm
                    .map(|mm| format!("{} wide, ", readable::length(mm)))
                    .unwrap_or_default();
                format!("{width}{} around, {}", length(), count_of("edge"))
            }
            Kind::MisorientedEdges | Kind::InvertedShells if self.area_mm2 > 0.0 => {
                format!(
                    "{}, {}",
                    area(),
                    readable::counted(self.geometry().triangles.len(), "triangle")
                )
            }
            Kind::Overhangs => area(),
            Kind::StrayShells => format!("{} across", readable::length(self.bounds.diagonal())),
            Kind::Islands => "unsupported low point".into(),
            Kind::NonManifoldEdges
            | Kind::SharpEdges
            | Kind::SelfIntersections
            | Kind::OverlappingShells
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

    /// An index into [`Model::placements`].
    pub fn placement(&self) -> usize {
        self.placement
    }

    /// The side from which it is likely to be seen best, or zero.
    pub fn facing(&self) -> DVec3 {
        self.facing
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
        let mut finding = Self {
            kind,
            severity: Severity::Info,
            count: 0,
            place_count: 0,
            places: Vec::new(),
        };
        let expects_a_solid = kind.group() == Some(Group::Topology) || kind == Kind::NoLayers;
        let mut names = FxHashMap::default();
        for (index, defects) in defects.filter(|(_, defects)| defects.places > 0) {
            let may_be_open = expects_a_solid && model.shape(index).mesh_type.may_be_open();
            let most = if may_be_open {
                Severity::Warn
            } else {
                Severity::Fail
            };
            let severity_of =
                |own: Option<Severity>| own.unwrap_or(kind.about().severity).min(most);
            finding.severity = finding.severity.max(severity_of(defects.severity));
            finding.count += defects.count;
            finding.place_count += defects.places;
            finding.places.reserve(
                defects
                    .listed
                    .len()
                    .min(limits::LISTED_PLACES - finding.places.len()),
            );
            for defect in defects
                .listed
                .iter()
                .take(limits::LISTED_PLACES - finding.places.len())
            {
                let part = (
                    index,
                    defect
                        .triangle
                        .map(|triangle| model.part_of(index, triangle)),
                );
                let name = names
                    .entry(part)
                    .or_insert_with(|| Arc::<str>::from(model.name_at(index, defect.triangle)));
                finding.places.push(Place {
                    severity: severity_of(defect.severity),
                    ..Place::new(kind, model, index, name.clone(), defect)
                });
            }
        }
        (finding.place_count > 0).then_some(finding)
    }

    pub(super) fn at_least(&self, severity: Severity) -> Self {
        let mut raised = Self {
            severity: severity.max(self.severity),
            ..self.clone()
        };
        for place in &mut raised.places {
            place.severity = place.severity.max(severity);
        }
        raised
    }

    /// With those places of another finding of its kind that it does not have.
    pub(super) fn joined(&self, other: &Self) -> Self {
        let own = Bvh::of_boxes(
            &self
                .places
                .iter()
                .map(|place| place.bounds)
                .collect::<Vec<_>>(),
        );
        let is_new = |place: &&Place| {
            let meets = |index: u32| {
                if self.places[index as usize].bounds.overlaps(&place.bounds) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            own.visit(|branch| branch.bounds().overlaps(&place.bounds), meets)
                .is_none()
        };
        let mut joined = self.clone();
        for place in other.places.iter().filter(is_new) {
            joined.count += place.defect.count;
            joined.place_count += 1;
            joined.places.push(place.clone());
        }
        joined.places.truncate(limits::LISTED_PLACES);
        joined
    }

    /// With the layers whose cuts pass through each place.
    pub(crate) fn with_layers_at_stake(mut self, model: &Model, layer_mm: f64) -> Self {
        for place in &mut self.places {
            let cuts_below = |z: f64| {
                ((z - model.placements[place.placement].bed_mm + TIE_MM) / layer_mm).round()
                    as usize
            };
            place.layers = Some(cuts_below(place.bounds.min.z)..cuts_below(place.bounds.max.z));
        }
        self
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
        Self::gather(
            model,
            kind,
            defects
                .iter()
                .map(|(placement, defects)| (*placement, defects)),
        )
    }

    /// Whether its places are worth drawing without being asked for.
    pub fn is_prominent(&self) -> bool {
        self.severity > Severity::Info
    }

    /// `2 holes`.
    pub fn summary(&self) -> String {
        match self.kind {
            Kind::TooLarge => "too large for the printer".into(),
            Kind::NoLayers if self.place_count == 1 => "nothing is thick enough to print".into(),
            Kind::NoLayers => {
                format!(
                    "{} with nothing to print",
                    readable::counted(self.place_count, "object")
                )
            }
            Kind::SuspectUnit => "the unit may be wrong".into(),

            Kind::DegenerateTriangles => readable::counted(self.count, "degenerate triangle"),
            Kind::DuplicateTriangles => readable::counted(self.count, "duplicate triangle"),
            Kind::NonManifoldEdges => readable::counted(self.count, "non-manifold edge"),
            kind => readable::counted(self.place_count, kind.about().place),
        }
    }

    /// The number that [`Self::summary`] gives.
    pub fn number(&self) -> usize {
        if self.is_counted_by_element() {
            self.count
        } else {
            self.place_count
        }
    }

    fn is_counted_by_element(&self) -> bool {
        matches!(
            self.kind,
            Kind::DegenerateTriangles | Kind::DuplicateTriangles | Kind::NonManifoldEdges
        )
    }
}
