//! `meshloupe weld`.

use super::args::WeldArgs;
use super::terminal::{BAD, BOLD, GOOD, WEAK, styled};
use super::{Failure, Status, WithFile, json, terminal};
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::compare::{WeldStep, WeldSweep};
use meshloupe_core::edit::Weld;
use meshloupe_core::project::Pipeline;
use std::path::Path;

const HEADINGS: [&str; 7] = [
    "tolerance",
    "vertices",
    "open edges",
    "non-manifold",
    "collapsed",
    "shells",
    "largest shift",
];
/// Each column is this many characters wide, which is one more than the longest heading.
const COLUMN_WIDTH: usize = 14;

pub fn run(args: &WeldArgs) -> Result<Status, Failure> {
    let file = &args.file;
    let setup = args.options.project.setup(file).with_file(file)?;
    let (weld, boundary_only) = setup.weld();
    let asked_mm = match weld {
        Weld::Within(mm) => Some(mm),
        _ => None,
    };
    let sweep = sweep(file, &setup.pipeline, boundary_only, asked_mm).with_file(file)?;
    if args.json {
        let body = serde_json::json!({
            "steps": sweep.steps,
            "recommended_mm": sweep.advice.tolerance_mm(),
            "safe_mm": sweep.safe_mm,
            "advice": sweep.advice.to_string(),
        });
        json::print(file, body);
    } else {
        let advice = styled(BOLD, &sweep.advice.to_string());
        terminal::print(&format!("{}\n\n{advice}\n", table(&sweep, asked_mm)));
    }
    Ok(Status::Fine)
}

/// Tries every tolerance on the file's mesh as it is before any weld.
fn sweep(
    file: &Path,
    pipeline: &Pipeline,
    boundary_only: bool,
    asked_mm: Option<f64>,
) -> Result<WeldSweep> {
    let progress = Progress::default();
    let scene = pipeline.opener.open(file, &progress)?;
    let untouched = pipeline
        .recipe
        .with_mesh_edits([])
        .model(scene.into(), &progress)?;
    WeldSweep::new(&untouched, boundary_only, asked_mm, &progress)
}

/// Returns the sweep as a table. Consecutive tolerances with the same results share the row of the smallest.
/// The recommended tolerance and the one that was asked for always start a row.
fn table(sweep: &WeldSweep, asked_mm: Option<f64>) -> String {
    let recommended_mm = sweep.advice.tolerance_mm();
    let starts_row =
        |step: &WeldStep| [recommended_mm, asked_mm].contains(&Some(step.tolerance_mm));
    let runs = sweep
        .steps
        .chunk_by(|before, step| give_same_mesh(before, step) && !starts_row(step));
    let mut lines = vec![styled(WEAK, &row(HEADINGS.map(String::from)))];
    for run in runs {
        let step = &run[0];
        let mut line = row(cells(step)) + &remark(step, recommended_mm);
        if Some(step.tolerance_mm) == asked_mm {
            line += "  as asked";
        }
        lines.push(line);
    }
    lines.join("\n")
}

/// Returns whether two steps differ in nothing but their tolerance.
fn give_same_mesh(first: &WeldStep, second: &WeldStep) -> bool {
    let with_second_tolerance = WeldStep {
        tolerance_mm: second.tolerance_mm,
        ..*first
    };
    with_second_tolerance == *second
}

fn cells(step: &WeldStep) -> [String; HEADINGS.len()] {
    [
        Weld::from_mm(step.tolerance_mm).to_string(),
        readable::count(step.vertices),
        readable::count(step.boundary_edges),
        readable::count(step.non_manifold_edges),
        readable::count(step.collapsed_triangles),
        readable::count(step.shells),
        readable::length(step.max_shift_mm),
    ]
}

fn row(cells: [String; HEADINGS.len()]) -> String {
    cells.map(|cell| format!("{cell:>COLUMN_WIDTH$}")).concat()
}

fn remark(step: &WeldStep, recommended_mm: Option<f64>) -> String {
    if Some(step.tolerance_mm) == recommended_mm {
        styled(GOOD, "  recommended")
    } else if step.fused_solids > 0 {
        styled(BAD, "  fuses solids")
    } else if step.harm > 0 {
        styled(BAD, "  does harm")
    } else {
        String::new()
    }
}
