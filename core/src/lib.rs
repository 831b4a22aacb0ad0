//! The engine of Meshloupe: reads, welds, checks, compares, writes and watches meshes for 3D
//! printing. It has no GUI or GPU dependency.
//!
//! Data flows one way, and each stage's result is immutable: bytes become a [`Scene`], a weld and a
//! unit make that a [`Model`], and the checks give a [`Report`].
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

pub mod amount;
pub mod attributes;
mod bounds;
pub mod check;
pub mod clusters;
pub mod compare;
mod disjoint;
mod edges;
mod error;
pub mod export;
pub mod field;
mod format;
pub mod geometry;
mod interner;
pub mod limits;
pub mod mesh;
mod model;
pub mod normals;
mod parts;
mod pick;
mod polygon;
mod progress;
mod repair;
pub mod scene;
pub mod section;
mod shape;
mod shells;
pub mod simplify;
mod texture;
mod tree;
mod units;
pub mod watch;
pub mod weld;
mod winding;

pub use bounds::Bounds;
pub use check::Report;
pub use edges::{EdgeTable, IrregularEdge};
pub use error::{Error, Result};
pub use format::{Format, read_bytes, read_file};
pub use glam;
pub use mesh::Mesh;
pub use model::{Model, Options, Placement};
pub use parts::Part;
pub use pick::Picked;
pub use polygon::Polygon;
pub use progress::Progress;
pub use repair::Repairs;
pub use scene::Scene;
pub use shape::Shape;
pub use shells::{Shell, Shells};
pub use texture::Texture;
pub use tree::{BoxTree, Hit, Nearest};
pub use units::{Unit, Up};
pub use weld::Weld;
