//! From a STEP file's text to a scene: one object, with a part for each solid that is printed.

use super::account::{self, Printed};
use super::assembly::{Assembly, Occurrence};
use super::entities::{EntityRef, flatten_complex_instances, select};
use super::items::{self, BodyKind};
use super::relations::Relations;
use super::solid::{self, MeshedSolid};
use super::visibility::Invisibility;
use super::watchdog::Watchdog;
use super::{conics, refusal, tessellation, torus};
use crate::base::{Classes, Error, Result, Unit, invalid, readable};
use crate::geometry::Bounds;
use crate::scene::{Geometry, Instance, Object, Role, Scene};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::atomic::Ordering::Relaxed;
use stepmesh::internals::{Brep, decode_brep};
use stepmesh::p21::{self, Exchange};

const COLORS: &[&str] = &["COLOUR_RGB", "DRAUGHTING_PRE_DEFINED_COLOUR"];

pub(super) fn scene(text: &[u8], tolerance_mm: f64, watchdog: &Watchdog) -> Result<Scene> {
    let mut file =
        p21::parse(text).map_err(|error| invalid!("the STEP file is damaged: {error}"))?;
    flatten_complex_instances(&mut file);
    let has_solids = has_any(&file, |entity| {
        items::body_kind(entity) == Some(BodyKind::Brep)
    });
    let extra_solids_by_body = if has_solids {
        FxHashMap::default()
    } else {
        log::debug!("the STEP file has no solid, so its surfaces are taken for solids");
        items::take_surfaces_for_solids(&mut file)
    };
    torus::replace_degenerate(&mut file);
    // The mesher knows no hyperbolas or parabolas.
    let conic_edges = conics::disguise(&mut file);

    // The mesher gives millimetres, whatever the units of each product.
    let mut scene = Scene {
        unit: Some(Unit::Millimetre),
        tolerance_mm: Some(tolerance_mm),
        ..Scene::default()
    };
    let relations = Relations::of(&file)?;
    let invisibility = Invisibility::of(&file, &relations);
    let assembly = Assembly::of(
        &file,
        &relations,
        &invisibility,
        &extra_solids_by_body,
        &watchdog.progress,
    )?;
    let printed = account::choose_printed(&file, assembly, &invisibility, &mut scene)?;

    let mesher = Mesher {
        file: &file,
        conic_edges,
        has_solids,
        tolerance_mm,
        watchdog,
    };
    mesher.add_solids(&printed.solids, &mut scene)?;
    check_tessellations_repeat_solids(&printed, &mut scene)?;
    if has_any(&file, |entity| entity.is_any(COLORS)) {
        scene.ignored("Ignored its colours.");
    }
    Ok(scene)
}

fn has_any(file: &Exchange, is_wanted: impl Fn(EntityRef) -> bool) -> bool {
    !select(file, is_wanted).is_empty()
}

struct Mesher<'a> {
    file: &'a Exchange,
    conic_edges: FxHashSet<u64>,
    /// Whether the file holds solids, so that none had to be made from its surfaces.
    has_solids: bool,
    tolerance_mm: f64,
    watchdog: &'a Watchdog,
}

