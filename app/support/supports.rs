//! "Does it need supports, and where?": four kinds of finding, told as one answer.

use meshloupe_core::base::readable;
use meshloupe_core::check::{Finding, Kind, Report, SupportSetting};

/// The kinds that bear on the answer, the most telling first.
const KINDS: [Kind; 4] = [
    Kind::Unsupported,
    Kind::Islands,
    Kind::Bridges,
    Kind::Overhangs,
];

/// What a report says about supports.
pub struct Supports<'a> {
    /// Whether they are needed, or `None` if the layers were not checked.
    pub are_needed: Option<bool>,
    report: &'a Report,
}

impl<'a> Supports<'a> {
    pub const TITLE: &'static str = "Supports";

    pub fn of(report: &'a Report) -> Self {
        Self {
            are_needed: report.judgement().supports,
            report,
        }
    }

    /// Returns whether a finding is told as part of this answer, and not by itself.
    pub fn covers(finding: &Finding) -> bool {
        KINDS.contains(&finding.kind) && !finding.is_prominent()
    }

    /// Returns the findings that it covers, the most telling first.
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> + use<'a> {
        let report = self.report;
        KINDS
            .into_iter()
            .filter_map(|kind| report.finding(kind))
            .map(|finding| &**finding)
            .filter(|finding| Self::covers(finding))
    }

    /// Returns the areas that need supports, if any do.
    pub fn areas(&self) -> Option<&'a Finding> {
        let found = self.report.finding(Kind::Unsupported)?;
        (self.are_needed == Some(true)).then_some(found)
    }

    /// Returns whether the project has supports on for every object that needs them.
    pub fn are_switched_on(&self) -> bool {
        self.setting() != SupportSetting::Off
    }

    fn setting(&self) -> SupportSetting {
        let Some((areas, sliced)) = self.areas().zip(self.report.sliced()) else {
            return SupportSetting::Off;
        };
        let placements = areas.placements();
        sliced.support_setting(|placement| placements.contains(&placement))
    }

    /// Answers in a few words: `needed in 3 places`.
    pub fn answer(&self) -> String {
        match (self.are_needed, self.areas()) {
            (_, Some(areas)) => {
                let places = readable::counted(areas.place_count, "place");
                format!("needed in {places}")
            }
            (Some(true), None) => "needed".into(),
            (Some(false), None) => "not needed".into(),
            (None, None) => "not checked".into(),
        }
    }

    /// Sums up its findings other than the areas, if it has any: `2 bridges, 5 overhangs`.
    pub fn other_findings(&self) -> Option<String> {
        let others = self
            .findings()
            .filter(|found| found.kind != Kind::Unsupported);
        let summaries: Vec<String> = others.map(Finding::summary).collect();
        (!summaries.is_empty()).then(|| summaries.join(", "))
    }

    /// Says what to do, or why nothing need be done.
    pub fn advice(&self) -> &'static str {
        match self.are_needed {
            Some(true) => match self.setting() {
                SupportSetting::Off => Kind::Unsupported.about().remedy,
                SupportSetting::Painted => "The project has supports where they are painted.",
                SupportSetting::FromTheBed => "The project has supports on, from the bed only.",
                SupportSetting::Everywhere => "The project has supports on already.",
            },
            Some(false) => "All that leans out is narrow, or held at both ends.",
            None => "Only the layers can tell which of these need supports.",
        }
    }
}
