//! What the renderer draws, judged by its pixels.

use crate::shapes::*;
use image::RgbaImage;
use meshloupe::gpu::{Camera, Cut, ModelPass, Quality, RenderMeshes, Shading, Style, ViewAngle};
use meshloupe::support::ByIdentity;
use meshloupe::theme::DARK;
use meshloupe::view::{OffscreenRenderer, ViewContents, overlays};
use meshloupe_core::glam::{DAffine3, DQuat, DVec3};
use meshloupe_core::mesh::TriangleId;
use meshloupe_core::slice::{Plane, Section};

use meshloupe_core::{Model, Progress, Scene};

const SIZE: [u32; 2] = [240, 200];
const STYLE: Style = Style {
    shading: Shading::Smooth,
    file_colors: true,
    body_colors: true,
    wireframe: false,
};

fn contents_of(scene: Scene, style: Style) -> ViewContents {
    let model = ByIdentity::new(Model::new(scene.into(), Default::default()));
    let (meshes, camera) = (
        RenderMeshes::new(&model, style, true, &Progress::default()).unwrap(),
        Camera::default().framing(model.bounds(), 1.2),
    );
    ViewContents::new(
        ModelPass::new(model, ByIdentity::new(meshes)),
        camera,
        &DARK,
    )
}

fn draw(offscreen: &mut OffscreenRenderer, contents: &ViewContents) -> RgbaImage {
    offscreen.picture(contents, SIZE, 1.0).unwrap()
}

fn differing(a: &RgbaImage, b: &RgbaImage, slack: u8) -> usize {
    a.pixels()
        .zip(b.pixels())
        .filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > slack))
        .count()
}

fn count(picture: &RgbaImage, test: impl Fn([i32; 3]) -> bool) -> usize {
    picture
        .pixels()
        .filter(|pixel| test([0, 1, 2].map(|channel| pixel[channel].into())))
        .count()
}

fn back_faces(picture: &RgbaImage) -> usize {
    count(picture, |[red, green, blue]| {
        red > green + 15 && blue > green + 15
    })
}

#[test]
fn size_and_distance_from_the_origin_do_not_change_the_picture() {
    let mut offscreen = OffscreenRenderer::new().unwrap();
    let mut picture = |scale: f64, offset: f64| {
        let mesh = transformed(
            ring(2000),
            DAffine3::from_translation(DVec3::splat(offset))
                * DAffine3::from_scale(DVec3::splat(scale)),
        );
        draw(&mut offscreen, &contents_of(scene_of(mesh), STYLE))
    };
    let usual = picture(1.0, 0.0);
    assert!(count(&usual, |[red, ..]| red > 80) > 8000);
    assert!(
        differing(&usual, &picture(1e-5, 0.0), 4) < 20
            && differing(&usual, &picture(100.0, 5e9), 4) < 20
    );
}

#[test]
fn mirrored_and_uneven_transforms_are_lit_like_the_same_shape_baked() {
    let (mut offscreen, transform) = (
        OffscreenRenderer::new().unwrap(),
        DAffine3::from_scale_rotation_translation(
            DVec3::new(-1.0, 0.6, 2.5),
            DQuat::from_rotation_x(0.5),
            DVec3::X,
        ),
    );
    let instanced = draw(
        &mut offscreen,
        &contents_of(instanced(ring(20_000), &[transform]), STYLE),
    );
    let baked = draw(
        &mut offscreen,
        &contents_of(
            scene_of(inverted(transformed(ring(20_000), transform))),
            STYLE,
        ),
    );
    assert_eq!(
        (
            back_faces(&instanced),
            differing(&instanced, &baked, 10) / 50
        ),
        (0, 0)
    );
}

