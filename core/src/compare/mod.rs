//! Two models side by side: two saves of a file, a file and its baseline, or one before and
//! after a weld.

mod alignment;
mod baseline;
mod comparison;
mod deviation;
mod matching;
mod places;
mod weld_advice;
mod weld_effects;
mod weld_step;
mod weld_sweep;

pub use baseline::{AcceptedPlace, Baseline, BaselineCheck};
pub use comparison::{BodyChange, Comparison};
pub use places::PlaceChanges;
pub use weld_advice::WeldAdvice;
pub use weld_effects::WeldEffects;
pub use weld_step::WeldStep;
pub use weld_sweep::WeldSweep;
