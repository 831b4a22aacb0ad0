//! Meshes whose right answers are known by construction, and files of them. The app's tests and the
//! benchmark use these too.
#![allow(dead_code)]

use meshloupe_core::export::Export;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::glam::{DAffine3, DVec3};
use meshloupe_core::io::Target;
use meshloupe_core::mesh::{Mesh, VertexId};
use meshloupe_core::{Model, Options, Progress, Scene};
use std::f64::consts::TAU;

/// Returns triangles for a mesh, from plain vertex numbers.
pub fn triangles_from(indices: impl IntoIterator<Item = [u32; 3]>) -> Vec<[VertexId; 3]> {
    indices
        .into_iter()
        .map(|triangle| triangle.map(VertexId))
        .collect()
}

/// Its first two triangles are the bottom, and the next two the top.
pub fn cuboid(min: [f64; 3], max: [f64; 3]) -> Mesh {
    let corners = Bounds {
        min: min.into(),
        max: max.into(),
    }
    .corners();
    let quads = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    Mesh::new(
        corners.to_vec(),
        quads
            .iter()
            .flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]])
            .collect(),
    )
}

/// 10 mm, with a corner at the origin.
pub fn cube() -> Mesh {
    cuboid([0.0; 3], [10.0; 3])
}

pub fn joined(meshes: impl IntoIterator<Item = Mesh>) -> Mesh {
    let mut all = Mesh::default();
    for mesh in meshes {
        let offset = all.positions.len() as u32;
        all.triangles.extend(
            mesh.indices()
                .iter()
                .map(|triangle| triangle.map(|vertex| VertexId(vertex + offset))),
        );
        all.positions.extend(mesh.positions);
    }
    all
}

pub fn transformed(mut mesh: Mesh, transform: DAffine3) -> Mesh {
    mesh.positions
        .iter_mut()
        .for_each(|position| *position = transform.transform_point3(*position));
    mesh
}

pub fn moved(mesh: Mesh, by: [f64; 3]) -> Mesh {
    transformed(mesh, DAffine3::from_translation(by.into()))
}

pub fn inverted(mut mesh: Mesh) -> Mesh {
    mesh.triangles
        .iter_mut()
        .for_each(|triangle| triangle.swap(1, 2));
    mesh
}

pub fn without(mut mesh: Mesh, triangle: usize) -> Mesh {
    mesh.triangles.remove(triangle);
    mesh
}

/// Every triangle on its own vertices, each up to `gap` from where it belongs.
pub fn cracked(mesh: &Mesh, gap: f64) -> Mesh {
    let (mut loose, mut random) = (mesh.unshared(), fastrand::Rng::with_seed(7));
    loose.positions.iter_mut().for_each(|position| {
        *position += (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5) * gap
    });
    loose
}

/// A counter-clockwise outline that can all be seen from its first corner, from Z zero up to `height`.
pub fn prism(outline: &[[f64; 2]], height: f64) -> Mesh {
    let count = outline.len() as u32;
    let positions = [0.0, height]
        .iter()
        .flat_map(|&z| outline.iter().map(move |&[x, y]| DVec3::new(x, y, z)))
        .collect();
    let caps =
        (2..count).flat_map(|last| [[0, last, last - 1], [count, count + last - 1, count + last]]);
    let sides = (0..count).flat_map(|a| {
        [
            [a, (a + 1) % count, count + (a + 1) % count],
            [a, count + (a + 1) % count, count + a],
        ]
    });
    Mesh::new(positions, caps.chain(sides).collect())
}

pub fn circle(radius: f64, sides: usize) -> Vec<[f64; 2]> {
    (0..sides)
        .map(|side| (TAU * side as f64 / sides as f64).sin_cos())
        .map(|(sine, cosine)| [radius * cosine, radius * sine])
        .collect()
}

