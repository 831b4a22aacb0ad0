//! The built-in parts. Each is a sound mesh, made from the OpenSCAD file beside it in
//! `assets/samples`; the damage that exports typically suffer is done here.

use glam::DVec3;
use meshloupe_core::base::Result;
use meshloupe_core::geometry::triangle;
use meshloupe_core::io::read_bytes;
use meshloupe_core::mesh::{Mesh, VertexId};
use meshloupe_core::scene::Scene;
use std::collections::BTreeMap;

/// The heights at which the knob is cracked: just below the top of its lobes, and just below the top of its hub.
const KNOB_CRACK_HEIGHTS_MM: [f64; 2] = [7.9, 19.9];
/// Each surface of the knob is lifted this far above the one below.
const KNOB_CRACK_MM: f64 = 0.004;

pub struct Sample {
    pub name: &'static str,
    pub about: &'static str,
    file: &'static [u8],
    damage: fn(&mut Mesh),
}

pub static SAMPLES: [Sample; 4] = [
    Sample {
        name: "Gear",
        about: "Sound, and ready to print",
        file: include_bytes!("../../assets/samples/gear.3mf"),
        damage: |_| {},
    },
    Sample {
        name: "Motor bracket",
        about: "Holes and a flipped face",
        file: include_bytes!("../../assets/samples/bracket.3mf"),
        damage: break_bracket,
    },
    Sample {
        name: "Knob",
        about: "Cracks that a weld closes",
        file: include_bytes!("../../assets/samples/knob.3mf"),
        damage: crack_knob,
    },
    Sample {
        name: "Enclosure",
        about: "Thin walls, and an overhang",
        file: include_bytes!("../../assets/samples/enclosure.3mf"),
        damage: |_| {},
    },
];

impl Sample {
    pub fn scene(&self) -> Result<Scene> {
        let mut mesh = read_bytes(self.file)?
            .first_mesh()
            .cloned()
            .unwrap_or_default();
        (self.damage)(&mut mesh);
        Scene::of_mesh(mesh)
    }
}

/// Drops some faces of the motor's bore and of a corner, flips a gusset's edge, and leaves a stray vertex.
fn break_bracket(mesh: &mut Mesh) {
    let positions = mesh.positions.clone();
    let face = |corners: &[VertexId; 3]| corners.map(|vertex| positions[vertex]);
    mesh.triangles
        .retain(|corners| !is_in_bore(face(corners)) && !is_at_corner(face(corners)));
    for corners in &mut mesh.triangles {
        if is_on_gusset_edge(face(corners)) {
            corners.swap(1, 2);
        }
    }
    let stray_vertex = DVec3::new(-20.0, -38.0, 14.0);
    mesh.positions.push(stray_vertex);
}

// The next three functions pick faces by where they are in `bracket.scad`, in mm, and by the way that they face.

fn is_in_bore(face: [DVec3; 3]) -> bool {
    let spot = DVec3::new(-8.0, -2.0, 19.0);
    triangle::centroid(face).distance(spot) < 4.0 && triangle::normal(face).y.abs() < 0.1
}

fn is_at_corner(face: [DVec3; 3]) -> bool {
    let spot = DVec3::new(24.2, -42.2, 2.0);
    triangle::centroid(face).distance(spot) < 2.5 && triangle::normal(face).z.abs() < 0.1
}

fn is_on_gusset_edge(face: [DVec3; 3]) -> bool {
    let normal = triangle::normal(face);
    normal.y < -0.5 && normal.z > 0.5 && triangle::centroid(face).x > 20.0
}

/// Gives the faces of the top and of the hub separate vertices, a few microns off, as a CAD
/// program does that meshes each surface by itself.
fn crack_knob(mesh: &mut Mesh) {
    let mut copies = BTreeMap::new();
    for id in mesh.triangle_ids() {
        let surface = knob_surface(mesh.points(id));
        if surface == 0 {
            continue;
        }
        let lift = DVec3::Z * KNOB_CRACK_MM * surface as f64;
        for corner in 0..3 {
            let vertex = mesh.triangles[id][corner];
            let copy = *copies.entry((vertex, surface)).or_insert_with(|| {
                mesh.positions.push(mesh.position(vertex) + lift);
                VertexId::at(mesh.positions.len() - 1)
            });
            mesh.triangles[id][corner] = copy;
        }
    }
    mesh.retain_vertices(&mesh.used_vertices());
}

/// Returns which of the knob's surfaces a face is in, counted from zero at the bottom.
fn knob_surface([a, b, c]: [DVec3; 3]) -> usize {
    let lowest = a.z.min(b.z).min(c.z);
    KNOB_CRACK_HEIGHTS_MM
        .iter()
        .filter(|&&height| lowest > height)
        .count()
}
