//! The JSON that scripts rely on. `docs/command-line.md` lists the keys.

use glam::DVec3;
use meshloupe_core::check::{Group, Kind, Place, Severity, Totals, Verdict};
use meshloupe_core::compare::Comparison;
use meshloupe_core::{Bounds, Model, Report};
use serde::Serialize;
use std::path::Path;

const SCHEMA: u32 = 1;

/// One line: `schema`, `file`, and the keys of `body`.
pub fn line(file: &Path, body: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Line<'a, T> {
        schema: u32,
        file: std::borrow::Cow<'a, str>,
        #[serde(flatten)]
        body: T,
    }
    let text = serde_json::to_string(&Line { schema: SCHEMA, file: file.to_string_lossy(), body })
        .unwrap_or_default();
    // JSON allows these raw, but a terminal obeys them.
    let pieces = text.split_inclusive(char::is_control).map(|piece| {
        match piece.chars().next_back().filter(|last| last.is_control()) {
            Some(last) => format!("{}\\u{:04x}", piece.trim_end_matches(last), u32::from(last)),
            None => piece.to_owned(),
        }
    });
    pieces.chain(["\n".to_owned()]).collect()
}

pub fn print(file: &Path, body: impl Serialize) {
    super::terminal::print_plain(&line(file, body));
}

#[derive(Serialize)]
pub struct PlaceJson<'a> {
    kind: Kind,
    object: String,
    position_mm: DVec3,
    bbox_mm: Bounds,
    count: usize,
    description: String,
    /// Counted from zero, in the file's order.
    #[serde(skip_serializing_if = "Option::is_none")]
    triangle: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    perimeter_mm: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    area_mm2: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thickness_mm: &'a Option<f64>,
}

fn places<'a>(places: &'a [Place], model: &Model) -> Vec<PlaceJson<'a>> {
    let place = |place: &'a Place| PlaceJson {
        kind: place.kind,
        object: model.name_at(place.placement, place.spot.triangle),
        position_mm: place.position,
        bbox_mm: place.bounds,
        count: place.spot.count,
        description: place.describe(),
        triangle: place.spot.triangle.map(|triangle| model.shape(place.placement).triangle_in_file(triangle)),
        perimeter_mm: (place.kind == Kind::BoundaryEdges).then_some(place.length_mm),
        area_mm2: (place.area_mm2 > 0.0).then_some(place.area_mm2),
        thickness_mm: &place.spot.thickness_mm,
    };
    places.iter().map(place).collect()
}

#[derive(Serialize)]
struct FindingJson<'a> {
    kind: Kind,
    severity: Severity,
    count: usize,
    place_count: usize,
    message: &'static str,
    places: Vec<PlaceJson<'a>>,
}

#[derive(Serialize)]
pub struct CheckJson<'a> {
    format: String,
    verdict: Verdict,
    groups: &'a [Group],
    totals: &'a Totals,
    findings: Vec<FindingJson<'a>>,
    notes: Vec<&'a str>,
    /// With `--watch`, from the second save on.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<String>,
}

impl<'a> CheckJson<'a> {
    pub fn new(model: &'a Model, report: &'a Report, change: Option<String>) -> Self {
        let findings = report.findings.iter().map(|finding| FindingJson {
            kind: finding.kind,
            severity: finding.severity,
            count: finding.count,
            place_count: finding.place_count,
            message: finding.kind.about().meaning,
            places: places(&finding.places, model),
        });
        Self {
            format: model.scene.format.name().to_lowercase(),
            verdict: report.verdict(),
            groups: &report.groups,
            totals: &report.totals,
            findings: findings.collect(),
            notes: model.scene.notes.iter().map(|note| note.message.as_str()).collect(),
            change,
        }
    }
}

pub fn comparison(comparison: &Comparison, old_file: &Path, old: &Model, new: &Model) -> serde_json::Value {
    serde_json::json!({
        "old_file": old_file.to_string_lossy(),
        "identical": comparison.identical,
        "summary": comparison.summary(),
        "max_deviation_mm": comparison.max_deviation_mm(),
        "new_from_old_mm": comparison.deviations_mm[0],
        "old_from_new_mm": comparison.deviations_mm[1],
        "farthest_point_mm": comparison.farthest_point,
        "fixed": places(&comparison.places.fixed, old),
        "new": places(&comparison.places.new, new),
        "old_totals": comparison.old,
        "new_totals": comparison.new,
    })
}
