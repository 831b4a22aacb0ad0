//! Seams that the file leaves open and every slicer closes. The other checks see them closed.

use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome, Totals, chains,
};
use crate::shape::Shape;

pub const CHECK: Check = Check {
    group: Group::Topology,
    kinds: &[Kind::OpenByIndex, Kind::HairlineCracks],
    settings: &[],
    run,
};

fn run(&CheckContext { model, .. }: &CheckContext, _: &mut Totals) -> Outcome {
    Outcome::found([
        Finding::gather(model, Kind::OpenByIndex, model.per_shape(unjoined).iter()),
        Finding::gather(
            model,
            Kind::HairlineCracks,
            model.per_shape(hairlines).iter(),
        ),
    ])
}

fn unjoined(shape: &Shape) -> MeshDefects {
    let whole =
        |_| MeshDefect::of_bounds(shape.bounds(), shape.as_stored().edges().boundary().count());
    shape
        .seams
        .iter()
        .filter(|seams| seams.was_unjoined)
        .map(whole)
        .collect()
}

fn hairlines(shape: &Shape) -> MeshDefects {
    let cracks = shape
        .seams
        .iter()
        .flat_map(|seams| chains(&shape.mesh, seams.hairlines.clone()));
    cracks
        .map(|crack| MeshDefect::of_edges(&shape.mesh, &crack))
        .collect()
}
