//! Meshloupe's window and command line. This library exists for the binary and its tests, and is no
//! stable interface: programs should use `meshloupe-core`.

mod actions;
pub mod cli;
mod document;
mod html;
mod icons;
pub mod jobs;
mod panels;
pub mod portrait;
pub mod printers;
pub mod render;
pub mod samples;
pub mod settings;
pub mod shared;
pub mod theme;
mod tools;
pub mod viewport;
pub mod window;
mod words;
