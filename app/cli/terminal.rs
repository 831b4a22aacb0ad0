//! Standard output and error. Colour goes only to a terminal that wants it.

use crate::support::wording::printable;
use anstyle::{AnsiColor, Style};
use std::io::Write;

pub const BOLD: Style = Style::new().bold();
pub const WEAK: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// The status that a shell gives a program ended by a closed pipe.
const CLOSED_PIPE_STATUS: i32 = 141;

/// Makes any text safe to print, and gives it a style.
pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// Prints to standard output. Styles are dropped unless that is a terminal that wants them.
pub fn print(text: &str) {
    write_or_exit(anstream::stdout().lock(), text);
}

/// Prints text that has no styles in it.
pub fn print_plain(text: &str) {
    write_or_exit(std::io::stdout().lock(), text);
}

fn write_or_exit(mut out: impl Write, text: &str) {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Ok(()) => {}
        Err(failure) if failure.kind() == std::io::ErrorKind::BrokenPipe => {
            exit(CLOSED_PIPE_STATUS)
        }
        Err(failure) => {
            error(&format!("cannot write the output: {failure}"));
            exit(super::Status::Unusable as i32)
        }
    }
}

/// Ends the process, and any build with it.
fn exit(status: i32) -> ! {
    meshloupe_core::project::stop_builds();
    std::process::exit(status)
}

pub fn error(message: &str) {
    print_labelled(BAD, "error:", message);
}

pub fn warning(message: &str) {
    print_labelled(WARN, "warning:", message);
}

fn print_labelled(style: Style, label: &str, message: &str) {
    let label = styled(style, label);
    let _ = writeln!(anstream::stderr(), "{label} {}", printable(message));
}

/// Prints a remark to standard error.
pub fn note(message: &str) {
    let _ = writeln!(anstream::stderr(), "{}", styled(WEAK, message));
}

/// Closes the console if no other process uses it. Explorer opens one for any program that has a command
/// line, and a window has no use for it.
#[cfg(windows)]
#[allow(unsafe_code)]
pub fn close_private_console() {
    use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
    let mut ids = [0; 2];
    // SAFETY: the list is as long as is stated, and nothing is being written to the console.
    unsafe {
        if GetConsoleProcessList(ids.as_mut_ptr(), ids.len() as u32) == 1 {
            FreeConsole();
        }
    }
}
