//! A part in another pose.

use crate::support::*;
use fastrand::Rng;

fn in_random_pose(mesh: Mesh, random: &mut Rng) -> Mesh {
    let mut number = || random.f64() * 2.0 - 1.0;
    let turn = DQuat::from_xyzw(number(), number(), number(), number()).normalize();
    transformed(
        mesh,
        DAffine3::from_rotation_translation(turn, DVec3::new(number(), number(), number()) * 100.0),
    )
}

/// As read from an STL.
fn exported(mesh: Mesh) -> Checked {
    Pipeline::default()
        .for_soundness()
        .run(read_bytes(&stl(mesh)).unwrap().into(), &Progress::default())
        .unwrap()
}

/// The same surface, with no triangle in common.
fn subdivided(mesh: &Mesh) -> Mesh {
    let faces = mesh.triangle_ids().flat_map(|id| {
        let [a, b, c] = mesh.points(id);
        let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
        [a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca]
    });
    Mesh::new(
        faces.collect(),
        (0..4 * mesh.triangles.len() as u32)
            .map(|id| [3 * id, 3 * id + 1, 3 * id + 2])
            .collect(),
    )
}

fn bracket() -> Mesh {
    prism(
        &[
            [0.0, 0.0],
            [40.0, 0.0],
            [40.0, 6.0],
            [9.0, 8.0],
            [7.0, 25.0],
            [0.0, 25.0],
        ],
        14.0,
    )
}

#[test]
fn a_part_that_was_only_moved_or_turned_is_said_to_be_so() {
    let compare = |new: Mesh| {
        Comparison::new(&exported(bracket()), &exported(new), &Progress::default()).unwrap()
    };
    assert_eq!(
        compare(moved(bracket(), [3.0, 4.0, 0.0])).summary(),
        "the same shape, only moved by 5 mm"
    );
    let turned = compare(transformed(
        bracket(),
        DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_2),
    ));
    assert!(
        !turned.identical
            && turned
                .summary()
                .starts_with("the same shape, only turned by 90°"),
        "{}",
        turned.summary()
    );
    // These have the same area and volume, and are other shapes.
    let apart = |gap: f64| exported(joined([bracket(), moved(cube(), [50.0 + gap, 0.0, 0.0])]));
    assert!(
        !Comparison::new(&apart(0.0), &apart(0.3), &Progress::default())
            .unwrap()
            .is_only_moved
    );
}

#[test]
fn aligning_leaves_only_a_dent_whatever_the_pose_and_the_triangles() {
    let mut random = Rng::with_seed(3);
    for round in 0..12 {
        let old = [bracket(), ring(3000), pocketed_plate(20.0, 3.0)][round % 3].clone();
        let mut new = if round < 6 {
            old.clone()
        } else {
            subdivided(&old)
        };
        let id = TriangleId(random.u32(..new.triangles.len() as u32));
        let (corners, face) = (new.triangles[id], new.points(id));
        new.positions
            .push(triangle::centroid(face) - triangle::normal(face) * 0.5);
        let tip = VertexId::at(new.positions.len() - 1);
        new.triangles.splice(
            id.index()..=id.index(),
            [0, 1, 2].map(|side| [corners[side], corners[(side + 1) % 3], tip]),
        );

        let comparison = Comparison::aligned(
            &exported(old),
            &exported(in_random_pose(new, &mut random)),
            &Progress::default(),
        )
        .unwrap();
        assert!(
            (0.3..0.502).contains(&comparison.max_deviation_mm()),
            "round {round}: {}",
            comparison.max_deviation_mm()
        );
        let field = comparison.field(&Progress::default()).unwrap();
        let shown = field
            .iter()
            .filter(|patch| patch.values_mm.iter().any(|mm| mm.abs() > 0.01));
        let shown_area: f64 = shown.map(|patch| area_of(patch.corners)).sum();
        assert!(
            shown_area < area_of(face) * 1.1 + 5.0,
            "round {round}: {shown_area}"
        );
    }
}

#[test]
fn one_outlier_does_not_set_the_range_of_the_map() {
    let spike = cuboid([4.9, 4.9, 10.2], [5.1, 5.1, 40.0]);
    let new = joined([cuboid([0.0; 3], [10.0, 10.0, 10.2]), spike]);
    let comparison =
        Comparison::new(&exported(cube()), &exported(new), &Progress::default()).unwrap();
    assert!(
        comparison.max_deviation_mm() > 29.0
            && comparison.map_range_mm(&comparison.field(&Progress::default()).unwrap()) < 2.0,
        "{}",
        comparison.map_range_mm(&comparison.field(&Progress::default()).unwrap())
    );
}
