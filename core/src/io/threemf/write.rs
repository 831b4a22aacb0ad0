//! Writing 3MF: the core, with the Materials extension and triangle sets where they are needed.

use super::slicer::{PRUSA_OBJECTS, names_a_slicer};
use super::write_objects::{BuildItem, MeshObject};
use super::{OWN_PREFIX, SCHEMAS, write_objects};
use crate::base::{Interner, Result};
use crate::mesh::{Mesh, NO_COLOR, Rgba, UNCOLORED, is_collapsed};
use crate::scene::{Geometry, Scene};
use glam::DAffine3;
use std::fmt::Write as _;
use std::io::{Cursor, Write};
use zip::write::{SimpleFileOptions, ZipWriter};

const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
pub(super) const PRUSA_NAMESPACE: &str = "http://schemas.slic3r.org/3mf/2017/06";
/// Without this metadata, PrusaSlicer moves only the first volume of an object by its item's transform.
pub(super) const PRUSA_VERSION: &str = "slic3rpe:Version3mf";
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

/// The ids of the fixed property groups. Two for each texture follow, and then the objects'.
const MATERIALS: usize = 1;
const COLORS: usize = 2;

/// As XML text. Control characters become spaces: XML has no way to write most of them, and lib3mf
/// refuses the numeric references that would keep a line end in an attribute.
pub(super) fn escape(text: &str) -> String {
    let text = text.replace(|c: char| c < ' ' || "\u{fffe}\u{ffff}".contains(c), " ");
    quick_xml::escape::escape(text).into_owned()
}

fn name_attribute(name: &str) -> String {
    if name.is_empty() {
        String::new()
    } else {
        format!(" name=\"{}\"", escape(name))
    }
}

pub(super) fn transform_text(transform: DAffine3) -> String {
    transform
        .to_cols_array()
        .map(|value| (value + 0.0).to_string())
        .join(" ")
}

fn transform_attribute(transform: DAffine3) -> String {
    if transform == DAffine3::IDENTITY {
        String::new()
    } else {
        format!(" transform=\"{}\"", transform_text(transform))
    }
}

pub(super) fn add_entry(
    zip: &mut ZipWriter<Cursor<Vec<u8>>>,
    name: &str,
    bytes: &[u8],
) -> std::io::Result<()> {
    let options = SimpleFileOptions::default()
        .compression_level(Some(3))
        .large_file(bytes.len() as u64 >= u32::MAX.into());
    zip.start_file(name, options)?;
    zip.write_all(bytes)
}

/// `prefix` is that of the core's elements, with its colon.
pub(super) fn write_vertices(out: &mut String, mesh: &Mesh, prefix: &str) -> std::fmt::Result {
    for point in &mesh.positions {
        writeln!(
            out,
            "<{prefix}vertex x=\"{}\" y=\"{}\" z=\"{}\"/>",
            point.x, point.y, point.z
        )?;
    }
    Ok(())
}

fn hex(color: Rgba) -> String {
    format!(
        "#{:08X}",
        u32::from_be_bytes(if color == NO_COLOR { UNCOLORED } else { color })
    )
}

