//! Choosing a slicer that is installed, and starting it on a file.

mod known;
mod places;

use known::{KnownSlicer, SLICERS};
use meshloupe_core::base::{Error, Result};
use meshloupe_core::scene::{Scene, SlicerFamily};
use places::Places;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

/// A program that cannot start, or an opener that knows no program, has given up within this time.
const TIME_TO_FAIL: Duration = Duration::from_millis(800);

#[derive(Clone, Debug, PartialEq)]
pub struct Slicer {
    /// `None` for a program that Meshloupe does not know.
    known: Option<&'static KnownSlicer>,
    launcher: Launcher,
}

#[derive(Clone, Debug, PartialEq)]
enum Launcher {
    Program {
        program: PathBuf,
        arguments: Vec<String>,
    },
    /// A macOS application.
    Bundle(PathBuf),
    Flatpak(&'static str),
    /// Whatever the system opens such a file with.
    SystemOpener,
}

impl Launcher {
    fn of_file(path: PathBuf) -> Self {
        if path.extension().is_some_and(|extension| extension == "app") {
            Self::Bundle(path)
        } else {
            Self::Program {
                program: path,
                arguments: Vec::new(),
            }
        }
    }

    /// Returns the commands that open the file, in the order to try them.
    fn commands(&self, file: &Path) -> Vec<Command> {
        let mut command;
        match self {
            Self::Program { program, arguments } => {
                command = Command::new(program);
                command.args(arguments).arg(file);
            }
            Self::Bundle(bundle) => {
                command = Command::new("open");
                command.arg("-a").arg(bundle).arg(file);
            }
            // Forwarding lets the sandbox see a file outside the home folder.
            Self::Flatpak(id) => {
                command = Command::new("flatpak");
                command
                    .args(["run", "--file-forwarding", id, "@@"])
                    .arg(file)
                    .arg("@@");
            }
            Self::SystemOpener => return open::commands(file),
        }
        vec![command]
    }
}

impl Slicer {
    /// Returns the slicer that `MESHLOUPE_SLICER` names, or else the installed one that suits the scene best.
    pub fn for_scene(scene: &Scene) -> Self {
        match std::env::var_os("MESHLOUPE_SLICER").filter(|named| !named.is_empty()) {
            Some(named) => Self::named(&named),
            None => Self::best_of(
                &Places::of_this_system(),
                scene.slicer_family(),
                scene.application(),
            ),
        }
    }

    /// Parses the value of `MESHLOUPE_SLICER`: a program, an app bundle, or a command with arguments.
    fn named(text: &OsStr) -> Self {
        let text = without_quotes(text);
        let words = text
            .to_str()
            .and_then(shlex::split)
            .filter(|_| !Path::new(text).exists());
        let launcher = match words.as_deref() {
            Some([program, arguments @ ..]) if !arguments.is_empty() => Launcher::Program {
                program: program.into(),
                arguments: arguments.to_vec(),
            },
            _ => Launcher::of_file(text.into()),
        };
        let text = text.to_string_lossy();
        let name = text
            .trim_end_matches('/')
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default();
        let is_it = |known: &&KnownSlicer| {
            known.begins(name) || known.flatpak_ids.iter().any(|id| text.contains(id))
        };
        Self {
            known: SLICERS.iter().find(is_it),
            launcher,
        }
    }

    /// Picks an installed slicer: the one that wrote the project, or else one of its family, or else any. With none
    /// installed, it falls back on the system's opener.
    fn best_of(places: &Places, family: Option<SlicerFamily>, application: Option<&str>) -> Self {
        let mut slicers: Vec<&KnownSlicer> = SLICERS.iter().collect();
        slicers.sort_by_key(|known| {
            (
                !application.is_some_and(|name| known.wrote(name)),
                Some(known.family) != family,
            )
        });
        let installed = slicers.into_iter().find_map(|known| {
            Some(Self {
                known: Some(known),
                launcher: places.find(known)?,
            })
        });
        installed.unwrap_or(Self {
            known: None,
            launcher: Launcher::SystemOpener,
        })
    }

    pub fn name(&self) -> &'static str {
        match (self.known, &self.launcher) {
            (Some(known), _) => known.name,
            (None, Launcher::SystemOpener) => "your system's program for such files",
            (None, _) => "your slicer",
        }
    }

    /// Returns whether this slicer reads the scene's parts and helper volumes as the one that wrote them does. An
    /// unknown program is taken to be the one that wrote them.
    pub fn reads_project_of(&self, scene: &Scene) -> bool {
        let (Some(known), Some(family)) = (self.known, scene.slicer_family()) else {
            return true;
        };
        let is_from_prusa_slicer = scene
            .application()
            .is_some_and(|name| name.starts_with("PrusaSlicer-2"));
        known.family == family || (known.family == SlicerFamily::Bambu && is_from_prusa_slicer)
    }

    /// Starts the slicer on the file, and waits only long enough to see whether it fails at once.
    pub fn open(&self, file: &Path) -> Result<()> {
        let mut failure = String::new();
        for command in self.launcher.commands(file) {
            match start(command) {
                Ok(()) => return Ok(()),
                Err(reason) => failure = reason,
            }
        }
        Err(Error::Refused(match self.launcher {
            Launcher::SystemOpener => format!(
                "no slicer was found, and the system opens {} with no program. Name your slicer in MESHLOUPE_SLICER",
                file.display()
            ),
            _ => format!("{} did not start: {failure}", self.name()),
        }))
    }
}

