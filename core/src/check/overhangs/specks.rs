//! Loose shells too small to print.

use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefects, Outcome, PrintLimit, Setting, Totals,
    shell_defects,
};
use crate::mesh::ShellId;
use crate::model::Model;

pub const CHECK: Check = Check {
    group: Group::Overhangs,
    kinds: &[Kind::StrayShells],
    settings: &[Setting::Limit(PrintLimit::MIN_WALL)],
    run,
};

fn run(context: &CheckContext, _: &mut Totals) -> Outcome {
    let CheckContext { model, printer, .. } = *context;
    let found = model.once_per(
        |_, placement| placement.scale_class,
        |index| specks(model, index, printer.min_wall_mm),
    );
    Outcome::found([Finding::gather(model, Kind::StrayShells, found.iter())])
}

/// Finds the shells that are narrower than a wall in every direction, in a mesh that also has
/// larger ones. A cavity is no speck.
fn specks(model: &Model, index: usize, min_wall_mm: f64) -> MeshDefects {
    let shape = model.shape(index);
    let shells = &shape.shells().list;
    let transform = &model.placements[index].transform;
    let mut specks = Vec::new();
    let mut has_larger_shell = false;
    let mut triangles_in_scraps = 0;
    for (id, shell) in ShellId::all(shells.len()).zip(shells) {
        let is_tiny = shell.bounds.transformed(transform).size().max_element() < min_wall_mm;
        if !is_tiny {
            has_larger_shell = true;
            continue;
        }
        if !shell.faces_inward() {
            specks.push(id);
        }
        if !shell.closed {
            triangles_in_scraps += shell.triangles as usize;
        }
    }
    // Scraps are tiny open shells. Those of a surface that has mostly come apart are already reported as holes.
    let has_come_apart = 2 * triangles_in_scraps > shape.mesh.triangles.len();
    if has_come_apart || !has_larger_shell {
        specks.clear();
    }
    shell_defects(shape, &specks)
}
