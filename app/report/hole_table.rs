//! The table of holes, as HTML.

use meshloupe_core::base::readable;
use meshloupe_core::measure::{Hole, HoleRow, hole_table};

/// Returns the table in a section that folds, or nothing if there is no hole. Its words come from no file.
pub(super) fn section(holes: &[Hole]) -> String {
    if holes.is_empty() {
        return String::new();
    }
    let rows: String = hole_table(holes).iter().map(row).collect();
    format!(
        "<details open><summary><b>Hole table</b> <span class=\"weak\">{}, in mm</span></summary>\
         <table><tr><th>Holes<th>Fits<th>Details<th>The first is at{rows}</table></details>",
        readable::counted(holes.len(), "hole")
    )
}

fn row(row: &HoleRow) -> String {
    let at = readable::point(row.holes[0].mouth(), 1.0);
    format!(
        "<tr><td><b>{}</b><td>{}<td>{}<td class=\"weak\">{at}",
        row.title(),
        row.fits().unwrap_or_default(),
        row.details()
    )
}
