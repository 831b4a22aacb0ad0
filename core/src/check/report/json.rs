//! A report as it is saved: the JSON that scripts rely on. `docs/command-line.md` lists the keys.
//! Values that follow from the others, such as the verdict, are written but ignored on loading.

use crate::base::Unit;
use crate::check::policy::PlaceSize;
use crate::check::{
    Finding, Group, Kind, MeshDefect, ObjectVerdict, Place, Report, ReportSettings, Severity,
    Totals, Verdict,
};
use crate::geometry::Bounds;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub(super) struct ReportJson {
    format: String,
    verdict: Verdict,
    #[serde(default)]
    headline: String,
    supports: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    objects: Vec<ObjectVerdict>,
    groups: Vec<Group>,
    #[serde(default)]
    skipped: BTreeMap<Group, String>,
    settings: Option<ReportSettings>,
    totals: Totals,
    findings: Vec<FindingJson>,
    notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct FindingJson {
    kind: Kind,
    severity: Severity,
    count: usize,
    place_count: usize,
    message: String,
    places: Vec<Place>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PlaceJson {
    kind: Kind,
    severity: Option<Severity>,
    object: Arc<str>,
    position_mm: DVec3,
    centre_mm: Option<DVec3>,
    bbox_mm: Bounds,
    count: usize,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    triangle: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    perimeter_mm: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    width_mm: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    area_mm2: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thickness_mm: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    volume_mm3: Option<f64>,
    /// The first and the last layer, counted from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    layers: Option<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<Unit>,
}

impl From<Report> for ReportJson {
    fn from(report: Report) -> Self {
        let judgement = report.judgement();
        let findings = report.findings.iter();
        Self {
            format: report.format,
            verdict: judgement.verdict,
            headline: judgement.headline,
            supports: judgement.supports,
            objects: report.objects,
            groups: report.groups,
            skipped: report.skipped,
            settings: report.settings,
            totals: report.totals,
            findings: findings.map(|finding| FindingJson::of(finding)).collect(),
            notes: report.notes,
        }
    }
}

impl From<ReportJson> for Report {
    fn from(json: ReportJson) -> Self {
        let findings = json.findings.into_iter().map(FindingJson::into_finding);
        Self {
            format: json.format,
            totals: json.totals,
            findings: findings.map(Arc::new).collect(),
            objects: json.objects,
            groups: json.groups,
            skipped: json.skipped,
            notes: json.notes,
            settings: json.settings,
            sliced: None,
            bodies: Arc::default(),
            survey: Arc::default(),
            unexamined: Vec::new(),
            by_check: Vec::new(),
        }
    }
}

impl FindingJson {
    fn of(finding: &Finding) -> Self {
        Self {
            kind: finding.kind,
            severity: finding.severity,
            count: finding.count,
            place_count: finding.place_count,
            message: finding.kind.about().meaning.into(),
            places: finding.places.clone(),
        }
    }

    fn into_finding(self) -> Finding {
        Finding {
            kind: self.kind,
            severity: self.severity,
            count: self.count,
            place_count: self.place_count,
            places: self.places,
        }
    }
}

impl From<Place> for PlaceJson {
    fn from(place: Place) -> Self {
        let has_perimeter = place.kind.policy().size == PlaceSize::WidthAndPerimeter;
        Self {
            kind: place.kind,
            severity: Some(place.severity),
            description: place.describe(),
            object: place.part_name,
            position_mm: place.position,
            centre_mm: Some(place.centre),
            // A mesh of loose points has no box, and JSON has no infinity.
            bbox_mm: place.bounds.with(place.position),
            count: place.defect.count,
            triangle: place.triangle_in_file,
            perimeter_mm: has_perimeter.then_some(place.length_mm),
            width_mm: place.width_mm,
            area_mm2: (place.area_mm2 > 0.0).then_some(place.area_mm2),
            thickness_mm: place.defect.thickness_mm,
            volume_mm3: place.defect.volume_mm3,
            layers: place
                .layers
                .filter(|layers| !layers.is_empty())
                .map(|layers| [layers.start + 1, layers.end]),
            unit: place.defect.unit,
        }
    }
}

impl From<PlaceJson> for Place {
    fn from(json: PlaceJson) -> Self {
        let mut defect =
            MeshDefect::of_bounds(json.bbox_mm, json.count).with_detail(json.description);
        defect.thickness_mm = json.thickness_mm;
        defect.volume_mm3 = json.volume_mm3;
        defect.unit = json.unit;
        Self {
            kind: json.kind,
            severity: json.severity.unwrap_or(json.kind.about().severity),
            part_name: json.object,
            placement: 0,
            position: json.position_mm,
            centre: json.centre_mm.unwrap_or(json.bbox_mm.centre()),
            facing: DVec3::ZERO,
            bounds: json.bbox_mm,
            length_mm: json.perimeter_mm.unwrap_or(0.0),
            width_mm: json.width_mm,
            area_mm2: json.area_mm2.unwrap_or(0.0),
            triangle_in_file: json.triangle,
            layers: json
                .layers
                .map(|[first, last]| first.saturating_sub(1)..last),
            defect: Arc::new(defect),
        }
    }
}
