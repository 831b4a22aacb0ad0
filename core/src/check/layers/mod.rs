//! The print foretold from its layers. Each object is sliced once, and each file here reads that stack.

mod bed;
mod bodies;
mod clearance;
mod feature;
mod hidden;
mod linking;
mod narrow;
mod resin;
mod run;
mod skins;
mod sliced;
mod supports;
mod units;

pub(crate) use run::{CHECK, can_be_sliced, unsupported_area};
pub use sliced::{LayerPicture, Sliced};
