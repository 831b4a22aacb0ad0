//! A STEP file's products, as bodies and the instances that place them.

use super::watchdog::Watchdog;
use super::{conics, refusal, solid};
use crate::base::{Classes, Error, Result, Unit, invalid, limits, readable};
use crate::scene::{Body, Instance, Object, Role, Scene};
use glam::{DAffine3, DMat4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;
use stepmesh::Error as StepError;
use stepmesh::internals::{Model as Products, Transform, Units, decode_brep, decode_model};
use stepmesh::p21::{self, Entity, Exchange, Record, Value};

const SOLIDS: [&str; 2] = ["MANIFOLD_SOLID_BREP", "BREP_WITH_VOIDS"];
const SURFACES: [&str; 2] = ["SHELL_BASED_SURFACE_MODEL", "FACE_BASED_SURFACE_MODEL"];
const EXTERNAL_FILES: [&str; 1] = ["DOCUMENT_FILE"];

struct PlacedSolid {
    id: u64,
    units: Units,
    transform: DAffine3,
    name: String,
}

pub(super) fn read(text: &str, tolerance_mm: f64, watchdog: &Watchdog) -> Result<Scene> {
    let mut file =
        p21::parse(text.as_bytes()).map_err(|error| invalid!("the STEP file is damaged: {error}"))?;
    // The mesher gives millimetres, whatever the units of each product.
    let mut scene =
        Scene { unit: Some(Unit::Millimetre), tolerance_mm: Some(tolerance_mm), ..Scene::default() };
    let has_solids = !ids_of(&file, &SOLIDS).is_empty();
    if has_solids {
        report_surfaces(&file, &mut scene);
    } else {
        take_surfaces_for_solids(&mut file);
    }
    let conic_edges = conics::disguise(&mut file);
    let products = products(&mut file, &mut scene, watchdog)?;
    let mut placed = Vec::new();
    for root in &products.roots {
        place(&file, &products, root.part, affine(&root.transform), &mut placed);
    }

    let distinct = Classes::by_key(
        placed
            .iter()
            .map(|solid| (solid.id, solid.units.length_mm.to_bits(), solid.units.angle_rad.to_bits())),
    );
    let refuse = |solid: &PlacedSolid, reason: String| {
        let preface = if has_solids { "" } else { "the file holds surfaces and no solid, and " };
        refusal(format!("{preface}{} cannot be meshed: {reason}", label(&solid.name, solid.id)))
    };
    let decode = |&first: &usize| {
        let solid = &placed[first];
        let brep =
            decode_brep(&file, solid.id, solid.units).map_err(|error| refuse(solid, error.to_string()))?;
        watchdog.face_count.fetch_add(brep.shells.iter().map(|shell| shell.faces.len()).sum(), Relaxed);
        Ok((solid, brep))
    };
    // Collected whole, so that the first failure is the same one for any thread count.
    let breps: Vec<Result<_>> = distinct.firsts.par_iter().map(decode).collect();
    let breps: Vec<_> = breps.into_iter().collect::<Result<_>>()?;
    let meshes: Vec<_> =
        breps.par_iter().map(|(_, brep)| solid::mesh(brep, &conic_edges, tolerance_mm, watchdog)).collect();
    for ((solid, _), meshed) in breps.iter().zip(meshes) {
        let meshed =
            meshed.map_err(
                |error| if let Error::Invalid(reason) = error { refuse(solid, reason) } else { error },
            )?;
        if meshed.tolerance_mm > tolerance_mm {
            let (label, reached) = (label(&solid.name, solid.id), readable::length(meshed.tolerance_mm));
            scene.recovered(format!("Some faces of {label} could be meshed only to within {reached}."));
        }
        scene.bodies.push(Body::new(solid.name.clone(), meshed.mesh, Default::default()));
    }
    limits::INSTANCES.check(placed.len())?;
    scene.objects.push(Object::default());
    for (PlacedSolid { name, transform, .. }, body) in placed.into_iter().zip(distinct.of_item) {
        scene.instances.push(Instance { filament: 0, body, object: 0, name, role: Role::Printed, transform });
    }
    if !ids_of(&file, &["COLOUR_RGB", "DRAUGHTING_PRE_DEFINED_COLOUR"]).is_empty() {
        scene.ignored("Ignored its colours.");
    }
    Ok(scene)
}

fn label(name: &str, id: u64) -> String {
    if name.is_empty() { format!("the body #{id}") } else { format!("the body \"{name}\" (#{id})") }
}

/// In rising order.
fn ids_of(file: &Exchange, kinds: &[&str]) -> Vec<u64> {
    let is_wanted =
        |entity: &Entity| entity.records.iter().any(|record| kinds.contains(&record.name.as_str()));
    let mut ids: Vec<u64> =
        file.entities.iter().filter(|(_, entity)| is_wanted(entity)).map(|(&id, _)| id).collect();
    ids.sort_unstable();
    ids
}

fn own_name(file: &Exchange, id: u64) -> &str {
    match file.entities.get(&id).and_then(|entity| entity.records.first()?.params.first()) {
        Some(Value::Str(name)) if !name.eq_ignore_ascii_case("none") => name.trim(),
        _ => "",
    }
}

/// Beside solids, surfaces are left out.
fn report_surfaces(file: &Exchange, scene: &mut Scene) {
    let surfaces = ids_of(file, &SURFACES);
    if let Some(&first) = surfaces.first() {
        let what = format!(
            "{}, such as {}",
            readable::counted(surfaces.len(), "surface body"),
            label(own_name(file, first), first)
        );
        scene.ignored(format!("Left out {what}, since a surface has no thickness to print."));
        scene.unapplied.push(what);
    }
}

/// Makes a solid of each shell, which is refused later unless it is closed.
fn take_surfaces_for_solids(file: &mut Exchange) {
    let mut shells_of = FxHashMap::default();
    for id in ids_of(file, &SURFACES) {
        if let Some(Value::List(shells)) = file.entities[&id].records[0].params.get(1) {
            shells_of.insert(id, shells.clone());
        }
    }
    let mut unused_ids = 1..;
    let mut solids_of: FxHashMap<u64, Vec<Value>> = FxHashMap::default();
    for (id, shell) in shells_of.iter().flat_map(|(&id, shells)| shells.iter().map(move |shell| (id, shell)))
    {
        if let Value::Ref(shell) = shell
            && let Some(entity) =
                file.entities.get_mut(shell).filter(|entity| entity.records[0].name == "OPEN_SHELL")
        {
            entity.records[0].name = "CLOSED_SHELL".into();
        }
        let record = Record {
            name: SOLIDS[0].into(),
            params: vec![Value::Str(own_name(file, id).into()), shell.clone()],
        };
        let solids = solids_of.entry(id).or_default();
        let solid_id = if solids.is_empty() {
            id
        } else {
            unused_ids.find(|id| !file.entities.contains_key(id)).unwrap_or(id)
        };
        solids.push(Value::Ref(solid_id));
        file.entities.insert(solid_id, Entity { records: vec![record] });
    }
    let representations = file
        .entities
        .values_mut()
        .flat_map(|entity| &mut entity.records)
        .filter(|record| record.name.ends_with("SHAPE_REPRESENTATION"));
    for record in representations {
        if let Some(Value::List(items)) = record.params.get_mut(1) {
            let solids =
                |item: &Value| if let Value::Ref(id) = item { solids_of.get(id).cloned() } else { None };
            *items =
                items.iter().flat_map(|item| solids(item).unwrap_or_else(|| vec![item.clone()])).collect();
        }
    }
}

/// Modellers leave empty components in an assembly, for sketches and for what was deleted.
fn products(file: &mut Exchange, scene: &mut Scene, watchdog: &Watchdog) -> Result<Products> {
    let mut empty = 0;
    loop {
        watchdog.own.check()?;
        match decode_model(file) {
            Ok(products) => {
                if empty > 0 {
                    scene.ignored(format!(
                        "Left out {} with no solid.",
                        readable::counted(empty, "component")
                    ));
                }
                return Ok(products);
            }
            Err(StepError::Unsupported { entity, id }) if entity.contains("without a shape") => {
                if let Some(&external) = ids_of(file, &EXTERNAL_FILES).first() {
                    let name = own_name(file, external);
                    return Err(refusal(format!(
                        "this assembly keeps its parts in other files, such as \"{name}\""
                    )));
                }
                file.entities.remove(&id).ok_or(Error::Internal)?;
                empty += 1;
            }
            Err(StepError::NoGeometry) => {
                return Err(Error::NotAMesh(
                    "this STEP file holds no solid and no surface. Export the part's bodies".into(),
                ));
            }
            Err(error) => return Err(refusal(format!("it cannot be meshed: {error}"))),
        }
    }
}

fn affine(transform: &Transform) -> DAffine3 {
    let [x, y, z] = transform.m;
    DAffine3::from_mat4(DMat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose())
}

/// The decoder has bounded the depth and the number of solids.
fn place(
    file: &Exchange,
    products: &Products,
    part: usize,
    transform: DAffine3,
    placed: &mut Vec<PlacedSolid>,
) {
    let part = &products.parts[part];
    let product = part.name.as_deref().unwrap_or_default().trim();
    for (number, &(id, units)) in (1..).zip(&part.breps) {
        let name = match (part.breps.len(), product, own_name(file, id)) {
            (_, "", own) => own.to_owned(),
            (1, ..) => product.to_owned(),
            (.., "") => format!("{product} / {number}"),
            (.., own) => format!("{product} / {own}"),
        };
        placed.push(PlacedSolid { id, units, transform, name });
    }
    for child in &part.children {
        place(file, products, child.part, transform * affine(&child.transform), placed);
    }
}
