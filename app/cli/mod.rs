//! The command line: the same engine as the window, for scripts and CI. It never reads the window's settings.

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
mod measure;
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

/// The exit status. A greater one is worse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine = 0,
    /// It will not print, or the files differ.
    Finding = 1,
    /// An input is unreadable, or the usage is wrong.
    Unusable = 2,
}

/// What went wrong, and with which file.
struct Failure {
    file: PathBuf,
    message: String,
}

/// Turns any error into a [`Failure`] that names a file.
trait WithFile<T> {
    fn with_file(self, file: &Path) -> Result<T, Failure>;
}

impl<T, E: ToString> WithFile<T> for Result<T, E> {
    fn with_file(self, file: &Path) -> Result<T, Failure> {
        self.map_err(|error| Failure::new(file, error))
    }
}

impl Failure {
    fn new(file: &Path, error: impl ToString) -> Self {
        Self {
            file: file.to_owned(),
            message: error.to_string(),
        }
    }

    /// Prints the failure, and returns the status that it gives.
    fn print(&self, as_json: bool) -> Status {
        if as_json {
            json::print(&self.file, serde_json::json!({ "error": self.message }));
        } else {
            terminal::error(&format!("{}: {}", self.file.display(), self.message));
        }
        Status::Unusable
    }
}

/// Runs the command that the process's arguments name, or opens the window.
pub fn run() -> ExitCode {
    // Windows' shells leave wildcards to the program.
    let cli = Cli::parse_from(wild::args_os());
    interrupt::leave_nothing_behind();
    let (outcome, as_json) = match cli.command {
        None => (open_window(cli.paths, cli.options.project), false),
        Some(CliCommand::Check(args)) if args.watch => (watch::run(&args), args.json),
        Some(CliCommand::Check(args)) => (check::run(&args), args.json),
        Some(CliCommand::Weld(args)) => (weld::run(&args), args.json),
        Some(CliCommand::Measure(args)) => (measure::run(&args), args.json),
        Some(CliCommand::Orient(args)) => (orient::run(&args), args.json),
        Some(CliCommand::Convert(args)) => (convert::run(&args), args.export.json),
        Some(CliCommand::Repair(args)) => (repair::run(&args), args.export.json),
        Some(CliCommand::Diff(args)) => (diff::run(&args), args.json),
        Some(CliCommand::Render(args)) => (render::run(&args), args.json),
        Some(CliCommand::Printers { json }) => (Ok(printers::run(json)), json),
        Some(CliCommand::Completions { shell }) => (Ok(print_completions(shell)), false),
    };
    meshloupe_core::project::stop_builds();
    let status = outcome.unwrap_or_else(|failure| failure.print(as_json));
    ExitCode::from(status as u8)
}

fn print_completions(shell: clap_complete::Shell) -> Status {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "meshloupe", &mut script);
    terminal::print(&String::from_utf8_lossy(&script));
    Status::Fine
}

/// Returns whether `path` is the null device, which git gives for the missing side of an added or deleted file.
fn is_null(path: &Path) -> bool {
    path == Path::new("/dev/null")
        || (cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("nul"))
}

fn open_window(paths: Vec<PathBuf>, project: Project) -> Result<Status, Failure> {
    let launch = launch_of(paths, project)?;
    #[cfg(windows)]
    terminal::close_private_console();
    let Err(reason) = run_window(launch.clone()) else {
        return Ok(Status::Fine);
    };
    terminal::error(&format!("no window: {reason}"));
    answer_as_text(launch)
}

/// Decides what the window shows. Two files, or two folders, are compared.
fn launch_of(mut paths: Vec<PathBuf>, mut project: Project) -> Result<Launch, Failure> {
    paths.retain(|path| !is_null(path));
    // A lone file that is missing is waited for. The first of several is more likely a misspelt command.
    if let [first, _, ..] = &paths[..]
        && !first.exists()
    {
        return Err(Failure::new(first, "no such command, file or folder"));
    }
    let mut old = None;
    if let [first, second] = &paths[..]
        && first.is_dir() == second.is_dir()
    {
        project = project.comparing([first, second]);
        old = Some(paths.remove(0));
    }
    Ok(Launch {
        paths,
        old,
        project,
    })
}

/// Gives the answer that the window would have given, as text.
fn answer_as_text(mut launch: Launch) -> Result<Status, Failure> {
    if let Some(old) = launch.old {
        return diff::run(&args::DiffArgs {
            old,
            new: launch.paths.remove(0),
            align: false,
            output: None,
            report: None,
            json: false,
            options: Options {
                project: launch.project,
            },
        });
    }
    if launch.paths.is_empty() {
        terminal::note("`meshloupe check FILE` needs no window.");
        return Ok(Status::Unusable);
    }
    check::run(&args::CheckArgs {
        paths: launch.paths,
        options: Options {
            project: launch.project,
        },
        ..Default::default()
    })
}
