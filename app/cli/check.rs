//! `meshloupe check`.

use super::args::CheckArgs;
use super::gate::{self, Gate, Outcome};
use super::in_order::work_through;
use super::text::Explained;
use super::values::is_standard_output;
use super::{Failure, Status, WithFile, ci, json, terminal, text};
use crate::report::HtmlReport;
use meshloupe_core::base::{Error, Progress, Result, readable};
use meshloupe_core::check::Checked;
use meshloupe_core::compare::Baseline;
use meshloupe_core::export::{Destination, Replace};
use meshloupe_core::project::{Listing, Project, Setup, UnbuiltScripts};
use std::io::Write;
use std::path::{Path, PathBuf};

/// A file, or the reason why it could not be listed.
type Entry = (PathBuf, Result<(), String>);

struct Run<'a> {
    args: &'a CheckArgs,
    has_many: bool,
    /// Whether standard output takes a CI document, and so nothing else.
    prints_document: bool,
    gate: Gate,
    explained: Explained,
    page: Option<HtmlReport>,
    /// The baseline that is being recorded.
    recorded: Option<Baseline>,
    sources: Vec<PathBuf>,
    outcomes: Vec<Outcome>,
}

fn check(
    project: &Project,
    (file, listed): &Entry,
    progress: &Progress,
) -> Result<(Setup, Checked), Failure> {
    listed.clone().with_file(file)?;
    let setup = project.setup(file).with_file(file)?;
    let checked = setup.pipeline.run_on_file(file, progress).with_file(file)?;
    Ok((setup, checked))
}

pub fn run(args: &CheckArgs) -> Result<Status, Failure> {
    let prints_document = prints_document(args)?;
    let Listing {
        entries, unbuilt, ..
    } = Listing::of(&args.paths, &args.options.0);
    let [commands_off, commands_on] = ci::command_guard();
    if args.github {
        terminal::print_plain(&commands_off);
    }
    let checked = check_all(args, entries, &unbuilt, prints_document);
    // It comes last, where a long log does not bury it.
    if let Some(notice) = unbuilt.notice() {
        terminal::warning(&notice);
    }
    if !args.github {
        return checked.map(|(status, _)| status);
    }
    let (status, outcomes) = checked.unwrap_or_else(|failure| (failure.print(false), Vec::new()));
    terminal::print_plain(&(commands_on + &ci::annotations(&outcomes, &unbuilt)));
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from) {
        let mut summary = std::fs::File::options()
            .append(true)
            .create(true)
            .open(&path)
            .with_file(&path)?;
        writeln!(summary, "{}", ci::markdown(&outcomes, &unbuilt)).with_file(&path)?;
    }
    Ok(status)
}

/// Whether `--junit` or `--markdown` is `-`. It fails if another option needs standard output too.
fn prints_document(args: &CheckArgs) -> Result<bool, Failure> {
    let documents = [&args.junit, &args.markdown].into_iter().flatten();
    match documents.filter(|path| is_standard_output(path)).count() {
        0 => Ok(false),
        1 if !args.json && !args.github => Ok(true),
        _ => Err("standard output can take only one of --json, --github, --junit and --markdown")
            .with_file(Path::new("-")),
    }
}

fn write_output(
    path: &Path,
    sources: &[PathBuf],
    replace: Replace,
    text: &str,
) -> Result<(), Failure> {
    if is_standard_output(path) {
        terminal::print_plain(text);
        return Ok(());
    }
    Destination {
        path,
        sources,
        replace,
    }
    .save(text.as_bytes())
    .with_file(path)
}

fn check_all(
    args: &CheckArgs,
    listing: Vec<(PathBuf, Result<()>)>,
    unbuilt: &UnbuiltScripts,
    prints_document: bool,
) -> Result<(Status, Vec<Outcome>), Failure> {
    let project = args.options.0.clone();
    let entries: Vec<Entry> = listing
        .into_iter()
        .map(|(file, listed)| (file, listed.map_err(|error| error.to_string())))
        .collect();
    // Files that are not checked now keep what was recorded for them.
    let to_record = |path: &PathBuf| {
        if path.metadata().is_ok_and(|old| old.len() > 0) {
            Baseline::read(path).with_file(path)
        } else {
            Ok(Baseline::new(path))
        }
    };
    let mut run = Run {
        args,
        has_many: entries.len() > 1,
        prints_document,
        gate: Gate::default(),
        explained: Explained::default(),
        recorded: args.save_baseline.as_ref().map(to_record).transpose()?,
        page: args
            .report
            .as_ref()
            .map(|_| HtmlReport::start(entries.len())),
        sources: entries.iter().map(|(file, _)| file.clone()).collect(),
        outcomes: Vec::new(),
    };
    // A baseline that cannot be read is said once, before any work.
    if let Some(path) = entries
        .first()
        .and_then(|(file, _)| project.setup(file).ok()?.baseline)
        .filter(|_| run.recorded.is_none())
    {
        run.gate.baseline(&path)?;
    }
    work_through(
        entries,
        move |entry, progress| check(&project, entry, progress),
        |(file, _), checked| {
            let checked = checked.unwrap_or_else(|| Err(Error::Internal).with_file(file));
            let outcome = checked.and_then(|(setup, checked)| run.take_in(file, &setup, &checked));
            let outcome = outcome.unwrap_or_else(|failure| run.take_in_failure(failure));
            run.outcomes.push(outcome);
        },
    );
    run.finish(unbuilt)
}

