//! What is particular to OpenSCAD: finding it, the files that a script reads, and its messages.

mod inputs;
mod messages;
mod program;

pub use inputs::{included_files, library_path, require_readable_imports};
pub use messages::Messages;
pub use program::command;

use std::path::Path;

pub const NAME: &str = "OpenSCAD";
pub const EXTENSION: &str = "scad";

pub fn is_script(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}
