//! The JSON that scripts rely on. `docs/command-line.md` lists the keys.

use serde::Serialize;
use std::borrow::Cow;
use std::path::Path;

/// The version of the JSON's layout, which every line states.
const SCHEMA: u32 = 1;
/// The JSON lists this many places of each finding, unless all are asked for.
pub const LISTED_PLACES: usize = 100;

/// One object with the keys of two.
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
    let line = Line {
        schema: SCHEMA,
        body,
    };
    let text = serde_json::to_string(&line).unwrap_or_default();
    super::terminal::print_plain(&(escape_controls(&text) + "\n"));
}

/// Escapes the control characters that JSON allows raw, since a terminal obeys them.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        if character.is_control() {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
