//! Two models side by side: two saves of a file, a file and its baseline, or one before and after a weld.

mod alignment;
mod baseline;
mod comparison;
mod deviation;
mod matching;
mod places;
mod weld_effects;
mod weld_sweep;

pub use comparison::Comparison;
pub use places::PlaceChanges;

#[cfg_attr(feature = "workbench", visibility::make(pub))]
pub(crate) use {
    baseline::{AcceptedPlace, Baseline, BaselineCheck},
    weld_effects::WeldEffects,
    weld_sweep::{WeldAdvice, WeldStep, WeldSweep},
};
