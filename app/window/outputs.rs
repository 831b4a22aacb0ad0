//! Saving exports, reports and screenshots in the background. Each runs to its end, whatever is asked next.

use crate::actions::Purpose;
use crate::html::Page;
use crate::jobs::{Background, Hint, Job};
use crate::printers::Printer;
use crate::shared::Shared;
use crate::viewport::{Stage, Still, png};
use meshloupe_core::export::{Export, Target, write_atomically};
use meshloupe_core::{Error, Model, Options, Progress, Report, Result, Scene};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub enum Output {
    Export { scene: Shared<Scene>, options: Options, target: Target, sources: Vec<PathBuf> },
    Report { name: String, model: Shared<Model>, report: Shared<Report>, printer: Printer },
    Screenshot { stage: Box<Stage>, size: [u32; 2], scale: f32 },
}

/// What to tell the user; or what was to be saved where, and which files are in the way.
type Outcome = Result<String, (Purpose, PathBuf, String)>;
type Request = Hint<(Output, Purpose, PathBuf, bool)>;

pub struct Outputs {
    saving: Vec<Job<Request, Outcome>>,
    background: Background,
}

impl Outputs {
    pub fn new(background: &Background) -> Self {
        Self { saving: Vec::new(), background: background.clone() }
    }

    pub fn save(&mut self, output: Output, purpose: Purpose, path: PathBuf, replace: bool) {
        let job =
            Job::new(&self.background, "Saving", |Hint((output, purpose, path, replace)): &Request, task| {
                match write(output, path, *replace, task.progress) {
                    Err(error @ Error::Exists(_)) => Ok(Err((*purpose, path.clone(), error.to_string()))),
                    written => written.map(|()| Ok(format!("Saved {}", path.display()))),
                }
            });
        job.want(Hint((output, purpose, path, replace)));
        self.saving.push(job);
    }

    /// A failure is not among these: it is reported as any job's is.
    pub fn take_outcome(&mut self) -> Option<Outcome> {
        let finished = self.saving.iter().position(|job| job.outcome().is_some())?;
        self.saving.remove(finished).latest()
    }

    /// So that closing the window loses nothing that the user asked to save.
    pub fn finish(&self) {
        while self.saving.iter().any(|job| job.outcome().is_none()) {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }
}

fn write(output: &Output, path: &Path, replace: bool, progress: &Progress) -> Result<()> {
    match output {
        Output::Export { scene, options, target, sources } => {
            Export::new(&Model::new(scene.0.clone(), *options), *target, path, progress)?
                .output
                .save(path, sources, replace)
        }
        Output::Report { name, model, report, printer } => {
            let mut page = Page::new(printer.clone());
            page.add(name.as_ref(), Ok((model, report)));
            write_atomically(path, page.finish().as_bytes(), replace)
        }
        Output::Screenshot { stage, size, scale } => {
            let picture =
                Still::new().and_then(|mut still| still.picture(stage, *size, *scale)).and_then(png);
            write_atomically(path, &picture.map_err(Error::Invalid)?, replace)
        }
    }
}
