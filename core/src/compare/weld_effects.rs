//! Where a weld changed something.

use super::PlaceChanges;
use crate::base::{limits, readable};
use crate::check::{
    Checked, DefectMarks, Finding, Kind, MeshDefect, MeshDefects, Place, chain_defects,
};
use crate::mesh::VertexId;
use crate::model::Model;
use crate::scene::Geometry;
use crate::shape::Shape;
use glam::DMat3;
use rustc_hash::FxHashSet;

/// The places that show what a weld did.
pub struct WeldEffects {
    /// The edges that were open and no longer are, where they lay before the weld.
    pub closed_seams: Vec<Place>,
    /// The vertices that moved, each with a line to where it went.
    pub moved_vertices: Vec<Place>,
    /// The defects that only the welded model has.
    pub new_defects: Vec<Place>,
}

impl WeldEffects {
    /// Compares two versions of one scene, of which `before` has its default weld.
    pub fn new(before: &Checked, after: &Checked) -> Self {
        let found = after.model.once_per(
            |_, placement| placement.shape,
            |index| MeshChanges::of(&before.model, &after.model, index),
        );
        let seams = found.each(|changes| &changes.closed_seams);
        let moves = found.each(|changes| &changes.moved_vertices);
        Self {
            closed_seams: places(Finding::gather(&before.model, Kind::ClosedSeams, seams)),
            moved_vertices: places(Finding::gather(&before.model, Kind::MovedVertices, moves)),
            new_defects: new_defects(before, after),
        }
    }
}

fn places(finding: Option<Finding>) -> Vec<Place> {
    finding.map_or(Vec::new(), |finding| finding.places)
}

fn new_defects(before: &Checked, after: &Checked) -> Vec<Place> {
    let mut defects = PlaceChanges::between(&before.report, &after.report).new;
    // What is left of a crack has another outline than the crack had, but is no new hole.
    if after.report.totals.boundary_edges <= before.report.totals.boundary_edges {
        defects.retain(|place| place.kind != Kind::BoundaryEdges);
    }
    defects
}

/// What a weld did to one mesh.
struct MeshChanges {
    closed_seams: MeshDefects,
    moved_vertices: MeshDefects,
}

impl MeshChanges {
    fn of(old: &Model, new: &Model, index: usize) -> Self {
        let before = old.shape(index).as_stored();
        let after = new.shape(index).as_stored();
        let went_to = vertex_map(
            old.geometry(index),
            new.geometry(index),
            before.mesh.positions.len(),
        );
        let linear = old.placements[index].transform.matrix3;
        Self {
            closed_seams: closed_seams(before, after, &went_to),
            moved_vertices: moved_vertices(before, after, &went_to, linear),
        }
    }
}

/// Returns for each of the old geometry's vertices the one that it became in the new. Both know
/// what became of each vertex of the file.
fn vertex_map(old: &Geometry, new: &Geometry, old_count: usize) -> Vec<Option<VertexId>> {
    let in_old = old.provenance.vertices_now(old.mesh.positions.len());
    let in_new = new.provenance.vertices_now(new.mesh.positions.len());
    let mut went_to = vec![None; old_count];
    for (was, now) in in_old.zip(in_new) {
        if let Some(was) = was {
            went_to[was] = now;
        }
    }
    went_to
}

fn closed_seams(before: &Shape, after: &Shape, went_to: &[Option<VertexId>]) -> MeshDefects {
    let unordered = |[a, b]: [Option<VertexId>; 2]| [a.min(b), a.max(b)];
    let still_open: FxHashSet<_> = after
        .edges()
        .boundary()
        .map(|corner| unordered(after.mesh.edge(corner).map(Some)))
        .collect();
    let mut closed = Vec::new();
    for corner in before.edges().boundary() {
        let ends = before.mesh.edge(corner);
        let ends_now = ends.map(|vertex| went_to[vertex]);
        if !still_open.contains(&unordered(ends_now)) {
            closed.push(corner);
        }
    }
    chain_defects(&before.mesh, closed)
}

/// Makes a defect of each vertex that moved. `linear` takes a move in the mesh to one in mm.
fn moved_vertices(
    before: &Shape,
    after: &Shape,
    went_to: &[Option<VertexId>],
    linear: DMat3,
) -> MeshDefects {
    let mut defects = Vec::new();
    for (&from, &vertex) in before.mesh.positions.iter().zip(went_to) {
        let Some(vertex) = vertex else { continue };
        let to = after.mesh.position(vertex);
        if from == to {
            continue;
        }
        if defects.len() == limits::LISTED_PLACES {
            log::debug!("the weld moved more vertices than can be listed");
            break;
        }
        let marks = DefectMarks {
            segments: vec![[from, to]],
            points: vec![from],
            ..DefectMarks::default()
        };
        let distance = readable::length((linear * (to - from)).length());
        let defect = MeshDefect::new(&before.mesh, marks, 1, []);
        defects.push(defect.with_detail(format!("moved {distance}")));
    }
    defects.into_iter().collect()
}
