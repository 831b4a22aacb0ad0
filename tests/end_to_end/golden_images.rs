//! The window and `render` look as they did when someone last judged them by eye.
//!
//! The images are in `tests/golden`. A failure leaves a `.new.png` and a `.diff.png` beside them. After a change that
//! is meant, run the tests with `UPDATE_SNAPSHOTS=1`, and look at each new image before you commit it.

use crate::Folder;
use crate::driver::Driver;
use crate::shapes::*;
use egui::{Color32, Key};
use egui_kittest::{Harness, SnapshotOptions, image_snapshot_options};
use image::{Rgba, RgbaImage};

/// A pixel has changed if its squared YIQ distance is above this, which is 16 levels of grey. Mesa's Vulkan and OpenGL
/// drivers differ by up to 11 in the ambient occlusion.
const MAX_COLOR_DISTANCE: f32 = 130.0;
/// This fraction of the pixels may change, since drivers round the edges of lines differently. A pin is larger than
/// that in every image.
const MAX_CHANGED_FRACTION: f64 = 0.0001;

#[track_caller]
fn assert_looks_like(name: &str, image: &RgbaImage) {
    let pixels = f64::from(image.width() * image.height());
    let options = SnapshotOptions::new()
        .output_path(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden"))
        .threshold(MAX_COLOR_DISTANCE)
        .max_failed_pixels((pixels * MAX_CHANGED_FRACTION) as usize);
    image_snapshot_options(image, name, &options);
}

#[test]
fn render_of_a_hole_a_section_and_a_layer() {
    let folder = Folder::with_parts();
    folder.write("table.stl", stl(table(12.0)));
    for (name, arguments) in [
        ("render-hole", "holed.stl"),
        (
            "render-thickness",
            "thin.stl --shade thickness --section y=5 --light",
        ),
        ("render-layer", "table.stl --layer 10.1"),
    ] {
        let run = folder.run(&format!("render {arguments} --size 480x360 -o {name}.png"));
        assert_eq!(run.status, 0, "{}", run.err);
        let image = image::open(folder.path(&format!("{name}.png"))).unwrap();
        assert_looks_like(name, &image.into_rgba8());
    }
}

#[test]
fn window_with_findings_and_with_layers() {
    let builder = Harness::builder().wgpu().with_render_cursor(false);
    let mut driver = Driver::built(builder, None, None);
    driver.click("Motor bracket").wait_for("checks passed");
    assert_looks_like("window-findings", &picture_at_rest(&mut driver));
    driver.press(Key::Y);
    assert_looks_like("window-layers", &picture_at_rest(&mut driver));
}

/// The view is refined only after it has been drawn and has rested, so the first image is thrown away.
fn picture_at_rest(driver: &mut Driver) -> RgbaImage {
    driver.0.render().unwrap();
    let mut image = driver.settle().0.render().unwrap();
    // The panels show the window's clear colour, where the harness leaves the image transparent.
    let background = driver.0.ctx.global_style().visuals.panel_fill;
    for Rgba(pixel) in image.pixels_mut() {
        let [red, green, blue, alpha] = *pixel;
        *pixel = background
            .blend(Color32::from_rgba_premultiplied(red, green, blue, alpha))
            .to_array();
    }
    image
}
