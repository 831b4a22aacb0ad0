//! A model's printed parts as a scene in mm, for formats that keep objects and instances.

use super::Target;
use crate::attributes::Pick;
use crate::format::Format;
use crate::mesh::{NONE, is_collapsed};
use crate::model::classify;
use crate::scene::{Body, Instance, Object};
use crate::{Model, Scene, Shape, Unit};
use glam::DAffine3;
use std::sync::Arc;

pub(super) fn arrange(model: &Model, target: Target) -> Scene {
    let source = &model.scene;
    let mut scene = Scene {
        format: Format::ThreeMf,
        unit: Some(Unit::Millimetre),
        materials: source.materials.clone(),
        textures: source.textures.clone(),
        metadata: source.metadata.clone(),
        thumbnail: source.thumbnail.clone(),
        ..Scene::default()
    };
    // A slicer shows a scale in a transform as a resized part, so 3MF gets the unit in its vertices.
    let baked = if target == Target::ThreeMf { model.options.to_world(source) } else { DAffine3::IDENTITY };
    let has_surface =
        |index: &usize| model.shape(*index).mesh.triangles.iter().any(|&triangle| !is_collapsed(triangle));
    let placed: Vec<usize> = model.counted().map(|(index, _)| index).filter(has_surface).collect();
    let (bodies, firsts) = classify(placed.iter().map(|&index| model.placements[index].shape));
    for index in firsts.into_iter().map(|first| placed[first]) {
        let body = model.shape(index).to_body(source.bodies[source.instances[index].body].name.clone());
        scene.bodies.push(if target == Target::ThreeMf {
            for_3mf(body, baked)
        } else {
            grouped_by_look(body)
        });
    }
    let (objects, firsts) = classify(placed.iter().map(|&index| model.object_of(index)));
    scene.objects = firsts
        .iter()
        .map(|&first| Object { printable: true, ..source.objects[model.object_of(placed[first])].clone() })
        .collect();
    for ((&index, body), object) in placed.iter().zip(bodies).zip(objects) {
        let placed = model.placements[index].transform;
        let transform = if placed == baked { DAffine3::IDENTITY } else { placed * baked.inverse() };
        scene.instances.push(Instance { body, object, transform, ..source.instances[index].clone() });
    }
    if let ([only], true) = (&scene.instances[..], model.parts_are_sets())
        && let Some(solids) = separate_solids(&scene.bodies[0])
    {
        let transform = only.transform;
        (scene.bodies, scene.objects, scene.instances) = Default::default();
        solids.into_iter().for_each(|solid| scene.add_object(solid));
        scene.instances.iter_mut().for_each(|instance| instance.transform = transform);
    }
    scene
}

fn for_3mf(mut body: Body, baked: DAffine3) -> Body {
    let kept: Vec<_> = body
        .mesh
        .triangle_ids()
        .filter(|&id| !is_collapsed(body.mesh.triangles[id as usize]))
        .map(Pick::plain)
        .collect();
    if kept.len() < body.mesh.triangles.len() {
        body = body.picked(&kept);
    }
    if baked != DAffine3::IDENTITY {
        Arc::make_mut(&mut body.mesh)
            .positions
            .iter_mut()
            .for_each(|position| *position = baked.transform_point3(*position) + 0.0);
    }
    body
}

fn grouped_by_look(body: Body) -> Body {
    let look = |triangle: u32| body.attributes.look(triangle);
    if body.mesh.triangle_ids().is_sorted_by_key(look) {
        return body;
    }
    let mut picks: Vec<_> = body.mesh.triangle_ids().map(Pick::plain).collect();
    picks.sort_by_key(|pick| look(pick.triangle));
    body.picked(&picks)
}

/// A body for each set, if the sets are solids of their own: not regions of one surface, and not cavities.
fn separate_solids(body: &Body) -> Option<Vec<Body>> {
    let (mesh, attributes) = (&body.mesh, &body.attributes);
    let mut owner = vec![NONE; mesh.positions.len()];
    let mut members = vec![Vec::new(); attributes.set_names.len() + 1];
    for triangle in mesh.triangle_ids() {
        let set = attributes.sets.get(triangle).unwrap_or(attributes.set_names.len() as u32);
        members[set as usize].push(triangle);
        if mesh.triangles[triangle as usize]
            .iter()
            .any(|&vertex| ![NONE, set].contains(&std::mem::replace(&mut owner[vertex as usize], set)))
        {
            return None;
        }
    }
    let mut orphans: Vec<u32> =
        (0..).zip(&owner).filter(|(_, owner)| **owner == NONE).map(|(vertex, _)| vertex).collect();
    let solid = |triangles: &Vec<u32>| {
        let solid = body.extract(
            attributes.set_name(triangles[0]).unwrap_or_default().to_owned(),
            triangles,
            &std::mem::take(&mut orphans),
        );
        let shape = Shape::new(&solid);
        (shape.edges().is_closed() && shape.shells().volume() > 0.0).then_some(solid)
    };
    mesh.lines
        .is_empty()
        .then(|| members.iter().filter(|triangles| !triangles.is_empty()).map(solid).collect())?
}
