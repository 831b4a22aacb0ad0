//! Measuring how much material lies behind a surface.

mod normal_cells;
mod prisms;
mod search;
mod surroundings;

pub(crate) use prisms::{Patch, Probe};
pub(crate) use search::{Patches, thin_patches};
pub(crate) use surroundings::{CONTACT_MM, Surroundings};
