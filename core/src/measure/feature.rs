//! Recognises what lies under the cursor, and finds it again in another version of the model.

use super::circle::{Circle, Round};
use super::cylinder::{self, Cylinder};
use super::edge::{Arc, Chain, LEVEL_FRACTION};
use super::surface::Surface;
use crate::geometry::triangle::{self, nearest_on_segment};
use crate::geometry::{Bounds, Ray, Triangle};
use crate::mesh::{CornerId, TriangleId};
use crate::model::{Model, SurfacePoint};
use glam::DVec3;
use rustc_hash::FxHashSet;
use std::mem::discriminant;

/// After an edit, a feature is sought within this fraction of the model's size.
const DRIFT_FRACTION: f64 = 0.1;
/// After an edit, the surface must still face the same way, within 30°.
const SAME_FACING_COSINE: f64 = 0.866;
/// A ray starts this fraction of the model's size behind a point, so that it meets a surface that has not moved.
const RAY_OFFSET_FRACTION: f64 = 1e-6;
/// After an edit, only this many of the nearest sharp edges are tried.
const MAX_EDGES_TRIED: usize = 8;
/// A facet of a curved surface counts as a face once it is this many picking radii across. The picking radius is the
/// `radius_mm` of [`Feature::at`].
const MIN_FACET_RADII: f64 = 6.0;
/// A corner is picked from this many picking radii away, so that it wins over its edges.
const CORNER_RADII: f64 = 1.5;
/// An edge is on a cylinder's rim if the sine of its slope along the axis is under this.
const RIM_SINE: f64 = 0.01;

/// What sort of thing a feature is, with its dimensions.
#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Point,
    Corner(DVec3),
    Edge([DVec3; 2]),
    Circle(Round),
    Face { normal: DVec3, area: f64 },
    Cylinder(Round),
}

/// A corner, a straight edge, a circle, a flat face or a cylinder, or else a point. All lengths are in mm.
#[derive(Clone, Debug)]
pub struct Feature {
    pub(super) form: Form,
    pub(super) picked: SurfacePoint,
    outline: Vec<[DVec3; 2]>,
    faces: Vec<Triangle>,
}

impl Feature {
    /// Returns just the picked point.
    pub fn point(picked: SurfacePoint) -> Self {
        Self::outlined(Form::Point, picked, Vec::new())
    }

    fn outlined(form: Form, picked: SurfacePoint, outline: Vec<[DVec3; 2]>) -> Self {
        Self {
            form,
            picked,
            outline,
            faces: Vec::new(),
        }
    }

    /// Returns an edge or a corner within `radius_mm` of the picked point, or else the surface that it is on.
    pub fn at(model: &Model, picked: SurfacePoint, radius_mm: f64) -> Self {
        let surface = Surface::new(model, picked.placement);
        let facet = surface.facet(picked.triangle);
        let cylinder = cylinder::through(&surface, &facet);
        let edges = sharp_edges_near(&surface, picked, radius_mm, cylinder.as_ref());
        if let Some(&corner) = edges.first() {
            return Self::of_edge(&surface, picked, corner, radius_mm);
        }
        if let Some(Cylinder { round, triangles }) = cylinder {
            let form = Form::Cylinder(round.centred_at_end_near(picked.point));
            let border = surface.border(&triangles);
            return Self::of_triangles(&surface, form, picked, &triangles, &border);
        }
        let border = surface.border(&facet.triangles);
        if is_small_facet_of_a_curve(&surface, &border, radius_mm) {
            return Self::point(picked);
        }
        let form = Form::Face {
            normal: facet.normal,
            area: facet.area,
        };
        Self::of_triangles(&surface, form, picked, &facet.triangles, &border)
    }

    fn of_triangles(
        surface: &Surface,
        form: Form,
        picked: SurfacePoint,
        triangles: &[TriangleId],
        border: &[CornerId],
    ) -> Self {
        Self {
            form,
            picked,
            outline: border.iter().map(|&corner| surface.edge(corner)).collect(),
            faces: triangles.iter().map(|&id| surface.points(id)).collect(),
        }
    }

