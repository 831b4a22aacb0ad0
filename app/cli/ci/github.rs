//! GitHub Actions' workflow commands, which are lines of standard output that start with `::`.

use crate::cli::Status;
use crate::cli::gate::Outcome;
use crate::support::wording::printable;
use meshloupe_core::project::UnbuiltScripts;
use std::hash::{BuildHasher, RandomState};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// A stretch of output in which the runner obeys no commands, so that no file's name is taken for one.
pub struct CommandPause {
    /// The word that ends the pause. It is random, so that no file can be named to end the pause early.
    token: u64,
}

impl CommandPause {
    pub fn new() -> Self {
        Self {
            token: RandomState::new().hash_one(()),
        }
    }

    pub fn start_line(&self) -> String {
        format!("::stop-commands::{:016x}\n", self.token)
    }

    pub fn end_line(&self) -> String {
        format!("::{:016x}::\n", self.token)
    }
}

/// Returns a workflow command for each problem, and for each file that is unreadable.
pub fn annotations(outcomes: &[Outcome], unbuilt: &UnbuiltScripts) -> String {
    let root = std::env::var_os("GITHUB_WORKSPACE").and_then(|root| dunce::canonicalize(root).ok());
    let mut commands = String::new();
    if let Some(notice) = unbuilt.notice() {
        let message = escape_data(&printable(&notice));
        commands += &format!("::warning title=Scripts not checked::{message}\n");
    }
    for outcome in outcomes {
        let file = annotated_path(&outcome.file, root.as_deref());
        if outcome.status == Status::Unusable {
            commands += &annotation("error", &file, "Unreadable", &outcome.headline);
        }
        for problem in &outcome.problems {
            let level = if problem.fails_gate {
                "error"
            } else {
                "warning"
            };
            commands += &annotation(level, &file, problem.title, &problem.lines.join("\n"));
        }
    }
    commands
}

fn annotation(level: &str, file: &str, title: &str, message: &str) -> String {
    format!(
        "::{level} file={},title={}::{}\n",
        escape_property(file),
        escape_property(title),
        escape_data(message)
    )
}

/// Returns a file's path as GitHub takes it: from the repository's root, and with forward slashes.
fn annotated_path(file: &Path, root: Option<&Path>) -> String {
    let path = root
        .and_then(|root| path_below(root, file))
        .unwrap_or_else(|| file.strip_prefix(".").unwrap_or(file).to_owned());
    printable(&path.to_string_lossy()).replace(MAIN_SEPARATOR, "/")
}

fn path_below(root: &Path, file: &Path) -> Option<PathBuf> {
    let file = dunce::canonicalize(file).ok()?;
    Some(file.strip_prefix(root).ok()?.to_owned())
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
