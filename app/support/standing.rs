//! The one order of "worst first", for every list of files.

use meshloupe_core::check::{Report, Verdict};

/// How bad a file is. A greater standing is worse. The fields are compared in the order that they are declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    is_unreadable: bool,
    verdict: Verdict,
    /// The number of places in the findings that decide the verdict.
    places: usize,
    needs_supports: bool,
}

impl Standing {
    pub const UNREADABLE: Self = Self {
        is_unreadable: true,
        verdict: Verdict::Fail,
        places: 0,
        needs_supports: false,
    };

    pub fn of(report: &Report) -> Self {
        let verdict = report.verdict();
        let deciding = report
            .findings
            .iter()
            .filter(|finding| finding.is_prominent() && finding.severity.verdict() == verdict);
        let places = deciding.map(|finding| finding.place_count).sum();
        Self {
            is_unreadable: false,
            verdict,
            places,
            needs_supports: report.judgement().supports == Some(true),
        }
    }

    /// Returns `None` for a file that could not be checked.
    pub fn verdict(self) -> Option<Verdict> {
        (!self.is_unreadable).then_some(self.verdict)
    }
}
