//! `meshloupe check --watch`.

use super::args::CheckArgs;
use super::terminal::{BOLD, WEAK, styled};
use super::{Failure, Status, WithFile, json, terminal, text};
use crate::support::wording;
use meshloupe_core::base::{Error, Progress, Result};
use meshloupe_core::check::{Checked, Report};
use meshloupe_core::compare::Comparison;
use meshloupe_core::model::Model;
use meshloupe_core::project::{FileEvent, Follower, Loaded};
use meshloupe_core::scene::{Options, Scene};
use meshloupe_core::watch::WatchMode;

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::channel;

/// The files saved last keep their whole model, with its BVH, since they are likely to be saved again.
const WARM_MODELS: usize = 4;

/// A file's last good save.
struct LastGood {
    /// After the edits.
    scene: Arc<Scene>,
    options: Options,
    report: Arc<Report>,
}

#[derive(Default)]
struct WatchLog {
    explained: text::Explained,
    most_places: usize,
    as_json: bool,
    last_good: BTreeMap<PathBuf, LastGood>,
    warm: VecDeque<Arc<Model>>,
}

pub fn run(args: &CheckArgs) -> Result<Status, Failure> {
    let (sender, events) = channel();
    let on_event = move |file: &Path, event| {
        if !matches!(
            event,
            FileEvent::Listed | FileEvent::Saving | FileEvent::Reading(_)
        ) {
            let _ = sender.send((file.to_owned(), event));
        }
    };
    let check = |loaded: Loaded, progress: &Progress| loaded.pipeline.run(loaded.scene, progress);
    let _follower = Follower::of_paths(
        args.paths.clone(),
        args.options.0.clone(),
        WatchMode::default(),
        check,
        on_event,
    );
    let mut log = WatchLog {
        as_json: args.json,
        most_places: if args.all_places {
            usize::MAX
        } else {
            json::LISTED_PLACES
        },
        ..WatchLog::default()
    };
    while let Ok(first) = events.recv() {
        // Saves that come faster than they are checked merge into one.
        let latest: BTreeMap<PathBuf, _> = [first].into_iter().chain(events.try_iter()).collect();
        for (file, event) in latest {
            if let Err(failure) =
                Error::catching_panic(|| log.on_event(&file, event)).with_file(&file)
            {
                failure.print(args.json);
            }
        }
    }
    Ok(Status::Fine)
}

impl WatchLog {
    fn on_event(&mut self, file: &Path, event: FileEvent<Checked>) -> Result<()> {
        let name = wording::printable(&file.to_string_lossy());
        match event {
            FileEvent::Loaded(checked) => self.print_save(file, checked),
            FileEvent::Failed(error) => return Err(error),
            FileEvent::Missing if file.is_dir() => {
                terminal::note(&format!("{name} has no mesh file; waiting for one"))
            }
            FileEvent::Missing => terminal::note(&format!("{name} is not there; waiting for it")),
            FileEvent::Removed if self.last_good.remove(file).is_some() => {
                terminal::note(&format!("{name} is gone"))
            }
            FileEvent::Unbuilt(scripts) => {
                if let Some(notice) = scripts.notice() {
                    terminal::warning(&notice);
                }
            }
            FileEvent::Listed | FileEvent::Removed | FileEvent::Saving | FileEvent::Reading(_) => {}
        }
        Ok(())
    }

    fn print_save(&mut self, file: &Path, new: Checked) {
        let progress = Progress::default();

        let kept = LastGood {
            scene: new.model.scene().clone(),
            options: new.model.options(),
            report: new.report.without_layers().into(),
        };
        let comparison = self.last_good.insert(file.to_owned(), kept).map(
            |LastGood {
                 scene,
                 options,
                 report,
             }| {
                let warm = self
                    .warm
                    .iter()
                    .position(|model| Arc::ptr_eq(model.scene(), &scene))
                    .and_then(|index| self.warm.remove(index));
                let model = warm.unwrap_or_else(|| Model::new(scene, options).into());
                Comparison::new(&Checked { model, report }, &new, &progress)
            },
        );
        self.warm.push_front(new.model.clone());
        self.warm.truncate(WARM_MODELS);

        let summary = |comparison: &Result<Comparison>| {
            comparison.as_ref().map_or_else(
                |error| format!("not compared: {error}"),
                Comparison::summary,
            )
        };
        let change = comparison.as_ref().map(summary);
        if self.as_json {
            let change: BTreeMap<_, _> = change
                .map(|change| ("change", change))
                .into_iter()
                .collect();
            json::print(
                file,
                json::Both {
                    first: new.report.with_max_places(self.most_places),
                    second: change,
                },
            );
        } else if let Some(change) = change {
            let (time, name) = (
                styled(WEAK, &wording::time_of_day()),
                styled(BOLD, &file.to_string_lossy()),
            );
            terminal::print(&format!(
                "{time} {name}  {} · {}\n",
                text::headline(&new.report),
                wording::printable(&change)
            ));
            let new_places = comparison
                .iter()
                .flatten()
                .flat_map(|comparison| &comparison.places.new);
            for place in new_places.take(text::LISTED_PLACES) {
                terminal::print(&format!(
                    "         new {}: {}\n",
                    place.kind.about().place,
                    text::place(place, &new.model)
                ));
            }
        } else {
            terminal::print(&text::report(file, &new, &mut self.explained));
        }
    }
}
