//! The accepted places of one file, and how a report stands against them.

use crate::check::{Counted, Kind, Place, Report, Severity};
use crate::compare::places::{Extent, Partners};
use crate::geometry::Bounds;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::cmp::{Ordering, Reverse};

/// A place that has become this many times as large, or as thin, has got worse.
const WORSE_RATIO: f64 = 1.25;
/// A place may grow by this much besides, which allows for a layer more or less, and for rounding.
const SIZE_SLACK_MM: f64 = 0.25;
/// A place may get this much thinner besides, since its stored thickness is rounded.
const THICKNESS_SLACK_MM: f64 = 0.01;
/// The narrowest line that slicers print, as a fraction of the nozzle. A thicker wall counts against the verdict only
/// in a strict run, or if a minimum wall was set.
const LINE_FRACTION: f64 = 0.85;
/// If a box's sides all grew by one factor, to within this fraction, its part was only moved or
/// scaled.
const SAME_SHAPE_FRACTION: f64 = 0.01;

/// The accepted places of one file.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// The model's box when its places were accepted.
    pub bbox_mm: Bounds,
    pub places: Vec<AcceptedPlace>,
}

/// A place as a baseline stores it: enough to recognise it in a later export, and to tell whether it got worse.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AcceptedPlace {
    /// The kind of finding that it belongs to.
    pub kind: Kind,
    severity: Severity,
    /// Its centre, in the model as it lay when the place was accepted.
    pub centre_mm: DVec3,
    /// The diagonal of its box.
    size_mm: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    thickness_mm: Option<f64>,
}

/// How one file stands against a baseline. Only findings that bear on the verdict count.
#[derive(Clone, Default)]
pub struct BaselineCheck {
    /// The places that are new, or worse than they were.
    pub new: Vec<Place>,
    /// The accepted places that the run looked for and did not find.
    pub fixed: Vec<AcceptedPlace>,
    /// The number of places that are still there, and no worse than was accepted.
    pub accepted: usize,
}

impl BaselineCheck {
    /// Returns the result for a file that has no entry, in which every place is new.
    pub(super) fn all_new(report: &Report) -> Self {
        Self {
            new: deciding_places(report).cloned().collect(),
            ..Self::default()
        }
    }
}

/// How a report stands against an entry.
#[derive(Default)]
struct Standing<'a> {
    check: BaselineCheck,
    /// The accepted places that the run neither found nor looked for.
    not_looked_for: Vec<&'a AcceptedPlace>,
}

impl Entry {
    /// Accepts a report's places, and keeps those of `earlier` that its run did not look for.
    pub fn of(report: &Report, earlier: Option<&Self>) -> Self {
        let part = report.totals.bbox_mm;
        let [min, max] = [part.min, part.max].map(|corner| rounded_point(corner, part));
        let bbox_mm = Bounds { min, max };
        let mut places: Vec<_> = deciding_places(report)
            .map(|place| AcceptedPlace::of(place, part))
            .collect();
        if let Some(earlier) = earlier {
            for place in earlier.standing(report).not_looked_for {
                places.push(place.carried(earlier.bbox_mm, bbox_mm));
            }
        }
        let key = |place: &AcceptedPlace| (place.kind, place.centre_mm.to_array(), place.size_mm);
        places.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
        Self { bbox_mm, places }
    }

    /// Returns how the report stands against this entry, with the worst new places first.
    pub fn check(&self, report: &Report) -> BaselineCheck {
        let mut check = self.standing(report).check;
        check.new.sort_by_key(|place| Reverse(place.severity));
        check
    }

    fn standing(&self, report: &Report) -> Standing<'_> {
        let mut standing = Standing::default();
        for &kind in Kind::ALL {
            let old: Vec<_> = self
                .places
                .iter()
                .filter(|place| place.kind == kind)
                .collect();
            let new: Vec<_> = deciding_places(report)
                .filter(|place| place.kind == kind)
                .collect();
            let from: Vec<_> = old.iter().map(|place| place.extent()).collect();
            let to: Vec<_> = new.iter().map(|place| Extent::of(place)).collect();
            let partners = Partners::between([&from, &to], [self.bbox_mm, report.totals.bbox_mm]);
            for index in partners.old_alone {
                if old[index].was_looked_for(report) {
                    standing.check.fixed.push(old[index].clone());
                } else {
                    standing.not_looked_for.push(old[index]);
                }
            }
            for (place, partner) in new.into_iter().zip(partners.of_new) {
                match partner {
                    Some(index) if !old[index].has_worsened_to(place) => {
                        standing.check.accepted += 1
                    }
                    _ => standing.check.new.push(place.clone()),
                }
            }
        }
        standing
    }
}

