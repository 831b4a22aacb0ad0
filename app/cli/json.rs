//! The JSON that scripts rely on. `docs/command-line.md` lists the keys.

use serde::Serialize;
use std::borrow::Cow;
use std::path::Path;

const SCHEMA: u32 = 1;
/// Of each finding, unless all are asked for.
pub const LISTED_PLACES: usize = 100;

/// The keys of two objects as one.
#[derive(Serialize)]
pub struct Both<A, B> {
    #[serde(flatten)]
    pub first: A,
    #[serde(flatten)]
    pub second: B,
}

/// Prints one line: `schema`, `file`, and the keys of `body`.
pub fn print(file: &Path, body: impl Serialize) {
    #[derive(Serialize)]
    struct OfFile<'a, T> {
        file: Cow<'a, str>,
        #[serde(flatten)]
        body: T,
    }
    print_object(OfFile {
        file: file.to_string_lossy(),
        body,
    });
}

/// Prints one line: `schema`, and the keys of `body`.
pub fn print_object(body: impl Serialize) {
    #[derive(Serialize)]
    struct Line<T> {
        schema: u32,
        #[serde(flatten)]
        body: T,
    }
    let text = serde_json::to_string(&Line {
        schema: SCHEMA,
        body,
    })
    .unwrap_or_default();
    // JSON allows these raw, but a terminal obeys them.
    let pieces = text.split_inclusive(char::is_control).map(|piece| {
        match piece.chars().next_back().filter(|last| last.is_control()) {
            Some(last) => format!("{}\\u{:04x}", piece.trim_end_matches(last), u32::from(last)),
            None => piece.to_owned(),
        }
    });
    super::terminal::print_plain(&pieces.chain(["\n".to_owned()]).collect::<String>());
}
