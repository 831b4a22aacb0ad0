//! Faults in how triangles are joined and wound.

use crate::base::group_by_shared;
use crate::check::{
    Check, CheckContext, DefectMarks, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome,
    PrintLimit, Setting, Severity, Totals, outlined_defects, shell_defects, triangle_defects,
};
use crate::mesh::{CornerId, IrregularEdge, Mesh, TriangleId, VertexId};
use crate::model::Model;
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
    settings: &[
        Setting::Limit(PrintLimit::NOZZLE),
        Setting::Limit(PrintLimit::LAYER_HEIGHT),
        Setting::Process,
    ],
    run,
};

fn run(context: &CheckContext, _: &mut Totals) -> Outcome {
    let CheckContext { model, printer, .. } = *context;
    let flipped = find(model, Kind::MisorientedEdges, flipped_patches);
    Outcome::found([
        flipped.map(|finding| finding.with_layers_at_stake(model, printer)),
        find(model, Kind::InvertedShells, inverted_shells),
        find(model, Kind::NonManifoldEdges, non_manifold_seams),
        find(model, Kind::NonManifoldVertices, pinched_vertices),
        find(model, Kind::DuplicateTriangles, duplicate_triangles),
        find(model, Kind::DegenerateTriangles, degenerate_triangles),
        find(model, Kind::OrphanVertices, orphan_vertices),
    ])
}

fn find(model: &Model, kind: Kind, defects_of: fn(&Shape) -> MeshDefects) -> Option<Finding> {
    Finding::gather(model, kind, model.per_shape(defects_of).iter())
}

/// A flipped patch consists of the misoriented edges round it and the flipped faces within.
enum PatchElement {
    /// The edge is named by the corner that it leaves.
    Edge(CornerId),
    Face(TriangleId),
}

impl PatchElement {
    /// Returns its vertices. An edge repeats one, to have as many as a face.
    fn vertices(&self, mesh: &Mesh) -> [VertexId; 3] {
        match *self {
            Self::Edge(corner) => {
                let [from, to] = mesh.edge(corner);
                [from, to, to]
            }
            Self::Face(triangle) => mesh.triangles[triangle],
        }
    }
}

fn flipped_patches(shape: &Shape) -> MeshDefects {
    let mesh = &shape.mesh;
    let mut elements = Vec::new();
    for edge in &shape.edges().irregular {
        if edge.is_misoriented() {
            elements.push(PatchElement::Edge(edge.corner));
        }
    }
    if elements.is_empty() {
        return MeshDefects::default();
    }
    for (triangle, is_flipped) in mesh.triangle_ids().zip(flipped_triangles(shape)) {
        if is_flipped {
            elements.push(PatchElement::Face(triangle));
        }
    }
    let patches = group_by_shared(elements, mesh.positions.len(), |element| {
        element.vertices(mesh).map(|vertex| vertex.0)
    });
    patches
        .iter()
        .filter_map(|patch| flipped_patch(mesh, patch))
        .collect()
}

/// Makes a defect of connected elements, among which the edges come first. Returns `None` if there is no edge.
fn flipped_patch(mesh: &Mesh, elements: &[PatchElement]) -> Option<MeshDefect> {
    let PatchElement::Edge(first_corner) = elements[0] else {
        return None;
    };
    let mut marks = DefectMarks::default();
    for element in elements {
        match *element {
            PatchElement::Edge(corner) => marks.segments.push(mesh.edge_points(corner)),
            PatchElement::Face(triangle) => marks.triangles.push(triangle),
        }
    }
    let edge_count = marks.segments.len();
    let near = if marks.triangles.is_empty() {
        vec![first_corner.triangle()]
    } else {
        marks.triangles.clone()
    };
    let mut defect = MeshDefect::new(mesh, marks, edge_count, near);
    // Flipped faces point into the part, and are seen from their backs.
    defect.facing = -defect.facing;
    Some(defect)
}

fn inverted_shells(shape: &Shape) -> MeshDefects {
    shell_defects(shape, shape.inverted_shells())
}

fn non_manifold_seams(shape: &Shape) -> MeshDefects {
    let mesh = &shape.mesh;
    let irregular = shape.edges().irregular.iter().copied();
    let edges: Vec<_> = irregular.filter(IrregularEdge::is_non_manifold).collect();
    let seams = group_by_shared(edges, mesh.positions.len(), |edge| {
        mesh.edge(edge.corner).map(|vertex| vertex.0)
    });
    seams
        .iter()
        .map(|seam| non_manifold_seam(mesh, seam))
        .collect()
}

fn non_manifold_seam(mesh: &Mesh, seam: &[IrregularEdge]) -> MeshDefect {
    let corners: Vec<CornerId> = seam.iter().map(|edge| edge.corner).collect();
    // An edge that is used equally often in each direction leaves the surface closed.
    let is_closed = seam.iter().all(IrregularEdge::is_balanced);
    let severity = if is_closed {
        Severity::Info
    } else {
        Severity::Fail
    };
    MeshDefect {
        severity: Some(severity),
        ..MeshDefect::of_edges(mesh, &corners)
    }
}

fn pinched_vertices(shape: &Shape) -> MeshDefects {
    let mesh = &shape.mesh;
    let corners = shape.edges().pinches.iter();
    corners
        .map(|&corner| {
            MeshDefect::of_point(mesh, mesh.edge_points(corner)[0], Some(corner.triangle()))
        })
        .collect()
}

fn duplicate_triangles(shape: &Shape) -> MeshDefects {
    triangle_defects(&shape.mesh, shape.edges().duplicates.clone())
}

fn degenerate_triangles(shape: &Shape) -> MeshDefects {
    outlined_defects(&shape.mesh, shape.shells().degenerate.clone())
}

fn orphan_vertices(shape: &Shape) -> MeshDefects {
    let mesh = &shape.mesh;
    let vertices = shape.edges().orphans.iter();
    vertices
        .map(|&vertex| MeshDefect::of_point(mesh, mesh.position(vertex), None))
        .collect()
}
