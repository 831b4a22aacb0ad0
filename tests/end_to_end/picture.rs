//! What the renderer draws, judged by its pixels.

use crate::shapes::*;
use image::RgbaImage;
use meshloupe::render::{Camera, Cut, Drawing, Layer, Quality, Shading, Style, View};
use meshloupe::shared::Shared;
use meshloupe::theme::DARK;
use meshloupe::viewport::{Stage, Still, scenery};
use meshloupe_core::glam::{DAffine3, DQuat, DVec3};
use meshloupe_core::scene::Instance;
use meshloupe_core::section::{Plane, Section};
use meshloupe_core::{Mesh, Model, Progress, Scene};

const SIZE: [u32; 2] = [240, 200];
const STYLE: Style = Style { shading: Shading::Smooth, file_colors: true, wireframe: false };

fn stage_of(scene: Scene, style: Style) -> Stage {
    let model = Shared::new(Model::new(scene.into(), Default::default()));
    let (drawing, camera) = (
        Drawing::new(&model, style, true, &Progress::default()).unwrap(),
        Camera::default().framing(model.bounds, 1.2),
    );
    Stage::new(Layer::new(model, Shared::new(drawing)), camera, &DARK)
}

fn placed(mesh: Mesh, transforms: &[DAffine3]) -> Scene {
    let mut scene = Scene::of_mesh(mesh);
    scene.instances =
        transforms.iter().map(|&transform| Instance { transform, ..scene.instances[0].clone() }).collect();
    scene
}

fn draw(still: &mut Still, stage: &Stage) -> RgbaImage {
    still.picture(stage, SIZE, 1.0).unwrap()
}

fn differing(a: &RgbaImage, b: &RgbaImage, slack: u8) -> usize {
    a.pixels()
        .zip(b.pixels())
        .filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > slack))
        .count()
}

fn count(picture: &RgbaImage, test: impl Fn([i32; 3]) -> bool) -> usize {
    picture.pixels().filter(|pixel| test([0, 1, 2].map(|channel| pixel[channel].into()))).count()
}

fn back_faces(picture: &RgbaImage) -> usize {
    count(picture, |[red, green, blue]| red > green + 15 && blue > green + 15)
}

#[test]
fn size_and_distance_from_the_origin_do_not_change_the_picture() {
    let mut still = Still::new().unwrap();
    let mut picture = |scale: f64, offset: f64| {
        let mesh = transformed(
            ring(2000),
            DAffine3::from_translation(DVec3::splat(offset)) * DAffine3::from_scale(DVec3::splat(scale)),
        );
        draw(&mut still, &stage_of(Scene::of_mesh(mesh), STYLE))
    };
    let usual = picture(1.0, 0.0);
    assert!(count(&usual, |[red, ..]| red > 80) > 8000);
    assert!(
        differing(&usual, &picture(1e-5, 0.0), 4) < 20 && differing(&usual, &picture(100.0, 5e9), 4) < 20
    );
}

#[test]
fn mirrored_and_uneven_transforms_are_lit_like_the_same_shape_baked() {
    let (mut still, transform) = (
        Still::new().unwrap(),
        DAffine3::from_scale_rotation_translation(
            DVec3::new(-1.0, 0.6, 2.5),
            DQuat::from_rotation_x(0.5),
            DVec3::X,
        ),
    );
    let instanced = draw(&mut still, &stage_of(placed(ring(20_000), &[transform]), STYLE));
    let baked =
        draw(&mut still, &stage_of(Scene::of_mesh(inverted(transformed(ring(20_000), transform))), STYLE));
    assert_eq!((back_faces(&instanced), differing(&instanced, &baked, 10) / 50), (0, 0));
}

#[test]
fn culling_saves_work_and_never_changes_the_picture() {
    let mut still = Still::new().unwrap();
    let uneven = DAffine3::from_scale_rotation_translation(
        DVec3::new(-1.0, 0.5, 1.5),
        DQuat::from_rotation_y(0.4),
        DVec3::X * 150.0,
    );
    let whole = stage_of(placed(ring(120_000), &[DAffine3::IDENTITY, uneven]), Style::BARE);
    let (camera, cut) =
        (whole.frame.camera, Cut { plane: Plane { axis: 2, position_mm: 20.0 }, keeps_high_side: false });
    let inside = Camera { target: DVec3::new(45.0, 10.0, 20.0), distance: 8.0, ..camera };
    let views = [
        (camera, None),
        (Camera { orthographic: true, ..camera.seen_from(View::Top) }, None),
        (camera.zoomed(0.2, DVec3::new(45.0, 0.0, 38.0)), None),
        (inside, None),
        (camera.zoomed(0.4, DVec3::ZERO), Some(cut)),
    ];
    for (index, (camera, cut)) in views.into_iter().enumerate() {
        let [(all, everything), (culled, fewer)] = [false, true].map(|culled| {
            let mut stage = whole.clone();
            (stage.frame.camera, stage.frame.cut, stage.frame.solid.is_airtight) = (camera, cut, true);
            stage.frame.quality = Quality { culled, antialiased: false, triangle_budget: None };
            (draw(&mut still, &stage), still.pace.last().submitted)
        });
        assert_eq!(differing(&all, &culled, 0), 0, "view {index}");
        assert!(fewer < everything * 9 / 10, "view {index} drew {fewer} of {everything}");
        assert_eq!(back_faces(&culled) > 500, index >= 3, "view {index}");
    }
}

