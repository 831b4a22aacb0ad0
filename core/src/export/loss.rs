//! What differs between a model and its export, read back.

use super::Flat;
use crate::amount::{self, counted};
use crate::attributes::NO_COLOR;
use crate::check::{Kind, Totals};
use crate::compare::PlaceChanges;
use crate::geometry::triangle;
use crate::scene::{Purpose, Role, Scene};
use crate::{Bounds, Model, Report, Result};
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LossKind {
    Topology,
    Precision,
    Units,
    Objects,
    Names,
    Instances,
    Polygons,
    Orphans,
    Lines,
    Normals,
    Uvs,
    Colors,
    Textures,
    Metadata,
    SlicerData,
}

impl LossKind {
    pub fn title(self) -> &'static str {
        const TITLES: [&str; 15] = [
            "Topology",
            "Precision",
            "Unit",
            "Objects",
            "Names",
            "Instances",
            "Polygons",
            "Orphans",
            "Lines",
            "Normals",
            "UVs",
            "Colours",
            "Textures",
            "Metadata",
            "Slicer data",
        ];
        TITLES[self as usize]
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Loss {
    pub kind: LossKind,
    pub message: String,
    /// How many of whatever the message counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// How far vertices move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shift_mm: Option<f64>,
    /// Where it shows, if it is at one place.
    #[serde(rename = "place_mm", skip_serializing_if = "Option::is_none")]
    pub place: Option<Bounds>,
}

#[derive(Default)]
struct Losses(Vec<Loss>);

impl Losses {
    fn add(&mut self, kind: LossKind, message: String, place: Option<Bounds>) {
        self.0.push(Loss { kind, message, count: None, shift_mm: None, place });
    }

