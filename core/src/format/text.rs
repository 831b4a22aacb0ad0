//! Words, numbers and lines, for the text formats.

use std::io::Read;

/// The bytes as UTF-8, by their byte-order mark if they have one.
pub(super) fn decode<R: Read>(reader: R) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

pub(super) fn name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches(|c: char| c.is_whitespace() || c == '\0').to_owned()
}

/// A short piece of the file, to quote in a message.
pub(super) fn excerpt(bytes: &[u8]) -> String {
    format!("\"{}\"", name(&bytes[..bytes.len().min(40)]).escape_debug())
}

/// Lines end in LF, CR LF or CR.
pub(super) fn count_lines(bytes: &[u8]) -> usize {
    match memchr::memchr_iter(b'\n', bytes).count() {
        0 => memchr::memchr_iter(b'\r', bytes).count(),
        line_feeds => line_feeds,
    }
}

#[inline]
pub(super) fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Text for a format that has no escapes: on one line, and not ending as a continued one.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
        .trim_start()
        .trim_end_matches(|c: char| c == '\\' || c.is_whitespace())
        .to_owned()
}

pub(super) struct Scanner<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    pub saw_decimal_comma: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, saw_decimal_comma: false }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    #[inline]
    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !test(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Skips white space, line ends too.
    #[inline]
    pub fn skip_space(&mut self) {
        self.take_while(|byte| byte <= b' ');
    }

    /// Skips white space within the line.
    #[inline]
    pub fn skip_blanks(&mut self) {
        self.take_while(|byte| byte <= b' ' && !is_line_end(byte));
    }

    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.take_while(|byte| byte > b' ')
    }

    #[inline]
    pub fn rest_of_line(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        self.at += line.len();
        line
    }

    /// The next word as a number. If it is none, the scanner stays where it was.
    #[inline]
    pub fn number<T: fast_float2::FastFloat>(&mut self) -> Option<T> {
        let rest = self.rest();
        match fast_float2::parse_partial(rest) {
            Ok((value, length)) if rest.get(length).is_none_or(|&byte| byte <= b' ') => {
                self.at += length;
                Some(value)
            }
            _ => self.odd_number(),
        }
    }

    /// A decimal comma, a comment with no space before it, or what C libraries print for a non-number.
    #[cold]
    fn odd_number<T: fast_float2::FastFloat>(&mut self) -> Option<T> {
        let word = Self::new(self.rest()).word();
        let text = String::from_utf8_lossy(word).to_ascii_lowercase();
        if ["nan(", "#ind", "#qnan", "#snan", "#inf"].iter().any(|spelling| text.contains(spelling)) {
            self.at += word.len();
            return fast_float2::parse("nan").ok();
        }
        let text = text.split('#').next()?;
        let value = fast_float2::parse(text.replace(',', ".")).ok().filter(|_| !text.ends_with(','))?;
        self.saw_decimal_comma |= text.contains(',');
        self.at += text.len();
        Some(value)
    }

    /// Digits with an optional sign, which need not end the word.
    #[inline]
    pub fn integer(&mut self) -> Option<i64> {
        let rest = self.rest();
        let signed = usize::from(matches!(rest.first(), Some(b'-' | b'+')));
        let (mut value, mut end) = (0_i64, signed);
        while let Some(digit) = rest.get(end).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10)
        {
            value = value.wrapping_mul(10).wrapping_add(i64::from(digit));
            end += 1;
        }
        (1..=18).contains(&(end - signed)).then(|| {
            self.at += end;
            if rest[0] == b'-' { -value } else { value }
        })
    }
}

pub(super) const DECIMAL_COMMA_NOTE: &str =
    "Numbers are written with decimal commas, which were read as decimal points.";