pub(super) fn write(scene: &Scene) -> Result<Vec<u8>> {
    let texture_paths: Vec<_> = scene
        .textures
        .iter()
        .enumerate()
        .map(|(index, texture)| format!("3D/Textures/{index}.{}", texture.extension()))
        .collect();
    let mut writer = ModelWriter {
        scene,
        colors: Interner::with_capacity(0),
        uvs: scene
            .textures
            .iter()
            .map(|_| Interner::with_capacity(0))
            .collect(),
        uses_materials: false,
    };
    let (meshes, items) = write_objects::group(scene);
    let first_mesh = COLORS + 1 + 2 * scene.textures.len();
    let model = writer
        .model(&meshes, &items, first_mesh, &texture_paths)
        .map_err(std::io::Error::other)?;
    let used_textures = || {
        texture_paths
            .iter()
            .zip(&scene.textures)
            .zip(&writer.uvs)
            .filter(|(_, uvs)| !uvs.keys.is_empty())
            .map(|(texture, _)| texture)
    };
    let thumbnail = scene
        .thumbnail
        .as_ref()
        .map(|image| (format!("Metadata/thumbnail.{}", image.extension()), image));

    let relationships = |targets: Vec<(&str, String)>| {
        let entry = |(index, (target, kind)): (usize, &(&str, String))| {
            format!("<Relationship Id=\"rel{index}\" Target=\"/{target}\" Type=\"{kind}\"/>")
        };
        format!(
            "{DECLARATION}<Relationships xmlns=\"{PACKAGE}/relationships\">{}</Relationships>",
            targets.iter().enumerate().map(entry).collect::<String>()
        )
    };
    let types = [
        (
            "rels",
            "application/vnd.openxmlformats-package.relationships+xml",
        ),
        (
            "model",
            "application/vnd.ms-package.3dmanufacturing-3dmodel+xml",
        ),
        ("config", "application/xml"),
        ("png", "image/png"),
        ("jpg", "image/jpeg"),
    ];
    let types = types
        .map(|(extension, kind)| {
            format!("<Default Extension=\"{extension}\" ContentType=\"{kind}\"/>")
        })
        .concat();
    let mut root = vec![("3D/3dmodel.model", format!("{SCHEMAS}2013/01/3dmodel"))];
    root.extend(thumbnail.as_ref().map(|(path, _)| {
        (
            path.as_str(),
            format!("{PACKAGE}/relationships/metadata/thumbnail"),
        )
    }));

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, bytes: &[u8]| add_entry(&mut zip, name, bytes);
    add(
        "[Content_Types].xml",
        format!("{DECLARATION}<Types xmlns=\"{PACKAGE}/content-types\">{types}</Types>").as_bytes(),
    )?;
    add("_rels/.rels", relationships(root).as_bytes())?;
    add("3D/3dmodel.model", model.as_bytes())?;
    if let Some(volumes) = write_objects::volumes(&meshes, first_mesh) {
        add(PRUSA_OBJECTS, format!("{DECLARATION}{volumes}").as_bytes())?;
    }
    if used_textures().next().is_some() {
        add(
            "3D/_rels/3dmodel.model.rels",
            relationships(
                used_textures()
                    .map(|(path, _)| (path.as_str(), format!("{SCHEMAS}2013/01/3dtexture")))
                    .collect(),
            )
            .as_bytes(),
        )?;
    }
    used_textures()
        .chain(thumbnail.as_ref().map(|(path, image)| (path, *image)))
        .try_for_each(|(path, image)| add(path, &image.bytes))?;
    Ok(zip.finish().map_err(std::io::Error::from)?.into_inner())
}

struct ModelWriter<'a> {
    scene: &'a Scene,
    colors: Interner<[u32; 3]>,
    /// For each texture.
    uvs: Vec<Interner<[u32; 3]>>,
    uses_materials: bool,
}

