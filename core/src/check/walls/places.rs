//! Gathers thin patches into places.
//!
//! Space is cut into cubic cells. A patch touches the cells of its three corners, and of the three
//! points opposite them on the far side of the wall. Patches that touch a common cell are one
//! place, so the two sides of a wall are one place too.

use crate::base::{DisjointSets, GRID_OFFSET, Interner};
use crate::check::DefectMarks;
use crate::geometry::{Bounds, triangle};
use crate::mesh::Mesh;
use crate::thickness::{Patch, Patches};
use glam::{DMat3, DVec3};
use rayon::prelude::*;

/// One connected thin region. Its marks and bounds are in the space of the mesh, and the rest is in the space that it
/// was measured in.
pub(super) struct ThinPlace {
    pub marks: DefectMarks,
    pub bounds: Bounds,
    pub area: f64,
    /// Its smallest thickness.
    pub thinnest: f64,
    /// The middle of the material where it is thinnest.
    pub thinnest_at: DVec3,
    /// Its largest thickness.
    pub thickest: f64,
    /// The middle of the material where it is thickest.
    pub thickest_at: DVec3,
    /// Its largest patch, where the pin goes.
    pub largest: Patch,
}

impl ThinPlace {
    /// Returns a place with nothing in it yet, to which `first` is about to be added.
    fn starting_with(first: &Patch) -> Self {
        Self {
            marks: DefectMarks::default(),
            bounds: Bounds::default(),
            area: 0.0,
            thinnest: f64::INFINITY,
            thinnest_at: DVec3::ZERO,
            thickest: 0.0,
            thickest_at: DVec3::ZERO,
            largest: *first,
        }
    }

    fn note_depths(&mut self, patch: &Patch) {
        for (corner, depth) in patch.corners.into_iter().zip(patch.depths) {
            let middle = || corner - triangle::normal(patch.corners) * (depth / 2.0);
            if depth < self.thinnest {
                (self.thinnest, self.thinnest_at) = (depth, middle());
            }
            if depth > self.thickest {
                (self.thickest, self.thickest_at) = (depth, middle());
            }
        }
    }

    fn absorb(&mut self, other: Self) {
        self.marks.triangles.extend(other.marks.triangles);
        self.marks.patches.extend(other.marks.patches);
        self.bounds = self.bounds.union(other.bounds);
        self.area += other.area;
        if other.thinnest < self.thinnest {
            (self.thinnest, self.thinnest_at) = (other.thinnest, other.thinnest_at);
        }
        if other.thickest > self.thickest {
            (self.thickest, self.thickest_at) = (other.thickest, other.thickest_at);
        }
        if triangle::area(other.largest.corners) > triangle::area(self.largest.corners) {
            self.largest = other.largest;
        }
    }
}

/// The places within one *run*, which is the patches that one parallel task of the search found.
struct Run {
    places: Vec<ThinPlace>,
    /// The cells that the patches touch.
    cells: Vec<Cell>,
    /// An index into `places` for each of `cells`.
    place_of_cell: Vec<u32>,
}

type Cell = [u32; 3];

/// A patch touches this many cells, some of which may be the same.
const CELLS_PER_PATCH: usize = 6;

/// Returns the cell of a point that is given in units of cells.
#[inline]
fn grid_cell(point: DVec3) -> Cell {
    // Once all coordinates are positive, a cast rounds down. `floor` would be a library call on
    // older processors.
    const MAKE_POSITIVE: f64 = (1 << 30) as f64;
    (point + (MAKE_POSITIVE + GRID_OFFSET))
        .as_i64vec3()
        .as_uvec3()
        .to_array()
}

#[inline]
fn cells_of(patch: &Patch, cell_size: f64) -> [Cell; CELLS_PER_PATCH] {
    let cell = |point: DVec3| grid_cell(point * cell_size.recip());
    let normal = triangle::normal(patch.corners);
    let [a, b, c] = patch.corners;
    [
        cell(a),
        cell(b),
        cell(c),
        cell(a - normal * patch.depths[0]),
        cell(b - normal * patch.depths[1]),
        cell(c - normal * patch.depths[2]),
    ]
}

