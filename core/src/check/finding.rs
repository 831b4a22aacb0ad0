//! Findings, and the places that they consist of.

use super::{Kind, Severity};
use crate::geometry::triangle::{self, Triangle};
use crate::model::Placement;
use crate::scene::Purpose;
use crate::{Bounds, Mesh, Model, amount, limits};
use glam::{DMat3, DVec3};
use std::sync::Arc;

/// What to draw, in a mesh's own space.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub segments: Vec<[DVec3; 2]>,
    pub triangles: Vec<u32>,
    /// Parts of triangles.
    pub patches: Vec<Triangle>,
    pub points: Vec<DVec3>,
}

impl Marks {
    pub fn faces<'a>(&'a self, mesh: &'a Mesh) -> impl Iterator<Item = Triangle> + Clone + 'a {
        self.triangles.iter().map(|&id| mesh.points(id)).chain(self.patches.iter().copied())
    }

    fn length(&self, linear: DMat3) -> f64 {
        self.segments.iter().map(|[from, to]| (linear * (to - from)).length()).sum()
    }

    fn area(&self, mesh: &Mesh, normal_matrix: DMat3) -> f64 {
        self.faces(mesh).map(|face| (normal_matrix * triangle::cross(face)).length() / 2.0).sum()
    }
}

/// One defect of a mesh, shared by all of that mesh's placements.
#[derive(Clone, Debug, Default)]
pub struct Spot {
    pub marks: Marks,
    /// How many of the finding's elements are here.
    pub count: usize,
    /// A triangle here, which tells the set that it is in.
    pub triangle: Option<u32>,
    pub thickness_mm: Option<f64>,
    pub detail: Option<String>,
    /// Overrides the kind's own.
    pub(crate) severity: Option<Severity>,
    pub(crate) point: DVec3,
    /// Its middle, which stays put when its triangles change and its pin hops to another.
    pub(crate) centre: DVec3,
    pub(crate) facing: DVec3,
    pub(crate) bounds: Bounds,
    length: f64,
    area: f64,
}

impl Spot {
    /// Pinned at the mark nearest the middle, and facing as `near` triangles do.
    pub(crate) fn new(mesh: &Mesh, marks: Marks, count: usize, near: impl IntoIterator<Item = u32>) -> Self {
        let corners = marks.faces(mesh).flatten().chain(marks.segments.as_flattened().iter().copied());
        let bounds: Bounds = corners.chain(marks.points.iter().copied()).collect();
        let middles = marks
            .faces(mesh)
            .map(triangle::centroid)
            .chain(marks.segments.iter().map(|[from, to]| from.midpoint(*to)));
        let from_centre = |point: &DVec3| point.distance_squared(bounds.centre());
        let point = middles
            .chain(marks.points.iter().copied())
            .min_by(|a, b| from_centre(a).total_cmp(&from_centre(b)));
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

    pub(crate) fn of_triangles(mesh: &Mesh, triangles: Vec<u32>) -> Self {
        Self::new(
            mesh,
            Marks { triangles: triangles.clone(), ..Marks::default() },
            triangles.len(),
            triangles,
        )
    }

    pub(crate) fn of_edges(mesh: &Mesh, corners: &[u32]) -> Self {
        let segments = corners.iter().map(|&corner| mesh.edge_points(corner)).collect();
        Self::new(
            mesh,
            Marks { segments, ..Marks::default() },
            corners.len(),
            corners.iter().map(|corner| corner / 3),
        )
    }

    pub(crate) fn of_point(mesh: &Mesh, point: DVec3, triangle: Option<u32>) -> Self {
        Self::new(mesh, Marks { points: vec![point], ..Marks::default() }, 1, triangle)
    }

    /// Stands for a whole mesh, with nothing to draw but its pin.
    pub(crate) fn of_bounds(bounds: Bounds, count: usize) -> Self {
        Self { count, point: bounds.centre(), centre: bounds.centre(), bounds, ..Self::default() }
    }

    pub(crate) fn counting(self, count: usize) -> Self {
        Self { count, ..self }
    }

    pub(crate) fn with_detail(self, detail: String) -> Self {
        Self { detail: Some(detail), ..self }
    }
}

/// The spots of one kind in one mesh, largest first.
#[derive(Default)]
pub(crate) struct Spots {
    listed: Vec<Arc<Spot>>,
    places: usize,
    count: usize,
    severity: Option<Severity>,
}

impl FromIterator<Spot> for Spots {
    fn from_iter<I: IntoIterator<Item = Spot>>(spots: I) -> Self {
        let mut all = Self::default();
        let keep_largest = |listed: &mut Vec<Arc<Spot>>| {
            // Single precision, so that equal spots stay in file order whatever their rounding.
            listed.sort_by_cached_key(|spot| {
                std::cmp::Reverse([spot.area, spot.length].map(|size| (size as f32).to_bits()))
            });
            listed.truncate(limits::LISTED_PLACES);
        };
        for spot in spots {
            (all.places, all.count, all.severity) =
                (all.places + 1, all.count + spot.count, all.severity.max(spot.severity));
            all.listed.push(Arc::new(spot));
            if all.listed.len() == 2 * limits::LISTED_PLACES {
                keep_largest(&mut all.listed);
            }
        }
        keep_largest(&mut all.listed);
        all
    }
}

/// A spot where one instance puts it. Lengths are in mm, and Z is up.
#[derive(Clone, Debug)]
pub struct Place {
    pub kind: Kind,
    pub placement: usize,
    pub position: DVec3,
    pub(crate) centre: DVec3,
    /// The side from which it is likely to be seen best, or zero.
    pub facing: DVec3,
    pub bounds: Bounds,
    /// Of its edges or curves: a hole's perimeter.
    pub length_mm: f64,
    pub area_mm2: f64,
    pub spot: Arc<Spot>,
}

impl Place {
    fn new(kind: Kind, index: usize, placement: &Placement, mesh: &Mesh, spot: &Arc<Spot>) -> Self {
        let (length_mm, area_mm2) = match placement.uniform_scale() {
            Some(scale) => (spot.length * scale, spot.area * scale * scale),
            None => (
                spot.marks.length(placement.transform.matrix3),
                spot.marks.area(mesh, placement.normal_matrix()),
            ),
        };
        Self {
            kind,
            placement: index,
            position: placement.place(spot.point),
            centre: placement.place(spot.centre),
            facing: (placement.normal_matrix() * spot.facing).normalize_or_zero(),
            bounds: spot.bounds.transformed(&placement.transform),
            length_mm,
            area_mm2,
            spot: spot.clone(),
        }
    }

