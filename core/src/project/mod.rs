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
pub use pipeline::Pipeline;

pub use source::Opener;

pub use options::Project;

#[cfg_attr(feature = "workbench", visibility::make(pub))]
pub(crate) use {
    listing::Listing,
    process::stop_builds,
    setup::{Scope, Setup, SetupOption},
};
