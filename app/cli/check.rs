//! `meshloupe check`.

use super::args::CheckArgs;
use super::gate::{self, Baselines, Outcome};
use super::in_order::work_through;
use super::text::Explained;
use super::values::is_standard_output;
use super::{Failure, Status, WithFile, ci, json, terminal, text};
use crate::report::HtmlReport;
use meshloupe_core::base::{Error, Progress, Result, readable};
use meshloupe_core::check::Checked;
use meshloupe_core::compare::{Baseline, BaselineCheck};
use meshloupe_core::export::{Destination, Replace};
use meshloupe_core::project::{Listing, Project, Setup, UnbuiltScripts};
use std::io::Write;
use std::path::{Path, PathBuf};

pub fn run(args: &CheckArgs) -> Result<Status, Failure> {
    let prints_document = prints_document(args)?;
    let listing = Listing::of(&args.paths, &args.options.project);
    let unbuilt = listing.unbuilt;
    let entries = listing.entries.into_iter().map(Entry::new).collect();

    let pause = ci::CommandPause::new();
    if args.github {
        terminal::print_plain(&pause.start_line());
    }
    let outcomes = check_all(args, entries, &unbuilt, prints_document);
    // This comes last, where a long log does not bury it.
    if let Some(notice) = unbuilt.notice() {
        terminal::warning(&notice);
    }
    if args.github {
        return report_to_github(outcomes, &unbuilt, &pause);
    }
    Ok(worst_status(&outcomes?))
}

/// Returns whether `--junit` or `--markdown` is `-`. It fails if another option needs standard output too.
fn prints_document(args: &CheckArgs) -> Result<bool, Failure> {
    let documents = [&args.junit, &args.markdown].into_iter().flatten();
    match documents.filter(|path| is_standard_output(path)).count() {
        0 => Ok(false),
        1 if !args.json && !args.github => Ok(true),
        _ => Err(Failure::new(
            Path::new("-"),
            "standard output can take only one of --json, --github, --junit and --markdown",
        )),
    }
}

fn worst_status(outcomes: &[Outcome]) -> Status {
    let statuses = outcomes.iter().map(|outcome| outcome.status);
    statuses.max().unwrap_or(Status::Fine)
}

/// Ends the pause of workflow commands, prints the annotations, and adds to the job's summary.
fn report_to_github(
    outcomes: Result<Vec<Outcome>, Failure>,
    unbuilt: &UnbuiltScripts,
    pause: &ci::CommandPause,
) -> Result<Status, Failure> {
    // A failure names a file, so it is printed while commands are still paused.
    let status = match &outcomes {
        Ok(outcomes) => worst_status(outcomes),
        Err(failure) => failure.print(false),
    };
    let outcomes = outcomes.unwrap_or_default();
    terminal::print_plain(&(pause.end_line() + &ci::annotations(&outcomes, unbuilt)));
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from) {
        let mut summary = std::fs::File::options()
            .append(true)
            .create(true)
            .open(&path)
            .with_file(&path)?;
        writeln!(summary, "{}", ci::markdown(&outcomes, unbuilt)).with_file(&path)?;
    }
    Ok(status)
}

/// A path that was named or found in a folder, and that is still to be checked.
struct Entry {
    file: PathBuf,
    /// What went wrong while it was listed. Checking the entry then fails with this message.
    error: Option<String>,
}

impl Entry {
    fn new((file, listed): (PathBuf, Result<()>)) -> Self {
        let error = listed.err().map(|error| error.to_string());
        Self { file, error }
    }

    fn check(&self, project: &Project, progress: &Progress) -> Result<(Setup, Checked), Failure> {
        let file = &self.file;
        if let Some(error) = &self.error {
            return Err(Failure::new(file, error));
        }
        let setup = project.setup(file).with_file(file)?;
        let checked = setup.pipeline.run_on_file(file, progress).with_file(file)?;
        Ok((setup, checked))
    }
}

