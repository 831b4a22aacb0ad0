//! Reading STEP: right, or refused.

mod assemblies;
mod visibility;

use crate::support::step::{Product, StepFile, Usage};
use crate::support::*;

/// An assembly of a 4000 mm³ base from x = 0 to 20, and a 10 mm cube from x = 30 to 40.
#[derive(Clone)]
struct BaseAndCube {
    file: StepFile,
    whole: Product,
    cube_product: Product,
    cube_solid: String,
    cube_shell: String,
}

const CUBE_OFFSET: DVec3 = DVec3::new(30.0, 0.0, 0.0);

fn base() -> Mesh {
    cuboid([0.0; 3], [20.0, 20.0, 10.0])
}

/// A file with the product "Base", for a cube to be added to.
fn with_base() -> (StepFile, Product) {
    let mut file = StepFile::default();
    let solid = file.solid_of(&base());
    let product = file.product("Base", ".MILLI.", &[solid]);
    (file, product)
}

impl BaseAndCube {
    /// The cube is not yet part of the assembly.
    fn apart() -> Self {
        let (mut file, base) = with_base();
        let whole = file.product("Whole", ".MILLI.", &[]);
        file.place(&whole, &base, DVec3::ZERO, DVec3::X);
        let cube_shell = file.faceted(&cube());
        let cube_solid = file.solid(&cube_shell);
        let cube_product = file.product("Cube", ".MILLI.", std::slice::from_ref(&cube_solid));
        Self {
            file,
            whole,
            cube_product,
            cube_solid,
            cube_shell,
        }
    }

    fn placed() -> Self {
        let mut assembly = Self::apart();
        assembly.place_cube(CUBE_OFFSET);
        assembly
    }

    fn place_cube(&mut self, at: DVec3) -> Usage {
        self.file
            .place(&self.whole, &self.cube_product, at, DVec3::X)
    }
}

fn notes(model: &Model) -> String {
    model
        .scene()
        .notes()
        .iter()
        .map(|note| format!("{}\n", note.message))
        .collect()
}

/// The print has this volume, and reaches from the origin to this x. Returns the notes.
#[track_caller]
fn assert_print(text: &str, volume_mm3: f64, width_mm: f64) -> String {
    let model = opened(text);
    assert_near(totals_of(&model).volume_mm3.unwrap(), volume_mm3, 1e-9);
    let bounds: Bounds = model
        .placements()
        .iter()
        .map(|placement| placement.bounds)
        .collect();
    assert_eq!(bounds.min, DVec3::ZERO);
    assert_near(bounds.max.x, width_mm, 1e-9);
    notes(&model)
}

#[track_caller]
fn assert_base_and_cube(text: &str) {
    assert_eq!(assert_print(text, 5000.0, 40.0), "");
}

#[test]
fn a_solid_opens_however_its_text_is_saved() {
    let text = StepFile::of_shell(|file| file.faceted(&cube()));
    text_variants(&text)
        .into_iter()
        .for_each(|bytes| assert_cube(bytes, false));
    assert_refused(&text[..text.len() - 20], "cut short");
    assert_refused(text.replacen("#7 =", "#7 ?", 1), "line 12");
}

#[test]
fn curved_faces_come_within_the_tolerance_that_is_set() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rod.step");
    std::fs::write(&path, StepFile::of_shell(|file| file.half_rod(50.0))).unwrap();
    let wall_area = std::f64::consts::PI * 50.0 * 10.0;
    for (asked, mm) in [(None, 0.01), (Some(0.001), 0.001), (Some(0.2), 0.2)] {
        let scene = Opener {
            tolerance_mm: asked,
            ..Opener::default()
        }
        .open(&path, &Progress::default())
        .unwrap();
        let mean_depth =
            (wall_area * 25.0 - totals_of(&placed(scene)).volume_mm3.unwrap()) / wall_area;
        assert!(
            (mm / 10.0..mm).contains(&mean_depth),
            "{mean_depth} at {mm}"
        );
    }
    assert_near(
        totals(StepFile::of_shell(StepFile::parabolic_prism))
            .volume_mm3
            .unwrap(),
        720.0,
        2e-3,
    );
}

#[test]
fn a_void_is_a_void_whichever_way_it_is_stored() {
    for hollow in [
        cuboid([2.0; 3], [7.0; 3]),
        inverted(cuboid([2.0; 3], [7.0; 3])),
    ] {
        let mut file = StepFile::default();
        let (outer, inner) = (file.faceted(&cube()), file.faceted(&hollow));
        let void = file.add(format!("ORIENTED_CLOSED_SHELL('',*,{inner},.F.)"));
        let solid = file.add(format!("BREP_WITH_VOIDS('',{outer},({void}))"));
        file.product("Part", ".MILLI.", &[solid]);
        assert_near(totals(file.text()).volume_mm3.unwrap(), 875.0, 1e-9);
    }
}

