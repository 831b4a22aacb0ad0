//! The model part of a plain 3MF: its metadata, its meshes and its build.

use super::DECLARATION;
use super::objects::{Layout, MeshObject};
use super::properties::{Property, PropertyTables};
use crate::io::threemf::markup::{
    PRUSA_NAMESPACE, PRUSA_VERSION, escape, transform_text, write_sets, write_vertices,
};
use crate::io::threemf::slicer::names_a_slicer;
use crate::io::threemf::{OWN_PREFIX, SCHEMAS};
use crate::mesh::is_collapsed;
use crate::scene::Scene;
use glam::DAffine3;
use std::collections::BTreeSet;
use std::fmt::{Error, Result, Write};

/// The only metadata names that may go without a namespace.
const KNOWN_METADATA: [&str; 9] = [
    "Title",
    "Designer",
    "Description",
    "Copyright",
    "LicenseTerms",
    "Rating",
    "CreationDate",
    "ModificationDate",
    "Application",
];

pub(super) fn model_xml(
    scene: &Scene,
    layout: &Layout,
    tables: &mut PropertyTables,
) -> std::result::Result<String, Error> {
    // The objects are written first, to a string of their own. That fills the property groups, which must come before
    // the objects in the file.
    let mut objects = String::new();
    for mesh in &layout.meshes {
        write_mesh_object(&mut objects, mesh, tables)?;
    }
    let build = write_items(&mut objects, layout)?;

    let mut out = format!("{DECLARATION}<model unit=\"millimeter\" xml:lang=\"en-US\"");
    write!(out, " xmlns=\"{SCHEMAS}core/2015/02\"")?;
    write!(out, " xmlns:m=\"{SCHEMAS}material/2015/02\"")?;
    write!(out, " xmlns:t=\"{SCHEMAS}trianglesets/2021/07\"")?;
    write!(out, " xmlns:slic3rpe=\"{PRUSA_NAMESPACE}\"")?;
    writeln!(out, " xmlns:{OWN_PREFIX}=\"urn:meshloupe\">")?;
    if layout.has_volumes() {
        writeln!(out, "<metadata name=\"{PRUSA_VERSION}\">1</metadata>")?;
    }
    write_metadata(&mut out, scene)?;
    writeln!(out, "<resources>")?;
    tables.write(&mut out)?;
    write!(
        out,
        "{objects}</resources>\n<build>\n{build}</build>\n</model>\n"
    )?;
    Ok(out)
}

/// Returns the XML of the build's items. An item whose name differs from its mesh's gets an object that only holds that
/// mesh, as in PrusaSlicer's files. Those holders are added to `objects`.
fn write_items(objects: &mut String, layout: &Layout) -> std::result::Result<String, Error> {
    let mut build = String::new();
    for item in &layout.items {
        let mesh = &layout.meshes[item.mesh];
        let mut id = mesh.id;
        if item.name != mesh.name {
            id = item.holder_id;
            write!(
                objects,
                "<object id=\"{id}\" type=\"model\"{}>",
                name_attribute(&item.name)
            )?;
            writeln!(
                objects,
                "<components><component objectid=\"{}\"/></components></object>",
                mesh.id
            )?;
        }
        write!(build, "<item objectid=\"{id}\"")?;
        if item.transform != DAffine3::IDENTITY {
            write!(build, " transform=\"{}\"", transform_text(item.transform))?;
        }
        writeln!(build, "/>")?;
    }
    Ok(build)
}

/// Writes a mesh as an object of the type `model`, since PrusaSlicer refuses a file that places any other type.
fn write_mesh_object(out: &mut String, object: &MeshObject, tables: &mut PropertyTables) -> Result {
    let mesh = &object.geometry.mesh;
    let properties = tables.of_triangles(&object.geometry);
    let default = tables.default_among(&properties);
    write!(
        out,
        "<object id=\"{}\" type=\"model\"{}",
        object.id,
        name_attribute(&object.name)
    )?;
    if let Some(Property { group, entries }) = default {
        write!(out, " pid=\"{group}\" pindex=\"{}\"", entries[0])?;
    }
    writeln!(out, "><mesh>\n<vertices>")?;
    write_vertices(out, mesh, "")?;
    writeln!(out, "</vertices>\n<triangles>")?;
    for (index, &[a, b, c]) in mesh.triangles.iter().enumerate() {
        debug_assert!(!is_collapsed([a, b, c]));
        write!(out, "<triangle v1=\"{a}\" v2=\"{b}\" v3=\"{c}\"")?;
        if let Some(&Some(property)) = properties.get(index)
            && Some(property) != default
        {
            write_property(out, property)?;
        }
        writeln!(out, "/>")?;
    }
    writeln!(out, "</triangles>")?;
    write_sets(out, &object.geometry, "")?;
    writeln!(out, "</mesh></object>")
}

fn write_property(out: &mut String, Property { group, entries }: Property) -> Result {
    let [first, second, third] = entries;
    write!(out, " pid=\"{group}\" p1=\"{first}\"")?;
    if entries != [first; 3] {
        write!(out, " p2=\"{second}\" p3=\"{third}\"")?;
    }
    Ok(())
}

fn name_attribute(name: &str) -> String {
    if name.is_empty() {
        String::new()
    } else {
        format!(" name=\"{}\"", escape(name))
    }
}

fn write_metadata(out: &mut String, scene: &Scene) -> Result {
    let mut written = BTreeSet::new();
    for (name, value) in &scene.metadata {
        // A slicer takes a file that names it as the application for one of its own projects.
        let claims_slicer = name == "Application" && names_a_slicer(value);
        let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_plain || claims_slicer || !written.insert(name) {
            continue;
        }
        let prefix = if KNOWN_METADATA.contains(&name.as_str()) {
            String::new()
        } else {
            format!("{OWN_PREFIX}:")
        };
        let lines: Vec<String> = value.lines().map(escape).collect();
        writeln!(
            out,
            "<metadata name=\"{prefix}{name}\">{}</metadata>",
            lines.join("\n")
        )?;
    }
    Ok(())
}
