//! Finds level skins and level slits, which can lie wholly between two layers' cuts.
//!
//! No layer shows them, so they are found from the level faces. A face that looks down just under one that looks up
//! bounds a *skin* of material. The other way round, the two bound a *slit* of air.

use super::feature::{FEATURE_MM, FUSING_SLITS_MM, Feature, LayerContext, Mark, SLIT_MM};
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{Bounds, Region, triangle};
use crate::mesh::TriangleId;
use crate::slice::{LayerHeights, Solid};
use glam::Vec3Swizzles;
use rayon::prelude::*;

/// Faces are at one level if their heights round to the same multiple of this, in mm.
const LEVEL_STEP_MM: f64 = 0.002;
/// A face is level if its normal is within about 1° of vertical.
const LEVEL_COSINE: f64 = 0.9998;
/// A smaller skin or slit is not reported, since no maker would miss it. This is about the square of [`FEATURE_MM`].
const MIN_AREA_MM2: f64 = 0.99;
/// Only this many pairs of levels are tried as slits, from the bed up, since each costs a cut through every triangle.
const MAX_SLITS: usize = 64;

/// The level faces at one height that look the same way.
struct Level {
    z: f64,
    faces_up: bool,
    triangles: Vec<TriangleId>,
    /// The box around them, flattened to Z = 0.
    footprint: Bounds,
}

/// What the faces of one level have in common. It sorts from the bed up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LevelKey {
    /// The height, in multiples of [`LEVEL_STEP_MM`].
    steps: i64,
    faces_up: bool,
}

/// Two levels that lie close together, one above the other, and look opposite ways.
#[derive(Clone, Copy)]
struct LevelPair<'a> {
    lower: &'a Level,
    upper: &'a Level,
}

/// Returns the skins that no layer prints as lost features, and the level slits that fuse as tight gaps.
pub fn skins_and_slits(context: &LayerContext) -> Vec<Feature> {
    let solid = &context.stack.printed;
    let levels = levels(solid);
    let pairs = close_pairs(&levels, context.process.layer_mm.max(SLIT_MM));
    let skins = pairs
        .iter()
        .filter(|pair| pair.is_uncut_skin(&context.stack.heights));
    let mut slits = pairs.iter().filter(|pair| pair.is_fusing_slit());
    let candidates: Vec<&LevelPair> = skins.chain(slits.by_ref().take(MAX_SLITS)).collect();
    if slits.next().is_some() {
        log::debug!("looked at only the lowest {MAX_SLITS} level slits");
    }
    candidates
        .into_par_iter()
        .flat_map_iter(|pair| pair.features(context))
        .collect()
}

/// Returns the levels that are large enough to matter, from the bed up.
fn levels(solid: &Solid) -> Vec<Level> {
    let mut faces: Vec<(LevelKey, TriangleId)> = Vec::new();
    for id in solid.triangles_facing(|normal_z| normal_z.abs() > LEVEL_COSINE) {
        let corners = solid.points(id);
        let key = LevelKey {
            steps: (triangle::centroid(corners).z / LEVEL_STEP_MM).round() as i64,
            faces_up: triangle::normal(corners).z > 0.0,
        };
        faces.push((key, id));
    }
    faces.sort_unstable();

    let mut levels = Vec::new();
    for same_level in faces.chunk_by(|(a, _), (b, _)| a == b) {
        let (key, _) = same_level[0];
        let ids = same_level.iter().map(|&(_, id)| id);
        let corners = ids.clone().map(|id| solid.points(id));
        let area: f64 = corners.clone().map(triangle::area).sum();
        if key.steps >= 0 && area >= MIN_AREA_MM2 {
            levels.push(Level {
                z: key.steps as f64 * LEVEL_STEP_MM,
                faces_up: key.faces_up,
                triangles: ids.collect(),
                footprint: corners.flatten().map(|corner| corner.with_z(0.0)).collect(),
            });
        }
    }
    levels
}

