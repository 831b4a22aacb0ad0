//! Running the program that makes a mesh from a script, within a time limit and never past our own end.

mod command;
mod folder;
mod guard;
mod log;
pub(super) mod openscad;
mod process;
mod run;
mod timeout;

pub use command::BuildCommand;
pub use guard::stop_builds;
pub(super) use run::Build;
pub use timeout::BuildTimeout;
