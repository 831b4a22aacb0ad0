//! The one verdict, in words: for a whole report, a plate or an object.

use crate::check::{Finding, Group, Place, Report, Severity};
use crate::model::Model;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A model with more objects than this gets no verdict for each.
pub(super) const MAX_OBJECTS: usize = 1000;

/// The answer to "will it print?". It follows the worst finding.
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

/// A verdict, with the words in which it is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// The verdict, which covers only the checks that ran.
    pub verdict: Verdict,
    /// A headline that claims no more than the checks that ran: `Will print`, or `Passes: topology`.
    pub headline: String,
    /// The findings that decide the verdict: `2 holes, 1 flipped patch`. It is empty for a pass.
    pub reason: String,
    /// Whether the print needs supports, or `None` if the layers were not checked.
    pub supports: Option<bool>,
}

/// The verdict on one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectVerdict {
    /// The object's name, which is never empty.
    pub name: String,
    /// The name of its plate, in a project that has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plate: Option<String>,
    /// The judgement of only the places that are in this object.
    #[serde(flatten)]
    pub judgement: Judgement,
    #[serde(skip)]
    pub(crate) placements: Vec<usize>,
}

impl ObjectVerdict {
    /// Returns its indices into [`Model::placements`].
    pub fn placements(&self) -> &[usize] {
        &self.placements
    }
}

impl Report {
    /// Returns the verdict of the checks that ran.
    pub fn verdict(&self) -> Verdict {
        worst_verdict(&self.findings)
    }

    /// Returns the verdict with its words.
    pub fn judgement(&self) -> Judgement {
        self.judge(&self.findings, self.has_whole_layers())
    }

    /// Returns whether the verdict says how the print will go. For that, every group must have been asked for, and the
    /// layers must not have been skipped.
    pub fn foretells_the_print(&self) -> bool {
        self.is_complete() && self.has_whole_layers()
    }

    /// Returns whether the layers of every object were examined whole.
    pub(super) fn has_whole_layers(&self) -> bool {
        self.groups.contains(&Group::Layers) && !self.skipped.contains_key(&Group::Layers)
    }

    /// Returns the findings that keep the model from being a sound solid: all that a repair
    /// mends, and surface that encloses nothing.
    pub fn unsound(&self) -> Vec<&Arc<Finding>> {
        self.findings
            .iter()
            .filter(|finding| finding.is_repairable() || finding.kind.policy().rules_out_a_solid)
            .collect()
    }

    /// Judges `findings`, which are those of the whole report or of one object. `has_layers` tells whether all its
    /// layers were examined.
    fn judge(&self, findings: &[Arc<Finding>], has_layers: bool) -> Judgement {
        let verdict = worst_verdict(findings);
        let deciding: Vec<_> = findings
            .iter()
            .filter(|finding| verdict != Verdict::Pass && finding.severity.verdict() == verdict)
            .collect();
        let is_hopeless = deciding
            .iter()
            .any(|finding| finding.kind.policy().is_hopeless);
        let is_only_unintended = deciding
            .iter()
            .all(|finding| self.intent().forbids(finding.kind));
        let needs_supports = findings
            .iter()
            .any(|finding| finding.kind.policy().needs_supports);
        let is_foretold = self.is_complete() && has_layers;
        let passed = self.group_names(has_layers);
        let headline = match verdict {
            Verdict::Fail if is_hopeless => "Won't print".into(),
            Verdict::Fail if is_only_unintended => "Not as intended".into(),
            Verdict::Fail => "Needs repair".into(),
            Verdict::Warn if is_foretold => "Prints, with care".into(),
            Verdict::Warn => format!("Passes {passed}, with care"),
            Verdict::Pass if !is_foretold => format!("Passes: {passed}"),
            Verdict::Pass if needs_supports => "Will print, with supports".into(),
            Verdict::Pass => "Will print".into(),
        };
        Judgement {
            verdict,
            headline,
            reason: reason(&deciding),
            supports: (has_layers || needs_supports).then_some(needs_supports),
        }
    }

    /// Lists the groups that ran: `topology, walls`.
    fn group_names(&self, has_layers: bool) -> String {
        let name_of = |&group: &Group| match group {
            Group::Layers if !has_layers => "some layers",
            _ => group.name(),
        };
        let names: Vec<_> = self.groups.iter().map(name_of).collect();
        names.join(", ")
    }

    /// Judges each object by its places alone. A lone object has the report's verdict, and gets
    /// none here.
    pub(super) fn object_verdicts(&self, model: &Model) -> Vec<ObjectVerdict> {
        let objects = model.grouped_by(|index| model.object_of(index));
        if objects.len() < 2 {
            return Vec::new();
        }
        if objects.len() > MAX_OBJECTS {
            log::debug!("{} objects are too many to judge one by one", objects.len());
            return Vec::new();
        }
        let findings = self.findings_by_object(model);
        let plates = &model.scene.plates;
        let mut verdicts = Vec::new();
        for placements in objects {
            let first = placements[0];
            let of_object = findings.get(&model.object_of(first));
            let is_unexamined = self
                .unexamined
                .iter()
                .any(|left_out| left_out.object == model.object_of(first));
            let has_layers = self.groups.contains(&Group::Layers) && !is_unexamined;
            let plate = model.plate_of(first).filter(|_| plates.len() > 1);
            verdicts.push(ObjectVerdict {
                name: model.object_name(first),
                plate: plate.map(|plate| plates[plate].clone()),
                judgement: self.judge(of_object.map_or(&[], Vec::as_slice), has_layers),
                placements,
            });
        }
        verdicts
    }

    /// Splits the findings that bear on a judgement by the object that each place is in.
    fn findings_by_object(&self, model: &Model) -> FxHashMap<usize, Vec<Arc<Finding>>> {
        let mut findings: FxHashMap<usize, Vec<Arc<Finding>>> = FxHashMap::default();
        for finding in &self.findings {
            if finding.severity == Severity::Info && !finding.kind.policy().needs_supports {
                continue;
            }
            let mut places: BTreeMap<usize, Vec<Place>> = BTreeMap::new();
            for place in &finding.places {
                let object = model.object_of(place.placement);
                places.entry(object).or_default().push(place.clone());
            }
            for (object, places) in places {
                if let Some(finding) = Finding::of_places(places) {
                    findings.entry(object).or_default().push(Arc::new(finding));
                }
            }
        }
        findings
    }
}

fn worst_verdict(findings: &[Arc<Finding>]) -> Verdict {
    let verdicts = findings.iter().map(|finding| finding.severity.verdict());
    verdicts.max().unwrap_or(Verdict::Pass)
}

/// Names the findings that decide a verdict: up to three in full, or else two "and more".
fn reason(deciding: &[&Arc<Finding>]) -> String {
    let summaries: Vec<_> = deciding.iter().map(|finding| finding.summary()).collect();
    match &summaries[..] {
        [first, second, _, _, ..] => format!("{first}, {second} and more"),
        few => few.join(", "),
    }
}
