//! Reading AMF and OFF.

use crate::support::documents::*;
use crate::support::*;

#[test]
fn off_opens_however_it_is_saved() {
    let text = off_cube();
    let headers = ["OFF 8 6 0\n", "OFF8 6 0\n", "# made by hand\nOFF\n8 6\n"].map(|header| {
        text.replace("OFF\n# a comment\n8 6 0\n", header)
            .into_bytes()
    });
    text_variants(&text)
        .into_iter()
        .chain(headers)
        .for_each(|bytes| assert_cube(bytes, false));
    assert_cube(format!("{text}3 0 1 2\n"), true);
    assert_refused(&text[..text.len() - 4], "cut short");
    assert_refused(
        text.replace("4 4 5 7 6", "4 4 5 8 6"),
        "line 13: a face names vertex 8",
    );
    assert_refused("OFF\n900000000 1 0\n", "over the limit");
}

#[test]
fn off_colours_are_fractions_or_bytes_and_a_face_overrides_its_vertices() {
    let scene = read_bytes(
        b"COFF\n3 2 0\n0 0 0 1 0 0 1\n1 0 0 1 0 0 1\n0 1 0 1 0 0 1\n3 0 1 2\n3 0 2 1 0 128 255\n",
    )
    .unwrap();
    assert_eq!(
        [0, 1].map(|id| color_at(&placed(scene.clone()), id, 0)),
        [[255, 0, 0, 255], [0, 128, 255, 255]]
    );
}

#[test]
fn amf_opens_plain_and_zipped() {
    let text = amf_cube("", "");
    assert_cube(&text, false);
    assert_cube(format!("\u{feff}{}", text.replace('\n', "\r\n")), false);
    assert_cube(
        zip(&[("parts/", b""), ("parts/Die.AMF", text.as_bytes())]),
        false,
    );
    assert_refused(
        zip(&[("a.amf", text.as_bytes()), ("b.amf", text.as_bytes())]),
        "2 AMF files",
    );
    assert_refused(&text[..text.len() - 30], "cut short");
    assert_refused(text.replace("<v1>4", "<v1>44"), "triangle 2");
    assert_near(
        totals(amf_cube(r#"unit="inch""#, "")).bbox_mm.size().x,
        254.0,
        1e-12,
    );
}

#[test]
fn amf_constellations_place_objects_in_degrees_or_in_a_slicers_radians() {
    for (program, angle) in [("CAD", 90.0), ("Slic3r 1.3", std::f64::consts::FRAC_PI_2)] {
        let rest = format!(
            r#"<metadata type="cad">{program}</metadata><material id="7"><color><r>1</r><g>0</g><b>0</b></color></material>
            <constellation id="2"><instance objectid="1"><deltax>30</deltax><rz>{angle}</rz></instance></constellation>
            <constellation id="3"><instance objectid="1"/><instance objectid="2"><deltay>5</deltay></instance></constellation>"#
        );
        let model = opened(amf_cube("", &rest));
        assert_eq!(
            (
                model.shapes().len(),
                model.parts().len(),
                &model.parts()[1].name[..]
            ),
            (1, 2, "Die")
        );
        assert!(
            model.placements()[1]
                .bounds
                .min
                .abs_diff_eq(DVec3::new(20.0, 5.0, 0.0), 1e-9)
        );
        assert_eq!(color_at(&model, 0, 0), [255, 0, 0, 255]);
    }
    let circle = r#"<constellation id="2"><instance objectid="3"/></constellation><constellation id="3"><instance objectid="3"/></constellation>"#;
    assert_refused(amf_cube("", circle), "nested");
}
