//! Where installers put slicers.

use super::Launcher;
use super::known::{KnownSlicer, plain};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Installers nest a program at most so deep: `Creality/Creality Print 6.3/CrealityPrint.exe`.
const MAX_DEPTH: usize = 3;

/// The locations that are searched for slicers. They have nothing to do with a finding's places.
#[derive(Default)]
pub struct Places {
    pub path_variable: Option<OsString>,
    /// The folders that hold app bundles, Windows programs or AppImages.
    pub folders: Vec<PathBuf>,
    pub flatpak_installations: Vec<PathBuf>,
}

impl Places {
    /// Returns this system's usual locations. The downloads folder is left out, as what lies there was never installed.
    pub fn of_this_system() -> Self {
        let mut places = Self {
            path_variable: std::env::var_os("PATH"),
            ..Self::default()
        };
        let in_home = |name: &str| Some(dirs::home_dir()?.join(name));
        if cfg!(windows) {
            places.folders.extend(
                ["ProgramFiles", "ProgramFiles(x86)"]
                    .iter()
                    .filter_map(std::env::var_os)
                    .map(PathBuf::from),
            );
            places
                .folders
                .extend(dirs::data_local_dir().map(|local| local.join("Programs")));
        } else if cfg!(target_os = "macos") {
            places.folders.push("/Applications".into());
            places.folders.extend(in_home("Applications"));
        } else {
            places.folders.extend(
                ["Applications", "AppImages", ".local/bin", "bin"]
                    .into_iter()
                    .filter_map(in_home),
            );
            places.folders.push("/opt".into());
            places
                .flatpak_installations
                .extend(dirs::data_dir().map(|data| data.join("flatpak")));
            places.flatpak_installations.push("/var/lib/flatpak".into());
        }
        places
    }

    /// Looks for the slicer on the `PATH`, as a Flatpak, in the folders, and last on the `PATH` by its Flatpak ID.
    pub fn find(&self, slicer: &KnownSlicer) -> Option<Launcher> {
        if let Some(program) = self.on_the_path(slicer.programs) {
            return Some(Launcher::Program {
                program,
                arguments: Vec::new(),
            });
        }
        let is_installed = |id: &&str| {
            self.flatpak_installations
                .iter()
                .any(|root| root.join("app").join(id).is_dir())
        };
        if let Some(id) = slicer.flatpak_ids.iter().copied().find(is_installed) {
            return Some(Launcher::Flatpak(id));
        }
        let installed = self
            .folders
            .iter()
            .find_map(|folder| newest_in(folder, slicer, MAX_DEPTH));
        installed
            .or_else(|| self.on_the_path(slicer.flatpak_ids))
            .map(Launcher::of_file)
    }

    fn on_the_path(&self, names: &[&str]) -> Option<PathBuf> {
        names.iter().find_map(|name| {
            which::which_in_global(name, self.path_variable.as_ref())
                .ok()?
                .next()
        })
    }
}

/// Finds the slicer's bundle, program or AppImage in a folder, or in its maker's folders there. Of several
/// versions, it returns the one that was modified last.
fn newest_in(folder: &Path, slicer: &KnownSlicer, depth: usize) -> Option<PathBuf> {
    let mut found = Vec::new();
    for path in folder.read_dir().ok()?.flatten().map(|entry| entry.path()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_program_of(&path, slicer) {
            found.push(path);
        } else if depth > 1 && plain(&name).contains(slicer.maker) {
            found.extend(newest_in(&path, slicer, depth - 1));
        }
    }
    found.into_iter().max_by_key(|path| {
        (
            path.metadata().and_then(|file| file.modified()).ok(),
            path.clone(),
        )
    })
}

fn is_program_of(path: &Path, slicer: &KnownSlicer) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    match path
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase()
        .to_str()
    {
        Some("app") => slicer.begins(&stem),
        // An AppImage that was never made executable cannot be started.
        Some("appimage") => slicer.begins(&stem) && which::which(path).is_ok(),
        // The same folder holds such programs as `prusa-slicer-console.exe`.
        Some("exe") => slicer.is_called(&stem),
        _ => false,
    }
}
