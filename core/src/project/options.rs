//! The user's own options, over those of each file's `meshloupe.toml`.

use super::build::{BuildCommand, BuildTimeout, openscad};
use super::config::{self, Config, Given};
use super::setup::Origin;
use super::working_copy::OutsideCopy;
use super::{Setup, SetupOption};
use crate::base::{Result, real_path};
use std::path::{Path, PathBuf};

/// What decides each file's options. The default has no options, and reads `meshloupe.toml`.
#[derive(Clone, Default)]
pub struct Project {
    /// Builds each file's mesh. Only the user can give it.
    pub command: Option<BuildCommand>,
    /// How long a build may take. Only the user can give it.
    pub build_timeout: BuildTimeout,
    /// Leaves `meshloupe.toml` unread.
    pub ignores_config: bool,
    flags: Given,
    /// Set when the flags were given for other folders, and so are no leave to run these folders' scripts.
    distrusts_folders: bool,
    outside_copies: Vec<OutsideCopy>,
}

impl Project {
    /// Adds an option, which wins over any file's.
    pub fn set(&mut self, option: &'static SetupOption, text: String) {
        self.flags.push((option, text));
    }

    /// For comparing two files or folders. A side that lies outside the working folder, as git's copies do,
    /// falls back on the working folder's `meshloupe.toml` and includes.
    pub fn comparing(&self, sides: [&Path; 2]) -> Self {
        Self {
            outside_copies: sides.into_iter().filter_map(OutsideCopy::of_side).collect(),
            ..self.clone()
        }
    }

    /// For folders that the options were not given with. It builds nothing that it finds in them.
    pub fn for_other_folders(&self) -> Self {
        Self {
            command: None,
            distrusts_folders: true,
            ..self.clone()
        }
    }

    /// Fails if the file's `meshloupe.toml`, or an option, is wrong.
    pub fn setup(&self, file: &Path) -> Result<Setup> {
        self.setup_under(
            self.config_of(file).map(Config::read).transpose()?.as_ref(),
            file,
        )
    }

    /// The working folder's `meshloupe.toml`, if it applies to `file` for want of one above that.
    pub fn fallback_config_of(&self, file: &Path) -> Option<PathBuf> {
        self.config_of(file)
            .filter(|_| Config::nearest(file).is_none())
    }

    pub(super) fn config_of(&self, file: &Path) -> Option<PathBuf> {
        if self.ignores_config {
            None
        } else {
            Config::nearest(&self.path_in_project(file))
        }
    }

    fn original_of(&self, file: &Path) -> Option<PathBuf> {
        self.outside_copies
            .iter()
            .find_map(|copy| copy.original_of(file))
    }

    /// The path by which a file's `meshloupe.toml` is found, and its patterns are matched.
    fn path_in_project(&self, file: &Path) -> PathBuf {
        match self.original_of(file) {
            Some(original) if Config::nearest(file).is_none() => original,
            _ => file.to_owned(),
        }
    }

    pub(super) fn setup_under(&self, config: Option<&Config>, file: &Path) -> Result<Setup> {
        let mut setup = Setup::default();
        if let Some(config) = config {
            config.apply(&self.path_in_project(file), &mut setup)?;
        }
        let also_from_config = std::mem::take(&mut setup.also);

        // Patterns start from the working folder, as paths do.
        let (here, whole) = (
            dunce::canonicalize(Path::new(".")).unwrap_or_default(),
            real_path(file),
        );
        let origin = Origin {
            folder: Path::new(""),
            file: whole.strip_prefix(&here).unwrap_or(file),
        };
        config::apply(&self.flags, &mut setup, origin)?;

        let also_from_flags = !setup.also.is_empty();
        setup.is_also_from_user = also_from_flags && !self.distrusts_folders;
        if !also_from_flags {
            setup.also = also_from_config;
        } else if setup.also == [openscad::EXTENSION] && self.command.is_none() {
            // This is the flag that allows a project's scripts, so it must not drop the project's STEP files.
            setup.also.extend(also_from_config);
        }

        let opener = &mut setup.pipeline.opener;
        opener.command.clone_from(&self.command);
        opener.build_timeout = self.build_timeout;
        if !self.outside_copies.is_empty() {
            let original = self.original_of(file).unwrap_or(whole);
            opener.include_folder = original
                .parent()
                .filter(|folder| folder.starts_with(&here))
                .map(Path::to_owned);
        }
        Ok(setup.finished())
    }
}
