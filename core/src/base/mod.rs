//! Errors, progress, input limits, units, and the small containers that everything else builds on.

mod abandon;
mod error;
mod index;
mod interner;
pub mod limits;
mod paths;
mod pool;
mod progress;
pub mod readable;
mod sync;
mod union_find;
mod units;

pub(crate) use abandon::{POLL_INTERVAL, Worker};
pub(crate) use error::invalid;
pub use error::{Error, Result};
pub(crate) use index::{CHUNK_LEN, Classes, NONE};
pub(crate) use interner::{GRID_OFFSET, InternKey, Interner, position_key};
pub(crate) use limits::InputLimit;
pub(crate) use paths::real_path;
pub use progress::Progress;
pub(crate) use sync::cached;
pub(crate) use union_find::{DisjointSets, group_by_shared};
pub use units::{Unit, Up};

pub use pool::Pool;
pub use sync::lock;
