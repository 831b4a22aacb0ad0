//! Which old file goes with which new one.

use crate::cli::{Failure, WithFile};
use meshloupe_core::base::Error;
use meshloupe_core::project::{Listing, Project, UnbuiltScripts};
use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

/// Two versions of a file. One may be missing.
#[derive(Default)]
pub struct Pair {
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
}

impl Pair {
    /// Returns the path that names the pair, which is the new one if there is one.
    pub fn file(&self) -> &Path {
        self.new
            .as_deref()
            .or(self.old.as_deref())
            .unwrap_or(Path::new(""))
    }
}

/// Pairs the files of two folders by their relative paths. Files that are left over pair up if only the extension
/// differs.
/// The scripts that are not built are added to `unbuilt`.
pub fn pair_folders(
    old_root: &Path,
    new_root: &Path,
    project: &Project,
    unbuilt: &mut UnbuiltScripts,
) -> Result<Vec<Pair>, Failure> {
    let mut pairs: BTreeMap<PathBuf, Pair> = BTreeMap::new();
    for (below, file) in files_below(old_root, project, unbuilt)? {
        pairs.entry(below).or_default().old = Some(file);
    }
    for (below, file) in files_below(new_root, project, unbuilt)? {
        pairs.entry(below).or_default().new = Some(file);
    }
    // A file that is still there, but that the new folder's options leave out, has not been deleted.
    pairs.retain(|below, pair| pair.new.is_some() || !new_root.join(below).exists());
    join_across_formats(&mut pairs);
    if pairs.is_empty() {
        return Err(Failure::new(
            new_root,
            "there is no mesh file in either folder",
        ));
    }
    Ok(pairs.into_values().collect())
}

/// Returns the whole path of each file in a folder, keyed by its path below the folder.
fn files_below(
    root: &Path,
    project: &Project,
    unbuilt: &mut UnbuiltScripts,
) -> Result<BTreeMap<PathBuf, PathBuf>, Failure> {
    let listing = Listing::of(&[root.to_owned()], project);
    unbuilt.files.extend(listing.unbuilt.files);
    let mut files = BTreeMap::new();
    for (file, listed) in listing.entries {
        // One of the two folders may well hold no mesh.
        if matches!(listed, Err(Error::NotAMesh(_))) {
            continue;
        }
        listed.with_file(&file)?;
        let below = file.strip_prefix(root).unwrap_or(&file).to_owned();
        files.insert(below, file);
    }
    Ok(files)
}

/// Makes one pair of a deleted file and an added one that differ only in their extensions.
fn join_across_formats(pairs: &mut BTreeMap<PathBuf, Pair>) {
    let deleted: Vec<PathBuf> = pairs
        .iter()
        .filter(|(_, pair)| pair.new.is_none())
        .map(|(below, _)| below.clone())
        .collect();
    let mut added_by_stem: BTreeMap<PathBuf, VecDeque<PathBuf>> = BTreeMap::new();
    for (below, _) in pairs.iter().filter(|(_, pair)| pair.old.is_none()) {
        let added = added_by_stem.entry(below.with_extension("")).or_default();
        added.push_back(below.clone());
    }
    for below in deleted {
        let successor = added_by_stem
            .get_mut(&below.with_extension(""))
            .and_then(VecDeque::pop_front);
        if let Some(successor) = successor {
            let old = pairs.remove(&below).and_then(|pair| pair.old);
            pairs.entry(successor).or_default().old = old;
        }
    }
}