impl AcceptedPlace {
    fn of(place: &Place, part: Bounds) -> Self {
        let extent = Extent::of(place);
        Self {
            kind: place.kind,
            severity: place.severity,
            centre_mm: rounded_point(extent.centre, part),
            size_mm: rounded(extent.size, part),
            thickness_mm: place.thickness_mm().map(|mm| rounded(mm, part)),
        }
    }

    fn extent(&self) -> Extent {
        Extent {
            centre: self.centre_mm,
            size: self.size_mm,
        }
    }

    /// Returns whether the run would have counted this place, had it been there. Only then does its
    /// absence mean a fix.
    fn was_looked_for(&self, report: &Report) -> bool {
        let would_count = match self.kind.policy().counted {
            Counted::Always => true,
            Counted::ForResin => report.printer().nozzle_mm.is_none(),
            Counted::IfUnderWallLimit => self
                .thickness_mm
                .is_none_or(|mm| mm <= wall_limit_mm(report)),
            Counted::IfForbidden => report.intent().forbids(self.kind),
            Counted::IfStrictOrFailing => {
                let settings = report.settings.as_ref();
                settings.is_some_and(|settings| settings.strict) || self.severity == Severity::Fail
            }
        };
        would_count && report.has_looked_for(self.kind)
    }

    /// Returns the place as it lies in the part's new box, if the part was only moved or scaled.
    /// After any other edit the place stays where it was.
    fn carried(&self, from: Bounds, to: Bounds) -> Self {
        let scale = to.diagonal() / from.diagonal();
        let is_same_shape =
            (from.size() * scale).distance(to.size()) <= SAME_SHAPE_FRACTION * to.diagonal();
        if from == to || !is_same_shape {
            return self.clone();
        }
        let centre = to.min + (self.centre_mm - from.min) * scale;
        Self {
            centre_mm: rounded_point(centre, to),
            ..self.clone()
        }
    }

    /// Returns whether `now`, which is the same place in a later run, is worse than was accepted.
    fn has_worsened_to(&self, now: &Place) -> bool {
        let thicknesses = now.thickness_mm().zip(self.thickness_mm);
        let is_thinner = thicknesses
            .is_some_and(|(now, before)| WORSE_RATIO * (now + THICKNESS_SLACK_MM) < before);
        let is_larger = Extent::of(now).size > WORSE_RATIO * self.size_mm + SIZE_SLACK_MM;
        now.severity > self.severity || is_thinner || is_larger
    }
}

/// Returns the thickness up to which a wall counts against the report's verdict.
fn wall_limit_mm(report: &Report) -> f64 {
    let printer = report.printer();
    let settings = report.settings.as_ref();
    let is_firm = settings.is_some_and(|settings| settings.strict || settings.min_wall_is_set);
    match printer.nozzle_mm {
        Some(nozzle_mm) if !is_firm => LINE_FRACTION * nozzle_mm,
        _ => printer.min_wall_mm,
    }
}

/// Returns the places that bear on the verdict.
fn deciding_places(report: &Report) -> impl Iterator<Item = &Place> {
    report
        .findings
        .iter()
        .flat_map(|finding| &finding.places)
        .filter(|place| place.severity > Severity::Info)
}

/// Rounds a length to a hundredth of a mm, or in a tiny part to about a thousandth of its diagonal, so that a new
/// export gives the same text.
fn rounded(mm: f64, part: Bounds) -> f64 {
    const MIN_DECIMALS: f64 = 2.0;
    const DIGITS_OF_SIZE: f64 = 3.0;
    /// This keeps the logarithm finite.
    const MIN_SIZE_MM: f64 = 1e-6;
    let size_mm = part.diagonal().max(MIN_SIZE_MM);
    let decimals = (DIGITS_OF_SIZE - size_mm.log10()).ceil().max(MIN_DECIMALS);
    let steps_per_mm = 10_f64.powf(decimals);
    // Adding zero turns -0.0 into 0.0.
    (mm * steps_per_mm).round() / steps_per_mm + 0.0
}

fn rounded_point(point: DVec3, part: Bounds) -> DVec3 {
    point.map(|mm| rounded(mm, part))
}
