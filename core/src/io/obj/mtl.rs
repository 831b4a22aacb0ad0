//! Material libraries: the diffuse colour, its opacity and its texture.

use crate::base::{Result, limits};
use crate::io::sidecar::{OTHER_MAPS_NOTE, TILING_NOTE};
use crate::io::text::Scanner;
use crate::io::{Sidecars, text};
use crate::mesh::{NO_COLOR, color_from_unit};
use crate::scene::{Material, Scene};
use glam::{Affine2, Vec2};
use rustc_hash::FxHashMap;
use std::path::Path;

#[derive(Default)]
struct Definition {
    color: Option<[f64; 3]>,
    opacity: Option<f64>,
    texture: Option<TextureMap>,
    has_other_maps: bool,
}

struct TextureMap {
    file: String,
    scale: Vec2,
    offset: Vec2,
    is_clamped: bool,
}

/// Gives the scene a material for each of `names`, and returns what each does to texture coordinates.
pub(super) fn read(
    libraries: &[String],
    names: &[String],
    sidecars: &Sidecars,
    scene: &mut Scene,
) -> Vec<Affine2> {
    let mut defined = FxHashMap::default();
    let mut all_read = true;
    for library in libraries {
        // The statement may list several files, but far more often a name has spaces in it.
        let Err(error) = read_library(library, sidecars, scene, &mut defined) else {
            continue;
        };
        let listed: Vec<_> = library.split_whitespace().collect();
        if listed.len() < 2
            || listed
                .iter()
                .filter(|name| read_library(name, sidecars, scene, &mut defined).is_ok())
                .count()
                == 0
        {
            all_read = false;
            scene.ignored(format!(
                "The material library \"{library}\" was not read ({error}), so its colours are missing."
            ));
        }
    }
    let mut textures = FxHashMap::default();
    let material = |name: &String| {
        let Some(definition) = defined.get(name) else {
            if all_read && !libraries.is_empty() {
                scene.ignored(format!("The material \"{name}\" is in no library."));
            }
            return Material {
                name: name.clone(),
                color: NO_COLOR,
                texture: None,
            };
        };
        if definition.has_other_maps {
            scene.ignored(OTHER_MAPS_NOTE);
        }
        let map = definition.texture.as_ref();
        if map.is_some_and(|map| map.is_clamped) {
            scene.ignored(TILING_NOTE);
        }
        let texture = map.and_then(|map| {
            *textures
                .entry(&map.file)
                .or_insert_with(|| sidecars.read_texture(&map.file, scene))
        });
        // Writers leave any colour, even black, beside a texture that replaces it.
        let color = if texture.is_some() {
            Some([1.0; 3])
        } else {
            definition.color
        };
        let color = color.map_or(NO_COLOR, |[r, g, b]| {
            color_from_unit([r, g, b, definition.opacity.unwrap_or(1.0)])
        });
        Material {
            name: name.clone(),
            color,
            texture,
        }
    };
    scene.materials = names.iter().map(material).collect();
    let uv_transform = |name: &String| {
        let map = defined.get(name)?.texture.as_ref()?;
        Some(Affine2::from_scale_angle_translation(
            map.scale, 0.0, map.offset,
        ))
        .filter(Affine2::is_finite)
    };
    names
        .iter()
        .map(|name| uv_transform(name).unwrap_or_default())
        .collect()
}

fn read_library(
    name: &str,
    sidecars: &Sidecars,
    scene: &mut Scene,
    defined: &mut FxHashMap<String, Definition>,
) -> Result<()> {
    let name = name.trim_matches('"');
    let bytes = text::whole_bytes(&sidecars.read(name, &limits::ATTACHMENT_BYTES)?);
    let mut current = None;
    for line in bytes.split(|&byte| text::is_line_end(byte)) {
        let mut scanner = Scanner::new(line.trim_ascii());
        let keyword = scanner.word().to_ascii_lowercase();
        match (&keyword[..], &mut current) {
            (b"newmtl", _) => {
                current = Some(defined.entry(text::name(scanner.rest())).or_default())
            }
            (b"kd", Some(material)) => match scanner.numbers()[..] {
                [r, g, b, ..] => material.color = Some([r, g, b]),
                [grey] => material.color = Some([grey; 3]),
                _ => {}
            },
            (b"d", Some(material)) => {
                material.opacity = scanner.numbers().first().copied().or(material.opacity)
            }
            (b"tr", Some(material)) => {
                material.opacity = material
                    .opacity
                    .or(scanner.numbers().first().map(|clearness| 1.0 - clearness));
            }
            (keyword, Some(material)) if names_an_image(keyword) => {
                let map = TextureMap::parse(&mut scanner, name);
                sidecars.mention(&map.file);
                if keyword == b"map_kd" {
                    material.texture = Some(map);
                } else {
                    material.has_other_maps = true;
                }
            }
            _ => {}
        }
        scanner.quirks.note(scene);
    }
    Ok(())
}

fn names_an_image(keyword: &[u8]) -> bool {
    keyword.starts_with(b"map_")
        || matches!(keyword, b"bump" | b"disp" | b"decal" | b"refl" | b"norm")
}

impl TextureMap {
    /// Options such as `-s 1 1 1` or `-clamp on`, then a file name, which may have spaces.
    fn parse(scanner: &mut Scanner, library: &str) -> Self {
        let mut map = Self {
            file: String::new(),
            scale: Vec2::ONE,
            offset: Vec2::ZERO,
            is_clamped: false,
        };
        loop {
            scanner.skip_blanks();
            let is_last_word = !scanner.rest().iter().any(u8::is_ascii_whitespace);
            if scanner.peek() != Some(b'-') || is_last_word {
                break;
            }
            let option = scanner.word();
            let numbers = scanner.numbers();
            let pair = |default: f64| {
                Vec2::from([0, 1].map(|axis| *numbers.get(axis).unwrap_or(&default) as f32))
            };
            match option {
                b"-s" => map.scale = pair(1.0),
                b"-o" => map.offset = pair(0.0),
                b"-clamp" => map.is_clamped = scanner.word() == b"on",
                b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" => _ = scanner.word(),
                _ => {}
            }
        }
        let file = text::name(scanner.rest());
        map.file = Path::new(library)
            .with_file_name(file.trim_matches('"'))
            .to_string_lossy()
            .into_owned();
        map
    }
}
