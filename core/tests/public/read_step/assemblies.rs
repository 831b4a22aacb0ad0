//! Each solid is placed once, wherever its assembly puts it.

use super::*;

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
