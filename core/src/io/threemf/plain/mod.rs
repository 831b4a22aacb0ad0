//! Writing a plain 3MF: the core, with the Materials extension and triangle sets where they are needed.

mod model;
mod objects;
mod properties;

use super::SCHEMAS;
use super::markup::{PackageWriter, add_entry};
use super::slicer::PRUSA_OBJECTS;
use crate::base::Result;
use crate::scene::Scene;
use objects::Layout;
use properties::{PropertyTables, texture_path};

const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
const MODEL_PART: &str = "3D/3dmodel.model";
/// The media type for each extension that an entry may have.
const CONTENT_TYPES: [(&str, &str); 5] = [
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

/// A link to a part, as a `.rels` file lists it: the part's path, and the address that says what kind of part it is.
struct Relationship {
    target: String,
    kind: String,
}

pub(super) fn write(scene: &Scene) -> Result<Vec<u8>> {
    let mut tables = PropertyTables::new(scene);
    let layout = Layout::of(scene, tables.first_free_id());
    let model = model::model_xml(scene, &layout, &mut tables).map_err(std::io::Error::other)?;
    let thumbnail = scene
        .thumbnail
        .as_ref()
        .map(|image| (format!("Metadata/thumbnail.{}", image.extension()), image));

    let mut of_package = vec![Relationship {
        target: MODEL_PART.into(),
        kind: format!("{SCHEMAS}2013/01/3dmodel"),
    }];
    if let Some((path, _)) = &thumbnail {
        let kind = format!("{PACKAGE}/relationships/metadata/thumbnail");
        of_package.push(Relationship {
            target: path.clone(),
            kind,
        });
    }
    let mut zip = PackageWriter::new(Default::default());
    add_entry(&mut zip, "[Content_Types].xml", content_types().as_bytes())?;
    add_entry(
        &mut zip,
        "_rels/.rels",
        relationships(&of_package).as_bytes(),
    )?;
    add_entry(&mut zip, MODEL_PART, model.as_bytes())?;
    if let Some(volumes) = layout.volumes_xml() {
        add_entry(
            &mut zip,
            PRUSA_OBJECTS,
            format!("{DECLARATION}{volumes}").as_bytes(),
        )?;
    }
    add_textures(&mut zip, scene, &tables.used_textures())?;
    if let Some((path, image)) = &thumbnail {
        add_entry(&mut zip, path, &image.bytes)?;
    }
    Ok(zip.finish().map_err(std::io::Error::from)?.into_inner())
}

fn add_textures(zip: &mut PackageWriter, scene: &Scene, textures: &[usize]) -> Result<()> {
    if textures.is_empty() {
        return Ok(());
    }
    let related = |&texture: &usize| Relationship {
        target: texture_path(scene, texture),
        kind: format!("{SCHEMAS}2013/01/3dtexture"),
    };
    let of_model: Vec<Relationship> = textures.iter().map(related).collect();
    add_entry(
        zip,
        "3D/_rels/3dmodel.model.rels",
        relationships(&of_model).as_bytes(),
    )?;
    for (&texture, Relationship { target, .. }) in textures.iter().zip(&of_model) {
        add_entry(zip, target, &scene.textures[texture].bytes)?;
    }
    Ok(())
}

fn content_types() -> String {
    let mut xml = format!("{DECLARATION}<Types xmlns=\"{PACKAGE}/content-types\">");
    for (extension, kind) in CONTENT_TYPES {
        xml += &format!("<Default Extension=\"{extension}\" ContentType=\"{kind}\"/>");
    }
    xml + "</Types>"
}

fn relationships(list: &[Relationship]) -> String {
    let mut xml = format!("{DECLARATION}<Relationships xmlns=\"{PACKAGE}/relationships\">");
    for (index, Relationship { target, kind }) in list.iter().enumerate() {
        xml += &format!("<Relationship Id=\"rel{index}\" Target=\"/{target}\" Type=\"{kind}\"/>");
    }
    xml + "</Relationships>"
}
