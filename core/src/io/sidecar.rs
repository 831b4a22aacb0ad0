//! Finds and reads the files that a model names, which are called sidecars: material libraries,
//! textures and buffers.

use crate::base::{Error, InputLimit, Result, invalid, limits, lock};
use crate::scene::{Scene, Texture};
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

/// The place where a model's sidecars are looked for.
pub(crate) enum Sidecars<'a> {
    /// They are files in or near this folder, and each that is named is recorded.
    InFolder {
        folder: PathBuf,
        record: Mutex<SidecarRecord>,
    },
    /// They are these names and contents, and the disk is never touched.
    InMemory(&'a [(String, Vec<u8>)]),
}

/// What has been asked for while a model was read.
#[derive(Default)]
pub(crate) struct SidecarRecord {
    /// This map holds every file that the model names, found or not, and whether it was to be read.
    named: BTreeMap<PathBuf, bool>,
    /// Whether the system refused to read a file that is there.
    was_refused: bool,
}

impl Sidecars<'_> {
    /// Looks for sidecars in the model's folder. For a symbolic link, that is its target's folder.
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

    /// Returns every file that the model names, found or not.
    pub fn named(&self) -> Vec<PathBuf> {
        self.recorded(|record| record.named.keys().cloned().collect())
    }

    /// Returns the named files that were to be read, which are those that can change the scene.
    pub fn wanted(&self) -> Vec<PathBuf> {
        self.recorded(|record| {
            let wanted = record.named.iter().filter(|&(_, &is_wanted)| is_wanted);
            wanted.map(|(path, _)| path.clone()).collect()
        })
    }

    /// Returns whether the system refused to read a sidecar. If so, a second reading may give more though no file
    /// changed.
    pub fn was_any_refused(&self) -> bool {
        self.recorded(|record| record.was_refused)
    }

    /// Records a file that belongs to the model but is not read, such as a bump map, so that no
    /// output replaces it.
    pub fn mention(&self, name: &str) {
        let Self::InFolder { folder, record } = self else {
            return;
        };
        if is_url(name) {
            return;
        }
        let name = name.replace('\\', "/");
        let named = &mut lock(record).named;
        named.entry(locate(folder, &name)).or_insert(false);
        // Other programs follow any path, so the one as written counts too.
        let as_written = folder.join(&name);
        if as_written.is_file() {
            named.entry(as_written).or_insert(false);
        }
    }

    /// Reads a sidecar, which must be a local regular file within the limit.
    pub fn read(&self, name: &str, limit: &InputLimit) -> Result<Vec<u8>> {
        let (folder, record) = match self {
            Self::InFolder { folder, record } => (folder, record),
            Self::InMemory(files) => {
                let file = files.iter().find(|(known, _)| known == name);
                return file
                    .map(|(_, bytes)| bytes.clone())
                    .ok_or_else(|| invalid!("no such file"));
            }
        };
        if is_url(name) {
            return Err(invalid!(
                "it is not a local file, and nothing is ever downloaded"
            ));
        }
        let path = locate(folder, &name.replace('\\', "/"));
        let bytes = read_regular_file(&path, limit);
        let mut record = lock(record);
        record.was_refused |= bytes.as_ref().is_err_and(Error::is_transient);
        record.named.insert(path, true);
        bytes
    }

    /// Reads a sidecar as a texture, as [`add_texture`] does.
    pub fn read_texture(&self, name: &str, scene: &mut Scene) -> Option<usize> {
        self.mention(name);
        add_texture(name, self.read(name, &limits::ATTACHMENT_BYTES), scene)
    }
}

fn is_url(name: &str) -> bool {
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

/// Returns a texture's index in the scene, and adds it if it is new. The shape does not depend on a
/// texture, so a failure only gives a note.
pub(super) fn add_texture(name: &str, bytes: Result<Vec<u8>>, scene: &mut Scene) -> Option<usize> {
    let texture = match bytes.and_then(Texture::new) {
        Ok(texture) => texture,
        Err(error) => {
            scene.ignored(format!("The texture \"{name}\" is not shown: {error}."));
            return None;
        }
    };
    if let Some(known) = scene.textures.iter().position(|known| *known == texture) {
        return Some(known);
    }
    scene.textures.push(texture);
    Some(scene.textures.len() - 1)
}

/// Returns the path to read for a name in a model. The file need not exist.
///
/// A model may name files in its folder, below it, or in a folder beside it, and no others. That
/// way a downloaded model cannot pull a private file into an export. Of any other path only the
/// file's name counts, which also finds textures that are named by their place on another computer.
fn locate(folder: &Path, name: &str) -> PathBuf {
    let named = Path::new(name);
    let relative = named.strip_prefix(folder).unwrap_or(named);
    let steps: Vec<_> = relative
        .components()
        .filter(|step| *step != Component::CurDir)
        .collect();
    let by_name = folder.join(named.file_name().unwrap_or_default());
    if !stays_near(&steps) {
        log::debug!("the sidecar {name:?} is not near its model, so only its file name is used");
        return existing(&by_name).unwrap_or(by_name);
    }
    let by_path = folder.join(steps.iter().collect::<PathBuf>());
    existing(&by_path)
        .or_else(|| existing(&by_name))
        .unwrap_or(by_path)
}

/// Returns whether a path stays within its folder, or within a folder beside it that is not hidden.
fn stays_near(steps: &[Component]) -> bool {
    let is_name = |step: &Component| matches!(step, Component::Normal(_));
    match steps {
        [Component::ParentDir, Component::Normal(sibling), _, ..] => {
            steps[1..].iter().all(is_name) && !sibling.as_encoded_bytes().starts_with(b".")
        }
        _ => steps.iter().all(is_name),
    }
}

/// Returns the path if it exists, or else one whose name differs only in case or code page, as
/// often happens to files from Windows.
fn existing(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return Some(path.to_owned());
    }
    let name = path.file_name()?;
    let entries = path.parent()?.read_dir().ok()?;
    entries
        .flatten()
        .filter(|entry| {
            name.eq_ignore_ascii_case(&*super::text::decode(entry.file_name().as_encoded_bytes()))
        })
        .map(|entry| entry.path())
        .min()
}
