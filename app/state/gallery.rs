//! Many files at once: each one's verdict and thumbnail, kept up to date, and nothing else of it.

use super::Preferences;
use crate::report::ReportImages;
use crate::support::{ByIdentity, JobMonitor, Standing, wording};
use crate::theme;
use crate::view::{OffscreenRenderer, encode_jpeg};
use meshloupe_core::base::{Progress, Result, lock, readable};
use meshloupe_core::check::{Checked, Judgement};
use meshloupe_core::project::{FileEvent, Follower, Loaded, Project};
use meshloupe_core::watch::WatchMode;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

/// In pixels, which is a card's size on a screen of double density, less a little.
pub const THUMBNAIL_SIZE: [u32; 2] = [320, 220];

pub struct Summary {
    pub standing: Standing,
    pub judgement: Judgement,
    pub size: String,
    pub diagonal_mm: f64,
    /// As JPEG, for the dark and the light theme. `None` without a graphics driver.
    pub thumbnails: Option<[ByIdentity<Vec<u8>>; 2]>,
}

#[derive(Clone)]
pub struct GalleryEntry {
    pub path: PathBuf,
    /// Its path below the folder.
    pub name: String,
    pub modified: Option<SystemTime>,
    /// The last that is known. `None` until it has been checked.
    pub outcome: Option<Result<Arc<Summary>, String>>,
    pub is_pending: bool,
}

impl GalleryEntry {
    pub fn standing(&self) -> Option<Standing> {
        Some(
            self.outcome
                .as_ref()?
                .as_ref()
                .map_or(Standing::UNREADABLE, |summary| summary.standing),
        )
    }
}

#[derive(Default)]
struct Shelf {
    entries: BTreeMap<PathBuf, GalleryEntry>,
    /// The entries as they were last handed out. `None` once they have changed.
    published: Option<ByIdentity<Vec<GalleryEntry>>>,
    has_listed: bool,
    opened_at: Option<SystemTime>,
    just_saved: Option<PathBuf>,
    unbuilt_notice: Option<String>,
}

#[derive(Default)]
enum Painter {
    #[default]
    Unstarted,
    Ready(Box<OffscreenRenderer>),
    Gone,
}

pub struct Gallery {
    pub name: String,
    pub roots: Vec<PathBuf>,
    project: Project,
    shelf: Arc<Mutex<Shelf>>,
    painter: Arc<Mutex<Painter>>,
    /// With the preferences that it judges by.
    follower: Option<(Preferences, Follower)>,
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
        let shelf = Arc::new(Mutex::new(Shelf {
            opened_at: Some(SystemTime::now()),
            ..Shelf::default()
        }));
        Self {
            name,
            roots,
            project,
            shelf,
            painter: Arc::default(),
            follower: None,
            jobs: jobs.clone(),
        }
    }

    /// Starts checking, or starts again if the printer has changed.
    pub fn judge_by(&mut self, preferences: &Preferences) {
        if self
            .follower
            .as_ref()
            .is_some_and(|(known, _)| known.printer == preferences.printer)
        {
            return;
        }
        let (own, painter) = (preferences.clone(), self.painter.clone());
        let digest = move |loaded: Loaded, progress: &Progress| {
            let recipe = loaded.pipeline.recipe.clone();
            let pipeline = Preferences {
                project: loaded.pipeline.into(),
                ..own.clone()
            }
            .pipeline(&recipe);
            Ok(summarize(&pipeline.run(loaded.scene, progress)?, &painter))
        };
        let (shelf, roots, jobs) = (self.shelf.clone(), self.roots.clone(), self.jobs.clone());
        let on_event = move |path: &Path, event| {
            lock(&shelf).take_in(path, &roots, event);
            jobs.wake();
        };
        let follower = Follower::of_paths(
            self.roots.clone(),
            self.project.clone(),
            WatchMode::default(),
            digest,
            on_event,
        );
        self.follower = Some((preferences.clone(), follower));
    }

    /// By path. `None` until the folders have been listed.
    pub fn entries(&self) -> Option<ByIdentity<Vec<GalleryEntry>>> {
        let Shelf {
            entries,
            published,
            has_listed,
            ..
        } = &mut *lock(&self.shelf);
        has_listed.then(|| {
            published
                .get_or_insert_with(|| ByIdentity::new(entries.values().cloned().collect()))
                .clone()
        })
    }

    /// What to say of the scripts that have no card, because the user did not ask for them to be run.
    pub fn unbuilt_notice(&self) -> Option<String> {
        lock(&self.shelf).unbuilt_notice.clone()
    }

    /// The file that was saved last, once.
    pub fn take_just_saved(&self) -> Option<PathBuf> {
        lock(&self.shelf).just_saved.take()
    }
}

