//! The files of a folder view. Only each one's verdict and thumbnail are kept, and they follow its saves.

use super::Preferences;
use super::thumbnails::Painter;
use crate::support::{ByIdentity, JobMonitor, Standing, wording};
use meshloupe_core::base::{Progress, Result, lock, readable};
use meshloupe_core::check::{Judgement, PrinterChoice};
use meshloupe_core::project::{FileEvent, Follower, Loaded, Project};
use meshloupe_core::watch::WatchMode;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

/// What a card shows of a file that was checked.
pub struct Summary {
    /// How the file ranks among others, for sorting the worst first.
    pub standing: Standing,
    pub judgement: Judgement,
    /// The size of the model's bounding box, as text.
    pub size: String,
    pub diagonal_mm: f64,
    /// The printer that it was judged by, in words.
    pub printer: String,
    /// A JPEG for the dark theme and one for the light theme, or `None` without a graphics driver.
    pub thumbnails: Option<[ByIdentity<Vec<u8>>; 2]>,
}

#[derive(Clone)]
pub struct GalleryEntry {
    pub path: PathBuf,
    /// The file's path below the folder, or its whole path if the gallery is not of one folder.
    pub name: String,
    pub modified: Option<SystemTime>,
    /// The last outcome that is known. There is none until the file has been checked.
    pub outcome: Option<Result<Arc<Summary>, String>>,
    /// Whether a newer outcome is on its way.
    pub is_pending: bool,
}

impl GalleryEntry {
    pub fn standing(&self) -> Option<Standing> {
        match self.outcome.as_ref()? {
            Ok(summary) => Some(summary.standing),
            Err(_) => Some(Standing::UNREADABLE),
        }
    }
}

/// What the follower keeps up to date, whether or not the window is drawing.
struct Contents {
    entries: BTreeMap<PathBuf, GalleryEntry>,
    /// The list that `Gallery::entries` last returned, or `None` if an entry may have changed since.
    published: Option<ByIdentity<Vec<GalleryEntry>>>,
    has_listed: bool,
    opened_at: SystemTime,
    just_saved: Option<PathBuf>,
    unbuilt_notice: Option<String>,
}

/// A follower, with the printer that it judges by.
struct Judging {
    strict: bool,
    printer: PrinterChoice,
    _follower: Follower,
}

pub struct Gallery {
    pub name: String,
    /// The folders and files that the user opened.
    pub roots: Vec<PathBuf>,
    project: Project,
    contents: Arc<Mutex<Contents>>,
    painter: Arc<Painter>,
    judging: Option<Judging>,
    jobs: JobMonitor,
}

impl Gallery {
    pub fn new(roots: Vec<PathBuf>, project: Project, jobs: &JobMonitor) -> Self {
        let name = match &roots[..] {
            [only] => {
                wording::file_name(&dunce::canonicalize(only).unwrap_or_else(|_| only.clone()))
            }
            _ => readable::counted(roots.len(), "item"),
        };
        let contents = Contents {
            entries: BTreeMap::new(),
            published: None,
            has_listed: false,
            opened_at: SystemTime::now(),
            just_saved: None,
            unbuilt_notice: None,
        };
        Self {
            name,
            roots,
            project,
            contents: Arc::new(Mutex::new(contents)),
            painter: Arc::default(),
            judging: None,
            jobs: jobs.clone(),
        }
    }

    /// Starts checking, or starts again if the printer or the strictness has changed.
    pub fn judge_by(&mut self, preferences: &Preferences) {
        if let Some(judging) = &self.judging
            && judging.printer == preferences.printer
            && judging.strict == preferences.strict
        {
            return;
        }
        self.judging = Some(Judging {
            printer: preferences.printer.clone(),
            strict: preferences.strict,
            _follower: self.start_follower(preferences.clone()),
        });
    }

