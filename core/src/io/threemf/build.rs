//! Following a 3MF package's build through components and model parts, to a scene.

use super::part::{ModelPart, ObjectElement, Reference};
use super::project::Annotations;
use super::properties::Painter;
use super::slicer::{SlicerProject, Volume, names_a_slicer};
use super::{ResourceKey, beds, notes, printer};
use crate::base::{Error, Result, Unit, invalid, limits};
use crate::io::package::Package;
use crate::io::{Format, Input};
use crate::scene::{
    Geometry, Instance, Object, ObjectState, Role, Scene, SlicerFamily, SourceProject,
    StoredGeometry, StoredItem, StoredMesh, Texture,
};
use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

struct Resource {
    name: String,
    /// A mesh is one geometry, unless a slicer made it of several volumes.
    geometries: Vec<(usize, Volume)>,
    components: Vec<(ResourceKey, DAffine3)>,
    /// Cura's: the component that holds this object's own mesh, and that mesh's role.
    own_mesh: Option<(u32, Role)>,
    unapplied: Option<&'static str>,
    is_other: bool,
}

struct SceneBuilder<'a> {
    package: &'a Package<'a>,
    root: usize,
    project: &'a SlicerProject,
    resources: FxHashMap<ResourceKey, Resource>,
    stored_meshes: Vec<StoredMesh>,
    /// Whether an object has Cura's settings, which a file may have without the rest of a project.
    has_cura_settings: bool,
    scene: Scene,
}

pub(super) fn read(mut input: Input) -> Result<Scene> {
    let bytes = input.read_all()?;
    let package = Package::open(&bytes, input.progress)?;
    let mut scene = Scene::default();
    let root = root_part(&package, &mut scene)?;
    let mut part = package.parse(root, ModelPart::read)?;
    let project = SlicerProject::read(&package)?;
    scene.unit = Some(part.unit.unwrap_or(Unit::Millimetre));
    scene.metadata = std::mem::take(&mut part.metadata);
    scene.plates.clone_from(&project.plates);
    scene.slicer_data = project.data_in(&package);
    scene.has_bed_at_zero = SlicerProject::has_print_settings(&package);
    scene.thumbnail = package
        .related("/thumbnail")
        .iter()
        .find_map(|name| Texture::new(package.bytes(name).ok()?).ok());
    let items = std::mem::take(&mut part.items);

    Annotations::read(&package)?.paint(&mut part.objects);

    let mut builder = SceneBuilder {
        package: &package,
        root,
        project: &project,
        resources: FxHashMap::default(),
        stored_meshes: Vec::new(),
        has_cura_settings: false,
        scene,
    };
    let items: Vec<_> = items
        .into_iter()
        .map(|item| Ok((builder.key(&item, root)?, item)))
        .collect::<Result<_>>()?;
    builder.load(part, items.iter().map(|item| item.0.0).collect())?;
    builder.build(&items)?;
    let family = builder.slicer_family();
    let SceneBuilder {
        mut scene,
        stored_meshes,
        ..
    } = builder;
    if scene.instances.is_empty() && package.first_ending(&[".gcode"]).is_some() {
        return Err(sliced_job());
    }
    scene.printer = printer::read(&package, &project.prusa3, &scene);
    beds::assign(&mut scene, &package, &project.prusa3);
    notes::describe(&mut scene);
    if let Some(family) = family {
        let can_remove_parts = family != SlicerFamily::Cura && project.can_remove_parts(&package);
        let items = stored_items(&items, &scene);
        let source = SourceProject {
            bytes,
            family,
            root_part: root,
            meshes: stored_meshes,
            items,
            can_remove_parts,
        };
        scene.project = Some(Arc::new(source));
    }
    Ok(scene)
}

fn stored_items(items: &[(ResourceKey, Reference)], scene: &Scene) -> Vec<StoredItem> {
    let mut stored: Vec<StoredItem> = items
        .iter()
        .map(|(_, item)| StoredItem {
            object_id: item.object,
            transform: item.transform,
            geometries: Vec::new(),
        })
        .collect();
    // Reading goes on to drop the instances of empty geometries.
    for instance in scene.instances.iter().filter(|instance| {
        !scene.geometries[instance.geometry]
            .mesh
            .positions
            .is_empty()
    }) {
        stored[instance.object].geometries.push(instance.geometry);
    }
    stored
}

/// A geometry that a mesh element holds, with what the slicer says of it.
struct StoredVolume {
    geometry: Geometry,
    volume: Volume,
    first_triangle: u32,
}