/// Returns the pairs of opposite levels whose boxes overlap, and which are less than `max_height_mm` apart.
fn close_pairs(levels: &[Level], max_height_mm: f64) -> Vec<LevelPair<'_>> {
    let mut pairs = Vec::new();
    for (index, lower) in levels.iter().enumerate() {
        let is_close = |upper: &&Level| upper.z - lower.z < max_height_mm;
        for upper in levels[index + 1..].iter().take_while(is_close) {
            if upper.faces_up != lower.faces_up && upper.footprint.overlaps(&lower.footprint) {
                pairs.push(LevelPair { lower, upper });
            }
        }
    }
    pairs
}

impl Level {
    /// Returns the region that its faces cover, as seen from above.
    fn region(&self, solid: &Solid) -> Region {
        let outline = |&id: &TriangleId| solid.points(id).map(|corner| corner.xy()).to_vec();
        Region {
            loops: self.triangles.iter().map(outline).collect(),
        }
    }
}

impl LevelPair<'_> {
    /// Returns whether the levels bound a skin, and not a slit.
    fn bounds_material(&self) -> bool {
        self.upper.faces_up
    }

    fn thickness_mm(&self) -> f64 {
        self.upper.z - self.lower.z
    }

    fn middle_z(&self) -> f64 {
        self.lower.z.midpoint(self.upper.z)
    }

    /// Returns whether there is material between the levels, and no layer is cut through it.
    fn is_uncut_skin(&self, heights: &LayerHeights) -> bool {
        self.bounds_material()
            && self.upper.z > self.lower.z + LEVEL_STEP_MM
            && heights.cuts_below(self.lower.z) == heights.cuts_below(self.upper.z)
    }

    fn is_fusing_slit(&self) -> bool {
        !self.bounds_material() && FUSING_SLITS_MM.contains(&self.thickness_mm())
    }

    /// Returns a feature for each connected region of skin or slit that is wide enough to matter.
    fn features(&self, context: &LayerContext) -> Vec<Feature> {
        if context.progress.is_cancelled() {
            return Vec::new();
        }
        let stack = context.stack;
        let solid = &stack.printed;
        let between = self
            .lower
            .region(solid)
            .intersection(&self.upper.region(solid));
        if between.area() < MIN_AREA_MM2 {
            return Vec::new();
        }
        let middle_z = self.middle_z();
        let region = if self.bounds_material() {
            // Where a layer next to it has material, the skin is only a step in something thicker.
            let layer_above = stack.heights.cuts_below(middle_z);
            between
                .minus(&stack.layer(layer_above.saturating_sub(1)).whole())
                .minus(&stack.layer(layer_above).whole())
                .minus(&stack.negatives.outlines_at(middle_z))
        } else {
            // Another shell may fill the slit.
            between.minus(&solid.outlines_at(middle_z))
        };
        region
            .pieces()
            .into_iter()
            .filter(|piece| piece.hydraulic_diameter() >= FEATURE_MM)
            .map(|piece| self.feature(context, piece))
            .collect()
    }

    fn feature(&self, context: &LayerContext, region: Region) -> Feature {
        let top_layer = context.stack.layer_count().saturating_sub(1);
        let layer = context
            .stack
            .heights
            .layer_at(self.middle_z())
            .min(top_layer);
        let thickness = readable::length(self.thickness_mm());
        let area = readable::area(region.area());
        let patches = region
            .triangles()
            .iter()
            .map(|corners| corners.map(|corner| corner.extend(self.upper.z)))
            .collect();
        let marks = vec![Mark::in_layer(layer, region)];
        if self.bounds_material() {
            let detail = format!("a skin {thickness} thick between two layers, over {area}");
            Feature {
                patches,
                thickness_mm: Some(self.thickness_mm()),
                ..Feature::new(Kind::LostFeatures, marks, detail)
            }
        } else {
            let detail = format!("a level slit of {thickness}, over {area}");
            Feature {
                patches,
                ..Feature::new(Kind::TightGaps, marks, detail)
            }
        }
    }
}
