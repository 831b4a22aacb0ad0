//! Findings that a project has accepted, so that a gate fails only on what is new or worse.
//! Every released version's file must keep opening whole.

use super::places::{Extent, Partners};
use crate::base::{Error, Result, invalid, real_path};
use crate::check::{Kind, Place, Report, Severity};
use crate::geometry::Bounds;
use crate::io::decode_text;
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
    report.findings.iter().flat_map(|finding| &finding.places).filter(|place| place.severity > Severity::Info)
}

fn without_extension(key: &str) -> PathBuf {
    Path::new(key).with_extension("")
}

impl Baseline {
    /// With nothing accepted, to be saved at `path`.
    pub fn new(path: &Path) -> Self {
        Self { folder: real_path(path).with_file_name(""), files: BTreeMap::new() }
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
            Some(_) => Err(Error::Refused("this baseline is from a later Meshloupe".into())),
            None => Err(invalid!("it is not a Meshloupe baseline")),
        }
    }

    /// The file's path from the baseline's folder, alike on every system.
    fn key(&self, file: &Path) -> String {
        let file = real_path(file);
        let shared = self.folder.iter().zip(&file).take_while(|(a, b)| a == b).count();
        let steps = self
            .folder
            .iter()
            .skip(shared)
            .map(|_| "..".into())
            .chain(file.iter().skip(shared).map(|step| step.to_string_lossy()));
        steps.collect::<Vec<_>>().join("/")
    }

    /// Accepts a file's findings, in place of its earlier ones.
    pub fn record(&mut self, file: &Path, report: &Report) {
        let part = report.totals.bbox_mm;
        let mut places: Vec<_> =
            deciding_places(report).map(|place| AcceptedPlace::of(place, part)).collect();
        let numbers = |place: &AcceptedPlace| (place.kind, place.centre_mm.to_array(), place.size_mm);
        places.sort_by(|a, b| numbers(a).partial_cmp(&numbers(b)).unwrap_or(std::cmp::Ordering::Equal));
        let [min, max] = [part.min, part.max].map(|corner| corner.map(|value| rounded(value, part)));
        let key = self.key(file);
        if places.is_empty() {
            self.files.remove(&key);
        } else {
            self.files.insert(key, Entry { bbox_mm: Bounds { min, max }, places });
        }
    }

    /// The file's text: sorted, a line a place, and without the files that are gone.
    pub fn to_text(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).unwrap_or_default()
        }
        let entry = |(key, entry): (&String, &Entry)| {
            let places: Vec<_> = entry.places.iter().map(|place| format!("    {}", json(place))).collect();
            format!(
                "\n  {}: {{\"bbox_mm\": {}, \"places\": [\n{}\n  ]}}",
                json(key),
                json(&entry.bbox_mm),
                places.join(",\n")
            )
        };
        // A name that is not Unicode cannot be looked for.
        let is_there =
            |key: &str| key.contains(char::REPLACEMENT_CHARACTER) || self.folder.join(key).exists();
        let entries: Vec<_> = self.files.iter().filter(|(key, _)| is_there(key)).map(entry).collect();
        format!("{{\"{VERSION_KEY}\": {VERSION}, \"files\": {{{}\n}}}}\n", entries.join(","))
    }

    /// A file that has no entry takes that of its export in another format.
    pub fn check(&self, file: &Path, report: &Report) -> BaselineCheck {
        let key = self.key(file);
        let in_another_format = || {
            self.files
                .iter()
                .find(|(other, _)| without_extension(other) == without_extension(&key))
                .map(|(_, entry)| entry)
        };
        let Some(entry) = self.files.get(&key).or_else(in_another_format) else {
            return BaselineCheck {
                new: deciding_places(report).cloned().collect(),
                ..BaselineCheck::default()
            };
        };
        let mut check = BaselineCheck::default();
        for &kind in
            Kind::ALL.iter().filter(|kind| report.finding(**kind).is_some() || report.has_looked_for(**kind))
        {
            let old: Vec<_> = entry.places.iter().filter(|place| place.kind == kind).collect();
            let new: Vec<_> = deciding_places(report).filter(|place| place.kind == kind).collect();
            let from: Vec<_> =
                old.iter().map(|place| Extent { centre: place.centre_mm, size: place.size_mm }).collect();
            let to: Vec<_> = new.iter().map(|place| Extent::of(place)).collect();
            let partners = Partners::between([&from, &to], [entry.bbox_mm, report.totals.bbox_mm]);
            check.fixed.extend(partners.old_alone.iter().map(|&index| old[index].clone()));
            for (place, partner) in new.into_iter().zip(partners.of_new) {
                match partner {
                    Some(index) if !old[index].is_worse_as(place) => check.accepted += 1,
                    _ => check.new.push(place.clone()),
                }
            }
        }
        check.new.sort_by_key(|place| std::cmp::Reverse(place.severity));
        check
    }
}
