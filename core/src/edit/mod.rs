//! Edits, each from a scene to a new scene. Meshes that an edit leaves alone stay shared.

mod clean_up;
mod leave_out;
mod plates;
mod repair;
mod step;
mod transform;
mod weld;

pub use clean_up::CleanUp;
pub(crate) use plates::settle_on_plates;
pub use step::{Edit, Recipe};
pub use weld::Weld;

pub use transform::Scale;
pub(crate) use transform::{as_printed, turned};

pub use repair::Repair;
pub(crate) use repair::with_negatives_cut;
