//! Findings that a project has accepted, so that a gate fails only on what is new or worse.
//! Every released version's file must keep opening whole.

use super::places::{Extent, Partners};
use crate::base::{Error, Result, invalid, real_path};
use crate::check::{Kind, Place, Report, Severity};
use crate::geometry::Bounds;
use crate::io::{Format, decode_text};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const VERSION: u64 = 1;
const VERSION_KEY: &str = "meshloupe_baseline";
/// A place that is this many times as large, or as thin, has got worse.
const WORSE: f64 = 1.25;
/// Growth under this is a layer more or less, or rounding.
const SLACK_MM: f64 = 0.25;
/// As a fraction of the nozzle, the narrowest line that slicers print. A thicker wall only counts under a set limit.
const LINE_FRACTION: f64 = 0.85;
/// A box whose sides all grew by one factor, to within this fraction, is of a part that was only moved or scaled.
const SAME_SHAPE_FRACTION: f64 = 0.01;

/// The accepted findings of many files.
pub struct Baseline {
    /// What its paths start from.
    folder: PathBuf,
    files: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    bbox_mm: Bounds,
    places: Vec<AcceptedPlace>,
}

/// A place that a baseline holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AcceptedPlace {
    /// What it is.
    pub kind: Kind,
    severity: Severity,
    /// Where it is.
    pub centre_mm: DVec3,
    size_mm: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    thickness_mm: Option<f64>,
}

/// How one file stands against a baseline. Only findings that bear on the verdict count.
#[derive(Clone, Default)]
pub struct BaselineCheck {
    /// The places that are new, or worse than they were.
    pub new: Vec<Place>,
    /// The accepted places that are gone.
    pub fixed: Vec<AcceptedPlace>,
    /// How many are there, and accepted.
    pub accepted: usize,
}

/// To a hundredth of a mm, or finer on a tiny part, so that a new export gives the same text.
fn rounded(value: f64, part: Bounds) -> f64 {
    let steps = 10_f64.powf((3.0 - part.diagonal().max(1e-6).log10()).ceil().max(2.0));
    (value * steps).round() / steps + 0.0
}

impl AcceptedPlace {
    fn of(place: &Place, part: Bounds) -> Self {
        let (Extent { centre, size }, round) = (Extent::of(place), |value| rounded(value, part));
        Self {
            kind: place.kind,
            severity: place.severity,
            centre_mm: centre.map(round),
            size_mm: round(size),
            thickness_mm: place.thickness_mm().map(round),
        }
    }

    /// Whether the run would have counted this place, had it been there. Only then does its absence mean a fix.
    fn was_looked_for(&self, report: &Report) -> bool {
        let printer = report.printer();
        let is_strict = report
            .settings
            .as_ref()
            .is_some_and(|settings| settings.strict);
        let min_wall_is_set = report
            .settings
            .as_ref()
            .is_some_and(|settings| settings.min_wall_is_set);
        let counts_under_these_options = match self.kind {
            Kind::TrappedResin | Kind::SuctionCups => printer.nozzle_mm.is_none(),
            Kind::ThinWalls => {
                let limit_mm = match printer.nozzle_mm {
                    Some(nozzle_mm) if !is_strict && !min_wall_is_set => LINE_FRACTION * nozzle_mm,
                    _ => printer.min_wall_mm,
                };
                self.thickness_mm
                    .is_none_or(|thickness_mm| thickness_mm <= limit_mm)
            }
            kind if kind.is_mesh_flaw() => is_strict || self.severity == Severity::Fail,
            _ => true,
        };
        counts_under_these_options && report.has_looked_for(self.kind)
    }

    /// The place in the part's new box, if the part was only moved or scaled. After an edit it stays where it was.
    fn carried(&self, from: Bounds, to: Bounds) -> Self {
        let scale = to.diagonal() / from.diagonal();
        let is_same_shape =
            (from.size() * scale).distance(to.size()) <= SAME_SHAPE_FRACTION * to.diagonal();
        if from == to || !is_same_shape {
            return self.clone();
        }
        let centre = to.min + (self.centre_mm - from.min) * scale;
        Self {
            centre_mm: centre.map(|value| rounded(value, to)),
            ..self.clone()
        }
    }