/// A cube whose top is four triangles round its middle, and that middle `depth` lower.
pub fn dented(mut cube: Mesh, depth: f64) -> Mesh {
    cube.positions
        .push(cube.positions[4].midpoint(cube.positions[7]) - DVec3::Z * depth);
    cube.triangles.splice(
        2..4,
        triangles_from([[4, 5, 8], [5, 7, 8], [7, 6, 8], [6, 4, 8]]),
    );
    cube
}

/// A 100 × 100 × 5 mm plate with a square pocket in its top, at (20, 30).
pub fn pocketed_plate(width: f64, depth: f64) -> Mesh {
    let mut plate = cuboid([0.0; 3], [100.0, 100.0, 5.0]);
    plate
        .positions
        .extend(cuboid([20.0, 30.0, 5.0 - depth], [20.0 + width, 30.0 + width, 5.0]).positions);
    let ring = [(4, 5), (5, 7), (7, 6), (6, 4)];
    let band = |outer: u32, inner: i32| {
        ring.map(|(a, b): (u32, u32)| {
            [
                a + outer,
                b + outer,
                b.saturating_add_signed(inner),
                a.saturating_add_signed(inner),
            ]
        })
    };
    let quads = band(0, 8)
        .into_iter()
        .chain(band(8, 4))
        .chain([[8, 9, 11, 10]]);
    plate.triangles.splice(
        2..4,
        triangles_from(quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])),
    );
    plate
}

/// A closed, scan-like ring about 130 mm across, in single precision, of about this many triangles.
pub fn ring(triangles: usize) -> Mesh {
    let across = ((triangles / 4) as f64).sqrt() as u32;
    let along = (triangles / 2) as u32 / across;
    let point = |index: u32| {
        let (u, v) = (
            TAU * f64::from(index / across) / f64::from(along),
            TAU * f64::from(index % across) / f64::from(across),
        );
        let thickness =
            18.0 + 1.4 * (15.0 * u).sin() * (9.0 * v).cos() + 0.2 * (47.0 * u + 29.0 * v).sin();
        let radius = 45.0 + thickness * v.cos();
        DVec3::new(
            radius * u.cos(),
            radius * u.sin(),
            20.0 + thickness * v.sin(),
        )
        .as_vec3()
        .as_dvec3()
    };
    let at = |u: u32, v: u32| u % along * across + v % across;
    let quad = |index: u32| {
        let (u, v) = (index / across, index % across);
        [
            [at(u, v), at(u + 1, v), at(u + 1, v + 1)],
            [at(u, v), at(u + 1, v + 1), at(u, v + 1)],
        ]
    };
    Mesh::new(
        (0..along * across).map(point).collect(),
        (0..along * across).flat_map(quad).collect(),
    )
}

/// Without `holes` triangles, evenly spread.
pub fn holed(mut mesh: Mesh, holes: usize) -> Mesh {
    let (step, mut index) = (mesh.triangles.len().div_ceil(holes), 0..);
    mesh.triangles
        .retain(|_| index.next().is_some_and(|index| index % step != 0));
    mesh
}

pub fn scene_of(mesh: Mesh) -> Scene {
    instanced(mesh, &[DAffine3::IDENTITY])
}

/// One mesh, placed once for each transform, each as an object of its own.
pub fn instanced(mesh: Mesh, transforms: &[DAffine3]) -> Scene {
    Scene::of_instances(mesh, transforms).expect("a sound mesh makes a scene")
}

pub fn model(mesh: Mesh) -> Model {
    Model::new(scene_of(mesh).into(), Options::default())
}

pub fn file_of(mesh: Mesh, target: Target) -> Vec<u8> {
    Export::new(&model(mesh), target, "part".as_ref(), &Progress::default())
        .expect("a mesh can be written")
        .bytes()
        .to_vec()
}

pub fn stl(mesh: Mesh) -> Vec<u8> {
    file_of(mesh, Target::STL)
}

/// An outline in X and Z, 10 mm deep.
pub fn upright(outline: &[[f64; 2]]) -> Mesh {
    transformed(
        prism(outline, 10.0),
        DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_2),
    )
}

