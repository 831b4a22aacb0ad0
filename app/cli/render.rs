//! `meshloupe render`.

use super::args::Render;
use super::{Blame, Failure, Status, json, load, save_regenerable};
use crate::portrait::Portrait;
use crate::render::Cut;
use crate::theme;
use crate::viewport::{Still, png};
use meshloupe_core::{Progress, Report};

pub fn run(args: &Render) -> Result<Status, Failure> {
    let (file, [width, height], printer) = (&args.file, args.size, args.checks.printer());
    let model = load(file, args.reading.options())?;
    let report =
        Report::of(&model, args.checks.groups(), &printer.criteria(), &Progress::default()).blame(file)?;
    let palette = if args.light { &theme::LIGHT } else { &theme::DARK };
    let portrait = Portrait::new(&model, &report, &printer, palette, f64::from(width) / f64::from(height))
        .blame(file)?;
    let stage = portrait
        .overview(args.view, args.shade, args.section.map(|plane| Cut { plane, keeps_high_side: false }))
        .blame(file)?;
    let scale = (height.min(width) as f32 / 800.0).clamp(0.5, 8.0).max(if height.min(width) >= 400 {
        1.0
    } else {
        0.0
    });
    let picture = Still::new()
        .and_then(|mut still| still.picture(&stage, args.size, scale))
        .and_then(png)
        .blame(file)?;
    save_regenerable(&args.output, &picture, b"\x89PNG", "a PNG image")?;
    if args.json {
        json::print(
            file,
            serde_json::json!({ "written": [args.output.to_string_lossy()], "verdict": report.verdict() }),
        );
    }
    Ok(Status::Fine)
}
