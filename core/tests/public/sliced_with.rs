//! Projects with given print settings, and checks with given options.

use crate::support::documents::*;
use crate::support::*;
use serde_json::{Value, json};
use std::sync::Arc;

pub fn project_of(mesh: &Mesh, parts: &[(&str, &str)]) -> Scene {
    let parts: Vec<_> = parts
        .iter()
        .map(|(name, text)| (*name, text.as_bytes()))
        .collect();
    read_bytes(&package(
        &model_xml("", &object_xml(1, "", mesh), ITEM),
        &parts,
    ))
    .unwrap()
}

/// A PrusaSlicer project with settings written as `key=value key=value`, and with further parts.
pub fn prusa(mesh: &Mesh, settings: &str, parts: &[(&str, &str)]) -> Scene {
    let lines = format!("nozzle_diameter=0.4 layer_height=0.2 {settings}").replace(' ', "\n; ");
    project_of(
        mesh,
        &[&[("Metadata/Slic3r_PE.config", &*lines)], parts].concat(),
    )
}

pub fn bambu(mesh: &Mesh, mut settings: Value) -> Scene {
    settings["nozzle_diameter"] = json!(["0.4"]);
    project_of(
        mesh,
        &[("Metadata/project_settings.config", &settings.to_string())],
    )
}

pub fn pipeline(options: &[(&str, &str)]) -> Pipeline {
    let mut project = Project::default();
    for (key, value) in options {
        project.set(SetupOption::named(key).unwrap(), value.to_string());
    }
    project.setup("part.3mf".as_ref()).unwrap().pipeline
}

pub fn report_with(scene: &Scene, options: &[(&str, &str)]) -> Arc<Report> {
    pipeline(options)
        .run(scene.clone().into(), &Progress::default())
        .unwrap()
        .report
}

pub fn layer_totals(scene: &Scene, options: &[(&str, &str)]) -> LayerTotals {
    report_with(scene, options).totals.layers.unwrap()
}
