//! Writing a model in another format, measuring what that loses, and saving any file safely.

mod arrange;
mod loss;
mod loss_of_looks;
mod loss_of_structure;
mod save;
mod unchanged;
mod write;

pub use loss::{Loss, LossKind};
pub use save::{Destination, Replace};
pub use write::Export;

pub use save::discard_unfinished_files;
