//! The one way from files to reports.
//!
//! A [`Pipeline`] takes one file to its report, and starts with an [`Opener`]. Three folders serve it:
//!
//! - `config` decides each file's pipeline, from the user's options and `meshloupe.toml`.
//! - `build` runs the program that makes a mesh from a script.
//! - `following` lists the files that some paths mean, and reads each again after a save.

mod build;
mod config;
mod following;
mod opener;
mod pipeline;

pub use build::{BuildCommand, BuildTimeout, stop_builds};
pub use config::{Project, Scope, Setup, SetupOption};
pub use following::{FileEvent, Follower, Listing, Loaded, UnbuiltScripts};
pub use opener::Opener;
pub use pipeline::Pipeline;
