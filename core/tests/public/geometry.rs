//! Normals, sections, clusters and picking.

use crate::support::*;
use glam::Vec3;

fn creased(mesh: &Mesh, degrees: f64) -> Vec<[Vec3; 3]> {
    let normals = normals::Creased::new(mesh, degrees);
    mesh.triangle_ids()
        .map(|id| [0, 1, 2].map(|corner| normals.at(id, corner)))
        .collect()
}

#[test]
fn normals_are_unit_vectors_for_any_input() {
    let mut mesh = cuboid([0.0; 3], [1e-3; 3]);
    mesh.positions
        .extend([DVec3::ONE, DVec3::ONE, DVec3::ONE, DVec3::ZERO]);
    mesh.triangles
        .extend(triangles_from([[8, 9, 10], [0, 0, 1]]));
    let all = [normals::smooth(&mesh), creased(&mesh, 30.0).concat()].concat();
    assert!(all.iter().all(|normal| normal.is_normalized()));
    assert_eq!(
        (creased(&mesh, 30.0)[0][0], creased(&mesh, 30.0)[2]),
        (Vec3::NEG_Z, [Vec3::Z; 3])
    );
}

#[test]
fn smoothing_weighs_by_area_and_stops_at_a_crease() {
    let roof = Mesh::new(
        vec![DVec3::ZERO, DVec3::Y, DVec3::X * 3.0, DVec3::NEG_Z],
        vec![[0, 2, 1], [0, 1, 3]],
    );
    assert!(normals::smooth(&roof)[0].abs_diff_eq(Vec3::new(-1.0, 0.0, 3.0).normalize(), 1e-6));
    assert_eq!(creased(&roof, 30.0)[0][0], Vec3::Z);
    assert!(creased(&roof, 100.0)[0][0].abs_diff_eq(normals::smooth(&roof)[0], 1e-6));
}

#[test]
fn a_section_fills_the_material_and_leaves_cavities_open() {
    let hollow = joined([cube(), inverted(cuboid([2.0; 3], [6.0; 3]))]);
    for (axis, mirror) in [(0, 1.0), (1, -1.0), (2, -1.0)] {
        let model = placed(instanced(
            hollow.clone(),
            &[DAffine3::from_scale(DVec3::new(mirror, 1.0, 1.0))],
        ));
        let section = Section::new(
            &model,
            Plane {
                axis,
                position_mm: 5.0,
            },
            |_, _| true,
            &Progress::default(),
        )
        .unwrap();
        assert_near(
            section.caps.iter().map(|&cap| area_of(cap)).sum(),
            84.0,
            1e-6,
        );
        assert!(
            section
                .caps
                .as_flattened()
                .iter()
                .all(|corner| corner[axis] == 5.0)
        );
    }
}

#[test]
fn clusters_hold_every_triangle_once_and_cull_only_back_faces() {
    let mesh = ring(60_000);
    let clusters = Clusters::new(&mesh, |id| id.0 % 2);
    let mut sorted = clusters.order.clone();
    sorted.sort_unstable();
    assert!(sorted.into_iter().eq(mesh.triangle_ids()));
    assert!(
        clusters
            .list
            .iter()
            .flat_map(|cluster| cluster.run.clone())
            .eq(0..mesh.triangles.len() as u32)
    );
    for eye in [
        DVec3::new(200.0, 50.0, 90.0).extend(1.0),
        DVec3::Z.extend(0.0),
    ] {
        let culled = clusters
            .list
            .iter()
            .filter(|cluster| cluster.faces_away_from(eye));
        let faces: Vec<_> = culled
            .flat_map(|cluster| cluster.run.clone())
            .map(|slot| mesh.points(clusters.order[slot as usize]))
            .collect();
        assert!(faces.len() > 1000);
        assert!(
            faces
                .iter()
                .all(|&face| triangle::cross(face).dot(eye.truncate() - face[0] * eye.w) < 0.0)
        );
    }
}

#[test]
fn a_simplified_mesh_is_smaller_and_keeps_the_shape() {
    let mesh = ring(60_000);
    let rough = simplify(&mesh, mesh.bounds(), 32.0);
    assert!(rough.mesh.triangles.len() < 10_000);
    assert!(
        (0..)
            .map(TriangleId)
            .zip(&rough.sources)
            .all(|(id, &source)| {
                triangle::centroid(rough.mesh.points(id))
                    .distance(triangle::centroid(mesh.points(source)))
                    < 7.0
            })
    );
}

#[test]
fn picking_names_the_instance_the_triangle_and_the_wall() {
    let model = placed(instanced(
        cube(),
        &[
            DAffine3::IDENTITY,
            DAffine3::from_scale(DVec3::new(-1.0, 1.0, 0.3)),
        ],
    ));
    let picked = model
        .pick(
            &Ray {
                origin: DVec3::new(-8.0, 1.0, 50.0),
                direction: DVec3::NEG_Z,
            },
            0.0..f64::INFINITY,
            |_, _| true,
        )
        .unwrap();
    assert_eq!(
        (picked.placement, picked.triangle, picked.normal),
        (1, TriangleId(2), DVec3::Z)
    );
    assert_near(model.thickness_at(&picked).unwrap(), 3.0, 1e-9);
}

#[test]
fn a_place_under_a_roof_is_looked_at_from_the_side() {
    let model = model(joined([
        cube(),
        cuboid([-10.0, -10.0, 14.0], [20.0, 20.0, 15.0]),
    ]));
    let point = DVec3::new(5.0, 5.0, 10.0);
    let direction = model.clear_view(point, 1.0, DVec3::Z, |_, _| true);
    assert!(
        direction.z > 0.0
            && model
                .pick(
                    &Ray {
                        origin: point,
                        direction
                    },
                    0.01..f64::INFINITY,
                    |_, _| true
                )
                .is_none()
    );
}

#[test]
fn a_cavity_belongs_to_the_body_that_it_is_in_and_not_to_a_smaller_one_whose_box_holds_it() {
    let hoop = ring(2000);
    let (middle, size) = (hoop.bounds().centre(), hoop.bounds().size());
    let box_of = |half: DVec3| cuboid((middle - half).into(), (middle + half).into());
    let cavity = inverted(box_of(DVec3::splat(size.min_element() / 10.0)));
    let model = model(joined([cavity, box_of(size), hoop]));
    let body_at = |triangle: u32| model.shape(0).body_of(TriangleId(triangle));
    assert_eq!([0, 12, 24].map(body_at), [0, 0, 1]);
}
