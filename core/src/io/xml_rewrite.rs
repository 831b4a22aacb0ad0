//! Copying an XML part with a few elements changed. All else stays as it was written.

use super::text;
use super::xml::Element;
use crate::base::{Result, invalid};
use quick_xml::events::{BytesDecl, BytesStart, Event};
use quick_xml::{Reader, Writer};
use std::io::{BufReader, Read};

const BUFFER_BYTES: usize = 1 << 17;

/// What to do with an element.
pub(super) enum Change {
    /// Copies it with all that it holds.
    Keep,
    /// Copies it, and asks about each of its children.
    Enter,
    /// Does what `Enter` does, and also sets these attributes and inserts this XML before its children. The values are
    /// written as they are, so they must hold nothing that needs escaping.
    Amend {
        attributes: Vec<(&'static str, String)>,
        first_child: String,
    },
    /// Puts this XML in its place.
    Replace(String),
    Remove,
}

impl Change {
    pub fn set(attributes: Vec<(&'static str, String)>) -> Self {
        Self::Amend {
            attributes,
            first_child: String::new(),
        }
    }
}

/// Returns the part as UTF-8, with the changes that `decide` asks for. `decide` gets an element's ancestors, root
/// first, and the element. `part` names the document in an error.
pub(super) fn rewrite(
    bytes: impl Read,
    part: &str,
    mut decide: impl FnMut(&[Element], &Element) -> Change,
) -> Result<Vec<u8>> {
    let mut reader = Reader::from_reader(BufReader::with_capacity(
        BUFFER_BYTES,
        text::as_utf8(bytes, BUFFER_BYTES)?,
    ));
    let mut copy = XmlCopy {
        writer: Writer::new(Vec::new()),
        entered: Vec::new(),
        passing: None,
    };
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match reader
            .read_event_into(&mut buffer)
            .map_err(|error| invalid!("{part} is not valid XML: {error}"))?
        {
            Event::Eof => return Ok(copy.writer.into_inner()),
            event => copy.take(event, &mut decide)?,
        }
    }
}

struct XmlCopy {
    writer: Writer<Vec<u8>>,
    /// The open elements whose children are asked about, root first.
    entered: Vec<Element>,
    passing: Option<Subtree>,
}

/// An element whose content is passed over without asking.
struct Subtree {
    open_elements: usize,
    is_copied: bool,
}

impl XmlCopy {
    fn take(
        &mut self,
        event: Event,
        decide: &mut impl FnMut(&[Element], &Element) -> Change,
    ) -> Result<()> {
        if let Some(subtree) = &mut self.passing {
            match event {
                Event::Start(_) => subtree.open_elements += 1,
                Event::End(_) => subtree.open_elements -= 1,
                _ => {}
            }
            if subtree.is_copied {
                self.writer.write_event(event)?;
            }
            self.passing.take_if(|subtree| subtree.open_elements == 0);
            return Ok(());
        }
        match event {
            Event::Start(start) => self.open(start, false, decide)?,
            Event::Empty(start) => self.open(start, true, decide)?,
            Event::End(_) => {
                self.entered.pop();
                self.writer.write_event(event)?;
            }
            Event::Decl(declaration) if names_another_encoding(&declaration) => {
                self.writer
                    .write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
            }
            other => self.writer.write_event(other)?,
        }
        Ok(())
    }

    fn open(
        &mut self,
        start: BytesStart,
        is_empty: bool,
        decide: &mut impl FnMut(&[Element], &Element) -> Change,
    ) -> Result<()> {
        let element = Element::detached(start.to_owned());
        let tag = if is_empty { Event::Empty } else { Event::Start };
        let change = decide(&self.entered, &element);
        match &change {
            Change::Keep | Change::Enter => self.writer.write_event(tag(start))?,
            Change::Amend {
                attributes,
                first_child,
            } => {
                self.writer
                    .write_event(tag(with_attributes(&start, attributes)))?;
                self.writer
                    .get_mut()
                    .extend_from_slice(first_child.as_bytes());
            }
            Change::Replace(xml) => self.writer.get_mut().extend_from_slice(xml.as_bytes()),
            Change::Remove => {}
        }
        match change {
            _ if is_empty => {}
            Change::Enter | Change::Amend { .. } => self.entered.push(element),
            _ => {
                self.passing = Some(Subtree {
                    open_elements: 1,
                    is_copied: matches!(change, Change::Keep),
                })
            }
        }
        Ok(())
    }
}

fn names_another_encoding(declaration: &BytesDecl) -> bool {
    matches!(declaration.encoding(), Some(Ok(name)) if !name.eq_ignore_ascii_case("utf-8"))
}

/// Returns the tag with these attributes set. Its attributes keep their order, and new ones come last.
fn with_attributes(start: &BytesStart, values: &[(&str, String)]) -> BytesStart<'static> {
    let mut written = start.attributes();
    written.with_checks(false);
    let mut attributes: Vec<(&str, String)> = written
        .flatten()
        .map(|old| (old.key.into_inner(), old.value.replace('"', "&quot;")))
        .collect();
    for (name, value) in values {
        match attributes.iter_mut().find(|(old, _)| old == name) {
            Some((_, old)) => old.clone_from(value),
            None => attributes.push((name, value.clone())),
        }
    }
    let name = start.name().into_inner();
    let list: String = attributes
        .iter()
        .map(|(name, value)| format!(" {name}=\"{value}\""))
        .collect();
    BytesStart::from_content(format!("{name}{list}"), name.len())
}
