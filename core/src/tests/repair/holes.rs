//! The patches that fill holes.

use super::*;

#[test]
fn a_flat_hole_is_filled_round_its_island_so_that_a_pocket_stays_open() {
    let mut plate = pocketed_plate(20.0, 3.0);
    plate.triangles.drain(2..10);
    let model = repaired(scene_of(plate));
    assert_eq!(log(&model).phrases(), ["filled 1 hole"]);
    assert_near(
        sound_totals(&model).volume_mm3.unwrap(),
        50_000.0 - 1200.0,
        1e-9,
    );
}

#[test]
fn a_curved_hole_is_filled_on_its_curve() {
    let mut mesh = ball(40);
    let whole = mesh.clone();
    let middle = DVec3::new(0.6, 0.6, 0.53) * 20.0;
    mesh.triangles
        .retain(|&corners| triangle::centroid(whole.points_of(corners)).distance(middle) > 7.0);
    let model = repaired(scene_of(mesh));
    sound_totals(&model);
    // A flat lid would lie 1.2 mm under the surface.
    let farthest = log(&model)
        .added
        .iter()
        .map(|&face| (triangle::centroid(face).length() - 20.0).abs())
        .fold(0.0, f64::max);
    assert!(farthest < 0.25, "{farthest}");
}

#[test]
fn a_sheet_is_called_a_sheet_and_a_hole_can_be_left() {
    let mut sheet = cube();
    sheet.triangles.truncate(2);
    let model = repaired(scene_of(joined([
        moved(sheet, [30.0, 0.0, 0.0]),
        without(cube(), 5),
    ])));
    assert_eq!(
        (
            log(&model).sheets.len(),
            Totals::of(&model).holes,
            model.triangle_count()
        ),
        (1, 1, 14)
    );

    let holed = scene_of(holed(ring(2000), 3));
    let key = log(&repaired(holed.clone())).places[&RepairStep::FillHoles][1].key;
    let leaving_one = Repair {
        left_holes: [key].into(),
        ..Repair::default()
    };
    let filling_none = Repair {
        skipped: [RepairStep::FillHoles].into(),
        ..Repair::default()
    };
    assert_eq!(
        [leaving_one, filling_none].map(|repair| Totals::of(&edited(
            holed.clone(),
            &[Edit::Repair(repair)]
        ))
        .holes),
        [1, 3]
    );
}

#[test]
fn a_patch_keeps_clear_of_the_part_that_it_closes() {
    for corner in VertexId::all(8) {
        // Of the two smallest ways to close a cube without three of its faces, one lies back on the other three.
        let mut mesh = cube();
        let (whole, gone) = (mesh.clone(), mesh.position(corner));
        let is_beside = |corners: [VertexId; 3]| {
            triangle::centroid(whole.points_of(corners))
                .cmpeq(gone)
                .any()
        };
        mesh.triangles.retain(|&corners| !is_beside(corners));
        let model = repaired(scene_of(mesh));
        assert!(
            log(&model).removed.is_empty() && !steps(&model).contains(&RepairStep::Unite),
            "{corner}"
        );
        // The patch runs through the six corners of the hole, so it leaves between a half and the whole.
        let totals = sound_totals(&model);
        assert!(
            (500.0 - 1e-6..=1000.0).contains(&totals.volume_mm3.unwrap()),
            "{corner}: {totals:?}"
        );
        // The three faces that were left are still there, whole.
        let mended = model.shape(0);
        for &corners in whole
            .triangles
            .iter()
            .filter(|&&corners| !is_beside(corners))
        {
            let middle = triangle::centroid(whole.points_of(corners));
            assert!(
                mended
                    .bvh()
                    .nearest(&mended.mesh, middle)
                    .unwrap()
                    .distance
                    .abs()
                    < 1e-9,
                "{corner}"
            );
        }
    }
}

#[test]
fn two_faces_that_are_gone_come_back_flat_and_round_their_island() {
    let whole = transformed(pocketed_plate(20.0, 3.0), DAffine3::from_rotation_z(0.3));
    let mut plate = whole.clone();
    // The front, and then the top.
    plate.triangles.drain(20..22);
    plate.triangles.drain(2..10);
    let model = repaired(scene_of(plate));
    assert_eq!(log(&model).phrases(), ["filled 1 hole"]);
    let totals = sound_totals(&model);
    assert_eq!(
        (totals.triangles, totals.shells),
        (whole.triangles.len(), 1)
    );
    assert_near(totals.volume_mm3.unwrap(), 50_000.0 - 1200.0, 1e-6);
}

#[test]
fn a_curved_sheet_is_not_taken_for_a_solid_without_its_flat_faces() {
    let mut sheet = prism(&circle(50.0, 60), 20.0);
    sheet.triangles = sheet.triangles[2 * 58..][..16].to_vec();
    let model = repaired(scene_of(sheet));
    assert_eq!((log(&model).sheets.len(), log(&model).added.len()), (1, 0));
}

#[test]
fn corners_that_are_in_a_plane_by_chance_are_not_taken_for_a_face() {
    let whole = prism(&circle(10.0, 6), 5.0);
    let volume = Totals::of(&model(whole.clone())).volume_mm3.unwrap();
    let shares_an_edge = |a: [VertexId; 3], b: [VertexId; 3]| {
        a.iter().filter(|vertex| b.contains(vertex)).count() == 2
    };
    let caps = &whole.triangles[..8];
    for &middle in &whole.triangles[8..] {
        // Half of a side, its other half or a neighbour's, and a piece of a cap.
        let cap = *caps
            .iter()
            .find(|&&cap| shares_an_edge(cap, middle))
            .unwrap();
        for &side in whole.triangles[8..]
            .iter()
            .filter(|&&side| shares_an_edge(side, middle))
        {
            let mut mesh = whole.clone();
            mesh.triangles
                .retain(|corners| ![middle, cap, side].contains(corners));
            assert_near(
                sound_totals(&repaired(scene_of(mesh))).volume_mm3.unwrap(),
                volume,
                1e-6,
            );
        }
    }
}
