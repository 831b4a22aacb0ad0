//! The one verdict, in words: for a whole report, a plate or an object.

use crate::check::{Finding, Group, Kind, Place, Report, Severity};
use crate::model::Model;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

/// More objects than this get no verdict each.
const MAX_OBJECTS: usize = 1000;

/// The answer, which follows the worst finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Nothing that was checked harms the print.
    Pass,
    /// It prints, with care.
    Warn,
    /// It won't print as it is.
    Fail,
}

/// A verdict with its words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// By the checks that ran.
    pub verdict: Verdict,
    /// `Will print`. It claims no more than the checks that ran: `Passes: topology`.
    pub headline: String,
    /// The findings that decide it: `2 holes, 1 flipped patch`. Empty for a pass.
    pub reason: String,
    /// Whether it needs supports. `None` if the layers were not checked.
    pub supports: Option<bool>,
}

/// One object's own verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectVerdict {
    /// Never empty.
    pub name: String,
    /// Its plate's name, in a project that has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plate: Option<String>,
    /// By its own places.
    #[serde(flatten)]
    pub judgement: Judgement,
    #[serde(skip)]
    pub(crate) placements: Vec<usize>,
}

impl ObjectVerdict {
    /// Indices into [`Model::placements`].
    pub fn placements(&self) -> &[usize] {
        &self.placements
    }
}

impl Report {
    /// By the checks that ran.
    pub fn verdict(&self) -> Verdict {
        self.findings
            .iter()
            .map(|finding| finding.severity.verdict())
            .max()
            .unwrap_or(Verdict::Pass)
    }

    /// The verdict with its words.
    pub fn judgement(&self) -> Judgement {
        self.judge(&self.findings)
    }

    /// Whether the verdict is a word on the print, which takes every check and the layers among them.
    pub fn foretells_the_print(&self) -> bool {
        self.is_complete() && self.groups.contains(&Group::Layers)
    }

    /// What keeps it from being a sound solid: all that a repair mends, and surface that encloses nothing.
    pub fn unsound(&self) -> Vec<&Arc<Finding>> {
        self.findings
            .iter()
            .filter(|finding| finding.is_repairable() || finding.kind == Kind::NoVolume)
            .collect()
    }

    /// With only the places and objects in those placements that `accept` lets count. The totals stay whole.
    pub fn narrowed(&self, accept: impl Fn(usize) -> bool) -> Self {
        let narrowed = |finding: &Arc<Finding>| {
            Finding::of_places(
                finding
                    .places
                    .iter()
                    .filter(|place| accept(place.placement))
                    .cloned()
                    .collect(),
            )
            .map(Arc::new)
        };
        let mut report = Self {
            findings: self.findings.iter().filter_map(narrowed).collect(),
            ..self.clone()
        };
        report
            .findings
            .sort_by_key(|finding| (Reverse(finding.severity), finding.kind));
        report
            .objects
            .retain(|object| object.placements.iter().any(|&placement| accept(placement)));
        report
    }

    fn judge(&self, findings: &[Arc<Finding>]) -> Judgement {
        let verdict = findings
            .iter()
            .map(|finding| finding.severity.verdict())
            .max()
            .unwrap_or(Verdict::Pass);
        let deciding: Vec<_> = findings
            .iter()
            .filter(|finding| verdict != Verdict::Pass && finding.severity.verdict() == verdict)
            .collect();
        let supports = self.groups.contains(&Group::Layers).then(|| {
            findings
                .iter()
                .any(|finding| finding.kind == Kind::Unsupported)
        });
        let is_hopeless = deciding.iter().any(|finding| {
            matches!(
                finding.kind,
                Kind::NoLayers | Kind::NoVolume | Kind::TooLarge
            )
        });
        let is_foretold = self.foretells_the_print();
        let ran = || {
            self.groups
                .iter()
                .map(|group| group.name())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let headline = match verdict {
            Verdict::Fail if is_hopeless => "Won't print".into(),
            Verdict::Fail => "Needs repair".into(),
            Verdict::Warn if is_foretold => "Prints, with care".into(),
            Verdict::Warn => format!("Passes {}, with care", ran()),
            Verdict::Pass if !is_foretold => format!("Passes: {}", ran()),
            Verdict::Pass if supports == Some(true) => "Will print, with supports".into(),
            Verdict::Pass => "Will print".into(),
        };
        let summaries: Vec<_> = deciding.iter().map(|finding| finding.summary()).collect();
        let reason = match summaries.len() {
            ..=3 => summaries.join(", "),
            _ => format!("{} and more", summaries[..2].join(", ")),
        };
        Judgement {
            verdict,
            headline,
            reason,
            supports,
        }
    }

    pub(super) fn object_verdicts(&self, model: &Model) -> Vec<ObjectVerdict> {
        let objects = model.grouped_by(|index| model.object_of(index));
        if !(2..=MAX_OBJECTS).contains(&objects.len()) {
            return Vec::new();
        }
        let mut findings: FxHashMap<usize, Vec<Arc<Finding>>> = FxHashMap::default();
        for finding in self.findings.iter().filter(|finding| finding.decides()) {
            let mut places: BTreeMap<usize, Vec<Place>> = BTreeMap::new();
            for place in &finding.places {
                places
                    .entry(model.object_of(place.placement))
                    .or_default()
                    .push(place.clone());
            }
            for (object, places) in places {
                findings
                    .entry(object)
                    .or_default()
                    .extend(Finding::of_places(places).map(Arc::new));
            }
        }
        let plates = &model.scene.plates;
        let verdict = |placements: Vec<usize>| {
            let object = model.object_of(placements[0]);
            let own_name =
                Some(model.scene.objects[object].name.clone()).filter(|name| !name.is_empty());
            ObjectVerdict {
                name: own_name.unwrap_or_else(|| model.name_at(placements[0], None)),
                plate: model
                    .plate_of(placements[0])
                    .filter(|_| plates.len() > 1)
                    .map(|plate| plates[plate].clone()),
                judgement: self.judge(findings.get(&object).map_or(&[], Vec::as_slice)),
                placements,
            }
        };
        objects.into_iter().map(verdict).collect()
    }
}

impl Finding {
    /// Whether it is of a kind that a repair mends.
    pub fn is_repairable(&self) -> bool {
        let is_broken = matches!(
            self.kind,
            Kind::BoundaryEdges | Kind::MisorientedEdges | Kind::InvertedShells
        ) && self.severity == Severity::Fail;
        is_broken || self.kind.is_mesh_flaw()
    }

    /// Whether it has a part in a verdict or its words.
    fn decides(&self) -> bool {
        self.severity > Severity::Info || self.kind == Kind::Unsupported
    }

    /// Of some places of one kind.
    fn of_places(places: Vec<Place>) -> Option<Self> {
        Some(Self {
            kind: places.first()?.kind,
            severity: places.iter().map(|place| place.severity).max()?,
            count: places.iter().map(|place| place.defect.count).sum(),
            place_count: places.len(),
            places,
        })
    }
}
