//! Reads an AMF's elements as they are written.
//!
//! An object has vertices, and volumes whose triangles use them. A constellation places objects and
//! other constellations.

use crate::base::{Progress, Result, Unit, limits};
use crate::io::xml::{Element, Xml};
use crate::mesh::{Attributes, Mesh, NO_COLOR, Rgba, TriangleId, VertexId, color_from_unit};
use crate::scene::{Geometry, Role};
use glam::DVec3;
use std::collections::BTreeMap;

/// The `<metadata>` children of an element, by their type in lower case.
type Metadata = BTreeMap<String, String>;

#[derive(Default)]
pub(super) struct AmfDocument {
    pub unit: Option<Unit>,
    pub metadata: Metadata,
    pub objects: Vec<AmfObject>,
    pub materials: Vec<AmfMaterial>,
    pub constellations: Vec<Constellation>,
    /// Whether it has the vertex normals or the edges that make triangles curved.
    pub has_curves: bool,
    pub has_textures: bool,
    triangle_count: usize,
    vertex_count: usize,
}

pub(super) struct AmfObject {
    pub id: String,
    /// This geometry holds the triangles of all the object's volumes.
    pub geometry: Geometry,
    pub color: Rgba,
    pub volumes: Vec<AmfVolume>,
}

pub(super) struct AmfVolume {
    pub name: String,
    pub role: Role,
    /// The id of its material.
    pub material: Option<String>,
    pub color: Rgba,
    /// Its triangles in the object's geometry.
    pub triangles: std::ops::Range<u32>,
}

pub(super) struct AmfMaterial {
    pub id: String,
    pub name: String,
    pub color: Rgba,
}

/// A group of placed objects and other constellations.
pub(super) struct Constellation {
    pub id: String,
    pub instances: Vec<AmfInstance>,
}

pub(super) struct AmfInstance {
    /// The id of the object or the constellation that it places.
    pub placed_id: String,
    /// The values of its children by their names, such as `deltax` and `rz`.
    pub numbers: BTreeMap<String, f64>,
}

/// The mesh of the object that is being read.
#[derive(Default)]
struct MeshInProgress {
    mesh: Mesh,
    attributes: Attributes,
    vertex_colors: Vec<Rgba>,
}

/// A message quotes at most this many characters of a text that should be a number.
const MAX_QUOTED_CHARS: usize = 40;

/// Returns which of `names` an element has.
fn index_of_name(element: &Element, names: &[&str]) -> Option<usize> {
    names.iter().position(|&name| name == element.name())
}

fn number(xml: &mut Xml, element: &Element) -> Result<f64> {
    let text = xml.text(element)?;
    text.trim().parse().map_err(|_| {
        let quoted: String = text.chars().take(MAX_QUOTED_CHARS).collect();
        let name = element.name();
        xml.problem(format!("<{name}> holds {quoted:?}, which is no number"))
    })
}

/// Reads a colour. A channel may be a formula, and then the result is [`NO_COLOR`].
fn color(xml: &mut Xml, element: &Element) -> Result<Rgba> {
    let mut channels = [f64::NAN, f64::NAN, f64::NAN, 1.0];
    while let Some(child) = xml.child(element)? {
        if let Some(channel) = index_of_name(&child, &["r", "g", "b", "a"]) {
            channels[channel] = xml.text(&child)?.trim().parse().unwrap_or(f64::NAN);
        }
    }
    Ok(color_from_unit(channels))
}

/// The metadata and the colour, which most elements may have as children.
#[derive(Default)]
struct Looks {
    metadata: Metadata,
    color: Rgba,
}

impl Looks {
    /// Reads `child` if it is a colour or metadata, and leaves any other element alone.
    fn take_in(&mut self, xml: &mut Xml, child: &Element) -> Result<()> {
        match child.name() {
            "color" | "colour" => self.color = color(xml, child)?,
            "metadata" => {
                let key = child.get("type").unwrap_or_default().to_lowercase();
                self.metadata.insert(key, xml.text(child)?.trim().into());
            }
            _ => {}
        }
        Ok(())
    }

