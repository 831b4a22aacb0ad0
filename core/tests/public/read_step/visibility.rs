//! What a file marks as invisible is left out, and is never left out in silence.

use super::*;

#[track_caller]
fn assert_cube_is_hidden(file: &StepFile) {
    let notes = assert_print(&file.text(), 4000.0, 20.0);
    assert!(
        notes.contains("Left out what the file marks as invisible: 1 solid, the body \"Cube\""),
        "{notes}"
    );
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
