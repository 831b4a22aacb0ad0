//! Finds a glTF file's JSON and the bytes that it refers to.

use super::schema::GltfDocument;
use crate::base::{Error, InputLimit, Result, invalid};
use crate::io::{Sidecars, text};
use base64::Engine;
use serde_json::Value;
use std::borrow::Cow;

/// A GLB begins with three 32-bit words: `glTF`, the version, and the length of the file.
pub(super) const GLB_HEADER_BYTES: usize = 12;
/// A chunk begins with two 32-bit words: the length of its data, and its type.
pub(super) const CHUNK_HEADER_BYTES: usize = 8;
pub(super) const GLB_VERSION: usize = 2;

/// Returns the document and, for a GLB, the buffer in its binary chunk.
pub(super) fn open(bytes: &[u8]) -> Result<(GltfDocument, Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") {
        glb_chunks(bytes)?
    } else {
        (bytes, None)
    };
    let mut value: Value =
        serde_json::from_str(text::whole(json).trim_end_matches('\0')).map_err(json_error)?;
    require_gltf_2(&value)?;
    make_integers(&mut value);
    Ok((serde_json::from_value(value).map_err(json_error)?, binary))
}

fn json_error(error: serde_json::Error) -> Error {
    if error.is_eof() {
        Error::CutShort(format!("its JSON ends early, at line {}", error.line()))
    } else {
        invalid!("the glTF JSON is broken: {error}")
    }
}

/// Refuses JSON that is not glTF at all, or that is glTF 1.0.
fn require_gltf_2(json: &Value) -> Result<()> {
    let telltale_keys = ["asset", "meshes", "accessors"];
    if telltale_keys.iter().all(|key| json.get(key).is_none()) {
        return Err(Error::NotAMesh(
            "this is JSON data, not a glTF model: perhaps a server's answer in place of the download".into(),
        ));
    }
    let version = json["asset"]["version"].as_str().unwrap_or_default();
    if version.starts_with('1') || json["meshes"].is_object() {
        return Err(Error::NotAMesh(
            "this is glTF 1.0, which is not read. Export it again as glTF 2.0".into(),
        ));
    }
    Ok(())
}

/// Turns every whole number into an integer, because glTF lets one be written as `8.0` or `3.6e1`.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(members) => members.values_mut().for_each(make_integers),
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().filter(|&real| real == real as u32 as f64) {
                *number = (whole as u32).into();
            }
        }
        _ => {}
    }
}

/// Returns a GLB's JSON chunk, and its binary chunk if it has one.
fn glb_chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let version = word_at(bytes, 4)?;
    if version != GLB_VERSION {
        return Err(Error::NotAMesh(format!(
            "this is GLB version {version}, which is not read. Export it again as glTF 2.0"
        )));
    }
    let stated_length = word_at(bytes, 8)?;
    let mut json = None;
    let mut binary = None;
    let mut at = GLB_HEADER_BYTES;
    while at < stated_length.min(bytes.len()) && binary.is_none() {
        let length = word_at(bytes, at)?;
        let start = at + CHUNK_HEADER_BYTES;
        let chunk = bytes
            .get(start..)
            .and_then(|rest| rest.get(..length))
            .ok_or_else(cut_short)?;
        match &bytes[at + 4..start] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = Some(chunk),
            _ => {}
        }
        at = start + length;
    }
    if binary.is_none() && bytes.len() < stated_length {
        return Err(cut_short());
    }
    let json = json.ok_or_else(|| invalid!("the GLB has no JSON chunk"))?;
    Ok((json, binary))
}

/// Reads the little-endian 32-bit word at a byte offset.
fn word_at(bytes: &[u8], at: usize) -> Result<usize> {
    let word = bytes.get(at..).and_then(<[u8]>::first_chunk);
    Ok(u32::from_le_bytes(*word.ok_or_else(cut_short)?) as usize)
}

fn cut_short() -> Error {
    Error::CutShort("it ends inside a GLB chunk".into())
}

/// Returns the bytes of a `data:` URI, or of a file beside the model.
pub(super) fn fetch(uri: &str, limit: &InputLimit, sidecars: &Sidecars) -> Result<Vec<u8>> {
    let Some(data) = uri.strip_prefix("data:") else {
        return sidecars.read(&file_name(uri), limit);
    };
    let encoded = data.split_once(',').map_or("", |(_, encoded)| encoded);
    base64::engine::general_purpose::STANDARD_NO_PAD
        .decode(encoded.trim_end_matches('='))
        .map_err(|error| invalid!("its base64 data is broken: {error}"))
}

/// Undoes a URI's percent-encoding.
pub(super) fn file_name(uri: &str) -> String {
    text::decode(&Cow::from(percent_encoding::percent_decode_str(uri))).into_owned()
}
