//! Working through many files, with a progress bar.

use indicatif::{ProgressBar, ProgressStyle};
use meshloupe_core::base::{Pool, Progress};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

/// The bar's message is brought up to date this often. An item that is done sooner never shows one.
const REFRESH_INTERVAL: Duration = Duration::from_millis(400);
/// This many items are started for each core, so that the cores have work while one item waits for the disk.
const ITEMS_PER_CORE: usize = 2;

/// Runs `work` on each item, and hands the results to `on_result` in the order of the items.
///
/// Only a few items are started ahead, which bounds the memory. A result is `None` if the work panicked.
pub fn work_through<I: Send + Sync + 'static, T: Send + 'static>(
    items: Vec<I>,
    work: impl Fn(&I, &Progress) -> T + Send + Sync + 'static,
    mut on_result: impl FnMut(&I, Option<T>),
) {
    let bar = progress_bar(items.len());
    let max_running = (ITEMS_PER_CORE * rayon::current_num_threads()).min(Pool::THREADS);
    let work = Arc::new(work);
    let mut waiting = items.into_iter();
    let mut running = VecDeque::new();
    loop {
        for item in waiting.by_ref().take(max_running - running.len()) {
            running.push_back(Running::start(item, work.clone()));
        }
        let Some(oldest) = running.pop_front() else {
            break;
        };
        let result = wait_for(&oldest.result, &oldest.progress, &bar);
        bar.suspend(|| on_result(&oldest.item, result));
        bar.inc(1);
    }
    bar.finish_and_clear();
}

/// Does one piece of work on this thread, and shows meanwhile how far it is.
pub fn with_progress_line<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = Progress::default();
    let (is_running, end) = channel::<()>();
    std::thread::scope(|scope| {
        let watched = progress.clone();
        scope.spawn(move || {
            let bar = progress_bar(1);
            wait_for(&end, &watched, &bar);
            bar.finish_and_clear();
        });
        let _is_running = is_running;
        work(&progress)
    })
}

fn progress_bar(item_count: usize) -> ProgressBar {
    let template = if item_count > 1 {
        "{bar:30} {pos}/{len} {msg}"
    } else {
        "{msg}"
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(item_count as u64).with_style(style)
}

/// An item that has been given to the pool.
struct Running<I, T> {
    item: Arc<I>,
    progress: Progress,
    result: Receiver<T>,
}

impl<I: Send + Sync + 'static, T: Send + 'static> Running<I, T> {
    fn start(item: I, work: Arc<impl Fn(&I, &Progress) -> T + Send + Sync + 'static>) -> Self {
        let (sender, result) = channel();
        let item = Arc::new(item);
        let progress = Progress::default();
        let running = Self {
            item: item.clone(),
            progress: progress.clone(),
            result,
        };
        Pool::spawn(move || {
            let _ = sender.send(work(&item, &progress));
        });
        running
    }
}

/// Waits for a result, and shows meanwhile how far the work is.
fn wait_for<T>(result: &Receiver<T>, progress: &Progress, bar: &ProgressBar) -> Option<T> {
    loop {
        match result.recv_timeout(REFRESH_INTERVAL) {
            Ok(result) => return Some(result),
            // A panic drops the sender.
            Err(RecvTimeoutError::Disconnected) => return None,
            Err(RecvTimeoutError::Timeout) => {
                let (stage, fraction) = progress.state();
                bar.set_message(format!("{stage} {:.0}%", fraction * 100.0));
            }
        }
    }
}
