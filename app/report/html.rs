//! The report as one self-contained web page.

use super::ReportImages;
use crate::gpu::ViewAngle;
use crate::support::{Standing, wording};
use crate::theme;
use crate::view::{OffscreenRenderer, SurfaceMap, ViewContents, encode_jpeg, encode_png};
use base64::Engine;
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::{
    Checked, Group, Kind, ObjectVerdict, Place, Report, Severity, Verdict,
};
use meshloupe_core::compare::Comparison;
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
    /// A page of several files has smaller pictures, and few of them for each.
    is_compact: bool,
    articles: Vec<Article>,
    /// What the reader must know of the whole run, shown above the files.
    pub warning: Option<String>,
}

struct Article {
    standing: Standing,
    name: String,
    class: &'static str,
    headline: String,
    details: String,
}

impl HtmlReport {
    /// A report may replace an earlier one unasked, and nothing else.
    pub const OWN_KIND_ONLY: Replace = Replace::SameKind {
        opening: OPENING.as_bytes(),
        name: "a Meshloupe report",
    };

    pub fn start(file_count: usize) -> Self {
        Self {
            offscreen: OffscreenRenderer::new(),
            is_compact: file_count > 1,
            articles: Vec::new(),
            warning: None,
        }
    }

    fn push(&mut self, file: &Path, standing: Standing, headline: &str, details: String) {
        let (name, headline) = (escaped(&file.to_string_lossy()), escaped(headline));
        self.articles.push(Article {
            standing,
            name,
            class: standing.verdict().map_or("fail", style_class),
            headline,
            details,
        });
    }

    pub fn add_unreadable(&mut self, file: &Path, reason: &str) {
        self.push(
            file,
            Standing::UNREADABLE,
            &format!("Unreadable. {}", wording::sentence(reason)),
            String::new(),
        );
    }

    /// `remark` follows the verdict.
    pub fn add(&mut self, file: &Path, checked: &Checked, remark: Option<&str>) {
        let headline = wording::headline(&checked.report)
            + &remark
                .map(|remark| format!(" · {remark}"))
                .unwrap_or_default();
        let details = self.details(checked).unwrap_or_default();
        self.push(file, Standing::of(&checked.report), &headline, details);
    }

    pub fn add_comparison(
        &mut self,
        file: &Path,
        [old, new]: [&Checked; 2],
        comparison: &Comparison,
    ) {
        let [was, now] = [old, new].map(|side| {
            escaped(&format!(
                "{} · {}",
                wording::headline(&side.report),
                wording::measures(&side.report.totals)
            ))
        });
        let mut details = format!(
            "<table><tr><td class=\"weak\">Was<td>{was}<tr><td class=\"weak\">Now<td>{now}</table>"
        );
        if let Ok(contents) = ReportImages::new(new, &theme::LIGHT, ASPECT)
            .and_then(|images| images.changes(comparison))
        {
            details += &self.picture(&contents, 1200, 1.35, "What changed");
        }
        for (title, places, model) in [
            ("New", &comparison.places.new, &new.model),
            ("Fixed", &comparison.places.fixed, &old.model),
        ] {
            for same in places.chunk_by(|a, b| a.kind == b.kind) {
                details += &format!(
                    "<p><b>{title}: {}</b></p>{}",
                    same[0].kind.about().title,
                    place_table(same, same.len(), model)
                );
            }
        }
        self.push(
            file,
            Standing::of(&new.report),
            &wording::sentence(&comparison.summary()),
            details,
        );
    }

