//! Reads MTL material libraries: each material's diffuse colour, its opacity and its texture.

use crate::base::{Result, limits};
use crate::io::sidecar::{OTHER_MAPS_NOTE, TILING_NOTE};
use crate::io::text::Scanner;
use crate::io::{Sidecars, text};
use crate::mesh::{NO_COLOR, Rgba, color_from_unit};
use crate::scene::{Material, Scene};
use glam::{Affine2, Vec2};
use rustc_hash::FxHashMap;
use std::path::Path;

/// A material as a library defines it.
#[derive(Default)]
struct Definition {
    color: Option<[f64; 3]>,
    opacity: Option<f64>,
    texture: Option<TextureMap>,
    has_other_maps: bool,
}

/// An image that a material names, and the options that come with it.
struct TextureMap {
    file: String,
    scale: Vec2,
    offset: Vec2,
    is_clamped: bool,
}

/// Gives the scene a material for each of `names`, and returns how each transforms UVs.
pub(super) fn read(
    libraries: &[String],
    names: &[String],
    sidecars: &Sidecars,
    scene: &mut Scene,
) -> Vec<Affine2> {
    let mut defined = FxHashMap::default();
    let mut has_all_libraries = !libraries.is_empty();
    for library in libraries {
        if let Err(error) = read_listed_libraries(library, sidecars, scene, &mut defined) {
            has_all_libraries = false;
            scene.ignored(format!(
                "The material library \"{library}\" was not read ({error}), so its colours are missing."
            ));
        }
    }

    let mut textures = FxHashMap::default();
    let mut uv_transforms = Vec::new();
    for name in names {
        let mut material = Material {
            name: name.clone(),
            color: NO_COLOR,
            texture: None,
        };
        let definition = defined.get(name);
        if let Some(definition) = definition {
            definition.note_ignored(scene);
            if let Some(map) = &definition.texture {
                let read_texture = || sidecars.read_texture(&map.file, scene);
                material.texture = *textures.entry(&map.file).or_insert_with(read_texture);
            }
            material.color = definition.color(material.texture.is_some());
        } else if has_all_libraries {
            scene.ignored(format!("The material \"{name}\" is in no library."));
        }
        scene.materials.push(material);
        uv_transforms.push(
            definition
                .and_then(Definition::uv_transform)
                .unwrap_or_default(),
        );
    }
    uv_transforms
}

/// Reads what one `mtllib` statement names. It may list several files, but far more often it is one
/// name with spaces in it, so that is tried first.
fn read_listed_libraries(
    listed: &str,
    sidecars: &Sidecars,
    scene: &mut Scene,
    defined: &mut FxHashMap<String, Definition>,
) -> Result<()> {
    let as_one_name = read_library(listed, sidecars, scene, defined);
    if as_one_name.is_ok() || listed.split_whitespace().count() < 2 {
        return as_one_name;
    }
    log::debug!("the material library {listed:?} was not read, so each word is tried as a name");
    let mut has_read_any = false;
    for name in listed.split_whitespace() {
        has_read_any |= read_library(name, sidecars, scene, defined).is_ok();
    }
    if has_read_any { Ok(()) } else { as_one_name }
}

/// Adds the materials of one library file to `defined`.
fn read_library(
    name: &str,
    sidecars: &Sidecars,
    scene: &mut Scene,
    defined: &mut FxHashMap<String, Definition>,
) -> Result<()> {
    let name = name.trim_matches('"');
    let bytes = text::whole_bytes(&sidecars.read(name, &limits::ATTACHMENT_BYTES)?);
    let mut current: Option<&mut Definition> = None;
    for line in bytes.split(|&byte| text::is_line_end(byte)) {
        let mut scanner = Scanner::new(line.trim_ascii());
        let keyword = scanner.word().to_ascii_lowercase();
        if keyword == b"newmtl" {
            current = Some(defined.entry(text::name(scanner.rest())).or_default());
        } else if let Some(definition) = &mut current {
            definition.read_statement(&keyword, &mut scanner, name, sidecars);
        }
        scanner.quirks.note(scene);
    }
    Ok(())
}

impl Definition {
    fn read_statement(
        &mut self,
        keyword: &[u8],
        scanner: &mut Scanner,
        library: &str,
        sidecars: &Sidecars,
    ) {
        match keyword {
            b"kd" => match scanner.numbers()[..] {
                [r, g, b, ..] => self.color = Some([r, g, b]),
                [grey] => self.color = Some([grey; 3]),
                _ => {}
            },
            b"d" => {
                if let [opacity, ..] = scanner.numbers()[..] {
                    self.opacity = Some(opacity);
                }
            }
            // `d` wins over `Tr`, whichever comes first.
            b"tr" => {
                if let [transparency, ..] = scanner.numbers()[..] {
                    self.opacity.get_or_insert(1.0 - transparency);
                }
            }
            _ if names_an_image(keyword) => {
                let map = TextureMap::parse(scanner, library);
                sidecars.mention(&map.file);
                if keyword == b"map_kd" {
                    self.texture = Some(map);
                } else {
                    self.has_other_maps = true;
                }
            }
            _ => {}
        }
    }

    fn note_ignored(&self, scene: &mut Scene) {
        if self.has_other_maps {
            scene.ignored(OTHER_MAPS_NOTE);
        }
        if self.texture.as_ref().is_some_and(|map| map.is_clamped) {
            scene.ignored(TILING_NOTE);
        }
    }

    fn color(&self, has_texture: bool) -> Rgba {
        // Writers leave any colour, even black, beside a texture that replaces it.
        let color = if has_texture {
            Some([1.0; 3])
        } else {
            self.color
        };
        match color {
            Some([r, g, b]) => color_from_unit([r, g, b, self.opacity.unwrap_or(1.0)]),
            None => NO_COLOR,
        }
    }

    fn uv_transform(&self) -> Option<Affine2> {
        let map = self.texture.as_ref()?;
        let transform = Affine2::from_scale_angle_translation(map.scale, 0.0, map.offset);
        transform.is_finite().then_some(transform)
    }
}

fn names_an_image(keyword: &[u8]) -> bool {
    keyword.starts_with(b"map_")
        || matches!(keyword, b"bump" | b"disp" | b"decal" | b"refl" | b"norm")
}

impl TextureMap {
    /// Parses options such as `-s 1 1 1` or `-clamp on`, and then a file name. The name may have
    /// spaces, and is relative to the library.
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
            match option {
                b"-s" => map.scale = first_two(&numbers, 1.0),
                b"-o" => map.offset = first_two(&numbers, 0.0),
                b"-clamp" => map.is_clamped = scanner.word() == b"on",
                // Each of these takes one word, which must not be taken for the file's name.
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

fn first_two(numbers: &[f64], default: f64) -> Vec2 {
    Vec2::from([0, 1].map(|axis| *numbers.get(axis).unwrap_or(&default) as f32))
}
