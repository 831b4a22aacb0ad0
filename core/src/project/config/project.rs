//! The user's options, laid over those of each file's `meshloupe.toml`.

use super::option::{GivenOption, Origin, apply_all};
use super::option_table::TOLERANCE_KEY;
use super::working_copy::OutsideCopy;
use super::{ConfigFile, Setup, SetupOption};
use crate::base::{Result, real_path};
use crate::project::build::{BuildCommand, BuildTimeout, openscad};
use std::path::{Path, PathBuf};

/// The user's options, which together with `meshloupe.toml` decide each file's [`Setup`]. This is not a slicer's
/// project. The default has no options, and reads `meshloupe.toml`.
#[derive(Clone, Default)]
pub struct Project {
    /// The program that builds each file's mesh. Only the user can give it.
    pub command: Option<BuildCommand>,
    /// How long a build may take. Only the user can give it.
    pub build_timeout: BuildTimeout,
    /// Whether `meshloupe.toml` is left unread.
    pub ignores_config: bool,
    user_options: Vec<GivenOption>,
    /// Whether the user's options were given for other folders, and so do not permit these folders' scripts to run.
    distrusts_folders: bool,
    /// The sides of a comparison that lie outside the working folder.
    outside_copies: Vec<OutsideCopy>,
}

impl Project {
    /// The name of the option that gives [`Self::command`]. It is not in the table, so that no file can set it.
    pub const COMMAND_KEY: &str = "run";
    /// The name of the option that gives [`Self::build_timeout`]. It is not in the table either.
    pub const BUILD_TIMEOUT_KEY: &str = "build-timeout";

    /// Adds an option of the user's, which wins over any `meshloupe.toml`.
    pub fn set(&mut self, option: &'static SetupOption, text: String) {
        self.user_options.push(GivenOption { option, text });
    }

    /// Sets how far triangles may be from a STEP file's surfaces, as `--tolerance` does.
    pub fn set_tolerance(&mut self, mm: f64) {
        if let Some(option) = SetupOption::named(TOLERANCE_KEY) {
            self.set(option, mm.to_string());
        }
    }

    /// Returns the project for comparing two files or folders. A side that lies outside the working folder,
    /// as git's copies do, falls back on the working folder's `meshloupe.toml` and includes.
    pub fn comparing(&self, sides: [&Path; 2]) -> Self {
        Self {
            outside_copies: sides.into_iter().filter_map(OutsideCopy::of_side).collect(),
            ..self.clone()
        }
    }

    /// Returns the project for folders that the options were not given with. It builds nothing that it finds in them.
    pub fn for_other_folders(&self) -> Self {
        Self {
            command: None,
            distrusts_folders: true,
            ..self.clone()
        }
    }

    /// Returns what holds for `file`. It fails if the file's `meshloupe.toml`, or an option, is wrong.
    pub fn setup(&self, file: &Path) -> Result<Setup> {
        let config = self.config_of(file).map(ConfigFile::read).transpose()?;
        self.setup_under(config.as_ref(), file)
    }

    /// Returns the working folder's `meshloupe.toml`, if `file` is a compared copy that has none above it and falls
    /// back on that one.
    pub fn fallback_config_of(&self, file: &Path) -> Option<PathBuf> {
        self.config_of(file)
            .filter(|_| ConfigFile::nearest(file).is_none())
    }

    /// Returns the path of the `meshloupe.toml` that applies to `file`.
    pub(crate) fn config_of(&self, file: &Path) -> Option<PathBuf> {
        if self.ignores_config {
            return None;
        }
        ConfigFile::nearest(&self.path_in_project(file))
    }

    /// Does what [`Self::setup`] does, for a caller that has read the file's `meshloupe.toml` already.
    pub(crate) fn setup_under(&self, config: Option<&ConfigFile>, file: &Path) -> Result<Setup> {
        let mut setup = Setup::default();
        if let Some(config) = config {
            config.apply(&self.path_in_project(file), &mut setup)?;
        }
        let also_from_config = std::mem::take(&mut setup.also);

        // The user's patterns start from the working folder, as paths do.
        let working_folder = dunce::canonicalize(".").unwrap_or_default();
        let real_file = real_path(file);
        let origin = Origin {
            folder: Path::new(""),
            file: real_file.strip_prefix(&working_folder).unwrap_or(file),
        };
        apply_all(&self.user_options, &mut setup, origin)?;
        self.merge_also(&mut setup, also_from_config);

        let opener = &mut setup.pipeline.opener;
        opener.command.clone_from(&self.command);
        opener.build_timeout = self.build_timeout;
        if !self.outside_copies.is_empty() {
            let original = self.original_of(file).unwrap_or(real_file);
            opener.include_folder = original
                .parent()
                .filter(|folder| folder.starts_with(&working_folder))
                .map(Path::to_owned);
        }
        Ok(setup.with_weld_in_recipe())
    }

    /// Chooses between the user's `also`, which `setup` holds, and that of `meshloupe.toml`.
    fn merge_also(&self, setup: &mut Setup, from_config: Vec<String>) {
        let is_from_user = !setup.also.is_empty();
        setup.is_also_from_user = is_from_user && !self.distrusts_folders;
        if !is_from_user {
            setup.also = from_config;
        } else if setup.also == [openscad::EXTENSION] && self.command.is_none() {
            // `--also scad` is how a user allows a project's scripts, so it must not drop the project's STEP files.
            setup.also.extend(from_config);
        }
    }

    /// Returns the file in the working folder that `file` is a copy of, if it is one.
    fn original_of(&self, file: &Path) -> Option<PathBuf> {
        self.outside_copies
            .iter()
            .find_map(|copy| copy.original_of(file))
    }

    /// Returns the path by which a file's `meshloupe.toml` is found, and its patterns are matched.
    fn path_in_project(&self, file: &Path) -> PathBuf {
        match self.original_of(file) {
            Some(original) if ConfigFile::nearest(file).is_none() => original,
            _ => file.to_owned(),
        }
    }
}
