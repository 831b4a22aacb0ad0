//! Files that a model names: material libraries, textures and buffers.

use crate::base::{Error, InputLimit, Result, invalid, limits, lock};
use crate::scene::{Scene, Texture};
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

pub(crate) enum Sidecars<'a> {
    InFolder {
        folder: PathBuf,
        record: Mutex<SidecarRecord>,
    },
    InMemory(&'a [(String, Vec<u8>)]),
}

#[derive(Default)]
pub(crate) struct SidecarRecord {
    /// Every file that the model names, found or not, and whether it was to be read.
    named: BTreeMap<PathBuf, bool>,
    /// Whether one is there, and the system would not give it.
    was_refused: bool,
}

impl Sidecars<'_> {
    /// A symbolic link's sidecars are beside its target.
    pub fn beside(model: &Path) -> Self {
        let model = dunce::canonicalize(model).unwrap_or_else(|_| model.to_owned());
        Self::InFolder {
            folder: model.parent().unwrap_or(Path::new(".")).to_owned(),
            record: Mutex::default(),
        }
    }

    fn recorded<T: Default>(&self, read: impl FnOnce(&SidecarRecord) -> T) -> T {
        match self {
            Self::InFolder { record, .. } => read(&lock(record)),
            Self::InMemory(_) => T::default(),
        }
    }

    /// Every file that the model names, found or not.
    pub fn named(&self) -> Vec<PathBuf> {
        self.recorded(|record| record.named.keys().cloned().collect())
    }

    /// Of those, the ones that change what is read.
    pub fn wanted(&self) -> Vec<PathBuf> {
        self.recorded(|record| {
            record
                .named
                .iter()
                .filter(|entry| *entry.1)
                .map(|entry| entry.0.clone())
                .collect()
        })
    }

    /// Whether reading again may give more, with nothing saved meanwhile.
    pub fn was_any_refused(&self) -> bool {
        self.recorded(|record| record.was_refused)
    }

    /// Records a file that belongs to the model and is not read, such as a bump map, so that no output
    /// replaces it.
    pub fn mention(&self, name: &str) {
        if let Self::InFolder { folder, record } = self
            && !is_address(name)
        {
            let name = name.replace('\\', "/");
            let named = &mut lock(record).named;
            // Other programs follow any path, so the one as written counts too.
            for path in [
                Some(locate(folder, &name)),
                Some(folder.join(&name)).filter(|path| path.is_file()),
            ] {
                named.extend(
                    path.filter(|path| !named.contains_key(path))
                        .map(|path| (path, false)),
                );
            }
        }
    }

    /// Reads a local regular file.
    pub fn read(&self, name: &str, limit: &InputLimit) -> Result<Vec<u8>> {
        let (folder, record) = match self {
            Self::InFolder { folder, record } => (folder, record),
            Self::InMemory(files) => {
                let file = files.iter().find(|file| file.0 == name);
                return file
                    .map(|file| file.1.clone())
                    .ok_or_else(|| invalid!("no such file"));
            }
        };
        if is_address(name) {
            return Err(invalid!(
                "it is not a local file, and nothing is ever downloaded"
            ));
        }
        let path = locate(folder, &name.replace('\\', "/"));
        let bytes = read_regular_file(&path, limit);
        let mut record = lock(record);
        record.was_refused |= bytes.as_ref().is_err_and(Error::may_pass);
        record.named.insert(path, true);
        bytes
    }

    pub fn read_texture(&self, name: &str, scene: &mut Scene) -> Option<usize> {
        self.mention(name);
        add_texture(name, self.read(name, &limits::ATTACHMENT_BYTES), scene)
    }
}

fn is_address(name: &str) -> bool {
    name.contains("://")
}

fn read_regular_file(path: &Path, limit: &InputLimit) -> Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(invalid!("it is not a regular file"));
    }
    limit.check(metadata.len())?;
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(metadata.len())
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) const OTHER_MAPS_NOTE: &str =
    "Only colour textures are read; bump, gloss and other maps were ignored.";
pub(super) const TILING_NOTE: &str = "A texture is set to clamp or mirror at its edges. That was ignored: it repeats, in exports too.";

/// Its index in the scene. Geometry does not need it, so a failure is a note.
pub(super) fn add_texture(name: &str, bytes: Result<Vec<u8>>, scene: &mut Scene) -> Option<usize> {
    match bytes.and_then(Texture::new) {
        Ok(texture) => scene
            .textures
            .iter()
            .position(|known| *known == texture)
            .or_else(|| {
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
    let is_plain = |steps: &[Component]| {
        steps
            .iter()
            .all(|step| matches!(step, Component::Normal(_)))
    };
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
    candidates
        .iter()
        .find_map(|path| existing(path))
        .unwrap_or_else(|| candidates[0].clone())
}

/// The path, or one that differs in the case or the code page of its name, as files from Windows do.
fn existing(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return Some(path.to_owned());
    }
    let (name, entries) = (path.file_name()?, path.parent()?.read_dir().ok()?);
    entries
        .flatten()
        .filter(|entry| {
            name.eq_ignore_ascii_case(&*super::text::decode(entry.file_name().as_encoded_bytes()))
        })
        .map(|entry| entry.path())
        .min()
}
