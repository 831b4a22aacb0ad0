//! The 3D view: what is on stage, the labels over it, and the camera that looks at it.

mod annotations;
mod callback;
mod marks;
mod rig;
pub mod scenery;
mod stage;
mod still;

pub use annotations::{label, to_screen};
pub use callback::{Pace, install, paint_housekeeping};
pub use marks::{Marks, Pin};
pub use rig::Rig;
pub use stage::{Focus, Legend, Stage};
pub use still::{Still, png};
