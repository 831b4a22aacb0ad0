//! Joins a surface that its writer split over several nodes, as trimesh does for each material.
//! Left apart, each node would seem to have holes.

use crate::base::readable;
use crate::mesh::{CLOSED_FOR_EACH_LEFT, EdgeTable, Mesh, close_hairlines, weld_exact};
use crate::scene::{Geometry, Scene};
use rayon::prelude::*;

/// Makes one geometry of the open meshes, if together they are closed, or nearly so.
pub(super) fn join_open_nodes(scene: &mut Scene) {
    let unshared = unshared_instances(scene);
    if unshared.len() < 2 {
        return;
    }
    let geometry_of = |index: usize| &scene.geometries[scene.instances[index].geometry];
    let (open, open_edge_counts): (Vec<usize>, Vec<usize>) = unshared
        .into_par_iter()
        .map(|index| (index, count_open_edges(&geometry_of(index).mesh)))
        .filter(|&(_, count)| count > 0)
        .unzip();
    let [first, _, ..] = open[..] else { return };
    let frame = scene.instances[first].transform;
    if !frame.inverse().is_finite() {
        log::debug!("left open glTF meshes apart: the first one's transform has no inverse");
        return;
    }
    let joined = Geometry::merged(open.iter().map(|&index| {
        let instance = &scene.instances[index];
        (
            geometry_of(index),
            instance.relative_to(frame),
            scene.instance_name(instance),
        )
    }));
    let open_before: usize = open_edge_counts.iter().sum();
    let open_after = count_open_edges(&joined.mesh);
    if open_after * CLOSED_FOR_EACH_LEFT > open_before {
        log::debug!("left open glTF meshes apart: {open_after} of {open_before} edges stay open");
        return;
    }
    replace_instances(scene, &open, joined);
    scene.recovered(format!(
        "{} that close each other were read as one surface.",
        readable::counted(open.len(), "open mesh")
    ));
}

/// Returns the instances whose geometry no other instance uses, in order.
fn unshared_instances(scene: &Scene) -> Vec<usize> {
    let mut uses = vec![0; scene.geometries.len()];
    for instance in &scene.instances {
        uses[instance.geometry] += 1;
    }
    (0..scene.instances.len())
        .filter(|&index| uses[scene.instances[index].geometry] == 1)
        .collect()
}

/// Counts the edges that stay open once equal vertices are welded and hairline cracks are closed.
fn count_open_edges(mesh: &Mesh) -> usize {
    let welded = weld_exact(mesh, None);
    let mesh = welded.as_ref().map_or(mesh, |welded| &welded.mesh);
    let edges = EdgeTable::new(mesh);
    match close_hairlines(mesh, &edges, || mesh.bounds().diagonal()) {
        Some(closed) => EdgeTable::new(&closed.mesh).boundary().count(),
        None => edges.boundary().count(),
    }
}

/// Gives `joined` to the first of the sorted `instances`, and removes the others.
fn replace_instances(scene: &mut Scene, instances: &[usize], joined: Geometry) {
    for &index in instances {
        scene.geometries[scene.instances[index].geometry] = Geometry::default();
    }
    let kept = &mut scene.instances[instances[0]];
    scene.geometries[kept.geometry] = joined;
    kept.name.clear();

    let mut index = 0;
    scene.instances.retain(|_| {
        let is_removed = instances[1..].binary_search(&index).is_ok();
        index += 1;
        !is_removed
    });
}