impl ModelWriter<'_> {
    fn model(
        &mut self,
        meshes: &[MeshObject],
        items: &[BuildItem],
        first_mesh: usize,
        texture_paths: &[String],
    ) -> Result<String, std::fmt::Error> {
        let scene = self.scene;
        let (mut objects, mut build) = (String::new(), String::new());
        for (id, mesh) in (first_mesh..).zip(meshes) {
            self.mesh(&mut objects, &mesh.geometry, id, &mesh.name)?;
        }
        for (own_id, item) in (first_mesh + meshes.len()..).zip(items) {
            let mut id = first_mesh + item.mesh;
            // A further copy under another name is an object that holds the first, as PrusaSlicer writes it.
            if item.name != meshes[item.mesh].name {
                let (name, component) = (
                    name_attribute(&item.name),
                    format!("<component objectid=\"{id}\"/>"),
                );
                writeln!(
                    objects,
                    "<object id=\"{own_id}\" type=\"model\"{name}><components>{component}</components></object>"
                )?;
                id = own_id;
            }
            writeln!(
                build,
                "<item objectid=\"{id}\"{}/>",
                transform_attribute(item.transform)
            )?;
        }

        let mut out = format!(
            "{DECLARATION}<model unit=\"millimeter\" xml:lang=\"en-US\" xmlns=\"{SCHEMAS}core/2015/02\""
        );
        write!(
            out,
            " xmlns:m=\"{SCHEMAS}material/2015/02\" xmlns:t=\"{SCHEMAS}trianglesets/2021/07\""
        )?;
        writeln!(
            out,
            " xmlns:slic3rpe=\"{PRUSA_NAMESPACE}\" xmlns:{OWN_PREFIX}=\"urn:meshloupe\">"
        )?;
        if meshes.iter().any(MeshObject::has_volumes) {
            writeln!(out, "<metadata name=\"{PRUSA_VERSION}\">1</metadata>")?;
        }
        write_metadata(&mut out, scene)?;
        writeln!(out, "<resources>")?;
        self.groups(&mut out, texture_paths)?;
        write!(
            out,
            "{objects}</resources>\n<build>\n{build}</build>\n</model>\n"
        )?;
        Ok(out)
    }

    fn groups(&self, out: &mut String, texture_paths: &[String]) -> std::fmt::Result {
        if self.uses_materials {
            writeln!(out, "<basematerials id=\"{MATERIALS}\">")?;
            for material in &self.scene.materials {
                let name = if material.name.is_empty() {
                    "Material"
                } else {
                    &material.name
                };
                writeln!(
                    out,
                    "<base name=\"{}\" displaycolor=\"{}\"/>",
                    escape(name),
                    hex(material.color)
                )?;
            }
            writeln!(out, "</basematerials>")?;
        }
        if !self.colors.keys.is_empty() {
            writeln!(out, "<m:colorgroup id=\"{COLORS}\">")?;
            self.colors.keys.iter().try_for_each(|color| {
                writeln!(out, "<m:color color=\"{}\"/>", hex(color[0].to_be_bytes()))
            })?;
            writeln!(out, "</m:colorgroup>")?;
        }
        for (index, uvs) in self
            .uvs
            .iter()
            .enumerate()
            .filter(|(_, uvs)| !uvs.keys.is_empty())
        {
            let (image, kind) = (
                COLORS + 1 + 2 * index,
                self.scene.textures[index].mime_type(),
            );
            writeln!(
                out,
                "<m:texture2d id=\"{image}\" path=\"/{}\" contenttype=\"{kind}\"/>",
                texture_paths[index]
            )?;
            writeln!(
                out,
                "<m:texture2dgroup id=\"{}\" texid=\"{image}\">",
                image + 1
            )?;
            uvs.keys
                .iter()
                .map(|uv| uv.map(f32::from_bits))
                .try_for_each(|[u, v, _]| writeln!(out, "<m:tex2coord u=\"{u}\" v=\"{v}\"/>"))?;
            writeln!(out, "</m:texture2dgroup>")?;
        }
        Ok(())
    }

    /// A triangle's group, and its corners' entries there.
    fn property(&mut self, geometry: &Geometry, triangle: u32) -> Option<(usize, [u32; 3])> {
        let attributes = &geometry.attributes;
        if let (Some(texture), Some(uvs)) = (
            self.scene.texture_of(attributes, triangle),
            attributes.uvs.get(triangle),
        ) {
            return Some((
                COLORS + 2 + 2 * texture,
                uvs.map(|uv| self.uvs[texture].index([uv.x.to_bits(), uv.y.to_bits(), 0])),
            ));
        }
        if attributes.colors.get(triangle).is_some() {
            return Some((
                COLORS,
                self.scene
                    .colors_of(attributes, triangle)
                    .map(|color| self.colors.index([u32::from_be_bytes(color), 0, 0])),
            ));
        }
        let material = attributes
            .materials
            .get(triangle)
            .filter(|&material| self.scene.materials[material as usize].color != NO_COLOR)?;
        self.uses_materials = true;
        Some((MATERIALS, [material; 3]))
    }

    fn mesh(
        &mut self,
        out: &mut String,
        geometry: &Geometry,
        id: usize,
        name: &str,
    ) -> std::fmt::Result {
        let mesh = &geometry.mesh;
        let properties: Vec<_> = if self.scene.has_colors() {
            mesh.triangle_ids()
                .map(|triangle| self.property(geometry, triangle))
                .collect()
        } else {
            Vec::new()
        };
        // An object with any property needs a default, which its plain triangles then take.
        let default =
            properties.iter().flatten().next().map(|&(group, entries)| {
                match properties.contains(&None) {
                    true => (
                        COLORS,
                        self.colors.index([u32::from_be_bytes(UNCOLORED), 0, 0]),
                    ),
                    false => (group, entries[0]),
                }
            });
        let kind = geometry.mesh_type.name();
        write!(
            out,
            "<object id=\"{id}\" type=\"{kind}\"{}",
            name_attribute(name)
        )?;
        default
            .iter()
            .try_for_each(|(group, entry)| write!(out, " pid=\"{group}\" pindex=\"{entry}\""))?;
        writeln!(out, "><mesh>\n<vertices>")?;
        write_vertices(out, mesh, "")?;
        writeln!(out, "</vertices>\n<triangles>")?;
        for (index, &[a, b, c]) in mesh.triangles.iter().enumerate() {
            debug_assert!(!is_collapsed([a, b, c]));
            write!(out, "<triangle v1=\"{a}\" v2=\"{b}\" v3=\"{c}\"")?;
            match properties.get(index).copied().flatten() {
                Some((group, [a, b, c])) if a != b || b != c => {
                    write!(out, " pid=\"{group}\" p1=\"{a}\" p2=\"{b}\" p3=\"{c}\"")?
                }
                Some((group, [entry, ..])) if Some((group, entry)) != default => {
                    write!(out, " pid=\"{group}\" p1=\"{entry}\"")?
                }
                _ => {}
            }
            writeln!(out, "/>")?;
        }
        writeln!(out, "</triangles>")?;
        write_sets(out, geometry, "")?;
        writeln!(out, "</mesh></object>")
    }
}

