//! Where a weld changed something.

use super::PlaceChanges;
use crate::base::{limits, readable};
use crate::check::{
    Checked, DefectGeometry, Finding, Kind, MeshDefect, MeshDefects, Place, chains,
};
use crate::model::Model;
use crate::scene::Geometry;
use rustc_hash::FxHashSet;

/// What a weld did, as places.
pub struct WeldEffects {
    /// Edges that were open and no longer are, where they were.
    pub closed_seams: Vec<Place>,
    /// Each with a line to where it went.
    pub moved_vertices: Vec<Place>,
    /// Places of the welded model.
    pub new_defects: Vec<Place>,
}

impl WeldEffects {
    /// Both are the same scene: `before` with its default weld.
    pub fn new(before: &Checked, after: &Checked) -> Self {
        let (before_report, after_report) = (&before.report, &after.report);
        let (before, after) = (&*before.model, &*after.model);
        let found = after.once_per(
            |_, placement| placement.shape,
            |index| changes(before, after, index),
        );
        let places = |kind, which: fn(&WeldChanges) -> &MeshDefects| {
            Finding::gather(before, kind, found.each(which))
                .map_or(Vec::new(), |finding| finding.places)
        };
        let mut new_defects = PlaceChanges::between(before_report, after_report).new;
        // What is left of a crack has another outline than the crack had, and is no new hole.
        new_defects.retain(|place| {
            place.kind != Kind::BoundaryEdges
                || after_report.totals.boundary_edges > before_report.totals.boundary_edges
        });
        Self {
            closed_seams: places(Kind::ClosedSeams, |changes| &changes.seams),
            moved_vertices: places(Kind::MovedVertices, |changes| &changes.moves),
            new_defects,
        }
    }
}

struct WeldChanges {
    seams: MeshDefects,
    moves: MeshDefects,
}

fn changes(old: &Model, new: &Model, index: usize) -> WeldChanges {
    let scale = old.placements[index].transform.matrix3;
    let (before, after) = (old.shape(index).as_stored(), new.shape(index).as_stored());
    let mut went_to = vec![None; before.mesh.positions.len()];
    let file_vertices = |geometry: &Geometry| {
        geometry
            .provenance
            .vertices_now(geometry.mesh.positions.len())
            .collect::<Vec<_>>()
    };
    for (was, now) in file_vertices(old.geometry(index))
        .into_iter()
        .zip(file_vertices(new.geometry(index)))
    {
        if let Some(was) = was {
            went_to[was as usize] = now;
        }
    }
    let unordered = |[a, b]: [Option<u32>; 2]| [a.min(b), a.max(b)];
    let still_open: FxHashSet<_> = after
        .edges()
        .boundary()
        .map(|corner| unordered(after.mesh.edge(corner).map(Some)))
        .collect();
    let is_closed = |&corner: &u32| {
        !still_open.contains(&unordered(
            before
                .mesh
                .edge(corner)
                .map(|vertex| went_to[vertex as usize]),
        ))
    };
    let seams = chains(
        &before.mesh,
        before.edges().boundary().filter(is_closed).collect(),
    );
    let moves = before
        .mesh
        .positions
        .iter()
        .zip(&went_to)
        .filter_map(|(&from, to)| {
            Some([from, after.mesh.position((*to)?)]).filter(|[from, to]| from != to)
        });
    let moved = |[from, to]: [glam::DVec3; 2]| {
        let geometry = DefectGeometry {
            segments: vec![[from, to]],
            points: vec![from],
            ..DefectGeometry::default()
        };
        MeshDefect::new(&before.mesh, geometry, 1, []).with_detail(format!(
            "moved {}",
            readable::length((scale * (to - from)).length())
        ))
    };
    WeldChanges {
        seams: seams
            .iter()
            .map(|seam| MeshDefect::of_edges(&before.mesh, seam))
            .collect(),
        moves: moves.take(limits::LISTED_PLACES).map(moved).collect(),
    }
}
