//! The kinds of part that people print. Each can be made with `scale` times as many triangles.

use crate::isosurface::isosurface;
use crate::shapes::{circle, cuboid, joined, moved, ring, transformed};
use meshloupe_core::glam::{DAffine3, DQuat, DVec2, DVec3};
use meshloupe_core::mesh::Mesh;
use std::f64::consts::TAU;

pub struct Part {
    pub name: &'static str,
    pub make: fn(scale: u32) -> Mesh,
}

pub const PARTS: [Part; 10] = [
    Part {
        name: "scan",
        make: |scale| ring(200_000 * scale as usize),
    },
    Part {
        name: "plate",
        make: plate,
    },
    Part {
        name: "vase",
        make: |scale| vase(scale, 0.45),
    },
    Part {
        name: "vase and crumb",
        make: vase_and_crumb,
    },
    Part {
        name: "nested vases",
        make: nested_vases,
    },
    Part {
        name: "gyroid",
        make: gyroid,
    },
    Part {
        name: "lattice",
        make: lattice,
    },
    Part {
        name: "lithophane",
        make: lithophane,
    },
    Part {
        name: "struts",
        make: struts,
    },
    Part {
        name: "chainmail",
        make: chainmail,
    },
];

/// Returns a count that is along each of two sides, for `scale` times as many in all.
fn each_way(count: u32, scale: u32) -> u32 {
    (f64::from(count) * f64::from(scale).sqrt()).round() as u32
}

/// Returns the places of a square grid with this pitch in mm.
fn grid(across: u32, pitch_mm: f64) -> impl Iterator<Item = DVec2> {
    (0..across * across)
        .map(move |index| DVec2::new((index % across).into(), (index / across).into()) * pitch_mm)
}

/// Returns the triangles between each ring of `around` points and the next, for this many bands.
fn bands(count: u32, rings: u32, around: u32) -> impl Iterator<Item = [u32; 3]> {
    (0..count * around).flat_map(move |index| {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
            .map(|(up, on)| (index / around + up) % rings * around + (index + on) % around);
        [[a, b, c], [a, c, d]]
    })
}

/// A surface through rings of points, the last joined to the first.
fn lofted(rings: Vec<Vec<DVec3>>) -> Mesh {
    let (count, around) = (rings.len() as u32, rings[0].len() as u32);
    Mesh::new(rings.concat(), bands(count, count, around).collect())
}

/// A surface through convex rings of points from the bottom up, with a flat face at each end.
fn capped(rings: Vec<Vec<DVec3>>) -> Mesh {
    let (count, around) = (rings.len() as u32, rings[0].len() as u32);
    let top = (count - 1) * around;
    let ends = (1..around - 1).flat_map(|at| [[0, at + 1, at], [top, top + at, top + at + 1]]);
    Mesh::new(
        rings.concat(),
        bands(count - 1, count, around).chain(ends).collect(),
    )
}

fn level_ring(radius: f64, z: f64, sides: usize) -> Vec<DVec3> {
    let points = circle(radius, sides).into_iter();
    points.map(|point| DVec2::from(point).extend(z)).collect()
}

/// Fluted, and 150 mm tall.
fn vase(scale: u32, wall_mm: f64) -> Mesh {
    let steps = each_way(160, scale);
    let ring_at = |step: u32, inset: f64| {
        let z = 150.0 * f64::from(step) / f64::from(steps - 1);
        let point = |side: u32| {
            let turn = TAU * f64::from(side) / f64::from(steps);
            let radius = 38.0 + 10.0 * (z / 22.0).cos() + 2.5 * (7.0 * turn - z / 15.0).sin();
            (DVec2::from_angle(turn) * (radius - inset)).extend(z)
        };
        (0..steps).map(point).collect()
    };
    let outside = (0..steps).map(|step| ring_at(step, 0.0));
    let inside = (0..steps).rev().map(|step| ring_at(step, wall_mm));
    lofted(outside.chain(inside).collect())
}

fn vase_and_crumb(scale: u32) -> Mesh {
    joined([
        vase(scale, 0.45),
        cuboid([0.0, 0.0, 70.0], [1.0, 1.0, 71.0]),
    ])
}

fn nested_vases(scale: u32) -> Mesh {
    let narrowed = |factor: f64| {
        let shrink = DAffine3::from_scale(DVec3::new(factor, factor, 1.0));
        transformed(vase(scale, 0.7), shrink)
    };
    joined([1.0, 0.8, 0.62].map(narrowed))
}

/// Flanged bushings as a CAD program meshes them: long thin triangles on flat and round faces.
fn plate(scale: u32) -> Mesh {
    let profile = [
        (11.0, 0.0),
        (11.0, 0.6),
        (6.0, 0.6),
        (6.0, 14.0),
        (5.5, 14.5),
        (4.1, 14.5),
        (4.1, 0.0),
    ];
    let bushing = lofted(
        profile
            .map(|(radius, z)| level_ring(radius, z, 90))
            .to_vec(),
    );
    joined(grid(each_way(5, scale), 24.0).map(|at| moved(bushing.clone(), [at.x, at.y, 0.0])))
}

