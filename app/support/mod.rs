//! Background jobs, comparing by identity, and the wording that every output shares.

mod by_identity;
mod jobs;
mod slicer;
mod soundness;
mod standing;
pub mod wording;

pub use by_identity::{ByIdentity, Memo};
pub use jobs::{IgnoredInKey, Job, JobMonitor, Task};

pub use slicer::Slicer;

pub use soundness::unsound_as_written;
pub use standing::Standing;