/// Splits a mesh into PrusaSlicer's volumes. Triangles that none of them lists come last, as `unlisted`.
fn split_into_volumes(
    whole: Geometry,
    listed: &[(Range<u32>, Volume)],
    unlisted: Volume,
) -> Vec<StoredVolume> {
    match listed {
        [] => {
            return vec![StoredVolume {
                geometry: whole,
                volume: unlisted,
                first_triangle: 0,
            }];
        }
        [(range, volume)] if *range == whole.mesh.triangle_ids() => {
            return vec![StoredVolume {
                geometry: whole,
                volume: volume.clone(),
                first_triangle: 0,
            }];
        }
        _ => {}
    }
    // Where ranges overlap, a triangle belongs to the one that starts first.
    let mut by_start: Vec<usize> = (0..listed.len()).collect();
    by_start.sort_by_key(|&index| listed[index].0.start);
    let count = whole.mesh.triangles.len() as u32;
    let mut members = vec![Vec::new(); listed.len() + 1];
    let mut covered = 0;
    for index in by_start {
        let Range { start, end } = listed[index].0;
        members[listed.len()].extend(covered..start.min(count));
        covered = covered.max(start.min(count));
        members[index].extend(covered..end.min(count));
        covered = covered.max(end.min(count));
    }
    members[listed.len()].extend(covered..count);

    let volumes = listed
        .iter()
        .map(|(_, volume)| volume.clone())
        .chain([unlisted]);
    let mut stored = Vec::new();
    for (triangles, volume) in members.iter().zip(volumes) {
        if let Some(&first_triangle) = triangles.first() {
            stored.push(StoredVolume {
                geometry: whole.extract(volume.name.clone(), triangles),
                volume,
                first_triangle,
            });
        }
    }
    stored
}

fn sliced_job() -> Error {
    Error::NotAMesh("this is a sliced job: it holds G-code and no mesh. Open the project or the model that it was sliced from".into())
}

fn root_part(package: &Package, scene: &mut Scene) -> Result<usize> {
    let named = package.related("/3dmodel");
    if let Some(root) = named.iter().find_map(|name| package.find(name)) {
        return Ok(root);
    }
    if let Some(name) = package
        .first_ending(&["3dmodel.model"])
        .or(package.first_ending(&[".model"]))
    {
        scene.recovered(format!(
            "The package does not name a model part that is there, so {name} was read."
        ));
        return package
            .find(name)
            .ok_or_else(|| invalid!("{name} is missing"));
    }
    let extensions = Format::all_extensions()
        .map(|extension| format!(".{extension}"))
        .collect::<Vec<_>>();
    Err(
        match (
            named.first(),
            package.first_ending(&extensions.iter().map(String::as_str).collect::<Vec<_>>()),
        ) {
            _ if package.first_ending(&[".gcode", ".sl1", "config.ini"]).is_some() => sliced_job(),
            (Some(name), _) => invalid!("its model part {name} is missing from the package"),
            (_, Some(mesh)) => {
                Error::NotAMesh(format!("this is a ZIP archive, not a 3MF. Unpack it and open {mesh}"))
            }
            _ if package.first_ending(&["document.xml"]).is_some()
                && package.first_ending(&[".brp"]).is_some() =>
            {
                Error::NotAMesh(
                    "this is a FreeCAD document (a ZIP archive). Export it as STL or 3MF from FreeCAD".into(),
                )
            }
            _ => Error::NotAMesh(
                "this is a ZIP archive of something else: there is no 3MF model or other mesh in it".into(),
            ),
        },
    )
}

