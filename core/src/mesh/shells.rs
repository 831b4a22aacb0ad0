//! Shells, which are groups of triangles connected through edges, and what each one measures.
//!
//! The triangles are labelled by union-find. They are then measured in runs of a fixed length,
//! whose sums are added in order, so that the result is the same for any number of threads.

use super::{EdgeTable, Mesh, ShellId, TriangleId, is_collapsed};
use crate::base::{CHUNK_LEN, DisjointSets};
use crate::geometry::{Bounds, triangle};
use rayon::prelude::*;

/// All the shells of a mesh.
pub struct Shells {
    /// Each triangle's shell, or [`ShellId::NONE`] for a collapsed one.
    pub of_triangle: Vec<ShellId>,
    /// The shells, in the order of their first triangles.
    pub list: Vec<Shell>,
    /// The triangles that are collapsed or have no area to speak of, in order.
    pub degenerate: Vec<TriangleId>,
}

/// The measures of one shell, in the mesh's space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shell {
    pub first_triangle: TriangleId,
    /// The number of its triangles.
    pub triangles: u32,
    pub area: f64,
    /// The signed volume. For an open shell it is only a hint of which way the shell faces.
    pub volume: f64,
    pub bounds: Bounds,
    /// Whether all its edges are balanced.
    pub closed: bool,
}

impl Shell {
    /// The relative error of a volume that is summed in double precision.
    pub const ROUNDING: f64 = 1e-12;

    /// Returns whether the volume is more than the rounding error of a flat, double-sided sheet.
    pub fn has_volume(&self) -> bool {
        self.volume.abs() > Self::ROUNDING * self.area * self.area.sqrt()
    }

    /// Returns whether its mean width is less than `width`, taking its diagonal for its length.
    pub(crate) fn is_narrower_than(&self, width: f64) -> bool {
        self.area < width * self.bounds.diagonal()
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

/// The number of runs that are measured at once. It bounds the memory that a shuffled mesh of many
/// shells needs.
const BATCH_RUNS: usize = 64;

/// The number of triangles that one task labels.
const LABEL_RUN_LEN: usize = 4 * CHUNK_LEN;

impl Shells {
    /// Finds and measures the shells. `bounds` gives the box of the whole mesh, and is called only if all of it is one
    /// shell, whose box then need not be measured.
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
        let is_one_shell = list.len() == 1 && !of_triangle.contains(&ShellId::NONE);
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
        for batch in starts.chunks(BATCH_RUNS) {
            let measured: Vec<_> = batch
                .par_iter()
                .map(|&start| measure_run(mesh, start, &of_triangle, &first_triangles))
                .collect();
            for run in measured {
                for (shell, stretch) in &run.stretches {
                    list[*shell].absorb(stretch);
                }
                degenerate.extend(run.degenerate);
            }
        }
        for edge in edges.irregular.iter().filter(|edge| !edge.is_balanced()) {
            list[of_triangle[edge.corner.triangle()]].closed = false;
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

    /// Returns the triangles of each of `shells`, which must be sorted.
    pub fn triangles_of(&self, shells: &[ShellId]) -> Vec<Vec<TriangleId>> {
        let mut triangles = vec![Vec::new(); shells.len()];
        if !shells.is_empty() {
            for (triangle, shell) in (0..).map(TriangleId).zip(&self.of_triangle) {
                if let Ok(index) = shells.binary_search(shell) {
                    triangles[index].push(triangle);
                }
            }
        }
        triangles
    }
}

/// Returns each triangle's shell, and each shell's first triangle.
///
/// Each run joins the triangles within it, in parallel. Then the edges between runs join those
/// sets.
fn label(mesh: &Mesh, edges: &EdgeTable) -> (Vec<ShellId>, Vec<TriangleId>) {
    let (runs, between_runs): (Vec<_>, Vec<_>) = mesh
        .par_triangle_ids()
        .step_by(LABEL_RUN_LEN)
        .map(|start| join_within_run(mesh, edges, start.0))
        .unzip();
    let mut sets = DisjointSets::concatenated(runs.into_iter(), mesh.triangles.len());
    for [a, b] in between_runs.into_iter().flatten() {
        sets.join(a, b);
    }
    let (labels, firsts) = sets.into_labels(|triangle| is_collapsed(mesh.triangles[triangle]));
    (bytemuck::cast_vec(labels), bytemuck::cast_vec(firsts))
}

/// Joins the neighbours in the run of triangles that begins at `start`. Returns the run's sets,
/// numbered from its start, and the pairs of neighbours that reach back into an earlier run.
fn join_within_run(mesh: &Mesh, edges: &EdgeTable, start: u32) -> (DisjointSets, Vec<[u32; 2]>) {
    let count = LABEL_RUN_LEN.min(mesh.triangles.len() - start as usize);
    let mut sets = DisjointSets::new(count);
    let mut to_earlier_runs = Vec::new();
    for triangle in start..start + count as u32 {
        let mut root = triangle - start;
        for neighbour in edges
            .across_all(TriangleId(triangle))
            .map(|corner| corner.triangle().0)
        {
            if neighbour < start {
                to_earlier_runs.push([neighbour, triangle]);
            } else if neighbour < triangle {
                root = sets.join_to_root(neighbour - start, root);
            }
        }
    }
    (sets, to_earlier_runs)
}

/// The measures of one run of triangles.
struct RunMeasures {
    /// Each stretch of consecutive triangles in one shell, as that shell's number and the stretch's
    /// measures.
    stretches: Vec<(ShellId, Shell)>,
    degenerate: Vec<TriangleId>,
}

/// Measures the run of triangles that begins at `start`. Without `WITH_BOUNDS`, the boxes are left
/// empty.
fn measure_run<const WITH_BOUNDS: bool>(
    mesh: &Mesh,
    start: TriangleId,
    labels: &[ShellId],
    first_triangles: &[TriangleId],
) -> RunMeasures {
    let mut stretches = Vec::new();
    let mut degenerate = Vec::new();
    let mut next = start.0;
    let end = labels.len().min(start.index() + CHUNK_LEN);
    for stretch in labels[start.index()..end].chunk_by(|a, b| a == b) {
        let shell = stretch[0];
        let triangles = (next..next + stretch.len() as u32).map(TriangleId);
        next += stretch.len() as u32;
        if shell == ShellId::NONE {
            degenerate.extend(triangles);
            continue;
        }
        // Measuring from a point of the shell keeps the digits of a part far from the origin.
        let origin = mesh.points(first_triangles[shell])[0];
        let mut twice_area = 0.0;
        let mut six_volumes = 0.0;
        let mut bounds = Bounds::EMPTY;
        for id in triangles {
            let points = mesh.points(id);
            let cross = triangle::cross(points);
            twice_area += cross.length();
            six_volumes += cross.dot(points[0] - origin);
            if WITH_BOUNDS {
                bounds = bounds.union(Bounds::of_triangle(points));
            }
            if triangle::is_degenerate(points) {
                degenerate.push(id);
            }
        }
        let measures = Shell {
            triangles: stretch.len() as u32,
            area: twice_area / 2.0,
            volume: six_volumes / 6.0,
            bounds,
            ..Shell::default()
        };
        stretches.push((shell, measures));
    }
    RunMeasures {
        stretches,
        degenerate,
    }
}
