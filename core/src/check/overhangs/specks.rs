//! Loose shells too small to print.

use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefects, Outcome, PrintLimit, Setting, Totals,
    shell_defects,
};
use crate::mesh::Shell;
use crate::model::Model;

pub const CHECK: Check = Check {
    group: Group::Overhangs,
    kinds: &[Kind::StrayShells],
    settings: &[Setting::Limit(PrintLimit::MIN_WALL)],
    run,
};

fn run(&CheckContext { model, printer, .. }: &CheckContext, _: &mut Totals) -> Outcome {
    let found = model.once_per(
        |_, placement| placement.scale_class,
        |index| specks(model, index, printer.min_wall_mm),
    );
    Outcome::found([Finding::gather(model, Kind::StrayShells, found.iter())])
}

/// Shells no wider than a wall in any direction, beside others that are. Cavities are not specks,
/// and neither are the scraps of a surface that has mostly come apart, which are holes already.
fn specks(model: &Model, index: usize, min_wall_mm: f64) -> MeshDefects {
    let shape = model.shape(index);
    let shells = &shape.shells().list;
    let is_tiny = |shell: &Shell| {
        shell
            .bounds
            .transformed(&model.placements[index].transform)
            .size()
            .max_element()
            < min_wall_mm
    };
    let tiny = (0..)
        .zip(shells)
        .filter(|(_, shell)| is_tiny(shell) && !shell.faces_inward())
        .map(|(shell, _)| shell);
    let loose: usize = shells
        .iter()
        .filter(|shell| !shell.closed && is_tiny(shell))
        .map(|shell| shell.triangles as usize)
        .sum();
    let is_cracked_to_bits = 2 * loose > shape.mesh.triangles.len();
    shell_defects(
        shape,
        &if is_cracked_to_bits || shells.iter().all(is_tiny) {
            Vec::new()
        } else {
            tiny.collect()
        },
    )
}
