//! The objects of a package's model parts, with their meshes added to a scene as geometries.

use super::part::{ModelPart, ObjectElement, Reference};
use super::properties::Painter;
use super::slicer::{ObjectSettings, SlicerProject, Volume, names_a_slicer};
use super::volumes::split_into_volumes;
use super::{ResourceKey, cura};
use crate::base::{Classes, Result, invalid};
use crate::io::package::Package;
use crate::scene::{Geometry, Role, Scene, SlicerFamily, StoredGeometry, StoredMesh};
use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

/// An `<object>`: a mesh, or components that place other objects.
pub(super) struct Resource {
    pub name: String,
    /// Its geometries, as indices into the scene's, each with its name and role. A mesh is one geometry, unless a
    /// slicer made it of several volumes.
    pub geometries: Vec<(usize, Volume)>,
    pub components: Vec<Component>,
    /// In a Cura project, the id of the component that holds this object's own mesh, and that mesh's role.
    pub mesh_component: Option<(u32, Role)>,
    /// What it has that Meshloupe cannot build, if anything.
    pub unapplied: Option<&'static str>,
    /// Whether it is of the type `other`, which the build should never reach.
    pub is_other: bool,
    /// Its own settings in a Cura project.
    pub cura_settings: cura::Values,
}

pub(super) struct Component {
    pub key: ResourceKey,
    pub transform: DAffine3,
}

/// An `<item>` of the build, with the object that it places.
pub(super) struct Item {
    pub key: ResourceKey,
    pub reference: Reference,
}

pub(super) struct Resources<'a> {
    pub package: &'a Package<'a>,
    pub project: &'a SlicerProject,
    /// Where each mesh came from, so that an export can write edits back.
    pub stored_meshes: Vec<StoredMesh>,
    root: usize,
    by_key: FxHashMap<ResourceKey, Resource>,
    /// Whether the package has a slicer's data outside its model parts, or a mesh that is painted.
    has_slicer_data: bool,
    /// Whether an object has Cura's settings, which a file may have without the rest of a project.
    has_cura_settings: bool,
}

impl<'a> Resources<'a> {
    pub fn new(package: &'a Package<'a>, root: usize, project: &'a SlicerProject) -> Self {
        Self {
            package,
            project,
            stored_meshes: Vec::new(),
            root,
            by_key: FxHashMap::default(),
            has_slicer_data: !project.data_in(package).is_empty() || !project.plates.is_empty(),
            has_cura_settings: false,
        }
    }

