//! One model part of a package, which is an XML file of resources and a build. Nothing here resolves a reference.

use super::mesh::MeshElement;
use super::properties::PropertyGroup;
use super::{OWN_PREFIX, SCHEMAS, cura};
use crate::base::{Error, NONE, Result, Unit, limits};
use crate::io::text::{Quirks, Scanner};
use crate::io::xml::{Element, Xml};
use crate::scene::{MeshType, Role};
use glam::DAffine3;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct ModelPart {
    pub unit: Option<Unit>,
    pub metadata: Vec<(String, String)>,
    pub objects: Vec<ObjectElement>,
    pub groups: FxHashMap<u32, PropertyGroup>,
    pub items: Vec<Reference>,
    /// The extensions that it uses and that were not read.
    pub ignored: Vec<&'static str>,
}

#[derive(Default)]
pub(super) struct ObjectElement {
    pub id: u32,
    pub name: String,
    pub mesh_type: MeshType,
    /// Whether its type is `other`, which the build should never reach.
    pub is_other: bool,
    /// The role that Cura's settings give it.
    pub role: Role,
    /// The component that holds its mesh and takes its role. Cura writes one where an object has children.
    pub mesh_component: Option<u32>,
    /// Whether it has any of Cura's settings.
    pub has_settings: bool,
    /// Whether any of those settings is more than what Cura gives to every object.
    pub has_chosen_settings: bool,
    /// Those settings, without the prefix of their names.
    pub cura_settings: cura::Values,
    /// The property group and the entry in it for triangles that name none.
    pub default_property: [u32; 2],
    pub mesh: Option<MeshElement>,
    pub components: Vec<Reference>,
    /// What it has that Meshloupe cannot build, in words, such as "a beam lattice".
    pub unapplied: Option<&'static str>,
}

/// A build item or a component.
#[derive(Clone)]
pub(super) struct Reference {
    pub object: u32,
    /// The model part that the object is in, if that is not this one.
    pub path: Option<String>,
    pub transform: DAffine3,
    pub printable: bool,
    pub quirks: Quirks,
}

/// The extensions that are read, each as the text that follows [`SCHEMAS`] in its namespace's address.
const READ: [&str; 4] = ["core/", "material/", "production/", "trianglesets/"];
/// The extensions that are known but not read, each with a word of its address and its name.
const UNREAD: [(&str, &str); 7] = [
    ("/beamlattice/", "beam lattice"),
    ("/slice/", "slice"),
    ("/booleanoperations/", "boolean operations"),
    ("/displacement/", "displacement"),
    ("/volumetric/", "volumetric"),
    ("/implicit/", "implicit"),
    ("/mirroring/", "mirroring"),
];

impl ModelPart {
    pub fn read(xml: &mut Xml, model: &Element) -> Result<Self> {
        if model.name() != "model" {
            return Err(xml.problem("it is not a 3MF model"));
        }
        let mut part = Self::default();
        part.check_extensions(model)?;
        if let Some(unit) = model.get("unit") {
            let parsed = unit
                .trim()
                .parse()
                .map_err(|_| xml.problem(format!("\"{unit}\" is not a 3MF unit")))?;
            part.unit = Some(parsed);
        }
        while let Some(child) = xml.child(model)? {
            match child.name() {
                _ if child.prefix() != model.prefix() => {}
                "metadata" => part
                    .metadata
                    .push((metadata_name(&child), xml.text(&child)?)),
                "resources" => part.resources(xml, &child)?,
                "build" => part.items.extend(references(xml, &child, "item")?),
                _ => {}
            }
        }
        part.metadata
            .retain(|(name, value)| !name.is_empty() && !value.trim().is_empty());
        Ok(part)
    }

    /// Refuses a model that requires an extension which is unknown, and notes those that are known but not read.
    fn check_extensions(&mut self, model: &Element) -> Result<()> {
        let required = model.get("requiredextensions").unwrap_or_default();
        for prefix in required.split_whitespace() {
            let address = model
                .get(&format!("xmlns:{prefix}"))
                .unwrap_or_else(|| prefix.to_owned());
            if address.contains("/securecontent/") {
                return Err(Error::NotAMesh(
                    "its content is encrypted (3MF secure content). Ask its maker for a plain copy"
                        .into(),
                ));
            }
            if let Some((_, name)) = UNREAD.iter().find(|(word, _)| address.contains(word)) {
                self.ignored.push(name);
            } else if !is_read(&address) {
                return Err(Error::Invalid(format!(
                    "it requires the 3MF extension {address}, which Meshloupe does not know. Export it again without that"
                )));
            }
        }
        Ok(())
    }

    fn resources(&mut self, xml: &mut Xml, resources: &Element) -> Result<()> {
        while let Some(resource) = xml.child(resources)? {
            if resource.name() == "object" && resource.prefix() == resources.prefix() {
                self.objects.push(ObjectElement::read(xml, &resource)?);
                limits::INSTANCES.check(self.objects.len())?;
            } else if let (Some(group), Some(id)) =
                (PropertyGroup::read(xml, &resource)?, resource.parse("id"))
            {
                self.groups.entry(id).or_insert(group);
            } else if resource.name() == "slicestack" {
                self.ignored.push("slice");
            }
        }
        Ok(())
    }
}

fn is_read(extension_address: &str) -> bool {
    let name = extension_address.strip_prefix(SCHEMAS);
    name.is_some_and(|name| READ.iter().any(|known| name.starts_with(known)))
}