    fn is_worse_as(&self, place: &Place) -> bool {
        let is_thinner = place
            .thickness_mm()
            .zip(self.thickness_mm)
            .is_some_and(|(now, before)| WORSE * (now + 0.01) < before);
        place.severity > self.severity
            || is_thinner
            || Extent::of(place).size > WORSE * self.size_mm + SLACK_MM
    }
}

fn deciding_places(report: &Report) -> impl Iterator<Item = &Place> {
    report
        .findings
        .iter()
        .flat_map(|finding| &finding.places)
        .filter(|place| place.severity > Severity::Info)
}

impl Entry {
    /// How the report stands against this entry, and the accepted places that it neither found nor looked for.
    fn compare(&self, report: &Report) -> (BaselineCheck, Vec<&AcceptedPlace>) {
        let (mut check, mut not_looked_for) = (BaselineCheck::default(), Vec::new());
        for &kind in Kind::ALL {
            let old: Vec<_> = self
                .places
                .iter()
                .filter(|place| place.kind == kind)
                .collect();
            let new: Vec<_> = deciding_places(report)
                .filter(|place| place.kind == kind)
                .collect();
            let from: Vec<_> = old
                .iter()
                .map(|place| Extent {
                    centre: place.centre_mm,
                    size: place.size_mm,
                })
                .collect();
            let to: Vec<_> = new.iter().map(|place| Extent::of(place)).collect();
            let partners = Partners::between([&from, &to], [self.bbox_mm, report.totals.bbox_mm]);
            for index in partners.old_alone {
                if old[index].was_looked_for(report) {
                    check.fixed.push(old[index].clone());
                } else {
                    not_looked_for.push(old[index]);
                }
            }
            for (place, partner) in new.into_iter().zip(partners.of_new) {
                match partner {
                    Some(index) if !old[index].is_worse_as(place) => check.accepted += 1,
                    _ => check.new.push(place.clone()),
                }
            }
        }
        check
            .new
            .sort_by_key(|place| std::cmp::Reverse(place.severity));
        (check, not_looked_for)
    }
}

fn without_extension(key: &str) -> PathBuf {
    Path::new(key).with_extension("")
}

impl Baseline {
    /// With nothing accepted, to be saved at `path`.
    pub fn new(path: &Path) -> Self {
        Self {
            folder: real_path(path).with_file_name(""),
            files: BTreeMap::new(),
        }
    }

    /// Fails if the file is no baseline, or is a later release's.
    pub fn read(path: &Path) -> Result<Self> {
        crate::io::require_regular_file(path)?;
        let broken = |error| invalid!("it is not a Meshloupe baseline, or is damaged: {error}");
        let mut stored: serde_json::Value =
            serde_json::from_str(&decode_text(&std::fs::read(path)?)).map_err(broken)?;
        match stored.get(VERSION_KEY).and_then(serde_json::Value::as_u64) {
            Some(VERSION) => Ok(Self {
                files: serde_json::from_value(stored["files"].take()).map_err(broken)?,
                ..Self::new(path)
            }),
            Some(_) => Err(Error::Refused(
                "this baseline is from a later Meshloupe".into(),
            )),
            None => Err(invalid!("it is not a Meshloupe baseline")),
        }
    }

    /// The file's path from the baseline's folder, alike on every system.
    fn key(&self, file: &Path) -> String {
        let file = real_path(file);
        let shared = self
            .folder
            .iter()
            .zip(&file)
            .take_while(|(a, b)| a == b)
            .count();
        let steps = self
            .folder
            .iter()
            .skip(shared)
            .map(|_| "..".into())
            .chain(file.iter().skip(shared).map(|step| step.to_string_lossy()));
        steps.collect::<Vec<_>>().join("/")
    }

