//! What must hold for any mesh, tried on seeded random ones.

use crate::tests::support::*;
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};

fn point(random: &mut Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

/// A ring with every kind of damage.
pub fn damaged(random: &mut Rng, triangles: usize) -> Mesh {
    let mut mesh = ring(triangles);
    for _ in 0..random.usize(0..20) {
        let (at, vertex) = (
            random.usize(..mesh.triangles.len()),
            VertexId(random.u32(..mesh.positions.len() as u32)),
        );
        match random.u8(..6) {
            0 => _ = mesh.triangles.swap_remove(at),
            1 => mesh.triangles[at].swap(0, 1),
            2 => mesh.triangles.push(mesh.triangles[at]),
            3 => mesh.triangles[at][0] = vertex,
            4 => mesh.triangles[at][0] = mesh.triangles[at][1],
            _ => mesh.positions.push(point(random)),
        }
    }
    mesh
}

fn counts(totals: &Totals) -> Totals {
    Totals {
        area_mm2: 0.0,
        volume_mm3: totals.volume_mm3.map(f64::signum),
        bbox_mm: Default::default(),
        ..totals.clone()
    }
}

#[test]
fn totals_do_not_change_with_triangle_order_or_rigid_motion() {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let mesh = damaged(&mut random, if seed == 0 { 150_000 } else { 600 });
        let mut other = transformed(
            mesh.clone(),
            DAffine3::from_rotation_translation(
                DQuat::from_scaled_axis(point(&mut random) * 3.0),
                point(&mut random) * 1e4,
            ),
        );
        random.shuffle(&mut other.triangles);
        other
            .triangles
            .iter_mut()
            .for_each(|triangle| triangle.rotate_left(random.usize(..3)));
        let (before, after) = (topology(mesh).totals, topology(other).totals);
        assert_eq!(counts(&before), counts(&after), "seed {seed}");
        assert_near(after.area_mm2, before.area_mm2, 1e-9);
    }
}

#[test]
fn volume_does_not_change_with_rigid_motion() {
    let volume = topology(ring(600)).totals.volume_mm3.unwrap();
    let mut random = Rng::with_seed(1);
    for _ in 0..40 {
        let motion = DAffine3::from_rotation_translation(
            DQuat::from_scaled_axis(point(&mut random) * 3.0),
            point(&mut random) * 1e4,
        );
        assert_near(
            topology(transformed(ring(600), motion))
                .totals
                .volume_mm3
                .unwrap(),
            volume,
            1e-9,
        );
    }
}

/// By the separating axis theorem, in whole numbers: an oracle that shares nothing with the predicate.
fn meet_by_separating_axes(a: [glam::I64Vec3; 3], b: [glam::I64Vec3; 3]) -> bool {
    let edges = |[p, q, r]: [glam::I64Vec3; 3]| [q - p, r - q, p - r];
    let normals = [a, b].map(|triangle| edges(triangle)[0].cross(edges(triangle)[1]));
    let directions = [&edges(a)[..], &edges(b), &normals].concat();
    let mut axes = directions
        .iter()
        .flat_map(|u| directions.iter().map(|v| u.cross(*v)));
    !axes.any(|axis| {
        a.iter()
            .all(|p| b.iter().all(|q| axis.dot(*p) < axis.dot(*q)))
    })
}

#[test]
fn triangles_meet_exactly_when_no_axis_separates_them() {
    let mut random = Rng::with_seed(1);
    let mut outcomes = [0, 0];
    for round in 0..200_000 {
        // A small grid makes touching common, and a flat one coplanar pairs.
        let mut corner = || {
            glam::I64Vec3::new(
                random.i64(0..5),
                random.i64(0..5),
                if round % 4 == 0 { 0 } else { random.i64(0..4) },
            )
        };
        let (a, b) = (
            [corner(), corner(), corner()],
            [corner(), corner(), corner()],
        );
        let [first, second] = [a, b].map(|triangle| triangle.map(|corner| corner.as_dvec3()));
        if a.iter().any(|corner| b.contains(corner))
            || triangle::is_degenerate(first)
            || triangle::is_degenerate(second)
        {
            continue;
        }
        let meet = meet_by_separating_axes(a, b);
        assert_eq!(triangles_meet(first, second), meet, "{a:?} {b:?}");
        outcomes[usize::from(meet)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 20_000), "{outcomes:?}");
}

#[test]
fn nothing_changes_with_the_thread_count() {
    let mesh = damaged(&mut Rng::with_seed(3), 70_000);
    for target in [
        Target::STL,
        Target::TEXT_STL,
        Target::OBJ,
        Target::PLY,
        Target::THREE_MF,
    ] {
        let bytes = file_of(mesh.clone(), target);
        let [one, many] = [1, 5].map(|threads| {
            let run = || {
                let model = opened(&bytes);
                (
                    model.shapes[0].mesh.clone(),
                    format!("{:?}", checked(&model)),
                )
            };
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(run)
        });
        assert!(one == many, "{target:?}");
        assert!(one.0.triangles.len() + 20 > mesh.triangles.len());
    }
}

