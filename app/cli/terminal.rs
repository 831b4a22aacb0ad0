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
const CLOSED_PIPE: i32 = 141;

/// Any text, made safe and styled.
pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

pub fn print(text: &str) {
    write_or_leave(anstream::stdout().lock(), text);
}

/// For text with no styles in it.
pub fn print_plain(text: &str) {
    write_or_leave(std::io::stdout().lock(), text);
}

fn write_or_leave(mut out: impl Write, text: &str) {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Ok(()) => {}
        Err(failure) if failure.kind() == std::io::ErrorKind::BrokenPipe => leave(CLOSED_PIPE),
        Err(failure) => {
            error(&format!("cannot write the output: {failure}"));
            leave(super::Status::Unusable as i32)
        }
    }
}

fn leave(status: i32) -> ! {
    meshloupe_core::project::stop_builds();
    std::process::exit(status)
}

pub fn error(message: &str) {
    let _ = writeln!(
        anstream::stderr(),
        "{} {}",
        styled(BAD, "error:"),
        printable(message)
    );
}

pub fn warning(message: &str) {
    let _ = writeln!(
        anstream::stderr(),
        "{} {}",
        styled(WARN, "warning:"),
        printable(message)
    );
}

pub fn note(message: &str) {
    let _ = writeln!(anstream::stderr(), "{}", styled(WEAK, message));
}

/// Explorer gives a program that also has a command line a console of its own, which a window has no use for.
#[cfg(windows)]
#[allow(unsafe_code)]
pub fn close_own_console() {
    use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
    let mut ids = [0; 2];
    // SAFETY: the list is as long as is stated, and nothing is being written to the console.
    unsafe {
        if GetConsoleProcessList(ids.as_mut_ptr(), ids.len() as u32) == 1 {
            FreeConsole();
        }
    }
}
