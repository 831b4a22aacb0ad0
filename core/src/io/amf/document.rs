//! An AMF's elements, as they are written.

use crate::base::{Progress, Result, Unit, limits};
use crate::io::xml::{Element, Xml};
use crate::mesh::{Attributes, Mesh, NO_COLOR, Rgba, color_from_unit};
use crate::scene::{Geometry, Role};
use glam::DVec3;
use std::collections::BTreeMap;

type Metadata = BTreeMap<String, String>;

#[derive(Default)]
pub(super) struct AmfDocument {
    pub unit: Option<Unit>,
    pub metadata: Metadata,
    pub objects: Vec<AmfObject>,
    pub materials: Vec<AmfMaterial>,
    pub constellations: Vec<Constellation>,
    pub has_curves: bool,
    pub has_textures: bool,
    triangle_count: usize,
    vertex_count: usize,
}

pub(super) struct AmfObject {
    pub id: String,
    /// With the triangles of all of its volumes.
    pub geometry: Geometry,
    pub color: Rgba,
    pub volumes: Vec<AmfVolume>,
}

pub(super) struct AmfVolume {
    pub name: String,
    pub role: Role,
    pub material: Option<String>,
    pub color: Rgba,
    pub triangles: std::ops::Range<u32>,
}

pub(super) struct AmfMaterial {
    pub id: String,
    pub name: String,
    pub color: Rgba,
}

pub(super) struct Constellation {
    pub id: String,
    /// The id that each places, and its numbers by name.
    pub instances: Vec<(String, BTreeMap<String, f64>)>,
}

#[derive(Default)]
struct MeshInProgress {
    mesh: Mesh,
    attributes: Attributes,
    vertex_colors: Vec<Rgba>,
}

fn number(xml: &mut Xml, element: &Element) -> Result<f64> {
    let text = xml.text(element)?;
    text.trim().parse().map_err(|_| {
        xml.problem(format!(
            "<{}> holds {:?}, which is no number",
            element.name(),
            text.chars().take(40).collect::<String>()
        ))
    })
}

/// A channel may be a formula, which leaves the colour unknown.
fn color(xml: &mut Xml, element: &Element) -> Result<Rgba> {
    let mut channels = [f64::NAN, f64::NAN, f64::NAN, 1.0];
    while let Some(child) = xml.child(element)? {
        if let Some(channel) = ["r", "g", "b", "a"]
            .iter()
            .position(|&name| name == child.name())
        {
            channels[channel] = xml.text(&child)?.trim().parse().unwrap_or(f64::NAN);
        }
    }
    Ok(color_from_unit(channels))
}

/// What an object, a volume and a material all may have.
#[derive(Default)]
struct Looks {
    metadata: Metadata,
    color: Rgba,
}

