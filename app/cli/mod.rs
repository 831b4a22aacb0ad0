//! The command line: the same engine as the window, for scripts and CI. It reads no settings.

mod args;
mod check;
mod ci;
mod convert;
mod diff;
mod export;
mod gate;
mod in_order;
mod interrupt;
mod json;
mod options;
mod orient;
mod printers;
mod render;
mod repair;
mod terminal;
mod text;
mod values;
mod watch;
mod weld;

use crate::ui::{Launch, run_window};
use args::{Cli, CliCommand};
use clap::{CommandFactory, Parser};
use meshloupe_core::base::Result;
use meshloupe_core::project::Project;
use options::Options;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    /// It will not print, or the files differ.
    Finding = 1,
    Unusable = 2,
}

/// What went wrong, and with which file.
struct Failure {
    file: PathBuf,
    message: String,
}

trait WithFile<T> {
    fn with_file(self, file: &Path) -> Result<T, Failure>;
}

impl<T, E: ToString> WithFile<T> for Result<T, E> {
    fn with_file(self, file: &Path) -> Result<T, Failure> {
        self.map_err(|error| Failure {
            file: file.to_owned(),
            message: error.to_string(),
        })
    }
}

impl Failure {
    fn print(&self, as_json: bool) -> Status {
        if as_json {
            json::print(&self.file, serde_json::json!({ "error": self.message }));
        } else {
            terminal::error(&format!("{}: {}", self.file.display(), self.message));
        }
        Status::Unusable
    }
}

pub fn run() -> ExitCode {
    // Windows' shells leave wildcards to the program.
    let cli = Cli::parse_from(wild::args_os());
    interrupt::leave_nothing_behind();
    let (outcome, as_json) = match cli.command {
        None => (open_window(cli.paths, cli.options.0), false),
        Some(CliCommand::Check(args)) if args.watch => (watch::run(&args), args.json),
        Some(CliCommand::Check(args)) => (check::run(&args), args.json),
        Some(CliCommand::Weld(args)) => (weld::run(&args), args.json),
        Some(CliCommand::Orient(args)) => (orient::run(&args), args.json),
        Some(CliCommand::Convert(args)) => (convert::run(&args), args.export.json),
        Some(CliCommand::Repair(args)) => (repair::run(&args), args.json),
        Some(CliCommand::Diff(args)) => (diff::run(&args), args.json),
        Some(CliCommand::Render(args)) => (render::run(&args), args.json),
        Some(CliCommand::Printers { json }) => (Ok(printers::run(json)), json),
        Some(CliCommand::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "meshloupe", &mut script);
            terminal::print(&String::from_utf8_lossy(&script));
            (Ok(Status::Fine), false)
        }
    };
    meshloupe_core::project::stop_builds();
    ExitCode::from(outcome.unwrap_or_else(|failure| failure.print(as_json)) as u8)
}

/// Git names the missing side of an added or deleted file so.
fn is_null(path: &Path) -> bool {
    path == Path::new("/dev/null")
        || (cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("nul"))
}

/// Where no window can open, the same answer as text is the next best thing.
fn open_window(mut paths: Vec<PathBuf>, project: Project) -> Result<Status, Failure> {
    paths.retain(|path| !is_null(path));
    if let [first, _, ..] = &paths[..] {
        // One file may be waited for, but here it is more likely a misspelt command.
        first
            .metadata()
            .map_err(|_| "no such command, file or folder")
            .with_file(first)?;
    }
    let is_pair = matches!(&paths[..], [old, new] if old.is_dir() == new.is_dir());
    let project = if is_pair {
        project.comparing([&paths[0], &paths[1]])
    } else {
        project
    };
    let launch = Launch {
        old: is_pair.then(|| paths.remove(0)),
        paths,
        project,
    };
    #[cfg(windows)]
    terminal::close_own_console();
    let Err(reason) = run_window(launch.clone()) else {
        return Ok(Status::Fine);
    };
    terminal::error(&format!("no window: {reason}"));
    let Launch {
        old,
        mut paths,
        project,
    } = launch;
    match old {
        Some(old) => {
            let options = Options(project);
            diff::run(&args::DiffArgs {
                old,
                new: paths.remove(0),
                align: false,
                output: None,
                report: None,
                json: false,
                options,
            })
        }
        None if paths.is_empty() => {
            terminal::note("`meshloupe check FILE` needs no window.");
            Ok(Status::Unusable)
        }
        None => check::run(&args::CheckArgs {
            paths,
            options: Options(project),
            ..Default::default()
        }),
    }
}
