//! The one way from files to reports: listing them, opening or building them, following their saves, and checking them.

mod command;
mod follower;
mod listing;
mod openscad;
mod pipeline;
mod process;
mod source;

pub use command::BuildCommand;
pub use follower::{FileEvent, Follower};
pub use listing::Listing;
pub use pipeline::Pipeline;

pub use process::stop_builds;
pub use source::Opener;
