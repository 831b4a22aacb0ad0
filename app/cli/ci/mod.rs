//! What CI systems read: JUnit XML, Markdown, and GitHub's workflow commands.
//!
//! A file's name may hold anything, so each format escapes it, and it is never taken for markup or a command.

mod github;
mod junit;
mod markdown;

pub use github::{CommandPause, annotations};
pub use junit::{JUNIT_ONLY, junit};
pub use markdown::{MARKDOWN_ONLY, markdown};
