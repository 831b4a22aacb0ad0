//! AMF, plain and zipped, with what Slic3r and PrusaSlicer add to it.

mod document;
mod placing;

use super::package::Package;
use super::xml::Xml;
use super::{Confidence, Format, Head, Input};
use crate::base::{Error, Result};
use crate::scene::Scene;
use document::AmfDocument;

pub(super) const FORMAT: Format = Format {
    name: "AMF",
    extensions: &["amf"],
    claim,
    read,
    targets: &[],
};

fn is_amf_name(name: &[u8]) -> bool {
    name.to_ascii_lowercase().ends_with(b".amf") && !name.starts_with(b"__MACOSX")
}

/// By the name of the first file in the archive.
pub(super) fn is_zipped(head: &Head) -> bool {
    let name_at = |header: usize| {
        let length = u16::from_le_bytes(*head.bytes.get(header + 26..)?.first_chunk()?);
        head.bytes.get(header + 30..)?.get(..length.into())
    };
    let mut names = memchr::memmem::find_iter(&head.bytes, b"PK\x03\x04").filter_map(name_at);
    head.bytes.starts_with(b"PK")
        && names
            .find(|name| !name.ends_with(b"/"))
            .is_some_and(is_amf_name)
}

fn claim(head: &Head) -> Option<Confidence> {
    (is_zipped(head) || (head.text.starts_with('<') && head.text.contains("<amf")))
        .then_some(Confidence::Certain)
}

fn read(mut input: Input) -> Result<Scene> {
    let (bytes, progress) = (input.read_all()?, input.progress);
    if !bytes.starts_with(b"PK") {
        let (mut xml, root) = Xml::open(&bytes[..], "the AMF")?;
        return AmfDocument::read(&mut xml, &root, progress)?.into_scene();
    }
    let package = Package::open(&bytes, progress)?;
    let entries: Vec<usize> = (0..package.names.len())
        .filter(|&index| is_amf_name(package.names[index].as_bytes()))
        .collect();
    let [only] = entries[..] else {
        return Err(Error::NotAMesh(format!(
            "this is a ZIP archive of {} AMF files. Unpack it and open one",
            entries.len()
        )));
    };
    package
        .parse(only, |xml, root| AmfDocument::read(xml, root, progress))?
        .into_scene()
}
