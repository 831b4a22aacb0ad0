//! Following a package's build through its components, to the scene's objects and instances.

use super::ResourceKey;
use super::resources::{Item, Resource, Resources};
use super::slicer::Volume;
use crate::base::{Result, invalid, limits};
use crate::scene::{Instance, Object, ObjectState, Role, Scene};
use glam::DAffine3;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Adds an object to the scene for each item, with an instance for each mesh that it leads to.
pub(super) fn place_items(resources: &Resources, items: &[Item], scene: &mut Scene) -> Result<()> {
    // A few lines can expand to billions of instances, so they are counted before any is made.
    let mut counter = ExpansionCounter {
        resources,
        path: Vec::new(),
        known: FxHashMap::default(),
    };
    let mut total = 0;
    for item in items {
        total += counter.expansion_of(item.key)?.steps;
        limits::INSTANCES.check(total)?;
    }

    let project = resources.project;
    let mut copies_so_far: FxHashMap<ResourceKey, usize> = FxHashMap::default();
    for (number, Item { key, reference }) in items.iter().enumerate() {
        let copies = copies_so_far.entry(*key).or_default();
        let plate = project.plate_of.get(&(key.id, *copies)).copied();
        *copies += 1;
        let state = if !reference.printable || project.disabled_items.contains(&number) {
            ObjectState::Disabled
        } else if plate.is_none() && !project.plate_of.is_empty() {
            ObjectState::Parked
        } else {
            ObjectState::Printable
        };
        reference.quirks.note(scene);
        scene.objects.push(Object {
            name: object_name(resources, *key)?,
            plate,
            state,
            ..Object::default()
        });
        place(resources, *key, reference.transform, None, scene)?;
    }
    Ok(())
}

/// Returns the slicer's name for an object or, failing that, the name in its `<object>` tag.
fn object_name(resources: &Resources, key: ResourceKey) -> Result<String> {
    let resource = resources.get(key)?;
    let listed = resources
        .settings_of(resources.original_of(key))
        .map(|settings| &settings.name);
    Ok(listed
        .filter(|name| !name.is_empty())
        .unwrap_or(&resource.name)
        .clone())
}

/// Adds an object's instances to the scene's last object. `part` is what the slicer says of the component that
/// led here.
fn place(
    resources: &Resources,
    key: ResourceKey,
    transform: DAffine3,
    part: Option<&Volume>,
    scene: &mut Scene,
) -> Result<()> {
    let resource = resources.get(key)?;
    place_meshes(resource, transform, part, scene);
    if let Some(what) = resource.unapplied
        && !scene.unapplied.iter().any(|known| known == what)
    {
        scene.unapplied.push(what.into());
    }
    // Parts that share a mesh repeat its id, so they pair with the components in order.
    let mut listed: FxHashMap<u32, VecDeque<&Volume>> = FxHashMap::default();
    for (id, volume) in resources
        .settings_of(key)
        .iter()
        .flat_map(|settings| &settings.parts)
    {
        listed.entry(*id).or_default().push_back(volume);
    }
    for component in &resource.components {
        let mut volume = listed
            .get_mut(&component.key.id)
            .and_then(VecDeque::pop_front)
            .or(part)
            .cloned();
        if let Some((id, role)) = resource.mesh_component
            && id == component.key.id
        {
            volume.get_or_insert_default().role = role;
        }
        // PrusaSlicer 3 names a volume on the object between the item and the mesh.
        if let Some(volume) = &mut volume
            && volume.name.is_empty()
            && !resources.project.prusa3.is_null()
        {
            volume.name.clone_from(&resources.get(component.key)?.name);
        }
        place(
            resources,
            component.key,
            transform * component.transform,
            volume.as_ref(),
            scene,
        )?;
    }
    Ok(())
}

/// Adds an instance for each of an object's own geometries. `part`, the component that led here, overrides a volume's
/// name and role where it has its own. Of their two filaments, the higher number is taken.
fn place_meshes(
    resource: &Resource,
    transform: DAffine3,
    part: Option<&Volume>,
    scene: &mut Scene,
) {
    let plain = Volume::default();
    let part = part.unwrap_or(&plain);
    for (geometry, volume) in &resource.geometries {
        let role = if part.role == Role::Printed {
            volume.role
        } else {
            part.role
        };
        let name = if part.name.is_empty() {
            &volume.name
        } else {
            &part.name
        };
        if resource.is_other && role == Role::Printed {
            scene.recovered(
                "The build places an object of type \"other\", which was counted as a part.",
            );
        }
        scene.instances.push(Instance {
            geometry: *geometry,
            object: scene.objects.len() - 1,
            name: name.clone(),
            role,
            filament: part.filament.max(volume.filament),
            transform,
        });
    }
}

/// The work that it takes to place one object with all of its components.
#[derive(Clone, Copy)]
struct Expansion {
    /// One for each instance, and one for each component that leads to none.
    steps: u64,
    /// The levels of nested objects, counting this one.
    depth: u64,
}

struct ExpansionCounter<'a> {
    resources: &'a Resources<'a>,
    /// The objects that hold the one being counted.
    path: Vec<ResourceKey>,
    known: FxHashMap<ResourceKey, Expansion>,
}

impl ExpansionCounter<'_> {
    /// Counts what placing an object takes. Fails if the object is missing, contains itself, or expands past a limit.
    fn expansion_of(&mut self, key: ResourceKey) -> Result<Expansion> {
        if let Some(&expansion) = self.known.get(&key) {
            return Ok(expansion);
        }
        if self.path.contains(&key) {
            let part = &self.resources.package.names[key.part];
            return Err(invalid!("{part}: object {} contains itself", key.id));
        }
        self.path.push(key);
        limits::NESTING.check(self.path.len())?;
        let resource = self.resources.get(key)?;
        let mut expansion = Expansion {
            steps: resource.geometries.len() as u64,
            depth: 1,
        };
        for component in &resource.components {
            let inner = self.expansion_of(component.key)?;
            expansion.steps += inner.steps.max(1);
            expansion.depth = expansion.depth.max(inner.depth + 1);
            limits::INSTANCES.check(expansion.steps)?;
            limits::NESTING.check(expansion.depth)?;
        }
        self.path.pop();
        self.known.insert(key, expansion);
        Ok(expansion)
    }
}
