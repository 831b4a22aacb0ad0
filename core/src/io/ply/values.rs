//! The numbers after a PLY header, in any encoding.

use super::header::{Encoding, PlyElement, Scalar};
use crate::base::{Error, Result, invalid, readable};
use crate::io::text;
use crate::io::text::Scanner;

pub(super) struct Values<'a> {
    pub scanner: Scanner<'a>,
    pub encoding: Encoding,
    /// Whether a text record ended in the middle of a line.
    pub has_run_on: bool,
    /// Whether there are as many lines as records, so that the rest of a line is surplus.
    pub has_a_line_each: bool,
}

/// One record: for each property its value, or its list's values.
#[derive(Default)]
pub(super) struct Record {
    values: Vec<f64>,
    /// Where each property's values start, and where the last one's end.
    starts: Vec<usize>,
}

impl Record {
    #[inline]
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[self.starts[property]..self.starts[property + 1]]
    }

    #[inline]
    pub fn value(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or(0.0)
    }
}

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

impl Values<'_> {
    #[inline]
    fn next(&mut self, scalar: Scalar) -> Option<f64> {
        if self.encoding == Encoding::Text {
            self.scanner.skip_space();
            return self.scanner.number();
        }
        decode(self.scanner.rest(), scalar, self.encoding)
            .inspect(|_| self.scanner.at += scalar.bytes())
    }

    /// Calls `each` with the number and the values of the element's records, from `first` on.
    pub fn records(
        &mut self,
        element: &PlyElement,
        first: usize,
        mut each: impl FnMut(usize, &Record) -> Result<()>,
    ) -> Result<()> {
        let mut record = Record::default();
        for index in first..if element.properties.is_empty() {
            0
        } else {
            element.count
        } {
            self.fill(element, &mut record)
                .ok_or_else(|| self.problem(element, index))?;
            each(index, &record)?;
            if self.encoding == Encoding::Text {
                self.scanner.skip_blanks();
                if self
                    .scanner
                    .peek()
                    .is_some_and(|byte| !text::is_line_end(byte))
                {
                    self.has_run_on = true;
                    if self.has_a_line_each {
                        self.scanner.rest_of_line();
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn fill(&mut self, element: &PlyElement, record: &mut Record) -> Option<()> {
        record.values.clear();
        record.starts.clear();
        for property in &element.properties {
            record.starts.push(record.values.len());
            for _ in 0..property
                .list
                .map_or(Some(1.0), |length| self.next(length))? as usize
            {
                record.values.push(self.next(property.scalar)?);
            }
        }
        record.starts.push(record.values.len());
        Some(())
    }

    fn problem(&mut self, element: &PlyElement, index: usize) -> Error {
        let line = text::count_lines(&self.scanner.bytes[..self.scanner.at]) + 1;
        let word = self.scanner.word();
        match self.encoding == Encoding::Text && self.scanner.peek().is_some() {
            true => invalid!(
                "line {line}: expected a number, found {}",
                text::excerpt(word)
            ),
            false => Error::CutShort(format!(
                "it ends inside {} {} of {}",
                element.name,
                readable::count(index + 1),
                readable::count(element.count)
            )),
        }
    }
}
