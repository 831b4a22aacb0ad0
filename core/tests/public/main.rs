//! The core's tests that need only its public interface, by subject. They make their own inputs.
#![allow(clippy::unwrap_used)]

mod aligning;
mod cancelling;
mod compare;
mod designing;
mod editing;
mod filament;
mod geometry;
mod materials;
mod measuring;
mod orient;
mod print_settings;
mod printers;
mod project_round_trips;
mod projects;
mod read_3mf;
mod read_amf_and_off;
mod read_compressed;
mod read_gltf;
mod read_obj;
mod read_ply;
mod read_step;
mod read_stl;
mod reports;
mod saving;
mod sliced_with;
#[path = "../support/mod.rs"]
mod support;
mod watch;
