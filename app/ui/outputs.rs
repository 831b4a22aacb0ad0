//! Saving exports, reports and screenshots in the background. Each runs to its end, whatever is asked next.

use crate::picture::{HtmlReport, OffscreenRenderer, ViewContents, encode_png};
use crate::state::Snapshot;
use crate::support::{IgnoredInKey, Job, JobMonitor, Slicer};
use meshloupe_core::base::{Error, Progress, Result};
use meshloupe_core::edit::Recipe;
use meshloupe_core::export::{Destination, Export, Replace};
use meshloupe_core::io::Target;
use meshloupe_core::project::Pipeline;
use std::path::{Path, PathBuf};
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
    Export { recipe: Recipe, target: Target },
    ForSlicer(Slicer),
    Report { name: String, pipeline: Box<Pipeline> },
    Screenshot { contents: Box<ViewContents>, size: [u32; 2], scale: f32 },
}

impl Output {
    pub fn new(snapshot: &Snapshot, content: OutputContent) -> Self {
        Self { snapshot: Box::new(snapshot.clone()), content }
    }

    pub fn extension(&self) -> &'static str {
        match self.content {
            OutputContent::Export { target, .. } => target.extension,
            OutputContent::ForSlicer(_) => Target::THREE_MF.extension,
            OutputContent::Report { .. } => "html",
            OutputContent::Screenshot { .. } => "png",
        }
    }

    /// Returns what a repair has left wrong in the file.
    fn write(&self, path: &Path, replace: Replace, progress: &Progress) -> Result<Vec<String>> {
        let snapshot = &self.snapshot;
        let destination = Destination { path, sources: snapshot.source.sources(), replace };
        match &self.content {
            OutputContent::Export { recipe, target } => {
                let model = snapshot.model_by(&recipe.for_target(*target), progress)?;
                let export = Export::new(&model, *target, path, progress)?;
                export.save(&destination)?;
                if recipe.repair().is_some() {
                    return unsound_as_written(&export, progress);
                }
            }
            OutputContent::ForSlicer(slicer) => {
                Export::new(&snapshot.model, Target::THREE_MF, path, progress)?.save(&destination)?;
                slicer.open(path)?;
            }
            OutputContent::Report { name, pipeline } => {
                let checked =
                    pipeline.check(snapshot.model.0.clone(), snapshot.report.as_deref(), progress)?;
                let mut page = HtmlReport::start(1);
                page.add(name.as_ref(), &checked, None);
                destination.save(page.finish().as_bytes())?;
            }
            OutputContent::Screenshot { contents, size, scale } => {
                let picture = OffscreenRenderer::new()
                    .and_then(|mut offscreen| offscreen.picture(contents, *size, *scale));
                destination.save(&picture.and_then(encode_png).map_err(Error::Refused)?)?;
            }
        }
        Ok(Vec::new())
    }
}

/// A phrase for each thing that keeps an export from being a sound solid.
pub fn unsound_as_written(export: &Export, progress: &Progress) -> Result<Vec<String>> {
    let checked = Pipeline::default().for_soundness().check(export.read_back.clone(), None, progress)?;
    Ok(checked.report.unsound().iter().map(|finding| finding.summary()).collect())
}

/// A failure is not among these: it is reported as any job's is.
#[derive(Clone)]
pub enum SaveOutcome {
    Saved { path: PathBuf, not_mended: Vec<String> },
    InTheWay { output: Output, path: PathBuf, message: String },
}

type SaveRequest = IgnoredInKey<(Output, PathBuf, Replace)>;

pub struct Outputs {
    saving: Vec<Job<SaveRequest, SaveOutcome>>,
    jobs: JobMonitor,
}

impl Outputs {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self { saving: Vec::new(), jobs: jobs.clone() }
    }

    pub fn save(&mut self, output: Output, path: PathBuf, replace: Replace) {
        let job =
            Job::new(&self.jobs, "Saving", |IgnoredInKey((output, path, replace)): &SaveRequest, task| {
                match output.write(path, *replace, task.progress) {
                    Err(error @ Error::Exists(_)) => Ok(SaveOutcome::InTheWay {
                        output: output.clone(),
                        path: path.clone(),
                        message: error.to_string(),
                    }),
                    written => {
                        written.map(|not_mended| SaveOutcome::Saved { path: path.clone(), not_mended })
                    }
                }
            });
        job.want(IgnoredInKey((output, path, replace)));
        self.saving.push(job);
    }

    pub fn take_outcome(&mut self) -> Option<SaveOutcome> {
        self.saving.retain(|job| !matches!(job.outcome(), Some(Err(_))));
        let finished = self.saving.iter().position(|job| job.outcome().is_some())?;
        self.saving.remove(finished).latest()
    }

    /// So that closing the window loses nothing that the user asked to save.
    pub fn finish(&self) {
        while self.saving.iter().any(|job| job.outcome().is_none()) {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
