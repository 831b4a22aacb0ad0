//! The report as one self-contained web page.

use crate::portrait::{Portrait, Surface};
use crate::printers::Printer;
use crate::render::View;
use crate::shared::Shared;
use crate::viewport::{Stage, Still, png};
use crate::{theme, words};
use base64::Engine;
use meshloupe_core::check::{Finding, Severity};
use meshloupe_core::{Model, Report, amount};
use std::fmt::Write;
use std::path::Path;

/// How a page of ours begins, so that only those are replaced unasked.
pub const OPENING: &str = "<!doctype html><!-- Meshloupe report -->";
const CLOSE_UPS_PER_FINDING: usize = 3;
const LISTED_PLACES: usize = 10;
const ASPECT: f64 = 1.6;

fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&words::printable(text)).into_owned()
}

pub struct Page {
    /// Without a graphics driver the page has no pictures.
    still: Result<Still, String>,
    printer: Printer,
    contents: Vec<String>,
    articles: String,
}

impl Page {
    pub fn new(printer: Printer) -> Self {
        Self { still: Still::new(), printer, contents: Vec::new(), articles: String::new() }
    }

    pub fn add(&mut self, file: &Path, checked: Result<(&Shared<Model>, &Report), &str>) {
        let (id, name) = (self.contents.len() + 1, escaped(&file.to_string_lossy()));
        let (class, headline) = match checked {
            Ok((_, report)) => (report.verdict().name(), escaped(&words::headline(report))),
            Err(error) => ("fail", format!("Unreadable. {}", escaped(&words::sentence(error)))),
        };
        self.contents
            .push(format!("<tr><td><a href=\"#part{id}\">{name}</a><td class=\"{class}\">{headline}"));
        let details =
            checked.ok().and_then(|(model, report)| self.details(model, report).ok()).unwrap_or_default();
        self.articles += &format!(
            "<article id=\"part{id}\"><h2>{name}</h2><p class=\"verdict {class}\">{headline}</p>{details}</article>\n"
        );
    }

    fn picture(&mut self, stage: &Stage, width: u32, scale: f32, description: &str) -> String {
        let size = [width, (f64::from(width) / ASPECT) as u32];
        match self
            .still
            .as_mut()
            .map_err(|error| error.clone())
            .and_then(|still| still.picture(stage, size, scale))
            .and_then(png)
        {
            Ok(bytes) => format!(
                "<img alt=\"{}\" src=\"data:image/png;base64,{}\">",
                escaped(description),
                base64::engine::general_purpose::STANDARD.encode(bytes)
            ),
            Err(error) => format!("<p class=\"weak\">No picture: {}</p>", escaped(&error)),
        }
    }

    fn details(&mut self, model: &Shared<Model>, report: &Report) -> Result<String, std::fmt::Error> {
        let printer = self.printer.clone();
        let portrait = Portrait::new(model, report, &printer, &theme::LIGHT, ASPECT).ok();
        let mut out = format!(
            "<p class=\"weak\">{} · {}</p>",
            model.scene.format.name(),
            words::measures(&report.totals)
        );
        if let Some(overview) =
            portrait.as_ref().and_then(|portrait| portrait.overview(View::Iso, Surface::Plain, None).ok())
        {
            out += &self.picture(&overview, 1200, 1.35, "The whole model");
        }
        for finding in &report.findings {
            let (about, [r, g, b, _]) = (finding.kind.about(), theme::kind_color(finding.kind).to_array());
            let (open, amounts) = (
                if finding.severity > Severity::Info { " open" } else { "" },
                words::amounts(finding, &report.totals),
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
                portrait.as_ref().filter(|_| finding.severity > Severity::Info && self.still.is_ok());
            for stage in
                pictured.iter().flat_map(|portrait| portrait.close_ups(finding, CLOSE_UPS_PER_FINDING))
            {
                out += &self.picture(&stage, 560, 1.4, stage.focus.as_ref().map_or("", |focus| &focus.title));
            }
            write!(out, "</div>{}</details>", self.place_table(finding, model))?;
        }
        model
            .scene
            .notes
            .iter()
            .try_for_each(|note| write!(out, "<p class=\"weak\">Note: {}</p>", escaped(&note.message)))?;
        Ok(out)
    }

    fn place_table(&self, finding: &Finding, model: &Model) -> String {
        let row = |(number, place)| {
            let object = words::object_of(place, model).unwrap_or_default();
            format!(
                "<tr><td>{number}<td>{}<td>at {} mm<td>{}",
                escaped(&words::describe(place, &self.printer)),
                place.coordinates(),
                escaped(&object)
            )
        };
        let more = finding.place_count.saturating_sub(LISTED_PLACES);
        let more = if more > 0 {
            format!("<p class=\"weak\">And {} more.</p>", amount::count(more))
        } else {
            String::new()
        };
        format!(
            "<table>{}</table>{more}",
            (1..).zip(&finding.places).take(LISTED_PLACES).map(row).collect::<String>()
        )
    }

    pub fn finish(self) -> String {
        let volume = self
            .printer
            .build_volume_mm
            .map(|size| format!(", and a build volume of {}", amount::size(size)))
            .unwrap_or_default();
        let (wall, angle) =
            (amount::length(self.printer.min_wall_mm), amount::significant(self.printer.overhang_degrees, 3));
        let contents = if self.contents.len() > 1 {
            format!("<article><table>{}</table></article>", self.contents.concat())
        } else {
            String::new()
        };
        format!(
            "{OPENING}\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <title>Meshloupe report</title><style>{}</style>\n<h1>Meshloupe report</h1>\
             <p class=\"weak\">{} checked for walls under {wall} and overhangs past {angle}°{volume}.</p>\n{contents}{}</html>\n",
            include_str!("../assets/report.css"),
            amount::counted(self.contents.len(), "file"),
            self.articles
        )
    }
}
