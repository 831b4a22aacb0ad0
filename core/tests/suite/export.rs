use crate::support::documents::{TEXT_PLY, png, prusa_project};
use crate::support::*;
use fastrand::Rng;
use meshloupe_core::attributes::Attributes;
use meshloupe_core::export::{Export, LossKind};
use meshloupe_core::glam::{Vec2, Vec3};
use meshloupe_core::scene::{Body, Material};
use meshloupe_core::{Error, Texture, Unit};
use std::fs;

fn export(model: &Model, target: Target) -> Export {
    Export::new(model, target, "my part.x".as_ref(), &Progress::default()).unwrap()
}

fn lost(model: &Model, target: Target) -> Vec<LossKind> {
    let mut kinds: Vec<_> = export(model, target).losses.iter().map(|loss| loss.kind).collect();
    kinds.dedup();
    kinds
}

/// Meshes, instances and every kind of attribute, each there or not.
pub fn random_scene(random: &mut Rng) -> Scene {
    let mut scene = Scene {
        format: meshloupe_core::Format::ThreeMf,
        unit: random.bool().then_some(Unit::Inch),
        ..Scene::default()
    };
    scene.textures = vec![Texture::new(png([1, 2, 3])).unwrap()];
    scene.materials = vec![
        Material { name: "Red".into(), color: [200, 10, 10, 255], texture: None },
        Material { name: "Wood".into(), color: [255; 4], texture: Some(0) },
    ];
    for number in 0..random.usize(1..4) {
        let mesh = if random.bool() { crate::properties::damaged(random, 60) } else { cube() };
        let (mut attributes, style) = (Attributes::default(), random.u8(..6));
        for triangle in 0..mesh.triangles.len() {
            match style {
                0 => attributes.colors.set(triangle, [[random.u8(..), 0, 99, 255]; 3]),
                1 => attributes
                    .colors
                    .set(triangle, mesh.triangles[triangle].map(|vertex| [vertex as u8, 7, 7, 255])),
                2 => attributes.normals.set(triangle, [Vec3::new(random.f32(), 1.0, 0.0).normalize(); 3]),
                3 => {
                    attributes.materials.set(triangle, random.u32(..2));
                    attributes.uvs.set(triangle, [Vec2::new(random.f32(), random.f32()); 3]);
                }
                _ => {}
            }
        }
        scene.add_object(Body::new(format!("Part {number}"), mesh, attributes));
        let scale = DVec3::new(if random.bool() { -1.0 } else { 1.0 }, 1.0, 1.5);
        scene.instances[number].transform = DAffine3::from_scale_rotation_translation(
            scale,
            DQuat::from_rotation_z(f64::from(random.u8(..2))),
            DVec3::X * 200.0 * number as f64,
        );
    }
    scene
}

/// Each placed triangle's corners, with their colours.
fn placed_triangles(model: &Model) -> Vec<[(DVec3, [u8; 4]); 3]> {
    let mut all = Vec::new();
    for (index, placement) in model.counted() {
        let shape = model.shape(index);
        for id in shape.mesh.triangle_ids() {
            let colors = if model.scene.texture_of(&shape.attributes, id).is_some() {
                [[255; 4]; 3]
            } else {
                model.scene.colors_of(&shape.attributes, id)
            };
            let order = if placement.is_mirrored() { [0, 2, 1] } else { [0, 1, 2] };
            all.push(order.map(|corner| (placement.place(shape.mesh.points(id)[corner]), colors[corner])));
        }
    }
    all
}

#[test]
fn reading_back_gives_the_same_model_or_the_losses_name_the_difference() {
    for (seed, target) in (0..40).flat_map(|seed| Target::ALL.map(|target| (seed, target))) {
        let model = placed(random_scene(&mut Rng::with_seed(seed)));
        let export = export(&model, target);
        let back = placed(export.output.read_back().unwrap());
        let kept = |kinds: &[LossKind]| export.losses.iter().all(|loss| !kinds.contains(&loss.kind));
        let context = format!("seed {seed} as {target:?}: {:?}", export.losses);
        let (old, new) = (Totals::of(&model), Totals::of(&back));
        assert_near(new.area_mm2, old.area_mm2, 1e-5);
        if kept(&[LossKind::Topology]) {
            let counts = |totals: &Totals| {
                (
                    totals.triangles,
                    totals.vertices - totals.orphan_vertices,
                    totals.boundary_edges,
                    totals.non_manifold_edges,
                    totals.misoriented_edges,
                    totals.shells,
                )
            };
            assert_eq!(counts(&old), counts(&new), "{context}");
            let (reach, written) = (
                old.bbox_mm.reach() * if kept(&[LossKind::Precision]) { 1e-12 } else { 1e-6 },
                placed_triangles(&back),
            );
            let is_same = |a: &(DVec3, [u8; 4]), b: &(DVec3, [u8; 4])| {
                a.0.distance(b.0) <= reach && (!kept(&[LossKind::Colors, LossKind::Textures]) || a.1 == b.1)
            };
            assert!(
                placed_triangles(&model)
                    .iter()
                    .all(|own| written.iter().any(|other| own.iter().zip(other).all(|(a, b)| is_same(a, b)))),
                "{context}"
            );
        }
        assert_eq!(kept(&[LossKind::Orphans]), new.orphan_vertices >= old.orphan_vertices, "{context}");
        let names = |model: &Model| model.parts().into_iter().map(|part| part.name).collect::<Vec<_>>();
        assert!(!kept(&[LossKind::Names]) || names(&model) == names(&back), "{context}");
    }
}

