//! Meshloupe's window and command line. This library exists for the binary and its tests, and is no
//! stable interface: programs should use `meshloupe-core`.

pub mod cli;
mod html;
pub mod icons;
pub mod portrait;
pub mod printers;
pub mod render;
pub mod shared;
pub mod theme;
pub mod viewport;
pub mod window;
mod words;
