//! Wording that the window, the terminal and the HTML report share.

use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::check::{
    Finding, Judgement, Kind, Place, PrintMaterial, Printer, Report, Severity, Totals,
};
use meshloupe_core::edit::Recipe;
use meshloupe_core::model::Model;
use meshloupe_core::orient::Orientation;
use meshloupe_core::scene::RepairLog;
use std::path::Path;

/// Text from a file, with nothing in it that a terminal would obey or that would reorder a line.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(['\n', '\r', '\t'], " ")
        .replace(is_unsafe, "\u{fffd}")
}

pub fn file_name(path: &Path) -> String {
    printable(
        &path
            .file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy(),
    )
}

/// An error's message as a sentence.
pub fn sentence(message: &str) -> String {
    let mut letters = message.chars();
    let first: String = letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .collect();
    printable(&format!(
        "{first}{}{}",
        letters.as_str(),
        if message.ends_with('.') { "" } else { "." }
    ))
}

/// `Needs repair: 2 holes`.
pub fn headline(report: &Report) -> String {
    with_reason(&report.judgement())
}

pub fn with_reason(
    Judgement {
        headline, reason, ..
    }: &Judgement,
) -> String {
    if reason.is_empty() {
        headline.clone()
    } else {
        format!("{headline}: {reason}")
    }
}

