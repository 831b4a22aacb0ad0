use crate::support::documents::*;
use crate::support::*;

#[test]
fn any_way_of_writing_the_xml_gives_the_same_mesh() {
    let plain = cube_xml();
    let prefixed = plain
        .replace('<', "<c:")
        .replace("<c:/", "</c:")
        .replace("<c:?", "<?")
        .replace("xmlns=", "xmlns:c=");
    let foreign = plain.replace(
        "<vertex x=\"10\" y=\"0\" z=\"0\"/>",
        "<!-- <vertex/> --><s:vertex x=\"1\" y=\"1\"/><vertex z='0' x = '1e1' y='-.0'></vertex>",
    );
    for xml in [
        plain.clone(),
        prefixed,
        foreign,
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
    ] {
        assert_cube(package(&xml, &[]), false);
    }
    assert_cube(zip(&[("3D/3dmodel.model", plain.as_bytes())]), true);
}

#[test]
fn a_part_large_enough_to_stream_is_read_whole_and_its_damage_noticed() {
    let mut bytes = package(&model_xml("", &object_xml(1, "", &ring(30_000)), ITEM), &[]);
    assert!(*opened(&bytes).shapes()[0].mesh() == ring(30_000));
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    assert_refused(&bytes, "3D/main.model");
}

#[test]
fn units_components_and_other_parts_compose() {
    let other = model_xml("", &object_xml(1, "", &cuboid([0.0; 3], [1.0; 3])), "");
    let resources = format!(
        r#"<object id="2"><components><component p:path="/3D/Other%20Part.model" objectid="1" transform="1 0 0 0 1 0 0 0 1 1 0 0"/></components></object>{}"#,
        object_xml(1, "", &cube())
    );
    let main = model_xml(
        r#"unit="centimeter""#,
        &resources,
        r#"<item objectid="2" transform="0 1 0 -1 0 0 0 0 1 0 0 5"/>"#,
    );
    let model = opened(package(&main, &[("3d/other part.model", other.as_bytes())]));
    assert_eq!(
        (model.bounds().min.to_array(), model.bounds().max.to_array()),
        ([-10.0, 10.0, 50.0], [0.0, 20.0, 60.0])
    );
    assert!(model.scene().notes()[0].message.contains("does not place"));
}

#[test]
fn helper_volumes_are_shown_and_not_counted() {
    for (name, role, printed_mm3) in [
        ("NegativeVolume", Role::Negative, 968.0),
        ("ParameterModifier", Role::Modifier, 1000.0),
        ("SupportBlocker", Role::SupportBlocker, 1000.0),
    ] {
        assert_cube(prusa_project(name), true);
        let model = opened(prusa_project(name));
        assert_eq!(
            (
                model.parts()[1].name.as_str(),
                model.parts()[1].role,
                checked(&model)
                    .totals
                    .layers
                    .unwrap()
                    .printed_volume_mm3
                    .round()
            ),
            ("Block / Bore", role, printed_mm3)
        );
    }
    let cura = object_xml(2, "", &ring(100)).replace(
        "<mesh>",
        r#"<metadatagroup><metadata name="cura:anti_overhang_mesh">True</metadata></metadatagroup><mesh>"#,
    );
    assert_cube(
        package(
            &model_xml(
                "",
                &(object_xml(1, "", &cube()) + &cura),
                r#"<item objectid="1"/><item objectid="2"/>"#,
            ),
            &[],
        ),
        true,
    );
}

#[test]
fn a_bambu_project_pairs_parts_in_order_and_knows_its_plates() {
    let settings = br#"<config><object id="2"><metadata key="name" value="Lid &amp; pin"/><part id="1" subtype="normal_part"/><part id="1" subtype="modifier_part"/></object>
        <plate><metadata key="plater_id" value="1"/></plate>
        <plate><metadata key="plater_name" value="Spares"/><model_instance><metadata key="object_id" value="2"/><metadata key="instance_id" value="0"/></model_instance></plate></config>"#;
    let model = opened(package(
        &model_xml(
            "",
            &(object_xml(1, "", &cube()) + &holding(2, &[1, 1])),
            r#"<item objectid="2"/>"#,
        ),
        &[("Metadata/model_settings.config", settings)],
    ));
    assert_eq!(
        model
            .parts()
            .iter()
            .map(|part| (
                part.name.as_str(),
                part.role,
                part.plate.as_ref().map(|plate| plate.0)
            ))
            .collect::<Vec<_>>(),
        [
            ("Lid & pin", Role::Printed, Some(2)),
            ("Lid & pin", Role::Modifier, Some(2))
        ]
    );
    assert_eq!(model.parts()[0].plate, Some((2, "Spares".into())));
}

