//! A file as it was read, or as an edit left it.
//!
//! A *geometry* is a mesh as the scene stores it. An *instance* places a geometry as one part of an
//! *object*, which is what a slicer moves on the bed as one. Many instances may share a geometry.

mod contents;
mod geometry;
mod material;
mod note;
mod options;
mod paint;
mod paint_tree;
mod placing;
mod print_settings;
mod project;
mod repair_log;
mod slicer;
mod texture;
mod validate;
mod variable_layers;

pub(crate) use contents::Integrity;
pub use contents::Scene;
pub(crate) use geometry::{Geometry, MeshType, Provenance};
pub(crate) use material::Material;
pub use options::Options;
pub(crate) use paint::{Coat, CoatKey, Paint};
pub(crate) use placing::{Instance, Object, ObjectState, RollEntry, stretch_key};
pub(crate) use print_settings::{Brim, Filament, PrintSettings, Supports, WallGenerator};
pub(crate) use project::{SourceProject, StoredGeometry, StoredItem, StoredMesh};
pub(crate) use slicer::ProjectPrinter;
pub(crate) use variable_layers::{HeightRange, ProfilePoint, VariableLayers};

pub use repair_log::RepairStep;

pub use contents::Indexing;
pub use note::{Note, NoteKind};
pub use placing::Role;
pub use project::SlicerFamily;
pub use repair_log::{Guess, LeftHole, RepairLog, RepairPlace, WhyGuessed, WhyLeft};
pub use texture::Texture;
