//! Shapes that make simple algorithms quadratic. Each is checked at two sizes, four times apart.

use crate::shapes::*;
use crate::timed;
use meshloupe_core::edit::{Edit, Weld};
use meshloupe_core::glam::{DAffine3, DQuat, DVec3};
use meshloupe_core::mesh::{Mesh, VertexId};
use meshloupe_core::project::Pipeline;
use meshloupe_core::{Progress, Scene};

fn tilted(mesh: Mesh) -> Scene {
    scene_of(transformed(
        mesh,
        DAffine3::from_quat(DQuat::from_scaled_axis(DVec3::new(0.5, 0.6, 0.2))),
    ))
}

/// A disc whose faces are each one fan round their middle.
fn disc(sides: usize, height: f64) -> Mesh {
    let mut mesh = prism(&circle(50.0, sides), height);
    let (sides, middle) = (sides as u32, 2 * sides as u32);
    mesh.triangles.drain(..2 * (sides as usize - 2));
    mesh.positions.extend([DVec3::ZERO, DVec3::Z * height]);
    mesh.triangles.extend((0..sides).flat_map(|a| {
        [
            [middle, (a + 1) % sides, a],
            [middle + 1, sides + a, sides + (a + 1) % sides],
        ]
        .map(|corners| corners.map(VertexId))
    }));
    mesh
}

fn spread(index: usize) -> DVec3 {
    DVec3::new(
        (index % 50) as f64,
        (index / 50 % 50) as f64,
        (index / 2500) as f64,
    ) * 12.0
}

fn instances(count: usize, place: fn(usize) -> DVec3) -> Scene {
    let transform = |object: usize| {
        DAffine3::from_rotation_translation(DQuat::from_rotation_z(object as f64), place(object))
    };
    instanced(
        prism(&circle(4.0, 64), 5.0),
        &(0..count).map(transform).collect::<Vec<_>>(),
    )
}

type Case = (&'static str, usize, fn(usize) -> Scene, Weld);

const CASES: [Case; 10] = [
    (
        "long thin triangles: a tilted rod",
        100_000,
        |sides| tilted(prism(&circle(30.0, sides), 40.0)),
        Weld::Auto,
    ),
    (
        "a fan round one vertex",
        100_000,
        |sides| tilted(disc(sides, 5.0)),
        Weld::Auto,
    ),
    (
        "two fans, a thin wall apart",
        100_000,
        |sides| scene_of(disc(sides, 0.3)),
        Weld::Auto,
    ),
    (
        "small shells",
        100_000,
        |count| {
            scene_of(joined(
                (0..count).map(|index| moved(cube(), spread(index).into())),
            ))
        },
        Weld::Auto,
    ),
    (
        "cavities in one solid",
        100_000,
        |count| {
            scene_of(joined(
                (0..count)
                    .map(|index| moved(inverted(cube()), spread(index).into()))
                    .chain([cuboid([-5.0; 3], [700.0; 3])]),
            ))
        },
        Weld::Auto,
    ),
    (
        "instances",
        10_000,
        |count| instances(count, spread),
        Weld::Auto,
    ),
    (
        "instances in one spot",
        10_000,
        |count| instances(count, |_| DVec3::ZERO),
        Weld::Auto,
    ),
    (
        "coincident triangles",
        100_000,
        |count| scene_of(Mesh::new(cube().positions, vec![[0, 1, 2]; count])),
        Weld::Auto,
    ),
    (
        "coincident cubes",
        100_000,
        |count| scene_of(joined(vec![cube(); count])),
        Weld::Auto,
    ),
    (
        "triangles welded at 20 mm",
        2_000_000,
        |count| scene_of(ring(count)),
        Weld::Within(20.0),
    ),
];

pub fn run() {
    println!("| Shape | Count | Every check, s | Growth from a quarter of it |\n|---|---|---|---|");
    for (name, count, make, weld) in CASES {
        let [small, large] = [count / 4, count].map(|count| {
            let scene = make(count).into();
            let mut pipeline = Pipeline::default();
            pipeline.recipe.edits.push(Edit::Weld {
                weld,
                boundary_only: false,
            });
            timed(|| pipeline.run(scene, &Progress::default())).1
        });
        println!(
            "| {name} | {} | {large:.2} | {:.1}× |",
            meshloupe_core::base::readable::count(count),
            large / small
        );
    }
}
