//! Wording that the window, the terminal and the HTML report share.

use meshloupe_core::base::readable;
use meshloupe_core::check::{Finding, Judgement, Kind, Place, Printer, Report, Severity, Totals};
use meshloupe_core::export::Loss;
use meshloupe_core::measure::Gap;
use meshloupe_core::model::Model;
use meshloupe_core::scene::{RepairLog, WhyLeft};
use std::path::Path;

/// Returns text from a file with nothing in it that a terminal would obey or that would reorder a line.
pub fn printable(text: &str) -> String {
    text.replace(['\n', '\r', '\t'], " ")
        .replace(is_unsafe, "\u{fffd}")
}

fn is_unsafe(character: char) -> bool {
    let sets_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let breaks_line = matches!(character, '\u{2028}' | '\u{2029}');
    let is_invalid_in_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    character.is_control() || sets_direction || breaks_line || is_invalid_in_xml
}

pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    printable(&name.to_string_lossy())
}

/// Turns an error's message into a sentence.
pub fn sentence(message: &str) -> String {
    let mut letters = message.chars();
    let mut sentence = String::new();
    if let Some(first) = letters.next() {
        sentence.extend(first.to_uppercase());
    }
    sentence.push_str(letters.as_str());
    if !message.ends_with('.') {
        sentence.push('.');
    }
    printable(&sentence)
}

/// Returns the verdict with its reason, as in `Needs repair: 2 holes; needs supports`.
pub fn headline(report: &Report) -> String {
    with_reason(&report.judgement())
}

pub fn with_reason(judgement: &Judgement) -> String {
    let Judgement {
        headline, reason, ..
    } = judgement;
    let mut text = headline.clone();
    if !reason.is_empty() {
        text += &format!(": {reason}");
    }
    if omits_supports(judgement) {
        text += "; needs supports";
    }
    text
}

/// Returns whether supports are needed, and the headline does not say so.
pub fn omits_supports(judgement: &Judgement) -> bool {
    judgement.supports == Some(true) && !judgement.headline.contains("supports")
}

/// Describes a printer, as in `Prusa MK3, 250 × 210 × 210 mm, 0.4 mm nozzle`.
pub fn printer(printer: &Printer) -> String {
    let mut phrases = vec![printable(&printer.name)];
    phrases.extend(printer.build_volume_mm.map(readable::size));
    phrases.push(process(printer));
    phrases.join(", ")
}

/// Says what a printer prints with: `0.4 mm nozzle` or `resin`.
pub fn process(printer: &Printer) -> String {
    match printer.nozzle_mm {
        Some(mm) => format!("{} nozzle", readable::length(mm)),
        None => "resin".into(),
    }
}

/// Names the `meshloupe.toml` that applied, if one did, as in `set by parts/meshloupe.toml`.
pub fn config_file(report: &Report) -> Option<String> {
    let path = Path::new(report.settings.as_ref()?.config_file.as_ref()?);
    let working_folder = dunce::canonicalize(".").unwrap_or_default();
    let path = path.strip_prefix(working_folder).unwrap_or(path);
    Some(format!("set by {}", printable(&path.to_string_lossy())))
}

/// Returns a phrase for each group that could not run, such as `fit not checked: no build volume is set`.
pub fn skipped(report: &Report) -> impl Iterator<Item = String> {
    report
        .skipped
        .iter()
        .map(|(group, reason)| format!("{} not checked: {reason}", group.name()))
}

/// Says whether what a format loses changes the print.
pub fn effect_on_print(losses: &[Loss]) -> &'static str {
    if losses.iter().any(Loss::changes_the_print) {
        "The print may change."
    } else {
        "The print stays the same."
    }
}

/// Says how much there is of a finding, as in `2 holes, 14 boundary edges`.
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

/// Returns the name of the part that the place is in, if the model has more than one.
pub fn object_of(place: &Place, model: &Model) -> Option<String> {
    (model.placements().len() > 1 || model.parts_are_sets()).then(|| printable(&place.part_name))
}

/// Gives a model's measures, as in `40 × 20 × 12.5 mm · 48,212 triangles · 31 cm² · 8 cm³`.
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

/// Returns `2 bodies · smallest gap 0.3 mm`, if the bodies were counted.
pub fn bodies(report: &Report, gap: Option<Gap>) -> Option<String> {
    let count = readable::counted(report.body_count()?, "body");
    Some(match gap {
        Some(gap) => format!(
            "{count} · smallest gap {} mm",
            readable::drawn(gap.width_mm())
        ),
        None => count,
    })
}

/// Sums up the print, as in `9.4 g of PLA · 7.6 cm³ of filament · 240 layers of 0.2 mm`.
pub fn layers(report: &Report) -> Option<String> {
    let count = readable::counted(report.totals.layers?.layers, "layer");
    let material = material_used(report)?;
    Some(format!("{material} · {count} of {}", layer_height(report)))
}

/// Says what the print takes, without supports: `9.4 g of PLA · 7.6 cm³ of filament`. Resin is printed solid, so it
/// has the whole volume.
pub fn material_used(report: &Report) -> Option<String> {
    let totals = report.totals.layers?;
    let name = material_name(report);
    Some(match totals.filament_g.zip(totals.filament_cm3) {
        Some((filament_g, filament_cm3)) => {
            let volume = readable::significant(filament_cm3, 3);
            format!("{} of {name} · {volume} cm³ of filament", grams(filament_g))
        }
        None => {
            let volume = readable::volume(totals.printed_volume_mm3);
            format!(
                "{volume} printed · {} of solid {name}",
                grams(totals.mass_g)
            )
        }
    })
}

