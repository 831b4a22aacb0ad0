//! A sound and a broken mesh for each topology check.

use crate::tests::support::*;

#[test]
fn a_cube_is_sound() {
    let report = topology(cube());
    let bbox_mm = Bounds {
        min: DVec3::ZERO,
        max: DVec3::splat(10.0),
    };
    assert_eq!(
        report.totals,
        Totals {
            triangles: 12,
            vertices: 8,
            bbox_mm,
            area_mm2: 600.0,
            closed: true,
            volume_mm3: Some(1000.0),
            shells: 1,
            ..Totals::default()
        }
    );
    assert_eq!((report.verdict(), kinds(&report)), (Verdict::Pass, vec![]));
}

#[test]
fn a_hole_has_a_perimeter_a_position_and_a_side() {
    let report = topology(without(without(cube(), 2), 2));
    assert_eq!(
        (
            report.totals.boundary_edges,
            report.totals.holes,
            report.totals.volume_mm3
        ),
        (4, 1, None)
    );
    assert_eq!(
        (report.verdict(), kinds(&report)),
        (Verdict::Fail, vec![Kind::BoundaryEdges])
    );
    let hole = &report.findings[0].places[0];
    assert_eq!(
        (hole.length_mm, hole.position, hole.facing),
        (40.0, DVec3::new(5.0, 5.0, 10.0), DVec3::Z)
    );
}

#[test]
fn a_flipped_face_is_one_patch_and_no_hole() {
    let mut mesh = cube();
    mesh.triangles[..2]
        .iter_mut()
        .for_each(|triangle| triangle.swap(0, 1));
    let report = topology(mesh);
    assert_eq!(
        (
            report.totals.misoriented_edges,
            report.totals.boundary_edges,
            report.totals.closed
        ),
        (4, 0, false)
    );
    assert_eq!(kinds(&report), [Kind::MisorientedEdges]);
    assert_eq!(
        report.findings[0].places[0].defect.marks.triangles,
        [0, 1].map(TriangleId)
    );
}

#[test]
fn the_inward_faces_are_the_flipped_ones_even_when_they_are_most() {
    let mut mesh = inverted(cube());
    mesh.triangles[..2]
        .iter_mut()
        .for_each(|triangle| triangle.swap(0, 1));
    assert_eq!(
        topology(mesh).findings[0].places[0].defect.marks.triangles,
        Vec::from_iter((2..12).map(TriangleId))
    );
}

#[test]
fn an_inward_shell_is_inverted_unless_it_is_a_cavity() {
    let inner = || inverted(cuboid([2.0; 3], [4.0; 3]));
    assert_eq!(kinds(&topology(inverted(cube()))), [Kind::InvertedShells]);
    assert_eq!(
        topology(joined([cube(), moved(inner(), [20.0, 0.0, 0.0])]))
            .totals
            .inverted_shells,
        1
    );
    let hollow = topology(joined([cube(), inner()]));
    assert_eq!(
        (hollow.verdict(), hollow.totals.volume_mm3),
        (Verdict::Pass, Some(992.0))
    );
    // Within the ring's box, and not in its material.
    assert_eq!(
        topology(joined([ring(2000), moved(inner(), [0.0, 0.0, 17.0])]))
            .totals
            .inverted_shells,
        1
    );
}

#[test]
fn touching_cubes_pass_and_an_extra_face_fails() {
    let beside = |by| Report::of_topology(&opened(stl(joined([cube(), moved(cube(), by)]))));
    let (on_edge, on_corner) = (beside([10.0, 10.0, 0.0]), beside([10.0; 3]));
    assert_eq!(
        (kinds(&on_edge), on_edge.verdict(), on_edge.totals.shells),
        (vec![Kind::NonManifoldEdges], Verdict::Pass, 1)
    );
    assert_eq!(
        (
            kinds(&on_corner),
            on_corner.verdict(),
            on_corner.totals.shells
        ),
        (vec![Kind::NonManifoldVertices], Verdict::Pass, 2)
    );
    let mut doubled = cube();
    doubled.triangles.push([3, 2, 0].map(VertexId));
    let report = topology(doubled);
    assert_eq!(
        (
            report.totals.duplicate_triangles,
            report.totals.non_manifold_edges,
            report.verdict()
        ),
        (1, 3, Verdict::Fail)
    );
}

#[test]
fn flat_and_collapsed_triangles_are_degenerate_and_small_ones_are_not() {
    let mut mesh = cube();
    mesh.positions.push(DVec3::new(5.0, 0.0, 0.0));
    mesh.triangles.splice(
        4..5,
        triangles_from([[0, 8, 5], [8, 1, 5], [0, 1, 8], [2, 2, 3]]),
    );
    let report = topology(mesh);
    assert_eq!(
        (
            report.totals.degenerate_triangles,
            report.totals.collapsed_triangles,
            report.totals.closed
        ),
        (2, 1, true)
    );
    assert_eq!(
        (kinds(&report), report.verdict()),
        (vec![Kind::DegenerateTriangles], Verdict::Pass)
    );
    assert_eq!(
        topology(cuboid([0.0; 3], [1e-6; 3])).verdict(),
        Verdict::Pass
    );
}

#[test]
fn orphans_are_information_and_stay_out_of_the_box() {
    let mut mesh = cube();
    mesh.positions.push(DVec3::splat(99.0));
    let report = topology(mesh);
    assert_eq!(
        (
            report.totals.vertices,
            report.totals.orphan_vertices,
            report.totals.bbox_mm.max.x
        ),
        (9, 1, 10.0)
    );
    assert_eq!(
        (kinds(&report), report.verdict()),
        (vec![Kind::OrphanVertices], Verdict::Pass)
    );
}