/// A deck on two legs that stand `span` apart, 10 mm deep.
pub fn table(span: f64) -> Mesh {
    let leg = |x: f64| cuboid([x, 0.0, 0.0], [x + 5.0, 10.0, 11.0]);
    joined([
        leg(0.0),
        leg(5.0 + span),
        cuboid([0.0, -0.1, 10.0], [10.0 + span, 10.1, 13.0]),
    ])
}

/// Two cubes side by side.
pub fn pair(gap: f64) -> Mesh {
    joined([cube(), moved(cube(), [10.0 + gap, 0.0, 0.0])])
}

/// A cube with a fin of this width on top.
pub fn finned(width: f64) -> Mesh {
    joined([cube(), cuboid([2.0, 2.0, 9.0], [2.0 + width, 8.0, 15.0])])
}

/// Three square spikes, 60 mm long, that cross at their middles. It lands on three points whichever way it falls.
pub fn jack() -> Mesh {
    let mut spike = dented(cuboid([-3.0; 3], [3.0; 3]), -27.0);
    spike = joined([
        transformed(spike.clone(), DAffine3::from_rotation_x(TAU / 2.0)),
        spike,
    ]);
    let turns = [
        DAffine3::IDENTITY,
        DAffine3::from_rotation_x(TAU / 4.0),
        DAffine3::from_rotation_y(TAU / 4.0),
    ];
    joined(turns.map(|turn| transformed(spike.clone(), turn)))
}

/// A ball of 20 mm radius round the origin, with this many rings from pole to pole.
pub fn ball(rings: u32) -> Mesh {
    let point = |ring: u32, turn: u32| {
        let (tilt, turn) = (
            std::f64::consts::PI * f64::from(ring) / f64::from(rings),
            std::f64::consts::PI * f64::from(turn) / f64::from(rings),
        );
        DVec3::new(
            tilt.sin() * turn.cos(),
            tilt.sin() * turn.sin(),
            -tilt.cos(),
        ) * 20.0
    };
    let around = 2 * rings;
    let positions = (0..=rings)
        .flat_map(|ring| (0..around).map(move |turn| point(ring, turn)))
        .collect();
    let at = |ring: u32, turn: u32| {
        ring * around
            + if ring.is_multiple_of(rings) {
                0
            } else {
                turn % around
            }
    };
    let quads = (0..rings).flat_map(|ring| {
        (0..around).map(move |turn| {
            [
                at(ring, turn),
                at(ring, turn + 1),
                at(ring + 1, turn + 1),
                at(ring + 1, turn),
            ]
        })
    });
    Mesh::new(
        positions,
        quads
            .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .collect(),
    )
}

/// A ball round the origin, whose facets are fine enough to pass for round.
pub fn sphere(radius: f64) -> Mesh {
    transformed(ball(32), DAffine3::from_scale(DVec3::splat(radius / 20.0)))
}

/// A solid that is turned about Z. Its outline is of radii and heights, and runs counter-clockwise.
pub fn revolved(outline: &[[f64; 2]], sides: usize) -> Mesh {
    let directions = circle(1.0, sides);
    let point = |[radius, z]: [f64; 2], side: usize| {
        let [x, y] = directions[side % sides];
        DVec3::new(radius * x, radius * y, z)
    };
    let mut corners = Vec::new();
    for &[from, to] in outline.array_windows() {
        for side in 0..sides {
            if from[0] > 0.0 {
                corners.extend([
                    point(from, side),
                    point(from, side + 1),
                    point(to, side + 1),
                ]);
            }
            if to[0] > 0.0 {
                corners.extend([point(from, side), point(to, side + 1), point(to, side)]);
            }
        }
    }
    let triangles = (0..corners.len() as u32)
        .step_by(3)
        .map(|first| [first, first + 1, first + 2]);
    Mesh::new(corners, triangles.collect())
}
