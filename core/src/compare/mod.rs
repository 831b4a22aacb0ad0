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

pub use baseline::{AcceptedPlace, Baseline, BaselineCheck};
pub use weld_effects::WeldEffects;
pub use weld_sweep::{WeldAdvice, WeldStep, WeldSweep};
