//! `meshloupe render`.

use super::args::RenderArgs;
use super::{Failure, Status, WithFile, json};
use crate::gpu::{Cut, ViewAngle};
use crate::report::ReportImages;
use crate::theme;
use crate::view::{OffscreenRenderer, PNG_ONLY, SurfaceMap, ViewContents, encode_png};
use meshloupe_core::base::{Progress, Result};
use meshloupe_core::check::Checked;
use meshloupe_core::export::Destination;

/// A picture whose shorter side is below this is a thumbnail, and its labels are half their usual size.
const THUMBNAIL_SIDE_PX: u32 = 400;
/// Labels grow with a picture whose shorter side is above this, which is that of the default size.
const USUAL_SIDE_PX: f32 = 800.0;
/// Labels grow to at most this many times their usual size.
const MAX_LABEL_SCALE: f32 = 8.0;

pub fn run(args: &RenderArgs) -> Result<Status, Failure> {
    let file = &args.file;
    let pipeline = args.options.project.setup(file).with_file(file)?.pipeline;
    let checked = pipeline
        .run_on_file(file, &Progress::default())
        .with_file(file)?;
    let contents = contents(args, &checked).with_file(file)?;
    let bytes = draw_png(&contents, args.size).with_file(file)?;
    let destination = Destination {
        path: &args.output,
        sources: checked.model.scene().sources(),
        replace: PNG_ONLY,
    };
    destination.save(&bytes).with_file(&args.output)?;
    if args.json {
        let body = serde_json::json!({
            "written": [args.output.to_string_lossy()],
            "verdict": checked.report.verdict(),
        });
        json::print(file, body);
    }
    Ok(Status::Fine)
}

/// Returns what the picture shows.
fn contents(args: &RenderArgs, checked: &Checked) -> Result<ViewContents> {
    let palette = if args.light {
        &theme::LIGHT
    } else {
        &theme::DARK
    };
    let [width, height] = args.size;
    let images = ReportImages::new(checked, palette, f64::from(width) / f64::from(height))?;
    if let Some(height_mm) = args.layer {
        return images.layer(args.view.unwrap_or(ViewAngle::Above), height_mm);
    }
    let default_view = match args.shade {
        SurfaceMap::Overhang => ViewAngle::Below,
        _ => ViewAngle::Iso,
    };
    // The side given here is a placeholder: `overview` cuts away whichever is nearer the eye.
    let cut = args.section.map(|plane| Cut {
        plane,
        keeps_high_side: false,
    });
    images.overview(args.view.unwrap_or(default_view), args.shade, cut)
}

fn draw_png(contents: &ViewContents, size: [u32; 2]) -> Result<Vec<u8>, String> {
    let picture = OffscreenRenderer::new()?.picture(contents, size, label_scale(size))?;
    encode_png(picture)
}

fn label_scale([width, height]: [u32; 2]) -> f32 {
    let side = width.min(height);
    if side < THUMBNAIL_SIDE_PX {
        return 0.5;
    }
    (side as f32 / USUAL_SIDE_PX).clamp(1.0, MAX_LABEL_SCALE)
}
