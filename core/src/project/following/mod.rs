//! Which files some paths mean, and reading each of them again after a save.

mod follower;
mod listing;
mod read_policy;
mod unbuilt;

pub use follower::{FileEvent, Follower, Loaded};
pub use listing::Listing;
pub use unbuilt::UnbuiltScripts;
