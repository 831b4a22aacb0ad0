//! `meshloupe check`.

use super::args::{Check, FailOn};
use super::json::{self, CheckJson};
use super::{Blame, Failure, Status, load, save_regenerable, terminal, text};
use crate::html::{self, Page};
use crate::shared::Shared;
use meshloupe_core::check::Verdict;
use meshloupe_core::{Format, Model, Progress, Report, amount};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// The files that the paths mean, in order. A folder that cannot be listed, or has none, is a failure.
pub fn expand(paths: &[PathBuf]) -> Vec<Result<PathBuf, Failure>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(Ok(path.clone()));
            continue;
        }
        let before = files.len();
        // Hidden entries are version control, editors' backups and macOS resource files.
        let is_visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
            match entry {
                Ok(entry) if Format::from_extension(entry.path()).is_some() && !entry.path().is_dir() => {
                    files.push(Ok(entry.into_path()))
                }
                Ok(_) => {}
                Err(error) => files.push(Err(&error).blame(error.path().unwrap_or(path))),
            }
        }
        if files.len() == before {
            files.push(Err("there is no STL, OBJ, 3MF, PLY or glTF file in this folder").blame(path));
        }
    }
    files
}

type Checked = Result<(PathBuf, Shared<Model>, Report), Failure>;

fn check(file: PathBuf, args: &Check) -> Checked {
    let model = load(&file, args.reading.options())?;
    let report =
        Report::of(&model, args.checks.groups(), &args.checks.printer().criteria(), &Progress::default())
            .blame(&file)?;
    Ok((file, model, report))
}

pub fn run(args: &Check) -> Result<Status, Failure> {
    let files = expand(&args.paths);
    let (total, printer) = (files.len(), args.checks.printer());
    let bar =
        if total > 1 { indicatif::ProgressBar::new(total as u64) } else { indicatif::ProgressBar::hidden() };
    let mut page = args.report.as_ref().map(|_| Page::new(printer.clone()));
    let (mut verdicts, mut unreadable) = ([0; 3], 0);
    in_order(
        files,
        |file| check(file?, args),
        |checked| {
            match checked {
                Ok((file, model, report)) => {
                    bar.suspend(|| match args.json {
                        true => json::print(&file, CheckJson::new(&model, &report, None)),
                        false => terminal::print(
                            &(text::report(&file, &model, &report, &printer)
                                + if total > 1 { "\n" } else { "" }),
                        ),
                    });
                    page.iter_mut().for_each(|page| page.add(&file, Ok((&model, &report))));
                    verdicts[report.verdict() as usize] += 1;
                }
                Err(failure) => {
                    bar.suspend(|| failure.print(args.json));
                    page.iter_mut().for_each(|page| page.add(&failure.file, Err(&failure.message)));
                    unreadable += 1;
                }
            }
            bar.inc(1);
        },
    );
    bar.finish_and_clear();
    let [pass, warn, fail] = verdicts;
    if total > 1 && !args.json {
        terminal::print(&format!(
            "{}: {pass} will print, {warn} with care, {fail} won't, {unreadable} unreadable\n",
            amount::counted(total, "file")
        ));
    }
    if let Some((page, path)) = page.zip(args.report.as_deref()) {
        save_regenerable(path, page.finish().as_bytes(), html::OPENING.as_bytes(), "a Meshloupe report")?;
    }
    let least_failing = if args.fail_on == FailOn::Warn { Verdict::Warn } else { Verdict::Fail };
    Ok(match (unreadable, verdicts[least_failing as usize..].iter().sum()) {
        (1.., _) => Status::Unusable,
        (0, 0) => Status::Fine,
        _ => Status::Finding,
    })
}

/// Works on a few files at once, and hands the results over in order. These are threads of their
/// own, so that no more files are in memory than that, however the work within each is shared out.
fn in_order(
    files: Vec<Result<PathBuf, Failure>>,
    work: impl Fn(Result<PathBuf, Failure>) -> Checked + Sync,
    mut each: impl FnMut(Checked),
) {
    let (mut files, at_once) = (files.into_iter(), (2 * rayon::current_num_threads()).min(8));
    std::thread::scope(|scope| {
        let mut running = VecDeque::new();
        loop {
            let start = |file: Result<PathBuf, Failure>| {
                (file.as_deref().unwrap_or(Path::new("")).to_owned(), scope.spawn(|| work(file)))
            };
            let room = at_once - running.len();
            running.extend(files.by_ref().take(room).map(start));
            let Some((file, thread)) = running.pop_front() else { break };
            each(thread.join().unwrap_or_else(|_| Err("checking it failed unexpectedly").blame(&file)));
        }
    });
}
