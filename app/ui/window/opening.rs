//! Opening a file, a folder or a sample.

use super::Workbench;
use super::session::Session;
use crate::state::{Document, Gallery, Sample};
use crate::ui::actions::Action;
use crate::ui::commands::Tab;
use crate::ui::panels::folder::FolderView;
use std::path::{Path, PathBuf};

impl Workbench {
    pub(super) fn open_file(&self) -> Option<&Path> {
        self.session.as_ref()?.document.path.as_deref()
    }

    pub(super) fn open(&mut self, paths: Vec<PathBuf>) {
        let Some(first) = paths.first() else { return };
        if paths.len() == 1 && first.exists() {
            self.settings.remember(first);
        }
        if paths.len() == 1 && !first.is_dir() {
            self.folder = None;
            return self.open_document(first.clone());
        }
        let project = if paths == self.launch.paths {
            self.launch.project.clone()
        } else if self.launch.paths.is_empty() {
            // The options came with no folder, so they are for whichever is opened. A command is for a file.
            let mut project = self.launch.project.clone();
            project.command = None;
            project
        } else {
            self.launch.project.for_other_folders()
        };
        self.folder = Some(FolderView::new(Gallery::new(paths, project, &self.jobs)));
        self.session = None;
    }

    /// Leaves the folder view as it is.
    pub(super) fn open_document(&mut self, file: PathBuf) {
        // A command is for the kind of file that it came with.
        let mut project = self.launch.project.clone();
        let came_with_it = |given: &PathBuf| {
            given.extension() == file.extension() || (given.is_dir() && file.starts_with(given))
        };
        project.command.take_if(|_| {
            !self.launch.paths.is_empty() && !self.launch.paths.iter().any(came_with_it)
        });
        let old = self.old_version_of(&file);
        let session = self.begin(Document::open(
            file,
            project,
            self.settings.preferences(),
            &self.jobs,
        ));
        if let Some(old) = old {
            session.toolbox.act(&Action::CompareWith(old));
            session.toolbox.open = Some(Tab::Changes);
        }
    }

    /// What the command line asked to compare it with.
    fn old_version_of(&self, file: &Path) -> Option<PathBuf> {
        let (old, below) = (
            self.launch.old.as_ref()?,
            file.strip_prefix(self.launch.paths.first()?).ok()?,
        );
        if old.is_dir() {
            Some(old.join(below)).filter(|old| old.exists())
        } else {
            Some(old.clone())
        }
    }

    pub(super) fn open_sample(&mut self, sample: &Sample) {
        self.folder = None;
        self.begin(Document::of_sample(
            sample,
            self.settings.preferences(),
            &self.jobs,
        ));
    }

    pub(super) fn step_through_folder(&mut self, step: isize) {
        if let Some(file) = self
            .folder
            .as_ref()
            .and_then(|folder| folder.step(self.open_file(), step))
        {
            self.open_document(file);
        }
    }

    fn begin(&mut self, document: Document) -> &mut Session {
        // A question about saving is about its own model, and still stands.
        self.prompt.take_if(|prompt| !prompt.is_for_saving());
        self.session.insert(Session::new(document, &self.jobs))
    }
}
