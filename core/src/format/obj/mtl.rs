//! Material libraries: the diffuse colour, its opacity and its texture.

use crate::attributes::{NO_COLOR, color_from_unit};
use crate::format::{Sidecars, text};
use crate::scene::Material;
use crate::{Result, Scene, limits};
use rustc_hash::FxHashMap;
use std::io::Read;
use std::path::Path;

#[derive(Default)]
struct Definition {
    color: Option<[f64; 3]>,
    opacity: Option<f64>,
    texture: Option<String>,
    has_other_maps: bool,
}

/// One material for each of `names`.
pub(super) fn materials(
    libraries: &[String],
    names: &[String],
    sidecars: &Sidecars,
    scene: &mut Scene,
) -> Vec<Material> {
    let mut defined = FxHashMap::default();
    let mut all_read = true;
    for library in libraries {
        // The statement may list several files, but far more often a name has spaces in it.
        let Err(error) = read_library(library, sidecars, scene, &mut defined) else { continue };
        let listed: Vec<_> = library.split_whitespace().collect();
        if listed.len() < 2
            || listed.iter().filter(|name| read_library(name, sidecars, scene, &mut defined).is_ok()).count()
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
            return Material { name: name.clone(), color: NO_COLOR, texture: None };
        };
        if definition.has_other_maps {
            scene.ignored("Only colour textures are read; bump, gloss and other maps were ignored.");
        }
        let texture = definition
            .texture
            .as_ref()
            .and_then(|file| *textures.entry(file).or_insert_with(|| sidecars.read_texture(file, scene)));
        // Writers leave any colour, even black, beside a texture that replaces it.
        let color = if texture.is_some() { Some([1.0; 3]) } else { definition.color };
        let color =
            color.map_or(NO_COLOR, |[r, g, b]| color_from_unit([r, g, b, definition.opacity.unwrap_or(1.0)]));
        Material { name: name.clone(), color, texture }
    };
    names.iter().map(material).collect()
}

fn read_library(
    name: &str,
    sidecars: &Sidecars,
    scene: &mut Scene,
    defined: &mut FxHashMap<String, Definition>,
) -> Result<()> {
    let name = name.trim_matches('"');
    let mut bytes = Vec::new();
    text::decode(&sidecars.read(name, &limits::ATTACHMENT_BYTES, scene)?[..]).read_to_end(&mut bytes)?;
    let mut current = None;
    for line in String::from_utf8_lossy(&bytes).split(['\n', '\r']) {
        let (keyword, rest) = line.trim().split_once(char::is_whitespace).unwrap_or_default();
        let numbers: Vec<f64> =
            rest.split_whitespace().map_while(|word| word.replace(',', ".").parse().ok()).collect();
        match (keyword.to_ascii_lowercase().as_str(), &mut current, &numbers[..]) {
            ("newmtl", ..) => current = Some(defined.entry(rest.trim().to_owned()).or_default()),
            ("kd", Some(material), &[r, g, b, ..]) => material.color = Some([r, g, b]),
            ("kd", Some(material), &[grey]) => material.color = Some([grey; 3]),
            ("d", Some(material), &[opacity]) => material.opacity = Some(opacity),
            ("tr", Some(material), &[clearness]) => {
                material.opacity = material.opacity.or(Some(1.0 - clearness))
            }
            ("map_kd", Some(material), _) => {
                material.texture =
                    Some(Path::new(name).with_file_name(after_options(rest)).to_string_lossy().into_owned())
            }
            (keyword, Some(material), _) if keyword.starts_with("map_") || keyword == "bump" => {
                material.has_other_maps = true
            }
            _ => {}
        }
    }
    Ok(())
}

/// The file name, which may have spaces, after options such as `-s 1 1 1` or `-clamp on`.
fn after_options(mut rest: &str) -> &str {
    let mut in_option = false;
    while let Some((word, after)) = rest.trim().split_once(char::is_whitespace) {
        let is_value = word.parse::<f64>().is_ok() || ["on", "off"].contains(&word);
        in_option = word.starts_with('-') || in_option && is_value;
        if !in_option {
            break;
        }
        rest = after;
    }
    rest.trim().trim_matches('"')
}
