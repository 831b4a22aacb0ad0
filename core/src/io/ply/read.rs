//! Reads a PLY file into a scene, and notes what was odd about it.

use super::elements::{PlyReader, is_known_property};
use super::header::{Encoding, Header, Scalar};
use super::values::Values;
use crate::base::{Result, invalid, limits, readable};
use crate::io::{Input, Sidecars, text};
use crate::mesh::WHITE;
use crate::scene::{Indexing, Integrity, Material, Scene};
use std::io::Read;

/// A note lists at most this many names of data that was ignored.
const MAX_LISTED_NAMES: usize = 12;

pub(super) fn read(mut input: Input) -> Result<Scene> {
    let bytes = read_without_bom(&mut input)?;
    let header = Header::parse(&bytes)?;
    let mut scene = Scene {
        indexing: Indexing::Split,
        ..Scene::default()
    };
    header.quirks.note(&mut scene);
    for comment in &header.comments {
        read_comment(comment, input.sidecars, &mut scene);
    }
    let vertices = header
        .elements
        .iter()
        .find(|element| element.name == "vertex")
        .ok_or_else(|| invalid!("the header has no vertex element"))?;
    limits::VERTICES.check(vertices.count)?;
    scene.single_precision = vertices
        .find(&["x"])
        .is_some_and(|x_index| vertices.properties[x_index].scalar == Scalar::F32);

    let mut reader = PlyReader::new(vertices, scene.materials.len());
    let mut values = Values::new(&bytes, &header);
    let mut unused: Vec<&str> = Vec::new();
    for element in &header.elements {
        let fraction_read = values.scanner.at as f64 / bytes.len() as f64;
        input.progress.advance(fraction_read)?;
        let was_used = reader.read_element(element, &mut values)?;
        if was_used {
            let names = element.properties.iter().map(|property| &*property.name);
            unused.extend(names.filter(|name| !is_known_property(name)));
        } else if element.count > 0 {
            unused.push(&element.name);
        }
    }
    if !unused.is_empty() {
        let mut names = unused[..unused.len().min(MAX_LISTED_NAMES)].join(", ");
        if unused.len() > MAX_LISTED_NAMES {
            names += &format!(" and {} more", unused.len() - MAX_LISTED_NAMES);
        }
        scene.ignored(format!("Ignored the data named {names}."));
    }
    check_ending(&values, &mut scene)?;
    reader.add_to(&mut scene);
    Ok(scene)
}

fn read_without_bom(input: &mut Input) -> Result<Vec<u8>> {
    limits::BUFFER_BYTES.check(input.length)?;
    let mut bytes = Vec::new();
    // The spare byte lets the read find the end of the file without growing the buffer.
    bytes
        .try_reserve(input.length as usize + 1)
        .map_err(std::io::Error::from)?;
    text::without_bom(&mut *input.source).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Turns a `TextureFile` comment into a material, and any other comment into metadata.
fn read_comment(comment: &str, sidecars: &Sidecars, scene: &mut Scene) {
    if let Some((key, file)) = comment.split_once(char::is_whitespace)
        && key.eq_ignore_ascii_case("TextureFile")
    {
        let texture = sidecars.read_texture(file.trim(), scene);
        scene.materials.push(Material {
            name: String::new(),
            color: WHITE,
            texture,
        });
    } else {
        let (key, value) = comment.split_once(": ").unwrap_or(("Comment", comment));
        scene.metadata.push((key.to_owned(), value.to_owned()));
    }
}

/// Checks, once all records are read, that they fitted the header and the length of the file.
fn check_ending(values: &Values, scene: &mut Scene) -> Result<()> {
    // Extra values can be skipped only where each record has a line to itself.
    if values.saw_extra_values && values.is_one_record_per_line {
        scene.recovered("Its lines hold more values than its header declares; those were ignored.");
    }
    values.scanner.quirks.note(scene);
    let is_text = values.encoding == Encoding::Text;
    let rest = values.scanner.rest();
    if !rest.trim_ascii().is_empty() {
        // Every record after an undeclared value was read from the wrong place.
        if is_text && values.saw_extra_values {
            return Err(invalid!(
                "its lines hold more values than its header declares"
            ));
        }
        scene.recovered(format!(
            "Ignored {} after the last record.",
            readable::bytes(rest.len())
        ));
        scene.integrity = Integrity::Unproven;
    } else if is_text && rest.is_empty() {
        // With no line end after it, the last number may have lost digits.
        scene.integrity = Integrity::Unproven;
    }
    Ok(())
}
