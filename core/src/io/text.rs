//! Reads words, numbers and lines, for the text formats.

use crate::scene::Scene;
use std::borrow::Cow;
use std::io::Read;

/// A message quotes at most this many bytes of a file.
const MAX_EXCERPT_BYTES: usize = 40;
/// Any number of this many digits fits in an `i64`.
const MAX_INTEGER_DIGITS: usize = 18;
/// Any number of this many digits is exact in an `f64`.
const MAX_EXACT_DIGITS: usize = 15;
/// C libraries print one of these, in lower or upper case, within a value that is not finite.
const NOT_FINITE_SPELLINGS: [&str; 5] = ["nan(", "#ind", "#qnan", "#snan", "#inf"];

/// Turns bytes into text. No other place does so. What is not UTF-8 is taken as Windows-1252, which
/// gives every byte a different letter, so that names in any code page stay apart.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => {
            encoding_rs::WINDOWS_1252
                .decode_without_bom_handling(bytes)
                .0
        }
    }
}

/// Removes a stream's byte-order mark, and turns the stream into UTF-8 if the mark says UTF-16.
pub(super) fn without_bom<R: Read>(reader: R) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader)
}

/// Does what [`without_bom`] does, and also replaces invalid bytes with U+FFFD. The XML parser
/// takes nothing but valid UTF-8.
pub(super) fn as_utf8<R: Read>(reader: R, buffer_bytes: usize) -> std::io::Result<impl Read> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build_with_buffer(reader, vec![0; buffer_bytes])
}

/// Decodes a small file however an editor saved it: with a byte-order mark, as UTF-16, or in a code
/// page.
pub fn whole(bytes: &[u8]) -> String {
    decode(&whole_bytes(bytes)).into_owned()
}

/// Applies [`without_bom`] to a small file, which makes it ready for a [`Scanner`].
pub(super) fn whole_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    without_bom(bytes)
        .read_to_end(&mut plain)
        .expect("memory can be read");
    plain
}

/// Decodes a name, and trims white space and NULs from its ends.
pub(super) fn name(bytes: &[u8]) -> String {
    decode(bytes)
        .trim_matches(|c: char| c.is_whitespace() || c == '\0')
        .to_owned()
}

/// The ways in which a text strayed from its format. Each of them gets a note.
#[derive(Clone, Copy, Default)]
pub(super) struct Quirks {
    /// Whether a number had a comma for its decimal point.
    pub decimal_comma: bool,
    /// Whether a name was not UTF-8.
    pub code_page: bool,
}

impl Quirks {
    /// Decodes a name that the user will see, and records it if that was not UTF-8.
    pub fn name(&mut self, bytes: &[u8]) -> String {
        self.code_page |= matches!(decode(bytes), Cow::Owned(_));
        name(bytes)
    }

    /// Gives the scene a note for each quirk that was met.
    pub fn note(self, scene: &mut Scene) {
        if self.decimal_comma {
            scene.recovered(
                "Numbers are written with decimal commas, which were read as decimal points.",
            );
        }
        if self.code_page {
            scene.recovered(
                "Some names are not UTF-8. They were read as Western European, so other alphabets show wrong letters.",
            );
        }
    }
}

/// Returns the start of `bytes` in quotation marks, for a message.
pub(super) fn excerpt(bytes: &[u8]) -> String {
    let start = &bytes[..bytes.len().min(MAX_EXCERPT_BYTES)];
    format!("\"{}\"", name(start).escape_debug())
}

/// Counts the line ends, which may be LF, CR LF or CR.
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

/// Makes text safe for a format that has no escapes. It is put on one line, and loses any final
/// backslash, which would continue that line.
pub(super) fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
        .trim_start()
        .trim_end_matches(|c: char| c == '\\' || c.is_whitespace())
        .to_owned()
}

