//! The one way from files to reports: listing them, opening or building them, following their saves, and checking them.

mod command;
mod config;
mod follower;
mod listing;
mod openscad;
mod options;
mod pipeline;
mod process;
mod setup;
mod source;

pub use command::BuildCommand;
pub use follower::{FileEvent, Follower, Loaded};
pub use listing::Listing;
pub use pipeline::Pipeline;

pub use process::stop_builds;
pub use source::Opener;

pub use options::Project;
pub use setup::{Scope, Setup, SetupOption};