    fn get(&self, key: &str) -> String {
        self.metadata.get(key).cloned().unwrap_or_default()
    }
}

impl AmfDocument {
    pub fn read(xml: &mut Xml, root: &Element, progress: &Progress) -> Result<Self> {
        let mut document = Self {
            unit: unit(xml, root)?,
            ..Self::default()
        };
        let mut looks = Looks::default();
        while let Some(child) = xml.child(root)? {
            let id = child.get("id").unwrap_or_default();
            match child.name() {
                "object" => document.object(xml, &child, id, progress)?,
                "constellation" => document
                    .constellations
                    .push(constellation(xml, &child, id)?),
                "material" => document.materials.push(material(xml, &child, id)?),
                "texture" => document.has_textures = true,
                _ => looks.take_in(xml, &child)?,
            }
        }
        document.metadata = looks.metadata;
        Ok(document)
    }

    fn object(
        &mut self,
        xml: &mut Xml,
        element: &Element,
        id: String,
        progress: &Progress,
    ) -> Result<()> {
        let mut looks = Looks::default();
        let mut built = MeshInProgress::default();
        let mut volumes = Vec::new();
        while let Some(child) = xml.child(element)? {
            if child.name() == "mesh" {
                volumes.extend(self.mesh(xml, &child, &mut built, progress)?);
            } else {
                looks.take_in(xml, &child)?;
            }
        }
        let geometry = Geometry::new(looks.get("name"), built.mesh, built.attributes);
        self.objects.push(AmfObject {
            id,
            geometry,
            color: looks.color,
            volumes,
        });
        Ok(())
    }

    /// Adds a `<mesh>` to `built`, and returns its volumes.
    fn mesh(
        &mut self,
        xml: &mut Xml,
        element: &Element,
        built: &mut MeshInProgress,
        progress: &Progress,
    ) -> Result<Vec<AmfVolume>> {
        // Each mesh of an object counts its vertices from zero.
        let base = built.mesh.positions.len() as u32;
        let mut volumes = Vec::new();
        while let Some(child) = xml.child(element)? {
            match child.name() {
                "vertices" => self.vertices(xml, &child, built, progress)?,
                "volume" => volumes.push(self.volume(xml, &child, base, built, progress)?),
                _ => {}
            }
        }
        Ok(volumes)
    }

    fn vertices(
        &mut self,
        xml: &mut Xml,
        list: &Element,
        built: &mut MeshInProgress,
        progress: &Progress,
    ) -> Result<()> {
        while let Some(child) = xml.child(list)? {
            match child.name() {
                "vertex" => {
                    self.vertex(xml, &child, built)?;
                    self.vertex_count += 1;
                    limits::VERTICES.check(self.vertex_count)?;
                    progress.check()?;
                }
                "edge" => self.has_curves = true,
                _ => {}
            }
        }
        Ok(())
    }

    fn vertex(
        &mut self,
        xml: &mut Xml,
        element: &Element,
        built: &mut MeshInProgress,
    ) -> Result<()> {
        let mut position = [None; 3];
        let mut looks = Looks::default();
        while let Some(child) = xml.child(element)? {
            match child.name() {
                "coordinates" => coordinates(xml, &child, &mut position)?,
                "normal" => self.has_curves = true,
                _ => looks.take_in(xml, &child)?,
            }
        }
        let [Some(x), Some(y), Some(z)] = position else {
            let index = built.mesh.positions.len();
            return Err(xml.problem(format!("vertex {index} lacks a coordinate")));
        };
        built.mesh.positions.push(DVec3::new(x, y, z));
        built.vertex_colors.push(looks.color);
        Ok(())
    }

