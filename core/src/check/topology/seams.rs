//! Seams that the file leaves open and every slicer closes. The other checks see them closed.

use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, MeshDefects, Outcome, Totals,
    chain_defects,
};
use crate::shape::Shape;

pub const CHECK: Check = Check {
    group: Group::Topology,
    kinds: &[Kind::OpenByIndex, Kind::HairlineCracks],
    settings: &[],
    run,
};

fn run(context: &CheckContext, _: &mut Totals) -> Outcome {
    let model = context.model;
    let unjoined = model.per_shape(unjoined_mesh);
    let cracks = model.per_shape(hairline_cracks);
    Outcome::found([
        Finding::gather(model, Kind::OpenByIndex, unjoined.iter()),
        Finding::gather(model, Kind::HairlineCracks, cracks.iter()),
    ])
}

/// Makes one defect of the whole mesh, if some of its triangles meet without sharing their vertices.
fn unjoined_mesh(shape: &Shape) -> MeshDefects {
    let was_unjoined = shape.seams.as_ref().is_some_and(|seams| seams.was_unjoined);
    if !was_unjoined {
        return MeshDefects::default();
    }
    let open_edges = shape.as_stored().edges().boundary().count();
    MeshDefects::from_iter([MeshDefect::of_bounds(shape.bounds(), open_edges)])
}

fn hairline_cracks(shape: &Shape) -> MeshDefects {
    let Some(seams) = &shape.seams else {
        return MeshDefects::default();
    };
    chain_defects(&shape.mesh, seams.hairlines.clone())
}
