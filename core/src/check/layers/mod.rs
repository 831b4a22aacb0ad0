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
//! | `sheets` | Standing surfaces with no thickness |
//! | `skins`, `relief` | Level skins, slits and marks, which can lie between two cuts; `levels` gives them the faces |
//! | `clearance` | Separate bodies that are too near to stay apart |
//! | `bodies`, `floating` | The bodies that the pieces add up to, and those that nothing holds |
//! | `bed`, `brim` | Bodies that the first layer cannot hold, and the brim that a slicer adds by itself |
//! | `unsteady` | Spires and necks that sway or snap |
//! | `hidden` | Shells within shells, and folds that are inside out |
//! | `supports` | Bridges, and overhangs that need supports |
//! | `trapped`, `resin` | Supports or resin that cannot get out, and suction cups; `hollows` traces the air for them |
//! | `warping`, `small_holes` | Corners that are likely to lift, and holes that print undersize |
//! | `filament` | The filament that is used, which it measures along `scan_lines` |
//! | `units` | A size that suggests the wrong unit |
//!
//! `run` slices as much of the `objects` as `plan` allows, and `analyses` calls the above on each. `findings` turns the
//! features into findings, and `sliced` keeps the layers to be shown. For that, `perimeters` draws their lines and
//! `placed` says where they lie. `pose` runs the few analyses that tell one way up from another.
//!
//! # Sources
//!
//! The widths at which a line is widened or dropped are those of the slicer's wall generator (`Process`). The forces on
//! the first layer and on a neck are PrusaSlicer's. The rules that tell a wall from a tip, and a bridge from an
//! overhang, are this project's.
//!
//! # Why it ends
//!
//! Nothing here iterates until it converges. Each analysis makes a fixed number of passes over the slabs or the shells.
//! No analysis stops at a cap. An object that is too large to slice is left out, and the report says so.
//!
//! # Where it fails
//!
//! - `hidden` tries points just outside some faces of a shell, so it can call a shell hidden of which a small part
//!   sticks out.
//! - `bed` tries the directions of tipping 2° apart.
//! - Where a hole in the mesh leaves an outline wide open, the features that lie mostly there are dropped.

mod analyses;
mod bed;
mod bodies;
mod brim;
mod clearance;
mod feature;
mod filament;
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
mod scan_lines;
mod sheets;
mod shell_tree;
mod skins;
mod sliced;
mod small_holes;
mod strips;
mod supports;
mod trapped;
mod units;
mod unsteady;
mod warping;
mod widths;

pub use perimeters::LayerLines;
pub use placed::PlacedLayers;
pub(crate) use pose::{alike_objects, judge_pose};
pub(crate) use run::CHECK;
pub use sliced::{LayerPicture, Sliced, SupportSetting};
