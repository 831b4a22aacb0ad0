//! What CI systems read: JUnit XML, Markdown, and GitHub's workflow commands. Names stay text in each.

use super::Status;
use super::gate::{Outcome, tally};
use crate::support::wording::printable;
use meshloupe_core::export::Replace;
use meshloupe_core::project::UnbuiltScripts;
use quick_xml::escape::escape;

const JUNIT_OPENING: &str =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"meshloupe\"";
const MARKDOWN_OPENING: &str = "### Meshloupe\n";
/// GitHub takes a summary of up to 1 MiB.
const MAX_ROWS: usize = 500;

pub const JUNIT_ONLY: Replace = Replace::SameKind {
    opening: JUNIT_OPENING.as_bytes(),
    name: "a Meshloupe JUnit report",
};
pub const MARKDOWN_ONLY: Replace = Replace::SameKind {
    opening: MARKDOWN_OPENING.as_bytes(),
    name: "a Meshloupe summary",
};

pub fn junit(outcomes: &[Outcome], unbuilt: &UnbuiltScripts) -> String {
    let count = |status| {
        outcomes
            .iter()
            .filter(|outcome| outcome.status == status)
            .count()
    };
    let mut counts = format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\"",
        outcomes.len() + unbuilt.files.len(),
        count(Status::Finding),
        count(Status::Unusable)
    );
    let case = |outcome: &Outcome| {
        let lines = outcome
            .problems
            .iter()
            .flat_map(|problem| &problem.lines)
            .chain(&outcome.remark);
        let details: String = lines.map(|line| format!("\n{}", escape(line))).collect();
        let headline = escape(&outcome.headline);
        let body = match outcome.status {
            Status::Fine => format!("<system-out>{headline}{details}</system-out>"),
            Status::Finding => {
                format!("<failure message=\"{headline}\">{headline}{details}</failure>")
            }
            Status::Unusable => format!("<error message=\"{headline}\"/>"),
        };
        test_case(&outcome.name(), &body)
    };
    let mut cases: String = outcomes.iter().map(case).collect();
    if !unbuilt.files.is_empty() {
        counts += &format!(" skipped=\"{}\"", unbuilt.files.len());
        cases += &skipped_cases(unbuilt);
    }
    format!(
        "{JUNIT_OPENING} {counts}>\n  <testsuite name=\"meshloupe\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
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

/// In `<code>`, where GitHub makes no links or mentions, and with nothing that Markdown would read.
fn literal(text: &str) -> String {
    let is_markup = |c: char| c.is_ascii_punctuation() && !"/.,-".contains(c);
    let escaped: String = text
        .chars()
        .map(|c| {
            if is_markup(c) {
                format!("&#{};", u32::from(c))
            } else {
                c.into()
            }
        })
        .collect();
    format!("<code>{escaped}</code>")
}

/// The files that have anything to say, in the order given.
pub fn markdown(outcomes: &[Outcome], unbuilt: &UnbuiltScripts) -> String {
    let row = |outcome: &Outcome| {
        let (word, headline) = match outcome.status {
            Status::Fine => ("passes", outcome.headline.clone()),
            Status::Finding => ("**fails**", outcome.headline.clone()),
            // An error may quote the file.
            Status::Unusable => ("**unreadable**", literal(&outcome.headline)),
        };
        let remark = outcome
            .remark
            .as_ref()
            .map(|remark| format!(" · {remark}"))
            .unwrap_or_default();
        format!(
            "| {word} | {} | {headline}{remark} |\n",
            literal(&outcome.name())
        )
    };
    let noted = outcomes.iter().filter(|outcome| {
        outcome.status != Status::Fine || !outcome.problems.is_empty() || outcome.remark.is_some()
    });
    let rows: Vec<String> = noted.map(row).collect();
    let table = match rows.len() {
        0 => String::new(),
        1..=MAX_ROWS => format!(
            "\n| Gate | File | Verdict |\n|---|---|---|\n{}",
            rows.concat()
        ),
        all => format!(
            "\n| Gate | File | Verdict |\n|---|---|---|\n{}\nAnd {} more.\n",
            rows[..MAX_ROWS].concat(),
            all - MAX_ROWS
        ),
    };
    let warning = match unbuilt.notice() {
        Some(notice) => format!("\n**Warning:** {}\n", literal(&printable(&notice))),
        None => String::new(),
    };
    format!("{MARKDOWN_OPENING}\n{}.\n{warning}{table}", tally(outcomes))
}

/// A workflow command for each problem. GitHub takes paths from the repository's root.
pub fn annotations(outcomes: &[Outcome], unbuilt: &UnbuiltScripts) -> String {
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let root = std::env::var_os("GITHUB_WORKSPACE").and_then(|root| dunce::canonicalize(root).ok());
    let mut commands = String::new();
    if let Some(notice) = unbuilt.notice() {
        commands += &format!(
            "::warning title=Scripts not checked::{}\n",
            data(&printable(&notice))
        );
    }
    for outcome in outcomes {
        let in_repository = || {
            Some(
                dunce::canonicalize(&outcome.file)
                    .ok()?
                    .strip_prefix(root.as_ref()?)
                    .ok()?
                    .to_owned(),
            )
        };
        let path = in_repository().unwrap_or_else(|| {
            outcome
                .file
                .strip_prefix(".")
                .unwrap_or(&outcome.file)
                .to_owned()
        });
        let file =
            property(&printable(&path.to_string_lossy()).replace(std::path::MAIN_SEPARATOR, "/"));
        if outcome.status == Status::Unusable {
            commands += &format!(
                "::error file={file},title=Unreadable::{}\n",
                data(&outcome.headline)
            );
        }
        for problem in &outcome.problems {
            let level = if problem.fails_gate {
                "error"
            } else {
                "warning"
            };
            commands += &format!(
                "::{level} file={file},title={}::{}\n",
                property(problem.title),
                data(&problem.lines.join("\n"))
            );
        }
    }
    commands
}

/// The lines that switch the runner's commands off and on again, so that no name in between is taken for one.
pub fn command_guard() -> [String; 2] {
    let token = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ());
    [
        format!("::stop-commands::{token:016x}\n"),
        format!("::{token:016x}::\n"),
    ]
}
