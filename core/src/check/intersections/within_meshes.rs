//! Triangles that touch or cross another of their own mesh.

use crate::base::group_by_shared;
use crate::check::{
    Check, CheckContext, DefectGeometry, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome,
    Totals,
};
use crate::geometry::meeting_segments;
use crate::mesh::Mesh;
use crate::shape::meeting_pairs;
use rayon::prelude::*;

pub const CHECK: Check = Check {
    group: Group::Intersections,
    kinds: &[Kind::SelfIntersections, Kind::OverlappingShells],
    settings: &[],
    run,
};

struct Crossings {
    triangles: usize,
    within_shells: MeshDefects,
    between_shells: MeshDefects,
}

fn run(
    &CheckContext {
        model, progress, ..
    }: &CheckContext,
    totals: &mut Totals,
) -> Outcome {
    if !model
        .shapes
        .iter()
        .all(|shape| shape.is_known_intersection_free())
    {
        model.build_bvhs();
    }
    let found = model.per_shape(|shape| {
        let pairs = meeting_pairs(shape, progress);
        let triangles = distinct(&pairs).len();
        let shell = |triangle: u32| shape.shells().of_triangle[triangle as usize];
        let (within, between) = pairs.into_iter().partition(|&[a, b]| shell(a) == shell(b));
        Crossings {
            triangles,
            within_shells: curves(&shape.mesh, within),
            between_shells: curves(&shape.mesh, between),
        }
    });
    totals.self_intersecting_triangles = Some(found.iter().map(|(_, found)| found.triangles).sum());
    Outcome::found([
        Finding::gather(
            model,
            Kind::SelfIntersections,
            found.each(|found| &found.within_shells),
        ),
        Finding::gather(
            model,
            Kind::OverlappingShells,
            found.each(|found| &found.between_shells),
        ),
    ])
}

/// The triangles that `self_intersecting_triangles` counts, in order.
#[cfg(test)]
pub fn intersecting_triangles(shape: &crate::shape::Shape) -> Vec<u32> {
    distinct(&meeting_pairs(shape, &Default::default()))
}

fn distinct(pairs: &[[u32; 2]]) -> Vec<u32> {
    let mut triangles = pairs.as_flattened().to_vec();
    triangles.sort_unstable();
    triangles.dedup();
    triangles
}

fn curves(mesh: &Mesh, pairs: Vec<[u32; 2]>) -> MeshDefects {
    let curve = |pairs: Vec<[u32; 2]>| {
        let segments = pairs
            .par_iter()
            .with_min_len(256)
            .flat_map_iter(|&[a, b]| meeting_segments(mesh.points(a), mesh.points(b)))
            .collect();
        let triangles = distinct(&pairs);
        MeshDefect::new(
            mesh,
            DefectGeometry {
                segments,
                ..DefectGeometry::default()
            },
            triangles.len(),
            triangles,
        )
    };
    let groups = group_by_shared(pairs, mesh.triangles.len(), |&pair| pair);
    groups
        .into_par_iter()
        .map(curve)
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}
