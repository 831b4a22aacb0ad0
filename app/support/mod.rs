//! What the window and the command line build on: background jobs, cheap comparisons, wording, and the hand-over
//! to a slicer.

mod by_identity;
mod command_line;
mod ignored_in_key;
mod job_monitor;
mod jobs;
mod memo;
pub mod pose_wording;
mod slicer;
mod soundness;
mod standing;
mod supports;
pub mod wording;

pub use by_identity::ByIdentity;
pub use command_line::command_line;
pub use ignored_in_key::IgnoredInKey;
pub use job_monitor::JobMonitor;
pub use jobs::{Job, Task};
pub use memo::Memo;
pub use slicer::Slicer;
pub use soundness::unsound_as_written;
pub use standing::Standing;
pub use supports::Supports;
