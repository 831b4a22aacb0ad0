//! Words, numbers and lines, for the text formats.

use crate::scene::Scene;
use std::borrow::Cow;
use std::io::Read;

/// The one place where bytes become text. What is not UTF-8 is taken as Windows-1252, which gives every
/// byte a letter of its own, so that names in any code page stay apart.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(
        |_| {
            encoding_rs::WINDOWS_1252
                .decode_without_bom_handling(bytes)
                .0
        },
        Cow::from,
    )
}

/// A stream without its byte-order mark, and turned into UTF-8 if that said UTF-16.
pub(super) fn without_bom<R: Read>(reader: R) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader)
}

/// The same for XML, whose parser takes nothing but valid UTF-8: other bytes become U+FFFD.
pub(super) fn as_utf8<R: Read>(reader: R, buffer_bytes: usize) -> std::io::Result<impl Read> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build_with_buffer(reader, vec![0; buffer_bytes])
}

/// A small file as text, however an editor saved it: with a byte-order mark, as UTF-16, or in a code page.
pub fn whole(bytes: &[u8]) -> String {
    decode(&whole_bytes(bytes)).into_owned()
}

/// A small file, ready for a [`Scanner`].
pub(super) fn whole_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    without_bom(bytes)
        .read_to_end(&mut plain)
        .expect("memory can be read");
    plain
}

pub(super) fn name(bytes: &[u8]) -> String {
    decode(bytes)
        .trim_matches(|c: char| c.is_whitespace() || c == '\0')
        .to_owned()
}

/// The ways in which a text strayed from its format, each of which gets a note.
#[derive(Clone, Copy, Default)]
pub(super) struct Quirks {
    pub decimal_comma: bool,
    pub code_page: bool,
}

impl Quirks {
    /// [`name`], for one that the user will see.
    pub fn name(&mut self, bytes: &[u8]) -> String {
        self.code_page |= matches!(decode(bytes), Cow::Owned(_));
        name(bytes)
    }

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

    /// Skips white space, line ends too.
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

    /// The numbers that come next on the line.
    pub fn numbers(&mut self) -> Vec<f64> {
        let next = || {
            self.skip_blanks();
            self.number()
        };
        std::iter::from_fn(next).collect()
    }

    /// A number, which need not end the word.
    #[inline(always)]
    pub fn leading_number(&mut self) -> Option<f64> {
        let (value, length) =
            short_decimal(self.rest()).or_else(|| fast_float2::parse_partial(self.rest()).ok())?;
        self.at += length;
        Some(value)
    }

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

    /// A decimal comma, a comment with no space before it, or what C libraries print for a non-number.
    #[cold]
    fn odd_number(&mut self) -> Option<f64> {
        let word = Self::new(self.rest()).word();
        let text = decode(word).to_ascii_lowercase();
        if ["nan(", "#ind", "#qnan", "#snan", "#inf"]
            .iter()
            .any(|spelling| text.contains(spelling))
        {
            self.at += word.len();
            return Some(f64::NAN);
        }
        let text = text.split('#').next()?;
        let value = fast_float2::parse(text.replace(',', "."))
            .ok()
            .filter(|_| !text.ends_with(','))?;
        self.quirks.decimal_comma |= text.contains(',');
        self.at += text.len();
        Some(value)
    }

    /// Digits with an optional sign, which need not end the word.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<i64> {
        let rest = self.rest();
        let signed = usize::from(matches!(rest.first(), Some(b'-' | b'+')));
        let (value, end) = digits(rest, signed, 0);
        (1..=18).contains(&(end - signed)).then(|| {
            self.at += end;
            if rest[0] == b'-' {
                -(value as i64)
            } else {
                value as i64
            }
        })
    }

    /// Steps over `text` if that comes next.
    #[inline(always)]
    pub fn expect<const N: usize>(&mut self, text: &[u8; N]) -> Option<()> {
        (self.rest().first_chunk() == Some(text)).then(|| self.at += N)
    }
}

/// What a number is multiplied by to make room for so many more digits.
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

/// Appends the digits from `at` on to `value`, and returns where they end. Up to eight are taken
/// at once, in one register (SWAR).
#[inline(always)]
fn digits(bytes: &[u8], mut at: usize, mut value: u64) -> (u64, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    while let Some(eight) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let figures = u64::from_le_bytes(*eight) ^ (EACH * 0x30);
        let count = ((figures.wrapping_add(EACH * 0x76) | figures) & (EACH * 0x80)).trailing_zeros()
            as usize
            / 8;
        (value, at) = (
            value
                .wrapping_mul(DIGIT_SHIFTS[count])
                .wrapping_add(leading_digits(eight, count)),
            at + count,
        );
        if count < 8 {
            return (value, at);
        }
    }
    few_digits(bytes, at, value)
}

/// The value of the first `count` bytes, which are digits.
#[inline(always)]
pub(super) fn leading_digits(eight: &[u8; 8], count: usize) -> u64 {
    let aligned =
        (u64::from_le_bytes(*eight) & 0x0f0f_0f0f_0f0f_0f0f).unbounded_shl(64 - 8 * count as u32);
    let pairs = (aligned.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}

/// Like [`digits`], one by one, which is quicker where there are only two or three.
#[inline(always)]
fn few_digits(bytes: &[u8], mut at: usize, mut value: u64) -> (u64, usize) {
    while let Some(digit) = bytes
        .get(at)
        .map(|byte| byte.wrapping_sub(b'0'))
        .filter(|&digit| digit < 10)
    {
        (value, at) = (value.wrapping_mul(10).wrapping_add(digit.into()), at + 1);
    }
    (value, at)
}

/// A number of up to 15 digits with a small exponent, and its length. Both its digits and its power
/// of ten are exact in double precision, so one operation rounds it correctly (Clinger's fast path).
/// That is nearly every
/// number in a mesh, and inlined it takes half the time of the general parser.
#[inline(always)]
fn short_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    const POWERS: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    ];
    let is_negative = bytes.first() == Some(&b'-');
    let (mut value, mut at) = few_digits(bytes, usize::from(is_negative), 0);
    let (mut count, mut exponent) = (at - usize::from(is_negative), 0);
    if bytes.get(at) == Some(&b'.') {
        let start = at + 1;
        (value, at) = digits(bytes, start, value);
        (count, exponent) = (count + at - start, start as i64 - at as i64);
    }
    if let Some(&[b'e' | b'E', sign, ..]) = bytes.get(at..) {
        let start = at + 1 + usize::from(sign == b'-' || sign == b'+');
        let (power, end) = Some(few_digits(bytes, start, 0))
            .filter(|(_, end)| (1..=3).contains(&(end - start)))?;
        (exponent, at) = (
            exponent
                + if sign == b'-' {
                    -(power as i64)
                } else {
                    power as i64
                },
            end,
        );
    }
    let power = POWERS
        .get(exponent.unsigned_abs() as usize)
        .filter(|_| (1..=15).contains(&count))?;
    let size = if exponent < 0 {
        value as i64 as f64 / power
    } else {
        value as i64 as f64 * power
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
            let (value, decimals) = (
                (random.f64() - 0.5) * 10_f64.powi(random.i32(-12..14)),
                random.usize(0..20),
            );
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
