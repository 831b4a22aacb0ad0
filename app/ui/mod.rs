//! The window. Whatever is drawn only reads state and asks for changes, as `Action`s, which
//! `window/dispatch.rs` carries out after the frame.

// Each module imports only from those before it.
mod icons;

mod commands;

mod handover;

mod outputs;

mod actions;

mod widgets;

mod panels;

mod tools;

mod viewport;

mod window;

pub use window::{Launch, Workbench, run_window};
