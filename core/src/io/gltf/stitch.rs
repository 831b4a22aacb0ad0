//! One surface that its writer split over several nodes, as trimesh does for each material.

use crate::base::readable;
use crate::mesh::{CLOSED_FOR_EACH_LEFT, EdgeTable, Mesh, close_hairlines, weld_exact};
use crate::scene::{Geometry, Scene};
use rayon::prelude::*;

/// Makes one geometry of the open meshes, if together they are closed, or nearly so.
pub(super) fn join_open_nodes(scene: &mut Scene) {
    let mut uses = vec![0; scene.geometries.len()];
    for instance in &scene.instances {
        uses[instance.geometry] += 1;
    }
    let open_edges = |mesh: &Mesh| {
        let welded = weld_exact(mesh, None);
        let mesh = welded.as_ref().map_or(mesh, |welded| &welded.mesh);
        let edges = EdgeTable::new(mesh);
        match close_hairlines(mesh, &edges, || mesh.bounds().diagonal()) {
            Some(closed) => EdgeTable::new(&closed.mesh).boundary().count(),
            None => edges.boundary().count(),
        }
    };
    let single: Vec<usize> = (0..scene.instances.len())
        .filter(|&index| uses[scene.instances[index].geometry] == 1)
        .collect();
    if single.len() < 2 {
        return;
    }
    let geometry_of = |index: usize| &scene.geometries[scene.instances[index].geometry];
    let (open, counts): (Vec<usize>, Vec<usize>) = (single.into_par_iter())
        .map(|index| (index, open_edges(&geometry_of(index).mesh)))
        .filter(|&(_, count)| count > 0)
        .unzip();
    let [first, _, ..] = open[..] else { return };
    let frame = scene.instances[first].transform;
    if !frame.inverse().is_finite() {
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
    if open_edges(&joined.mesh) * CLOSED_FOR_EACH_LEFT > counts.iter().sum() {
        return;
    }
    for &index in &open {
        scene.geometries[scene.instances[index].geometry] = Geometry::default();
    }
    scene.geometries[scene.instances[first].geometry] = joined;
    scene.instances[first].name.clear();
    let mut numbers = 0..;
    scene.instances.retain(|_| {
        numbers
            .next()
            .is_some_and(|index| open[1..].binary_search(&index).is_err())
    });
    scene.recovered(format!(
        "{} that close each other were read as one surface.",
        readable::counted(open.len(), "open mesh")
    ));
}
