//! Working through many files, with a progress bar.

use indicatif::{ProgressBar, ProgressStyle};
use meshloupe_core::base::{Pool, Progress};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// Works on a few items at once, so that no more are in memory than that, and hands the results over in order.
/// The result is `None` if the work panicked.
pub fn work_through<I: Send + Sync + 'static, T: Send + 'static>(
    items: Vec<I>,
    work: impl Fn(&I, &Progress) -> T + Send + Sync + 'static,
    mut each: impl FnMut(&I, Option<T>),
) {
    let style = ProgressStyle::with_template(if items.len() > 1 {
        "{bar:30} {pos}/{len} {msg}"
    } else {
        "{msg}"
    });
    let bar = ProgressBar::new(items.len() as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let (at_once, work) = (
        (2 * rayon::current_num_threads()).min(Pool::THREADS),
        Arc::new(work),
    );
    let mut started = items.into_iter().map(|item| {
        let ((sender, result), item, progress) = (channel(), Arc::new(item), Progress::default());
        let (work, own, watched) = (work.clone(), item.clone(), progress.clone());
        Pool::spawn(move || _ = sender.send(work(&own, &progress)));
        (item, watched, result)
    });
    let mut running = VecDeque::new();
    loop {
        running.extend(started.by_ref().take(at_once - running.len()));
        let Some((item, progress, result)) = running.pop_front() else {
            break;
        };
        let outcome = loop {
            match result.recv_timeout(Duration::from_millis(400)) {
                Err(RecvTimeoutError::Timeout) => {
                    let (stage, fraction) = progress.state();
                    bar.set_message(format!("{stage} {:.0}%", fraction * 100.0));
                }
                received => break received.ok(),
            }
        };
        bar.suspend(|| each(&item, outcome));
        bar.inc(1);
    }
    bar.finish_and_clear();
}
