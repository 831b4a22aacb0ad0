//! The report as one self-contained web page, with an article for each file.

use super::details;
use super::figures::Figures;
use crate::support::{Standing, wording};
use meshloupe_core::base::readable;
use meshloupe_core::check::{Checked, Verdict};
use meshloupe_core::compare::Comparison;
use meshloupe_core::export::Replace;
use std::cmp::Reverse;
use std::path::Path;

/// Every page of ours begins with this, so that only those are replaced unasked.
const OPENING: &str = "<!doctype html><!-- Meshloupe report -->";

pub struct HtmlReport {
    figures: Figures,
    articles: Vec<Article>,
    /// What the reader must know of the whole run. It is shown above the files.
    pub warning: Option<String>,
}

/// What the page says of one file. Its strings are HTML already.
struct Article {
    standing: Standing,
    name: String,
    headline: String,
    details: String,
}

impl HtmlReport {
    /// A report may replace an earlier one unasked, and nothing else.
    pub const REPORT_ONLY: Replace = Replace::SameKind {
        opening: OPENING.as_bytes(),
        name: "a Meshloupe report",
    };

    /// Starts an empty page. If `file_count` is above one, each file gets fewer and smaller pictures.
    pub fn start(file_count: usize) -> Self {
        Self {
            figures: Figures::new(file_count > 1),
            articles: Vec::new(),
            warning: None,
        }
    }

    /// Adds a checked file. The `remark` follows its verdict.
    pub fn add(&mut self, file: &Path, checked: &Checked, remark: Option<&str>) {
        let mut headline = wording::headline(&checked.report);
        if let Some(remark) = remark {
            headline += &format!(" · {remark}");
        }
        let details = details::of_file(checked, &mut self.figures);
        self.push(file, Standing::of(&checked.report), &headline, details);
    }

    pub fn add_unreadable(&mut self, file: &Path, reason: &str) {
        let headline = format!("Unreadable. {}", wording::sentence(reason));
        self.push(file, Standing::UNREADABLE, &headline, String::new());
    }

    pub fn add_comparison(
        &mut self,
        file: &Path,
        [old, new]: [&Checked; 2],
        comparison: &Comparison,
    ) {
        let headline = wording::sentence(&comparison.summary());
        let details = details::of_comparison([old, new], comparison, &mut self.figures);
        self.push(file, Standing::of(&new.report), &headline, details);
    }

    /// Returns the page, with the worst file first.
    pub fn finish(mut self) -> String {
        self.articles
            .sort_by_key(|article| Reverse(article.standing));
        let mut body = String::new();
        if let Some(warning) = &self.warning {
            body += &format!("<p class=\"warn\">{}</p>", escaped(warning));
        }
        if self.articles.len() > 1 {
            body += &format!(
                "<h1>{}</h1>",
                readable::counted(self.articles.len(), "file")
            );
            body += &self.table_of_contents();
        }
        for (id, article) in (1..).zip(&self.articles) {
            body += &article.html(id);
        }
        format!(
            "{OPENING}\n<html lang=\"en\"><meta charset=\"utf-8\">\
             <meta name=\"viewport\" content=\"width=device-width\">\
             <title>Meshloupe report</title><style>{}</style>\n{body}\
             <p class=\"weak\">Made with Meshloupe {}</p></html>\n",
            include_str!("../../assets/report.css"),
            env!("CARGO_PKG_VERSION"),
        )
    }

    fn push(&mut self, file: &Path, standing: Standing, headline: &str, details: String) {
        self.articles.push(Article {
            standing,
            name: escaped(&file.to_string_lossy()),
            headline: escaped(headline),
            details,
        });
    }

    fn table_of_contents(&self) -> String {
        let mut rows = String::new();
        for (id, article) in (1..).zip(&self.articles) {
            rows += &article.link_row(id);
        }
        format!("<article><table>{rows}</table></article>")
    }
}

impl Article {
    /// An unreadable file has no verdict, and is styled as a failure.
    fn class(&self) -> &'static str {
        style_class(self.standing.verdict().unwrap_or(Verdict::Fail))
    }

    fn link_row(&self, id: usize) -> String {
        let Self { name, headline, .. } = self;
        let class = self.class();
        format!("<tr><td><a href=\"#part{id}\">{name}</a><td class=\"{class}\">{headline}")
    }

    fn html(&self, id: usize) -> String {
        let Self {
            name,
            headline,
            details,
            ..
        } = self;
        let class = self.class();
        format!(
            "<article id=\"part{id}\"><h2>{name}</h2>\
             <p class=\"verdict {class}\">{headline}</p>{details}</article>\n"
        )
    }
}

/// Makes text safe both as an element's content and as a quoted attribute.
pub(super) fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&wording::printable(text)).into_owned()
}

/// Returns the verdict's class in `assets/report.css`.
pub(super) fn style_class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Warn => "warn",
        Verdict::Fail => "fail",
    }
}