    fn start_follower(&self, preferences: Preferences) -> Follower {
        let painter = self.painter.clone();
        let contents = self.contents.clone();
        let roots = self.roots.clone();
        let jobs = self.jobs.clone();
        Follower::of_paths(
            self.roots.clone(),
            self.project.clone(),
            WatchMode::default(),
            move |loaded, progress| summarize(loaded, &preferences, &painter, progress),
            move |path, event| {
                lock(&contents).on_event(path, &roots, event);
                jobs.wake();
            },
        )
    }

    /// Returns the entries, sorted by path, once the folders have been listed.
    pub fn entries(&self) -> Option<ByIdentity<Vec<GalleryEntry>>> {
        let mut contents = lock(&self.contents);
        if !contents.has_listed {
            return None;
        }
        if contents.published.is_none() {
            let entries = contents.entries.values().cloned().collect();
            contents.published = Some(ByIdentity::new(entries));
        }
        contents.published.clone()
    }

    /// Returns what to say of the scripts that have no card, because the user did not ask for them to be run.
    pub fn unbuilt_notice(&self) -> Option<String> {
        lock(&self.contents).unbuilt_notice.clone()
    }

    /// Returns the file that was saved last, if one was saved since the last call.
    pub fn take_just_saved(&self) -> Option<PathBuf> {
        lock(&self.contents).just_saved.take()
    }
}

impl Drop for Gallery {
    fn drop(&mut self) {
        // The graphics driver crashes if it is still at work when the process exits.
        self.painter.shut_down();
    }
}

impl Contents {
    fn on_event(&mut self, path: &Path, roots: &[PathBuf], event: FileEvent<Summary>) {
        if let FileEvent::Unbuilt(scripts) = &event {
            self.unbuilt_notice = scripts.notice().map(|notice| wording::printable(&notice));
            return;
        }
        self.published = None;
        self.has_listed = true;
        if matches!(event, FileEvent::Removed | FileEvent::Missing) {
            self.entries.remove(path);
            return;
        }
        let modified = path
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok();
        let entry = self
            .entries
            .entry(path.to_owned())
            .or_insert_with(|| GalleryEntry {
                path: path.to_owned(),
                name: entry_name(path, roots),
                // A file that came after the folder was opened starts with no date, so that it counts as just saved.
                modified: modified.filter(|&time| time < self.opened_at),
                outcome: None,
                is_pending: true,
            });
        entry.is_pending = !matches!(event, FileEvent::Loaded(_) | FileEvent::Failed(_));
        match event {
            FileEvent::Reading(_) if entry.modified != modified => {
                entry.modified = modified;
                self.just_saved = Some(path.to_owned());
            }
            FileEvent::Loaded(summary) => entry.outcome = Some(Ok(summary.into())),
            FileEvent::Failed(error) => {
                entry.outcome = Some(Err(wording::sentence(&error.to_string())));
            }
            _ => {}
        }
    }
}

/// Returns the path below the folder if the gallery is of one folder, and otherwise the whole path.
fn entry_name(path: &Path, roots: &[PathBuf]) -> String {
    if let [root] = roots
        && let Ok(below) = path.strip_prefix(root)
        && !below.as_os_str().is_empty()
    {
        return wording::printable(&below.to_string_lossy());
    }
    wording::printable(&path.to_string_lossy())
}

/// Checks a file, and keeps only what its card shows.
fn summarize(
    loaded: Loaded,
    preferences: &Preferences,
    painter: &Painter,
    progress: &Progress,
) -> Result<Summary> {
    let for_this_file = Preferences {
        project_pipeline: loaded.pipeline.into(),
        ..preferences.clone()
    };
    let pipeline = for_this_file.pipeline(&for_this_file.project_pipeline.recipe);
    let checked = pipeline.run(loaded.scene, progress)?;
    let bounds = checked.model.bounds();
    Ok(Summary {
        standing: Standing::of(&checked.report),
        judgement: checked.report.judgement(),
        size: readable::size(bounds.size()),
        diagonal_mm: bounds.diagonal(),
        printer: wording::printer(&checked.report.printer()),
        thumbnails: painter.thumbnails(&checked),
    })
}
