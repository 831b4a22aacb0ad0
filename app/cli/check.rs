//! `meshloupe check`.

use super::args::CheckArgs;
use super::gate::{self, Gate, Outcome};
use super::in_order::work_through;
use super::text::Explained;
use super::{Failure, Status, WithFile, ci, json, terminal, text};
use crate::picture::HtmlReport;
use meshloupe_core::base::{Error, Progress, Result, readable};
use meshloupe_core::check::Checked;
use meshloupe_core::compare::Baseline;
use meshloupe_core::export::{Destination, Replace};
use meshloupe_core::project::{Listing, Project, Setup};
use std::io::Write;
use std::path::{Path, PathBuf};

/// A file, or the reason why it could not be listed.
type Entry = (PathBuf, Result<(), String>);

struct Run<'a> {
    args: &'a CheckArgs,
    has_many: bool,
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
    let [commands_off, commands_on] = ci::command_guard();
    if !args.github {
        return check_all(args).map(|(status, _)| status);
    }
    terminal::print_plain(&commands_off);
    let checked = check_all(args).unwrap_or_else(|failure| (failure.print(false), Vec::new()));
    terminal::print_plain(&(commands_on + &ci::annotations(&checked.1)));
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from) {
        let summary = std::fs::File::options().append(true).create(true).open(&path);
        summary.and_then(|mut summary| writeln!(summary, "{}", ci::markdown(&checked.1))).with_file(&path)?;
    }
    Ok(checked.0)
}

fn check_all(args: &CheckArgs) -> Result<(Status, Vec<Outcome>), Failure> {
    let project = args.options.0.clone();
    let listing = Listing::of(&args.paths, &project).entries;
    let entries: Vec<Entry> =
        listing.into_iter().map(|(file, listed)| (file, listed.map_err(|error| error.to_string()))).collect();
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
        gate: Gate::default(),
        explained: Explained::default(),
        recorded: args.save_baseline.as_ref().map(to_record).transpose()?,
        page: args.report.as_ref().map(|_| HtmlReport::start(entries.len())),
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
    run.finish()
}

impl Run<'_> {
    fn take_in(&mut self, file: &Path, setup: &Setup, checked: &Checked) -> Result<Outcome, Failure> {
        let against = match &mut self.recorded {
            Some(recorded) => {
                recorded.record(file, &checked.report);
                Some(recorded.check(file, &checked.report))
            }
            None => self.gate.against_baseline(file, setup, checked)?,
        };
        let outcome = Outcome::new(file, checked, setup.fail_on, against.as_ref());
        if self.args.json {
            let most = if self.args.all_places { usize::MAX } else { json::LISTED_PLACES };
            let mut more = serde_json::json!({ "fails_gate": outcome.status != Status::Fine });
            if let Some(against) = &against {
                more["baseline"] = serde_json::json!({
                    "new": against.new[..most.min(against.new.len())], "new_count": against.new.len(),
                    "fixed": against.fixed[..most.min(against.fixed.len())], "fixed_count": against.fixed.len(),
                    "accepted_count": against.accepted,
                });
            }
            json::print(file, json::Both { first: checked.report.with_most_places(most), second: more });
        } else if !self.args.brief {
            let baseline =
                against.map(|against| text::against_baseline(&against, &checked.model)).unwrap_or_default();
            terminal::print(
                &(text::report(file, checked, &mut self.explained)
                    + &baseline
                    + if self.has_many { "\n" } else { "" }),
            );
        }
        if let Some(page) = &mut self.page {
            page.add(file, checked, outcome.remark.as_deref());
        }
        self.sources.extend_from_slice(checked.model.scene().sources());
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

    fn finish(self) -> Result<(Status, Vec<Outcome>), Failure> {
        let Self { args, mut outcomes, sources, .. } = self;
        gate::sort_worst_first(&mut outcomes);
        if args.brief {
            terminal::print(&text::brief(&outcomes));
        }
        if args.brief || (self.has_many && !args.json) {
            terminal::print(&(gate::tally(&outcomes) + "\n"));
        }
        let save = |path: &Option<PathBuf>, replace: Replace, text: Option<String>| match path
            .as_deref()
            .zip(text)
        {
            Some((path, text)) => {
                Destination { path, sources: &sources, replace }.save(text.as_bytes()).with_file(path)
            }
            None => Ok(()),
        };
        // It was read first, so it is a baseline.
        save(&args.save_baseline, Replace::Anything, self.recorded.map(|baseline| baseline.to_text()))?;
        save(&args.report, HtmlReport::OWN_KIND_ONLY, self.page.map(HtmlReport::finish))?;
        save(&args.junit, ci::JUNIT_ONLY, args.junit.is_some().then(|| ci::junit(&outcomes)))?;
        save(&args.markdown, ci::MARKDOWN_ONLY, args.markdown.is_some().then(|| ci::markdown(&outcomes)))?;
        if let Some(path) = &args.save_baseline {
            let files = outcomes.iter().filter(|outcome| outcome.remark.is_some()).count();
            terminal::note(&format!(
                "Accepted the findings of {} in {}.",
                readable::counted(files, "file"),
                path.display()
            ));
        }
        Ok((outcomes.iter().map(|outcome| outcome.status).max().unwrap_or(Status::Fine), outcomes))
    }
}
