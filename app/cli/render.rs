//! `meshloupe render`.

use super::args::RenderArgs;
use super::{Failure, Status, WithFile, json};
use crate::gpu::{Cut, ViewAngle};
use crate::report::ReportImages;
use crate::theme;
use crate::view::{OffscreenRenderer, PNG_ONLY, SurfaceMap, encode_png};
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::export::Destination;

pub fn run(args: &RenderArgs) -> Result<Status, Failure> {
    let (file, [width, height]) = (&args.file, args.size);
    let checked = args
        .options
        .0
        .setup(file)
        .and_then(|setup| setup.pipeline.run_on_file(file, &Progress::default()))
        .with_file(file)?;
    let palette = if args.light {
        &theme::LIGHT
    } else {
        &theme::DARK
    };
    let cut = args.section.map(|plane| Cut {
        plane,
        keeps_high_side: false,
    });
    let images = ReportImages::new(&checked, palette, f64::from(width) / f64::from(height))
        .with_file(file)?;
    let contents = match (args.layer, args.shade) {
        (Some(height_mm), _) => images.layer(args.view.unwrap_or(ViewAngle::Above), height_mm),
        (None, SurfaceMap::Overhang) => {
            images.overview(args.view.unwrap_or(ViewAngle::Below), args.shade, cut)
        }
        (None, _) => images.overview(args.view.unwrap_or(ViewAngle::Iso), args.shade, cut),
    };
    let contents = contents.with_file(file)?;
    // Labels keep their usual size in all but a thumbnail, and grow with a large picture.
    let scale = match height.min(width) {
        ..400 => 0.5,
        side => (side as f32 / 800.0).clamp(1.0, 8.0),
    };
    let picture = OffscreenRenderer::new()
        .and_then(|mut offscreen| offscreen.picture(&contents, args.size, scale));
    let bytes = picture.and_then(encode_png).with_file(file)?;
    let destination = Destination {
        path: &args.output,
        sources: checked.model.scene().sources(),
        replace: PNG_ONLY,
    };
    destination.save(&bytes).with_file(&args.output)?;
    if args.json {
        json::print(
            file,
            serde_json::json!({ "written": [args.output.to_string_lossy()], "verdict": checked.report.verdict() }),
        );
    }
    Ok(Status::Fine)
}
