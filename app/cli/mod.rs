//! The command line: the same engine as the window, for scripts and CI. It reads no settings.

mod args;
mod check;
mod convert;
mod diff;
mod json;
mod render;
mod terminal;
mod text;
mod watch;
mod weld;

use crate::shared::Shared;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use meshloupe_core::{Model, Options, Progress, read_file};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine,
    /// It will not print, or the files differ.
    Finding,
    Unusable,
}

/// What went wrong, and with which file.
struct Failure {
    file: PathBuf,
    message: String,
}

trait Blame<T> {
    fn blame(self, file: &Path) -> Result<T, Failure>;
}

impl<T, E: ToString> Blame<T> for Result<T, E> {
    fn blame(self, file: &Path) -> Result<T, Failure> {
        self.map_err(|error| Failure { file: file.to_owned(), message: error.to_string() })
    }
}

impl Failure {
    fn print(&self, as_json: bool) -> Status {
        match as_json {
            true => json::print(&self.file, serde_json::json!({ "error": self.message })),
            false => terminal::error(&format!("{}: {}", self.file.display(), self.message)),
        }
        Status::Unusable
    }
}

fn load(file: &Path, options: Options) -> Result<Shared<Model>, Failure> {
    Ok(Shared::new(Model::new(read_file(file, &Progress::default()).blame(file)?.into(), options)))
}

/// Saves what can be made again. It replaces a file only if that begins as this kind of file does,
/// so that a slip on the command line cannot cost a model.
fn save_regenerable(path: &Path, bytes: &[u8], opening: &[u8], kind: &str) -> Result<(), Failure> {
    use std::io::Read;
    let mut start = Vec::new();
    if path.is_file() {
        std::fs::File::open(path)
            .and_then(|file| file.take(opening.len() as u64).read_to_end(&mut start))
            .blame(path)?;
    }
    if !start.is_empty() && start != opening {
        return Err(format!("it exists and is not {kind}, so it was left as it is")).blame(path);
    }
    meshloupe_core::export::write_atomically(path, bytes, true).blame(path)
}

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let (outcome, as_json) = match cli.command {
        None => (Ok(open_window(cli.file, cli.reading)), false),
        Some(Command::Check(args)) if args.watch => (watch::run(&args), args.json),
        Some(Command::Check(args)) => (check::run(&args), args.json),
        Some(Command::Weld(args)) => (weld::run(&args), args.json),
        Some(Command::Convert(args)) => (convert::run(&args), args.json),
        Some(Command::Diff(args)) => (diff::run(&args), args.json),
        Some(Command::Render(args)) => (render::run(&args), args.json),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "meshloupe", &mut script);
            terminal::print(&String::from_utf8_lossy(&script));
            (Ok(Status::Fine), false)
        }
    };
    ExitCode::from(outcome.unwrap_or_else(|failure| failure.print(as_json)) as u8)
}

/// Where no window can open, the file's report is the next best thing.
fn open_window(file: Option<PathBuf>, reading: args::Reading) -> Status {
    let Err(reason) = crate::window::run(file.clone(), reading.options()) else { return Status::Fine };
    terminal::error(&format!("no window: {reason}"));
    let Some(file) = file else {
        terminal::note("`meshloupe check FILE` needs no window.");
        return Status::Unusable;
    };
    check::run(&args::Check { paths: vec![file], reading, ..Default::default() })
        .unwrap_or_else(|failure| failure.print(false))
}
