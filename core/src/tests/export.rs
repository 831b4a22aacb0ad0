use crate::tests::support::documents::{TEXT_PLY, png, prusa_project};
use crate::tests::support::*;
use fastrand::Rng;
use glam::{Vec2, Vec3};

fn lost(model: &Model, target: Target) -> Vec<LossKind> {
    let mut kinds: Vec<_> = export(model, target)
        .losses
        .iter()
        .map(|loss| loss.kind)
        .collect();
    kinds.dedup();
    kinds
}

/// Meshes, instances and every kind of attribute, each there or not.
pub fn random_scene(random: &mut Rng) -> Scene {
    let mut scene = Scene {
        unit: random.bool().then_some(Unit::Inch),
        ..Scene::default()
    };
    scene.textures = vec![Texture::new(png([1, 2, 3])).unwrap()];
    scene.materials = vec![
        Material {
            name: "Red".into(),
            color: [200, 10, 10, 255],
            texture: None,
        },
        Material {
            name: "Wood".into(),
            color: [255; 4],
            texture: Some(0),
        },
    ];
    for number in 0..random.usize(1..4) {
        let mesh = if random.bool() {
            crate::tests::properties::damaged(random, 60)
        } else {
            cube()
        };
        let (mut attributes, style) = (Attributes::default(), random.u8(..6));
        for triangle in mesh.triangle_ids() {
            match style {
                0 => attributes
                    .colors
                    .set(triangle, [[random.u8(..), 0, 99, 255]; 3]),
                1 => attributes.colors.set(
                    triangle,
                    mesh.triangles[triangle].map(|vertex| [vertex.0 as u8, 7, 7, 255]),
                ),
                2 => attributes
                    .normals
                    .set(triangle, [Vec3::new(random.f32(), 1.0, 0.0).normalize(); 3]),
                3 => {
                    attributes.materials.set(triangle, random.u32(..2));
                    attributes
                        .uvs
                        .set(triangle, [Vec2::new(random.f32(), random.f32()); 3]);
                }
                _ => {}
            }
        }
        scene.add_object(Geometry::new(format!("Part {number}"), mesh, attributes));
        let scale = DVec3::new(if random.bool() { -1.0 } else { 1.0 }, 1.0, 1.5);
        scene.instances[number].transform = DAffine3::from_scale_rotation_translation(
            scale,
            DQuat::from_rotation_z(f64::from(random.u8(..2))),
            DVec3::new(200.0, 0.0, 7.0) * number as f64,
        );
        if random.u8(..4) == 0 {
            scene.instances[number].transform.matrix3.z_axis.x = 0.5;
        }
    }
    // The parts of one object, in place of an object each.
    if random.bool() {
        scene.objects = vec![Object::default()];
        scene
            .instances
            .iter_mut()
            .for_each(|instance| instance.object = 0);
    }
    scene
}

/// Each placed triangle that is not collapsed: its corners, with their colours.
fn placed_triangles(model: &Model) -> Vec<[(DVec3, [u8; 4]); 3]> {
    let mut all = Vec::new();
    for (index, placement) in model.counted() {
        let shape = model.shape(index);
        for id in shape
            .mesh
            .triangles_where(|id| !is_collapsed(shape.mesh.triangles[id]))
        {
            let colors = if model.scene.texture_of(&shape.attributes, id).is_some() {
                [[255; 4]; 3]
            } else {
                model.scene.colors_of(&shape.attributes, id)
            };
            let order = if placement.is_mirrored() {
                [0, 2, 1]
            } else {
                [0, 1, 2]
            };
            all.push(order.map(|corner| {
                (
                    placement.to_world(shape.mesh.points(id)[corner]),
                    colors[corner],
                )
            }));
        }
    }
    all
}

