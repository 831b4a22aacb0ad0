//! Where a weld changed something.

use crate::check::{Finding, Kind, Marks, Place, Spot, Spots, chains};
use crate::compare::PlaceChanges;
use crate::{Model, Report, Shape, amount};
use rustc_hash::FxHashSet;

pub struct Effects {
    /// Edges that were open and no longer are, where they were.
    pub closed_seams: Vec<Place>,
    /// Each with a line to where it went.
    pub moved_vertices: Vec<Place>,
    /// Places of the welded model.
    pub new_defects: Vec<Place>,
}

impl Effects {
    /// Both are the same scene: `before` with its default weld.
    pub fn new((before, before_report): (&Model, &Report), (after, after_report): (&Model, &Report)) -> Self {
        let found = after.once_per(
            |_, placement| placement.shape,
            |index| {
                let stored = before.scene.bodies[before.scene.instances[index].body].mesh.positions.len();
                spots(
                    before.shape(index),
                    after.shape(index),
                    stored,
                    before.placements[index].transform.matrix3,
                )
            },
        );
        let places = |kind, which: usize| {
            Finding::gather(before, kind, found.iter().map(|(index, spots)| (index, &spots[which])))
                .map_or(Vec::new(), |finding| finding.places)
        };
        let mut new_defects = PlaceChanges::between(before_report, after_report).new;
        // What is left of a crack has another outline than the crack had, and is no new hole.
        new_defects.retain(|place| {
            place.kind != Kind::BoundaryEdges
                || after_report.totals.boundary_edges > before_report.totals.boundary_edges
        });
        Self {
            closed_seams: places(Kind::ClosedSeams, 0),
            moved_vertices: places(Kind::MovedVertices, 1),
            new_defects,
        }
    }
}

fn spots(before: &Shape, after: &Shape, stored_vertices: usize, scale: glam::DMat3) -> [Spots; 2] {
    let mut went_to = vec![None; before.mesh.positions.len()];
    for vertex in 0..stored_vertices as u32 {
        if let Some(was) = before.vertex_from_file(vertex) {
            went_to[was as usize] = after.vertex_from_file(vertex);
        }
    }
    let unordered = |[a, b]: [Option<u32>; 2]| [a.min(b), a.max(b)];
    let still_open: FxHashSet<_> =
        after.edges().boundary().map(|corner| unordered(after.mesh.edge(corner).map(Some))).collect();
    let is_closed = |&corner: &u32| {
        !still_open.contains(&unordered(before.mesh.edge(corner).map(|vertex| went_to[vertex as usize])))
    };
    let seams = chains(&before.mesh, before.edges().boundary().filter(is_closed).collect());
    let moves =
        before.mesh.positions.iter().zip(&went_to).filter_map(|(&from, to)| {
            Some([from, after.mesh.position((*to)?)]).filter(|[from, to]| from != to)
        });
    let moved = |[from, to]: [glam::DVec3; 2]| {
        let marks = Marks { segments: vec![[from, to]], points: vec![from], ..Marks::default() };
        Spot::new(&before.mesh, marks, 1, [])
            .with_detail(format!("moved {}", amount::length((scale * (to - from)).length())))
    };
    [
        seams.iter().map(|seam| Spot::of_edges(&before.mesh, seam)).collect(),
        moves.take(crate::limits::LISTED_PLACES).map(moved).collect(),
    ]
}
