//! The names, colours, textures, metadata and slicer data that an export loses.

use super::LossKind;
use super::loss::Losses;
use crate::base::readable;
use crate::geometry::triangle;
use crate::io::{FlatMesh, SLICED_GCODE};
use crate::mesh::{Attributes, NO_COLOR, TriangleId, WHITE};
use crate::scene::Scene;
use glam::{Vec2, Vec3};
use std::collections::BTreeSet;

/// A message quotes this many names, and this many bytes of each.
const MAX_EXAMPLES: usize = 3;
const MAX_EXAMPLE_BYTES: usize = 60;
/// Unit normals that are nearer than this, about 0.06°, are the same after being written as text.
const NORMAL_TOLERANCE: f32 = 1e-3;
/// Texture coordinates are the same within this fraction, which is the precision of an `f32`.
const UV_FRACTION: f32 = 1e-6;
/// A colour channel may change by this much on its way through a float and back.
const CHANNEL_ROUNDING: u8 = 1;
/// A colour channel changes by up to this much when binary STL stores it in five bits.
const FIVE_BIT_ROUNDING: u8 = 4;

/// Reports the names of parts and of materials that do not come back.
pub(super) fn names(losses: &mut Losses, written: &FlatMesh, read: &FlatMesh) {
    lost_names(losses, "name", written, read, |flat, id| flat.name_at(id));
    lost_names(losses, "material name", written, read, material_name_at);
}

fn material_name_at<'a>(flat: &'a FlatMesh, triangle: TriangleId) -> &'a str {
    let material = flat.scene.material_of(&flat.geometry.attributes, triangle);
    material.map_or("", |material| &material.name)
}

fn lost_names(
    losses: &mut Losses,
    noun: &str,
    written: &FlatMesh,
    read: &FlatMesh,
    name_at: for<'a> fn(&'a FlatMesh, TriangleId) -> &'a str,
) {
    let is_changed = |id| !is_name_kept(name_at(written, id), name_at(read, id));
    let changed = written.geometry.mesh.triangles_where(is_changed);
    let lost: BTreeSet<&str> = changed.into_iter().map(|id| name_at(written, id)).collect();
    losses.count(LossKind::Names, lost.len(), noun, |names| {
        format!(
            "Drops or changes {names}: {}.",
            examples(lost.iter().copied())
        )
    });
}

/// Returns whether a name came back. A number that tells equal names apart, as in "Leg (2)", loses nothing.
fn is_name_kept(old: &str, new: &str) -> bool {
    old.is_empty()
        || new
            .strip_prefix(old)
            .is_some_and(|added| added.is_empty() || added.starts_with(" ("))
}

fn examples<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = if names.len() > MAX_EXAMPLES {
        ", …"
    } else {
        ""
    };
    let quote = |name: &str| {
        format!(
            "\"{}\"",
            &name[..name.floor_char_boundary(MAX_EXAMPLE_BYTES)]
        )
    };
    let quoted: Vec<String> = names.take(MAX_EXAMPLES).map(quote).collect();
    quoted.join(", ") + more
}

