//! What a build prints. Every line is looked at as it comes, and only the last ones are kept.

use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::path::Path;

/// The rest of a longer line is dropped, since a message says what it is at its start.
const MAX_LINE_BYTES: u64 = 4096;
/// Enough for a Python traceback and whatever a program prints while it shuts down.
const MAX_KEPT_LINES: usize = 500;
/// The cause of a failure is cut to this length, so that the error fits above the model in the window.
const MAX_CAUSE_CHARS: usize = 400;

/// Reads one line, without its end. Returns `None` at the end of the stream.
pub(super) fn read_line(stream: &mut impl BufRead) -> std::io::Result<Option<String>> {
    let mut bytes = Vec::new();
    if stream
        .by_ref()
        .take(MAX_LINE_BYTES)
        .read_until(b'\n', &mut bytes)?
        == 0
    {
        return Ok(None);
    }
    if !bytes.ends_with(b"\n") {
        stream.skip_until(b'\n')?;
    }
    Ok(Some(String::from_utf8_lossy(&bytes).trim_end().to_owned()))
}

/// The last lines of a log that are not blank.
#[derive(Default)]
pub(super) struct LogTail(VecDeque<String>);

impl LogTail {
    pub fn push(&mut self, line: String) {
        if line.is_empty() {
            return;
        }
        if self.0.len() == MAX_KEPT_LINES {
            self.0.pop_front();
        }
        self.0.push_back(line);
    }

    /// Returns the line that says what went wrong, or else the last line. After a Python traceback it adds the file and
    /// line.
    pub fn cause(&self) -> Option<String> {
        let message = match self.0.iter().rposition(|line| is_frame(line)) {
            Some(last_frame) => self
                .0
                .range(last_frame..)
                .find(|line| !line.starts_with(' ')),
            None => self.0.iter().find(|line| names_a_failure(line)),
        };
        let mut cause: String = message
            .or(self.0.back())?
            .trim()
            .chars()
            .take(MAX_CAUSE_CHARS)
            .collect();
        let innermost_own_frame = self
            .0
            .iter()
            .rfind(|line| is_frame(line) && !is_in_library(line));
        if let Some(place) = innermost_own_frame.and_then(|frame| place_of(frame)) {
            cause += &place;
        }
        Some(cause)
    }
}

fn names_a_failure(line: &str) -> bool {
    let line = line.to_lowercase();
    line.contains("error") || line.contains("exception")
}

/// Returns whether a line names a stack frame in a Python traceback.
fn is_frame(line: &str) -> bool {
    line.trim_start().starts_with("File \"")
}

fn is_in_library(frame: &str) -> bool {
    ["/lib/python", "-packages", "\"<"]
        .iter()
        .any(|sign| frame.contains(sign))
}

/// Turns `File "/a/part.py", line 3, in main` into ` in file part.py, line 3`.
fn place_of(frame: &str) -> Option<String> {
    let (file, rest) = frame
        .trim_start()
        .strip_prefix("File \"")?
        .split_once("\", ")?;
    Some(format!(
        " in file {}, {}",
        Path::new(file).file_name()?.display(),
        rest.split(',').next()?
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_kept_is_bounded_and_ends_with_the_last_line() {
        let log = "x".repeat(1 << 20) + &"\nchatter".repeat(10 * MAX_KEPT_LINES) + "\r\nlast";
        let (mut stream, mut tail) = (log.as_bytes(), LogTail::default());
        assert_eq!(
            read_line(&mut stream).unwrap().unwrap().len() as u64,
            MAX_LINE_BYTES
        );
        assert_eq!(read_line(&mut stream).unwrap().unwrap(), "chatter");
        while let Some(line) = read_line(&mut stream).unwrap() {
            tail.push(line);
        }
        assert_eq!(
            (tail.0.len(), tail.cause().unwrap().as_str()),
            (MAX_KEPT_LINES, "last")
        );
    }
}
