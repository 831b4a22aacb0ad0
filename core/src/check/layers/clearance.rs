//! Separate bodies of one object that are too near to stay apart. Layers cannot show a gap that is
//! thinner than they are, so this measures between the shells themselves.

use super::feature::{FEATURE_MM, Feature, LayerContext, Mark};
use crate::base::{DisjointSets, cached, readable};
use crate::check::Kind;
use crate::geometry::{Bounds, Region, Triangle, triangle, triangles_meet};
use crate::model::{Model, OPPOSITE_COSINE};
use crate::slice::Solid;
use crate::spatial::Bvh;
use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;
use std::ops::ControlFlow;
use std::sync::OnceLock;

/// Shells nearer than this touch, and are one body. It allows for rounding, not for flat facets.
const TOUCH_MM: f64 = 0.005;
/// A round gap drawn at the clearance is this much narrower between its facets.
const FACETING: f64 = 0.95;
/// Bounds the work in a heap of shells.
const MAX_NEIGHBOURS: usize = 16;
const MAX_PATCHES: usize = 20_000;

struct PlacedShell {
    triangles: Vec<u32>,
    bounds: Bounds,
    part: usize,
    own_triangle: u32,
    bvh: OnceLock<Bvh>,
}

enum Nearness {
    Apart,
    Touching,
    Tight {
        gap_mm: f64,
        point: DVec3,
        patches: Vec<Triangle>,
    },
}

