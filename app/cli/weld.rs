//! `meshloupe weld`.

use super::terminal::{self, BAD, BOLD, GOOD, WEAK, styled};
use super::{Blame, Failure, Status, args, json};
use meshloupe_core::weld::{Step, Sweep};
use meshloupe_core::{Progress, Weld, amount, read_file};

pub fn run(args: &args::Sweep) -> Result<Status, Failure> {
    let (file, progress) = (&args.file, Progress::default());
    let sweep =
        Sweep::new(&read_file(file, &progress).blame(file)?.into(), args.reading.options(), &progress)
            .blame(file)?;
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
        &row(["tolerance", "vertices", "open edges", "non-manifold", "collapsed", "shells", "largest shift"]
            .map(String::from)),
    )];
    // Tolerances that give the same mesh are shown by their smallest.
    for same in sweep.steps.chunk_by(|a, b| {
        Step { tolerance_mm: b.tolerance_mm, ..*a } == *b && Some(b.tolerance_mm) != recommended
    }) {
        let step = same[0];
        let [a, b, c, d, e] = [
            step.vertices,
            step.boundary_edges,
            step.non_manifold_edges,
            step.collapsed_triangles,
            step.shells,
        ]
        .map(amount::count);
        let remark = match step {
            _ if Some(step.tolerance_mm) == recommended => styled(GOOD, "  recommended"),
            Step { fused_solids: 1.., .. } => styled(BAD, "  fuses solids"),
            Step { harm: 1.., .. } => styled(BAD, "  does harm"),
            _ => String::new(),
        };
        lines.push(
            row([
                Weld::from_mm(step.tolerance_mm).to_string(),
                a,
                b,
                c,
                d,
                e,
                amount::length(step.max_shift_mm),
            ]) + &remark,
        );
    }
    terminal::print(&format!("{}\n\n{}\n", lines.join("\n"), styled(BOLD, &sweep.advice.to_string())));
    Ok(Status::Fine)
}
