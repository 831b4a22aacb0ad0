//! The engine of Meshloupe: reads, welds, checks, compares, writes and watches meshes for 3D
//! printing. It has no GUI or GPU dependency.
//!
//! Data flows one way, and each stage's result is immutable: bytes become a [`Scene`], each
//! [`edit::Edit`] makes a new one, a unit makes that a [`Model`], and the checks give a [`Report`].
//! [`project::Pipeline`] does all of it in one call.
//!
//! ```
//! use meshloupe_core::check::{Kind, Verdict};
//! use meshloupe_core::{Model, Options, Report, read_bytes};
//!
//! // A tetrahedron with one face missing. `read_file` takes a path.
//! let obj = "v 0 0 0\nv 9 0 0\nv 0 9 0\nv 0 0 9\nf 1 3 2\nf 1 2 4\nf 1 4 3\n";
//! let scene = read_bytes(obj.as_bytes())?;
//! let model = Model::new(scene.into(), Options::default());
//! let report = Report::of_topology(&model);
//!
//! assert_eq!(report.verdict(), Verdict::Fail);
//! let hole = &report.finding(Kind::BoundaryEdges).unwrap().places[0];
//! assert_eq!(hole.coordinates(), "3, 3, 3");
//! # Ok::<(), meshloupe_core::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Check a file for a printer | [`project::Pipeline`], [`check::Printer::find`] |
//! | Weld, repair, turn or scale | [`edit::Recipe`] |
//! | Write another format, and see what that loses | [`export::Export`] |
//! | See what changed between two versions | [`compare::Comparison`] |
//! | Read a file again at each save | [`project::Follower`] |
//! | Recompute normals | [`mesh::normals`] |
//!
//! `examples/mend.rs` does the first four.
//!
//! # Stable names
//!
//! A program that uses only the names on this page and in `examples/mend.rs`, by the paths shown there, keeps
//! compiling from one release to the next, or the changelog gives the step to take. So does one that uses the
//! re-exports below. Everything else is public because Meshloupe's own window and command line use it, and may change
//! in any release.
//!
//! # Logging
//!
//! Each step says through the [`log`](https://docs.rs/log) crate what it did, and why it gave up.

#![warn(missing_docs)]

// Each folder imports only from those before it.
pub mod base;

pub mod geometry;

pub mod mesh;

pub mod spatial;

pub mod scene;

pub mod io;

pub mod shape;

pub mod model;

pub mod measure;

mod thickness;

pub mod slice;

pub mod edit;

pub mod check;

pub mod orient;

pub mod compare;

pub mod export;

pub mod watch;

pub mod project;

#[cfg(test)]
extern crate self as meshloupe_core;
#[cfg(test)]
mod tests;

pub use base::{Error, Progress, Result};
pub use check::Report;
pub use glam;
pub use io::{read_bytes, read_file};
pub use model::Model;
pub use scene::{Options, Scene};