/// A cursor in a text. The space and every control byte below it count as white space.
pub(super) struct Scanner<'a> {
    pub bytes: &'a [u8],
    /// The offset of the next byte.
    pub at: usize,
    pub quirks: Quirks,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            at: 0,
            quirks: Quirks::default(),
        }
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
        let length = rest
            .iter()
            .position(|&byte| !test(byte))
            .unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Skips white space, including line ends.
    #[inline(always)]
    pub fn skip_space(&mut self) {
        while self.peek().is_some_and(|byte| byte <= b' ') {
            self.at += 1;
        }
    }

    /// Skips white space within the line.
    #[inline]
    pub fn skip_blanks(&mut self) {
        self.take_while(|byte| byte <= b' ' && !is_line_end(byte));
    }

    /// Reads up to the next white space.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.take_while(|byte| byte > b' ')
    }

    /// Reads up to the end of the line, and stops before the line end.
    #[inline]
    pub fn rest_of_line(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        self.at += line.len();
        line
    }

    /// Steps over exactly one line end. The scanner must be at one, or at the end of the text.
    #[inline]
    pub fn skip_line_end(&mut self) {
        let rest = self.rest();
        self.at += if rest.starts_with(b"\r\n") {
            2
        } else {
            rest.len().min(1)
        };
    }

    /// Returns the number of the line that the scanner is in, counted from 1. This is slow, and is
    /// meant for messages.
    pub fn line_number(&self) -> usize {
        count_lines(&self.bytes[..self.at]) + 1
    }

    /// Reads the next word as a number. If it is not one, the scanner stays where it was.
    #[inline(always)]
    pub fn number(&mut self) -> Option<f64> {
        let rest = self.rest();
        match short_decimal(rest) {
            Some((value, length)) if rest.get(length).is_none_or(|&byte| byte <= b' ') => {
                self.at += length;
                Some(value)
            }
            _ => self.any_number(),
        }
    }

    /// Reads all the numbers that come next on the line.
    pub fn numbers(&mut self) -> Vec<f64> {
        let mut numbers = Vec::new();
        self.skip_blanks();
        while let Some(number) = self.number() {
            numbers.push(number);
            self.skip_blanks();
        }
        numbers
    }

    /// Reads a number, which need not end the word.
    #[inline(always)]
    pub fn leading_number(&mut self) -> Option<f64> {
        let (value, length) =
            short_decimal(self.rest()).or_else(|| fast_float2::parse_partial(self.rest()).ok())?;
        self.at += length;
        Some(value)
    }

    /// Reads a number that is too long or too unusual for [`short_decimal`].
    #[inline(never)]
    fn any_number(&mut self) -> Option<f64> {
        let rest = self.rest();
        match fast_float2::parse_partial(rest) {
            Ok((value, length)) if rest.get(length).is_none_or(|&byte| byte <= b' ') => {
                self.at += length;
                Some(value)
            }
            _ => self.odd_number(),
        }
    }

    /// Reads a number that has a decimal comma, or a comment with no space before it, or one of the
    /// [`NOT_FINITE_SPELLINGS`].
    #[cold]
    fn odd_number(&mut self) -> Option<f64> {
        let word = Self::new(self.rest()).word();
        let text = decode(word).to_ascii_lowercase();
        if NOT_FINITE_SPELLINGS
            .iter()
            .any(|spelling| text.contains(spelling))
        {
            self.at += word.len();
            return Some(f64::NAN);
        }
        let text = text.split('#').next()?;
        // A final comma separates numbers, and is not a decimal point.
        if text.ends_with(',') {
            return None;
        }
        let value = fast_float2::parse(text.replace(',', ".")).ok()?;
        self.quirks.decimal_comma |= text.contains(',');
        self.at += text.len();
        Some(value)
    }

    /// Reads digits with an optional sign, which need not end the word.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<i64> {
        let rest = self.rest();
        let start = usize::from(matches!(rest.first(), Some(b'-' | b'+')));
        let (value, end) = digits(rest, start, 0);
        if !(1..=MAX_INTEGER_DIGITS).contains(&(end - start)) {
            return None;
        }
        self.at += end;
        let value = value as i64;
        Some(if rest[0] == b'-' { -value } else { value })
    }

    /// Steps over `text` if that comes next, and returns `None` if it does not.
    #[inline(always)]
    pub fn expect<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        if self.rest().first_chunk() != Some(text) {
            return None;
        }
        self.at += N;
        Some(())
    }
}

/// The powers of ten. Multiplying by entry `n` makes room for `n` more digits.
pub(super) const DIGIT_SHIFTS: [u64; 9] = [
    1,
    10,
    100,
    1_000,
    10_000,
    100_000,
    1_000_000,
    10_000_000,
    100_000_000,
];