/// Reports the normals, texture coordinates, textures and colours that do not come back.
pub(super) fn appearance(losses: &mut Losses, written: &FlatMesh, read: &FlatMesh) {
    let looks = LookComparison::new(written, read);
    let is_plain = |side: &Attributes| !side.has_corner_values() && side.materials.is_empty();
    if is_plain(looks.old) && is_plain(looks.new) {
        return;
    }
    let mut report = |kind, opening: &str, is_affected: &(dyn Fn(TriangleId) -> bool + Sync)| {
        let count = written.geometry.mesh.triangles_where(is_affected).len();
        losses.count(kind, count, "triangle", |triangles| {
            format!("{opening} {triangles}.")
        });
    };
    report(LossKind::Normals, "Drops the stored normals of", &|id| {
        looks.loses_normals(id)
    });
    report(LossKind::Uvs, "Drops the texture coordinates of", &|id| {
        looks.loses_uvs(id)
    });
    report(LossKind::Textures, "Drops the texture of", &|id| {
        looks.loses_texture(id)
    });
    for (change, opening) in [
        (ColorChange::Dropped, "Drops the colours of"),
        (ColorChange::Added, "Gives a colour to uncoloured faces:"),
        (ColorChange::Rounded, "Rounds to 5 bits the colours of"),
        (
            ColorChange::Altered,
            "Changes the blend or opacity of the colours of",
        ),
    ] {
        report(LossKind::Colors, opening, &|id| {
            looks.color_change(id) == Some(change)
        });
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ColorChange {
    Dropped,
    Added,
    Rounded,
    Altered,
}

/// Compares how each triangle looks as written and as read back.
struct LookComparison<'a> {
    written: &'a FlatMesh<'a>,
    read: &'a FlatMesh<'a>,
    old: &'a Attributes,
    new: &'a Attributes,
    /// For each texture that was written, the index of the same image among those that were read.
    texture_read_as: Vec<Option<usize>>,
}

impl<'a> LookComparison<'a> {
    fn new(written: &'a FlatMesh, read: &'a FlatMesh) -> Self {
        let find = |texture| {
            read.scene
                .textures
                .iter()
                .position(|other| other == texture)
        };
        Self {
            written,
            read,
            old: &written.geometry.attributes,
            new: &read.geometry.attributes,
            texture_read_as: written.scene.textures.iter().map(find).collect(),
        }
    }

    fn loses_normals(&self, id: TriangleId) -> bool {
        let Some(before) = self.old.normals.get(id) else {
            return false;
        };
        // A stored normal that equals the face's own is no loss, since any reader can work it out again.
        let face_normal = || triangle::normal(self.read.geometry.mesh.points(id)).as_vec3();
        let after = self
            .new
            .normals
            .get(id)
            .unwrap_or_else(|| [face_normal(); 3]);
        (0..3).any(|corner| {
            before[corner] != Vec3::ZERO
                && before[corner].distance(after[corner]) > NORMAL_TOLERANCE
        })
    }

    fn loses_uvs(&self, id: TriangleId) -> bool {
        let is_near =
            |a: Vec2, b: Vec2| a.abs_diff_eq(b, UV_FRACTION * a.abs().max_element().max(1.0));
        match (self.old.uvs.get(id), self.new.uvs.get(id)) {
            (None, _) => false,
            (Some(_), None) => true,
            (Some(before), Some(after)) => {
                (0..3).any(|corner| !is_near(before[corner], after[corner]))
            }
        }
    }

    fn loses_texture(&self, id: TriangleId) -> bool {
        let Some(texture) = self.written.scene.texture_of(self.old, id) else {
            return false;
        };
        let expected = self.texture_read_as[texture];
        expected.is_none() || expected != self.read.scene.texture_of(self.new, id)
    }

    fn color_change(&self, id: TriangleId) -> Option<ColorChange> {
        let before = self.written.scene.colors_of(self.old, id);
        let after = self.read.scene.colors_of(self.new, id);
        let channels = before.as_flattened().iter().zip(after.as_flattened());
        let difference = channels.map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0);
        // White under a texture only means that the texture is not tinted.
        let is_untinted =
            before == [WHITE; 3] && self.written.scene.texture_of(self.old, id).is_some();
        if difference <= CHANNEL_ROUNDING || is_untinted {
            None
        } else if after == [NO_COLOR; 3] {
            Some(ColorChange::Dropped)
        } else if before == [NO_COLOR; 3] {
            Some(ColorChange::Added)
        } else if difference <= FIVE_BIT_ROUNDING {
            Some(ColorChange::Rounded)
        } else {
            Some(ColorChange::Altered)
        }
    }
}

/// Reports the metadata, thumbnail and slicer data that do not come back.
pub(super) fn documents(losses: &mut Losses, old: &Scene, new: &Scene) {
    // Formats name their fields differently, so only the values are compared.
    let kept: BTreeSet<&str> = new.metadata.iter().map(|(_, value)| value.trim()).collect();
    let lost_fields = old
        .metadata
        .iter()
        .filter(|(_, value)| !kept.contains(value.trim()));
    let lost: Vec<&str> = lost_fields.map(|(name, _)| name.as_str()).collect();
    losses.count(LossKind::Metadata, lost.len(), "metadata field", |fields| {
        format!(
            "Drops or changes {fields}: {}.",
            examples(lost.iter().copied())
        )
    });
    if old.thumbnail != new.thumbnail {
        losses.add(LossKind::Metadata, "Drops the thumbnail.".into(), None);
    }
    let slicer_data = lost_slicer_data(old, new);
    if !slicer_data.is_empty() {
        losses.add(
            LossKind::SlicerData,
            format!("Drops the slicer's {}.", slicer_data.join(", ")),
            None,
        );
    }
}

fn lost_slicer_data(old: &Scene, new: &Scene) -> Vec<String> {
    let mut lost = old.slicer_data.clone();
    lost.retain(|name| !new.slicer_data.contains(name));
    // A project's writer says itself which of the sliced jobs it dropped, and why.
    if new.project.is_some() {
        lost.retain(|name| name != SLICED_GCODE);
    }
    if old.plates.len() > new.plates.len().max(1) {
        lost.push(format!(
            "split into {}",
            readable::counted(old.plates.len(), "plate")
        ));
    }
    lost
}
