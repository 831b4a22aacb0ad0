//! Ctrl+C, or another request to end, while a file is being written or built.

use meshloupe_core::export::discard_unfinished_files;
use meshloupe_core::project::stop_builds;

/// Makes an interrupt stop any build, and delete the temporary files of any save, before it ends the process.
#[cfg(unix)]
pub fn leave_nothing_behind() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let mut handled = vec![SIGINT, SIGTERM];
    // `nohup` has SIGHUP ignored, and a handler would undo that. Builds end with this process even without one.
    if is_ignored(SIGHUP) == Some(false) {
        handled.push(SIGHUP);
    }
    let Ok(mut signals) = signal_hook::iterator::Signals::new(handled) else {
        log::debug!("signals cannot be handled, so an interrupt may leave temporary files");
        return;
    };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            stop_builds();
            discard_unfinished_files();
            // Dying of the signal, and not with a status, is what stops a shell's loop.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

/// Returns whether the process ignores a signal, or `None` on a system that has no `/proc` to say so.
#[cfg(unix)]
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    // The mask is in hexadecimal, and its lowest bit is for signal 1.
    let mask = u128::from_str_radix(mask.trim(), 16).ok()?;
    Some(mask & (1 << (signal - 1)) != 0)
}

#[cfg(not(unix))]
pub fn leave_nothing_behind() {
    /// The status that a shell gives a program ended by Ctrl+C.
    const INTERRUPTED: i32 = 130;
    let _ = ctrlc::set_handler(|| {
        stop_builds();
        discard_unfinished_files();
        std::process::exit(INTERRUPTED);
    });
}
