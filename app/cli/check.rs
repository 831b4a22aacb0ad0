//! `meshloupe check`.

use super::args::{CheckArgs, FailOn};
use super::{Failure, Status, WithFile, interrupt, json, terminal, text};
use crate::picture::HtmlReport;
use meshloupe_core::base::{Error, Pool, Progress, Result, readable};
use meshloupe_core::check::{Checked, Group, Verdict};
use meshloupe_core::export::Destination;
use meshloupe_core::project::{Listing, Pipeline};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::mpsc::channel;

pub fn run(args: &CheckArgs) -> Result<Status, Failure> {
    let listing = Listing::of(&args.paths);
    let total = listing.entries.len();
    let bar =
        if total > 1 { indicatif::ProgressBar::new(total as u64) } else { indicatif::ProgressBar::hidden() };
    let mut page = args.report.as_ref().map(|_| HtmlReport::start());
    let mut sources: Vec<PathBuf> = listing.entries.iter().map(|(file, _)| file.clone()).collect();
    // `None` for a file that could not be checked.
    let mut verdicts: Vec<Option<Verdict>> = Vec::new();
    check_in_order(listing, args.checks.pipeline(args.reading), |file, checked| {
        let checked = checked.with_file(file);
        bar.suspend(|| match &checked {
            Ok(checked) if args.json => json::print(file, &checked.report),
            Ok(checked) => {
                terminal::print(&(text::report(file, checked) + if total > 1 { "\n" } else { "" }))
            }
            Err(failure) => _ = failure.print(args.json),
        });
        if let Some(page) = &mut page {
            page.add(file, checked.as_ref().map_err(|failure| failure.message.as_str()));
            sources.extend(checked.iter().flat_map(|checked| checked.model.scene().sources()).cloned());
        }
        verdicts.push(checked.ok().map(|checked| checked.report.verdict()));
        bar.inc(1);
    });
    bar.finish_and_clear();
    if total > 1 && !args.json {
        terminal::print(&tally(
            &verdicts,
            args.checks.pipeline(args.reading).groups.len() >= Group::ALL.len(),
        ));
    }
    if let Some((page, path)) = page.zip(args.report.as_deref()) {
        interrupt::leave_no_partial_files();
        let destination = Destination { path, sources: &sources, replace: HtmlReport::OWN_KIND_ONLY };
        destination.save(page.finish().as_bytes()).with_file(path)?;
    }
    let least_failing = if args.fail_on == FailOn::Warn { Verdict::Warn } else { Verdict::Fail };
    Ok(if verdicts.contains(&None) {
        Status::Unusable
    } else if verdicts.iter().flatten().any(|&verdict| verdict >= least_failing) {
        Status::Finding
    } else {
        Status::Fine
    })
}

fn tally(verdicts: &[Option<Verdict>], is_every_group_asked: bool) -> String {
    let [pass, warn, fail, unreadable] =
        [Some(Verdict::Pass), Some(Verdict::Warn), Some(Verdict::Fail), None]
            .map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count());
    let passing = if is_every_group_asked { "will print" } else { "pass these checks" };
    format!(
        "{}: {pass} {passing}, {warn} with care, {fail} won't, {unreadable} unreadable\n",
        readable::counted(verdicts.len(), "file")
    )
}

/// Works on a few files at once, so that no more are in memory than that, and hands the results over in order.
fn check_in_order(listing: Listing, pipeline: Pipeline, mut each: impl FnMut(&Path, Result<Checked>)) {
    let at_once = (2 * rayon::current_num_threads()).min(Pool::THREADS);
    let mut started = listing.entries.into_iter().map(|(file, listed)| {
        let (sender, result) = channel();
        let (pipeline, path) = (pipeline.clone(), file.clone());
        Pool::spawn(move || {
            _ = sender.send(listed.and_then(|()| pipeline.run_on_file(&path, &Progress::default())))
        });
        (file, result)
    });
    let mut running = VecDeque::new();
    loop {
        running.extend(started.by_ref().take(at_once - running.len()));
        let Some((file, result)) = running.pop_front() else { break };
        each(&file, result.recv().unwrap_or(Err(Error::Internal)));
    }
}
