//! Ctrl+C while a file is being written or built.

use meshloupe_core::export::discard_unfinished_files;
use meshloupe_core::project::stop_builds;

/// From now on, an interrupt ends any build and deletes the temporary files of any save before it ends the process.
#[cfg(unix)]
pub fn leave_nothing_behind() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            stop_builds();
            discard_unfinished_files();
            // Dying of the signal, and not with a status, is what stops a shell's loop.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

#[cfg(not(unix))]
pub fn leave_nothing_behind() {
    const INTERRUPTED: i32 = 130;
    let _ = ctrlc::set_handler(|| {
        stop_builds();
        discard_unfinished_files();
        std::process::exit(INTERRUPTED);
    });
}
