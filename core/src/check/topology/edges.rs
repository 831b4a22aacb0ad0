//! Faults in how triangles are joined and wound.

use crate::base::group_by_shared;
use crate::check::{
    Check, CheckContext, DefectGeometry, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome,
    PrintLimit, Setting, Severity, Totals, outlined_defects, shell_defects, triangle_defects,
};
use crate::mesh::IrregularEdge;
use crate::shape::{Shape, flipped_triangles};

pub const CHECK: Check = Check {
    group: Group::Topology,
    kinds: &[
        Kind::MisorientedEdges,
        Kind::InvertedShells,
        Kind::NonManifoldEdges,
        Kind::NonManifoldVertices,
        Kind::DuplicateTriangles,
        Kind::DegenerateTriangles,
        Kind::OrphanVertices,
    ],
    settings: &[Setting::Limit(PrintLimit::LAYER_HEIGHT)],
    run,
};

fn run(&CheckContext { model, printer, .. }: &CheckContext, _: &mut Totals) -> Outcome {
    let find = |kind, defects: fn(&Shape) -> MeshDefects| {
        Finding::gather(model, kind, model.per_shape(defects).iter())
    };
    Outcome::found([
        find(Kind::MisorientedEdges, flipped_patches)
            .map(|patches| patches.with_layers_at_stake(model, printer.layer_mm())),
        find(Kind::InvertedShells, |shape| {
            shell_defects(shape, shape.inverted_shells())
        }),
        find(Kind::NonManifoldEdges, non_manifold_seams),
        find(Kind::NonManifoldVertices, pinches),
        find(Kind::DuplicateTriangles, |shape| {
            triangle_defects(&shape.mesh, shape.edges().duplicates.clone())
        }),
        find(Kind::DegenerateTriangles, degenerates),
        find(Kind::OrphanVertices, orphans),
    ])
}

fn degenerates(shape: &Shape) -> MeshDefects {
    outlined_defects(&shape.mesh, shape.shells().degenerate.clone())
}

fn flipped_patches(shape: &Shape) -> MeshDefects {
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
    let defect = |pieces: Vec<Piece>| {
        let &Piece::Edge(first) = &pieces[0] else {
            return None;
        };
        let mut geometry = DefectGeometry::default();
        for piece in pieces {
            match piece {
                Piece::Edge(corner) => geometry.segments.push(mesh.edge_points(corner)),
                Piece::Face(triangle) => geometry.triangles.push(triangle),
            }
        }
        let (count, near) = (
            geometry.segments.len(),
            if geometry.triangles.is_empty() {
                vec![first / 3]
            } else {
                geometry.triangles.clone()
            },
        );
        let mut defect = MeshDefect::new(mesh, geometry, count, near);
        defect.facing = -defect.facing;
        Some(defect)
    };
    group_by_shared(pieces, mesh.positions.len(), vertices)
        .into_iter()
        .filter_map(defect)
        .collect()
}

fn non_manifold_seams(shape: &Shape) -> MeshDefects {
    let mesh = &shape.mesh;
    let edges: Vec<_> = shape
        .edges()
        .irregular
        .iter()
        .copied()
        .filter(IrregularEdge::is_non_manifold)
        .collect();
    let defect = |seam: Vec<IrregularEdge>| {
        let mut defect = MeshDefect::of_edges(
            mesh,
            &seam.iter().map(|edge| edge.corner).collect::<Vec<_>>(),
        );
        defect.severity = Some(if seam.iter().all(IrregularEdge::is_balanced) {
            Severity::Info
        } else {
            Severity::Fail
        });
        defect
    };
    group_by_shared(edges, mesh.positions.len(), |edge| mesh.edge(edge.corner))
        .into_iter()
        .map(defect)
        .collect()
}

fn pinches(shape: &Shape) -> MeshDefects {
    let mesh = &shape.mesh;
    shape
        .edges()
        .pinches
        .iter()
        .map(|&corner| MeshDefect::of_point(mesh, mesh.edge_points(corner)[0], Some(corner / 3)))
        .collect()
}

fn orphans(shape: &Shape) -> MeshDefects {
    shape
        .edges()
        .orphans
        .iter()
        .map(|&vertex| MeshDefect::of_point(&shape.mesh, shape.mesh.position(vertex), None))
        .collect()
}
