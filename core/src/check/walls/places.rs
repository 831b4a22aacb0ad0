//! Thin patches are one place where their corners, on either side of the wall, share a grid cell.

use crate::base::{DisjointSets, GRID_OFFSET, Interner};
use crate::check::DefectGeometry;
use crate::geometry::{Bounds, triangle};
use crate::mesh::Mesh;
use crate::thickness::Patch;
use crate::thickness::Patches;
use glam::{DMat3, DVec3};
use rayon::prelude::*;

/// Its geometry and bounds are in the mesh's own space, and the rest in the one that it was measured in.
pub(super) struct ThinPlace {
    pub geometry: DefectGeometry,
    pub bounds: Bounds,
    pub area: f64,
    pub thinnest: f64,
    pub largest: Patch,
}

impl ThinPlace {
    fn absorb(&mut self, other: Self) {
        self.geometry.triangles.extend(other.geometry.triangles);
        self.geometry.patches.extend(other.geometry.patches);
        self.bounds = self.bounds.union(other.bounds);
        self.area += other.area;
        self.thinnest = self.thinnest.min(other.thinnest);
        if triangle::area(other.largest.corners) > triangle::area(self.largest.corners) {
            self.largest = other.largest;
        }
    }
}

/// The places within one run of patches, and the place that each of its cells is in.
struct Run {
    places: Vec<ThinPlace>,
    cells: Vec<[u32; 3]>,
    place_of_cell: Vec<u32>,
}

/// Rounds down without the library call that `floor` is on older processors.
#[inline]
fn grid_cell(point: DVec3) -> [u32; 3] {
    (point + (f64::from(1 << 30) + GRID_OFFSET))
        .as_i64vec3()
        .as_uvec3()
        .to_array()
}

impl Run {
    fn new(run: Patches, mesh: &Mesh, to_mesh: DMat3, cell_size: f64) -> Self {
        let patches: Vec<Patch> = run.iter(mesh).collect();
        let cells_of = |patch: &Patch| {
            let (normal, cell) = (triangle::normal(patch.corners), |point: DVec3| {
                grid_cell(point * cell_size.recip())
            });
            let ([a, b, c], [d, e, f]) = (patch.corners, patch.depths);
            [
                cell(a),
                cell(b),
                cell(c),
                cell(a - normal * d),
                cell(b - normal * e),
                cell(c - normal * f),
            ]
        };
        let keys: Vec<_> = patches.iter().map(cells_of).collect();
        let mut cells = Interner::with_capacity(4 * patches.len());
        let numbers: Vec<u32> = keys
            .as_flattened()
            .iter()
            .map(|&key| cells.index(key))
            .collect();
        let (numbers, mut sets) = (
            numbers.as_chunks::<6>().0,
            DisjointSets::new(cells.keys.len()),
        );
        numbers.iter().for_each(|own| sets.join_all(own));
        let (place_of_cell, _) = sets.into_labels(|_| false);

        let (mut places, mut largest_areas) = (Vec::new(), Vec::new());
        for (index, (patch, own)) in patches.iter().zip(numbers).enumerate() {
            let (number, area) = (
                place_of_cell[own[0] as usize] as usize,
                triangle::area(patch.corners),
            );
            if number == places.len() {
                let (geometry, bounds) = Default::default();
                places.push(ThinPlace {
                    geometry,
                    bounds,
                    area: 0.0,
                    thinnest: f64::INFINITY,
                    largest: *patch,
                });
                largest_areas.push(area);
            }
            let (place, [a, b, c]) = (&mut places[number], patch.corners);
            let corners = [to_mesh * a, to_mesh * b, to_mesh * c];
            if index < run.whole.len() {
                place.geometry.triangles.push(patch.triangle);
            } else {
                place.geometry.patches.push(corners);
            }
            place.bounds = place.bounds.union(Bounds::of_triangle(corners));
            place.area += area;
            place.thinnest = place.thinnest.min(DVec3::from(patch.depths).min_element());
            if area > largest_areas[number] {
                (place.largest, largest_areas[number]) = (*patch, area);
            }
        }
        Self {
            places,
            cells: cells.keys.to_vec(),
            place_of_cell,
        }
    }
}

/// Each run gathers its own patches, in parallel; then the cells that runs share join those places.
pub(super) fn gather_places(
    patches: Vec<Patches>,
    mesh: &Mesh,
    to_mesh: DMat3,
    cell_size: f64,
) -> Vec<ThinPlace> {
    let runs: Vec<Run> = patches
        .into_par_iter()
        .filter(|run| run.len() > 0)
        .map(|run| Run::new(run, mesh, to_mesh, cell_size))
        .collect();
    let mut sets = DisjointSets::new(runs.iter().map(|run| run.places.len()).sum());
    let mut cells =
        Interner::with_capacity(runs.iter().map(|run| run.cells.len()).sum::<usize>() * 3 / 4);
    let (mut places, mut first_in_cell, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    for run in runs {
        numbers.clear();
        cells.index_all(&run.cells, &mut numbers);
        for (&cell, in_run) in numbers.iter().zip(run.place_of_cell) {
            let place = places.len() as u32 + in_run;
            match first_in_cell.get(cell as usize) {
                Some(&first) => sets.join(first, place),
                None => first_in_cell.push(place),
            }
        }
        places.extend(run.places);
    }
    let merged = |group: Vec<ThinPlace>| {
        group.into_iter().reduce(|mut whole, part| {
            whole.absorb(part);
            whole
        })
    };
    sets.into_groups(places)
        .into_iter()
        .filter_map(merged)
        .collect()
}