#[test]
fn culling_saves_work_and_never_changes_the_picture() {
    let mut offscreen = OffscreenRenderer::new().unwrap();
    let uneven = DAffine3::from_scale_rotation_translation(
        DVec3::new(-1.0, 0.5, 1.5),
        DQuat::from_rotation_y(0.4),
        DVec3::X * 150.0,
    );
    let whole = contents_of(
        instanced(ring(120_000), &[DAffine3::IDENTITY, uneven]),
        Style::BARE,
    );
    let (camera, cut) = (
        whole.frame.camera,
        Cut {
            plane: Plane {
                axis: 2,
                position_mm: 20.0,
            },
            keeps_high_side: false,
        },
    );
    let inside = Camera {
        target: DVec3::new(45.0, 10.0, 20.0),
        distance: 8.0,
        ..camera
    };
    let views = [
        (camera, None),
        (
            Camera {
                orthographic: true,
                ..camera.seen_from(ViewAngle::Top)
            },
            None,
        ),
        (camera.zoomed(0.2, DVec3::new(45.0, 0.0, 38.0)), None),
        (inside, None),
        (camera.zoomed(0.4, DVec3::ZERO), Some(cut)),
    ];
    for (index, (camera, cut)) in views.into_iter().enumerate() {
        let [(all, everything), (culled, fewer)] = [false, true].map(|is_culled| {
            let mut contents = whole.clone();
            (
                contents.frame.camera,
                contents.frame.cut,
                contents.frame.solid.is_airtight,
            ) = (camera, cut, true);
            contents.frame.quality = Quality {
                is_culled,
                is_refined: false,
                triangle_budget: None,
            };
            (
                draw(&mut offscreen, &contents),
                offscreen.timing.last().submitted,
            )
        });
        assert_eq!(differing(&all, &culled, 0), 0, "view {index}");
        assert!(
            fewer < everything * 9 / 10,
            "view {index} drew {fewer} of {everything}"
        );
        assert_eq!(back_faces(&culled) > 500, index >= 3, "view {index}");
    }
}

#[test]
fn back_faces_show_through_a_hole_and_on_a_flipped_face() {
    let mut offscreen = OffscreenRenderer::new().unwrap();
    let mut flipped = cube();
    flipped.triangles[2].swap(0, 1);
    let seen = [cube(), without(cube(), 2), flipped]
        .map(|mesh| back_faces(&draw(&mut offscreen, &contents_of(scene_of(mesh), STYLE))) > 500);
    assert_eq!(seen, [false, true, true]);
}

#[test]
fn a_moving_camera_gets_a_rough_mesh_of_the_same_outline() {
    let (mut offscreen, mut contents) = (
        OffscreenRenderer::new().unwrap(),
        contents_of(scene_of(ring(200_000)), STYLE),
    );
    let covered = |picture: &RgbaImage| count(picture, |[red, ..]| red > 60) as f64;
    let full = covered(&draw(&mut offscreen, &contents));
    contents.frame.quality.triangle_budget = Some(30_000);
    assert!((covered(&draw(&mut offscreen, &contents)) / full - 1.0).abs() < 0.03);
    assert!((5_000..=30_000).contains(&offscreen.timing.last().triangles));
}

#[test]
fn instances_share_buffers_and_a_reload_frees_the_old_ones() {
    let mut offscreen = OffscreenRenderer::new().unwrap();
    let mut uploaded = |instances: usize| {
        let transforms: Vec<_> = (0..instances)
            .map(|index| DAffine3::from_translation(DVec3::X * 140.0 * index as f64))
            .collect();
        draw(
            &mut offscreen,
            &contents_of(instanced(ring(2000), &transforms), STYLE),
        );
        (
            offscreen.timing.last().uploaded_bytes,
            offscreen.timing.last().submitted / ring(2000).triangles.len(),
        )
    };
    let (bytes, _) = uploaded(1);
    assert_eq!([uploaded(30), uploaded(20)], [(bytes, 30), (bytes, 20)]);
}

