//! Measures how much material lies behind a surface, where that is less than some depth.
//!
//! # Method
//!
//! The thickness at a point is the distance along the inward normal to the first face behind it that is not on
//! another solid. That counts as a wall only if the face looks the opposite way, within 30°, so a sharp edge is no
//! thin wall. It also does not count if another shell or part covers the point, or backs the wall up to the full depth
//! (`surroundings`, `other_material`).
//!
//! One ray for each triangle would miss a small thin spot behind a large triangle, so `search` goes by size:
//!
//! - A small triangle gets one ray from its centroid.
//! - A middling one gets one ray too, if that finds a wall of nearly even thickness, whose far face is not much
//!   smaller.
//! - Any other gets the whole prism behind it. The opposite faces are clipped to that prism, which gives the outline
//!   of each thin spot (`prisms`). If the prism holds too many faces, the triangle is halved and each half is tried.
//!
//! Rays and prisms go through the BVH in packets. Each branch of the tree knows which ways its faces look
//! (`normal_cells`), so the search passes by the branches that could not end a wall.
//!
//! # Sources
//!
//! This is the ray measure of thickness, as against the largest inscribed sphere. The prisms are clipped by the
//! Sutherland-Hodgman method. The sizes at which one ray is trusted are this project's heuristics.
//!
//! # Why it ends
//!
//! Only halving repeats, in `search` and in `prisms`. Each half is given exactly half the area of its parent, and
//! nothing is halved at or under a minimum area. That is at least 2⁻¹⁸ of the whole triangle, so halving goes about
//! 18 levels deep at most.
//!
//! # Where it fails
//!
//! These results go by samples:
//!
//! - One ray stands for a whole small or middling triangle, so a thin spot beside the ray is missed from this side.
//! - Whether a nearer face or other material hides a thin spot is tried at its middle and near its three corners.
//! - A wall whose sides are more than 30° from parallel is not seen, however thin it is.
//!
//! These caps bound the work:
//!
//! | Cap | What happens past it |
//! |---|---|
//! | `search::MAX_LEAVES`, `prisms::MAX_SHADOWS` | The triangle is halved, so nothing is lost yet. |
//! | `search::MAX_FRAGMENTS`, and the minimum area | What is still too crowded gets one ray. This is logged. |
//! | `surroundings::MAX_NEIGHBOURS` | Further parts are ignored, so walls they back count as thin. This is logged. |

mod fragment;
mod normal_cells;
mod other_material;
mod prisms;
mod probe;
mod search;
mod surroundings;

pub(crate) use fragment::{Patch, Patches};
pub(crate) use other_material::OtherMaterial;
pub(crate) use probe::Probe;
pub(crate) use search::thin_patches;
pub(crate) use surroundings::{CONTACT_MM, Surroundings};