/// Checks every entry, and writes all that the arguments ask for. Returns the outcomes, worst first.
fn check_all(
    args: &CheckArgs,
    entries: Vec<Entry>,
    unbuilt: &UnbuiltScripts,
    prints_document: bool,
) -> Result<Vec<Outcome>, Failure> {
    let project = args.options.project.clone();
    let mut output = CheckOutput {
        args,
        has_many_files: entries.len() > 1,
        prints_document,
        baselines: Baselines::default(),
        explained: Explained::default(),
        recording: args
            .save_baseline
            .as_deref()
            .map(open_for_recording)
            .transpose()?,
        page: args
            .report
            .as_ref()
            .map(|_| HtmlReport::start(entries.len())),
        sources: entries.iter().map(|entry| entry.file.clone()).collect(),
        outcomes: Vec::new(),
    };
    // A baseline that cannot be read is reported once, before any work.
    if output.recording.is_none()
        && let Some(first) = entries.first()
        && let Ok(setup) = project.setup(&first.file)
        && let Some(path) = setup.baseline
    {
        output.baselines.read(&path)?;
    }
    work_through(
        entries,
        move |entry, progress| entry.check(&project, progress),
        |Entry { file, .. }, result| {
            let result = result.unwrap_or_else(|| Err(Failure::new(file, Error::Internal)));
            output.add(file, result);
        },
    );
    output.finish(unbuilt)
}

/// Reads the baseline if there is one, so that files that are not checked now keep what was recorded for them.
fn open_for_recording(path: &Path) -> Result<Baseline, Failure> {
    if path.metadata().is_ok_and(|old| old.len() > 0) {
        Baseline::read(path).with_file(path)
    } else {
        Ok(Baseline::new(path))
    }
}

/// Prints each file's report as it comes, and gathers what is written at the end.
struct CheckOutput<'a> {
    args: &'a CheckArgs,
    has_many_files: bool,
    /// Whether standard output takes a CI document, and so nothing else.
    prints_document: bool,
    /// The baselines that the files are compared with. They are unused while one is being recorded.
    baselines: Baselines,
    explained: Explained,
    /// The web page that `--report` asks for.
    page: Option<HtmlReport>,
    /// The baseline that `--save-baseline` is recording.
    recording: Option<Baseline>,
    /// The files that were read, which no output may replace.
    sources: Vec<PathBuf>,
    outcomes: Vec<Outcome>,
}

