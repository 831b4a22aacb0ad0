//! Defects in the space of a mesh, which all of its placements share.

use crate::base::{Unit, group_by_shared, limits};
use crate::check::Severity;
use crate::geometry::{Bounds, Triangle, triangle};
use crate::mesh::{CornerId, Mesh, ShellId, TriangleId};
use crate::shape::Shape;
use glam::{DMat3, DVec3};
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

/// What to draw for a defect, in the space of its mesh.
#[derive(Clone, Debug, Default)]
pub struct DefectMarks {
    /// Edges of the mesh, or the straight steps of curves.
    pub segments: Vec<[DVec3; 2]>,
    /// Whole triangles of the mesh.
    pub triangles: Vec<TriangleId>,
    /// Triangles that are not the mesh's own, such as parts of its faces.
    pub patches: Vec<Triangle>,
    /// Single points.
    pub points: Vec<DVec3>,
}

impl DefectMarks {
    /// Returns its triangles and patches.
    pub fn faces<'a>(&'a self, mesh: &'a Mesh) -> impl Iterator<Item = Triangle> + Clone + 'a {
        self.triangles
            .iter()
            .map(|&id| mesh.points(id))
            .chain(self.patches.iter().copied())
    }

    fn bounds(&self, mesh: &Mesh) -> Bounds {
        let corners = self.faces(mesh).flatten();
        let ends = self.segments.as_flattened().iter().copied();
        corners
            .chain(ends)
            .chain(self.points.iter().copied())
            .collect()
    }

    /// Returns the middle of the face, segment or point whose middle is nearest to `target`.
    fn element_nearest_to(&self, mesh: &Mesh, target: DVec3) -> Option<DVec3> {
        let centroids = self.faces(mesh).map(triangle::centroid);
        let midpoints = self.segments.iter().map(|[from, to]| from.midpoint(*to));
        let middles = centroids
            .chain(midpoints)
            .chain(self.points.iter().copied());
        let distance = |point: &DVec3| point.distance_squared(target);
        middles.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Returns the length of its segments after the map `linear`.
    pub(super) fn length(&self, linear: DMat3) -> f64 {
        self.segments
            .iter()
            .map(|[from, to]| (linear * (to - from)).length())
            .sum()
    }

    /// Returns the area of its faces after the map whose normal matrix is given.
    pub(super) fn area(&self, mesh: &Mesh, normal_matrix: DMat3) -> f64 {
        self.faces(mesh)
            .map(|face| (normal_matrix * triangle::cross(face)).length() / 2.0)
            .sum()
    }
}

/// One defect of a mesh, which all of that mesh's placements share.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshDefect {
    pub marks: DefectMarks,
    /// How many it has of the elements that its kind counts, such as edges or triangles.
    pub count: usize,
    /// A triangle at the defect, which tells which part it is in.
    pub triangle: Option<TriangleId>,
    pub thickness_mm: Option<f64>,
    pub volume_mm3: Option<f64>,
    /// The layers that it is in, counted from zero.
    pub layers: Option<Range<usize>>,
    /// The unit that would suit the model, if its unit is suspect.
    pub unit: Option<Unit>,
    /// A description in place of the one that the kind would give.
    pub detail: Option<String>,
    /// A severity in place of the kind's usual one.
    pub severity: Option<Severity>,
    /// Where its pin goes.
    pub point: DVec3,
    /// Its middle, which stays put even if its triangles change and the pin moves to another.
    pub centre: DVec3,
    /// The side from which it is likely to be seen best, as a vector of any length.
    pub facing: DVec3,
    pub bounds: Bounds,
    /// The vector from one side of a hole to the other.
    pub span: Option<DVec3>,
    /// The length of its segments, in the mesh's unit.
    pub length: f64,
    /// The area of its faces, in the mesh's unit squared.
    pub area: f64,
}

impl MeshDefect {
    /// Makes a defect that is pinned at the element of its marks nearest the middle, and that
    /// faces as the triangles `near` do.
    pub(crate) fn new(
        mesh: &Mesh,
        marks: DefectMarks,
        count: usize,
        near: impl IntoIterator<Item = TriangleId>,
    ) -> Self {
        let bounds = marks.bounds(mesh);
        let point = marks.element_nearest_to(mesh, bounds.centre());
        let mut near = near.into_iter().peekable();
        Self {
            count,
            triangle: near.peek().copied(),
            point: point.unwrap_or_default(),
            centre: bounds.centre(),
            facing: near.map(|id| triangle::cross(mesh.points(id))).sum(),
            bounds,
            length: marks.length(DMat3::IDENTITY),
            area: marks.area(mesh, DMat3::IDENTITY),
            marks,
            ..Self::default()
        }
    }

    pub(crate) fn of_triangles(mesh: &Mesh, triangles: Vec<TriangleId>) -> Self {
        let marks = DefectMarks {
            triangles: triangles.clone(),
            ..DefectMarks::default()
        };
        Self::new(mesh, marks, triangles.len(), triangles)
    }

