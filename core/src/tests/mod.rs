//! The core's tests that build scenes by hand or look inside it, by subject. The others are in `core/tests`.
#![allow(clippy::unwrap_used)]

mod as_shown;
mod cancelling;
mod export;
mod layers;
mod objects;
mod printing;
mod process;
mod properties;
mod repair;
mod robustness;
#[path = "../../tests/support/mod.rs"]
mod support;
mod topology;
mod weld;