fn start(mut command: Command) -> Result<(), String> {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // Ctrl+C in our terminal must not end the user's slicer.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let program = command.get_program().display().to_string();
    let mut child = command
        .spawn()
        .map_err(|error| format!("{program}: {error}"))?;
    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait()));
    match ended.recv_timeout(TIME_TO_FAIL) {
        Ok(Ok(status)) if !status.success() => Err(format!("{program} ended with {status}")),
        _ => Ok(()),
    }
}

/// Takes the quotes off a text that is one quoted word. A Windows path keeps its backslashes, as a shell's rules would
/// not.
fn without_quotes(text: &OsStr) -> &OsStr {
    let inside = |quote: char| {
        let inside = text.to_str()?.strip_prefix(quote)?.strip_suffix(quote)?;
        (!inside.contains(quote)).then_some(inside)
    };
    inside('"')
        .or_else(|| inside('\''))
        .map_or(text, OsStr::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_program_loses_its_quotes() -> std::io::Result<()> {
        let root = tempfile::tempdir()?;
        let program = root.path().join("My Slicer");
        std::fs::write(&program, "")?;
        let slicer = Slicer::named(format!("\"{}\"", program.display()).as_ref());
        assert_eq!(
            slicer.launcher.commands("part.3mf".as_ref())[0].get_program(),
            program
        );
        Ok(())
    }

    /// A system on which only these files are installed.
    fn system_with(root: &Path, files: &[&str]) -> Places {
        for file in files.iter().map(|file| root.join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(&file, "").unwrap();
            #[cfg(unix)]
            std::fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755))
                .unwrap();
        }
        Places {
            path_variable: Some(root.join("bin").into()),
            folders: vec![root.join("programs")],
            flatpak_installations: vec![root.join("flatpak")],
        }
    }

    fn command_line(slicer: &Slicer, root: &Path) -> String {
        let command = &slicer.launcher.commands("part.3mf".as_ref())[0];
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        let line = words
            .map(OsStr::to_string_lossy)
            .collect::<Vec<_>>()
            .join(" ");
        line.replace(&*root.to_string_lossy(), "")
            .replace('\\', "/")
    }

    #[test]
    #[cfg(unix)]
    fn slicers_are_found_as_their_installers_leave_them() {
        for (file, name, line) in [
            ("bin/orca-slicer", "OrcaSlicer", "/bin/orca-slicer part.3mf"),
            (
                "programs/Original Prusa Drivers/PrusaSlicer.app/Contents/Info.plist",
                "PrusaSlicer",
                "open -a /programs/Original Prusa Drivers/PrusaSlicer.app part.3mf",
            ),
            (
                "programs/Creality/Creality Print 6.3/CrealityPrint.exe",
                "Creality Print",
                "/programs/Creality/Creality Print 6.3/CrealityPrint.exe part.3mf",
            ),
            (
                "programs/UltiMaker Cura 5.10.1/UltiMaker-Cura.exe",
                "UltiMaker Cura",
                "/programs/UltiMaker Cura 5.10.1/UltiMaker-Cura.exe part.3mf",
            ),
            (
                "programs/Bambu_Studio_ubuntu-24.04_PR-8017.AppImage",
                "Bambu Studio",
                "/programs/Bambu_Studio_ubuntu-24.04_PR-8017.AppImage part.3mf",
            ),
            (
                "flatpak/app/com.prusa3d.PrusaSlicer/current",
                "PrusaSlicer",
                "flatpak run --file-forwarding com.prusa3d.PrusaSlicer @@ part.3mf @@",
            ),
        ] {
            let root = tempfile::tempdir().unwrap();
            let places = system_with(
                root.path(),
                &[
                    file,
                    "programs/Prusa3D/PrusaSlicer/prusa-slicer-console.exe",
                ],
            );
            let slicer = Slicer::best_of(&places, None, None);
            assert_eq!(
                (slicer.name(), command_line(&slicer, root.path()).as_str()),
                (name, line)
            );
        }
        assert_eq!(
            Slicer::best_of(&Places::default(), None, None).launcher,
            Launcher::SystemOpener
        );
    }

    #[test]
    fn a_project_goes_to_its_own_slicer() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            "programs/PrusaSlicer.app/a",
            "programs/OrcaSlicer.app/a",
            "programs/BambuStudio.app/a",
        ];
        let places = system_with(root.path(), &files);
        for (application, name) in [
            ("BambuStudio-02.03.00.70", "Bambu Studio"),
            ("BambuStudio-2.3.0", "OrcaSlicer"),
            ("QIDIStudio-01.09.03.51", "OrcaSlicer"),
        ] {
            assert_eq!(
                Slicer::best_of(&places, Some(SlicerFamily::Bambu), Some(application)).name(),
                name
            );
        }
    }

    #[test]
    fn the_variable_takes_a_bundle_or_a_command_with_arguments() {
        for (text, name, line) in [
            (
                "flatpak run com.bambulab.BambuStudio",
                "Bambu Studio",
                "flatpak run com.bambulab.BambuStudio part.3mf",
            ),
            (
                "/Applications/OrcaSlicer.app",
                "OrcaSlicer",
                "open -a /Applications/OrcaSlicer.app part.3mf",
            ),
            ("my-slicer", "your slicer", "my-slicer part.3mf"),
        ] {
            let slicer = Slicer::named(text.as_ref());
            assert_eq!(
                (
                    slicer.name(),
                    command_line(&slicer, "none".as_ref()).as_str()
                ),
                (name, line)
            );
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_slicer_that_fails_at_once_is_an_error() {
        assert!(
            Slicer::named("false".as_ref())
                .open("part.3mf".as_ref())
                .is_err()
        );
        assert!(
            Slicer::named("true".as_ref())
                .open("part.3mf".as_ref())
                .is_ok()
        );
    }
}