pub fn material_name(report: &Report) -> String {
    printable(&report.material_name())
}

pub fn grams(grams: f64) -> String {
    format!("{} g", readable::significant(grams, 3))
}

/// Gives the height of the layers above the first: `0.2 mm`, or `0.08 to 0.28 mm` if they differ.
pub fn layer_height(report: &Report) -> String {
    let Some(range) = report.sliced().and_then(|sliced| sliced.thicknesses_mm()) else {
        return readable::length(report.printer().layer_mm());
    };
    let [thinnest, thickest] = [range.start(), range.end()].map(|&mm| readable::significant(mm, 3));
    if thinnest == thickest {
        format!("{thinnest} mm")
    } else {
        format!("{thinnest} to {thickest} mm")
    }
}

/// Says how far a repair moved the surface and, where that is known, how the volume changed.
pub fn repair_measures(log: &RepairLog, before: &Totals, after: &Totals) -> Vec<String> {
    let moved = if log.max_deviation_mm == 0.0 {
        "no surface moved".into()
    } else if log.max_deviation_mm < 0.001 {
        "surface moved under 0.001 mm".into()
    } else {
        format!(
            "surface moved up to {}",
            readable::length(log.max_deviation_mm)
        )
    };
    let mut phrases = vec![moved];
    phrases.extend(volume_change(before, after));
    phrases
}

/// Compares two volumes only if they were measured in the same way. Otherwise it gives just the new one.
fn volume_change(before: &Totals, after: &Totals) -> Option<String> {
    let both = |measure: fn(&Totals) -> Option<f64>| measure(before).zip(measure(after));
    if let Some((old, new)) = both(exact_volume).or(both(volume_of_layers)) {
        return Some(format!(
            "volume {} → {}",
            readable::volume(old),
            readable::volume(new)
        ));
    }
    let new = exact_volume(after).or(volume_of_layers(after))?;
    Some(format!("volume {}", readable::volume(new)))
}

/// Returns the mesh's volume if it is one clean shell. Otherwise that volume may count an overlap twice.
fn exact_volume(totals: &Totals) -> Option<f64> {
    let is_clean = totals.shells == 1
        && totals.inverted_shells == 0
        && totals.self_intersecting_triangles == Some(0);
    totals.volume_mm3.filter(|_| is_clean)
}

/// Returns the layers' volume if the mesh is closed. The layers of an open mesh are only a guess.
fn volume_of_layers(totals: &Totals) -> Option<f64> {
    totals
        .layers
        .filter(|_| totals.closed)
        .map(|layers| layers.printed_volume_mm3)
}

/// Says why a repair left holes or sheets open, and where it had to guess, in a line for each reason.
/// `solid_step` is how the reader asks for a solid.
pub fn repair_doubts(log: &RepairLog, solid_step: &str) -> Vec<String> {
    let mut holes = log.left_open.clone();
    holes.sort_by_key(|hole| hole.why);
    let mut lines = Vec::new();
    for alike in holes.chunk_by(|a, b| a.why == b.why) {
        let first = alike[0];
        let count = readable::counted(alike.len(), "hole");
        let at = readable::point(first.bounds.centre(), first.bounds.diagonal());
        let why = first.why.clause();
        let remedy = if first.why == WhyLeft::TooMuchMissing {
            format!(
                "If that is the edge of a sheet, \"{solid_step}\" gives it a wall. If not, export the part again, or close it in your modeller."
            )
        } else {
            "Export the part again, or close it in your modeller.".to_owned()
        };
        lines.push(format!(
            "{count} left open, starting at ({at}): {why}. {remedy}"
        ));
    }
    let mut guesses = log.guessed.clone();
    guesses.sort_by_key(|guess| guess.why);
    for alike in guesses.chunk_by(|a, b| a.why == b.why) {
        let first = alike[0];
        let count = readable::counted(alike.len(), "place");
        let at = readable::point(first.bounds.centre(), first.bounds.diagonal());
        let why = first.why.clause();
        lines.push(format!(
            "{count} closed by a guess, starting at ({at}): {why}. Look at it before you print."
        ));
    }
    lines.extend(sheets(log, solid_step));
    lines
}

/// Says what to do about the open sheets that a repair left, if it left any.
fn sheets(log: &RepairLog, solid_step: &str) -> Option<String> {
    let first = log.sheets.first()?;
    let count = readable::counted(log.sheets.len(), "open sheet");
    let at = readable::point(first.centre(), first.diagonal());
    Some(format!(
        "{count} left, starting at ({at}). A sheet has no inside: \"{solid_step}\" gives it a wall."
    ))
}

pub fn time_of_day() -> String {
    jiff::ZonedDateTime::now().strftime("%H:%M:%S").to_string()
}

/// Shortens a count for a narrow column, so that `48212` becomes `48k`.
pub fn compact(count: usize) -> String {
    match count {
        ..1_000 => count.to_string(),
        // Anything larger would be rounded up to "1,000k".
        1_000..999_500 => format!("{}k", readable::significant(count as f64 / 1e3, 2)),
        _ => format!("{}M", readable::significant(count as f64 / 1e6, 2)),
    }
}