#[test]
fn disabled_items_are_left_out_unless_all_are() {
    let building = |build: &str| package(&model_xml("", &object_xml(1, "", &cube()), build), &[]);
    assert_cube(
        building(r#"<item objectid="1"/><item objectid="1" printable="0"/>"#),
        true,
    );
    assert_cube(building(r#"<item objectid="1" printable="0"/>"#), true);
}

#[test]
fn surfaces_may_be_open_and_beams_are_not_ignored_silently() {
    let verdict =
        |object: String| checked(&opened(package(&model_xml("", &object, ITEM), &[]))).verdict();
    assert_eq!(
        verdict(object_xml(1, r#"type="surface""#, &without(cube(), 0))),
        Verdict::Warn
    );
    let with_beams =
        |mesh: &Mesh| object_xml(1, "", mesh).replace("</mesh>", "<b:beamlattice/></mesh>");
    assert_eq!(verdict(with_beams(&cube())), Verdict::Warn);
    assert_refused(
        package(
            &model_xml(
                "",
                &with_beams(&Mesh::from_ids(cube().positions, Vec::new())),
                ITEM,
            ),
            &[],
        ),
        "beam lattice",
    );
}

#[test]
fn materials_colours_and_textures_reach_the_corners() {
    let groups = r##"<basematerials id="5"><base name="Red" displaycolor="#FF0000"/></basematerials>
        <m:colorgroup id="6"><m:color color="#00FF00"/><m:color color="#0000FF80"/></m:colorgroup>
        <m:texture2d id="7" path="/3D/a.png"/><m:texture2dgroup id="8" texid="7"><m:tex2coord u="0.5" v="1"/></m:texture2dgroup>"##;
    let object = object_xml(1, r#"pid="5" pindex="0""#, &cube())
        .replacen("v3=\"1\"", r#"v3="1" pid="6" p1="0" p2="1" p3="0""#, 1)
        .replacen("v3=\"7\"", r#"v3="7" pid="8" p1="0""#, 1);
    let scene = read_bytes(&package(
        &model_xml("", &format!("{groups}{object}"), ITEM),
        &[("3D/a.png", &png([9; 3]))],
    ))
    .unwrap();
    let model = placed(scene);
    assert_eq!(
        [0, 1].map(|triangle| color_at(&model, triangle, 1)),
        [[255, 0, 0, 255], [0, 0, 255, 128]]
    );
    assert_eq!(
        [1, 2].map(|triangle| texture_at(&model, triangle)),
        [None, Some(0)]
    );
}

#[test]
fn bad_packages_say_what_is_wrong() {
    let with =
        |attributes: &str, resources: &str| package(&model_xml(attributes, resources, ITEM), &[]);
    assert_refused(
        with("", &(holding(1, &[2]) + &holding(2, &[1]))),
        "contains itself",
    );
    assert_refused(
        with("", &holding(1, &[9])),
        "object 9 is used, but not defined",
    );
    assert_refused(
        with(r#"xmlns:f="urn:future" requiredextensions="f""#, ""),
        "urn:future",
    );
    assert_refused(
        with(
            "",
            &object_xml(1, "", &cube()).replace("v1=\"4\"", "v1=\"8\""),
        ),
        "triangle 3 of object 1 names vertex 8",
    );
    assert_refused(package(&cube_xml()[..400], &[]), "cut short");
    assert_refused(&package(&cube_xml(), &[])[..300], "cut short");
    assert_refused(
        package(
            &model_xml("", "", ""),
            &[("Metadata/plate_1.gcode", b"G28")],
        ),
        "sliced job",
    );
}

#[test]
fn packages_past_a_limit_are_refused() {
    let chain = |length: u32, width: usize| {
        let links: String = (1..length)
            .map(|id| holding(id, &vec![id + 1; width]))
            .collect();
        package(
            &model_xml("", &(links + &object_xml(length, "", &cube())), ITEM),
            &[],
        )
    };
    assert_refused(chain(40, 2), "limit of 1,000,000 instances");
    assert_refused(chain(5000, 1), "limit of 256 levels");
    assert_refused(
        package(&cube_xml().replace("<build>", &"<a>".repeat(5000)), &[]),
        "limit of 256 levels",
    );
    let mut bomb = package(&cube_xml(), &[]);
    let entry = bomb
        .windows(4)
        .rposition(|signature| signature == b"PK\x01\x02")
        .unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    assert_refused(bomb, "limit of 200 times");
}

#[test]
fn what_is_only_a_stand_in_or_is_dropped_is_said() {
    let alternatives = r#"xmlns:pa="http://schemas.microsoft.com/3dmanufacturing/production/alternatives/2021/04""#;
    let stand_in = opened(package(
        &model_xml(
            alternatives,
            &object_xml(1, r#"pa:modelresolution="lowres""#, &cube()),
            ITEM,
        ),
        &[],
    ));
    assert_eq!(kinds(&checked(&stand_in)), [Kind::UnappliedGeometry]);

    let tiled = r#"<m:texture2d id="7" path="/3D/a.png" tilestyleu="clamp"/><m:texture2dgroup id="8" texid="7"><m:tex2coord u="0" v="0"/></m:texture2dgroup>"#;
    let resources = format!("{tiled}{}", object_xml(1, r#"pid="8" pindex="0""#, &cube()));
    let scene = read_bytes(&package(
        &model_xml("", &resources, ITEM),
        &[("3D/a.png", &png([9; 3]))],
    ))
    .unwrap();
    assert!(scene.notes()[0].message.contains("clamp"));

    let empty = object_xml(2, "", &Mesh::default());
    assert_cube(
        package(
            &model_xml(
                "",
                &(object_xml(1, "", &cube()) + &empty),
                r#"<item objectid="1"/><item objectid="2"/>"#,
            ),
            &[],
        ),
        true,
    );
}
