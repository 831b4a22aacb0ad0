//! The ZIP container, and the relationships that name its parts.

use super::xml::{Element, Xml};
use super::xml_rewrite::{Change, rewrite};
use crate::base::{Error, Progress, Result, invalid, limits};
use crate::io::text;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};
use zip::{ZipArchive, ZipWriter};

const CHUNK_BYTES: u64 = 1 << 18;

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Entry names in order.
    pub names: Vec<String>,
    by_key: FxHashMap<String, usize>,
    progress: &'a Progress,
}

/// Part names are compared without case, escapes or a leading slash.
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

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_key.get(&key(name)).copied()
    }

    fn with_entry<T>(
        &self,
        index: usize,
        read: impl FnOnce(&mut dyn Read, u64) -> Result<T>,
    ) -> Result<T> {
        let mut archive = self.archive.clone();
        let entry = archive
            .by_index(index)
            .map_err(|error| invalid!("{} cannot be unpacked: {error}", self.names[index]))?;
        // One byte more lets the checksum be tested, and no more lets a false size hide a bomb.
        let size = entry.size();
        read(&mut entry.take(size + 1), size)
    }

    pub fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.with_entry(
            self.find(name)
                .ok_or_else(|| invalid!("it is not in the package"))?,
            |entry, size| {
                limits::ATTACHMENT_BYTES.check(size)?;
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes)?;
                Ok(bytes)
            },
        )
    }

    /// A small part as text, if it is there.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.find(name)
            .map(|_| Ok(text::whole(&self.bytes(name)?)))
            .transpose()
    }

    /// A small part as JSON. It is null if the part is not there.
    pub fn json(&self, name: &str) -> Result<serde_json::Value> {
        let Some(text) = self.text(name)? else {
            return Ok(serde_json::Value::Null);
        };
        serde_json::from_str(&text).map_err(|error| invalid!("{name} is damaged: {error}"))
    }

    /// An XML part, with the changes that `decide` asks for.
    pub fn rewrite(
        &self,
        index: usize,
        decide: impl FnMut(&[Element], &Element) -> Change,
    ) -> Result<Vec<u8>> {
        self.with_entry(index, |entry, _| rewrite(entry, &self.names[index], decide))
    }

    /// As [`Self::rewrite`], but `None` if no change was asked for, so that the part can be kept byte for byte.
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
        let run = |bytes: &mut dyn Read| {
            let (mut xml, root) = Xml::open(&mut *bytes, name)?;
            let parsed = parse(&mut xml, &root)?;
            drop(xml);
            // The checksum is tested at the end.
            std::io::copy(bytes, &mut std::io::sink())
                .map_err(|error| invalid!("{name} is damaged: {error}"))?;
            Ok(parsed)
        };
        if self
            .archive
            .by_index_data(index)
            .is_ok_and(|entry| entry.size() < 4 * CHUNK_BYTES)
        {
            return self.with_entry(index, |entry, _| run(entry));
        }
        let (sender, receiver) = sync_channel(8);
        std::thread::scope(|scope| {
            let inflater = scope.spawn(move || {
                self.with_entry(index, |entry, size| {
                    for done in (0..=size).step_by(CHUNK_BYTES as usize) {
                        let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
                        entry
                            .take(CHUNK_BYTES)
                            .read_to_end(&mut chunk)
                            .map_err(|error| invalid!("{name} is damaged: {error}"))?;
                        self.progress.advance(done as f64 / size as f64)?;
                        if sender.send(chunk).is_err() {
                            break;
                        }
                    }
                    Ok(())
                })
            });
            let parsed = run(&mut Chunks {
                receiver,
                current: Cursor::default(),
            });
            // When inflating fails, the parser only sees the bytes end.
            inflater
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                .and(parsed)
        })
    }

    /// The targets of the package's own relationships whose type ends in `kind`.
    pub fn related(&self, kind: &str) -> Vec<String> {
        let targets = |xml: &mut Xml, root: &Element| {
            let mut targets = Vec::new();
            while let Some(relationship) = xml.child(root)? {
                targets.extend(relationship.get("Target").filter(|_| {
                    relationship
                        .get("Type")
                        .is_some_and(|found| found.ends_with(kind))
                }));
            }
            Ok(targets)
        };
        self.find("_rels/.rels")
            .and_then(|index| self.parse(index, targets).ok())
            .unwrap_or_default()
    }

    pub fn first_ending(&self, endings: &[&str]) -> Option<&String> {
        self.names.iter().find(|name| {
            endings
                .iter()
                .any(|ending| name.to_ascii_lowercase().ends_with(ending))
        })
    }
}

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
