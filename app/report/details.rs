//! The HTML that describes one file: its measures, its pictures and its findings.

use super::ReportImages;
use super::figures::{ASPECT, Figure, Figures};
use super::html::{escaped, style_class};
use crate::gpu::ViewAngle;
use crate::support::wording;
use crate::theme;
use crate::view::SurfaceMap;
use meshloupe_core::base::readable;
use meshloupe_core::check::{
    Checked, Finding, Group, Kind, ObjectVerdict, Place, Printer, Report, Severity,
};
use meshloupe_core::compare::Comparison;
use meshloupe_core::model::Model;

/// A finding gets close-ups of this many places, or of fewer on a page of several files.
const CLOSE_UPS: usize = 3;
const COMPACT_CLOSE_UPS: usize = 2;
/// A table lists this many places, and counts the others.
const MAX_LISTED_PLACES: usize = 10;

/// Describes a checked file.
pub(super) fn of_file(checked: &Checked, figures: &mut Figures) -> String {
    let report = &checked.report;
    let images = ReportImages::new(checked, &theme::LIGHT, ASPECT).ok();
    let mut html = summary(checked);
    if let Some(images) = &images
        && let Ok(overview) = images.overview(ViewAngle::Iso, SurfaceMap::Plain, None)
    {
        html += &figures.image(&overview, Figure::WHOLE, "The whole model");
    }
    for (rank, finding) in report.findings.iter().enumerate() {
        // On a page of several files, only the worst finding of each gets pictures.
        let has_pictures = !figures.is_compact || (rank == 0 && finding.is_prominent());
        let pictures = match &images {
            Some(images) if has_pictures => finding_pictures(finding, images, figures),
            _ => String::new(),
        };
        html += &finding_section(checked, finding, &pictures);
    }
    for note in &report.notes {
        html += &format!("<p class=\"weak\">Note: {}</p>", escaped(note));
    }
    html
}

/// Describes what changed between two versions of a file.
pub(super) fn of_comparison(
    [old, new]: [&Checked; 2],
    comparison: &Comparison,
    figures: &mut Figures,
) -> String {
    let [was, now] = [old, new].map(|side| verdict_and_measures(&side.report));
    let mut html = format!(
        "<table><tr><td class=\"weak\">Was<td>{was}<tr><td class=\"weak\">Now<td>{now}</table>"
    );
    if let Ok(images) = ReportImages::new(new, &theme::LIGHT, ASPECT)
        && let Ok(changes) = images.changes(comparison)
    {
        html += &figures.image(&changes, Figure::WHOLE, "What changed");
    }
    html += &places_by_kind("New", &comparison.places.new, &new.model);
    html += &places_by_kind("Fixed", &comparison.places.fixed, &old.model);
    html
}

fn verdict_and_measures(report: &Report) -> String {
    let measures = wording::measures(&report.totals);
    escaped(&format!("{} · {measures}", wording::headline(report)))
}

/// Gives the file's format and measures, what was checked, and each object's verdict.
fn summary(Checked { model, report }: &Checked) -> String {
    let mut html = format!(
        "<p class=\"weak\">{} · {}<br>{}</p>",
        model.scene().format_name(),
        wording::measures(&report.totals),
        escaped(&what_was_checked(report))
    );
    if let Some(layers) = wording::layers(report) {
        html += &format!("<p class=\"weak\">{}</p>", escaped(&layers));
    }
    if !report.objects.is_empty() {
        let rows: String = report.objects.iter().map(object_row).collect();
        html += &format!("<table>{rows}</table>");
    }
    html
}

/// Names the printer, the groups that ran with their limits, and those that did not run.
fn what_was_checked(report: &Report) -> String {
    let printer = report.printer();
    let ran: Vec<_> = report
        .groups
        .iter()
        .map(|&group| group_with_limit(group, &printer))
        .collect();
    let mut remarks = Vec::new();
    for group in Group::ALL {
        if !report.groups.contains(group) && !report.skipped.contains_key(group) {
            remarks.push(format!("{} not checked", group.name()));
        }
    }
    remarks.extend(wording::skipped(report));
    if let Some(config) = wording::config_file(report) {
        remarks.push(config);
    }
    let mut text = format!(
        "{}. Checked: {}.",
        wording::printer(&printer),
        ran.join(", ")
    );
    for remark in remarks {
        text += &format!(" {}", wording::sentence(&remark));
    }
    text
}

