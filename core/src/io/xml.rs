//! Walking a streamed XML part by local names. Writers swap and omit namespaces too often to go by those.

use crate::base::{Error, Result, invalid, limits};
use crate::io::text;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::io::{BufRead, BufReader, Read, Take};

const BUFFER_BYTES: usize = 1 << 17;

pub(super) struct Xml<'a> {
    /// The limit is renewed for each event, so that no tag or text can fill the memory.
    reader: Reader<Take<BufReader<Box<dyn Read + 'a>>>>,
    buffer: Vec<u8>,
    depth: usize,
    pub part: &'a str,
}

pub(super) struct Element {
    start: BytesStart<'static>,
    /// The depth of its children.
    depth: usize,
    is_empty: bool,
}

impl Element {
    /// A tag by itself, whose children cannot be read.
    pub fn detached(start: BytesStart<'static>) -> Self {
        Self {
            start,
            depth: 0,
            is_empty: true,
        }
    }

    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    pub fn prefix(&self) -> &str {
        self.start
            .name()
            .prefix()
            .map_or("", |prefix| prefix.into_inner())
    }

    /// Names as written, with their values.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, String)> {
        let mut attributes = self.start.attributes();
        attributes.with_checks(false);
        attributes.flatten().map(|attribute| {
            let value = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .map(String::from);
            (
                attribute.key.into_inner(),
                value.unwrap_or_else(|_| attribute.value.into_owned()),
            )
        })
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.attributes()
            .find(|attribute| attribute.0 == name)
            .map(|attribute| attribute.1)
    }

    pub fn parse<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    /// An attribute of any extension.
    pub fn get_prefixed(&self, name: &str) -> Option<String> {
        self.attributes()
            .find(|attribute| {
                attribute
                    .0
                    .split_once(':')
                    .is_some_and(|(prefix, local)| prefix != "xmlns" && local == name)
            })
            .map(|attribute| attribute.1)
    }
}

impl<'a> Xml<'a> {
    /// Returns the root element too.
    pub fn open(bytes: impl Read + 'a, part: &'a str) -> Result<(Self, Element)> {
        let text = text::as_utf8(bytes, BUFFER_BYTES)?;
        let reader = Reader::from_reader(
            BufReader::with_capacity(BUFFER_BYTES, Box::new(text) as Box<dyn Read>).take(0),
        );
        let mut xml = Self {
            reader,
            buffer: Vec::new(),
            depth: 0,
            part,
        };
        let root = xml
            .next_at(0, None)?
            .ok_or_else(|| invalid!("{part} has no content"))?;
        Ok((xml, root))
    }

    /// The parent's next child. Whatever is left of the previous one is skipped.
    pub fn child(&mut self, parent: &Element) -> Result<Option<Element>> {
        if parent.is_empty {
            Ok(None)
        } else {
            self.next_at(parent.depth, None)
        }
    }

    /// All the text in an element.
    pub fn text(&mut self, element: &Element) -> Result<String> {
        let mut text = String::new();
        while !element.is_empty && self.next_at(element.depth, Some(&mut text))?.is_some() {}
        Ok(text)
    }

    fn next_at(&mut self, depth: usize, mut text: Option<&mut String>) -> Result<Option<Element>> {
        while self.depth >= depth {
            self.buffer.clear();
            self.reader.get_mut().set_limit(limits::STATEMENT_BYTES.max);
            let event = self.reader.read_event_into(&mut self.buffer);
            limits::STATEMENT_BYTES.check(text.as_ref().map_or(0, |text| text.len()))?;
            if self.reader.get_ref().limit() == 0 {
                return Err(limits::STATEMENT_BYTES.exceeded());
            }
            let (start, is_empty) = match (event, &mut text) {
                (Ok(Event::Start(start)), _) => (start, false),
                (Ok(Event::Empty(start)), _) => (start, true),
                (Ok(Event::End(_)), _) if self.depth > 0 => {
                    self.depth -= 1;
                    continue;
                }
                (Ok(Event::Eof), _) if self.depth == 0 => return Ok(None),
                (Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)), _) => {
                    return Err(Error::CutShort(format!(
                        "{} ends inside an element",
                        self.part
                    )));
                }
                (Err(quick_xml::Error::Io(error)), _) => {
                    return Err(invalid!("{} is damaged: {error}", self.part));
                }
                (Err(error), _) => return Err(invalid!("{} is not valid XML: {error}", self.part)),
                (Ok(event), Some(text)) => {
                    append_text(event, text);
                    continue;
                }
                _ => continue,
            };
            let is_child = self.depth == depth;
            self.depth += usize::from(!is_empty);
            limits::NESTING.check(self.depth)?;
            if is_child {
                return Ok(Some(Element {
                    start: start.into_owned(),
                    depth: depth + 1,
                    is_empty,
                }));
            }
        }
        Ok(None)
    }

    /// Lets `take` read some of the parent's next children straight from the bytes, and say how many
    /// bytes that was. It must take whole elements only.
    pub fn take_plain(&mut self, parent: &Element, take: impl FnOnce(&[u8]) -> usize) {
        if !parent.is_empty && self.depth == parent.depth {
            let bytes = self.reader.get_mut().get_mut();
            // The buffer is used as it is: an error in refilling it is the parser's to report.
            let taken = take(bytes.buffer());
            bytes.consume(taken);
        }
    }

    pub fn problem(&self, what: impl std::fmt::Display) -> Error {
        invalid!("{}: {what}", self.part)
    }
}

fn append_text(event: Event, text: &mut String) {
    match event {
        Event::Text(run) => text.push_str(&run.xml10_content()),
        Event::CData(run) => text.push_str(&run.xml10_content()),
        Event::GeneralRef(name) => {
            let written = format!("&{};", &*name);
            text.push_str(
                quick_xml::escape::unescape(&written)
                    .as_deref()
                    .unwrap_or(&written),
            );
        }
        _ => {}
    }
}