#[test]
fn a_double_sided_sheet_has_no_volume() {
    let report = topology(Mesh::new(
        cube().positions[..3].to_vec(),
        vec![[0, 1, 2], [0, 2, 1]],
    ));
    assert_eq!(
        (
            report.totals.closed,
            report.findings[0].kind,
            report.verdict()
        ),
        (true, Kind::NoVolume, Verdict::Fail)
    );
}

#[test]
fn a_mesh_open_only_by_index_keeps_its_counts_and_passes() {
    let report = topology(cube().unshared());
    assert_eq!(
        (report.totals.boundary_edges, report.totals.closed),
        (36, false)
    );
    assert_eq!(
        (kinds(&report), report.verdict()),
        (vec![Kind::OpenByIndex], Verdict::Pass)
    );
    assert_eq!(
        topology(inverted(cube()).unshared()).verdict(),
        Verdict::Fail
    );
    let with_hole = topology(without(cube(), 0).unshared());
    assert_eq!(
        (
            with_hole.verdict(),
            with_hole.finding(Kind::BoundaryEdges).unwrap().place_count
        ),
        (Verdict::Fail, 1)
    );
}

#[test]
fn instances_are_summed_as_placed() {
    let transforms = [
        DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0)),
        DAffine3::from_scale(DVec3::new(2.0, 1.0, 0.5)),
    ];
    let totals = Totals::of(&placed(instanced(cube(), &transforms)));
    assert_eq!(
        (
            totals.triangles,
            totals.volume_mm3,
            totals.area_mm2,
            totals.bbox_mm.min.x
        ),
        (24, Some(2000.0), 1300.0, -10.0)
    );
    let report = Report::of_topology(&placed(instanced(
        without(without(cube(), 2), 2),
        &transforms,
    )));
    let holes: Vec<_> = report.findings[0]
        .places
        .iter()
        .map(|hole| (hole.length_mm, hole.position.to_array(), hole.facing))
        .collect();
    assert_eq!(
        holes,
        [
            (40.0, [-5.0, 5.0, 10.0], DVec3::Z),
            (60.0, [10.0, 5.0, 5.0], DVec3::Z)
        ]
    );
}

#[test]
fn a_part_far_from_the_origin_keeps_its_digits() {
    assert_near(
        topology(moved(cuboid([0.0; 3], [0.3; 3]), [5e8, 4e9, 0.0]))
            .totals
            .volume_mm3
            .unwrap(),
        0.027,
        1e-5,
    );
}

#[test]
fn unit_and_up_axis_override_the_file() {
    let options = Options {
        unit: Some(Unit::Centimetre),
        up: Some(Up::Y),
    };
    let bounds = Model::new(scene_of(cuboid([0.0; 3], [1.0, 2.0, 3.0])).into(), options).bounds;
    assert_eq!(
        (bounds.min.to_array(), bounds.max.to_array()),
        ([0.0, -30.0, 0.0], [10.0, 0.0, 20.0])
    );
}

/// The cube with the vertices of its top doubled, and the copies `gap` higher.
fn with_loose_lid(gap: f64) -> Mesh {
    let mut mesh = cube();
    mesh.positions.extend_from_within(4..8);
    for position in &mut mesh.positions[8..] {
        position.z += gap;
    }
    for lid in &mut mesh.triangles[2..4] {
        *lid = lid.map(|vertex| VertexId(vertex.0 + 4));
    }
    mesh
}

#[test]
fn a_crack_under_a_millionth_of_the_diagonal_is_a_hairline_and_no_hole() {
    for gap in [1e-13, 1.5e-5] {
        let report = checked(&model(with_loose_lid(gap)));
        assert_eq!(
            (kinds(&report), report.verdict()),
            (vec![Kind::HairlineCracks], Verdict::Pass),
            "{gap}"
        );
        assert_eq!(
            (report.totals.boundary_edges, report.findings[0].count),
            (8, 8)
        );
    }
    assert_eq!(
        topology(with_loose_lid(2e-5)).findings[0].kind,
        Kind::BoundaryEdges
    );
}

#[test]
fn a_real_hole_beside_a_hairline_is_still_found() {
    let report = topology(without(with_loose_lid(1e-9), 0));
    assert_eq!(
        (kinds(&report), report.findings[0].count),
        (vec![Kind::BoundaryEdges, Kind::HairlineCracks], 3)
    );
}

#[test]
fn a_hole_gives_its_width_and_a_crack_its_gap() {
    let width = |mesh| topology(mesh).findings[0].places[0].width_mm.unwrap();
    let slab = || cuboid([0.0; 3], [30.0, 4.0, 10.0]);
    assert_near(width(without(without(slab(), 2), 2)), 4.0, 1e-9);
    assert_near(width(without(cube(), 2)), 50_f64.sqrt(), 1e-9);
    assert_near(width(with_loose_lid(0.02)), 0.02, 1e-6);

    // A box without its lid, and with a thin fin whose short edges are most of the rim's.
    let fin = |y: f64| (0..20).map(move |step| [20.0 + 0.1 * f64::from(step), y]);
    let outline: Vec<[f64; 2]> = [[0.0, 10.05], [0.0, 0.0], [20.0, 0.0]]
        .into_iter()
        .chain(fin(10.0))
        .chain(fin(10.1).rev())
        .chain([[20.0, 20.0], [0.0, 20.0]])
        .collect();
    let mut open = prism(&outline, 5.0);
    open.triangles
        .retain(|corners| corners.iter().any(|&vertex| vertex.index() < outline.len()));
    assert_near(width(open), 20.0, 1e-9);
}
