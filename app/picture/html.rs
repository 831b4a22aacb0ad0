//! The report as one self-contained web page.

use super::{OffscreenRenderer, ReportImages, SurfaceMap, ViewContents, encode_png, theme};
use crate::render::ViewAngle;
use crate::support::wording;
use base64::Engine;
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::{Checked, Finding, Group, Kind, ObjectVerdict, Report, Severity, Verdict};
use meshloupe_core::export::Replace;
use meshloupe_core::model::Model;
use std::fmt::Write;
use std::path::Path;

/// How a page of ours begins, so that only those are replaced unasked.
const OPENING: &str = "<!doctype html><!-- Meshloupe report -->";
const CLOSE_UPS_PER_FINDING: usize = 3;
const LISTED_PLACES: usize = 10;
const ASPECT: f64 = 1.6;

fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&wording::printable(text)).into_owned()
}

pub struct HtmlReport {
    /// Without a graphics driver the page has no pictures.
    offscreen: Result<OffscreenRenderer, String>,
    contents: Vec<String>,
    articles: String,
}

impl HtmlReport {
    /// A report may replace an earlier one unasked, and nothing else.
    pub const OWN_KIND_ONLY: Replace =
        Replace::SameKind { opening: OPENING.as_bytes(), name: "a Meshloupe report" };

    pub fn start() -> Self {
        Self { offscreen: OffscreenRenderer::new(), contents: Vec::new(), articles: String::new() }
    }

    pub fn add(&mut self, file: &Path, checked: Result<&Checked, &str>) {
        let (id, name) = (self.contents.len() + 1, escaped(&file.to_string_lossy()));
        let (class, headline) = match checked {
            Ok(Checked { report, .. }) => {
                (style_class(report.verdict()), escaped(&wording::headline(report)))
            }
            Err(error) => ("fail", format!("Unreadable. {}", escaped(&wording::sentence(error)))),
        };
        self.contents
            .push(format!("<tr><td><a href=\"#part{id}\">{name}</a><td class=\"{class}\">{headline}"));
        let details = checked.ok().and_then(|checked| self.details(checked).ok()).unwrap_or_default();
        self.articles += &format!(
            "<article id=\"part{id}\"><h2>{name}</h2><p class=\"verdict {class}\">{headline}</p>{details}</article>\n"
        );
    }

    fn picture(&mut self, contents: &ViewContents, width: u32, scale: f32, description: &str) -> String {
        let size = [width, (f64::from(width) / ASPECT) as u32];
        match self
            .offscreen
            .as_mut()
            .map_err(|error| error.clone())
            .and_then(|offscreen| offscreen.picture(contents, size, scale))
            .and_then(encode_png)
        {
            Ok(bytes) => format!(
                "<img alt=\"{}\" src=\"data:image/png;base64,{}\">",
                escaped(description),
                base64::engine::general_purpose::STANDARD.encode(bytes)
            ),
            Err(error) => format!("<p class=\"weak\">No picture: {}</p>", escaped(&error)),
        }
    }

