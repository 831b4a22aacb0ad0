//! The places behind each topology total.

use super::{Finding, Kind, Marks, Severity, Spot, Spots};
use crate::disjoint::group_by_shared;
use crate::edges::IrregularEdge;
use crate::scene::Role;
use crate::winding::flipped_triangles;
use crate::{Mesh, Model, Shape};
use glam::DVec3;

type Check = fn(&Shape) -> Spots;

const CHECKS: [(Kind, Check); 8] = [
    (Kind::BoundaryEdges, hole_spots),
    (Kind::MisorientedEdges, flipped_patches),
    (Kind::InvertedShells, |shape| shell_spots(shape, shape.inverted_shells())),
    (Kind::NonManifoldEdges, non_manifold_seams),
    (Kind::NonManifoldVertices, pinches),
    (Kind::DuplicateTriangles, |shape| triangle_spots(&shape.mesh, shape.edges().duplicates.clone())),
    (Kind::DegenerateTriangles, |shape| outlined_spots(&shape.mesh, shape.shells().degenerate.clone())),
    (Kind::OrphanVertices, orphans),
];

pub(super) fn check(model: &Model) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(Finding::gather(model, Kind::OpenByIndex, model.per_shape(open_by_index).iter()));
    for (kind, check) in CHECKS {
        findings.extend(Finding::gather(
            model,
            kind,
            model.per_shape(|shape| check(shape.as_printed())).iter(),
        ));
    }
    findings.extend(no_volume(model));
    findings.extend(unapplied(model));
    findings
}

pub(crate) fn chains(mesh: &Mesh, corners: Vec<u32>) -> Vec<Vec<u32>> {
    group_by_shared(corners, mesh.positions.len(), |&corner| mesh.edge(corner))
}

fn clumps(mesh: &Mesh, triangles: Vec<u32>) -> Vec<Vec<u32>> {
    group_by_shared(triangles, mesh.positions.len(), |&triangle| mesh.triangles[triangle as usize])
}

/// A spot for each clump of triangles that share vertices.
pub(crate) fn triangle_spots(mesh: &Mesh, triangles: Vec<u32>) -> Spots {
    clumps(mesh, triangles).into_iter().map(|clump| Spot::of_triangles(mesh, clump)).collect()
}

/// The same for triangles too thin to fill, which are drawn by their edges.
pub(crate) fn outlined_spots(mesh: &Mesh, triangles: Vec<u32>) -> Spots {
    let spot = |clump: Vec<u32>| {
        let corners: Vec<u32> = clump.iter().flat_map(|triangle| 3 * triangle..3 * triangle + 3).collect();
        Spot::of_edges(mesh, &corners).counting(clump.len())
    };
    clumps(mesh, triangles).into_iter().map(spot).collect()
}

/// A spot for each of `shells`, which is sorted.
pub(super) fn shell_spots(shape: &Shape, shells: &[u32]) -> Spots {
    shape
        .shells()
        .triangles_of(shells)
        .into_iter()
        .map(|triangles| Spot::of_triangles(&shape.mesh, triangles).counting(1))
        .collect()
}

pub(super) fn holes(shape: &Shape) -> Vec<Vec<u32>> {
    chains(&shape.mesh, shape.edges().boundary().collect())
}

fn hole_spots(shape: &Shape) -> Spots {
    let spot = |rim: Vec<u32>| {
        let mut spot = Spot::of_edges(&shape.mesh, &rim);
        let segments = &spot.marks.segments;
        let centre = segments[0][0]
            + segments.iter().map(|[from, _]| from - segments[0][0]).sum::<DVec3>() / segments.len() as f64;
        // The missing surface would run against the rim's edges.
        let lid: DVec3 = segments.iter().map(|[from, to]| (to - centre).cross(from - centre)).sum();
        let is_a_crack = lid.length() < 0.02 * spot.bounds.size().length_squared();
        let is_a_sheet = lid.normalize_or_zero().dot(spot.facing.normalize_or_zero()) < -0.9;
        // The middle of a ring right round the part is nowhere near the defect.
        let is_a_girdle = rim.len() > 24 && spot.bounds.diagonal() > 0.2 * shape.bounds().diagonal();
        spot.centre = centre;
        if !is_a_crack && !is_a_girdle {
            spot.point = centre;
            spot.facing = if is_a_sheet { spot.facing } else { lid };
        }
        spot
    };
    holes(shape).into_iter().map(spot).collect()
}