impl CheckOutput<'_> {
    fn add(&mut self, file: &Path, result: Result<(Setup, Checked), Failure>) {
        let outcome = result
            .and_then(|(setup, checked)| self.add_checked(file, &setup, &checked))
            .unwrap_or_else(|failure| self.add_failure(failure));
        self.outcomes.push(outcome);
    }

    fn add_checked(
        &mut self,
        file: &Path,
        setup: &Setup,
        checked: &Checked,
    ) -> Result<Outcome, Failure> {
        let against = self.compare_with_baseline(file, setup, checked)?;
        let outcome = Outcome::new(file, checked, setup.fail_on, against.as_ref());
        if self.args.json {
            self.print_json(checked, &outcome, against.as_ref());
        } else if !self.args.brief && !self.prints_document {
            self.print_text(file, checked, against.as_ref());
        }
        if let Some(page) = &mut self.page {
            page.add(file, checked, outcome.remark.as_deref());
        }
        self.sources
            .extend_from_slice(checked.model.scene().sources());
        Ok(outcome)
    }

    fn add_failure(&mut self, failure: Failure) -> Outcome {
        if !self.args.brief {
            failure.print(self.args.json);
        }
        if let Some(page) = &mut self.page {
            page.add_unreadable(&failure.file, &failure.message);
        }
        Outcome::unreadable(failure)
    }

    /// Compares the findings with the file's baseline, if it has one. Under `--save-baseline` they are recorded
    /// first, and so are all accepted.
    fn compare_with_baseline(
        &mut self,
        file: &Path,
        setup: &Setup,
        checked: &Checked,
    ) -> Result<Option<BaselineCheck>, Failure> {
        if let Some(recording) = &mut self.recording {
            recording.record(file, &checked.report);
            return Ok(Some(recording.check(file, &checked.report)));
        }
        let Some(path) = &setup.baseline else {
            return Ok(None);
        };
        Ok(Some(
            self.baselines.read(path)?.check(file, &checked.report),
        ))
    }

    fn print_json(&self, checked: &Checked, outcome: &Outcome, against: Option<&BaselineCheck>) {
        let max_places = self.args.max_json_places();
        let mut gate_keys = serde_json::json!({ "fails_gate": outcome.status != Status::Fine });
        if let Some(against) = against {
            gate_keys["baseline"] = serde_json::json!({
                "new": against.new[..max_places.min(against.new.len())],
                "new_count": against.new.len(),
                "fixed": against.fixed[..max_places.min(against.fixed.len())],
                "fixed_count": against.fixed.len(),
                "accepted_count": against.accepted,
            });
        }
        let body = json::Both {
            first: checked.report.with_max_places(max_places),
            second: gate_keys,
        };
        json::print(&outcome.file, body);
    }

    fn print_text(&mut self, file: &Path, checked: &Checked, against: Option<&BaselineCheck>) {
        let mut text = text::report(file, checked, &mut self.explained);
        if let Some(against) = against {
            text += &text::against_baseline(against, &checked.model);
        }
        if self.has_many_files {
            text.push('\n');
        }
        terminal::print(&text);
    }

    fn finish(mut self, unbuilt: &UnbuiltScripts) -> Result<Vec<Outcome>, Failure> {
        gate::sort_worst_first(&mut self.outcomes);
        if !self.prints_document {
            self.print_summary();
        }
        self.write_documents(unbuilt)?;
        if let Some(path) = &self.args.save_baseline {
            let with_findings = self
                .outcomes
                .iter()
                .filter(|outcome| outcome.remark.is_some());
            terminal::note(&format!(
                "Accepted the findings of {} in {}.",
                readable::counted(with_findings.count(), "file"),
                path.display()
            ));
        }
        Ok(self.outcomes)
    }

    fn print_summary(&self) {
        if self.args.brief {
            terminal::print(&text::brief(&self.outcomes));
        }
        if self.args.brief || (self.has_many_files && !self.args.json) {
            terminal::print(&(gate::tally(&self.outcomes) + "\n"));
        }
    }

    fn write_documents(&mut self, unbuilt: &UnbuiltScripts) -> Result<(), Failure> {
        let args = self.args;
        if let (Some(path), Some(baseline)) = (&args.save_baseline, self.recording.take()) {
            // Any file at this path was read as a baseline at the start, so it is safe to replace.
            self.write(path, Replace::Anything, &baseline.to_text())?;
        }
        if let (Some(path), Some(mut page)) = (&args.report, self.page.take()) {
            page.warning = unbuilt.notice();
            self.write(path, HtmlReport::REPORT_ONLY, &page.finish())?;
        }
        if let Some(path) = &args.junit {
            self.write(path, ci::JUNIT_ONLY, &ci::junit(&self.outcomes, unbuilt))?;
        }
        if let Some(path) = &args.markdown {
            self.write(
                path,
                ci::MARKDOWN_ONLY,
                &ci::markdown(&self.outcomes, unbuilt),
            )?;
        }
        Ok(())
    }

    /// Saves a document, or prints it if the path is `-`.
    fn write(&self, path: &Path, replace: Replace, text: &str) -> Result<(), Failure> {
        if is_standard_output(path) {
            terminal::print_plain(text);
            return Ok(());
        }
        let destination = Destination {
            path,
            sources: &self.sources,
            replace,
        };
        destination.save(text.as_bytes()).with_file(path)
    }
}
