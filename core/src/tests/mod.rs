//! The core's tests, by subject. They make their own inputs.
#![allow(clippy::unwrap_used)]

mod aligning;
mod as_shown;
mod cancelling;
mod compare;
mod export;
mod geometry;
mod layers;
mod measuring;
mod objects;
mod orient;
mod printers;
mod printing;
mod project_round_trips;
mod projects;
mod properties;
mod read_3mf;
mod read_amf_and_off;
mod read_compressed;
mod read_gltf;
mod read_obj;
mod read_ply;
mod read_step;
mod read_stl;
mod repair;
mod reports;
mod robustness;
mod saving;
mod support;
mod topology;
mod watch;
mod weld;
