//! The level faces of an object, and which of them lie close above each other.
//!
//! What lies between two such faces can be thinner than a layer, so that no cut shows it.

use super::feature::LayerContext;
use crate::base::{cached, position_key};
use crate::geometry::{Bounds, Region, Triangle, triangle};
use crate::slice::Solid;
use crate::spatial::{Branch, Bvh};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// Faces are at one level if their heights round to the same multiple of this, in mm.
pub const LEVEL_STEP_MM: f64 = 0.002;
/// A face is level if its normal is within about 1° of vertical.
const LEVEL_COSINE: f64 = 0.9998;
/// A smaller face is left out, since no maker would miss it. It is a stroke of the finest lettering.
const MIN_FACE_MM2: f64 = 0.2;
/// Faces this far apart sideways still adjoin, in mm, which allows for a draft or a bevel between them.
pub const ADJOINING_MM: f64 = 0.15;

/// A connected level face.
pub struct LevelFace {
    pub level: Level,
    /// Its triangles, counter-clockwise as seen from above.
    triangles: Vec<Triangle>,
    /// The box around it, flattened to Z = 0.
    pub footprint: Bounds,
    pub area_mm2: f64,
    region: OnceLock<Region>,
}

/// A height, and the way that the surface of the material looks there. It sorts from the bed up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level {
    /// The height, in multiples of [`LEVEL_STEP_MM`].
    steps: i64,
    pub faces_up: bool,
}

impl Level {
    pub fn z(self) -> f64 {
        self.steps as f64 * LEVEL_STEP_MM
    }
}

/// The faces of two levels that overlap or adjoin, as seen from above.
pub struct LevelPair<'a> {
    pub lower: Level,
    pub upper: Level,
    pub lower_faces: Vec<&'a LevelFace>,
    pub upper_faces: Vec<&'a LevelFace>,
}

impl LevelPair<'_> {
    pub fn thickness_mm(&self) -> f64 {
        self.upper.z() - self.lower.z()
    }

    pub fn middle_z(&self) -> f64 {
        self.lower.z().midpoint(self.upper.z())
    }
}

impl LevelFace {
    /// Returns a point that is well inside it.
    pub fn inner_point(&self) -> DVec2 {
        let by_area =
            |a: &&Triangle, b: &&Triangle| triangle::area(**a).total_cmp(&triangle::area(**b));
        let largest = self.triangles.iter().max_by(by_area);
        largest.map_or(DVec2::ZERO, |&corners| triangle::centroid(corners).xy())
    }

    /// Returns the region that it covers, as seen from above.
    pub fn region(&self) -> &Region {
        cached(&self.region, || outlines_of(&self.triangles))
    }
}

/// Returns the outlines of some level triangles, which are the edges that no two of them share.
fn outlines_of(triangles: &[Triangle]) -> Region {
    let key_of = |point: DVec3| position_key(point.with_z(0.0));
    let mut edges = Vec::new();
    let mut surplus: FxHashMap<_, i32> = FxHashMap::default();
    for edge in triangles.iter().copied().flat_map(triangle::edges) {
        let [from, to] = edge.map(key_of);
        *surplus.entry([from, to]).or_default() += 1;
        *surplus.entry([to, from]).or_default() -= 1;
        edges.push(edge);
    }
    let mut starts = Vec::new();
    let mut ends_by_start: FxHashMap<_, Vec<DVec3>> = FxHashMap::default();
    for [from, to] in edges {
        let unmatched = surplus.entry([from, to].map(key_of)).or_default();
        if *unmatched > 0 {
            *unmatched -= 1;
            starts.push(from);
            ends_by_start.entry(key_of(from)).or_default().push(to);
        }
    }
    // As many edges leave each corner as reach it, so a walk can end only where it began.
    let mut loops = Vec::new();
    for mut corner in starts {
        let mut outline = Vec::new();
        while let Some(next) = ends_by_start.get_mut(&key_of(corner)).and_then(Vec::pop) {
            outline.push(corner.xy());
            corner = next;
        }
        loops.extend((!outline.is_empty()).then_some(outline));
    }
    Region { loops }
}

/// Returns the regions of some faces together.
pub fn region_of(faces: &[&LevelFace]) -> Region {
    faces.iter().map(|face| face.region()).collect()
}

/// Returns the level faces of an object, and those that its negative volumes would leave.
pub fn level_faces(context: &LayerContext) -> Vec<LevelFace> {
    let mut faces = faces_of(&context.stack.printed, false);
    for volumes in context.stack.negatives.volumes() {
        faces.extend(faces_of(volumes, true));
    }
    faces
}

