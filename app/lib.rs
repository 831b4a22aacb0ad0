//! Meshloupe's window and command line. This library exists for the binary and its tests, and is no
//! stable interface: programs should use `meshloupe-core`.

// Each folder imports only from those before it.
pub mod support;

pub mod gpu;

pub mod theme;

pub mod view;

pub mod report;

pub mod state;

pub mod ui;

pub mod cli;
