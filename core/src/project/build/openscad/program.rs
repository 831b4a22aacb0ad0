//! Finding OpenSCAD.

use crate::base::Result;
use crate::project::build::command::{BuildCommand, missing_program};
use std::path::{Path, PathBuf};

const PROGRAM_NAMES: [&str; 2] = ["openscad", "openscad-nightly"];
/// Where the program lies in a macOS bundle, and in a Windows installation.
const PROGRAM_IN_INSTALLATION: [&str; 2] = ["Contents/MacOS/OpenSCAD", "openscad.com"];
const ARGUMENTS: [&str; 5] = ["-d", "{deps}", "-o", "{out}", "{in}"];

/// Returns the command that builds a script with OpenSCAD. It fails if OpenSCAD is not found.
pub fn command() -> Result<BuildCommand> {
    let installed = || {
        application_folders()
            .iter()
            .find_map(|folder| installed_in(folder))
    };
    match on_path().or_else(installed) {
        Some(program) => Ok(BuildCommand {
            program,
            arguments: ARGUMENTS.map(String::from).to_vec(),
        }),
        None => Err(missing_program(PROGRAM_NAMES[0])),
    }
}

fn on_path() -> Option<PathBuf> {
    // A relative entry could lead into the folder that was opened, and run a program from there.
    let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .collect();
    for name in PROGRAM_NAMES {
        if let Some(program) = folders
            .iter()
            .find_map(|folder| which::which(folder.join(name)).ok())
        {
            return Some(program);
        }
    }
    None
}

/// Returns the folders in which the installers for macOS and Windows put OpenSCAD, which is then not on the `PATH`.
fn application_folders() -> Vec<PathBuf> {
    let mut folders = vec![PathBuf::from("/Applications")];
    folders.extend(std::env::home_dir().map(|home| home.join("Applications")));
    for variable in ["ProgramFiles", "ProgramFiles(x86)"] {
        folders.extend(std::env::var_os(variable).map(PathBuf::from));
    }
    folders.retain(|folder| folder.is_absolute());
    folders
}

/// Returns the program of an installation in `folder`. An installation's name may go on with its version, as in
/// `OpenSCAD-2021.01.app` and `OpenSCAD (Nightly)`.
fn installed_in(folder: &Path) -> Option<PathBuf> {
    let mut programs = Vec::new();
    for entry in folder.read_dir().ok()?.flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .to_lowercase()
            .starts_with(PROGRAM_NAMES[0])
        {
            programs.extend(PROGRAM_IN_INSTALLATION.map(|inside| entry.path().join(inside)));
        }
    }
    // A release's name sorts before a nightly's.
    programs
        .into_iter()
        .filter(|program| program.is_file())
        .min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_found_under_each_installers_name_and_a_release_comes_first() {
        for programs in [
            &["OpenSCAD.app/Contents/MacOS/OpenSCAD"][..],
            &["OpenSCAD-2021.01.app/Contents/MacOS/OpenSCAD"],
            &["OpenSCAD (Nightly)/openscad.com"],
            &[
                "OpenSCAD/openscad.com",
                "OpenSCAD (Nightly)/openscad.com",
                "Other/openscad.com",
            ],
        ] {
            let folder = tempfile::tempdir().unwrap();
            for program in programs.iter().map(|program| folder.path().join(program)) {
                std::fs::create_dir_all(program.parent().unwrap()).unwrap();
                std::fs::write(program, "").unwrap();
            }
            assert_eq!(
                installed_in(folder.path()),
                Some(folder.path().join(programs[0]))
            );
        }
    }
}
