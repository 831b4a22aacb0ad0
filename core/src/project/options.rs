//! The user's own options, over those of each file's `meshloupe.toml`.

use super::config::{self, Config, Given};
use super::setup::Origin;
use super::{BuildCommand, Setup, SetupOption};
use crate::base::{Result, real_path};
use std::path::{Path, PathBuf};

/// What decides each file's options. The default has no options, and reads `meshloupe.toml`.
#[derive(Clone, Default)]
pub struct Project {
    /// Builds each file's mesh. Only the user can give it.
    pub command: Option<BuildCommand>,
    /// Leaves `meshloupe.toml` unread.
    pub ignores_config: bool,
    flags: Given,
}

impl Project {
    /// Adds an option, which wins over any file's.
    #[cfg_attr(feature = "workbench", visibility::make(pub))]
    pub(crate) fn set(&mut self, option: &'static SetupOption, text: String) {
        self.flags.push((option, text));
    }

    /// Fails if the file's `meshloupe.toml`, or an option, is wrong.
    #[cfg_attr(feature = "workbench", visibility::make(pub))]
    pub(crate) fn setup(&self, file: &Path) -> Result<Setup> {
        self.setup_under(self.config_of(file).map(Config::read).transpose()?.as_ref(), file)
    }

    pub(super) fn config_of(&self, file: &Path) -> Option<PathBuf> {
        (!self.ignores_config).then(|| Config::nearest(file))?
    }

    pub(super) fn setup_under(&self, config: Option<&Config>, file: &Path) -> Result<Setup> {
        let mut setup = Setup::default();
        if let Some(config) = config {
            config.apply(file, &mut setup)?;
        }
        // Patterns start from the working folder, as paths do.
        let (here, whole) = (dunce::canonicalize(Path::new(".")).unwrap_or_default(), real_path(file));
        config::apply(
            &self.flags,
            &mut setup,
            Origin { folder: Path::new(""), file: whole.strip_prefix(here).unwrap_or(file) },
        )?;
        setup.pipeline.opener.command.clone_from(&self.command);
        Ok(setup.finished())
    }
}
