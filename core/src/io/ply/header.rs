//! The text header that says what a PLY file's records hold.

use crate::base::{Error, Result, invalid, limits};
use crate::io::text;
use crate::io::text::Scanner;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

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

    /// The value that means "full" for a colour of this type.
    pub fn full_color(self) -> f64 {
        match self {
            Self::F32 | Self::F64 => 1.0,
            Self::U16 => 65535.0,
            _ => 255.0,
        }
    }
}

pub(super) struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// The type of a list's length.
    pub list: Option<Scalar>,
}

pub(super) struct PlyElement {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl PlyElement {
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.properties
            .iter()
            .position(|property| names.contains(&property.name.as_str()))
    }
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<PlyElement>,
    pub comments: Vec<String>,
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
                    text::count_lines(&bytes[..scanner.at]) + 1,
                    text::excerpt(line.as_bytes())
                )
            })?;
        }
        // Exactly one line end: binary data may begin with the same bytes.
        header.data_start = scanner.at
            + if scanner.rest().starts_with(b"\r\n") {
                2
            } else {
                scanner.rest().len().min(1)
            };
        Ok(header)
    }

    fn add_line(&mut self, line: &str, words: &[&str]) -> Option<()> {
        let mut add_property = |list, scalar, name: &str| {
            self.elements.last_mut()?.properties.push(Property {
                name: name.to_owned(),
                scalar: Scalar::parse(scalar)?,
                list,
            });
            Some(())
        };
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
                add_property(Some(Scalar::parse(length)?), scalar, name)?
            }
            ["property", scalar, name, ..] => add_property(None, scalar, name)?,
            ["format" | "element" | "property", ..] => return None,
            ["comment" | "obj_info", _, ..] => {
                self.comments.push(line[words[0].len()..].trim().to_owned())
            }
            _ => {}
        }
        Some(())
    }
}
