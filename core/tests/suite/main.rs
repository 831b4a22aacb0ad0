//! The core, through its public interface. One binary, since each would link the library again.
#![allow(clippy::unwrap_used)]

mod compare;
mod export;
mod geometry;
mod printing;
mod properties;
mod read_3mf;
mod read_gltf;
mod read_obj;
mod read_ply;
mod read_stl;
mod robustness;
mod support;
mod topology;
mod watch;
mod weld;
