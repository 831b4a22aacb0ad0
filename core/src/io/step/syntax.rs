//! The text of a STEP file, rewritten into the part of its syntax that the parser takes.

/// Returns the text from its first word on, or `None` if it ends inside a comment.
pub(super) fn after_leading_comments(mut text: &str) -> Option<&str> {
    loop {
        text =
            text.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
        match text.strip_prefix("/*") {
            Some(comment) => text = comment.split_once("*/")?.1,
            None => return Some(text),
        }
    }
}

/// Drops comments, joins what a line end has split, and doubles each backslash that starts no
/// escape.
///
/// ISO 10303-21 gives line ends no meaning, so writers wrap lines at any column. Each line end is
/// put back at the next gap between two tokens, so that the parser's errors still name the right
/// line.
pub(super) fn normalize(text: &str) -> Vec<u8> {
    let (joined, line_ends) = join_lines(text.as_bytes());
    let mut line_ends = line_ends.into_iter().peekable();
    let mut plain = Vec::with_capacity(text.len());
    let mut rest = &joined[..];
    while let Some(&byte) = rest.first() {
        let is_between_tokens = plain.last().is_none_or(|last| b" \t\n,;()=".contains(last));
        while is_between_tokens
            && line_ends
                .next_if(|&at| at <= joined.len() - rest.len())
                .is_some()
        {
            plain.push(b'\n');
        }
        if byte == b'\'' {
            rest = copy_string(rest, &mut plain);
        } else if let Some(after) =
            after_comment(rest).or_else(|| rest.strip_prefix(BYTE_ORDER_MARK))
        {
            plain.push(b' ');
            rest = after;
        } else if rest.starts_with(b"/*") {
            // The parser reports the comment that never ends.
            plain.extend(rest);
            break;
        } else {
            plain.push(byte);
            rest = &rest[1..];
        }
    }
    plain
}

/// It can turn up after the start, since a program that puts a comment before a file leaves the mark behind that.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Returns the text without its line ends, and the offsets in it at which lines ended.
fn join_lines(text: &[u8]) -> (Vec<u8>, Vec<usize>) {
    let mut joined = Vec::with_capacity(text.len());
    let mut line_ends = Vec::new();
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', text) {
        joined.extend(&text[start..end]);
        if text[end] == b'\n' {
            line_ends.push(joined.len());
        }
        start = end + 1;
    }
    joined.extend(&text[start..]);
    (joined, line_ends)
}

fn after_comment(text: &[u8]) -> Option<&[u8]> {
    let comment = text.strip_prefix(b"/*")?;
    Some(&comment[memchr::memmem::find(comment, b"*/")? + 2..])
}

/// Copies the string that `text` begins with, and returns what follows it.
fn copy_string<'a>(text: &'a [u8], plain: &mut Vec<u8>) -> &'a [u8] {
    plain.push(b'\'');
    let mut rest = &text[1..];
    loop {
        let length = match rest {
            [] => return rest,
            [b'\'', b'\'', ..] => 2,
            [b'\'', after @ ..] => {
                plain.push(b'\'');
                return after;
            }
            [b'\\', ..] => escape_length(rest).unwrap_or_else(|| {
                plain.push(b'\\');
                1
            }),
            _ => 1,
        };
        plain.extend(&rest[..length]);
        rest = &rest[length..];
    }
}

/// Returns the length in bytes of the well-formed escape that `text` begins with. A Windows path
/// has none.
fn escape_length(text: &[u8]) -> Option<usize> {
    match &text[1..] {
        [b'\\', ..] => Some(2),
        [b'N', b'\\', ..] => Some(3),
        [b'P', b'A'..=b'I', b'\\', ..] => Some(4),
        // The apostrophe either stands for "§" or closes a path such as 'D:\S\'.
        [b'S', b'\\', b'\'', after @ ..] => {
            (!matches!(after.trim_ascii_start().first(), Some(b',' | b')'))).then_some(4)
        }
        [b'S', b'\\', b' '..=b'~', ..] => Some(4),
        [b'X', b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
            Some(5)
        }
        [b'X', width @ (b'2' | b'4'), b'\\', after @ ..] => {
            let digits_per_letter = if *width == b'2' { 4 } else { 8 };
            let digits = after
                .iter()
                .take_while(|byte| byte.is_ascii_hexdigit())
                .count();
            let is_whole = digits % digits_per_letter == 0 && after[digits..].starts_with(br"\X0\");
            is_whole.then_some(br"\X2\".len() + digits + br"\X0\".len())
        }
        _ => None,
    }
}