    fn picture(
        &mut self,
        contents: &ViewContents,
        width: u32,
        scale: f32,
        description: &str,
    ) -> String {
        let (shrink, encode, format): (f32, fn(_) -> _, _) = if self.is_compact {
            (0.6, encode_jpeg, "jpeg")
        } else {
            (1.0, encode_png, "png")
        };
        let size = [1.0, ASPECT as f32].map(|divisor| (width as f32 * shrink / divisor) as u32);
        let offscreen = self.offscreen.as_mut().map_err(|error| error.clone());
        match offscreen
            .and_then(|offscreen| offscreen.picture(contents, size, scale * shrink.sqrt()))
            .and_then(encode)
        {
            Ok(bytes) => format!(
                "<img alt=\"{}\" src=\"data:image/{format};base64,{}\">",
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
            write!(
                out,
                "<table>{}</table>",
                report.objects.iter().map(object_row).collect::<String>()
            )?;
        }
        if let Some(overview) = images.as_ref().and_then(|images| {
            images
                .overview(ViewAngle::Iso, SurfaceMap::Plain, None)
                .ok()
        }) {
            out += &self.picture(&overview, 1200, 1.35, "The whole model");
        }
        for (rank, finding) in report.findings.iter().enumerate() {
            let images = images
                .as_ref()
                .filter(|_| !self.is_compact || (rank == 0 && finding.is_prominent()));
            let close_ups = CLOSE_UPS_PER_FINDING - usize::from(self.is_compact);
            let (about, [r, g, b, _]) = (
                finding.kind.about(),
                theme::kind_color(finding.kind).to_array(),
            );
            let (open, amounts) = (
                if finding.severity > Severity::Info {
                    " open"
                } else {
                    ""
                },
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
                images.filter(|_| finding.severity > Severity::Info && self.offscreen.is_ok());
            for contents in pictured
                .iter()
                .flat_map(|images| images.close_ups(finding, close_ups))
            {
                out += &self.picture(
                    &contents,
                    560,
                    1.4,
                    contents.focus.as_ref().map_or("", |focus| &focus.title),
                );
            }
            let in_layers = images
                .filter(|_| finding.severity > Severity::Info || finding.kind == Kind::Unsupported);
            if let Some(layer) = in_layers
                .zip(finding.places.first())
                .and_then(|(images, place)| images.layer_of(place))
            {
                out += &self.picture(&layer, 560, 1.0, "Its layer");
            }
            write!(
                out,
                "</div>{}</details>",
                place_table(&finding.places, finding.place_count, model)
            )?;
        }
        for note in &report.notes {
            write!(out, "<p class=\"weak\">Note: {}</p>", escaped(note))?;
        }
        Ok(out)
    }

    pub fn finish(mut self) -> String {
        self.articles
            .sort_by_key(|article| std::cmp::Reverse(article.standing));
        let (mut rows, mut articles) = (String::new(), String::new());
        for (
            id,
            Article {
                name,
                class,
                headline,
                details,
                ..
            },
        ) in (1..).zip(&self.articles)
        {
            rows += &format!(
                "<tr><td><a href=\"#part{id}\">{name}</a><td class=\"{class}\">{headline}"
            );
            articles += &format!(
                "<article id=\"part{id}\"><h2>{name}</h2><p class=\"verdict {class}\">{headline}</p>{details}</article>\n"
            );
        }
        let contents = if self.articles.len() > 1 {
            format!("<article><table>{rows}</table></article>")
        } else {
            String::new()
        };
        let warning = match &self.warning {
            Some(warning) => format!("<p class=\"warn\">{}</p>", escaped(warning)),
            None => String::new(),
        };
        format!(
            "{OPENING}\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\
             <title>Meshloupe report</title><style>{}</style>\n<h1>Meshloupe report</h1>\
             <p class=\"weak\">{}</p>\n{warning}{contents}{articles}</html>\n",
            include_str!("../../assets/report.css"),
            readable::counted(self.articles.len(), "file"),
        )
    }
}

fn object_row(
    ObjectVerdict {
        name,
        plate,
        judgement,
        ..
    }: &ObjectVerdict,
) -> String {
    let [name, plate, words] = [
        name,
        plate.as_deref().unwrap_or(""),
        &wording::with_reason(judgement),
    ]
    .map(escaped);
    format!(
        "<tr><td>{name}<td>{plate}<td class=\"{}\">{words}",
        style_class(judgement.verdict)
    )
}

fn place_table(places: &[Place], count: usize, model: &Model) -> String {
    let row = |(number, place)| {
        let object = wording::object_of(place, model).unwrap_or_default();
        format!(
            "<tr><td>{number}<td>{}<td>at {} mm<td>{}",
            escaped(&wording::describe(place)),
            place.coordinates(),
            escaped(&object)
        )
    };
    let more = count.saturating_sub(LISTED_PLACES);
    let more = if more > 0 {
        format!("<p class=\"weak\">And {} more.</p>", readable::count(more))
    } else {
        String::new()
    };
    format!(
        "<table>{}</table>{more}",
        (1..)
            .zip(places)
            .take(LISTED_PLACES)
            .map(row)
            .collect::<String>()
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
        Group::Overhangs => format!(
            "overhangs past {}°",
            readable::significant(printer.overhang_degrees, 3)
        ),
        _ => group.name().into(),
    };
    let ran: Vec<_> = report.groups.iter().map(with_limit).collect();
    let unasked = Group::ALL
        .iter()
        .filter(|group| !report.groups.contains(group) && !report.skipped.contains_key(group));
    let not_run = unasked
        .map(|group| format!("{} not checked", group.name()))
        .chain(wording::skipped(report));
    let not_run: String = not_run
        .map(|phrase| format!(" {}", wording::sentence(&phrase)))
        .collect();
    let config = wording::config_file(report)
        .map(|line| format!(" {}", wording::sentence(&line)))
        .unwrap_or_default();
    format!(
        "{}. Checked: {}.{not_run}{config}",
        wording::printer(&printer),
        ran.join(", ")
    )
}
