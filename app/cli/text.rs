//! A report for reading in a terminal.

use super::terminal::{BAD, BOLD, GOOD, WARN, WEAK, styled};
use crate::printers::Printer;
use crate::words;
use meshloupe_core::check::{Place, Severity};
use meshloupe_core::{Model, Report, amount};
use std::path::Path;

pub const LISTED_PLACES: usize = 5;

pub fn headline(report: &Report) -> String {
    styled([GOOD, WARN, BAD][report.verdict() as usize], &words::headline(report))
}

pub fn place(place: &Place, model: &Model, printer: &Printer) -> String {
    let object = words::object_of(place, model).map(|object| format!(" in {object}")).unwrap_or_default();
    format!(
        "{} {}",
        words::describe(place, printer),
        styled(WEAK, &format!("at ({}){object}", place.coordinates()))
    )
}

pub fn report(file: &Path, model: &Model, report: &Report, printer: &Printer) -> String {
    let mut lines = vec![
        format!("{}  {}", styled(BOLD, &file.to_string_lossy()), headline(report)),
        format!(
            "  {}",
            styled(WEAK, &format!("{} · {}", model.scene.format.name(), words::measures(&report.totals)))
        ),
    ];
    for finding in &report.findings {
        let about = finding.kind.about();
        let (style, word) = [(WEAK, "info"), (WARN, "warn"), (BAD, "fail")][finding.severity as usize];
        lines.push(format!(
            "  {}  {}: {}",
            styled(style, word),
            styled(BOLD, about.title),
            words::amounts(finding, &report.totals)
        ));
        if finding.severity > Severity::Info {
            lines.extend([about.meaning, about.remedy].map(|text| format!("        {}", styled(WEAK, text))));
            lines.extend(
                (1..)
                    .zip(&finding.places)
                    .take(LISTED_PLACES)
                    .map(|(number, listed)| format!("        {number}. {}", place(listed, model, printer))),
            );
            let more = finding.place_count.saturating_sub(LISTED_PLACES);
            lines.extend((more > 0).then(|| format!("        and {} more", amount::count(more))));
        }
    }
    lines.extend(
        model
            .scene
            .notes
            .iter()
            .map(|note| format!("  {}  {}", styled(WEAK, "note"), words::printable(&note.message))),
    );
    lines.join("\n") + "\n"
}