impl Mesher<'_> {
    /// Adds a geometry for each distinct solid, and an instance for each occurrence in the order
    /// given.
    fn add_solids(&self, solids: &[Occurrence], scene: &mut Scene) -> Result<()> {
        let distinct = Classes::by_key(solids.iter().map(geometry_key));
        let firsts: Vec<&Occurrence> = distinct
            .firsts
            .iter()
            .map(|&first| &solids[first])
            .collect();
        self.add_geometries(&firsts, scene)?;
        log::debug!(
            "meshed {} STEP solids, which occur {} times",
            firsts.len(),
            solids.len()
        );
        scene.objects.push(Object::default());
        for (solid, geometry) in solids.iter().zip(distinct.of_item) {
            scene.instances.push(Instance {
                filament: 0,
                geometry,
                object: 0,
                name: solid.body.name.clone(),
                role: Role::Printed,
                transform: solid.transform,
            });
        }
        Ok(())
    }

    fn add_geometries(&self, solids: &[&Occurrence], scene: &mut Scene) -> Result<()> {
        // Results are collected whole, so that the first failure is the same one for any thread
        // count.
        let breps: Vec<Result<Brep>> = solids.par_iter().map(|solid| self.decode(solid)).collect();
        let breps: Vec<Brep> = breps.into_iter().collect::<Result<_>>()?;
        let meshes: Vec<_> = solids
            .par_iter()
            .zip(&breps)
            .map(|(solid, brep)| self.mesh(solid, brep))
            .collect();
        for (solid, meshed) in solids.iter().zip(meshes) {
            let meshed = meshed?;
            if meshed.tolerance_mm > self.tolerance_mm {
                let label = solid.label();
                let reached = readable::length(meshed.tolerance_mm);
                scene.recovered(format!(
                    "Some faces of {label} could be meshed only to within {reached}."
                ));
            }
            let name = solid.body.name.clone();
            let geometry = Geometry::new(name, meshed.mesh, Default::default());
            scene.geometries.push(geometry);
        }
        Ok(())
    }

    /// Decodes a solid's faces, and adds their number to the watchdog's total.
    fn decode(&self, solid: &Occurrence) -> Result<Brep> {
        let brep = decode_brep(self.file, solid.body.entity.id, solid.body.units)
            .map_err(|error| self.refuse(solid, &error.to_string()))?;
        self.watchdog.face_count.fetch_add(
            brep.shells.iter().map(|shell| shell.faces.len()).sum(),
            Relaxed,
        );
        Ok(brep)
    }

    fn mesh(&self, solid: &Occurrence, brep: &Brep) -> Result<MeshedSolid> {
        match solid::mesh(brep, &self.conic_edges, self.tolerance_mm, self.watchdog) {
            Err(Error::Invalid(reason)) => Err(self.refuse(solid, &reason)),
            outcome => outcome,
        }
    }

    fn refuse(&self, solid: &Occurrence, reason: &str) -> Error {
        let preface = if self.has_solids {
            ""
        } else {
            "the file holds surfaces and no solid, and "
        };
        refusal(format!(
            "{preface}{} cannot be meshed: {reason}",
            solid.label()
        ))
    }
}

/// Returns a key that is equal for occurrences that can share a geometry: those of one entity in the same units.
fn geometry_key(solid: &Occurrence) -> (u64, [u64; 2]) {
    let units = solid.body.units;
    (
        solid.body.entity.id,
        [units.length_mm, units.angle_rad].map(f64::to_bits),
    )
}

/// Refuses a tessellation that repeats no solid, since it is a separate body that the print would
/// lack.
fn check_tessellations_repeat_solids(printed: &Printed, scene: &mut Scene) -> Result<()> {
    if printed.unlinked_tessellations.is_empty() {
        return Ok(());
    }
    let mut seen_solids = FxHashSet::default();
    let mut bounds_by_part: FxHashMap<u64, Vec<Bounds>> = FxHashMap::default();
    for (solid, instance) in printed.solids.iter().zip(&scene.instances) {
        if seen_solids.insert((solid.part, solid.body.entity.id)) {
            let bounds = scene.geometries[instance.geometry]
                .mesh
                .positions
                .iter()
                .copied()
                .collect();
            bounds_by_part.entry(solid.part).or_default().push(bounds);
        }
    }
    let mut seen_copies = FxHashSet::default();
    for copy in &printed.unlinked_tessellations {
        if !seen_copies.insert((copy.part, copy.body.entity.id)) {
            continue;
        }
        let solids = bounds_by_part.get(&copy.part);
        if !solids.is_some_and(|solids| tessellation::repeats_solid(copy, solids)) {
            return Err(refusal(format!(
                "{} is tessellated, and only exact solids are read",
                copy.label()
            )));
        }
    }
    scene.ignored("Ignored the triangles that it stores beside its exact solids.");
    Ok(())
}
