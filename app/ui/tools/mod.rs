//! The tabs on the right. Each is a [`Tool`] that owns its choices and its jobs.

mod before_after;
mod changes;
mod cut;
mod export;
mod object_choice;
mod orient;
mod place_stepper;
mod printer;
mod repair;
mod tool;
mod toolbox;
mod weld;

pub use tool::ToolContext;
pub use toolbox::Toolbox;