impl Run {
    fn new(run: Patches, mesh: &Mesh, to_mesh: DMat3, cell_size: f64) -> Self {
        let patches: Vec<Patch> = run.iter(mesh).collect();
        let touched: Vec<_> = patches
            .iter()
            .map(|patch| cells_of(patch, cell_size))
            .collect();
        let mut cells = Interner::with_capacity(4 * patches.len());
        let touched = touched.as_flattened().iter();
        let cell_ids: Vec<u32> = touched.map(|&cell| cells.index(cell)).collect();
        let (cells_of_patch, _) = cell_ids.as_chunks::<CELLS_PER_PATCH>();

        let mut sets = DisjointSets::new(cells.keys.len());
        for ids in cells_of_patch {
            sets.join_all(ids);
        }
        let (place_of_cell, _) = sets.into_labels(|_| false);
        let place_of_patch = cells_of_patch
            .iter()
            .map(|ids| place_of_cell[ids[0] as usize] as usize);
        Self {
            places: sum_places(&patches, place_of_patch, run.whole.len(), to_mesh),
            cells: cells.keys.to_vec(),
            place_of_cell,
        }
    }
}

/// Adds each patch to its place. Places must be numbered in the order of their first patches. The
/// first `whole_count` patches are whole triangles.
fn sum_places(
    patches: &[Patch],
    place_of_patch: impl Iterator<Item = usize>,
    whole_count: usize,
    to_mesh: DMat3,
) -> Vec<ThinPlace> {
    let mut places = Vec::new();
    let mut largest_areas = Vec::new();
    for (index, (patch, number)) in patches.iter().zip(place_of_patch).enumerate() {
        let area = triangle::area(patch.corners);
        if number == places.len() {
            places.push(ThinPlace::starting_with(patch));
            largest_areas.push(area);
        }
        let place = &mut places[number];
        let [a, b, c] = patch.corners;
        let corners = [to_mesh * a, to_mesh * b, to_mesh * c];
        if index < whole_count {
            place.marks.triangles.push(patch.triangle);
        } else {
            place.marks.patches.push(corners);
        }
        place.bounds = place.bounds.union(Bounds::of_triangle(corners));
        place.area += area;
        place.note_depths(patch);
        if area > largest_areas[number] {
            place.largest = *patch;
            largest_areas[number] = area;
        }
    }
    places
}

/// Gathers each run's patches into places in parallel, and then joins the places of different runs
/// that share a cell.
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
    let cell_count: usize = runs.iter().map(|run| run.cells.len()).sum();
    // Runs share some of their cells, so fewer than all are distinct.
    let mut cells = Interner::with_capacity(cell_count * 3 / 4);
    let mut places = Vec::new();
    let mut first_place_in_cell = Vec::new();
    let mut cell_ids = Vec::new();
    for run in runs {
        cell_ids.clear();
        cells.index_all(&run.cells, &mut cell_ids);
        for (&cell, place_in_run) in cell_ids.iter().zip(run.place_of_cell) {
            let place = places.len() as u32 + place_in_run;
            match first_place_in_cell.get(cell as usize) {
                Some(&first) => sets.join(first, place),
                None => first_place_in_cell.push(place),
            }
        }
        places.extend(run.places);
    }
    let groups = sets.into_groups(places);
    groups.into_iter().filter_map(merged).collect()
}

fn merged(group: Vec<ThinPlace>) -> Option<ThinPlace> {
    let patch_count: usize = group
        .iter()
        .skip(1)
        .map(|place| place.marks.patches.len())
        .sum();
    let mut places = group.into_iter();
    let mut whole = places.next()?;
    whole.marks.patches.reserve_exact(patch_count);
    for place in places {
        whole.absorb(place);
    }
    Some(whole)
}