#[test]
fn reading_back_gives_the_same_model_or_the_losses_name_the_difference() {
    for (seed, target) in (0..40).flat_map(|seed| TARGETS.map(|target| (seed, target))) {
        let model = placed(random_scene(&mut Rng::with_seed(seed)));
        let export = export(&model, target);
        let back = placed(read_output(&export.files, &Progress::default()).unwrap());
        let kept =
            |kinds: &[LossKind]| export.losses.iter().all(|loss| !kinds.contains(&loss.kind));
        let context = format!("seed {seed} as {target:?}: {:?}", export.losses);
        let (old, new) = (Totals::of(&model), Totals::of(&back));
        assert_near(new.area_mm2, old.area_mm2, 1e-5);
        let counts = |totals: &Totals| {
            let edges = [
                totals.boundary_edges,
                totals.non_manifold_edges,
                totals.misoriented_edges,
            ];
            (
                totals.triangles,
                totals.vertices - totals.orphan_vertices,
                edges,
                totals.shells,
            )
        };
        assert_eq!(
            kept(&[LossKind::Topology]),
            counts(&old) == counts(&new),
            "{context}"
        );

        // Whatever is admitted, every triangle with a surface comes back where it was, and no other does.
        let reach = old.bbox_mm.max_abs_coordinate()
            * if kept(&[LossKind::Precision]) {
                1e-12
            } else {
                1e-6
            };
        let keeps_colors = kept(&[LossKind::Colors, LossKind::Textures]);
        let is_same = |a: &(DVec3, [u8; 4]), b: &(DVec3, [u8; 4])| {
            a.0.distance(b.0) <= reach && (!keeps_colors || a.1 == b.1)
        };
        let (own, written) = (placed_triangles(&model), placed_triangles(&back));
        assert_eq!(own.len(), written.len(), "{context}");
        for triangle in &own {
            assert!(
                written
                    .iter()
                    .any(|other| triangle.iter().zip(other).all(|(a, b)| is_same(a, b))),
                "{context}"
            );
        }

        let merges_objects = export
            .losses
            .iter()
            .any(|loss| loss.message.contains("places as one"));
        assert_eq!(
            merges_objects,
            model.scene.objects.len() != back.scene.objects.len(),
            "{context}"
        );
        if !merges_objects {
            let printability = |model: &Model| {
                let Totals {
                    walls, overhangs, ..
                } = checked(model).totals;
                [
                    walls.unwrap().thin_area_mm2,
                    overhangs.unwrap().overhang_area_mm2,
                    overhangs.unwrap().bed_contact_mm2,
                ]
            };
            for (before, after) in printability(&model).into_iter().zip(printability(&back)) {
                assert!(
                    (before - after).abs() <= old.area_mm2 * 1e-4,
                    "{before} became {after}: {context}"
                );
            }
        }
        assert_eq!(
            kept(&[LossKind::Orphans]),
            new.orphan_vertices >= old.orphan_vertices,
            "{context}"
        );
        let names = |model: &Model| {
            model
                .parts()
                .into_iter()
                .map(|part| part.name)
                .collect::<Vec<_>>()
        };
        assert!(
            !kept(&[LossKind::Names]) || names(&model) == names(&back),
            "{context}"
        );
    }
}

#[test]
fn each_format_keeps_all_that_it_can_carry() {
    use LossKind::*;
    for seed in 0..40 {
        let model = placed(random_scene(&mut Rng::with_seed(seed)));
        let cannot = |target| match target {
            "OBJ" => vec![Units, Objects],
            "GLB" => vec![Topology, Precision, Orphans, Objects],
            // An object is one mesh, which is coloured throughout or not at all.
            "3MF" if model.scene.objects.len() < model.placements.len() => {
                vec![Topology, Normals, Uvs, Names, Colors, Orphans]
            }
            "3MF" => vec![Topology, Normals, Uvs, Names],
            _ => vec![Topology, Units, Objects, Names, Colors, Orphans],
        };
        for target in [Target::OBJ, Target::THREE_MF, Target::PLY, Target::GLB] {
            assert!(
                lost(&model, target)
                    .iter()
                    .all(|kind| cannot(target.name).contains(kind)),
                "seed {seed} as {target:?}: {:?}",
                export(&model, target).losses
            );
        }
    }
}

#[test]
fn losses_name_only_what_the_model_has() {
    assert!(
        TARGETS
            .iter()
            .all(|&target| lost(&opened(stl(cube())), target).is_empty())
    );
    let quads = opened(TEXT_PLY);
    assert_eq!(
        TARGETS.map(|target| lost(&quads, target) == [LossKind::Polygons]),
        [true, true, false, true, false, true]
    );
    let twice = placed(instanced(
        cube(),
        &[
            DAffine3::IDENTITY,
            DAffine3::from_translation(DVec3::X * 20.0),
        ],
    ));
    assert_eq!(
        [Target::OBJ, Target::THREE_MF, Target::GLB].map(|target| lost(&twice, target)),
        [
            vec![LossKind::Objects, LossKind::Instances],
            vec![],
            vec![LossKind::Objects]
        ]
    );
}