/// Appends the digits from `at` on to `value`, and returns the new value and where the digits end.
/// Up to eight are taken at once, in one register (SWAR).
#[inline(always)]
fn digits(bytes: &[u8], mut at: usize, mut value: u64) -> (u64, usize) {
    while let Some(eight) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let count = count_leading_digits(eight);
        value = value
            .wrapping_mul(DIGIT_SHIFTS[count])
            .wrapping_add(leading_digits(eight, count));
        at += count;
        if count < 8 {
            return (value, at);
        }
    }
    few_digits(bytes, at, value)
}

/// Counts the digits with which eight bytes begin.
#[inline(always)]
fn count_leading_digits(eight: &[u8; 8]) -> usize {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    // This turns a digit into 0 to 9, and any other byte into more.
    let values = u64::from_le_bytes(*eight) ^ (EACH_BYTE * b'0' as u64);
    // Adding 0x76 sets the top bit of a byte that is 10 or more, unless it was set already.
    let non_digits = (values.wrapping_add(EACH_BYTE * 0x76) | values) & (EACH_BYTE * 0x80);
    non_digits.trailing_zeros() as usize / 8
}

/// Returns the value of the first `count` bytes, which must be digits. The shift drops the other
/// bytes and leaves leading zeros. Three multiplications then join neighbours into numbers of two,
/// four and eight digits.
#[inline(always)]
pub(super) fn leading_digits(eight: &[u8; 8], count: usize) -> u64 {
    let aligned =
        (u64::from_le_bytes(*eight) & 0x0f0f_0f0f_0f0f_0f0f).unbounded_shl(64 - 8 * count as u32);
    let pairs = (aligned.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}

/// Does what [`digits`] does, but one digit at a time, which is quicker for only two or three.
#[inline(always)]
fn few_digits(bytes: &[u8], mut at: usize, mut value: u64) -> (u64, usize) {
    while let Some(digit @ 0..10) = bytes.get(at).map(|byte| byte.wrapping_sub(b'0')) {
        value = value.wrapping_mul(10).wrapping_add(digit.into());
        at += 1;
    }
    (value, at)
}

/// Parses a number of up to 15 digits with a small exponent, and returns it and its length in
/// bytes.
///
/// Both its digits and its power of ten are exact in double precision, so one operation rounds it
/// correctly (Clinger's fast path). That covers nearly every number in a mesh, and when inlined it
/// takes half the time of the general parser.
#[inline(always)]
fn short_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    /// These are all the powers of ten that an `f64` holds exactly.
    const POWERS: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    ];
    let is_negative = bytes.first() == Some(&b'-');
    let (mut mantissa, mut at) = few_digits(bytes, usize::from(is_negative), 0);
    let mut digit_count = at - usize::from(is_negative);
    let mut exponent = 0;
    if bytes.get(at) == Some(&b'.') {
        let start = at + 1;
        (mantissa, at) = digits(bytes, start, mantissa);
        digit_count += at - start;
        exponent = start as i64 - at as i64;
    }
    if let Some(&[b'e' | b'E', sign, ..]) = bytes.get(at..) {
        let start = at + 1 + usize::from(sign == b'-' || sign == b'+');
        let (written, end) = few_digits(bytes, start, 0);
        if !(1..=3).contains(&(end - start)) {
            return None;
        }
        let written = written as i64;
        exponent += if sign == b'-' { -written } else { written };
        at = end;
    }
    let power = POWERS.get(exponent.unsigned_abs() as usize)?;
    if !(1..=MAX_EXACT_DIGITS).contains(&digit_count) {
        return None;
    }
    // A signed integer converts to a float more quickly than an unsigned one.
    let mantissa = mantissa as i64 as f64;
    let size = if exponent < 0 {
        mantissa / power
    } else {
        mantissa * power
    };
    Some((if is_negative { -size } else { size }, at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_exactly_as_the_standard_library_reads_them() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let value = (random.f64() - 0.5) * 10_f64.powi(random.i32(-12..14));
            let decimals = random.usize(0..20);
            let text = if random.bool() {
                format!("{value:.decimals$}")
            } else {
                format!("{value:.decimals$E}")
            };
            let padded = format!("{text}{}", " 7".repeat(random.usize(0..6)));
            assert_eq!(
                Scanner::new(padded.as_bytes()).number(),
                text.parse().ok(),
                "{text}"
            );
        }
        for text in ["-", ".", "1e", "1e+", "1x", "e5", "1.2.3", "\u{e9}", "1:"] {
            assert_eq!(
                Scanner::new(format!("{text}        ").as_bytes()).number(),
                None,
                "{text}"
            );
        }
    }
}
