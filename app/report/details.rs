//! The HTML that describes one file: its measures, its pictures and its findings.

use super::figures::{ASPECT, Figure, Figures};
use super::html::{escaped, style_class};
use super::plates::{PlateReport, by_plate, is_of_whole_file};
use super::{ReportImages, hole_table};
use crate::gpu::ViewAngle;
use crate::support::{Supports, wording};
use crate::theme;
use crate::view::SurfaceMap;
use meshloupe_core::base::{Progress, readable};
use meshloupe_core::check::{
    Checked, Finding, Group, Kind, ObjectVerdict, Place, Printer, Report, Verdict,
};
use meshloupe_core::compare::Comparison;
use meshloupe_core::measure::Gap;
use meshloupe_core::model::Model;
use std::cmp::Reverse;

/// A finding gets close-ups of this many places, or of fewer if it only informs or the page has several files.
const CLOSE_UPS: usize = 3;
const FEW_CLOSE_UPS: usize = 2;
/// A table lists this many places, and counts the others.
const MAX_LISTED_PLACES: usize = 10;

/// Describes a checked file: its picture, its measures, its findings and its holes. A project goes by plate.
pub(super) fn of_file(checked: &Checked, figures: &mut Figures) -> String {
    let images = ReportImages::new(checked, &theme::LIGHT, ASPECT).ok();
    let progress = Progress::default();
    let plates = by_plate(checked);
    let mut html = overview(images.as_ref(), figures);
    html += &summary(checked, checked.smallest_gap(&progress).unwrap_or_default());
    if plates.is_empty() {
        html += &findings(checked, images.as_ref(), figures);
    } else {
        for finding in checked
            .report
            .findings
            .iter()
            .filter(|finding| is_of_whole_file(finding.kind))
        {
            html += &finding_section(checked, finding, "");
        }
    }
    for (rank, plate) in plates.into_iter().enumerate() {
        // On a page of several files, only the worst plate of each gets pictures.
        let images = images.as_ref().filter(|_| !figures.is_compact || rank == 0);
        html += &plate_section(plate, images, figures);
    }
    html += &hole_table::section(checked.holes(&progress).unwrap_or_default());
    for note in &checked.report.notes {
        html += &format!("<p class=\"weak\">Note: {}</p>", escaped(note));
    }
    html + &format!(
        "<p class=\"weak method\">{}</p>",
        escaped(&what_was_checked(&checked.report))
    )
}

fn overview(images: Option<&ReportImages>, figures: &mut Figures) -> String {
    match images.map(|images| images.overview(ViewAngle::Iso, SurfaceMap::Plain, None)) {
        Some(Ok(overview)) => {
            figures.image(&overview, Figure::WHOLE, "The parts, with their findings")
        }
        _ => String::new(),
    }
}

fn plate_section(
    PlateReport {
        name,
        checked,
        others,
    }: PlateReport,
    images: Option<&ReportImages>,
    figures: &mut Figures,
) -> String {
    let report = &checked.report;
    // The picture of the whole file is enough for a plate that has nothing to show.
    let has_problem = report.findings.iter().any(|finding| finding.is_prominent());
    let images = images
        .filter(|_| has_problem || report.verdict() != Verdict::Pass)
        .map(|images| images.narrowed(report, others));
    format!(
        "<section><h3>{} <span class=\"{}\">{}</span></h3>{}{}</section>",
        escaped(&name),
        style_class(report.verdict()),
        escaped(&wording::headline(report)),
        overview(images.as_ref(), figures),
        findings(&checked, images.as_ref(), figures),
    )
}

