//! `meshloupe diff`.

mod change;
mod pair;

use super::args::DiffArgs;
use super::in_order::work_through;
use super::terminal::{BOLD, styled};
use super::{Failure, Status, WithFile, is_null, json, terminal};
use crate::report::HtmlReport;
use crate::support::wording;
use crate::view::PNG_ONLY;
use change::Change;
use meshloupe_core::base::{Error, Result, readable};
use meshloupe_core::export::{Destination, Replace};
use meshloupe_core::project::{Project, UnbuiltScripts};
use pair::{Pair, pair_folders};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub fn run(args: &DiffArgs) -> Result<Status, Failure> {
    let mut unbuilt = UnbuiltScripts::default();
    let status = compare_all(args, &mut unbuilt);
    if let Some(notice) = unbuilt.notice() {
        terminal::warning(&notice);
    }
    status
}

fn compare_all(args: &DiffArgs, unbuilt: &mut UnbuiltScripts) -> Result<Status, Failure> {
    let project = args.options.project.comparing([&args.old, &args.new]);
    let are_folders = args.old.is_dir() && args.new.is_dir();
    if are_folders && args.output.is_some() {
        return Err(Failure::new(
            &args.new,
            "a picture shows one file; use --report for folders",
        ));
    }
    let pairs = if are_folders {
        pair_folders(&args.old, &args.new, &project, unbuilt)?
    } else {
        vec![pair_of_files(args)?]
    };
    name_fallback_configs(&project, &pairs);

    let mut output = DiffOutput {
        args,
        are_folders,
        page: args.report.as_ref().map(|_| HtmlReport::start(pairs.len())),
        statuses: Vec::new(),
        sources: Vec::new(),
        to_draw: None,
    };
    let aligns = args.align;
    work_through(
        pairs,
        move |pair, progress| Change::of(pair, &project, aligns, progress),
        |pair, change| {
            let change = change.unwrap_or_else(|| Err(Failure::new(pair.file(), Error::Internal)));
            output.add(pair, change);
        },
    );
    output.finish(unbuilt)
}

fn pair_of_files(args: &DiffArgs) -> Result<Pair, Failure> {
    if is_null(&args.old) && is_null(&args.new) {
        return Err(Failure::new(&args.new, "there is nothing on either side"));
    }
    let unless_null = |path: &PathBuf| (!is_null(path)).then(|| path.clone());
    Ok(Pair {
        old: unless_null(&args.old),
        new: unless_null(&args.new),
    })
}

/// Names each `meshloupe.toml` that applies though it is not in a folder above the files, as it would otherwise
/// change the answer unseen.
fn name_fallback_configs(project: &Project, pairs: &[Pair]) {
    let configs: BTreeSet<PathBuf> = pairs
        .iter()
        .filter_map(|pair| project.fallback_config_of(pair.file()))
        .collect();
    for config in configs {
        let note = format!("Read with the options of {}.", config.display());
        terminal::note(&wording::printable(&note));
    }
}

/// Prints each change as it comes, and gathers what is written at the end.
struct DiffOutput<'a> {
    args: &'a DiffArgs,
    are_folders: bool,
    page: Option<HtmlReport>,
    statuses: Vec<Status>,
    /// The files that were read, which no output may replace.
    sources: Vec<PathBuf>,
    /// The change, if a picture of it is asked for.
    to_draw: Option<Change>,
}

impl DiffOutput<'_> {
    fn add(&mut self, pair: &Pair, change: Result<Change, Failure>) {
        self.sources.extend(pair.old.clone());
        self.sources.extend(pair.new.clone());
        let status = match change {
            Ok(change) => self.add_change(pair, change),
            Err(failure) => self.add_failure(&failure),
        };
        self.statuses.push(status);
    }

    fn add_failure(&mut self, failure: &Failure) -> Status {
        if let Some(page) = &mut self.page {
            page.add_unreadable(&failure.file, &failure.message);
        }
        failure.print(self.args.json)
    }

    fn add_change(&mut self, pair: &Pair, change: Change) -> Status {
        let file = pair.file();
        // In folders, the files that are the same are only counted.
        let is_shown = !(self.are_folders && change.is_identical());
        if self.args.json {
            json::print(file, change.json(pair));
        } else if is_shown {
            self.print_change(file, &change);
        }
        if is_shown && let Some(page) = &mut self.page {
            match &change {
                Change::Compared([old, new], comparison) => {
                    page.add_comparison(file, [old, new], comparison)
                }
                Change::Added(only) | Change::Deleted(only) => {
                    page.add(file, only, Some(change.word()))
                }
            }
        }
        for side in change.sides() {
            self.sources.extend_from_slice(side.model.scene().sources());
        }
        let status = if change.is_identical() {
            Status::Fine
        } else {
            Status::Finding
        };
        if self.args.output.is_some() {
            self.to_draw = Some(change);
        }
        status
    }

    fn print_change(&self, file: &Path, change: &Change) {
        let name = if self.are_folders {
            format!("{}  ", styled(BOLD, &file.to_string_lossy()))
        } else {
            String::new()
        };
        terminal::print(&format!("{name}{}\n", change.lines().join("\n")));
    }

    /// Prints the tally, writes the page and the picture, and returns the worst status.
    fn finish(mut self, unbuilt: &UnbuiltScripts) -> Result<Status, Failure> {
        if self.are_folders && !self.args.json {
            terminal::print(&self.tally());
        }
        if let (Some(path), Some(mut page)) = (&self.args.report, self.page.take()) {
            page.warning = unbuilt.notice();
            self.save(path, HtmlReport::REPORT_ONLY, page.finish().as_bytes())?;
        }
        if let (Some(path), Some(change)) = (&self.args.output, &self.to_draw) {
            self.save(path, PNG_ONLY, &change.picture().with_file(path)?)?;
        }
        Ok(self.statuses.into_iter().max().unwrap_or(Status::Fine))
    }

    fn tally(&self) -> String {
        let count = |wanted| {
            self.statuses
                .iter()
                .filter(|&&status| status == wanted)
                .count()
        };
        format!(
            "{}: {} changed, added or deleted, {} the same, {} unreadable\n",
            readable::counted(self.statuses.len(), "file"),
            count(Status::Finding),
            count(Status::Fine),
            count(Status::Unusable)
        )
    }

    fn save(&self, path: &Path, replace: Replace, bytes: &[u8]) -> Result<(), Failure> {
        let destination = Destination {
            path,
            sources: &self.sources,
            replace,
        };
        destination.save(bytes).with_file(path)
    }
}