#[test]
fn a_repair_does_not_change_with_the_thread_count() {
    let broken = joined([
        holed(ring(6_000), 3),
        moved(inverted(ring(5_000)), [3.0, 1.0, 0.5]),
    ]);
    let repair = || edited(scene_of(broken.clone()), &[Edit::Repair(Repair::default())]);
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(repair)
    });
    assert!(
        one.scene
            .repair_log()
            .unwrap()
            .counts
            .contains_key(&RepairStep::Unite)
    );
    assert!(one.geometry(0).mesh == many.geometry(0).mesh);
}

#[test]
fn a_comparison_and_a_sweep_do_not_change_with_the_thread_count() {
    let [one, many] = [1, 5].map(|threads| {
        let run = || {
            let (old, new) = (
                piped(scene_of(ring(20_000))),
                piped(scene_of(cracked(&ring(18_000), 0.01))),
            );
            let comparison = Comparison::new(&old, &new, &Progress::default()).unwrap();
            let sweep = WeldSweep::new(&new.model, false, None, &Progress::default()).unwrap();
            (
                [comparison.new_from_old_mm, comparison.old_from_new_mm],
                comparison.farthest_point,
                comparison.summary(),
                sweep.steps,
            )
        };
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(run)
    });
    assert_eq!(one, many);
}

#[test]
fn edge_counts_equal_those_of_a_plain_map() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let soup = Mesh::new(
            (0..9).map(|_| point(&mut random)).collect(),
            (0..seed % 30 + 1)
                .map(|_| [0; 3].map(|_| random.u32(..9)))
                .collect(),
        );
        let mesh = if seed % 2 == 0 {
            soup
        } else {
            damaged(&mut random, 100)
        };
        let whole: Vec<_> = mesh
            .triangles
            .iter()
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .collect();
        let mut uses = BTreeMap::<_, [usize; 2]>::new();
        for (from, to) in whole
            .iter()
            .flat_map(|&&[a, b, c]| [(a, b), (b, c), (c, a)])
        {
            uses.entry((from.min(to), from.max(to))).or_default()[usize::from(from < to)] += 1;
        }
        let edges =
            |test: fn(usize, usize) -> bool| uses.values().filter(|[a, b]| test(*a, *b)).count();
        let distinct: BTreeSet<_> = whole
            .iter()
            .map(|&&triangle| BTreeSet::from(triangle))
            .collect();
        let expected = (
            edges(|a, b| a + b == 1),
            edges(|a, b| a + b == 2 && a != b),
            edges(|a, b| a + b > 2),
            edges(|a, b| a != b) == 0,
            whole.len() - distinct.len(),
        );
        let totals = topology(mesh).totals;
        assert_eq!(
            (
                totals.boundary_edges,
                totals.misoriented_edges,
                totals.non_manifold_edges,
                totals.closed,
                totals.duplicate_triangles
            ),
            expected,
            "seed {seed}"
        );
    }
}

/// Meshes that reach every path of the tree: exact contacts, needles, fans and piles.
fn tangle(seed: u64) -> Mesh {
    let mut random = Rng::with_seed(seed);
    let mut mesh = match seed % 4 {
        0 => Mesh::new(
            (0..40)
                .map(|_| (point(&mut random) * 3.0).round())
                .collect(),
            (0..random.usize(2..25))
                .map(|_| [0; 3].map(|_| random.u32(..40)))
                .collect(),
        ),
        1 => damaged(&mut random, 300),
        2 => joined([
            prism(&circle(10.0, 150), 8.0),
            moved(
                cuboid([0.0; 3], [1.0; 3]),
                (point(&mut random) * 9.0).round().into(),
            ),
        ]),
        _ => joined([prism(&circle(10.0, 120), 30.0)].into_iter().chain(vec![
            moved(
                cube(),
                (point(&mut random) * 12.0).into()
            );
            7
        ])),
    };
    for _ in 0..random.usize(0..3) {
        let vertex = random.usize(..mesh.positions.len());
        mesh.positions[vertex] +=
            (point(&mut random) * 9.0).round() * DVec3::new(1.0, 1.0, f64::from(random.u8(..2)));
    }
    if seed % 8 > 5 {
        transformed(
            mesh,
            DAffine3::from_quat(DQuat::from_scaled_axis(point(&mut random))),
        )
    } else {
        mesh
    }
}

#[test]
fn the_tree_finds_the_same_intersections_as_testing_all_pairs() {
    let mut found = 0;
    for seed in 0..120 {
        let mesh = tangle(seed);
        let sound = mesh.triangles_where(|id| !triangle::is_degenerate(mesh.points(id)));
        let expected: Vec<TriangleId> = sound
            .iter()
            .copied()
            .filter(|&a| {
                sound
                    .iter()
                    .any(|&b| triangles_meet(mesh.points(a), mesh.points(b)))
            })
            .collect();
        found += expected.len();
        assert_eq!(
            intersecting_triangles(&Shape::of_mesh(mesh)),
            expected,
            "seed {seed}"
        );
    }
    assert!(found > 1000);
}

