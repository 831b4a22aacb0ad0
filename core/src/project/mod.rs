//! The one way from files to reports: listing them, following their saves, and checking them.

mod follower;
mod listing;
mod pipeline;

pub use follower::{FileEvent, Follower};
pub use listing::Listing;
pub use pipeline::Pipeline;
