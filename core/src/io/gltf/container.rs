//! Finding a glTF file's JSON and the bytes that it refers to.

use super::schema::GltfDocument;
use crate::base::{Error, InputLimit, Result, invalid};
use crate::io::{Sidecars, text};
use base64::Engine;
use serde_json::Value;
use std::borrow::Cow;

/// The document, and a GLB's own buffer.
pub(super) fn open(bytes: &[u8]) -> Result<(GltfDocument, Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") {
        chunks(bytes)?
    } else {
        (bytes, None)
    };
    let not_gltf = || {
        Error::NotAMesh(
            "this is JSON data, not a glTF model: perhaps a server's answer in place of the download".into(),
        )
    };
    let broken = |error: serde_json::Error| {
        if error.is_eof() {
            Error::CutShort(format!("its JSON ends early, at line {}", error.line()))
        } else {
            invalid!("the glTF JSON is broken: {error}")
        }
    };
    let mut value: Value =
        serde_json::from_str(text::whole(json).trim_end_matches('\0')).map_err(broken)?;
    if ["asset", "meshes", "accessors"]
        .iter()
        .all(|key| value.get(key).is_none())
    {
        return Err(not_gltf());
    }
    let is_version_1 = value["asset"]["version"]
        .as_str()
        .is_some_and(|version| version.starts_with('1'));
    if is_version_1 || value["meshes"].is_object() {
        return Err(Error::NotAMesh(
            "this is glTF 1.0, which is not read. Export it again as glTF 2.0".into(),
        ));
    }
    make_integers(&mut value);
    Ok((serde_json::from_value(value).map_err(broken)?, binary))
}

/// glTF lets an integer be written as `8.0` or `3.6e1`.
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

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = || Error::CutShort("it ends inside a GLB chunk".into());
    let word = |at: usize| {
        bytes
            .get(at..)
            .and_then(<[u8]>::first_chunk)
            .map(|word| u32::from_le_bytes(*word) as usize)
            .ok_or_else(cut_short)
    };
    if word(4)? != 2 {
        return Err(Error::NotAMesh(format!(
            "this is GLB version {}, which is not read. Export it again as glTF 2.0",
            word(4)?
        )));
    }
    let (mut at, mut json, mut binary) = (12, None, None);
    while at < word(8)?.min(bytes.len()) && binary.is_none() {
        let length = word(at)?;
        let chunk = bytes
            .get(at + 8..)
            .and_then(|rest| rest.get(..length))
            .ok_or_else(cut_short)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = Some(chunk),
            _ => {}
        }
        at += 8 + chunk.len();
    }
    if binary.is_none() && bytes.len() < word(8)? {
        return Err(cut_short());
    }
    Ok((
        json.ok_or_else(|| invalid!("the GLB has no JSON chunk"))?,
        binary,
    ))
}

/// The bytes of a `data:` URI, or of a file beside the model.
pub(super) fn fetch(uri: &str, limit: &InputLimit, sidecars: &Sidecars) -> Result<Vec<u8>> {
    let Some(data) = uri.strip_prefix("data:") else {
        return sidecars.read(&file_name(uri), limit);
    };
    let encoded = data.split_once(',').map_or("", |(_, encoded)| encoded);
    base64::engine::general_purpose::STANDARD_NO_PAD
        .decode(encoded.trim_end_matches('='))
        .map_err(|error| invalid!("its base64 data is broken: {error}"))
}

pub(super) fn file_name(uri: &str) -> String {
    text::decode(&Cow::from(percent_encoding::percent_decode_str(uri))).into_owned()
}
