//! Level skins and level slits, which can lie wholly between two layers' cuts.

use super::feature::{FEATURE_MM, FUSING_SLITS_MM, Feature, LayerContext, Mark, SLIT_MM};
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{Bounds, Region, triangle};
use crate::slice::Solid;
use glam::Vec3Swizzles;
use rayon::prelude::*;

/// Faces are at one level if their heights round to the same multiple of this.
const LEVEL_STEP_MM: f64 = 0.002;
/// A face is level if its normal is within about 1° of vertical.
const LEVEL_COSINE: f64 = 0.9998;
/// Each slit costs a cut through every triangle.
const MAX_SLITS: usize = 64;

struct Level {
    z: f64,
    faces_up: bool,
    triangles: Vec<u32>,
    bounds: Bounds,
}

pub fn skins_and_slits(study: &LayerContext) -> Vec<Feature> {
    let (stack, solid) = (study.stack, &study.stack.printed);
    let levels = levels(solid);
    let mut pairs: Vec<(&Level, &Level)> = Vec::new();
    for (index, lower) in levels.iter().enumerate() {
        let near = levels[index + 1..]
            .iter()
            .take_while(|upper| upper.z - lower.z < stack.layer_mm.max(SLIT_MM));
        pairs.extend(
            near.filter(|upper| {
                upper.faces_up != lower.faces_up && upper.bounds.overlaps(&lower.bounds)
            })
            .map(|upper| (lower, upper)),
        );
    }
    let is_skin = |(lower, upper): &(&Level, &Level)| {
        upper.faces_up
            && upper.z > lower.z + LEVEL_STEP_MM
            && solid.cuts_below(lower.z) == solid.cuts_below(upper.z)
    };
    let is_slit = |(lower, upper): &(&Level, &Level)| {
        lower.faces_up && FUSING_SLITS_MM.contains(&(upper.z - lower.z))
    };
    let skins = pairs.iter().copied().filter(is_skin);
    let candidates: Vec<_> = skins
        .chain(pairs.iter().copied().filter(is_slit).take(MAX_SLITS))
        .collect();
    candidates
        .into_par_iter()
        .flat_map_iter(|(lower, upper)| between(study, lower, upper))
        .collect()
}

/// The levels that have a feature's worth of area, from the bed up.
fn levels(solid: &Solid) -> Vec<Level> {
    let normal = |id: u32| triangle::normal(solid.points(id)).z;
    let step = |id: u32| {
        (
            (triangle::centroid(solid.points(id)).z / LEVEL_STEP_MM).round() as i64,
            normal(id) > 0.0,
        )
    };
    let mut faces: Vec<_> = solid
        .triangles_facing(|rise| rise.abs() > LEVEL_COSINE)
        .into_iter()
        .map(|id| (step(id), id))
        .collect();
    faces.sort_unstable();
    let level = |same: &[((i64, bool), u32)]| {
        let ((step, faces_up), _) = same[0];
        let corners = same.iter().map(|&(_, id)| solid.points(id));
        (step >= 0 && corners.clone().map(triangle::area).sum::<f64>() >= FEATURE_MM).then(|| {
            Level {
                z: step as f64 * LEVEL_STEP_MM,
                faces_up,
                triangles: same.iter().map(|&(_, id)| id).collect(),
                bounds: corners.flatten().map(|corner| corner.with_z(0.0)).collect(),
            }
        })
    };
    faces
        .chunk_by(|a, b| a.0 == b.0)
        .filter_map(level)
        .collect()
}

fn between(study: &LayerContext, lower: &Level, upper: &Level) -> Vec<Feature> {
    if study.progress.is_cancelled() {
        return Vec::new();
    }
    let (stack, solid) = (study.stack, &study.stack.printed);
    let outline = |id: &u32| solid.points(*id).map(|corner| corner.xy()).to_vec();
    let [floor, ceiling] = [lower, upper].map(|level| Region {
        loops: level.triangles.iter().map(outline).collect(),
    });
    let (shared, middle, thickness) = (
        floor.intersection(&ceiling),
        lower.z.midpoint(upper.z),
        upper.z - lower.z,
    );
    if shared.area() < FEATURE_MM {
        return Vec::new();
    }
    let above = solid.cuts_below(middle);
    let (kind, left) = if upper.faces_up {
        // Where a layer next to it has material, the skin is only a step in a thicker part.
        let printed = [
            stack.layer(above.saturating_sub(1)).whole(),
            stack.layer(above).whole(),
        ];
        (
            Kind::LostFeatures,
            shared
                .minus(&printed[0])
                .minus(&printed[1])
                .minus(&stack.cutters.outlines_at(middle)),
        )
    } else {
        (Kind::TightGaps, shared.minus(&solid.outlines_at(middle)))
    };
    let layer = ((middle / stack.layer_mm) as usize).min(stack.layer_count().saturating_sub(1));
    let feature = |region: Region| {
        let (thick, area) = (readable::length(thickness), readable::area(region.area()));
        let detail = if upper.faces_up {
            format!("a skin {thick} thick between two layers, over {area}")
        } else {
            format!("a level slit of {thick}, over {area}")
        };
        let patches = region
            .triangles()
            .iter()
            .map(|corners| corners.map(|corner| corner.extend(upper.z)))
            .collect();
        Feature {
            patches,
            thickness_mm: upper.faces_up.then_some(thickness),
            ..Feature::new(
                kind,
                vec![Mark {
                    layers: layer..layer + 1,
                    region,
                }],
                detail,
            )
        }
    };
    left.pieces()
        .into_iter()
        .filter(|piece| piece.hydraulic_diameter() >= FEATURE_MM)
        .map(feature)
        .collect()
}
