//! Opening a file, a folder or a sample.

use super::Workbench;
use super::session::Session;
use crate::state::{Document, Gallery, Sample};
use crate::ui::actions::Action;
use crate::ui::commands::Tab;
use crate::ui::panels::folder::FolderView;
use meshloupe_core::project::Project;
use std::path::{Path, PathBuf};

impl Workbench {
    /// Returns the path of the file that is open. A sample has none.
    pub(super) fn open_file(&self) -> Option<&Path> {
        self.session.as_ref()?.document.path.as_deref()
    }

    /// Opens one file by itself, and anything else in the folder view.
    pub(super) fn open(&mut self, paths: Vec<PathBuf>) {
        let Some(first) = paths.first() else { return };
        if paths.len() == 1 && first.exists() {
            self.settings.remember(first);
        }
        if paths.len() == 1 && !first.is_dir() {
            self.folder = None;
            return self.open_document(first.clone());
        }
        let project = self.project_for_folder(&paths);
        self.folder = Some(FolderView::new(Gallery::new(paths, project, &self.jobs)));
        self.session = None;
    }

    /// Returns those of the command line's options that apply to a folder view of these paths.
    fn project_for_folder(&self, paths: &[PathBuf]) -> Project {
        if paths == self.launch.paths {
            self.launch.project.clone()
        } else if self.launch.paths.is_empty() {
            // The options came with no folder, so they are for whichever one is opened. A build
            // command is for a file.
            let mut project = self.launch.project.clone();
            project.command = None;
            project
        } else {
            self.launch.project.for_other_folders()
        }
    }

    /// Returns those of the command line's options that apply to this file.
    fn project_for_file(&self, file: &Path) -> Project {
        let mut project = self.launch.project.clone();
        // A build command is only for the kind of file, or the folder, that it came with.
        let given = &self.launch.paths;
        let came_with_it = given.iter().any(|path| {
            path.extension() == file.extension() || (path.is_dir() && file.starts_with(path))
        });
        if !given.is_empty() && !came_with_it {
            project.command = None;
        }
        project
    }

    /// Opens a file, and leaves the folder view as it is.
    pub(super) fn open_document(&mut self, file: PathBuf) {
        let project = self.project_for_file(&file);
        let old = self.old_version_of(&file);
        let document = Document::open(file, project, self.settings.preferences(), &self.jobs);
        let session = self.begin(document);
        if let Some(old) = old {
            session.toolbox.act(&Action::CompareWith(old));
            session.toolbox.open = Some(Tab::Changes);
        }
    }

    /// Returns the file that the command line asked to compare this one with.
    fn old_version_of(&self, file: &Path) -> Option<PathBuf> {
        let old = self.launch.old.as_ref()?;
        let below = file.strip_prefix(self.launch.paths.first()?).ok()?;
        if old.is_dir() {
            Some(old.join(below)).filter(|old| old.exists())
        } else {
            Some(old.clone())
        }
    }

    pub(super) fn open_sample(&mut self, sample: &Sample) {
        self.folder = None;
        let document = Document::of_sample(sample, self.settings.preferences(), &self.jobs);
        self.begin(document);
    }

    pub(super) fn step_through_folder(&mut self, step: isize) {
        if let Some(folder) = &self.folder
            && let Some(file) = folder.step(self.open_file(), step)
        {
            self.open_document(file);
        }
    }

    fn begin(&mut self, document: Document) -> &mut Session {
        // A prompt for saving stays open, since it holds its own snapshot of the model. Any other is closed.
        self.prompt.take_if(|prompt| !prompt.is_for_saving());
        // "Saved" would seem to speak of the new file.
        self.notice.take_if(|notice| !notice.is_trouble);
        self.session.insert(Session::new(document, &self.jobs))
    }
}
