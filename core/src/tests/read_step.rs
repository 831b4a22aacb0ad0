//! Reading STEP: right, or refused.

use crate::tests::support::step::StepFile;
use crate::tests::support::*;

#[test]
fn a_solid_opens_however_its_text_is_saved() {
    let text = StepFile::of_shell(|file| file.faceted(&cube()));
    text_variants(&text).into_iter().for_each(|bytes| assert_cube(bytes, false));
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
        let scene =
            Opener { tolerance_mm: asked, ..Opener::default() }.open(&path, &Progress::default()).unwrap();
        let mean_depth = (wall_area * 25.0 - Totals::of(&placed(scene)).volume_mm3.unwrap()) / wall_area;
        assert!((mm / 10.0..mm).contains(&mean_depth), "{mean_depth} at {mm}");
    }
    assert_near(totals(StepFile::of_shell(StepFile::parabolic_prism)).volume_mm3.unwrap(), 720.0, 2e-3);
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
    assert_eq!((model.shapes.len(), model.placements.len(), model.name_at(1, None)), (1, 2, "Blöck".into()));
    assert_eq!(
        model.placements[1].bounds,
        Bounds { min: DVec3::new(40.0, 0.0, 0.0), max: DVec3::new(50.0, 20.0, 10.0) }
    );
    assert!(model.scene.notes[0].message.contains("1 component with no solid"));

    file.add("DOCUMENT_FILE('sketch.stp','','',$,'',$)");
    assert_refused(file.text(), "other files, such as \"sketch.stp\"");
}

#[test]
fn a_void_is_a_void_whichever_way_it_is_stored() {
    for hollow in [cuboid([2.0; 3], [7.0; 3]), inverted(cuboid([2.0; 3], [7.0; 3]))] {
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
    assert!(message.contains("the body \"Part\"") && message.contains("at face #"), "{message}");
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
        let (shell, other) = (file.faceted(&cube()), file.faceted(&moved(cube(), [20.0; 3])));
        let mut items = vec![file.add(format!("SHELL_BASED_SURFACE_MODEL('Skin',({shell}))"))];
        items.extend(has_solid.then(|| file.solid(&other)));
        file.product("Part", ".MILLI.", &items);
        file.text()
    };
    assert_cube(with_surface(false), false);
    let report = checked(&opened(with_surface(true)));
    assert!(report.finding(Kind::UnappliedGeometry).unwrap().places[0].describe().contains("\"Skin\""));
}

#[test]
fn the_part_is_not_blamed_for_slivers_of_our_own() {
    let needled = prism(&[[0.0, 0.0], [10.0, 0.0], [10.0, 0.001], [10.0, 10.0], [0.0, 10.0]], 10.0);
    assert!(kinds(&checked(&model(needled.clone()))).contains(&Kind::Slivers));
    assert!(
        !kinds(&checked(&opened(StepFile::of_shell(|file| file.faceted(&needled))))).contains(&Kind::Slivers)
    );
}
