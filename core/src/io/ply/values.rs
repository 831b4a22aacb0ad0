//! Reads the records that follow a PLY header, in any encoding.

use super::header::{Encoding, Header, PlyElement, Scalar};
use crate::base::{Error, Result, invalid, readable};
use crate::io::text;
use crate::io::text::Scanner;
use rayon::prelude::*;

/// A cursor in the records of a file.
pub(super) struct Values<'a> {
    pub scanner: Scanner<'a>,
    pub encoding: Encoding,
    /// Whether a text record ended in the middle of a line.
    pub saw_extra_values: bool,
    /// Whether there are as many lines as records, so that the rest of a line is surplus.
    pub is_one_record_per_line: bool,
}

/// The values of one record. Each property has one value, or a list of them.
#[derive(Default)]
pub(super) struct Record {
    values: Vec<f64>,
    /// The index in `values` at which each property starts, and then the length of `values`.
    starts: Vec<usize>,
}

impl Record {
    #[inline]
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    /// Returns a property's value. For a list, that is its first value, or zero if it is empty.
    #[inline]
    pub fn value(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or(0.0)
    }
}

/// Decodes the binary number at the start of `bytes`, unless they are too few.
#[inline]
pub(super) fn decode(bytes: &[u8], scalar: Scalar, encoding: Encoding) -> Option<f64> {
    macro_rules! as_type {
        ($type:ty) => {{
            let bytes = *bytes.first_chunk()?;
            let is_big = encoding == Encoding::BigEndian;
            (if is_big {
                <$type>::from_be_bytes(bytes)
            } else {
                <$type>::from_le_bytes(bytes)
            }) as f64
        }};
    }
    Some(match scalar {
        Scalar::I8 => as_type!(i8),
        Scalar::U8 => as_type!(u8),
        Scalar::I16 => as_type!(i16),
        Scalar::U16 => as_type!(u16),
        Scalar::I32 => as_type!(i32),
        Scalar::U32 => as_type!(u32),
        Scalar::I64 => as_type!(i64),
        Scalar::U64 => as_type!(u64),
        Scalar::F32 => as_type!(f32),
        Scalar::F64 => as_type!(f64),
    })
}

impl<'a> Values<'a> {
    /// Starts at the first record. `bytes` is the whole file.
    pub fn new(bytes: &'a [u8], header: &Header) -> Self {
        let counts = header.elements.iter().map(|element| element.count);
        let record_count = counts.fold(0, usize::saturating_add);
        let is_one_record_per_line = header.encoding == Encoding::Text
            && count_filled_lines(&bytes[header.data_start..]) == record_count;
        let mut scanner = Scanner::new(bytes);
        scanner.at = header.data_start;
        Self {
            scanner,
            encoding: header.encoding,
            saw_extra_values: false,
            is_one_record_per_line,
        }
    }

    #[inline]
    fn next(&mut self, scalar: Scalar) -> Option<f64> {
        if self.encoding == Encoding::Text {
            self.scanner.skip_space();
            return self.scanner.number();
        }
        let value = decode(self.scanner.rest(), scalar, self.encoding)?;
        self.scanner.at += scalar.bytes();
        Some(value)
    }

    /// Calls `each` with the index and the values of each of an element's records. The scanner must
    /// be at the record `first`.
    pub fn records(
        &mut self,
        element: &PlyElement,
        first: usize,
        mut each: impl FnMut(usize, &Record) -> Result<()>,
    ) -> Result<()> {
        // Empty records take no bytes, so the end of the file would never stop a huge count.
        if element.properties.is_empty() {
            return Ok(());
        }
        let mut record = Record::default();
        for index in first..element.count {
            self.fill(element, &mut record)
                .ok_or_else(|| self.problem(element, index))?;
            each(index, &record)?;
            if self.encoding == Encoding::Text {
                self.end_text_record();
            }
        }
        Ok(())
    }

    /// Notices values that follow a record on its line, and skips them if they are surely surplus.
    #[inline]
    fn end_text_record(&mut self) {
        self.scanner.skip_blanks();
        let next = self.scanner.peek();
        if next.is_some_and(|byte| !text::is_line_end(byte)) {
            self.saw_extra_values = true;
            if self.is_one_record_per_line {
                self.scanner.rest_of_line();
            }
        }
    }

    /// Reads the next record into `record`. Returns `None` where a number is missing.
    #[inline]
    fn fill(&mut self, element: &PlyElement, record: &mut Record) -> Option<()> {
        record.values.clear();
        record.starts.clear();
        for property in &element.properties {
            record.starts.push(record.values.len());
            let length = match property.list {
                Some(length_type) => self.next(length_type)? as usize,
                None => 1,
            };
            for _ in 0..length {
                record.values.push(self.next(property.scalar)?);
            }
        }
        record.starts.push(record.values.len());
        Some(())
    }

    /// Returns the error for a number that is missing from the record `index`.
    fn problem(&mut self, element: &PlyElement, index: usize) -> Error {
        let line = self.scanner.line_number();
        let word = self.scanner.word();
        if self.encoding == Encoding::Text && self.scanner.peek().is_some() {
            return invalid!(
                "line {line}: expected a number, found {}",
                text::excerpt(word)
            );
        }
        Error::CutShort(format!(
            "it ends inside {} {} of {}",
            element.name,
            readable::count(index + 1),
            readable::count(element.count)
        ))
    }
}

/// Counts the lines that hold more than white space.
fn count_filled_lines(bytes: &[u8]) -> usize {
    bytes
        .par_split(|&byte| text::is_line_end(byte))
        .filter(|line| !line.trim_ascii().is_empty())
        .count()
}
