//! `meshloupe check --watch`.

use super::args::CheckArgs;
use super::terminal::{BOLD, WEAK, styled};
use super::{Failure, Status, json, terminal, text};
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

/// This many files, the last ones saved, keep their whole model with its BVH, as they are likely to be saved again.
const WARM_MODELS: usize = 4;

pub fn run(args: &CheckArgs) -> Result<Status, Failure> {
    let (sender, events) = channel();
    let _follower = Follower::of_paths(
        args.paths.clone(),
        args.options.project.clone(),
        WatchMode::default(),
        |loaded: Loaded, progress: &Progress| loaded.pipeline.run(loaded.scene, progress),
        move |file, event| {
            if is_printed(&event) {
                let _ = sender.send((file.to_owned(), event));
            }
        },
    );
    let mut log = WatchLog {
        as_json: args.json,
        max_json_places: args.max_json_places(),
        ..WatchLog::default()
    };
    while let Ok(first) = events.recv() {
        // Only each file's last event is kept, so saves that come faster than they are printed merge into one.
        let latest: BTreeMap<PathBuf, _> = [first].into_iter().chain(events.try_iter()).collect();
        for (file, event) in latest {
            if let Err(error) = Error::catching_panic(|| log.on_event(&file, event)) {
                Failure::new(&file, error).print(args.json);
            }
        }
    }
    Ok(Status::Fine)
}

/// Returns whether an event has anything to print. Silent ones are never queued, since only a file's last event
/// is kept, and a silent one would displace one that prints.
fn is_printed(event: &FileEvent<Checked>) -> bool {
    !matches!(
        event,
        FileEvent::Listed | FileEvent::Saving | FileEvent::Reading(_)
    )
}

/// A file's last save that could be checked. It is enough to make the model again, and much smaller than the model.
struct LastGood {
    /// The scene after the edits.
    scene: Arc<Scene>,
    options: Options,
    report: Arc<Report>,
}

/// Prints each save, and remembers enough of it to say what the next one changes.
#[derive(Default)]
struct WatchLog {
    as_json: bool,
    max_json_places: usize,
    explained: text::Explained,
    last_good: BTreeMap<PathBuf, LastGood>,
    /// The models of the last saves, newest first.
    warm_models: VecDeque<Arc<Model>>,
}

impl WatchLog {
    fn on_event(&mut self, file: &Path, event: FileEvent<Checked>) -> Result<()> {
        let name = wording::printable(&file.to_string_lossy());
        match event {
            FileEvent::Loaded(checked) => self.on_save(file, &checked),
            FileEvent::Failed(error) => return Err(error),
            FileEvent::Missing if file.is_dir() => {
                terminal::note(&format!("{name} has no mesh file; waiting for one"));
            }
            FileEvent::Missing => terminal::note(&format!("{name} is not there; waiting for it")),
            FileEvent::Removed => {
                if self.last_good.remove(file).is_some() {
                    terminal::note(&format!("{name} is gone"));
                }
            }
            FileEvent::Unbuilt(scripts) => {
                if let Some(notice) = scripts.notice() {
                    terminal::warning(&notice);
                }
            }
            FileEvent::Listed | FileEvent::Saving | FileEvent::Reading(_) => {}
        }
        Ok(())
    }

    /// Prints the whole report of a file's first save, and only what has changed for a later one.
    fn on_save(&mut self, file: &Path, new: &Checked) {
        let comparison = self
            .replace_last_good(file, new)
            .map(|old| Comparison::new(&old, new, &Progress::default()));
        self.warm_models.push_front(new.model.clone());
        self.warm_models.truncate(WARM_MODELS);

        if self.as_json {
            self.print_json(file, new, comparison.as_ref());
        } else if let Some(comparison) = &comparison {
            print_change(file, new, comparison);
        } else {
            terminal::print(&text::report(file, new, &mut self.explained));
        }
    }

    /// Remembers a save, and returns the file's save before it.
    fn replace_last_good(&mut self, file: &Path, new: &Checked) -> Option<Checked> {
        let kept = LastGood {
            scene: new.model.scene().clone(),
            options: new.model.options(),
            report: new.report.without_layers().into(),
        };
        let old = self.last_good.insert(file.to_owned(), kept)?;
        let model = self
            .take_warm_model(&old.scene)
            .unwrap_or_else(|| Model::new(old.scene, old.options).into());
        Some(Checked {
            model,
            report: old.report,
        })
    }

    fn take_warm_model(&mut self, scene: &Arc<Scene>) -> Option<Arc<Model>> {
        let is_of_scene = |model: &Arc<Model>| Arc::ptr_eq(model.scene(), scene);
        let index = self.warm_models.iter().position(is_of_scene)?;
        self.warm_models.remove(index)
    }

    fn print_json(&self, file: &Path, new: &Checked, comparison: Option<&Result<Comparison>>) {
        let mut change_keys = BTreeMap::new();
        if let Some(comparison) = comparison {
            change_keys.insert("change", summary(comparison));
        }
        let body = json::Both {
            first: new.report.with_max_places(self.max_json_places),
            second: change_keys,
        };
        json::print(file, body);
    }
}

fn summary(comparison: &Result<Comparison>) -> String {
    match comparison {
        Ok(comparison) => comparison.summary(),
        Err(error) => format!("not compared: {error}"),
    }
}

fn print_change(file: &Path, new: &Checked, comparison: &Result<Comparison>) {
    terminal::print(&format!(
        "{} {}  {} · {}\n",
        styled(WEAK, &wording::time_of_day()),
        styled(BOLD, &file.to_string_lossy()),
        text::headline(&new.report),
        wording::printable(&summary(comparison))
    ));
    let Ok(comparison) = comparison else {
        return;
    };
    for place in comparison.places.new.iter().take(text::LISTED_PLACES) {
        let kind = place.kind.about().place;
        terminal::print(&format!(
            "         new {kind}: {}\n",
            text::place(place, &new.model)
        ));
    }
}
