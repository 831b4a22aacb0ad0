//! Saving exports, reports and screenshots in the background. Each save runs to its end, whatever
//! the user asks for next.

use super::handover::HandoverOutcome;
use crate::report::HtmlReport;
use crate::state::Snapshot;
use crate::support::{IgnoredInKey, Job, JobMonitor, unsound_as_written};
use crate::view::{OffscreenRenderer, ViewContents, encode_png};
use meshloupe_core::base::{Error, Progress, Result};
use meshloupe_core::edit::Recipe;
use meshloupe_core::export::{Destination, Export, Replace};
use meshloupe_core::io::Target;
use meshloupe_core::project::Pipeline;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// Something to save, with all that it is made from. It is fixed when the user asks, so opening or
/// saving another file meanwhile cannot change what is written.
#[derive(Clone)]
pub struct Output {
    pub snapshot: Box<Snapshot>,
    pub content: OutputContent,
}

#[derive(Clone)]
pub enum OutputContent {
    Export {
        recipe: Recipe,
        target: Target,
    },
    Report {
        name: String,
        pipeline: Box<Pipeline>,
    },
    Screenshot {
        contents: Box<ViewContents>,
        size: [u32; 2],
        scale: f32,
    },
}

/// Which files the user has agreed to replace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Consent {
    None,
    /// The user agreed to replace the one file that they chose in the system's dialog. The dialog knows nothing of
    /// sidecars, which are the other files that an export writes beside it.
    NamedFile,
    /// The user was told which files are in the way, and agreed to all of them.
    AllInTheWay,
}

impl Output {
    pub fn new(snapshot: &Snapshot, content: OutputContent) -> Self {
        Self {
            snapshot: Box::new(snapshot.clone()),
            content,
        }
    }

    pub fn extension(&self) -> &'static str {
        match self.content {
            OutputContent::Export { target, .. } => target.extension,
            OutputContent::Report { .. } => "html",
            OutputContent::Screenshot { .. } => "png",
        }
    }

    /// Writes the output, and returns what a repair has left wrong in the file.
    fn write(&self, path: &Path, consent: Consent, progress: &Progress) -> Result<Vec<String>> {
        let snapshot = &self.snapshot;
        let replace = if consent == Consent::None {
            Replace::Nothing
        } else {
            Replace::Anything
        };
        let destination = Destination {
            path,
            sources: snapshot.source.sources(),
            replace,
        };
        match &self.content {
            OutputContent::Export { recipe, target } => {
                let model = snapshot.model_by(&recipe.for_target(*target), progress)?;
                let export = Export::new(&model, *target, path, progress)?;
                if consent == Consent::NamedFile {
                    refuse_sidecars_in_the_way(&export, &destination)?;
                }
                export.save(&destination)?;
                if recipe.repair().is_some() {
                    return unsound_as_written(&export, progress);
                }
            }
            OutputContent::Report { name, pipeline } => {
                let checked = pipeline.check(
                    snapshot.model.0.clone(),
                    snapshot.report.as_deref(),
                    progress,
                )?;
                let mut page = HtmlReport::start(1);
                page.add(name.as_ref(), &checked, None);
                destination.save(page.finish().as_bytes())?;
            }
            OutputContent::Screenshot {
                contents,
                size,
                scale,
            } => {
                let picture = OffscreenRenderer::new()
                    .and_then(|mut offscreen| offscreen.picture(contents, *size, *scale));
                destination.save(&picture.and_then(encode_png).map_err(Error::Refused)?)?;
            }
        }
        Ok(Vec::new())
    }
}

/// Fails if saving would replace any file but the one that the destination names.
fn refuse_sidecars_in_the_way(export: &Export, destination: &Destination) -> Result<()> {
    let mut sidecars = export.paths(destination.path);
    sidecars.retain(|path| path != destination.path);
    let careful = Destination {
        replace: Replace::Nothing,
        ..*destination
    };
    careful.check(&sidecars)
}

/// How a save ended, unless it failed. A failure is reported through the `JobMonitor`, as any job's is.
#[derive(Clone)]
pub enum SaveOutcome {
    Saved {
        path: PathBuf,
        /// The flaws that a repair has left in the file as it was written.
        not_mended: Vec<String>,
    },
    /// Nothing was saved, since that would replace files that the user has not agreed to replace.
    InTheWay {
        output: Output,
        path: PathBuf,
        message: String,
    },
    Handover(HandoverOutcome),
}

type SaveRequest = IgnoredInKey<Arc<dyn Fn(&Progress) -> Result<SaveOutcome> + Send + Sync>>;

/// The saves that are running, or whose outcome has not been taken yet.
pub struct Outputs {
    saving: Vec<Job<SaveRequest, SaveOutcome>>,
    jobs: JobMonitor,
}

impl Outputs {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            saving: Vec::new(),
            jobs: jobs.clone(),
        }
    }

    pub fn save(&mut self, output: Output, path: PathBuf, consent: Consent) {
        self.start("Saving", move |progress| {
            match output.write(&path, consent, progress) {
                Ok(not_mended) => Ok(SaveOutcome::Saved {
                    path: path.clone(),
                    not_mended,
                }),
                Err(error @ Error::Exists(_)) => Ok(SaveOutcome::InTheWay {
                    output: output.clone(),
                    path: path.clone(),
                    message: error.to_string(),
                }),
                Err(error) => Err(error),
            }
        });
    }

    /// Starts some work as a job of its own, so that no later request replaces it.
    pub fn start(
        &mut self,
        stage: &'static str,
        work: impl Fn(&Progress) -> Result<SaveOutcome> + Send + Sync + 'static,
    ) {
        let job = Job::new(
            &self.jobs,
            stage,
            |IgnoredInKey(work): &SaveRequest, task| work(task.progress),
        );
        job.want(IgnoredInKey(Arc::new(work)));
        self.saving.push(job);
    }

    /// Returns the outcome of one save that has ended, and forgets those that failed.
    pub fn take_outcome(&mut self) -> Option<SaveOutcome> {
        self.saving
            .retain(|job| !matches!(job.outcome(), Some(Err(_))));
        let finished = self.saving.iter().position(|job| job.outcome().is_some())?;
        self.saving.remove(finished).latest()
    }

    /// Waits for every save, so that closing the window loses nothing that the user asked to save.
    pub fn finish(&self) {
        while self.saving.iter().any(|job| job.outcome().is_none()) {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
