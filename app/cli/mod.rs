//! The command line: the same engine as the window, for scripts and CI. It reads no settings.

mod args;
mod check;
mod convert;
mod diff;
mod export;
mod interrupt;
mod json;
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
        self.map_err(|error| Failure { file: file.to_owned(), message: error.to_string() })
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
    let cli = Cli::parse();
    interrupt::leave_nothing_behind();
    let (outcome, as_json) = match cli.command {
        None => (Ok(open_window(cli.file, cli.reading)), false),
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

/// Where no window can open, the file's report is the next best thing.
fn open_window(file: Option<PathBuf>, reading: args::Reading) -> Status {
    let Err(reason) =
        run_window(Launch { file: file.clone(), opener: reading.opener(), recipe: reading.recipe() })
    else {
        return Status::Fine;
    };
    terminal::error(&format!("no window: {reason}"));
    let Some(file) = file else {
        terminal::note("`meshloupe check FILE` needs no window.");
        return Status::Unusable;
    };
    check::run(&args::CheckArgs { paths: vec![file], reading, ..Default::default() })
        .unwrap_or_else(|failure| failure.print(false))
}