fn write_metadata(out: &mut String, scene: &Scene) -> std::fmt::Result {
    let mut written = std::collections::BTreeSet::new();
    for (name, value) in &scene.metadata {
        // A slicer takes a file that names it as the application for one of its own projects.
        let claims_slicer = name == "Application" && names_a_slicer(value);
        let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_plain && !claims_slicer && written.insert(name) {
            let prefix = if KNOWN_METADATA.contains(&name.as_str()) {
                String::new()
            } else {
                format!("{OWN_PREFIX}:")
            };
            writeln!(
                out,
                "<metadata name=\"{prefix}{name}\">{}</metadata>",
                value.lines().map(escape).collect::<Vec<_>>().join("\n")
            )?;
        }
    }
    Ok(())
}

/// `declaration` is that of the prefix `t`, where the model has none.
pub(super) fn write_sets(
    out: &mut String,
    geometry: &Geometry,
    declaration: &str,
) -> std::fmt::Result {
    let attributes = &geometry.attributes;
    if attributes.set_names.is_empty() {
        return Ok(());
    }
    // One by one, since lib3mf knows no ranges.
    let mut members = vec![String::new(); attributes.set_names.len()];
    for id in geometry.mesh.triangle_ids() {
        if let Some(set) = attributes.sets.get(id) {
            write!(members[set as usize], "<t:ref index=\"{id}\"/>")?;
        }
    }
    writeln!(out, "<t:trianglesets{declaration}>")?;
    for (index, (name, members)) in attributes
        .set_names
        .iter()
        .zip(members)
        .enumerate()
        .filter(|(_, (_, members))| !members.is_empty())
    {
        let name = if name.is_empty() { "Set" } else { name };
        writeln!(
            out,
            "<t:triangleset name=\"{}\" identifier=\"set{index}\">{members}</t:triangleset>",
            escape(name)
        )?;
    }
    writeln!(out, "</t:trianglesets>")
}