    /// Makes a defect of the edges that leave `corners`.
    pub(crate) fn of_edges(mesh: &Mesh, corners: &[CornerId]) -> Self {
        let segments = corners.iter().map(|&corner| mesh.edge_points(corner));
        let marks = DefectMarks {
            segments: segments.collect(),
            ..DefectMarks::default()
        };
        let triangles = corners.iter().map(|corner| corner.triangle());
        Self::new(mesh, marks, corners.len(), triangles)
    }

    pub(crate) fn of_point(mesh: &Mesh, point: DVec3, triangle: Option<TriangleId>) -> Self {
        let marks = DefectMarks {
            points: vec![point],
            ..DefectMarks::default()
        };
        Self::new(mesh, marks, 1, triangle)
    }

    /// Makes a defect that stands for a whole mesh, with nothing to draw but its pin.
    pub(crate) fn of_bounds(bounds: Bounds, count: usize) -> Self {
        Self {
            count,
            point: bounds.centre(),
            centre: bounds.centre(),
            bounds,
            ..Self::default()
        }
    }

    /// Replaces its count of elements.
    pub(crate) fn counting(self, count: usize) -> Self {
        Self { count, ..self }
    }

    pub(crate) fn with_detail(self, detail: String) -> Self {
        Self {
            detail: Some(detail),
            ..self
        }
    }
}

/// The defects of one kind in one mesh.
#[derive(Default)]
pub(crate) struct MeshDefects {
    /// Up to [`limits::LISTED_PLACES`] of the defects, the largest first.
    pub listed: Vec<Arc<MeshDefect>>,
    /// The number of defects, listed or not.
    pub places: usize,
    /// The sum of all the defects' counts.
    pub count: usize,
    /// The worst severity that any defect has in place of the kind's.
    pub severity: Option<Severity>,
}

impl MeshDefects {
    fn keep_largest(&mut self) {
        self.listed
            .sort_by_cached_key(|defect| Reverse(size_key(defect.area, defect.length)));
        self.listed.truncate(limits::LISTED_PLACES);
    }
}

/// Returns a key that orders defects by area, and then by length.
///
/// It has single precision, so that equal defects stay in file order whatever their rounding. The
/// bits of positive floats order as their values do. An empty sum is -0.0, whose sign is dropped.
pub(super) fn size_key(area: f64, length: f64) -> [u32; 2] {
    [area, length].map(|size| (size as f32).abs().to_bits())
}

impl FromIterator<MeshDefect> for MeshDefects {
    fn from_iter<I: IntoIterator<Item = MeshDefect>>(defects: I) -> Self {
        let mut all = Self::default();
        for defect in defects {
            all.places += 1;
            all.count += defect.count;
            all.severity = all.severity.max(defect.severity);
            all.listed.push(Arc::new(defect));
            // Trimming only when the list has doubled bounds both the memory and the sorting.
            if all.listed.len() == 2 * limits::LISTED_PLACES {
                all.keep_largest();
            }
        }
        all.keep_largest();
        all
    }
}

/// Groups the edges that leave `corners` by shared vertices.
fn chains(mesh: &Mesh, corners: Vec<CornerId>) -> Vec<Vec<CornerId>> {
    group_by_shared(corners, mesh.positions.len(), |&corner| {
        mesh.edge(corner).map(|vertex| vertex.0)
    })
}

/// Groups triangles by shared vertices.
fn clumps(mesh: &Mesh, triangles: Vec<TriangleId>) -> Vec<Vec<TriangleId>> {
    group_by_shared(triangles, mesh.positions.len(), |&triangle| {
        mesh.indices()[triangle]
    })
}

/// Makes a defect of each chain of the edges that leave `corners`.
pub(crate) fn chain_defects(mesh: &Mesh, corners: Vec<CornerId>) -> MeshDefects {
    let chains = chains(mesh, corners).into_iter();
    chains
        .map(|chain| MeshDefect::of_edges(mesh, &chain))
        .collect()
}

/// Makes a defect of each clump of triangles that share vertices.
pub(crate) fn triangle_defects(mesh: &Mesh, triangles: Vec<TriangleId>) -> MeshDefects {
    clumps(mesh, triangles)
        .into_iter()
        .map(|clump| MeshDefect::of_triangles(mesh, clump))
        .collect()
}

/// Does as [`triangle_defects`] for triangles too thin to fill, which are drawn by their edges.
pub(crate) fn outlined_defects(mesh: &Mesh, triangles: Vec<TriangleId>) -> MeshDefects {
    let clumps = clumps(mesh, triangles).into_iter();
    clumps.map(|clump| outline_of(mesh, &clump)).collect()
}

fn outline_of(mesh: &Mesh, triangles: &[TriangleId]) -> MeshDefect {
    let corners: Vec<CornerId> = triangles
        .iter()
        .flat_map(|triangle| triangle.corners())
        .collect();
    MeshDefect::of_edges(mesh, &corners).counting(triangles.len())
}

/// Makes a defect of each of `shells`, which must be sorted.
pub(crate) fn shell_defects(shape: &Shape, shells: &[ShellId]) -> MeshDefects {
    shape
        .shells()
        .triangles_of(shells)
        .into_iter()
        .map(|triangles| MeshDefect::of_triangles(&shape.mesh, triangles).counting(1))
        .collect()
}
