//! JUnit XML, with a test case for each file.

use crate::cli::Status;
use crate::cli::gate::Outcome;
use crate::support::wording::printable;
use meshloupe_core::export::Replace;
use meshloupe_core::project::UnbuiltScripts;
use quick_xml::escape::escape;

const OPENING: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"meshloupe\"";

/// A report replaces only an earlier one, which is known by its opening.
pub const JUNIT_ONLY: Replace = Replace::SameKind {
    opening: OPENING.as_bytes(),
    name: "a Meshloupe JUnit report",
};

/// Returns the whole document. A script that was not built is a skipped test.
pub fn junit(outcomes: &[Outcome], unbuilt: &UnbuiltScripts) -> String {
    let mut counts = format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\"",
        outcomes.len() + unbuilt.files.len(),
        count(outcomes, Status::Finding),
        count(outcomes, Status::Unusable)
    );
    let mut cases: String = outcomes.iter().map(outcome_case).collect();
    if !unbuilt.files.is_empty() {
        counts += &format!(" skipped=\"{}\"", unbuilt.files.len());
        cases += &skipped_cases(unbuilt);
    }
    format!(
        "{OPENING} {counts}>\n  <testsuite name=\"meshloupe\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn count(outcomes: &[Outcome], status: Status) -> usize {
    outcomes
        .iter()
        .filter(|outcome| outcome.status == status)
        .count()
}

fn outcome_case(outcome: &Outcome) -> String {
    let details: String = outcome
        .problems
        .iter()
        .flat_map(|problem| &problem.lines)
        .chain(&outcome.remark)
        .map(|line| format!("\n{}", escape(line)))
        .collect();
    let headline = escape(&outcome.headline);
    let body = match outcome.status {
        Status::Fine => format!("<system-out>{headline}{details}</system-out>"),
        Status::Finding => format!("<failure message=\"{headline}\">{headline}{details}</failure>"),
        Status::Unusable => format!("<error message=\"{headline}\"/>"),
    };
    test_case(&outcome.name(), &body)
}

fn skipped_cases(unbuilt: &UnbuiltScripts) -> String {
    let body = format!(
        "<skipped message=\"{}\"/>",
        escape(printable(&unbuilt.reason()))
    );
    let mut cases = String::new();
    for file in &unbuilt.files {
        cases += &test_case(&printable(&file.to_string_lossy()), &body);
    }
    cases
}

fn test_case(name: &str, body: &str) -> String {
    let name = escape(name);
    format!(
        "    <testcase classname=\"meshloupe\" name=\"{name}\" file=\"{name}\">{body}</testcase>\n"
    )
}
