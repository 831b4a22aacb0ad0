//! `meshloupe weld`.

use super::terminal::{BAD, BOLD, GOOD, WEAK, styled};
use super::{Failure, Status, WithFile, args, json, terminal};
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::compare::{WeldStep, WeldSweep};
use meshloupe_core::edit::Weld;

pub fn run(args: &args::WeldArgs) -> Result<Status, Failure> {
    let (file, progress) = (&args.file, Progress::default());
    let setup = args.options.0.setup(file).with_file(file)?;
    let (weld, boundary_only) = setup.weld();
    let asked_mm = if let Weld::Within(mm) = weld {
        Some(mm)
    } else {
        None
    };
    let untouched = setup.pipeline.recipe.with_mesh_edits([]);
    let sweep = setup
        .pipeline
        .opener
        .open(file, &progress)
        .and_then(|scene| untouched.model(scene.into(), &progress))
        .and_then(|model| WeldSweep::new(&model, boundary_only, asked_mm, &progress))
        .with_file(file)?;
    let recommended = sweep.advice.tolerance_mm();
    if args.json {
        json::print(
            file,
            serde_json::json!({ "steps": sweep.steps, "recommended_mm": recommended, "safe_mm": sweep.safe_mm, "advice": sweep.advice.to_string() }),
        );
        return Ok(Status::Fine);
    }
    let row = |cells: [String; 7]| cells.map(|cell| format!("{cell:>14}")).concat();
    let mut lines = vec![styled(
        WEAK,
        &row([
            "tolerance",
            "vertices",
            "open edges",
            "non-manifold",
            "collapsed",
            "shells",
            "largest shift",
        ]
        .map(String::from)),
    )];
    // Tolerances that give the same mesh are shown by their smallest.
    for same in sweep.steps.chunk_by(|a, b| {
        WeldStep {
            tolerance_mm: b.tolerance_mm,
            ..*a
        } == *b
            && ![recommended, asked_mm].contains(&Some(b.tolerance_mm))
    }) {
        let step = same[0];
        let [a, b, c, d, e] = [
            step.vertices,
            step.boundary_edges,
            step.non_manifold_edges,
            step.collapsed_triangles,
            step.shells,
        ]
        .map(readable::count);
        let remark = match step {
            _ if Some(step.tolerance_mm) == recommended => styled(GOOD, "  recommended"),
            WeldStep {
                fused_solids: 1.., ..
            } => styled(BAD, "  fuses solids"),
            WeldStep { harm: 1.., .. } => styled(BAD, "  does harm"),
            _ => String::new(),
        } + if Some(step.tolerance_mm) == asked_mm {
            "  as asked"
        } else {
            ""
        };
        lines.push(
            row([
                Weld::from_mm(step.tolerance_mm).to_string(),
                a,
                b,
                c,
                d,
                e,
                readable::length(step.max_shift_mm),
            ]) + &remark,
        );
    }
    terminal::print(&format!(
        "{}\n\n{}\n",
        lines.join("\n"),
        styled(BOLD, &sweep.advice.to_string())
    ));
    Ok(Status::Fine)
}
