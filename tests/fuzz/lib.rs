//! What the fuzz targets share.

mod inspect;

pub use inspect::inspect;
