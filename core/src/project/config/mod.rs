//! Which options hold for a file.
//!
//! Every option is one row of a table ([`SetupOption`]), which the command line and `meshloupe.toml`
//! share. A [`Project`] applies the nearest `meshloupe.toml` to the defaults, and then the user's
//! options. The result is the file's [`Setup`].

mod option;
mod option_table;
mod pattern;
mod project;
mod setup;
mod toml_file;
mod working_copy;

pub use option::{Scope, SetupOption};
pub use project::Project;
pub use setup::Setup;
pub(super) use toml_file::ConfigFile;
