//! Property groups, and the colours and textures that they give a mesh.

use super::mesh::{MeshElement, PropertyUse};
use crate::base::{NONE, Result};
use crate::io::package::Package;
use crate::io::sidecar::{TILING_NOTE, add_texture};
use crate::io::xml::{Element, Xml};
use crate::mesh::{Blank, NO_COLOR, Rgba, WHITE};
use crate::scene::{Material, Scene};
use glam::Vec2;
use rustc_hash::FxHashMap;

/// The most layers that are read of a layered material. Only its top texture or colour is shown.
const MAX_LAYERS: usize = 16;

/// A resource of the 3MF materials extension, whose entries triangles refer to by number.
pub(super) enum PropertyGroup {
    Materials(Vec<Material>),
    Colors(Vec<Rgba>),
    Image {
        path: String,
        repeats: bool,
    },
    Coordinates {
        image: u32,
        uvs: Vec<Vec2>,
    },
    /// `<compositematerials>`. `members` are entries of the material group `base`, and each mixture gives a fraction to
    /// every member.
    Mixtures {
        base: u32,
        members: Vec<u32>,
        fractions: Vec<Vec<f64>>,
    },
    /// `<multiproperties>`. `groups` has a group's id for each layer, and each entry has an index into every one of
    /// those groups.
    Layers {
        groups: Vec<u32>,
        entries: Vec<Vec<u32>>,
    },
}

/// Parses `#RRGGBB` or `#RRGGBBAA`.
fn color(text: Option<String>) -> Rgba {
    let digits = text
        .as_deref()
        .unwrap_or_default()
        .trim()
        .trim_start_matches('#');
    match (digits.len(), u32::from_str_radix(digits, 16)) {
        (6, Ok(rgb)) => (rgb << 8 | 255).to_be_bytes(),
        // A part is never meant to be invisible, so an alpha of zero is taken as opaque.
        (8, Ok(rgba)) if rgba & 255 == 0 => (rgba | 255).to_be_bytes(),
        (8, Ok(rgba)) => rgba.to_be_bytes(),
        _ => NO_COLOR,
    }
}

fn list<T: std::str::FromStr>(element: &Element, name: &str) -> Vec<T> {
    element
        .get(name)
        .unwrap_or_default()
        .split_whitespace()
        .map_while(|word| word.parse().ok())
        .collect()
}

fn entries<T>(xml: &mut Xml, group: &Element, entry: impl Fn(&Element) -> T) -> Result<Vec<T>> {
    std::iter::from_fn(|| xml.child(group).transpose())
        .map(|child| Ok(entry(&child?)))
        .collect()
}

fn base_material(base: &Element) -> Material {
    Material {
        name: base.get("name").unwrap_or_default(),
        color: color(base.get("displaycolor")),
        texture: None,
    }
}

fn uv(entry: &Element) -> Vec2 {
    let coordinate = |name| {
        entry
            .parse(name)
            .filter(|value: &f32| value.is_finite())
            .unwrap_or(0.0)
    };
    Vec2::new(coordinate("u"), coordinate("v"))
}

impl PropertyGroup {
    /// Returns `None` if the element is no property group.
    pub fn read(xml: &mut Xml, element: &Element) -> Result<Option<Self>> {
        Ok(Some(match element.name() {
            "basematerials" => Self::Materials(entries(xml, element, base_material)?),
            "colorgroup" => Self::Colors(entries(xml, element, |entry| color(entry.get("color")))?),
            "texture2d" => Self::Image {
                path: element.get("path").unwrap_or_default(),
                repeats: ["tilestyleu", "tilestylev"]
                    .iter()
                    .filter_map(|name| element.get(name))
                    .all(|style| style == "wrap"),
            },
            "texture2dgroup" => Self::Coordinates {
                image: element.parse("texid").unwrap_or(NONE),
                uvs: entries(xml, element, uv)?,
            },
            "compositematerials" => Self::Mixtures {
                base: element.parse("matid").unwrap_or(NONE),
                members: list(element, "matindices"),
                fractions: entries(xml, element, |entry| list(entry, "values"))?,
            },
            "multiproperties" => Self::Layers {
                groups: list(element, "pids"),
                entries: entries(xml, element, |entry| list(entry, "pindices"))?,
            },
            _ => return Ok(None),
        }))
    }
}

/// What one corner shows.
#[derive(Clone, Copy, Default)]
struct CornerLook {
    material: Option<u32>,
    color: Rgba,
    uv: Option<Vec2>,
}

/// Applies one model part's groups, adding the materials that are used to the scene.
pub(super) struct Painter<'a> {
    pub groups: &'a FxHashMap<u32, PropertyGroup>,
    pub package: &'a Package<'a>,
    pub scene: &'a mut Scene,
    /// The scene's material for a group's entry.
    pub materials: FxHashMap<(u32, u32), u32>,
}

