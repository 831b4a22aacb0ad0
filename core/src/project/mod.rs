//! The one way from files to reports: listing them, opening or building them, following their saves, and checking them.

mod build;
mod config;
mod follower;
mod listing;
mod options;
mod pipeline;
mod setup;
mod source;
mod unbuilt;
mod working_copy;

pub use build::{BuildCommand, BuildTimeout};
pub use follower::{FileEvent, Follower, Loaded};
pub use pipeline::Pipeline;

pub use source::Opener;
pub use unbuilt::UnbuiltScripts;

pub use options::Project;

pub use build::stop_builds;
pub use listing::Listing;
pub use setup::{Scope, Setup, SetupOption};