#[test]
fn what_cannot_be_meshed_is_refused_by_name_with_a_command_that_would_convert_it() {
    let open = StepFile::of_shell(|file| file.faceted(&without(cube(), 3)));
    let message = read_bytes(open.as_bytes()).unwrap_err().to_string();
    assert!(
        message.contains("the body \"Part\"") && message.contains("at face #"),
        "{message}"
    );
    let line = shlex::split(&message[message.find("--run").unwrap()..]).unwrap();
    assert!(line[1].parse::<BuildCommand>().is_ok());
    assert_refused(
        StepFile::of_shell(|file| file.half_rod(5.0)).replace("CYLINDRICAL", "NOVEL"),
        "NOVEL_SURFACE",
    );
}

#[test]
fn a_surface_body_is_a_solid_if_alone_and_closed_and_is_never_dropped_silently() {
    let with_surface = |has_solid: bool| {
        let mut file = StepFile::default();
        let (shell, other) = (
            file.faceted(&cube()),
            file.faceted(&moved(cube(), [20.0; 3])),
        );
        let mut items = vec![file.add(format!("SHELL_BASED_SURFACE_MODEL('Skin',({shell}))"))];
        items.extend(has_solid.then(|| file.solid(&other)));
        file.product("Part", ".MILLI.", &items);
        file.text()
    };
    assert_cube(with_surface(false), false);
    let report = checked(&opened(with_surface(true)));
    assert!(
        report.finding(Kind::UnappliedGeometry).unwrap().places[0]
            .describe()
            .contains("\"Skin\"")
    );
}

#[test]
fn the_part_is_not_blamed_for_slivers_of_our_own() {
    let needled = prism(
        &[
            [0.0, 0.0],
            [10.0, 0.0],
            [10.0, 0.001],
            [10.0, 10.0],
            [0.0, 10.0],
        ],
        10.0,
    );
    assert!(kinds(&checked(&model(needled.clone()))).contains(&Kind::Slivers));
    assert!(
        !kinds(&checked(&opened(StepFile::of_shell(
            |file| file.faceted(&needled)
        ))))
        .contains(&Kind::Slivers)
    );
}

#[test]
fn comments_and_line_ends_may_stand_anywhere() {
    let text = StepFile::of_shell(|file| file.faceted(&cube()));
    let long_comment = format!("/* {} */", "licence ".repeat(10_000));
    for start in [
        "/* it's mine */\n",
        "\u{feff}/* a */ /* b\n */",
        "/**/\u{feff}",
        &long_comment,
    ] {
        assert_cube(format!("{start}{text}"), false);
    }
    let named = text.replace(
        "'Part'",
        r"'L''\X2\00E900F6\X0\\X\FC\X4\0001F600\X0\\S\D /*'",
    );
    let letters: Vec<char> = named.replace('\n', "").chars().collect();
    for (columns, line_end) in [(1, "\n"), (7, "\r\n"), (72, "\r")] {
        let lines: Vec<String> = letters[12..]
            .chunks(columns)
            .map(String::from_iter)
            .collect();
        let model = opened(format!("ISO-10303-21{}", lines.join(line_end)));
        assert_eq!(
            (model.triangle_count(), model.name_at(0, None)),
            (12, "L'éöü😀Ä /*".into())
        );
    }
    assert_refused(
        format!("/* one\ntwo */\n{}", text.replacen("#7 =", "#7 ?", 1)),
        "line 14",
    );
    assert_refused(
        text.replace("END-ISO-10303-21;", "/* END-ISO-10303-21; */"),
        "cut short",
    );
}

#[test]
fn a_backslash_that_starts_no_escape_is_a_letter() {
    let text = StepFile::of_shell(|file| file.faceted(&cube()));
    for path in [
        r"D:\X\",
        r"D:\X\lid",
        r"D:\X2\lid",
        r"D:\X2\00\X0\",
        r"D:\S\",
        r"D:\",
        r"D:\X4\",
    ] {
        let header = format!("HEADER;FILE_NAME('{path}','');");
        let model = opened(
            text.replace("HEADER;", &header)
                .replace("'Part'", &format!("'{path}'")),
        );
        assert_eq!(model.name_at(0, None), path);
    }
}