fn flipped_patches(shape: &Shape) -> Spots {
    enum Piece {
        Edge(u32),
        Face(u32),
    }
    let mesh = &shape.mesh;
    let mut pieces: Vec<_> = shape
        .edges()
        .irregular
        .iter()
        .filter(|edge| edge.is_misoriented())
        .map(|edge| Piece::Edge(edge.corner))
        .collect();
    if !pieces.is_empty() {
        pieces.extend(
            (0..)
                .zip(flipped_triangles(shape))
                .filter(|(_, flipped)| *flipped)
                .map(|(triangle, _)| Piece::Face(triangle)),
        );
    }
    let vertices = |piece: &Piece| match *piece {
        Piece::Edge(corner) => [0, 1, 1].map(|end| mesh.edge(corner)[end]),
        Piece::Face(triangle) => mesh.triangles[triangle as usize],
    };
    let spot = |pieces: Vec<Piece>| {
        let &Piece::Edge(first) = &pieces[0] else { return None };
        let mut marks = Marks::default();
        for piece in pieces {
            match piece {
                Piece::Edge(corner) => marks.segments.push(mesh.edge_points(corner)),
                Piece::Face(triangle) => marks.triangles.push(triangle),
            }
        }
        let (count, near) = (
            marks.segments.len(),
            if marks.triangles.is_empty() { vec![first / 3] } else { marks.triangles.clone() },
        );
        let mut spot = Spot::new(mesh, marks, count, near);
        spot.facing = -spot.facing;
        Some(spot)
    };
    group_by_shared(pieces, mesh.positions.len(), vertices).into_iter().filter_map(spot).collect()
}

fn non_manifold_seams(shape: &Shape) -> Spots {
    let mesh = &shape.mesh;
    let edges: Vec<_> =
        shape.edges().irregular.iter().copied().filter(IrregularEdge::is_non_manifold).collect();
    let spot = |seam: Vec<IrregularEdge>| {
        let mut spot = Spot::of_edges(mesh, &seam.iter().map(|edge| edge.corner).collect::<Vec<_>>());
        spot.severity =
            Some(if seam.iter().all(IrregularEdge::is_balanced) { Severity::Warn } else { Severity::Fail });
        spot
    };
    group_by_shared(edges, mesh.positions.len(), |edge| mesh.edge(edge.corner))
        .into_iter()
        .map(spot)
        .collect()
}

fn pinches(shape: &Shape) -> Spots {
    let mesh = &shape.mesh;
    shape
        .edges()
        .pinches
        .iter()
        .map(|&corner| Spot::of_point(mesh, mesh.edge_points(corner)[0], Some(corner / 3)))
        .collect()
}

fn orphans(shape: &Shape) -> Spots {
    shape
        .edges()
        .orphans
        .iter()
        .map(|&vertex| Spot::of_point(&shape.mesh, shape.mesh.position(vertex), None))
        .collect()
}

fn open_by_index(shape: &Shape) -> Spots {
    shape
        .sealed()
        .map(|_| Spot::of_bounds(shape.bounds(), shape.edges().boundary().count()))
        .into_iter()
        .collect()
}

fn no_volume(model: &Model) -> Option<Finding> {
    let is_flat = model.per_shape(|shape| {
        let shape = shape.as_printed();
        let (shells, list) = (shape.shells(), &shape.shells().list);
        let cancels_out =
            shells.volume().abs() <= 1e-12 * list.iter().map(|shell| shell.volume.abs()).sum::<f64>();
        shape.edges().is_closed().then(|| cancels_out || !list.iter().any(crate::Shell::has_volume))
    });
    let encloses_nothing = |(index, is_flat): (usize, &Option<bool>)| {
        is_flat.is_some_and(|flat| flat || model.placements[index].inverse().is_none())
    };
    let spots = model.counted().map(|(index, _)| (index, Spot::of_bounds(model.shape(index).bounds(), 1)));
    is_flat.iter().all(encloses_nothing).then(|| Finding::of_single_spots(model, Kind::NoVolume, spots))?
}

fn unapplied(model: &Model) -> Option<Finding> {
    let scene = &model.scene;
    let spot = |index: usize, detail: String| {
        (index, Spot::of_bounds(model.shape(index).bounds(), 1).with_detail(detail))
    };
    let mut is_printed = vec![false; scene.objects.len()];
    model.counted().for_each(|(index, _)| is_printed[model.object_of(index)] = true);
    let cutters = scene
        .instances
        .iter()
        .enumerate()
        .filter(|(_, instance)| instance.role == Role::Negative && is_printed[instance.object]);
    let cutters = cutters.map(|(index, _)| spot(index, "negative volume, not subtracted".into()));
    let first = model.counted().next()?.0;
    Finding::of_single_spots(
        model,
        Kind::UnappliedGeometry,
        cutters.chain(scene.unapplied.iter().map(|what| spot(first, what.clone()))),
    )
}
