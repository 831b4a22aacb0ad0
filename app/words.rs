//! Wording that the window, the terminal and the HTML report share.

use crate::printers::Printer;
use meshloupe_core::check::{Finding, Group, Kind, Place, Totals};
use meshloupe_core::{Model, Report, amount};
use std::path::Path;

/// Text from a file, with nothing in it that a terminal would obey or that would reorder a line.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
    };
    text.replace(['\n', '\r', '\t'], " ").replace(is_unsafe, "\u{fffd}")
}

pub fn file_name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

/// An error's message as a sentence.
pub fn sentence(message: &str) -> String {
    let mut letters = message.chars();
    let first: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
    printable(&format!("{first}{}{}", letters.as_str(), if message.ends_with('.') { "" } else { "." }))
}

/// `Won't print: 2 holes`.
pub fn headline(report: &Report) -> String {
    let groups: Vec<_> = report.groups.iter().map(|group| group.name()).collect();
    match report.reason() {
        reason if reason.is_empty() && groups.len() < Group::ALL.len() => {
            format!("Passes: {}", groups.join(", "))
        }
        reason if reason.is_empty() => report.verdict().in_words().into(),
        reason => format!("{}: {reason}", report.verdict().in_words()),
    }
}

/// `2 holes, 14 boundary edges`.
pub fn amounts(finding: &Finding, totals: &Totals) -> String {
    let about = finding.kind.about();
    let places = amount::counted(finding.place_count, about.place);
    match (finding.kind, totals.walls, totals.overhangs) {
        (Kind::ThinWalls, Some(walls), _) => format!("{places}, {}", amount::area(walls.thin_area_mm2)),
        (Kind::Overhangs, _, Some(overhangs)) => {
            format!("{places}, {}", amount::area(overhangs.overhang_area_mm2))
        }
        _ if finding.count == finding.place_count => places,
        _ => format!("{places}, {}", amount::counted(finding.count, about.element)),
    }
}

pub fn describe(place: &Place, printer: &Printer) -> String {
    match place.spot.thickness_mm {
        Some(..0.005) => format!("under 0.01 mm, over {}", amount::area(place.area_mm2)),
        Some(thickness) => format!(
            "{}{}, over {}",
            amount::length(thickness),
            printer.in_nozzle_widths(thickness),
            amount::area(place.area_mm2)
        ),
        None => printable(&place.describe()),
    }
}

/// The place's object, where the model has more than one.
pub fn object_of(place: &Place, model: &Model) -> Option<String> {
    (model.placements.len() > 1 || model.parts_are_sets())
        .then(|| printable(&model.name_at(place.placement, place.spot.triangle)))
}

/// `40 × 20 × 12.5 mm · 48,212 triangles · 12 cm³`.
pub fn measures(totals: &Totals) -> String {
    let volume = totals.volume_mm3.map(|volume| format!(" · {}", amount::volume(volume))).unwrap_or_default();
    format!(
        "{} · {} · {}{volume}",
        amount::size(totals.bbox_mm.size()),
        amount::counted(totals.triangles, "triangle"),
        amount::area(totals.area_mm2)
    )
}

pub fn time_of_day() -> String {
    jiff::ZonedDateTime::now().strftime("%H:%M:%S").to_string()
}

/// `48212` as `48k`, for a narrow column.
pub fn compact(count: usize) -> String {
    match count {
        ..1_000 => count.to_string(),
        1_000..1_000_000 => format!("{}k", amount::significant(count as f64 / 1e3, 2)),
        _ => format!("{}M", amount::significant(count as f64 / 1e6, 2)),
    }
}
