//! Reads AMF, plain or zipped, with what Slic3r and PrusaSlicer add to it. `document` reads the XML
//! as it is written, and `placing` makes a scene of that.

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

/// Each file in a ZIP archive has a local header, which starts with these bytes.
const ZIP_LOCAL_HEADER: &[u8] = b"PK\x03\x04";
/// The offset in bytes, within that header, of the 16-bit length of the file's name.
const ZIP_NAME_LENGTH_AT: usize = 26;
/// The offset in bytes of the name itself.
const ZIP_NAME_AT: usize = 30;

/// Returns whether a name in an archive is that of an AMF, and not of a macOS resource file.
fn is_amf_name(name: &[u8]) -> bool {
    name.to_ascii_lowercase().ends_with(b".amf") && !name.starts_with(b"__MACOSX")
}

/// Returns the name in the local header at the start of `header`, unless that is cut short.
fn zip_entry_name(header: &[u8]) -> Option<&[u8]> {
    let length = u16::from_le_bytes(*header.get(ZIP_NAME_LENGTH_AT..)?.first_chunk()?);
    header.get(ZIP_NAME_AT..)?.get(..length.into())
}

/// Returns whether this is a ZIP archive whose first file is an AMF.
pub(super) fn is_zipped(head: &Head) -> bool {
    if !head.bytes.starts_with(b"PK") {
        return false;
    }
    memchr::memmem::find_iter(&head.bytes, ZIP_LOCAL_HEADER)
        .filter_map(|at| zip_entry_name(&head.bytes[at..]))
        .find(|name| !name.ends_with(b"/"))
        .is_some_and(is_amf_name)
}

fn claim(head: &Head) -> Option<Confidence> {
    (is_zipped(head) || (head.text.starts_with('<') && head.text.contains("<amf")))
        .then_some(Confidence::Certain)
}

fn read(mut input: Input) -> Result<Scene> {
    let bytes = input.read_all()?;
    let progress = input.progress;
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