#[test]
fn fusing_and_rounding_are_measured_and_placed() {
    let touching = export(
        &model(joined([cube(), moved(cube(), [10.0, 10.0, 0.0])])),
        Target::STL,
    )
    .losses;
    assert_eq!(
        (
            touching[0].message.as_str(),
            touching[0].place.unwrap().centre()
        ),
        (
            "Separate bodies fuse along 1 edge.",
            DVec3::new(10.0, 10.0, 5.0)
        )
    );
    let far = model(moved(cuboid([0.0; 3], [0.2, 5.0, 5.0]), [5e6, 0.0, 0.0]));
    assert!(
        export(&far, Target::STL)
            .losses
            .iter()
            .any(|loss| loss.message
                == "Single precision moves vertices by up to 0.2 mm and collapses 8 triangles.")
    );
    assert_eq!(lost(&far, Target::PLY), []);
}

#[test]
fn a_helper_volume_never_becomes_printed_geometry() {
    for (kind, volume) in [
        ("NegativeVolume", 968.0),
        ("ParameterModifier", 1000.0),
        ("SupportBlocker", 1000.0),
        ("SupportEnforcer", 1000.0),
    ] {
        for target in TARGETS {
            let export = export(&opened(prusa_project(kind)), target);
            assert_eq!(placed(read_back(&export)).placements.len(), 1);
            assert_near(
                totals(&export.files.bytes).volume_mm3.unwrap(),
                volume,
                1e-6,
            );
            assert!(
                export
                    .losses
                    .iter()
                    .any(|loss| loss.kind == LossKind::SlicerData),
                "{kind} in {target:?}"
            );
        }
    }
}

#[test]
fn names_stay_text() {
    let name = "a <b> \"c\" & 'd'\nv 9 9 9\nendsolid\\";
    let mut scene = scene_of(cube());
    (scene.objects[0].name, scene.metadata) = (
        name.into(),
        vec![("Title".into(), format!("{name}\nend_header"))],
    );
    let model = placed(scene);
    for target in TARGETS {
        let export = export(&model, target);
        assert_cube(&export.files.bytes, false);
        let kept = opened(&export.files.bytes).parts()[0].name.clone();
        assert_eq!(kept == name, target == Target::GLB);
        assert!(target != Target::THREE_MF || kept == name.replace('\n', " "));
    }
}

#[test]
fn a_part_that_a_weld_collapses_entirely_is_not_written() {
    let model = edited(scene_of(cube()), &[weld(Weld::Within(100.0))]);
    for target in TARGETS {
        let error = Export::new(&model, target, "a".as_ref(), &Progress::default())
            .err()
            .unwrap();
        assert!(
            error.to_string().contains("collapsed"),
            "{target:?}: {error}"
        );
    }
}

#[test]
fn a_surface_or_a_support_is_written_as_a_model_and_that_is_a_loss() {
    for mesh_type in [MeshType::Surface, MeshType::SolidSupport] {
        let mut scene = scene_of(cube());
        scene.geometries[0].mesh_type = mesh_type;
        for target in [Target::GLB, Target::STL, Target::THREE_MF] {
            let export = export(&placed(scene.clone()), target);
            assert_eq!(export.read_back.geometry(0).mesh_type, MeshType::Model);
            assert!(
                export
                    .losses
                    .iter()
                    .any(|loss| loss.message.contains("Drops the mark")),
                "{target:?}"
            );
        }
    }
}

#[test]
fn a_solid_split_over_gltf_nodes_is_one_solid() {
    let whole = scene_of(cube()).geometries.remove(0);
    let mut scene = Scene::default();
    scene.add_object(whole.extract("top".into(), &[2, 3].map(TriangleId)));
    scene.add_object(whole.extract(
        "rest".into(),
        &[0, 1, 4, 5, 6, 7, 8, 9, 10, 11].map(TriangleId),
    ));
    let report = checked(&placed(read_back(&export(&placed(scene), Target::GLB))));
    assert_eq!(
        (
            report.verdict(),
            report.totals.triangles,
            report.totals.closed
        ),
        (Verdict::Pass, 12, true)
    );
}
