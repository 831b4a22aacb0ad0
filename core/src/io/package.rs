//! The ZIP container, and the relationships that name its parts.

use super::xml::{Element, Xml};
use super::xml_rewrite::{Change, rewrite};
use crate::base::{Error, Progress, Result, invalid, limits};
use crate::io::text;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use zip::{ZipArchive, ZipWriter};

/// A large part is handed from the inflating thread to the parser in chunks of this size.
const CHUNK_BYTES: u64 = 1 << 18;
/// The inflating thread runs at most this many chunks ahead.
const MAX_QUEUED_CHUNKS: usize = 8;
/// A smaller part is inflated and parsed on one thread, since starting another would not pay.
const MIN_THREADED_BYTES: u64 = 4 * CHUNK_BYTES;

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The names of the entries, in order.
    pub names: Vec<String>,
    by_key: FxHashMap<String, usize>,
    progress: &'a Progress,
}

/// Returns the form in which part names are compared: without case, percent escapes or a leading slash.
fn key(name: &str) -> String {
    let decoded =
        text::decode(&Cow::from(percent_encoding::percent_decode_str(name))).replace('\\', "/");
    decoded
        .trim_start_matches("./")
        .trim_start_matches('/')
        .to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8], progress: &'a Progress) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| {
            Error::CutShort("the ZIP package's closing directory is missing or damaged".into())
        })?;
        let inflated = (0..archive.len())
            .filter_map(|index| archive.by_index_data(index).ok())
            .fold(0, |sum: u64, entry| sum.saturating_add(entry.size()));
        limits::INFLATED_BYTES.check(inflated)?;
        if inflated > limits::FREE_EXPANSION_BYTES {
            limits::INFLATION.check(inflated / bytes.len() as u64)?;
        }
        let names: Vec<String> = archive
            .file_names_raw()
            .map(|name| text::decode(name).into_owned())
            .collect();
        let by_key = names
            .iter()
            .enumerate()
            .map(|(index, name)| (key(name), index))
            .collect();
        Ok(Self {
            archive,
            names,
            by_key,
            progress,
        })
    }

    /// Returns the index of the entry with this part name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_key.get(&key(name)).copied()
    }

    /// Calls `read` with an entry's inflated bytes and their stated size.
    fn with_entry<T>(
        &self,
        index: usize,
        read: impl FnOnce(&mut dyn Read, u64) -> Result<T>,
    ) -> Result<T> {
        let mut archive = self.archive.clone();
        let entry = archive
            .by_index(index)
            .map_err(|error| invalid!("{} cannot be unpacked: {error}", self.names[index]))?;
        // Reading one byte past the stated size makes the archive test the checksum. Stopping there keeps a ZIP bomb
        // that states a false size from inflating any further.
        let size = entry.size();
        read(&mut entry.take(size + 1), size)
    }

    /// Returns the inflated bytes of a part that is small enough to hold whole, such as an image.
    pub fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        let index = self
            .find(name)
            .ok_or_else(|| invalid!("it is not in the package"))?;
        self.with_entry(index, |entry, size| {
            limits::ATTACHMENT_BYTES.check(size)?;
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            Ok(bytes)
        })
    }

    /// Returns a small part as text, if it is there.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.find(name)
            .map(|_| Ok(text::whole(&self.bytes(name)?)))
            .transpose()
    }

    /// Returns a small part as JSON. It is null if the part is not there.
    pub fn json(&self, name: &str) -> Result<serde_json::Value> {
        let Some(text) = self.text(name)? else {
            return Ok(serde_json::Value::Null);
        };
        serde_json::from_str(&text).map_err(|error| invalid!("{name} is damaged: {error}"))
    }

    /// Returns an XML part with the changes that `decide` asks for.
    pub fn rewrite(
        &self,
        index: usize,
        decide: impl FnMut(&[Element], &Element) -> Change,
    ) -> Result<Vec<u8>> {
        self.with_entry(index, |entry, _| rewrite(entry, &self.names[index], decide))
    }

    /// Works as [`Self::rewrite`] does, but returns `None` if no change was asked for, so that the part can be kept
    /// byte for byte.
    pub fn rewrite_if_changed(
        &self,
        index: usize,
        mut decide: impl FnMut(&[Element], &Element) -> Change,
    ) -> Result<Option<Vec<u8>>> {
        let mut is_changed = false;
        let bytes = self.rewrite(index, |ancestors, element| {
            let change = decide(ancestors, element);
            is_changed |= !matches!(change, Change::Keep | Change::Enter);
            change
        })?;
        Ok(is_changed.then_some(bytes))
    }

    /// Adds an entry to another package as it is, without unpacking it.
    pub fn copy_entry(&self, index: usize, to: &mut ZipWriter<Cursor<Vec<u8>>>) -> Result<()> {
        let mut archive = self.archive.clone();
        let copied = archive
            .by_index_raw(index)
            .and_then(|entry| to.raw_copy_file(entry));
        copied.map_err(|error| invalid!("{} cannot be copied: {error}", self.names[index]))
    }

    /// Parses a part while another thread inflates it, if it is large enough for that to pay.
    pub fn parse<T>(
        &self,
        index: usize,
        parse: impl FnOnce(&mut Xml, &Element) -> Result<T>,
    ) -> Result<T> {
        let name = &self.names[index];
        let entry = self.archive.by_index_data(index);
        if entry.is_ok_and(|entry| entry.size() < MIN_THREADED_BYTES) {
            return self.with_entry(index, |entry, _| parse_to_end(entry, name, parse));
        }
        let (sender, receiver) = sync_channel(MAX_QUEUED_CHUNKS);
        std::thread::scope(|scope| {
            let inflater = scope.spawn(move || self.inflate(index, &sender));
            let mut chunks = Chunks {
                receiver,
                current: Cursor::default(),
            };
            let parsed = parse_to_end(&mut chunks, name, parse);
            // Closing the channel stops the inflater if the parser gave up early.
            drop(chunks);
            let inflated = inflater
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // When inflating fails, the parser only sees the bytes end, so the inflater's error comes first.
            inflated.and(parsed)
        })
    }

    /// Sends an entry's bytes in chunks, until they end or nothing receives them.
    fn inflate(&self, index: usize, sender: &SyncSender<Vec<u8>>) -> Result<()> {
        self.with_entry(index, |entry, size| {
            for done in (0..=size).step_by(CHUNK_BYTES as usize) {
                let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
                let read = entry.take(CHUNK_BYTES).read_to_end(&mut chunk);
                read.map_err(|error| invalid!("{} is damaged: {error}", self.names[index]))?;
                self.progress.advance(done as f64 / size as f64)?;
                if sender.send(chunk).is_err() {
                    break;
                }
            }
            Ok(())
        })
    }

    /// Returns the targets of the package's relationships whose type ends in `kind`.
    pub fn related(&self, kind: &str) -> Vec<String> {
        let Some(index) = self.find("_rels/.rels") else {
            return Vec::new();
        };
        let targets = self.parse(index, |xml, root| {
            let mut targets = Vec::new();
            while let Some(relationship) = xml.child(root)? {
                if relationship
                    .get("Type")
                    .is_some_and(|found| found.ends_with(kind))
                {
                    targets.extend(relationship.get("Target"));
                }
            }
            Ok(targets)
        });
        targets.unwrap_or_default()
    }

    /// Returns the first name that has one of these lower-case endings.
    pub fn first_ending(&self, endings: &[&str]) -> Option<&String> {
        self.names.iter().find(|name| {
            endings
                .iter()
                .any(|ending| name.to_ascii_lowercase().ends_with(ending))
        })
    }
}

/// Parses an XML part and then reads whatever is left of it, since its checksum is tested at the end.
fn parse_to_end<T>(
    bytes: &mut dyn Read,
    name: &str,
    parse: impl FnOnce(&mut Xml, &Element) -> Result<T>,
) -> Result<T> {
    let (mut xml, root) = Xml::open(&mut *bytes, name)?;
    let parsed = parse(&mut xml, &root)?;
    drop(xml);
    std::io::copy(bytes, &mut std::io::sink())
        .map_err(|error| invalid!("{name} is damaged: {error}"))?;
    Ok(parsed)
}

/// A reader of the chunks that another thread sends.
struct Chunks {
    receiver: Receiver<Vec<u8>>,
    current: Cursor<Vec<u8>>,
}

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            self.current = Cursor::new(self.receiver.recv().unwrap_or_default());
        }
        self.current.read(buffer)
    }
}