fn group_with_limit(group: Group, printer: &Printer) -> String {
    match group {
        Group::Walls => format!("walls under {}", readable::length(printer.min_wall_mm)),
        Group::Overhangs => format!(
            "overhangs past {}°",
            readable::significant(printer.overhang_degrees, 3)
        ),
        _ => group.name().into(),
    }
}

fn object_row(object: &ObjectVerdict) -> String {
    let name = escaped(&object.name);
    let plate = escaped(object.plate.as_deref().unwrap_or(""));
    let verdict = escaped(&wording::with_reason(&object.judgement));
    let class = style_class(object.judgement.verdict);
    format!("<tr><td>{name}<td>{plate}<td class=\"{class}\">{verdict}")
}

/// Returns a section that folds, and that starts open unless the finding only informs.
fn finding_section(checked: &Checked, finding: &Finding, pictures: &str) -> String {
    let about = finding.kind.about();
    let open = if finding.severity > Severity::Info {
        " open"
    } else {
        ""
    };
    let [r, g, b, _] = theme::kind_color(finding.kind).to_array();
    let amounts = wording::amounts(finding, &checked.report.totals);
    let table = place_table(&finding.places, finding.place_count, &checked.model);
    format!(
        "<details{open}><summary><i style=\"background:#{r:02x}{g:02x}{b:02x}\"></i>\
         <b>{}</b> <span class=\"weak\">{amounts}</span></summary>\
         <p>{} <span class=\"weak\">{}</span></p>\
         <div class=\"places\">{pictures}</div>{table}</details>",
        about.title, about.meaning, about.remedy
    )
}

/// Returns close-ups of a finding's first places, and the layer that the very first is in.
fn finding_pictures(finding: &Finding, images: &ReportImages, figures: &mut Figures) -> String {
    let mut html = String::new();
    let is_problem = finding.severity > Severity::Info;
    if is_problem && figures.can_draw() {
        let count = if figures.is_compact {
            COMPACT_CLOSE_UPS
        } else {
            CLOSE_UPS
        };
        for close_up in images.close_ups(finding, count) {
            let title = close_up.focus.as_ref().map_or("", |focus| &focus.title);
            html += &figures.image(&close_up, Figure::CLOSE_UP, title);
        }
    }
    if (is_problem || finding.kind == Kind::Unsupported)
        && let Some(place) = finding.places.first()
        && let Some(layer) = images.layer_of(place)
    {
        html += &figures.image(&layer, Figure::LAYER, "Its layer");
    }
    html
}

/// Returns a heading and a table for each run of places of one kind.
fn places_by_kind(prefix: &str, places: &[Place], model: &Model) -> String {
    let mut html = String::new();
    for same in places.chunk_by(|a, b| a.kind == b.kind) {
        let title = same[0].kind.about().title;
        html += &format!("<p><b>{prefix}: {title}</b></p>");
        html += &place_table(same, same.len(), model);
    }
    html
}

/// Lists the first of `places`. There are `count` in all, which may be more than were kept.
fn place_table(places: &[Place], count: usize, model: &Model) -> String {
    let mut html = String::from("<table>");
    for (number, place) in (1..=MAX_LISTED_PLACES).zip(places) {
        let description = escaped(&wording::describe(place));
        let position = place.coordinates();
        let object = escaped(&wording::object_of(place, model).unwrap_or_default());
        html += &format!("<tr><td>{number}<td>{description}<td>at {position} mm<td>{object}");
    }
    html += "</table>";
    if count > MAX_LISTED_PLACES {
        let more = readable::count(count - MAX_LISTED_PLACES);
        html += &format!("<p class=\"weak\">And {more} more.</p>");
    }
    html
}