#[test]
fn a_tangle_too_dense_to_list_still_counts_every_triangle() {
    let mut random = Rng::with_seed(1);
    let mut mesh = Mesh::new(
        (0..9000).map(|_| point(&mut random)).collect(),
        (0..3000)
            .map(|first| [3 * first, 3 * first + 1, 3 * first + 2])
            .collect(),
    );
    let expected = mesh.triangles_where(|a| {
        mesh.triangle_ids()
            .any(|b| triangles_meet(mesh.points(a), mesh.points(b)))
    });
    mesh = joined([mesh, moved(cube(), [5.0; 3])]);
    assert_eq!(intersecting_triangles(&Shape::of_mesh(mesh)), expected);
}

#[test]
fn rays_and_nearest_points_equal_those_of_all_triangles() {
    for seed in 0..40 {
        let (shape, mut random) = (Shape::of_mesh(tangle(seed)), Rng::with_seed(seed));
        let triangles = || shape.mesh.triangle_ids().map(|id| shape.mesh.points(id));
        for _ in 0..50 {
            let origin = shape.bounds().centre() + point(&mut random) * shape.bounds().diagonal();
            let ray = Ray {
                origin,
                direction: shape.bounds().centre() + point(&mut random) * 4.0 - origin,
            };
            let hit = triangles()
                .filter_map(|face| triangle::hit(face, &ray))
                .map(|hit| hit.0)
                .filter(|&distance| distance >= 0.0)
                .reduce(f64::min);
            assert_near(
                shape
                    .bvh()
                    .first_hit(&shape.mesh, &ray, 0.0..f64::INFINITY, |_| true)
                    .map_or(0.0, |hit| hit.distance),
                hit.unwrap_or(0.0),
                1e-9,
            );
            let nearest = triangles()
                .map(|face| triangle::nearest_point(face, origin).distance(origin))
                .fold(f64::INFINITY, f64::min);
            assert_near(
                shape
                    .bvh()
                    .nearest(&shape.mesh, origin)
                    .unwrap()
                    .distance
                    .abs(),
                nearest,
                1e-7,
            );
        }
    }
}

#[test]
fn a_packet_offers_every_triangle_that_a_beam_reaches_and_few_others() {
    use crate::spatial::{Beam, PACKET_BEAMS, Tracer, set_bits};
    let (mut reached, mut offered) = (0, 0);
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let scale = [1.0, 1e-25, 1e25, 1e-3][seed as usize / 8 % 4];
        let placed = DAffine3::from_scale(DVec3::splat(scale))
            * DAffine3::from_translation(point(&mut random) * 1e4);
        let shape = Shape::of_mesh(transformed(tangle(seed), placed));
        let (mesh, bvh) = (&*shape.mesh, shape.bvh());
        let beam = |lane: usize| {
            let own = mesh.points(TriangleId(random.u32(..mesh.triangles.len() as u32)));
            // A packet of rays alone has a test of its own.
            let corners = if lane.is_multiple_of(2) && seed % 3 > 0 {
                own
            } else {
                [own[lane % 3]; 3]
            };
            Beam::new(
                corners,
                (-triangle::normal(own)).normalize_or(DVec3::X),
                random.f64() * 20.0 * scale,
            )
        };
        let beams: Vec<_> = (0..PACKET_BEAMS).map(beam).collect();
        let mut pairs: BTreeSet<(usize, TriangleId)> = BTreeSet::new();
        Tracer::new(bvh, mesh).trace(&beams, &mut |slot, reaching| {
            pairs.extend(set_bits(reaching).map(|lane| (lane, bvh.order()[slot])));
            0
        });
        offered += pairs.len();
        for (lane, beam) in beams.iter().enumerate() {
            let origins = beam
                .corners
                .into_iter()
                .chain([triangle::centroid(beam.corners)]);
            for id in mesh
                .triangle_ids()
                .filter(|&id| bvh.copies.iter().all(|&(_, copy)| TriangleId(copy) != id))
            {
                let is_hit = |origin| {
                    let (face, ray) = (
                        mesh.points(id),
                        Ray {
                            origin,
                            direction: beam.direction,
                        },
                    );
                    // A face seen edge-on gives a distance that is all rounding.
                    triangle::normal(face).dot(ray.direction).abs() > 1e-3
                        && triangle::hit(face, &ray)
                            .is_some_and(|hit| (0.0..beam.length).contains(&hit.0))
                };
                if origins.clone().any(is_hit) {
                    assert!(
                        pairs.contains(&(lane, id)),
                        "seed {seed}, lane {lane}, triangle {id}"
                    );
                    reached += 1;
                }
            }
        }
    }
    assert!(
        reached > 5000 && offered < 3 * reached,
        "{reached} of {offered}"
    );
}
