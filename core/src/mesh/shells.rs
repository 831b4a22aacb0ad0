//! Groups of triangles connected through edges, and what each one measures.

use super::{EdgeTable, Mesh, is_collapsed};
use crate::base::{CHUNK_LEN, DisjointSets, NONE};
use crate::geometry::{Bounds, triangle};
use rayon::prelude::*;

pub struct Shells {
    /// Each triangle's shell, or [`NONE`] for a collapsed one.
    pub of_triangle: Vec<u32>,
    pub list: Vec<Shell>,
    pub degenerate: Vec<u32>,
}

/// Measured in the mesh's own space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shell {
    pub first_triangle: u32,
    pub triangles: u32,
    pub area: f64,
    /// Signed. For an open shell it is only a hint of which way the shell faces.
    pub volume: f64,
    pub bounds: Bounds,
    pub closed: bool,
}

impl Shell {
    /// The relative error of a volume that is summed in double precision.
    pub const ROUNDING: f64 = 1e-12;

    /// Whether the volume is more than the rounding error of a flat, double-sided sheet.
    pub fn has_volume(&self) -> bool {
        self.volume.abs() > Self::ROUNDING * self.area.powf(1.5)
    }

    pub fn faces_inward(&self) -> bool {
        self.closed && self.volume < 0.0 && self.has_volume()
    }

    fn absorb(&mut self, other: &Self) {
        self.triangles += other.triangles;
        self.area += other.area;
        self.volume += other.volume;
        self.bounds = self.bounds.union(other.bounds);
    }
}

/// Runs measured at once. It bounds the memory that a shuffled mesh of many shells needs.
const BATCH_CHUNKS: usize = 64;

impl Shells {
    /// `bounds` gives the whole mesh's.
    pub fn new(mesh: &Mesh, edges: &EdgeTable, bounds: impl FnOnce() -> Bounds) -> Self {
        let (of_triangle, first_triangles) = label(mesh, edges);
        let mut list: Vec<_> = first_triangles
            .iter()
            .map(|&first_triangle| Shell {
                first_triangle,
                closed: true,
                ..Shell::default()
            })
            .collect();
        let is_one_shell = list.len() == 1 && !of_triangle.contains(&NONE);
        if is_one_shell {
            list[0].bounds = bounds();
        }
        let measure_run = if is_one_shell {
            measure_run::<false>
        } else {
            measure_run::<true>
        };
        let mut degenerate = Vec::new();
        let starts: Vec<_> = mesh.triangle_ids().step_by(CHUNK_LEN).collect();
        for wave in starts.chunks(BATCH_CHUNKS) {
            let measured: Vec<_> = wave
                .par_iter()
                .map(|&start| measure_run(mesh, start, &of_triangle, &first_triangles))
                .collect();
            for (stretches, flat) in measured {
                stretches
                    .iter()
                    .for_each(|(shell, stretch)| list[*shell as usize].absorb(stretch));
                degenerate.extend(flat);
            }
        }
        for edge in edges.irregular.iter().filter(|edge| !edge.is_balanced()) {
            list[of_triangle[edge.corner as usize / 3] as usize].closed = false;
        }
        Self {
            of_triangle,
            list,
            degenerate,
        }
    }

    pub fn area(&self) -> f64 {
        self.list.iter().map(|shell| shell.area).sum()
    }

    pub fn volume(&self) -> f64 {
        self.list.iter().map(|shell| shell.volume).sum()
    }

    /// The triangles of each of `shells`, which is sorted.
    pub fn triangles_of(&self, shells: &[u32]) -> Vec<Vec<u32>> {
        let mut triangles = vec![Vec::new(); shells.len()];
        if !shells.is_empty() {
            for (triangle, shell) in (0..).zip(&self.of_triangle) {
                if let Ok(index) = shells.binary_search(shell) {
                    triangles[index].push(triangle);
                }
            }
        }
        triangles
    }
}

/// Each run joins its own triangles, in parallel; then the edges between runs join those.
fn label(mesh: &Mesh, edges: &EdgeTable) -> (Vec<u32>, Vec<u32>) {
    const LONG_RUN: usize = 4 * CHUNK_LEN;
    let within_run = |start: u32| {
        let count = LONG_RUN.min(mesh.triangles.len() - start as usize);
        let (mut sets, mut outward) = (DisjointSets::new(count), Vec::new());
        for triangle in start..start + count as u32 {
            let mut root = triangle - start;
            for neighbour in edges.across_all(triangle).map(|corner| corner / 3) {
                if neighbour < start {
                    outward.push([neighbour, triangle]);
                } else if neighbour < triangle {
                    root = sets.join_to_root(neighbour - start, root);
                }
            }
        }
        (sets, outward)
    };
    let (runs, outward): (Vec<_>, Vec<_>) = mesh
        .triangle_ids()
        .into_par_iter()
        .step_by(LONG_RUN)
        .map(within_run)
        .unzip();
    let mut sets = DisjointSets::concatenated(runs.into_iter(), mesh.triangles.len());
    outward
        .into_iter()
        .flatten()
        .for_each(|[a, b]| sets.join(a, b));
    sets.into_labels(|triangle| is_collapsed(mesh.triangles[triangle]))
}

/// The measures of each stretch of one shell's triangles, and the degenerate triangles.
fn measure_run<const WITH_BOUNDS: bool>(
    mesh: &Mesh,
    start: u32,
    labels: &[u32],
    first_triangles: &[u32],
) -> (Vec<(u32, Shell)>, Vec<u32>) {
    let (mut stretches, mut degenerate, mut next) = (Vec::new(), Vec::new(), start);
    for stretch in
        labels[start as usize..labels.len().min(start as usize + CHUNK_LEN)].chunk_by(|a, b| a == b)
    {
        let triangles = next..next + stretch.len() as u32;
        next = triangles.end;
        if stretch[0] == NONE {
            degenerate.extend(triangles);
            continue;
        }
        // Measuring from a point of the shell keeps the digits of a part far from the origin.
        let origin = mesh.points(first_triangles[stretch[0] as usize])[0];
        let (mut area, mut volume, mut bounds) = (0.0, 0.0, Bounds::EMPTY);
        for id in triangles {
            let points = mesh.points(id);
            let cross = triangle::cross(points);
            area += cross.length();
            volume += cross.dot(points[0] - origin);
            if WITH_BOUNDS {
                bounds = bounds.union(Bounds::of_triangle(points));
            }
            if triangle::is_degenerate(points) {
                degenerate.push(id);
            }
        }
        let triangles = stretch.len() as u32;
        stretches.push((
            stretch[0],
            Shell {
                triangles,
                area: area / 2.0,
                volume: volume / 6.0,
                bounds,
                ..Shell::default()
            },
        ));
    }
    (stretches, degenerate)
}