    /// Adds a volume's triangles to `built`, in which its mesh's vertices start at `base`.
    fn volume(
        &mut self,
        xml: &mut Xml,
        element: &Element,
        base: u32,
        built: &mut MeshInProgress,
        progress: &Progress,
    ) -> Result<AmfVolume> {
        let first = built.mesh.triangles.len() as u32;
        let mut looks = Looks::default();
        while let Some(child) = xml.child(element)? {
            if child.name() == "triangle" {
                triangle(xml, &child, base, built)?;
                self.triangle_count += 1;
                limits::TRIANGLES.check(self.triangle_count)?;
                progress.check()?;
            } else {
                looks.take_in(xml, &child)?;
            }
        }
        let role = match crate::io::threemf::role_named(&looks.get("slic3r.volume_type")) {
            Role::Printed if looks.get("slic3r.modifier") == "1" => Role::Modifier,
            role => role,
        };
        let triangles = first..built.mesh.triangles.len() as u32;
        Ok(AmfVolume {
            name: looks.get("name"),
            role,
            material: element.get("materialid"),
            color: looks.color,
            triangles,
        })
    }
}

fn unit(xml: &Xml, root: &Element) -> Result<Option<Unit>> {
    let Some(name) = root.get("unit").or_else(|| root.get("units")) else {
        return Ok(None);
    };
    match name.trim().parse() {
        Ok(unit) => Ok(Some(unit)),
        Err(_) => Err(xml.problem(format!("the unit {name:?} is unknown"))),
    }
}

fn material(xml: &mut Xml, element: &Element, id: String) -> Result<AmfMaterial> {
    let mut looks = Looks::default();
    while let Some(child) = xml.child(element)? {
        looks.take_in(xml, &child)?;
    }
    Ok(AmfMaterial {
        id,
        name: looks.get("name"),
        color: looks.color,
    })
}

/// Fills in each coordinate that the element has.
fn coordinates(xml: &mut Xml, element: &Element, position: &mut [Option<f64>; 3]) -> Result<()> {
    while let Some(child) = xml.child(element)? {
        if let Some(axis) = index_of_name(&child, &["x", "y", "z"]) {
            position[axis] = Some(number(xml, &child)?);
        }
    }
    Ok(())
}

/// Adds a triangle to `built`. If it has a colour, that replaces those of its vertices.
fn triangle(xml: &mut Xml, element: &Element, base: u32, built: &mut MeshInProgress) -> Result<()> {
    let id = TriangleId::at(built.mesh.triangles.len());
    let vertices = built.mesh.positions.len();
    let mut corners = [None; 3];
    let mut looks = Looks::default();
    while let Some(child) = xml.child(element)? {
        if let Some(corner) = index_of_name(&child, &["v1", "v2", "v3"]) {
            let written = xml.text(&child)?.trim().parse::<u32>().ok();
            let vertex = written
                .and_then(|written| written.checked_add(base))
                .map(VertexId);
            corners[corner] = vertex.filter(|vertex| vertex.index() < vertices);
        } else {
            looks.take_in(xml, &child)?;
        }
    }
    let [Some(a), Some(b), Some(c)] = corners else {
        return Err(xml.problem(format!(
            "triangle {id} does not name three of its object's {vertices} vertices"
        )));
    };
    let colors = match looks.color {
        NO_COLOR => [a, b, c].map(|vertex| built.vertex_colors[vertex]),
        color => [color; 3],
    };
    built.attributes.colors.set(id, colors);
    built.mesh.triangles.push([a, b, c]);
    Ok(())
}

fn constellation(xml: &mut Xml, element: &Element, id: String) -> Result<Constellation> {
    let mut instances = Vec::new();
    while let Some(instance) = xml.child(element)? {
        let Some(placed_id) = instance.get("objectid") else {
            continue;
        };
        let mut numbers = BTreeMap::new();
        while let Some(child) = xml.child(&instance)? {
            if child.name() != "metadata" {
                numbers.insert(child.name().to_owned(), number(xml, &child)?);
            }
        }
        instances.push(AmfInstance { placed_id, numbers });
        limits::INSTANCES.check(instances.len())?;
    }
    Ok(Constellation { id, instances })
}
