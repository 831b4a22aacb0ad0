//! Handing a file to a slicer that is installed.

use meshloupe_core::base::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Their programs, in the order that they are tried.
const PROGRAMS: [&str; 8] = [
    "prusa-slicer",
    "PrusaSlicer",
    "orca-slicer",
    "OrcaSlicer",
    "bambu-studio",
    "BambuStudio",
    "superslicer",
    "cura",
];

#[derive(Clone)]
pub struct Slicer(PathBuf);

impl Slicer {
    /// The program that `MESHLOUPE_SLICER` names, or else the first known one on the `PATH`.
    pub fn installed() -> Result<Self> {
        let named = std::env::var_os("MESHLOUPE_SLICER").map(PathBuf::from);
        let found = named.or_else(|| PROGRAMS.iter().find_map(|program| which::which(program).ok()));
        found.map(Self).ok_or_else(|| {
            Error::Refused(
                "no slicer is on the PATH. Name its program in MESHLOUPE_SLICER, or export the part".into(),
            )
        })
    }

    /// In a private temporary folder that outlives the window, since the slicer may read it again.
    pub fn path_for(name: &str) -> Result<PathBuf> {
        let folder = tempfile::Builder::new().prefix("meshloupe-").tempdir()?.keep();
        Ok(folder.join(name).with_extension("3mf"))
    }

    pub fn open(&self, file: &Path) -> Result<()> {
        let started = Command::new(&self.0)
            .arg(file)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let mut child = started
            .map_err(|error| Error::Refused(format!("{} did not start: {error}", self.0.display())))?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }
}