    fn details(&mut self, checked: &Checked) -> Result<String, std::fmt::Error> {
        let Checked { model, report } = checked;
        let images = ReportImages::new(checked, &theme::LIGHT, ASPECT).ok();
        let mut out = format!(
            "<p class=\"weak\">{} · {}<br>{}</p>",
            model.scene().format_name(),
            wording::measures(&report.totals),
            escaped(&what_was_checked(report))
        );
        if let Some(layers) = wording::layers(report) {
            write!(out, "<p class=\"weak\">{}</p>", escaped(&layers))?;
        }
        if !report.objects.is_empty() {
            write!(out, "<table>{}</table>", report.objects.iter().map(object_row).collect::<String>())?;
        }
        if let Some(overview) =
            images.as_ref().and_then(|images| images.overview(ViewAngle::Iso, SurfaceMap::Plain, None).ok())
        {
            out += &self.picture(&overview, 1200, 1.35, "The whole model");
        }
        for finding in &report.findings {
            let (about, [r, g, b, _]) = (finding.kind.about(), theme::kind_color(finding.kind).to_array());
            let (open, amounts) = (
                if finding.severity > Severity::Info { " open" } else { "" },
                wording::amounts(finding, &report.totals),
            );
            write!(
                out,
                "<details{open}><summary><i style=\"background:#{r:02x}{g:02x}{b:02x}\"></i><b>{}</b> <span class=\"weak\">{amounts}</span></summary>",
                about.title
            )?;
            write!(
                out,
                "<p>{} <span class=\"weak\">{}</span></p><div class=\"places\">",
                about.meaning, about.remedy
            )?;
            let pictured =
                images.as_ref().filter(|_| finding.severity > Severity::Info && self.offscreen.is_ok());
            for contents in
                pictured.iter().flat_map(|images| images.close_ups(finding, CLOSE_UPS_PER_FINDING))
            {
                out += &self.picture(
                    &contents,
                    560,
                    1.4,
                    contents.focus.as_ref().map_or("", |focus| &focus.title),
                );
            }
            let in_layers = images
                .as_ref()
                .filter(|_| finding.severity > Severity::Info || finding.kind == Kind::Unsupported);
            if let Some(layer) =
                in_layers.zip(finding.places.first()).and_then(|(images, place)| images.layer_of(place))
            {
                out += &self.picture(&layer, 560, 1.0, "Its layer");
            }
            write!(out, "</div>{}</details>", place_table(finding, model))?;
        }
        for note in &report.notes {
            write!(out, "<p class=\"weak\">Note: {}</p>", escaped(note))?;
        }
        Ok(out)
    }

    pub fn finish(self) -> String {
        let contents = if self.contents.len() > 1 {
            format!("<article><table>{}</table></article>", self.contents.concat())
        } else {
            String::new()
        };
        format!(
            "{OPENING}\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <title>Meshloupe report</title><style>{}</style>\n<h1>Meshloupe report</h1>\
             <p class=\"weak\">{}</p>\n{contents}{}</html>\n",
            include_str!("../../assets/report.css"),
            readable::counted(self.contents.len(), "file"),
            self.articles
        )
    }
}

fn object_row(ObjectVerdict { name, plate, judgement, .. }: &ObjectVerdict) -> String {
    let [name, plate, words] =
        [name, plate.as_deref().unwrap_or(""), &wording::with_reason(judgement)].map(escaped);
    format!("<tr><td>{name}<td>{plate}<td class=\"{}\">{words}", style_class(judgement.verdict))
}

fn place_table(finding: &Finding, model: &Model) -> String {
    let row = |(number, place)| {
        let object = wording::object_of(place, model).unwrap_or_default();
        format!(
            "<tr><td>{number}<td>{}<td>at {} mm<td>{}",
            escaped(&wording::describe(place)),
            place.coordinates(),
            escaped(&object)
        )
    };
    let more = finding.place_count.saturating_sub(LISTED_PLACES);
    let more = if more > 0 {
        format!("<p class=\"weak\">And {} more.</p>", readable::count(more))
    } else {
        String::new()
    };
    format!(
        "<table>{}</table>{more}",
        (1..).zip(&finding.places).take(LISTED_PLACES).map(row).collect::<String>()
    )
}

fn style_class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Warn => "warn",
        Verdict::Fail => "fail",
    }
}

/// The printer, the groups that ran with their limits, and those that did not.
fn what_was_checked(report: &Report) -> String {
    let printer = report.printer();
    let with_limit = |group: &Group| match group {
        Group::Walls => format!("walls under {}", readable::length(printer.min_wall_mm)),
        Group::Overhangs => format!("overhangs past {}°", readable::significant(printer.overhang_degrees, 3)),
        _ => group.name().into(),
    };
    let ran: Vec<_> = report.groups.iter().map(with_limit).collect();
    let unasked = Group::ALL
        .iter()
        .filter(|group| !report.groups.contains(group) && !report.skipped.contains_key(group));
    let not_run =
        unasked.map(|group| format!("{} not checked", group.name())).chain(wording::skipped(report));
    let not_run: String = not_run.map(|phrase| format!(" {}", wording::sentence(&phrase))).collect();
    format!("{}. Checked: {}.{not_run}", wording::printer(&printer), ran.join(", "))
}
