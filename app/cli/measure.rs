//! `meshloupe measure`.

use super::args::MeasureArgs;
use super::terminal::{BOLD, WEAK, styled};
use super::{Failure, Status, WithFile, json, terminal};
use crate::support::wording;
use meshloupe_core::base::{Progress, readable};
use meshloupe_core::check::{Checked, Group, Report};
use meshloupe_core::measure::{Gap, Hole, HoleRow, hole_table};
use meshloupe_core::project::Pipeline;
use serde_json::{Value, json};
use std::path::Path;

/// The text gives the places of this many holes of each row.
const LISTED_HOLES: usize = 8;

pub fn run(args: &MeasureArgs) -> Result<Status, Failure> {
    let file = &args.file;
    let pipeline = Pipeline {
        groups: vec![Group::Topology, Group::Layers],
        ..args.options.project.setup(file).with_file(file)?.pipeline
    };
    let progress = Progress::default();
    let checked = pipeline.run_on_file(file, &progress).with_file(file)?;
    let (holes, gap) = rayon::join(
        || checked.holes(&progress),
        || checked.smallest_gap(&progress),
    );
    let (holes, gap) = (holes.with_file(file)?, gap.with_file(file)?);
    if args.json {
        json::print(file, keys(&checked, gap, holes));
    } else {
        terminal::print(&text(file, &checked.report, gap, holes));
    }
    Ok(Status::Fine)
}

fn keys(Checked { model, report }: &Checked, gap: Option<Gap>, holes: &[Hole]) -> Value {
    let of_hole = |hole: &Hole| {
        let mut keys = json!(hole);
        keys["fits"] = hole.fits().into();
        keys["object"] = model.object_name(hole.placement()).into();
        keys
    };
    json!({
        "size_mm": report.totals.bbox_mm.size(),
        "bbox_mm": report.totals.bbox_mm,
        "bodies": report.body_count(),
        "smallest_gap_mm": gap.map(|gap| gap.width_mm()),
        "smallest_gap_span_mm": gap.map(|gap| gap.span),
        "holes": holes.iter().map(of_hole).collect::<Value>(),
        "skipped": report.skipped,
        "notes": report.notes,
    })
}

fn text(file: &Path, report: &Report, gap: Option<Gap>, holes: &[Hole]) -> String {
    let size = readable::size(report.totals.bbox_mm.size());
    let mut lines = vec![format!("{}  {size}", styled(BOLD, &file.to_string_lossy()))];
    if let Some(mut bodies) = wording::bodies(report, gap) {
        if let Some(gap) = gap {
            bodies += &styled(
                WEAK,
                &format!(" at ({})", readable::point(gap.centre(), 1.0)),
            );
        }
        lines.push(format!("  {bodies}"));
    }
    lines.extend(wording::skipped(report).map(|why| format!("  Bodies not counted; {why}")));
    if holes.is_empty() {
        lines.push("  No drawn holes".into());
    }
    lines.extend(hole_table(holes).iter().flat_map(lines_of));
    for note in &report.notes {
        lines.push(format!(
            "  {}  {}",
            styled(WEAK, "note"),
            wording::printable(note)
        ));
    }
    lines.join("\n") + "\n"
}

/// Returns a line that describes a row's holes, and one that says where their mouths are.
fn lines_of(row: &HoleRow) -> [String; 2] {
    let mut phrases = vec![styled(BOLD, &row.title())];
    phrases.extend(row.fits());
    phrases.extend(Some(row.details()).filter(|details| !details.is_empty()));
    let mouths = row.holes.iter().take(LISTED_HOLES);
    let mut places: Vec<String> = mouths
        .map(|hole| format!("({})", readable::point(hole.mouth(), 1.0)))
        .collect();
    if row.holes.len() > LISTED_HOLES {
        places.push(format!(
            "and {} more",
            readable::count(row.holes.len() - LISTED_HOLES)
        ));
    }
    [
        format!("  {}", phrases.join(", ")),
        format!(
            "      {}",
            styled(WEAK, &format!("at {}", places.join(" ")))
        ),
    ]
}
