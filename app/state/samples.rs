//! The built-in parts. Each is a sound mesh, made from the OpenSCAD file beside it in
//! `assets/samples`; the damage that exports typically suffer is done here.

use glam::DVec3;
use meshloupe_core::base::Result;
use meshloupe_core::geometry::triangle;
use meshloupe_core::io::read_bytes;
use meshloupe_core::mesh::Mesh;
use meshloupe_core::scene::Scene;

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
        about: "A thin wall, and an overhang",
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
    let face = |corners: &[u32; 3]| corners.map(|vertex| positions[vertex as usize]);
    mesh.triangles.retain(|corners| {
        let (centre, normal) = (
            triangle::centroid(face(corners)),
            triangle::normal(face(corners)),
        );
        let is_in_bore =
            centre.distance(DVec3::new(-8.0, -2.0, 19.0)) < 4.0 && normal.y.abs() < 0.1;
        let is_at_corner =
            centre.distance(DVec3::new(24.2, -42.2, 2.0)) < 2.5 && normal.z.abs() < 0.1;
        !is_in_bore && !is_at_corner
    });
    for corners in &mut mesh.triangles {
        let normal = triangle::normal(face(corners));
        if normal.y < -0.5 && normal.z > 0.5 && triangle::centroid(face(corners)).x > 20.0 {
            corners.swap(1, 2);
        }
    }
    mesh.positions.push(DVec3::new(-20.0, -38.0, 14.0));
}

/// Gives the faces of the top and of the hub their own vertices, a few microns off, as a CAD
/// program does that meshes each surface by itself.
fn crack_knob(mesh: &mut Mesh) {
    let mut copies = std::collections::BTreeMap::new();
    for id in mesh.triangle_ids() {
        let lowest = mesh
            .points(id)
            .map(|corner| corner.z)
            .into_iter()
            .fold(f64::INFINITY, f64::min);
        let surface = [7.9, 19.9]
            .iter()
            .filter(|&&height| lowest > height)
            .count();
        for corner in (0..3).filter(|_| surface > 0) {
            let vertex = mesh.triangles[id as usize][corner];
            mesh.triangles[id as usize][corner] =
                *copies.entry((vertex, surface)).or_insert_with(|| {
                    mesh.positions
                        .push(mesh.position(vertex) + DVec3::Z * 0.004 * surface as f64);
                    mesh.positions.len() as u32 - 1
                });
        }
    }
    mesh.retain_vertices(&mesh.used_vertices());
}