#[test]
fn each_format_keeps_all_that_it_can_carry() {
    use LossKind::*;
    for seed in 0..40 {
        let model = placed(random_scene(&mut Rng::with_seed(seed)));
        let cannot = |target| match target {
            Target::Obj => vec![Units],
            Target::Glb => vec![Topology, Precision, Orphans],
            Target::ThreeMf => vec![Topology, Normals, Uvs, Names],
            _ => vec![Topology, Units, Objects, Names, Colors, Orphans],
        };
        for target in [Target::Obj, Target::ThreeMf, Target::Ply, Target::Glb] {
            assert!(
                lost(&model, target).iter().all(|kind| cannot(target).contains(kind)),
                "seed {seed} as {target:?}: {:?}",
                export(&model, target).losses
            );
        }
    }
}

#[test]
fn losses_name_only_what_the_model_has() {
    assert!(Target::ALL.iter().all(|&target| lost(&opened(stl(cube())), target).is_empty()));
    let quads = opened(TEXT_PLY);
    assert_eq!(
        Target::ALL.map(|target| lost(&quads, target) == [LossKind::Polygons]),
        [true, true, false, true, false, true]
    );
    let twice = placed(instanced(cube(), &[DAffine3::IDENTITY, DAffine3::from_translation(DVec3::X * 20.0)]));
    assert_eq!(
        [Target::Obj, Target::ThreeMf, Target::Glb].map(|target| lost(&twice, target)),
        [vec![LossKind::Instances], vec![], vec![]]
    );
}

#[test]
fn fusing_and_rounding_are_measured_and_placed() {
    let touching = export(&model(joined([cube(), moved(cube(), [10.0, 10.0, 0.0])])), Target::Stl).losses;
    assert_eq!(
        (touching[0].message.as_str(), touching[0].place.unwrap().centre()),
        ("Separate bodies fuse along 1 edge.", DVec3::new(10.0, 10.0, 5.0))
    );
    let far = model(moved(cuboid([0.0; 3], [0.2, 5.0, 5.0]), [5e6, 0.0, 0.0]));
    assert!(
        export(&far, Target::Stl).losses.iter().any(|loss| loss.message
            == "Single precision moves vertices by up to 0.2 mm and collapses 8 triangles.")
    );
    assert_eq!(lost(&far, Target::Ply), []);
}

#[test]
fn a_helper_volume_never_becomes_printed_geometry() {
    for target in Target::ALL {
        let export = export(&opened(prusa_project("NegativeVolume")), target);
        assert_eq!(placed(export.output.read_back().unwrap()).placements.len(), 1);
        assert_near(totals(&export.output.bytes).volume_mm3.unwrap(), 1000.0, 1e-6);
        assert!(
            export
                .losses
                .iter()
                .any(|loss| loss.kind == LossKind::SlicerData && loss.message.contains("the cut is lost"))
        );
    }
}

#[test]
fn names_stay_text() {
    let name = "a <b> \"c\" & 'd'\nv 9 9 9\nendsolid\\";
    let mut scene = Scene::of_mesh(cube());
    (scene.objects[0].name, scene.metadata) =
        (name.into(), vec![("Title".into(), format!("{name}\nend_header"))]);
    let model = placed(scene);
    for target in Target::ALL {
        let export = export(&model, target);
        assert_cube(&export.output.bytes, false);
        let kept = opened(&export.output.bytes).parts()[0].name.clone();
        assert_eq!(kept == name, target == Target::Glb);
        assert!(target != Target::ThreeMf || kept == name.replace('\n', " "));
    }
}

#[test]
fn nothing_is_replaced_unasked_and_a_source_never() {
    let folder = tempfile::tempdir().unwrap();
    let (path, library) = (folder.path().join("my part.obj"), folder.path().join("my_part.mtl"));
    let scene = (0..)
        .map(|seed| random_scene(&mut Rng::with_seed(seed)))
        .find(|scene| !scene.bodies[0].attributes.uvs.is_empty())
        .unwrap();
    let output = export(&placed(scene), Target::Obj).output;
    fs::write(&library, "mine").unwrap();
    assert!(
        matches!(output.save(&path, &[], false), Err(Error::Exists(files)) if files == [library.clone()])
    );
    assert!(output.save(&path, std::slice::from_ref(&library), true).is_err());
    assert_eq!(
        (fs::read_to_string(&library).unwrap().as_str(), fs::read_dir(folder.path()).unwrap().count()),
        ("mine", 1)
    );
    output.save(&path, &[], true).unwrap();
    assert!(
        matches!(output.save(&path, &[], false), Err(Error::Exists(files)) if files.contains(&library) && files[0] == path)
    );
    assert_eq!(
        (
            read_file(&path, &Progress::default()).unwrap().textures.len(),
            fs::read_dir(folder.path()).unwrap().count()
        ),
        (1, 3)
    );
}

#[test]
fn a_part_that_a_weld_collapses_entirely_is_not_written() {
    let options = Options { weld: Weld::Within(100.0), ..Options::default() };
    let model = Model::new(Scene::of_mesh(cube()).into(), options);
    for target in Target::ALL {
        let error = Export::new(&model, target, "a".as_ref(), &Progress::default()).err().unwrap();
        assert!(error.to_string().contains("collapsed"), "{target:?}: {error}");
    }
}

#[test]
fn a_surface_that_becomes_a_solid_is_a_loss() {
    let mut scene = Scene::of_mesh(cube());
    scene.bodies[0].purpose = meshloupe_core::scene::Purpose::Surface;
    let is_reported = |target| {
        export(&placed(scene.clone()), target).losses.iter().any(|loss| loss.message.contains("surface"))
    };
    assert_eq!([Target::Glb, Target::Stl, Target::ThreeMf].map(is_reported), [true, true, false]);
}
