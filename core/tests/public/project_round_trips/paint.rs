//! Paint and colours stay where they were when a mesh is edited.

use super::*;

/// The area that each filament's colour is painted on.
fn painted_areas(model: &Model, placement: usize) -> BTreeMap<[u8; 4], f64> {
    let shape = model.shape(placement);
    let whole = shape
        .mesh()
        .triangle_ids()
        .filter_map(|id| Some((shape.mesh().points(id), model.paint_on(shape, id)?)));
    let mut areas = BTreeMap::new();
    for (corners, color) in whole.chain(model.paint_patches(shape)) {
        *areas.entry(color).or_default() += area_of(corners);
    }
    areas
}

#[test]
fn a_patch_takes_the_paint_beside_it() {
    let paint = |_| r#"paint_color="8" paint_supports="4""#.to_owned();
    let export = written(&bambu_project(&without(cube(), 2), paint), &[repair()]);
    assert_eq!(painted_areas(&export.read_back, 3), [(GREEN, 600.0)].into());
    assert_eq!(
        entries(export.bytes())[LID]
            .matches(r#"paint_supports="4""#)
            .count(),
        12
    );
}

#[test]
fn a_stroke_stays_where_it_was_on_a_turned_or_cut_triangle() {
    // One corner's quarter of each triangle is blue.
    let quarter = |_| r#"paint_color="0C0003""#.to_owned();
    let project = bambu_project(&inverted(cube()), quarter);
    let places = |model: &Model| -> BTreeSet<[i64; 3]> {
        let patches = model.paint_patches(model.shape(3));
        patches
            .iter()
            .map(|(corners, _)| {
                (triangle::centroid(*corners) * 1e3)
                    .round()
                    .as_i64vec3()
                    .to_array()
            })
            .collect()
    };
    let (before, after) = (
        places(&opened(&project)),
        places(&written(&project, &[repair()]).read_back),
    );
    assert_eq!((before.len(), &after), (12, &before));

    // A peg through the top face cuts its triangles, and hides none of their blue.
    let pegged = joined([cube(), cuboid([4.6, 4.5, 5.0], [5.5, 5.4, 12.0])]);
    let on_the_cube = |number| {
        if number < 12 {
            quarter(number)
        } else {
            String::new()
        }
    };
    let export = written(&bambu_project(&pegged, on_the_cube), &[repair()]);
    assert!(export.read_back.shape(3).mesh().triangles.len() > 24);
    assert_near(painted_areas(&export.read_back, 3)[&BLUE], 150.0, 0.005);
}

#[test]
fn prusaslicer_3s_paint_is_renumbered_and_its_instances_marked() {
    const PAINT: &str = "Metadata/Slic3r_facets_annotation.json";
    let mut mesh = cube();
    mesh.triangles.insert(0, [0, 0, 1].map(VertexId));
    let resources = [object_xml(1, "", &mesh), holding(2, &[1]), holding(3, &[2])].concat();
    let project =
        json!({ "objects": [{ "id": 3, "volumes": [{ "id": 2, "type": "ModelPart" }] }] });
    let paint = json!([{
        "id": 2, "seamFacetsVersion": 1,
        "seamFacets": [{ "triangle": 5, "dividing": "4" }], "supportedFacets": [{ "triangle": 0, "dividing": "8" }],
    }]);
    let build = r#"<item objectid="3"/><item objectid="3" transform="1 0 0 0 1 0 0 0 1 30 0 0"/>"#;
    let project = package(
        &model_xml("", &resources, build),
        &[
            (
                "Metadata/PrusaSlicer3_project.json",
                project.to_string().as_bytes(),
            ),
            (PAINT, paint.to_string().as_bytes()),
        ],
    );
    let export = written(&project, &[leave_out(&[1]), repair()]);
    let after = entries(export.bytes());
    assert_eq!(
        serde_json::from_str::<Value>(&after[PAINT]).unwrap(),
        json!([{ "id": 2, "seamFacetsVersion": 1, "seamFacets": [{ "triangle": 4, "dividing": "4" }], "supportedFacets": [] }])
    );
    assert!(
        after["Metadata/PrusaSlicer3_project.json"]
            .contains(r#""instances":[{"ord":1,"printable":false}]"#)
    );
}

#[test]
fn a_repaired_mesh_keeps_its_colours_and_curas_settings() {
    let colors = r##"<m:colorgroup id="9"><m:color color="#FF0000"/><m:color color="#00FF00"/></m:colorgroup>"##;
    let settings = r#"</mesh><metadatagroup><metadata name="cura:infill_sparse_density">90</metadata></metadatagroup>"#;
    let object =
        object_xml(1, r#"pid="9" pindex="0""#, &inverted(cube())).replace("</mesh>", settings);
    let object = painted(&object, |_| r#"pid="9" p1="0" p2="0" p3="1""#.into());
    let export = written(
        &package(&model_xml("", &format!("{colors}{object}"), ITEM), &[]),
        &[repair()],
    );
    let root = &entries(export.bytes())[ROOT];
    assert_eq!(
        (
            root.matches(r#"p1="0" p2="1" p3="0""#).count(),
            export.losses.len()
        ),
        (12, 0)
    );
    assert!(root.contains(settings));
}

#[test]
fn colours_are_kept_where_only_a_later_object_makes_it_a_project() {
    let colors = r##"<m:colorgroup id="9"><m:color color="#FF0000"/></m:colorgroup>"##;
    let coloured = painted(&object_xml(1, "", &inverted(cube())), |_| {
        r#"pid="9" p1="0""#.into()
    });
    let brushed = painted(&object_xml(2, "", &moved(cube(), [20.0, 0.0, 0.0])), |_| {
        r#"paint_color="8""#.into()
    });
    let resources = format!("{colors}{coloured}{brushed}");
    let project = package(
        &model_xml(
            "",
            &resources,
            r#"<item objectid="1"/><item objectid="2"/>"#,
        ),
        &[],
    );
    let export = written(&project, &[repair()]);
    assert_eq!(
        entries(export.bytes())[ROOT].matches(r#"pid="9""#).count(),
        12
    );
}
