//! The names, colours, textures and documents that an export loses.

use super::LossKind;
use super::loss::Losses;
use crate::base::readable;
use crate::geometry::triangle;
use crate::io::{FlatMesh, SLICED_GCODE};
use crate::mesh::{NO_COLOR, WHITE};
use crate::scene::Scene;
use std::collections::BTreeSet;

pub(super) fn names(losses: &mut Losses, written: &FlatMesh, read: &FlatMesh) {
    // A number that tells equal names apart loses nothing.
    let is_kept = |old: &str, new: &str| {
        old.is_empty()
            || new
                .strip_prefix(old)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(" ("))
    };
    let mut report =
        |noun: &str, name_at: &(dyn for<'a> Fn(&'a FlatMesh, u32) -> &'a str + Sync)| {
            let changed = written
                .geometry
                .mesh
                .triangles_where(|id| !is_kept(name_at(written, id), name_at(read, id)));
            let lost: BTreeSet<&str> = changed.into_iter().map(|id| name_at(written, id)).collect();
            losses.count(LossKind::Names, lost.len(), noun, |names| {
                format!(
                    "Drops or changes {names}: {}.",
                    examples(lost.iter().copied())
                )
            });
        };
    report("name", &|flat, id| flat.name_at(id));
    report("material name", &|flat, id| {
        flat.scene
            .material_of(&flat.geometry.attributes, id)
            .map_or("", |material| &material.name)
    });
}

fn examples<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = if names.len() > 3 { ", …" } else { "" };
    names
        .take(3)
        .map(|name| format!("\"{}\"", &name[..name.floor_char_boundary(60)]))
        .collect::<Vec<_>>()
        .join(", ")
        + more
}

pub(super) fn appearance(losses: &mut Losses, written: &FlatMesh, read: &FlatMesh) {
    let (old, new) = (&*written.geometry.attributes, &*read.geometry.attributes);
    if [old, new]
        .iter()
        .all(|side| !side.has_corner_values() && side.materials.is_empty())
    {
        return;
    }
    let mut triangles = |kind, message: &str, differs: &(dyn Fn(u32) -> bool + Sync)| {
        losses.count(
            kind,
            written.geometry.mesh.triangles_where(differs).len(),
            "triangle",
            |triangles| format!("{message} {triangles}."),
        );
    };
    triangles(LossKind::Normals, "Drops the stored normals of", &|id| {
        // Normals that only repeat the face's own come back by recomputing.
        let after = new
            .normals
            .get(id)
            .unwrap_or_else(|| [triangle::normal(read.geometry.mesh.points(id)).as_vec3(); 3]);
        old.normals.get(id).is_some_and(|before| {
            (0..3).any(|corner| {
                before[corner] != glam::Vec3::ZERO && before[corner].distance(after[corner]) > 1e-3
            })
        })
    });
    triangles(LossKind::Uvs, "Drops the texture coordinates of", &|id| {
        let is_near = |a: glam::Vec2, b| a.abs_diff_eq(b, 1e-6 * a.abs().max_element().max(1.0));
        old.uvs.get(id).is_some_and(|before| {
            new.uvs
                .get(id)
                .is_none_or(|after| (0..3).any(|corner| !is_near(before[corner], after[corner])))
        })
    });
    let kept_as: Vec<_> = written
        .scene
        .textures
        .iter()
        .map(|texture| {
            read.scene
                .textures
                .iter()
                .position(|other| other == texture)
        })
        .collect();
    let loses_texture = |id| {
        written.scene.texture_of(old, id).is_some_and(|texture| {
            kept_as[texture].is_none() || kept_as[texture] != read.scene.texture_of(new, id)
        })
    };
    triangles(LossKind::Textures, "Drops the texture of", &loses_texture);

    let color_change = |id: u32| {
        let (before, after) = (
            written.scene.colors_of(old, id),
            read.scene.colors_of(new, id),
        );
        let difference = before
            .as_flattened()
            .iter()
            .zip(after.as_flattened())
            .map(|(a, b)| a.abs_diff(*b))
            .max()
            .unwrap_or(0);
        let has_textured_white =
            written.scene.texture_of(old, id).is_some() && before == [WHITE; 3];
        (
            if has_textured_white { 0 } else { difference },
            before == [NO_COLOR; 3],
            after == [NO_COLOR; 3],
        )
    };
    triangles(LossKind::Colors, "Drops the colours of", &|id| {
        matches!(color_change(id), (2.., _, true))
    });
    triangles(
        LossKind::Colors,
        "Gives a colour to uncoloured faces:",
        &|id| matches!(color_change(id), (2.., true, _)),
    );
    triangles(LossKind::Colors, "Rounds to 5 bits the colours of", &|id| {
        matches!(color_change(id), (2..=4, false, false))
    });
    triangles(
        LossKind::Colors,
        "Changes the blend or opacity of the colours of",
        &|id| matches!(color_change(id), (5.., false, false)),
    );
}

pub(super) fn documents(losses: &mut Losses, old: &Scene, new: &Scene) {
    let kept: BTreeSet<_> = new.metadata.iter().map(|entry| entry.1.trim()).collect();
    let lost: Vec<_> = old
        .metadata
        .iter()
        .filter(|entry| !kept.contains(entry.1.trim()))
        .map(|entry| entry.0.as_str())
        .collect();
    losses.count(LossKind::Metadata, lost.len(), "metadata field", |fields| {
        format!(
            "Drops or changes {fields}: {}.",
            examples(lost.iter().copied())
        )
    });
    if old.thumbnail != new.thumbnail {
        losses.add(LossKind::Metadata, "Drops the thumbnail.".into(), None);
    }
    let plates = (old.plates.len() > new.plates.len().max(1)).then(|| {
        format!(
            "split into {}",
            readable::counted(old.plates.len(), "plate")
        )
    });
    // A project's writer says itself which of the sliced jobs it dropped, and why.
    let is_kept = |name: &String| {
        new.slicer_data.contains(name) || (name == SLICED_GCODE && new.project.is_some())
    };
    let slicer_data: Vec<_> = old
        .slicer_data
        .iter()
        .filter(|name| !is_kept(name))
        .cloned()
        .chain(plates)
        .collect();
    if !slicer_data.is_empty() {
        losses.add(
            LossKind::SlicerData,
            format!("Drops the slicer's {}.", slicer_data.join(", ")),
            None,
        );
    }
}
