//! Seams that the file leaves open and every slicer closes. The other checks see them closed.

use super::{Check, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome, Subject, Totals, chains};
use crate::model::Shape;

pub(super) const CHECK: Check =
    Check { group: Group::Topology, kinds: &[Kind::OpenByIndex, Kind::HairlineCracks], settings: &[], run };

fn run(&Subject { model, .. }: &Subject, _: &mut Totals) -> Outcome {
    Outcome::found([
        Finding::gather(model, Kind::OpenByIndex, model.per_shape(unjoined).iter()),
        Finding::gather(model, Kind::HairlineCracks, model.per_shape(hairlines).iter()),
    ])
}

fn unjoined(shape: &Shape) -> MeshDefects {
    let whole = |_| MeshDefect::of_bounds(shape.bounds(), shape.as_stored().edges().boundary().count());
    shape.seams.iter().filter(|seams| seams.was_unjoined).map(whole).collect()
}

fn hairlines(shape: &Shape) -> MeshDefects {
    let cracks = shape.seams.iter().flat_map(|seams| chains(&shape.mesh, seams.hairlines.clone()));
    cracks.map(|crack| MeshDefect::of_edges(&shape.mesh, &crack)).collect()
}
