//! From a 3MF package to a scene: find the root model, load what its build leads to, and place that.

use super::part::ModelPart;
use super::project::Annotations;
use super::resources::{Item, Resources};
use super::slicer::SlicerProject;
use super::{beds, build, cura, notes, printer, process, settings};
use crate::base::{Error, Result, Unit, invalid};
use crate::io::package::Package;
use crate::io::{Format, Input};
use crate::scene::{Scene, SlicerFamily, SourceProject, StoredItem, Texture};
use std::sync::Arc;

pub(super) fn read(mut input: Input) -> Result<Scene> {
    let bytes = input.read_all()?;
    let package = Package::open(&bytes, input.progress)?;
    let mut scene = Scene::default();
    let root = root_part(&package, &mut scene)?;
    let mut model = package.parse(root, ModelPart::read)?;
    let project = SlicerProject::read(&package)?;
    Annotations::read(&package)?.paint(&mut model.objects);

    scene.unit = Some(model.unit.unwrap_or(Unit::Millimetre));
    scene.metadata = std::mem::take(&mut model.metadata);
    scene.plates.clone_from(&project.plates);
    scene.slicer_data = project.data_in(&package);
    scene.has_bed_at_zero = SlicerProject::has_print_settings(&package);
    scene.thumbnail = thumbnail(&package);

    let mut resources = Resources::new(&package, root, &project);
    let items = resources.load(model, &mut scene)?;
    build::place_items(&resources, &items, &mut scene)?;
    if scene.instances.is_empty() && package.first_ending(&[".gcode"]).is_some() {
        return Err(sliced_job());
    }
    let settings = settings::read(&package, &project.prusa3).unwrap_or_default();
    let cura = cura::Stacks::read(&package).filter(|_| settings.is_empty());
    scene.printer = printer::read(&settings, cura.as_ref(), &scene);
    let beds = beds::locate(&mut scene, &package, &project.prusa3);
    if scene.printer.is_some() {
        process::apply(&resources, &items, &settings, cura.as_ref(), &mut scene);
    }
    notes::describe(&mut scene);

    if let Some(family) = resources.slicer_family(&scene) {
        let can_remove_parts = family != SlicerFamily::Cura && project.can_remove_parts(&package);
        let items = stored_items(&items, resources.numbers_of(&items), &scene);
        let meshes = resources.stored_meshes;
        let source = SourceProject {
            bytes,
            family,
            root_part: root,
            meshes,
            items,
            beds,
            can_remove_parts,
        };
        scene.project = Some(Arc::new(source));
    }
    Ok(scene)
}

fn thumbnail(package: &Package) -> Option<Texture> {
    let names = package.related("/thumbnail");
    names
        .iter()
        .find_map(|name| Texture::new(package.bytes(name).ok()?).ok())
}

fn stored_items(items: &[Item], numbers: Vec<usize>, scene: &Scene) -> Vec<StoredItem> {
    let mut stored = Vec::new();
    for (Item { reference, .. }, number) in items.iter().zip(numbers) {
        stored.push(StoredItem {
            object_id: reference.object,
            number,
            transform: reference.transform,
            geometries: Vec::new(),
        });
    }
    for instance in &scene.instances {
        // `io::finish` will drop the instances of empty geometries, so those are not recorded.
        if !scene.geometries[instance.geometry]
            .mesh
            .positions
            .is_empty()
        {
            stored[instance.object].geometries.push(instance.geometry);
        }
    }
    stored
}

/// Returns the package entry that holds the build.
fn root_part(package: &Package, scene: &mut Scene) -> Result<usize> {
    let named = package.related("/3dmodel");
    if let Some(root) = named.iter().find_map(|name| package.find(name)) {
        return Ok(root);
    }
    let likely = package
        .first_ending(&["3dmodel.model"])
        .or(package.first_ending(&[".model"]));
    let Some(name) = likely else {
        return Err(why_there_is_no_model(package, named.first()));
    };
    scene.recovered(format!(
        "The package does not name a model part that is there, so {name} was read."
    ));
    package
        .find(name)
        .ok_or_else(|| invalid!("{name} is missing"))
}

/// Says what a ZIP archive with no model part is instead. `named` is the part that its relationships ask for.
fn why_there_is_no_model(package: &Package, named: Option<&String>) -> Error {
    let has = |ending: &str| package.first_ending(&[ending]).is_some();
    if has(".gcode") || has(".sl1") || has("config.ini") {
        return sliced_job();
    }
    if let Some(name) = named {
        return invalid!("its model part {name} is missing from the package");
    }
    let endings: Vec<String> = Format::all_extensions()
        .map(|extension| format!(".{extension}"))
        .collect();
    let endings: Vec<&str> = endings.iter().map(String::as_str).collect();
    Error::NotAMesh(if let Some(mesh) = package.first_ending(&endings) {
        format!("this is a ZIP archive, not a 3MF. Unpack it and open {mesh}")
    } else if has("document.xml") && has(".brp") {
        "this is a FreeCAD document (a ZIP archive). Export it as STL or 3MF from FreeCAD".into()
    } else {
        "this is a ZIP archive of something else: there is no 3MF model or other mesh in it".into()
    })
}

fn sliced_job() -> Error {
    let advice = "Open the project or the model that it was sliced from";
    Error::NotAMesh(format!(
        "this is a sliced job: it holds G-code and no mesh. {advice}"
    ))
}