#[test]
fn a_subtype_or_a_complex_instance_is_read_as_the_plain_entity() {
    let plain = BaseAndCube::placed().file.text();
    assert_base_and_cube(&plain);
    // Each gives a type, and what stands before and after its attributes instead.
    let rewrites = [
        (
            "PRODUCT_DEFINITION(",
            "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS(",
            ",())",
        ),
        (
            "PRODUCT_DEFINITION(",
            "COMPOSITE_ASSEMBLY_SEQUENCE_DEFINITION(",
            ")",
        ),
        (
            "PRODUCT_DEFINITION(",
            "(CHARACTERIZED_OBJECT('','') PRODUCT_DEFINITION(",
            "))",
        ),
        (
            "PRODUCT_DEFINITION_SHAPE(",
            "(PRODUCT_DEFINITION_SHAPE() PROPERTY_DEFINITION(",
            "))",
        ),
        (
            "SHAPE_REPRESENTATION(",
            "(ADVANCED_BREP_SHAPE_REPRESENTATION() REPRESENTATION(",
            ") SHAPE_REPRESENTATION())",
        ),
        (
            "SHAPE_DEFINITION_REPRESENTATION(",
            "(PROPERTY_DEFINITION_REPRESENTATION(",
            ") SHAPE_DEFINITION_REPRESENTATION())",
        ),
        (
            "MANIFOLD_SOLID_BREP('',",
            "(GEOMETRIC_REPRESENTATION_ITEM() MANIFOLD_SOLID_BREP(",
            ") REPRESENTATION_ITEM('') SOLID_MODEL())",
        ),
        (
            "NEXT_ASSEMBLY_USAGE_OCCURRENCE(",
            "QUANTIFIED_ASSEMBLY_COMPONENT_USAGE(",
            ",$)",
        ),
        (
            "NEXT_ASSEMBLY_USAGE_OCCURRENCE(",
            "(ASSEMBLY_COMPONENT_USAGE($) NEXT_ASSEMBLY_USAGE_OCCURRENCE() PRODUCT_DEFINITION_RELATIONSHIP(",
            "))",
        ),
    ];
    for (kind, before, after) in rewrites {
        let mut text = String::new();
        for line in plain.lines() {
            text += &match line.split_once(&format!("= {kind}")) {
                Some((id, rest)) => {
                    format!("{id}= {before}{}{after};", rest.strip_suffix(");").unwrap())
                }
                None => line.into(),
            };
        }
        assert!(text.contains(before));
        assert_base_and_cube(&text);
    }
}

#[test]
fn a_unit_may_be_defined_by_another() {
    let mut file = StepFile::default();
    let millimetre = file.add("(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.) )");
    let inch = file.add(format!(
        "(LENGTH_MEASURE_WITH_UNIT() MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),{millimetre}))"
    ));
    let solid = file.solid_of(&cube());
    file.product("Part", ".KILO.", &[solid]);
    let text = file.text().replace(
        "SI_UNIT(.KILO.,.METRE.)",
        &format!("CONVERSION_BASED_UNIT('INCH',{inch})"),
    );
    assert_print(&text, 254_f64.powi(3), 254.0);
    assert_refused(
        file.text().replace(".KILO.,.METRE.", "$,.GRAM."),
        "no unit that is based on the metre",
    );
}

fn with_tessellation(mesh: Mesh, is_linked: bool, has_solid: bool) -> String {
    let mut file = StepFile::default();
    let mut items = Vec::from_iter(has_solid.then(|| file.solid_of(&cube())));
    let copy = file.tessellated(&mesh, if is_linked { &items[0] } else { "$" });
    items.push(copy);
    file.product("Part", ".MILLI.", &items);
    file.text()
}

#[test]
fn a_tessellation_is_dropped_only_if_it_repeats_a_solid() {
    assert_cube(with_tessellation(cube(), true, true), false);
    assert_cube(with_tessellation(cube(), false, true), true);
    assert_refused(
        with_tessellation(moved(cube(), CUBE_OFFSET.into()), false, true),
        "is tessellated",
    );
    assert_refused(
        with_tessellation(cube(), false, false),
        "\"Mesh\" (#3) is tessellated",
    );
}

/// The volume above z = 0 of an arc that is turned about the z axis, and whose centre is `centre` from it.
fn dome_volume(centre: f64, radius: f64) -> f64 {
    const STEPS: u32 = 10_000;
    let step = (-centre / radius).acos() / f64::from(STEPS);
    let cosines = (0..STEPS).map(|index| ((f64::from(index) + 0.5) * step).cos());
    cosines
        .map(|cos| std::f64::consts::PI * (centre + radius * cos).powi(2) * radius * cos * step)
        .sum()
}

#[test]
fn a_torus_that_crosses_its_axis_is_an_apple_or_a_lemon() {
    for (surface, attributes, centre) in [
        ("DEGENERATE_TOROIDAL_SURFACE", "4.,10.,.T.", 4.0),
        ("DEGENERATE_TOROIDAL_SURFACE", "4.,10.,.F.", -4.0),
        ("TOROIDAL_SURFACE", "-4.,10.", -4.0),
    ] {
        let text = StepFile::of_shell(|file| file.dome(surface, attributes, centre + 10.0));
        assert_near(
            totals(text).volume_mm3.unwrap(),
            dome_volume(centre, 10.0),
            4e-3,
        );
    }
}

#[test]
fn a_face_that_misses_its_edges_gets_more_tolerance_with_a_note() {
    let with_gap =
        |mm: f64| StepFile::of_shell(|file| file.dome("SPHERICAL_SURFACE", "10.", 10.0 + mm));
    assert!(notes(&opened(with_gap(0.03))).contains("only to within 0.05 mm"));
    assert_refused(with_gap(0.3), "cannot be meshed");
}
