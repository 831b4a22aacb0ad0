//! `meshloupe check --watch`.

use super::args::Check;
use super::json::{self, CheckJson};
use super::terminal::{self, BOLD, WEAK, styled};
use super::{Blame, Failure, Status, check, text};
use meshloupe_core::compare::Comparison;
use meshloupe_core::watch::{Event, Mode, Watch};
use meshloupe_core::{Model, Progress, Report, Scene};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

const RESCAN: Duration = Duration::from_secs(1);
/// Each watch takes one of the user's few file event queues, so further files are only polled.
const MOST_WITH_EVENTS: usize = 32;

struct Followed {
    _watch: Watch,
    last_good: Option<(Model, Report)>,
}

pub fn run(args: &Check) -> Result<Status, Failure> {
    let mut found: Vec<PathBuf> = check::expand(&args.paths).into_iter().collect::<Result<_, _>>()?;
    // With no room in the channel, saves that come faster than they are checked merge into one.
    let (sender, events) = std::sync::mpsc::sync_channel(0);
    let (mut followed, mut scanned) = (BTreeMap::new(), Instant::now());
    loop {
        if scanned.elapsed() > RESCAN {
            (found, scanned) = (check::expand(&args.paths).into_iter().flatten().collect(), Instant::now());
        }
        for file in found.drain(..) {
            let mode = if followed.len() < MOST_WITH_EVENTS { Mode::default() } else { Mode::Polling };
            followed.entry(file).or_insert_with_key(|file: &PathBuf| {
                let (sender, name) = (sender.clone(), file.clone());
                let watch =
                    Watch::start(file.clone(), mode, move |event| _ = sender.send((name.clone(), event)));
                Followed { _watch: watch, last_good: None }
            });
        }
        let Ok((file, event)) = events.recv_timeout(RESCAN) else { continue };
        let file = &file;
        let Some(Followed { last_good, .. }) = followed.get_mut(file) else { continue };
        let outcome = match event {
            Event::Loaded { scene, .. } => print_save(file, scene, last_good, args).blame(file),
            Event::Failed(error) => Err(error).blame(file),
            Event::Missing => {
                terminal::note(&format!("{} is not there; waiting for it", file.display()));
                continue;
            }
            Event::Saving => continue,
        };
        if let Err(failure) = outcome {
            failure.print(args.json);
        }
    }
}

fn print_save(
    file: &Path,
    scene: Arc<Scene>,
    last_good: &mut Option<(Model, Report)>,
    args: &Check,
) -> meshloupe_core::Result<()> {
    let (printer, progress) = (args.checks.printer(), Progress::default());
    let model = Model::new(scene, args.reading.options());
    let report = Report::of(&model, args.checks.groups(), &printer.criteria(), &progress)?;
    let comparison = last_good
        .as_ref()
        .map(|(old, old_report)| Comparison::new((old, old_report), (&model, &report), &progress));
    let change = comparison.as_ref().map(|comparison| {
        comparison.as_ref().map_or_else(|error| format!("not compared: {error}"), Comparison::summary)
    });
    match change {
        _ if args.json => json::print(file, CheckJson::new(&model, &report, change)),
        None => terminal::print(&text::report(file, &model, &report, &printer)),
        Some(change) => {
            let time = crate::words::time_of_day();
            terminal::print(&format!(
                "{} {}  {} · {change}\n",
                styled(WEAK, &time),
                styled(BOLD, &file.to_string_lossy()),
                text::headline(&report)
            ));
            for place in comparison
                .iter()
                .flatten()
                .flat_map(|comparison| &comparison.places.new)
                .take(text::LISTED_PLACES)
            {
                terminal::print(&format!(
                    "         new {}: {}\n",
                    place.kind.about().place,
                    text::place(place, &model, &printer)
                ));
            }
        }
    }
    *last_good = Some((model, report));
    Ok(())
}
