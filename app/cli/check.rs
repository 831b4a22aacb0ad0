//! `meshloupe check`.

use super::args::{CheckArgs, FailOn};
use super::{Failure, Status, WithFile, json, terminal, text};
use crate::picture::HtmlReport;
use indicatif::{ProgressBar, ProgressStyle};
use meshloupe_core::base::{Error, Pool, Progress, Result, readable};
use meshloupe_core::check::{Checked, Group, Verdict};
use meshloupe_core::export::Destination;
use meshloupe_core::project::{Listing, Pipeline};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

pub fn run(args: &CheckArgs) -> Result<Status, Failure> {
    let listing = Listing::of(&args.paths, &args.also);
    let total = listing.entries.len();
    let style = ProgressStyle::with_template(if total > 1 { "{bar:30} {pos}/{len} {msg}" } else { "{msg}" });
    let bar =
        ProgressBar::new(total as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let mut page = args.report.as_ref().map(|_| HtmlReport::start());
    let mut sources: Vec<PathBuf> = listing.entries.iter().map(|(file, _)| file.clone()).collect();
    // `None` for a file that could not be checked.
    let mut verdicts: Vec<Option<Verdict>> = Vec::new();
    check_in_order(listing, args.checks.pipeline(&args.reading), &bar, |file, checked| {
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
            args.checks.pipeline(&args.reading).groups.len() >= Group::ALL.len(),
        ));
    }
    if let Some((page, path)) = page.zip(args.report.as_deref()) {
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
        "{}: {pass} {passing}, {warn} with care, {fail} failing, {unreadable} unreadable\n",
        readable::counted(verdicts.len(), "file")
    )
}

/// Works on a few files at once, so that no more are in memory than that, and hands the results over in order.
fn check_in_order(
    listing: Listing,
    pipeline: Pipeline,
    bar: &ProgressBar,
    mut each: impl FnMut(&Path, Result<Checked>),
) {
    let at_once = (2 * rayon::current_num_threads()).min(Pool::THREADS);
    let mut started = listing.entries.into_iter().map(|(file, listed)| {
        let (sender, result) = channel();
        let (pipeline, path, progress) = (pipeline.clone(), file.clone(), Progress::default());
        let watched = progress.clone();
        Pool::spawn(move || _ = sender.send(listed.and_then(|()| pipeline.run_on_file(&path, &progress))));
        (file, watched, result)
    });
    let mut running = VecDeque::new();
    loop {
        running.extend(started.by_ref().take(at_once - running.len()));
        let Some((file, progress, result)) = running.pop_front() else { break };
        let checked = loop {
            match result.recv_timeout(Duration::from_millis(400)) {
                Err(RecvTimeoutError::Timeout) => {
                    let (stage, fraction) = progress.state();
                    bar.set_message(format!("{stage} {:.0}%", fraction * 100.0));
                }
                received => break received.unwrap_or(Err(Error::Internal)),
            }
        };
        each(&file, checked);
    }
}
