//! Edits, each from a scene to a new scene. Meshes that an edit leaves alone stay shared.

mod base_cut;
mod clean_up;
mod crumbs;
mod drill;
mod leave_out;
mod plates;
mod recipe;
mod repair;
mod step;
mod transform;
mod weld;
mod without;

pub use base_cut::BaseCut;
pub use clean_up::CleanUp;
pub use crumbs::Crumbs;
pub use drill::Drill;
pub(crate) use plates::settle_on_plates;
pub use recipe::Recipe;
pub use step::Edit;
pub use weld::Weld;
pub use without::{check_pattern, pattern_for};

pub use transform::Scale;
pub(crate) use transform::{as_printed, turned};

pub use repair::Repair;
pub(crate) use repair::with_negatives_cut;