impl SceneBuilder<'_> {
    fn key(&self, reference: &Reference, from: usize) -> Result<ResourceKey> {
        let part = reference.path.as_ref().map(|path| {
            self.package
                .find(path)
                .ok_or_else(|| invalid!("the model part {path} is missing from the package"))
        });
        Ok((part.transpose()?.unwrap_or(from), reference.object))
    }

    /// Adds the root part, the `wanted` ones, and all that they lead to.
    fn load(&mut self, root: ModelPart, mut wanted: Vec<usize>) -> Result<()> {
        let (mut loaded, mut parts) = (
            std::collections::BTreeSet::from([self.root]),
            vec![(self.root, root)],
        );
        while !parts.is_empty() {
            for (index, part) in parts {
                wanted.extend(self.add_part(index, part)?);
            }
            wanted.retain(|&index| loaded.insert(index));
            let parsed: Vec<_> = wanted
                .par_drain(..)
                .map(|index| Ok((index, self.package.parse(index, ModelPart::read)?)))
                .collect();
            parts = parsed.into_iter().collect::<Result<_>>()?;
        }
        Ok(())
    }

    /// Returns the parts that its components name.
    fn add_part(&mut self, index: usize, mut part: ModelPart) -> Result<Vec<usize>> {
        part.ignored.iter().for_each(|name| {
            self.scene
                .ignored(format!("Ignored the 3MF {name} extension."))
        });
        if index != self.root && part.unit.is_some_and(|unit| Some(unit) != self.scene.unit) {
            self.scene.recovered(format!(
                "{} names another unit than the main model, whose unit was used.",
                self.package.names[index]
            ));
        }
        let mut painter = Painter {
            groups: &part.groups,
            package: self.package,
            scene: &mut self.scene,
            materials: FxHashMap::default(),
        };
        for object in &mut part.objects {
            object
                .mesh
                .iter_mut()
                .for_each(|mesh| painter.paint(mesh, object.default_property));
        }
        let mut named = Vec::new();
        for mut object in part.objects {
            let components: Vec<_> = object
                .components
                .iter()
                .map(|component| Ok((self.key(component, index)?, component.transform)))
                .collect::<Result<_>>()?;
            object
                .components
                .iter()
                .for_each(|component| component.quirks.note(&mut self.scene));
            named.extend(components.iter().map(|component| component.0.0));
            let resource = Resource {
                geometries: self.add_geometries(index, &mut object),
                name: object.name,
                components,
                own_mesh: object.own_mesh.map(|id| (id, object.role)),
                unapplied: object.unapplied,
                is_other: object.is_other,
            };
            if self
                .resources
                .insert((index, object.id), resource)
                .is_some()
            {
                return Err(invalid!(
                    "{}: two objects have the id {}",
                    self.package.names[index],
                    object.id
                ));
            }
        }
        Ok(named)
    }

    fn add_geometries(&mut self, part: usize, object: &mut ObjectElement) -> Vec<(usize, Volume)> {
        self.has_cura_settings |= object.has_settings;
        let Some(mut element) = object.mesh.take() else {
            return Vec::new();
        };
        for (present, name) in [
            (element.is_brushed(), "painting"),
            (object.has_settings, "object settings"),
        ] {
            if present && !self.scene.slicer_data.iter().any(|known| known == name) {
                self.scene.slicer_data.push(name.into());
            }
        }
        if !element.properties.is_empty() && self.slicer_family().is_some() {
            element.keep_properties();
        }
        let first_paint = self.scene.paints.len();
        element.move_paints_to(&mut self.scene.paints);
        element.quirks.note(&mut self.scene);
        let whole = Geometry {
            mesh_type: object.mesh_type,
            ..Geometry::new(object.name.clone(), element.mesh, element.attributes)
        };
        let settings = self
            .project
            .objects
            .get(&object.id)
            .filter(|_| part == self.root);
        let listed = settings.map_or(&[][..], |settings| &settings.volumes);
        let unlisted = Volume {
            role: object.role,
            ..Volume::default()
        };

        let paints = first_paint..self.scene.paints.len();
        let mut stored = StoredMesh {
            part,
            id: object.id,
            geometries: Vec::new(),
            paints,
        };
        let mut geometries = Vec::new();
        for StoredVolume {
            geometry,
            volume,
            first_triangle,
        } in split_into_volumes(whole, listed, unlisted)
        {
            let index = self.scene.geometries.len();
            stored.geometries.push(StoredGeometry {
                index,
                mesh: Arc::downgrade(&geometry.mesh),
                first_triangle,
            });
            geometries.push((index, volume));
            self.scene.geometries.push(geometry);
        }
        self.stored_meshes.push(stored);
        geometries
    }

    /// The slicers whose project this is. A file that only names its parts and helper volumes, and no slicer,
    /// belongs to none, so nothing says which slicer would read those.
    fn slicer_family(&self) -> Option<SlicerFamily> {
        let by_parts = SlicerProject::family_of(self.package);
        let has_slicer_data = !self.scene.slicer_data.is_empty() || !self.project.plates.is_empty();
        if !has_slicer_data {
            return by_parts.filter(|_| self.scene.application().is_some_and(names_a_slicer));
        }
        if by_parts.is_some() {
            by_parts
        } else if self.has_cura_settings {
            Some(SlicerFamily::Cura)
        } else if self
            .scene
            .application()
            .is_some_and(|application| application.starts_with("Bambu"))
        {
            Some(SlicerFamily::Bambu)
        } else {
            Some(SlicerFamily::Prusa)
        }
    }

    fn resource(&self, key: ResourceKey) -> Result<&Resource> {
        self.resources.get(&key).ok_or_else(|| {
            invalid!(
                "{}: object {} is used, but not defined",
                self.package.names[key.0],
                key.1
            )
        })
    }

    /// How many steps placing an object takes, and how deep they go. Asked first, so that a few
    /// lines that would expand to billions are refused at once.
    fn extent(
        &self,
        key: ResourceKey,
        path: &mut Vec<ResourceKey>,
        known: &mut FxHashMap<ResourceKey, (u64, u64)>,
    ) -> Result<(u64, u64)> {
        if let Some(&extent) = known.get(&key) {
            return Ok(extent);
        }
        if path.contains(&key) {
            return Err(invalid!(
                "{}: object {} contains itself",
                self.package.names[key.0],
                key.1
            ));
        }
        path.push(key);
        limits::NESTING.check(path.len())?;
        let resource = self.resource(key)?;
        let (mut instances, mut depth) = (resource.geometries.len() as u64, 1);
        for &(component, _) in &resource.components {
            let inner = self.extent(component, path, known)?;
            (instances, depth) = (instances + inner.0.max(1), depth.max(inner.1 + 1));
            limits::INSTANCES.check(instances)?;
            limits::NESTING.check(depth)?;
        }
        path.pop();
        Ok(*known.entry(key).or_insert((instances, depth)))
    }

    fn build(&mut self, items: &[(ResourceKey, Reference)]) -> Result<()> {
        let (mut known, mut total) = (FxHashMap::default(), 0);
        for (key, _) in items {
            total += self.extent(*key, &mut Vec::new(), &mut known)?.0;
            limits::INSTANCES.check(total)?;
        }
        let mut copies: FxHashMap<ResourceKey, usize> = FxHashMap::default();
        for (number, (key, item)) in items.iter().enumerate() {
            let settings = |key: ResourceKey| {
                self.project
                    .objects
                    .get(&key.1)
                    .filter(|_| key.0 == self.root)
            };
            let resource = self.resource(*key)?;
            // PrusaSlicer writes a further instance as an object that holds the first.
            let original = resource
                .components
                .first()
                .filter(|_| resource.components.len() == 1)
                .and_then(|only| settings(only.0));
            let name = settings(*key)
                .or(original)
                .map(|settings| &settings.name)
                .filter(|name| !name.is_empty())
                .unwrap_or(&resource.name)
                .clone();
            let copy = copies
                .entry(*key)
                .and_modify(|copy| *copy += 1)
                .or_default();
            let plate = self.project.plate_of.get(&(key.1, *copy)).copied();
            let state = if !item.printable || self.project.disabled_items.contains(&number) {
                ObjectState::Disabled
            } else if plate.is_none() && !self.project.plate_of.is_empty() {
                ObjectState::Parked
            } else {
                ObjectState::Printable
            };
            item.quirks.note(&mut self.scene);
            self.scene.objects.push(Object {
                name,
                plate,
                state,
                ..Object::default()
            });
            self.place(*key, item.transform, None)?;
        }
        Ok(())
    }

    fn place(
        &mut self,
        key: ResourceKey,
        transform: DAffine3,
        part: Option<&Volume>,
    ) -> Result<()> {
        let project = self.project;
        let Some(resource) = self.resources.get(&key) else {
            return Ok(());
        };
        for (geometry, volume) in &resource.geometries {
            let role = part
                .map(|part| part.role)
                .filter(|&role| role != Role::Printed)
                .unwrap_or(volume.role);
            let name = part
                .map(|part| &part.name)
                .filter(|name| !name.is_empty())
                .unwrap_or(&volume.name)
                .clone();
            if resource.is_other && role == Role::Printed {
                self.scene.recovered(
                    "The build places an object of type \"other\", which was counted as a part.",
                );
            }
            self.scene.instances.push(Instance {
                geometry: *geometry,
                object: self.scene.objects.len() - 1,
                name,
                role,
                filament: part.map_or(0, |part| part.filament).max(volume.filament),
                transform,
            });
        }
        if let Some(what) = resource
            .unapplied
            .filter(|what| !self.scene.unapplied.iter().any(|known| known == what))
        {
            self.scene.unapplied.push(what.into());
        }
        // Parts that share a mesh repeat its id, so they pair with the components in order.
        let mut parts: FxHashMap<u32, VecDeque<&Volume>> = FxHashMap::default();
        for (id, volume) in project
            .objects
            .get(&key.1)
            .filter(|_| key.0 == self.root)
            .iter()
            .flat_map(|settings| &settings.parts)
        {
            parts.entry(*id).or_default().push_back(volume);
        }
        let own_mesh = resource.own_mesh;
        for (component, inner) in resource.components.clone() {
            let mut volume = parts
                .get_mut(&component.1)
                .and_then(VecDeque::pop_front)
                .or(part)
                .cloned();
            if let Some((_, role)) = own_mesh.filter(|(id, _)| *id == component.1) {
                volume.get_or_insert_default().role = role;
            }
            // PrusaSlicer 3 names a volume on the object between the item and the mesh.
            if let Some(volume) = volume
                .as_mut()
                .filter(|volume| volume.name.is_empty() && !project.prusa3.is_null())
            {
                volume.name.clone_from(&self.resource(component)?.name);
            }
            self.place(component, transform * inner, volume.as_ref())?;
        }
        Ok(())
    }
}