pub fn tight_gaps(study: &LayerContext, model: &Model, parts: &[usize]) -> Vec<Feature> {
    let (solid, clearance) = (
        &study.stack.printed,
        FACETING * study.printer.clearance_mm(),
    );
    let shells = placed_shells(solid, model, parts);
    let boxes = Bvh::of_boxes(&shells.iter().map(|shell| shell.bounds).collect::<Vec<_>>());
    let neighbours = |own: usize| {
        let (reach, mut found) = (shells[own].bounds.grown(clearance), Vec::new());
        boxes.visit(
            |branch| branch.bounds().overlaps(&reach),
            |other| {
                let other = other as usize;
                if other != own && shells[other].bounds.overlaps(&reach) {
                    found.push([own.min(other), own.max(other)]);
                }
                if found.len() < MAX_NEIGHBOURS {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        );
        found
    };
    let mut pairs: Vec<[usize; 2]> = (0..shells.len())
        .into_par_iter()
        .flat_map_iter(neighbours)
        .collect();
    pairs.sort_unstable();
    pairs.dedup();
    let measure = |&[a, b]: &[usize; 2]| {
        let (few, many) = if shells[a].triangles.len() <= shells[b].triangles.len() {
            (a, b)
        } else {
            (b, a)
        };
        if study.progress.is_cancelled() {
            Nearness::Apart
        } else {
            nearness(solid, &shells[few], &shells[many], clearance)
        }
    };
    let measured: Vec<Nearness> = pairs.par_iter().with_max_len(8).map(measure).collect();
    let mut bodies = DisjointSets::new(shells.len());
    for (&[a, b], _) in pairs
        .iter()
        .zip(&measured)
        .filter(|(_, nearness)| matches!(nearness, Nearness::Touching))
    {
        bodies.join(a as u32, b as u32);
    }
    let name = |shell: usize| model.name_at(shells[shell].part, Some(shells[shell].own_triangle));
    let feature = |(&[a, b], nearness): (&[usize; 2], Nearness)| {
        let Nearness::Tight {
            gap_mm,
            point,
            patches,
        } = nearness
        else {
            return None;
        };
        let bounds = patches
            .iter()
            .flatten()
            .copied()
            .collect::<Bounds>()
            .with(point)
            .grown(clearance);
        let between = if name(a) == name(b) {
            "two bodies".into()
        } else {
            format!("{} and {}", name(a), name(b))
        };
        let layers = (bounds.min.z / study.stack.layer_mm) as usize
            ..((bounds.max.z / study.stack.layer_mm) as usize + 1).min(study.stack.layer_count());
        let marks = vec![Mark {
            layers,
            region: Region {
                loops: vec![
                    [0, 1, 3, 2]
                        .map(|corner| bounds.corners()[corner].xy())
                        .to_vec(),
                ],
            },
        }];
        let detail = format!("{} between {between}", readable::length(gap_mm));
        (bodies.find(a as u32) != bodies.find(b as u32)).then(|| Feature {
            point: Some(point),
            patches,
            ..Feature::new(Kind::TightGaps, marks, detail)
        })
    };
    pairs.iter().zip(measured).filter_map(feature).collect()
}

/// `solid` holds the parts' triangles one after the other. Specks and open shells are left out.
fn placed_shells(solid: &Solid, model: &Model, parts: &[usize]) -> Vec<PlacedShell> {
    let solid_shells = |part: usize| {
        (0..)
            .zip(&model.shape(part).shells().list)
            .filter(|(_, shell)| shell.closed && shell.has_volume())
            .map(|(id, _)| id)
    };
    let (mut placed, mut first) = (Vec::new(), 0);
    if parts
        .iter()
        .flat_map(|&part| solid_shells(part))
        .nth(1)
        .is_none()
    {
        return placed;
    }
    for &part in parts {
        let shape = model.shape(part);
        for own in shape
            .shells()
            .triangles_of(&solid_shells(part).collect::<Vec<u32>>())
        {
            let triangles: Vec<u32> = own.iter().map(|id| first + id).collect();
            let bounds: Bounds = triangles.iter().flat_map(|&id| solid.points(id)).collect();
            if bounds.size().max_element() >= FEATURE_MM && bounds.max.z > 0.0 {
                placed.push(PlacedShell {
                    triangles,
                    bounds,
                    part,
                    own_triangle: own[0],
                    bvh: OnceLock::new(),
                });
            }
        }
        first += shape.mesh.triangles.len() as u32;
    }
    placed
}

fn nearness(solid: &Solid, own: &PlacedShell, other: &PlacedShell, clearance: f64) -> Nearness {
    let reach = other.bounds.grown(clearance);
    let mut faces = own
        .triangles
        .iter()
        .map(|&id| solid.points(id))
        .filter(|&face| {
            Bounds::of_triangle(face).overlaps(&reach) && !triangle::is_degenerate(face)
        })
        .peekable();
    if faces.peek().is_none() {
        return Nearness::Apart;
    }
    let bvh = cached(&other.bvh, || {
        Bvh::of_boxes(
            &other
                .triangles
                .iter()
                .map(|&id| Bounds::of_triangle(solid.points(id)))
                .collect::<Vec<_>>(),
        )
    });
    let (mut gap_mm, mut point, mut patches) = (clearance, None, Vec::new());
    for face in faces {
        let (around, normal) = (
            Bounds::of_triangle(face).grown(clearance),
            triangle::normal(face),
        );
        let is_off_the_plane = |points: &[DVec3]| {
            let heights = points.iter().map(|point| normal.dot(point - face[0]));
            heights.clone().all(|height| height > clearance)
                || heights.clone().all(|height| height < -TOUCH_MM)
        };
        let touch = bvh.visit(
            |branch| {
                branch.bounds().overlaps(&around)
                    && branch.may_be_before(&[
                        (normal, face[0] - normal * TOUCH_MM),
                        (-normal, face[0] + normal * clearance),
                    ])
            },
            |item| {
                let opposite = solid.points(other.triangles[item as usize]);
                if is_off_the_plane(&opposite)
                    || !Bounds::of_triangle(opposite).overlaps(&around)
                    || triangle::is_degenerate(opposite)
                {
                    return ControlFlow::Continue(());
                }
                let [here, there] = triangle::nearest_points(face, opposite);
                let distance = here.distance(there);
                if distance < TOUCH_MM || triangles_meet(face, opposite) {
                    return ControlFlow::Break(());
                }
                // Faces that look away from each other have material between them.
                let has_air_between = normal.dot(there - here) > distance / 2.0
                    && triangle::normal(opposite).dot(here - there) > 0.0;
                if distance < clearance && has_air_between {
                    if distance < gap_mm - 1e-6 {
                        gap_mm = distance;
                        point = Some(here.midpoint(there));
                    }
                    let smaller = if triangle::area(face) <= triangle::area(opposite) {
                        face
                    } else {
                        opposite
                    };
                    if normal.dot(triangle::normal(opposite)) < OPPOSITE_COSINE
                        && patches.len() < MAX_PATCHES
                        && patches.last() != Some(&smaller)
                    {
                        patches.push(smaller);
                    }
                }
                ControlFlow::Continue(())
            },
        );
        if touch.is_some() {
            return Nearness::Touching;
        }
    }
    point.map_or(Nearness::Apart, |point| Nearness::Tight {
        gap_mm,
        point,
        patches,
    })
}