impl Drop for Gallery {
    /// The graphics driver crashes if it is still at work when the process exits.
    fn drop(&mut self) {
        *lock(&self.painter) = Painter::Gone;
    }
}

impl Shelf {
    fn take_in(&mut self, path: &Path, roots: &[PathBuf], event: FileEvent<Summary>) {
        if let FileEvent::Unbuilt(scripts) = &event {
            self.unbuilt_notice = scripts.notice().map(|notice| wording::printable(&notice));
            return;
        }
        (self.published, self.has_listed) = (None, true);
        if matches!(event, FileEvent::Removed | FileEvent::Missing) {
            return drop(self.entries.remove(path));
        }
        let modified = path.metadata().and_then(|about| about.modified()).ok();
        // One that came after the folder was opened counts as just saved.
        let is_old = |at: &SystemTime| self.opened_at.is_some_and(|opened| *at < opened);
        let entry = self.entries.entry(path.to_owned()).or_insert_with(|| {
            let below = if let [root] = roots {
                path.strip_prefix(root).ok()
            } else {
                None
            };
            let name = below
                .filter(|below| !below.as_os_str().is_empty())
                .unwrap_or(path);
            let name = wording::printable(&name.to_string_lossy());
            GalleryEntry {
                path: path.to_owned(),
                name,
                modified: modified.filter(is_old),
                outcome: None,
                is_pending: true,
            }
        });
        entry.is_pending = !matches!(event, FileEvent::Loaded(_) | FileEvent::Failed(_));
        match event {
            FileEvent::Reading(_)
                if std::mem::replace(&mut entry.modified, modified) != modified =>
            {
                self.just_saved = Some(path.to_owned())
            }
            FileEvent::Loaded(summary) => entry.outcome = Some(Ok(summary.into())),
            FileEvent::Failed(error) => {
                entry.outcome = Some(Err(wording::sentence(&error.to_string())))
            }
            _ => {}
        }
    }
}

fn summarize(checked: &Checked, painter: &Mutex<Painter>) -> Summary {
    let bounds = checked.model.bounds();
    Summary {
        standing: Standing::of(&checked.report),
        judgement: checked.report.judgement(),
        size: readable::size(bounds.size()),
        diagonal_mm: bounds.diagonal(),
        thumbnails: thumbnails(checked, painter),
    }
}

fn thumbnails(checked: &Checked, painter: &Mutex<Painter>) -> Option<[ByIdentity<Vec<u8>>; 2]> {
    let images = ReportImages::with_file_colors(
        checked,
        &theme::DARK,
        f64::from(THUMBNAIL_SIZE[0]) / f64::from(THUMBNAIL_SIZE[1]),
        false,
    )
    .ok()?;
    let views = [
        images.thumbnail(),
        images.with_palette(&theme::LIGHT).thumbnail(),
    ];
    let pictures = {
        let mut painter = lock(painter);
        if matches!(*painter, Painter::Unstarted) {
            *painter = OffscreenRenderer::new()
                .map_or(Painter::Gone, |renderer| Painter::Ready(renderer.into()));
        }
        let Painter::Ready(renderer) = &mut *painter else {
            return None;
        };
        views.map(|mut contents| {
            contents.frame.colors.background = contents.palette.panel.to_array();
            renderer.picture(&contents, THUMBNAIL_SIZE, 1.0)
        })
    };
    let [dark, light] =
        pictures.map(|picture| picture.and_then(encode_jpeg).ok().map(ByIdentity::new));
    Some([dark?, light?])
}
