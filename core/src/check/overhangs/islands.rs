//! Low points that a printer would have to begin in mid-air.

use super::faces::per_pose;
use crate::base::NONE;
use crate::check::{
    Check, CheckContext, Finding, Group, Kind, MeshDefect, MeshDefects, ON_BED_MM, Outcome,
    PrintLimit, Setting, Totals,
};
use crate::geometry::triangle;
use crate::mesh::is_collapsed;
use crate::model::Model;
use crate::thickness::{CONTACT_MM, Surroundings};

pub const CHECK: Check = Check {
    group: Group::Overhangs,
    kinds: &[Kind::Islands],
    settings: &[Setting::Limit(PrintLimit::LAYER_HEIGHT)],
    run,
};

fn run(&CheckContext { model, printer, .. }: &CheckContext, _: &mut Totals) -> Outcome {
    let found = per_pose(model, |index| islands(model, index, printer.layer_mm()));
    Outcome::found([Finding::gather(model, Kind::Islands, found.iter())])
}

/// A bump that joins the rest within one layer is texture, not an island.
fn islands(model: &Model, index: usize, layer_mm: f64) -> MeshDefects {
    let (placement, shape) = (&model.placements[index], model.shape(index));
    let (mesh, edges) = (&shape.mesh, shape.edges());
    let Some(inverse) = placement.inverse() else {
        return MeshDefects::default();
    };
    let heights: Vec<f64> = mesh
        .positions
        .iter()
        .map(|&position| placement.to_world(position).z - placement.bed_mm)
        .collect();
    let height = |vertex: u32| heights[vertex as usize];
    let lowest = |id: u32| {
        mesh.triangles[id as usize]
            .map(height)
            .into_iter()
            .fold(f64::INFINITY, f64::min)
    };

    let mut is_low_point: Vec<bool> = heights.iter().map(|&height| height > ON_BED_MM).collect();
    for (id, corners) in (0..).zip(&mesh.triangles) {
        let lowest = lowest(id);
        corners
            .iter()
            .for_each(|&vertex| is_low_point[vertex as usize] &= height(vertex) <= lowest);
    }
    let mut starts: Vec<u32> = (0..)
        .zip(mesh.triangles.as_flattened())
        .filter(|(_, vertex)| is_low_point[**vertex as usize])
        .map(|(corner, _)| corner)
        .collect();
    starts.sort_by(|&a, &b| height(mesh.vertex_at(a)).total_cmp(&height(mesh.vertex_at(b))));

    // Fills the surface one layer deep from each low point. Meeting anything lower, or an earlier
    // fill, means that it is held.
    let normal_matrix = placement.normal_matrix();
    let mut filled_by = vec![
        NONE;
        if starts.is_empty() {
            0
        } else {
            mesh.triangles.len()
        }
    ];
    let mut fill = |start: u32| {
        let floor = height(mesh.vertex_at(start));
        if filled_by[start as usize / 3] != NONE || is_collapsed(mesh.triangles[start as usize / 3])
        {
            return false;
        }
        filled_by[start as usize / 3] = start;
        let (mut open, mut rise) = (vec![start / 3], 0.0);
        while let Some(id) = open.pop() {
            if lowest(id) < floor {
                return false;
            }
            if lowest(id) == floor {
                rise += (normal_matrix * triangle::cross(mesh.points(id))).z;
            }
            for corner in (3 * id..3 * id + 3).filter(|&corner| {
                mesh.edge(corner)
                    .iter()
                    .any(|&end| height(end) < floor + layer_mm)
            }) {
                let neighbour = edges.across(corner) / 3;
                if neighbour == id {
                    // The low edge of a hole is the hole's doing.
                    return false;
                }
                match std::mem::replace(&mut filled_by[neighbour as usize], start) {
                    NONE => open.push(neighbour),
                    earlier if earlier != start => return false,
                    _ => {}
                }
            }
        }
        // The bottom of a pocket is a low point too, but it faces up.
        rise < 0.0
    };
    starts.retain(|&start| fill(start));

    let surroundings = Surroundings::of(model, index);

    let down = inverse.transform_vector3(glam::DVec3::NEG_Z * CONTACT_MM);
    let unsupported = starts
        .into_iter()
        .map(|corner| (mesh.edge_points(corner)[0], corner / 3))
        .filter(|&(point, id)| {
            !surroundings.is_in_material(
                point.lerp(triangle::centroid(mesh.points(id)), 1e-3) + down,
                id,
            )
        });
    unsupported
        .map(|(point, id)| MeshDefect::of_point(mesh, point, Some(id)))
        .collect()
}
