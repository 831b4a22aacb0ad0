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
    /// Each entry is the shares of some base materials.
    Mixtures {
        base: u32,
        members: Vec<u32>,
        shares: Vec<Vec<f64>>,
    },
    /// Each entry is an index into each layer's group.
    Layers {
        groups: Vec<u32>,
        entries: Vec<Vec<u32>>,
    },
}

fn color(text: Option<String>) -> Rgba {
    let digits = text
        .as_deref()
        .unwrap_or_default()
        .trim()
        .trim_start_matches('#');
    match (digits.len(), u32::from_str_radix(digits, 16)) {
        (6, Ok(rgb)) => (rgb << 8 | 255).to_be_bytes(),
        (8, Ok(rgba)) => if rgba & 255 == 0 { rgba | 255 } else { rgba }.to_be_bytes(),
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

impl PropertyGroup {
    /// `None` if the element is no property group.
    pub fn read(xml: &mut Xml, element: &Element) -> Result<Option<Self>> {
        let material = |base: &Element| Material {
            name: base.get("name").unwrap_or_default(),
            color: color(base.get("displaycolor")),
            texture: None,
        };
        let uv = |entry: &Element| {
            Vec2::from(["u", "v"].map(|name| {
                entry
                    .parse(name)
                    .filter(|value: &f32| value.is_finite())
                    .unwrap_or(0.0)
            }))
        };
        Ok(Some(match element.name() {
            "basematerials" => Self::Materials(entries(xml, element, material)?),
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
                shares: entries(xml, element, |entry| list(entry, "values"))?,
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
    /// `default` is the object's group and entry.
    pub fn paint(&mut self, element: &mut MeshElement, default: [u32; 2]) {
        if default[0] == NONE && element.properties.is_empty() {
            return;
        }
        for triangle in 0..element.mesh.triangles.len() {
            let PropertyUse([group, first, second, third]) = element
                .properties
                .get(triangle as u32)
                .unwrap_or(PropertyUse::BLANK);
            let or = |value: u32, fallback: u32| if value == NONE { fallback } else { value };
            let (group, entries) = match first {
                NONE => (default[0], [or(default[1], 0); 3]),
                _ => (
                    or(group, default[0]),
                    [first, or(second, first), or(third, first)],
                ),
            };
            match entries.map(|entry| self.look(group, entry, true)) {
                [Some(a), Some(b), Some(c)] => {
                    element.attributes.materials.set(triangle, a.material.unwrap_or(NONE));
                    element.attributes.colors.set(triangle, [a.color, b.color, c.color]);
                    if let (Some(a), Some(b), Some(c)) = (a.uv, b.uv, c.uv) {
                        element.attributes.uvs.set(triangle, [a, b, c]);
                    }
                }
                _ if group == NONE => {}
                _ => self.scene.recovered(
                    "Some triangles name a colour or material that is not defined, and are shown plain.",
                ),
            }
        }
    }

    fn material(
        &mut self,
        key: (u32, u32),
        make: impl FnOnce(&mut Scene) -> Material,
    ) -> Option<u32> {
        Some(*self.materials.entry(key).or_insert_with(|| {
            let material = make(self.scene);
            self.scene.materials.push(material);
            self.scene.materials.len() as u32 - 1
        }))
    }

    fn look(&mut self, id: u32, entry: u32, may_layer: bool) -> Option<CornerLook> {
        let (groups, package, index) = (self.groups, self.package, entry as usize);
        Some(match groups.get(&id)? {
            PropertyGroup::Materials(materials) => {
                let material = materials.get(index)?;
                CornerLook {
                    material: self.material((id, entry), |_| material.clone()),
                    ..CornerLook::default()
                }
            }
            PropertyGroup::Colors(colors) => CornerLook {
                color: *colors.get(index)?,
                ..CornerLook::default()
            },
            PropertyGroup::Coordinates { image, uvs } => {
                let PropertyGroup::Image { path, repeats } = groups.get(image)? else {
                    return None;
                };
                if !repeats && !self.materials.contains_key(&(*image, 0)) {
                    self.scene.ignored(TILING_NOTE);
                }
                let textured = |scene: &mut Scene| Material {
                    name: String::new(),
                    color: WHITE,
                    texture: add_texture(path, package.bytes(path), scene),
                };
                CornerLook {
                    uv: Some(*uvs.get(index)?),
                    material: self.material((*image, 0), textured),
                    ..CornerLook::default()
                }
            }
            PropertyGroup::Mixtures {
                base,
                members,
                shares,
            } => {
                let PropertyGroup::Materials(materials) = groups.get(base)? else {
                    return None;
                };
                // Shares that are all zero mean equal shares.
                let shares = shares.get(index)?;
                let is_even = shares.iter().all(|&share| share == 0.0);
                let share = |slot: usize| {
                    if is_even {
                        1.0
                    } else {
                        shares.get(slot).copied().unwrap_or(0.0)
                    }
                };
                let parts = (members.iter().enumerate()).filter_map(|(slot, &member)| {
                    Some((materials.get(member as usize)?.color, share(slot)))
                });
                let total: f64 = parts.clone().map(|part| part.1).sum();
                let channel = |channel: usize| {
                    (parts
                        .clone()
                        .map(|(color, share)| f64::from(color[channel]) * share)
                        .sum::<f64>()
                        / total)
                        .round() as u8
                };
                CornerLook {
                    color: [channel(0), channel(1), channel(2), 255],
                    ..CornerLook::default()
                }
            }
            PropertyGroup::Layers { groups, entries } if may_layer => {
                self.scene.ignored(
                    "Layered materials are not blended; the top texture or colour is shown.",
                );
                let indices = entries
                    .get(index)?
                    .iter()
                    .copied()
                    .chain(std::iter::repeat(0));
                let layers: Vec<CornerLook> = groups
                    .iter()
                    .zip(indices)
                    .take(16)
                    .filter_map(|(&group, entry)| self.look(group, entry, false))
                    .collect();
                *layers
                    .iter()
                    .rfind(|layer| layer.uv.is_some())
                    .or(layers.last())?
            }
            PropertyGroup::Layers { .. } | PropertyGroup::Image { .. } => return None,
        })
    }
}
