//! Finding a glTF file's JSON and the bytes that it refers to.

use super::schema::Document;
use crate::error::invalid;
use crate::format::{Sidecars, text};
use crate::limits::Limit;
use crate::{Error, Result, Scene};
use base64::Engine;
use std::io::Read;

/// The document, and a GLB's own buffer.
pub(super) fn open(bytes: &[u8]) -> Result<(Document, Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let mut decoded = Vec::new();
    text::decode(json).read_to_end(&mut decoded)?;
    let json = String::from_utf8_lossy(&decoded);
    let is_gltf = json.contains("\"asset\"") || json.contains("\"meshes\"") || json.contains("\"accessors\"");
    let not_gltf = || {
        Error::NotAMesh(
            "this is JSON data, not a glTF model: perhaps a server's answer in place of the download".into(),
        )
    };
    let too_old =
        || Error::NotAMesh("this is glTF 1.0, which is not read. Export it again as glTF 2.0".into());
    match serde_json::from_str::<Document>(json.trim_end_matches('\0')) {
        Ok(document) if document.asset.as_ref().is_some_and(|asset| asset.version.starts_with('1')) => {
            Err(too_old())
        }
        Ok(document) if is_gltf => Ok((document, binary)),
        Err(error) if error.is_eof() => {
            Err(Error::CutShort(format!("its JSON ends early, at line {}", error.line())))
        }
        Err(error) if error.is_data() && json.contains("\"techniques\"") => Err(too_old()),
        Err(error) if is_gltf => Err(invalid!("the glTF JSON is broken: {error}")),
        _ => Err(not_gltf()),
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
        let chunk = bytes.get(at + 8..at + 8 + word(at)?).ok_or_else(cut_short)?;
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
    Ok((json.ok_or_else(|| invalid!("the GLB has no JSON chunk"))?, binary))
}

/// The bytes of a `data:` URI, or of a file beside the model.
pub(super) fn fetch(uri: &str, limit: &Limit, sidecars: &Sidecars, scene: &mut Scene) -> Result<Vec<u8>> {
    let Some(data) = uri.strip_prefix("data:") else {
        return sidecars.read(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy(), limit, scene);
    };
    let encoded = data.split_once(',').map_or("", |(_, encoded)| encoded);
    base64::engine::general_purpose::STANDARD_NO_PAD
        .decode(encoded.trim_end_matches('='))
        .map_err(|error| invalid!("its base64 data is broken: {error}"))
}