    /// The file's entry with its key. A file that has none takes that of its export in another format.
    fn entry_for(&self, key: &str) -> Option<(&String, &Entry)> {
        if let Some(own) = self.files.get_key_value(key) {
            return Some(own);
        }
        let stem = without_extension(key);
        let prefix = stem.to_string_lossy().into_owned();
        let mut alike = self
            .files
            .range(prefix.clone()..)
            .take_while(|(other, _)| other.starts_with(&prefix));
        alike.find(|(other, _)| without_extension(other) == stem)
    }

    /// Accepts a file's findings, in place of its earlier ones. Those that the run did not look for stay.
    pub fn record(&mut self, file: &Path, report: &Report) {
        let (key, part) = (self.key(file), report.totals.bbox_mm);
        let [min, max] =
            [part.min, part.max].map(|corner| corner.map(|value| rounded(value, part)));
        let bbox_mm = Bounds { min, max };
        let mut places: Vec<_> = deciding_places(report)
            .map(|place| AcceptedPlace::of(place, part))
            .collect();
        if let Some((earlier_key, earlier)) = self.entry_for(&key) {
            let (_, not_looked_for) = earlier.compare(report);
            places.extend(
                not_looked_for
                    .iter()
                    .map(|place| place.carried(earlier.bbox_mm, bbox_mm)),
            );
            if self.is_gone(earlier_key) {
                let earlier_key = earlier_key.clone();
                self.files.remove(&earlier_key);
            }
        }
        let numbers =
            |place: &AcceptedPlace| (place.kind, place.centre_mm.to_array(), place.size_mm);
        places.sort_by(|a, b| {
            numbers(a)
                .partial_cmp(&numbers(b))
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        if places.is_empty() {
            self.files.remove(&key);
        } else {
            self.files.insert(key, Entry { bbox_mm, places });
        }
    }

    /// Whether its file is still there, or an export in another format that has no entry of its own yet.
    fn is_entry_needed(&self, key: &str) -> bool {
        if !self.is_gone(key) {
            return true;
        }
        let extensions = Format::all().flat_map(|format| format.extensions);
        let exports = extensions.map(|extension| Path::new(key).with_extension(extension));
        let mut export_keys = exports.map(|export| export.to_string_lossy().into_owned());
        export_keys.any(|export| !self.files.contains_key(&export) && !self.is_gone(&export))
    }

    /// A file that cannot be looked at, or a link that leads nowhere, is unreadable and not gone.
    fn is_gone(&self, key: &str) -> bool {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        // A name that is not Unicode cannot be looked for.
        if key.contains(char::REPLACEMENT_CHARACTER) {
            return false;
        }
        let metadata = self.folder.join(key).symlink_metadata();
        metadata.is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
    }

    /// The file's text: sorted, a line a place, and without the files that are gone.
    pub fn to_text(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).unwrap_or_default()
        }
        let entry = |(key, entry): (&String, &Entry)| {
            let places: Vec<_> = entry
                .places
                .iter()
                .map(|place| format!("    {}", json(place)))
                .collect();
            format!(
                "\n  {}: {{\"bbox_mm\": {}, \"places\": [\n{}\n  ]}}",
                json(key),
                json(&entry.bbox_mm),
                places.join(",\n")
            )
        };
        let entries: Vec<_> = self
            .files
            .iter()
            .filter(|(key, _)| self.is_entry_needed(key))
            .map(entry)
            .collect();
        format!(
            "{{\"{VERSION_KEY}\": {VERSION}, \"files\": {{{}\n}}}}\n",
            entries.join(",")
        )
    }

    /// How a file's findings stand against those that are accepted.
    pub fn check(&self, file: &Path, report: &Report) -> BaselineCheck {
        match self.entry_for(&self.key(file)) {
            Some((_, entry)) => entry.compare(report).0,
            None => BaselineCheck {
                new: deciding_places(report).cloned().collect(),
                ..BaselineCheck::default()
            },
        }
    }
}