impl Painter<'_> {
    /// Gives each triangle its material, colours and texture coordinates. `default` is the object's group and entry.
    pub fn paint(&mut self, element: &mut MeshElement, default: [u32; 2]) {
        if default[0] == NONE && element.properties.is_empty() {
            return;
        }
        for triangle in element.mesh.triangle_ids() {
            let stated = element
                .properties
                .get(triangle)
                .unwrap_or(PropertyUse::BLANK);
            let (group, entries) = with_defaults(stated, default);
            let [Some(a), Some(b), Some(c)] = entries.map(|entry| self.look(group, entry)) else {
                if group != NONE {
                    self.scene.recovered("Some triangles name a colour or material that is not defined, and are shown plain.");
                }
                continue;
            };
            let attributes = &mut element.attributes;
            attributes
                .materials
                .set(triangle, a.material.unwrap_or(NONE));
            attributes.colors.set(triangle, [a.color, b.color, c.color]);
            if let (Some(a), Some(b), Some(c)) = (a.uv, b.uv, c.uv) {
                attributes.uvs.set(triangle, [a, b, c]);
            }
        }
    }

    /// Returns the scene's material for a group's entry, and makes it on first use.
    fn material(&mut self, key: (u32, u32), make: impl FnOnce(&mut Scene) -> Material) -> u32 {
        *self.materials.entry(key).or_insert_with(|| {
            let material = make(self.scene);
            self.scene.materials.push(material);
            self.scene.materials.len() as u32 - 1
        })
    }

    /// Returns what an entry of a group shows, or `None` if there is no such entry.
    fn look(&mut self, group: u32, entry: u32) -> Option<CornerLook> {
        let PropertyGroup::Layers { groups, entries } = self.groups.get(&group)? else {
            return self.look_of_layer(group, entry);
        };
        self.scene
            .ignored("Layered materials are not blended; the top texture or colour is shown.");
        let indices = entries
            .get(entry as usize)?
            .iter()
            .copied()
            .chain(std::iter::repeat(0));
        let layers = groups.iter().zip(indices).take(MAX_LAYERS);
        let looks: Vec<CornerLook> = layers
            .filter_map(|(&group, entry)| self.look_of_layer(group, entry))
            .collect();
        looks
            .iter()
            .rfind(|look| look.uv.is_some())
            .or(looks.last())
            .copied()
    }

    /// Does what [`Self::look`] does, for a group that is not layered.
    fn look_of_layer(&mut self, group: u32, entry: u32) -> Option<CornerLook> {
        let groups = self.groups;
        let index = entry as usize;
        let mut look = CornerLook::default();
        match groups.get(&group)? {
            PropertyGroup::Materials(materials) => {
                let material = materials.get(index)?;
                look.material = Some(self.material((group, entry), |_| material.clone()));
            }
            PropertyGroup::Colors(colors) => look.color = *colors.get(index)?,
            PropertyGroup::Coordinates { image, uvs } => {
                look.uv = Some(*uvs.get(index)?);
                look.material = Some(self.textured_material(*image)?);
            }
            PropertyGroup::Mixtures {
                base,
                members,
                fractions,
            } => {
                let PropertyGroup::Materials(materials) = groups.get(base)? else {
                    return None;
                };
                look.color = mixed_color(materials, members, fractions.get(index)?);
            }
            PropertyGroup::Layers { .. } | PropertyGroup::Image { .. } => return None,
        }
        Some(look)
    }

    /// Returns the scene's material that shows the `<texture2d>` with the id `image`.
    fn textured_material(&mut self, image: u32) -> Option<u32> {
        let package = self.package;
        let PropertyGroup::Image { path, repeats } = self.groups.get(&image)? else {
            return None;
        };
        Some(self.material((image, 0), |scene| {
            if !repeats {
                scene.ignored(TILING_NOTE);
            }
            Material {
                name: String::new(),
                color: WHITE,
                texture: add_texture(path, package.bytes(path), scene),
            }
        }))
    }
}

/// Returns a triangle's group and its corners' entries, with what it leaves out filled in as the specification says.
fn with_defaults(stated: PropertyUse, [default_group, default_entry]: [u32; 2]) -> (u32, [u32; 3]) {
    let or = |value: u32, fallback: u32| if value == NONE { fallback } else { value };
    let PropertyUse([group, first, second, third]) = stated;
    if first == NONE {
        return (default_group, [or(default_entry, 0); 3]);
    }
    (
        or(group, default_group),
        [first, or(second, first), or(third, first)],
    )
}

/// Returns the weighted mean of the members' colours. Fractions that are all zero mean equal ones.
fn mixed_color(materials: &[Material], members: &[u32], fractions: &[f64]) -> Rgba {
    let is_even = fractions.iter().all(|&fraction| fraction == 0.0);
    let mut sums = [0.0; 3];
    let mut total = 0.0;
    for (slot, &member) in members.iter().enumerate() {
        let Some(material) = materials.get(member as usize) else {
            continue;
        };
        let weight = if is_even {
            1.0
        } else {
            fractions.get(slot).copied().unwrap_or(0.0)
        };
        total += weight;
        for (sum, channel) in sums.iter_mut().zip(material.color) {
            *sum += f64::from(channel) * weight;
        }
    }
    let [red, green, blue] = sums.map(|sum| (sum / total).round() as u8);
    [red, green, blue, 255]
}
