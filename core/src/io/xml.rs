//! Walks an XML document as it streams by. Elements are known by their local names, because writers
//! swap and omit namespaces too often to rely on those.

use crate::base::{Error, Result, invalid, limits};
use crate::io::text;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::io::{BufRead, BufReader, Read, Take};

/// The size of each of the two buffers between the source and the parser.
const BUFFER_BYTES: usize = 1 << 17;

/// A cursor in an XML document, which only moves forwards.
pub(super) struct Xml<'a> {
    /// The limit is renewed for each event, so that no tag or text can fill the memory.
    reader: Reader<Take<BufReader<Box<dyn Read + 'a>>>>,
    buffer: Vec<u8>,
    /// The number of elements that are open.
    depth: usize,
    /// The name of the document, for messages.
    pub document_name: &'a str,
}

/// An element's start tag. Its children are read with [`Xml::child`].
pub(super) struct Element {
    start: BytesStart<'static>,
    /// The depth of its children.
    depth: usize,
    /// Whether it is a single tag, such as `<a/>`.
    is_empty: bool,
}

impl Element {
    /// Wraps a tag by itself, whose children cannot be read.
    pub fn detached(start: BytesStart<'static>) -> Self {
        Self {
            start,
            depth: 0,
            is_empty: true,
        }
    }

    /// Returns the name without its prefix.
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    pub fn prefix(&self) -> &str {
        self.start
            .name()
            .prefix()
            .map_or("", |prefix| prefix.into_inner())
    }

    /// Returns each attribute's name, with any prefix, and its value. Malformed ones are skipped.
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

    /// Returns the value of the attribute that has exactly this name.
    pub fn get(&self, name: &str) -> Option<String> {
        self.attributes()
            .find(|(key, _)| *key == name)
            .map(|(_, value)| value)
    }

    pub fn parse<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    /// Returns the value of the attribute that has this name after any prefix, as those of
    /// extensions do.
    pub fn get_prefixed(&self, name: &str) -> Option<String> {
        for (key, value) in self.attributes() {
            if let Some((prefix, local)) = key.split_once(':')
                && prefix != "xmlns"
                && local == name
            {
                return Some(value);
            }
        }
        None
    }
}

impl<'a> Xml<'a> {
    /// Starts to read a document, and returns the cursor and the root element.
    pub fn open(bytes: impl Read + 'a, document_name: &'a str) -> Result<(Self, Element)> {
        let text = text::as_utf8(bytes, BUFFER_BYTES)?;
        let reader = Reader::from_reader(
            BufReader::with_capacity(BUFFER_BYTES, Box::new(text) as Box<dyn Read>).take(0),
        );
        let mut xml = Self {
            reader,
            buffer: Vec::new(),
            depth: 0,
            document_name,
        };
        let root = xml
            .next_at(0, None)?
            .ok_or_else(|| invalid!("{document_name} has no content"))?;
        Ok((xml, root))
    }

    /// Returns the parent's next child. Whatever is left of the previous child is skipped.
    pub fn child(&mut self, parent: &Element) -> Result<Option<Element>> {
        if parent.is_empty {
            Ok(None)
        } else {
            self.next_at(parent.depth, None)
        }
    }

    /// Returns all the text in an element, including that in its children.
    pub fn text(&mut self, element: &Element) -> Result<String> {
        let mut text = String::new();
        while !element.is_empty && self.next_at(element.depth, Some(&mut text))?.is_some() {}
        Ok(text)
    }

    /// Returns the next element that starts at `depth`, or `None` once their parent ends. Any text
    /// on the way is appended to `text`.
    fn next_at(&mut self, depth: usize, mut text: Option<&mut String>) -> Result<Option<Element>> {
        while self.depth >= depth {
            self.buffer.clear();
            self.reader.get_mut().set_limit(limits::STATEMENT_BYTES.max);
            let event = self.reader.read_event_into(&mut self.buffer);
            limits::STATEMENT_BYTES.check(text.as_ref().map_or(0, |text| text.len()))?;
            if self.reader.get_ref().limit() == 0 {
                return Err(limits::STATEMENT_BYTES.exceeded());
            }
            let (start, is_empty) = match event {
                Ok(Event::Start(start)) => (start, false),
                Ok(Event::Empty(start)) => (start, true),
                Ok(Event::End(_)) if self.depth > 0 => {
                    self.depth -= 1;
                    continue;
                }
                Ok(Event::Eof) if self.depth == 0 => return Ok(None),
                Ok(Event::Eof) => return Err(cut_short(self.document_name)),
                Ok(event) => {
                    if let Some(text) = &mut text {
                        append_text(event, text);
                    }
                    continue;
                }
                Err(error) => return Err(parser_error(error, self.document_name)),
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

    /// Lets `take` read some of the parent's next children straight from the bytes, as a fast path.
    /// It must take whole elements only, and return the number of bytes that it took.
    pub fn take_plain(&mut self, parent: &Element, take: impl FnOnce(&[u8]) -> usize) {
        if !parent.is_empty && self.depth == parent.depth {
            let bytes = self.reader.get_mut().get_mut();
            // The buffer is used as it is: an error in refilling it is the parser's to report.
            let taken = take(bytes.buffer());
            bytes.consume(taken);
        }
    }

    /// Returns an error that names the document.
    pub fn problem(&self, what: impl std::fmt::Display) -> Error {
        invalid!("{}: {what}", self.document_name)
    }
}

fn cut_short(document_name: &str) -> Error {
    Error::CutShort(format!("{document_name} ends inside an element"))
}

fn parser_error(error: quick_xml::Error, document_name: &str) -> Error {
    match error {
        quick_xml::Error::Syntax(_) => cut_short(document_name),
        quick_xml::Error::Io(error) => invalid!("{document_name} is damaged: {error}"),
        error => invalid!("{document_name} is not valid XML: {error}"),
    }
}

/// Appends an event's text, if it has any. An unknown entity stays as it is written.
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