fn faces_of(solid: &Solid, is_negative: bool) -> Vec<LevelFace> {
    let mut faces = Vec::new();
    let level_of = |corners: Triangle| Level {
        steps: (triangle::centroid(corners).z / LEVEL_STEP_MM).round() as i64,
        faces_up: (triangle::cross(corners).z > 0.0) != is_negative,
    };
    let level_triangles = solid.triangles_facing(|normal_z| normal_z.abs() > LEVEL_COSINE);
    let mut by_level: BTreeMap<Level, Vec<_>> = BTreeMap::new();
    for id in level_triangles {
        by_level
            .entry(level_of(solid.points(id)))
            .or_default()
            .push(id);
    }
    for (level, ids) in by_level.into_iter().filter(|(level, _)| level.steps >= 0) {
        for connected in solid.connected_groups(ids) {
            let triangles: Vec<Triangle> = connected
                .iter()
                .map(|&id| from_above(solid.points(id)))
                .collect();
            let area_mm2 = triangles.iter().copied().map(triangle::area).sum();
            if area_mm2 >= MIN_FACE_MM2 {
                faces.push(LevelFace {
                    level,
                    footprint: triangles
                        .iter()
                        .flatten()
                        .map(|corner| corner.with_z(0.0))
                        .collect(),
                    triangles,
                    area_mm2,
                    region: OnceLock::new(),
                });
            }
        }
    }
    faces
}

fn from_above([a, b, c]: Triangle) -> Triangle {
    if triangle::cross([a, b, c]).z > 0.0 {
        [a, b, c]
    } else {
        [a, c, b]
    }
}

/// Returns the pairs of levels, less than `max_height_mm` apart, with the faces of each whose boxes meet the other's.
pub fn close_pairs(faces: &[LevelFace], max_height_mm: f64) -> Vec<LevelPair<'_>> {
    let box_of = |face: &LevelFace, height_mm: f64| Bounds {
        min: face.footprint.min.with_z(face.level.z()),
        max: face.footprint.max.with_z(face.level.z() + height_mm),
    };
    let boxes: Vec<Bounds> = faces.iter().map(|face| box_of(face, 0.0)).collect();
    let bvh = Bvh::of_boxes(&boxes);
    // The search passes by the faces of its own level, of which thousands may lie over each other.
    let highest_by_node = &bvh.gather(|slot| Some(faces[bvh.item_in(slot)].level), Ord::max);
    let faces_above = |lower: usize| {
        let around = box_of(&faces[lower], max_height_mm).grown(ADJOINING_MM);
        let around = bvh.compact_box(around);
        let may_hold_one = move |branch: Branch| {
            branch.overlaps(&around) && highest_by_node[branch.index] > Some(faces[lower].level)
        };
        let nearby = bvh.items_where(may_hold_one).map(|upper| upper as usize);
        let is_above = move |&upper: &usize| {
            let (low, high) = (&faces[lower], &faces[upper]);
            high.level > low.level
                && high.level.z() - low.level.z() < max_height_mm
                && high.footprint.grown(ADJOINING_MM).overlaps(&low.footprint)
        };
        nearby.filter(is_above).map(move |upper| [lower, upper])
    };
    let mut links: Vec<[usize; 2]> = (0..faces.len())
        .into_par_iter()
        .flat_map_iter(faces_above)
        .collect();

    let levels_of = |link: &[usize; 2]| link.map(|face| faces[face].level);
    links.sort_unstable_by_key(|link| (levels_of(link), *link));
    let mut pairs = Vec::new();
    for same_levels in links.chunk_by(|a, b| levels_of(a) == levels_of(b)) {
        let [lower, upper] = levels_of(&same_levels[0]);
        pairs.push(LevelPair {
            lower,
            upper,
            lower_faces: distinct_faces(faces, same_levels.iter().map(|&[lower, _]| lower)),
            upper_faces: distinct_faces(faces, same_levels.iter().map(|&[_, upper]| upper)),
        });
    }
    pairs
}

fn distinct_faces(faces: &[LevelFace], indices: impl Iterator<Item = usize>) -> Vec<&LevelFace> {
    let mut indices: Vec<usize> = indices.collect();
    indices.sort_unstable();
    indices.dedup();
    indices.into_iter().map(|index| &faces[index]).collect()
}
