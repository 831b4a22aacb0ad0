//! `meshloupe render`.

use super::*;

#[test]
fn render_needs_no_display_and_shows_the_defect() {
    let folder = Folder::with_parts();
    let hole_pixels = |name: &str| {
        assert_eq!(
            folder
                .run(&format!(
                    "render {name} -o out.png --size 400x300 --view top"
                ))
                .status,
            0
        );
        let picture = image::open(folder.path("out.png")).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (400, 300));
        picture
            .pixels()
            .filter(|pixel| pixel.0 == [255, 90, 31])
            .count()
    };
    assert!(hole_pixels("holed.stl") > 300 && hole_pixels("sound.stl") == 0);
}

#[test]
fn a_picture_never_replaces_the_models_own_texture() {
    let folder = Folder::new();
    image::RgbImage::new(2, 2)
        .save(folder.path("scan.png"))
        .unwrap();
    folder.write("scan.mtl", "newmtl a\nmap_Kd scan.png\n");
    folder.write(
        "scan.obj",
        "mtllib scan.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n",
    );
    let run = folder.run("render scan.obj -o scan.png");
    assert!(
        run.status == 2 && run.err.contains("is a source of this model"),
        "{}",
        run.err
    );
    assert_eq!(image::open(folder.path("scan.png")).unwrap().width(), 2);
}

#[test]
fn render_cuts_and_shades() {
    let folder = Folder::new();
    folder.write("thin.stl", stl(cuboid([0.0; 3], [30.0, 30.0, 0.5])));
    let pixels = |flags: &str, is_wanted: fn([u8; 3]) -> bool| {
        assert_eq!(
            folder
                .run(&format!(
                    "render thin.stl -o out.png --size 400x300 --view top {flags}"
                ))
                .status,
            0
        );
        image::open(folder.path("out.png"))
            .unwrap()
            .into_rgb8()
            .pixels()
            .filter(|pixel| is_wanted(pixel.0))
            .count()
    };
    let is_blue = |[red, _, blue]: [u8; 3]| blue > red.saturating_add(60);
    let is_red = |[red, green, _]: [u8; 3]| red > 120 && green < red / 2;
    assert!(pixels("--section z=0.25", is_blue) > 10_000 && pixels("", is_blue) < 1000);
    assert!(
        pixels("--shade thickness", is_red) > 10_000 && pixels("--shade overhang", is_red) < 1000
    );
}

#[test]
fn render_draws_a_layer_and_refuses_one_above_the_part() {
    let folder = Folder::new();
    folder.write("table.stl", stl(table(12.0)));
    let is_bridged = |height: &str| {
        assert_eq!(
            folder
                .run(&format!(
                    "render table.stl -o layer.png --size 400x400 --layer {height}"
                ))
                .status,
            0
        );
        let picture = image::open(folder.path("layer.png")).unwrap().into_rgb8();
        picture
            .pixels()
            .filter(|&&image::Rgb([red, green, blue])| {
                green > 150 && green / 2 > red && green > blue
            })
            .count()
            > 2000
    };
    assert_eq!([is_bridged("10"), is_bridged("10.2")], [false, true]);
    assert!(
        folder
            .run("render table.stl -o layer.png --layer 50")
            .err
            .contains("its last layer ends at 13 mm")
    );
}