#[test]
fn every_mode_draws_something_of_its_own() {
    let mut offscreen = OffscreenRenderer::new().unwrap();
    let plain = contents_of(scene_of(ring(600)), STYLE);
    let mut pictures = vec![draw(&mut offscreen, &plain)];
    let changes: [&dyn Fn(&mut ViewContents); 7] = [
        &|contents| {
            *contents = contents_of(
                scene_of(ring(600)),
                Style {
                    shading: Shading::Flat,
                    ..STYLE
                },
            )
        },
        &|contents| {
            *contents = contents_of(
                scene_of(ring(600)),
                Style {
                    wireframe: true,
                    ..STYLE
                },
            )
        },
        &|contents| contents.frame.solid.selected = Some(0),
        &|contents| contents.frame.overhang_descent = Some(0.2),
        &|contents| {
            contents.frame.overlays.push(overlays::normals(
                &contents.frame.solid.model,
                &Default::default(),
                DARK.accent,
            ))
        },
        &|contents| {
            contents.frame.ghost = Some(
                contents_of(scene_of(moved(ring(600), [0.0, 0.0, 9.0])), Style::BARE)
                    .frame
                    .solid,
            )
        },
        &|contents| {
            let (model, plane) = (
                &contents.frame.solid.model,
                Plane {
                    axis: 1,
                    position_mm: 0.0,
                },
            );
            contents.frame.overlays.push(overlays::caps(
                &Section::new(model, plane, |_, _| true, &Progress::default()).unwrap(),
                model.bounds(),
            ));
            contents.frame.cut = Some(Cut {
                plane,
                keeps_high_side: true,
            });
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut contents = plain.clone();
        change(&mut contents);
        let picture = draw(&mut offscreen, &contents);
        assert!(
            pictures
                .iter()
                .all(|other| differing(other, &picture, 8) > 200),
            "mode {index}"
        );
        pictures.push(picture);
    }
    assert!(back_faces(&pictures[7]) < 20, "the caps close the cut");
}

#[test]
fn a_texture_shows_the_right_way_up_and_only_when_asked() {
    let folder = crate::Folder::new();
    image::RgbImage::from_fn(8, 8, |_, row| {
        image::Rgb(if row < 4 { [255, 0, 0] } else { [0, 255, 0] })
    })
    .save(folder.path("a.png"))
    .unwrap();
    folder.write("a.mtl", "newmtl a\nmap_Kd a.png\n");
    let file = folder.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3 4/4\n");
    let (mut offscreen, scene) = (
        OffscreenRenderer::new().unwrap(),
        meshloupe_core::read_file(&file, &Progress::default()).unwrap(),
    );
    let [textured, plain] = [true, false].map(|file_colors| {
        draw(
            &mut offscreen,
            &contents_of(
                scene.clone(),
                Style {
                    file_colors,
                    ..STYLE
                },
            ),
        )
    });
    let reds_and_greens = |picture: &RgbaImage| {
        [65, 135].map(|row| [0, 1].map(|channel| picture.get_pixel(120, row)[channel] > 100))
    };
    assert_eq!(
        (reds_and_greens(&textured), reds_and_greens(&plain)),
        ([[true, false], [false, true]], [[true; 2]; 2])
    );
}

#[test]
fn a_pocket_shows_from_straight_above_once_the_picture_is_refined() {
    let (mut offscreen, mut contents) = (
        OffscreenRenderer::new().unwrap(),
        contents_of(scene_of(pocketed_plate(30.0, 3.0)), STYLE),
    );
    contents.frame.camera = Camera {
        orthographic: true,
        ..contents.frame.camera.seen_from(ViewAngle::Top)
    };
    let [plain, refined] = [false, true].map(|is_refined| {
        contents.frame.quality.is_refined = is_refined;
        // Well within the plate's outline.
        let middle =
            image::imageops::crop_imm(&draw(&mut offscreen, &contents), 75, 55, 90, 90).to_image();
        let brightness = |pixel: &image::Rgba<u8>| pixel[0];
        middle.pixels().map(brightness).max().unwrap()
            - middle.pixels().map(brightness).min().unwrap()
    });
    assert!(plain < 50 && refined > 120, "{plain}, {refined}");
}

#[test]
fn a_large_picture_has_no_seams_between_its_tiles() {
    let (mut offscreen, mut contents) = (
        OffscreenRenderer::new().unwrap(),
        contents_of(scene_of(ring(2000)), STYLE),
    );
    // The first seam is at column 1,792, and the camera puts the ring's side across it.
    contents.frame.camera = contents.frame.camera.panned(glam::DVec2::new(3.3, 0.0));
    let [whole, tiled] =
        [2048, 2248].map(|width| offscreen.picture(&contents, [width, 200], 1.0).unwrap());
    let around_the_seam = |picture: &RgbaImage, left| {
        image::imageops::crop_imm(picture, left, 0, 200, 200).to_image()
    };
    let (whole, tiled) = (around_the_seam(&whole, 1592), around_the_seam(&tiled, 1692));
    assert!(count(&tiled, |[red, ..]| red > 80) > 5000);
    assert!(
        differing(&whole, &tiled, 20) < 40,
        "{}",
        differing(&whole, &tiled, 20)
    );
}

#[test]
fn bodies_get_colours_of_their_own_and_a_cavity_goes_with_its_body() {
    let hollow = joined([
        moved(cube(), [30.0, 0.0, 0.0]),
        inverted(cuboid([33.0, 3.0, 3.0], [37.0, 7.0, 7.0])),
    ]);
    let solid = contents_of(
        scene_of(joined([cuboid([0.0; 3], [20.0; 3]), hollow])),
        STYLE,
    )
    .frame
    .solid;
    let [large, small, cavity] = [0, 12, 24]
        .map(TriangleId)
        .map(|triangle| solid.meshes.bodies.of_triangle(&solid.model, 0, triangle));
    assert!(large.is_none() && small.is_some() && cavity == small);
}