    /// `message` gets the amount in words, if there is any.
    fn count(&mut self, kind: LossKind, count: usize, noun: &str, message: impl FnOnce(String) -> String) {
        if count > 0 {
            self.0.push(Loss {
                kind,
                message: message(counted(count, noun)),
                count: Some(count),
                shift_mm: None,
                place: None,
            });
        }
    }
}

/// `written` is what the writer was given, in the order that it comes back.
pub(super) fn measure(model: &Model, written: &Flat, back: &Model) -> Result<Vec<Loss>> {
    let (mut losses, read) = (Losses::default(), Flat::of(back)?);
    topology(&mut losses, model, back);
    structure(&mut losses, model, back);
    if written.body.mesh.triangles.len() == read.body.mesh.triangles.len() {
        precision(&mut losses, written, &read);
        names(&mut losses, written, &read);
        appearance(&mut losses, written, &read);
    }
    documents(&mut losses, &model.scene, &back.scene);
    losses.0.sort_by_key(|loss| loss.kind);
    Ok(losses.0)
}

fn topology(losses: &mut Losses, model: &Model, back: &Model) {
    let (old_report, new_report) = (Report::of_topology(model), Report::of_topology(back));
    let (old, new) = (&old_report.totals, &new_report.totals);
    let changes = PlaceChanges::between(&old_report, &new_report);
    let gained = |count: fn(&Totals) -> usize| count(new).saturating_sub(count(old));
    let lost = |count: fn(&Totals) -> usize| count(old).saturating_sub(count(new));
    let fusion = if new.shells < old.shells && old.closed {
        "Separate bodies fuse"
    } else {
        "The surface joins itself"
    };
    let harms = [
        (
            Kind::NonManifoldEdges,
            gained(|totals| totals.non_manifold_edges),
            "edge",
            format!("{fusion} along"),
        ),
        (
            Kind::NonManifoldVertices,
            gained(|totals| totals.non_manifold_vertices),
            "vertex",
            "Surfaces get pinched together at".into(),
        ),
        (
            Kind::BoundaryEdges,
            gained(|totals| totals.boundary_edges),
            "edge",
            "The surface opens along".into(),
        ),
        (
            Kind::MisorientedEdges,
            gained(|totals| totals.misoriented_edges),
            "edge",
            "Faces disagree along".into(),
        ),
        (
            Kind::DuplicateTriangles,
            gained(|totals| totals.duplicate_triangles),
            "triangle",
            "Faces come to coincide:".into(),
        ),
    ];
    for (kind, count, noun, message) in harms.into_iter().filter(|harm| harm.1 > 0) {
        let place = changes.new.iter().find(|place| place.kind == kind).map(|place| place.bounds);
        losses.0.push(Loss {
            kind: LossKind::Topology,
            message: format!("{message} {}.", counted(count, noun)),
            count: Some(count),
            shift_mm: None,
            place,
        });
    }
    if losses.0.is_empty() {
        let merged = lost(|totals| totals.vertices - totals.orphan_vertices);
        losses.count(LossKind::Topology, merged, "vertex", |vertices| {
            format!("Reading it merges {vertices} with others at the same position.")
        });
    }
    losses.count(LossKind::Topology, lost(|totals| totals.triangles), "triangle", |triangles| {
        format!("Leaves out {triangles} that the format cannot hold.")
    });
    losses.count(LossKind::Orphans, lost(|totals| totals.orphan_vertices), "orphan vertex", |vertices| {
        format!("Drops {vertices}.")
    });
}

fn structure(losses: &mut Losses, model: &Model, back: &Model) {
    let scene = &model.scene;
    if (model.options.unit.or(scene.unit)).is_some() && back.scene.unit.is_none() {
        losses.add(LossKind::Units, "The unit is not stored. The numbers are in mm.".into(), None);
    }
    let parts =
        |model: &Model| model.parts().iter().filter(|part| part.counted && part.triangles > 0).count();
    let objects = |model: &Model| {
        model.counted().map(|(index, _)| model.object_of(index)).collect::<BTreeSet<_>>().len()
    };
    if parts(back) < parts(model) {
        losses.add(
            LossKind::Objects,
            format!("Merges {} into {}.", counted(parts(model), "object"), amount::count(parts(back))),
            None,
        );
    } else if objects(model) < model.counted().count() && objects(back) != objects(model) {
        losses.add(
            LossKind::Objects,
            format!(
                "Forgets how {} are grouped into {}.",
                counted(parts(model), "part"),
                counted(objects(model), "object")
            ),
            None,
        );
    }
    let disabled = scene
        .instances
        .iter()
        .zip(&model.placements)
        .filter(|(instance, placement)| instance.role == Role::Printed && !placement.counted);
    losses.count(LossKind::Objects, disabled.count(), "part", |parts| {
        format!("Leaves out {parts} marked as not printable.")
    });
    let marked = |model: &Model| {
        let is_marked = |&(index, _): &(usize, _)| {
            model.shape(index).purpose != Purpose::Solid
                || !model.scene.objects[model.object_of(index)].printable
        };
        model.counted().filter(is_marked).count()
    };
    losses.count(LossKind::Objects, marked(model).saturating_sub(marked(back)), "part", |parts| {
        format!("Drops the mark \"surface\", \"support\" or \"not printable\" from {parts}.")
    });
    losses.count(LossKind::Objects, scene.unbuilt_bodies().len(), "mesh", |meshes| {
        format!("Leaves out {meshes} outside the build.")
    });
    scene
        .unapplied
        .iter()
        .for_each(|what| losses.add(LossKind::Objects, format!("Leaves out {what}."), None));

    let shared = |model: &Model| {
        model.counted().count()
            - model
                .counted()
                .map(|(index, _)| model.scene.instances[index].body)
                .collect::<BTreeSet<_>>()
                .len()
    };
    losses.count(LossKind::Instances, shared(model).saturating_sub(shared(back)), "instance", |copies| {
        format!("Stores a full copy of the mesh for {copies}.")
    });
    let lost = |count: fn(&crate::Shape) -> usize| {
        let total =
            |model: &Model| model.counted().map(|(index, _)| count(model.shape(index))).sum::<usize>();
        total(model).saturating_sub(total(back))
    };
    losses.count(LossKind::Polygons, lost(|shape| shape.attributes.polygons.len()), "polygon", |polygons| {
        format!("Splits {polygons} into triangles.")
    });
    losses.count(LossKind::Lines, lost(|shape| shape.mesh.lines.len()), "line segment", |lines| {
        format!("Drops {lines}.")
    });

    for role in Role::HELPERS {
        let helpers: Vec<_> = scene
            .instances
            .iter()
            .zip(&model.placements)
            .filter(|(instance, _)| instance.role == role)
            .collect();
        if let Some((_, first)) = helpers.first() {
            let effect = if role == Role::Negative {
                ", so the cut is lost and the part prints solid there"
            } else {
                ""
            };
            losses.add(
                LossKind::SlicerData,
                format!("Leaves out {}{effect}.", counted(helpers.len(), role.name())),
                Some(first.bounds),
            );
        }
    }
}

fn precision(losses: &mut Losses, written: &Flat, read: &Flat) {
    let (old, new) = (&written.body.mesh, &read.body.mesh);
    let (mut shift, mut farthest, mut collapsed) = (0.0, 0, Vec::new());
    for id in old.triangle_ids() {
        let (before, after) = (old.points(id), new.points(id));
        let moved = (0..3).map(|corner| before[corner].distance(after[corner])).fold(0.0, f64::max);
        if moved > shift {
            (shift, farthest) = (moved, id);
        }
        collapsed.extend(
            (moved > 0.0 && triangle::is_degenerate(after) && !triangle::is_degenerate(before)).then_some(id),
        );
    }
    // Less is the rounding of a transform in double precision.
    if shift > old.bounds().reach() * 1e-13 {
        let effect = if collapsed.is_empty() {
            String::new()
        } else {
            format!(" and collapses {}", counted(collapsed.len(), "triangle"))
        };
        let place = Bounds::of_triangle(old.points(collapsed.first().copied().unwrap_or(farthest)));
        let message = format!("Single precision moves vertices by up to {}{effect}.", amount::length(shift));
        losses.0.push(Loss {
            kind: LossKind::Precision,
            message,
            count: None,
            shift_mm: Some(shift),
            place: Some(place),
        });
    }
}

fn names(losses: &mut Losses, written: &Flat, read: &Flat) {
    // A number that tells equal names apart loses nothing.
    let is_kept = |old: &str, new: &str| {
        old.is_empty() || new.strip_prefix(old).is_some_and(|rest| rest.is_empty() || rest.starts_with(" ("))
    };
    let mut report = |noun: &str, name_at: &dyn for<'a> Fn(&'a Flat, u32) -> &'a str| {
        let pairs = written.body.mesh.triangle_ids().map(|id| (name_at(written, id), name_at(read, id)));
        let mut lost = BTreeSet::new();
        pairs.filter(|(old, new)| !is_kept(old, new)).for_each(|(old, _)| _ = lost.insert(old));
        losses.count(LossKind::Names, lost.len(), noun, |names| {
            format!("Drops or changes {names}: {}.", examples(lost.iter().copied()))
        });
    };
    report("name", &|flat, id| flat.name_at(id));
    report("material name", &|flat, id| {
        flat.scene.material_of(&flat.body.attributes, id).map_or("", |material| &material.name)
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

fn appearance(losses: &mut Losses, written: &Flat, read: &Flat) {
    let (old, new) = (&*written.body.attributes, &*read.body.attributes);
    let mut triangles = |kind, message: &str, differs: &(dyn Fn(u32) -> bool + Sync)| {
        losses.count(kind, written.body.mesh.triangles_where(differs).len(), "triangle", |triangles| {
            format!("{message} {triangles}.")
        });
    };
    triangles(LossKind::Normals, "Drops the stored normals of", &|id| {
        // Normals that only repeat the face's own come back by recomputing.
        let after =
            new.normals.get(id).unwrap_or_else(|| [triangle::normal(read.body.mesh.points(id)).as_vec3(); 3]);
        old.normals.get(id).is_some_and(|before| {
            (0..3).any(|corner| {
                before[corner] != glam::Vec3::ZERO && before[corner].distance(after[corner]) > 1e-3
            })
        })
    });
    triangles(LossKind::Uvs, "Drops the texture coordinates of", &|id| {
        let is_near = |a: glam::Vec2, b| a.abs_diff_eq(b, 1e-6 * a.abs().max_element().max(1.0));
        old.uvs.get(id).is_some_and(|before| {
            new.uvs.get(id).is_none_or(|after| (0..3).any(|corner| !is_near(before[corner], after[corner])))
        })
    });
    let kept_as: Vec<_> = written
        .scene
        .textures
        .iter()
        .map(|texture| read.scene.textures.iter().position(|other| other == texture))
        .collect();
    let loses_texture = |id| {
        written.scene.texture_of(old, id).is_some_and(|texture| {
            kept_as[texture].is_none() || kept_as[texture] != read.scene.texture_of(new, id)
        })
    };
    triangles(LossKind::Textures, "Drops the texture of", &loses_texture);

    let color_change = |id: u32| {
        let (before, after) = (written.scene.colors_of(old, id), read.scene.colors_of(new, id));
        let difference = before
            .as_flattened()
            .iter()
            .zip(after.as_flattened())
            .map(|(a, b)| a.abs_diff(*b))
            .max()
            .unwrap_or(0);
        let has_textured_white =
            written.scene.texture_of(old, id).is_some() && before == [crate::attributes::WHITE; 3];
        (if has_textured_white { 0 } else { difference }, before == [NO_COLOR; 3], after == [NO_COLOR; 3])
    };
    triangles(LossKind::Colors, "Drops the colours of", &|id| matches!(color_change(id), (2.., _, true)));
    triangles(LossKind::Colors, "Gives a colour to uncoloured faces:", &|id| {
        matches!(color_change(id), (2.., true, _))
    });
    triangles(LossKind::Colors, "Rounds to 5 bits the colours of", &|id| {
        matches!(color_change(id), (2..=4, false, false))
    });
    triangles(LossKind::Colors, "Changes the blend or opacity of the colours of", &|id| {
        matches!(color_change(id), (5.., false, false))
    });
}

fn documents(losses: &mut Losses, old: &Scene, new: &Scene) {
    let kept: BTreeSet<_> = new.metadata.iter().map(|entry| entry.1.trim()).collect();
    let lost: Vec<_> = old
        .metadata
        .iter()
        .filter(|entry| !kept.contains(entry.1.trim()))
        .map(|entry| entry.0.as_str())
        .collect();
    losses.count(LossKind::Metadata, lost.len(), "metadata field", |fields| {
        format!("Drops or changes {fields}: {}.", examples(lost.iter().copied()))
    });
    if old.thumbnail != new.thumbnail {
        losses.add(LossKind::Metadata, "Drops the thumbnail.".into(), None);
    }
    let plates = (old.plates.len() > 1).then(|| format!("split into {}", counted(old.plates.len(), "plate")));
    let slicer_data: Vec<_> = old.slicer_data.iter().cloned().chain(plates).collect();
    if !slicer_data.is_empty() {
        losses.add(LossKind::SlicerData, format!("Drops the slicer's {}.", slicer_data.join(", ")), None);
    }
}
