//! Cutting closed shells along their intersections, and keeping the outside. The one user of `manifold-rust`.

use super::surface::{Origin, Surface};
use crate::base::{Error, Progress, Result, position_key};
use crate::mesh::oriented_identity;
use glam::DVec3;
use manifold_rust::cancel::CancelToken;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error as Status, MeshGL64, WindingRule};
use rustc_hash::FxHashMap;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// It takes about a kilobyte for each, so shells of more triangles are left as they are.
const MOST_TRIANGLES: usize = 4_000_000;
/// One of its recursions goes as deep as there are cuts in a triangle.
const STACK_BYTES: usize = 512 << 20;

/// Which winding numbers are material.
#[derive(Clone, Copy)]
pub enum Fill {
    NonZero,
    Positive,
}

/// Replaces `triangles`, which are closed shells, by the surface of what they fill. Returns whether that
/// worked; if not, nothing has changed.
pub fn rebuild(surface: &mut Surface, triangles: &[u32], fill: Fill, progress: &Progress) -> Result<bool> {
    if triangles.len() > MOST_TRIANGLES {
        return Ok(false);
    }
    let mesh = surface.mesh();
    let (mut input, mut numbers) = (MeshGL64 { num_prop: 3, ..MeshGL64::default() }, FxHashMap::default());
    for &id in triangles {
        input.face_id.push(id.into());
        for vertex in mesh.triangles[id as usize] {
            let number = numbers.entry(position_key(mesh.position(vertex))).or_insert_with(|| {
                input.vert_properties.extend(mesh.position(vertex).to_array());
                (input.vert_properties.len() as u64 / 3 - 1, vertex)
            });
            input.tri_verts.push(number.0);
        }
    }
    let Some(output) = run_apart(input, fill, progress)? else { return Ok(false) };
    let sources: Option<Vec<usize>> =
        output.face_id.iter().map(|&id| Some(id as usize).filter(|&id| id < surface.origins.len())).collect();
    let Some(sources) = sources.filter(|sources| 3 * sources.len() == output.tri_verts.len()) else {
        return Ok(false);
    };

    let positions = &mut surface.shape.mesh_mut().positions;
    let vertex_of = |point: &[f64]| {
        let point = DVec3::from_slice(point);
        let new = || {
            positions.push(point);
            (0, positions.len() as u32 - 1)
        };
        numbers.entry(position_key(point)).or_insert_with(new).1
    };
    let vertices: Vec<u32> = output.vert_properties.chunks(output.num_prop as usize).map(vertex_of).collect();
    for (corners, source) in output.tri_verts.as_chunks::<3>().0.iter().zip(sources) {
        let (corners, before, origin): (_, _, Origin) = (
            corners.map(|corner| vertices[corner as usize]),
            surface.mesh().triangles[source],
            surface.origins[source],
        );
        if oriented_identity(corners) == oriented_identity(before) {
            surface.push(before, origin);
        } else {
            surface.push(corners, origin.piece());
        }
    }
    surface.remove(triangles);
    surface.drop_collapsed();
    Ok(true)
}

/// On a thread of its own, so that a panic there is only a failure, and a cancel need not wait for it.
fn run_apart(input: MeshGL64, fill: Fill, progress: &Progress) -> Result<Option<MeshGL64>> {
    let ((sender, result), token) = (channel(), CancelToken::new());
    let own_token = token.clone();
    let work = move || {
        let rule = match fill {
            Fill::NonZero => WindingRule::Nonzero,
            Fill::Positive => WindingRule::Positive,
        };
        let soup = Manifold::from_mesh_gl64_robust(&input);
        let solid = soup.rebuild_solid_with_token(rule, Some(&own_token));
        if soup.status() == Status::NoError && solid.status() == Status::NoError && !solid.is_empty() {
            _ = sender.send(solid.get_mesh_gl64(-1));
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work)?;
    while !progress.is_cancelled() {
        match result.recv_timeout(Duration::from_millis(20)) {
            Err(RecvTimeoutError::Timeout) => {}
            received => return Ok(received.ok()),
        }
    }
    token.cancel();
    Err(Error::Cancelled)
}