    /// Returns the circle or the straight edge that a corner's edge is on, or that edge's end if it was picked.
    fn of_edge(surface: &Surface, picked: SurfacePoint, corner: CornerId, radius_mm: f64) -> Self {
        let edge = surface.edge(corner);
        let both_sides = || [corner].into_iter().chain(surface.twin(corner));
        let chains: Vec<Chain> = both_sides()
            .map(|side| Chain::through(surface, side))
            .collect();
        let arc = both_sides()
            .find_map(|side| cylinder_rim(surface, side.triangle(), edge))
            .or_else(|| chains.iter().find_map(|chain| chain.arc(surface.noise_mm)));
        if let Some(Arc { round, sides }) = arc {
            return Self::outlined(Form::Circle(round), picked, sides);
        }

        let length = |[from, to]: &[DVec3; 2]| from.distance(*to);
        let ends = chains
            .iter()
            .map(|chain| chain.first_run)
            .max_by(|a, b| length(a).total_cmp(&length(b)))
            .unwrap_or(edge);
        // However short an edge is, its middle third picks the edge itself.
        let corner_radius_mm = (CORNER_RADII * radius_mm).min(length(&ends) / 3.0);
        let is_picked = |end: &DVec3| end.distance(picked.point) <= corner_radius_mm;
        match ends.into_iter().find(is_picked) {
            Some(end) => Self::outlined(Form::Corner(end), picked, vec![[end; 2]]),
            None => Self::outlined(Form::Edge(ends), picked, vec![ends]),
        }
    }

    /// Returns the same feature in another version of the model: the nearest of its kind that faces the same way.
    pub fn found_in(&self, model: &Model) -> Option<Self> {
        let SurfacePoint { point, normal, .. } = self.picked;
        let drift_mm = model.bounds().diagonal() * DRIFT_FRACTION;
        let candidates = [
            first_printed_along(model, point, normal),
            first_printed_along(model, point, -normal),
            model.nearest_facing(point, normal, SAME_FACING_COSINE, drift_mm),
        ];
        let mut candidates: Vec<SurfacePoint> = candidates
            .into_iter()
            .flatten()
            .filter(|candidate| candidate.normal.dot(normal) > SAME_FACING_COSINE)
            .collect();
        candidates.sort_by(|a, b| a.point.distance(point).total_cmp(&b.point.distance(point)));
        candidates
            .into_iter()
            .find_map(|candidate| self.found_near(model, candidate, drift_mm))
    }

    /// Returns a feature of the same form as this one, on the surface at `picked` or within `radius_mm` of it.
    fn found_near(&self, model: &Model, picked: SurfacePoint, radius_mm: f64) -> Option<Self> {
        let is_alike = |other: &Self| discriminant(&other.form) == discriminant(&self.form);
        let corner_radius_mm = match self.form {
            Form::Point => return Some(Self::point(picked)),
            Form::Face { .. } | Form::Cylinder(_) => {
                return Some(Self::at(model, picked, 0.0)).filter(is_alike);
            }
            Form::Corner(_) => radius_mm,
            Form::Edge(_) | Form::Circle(_) => 0.0,
        };
        let surface = Surface::new(model, picked.placement);
        let cylinder = cylinder::through(&surface, &surface.facet(picked.triangle));
        sharp_edges_near(&surface, picked, radius_mm, cylinder.as_ref())
            .into_iter()
            .take(MAX_EDGES_TRIED)
            .map(|corner| Self::of_edge(&surface, picked, corner, corner_radius_mm))
            .find(is_alike)
    }

