//! Parses the text header, which says what a PLY file's records hold.

use crate::base::{Error, Result, invalid, limits};
use crate::io::text;
use crate::io::text::Scanner;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

/// The type of one stored number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" | "long" => Self::I64,
            "uint64" | "ulong" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return None,
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Returns the value that means full brightness in a colour channel of this type.
    pub fn full_color(self) -> f64 {
        match self {
            Self::F32 | Self::F64 => 1.0,
            Self::U16 => 65535.0,
            _ => 255.0,
        }
    }
}

/// One field of a record, which is a number or a list of numbers.
pub(super) struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// The type of the list's length, if the property is a list.
    pub list: Option<Scalar>,
}

/// One kind of record, such as `vertex` or `face`.
pub(super) struct PlyElement {
    pub name: String,
    /// The number of records.
    pub count: usize,
    pub properties: Vec<Property>,
}

impl PlyElement {
    /// Returns the index of the first property that has one of these names.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.properties
            .iter()
            .position(|property| names.contains(&property.name.as_str()))
    }

    /// Finds `N` properties as [`Self::find`] does, if all of them are there.
    pub fn find_all<const N: usize>(&self, names: [&[&str]; N]) -> Option<[usize; N]> {
        let mut found = [0; N];
        for (index, names) in found.iter_mut().zip(names) {
            *index = self.find(names)?;
        }
        Some(found)
    }

    /// Returns the bytes that the first `count` properties take in a binary record without lists.
    pub fn bytes_of_first(&self, count: usize) -> usize {
        self.properties[..count]
            .iter()
            .map(|property| property.scalar.bytes())
            .sum()
    }
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<PlyElement>,
    pub comments: Vec<String>,
    /// The offset in bytes of the first record.
    pub data_start: usize,
    pub quirks: text::Quirks,
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut header = Self {
            encoding: Encoding::Text,
            elements: Vec::new(),
            comments: Vec::new(),
            data_start: 0,
            quirks: Default::default(),
        };
        let mut scanner = Scanner::new(bytes);
        loop {
            scanner.skip_space();
            limits::STATEMENT_BYTES.check(scanner.at)?;
            let line = header.quirks.name(scanner.rest_of_line());
            let lower = line.to_ascii_lowercase();
            let words: Vec<&str> = lower.split_whitespace().collect();
            if words == ["end_header"] {
                break;
            }
            if scanner.peek().is_none() {
                return Err(Error::CutShort("it ends inside its header".into()));
            }
            header.add_line(&line, &words).ok_or_else(|| {
                invalid!(
                    "line {}: {} is not a header line that can be read",
                    scanner.line_number(),
                    text::excerpt(line.as_bytes())
                )
            })?;
        }
        // Only one line end is skipped, because binary data may begin with the same bytes.
        scanner.skip_line_end();
        header.data_start = scanner.at;
        Ok(header)
    }

    /// Takes in one line, whose `words` are in lower case. Returns `None` if it is malformed.
    fn add_line(&mut self, line: &str, words: &[&str]) -> Option<()> {
        match *words {
            ["format", "ascii", ..] => self.encoding = Encoding::Text,
            ["format", "binary_little_endian", ..] => self.encoding = Encoding::LittleEndian,
            ["format", "binary_big_endian", ..] => self.encoding = Encoding::BigEndian,
            ["element", name, count] => self.elements.push(PlyElement {
                name: name.to_owned(),
                count: count.parse().ok()?,
                properties: Vec::new(),
            }),
            ["property", "list", length, scalar, name, ..] => {
                self.add_property(Some(Scalar::parse(length)?), scalar, name)?
            }
            ["property", scalar, name, ..] => self.add_property(None, scalar, name)?,
            ["format" | "element" | "property", ..] => return None,
            ["comment" | "obj_info", _, ..] => {
                self.comments.push(line[words[0].len()..].trim().to_owned())
            }
            _ => {}
        }
        Some(())
    }

    fn add_property(&mut self, list: Option<Scalar>, scalar: &str, name: &str) -> Option<()> {
        let property = Property {
            name: name.to_owned(),
            scalar: Scalar::parse(scalar)?,
            list,
        };
        self.elements.last_mut()?.properties.push(property);
        Some(())
    }
}