/// Lists the objects and then the findings, each with the worst first.
fn findings(checked: &Checked, images: Option<&ReportImages>, figures: &mut Figures) -> String {
    let report = &checked.report;
    let mut html = object_table(report);
    let (problems, others): (Vec<_>, Vec<_>) = (report.findings.iter())
        .filter(|finding| !Supports::covers(finding))
        .partition(|finding| finding.is_prominent());
    for (rank, problem) in problems.into_iter().enumerate() {
        // On a page of several files, only the worst finding of each gets pictures.
        let images = images.filter(|_| !figures.is_compact || rank == 0);
        let pictures = images.map(|images| finding_pictures(problem, images, figures));
        html += &finding_section(checked, problem, &pictures.unwrap_or_default());
    }
    html += &supports_section(checked, images.filter(|_| !figures.is_compact), figures);
    for finding in others {
        html += &finding_section(checked, finding, "");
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

/// Gives the size and the bodies, what the print takes, and the mesh's measures.
fn summary(Checked { model, report }: &Checked, gap: Option<Gap>) -> String {
    let totals = &report.totals;
    let mut part = vec![readable::size(totals.bbox_mm.size())];
    part.extend(wording::bodies(report, gap));
    let mut mesh = vec![
        model.scene().format_name().to_owned(),
        readable::counted(totals.triangles, "triangle"),
        readable::area(totals.area_mm2),
    ];
    mesh.extend(totals.volume_mm3.map(readable::volume));
    let print = wording::layers(report).map(|layers| escaped(&layers) + "<br>");
    format!(
        "<p><b>{}</b><br>{}<span class=\"weak\">{}</span></p>",
        part.join(" · "),
        print.unwrap_or_default(),
        mesh.join(" · ")
    )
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

fn object_table(report: &Report) -> String {
    if report.objects.is_empty() {
        return String::new();
    }
    let mut objects: Vec<_> = report.objects.iter().collect();
    objects.sort_by_key(|object| Reverse((object.judgement.verdict, object.judgement.supports)));
    let rows: String = objects.into_iter().map(object_row).collect();
    format!("<table>{rows}</table>")
}

fn object_row(object: &ObjectVerdict) -> String {
    let name = escaped(&object.name);
    let verdict = escaped(&wording::with_reason(&object.judgement));
    let class = style_class(object.judgement.verdict);
    format!("<tr><td>{name}<td class=\"{class}\">{verdict}")
}

/// Returns a section that folds, under a swatch in the colour of `kind`.
fn section(kind: Kind, [title, amounts]: [&str; 2], is_open: bool, body: &str) -> String {
    let open = if is_open { " open" } else { "" };
    let [r, g, b, _] = theme::kind_color(kind).to_array();
    format!(
        "<details{open}><summary><i style=\"background:#{r:02x}{g:02x}{b:02x}\"></i>\
         <b>{title}</b> <span class=\"weak\">{amounts}</span></summary>{body}</details>"
    )
}

/// Returns a finding's section, which starts open if it is a problem or has pictures.
fn finding_section(checked: &Checked, finding: &Finding, pictures: &str) -> String {
    let about = finding.kind.about();
    // The section for supports gives the one remedy for all its findings.
    let remedy = if Supports::covers(finding) {
        ""
    } else {
        about.remedy
    };
    let table = place_table(&finding.places, finding.place_count, &checked.model);
    let body = format!(
        "<p>{} <span class=\"weak\">{remedy}</span></p><div class=\"places\">{pictures}</div>{table}",
        about.meaning
    );
    let amounts = wording::amounts(finding, &checked.report.totals);
    let is_open = finding.is_prominent() || !pictures.is_empty();
    section(finding.kind, [about.title, &amounts], is_open, &body)
}

/// Returns the one section that says whether supports are needed, with the findings that bear on that inside it.
fn supports_section(
    checked: &Checked,
    images: Option<&ReportImages>,
    figures: &mut Figures,
) -> String {
    let supports = Supports::of(&checked.report);
    if supports.findings().next().is_none() {
        return String::new();
    }
    let mut body = format!("<p>{}</p>", supports.advice());
    for finding in supports.findings() {
        let images = images.filter(|_| finding.kind == Kind::Unsupported);
        let pictures = images.map(|images| finding_pictures(finding, images, figures));
        body += &finding_section(checked, finding, &pictures.unwrap_or_default());
    }
    let heading = [Supports::TITLE, &supports.answer()];
    section(
        Kind::Unsupported,
        heading,
        supports.areas().is_some(),
        &body,
    )
}

/// Returns close-ups of a finding's first places, and the layer that the very first is in.
fn finding_pictures(finding: &Finding, images: &ReportImages, figures: &mut Figures) -> String {
    let mut html = String::new();
    if figures.can_draw() {
        let count = if figures.is_compact || !finding.is_prominent() {
            FEW_CLOSE_UPS
        } else {
            CLOSE_UPS
        };
        for close_up in images.close_ups(finding, count) {
            let title = close_up.focus.as_ref().map_or("", |focus| &focus.title);
            html += &figures.image(&close_up, Figure::CLOSE_UP, title);
        }
    }
    if let Some(place) = finding.places.first()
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