    /// Returns what to call it, such as `Hole` or `Flat face`.
    pub fn name(&self) -> &'static str {
        match self.form {
            Form::Point => "Point",
            Form::Corner(_) => "Corner",
            Form::Edge(_) => "Edge",
            Form::Face { .. } => "Flat face",
            Form::Circle(round) | Form::Cylinder(round) if !round.is_whole => "Arc",
            Form::Circle(round) | Form::Cylinder(round) if round.is_hole => "Hole",
            Form::Circle(_) => "Circle",
            Form::Cylinder(_) => "Cylinder",
        }
    }

    /// Returns whether it is a circle or a cylinder.
    pub fn is_round(&self) -> bool {
        matches!(self.form, Form::Circle(_) | Form::Cylinder(_))
    }

    /// Returns the point that distances are taken from: a centre, a corner, or where it was picked.
    pub fn position(&self) -> DVec3 {
        match self.form {
            Form::Point | Form::Face { .. } => self.picked.point,
            Form::Corner(point) => point,
            Form::Edge([from, to]) => nearest_on_segment(from, to, self.picked.point),
            Form::Circle(round) | Form::Cylinder(round) => round.circle.centre,
        }
    }

    /// Returns its edges, in no order.
    pub fn outline(&self) -> &[[DVec3; 2]] {
        &self.outline
    }

    /// Returns its triangles, if it is a surface.
    pub fn faces(&self) -> &[Triangle] {
        &self.faces
    }
}

/// Returns whether a facet's border has no sharp edge, and is small in the view. Nobody drew that as a face.
fn is_small_facet_of_a_curve(surface: &Surface, border: &[CornerId], radius_mm: f64) -> bool {
    let bounds: Bounds = border
        .iter()
        .flat_map(|&corner| surface.edge(corner))
        .collect();
    bounds.diagonal() < MIN_FACET_RADII * radius_mm
        && !border.iter().any(|&corner| surface.is_sharp(corner))
}

/// Returns the rim that an edge lies on, if the triangle beside it is part of a cylinder.
fn cylinder_rim(surface: &Surface, triangle: TriangleId, [from, to]: [DVec3; 2]) -> Option<Arc> {
    let Cylinder { round, triangles } = cylinder::through(surface, &surface.facet(triangle))?;
    let circle = Circle {
        centre: from - round.circle.spoke(from),
        ..round.circle
    };
    let runs_around = (to - from).normalize().dot(circle.axis).abs() < RIM_SINE;
    if !runs_around {
        return None;
    }
    let is_level =
        |end: &DVec3| (end - from).dot(circle.axis).abs() <= LEVEL_FRACTION * circle.radius;
    let sides = surface
        .border(&triangles)
        .into_iter()
        .map(|corner| surface.edge(corner))
        .filter(|ends| ends.iter().all(is_level))
        .collect();
    Some(Arc {
        round: Round { circle, ..round },
        sides,
    })
}

fn first_printed_along(model: &Model, origin: DVec3, direction: DVec3) -> Option<SurfacePoint> {
    let start = -model.bounds().diagonal() * RAY_OFFSET_FRACTION;
    let is_printed = |placement: usize, _| model.placements[placement].counted;
    model.pick(&Ray { origin, direction }, start..f64::INFINITY, is_printed)
}

/// Returns the corners whose edges are sharp and within `radius_mm` of the picked point, the nearest first.
///
/// The edges between the facets of `cylinder` are left out, however coarse it is.
fn sharp_edges_near(
    surface: &Surface,
    picked: SurfacePoint,
    radius_mm: f64,
    cylinder: Option<&Cylinder>,
) -> Vec<CornerId> {
    let wall: FxHashSet<TriangleId> = cylinder
        .iter()
        .flat_map(|cylinder| cylinder.triangles.iter().copied())
        .collect();
    let leads_to_wall =
        |corner: CornerId| surface.beyond(corner).is_some_and(|id| wall.contains(&id));
    let is_sharp = |corner: CornerId| surface.is_sharp(corner) && !leads_to_wall(corner);
    let distance = |corner: CornerId| surface.distance_to_edge(corner, picked.point);

    let near = surface.flood(picked.triangle, |corner, _| {
        distance(corner) < radius_mm && !is_sharp(corner)
    });
    let mut edges: Vec<CornerId> = near
        .into_iter()
        .filter(|&id| !triangle::is_degenerate(surface.points(id)))
        .flat_map(TriangleId::corners)
        .filter(|&corner| distance(corner) < radius_mm && is_sharp(corner))
        .collect();
    edges.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
    edges
}
