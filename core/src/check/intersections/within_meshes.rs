//! Triangles that touch or cross another of the same mesh.

use crate::base::{Progress, group_by_shared};
use crate::check::{
    Check, CheckContext, DefectMarks, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome,
    Totals,
};
use crate::geometry::meeting_segments;
use crate::mesh::{Mesh, TriangleId};
use crate::shape::{Shape, meeting_pairs};
use rayon::prelude::*;

pub const CHECK: Check = Check {
    group: Group::Intersections,
    kinds: &[Kind::SelfIntersections, Kind::OverlappingShells],
    settings: &[],
    run,
};

/// A thread takes at least this many pairs of triangles, so that a short curve is not split up.
const MIN_PAIRS_PER_TASK: usize = 256;

/// The places where one mesh meets itself.
struct Crossings {
    /// The number of triangles that meet another.
    triangles: usize,
    within_shells: MeshDefects,
    between_shells: MeshDefects,
}

fn run(context: &CheckContext, totals: &mut Totals) -> Outcome {
    let CheckContext {
        model, progress, ..
    } = *context;
    let mut shapes = model.shapes.iter();
    if shapes.any(|shape| !shape.is_known_intersection_free()) {
        model.build_bvhs();
    }
    let found = model.per_shape(|shape| crossings(shape, progress));
    totals.self_intersecting_triangles = Some(found.iter().map(|(_, found)| found.triangles).sum());
    let within = found.each(|found| &found.within_shells);
    let between = found.each(|found| &found.between_shells);
    Outcome::found([
        Finding::gather(model, Kind::SelfIntersections, within),
        Finding::gather(model, Kind::OverlappingShells, between),
    ])
}

fn crossings(shape: &Shape, progress: &Progress) -> Crossings {
    let pairs = meeting_pairs(shape, progress);
    let triangles = distinct_triangles(&pairs).len();
    let shell = |triangle: TriangleId| shape.shells().of_triangle[triangle];
    let (within, between) = pairs.into_iter().partition(|&[a, b]| shell(a) == shell(b));
    Crossings {
        triangles,
        within_shells: curves(&shape.mesh, within),
        between_shells: curves(&shape.mesh, between),
    }
}

/// Returns the triangles that `self_intersecting_triangles` counts, in order.
#[cfg(test)]
pub fn intersecting_triangles(shape: &Shape) -> Vec<TriangleId> {
    distinct_triangles(&meeting_pairs(shape, &Progress::default()))
}

fn distinct_triangles(pairs: &[[TriangleId; 2]]) -> Vec<TriangleId> {
    let mut triangles = pairs.as_flattened().to_vec();
    triangles.sort_unstable();
    triangles.dedup();
    triangles
}

/// Makes a defect of each group of pairs that are linked by shared triangles.
fn curves(mesh: &Mesh, pairs: Vec<[TriangleId; 2]>) -> MeshDefects {
    let groups = group_by_shared(pairs, mesh.triangles.len(), |pair| {
        pair.map(|triangle| triangle.0)
    });
    let curves: Vec<MeshDefect> = groups
        .into_par_iter()
        .map(|group| curve(mesh, &group))
        .collect();
    curves.into_iter().collect()
}

/// Makes a defect of the curve along which these pairs of triangles meet.
fn curve(mesh: &Mesh, pairs: &[[TriangleId; 2]]) -> MeshDefect {
    let segments = pairs
        .par_iter()
        .with_min_len(MIN_PAIRS_PER_TASK)
        .flat_map_iter(|&[a, b]| meeting_segments(mesh.points(a), mesh.points(b)))
        .collect();
    let marks = DefectMarks {
        segments,
        ..DefectMarks::default()
    };
    let triangles = distinct_triangles(pairs);
    MeshDefect::new(mesh, marks, triangles.len(), triangles)
}
