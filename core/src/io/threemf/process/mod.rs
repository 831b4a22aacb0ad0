//! The settings that a project prints each object with: the object's own, else its plate's, else the project's.

mod heights;
mod keys;
mod lookup;

pub(super) use heights::{ListedHeights, PROFILE_ENDING, PRUSA3_PROFILE, listed_numbers};

use super::resources::{Item, Resources};
use super::settings::{Settings, of_prusa3_container};
use super::slicer::SlicerProject;
use super::{ResourceKey, cura};
use crate::scene::{Instance, PrintSettings, Role, Scene, SlicerFamily};
use keys::{Dialect, ObjectFacts};
use lookup::Lookup;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::sync::Arc;

/// What the objects of one project share.
struct Sources<'a> {
    resources: &'a Resources<'a>,
    project: &'a Settings,
    /// The settings of each of PrusaSlicer 3's printers, and for each bed the index of its printer.
    containers: Vec<Settings>,
    container_of_plate: Vec<usize>,
    cura: Option<&'a cura::Stacks>,
    dialect: Dialect,
    /// The geometries on which supports are painted.
    painted: FxHashSet<usize>,
}

/// Gives each of the scene's objects its print settings. Their plates must be known. A value that makes no sense is
/// left out, with a note.
pub(super) fn apply(
    resources: &Resources,
    items: &[Item],
    project: &Settings,
    cura: Option<&cura::Stacks>,
    scene: &mut Scene,
) {
    let sources = Sources::new(resources, project, cura, scene);
    let mut refused = BTreeSet::new();
    let heights = heights::read(resources.package, &mut refused);
    let numbers = resources.numbers_of(items);

    // Copies of an object share their settings.
    let mut known: FxHashMap<(ResourceKey, Option<usize>), Arc<PrintSettings>> =
        FxHashMap::default();
    for parts in scene.instances.chunk_by(|a, b| a.object == b.object) {
        let index = parts[0].object;
        let object = &mut scene.objects[index];
        let key = resources.original_of(items[index].key);
        let settings = known.entry((key, object.plate)).or_insert_with(|| {
            let own_heights = resources
                .settings_of(key)
                .and_then(|object| object.heights.as_ref());
            let facts = sources.facts_of(parts, own_heights.or(heights.get(&numbers[index])));
            Arc::new(sources.settings_of(key, object.plate, &facts, &mut refused))
        });
        object.settings = Some(settings.clone());
    }
    if !refused.is_empty() {
        let keys = Vec::from_iter(refused).join(", ");
        scene.ignored(format!(
            "Some of the slicer's settings have no sensible value, and were left out: {keys}."
        ));
    }
}

impl<'a> Sources<'a> {
    fn new(
        resources: &'a Resources<'a>,
        project: &'a Settings,
        cura: Option<&'a cura::Stacks>,
        scene: &Scene,
    ) -> Self {
        let mut containers = Vec::new();
        let mut container_of_plate = Vec::new();
        let listed = resources.project.prusa3["config_containers"].as_array();
        for container in listed.into_iter().flatten() {
            let beds = container["beds"].as_array().map_or(0, Vec::len);
            container_of_plate.extend(std::iter::repeat_n(containers.len(), beds));
            containers.push(of_prusa3_container(container));
        }
        let mut painted = FxHashSet::default();
        for mesh in &resources.stored_meshes {
            if scene.paints[mesh.paints.clone()]
                .iter()
                .any(|paint| paint.enforces_supports())
            {
                painted.extend(mesh.geometries.iter().map(|geometry| geometry.index));
            }
        }
        Self {
            resources,
            project,
            containers,
            container_of_plate,
            cura,
            dialect: dialect_of(resources, scene),
            painted,
        }
    }

    fn facts_of<'h>(
        &self,
        parts: &[Instance],
        heights: Option<&'h ListedHeights>,
    ) -> ObjectFacts<'h> {
        let first_printed = parts.iter().find(|part| part.role == Role::Printed);
        let enforces = |part: &Instance| {
            part.role == Role::SupportEnforcer || self.painted.contains(&part.geometry)
        };
        ObjectFacts {
            filament: first_printed.map_or(0, |part| part.filament.saturating_sub(1)),
            has_enforcers: parts.iter().any(enforces),
            heights,
        }
    }

    fn settings_of(
        &self,
        key: ResourceKey,
        plate: Option<usize>,
        facts: &ObjectFacts,
        refused: &mut BTreeSet<&'static str>,
    ) -> PrintSettings {
        let of_cura = self.cura.zip(self.resources.get(key).ok());
        let of_cura =
            of_cura.map(|(stacks, object)| stacks.as_prusa_settings(&object.cura_settings));
        let of_object = self
            .resources
            .settings_of(key)
            .map(|object| &object.overrides);
        let of_plate = plate.and_then(|plate| self.resources.project.plate_overrides.get(plate));
        let container = plate.and_then(|plate| self.container_of_plate.get(plate));
        let of_project = container.map_or(self.project, |&index| &self.containers[index]);
        let layers = [of_cura.as_ref(), of_object, of_plate, Some(of_project)];
        let mut lookup = Lookup {
            layers: layers.into_iter().flatten().collect(),
            refused,
        };
        keys::read(&mut lookup, self.dialect, facts)
    }
}

fn dialect_of(resources: &Resources, scene: &Scene) -> Dialect {
    /// The first version of PrusaSlicer that has Arachne.
    const ARACHNE_VERSION: (u32, u32) = (2, 5);
    let is_superslicer = scene
        .application()
        .is_some_and(|name| name.starts_with("SuperSlicer"));
    match SlicerProject::family_of(resources.package) {
        Some(SlicerFamily::Bambu) => Dialect::Bambu,
        Some(SlicerFamily::Cura) => Dialect::Cura,
        _ if is_superslicer => Dialect::SuperSlicer,
        _ if super::beds::prusa_version(scene).is_some_and(|version| version < ARACHNE_VERSION) => {
            Dialect::PrusaBeforeArachne
        }
        _ => Dialect::Prusa,
    }
}