    /// Its size in a few words.
    pub fn describe(&self) -> String {
        let elements = amount::counted(self.spot.count, self.kind.about().element);
        let (length, area) = (amount::length(self.length_mm), amount::area(self.area_mm2));
        match (self.kind, &self.spot.detail, self.spot.thickness_mm) {
            (_, Some(detail), _) => detail.clone(),
            (_, _, Some(thickness)) => format!("{} thick, {area}", amount::length(thickness)),
            (Kind::BoundaryEdges, ..) => {
                format!("{length} around, {}", amount::counted(self.spot.count, "edge"))
            }
            (Kind::MisorientedEdges | Kind::InvertedShells, ..) if self.area_mm2 > 0.0 => {
                format!("{area}, {}", amount::counted(self.spot.marks.triangles.len(), "triangle"))
            }
            (Kind::Overhangs, ..) => area,
            (Kind::StrayShells, ..) => format!("{} across", amount::length(self.bounds.diagonal())),
            (Kind::Islands, ..) => "unsupported low point".into(),
            (
                Kind::NonManifoldEdges | Kind::SharpEdges | Kind::SelfIntersections | Kind::OverlappingShells,
                ..,
            ) if self.length_mm > 0.0 => {
                format!("{length} long, {elements}")
            }
            _ => elements,
        }
    }

    pub fn coordinates(&self) -> String {
        amount::point(self.position, self.bounds.diagonal())
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: Kind,
    pub severity: Severity,
    /// Edges, triangles or whatever else the kind counts.
    pub count: usize,
    pub place_count: usize,
    /// At most [`limits::LISTED_PLACES`].
    pub places: Vec<Place>,
}

impl Finding {
    /// `None` if no placement has a spot.
    pub(crate) fn gather<'a>(
        model: &Model,
        kind: Kind,
        spots: impl Iterator<Item = (usize, &'a Spots)>,
    ) -> Option<Self> {
        let mut finding =
            Self { kind, severity: Severity::Info, count: 0, place_count: 0, places: Vec::new() };
        for (index, spots) in spots.filter(|(_, spots)| spots.places > 0) {
            let shape = model.shape(index);
            let may_be_open = shape.purpose != Purpose::Solid && kind.about().group == super::Group::Topology;
            let severity = spots.severity.unwrap_or(kind.about().severity);
            finding.severity =
                finding.severity.max(if may_be_open { severity.min(Severity::Warn) } else { severity });
            finding.count += spots.count;
            finding.place_count += spots.places;
            let listed = spots.listed.iter().take(limits::LISTED_PLACES - finding.places.len());
            finding.places.extend(
                listed.map(|spot| Place::new(kind, index, &model.placements[index], &shape.mesh, spot)),
            );
        }
        (finding.place_count > 0).then_some(finding)
    }

    /// For checks that make each spot for one placement alone.
    pub(crate) fn of_single_spots(
        model: &Model,
        kind: Kind,
        spots: impl IntoIterator<Item = (usize, Spot)>,
    ) -> Option<Self> {
        let spots: Vec<(usize, Spots)> =
            spots.into_iter().map(|(placement, spot)| (placement, std::iter::once(spot).collect())).collect();
        Self::gather(model, kind, spots.iter().map(|(placement, spots)| (*placement, spots)))
    }

    /// `2 holes`.
    pub fn summary(&self) -> String {
        match self.kind {
            Kind::TooLarge => "too large for the printer".into(),
            Kind::NoVolume => "no volume".into(),
            Kind::DegenerateTriangles => amount::counted(self.count, "degenerate triangle"),
            Kind::DuplicateTriangles => amount::counted(self.count, "duplicate triangle"),
            Kind::NonManifoldEdges => amount::counted(self.count, "non-manifold edge"),
            kind => amount::counted(self.place_count, kind.about().place),
        }
    }
}
