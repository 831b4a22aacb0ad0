//! Reading STEP: right, or refused.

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

#[track_caller]
fn assert_cube_is_hidden(file: &StepFile) {
    let notes = assert_print(&file.text(), 4000.0, 20.0);
    assert!(
        notes.contains("Left out what the file marks as invisible: 1 solid, the body \"Cube\""),
        "{notes}"
    );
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
fn an_assembly_keeps_its_units_names_and_instances() {
    let mut file = StepFile::default();
    let shell = file.faceted(&cuboid([0.0; 3], [2.0, 1.0, 1.0]));
    let solid = file.solid(&shell);
    let [whole, sketch] = ["Whole", "Sketch"].map(|name| file.product(name, ".MILLI.", &[]));
    let block = file.product(r"Bl\X2\00F6\X0\ck", ".CENTI.", &[solid]);
    file.place(&whole, &block, DVec3::ZERO, DVec3::X);
    file.place(&whole, &block, DVec3::X * 50.0, DVec3::Y);
    file.place(&whole, &sketch, DVec3::ZERO, DVec3::X);
    let model = opened(file.text());
    assert_eq!(
        (
            model.shapes().len(),
            model.placements().len(),
            model.name_at(1, None)
        ),
        (1, 2, "Blöck".into())
    );
    assert_eq!(
        model.placements()[1].bounds,
        Bounds {
            min: DVec3::new(40.0, 0.0, 0.0),
            max: DVec3::new(50.0, 20.0, 10.0)
        }
    );
    assert!(
        model.scene().notes()[0]
            .message
            .contains("1 component with no solid")
    );

    file.add("DOCUMENT_FILE('sketch.stp','','',$,'',$)");
    assert_refused(file.text(), "other files, such as \"sketch.stp\"");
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
fn a_solid_is_found_however_it_hangs_on_its_product() {
    let (mut start, base) = with_base();
    let solid = start.solid_of(&moved(cube(), CUBE_OFFSET.into()));
    let shape = start.representation(".MILLI.", &[solid]);

    let mut on_aspect = start.clone();
    let aspect = on_aspect.add(format!("SHAPE_ASPECT('Body.2','',{},.F.)", base.shape));
    let property = on_aspect.add(format!("PROPERTY_DEFINITION('','',{aspect})"));
    on_aspect.add(format!(
        "SHAPE_DEFINITION_REPRESENTATION({property},{shape})"
    ));
    assert_base_and_cube(&on_aspect.text());
    let mut dangling = on_aspect.clone();
    *dangling.entity(&shape) = dangling.entity(&shape).replace("(#", "(#9999");
    assert_refused(dangling.text(), "never defined");
    // An aspect that names a solid of the product again does not double it.
    on_aspect.add(format!(
        "SHAPE_DEFINITION_REPRESENTATION({property},{})",
        base.representation
    ));
    assert_base_and_cube(&on_aspect.text());

    for tie in [
        format!("SHAPE_DEFINITION_REPRESENTATION({},{shape})", base.shape),
        format!("PROPERTY_DEFINITION_REPRESENTATION({},{shape})", base.shape),
        format!(
            "SHAPE_REPRESENTATION_RELATIONSHIP('','',{},{shape})",
            base.representation
        ),
        format!(
            "REPRESENTATION_RELATIONSHIP('','',{shape},{})",
            base.representation
        ),
    ] {
        let mut file = start.clone();
        file.add(tie);
        assert_base_and_cube(&file.text());
    }
}

#[test]
fn a_solid_on_an_aspect_moves_with_its_product() {
    let mut assembly = BaseAndCube::placed();
    let (file, cube) = (&mut assembly.file, &assembly.cube_product);
    *file.entity(&cube.representation) = file
        .entity(&cube.representation)
        .replace(&assembly.cube_solid, "");
    let shape = file.representation(".MILLI.", &[assembly.cube_solid]);
    let aspect = file.add(format!("SHAPE_ASPECT('','',{},.F.)", cube.shape));
    let property = file.add(format!("PRODUCT_DEFINITION_SHAPE('','',{aspect})"));
    file.add(format!(
        "SHAPE_DEFINITION_REPRESENTATION({property},{shape})"
    ));
    assert_base_and_cube(&file.text());
}

#[test]
fn a_component_is_placed_once_however_its_place_is_given() {
    let BaseAndCube {
        file: start,
        whole,
        cube_product,
        ..
    } = BaseAndCube::apart();
    let (parent, child) = (&whole.representation, &cube_product.representation);

    let mut reversed = start.clone();
    let relationship = reversed.move_into(child, parent, -CUBE_OFFSET, DVec3::X);
    reversed.place_by(&whole, &cube_product, relationship);
    assert_base_and_cube(&reversed.text());

    let mut moved = start.clone();
    moved.move_into(parent, child, CUBE_OFFSET, DVec3::X);
    assert_base_and_cube(&moved.text());
    moved.add_usage(&whole, &cube_product);
    assert_base_and_cube(&moved.text());

    let mut mapped = start;
    let target = mapped.frame(CUBE_OFFSET, DVec3::Z, DVec3::X);
    let item = mapped.mapped_item(child, &target);
    *mapped.entity(parent) = mapped.entity(parent).replace("()", &format!("({item})"));
    let mut twice = mapped.clone();
    mapped.add_usage(&whole, &cube_product);
    assert_base_and_cube(&mapped.text());
    twice.place(&whole, &cube_product, CUBE_OFFSET, DVec3::X);
    assert_base_and_cube(&twice.text());
}

#[test]
fn a_usage_finds_its_own_mapped_item() {
    let BaseAndCube {
        mut file,
        whole,
        cube_product,
        ..
    } = BaseAndCube::apart();
    let [near, far] = [CUBE_OFFSET, 2.0 * CUBE_OFFSET].map(|at| {
        let target = file.frame(at, DVec3::Z, DVec3::X);
        file.mapped_item(&cube_product.representation, &target)
    });
    let parent = &whole.representation;
    *file.entity(parent) = file
        .entity(parent)
        .replace("()", &format!("({near},{far})"));
    // One usage has a shape of its own, and the other names the whole assembly's.
    let shapes = [file.representation(".MILLI.", &[far]), parent.clone()];
    let [far_usage, _] = shapes.map(|shape| {
        let usage = file.add_usage(&whole, &cube_product);
        let property = file.add(format!("PRODUCT_DEFINITION_SHAPE('','',{usage})"));
        file.add(format!(
            "SHAPE_DEFINITION_REPRESENTATION({property},{shape})"
        ));
        usage
    });
    assert_eq!(assert_print(&file.text(), 6000.0, 70.0), "");
    file.hide(&far_usage);
    assert!(assert_print(&file.text(), 5000.0, 40.0).contains("invisible"));
}

#[test]
fn swapped_frames_are_told_by_the_representations_that_list_them() {
    let BaseAndCube {
        mut file,
        whole,
        cube_product,
        ..
    } = BaseAndCube::apart();
    let (parent, child) = (&whole.representation, &cube_product.representation);
    let [own, target] = [DVec3::ZERO, CUBE_OFFSET].map(|at| file.frame(at, DVec3::Z, DVec3::X));
    *file.entity(parent) = file.entity(parent).replace("()", &format!("({target})"));
    *file.entity(child) = file.entity(child).replace("(#", &format!("({own},#"));
    let motion = file.add(format!("ITEM_DEFINED_TRANSFORMATION('','',{target},{own})"));
    let relationship = file.add(format!(
        "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION('','',{child},{parent},{motion})"
    ));
    file.place_by(&whole, &cube_product, relationship);
    assert_base_and_cube(&file.text());
}

#[test]
fn an_empty_component_that_names_a_step_file_is_refused() {
    let BaseAndCube {
        mut file, whole, ..
    } = BaseAndCube::placed();
    let lid = file.product("Lid", ".MILLI.", &[]);
    file.place(&whole, &lid, DVec3::ZERO, DVec3::X);
    let document = file.add("DOCUMENT('lid.pdf','','',$)");
    let definition = file
        .entity(&lid.definition)
        .replace("DEFINITION", "DEFINITION_WITH_ASSOCIATED_DOCUMENTS");
    *file.entity(&lid.definition) = definition.replace("$)", &format!("$,({document}))"));
    assert!(assert_print(&file.text(), 5000.0, 40.0).contains("1 component with no solid"));
    assert_refused(
        file.text().replace(".pdf", ".STP"),
        "other files, such as \"lid.STP\"",
    );
}

#[test]
fn a_file_without_products_places_each_solid_once() {
    let mut file = StepFile::default();
    let (base, cube) = (
        file.solid_of(&base()),
        file.solid_of(&cuboid([0.0; 3], [1.0; 3])),
    );
    let cube = file.representation(".CENTI.", &[cube]);
    let target = file.frame(CUBE_OFFSET, DVec3::Z, DVec3::X);
    let mapped = file.mapped_item(&cube, &target);
    let [first, second] = [base, mapped].map(|item| file.representation(".MILLI.", &[item]));
    file.add(format!(
        "SHAPE_REPRESENTATION_RELATIONSHIP('','',{first},{second})"
    ));
    assert_base_and_cube(&file.text());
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

fn with_operator(y_axis: DVec3, scale: &str) -> String {
    let mut file = StepFile::default();
    let solid = file.solid_of(&cube());
    let shape = file.representation(".MILLI.", &[solid]);
    let (y_axis, origin) = (
        file.triple("DIRECTION", y_axis),
        file.triple("CARTESIAN_POINT", DVec3::ZERO),
    );
    let operator = file.add(format!(
        "CARTESIAN_TRANSFORMATION_OPERATOR_3D('','','',$,{y_axis},{origin},{scale},$)"
    ));
    let item = file.mapped_item(&shape, &operator);
    file.product("Part", ".MILLI.", &[item]);
    file.text()
}

#[test]
fn a_placement_that_cannot_be_followed_is_refused() {
    assert_cube(with_operator(DVec3::Y, "1."), false);
    assert_refused(with_operator(-DVec3::Y, "$"), "mirrored");
    assert_refused(with_operator(DVec3::Y, "2."), "scaled");

    let BaseAndCube {
        mut file,
        whole,
        cube_product,
        ..
    } = BaseAndCube::placed();
    assert_refused(
        file.text()
            .replace("NEXT_ASSEMBLY_USAGE", "SPECIFIED_HIGHER_USAGE"),
        "within a subassembly",
    );
    file.place(&cube_product, &cube_product, DVec3::ZERO, DVec3::X);
    assert_refused(file.text(), "contains itself");
    file.place(&cube_product, &whole, DVec3::ZERO, DVec3::X);
    assert_refused(file.text(), "does not place it");
}

#[test]
fn subassemblies_that_multiply_meet_a_limit() {
    let (mut file, mut child) = with_base();
    for _ in 0..40 {
        let parent = file.product("Pair", ".MILLI.", &[]);
        file.add_usage(&parent, &child);
        file.add_usage(&parent, &child);
        child = parent;
    }
    assert_refused(file.text(), "limit of 1,000,000 instances");
}

#[test]
fn a_solid_that_nothing_places_is_a_warning() {
    let (mut file, _) = with_base();
    let shell = file.faceted(&cube());
    for kind in ["MANIFOLD_SOLID_BREP", "FACETED_BREP", "CSG_SOLID"] {
        let mut file = file.clone();
        let stray = file.add(format!("{kind}('Stray',{shell})"));
        assert!(assert_print(&file.text(), 4000.0, 20.0).contains("\"Stray\""));
        let report = checked(&opened(file.text()));
        assert!(
            report.finding(Kind::UnappliedGeometry).unwrap().places[0]
                .describe()
                .contains("does not place")
        );
        file.hide(&stray);
        assert!(assert_print(&file.text(), 4000.0, 20.0).contains("invisible"));
        assert!(
            checked(&opened(file.text()))
                .finding(Kind::UnappliedGeometry)
                .is_none()
        );
    }
}

#[test]
fn a_solid_of_another_kind_is_refused_unless_it_is_hidden() {
    for kind in [
        "FACETED_BREP",
        "SURFACE_CURVE_SWEPT_AREA_SOLID",
        "SOLID_REPLICA",
    ] {
        let BaseAndCube {
            mut file,
            cube_solid,
            cube_shell,
            ..
        } = BaseAndCube::placed();
        *file.entity(&cube_solid) = format!("{kind}('Cube',{cube_shell})");
        assert_refused(file.text(), kind);
        file.hide(&cube_solid);
        assert_cube_is_hidden(&file);
    }
    assert_refused(
        BaseAndCube::placed()
            .file
            .text()
            .replacen("MANIFOLD_SOLID_BREP", "BLOCK", 1),
        "BLOCK",
    );
}

#[test]
fn an_invisible_solid_is_left_out_however_it_is_marked() {
    let mut assembly = BaseAndCube::apart();
    let usage = assembly.place_cube(CUBE_OFFSET);
    let BaseAndCube {
        mut file,
        cube_product,
        cube_solid,
        cube_shell,
        ..
    } = assembly;
    let styled = file.styled(&cube_solid);
    let targets = [
        file.add(format!(
            "OVER_RIDING_STYLED_ITEM('',(),{cube_solid},{styled})"
        )),
        file.add(format!(
            "(REPRESENTATION_ITEM('') STYLED_ITEM((),{cube_solid}))"
        )),
        file.add(format!(
            "PRESENTATION_LAYER_ASSIGNMENT('Tools','',({cube_solid}))"
        )),
        file.add(format!(
            "PRESENTATION_LAYER_ASSIGNMENT('Tools','',({styled}))"
        )),
        file.add(format!(
            "MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',({styled}),$)"
        )),
        file.styled(&cube_shell),
        file.styled(&cube_product.representation),
        styled,
        cube_solid,
        cube_product.representation,
        usage.relationship,
        usage.occurrence,
    ];
    assert_base_and_cube(&file.text());
    for target in targets {
        let mut file = file.clone();
        file.hide(&target);
        assert_cube_is_hidden(&file);
    }
}

#[test]
fn a_solid_is_hidden_by_all_of_its_faces_and_not_by_some() {
    let BaseAndCube {
        mut file,
        cube_shell,
        ..
    } = BaseAndCube::placed();
    let shell = file.entity(&cube_shell).clone();
    let faces: Vec<&str> = shell
        .split(['(', ',', ')'])
        .filter(|word| word.starts_with('#'))
        .collect();
    file.hide(&faces[1..].join(","));
    assert_base_and_cube(&file.text());
    file.hide(faces[0]);
    assert_cube_is_hidden(&file);
}

#[test]
fn one_occurrence_can_be_hidden_while_another_stays() {
    let mut assembly = BaseAndCube::placed();
    let far = assembly.place_cube(2.0 * CUBE_OFFSET);
    let BaseAndCube {
        mut file,
        cube_solid,
        cube_product,
        ..
    } = assembly;
    let styled = file.styled(&cube_solid);
    let usage_shape = file.representation(".MILLI.", &[]);
    file.add(format!(
        "SHAPE_DEFINITION_REPRESENTATION({},{usage_shape})",
        far.shape
    ));
    let style = file.add(format!("PRESENTATION_STYLE_BY_CONTEXT((),{usage_shape})"));
    let (shape, relationship) = (cube_product.representation, far.relationship);
    for mark in [
        // OpenCascade writes the first form. The second is the one that the CAx Implementor Forum recommends.
        format!("OVER_RIDING_STYLED_ITEM('',({style}),{cube_solid},{styled})"),
        format!(
            "CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM('',(),{shape},{styled},({relationship}))"
        ),
    ] {
        let mut file = file.clone();
        let mark = file.add(mark);
        file.hide(&mark);
        assert!(assert_print(&file.text(), 5000.0, 40.0).contains("invisible: 1 solid"));
    }
}

#[test]
fn a_solid_that_only_a_view_hides_is_counted_with_a_note() {
    let BaseAndCube {
        mut file,
        cube_solid,
        ..
    } = BaseAndCube::placed();
    let styled = file.styled(&cube_solid);
    let view = file.add(format!("DRAUGHTING_MODEL('Section',({styled}),$)"));
    file.hide(&view);
    assert_base_and_cube(&file.text());
    file.add(format!("CONTEXT_DEPENDENT_INVISIBILITY(({styled}),{view})"));
    assert!(assert_print(&file.text(), 5000.0, 40.0).contains("only in some views"));
}

#[test]
fn invisible_solids_count_if_there_are_no_others() {
    let BaseAndCube {
        mut file, whole, ..
    } = BaseAndCube::placed();
    file.hide(&whole.representation);
    assert!(assert_print(&file.text(), 5000.0, 40.0).contains("Nothing else is to be printed"));
}

#[test]
fn an_invisible_surface_is_neither_printed_nor_a_warning() {
    let mut file = StepFile::default();
    let (shell, open) = (file.faceted(&cube()), file.faceted(&without(cube(), 3)));
    let sheet = file.add(format!(
        "SHELL_BASED_SURFACE_MODEL('Sheet',({open},{open}))"
    ));
    file.hide(&sheet);
    for body in [
        format!("MANIFOLD_SOLID_BREP('',{shell})"),
        format!("SHELL_BASED_SURFACE_MODEL('',({shell}))"),
    ] {
        let mut file = file.clone();
        let items = [file.add(body), sheet.clone()];
        file.product("Part", ".MILLI.", &items);
        assert_cube(file.text(), true);
        assert!(
            checked(&opened(file.text()))
                .finding(Kind::UnappliedGeometry)
                .is_none()
        );
    }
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