/// A block of one thin sheet that winds through space, with a period of 8 mm.
fn gyroid(scale: u32) -> Mesh {
    let cells = (34.0 * f64::from(scale).cbrt()).round() as u32;
    isosurface(cells, 0.5, |point| {
        let DVec3 { x, y, z } = point * (TAU / 8.0);
        (x.sin() * y.cos() + y.sin() * z.cos() + z.sin() * x.cos()).abs() - 0.45
    })
}

/// Crossed layers of wavy 0.7 mm struts.
fn lattice(scale: u32) -> Mesh {
    let strut = |index: u32| {
        let (layer, row) = (index / 12, f64::from(index % 12));
        let ring_at = |step: u32| {
            let along = f64::from(step) * 0.5;
            let place = |[y, z]: [f64; 2]| {
                let aside = 2.5 * row + y + 0.5 * along.sin();
                let height = 0.6 * f64::from(layer) + z;
                if layer % 2 == 0 {
                    DVec3::new(along, aside, height)
                } else {
                    DVec3::new(30.0 - aside, along, height)
                }
            };
            circle(0.35, 8).into_iter().map(place).collect()
        };
        capped((0..62).map(ring_at).collect())
    };
    joined((0..144 * scale).map(strut))
}

/// A grainy picture as a relief 100 mm square, lying flat.
fn lithophane(scale: u32) -> Mesh {
    let across = each_way(300, scale);
    let mut random = fastrand::Rng::with_seed(1);
    let mut height_at = |at: DVec2| {
        let grain = 0.25 * (random.f64() + random.f64() - 1.0);
        1.8 + 0.7 * (at.x / 9.0).sin() * (at.y / 4.0 + at.x / 30.0).cos() + grain
    };
    let places = grid(across, 100.0 / f64::from(across - 1));
    let mut points: Vec<DVec3> = places.map(|at| at.extend(height_at(at))).collect();
    let last = across - 1;
    let mut triangles = Vec::new();
    for corner in (0..last * across).filter(|corner| corner % across != last) {
        let opposite = corner + across + 1;
        triangles.extend([
            [corner, corner + 1, opposite],
            [corner, opposite, opposite - 1],
        ]);
    }
    // The rim runs counter-clockwise, and a wall drops from it to a fan on the bed.
    let rim: Vec<u32> = (0..last)
        .chain((0..last).map(|row| row * across + last))
        .chain((0..last).map(|back| across * across - 1 - back))
        .chain((0..last).map(|back| (last - back) * across))
        .collect();
    let hub = points.len() as u32;
    points.push(DVec3::new(50.0, 50.0, 0.0));
    for (index, &top) in rim.iter().enumerate() {
        points.push(points[top as usize].with_z(0.0));
        let next = (index + 1) % rim.len();
        let [foot, next_foot] = [index, next].map(|index| hub + 1 + index as u32);
        triangles.extend([
            [foot, next_foot, rim[next]],
            [foot, rim[next], top],
            [hub, next_foot, foot],
        ]);
    }
    Mesh::new(points, triangles)
}

/// A sloping slab on pointed struts and a raft, all overlapping, as resin models are sold.
fn struts(scale: u32) -> Mesh {
    const PITCH_MM: f64 = 2.2;
    let across = each_way(40, scale);
    let side = f64::from(across) * PITCH_MM;
    // The slope eases as the slab widens, so that only the number of struts grows.
    let underside = |at: DVec2| 7.0 + (20.0 * at.x + 9.0 * at.y) / side;
    let mut slab = cuboid([-1.0, -1.0, 0.0], [side, side, 3.0]);
    for point in &mut slab.positions {
        point.z += underside(point.truncate());
    }
    let strut = |at: DVec2| {
        let top = underside(at);
        let profile = [(0.5, 0.4), (0.5, top - 2.5), (0.18, top + 0.3)];
        let rings = profile.map(|(radius, z)| level_ring(radius, z, 8));
        moved(capped(rings.to_vec()), [at.x, at.y, 0.0])
    };
    let raft = cuboid([-1.0, -1.0, 0.0], [side, side, 0.8]);
    joined(
        [slab, raft]
            .into_iter()
            .chain(grid(across, PITCH_MM).map(strut)),
    )
}

/// Rows of rings that lean each way in turn, and pass through their neighbours without touching.
fn chainmail(scale: u32) -> Mesh {
    let section = |[out, z]: [f64; 2]| level_ring(4.0 + out, z, 20);
    let link = lofted(circle(0.55, 8).into_iter().map(section).collect());
    let place = |at: DVec2| {
        let is_odd_row = at.y % 2.0 == 1.0;
        let (lean, shift) = if is_odd_row {
            (0.55, 0.5)
        } else {
            (-0.55, 0.0)
        };
        let centre = DVec3::new(6.0 * (at.x + shift), 4.8 * at.y, 0.0);
        let pose = DAffine3::from_rotation_translation(DQuat::from_rotation_y(lean), centre);
        transformed(link.clone(), pose)
    };
    joined(grid(each_way(15, scale), 1.0).map(place))
}