/// `Prusa MK3, 250 × 210 × 210 mm, 0.4 mm nozzle`.
pub fn printer(printer: &Printer) -> String {
    let process = printer.nozzle_mm.map_or("resin".into(), |mm| {
        format!("{} nozzle", readable::length(mm))
    });
    let parts = [
        Some(printable(&printer.name)),
        printer.build_volume_mm.map(readable::size),
        Some(process),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// `set by parts/meshloupe.toml`, if one applied.
pub fn config_file(report: &Report) -> Option<String> {
    let path = Path::new(report.settings.as_ref()?.config_file.as_ref()?);
    let here = dunce::canonicalize(Path::new(".")).unwrap_or_default();
    Some(format!(
        "set by {}",
        printable(&path.strip_prefix(here).unwrap_or(path).to_string_lossy())
    ))
}

/// A phrase for each group that could not run: `fit not checked: no build volume is set`.
pub fn skipped(report: &Report) -> impl Iterator<Item = String> {
    report
        .skipped
        .iter()
        .map(|(group, reason)| format!("{} not checked: {reason}", group.name()))
}

/// `weld at 0.01 mm; fix winding`, or nothing.
pub fn mesh_edits(recipe: &Recipe) -> String {
    recipe
        .mesh_edits()
        .map(|edit| edit.to_string())
        .collect::<Vec<_>>()
        .join("; ")
}

/// `2 holes, 14 boundary edges`.
pub fn amounts(finding: &Finding, totals: &Totals) -> String {
    let about = finding.kind.about();
    let places = readable::counted(finding.place_count, about.place);
    match (finding.kind, totals.walls, totals.overhangs) {
        (Kind::ThinWalls, Some(walls), _) if finding.severity == Severity::Info => {
            format!("{places}, {}", readable::area(walls.thin_area_mm2))
        }
        (Kind::Overhangs, _, Some(overhangs)) => {
            format!("{places}, {}", readable::area(overhangs.overhang_area_mm2))
        }
        _ if finding.count == finding.place_count => places,
        _ => format!(
            "{places}, {}",
            readable::counted(finding.count, about.element)
        ),
    }
}

pub fn describe(place: &Place) -> String {
    printable(&place.describe())
}

/// The place's object, where the model has more than one.
pub fn object_of(place: &Place, model: &Model) -> Option<String> {
    (model.placements().len() > 1 || model.parts_are_sets()).then(|| printable(&place.object))
}

/// `40 × 20 × 12.5 mm · 48,212 triangles · 12 cm³`.
pub fn measures(totals: &Totals) -> String {
    let volume = totals
        .volume_mm3
        .map(|volume| format!(" · {}", readable::volume(volume)))
        .unwrap_or_default();
    format!(
        "{} · {} · {}{volume}",
        readable::size(totals.bbox_mm.size()),
        readable::counted(totals.triangles, "triangle"),
        readable::area(totals.area_mm2)
    )
}

/// `240 layers of 0.2 mm · 15.5 cm³ printed · 19.3 g in solid PLA`.
pub fn layers(report: &Report) -> Option<String> {
    let (totals, printer) = (report.totals.layers?, report.printer());
    Some(format!(
        "{} of {} · {} printed · {} g in solid {}",
        readable::counted(totals.layers, "layer"),
        readable::length(printer.layer_mm()),
        readable::volume(totals.printed_volume_mm3),
        readable::significant(totals.mass_g, 3),
        PrintMaterial::default().for_printer(&printer).name
    ))
}

/// How far the surface moved and, where that is known, how the volume changed.
pub fn repair_measures(log: &RepairLog, before: &Totals, after: &Totals) -> Vec<String> {
    let moved = if log.max_deviation_mm == 0.0 {
        "no surface moved".into()
    } else {
        format!(
            "surface moved up to {}",
            readable::length(log.max_deviation_mm)
        )
    };
    let both = |measure: fn(&Totals) -> Option<f64>| measure(before).zip(measure(after));
    let volume = match both(exact_volume).or(both(volume_of_layers)) {
        Some((old, new)) => Some(format!(
            "volume {} → {}",
            readable::volume(old),
            readable::volume(new)
        )),
        None => exact_volume(after)
            .or(volume_of_layers(after))
            .map(|new| format!("volume {}", readable::volume(new))),
    };
    [moved].into_iter().chain(volume).collect()
}

/// The mesh's own volume counts an overlap twice, so it is that of the material only for one clean shell.
fn exact_volume(totals: &Totals) -> Option<f64> {
    let is_clean = totals.shells == 1
        && totals.inverted_shells == 0
        && totals.self_intersecting_triangles == Some(0);
    totals.volume_mm3.filter(|_| is_clean)
}

/// The layers of an open mesh are only a guess.
fn volume_of_layers(totals: &Totals) -> Option<f64> {
    totals
        .layers
        .filter(|_| totals.closed)
        .map(|layers| layers.printed_volume_mm3)
}

pub fn sheets(log: &RepairLog) -> Option<String> {
    let first = log.sheets.first()?;
    let (count, at) = (
        readable::counted(log.sheets.len(), "open sheet"),
        readable::point(first.centre(), first.diagonal()),
    );
    Some(format!(
        "{count} left, as at ({at}). A sheet has no inside: give it a thickness in your modeller."
    ))
}

/// `On its left side`.
pub fn pose_name(pose: &Orientation) -> String {
    let sides = [
        (DVec3::NEG_Z, "As it stands"),
        (DVec3::Z, "Upside down"),
        (DVec3::NEG_X, "On its left side"),
        (DVec3::X, "On its right side"),
        (DVec3::NEG_Y, "On its front"),
        (DVec3::Y, "On its back"),
    ];
    let side = sides
        .iter()
        .find(|(down, _)| down.abs_diff_eq(pose.down, 1e-3));
    side.map_or_else(
        || {
            format!(
                "Tipped by {:.0}°",
                pose.down.angle_between(DVec3::NEG_Z).to_degrees()
            )
        },
        |(_, name)| (*name).into(),
    )
}

/// Its supports, its contact with the bed and its height.
pub fn pose_facts(pose: &Orientation) -> [String; 3] {
    [
        if pose.supports {
            format!(
                "Supports under {}",
                readable::area(pose.unsupported_area_mm2)
            )
        } else {
            "No supports".into()
        },
        format!("{} on the bed", readable::area(pose.bed_contact_mm2)),
        format!("{} tall", readable::length(pose.height_mm)),
    ]
}

pub fn time_of_day() -> String {
    jiff::ZonedDateTime::now().strftime("%H:%M:%S").to_string()
}

/// `48212` as `48k`, for a narrow column.
pub fn compact(count: usize) -> String {
    match count {
        ..1_000 => count.to_string(),
        1_000..1_000_000 => format!("{}k", readable::significant(count as f64 / 1e3, 2)),
        _ => format!("{}M", readable::significant(count as f64 / 1e6, 2)),
    }
}
