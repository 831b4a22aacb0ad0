//! Files that a model names: material libraries, textures and buffers.

use crate::error::invalid;
use crate::limits::{self, Limit};
use crate::texture::Texture;
use crate::{Result, Scene};
use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

pub(crate) enum Sidecars<'a> {
    InFolder { folder: PathBuf, wanted: Mutex<BTreeSet<PathBuf>> },
    InMemory(&'a [(String, Vec<u8>)]),
}

impl Sidecars<'_> {
    /// A symbolic link's sidecars are beside its target.
    pub fn beside(model: &Path) -> Self {
        let model = model.canonicalize().unwrap_or_else(|_| model.to_owned());
        Self::InFolder {
            folder: model.parent().unwrap_or(Path::new(".")).to_owned(),
            wanted: Mutex::default(),
        }
    }

    /// Every file that was looked for, found or not.
    pub fn into_wanted(self) -> Vec<PathBuf> {
        match self {
            Self::InFolder { wanted, .. } => wanted.into_inner().into_iter().flatten().collect(),
            Self::InMemory(_) => Vec::new(),
        }
    }

    /// Reads a local regular file, and records it in the scene so that no export replaces it.
    pub fn read(&self, name: &str, limit: &Limit, scene: &mut Scene) -> Result<Vec<u8>> {
        let (folder, wanted) = match self {
            Self::InFolder { folder, wanted } => (folder, wanted),
            Self::InMemory(files) => {
                return files
                    .iter()
                    .find(|file| file.0 == name)
                    .map(|file| file.1.clone())
                    .ok_or_else(|| invalid!("no such file"));
            }
        };
        if name.contains("://") {
            return Err(invalid!("it is not a local file, and nothing is ever downloaded"));
        }
        let path = locate(folder, &name.replace('\\', "/"));
        if wanted.lock().is_ok_and(|mut wanted| wanted.insert(path.clone())) {
            scene.sidecars.push(path.clone());
        }
        let metadata = std::fs::metadata(&path)?;
        if !metadata.is_file() {
            return Err(invalid!("it is not a regular file"));
        }
        limit.check(metadata.len())?;
        let mut bytes = Vec::new();
        std::fs::File::open(&path)?.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn read_texture(&self, name: &str, scene: &mut Scene) -> Option<usize> {
        let bytes = self.read(name, &limits::ATTACHMENT_BYTES, scene);
        add_texture(name, bytes, scene)
    }
}

/// Its index in the scene. Geometry does not need it, so a failure is a note.
pub(super) fn add_texture(name: &str, bytes: Result<Vec<u8>>, scene: &mut Scene) -> Option<usize> {
    match bytes.and_then(Texture::new) {
        Ok(texture) => scene.textures.iter().position(|known| *known == texture).or_else(|| {
            scene.textures.push(texture);
            Some(scene.textures.len() - 1)
        }),
        Err(error) => {
            scene.ignored(format!("The texture \"{name}\" is not shown: {error}."));
            None
        }
    }
}

/// A model may name files in its folder, below it, or in a folder beside it. So a downloaded model
/// cannot pull a private file into an export. For any other path only the file's name counts, which
/// also finds textures named by their place on another computer.
fn locate(folder: &Path, name: &str) -> PathBuf {
    let named = Path::new(name);
    let steps: Vec<_> = named
        .strip_prefix(folder)
        .unwrap_or(named)
        .components()
        .filter(|step| *step != Component::CurDir)
        .collect();
    let is_plain = |steps: &[Component]| steps.iter().all(|step| matches!(step, Component::Normal(_)));
    let is_near = match &steps[..] {
        [Component::ParentDir, Component::Normal(sibling), _, ..] => {
            is_plain(&steps[1..]) && !sibling.as_encoded_bytes().starts_with(b".")
        }
        steps => is_plain(steps),
    };
    let by_name = folder.join(named.file_name().unwrap_or_default());
    let candidates: Vec<_> = is_near
        .then(|| folder.join(steps.iter().collect::<PathBuf>()))
        .into_iter()
        .chain([by_name])
        .collect();
    candidates.iter().find_map(|path| existing(path)).unwrap_or_else(|| candidates[0].clone())
}

/// The path, or one that differs in the case of its name, as files from Windows do.
fn existing(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return Some(path.to_owned());
    }
    let (name, entries) = (path.file_name()?, path.parent()?.read_dir().ok()?);
    entries
        .flatten()
        .filter(|entry| entry.file_name().eq_ignore_ascii_case(name))
        .map(|entry| entry.path())
        .min()
}