    /// Loads the root part and every part that it leads to, and returns the build's items.
    pub fn load(&mut self, mut root: ModelPart, scene: &mut Scene) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for reference in std::mem::take(&mut root.items) {
            items.push(Item {
                key: self.key(&reference, self.root)?,
                reference,
            });
        }
        let mut wanted: Vec<usize> = items.iter().map(|item| item.key.part).collect();
        let mut loaded = BTreeSet::from([self.root]);
        let mut parts = vec![(self.root, root)];
        while !parts.is_empty() {
            self.note_slicer_data(parts.iter().flat_map(|(_, part)| &part.objects));
            for (index, part) in parts {
                wanted.extend(self.add_part(index, part, scene)?);
            }
            wanted.retain(|&index| loaded.insert(index));
            let parse = |index| Ok((index, self.package.parse(index, ModelPart::read)?));
            // All results are collected first, so that the same error is reported for any number of threads.
            let parsed: Vec<Result<_>> = wanted.par_drain(..).map(parse).collect();
            parts = parsed.into_iter().collect::<Result<_>>()?;
        }
        Ok(items)
    }

    /// Looks at all objects before any is added, since one can make the file a project, and so change what is kept of
    /// the others.
    fn note_slicer_data<'o>(&mut self, objects: impl Iterator<Item = &'o ObjectElement>) {
        for object in objects {
            self.has_cura_settings |= object.has_chosen_settings;
            self.has_slicer_data |= object.mesh.as_ref().is_some_and(|mesh| mesh.is_brushed());
        }
    }

    pub fn get(&self, key: ResourceKey) -> Result<&Resource> {
        let part = &self.package.names[key.part];
        self.by_key
            .get(&key)
            .ok_or_else(|| invalid!("{part}: object {} is used, but not defined", key.id))
    }

    /// Returns what the slicer says of an object. Slicers list only the objects of the root part.
    pub fn settings_of(&self, key: ResourceKey) -> Option<&'a ObjectSettings> {
        self.project
            .objects
            .get(&key.id)
            .filter(|_| key.part == self.root)
    }

    /// Returns the object that this one is a copy of, or else itself. PrusaSlicer writes a further copy as an object
    /// that holds the first.
    pub fn original_of(&self, key: ResourceKey) -> ResourceKey {
        let components = self
            .by_key
            .get(&key)
            .map(|resource| &resource.components[..]);
        match components {
            Some([only])
                if self.settings_of(key).is_none() && self.settings_of(only.key).is_some() =>
            {
                only.key
            }
            _ => key,
        }
    }

    /// Returns the slicer's number for each item's object. It counts distinct objects from one, in the build's order.
    pub fn numbers_of(&self, items: &[Item]) -> Vec<usize> {
        let classes = Classes::by_key(items.iter().map(|item| self.original_of(item.key)));
        classes.of_item.iter().map(|class| class + 1).collect()
    }

    /// Returns the slicers whose project this is. A file that only lists its parts and helper volumes, and names no
    /// slicer, belongs to none, since nothing says which slicer would read that list.
    pub fn slicer_family(&self, scene: &Scene) -> Option<SlicerFamily> {
        let by_entries = SlicerProject::family_of(self.package);
        let application = scene.application().unwrap_or_default();
        if !self.has_slicer_data && !self.has_cura_settings {
            return by_entries.filter(|_| names_a_slicer(application));
        }
        if by_entries.is_some() {
            by_entries
        } else if self.has_cura_settings {
            Some(SlicerFamily::Cura)
        } else if application.starts_with("Bambu") {
            Some(SlicerFamily::Bambu)
        } else {
            Some(SlicerFamily::Prusa)
        }
    }

    /// Returns the object that a reference in the part `from` names.
    fn key(&self, reference: &Reference, from: usize) -> Result<ResourceKey> {
        let part = match &reference.path {
            Some(path) => self
                .package
                .find(path)
                .ok_or_else(|| invalid!("the model part {path} is missing from the package"))?,
            None => from,
        };
        Ok(ResourceKey {
            part,
            id: reference.object,
        })
    }

    /// Adds a part's objects, and returns the parts that their components name.
    fn add_part(
        &mut self,
        index: usize,
        mut part: ModelPart,
        scene: &mut Scene,
    ) -> Result<Vec<usize>> {
        let name = &self.package.names[index];
        for extension in &part.ignored {
            scene.ignored(format!("Ignored the 3MF {extension} extension."));
        }
        if index != self.root && part.unit.is_some_and(|unit| Some(unit) != scene.unit) {
            scene.recovered(format!(
                "{name} names another unit than the main model, whose unit was used."
            ));
        }
        let mut painter = Painter {
            groups: &part.groups,
            package: self.package,
            scene,
            materials: FxHashMap::default(),
        };
        for object in &mut part.objects {
            if let Some(mesh) = &mut object.mesh {
                painter.paint(mesh, object.default_property);
            }
        }
        let mut named = Vec::new();
        for object in part.objects {
            let key = ResourceKey {
                part: index,
                id: object.id,
            };
            let resource = self.resource_of(key, object, scene)?;
            named.extend(
                resource
                    .components
                    .iter()
                    .map(|component| component.key.part),
            );
            if self.by_key.insert(key, resource).is_some() {
                return Err(invalid!("{name}: two objects have the id {}", key.id));
            }
        }
        Ok(named)
    }

    fn resource_of(
        &mut self,
        key: ResourceKey,
        mut object: ObjectElement,
        scene: &mut Scene,
    ) -> Result<Resource> {
        let mut components = Vec::new();
        for reference in &object.components {
            components.push(Component {
                key: self.key(reference, key.part)?,
                transform: reference.transform,
            });
            reference.quirks.note(scene);
        }
        Ok(Resource {
            geometries: self.add_mesh(key, &mut object, scene),
            name: object.name,
            components,
            mesh_component: object.mesh_component.map(|id| (id, object.role)),
            unapplied: object.unapplied,
            is_other: object.is_other,
            cura_settings: object.cura_settings,
        })
    }

    /// Moves an object's mesh into the scene, as a geometry for each of its volumes.
    fn add_mesh(
        &mut self,
        key: ResourceKey,
        object: &mut ObjectElement,
        scene: &mut Scene,
    ) -> Vec<(usize, Volume)> {
        let Some(mut element) = object.mesh.take() else {
            return Vec::new();
        };
        if element.is_brushed() {
            list_slicer_data(scene, "painting");
        }
        if object.has_settings {
            list_slicer_data(scene, "object settings");
        }
        if !element.properties.is_empty() && self.slicer_family(scene).is_some() {
            element.keep_properties();
        }
        let first_paint = scene.paints.len();
        element.move_paints_to(&mut scene.paints);
        element.quirks.note(scene);

        let whole = Geometry {
            mesh_type: object.mesh_type,
            ..Geometry::new(object.name.clone(), element.mesh, element.attributes)
        };
        let listed = self
            .settings_of(key)
            .map_or(&[][..], |settings| &settings.volumes);
        let unlisted = Volume {
            role: object.role,
            ..Volume::default()
        };
        let mut stored = Vec::new();
        let mut geometries = Vec::new();
        for split in split_into_volumes(whole, listed, unlisted) {
            let index = scene.geometries.len();
            let mesh = Arc::downgrade(&split.geometry.mesh);
            stored.push(StoredGeometry {
                index,
                mesh,
                first_triangle: split.first_triangle,
            });
            geometries.push((index, split.volume));
            scene.geometries.push(split.geometry);
        }
        let paints = first_paint..scene.paints.len();
        self.stored_meshes.push(StoredMesh {
            part: key.part,
            id: key.id,
            geometries: stored,
            paints,
        });
        geometries
    }
}

fn list_slicer_data(scene: &mut Scene, name: &str) {
    if !scene.slicer_data.iter().any(|known| known == name) {
        scene.slicer_data.push(name.into());
    }
}