impl Looks {
    fn take_in(&mut self, xml: &mut Xml, child: &Element) -> Result<()> {
        match child.name() {
            "color" | "colour" => self.color = color(xml, child)?,
            "metadata" => {
                _ = self.metadata.insert(
                    child.get("type").unwrap_or_default().to_lowercase(),
                    xml.text(child)?.trim().into(),
                )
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
        let unit = root.get("unit").or_else(|| root.get("units"));
        let unit = unit.map(|name| {
            name.trim()
                .parse()
                .map_err(|_| xml.problem(format!("the unit {name:?} is unknown")))
        });
        let (mut document, mut looks) = (
            Self {
                unit: unit.transpose()?,
                ..Self::default()
            },
            Looks::default(),
        );
        while let Some(child) = xml.child(root)? {
            let id = child.get("id").unwrap_or_default();
            match child.name() {
                "object" => document.object(xml, &child, id, progress)?,
                "constellation" => document
                    .constellations
                    .push(constellation(xml, &child, id)?),
                "material" => {
                    let mut own = Looks::default();
                    while let Some(property) = xml.child(&child)? {
                        own.take_in(xml, &property)?;
                    }
                    document.materials.push(AmfMaterial {
                        id,
                        name: own.get("name"),
                        color: own.color,
                    });
                }
                "texture" => document.has_textures = true,
                _ => looks.take_in(xml, &child)?,
            }
        }
        Ok(Self {
            metadata: looks.metadata,
            ..document
        })
    }

    fn object(
        &mut self,
        xml: &mut Xml,
        element: &Element,
        id: String,
        progress: &Progress,
    ) -> Result<()> {
        let (mut looks, mut built, mut volumes) =
            (Looks::default(), MeshInProgress::default(), Vec::new());
        while let Some(child) = xml.child(element)? {
            looks.take_in(xml, &child)?;
            // Each mesh counts its vertices from zero.
            let base = built.mesh.positions.len() as u32;
            while child.name() == "mesh"
                && let Some(list) = xml.child(&child)?
            {
                match list.name() {
                    "vertices" => self.vertices(xml, &list, &mut built, progress)?,
                    "volume" => volumes.push(self.volume(xml, &list, base, &mut built, progress)?),
                    _ => {}
                }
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

    fn vertices(
        &mut self,
        xml: &mut Xml,
        list: &Element,
        built: &mut MeshInProgress,
        progress: &Progress,
    ) -> Result<()> {
        while let Some(vertex) = xml.child(list)? {
            self.has_curves |= vertex.name() == "edge";
            if vertex.name() != "vertex" {
                continue;
            }
            let (mut position, mut looks) = ([None; 3], Looks::default());
            while let Some(child) = xml.child(&vertex)? {
                self.has_curves |= child.name() == "normal";
                looks.take_in(xml, &child)?;
                while child.name() == "coordinates"
                    && let Some(coordinate) = xml.child(&child)?
                {
                    if let Some(axis) = ["x", "y", "z"]
                        .iter()
                        .position(|&name| name == coordinate.name())
                    {
                        position[axis] = Some(number(xml, &coordinate)?);
                    }
                }
            }
            let [Some(x), Some(y), Some(z)] = position else {
                return Err(xml.problem(format!(
                    "vertex {} lacks a coordinate",
                    built.mesh.positions.len()
                )));
            };
            built.mesh.positions.push(DVec3::new(x, y, z));
            built.vertex_colors.push(looks.color);
            self.vertex_count += 1;
            limits::VERTICES.check(self.vertex_count)?;
            progress.check()?;
        }
        Ok(())
    }

    fn volume(
        &mut self,
        xml: &mut Xml,
        element: &Element,
        base: u32,
        built: &mut MeshInProgress,
        progress: &Progress,
    ) -> Result<AmfVolume> {
        let (first, mut looks) = (built.mesh.triangles.len() as u32, Looks::default());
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

fn triangle(xml: &mut Xml, element: &Element, base: u32, built: &mut MeshInProgress) -> Result<()> {
    let (mut corners, mut looks) = ([None; 3], Looks::default());
    while let Some(child) = xml.child(element)? {
        match ["v1", "v2", "v3"]
            .iter()
            .position(|&name| name == child.name())
        {
            Some(corner) => {
                corners[corner] = xml
                    .text(&child)?
                    .trim()
                    .parse::<u32>()
                    .ok()
                    .and_then(|vertex| vertex.checked_add(base))
            }
            None => looks.take_in(xml, &child)?,
        }
    }
    let (id, vertices) = (built.mesh.triangles.len(), built.mesh.positions.len());
    let [Some(a), Some(b), Some(c)] =
        corners.map(|corner| corner.filter(|&vertex| (vertex as usize) < vertices))
    else {
        return Err(xml.problem(format!(
            "triangle {id} does not name three of its object's {vertices} vertices"
        )));
    };
    let color_at = |vertex: u32| {
        if looks.color == NO_COLOR {
            built.vertex_colors[vertex as usize]
        } else {
            looks.color
        }
    };
    built.attributes.colors.set(id, [a, b, c].map(color_at));
    built.mesh.triangles.push([a, b, c]);
    Ok(())
}

fn constellation(xml: &mut Xml, element: &Element, id: String) -> Result<Constellation> {
    let mut instances = Vec::new();
    while let Some(instance) = xml.child(element)? {
        let Some(placed) = instance.get("objectid") else {
            continue;
        };
        let mut numbers = BTreeMap::new();
        while let Some(child) = xml.child(&instance)? {
            if child.name() != "metadata" {
                numbers.insert(child.name().to_owned(), number(xml, &child)?);
            }
        }
        instances.push((placed, numbers));
        limits::INSTANCES.check(instances.len())?;
    }
    Ok(Constellation { id, instances })
}
