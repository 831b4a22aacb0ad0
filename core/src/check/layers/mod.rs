//! Predicts how a print will go from its layers.
//!
//! # Method
//!
//! Each distinct object is sliced once, as a slicer does it (see [`crate::slice`]). Consecutive layers that are the
//! same form a *slab*, which is judged once. A *piece* is a connected region of one layer.
//!
//! Most analyses then take the same three steps: look at each slab beside the one below, in parallel; join what was
//! found into groups that span layers (`linking`); and judge each group, which gives a `Feature` or nothing.
//!
//! | File | Finds |
//! |---|---|
//! | `narrow` | Walls and pins under one line wide, and upright slits that fuse |
//! | `skins` | Level skins and slits, which can lie between two cuts |
//! | `clearance` | Separate bodies that are too near to stay apart |
//! | `bodies`, `floating` | The bodies that the pieces add up to, and those that nothing holds |
//! | `bed` | Bodies that the first layer cannot hold |
//! | `hidden` | Shells within shells, and folds that are inside out |
//! | `supports` | Bridges, and overhangs that need supports |
//! | `resin` | Trapped resin and suction cups |
//! | `units` | A size that suggests the wrong unit |
//!
//! `run` drives them over the `objects`, `findings` turns the features into findings, and `sliced` keeps the layers
//! to be shown. For that, `perimeters` draws their lines and `placed` says where they lie. `pose` runs the few
//! analyses that tell one way up from another.
//!
//! # Sources
//!
//! The widths at which a line is widened or dropped are those of Arachne, the slicers' wall generator (`feature`).
//! The forces on the first layer are PrusaSlicer's (`bed`). The rules that tell a wall from a tip, and a bridge from
//! an overhang, are this project's heuristics.
//!
//! # Why it ends
//!
//! Nothing here iterates until it converges. Each analysis makes a fixed number of passes over the slabs, and the
//! check is skipped for a model that is too large, or has too many layers or triangles (`run`).
//!
//! # Where it fails
//!
//! These caps bound the work. Reaching one is logged, but the report does not mention it.
//!
//! | Cap | What happens past it |
//! |---|---|
//! | `floating::MAX_LOOSE_BODIES` | The smaller loose bodies are taken to be held, so a floating one is missed. |
//! | `floating::MAX_PIECES_TRIED` | A body that is held only higher up is called floating. |
//! | `narrow::MAX_STRIPS` | Each slab keeps its longest strips, so a short thin wall is missed. |
//! | `skins::MAX_SLITS` | The higher level slits are not looked at. |
//! | `clearance::MAX_NEIGHBOURS` | A shell's further neighbours are not measured, so a gap or a contact is missed. |
//! | `clearance::MAX_PATCHES` | A gap is still reported, but drawn and bounded only in part. |
//!
//! These analyses always go by samples:
//!
//! - `supports` tries three points on each of about twelve edges of at most ten ledges of an overhang. A spot in
//!   mid-air between the samples is missed, and so is a hole in a bridge that no sampled line crosses.
//! - `hidden` tries points just outside some faces of a shell, so it can miss that a small part of it sticks out.
//! - `bed` tries the directions of tipping 2° apart.
//!
//! Where a hole in the mesh leaves a layer's outline wide open, every feature of that object at that height is
//! dropped, even one that is far from the hole.

mod analyses;
mod bed;
mod bodies;
mod brim;
mod clearance;
mod feature;
mod findings;
mod floating;
mod hidden;
mod hollows;
mod levels;
mod linking;
mod moments;
mod narrow;
mod objects;
mod perimeters;
mod placed;
mod plan;
mod pose;
mod relief;
mod resin;
mod run;
mod sheets;
mod skins;
mod sliced;
mod strips;
mod supports;
mod trapped;
mod units;
mod unsteady;

pub use perimeters::LayerLines;
pub use placed::PlacedLayers;
pub(crate) use pose::{alike_objects, judge_pose};
pub(crate) use run::CHECK;
pub use sliced::{LayerPicture, Sliced, SupportSetting};
