//! The temporary folder that a build writes to.

use crate::base::{Error, Result};
use crate::io::{Format, decode_text};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const OUTPUT_NAME: &str = "part.stl";
const DEPS_NAME: &str = "inputs.d";
const PROBE_NAME: &str = "room";
/// The size of the file that is written to test for a full disk. It is many blocks, so that it does not fit into the
/// little space that a failed write leaves free.
const PROBE_BYTES: usize = 64 << 10;

/// One build's temporary folder, which is deleted when this is dropped.
pub(super) struct BuildFolder(TempDir);

impl BuildFolder {
    /// Makes a folder that `program` is allowed to write to.
    pub fn for_program(program: &Path) -> Result<Self> {
        let parent = match snap_data_folder(program) {
            Some(folder) if std::fs::create_dir_all(&folder).is_ok() => folder,
            _ => std::env::temp_dir(),
        };
        match tempfile::Builder::new()
            .prefix("meshloupe-build-")
            .tempdir_in(&parent)
        {
            Ok(folder) => Ok(Self(folder)),
            Err(error) => Err(unwritable(&parent, error)),
        }
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn output_path(&self) -> PathBuf {
        self.path().join(OUTPUT_NAME)
    }

    pub fn deps_path(&self) -> PathBuf {
        self.path().join(DEPS_NAME)
    }

    /// Fails if the disk is full. Programs then leave a part of the mesh, or none, and still exit with 0.
    pub fn require_room(&self) -> Result<()> {
        match std::fs::write(self.path().join(PROBE_NAME), vec![b'.'; PROBE_BYTES]) {
            Err(error) if is_out_of_room(&error) => Err(unwritable(
                self.path().parent().unwrap_or(self.path()),
                error,
            )),
            _ => Ok(()),
        }
    }

    /// Returns the first file by name that has a mesh format's extension. That is usually `{out}`, or a file such as
    /// `{out}.3mf`.
    pub fn written_mesh(&self) -> Option<PathBuf> {
        let files = self
            .path()
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.path());
        files
            .filter(|path| Format::by_extension(path).is_some())
            .min()
    }

    /// Returns the inputs in the Makefile rule that the program wrote to `{deps}`, if it wrote one.
    pub fn listed_inputs(&self) -> Vec<PathBuf> {
        let Ok(bytes) = std::fs::read(self.deps_path()) else {
            return Vec::new();
        };
        // A NUL stands for an escaped space while the rule is split.
        let rule = decode_text(&bytes).replace("\\ ", "\0");
        let after_target = rule
            .split_whitespace()
            .skip_while(|word| !word.ends_with(':'))
            .skip(1);
        let names = after_target.filter(|&word| word != "\\");
        names
            .filter_map(|name| std::path::absolute(name.replace('\0', " ")).ok())
            .collect()
    }
}

/// Returns a folder that both we and `program` can see, if that is a snap package. A confined snap has a `/tmp` of its
/// own.
fn snap_data_folder(program: &Path) -> Option<PathBuf> {
    let launcher = which::which(program).ok()?;
    if !launcher.parent()?.ends_with("snap/bin") {
        return None;
    }
    // A launcher is named `SNAP` or `SNAP.APP`.
    Some(
        std::env::home_dir()?
            .join("snap")
            .join(launcher.file_stem()?)
            .join("common"),
    )
}

fn is_out_of_room(error: &std::io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded
    )
}

fn unwritable(folder: &Path, error: std::io::Error) -> Error {
    let problem = if is_out_of_room(&error) {
        "is full".into()
    } else {
        format!("cannot be used: {}", Error::Io(error))
    };
    let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
    Error::Refused(format!(
        "the temporary folder {} {problem}. {variable} can name another",
        folder.display()
    ))
}