/// Returns a metadata field's name, without the prefix that Meshloupe's writer gives to names outside the standard.
fn metadata_name(field: &Element) -> String {
    field
        .get("name")
        .unwrap_or_default()
        .replacen(&format!("{OWN_PREFIX}:"), "", 1)
}

impl ObjectElement {
    fn read(xml: &mut Xml, element: &Element) -> Result<Self> {
        let kind = element.get("type").unwrap_or_default().to_ascii_lowercase();
        let mut object = Self {
            id: element
                .parse("id")
                .ok_or_else(|| xml.problem("an object has no valid id"))?,
            name: element.get("name").unwrap_or_default(),
            mesh_type: MeshType::ALL
                .into_iter()
                .find(|known| known.name() == kind)
                .unwrap_or_default(),
            is_other: kind == "other",
            default_property: ["pid", "pindex"].map(|name| element.parse(name).unwrap_or(NONE)),
            unapplied: stand_in_for(element),
            ..Self::default()
        };
        while let Some(child) = xml.child(element)? {
            object.read_child(xml, &child, child.prefix() == element.prefix())?;
        }
        if object.mesh.as_ref().is_some_and(|mesh| mesh.has_beams) {
            object.unapplied = Some("a beam lattice");
        }
        Ok(object)
    }

    /// Reads one child of an `<object>`. `is_core` says whether the child is in the core specification's namespace.
    fn read_child(&mut self, xml: &mut Xml, child: &Element, is_core: bool) -> Result<()> {
        match child.name() {
            "mesh" if is_core => self.mesh = Some(MeshElement::read(xml, child, self.id)?),
            "components" if is_core => self.components.extend(references(xml, child, "component")?),
            "metadatagroup" | "settings" => self.read_cura_settings(xml, child)?,
            "displacementmesh" => {
                self.mesh = Some(MeshElement::read(xml, child, self.id)?);
                self.unapplied = Some("a displacement map");
            }
            "booleanshape" => {
                self.components.push(Reference::read(xml, child)?);
                self.unapplied = Some("boolean operations");
            }
            "levelset" => self.unapplied = Some("a volumetric level set"),
            "mirrormesh" | "mirromesh" => self.unapplied = Some("a mirrored copy of another mesh"),
            _ => {}
        }
        Ok(())
    }

    /// Reads an object's Cura settings, which may give it a role and name the component that holds its mesh.
    fn read_cura_settings(&mut self, xml: &mut Xml, settings: &Element) -> Result<()> {
        while let Some(setting) = xml.child(settings)? {
            let name = setting
                .get("name")
                .or(setting.get("key"))
                .unwrap_or_default();
            self.has_settings |= name.starts_with("cura:");
            let value = xml.text(&setting)?;
            self.has_chosen_settings |=
                name.starts_with("cura:") && !is_cura_default(&name, value.trim());
            if let Some(key) = name.strip_prefix("cura:") {
                self.cura_settings.insert(key.into(), value.trim().into());
            }
            if name == "mesh_node_objectid" {
                self.mesh_component = value.trim().parse().ok();
            }
            if value.trim().eq_ignore_ascii_case("true") {
                self.role = match name.trim_start_matches("cura:") {
                    "infill_mesh" | "cutting_mesh" => Role::Modifier,
                    "anti_overhang_mesh" => Role::SupportBlocker,
                    "support_mesh" => Role::SupportEnforcer,
                    _ => self.role,
                };
            }
        }
        Ok(())
    }
}

/// Returns whether Cura writes this setting on every object of a model that it exports.
fn is_cura_default(name: &str, value: &str) -> bool {
    matches!(
        (name, value),
        ("cura:extruder_nr", "0") | ("cura:drop_to_buildplate", "True") | ("cura:print_order", _)
    )
}

/// Returns what the real geometry is, if the object's mesh only stands in for it.
fn stand_in_for(object: &Element) -> Option<&'static str> {
    if object
        .get_prefixed("meshresolution")
        .is_some_and(|resolution| resolution == "lowres")
    {
        return Some("slices, beside a rough stand-in mesh");
    }
    let resolution = object.get_prefixed("modelresolution")?;
    (resolution != "fullres")
        .then_some("a full-resolution model, for which this mesh only stands in")
}

/// Reads the children of `list` that are called `name`, which is `item` or `component`.
fn references(xml: &mut Xml, list: &Element, name: &str) -> Result<Vec<Reference>> {
    let mut references = Vec::new();
    while let Some(element) = xml.child(list)? {
        if element.name() == name && element.prefix() == list.prefix() {
            references.push(Reference::read(xml, &element)?);
            limits::INSTANCES.check(references.len())?;
        }
    }
    Ok(references)
}

impl Reference {
    fn read(xml: &Xml, element: &Element) -> Result<Self> {
        let object = element
            .parse("objectid")
            .ok_or_else(|| xml.problem(format!("a <{}> has no valid objectid", element.name())))?;
        let written = element.get("transform").unwrap_or_default();
        let mut scanner = Scanner::new(written.as_bytes());
        let transform = match (&scanner.numbers()[..], scanner.peek()) {
            ([], None) => DAffine3::IDENTITY,
            (numbers, None) if numbers.len() == 12 => DAffine3::from_cols_slice(numbers),
            _ => {
                return Err(xml.problem(format!(
                    "a transform of object {object} is not twelve numbers"
                )));
            }
        };
        let printable = !matches!(element.get("printable").as_deref(), Some("0" | "false"));
        Ok(Self {
            object,
            path: element.get_prefixed("path").filter(|path| !path.is_empty()),
            transform,
            printable,
            quirks: scanner.quirks,
        })
    }
}
