//! A summary in Markdown, for a pull request or a job's page.

use crate::cli::Status;
use crate::cli::gate::{Outcome, tally};
use crate::support::wording::printable;
use meshloupe_core::export::Replace;
use meshloupe_core::project::UnbuiltScripts;

const OPENING: &str = "### Meshloupe\n";
/// The table ends after this many rows, since GitHub takes a summary of up to 1 MiB.
const MAX_ROWS: usize = 500;

/// A summary replaces only an earlier one, which is known by its opening.
pub const MARKDOWN_ONLY: Replace = Replace::SameKind {
    opening: OPENING.as_bytes(),
    name: "a Meshloupe summary",
};

/// Returns the tally, and a table of the files that have anything to report, in the order given.
pub fn markdown(outcomes: &[Outcome], unbuilt: &UnbuiltScripts) -> String {
    let mut text = format!("{OPENING}\n{}.\n", tally(outcomes));
    if let Some(notice) = unbuilt.notice() {
        text += &format!("\n**Warning:** {}\n", literal(&printable(&notice)));
    }
    let listed: Vec<&Outcome> = outcomes
        .iter()
        .filter(|outcome| is_worth_a_row(outcome))
        .collect();
    if !listed.is_empty() {
        text += "\n| Gate | File | Verdict |\n|---|---|---|\n";
    }
    for outcome in listed.iter().take(MAX_ROWS) {
        text += &row(outcome);
    }
    if listed.len() > MAX_ROWS {
        text += &format!("\nAnd {} more.\n", listed.len() - MAX_ROWS);
    }
    text
}

fn is_worth_a_row(outcome: &Outcome) -> bool {
    outcome.status != Status::Fine || !outcome.problems.is_empty() || outcome.remark.is_some()
}

fn row(outcome: &Outcome) -> String {
    let (word, headline) = match outcome.status {
        Status::Fine => ("passes", outcome.headline.clone()),
        Status::Finding => ("**fails**", outcome.headline.clone()),
        // An error may quote the file's contents, so it is escaped.
        Status::Unusable => ("**unreadable**", literal(&outcome.headline)),
    };
    let name = literal(&outcome.name());
    format!(
        "| {word} | {name} | {headline}{} |\n",
        outcome.remark_suffix()
    )
}

/// Puts text in `<code>`, where GitHub makes no links or mentions, and escapes all that Markdown would read.
fn literal(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if character.is_ascii_punctuation() && !"/.,-".contains(character) {
            escaped += &format!("&#{};", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    format!("<code>{escaped}</code>")
}