impl Run<'_> {
    fn take_in(
        &mut self,
        file: &Path,
        setup: &Setup,
        checked: &Checked,
    ) -> Result<Outcome, Failure> {
        let against = match &mut self.recorded {
            Some(recorded) => {
                recorded.record(file, &checked.report);
                Some(recorded.check(file, &checked.report))
            }
            None => self.gate.against_baseline(file, setup, checked)?,
        };
        let outcome = Outcome::new(file, checked, setup.fail_on, against.as_ref());
        if self.args.json {
            let most = if self.args.all_places {
                usize::MAX
            } else {
                json::LISTED_PLACES
            };
            let mut more = serde_json::json!({ "fails_gate": outcome.status != Status::Fine });
            if let Some(against) = &against {
                more["baseline"] = serde_json::json!({
                    "new": against.new[..most.min(against.new.len())], "new_count": against.new.len(),
                    "fixed": against.fixed[..most.min(against.fixed.len())], "fixed_count": against.fixed.len(),
                    "accepted_count": against.accepted,
                });
            }
            json::print(
                file,
                json::Both {
                    first: checked.report.with_max_places(most),
                    second: more,
                },
            );
        } else if !self.args.brief && !self.prints_document {
            let baseline = against
                .map(|against| text::against_baseline(&against, &checked.model))
                .unwrap_or_default();
            terminal::print(
                &(text::report(file, checked, &mut self.explained)
                    + &baseline
                    + if self.has_many { "\n" } else { "" }),
            );
        }
        if let Some(page) = &mut self.page {
            page.add(file, checked, outcome.remark.as_deref());
        }
        self.sources
            .extend_from_slice(checked.model.scene().sources());
        Ok(outcome)
    }

    fn take_in_failure(&mut self, failure: Failure) -> Outcome {
        if !self.args.brief {
            failure.print(self.args.json);
        }
        if let Some(page) = &mut self.page {
            page.add_unreadable(&failure.file, &failure.message);
        }
        Outcome::unreadable(failure)
    }

    fn finish(self, unbuilt: &UnbuiltScripts) -> Result<(Status, Vec<Outcome>), Failure> {
        let Self {
            args,
            mut outcomes,
            sources,
            ..
        } = self;
        gate::sort_worst_first(&mut outcomes);
        if !self.prints_document {
            if args.brief {
                terminal::print(&text::brief(&outcomes));
            }
            if args.brief || (self.has_many && !args.json) {
                terminal::print(&(gate::tally(&outcomes) + "\n"));
            }
        }
        if let (Some(path), Some(baseline)) = (&args.save_baseline, self.recorded) {
            // It was read first, so it is a baseline.
            write_output(path, &sources, Replace::Anything, &baseline.to_text())?;
        }
        if let (Some(path), Some(mut page)) = (&args.report, self.page) {
            page.warning = unbuilt.notice();
            write_output(path, &sources, HtmlReport::OWN_KIND_ONLY, &page.finish())?;
        }
        if let Some(path) = &args.junit {
            write_output(
                path,
                &sources,
                ci::JUNIT_ONLY,
                &ci::junit(&outcomes, unbuilt),
            )?;
        }
        if let Some(path) = &args.markdown {
            write_output(
                path,
                &sources,
                ci::MARKDOWN_ONLY,
                &ci::markdown(&outcomes, unbuilt),
            )?;
        }
        if let Some(path) = &args.save_baseline {
            let files = outcomes
                .iter()
                .filter(|outcome| outcome.remark.is_some())
                .count();
            terminal::note(&format!(
                "Accepted the findings of {} in {}.",
                readable::counted(files, "file"),
                path.display()
            ));
        }
        Ok((
            outcomes
                .iter()
                .map(|outcome| outcome.status)
                .max()
                .unwrap_or(Status::Fine),
            outcomes,
        ))
    }
}