#[test]
fn back_faces_show_through_a_hole_and_on_a_flipped_face() {
    let mut still = Still::new().unwrap();
    let mut flipped = cube();
    flipped.triangles[2].swap(0, 1);
    let seen = [cube(), without(cube(), 2), flipped]
        .map(|mesh| back_faces(&draw(&mut still, &stage_of(Scene::of_mesh(mesh), STYLE))) > 500);
    assert_eq!(seen, [false, true, true]);
}

#[test]
fn a_moving_camera_gets_a_rough_mesh_of_the_same_outline() {
    let (mut still, mut stage) = (Still::new().unwrap(), stage_of(Scene::of_mesh(ring(200_000)), STYLE));
    let covered = |picture: &RgbaImage| count(picture, |[red, ..]| red > 40) as f64;
    let full = covered(&draw(&mut still, &stage));
    stage.frame.quality.triangle_budget = Some(30_000);
    assert!((covered(&draw(&mut still, &stage)) / full - 1.0).abs() < 0.03);
    assert!((5_000..=30_000).contains(&still.pace.last().triangles));
}

#[test]
fn instances_share_buffers_and_a_reload_frees_the_old_ones() {
    let mut still = Still::new().unwrap();
    let mut uploaded = |instances: usize| {
        let transforms: Vec<_> =
            (0..instances).map(|index| DAffine3::from_translation(DVec3::X * 140.0 * index as f64)).collect();
        draw(&mut still, &stage_of(placed(ring(2000), &transforms), STYLE));
        (still.pace.last().uploaded_bytes, still.pace.last().submitted / ring(2000).triangles.len())
    };
    let (bytes, _) = uploaded(1);
    assert_eq!([uploaded(30), uploaded(20)], [(bytes, 30), (bytes, 20)]);
}

#[test]
fn every_mode_draws_something_of_its_own() {
    let mut still = Still::new().unwrap();
    let plain = stage_of(Scene::of_mesh(ring(600)), STYLE);
    let mut pictures = vec![draw(&mut still, &plain)];
    let changes: [&dyn Fn(&mut Stage); 7] = [
        &|stage| *stage = stage_of(Scene::of_mesh(ring(600)), Style { shading: Shading::Flat, ..STYLE }),
        &|stage| *stage = stage_of(Scene::of_mesh(ring(600)), Style { wireframe: true, ..STYLE }),
        &|stage| stage.frame.solid.selected = Some(0),
        &|stage| stage.frame.overhang_degrees = Some(10.0),
        &|stage| {
            stage.frame.overlays.push(scenery::normals(
                &stage.frame.solid.model,
                &Default::default(),
                DARK.accent,
            ))
        },
        &|stage| {
            stage.frame.ghost =
                Some(stage_of(Scene::of_mesh(moved(ring(600), [0.0, 0.0, 9.0])), Style::BARE).frame.solid)
        },
        &|stage| {
            let (model, plane) = (&stage.frame.solid.model, Plane { axis: 1, position_mm: 0.0 });
            stage.frame.overlays.push(scenery::caps(
                &Section::new(model, plane, |_, _| true, &Progress::default()).unwrap(),
                model.bounds,
            ));
            stage.frame.cut = Some(Cut { plane, keeps_high_side: true });
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut stage = plain.clone();
        change(&mut stage);
        let picture = draw(&mut still, &stage);
        assert!(pictures.iter().all(|other| differing(other, &picture, 8) > 200), "mode {index}");
        pictures.push(picture);
    }
    assert!(back_faces(&pictures[7]) < 20, "the caps close the cut");
}

#[test]
fn a_texture_shows_the_right_way_up_and_only_when_asked() {
    let folder = crate::Folder::new();
    image::RgbImage::from_fn(8, 8, |_, row| image::Rgb(if row < 4 { [255, 0, 0] } else { [0, 255, 0] }))
        .save(folder.path("a.png"))
        .unwrap();
    folder.write("a.mtl", "newmtl a\nmap_Kd a.png\n");
    let file = folder.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n");
    let (mut still, scene) =
        (Still::new().unwrap(), meshloupe_core::read_file(&file, &Progress::default()).unwrap());
    let [textured, plain] = [true, false]
        .map(|file_colors| draw(&mut still, &stage_of(scene.clone(), Style { file_colors, ..STYLE })));
    let reds_and_greens = |picture: &RgbaImage| {
        [65, 135].map(|row| [0, 1].map(|channel| picture.get_pixel(120, row)[channel] > 100))
    };
    assert_eq!(
        (reds_and_greens(&textured), reds_and_greens(&plain)),
        ([[true, false], [false, true]], [[true; 2]; 2])
    );
}
