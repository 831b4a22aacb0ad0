//! What lies under the cursor.

use super::circle::{Circle, Round};
use super::cylinder::{self, Cylinder};
use super::edge::Chain;
use super::surface::Surface;
use crate::geometry::triangle::{self, nearest_on_segment};
use crate::geometry::{Bounds, Ray, Triangle};
use crate::model::{Model, SurfacePoint};
use glam::DVec3;
use rustc_hash::FxHashSet;
use std::mem::discriminant;

/// After an edit, an edge or a corner is sought within this share of the part's size.
const DRIFT: f64 = 0.1;
/// And a surface must still face the same way, within 30°.
const SAME_FACING_COSINE: f64 = 0.866;

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Spot,
    Corner(DVec3),
    Edge([DVec3; 2]),
    Circle(Round),
    Face { normal: DVec3, area: f64 },
    Cylinder(Round),
}

/// A corner, a straight edge, a circle, a flat face or a cylinder, or else a point. All is in mm.
#[derive(Clone, Debug)]
pub struct Feature {
    pub(super) form: Form,
    pub(super) picked: SurfacePoint,
    outline: Vec<[DVec3; 2]>,
    faces: Vec<Triangle>,
}

impl Feature {
    /// Just that point.
    pub fn point(picked: SurfacePoint) -> Self {
        Self {
            form: Form::Spot,
            picked,
            outline: Vec::new(),
            faces: Vec::new(),
        }
    }

    /// An edge or a corner within `reach_mm` of the point, or else the surface that it is on.
    pub fn at(model: &Model, picked: SurfacePoint, reach_mm: f64) -> Self {
        let surface = Surface::new(model, picked.placement);
        let facet = surface.facet(picked.triangle);
        let cylinder = cylinder::through(&surface, &facet);
        let edges = sharp_edges_near(&surface, picked, reach_mm, cylinder.as_ref());
        if let Some(&corner) = edges.first() {
            return Self::of_edge(&surface, picked, corner, reach_mm);
        }
        let (form, triangles) = match cylinder {
            Some(Cylinder {
                mut round,
                triangles,
            }) => {
                // It is measured at the mouth that was looked into.
                let nearer = round
                    .ends
                    .into_iter()
                    .flatten()
                    .min_by_key(|end| end.distance(picked.point).to_bits());
                round.circle.centre = nearer.unwrap_or(round.circle.centre);
                (Form::Cylinder(round), triangles)
            }
            None => (
                Form::Face {
                    normal: facet.normal,
                    area: facet.area,
                },
                facet.triangles,
            ),
        };
        let border = surface.border(&triangles);
        let outline: Vec<_> = border.iter().map(|&corner| surface.edge(corner)).collect();
        // One facet of a curved surface is no face, unless it is large in the view.
        let is_facet = matches!(form, Form::Face { .. })
            && outline
                .as_flattened()
                .iter()
                .copied()
                .collect::<Bounds>()
                .diagonal()
                < 6.0 * reach_mm
            && !border.iter().any(|&corner| surface.is_sharp(corner));
        if is_facet {
            return Self::point(picked);
        }
        Self {
            form,
            picked,
            outline,
            faces: triangles.iter().map(|&id| surface.points(id)).collect(),
        }
    }

    fn of_edge(surface: &Surface, picked: SurfacePoint, corner: u32, reach_mm: f64) -> Self {
        let sides = || [corner].into_iter().chain(surface.twin(corner));
        let chains: Vec<Chain> = sides().map(|side| Chain::through(surface, side)).collect();
        let [from, to] = surface.edge(corner);
        let rim = |side: u32| {
            let Cylinder { round, triangles } =
                cylinder::through(surface, &surface.facet(side / 3))?;
            let circle = Circle {
                centre: from - round.circle.spoke(from),
                ..round.circle
            };
            let is_level =
                |end: &DVec3| (end - from).dot(circle.axis).abs() <= 0.01 * circle.radius;
            let edges = surface
                .border(&triangles)
                .into_iter()
                .map(|corner| surface.edge(corner));
            ((to - from).normalize().dot(circle.axis).abs() < 0.01).then(|| {
                (
                    Round { circle, ..round },
                    edges.filter(|ends| ends.iter().all(is_level)).collect(),
                )
            })
        };
        let arc = sides()
            .find_map(rim)
            .or_else(|| chains.iter().find_map(|chain| chain.arc(surface.noise_mm)));
        let ends = chains
            .iter()
            .map(|chain| chain.own)
            .max_by_key(|[from, to]| from.distance(*to).to_bits())
            .unwrap_or([from, to]);
        let near_end = ends.into_iter().find(|end| {
            end.distance(picked.point) <= (1.5 * reach_mm).min(ends[0].distance(ends[1]) / 3.0)
        });
        let (form, outline) = match (arc, near_end) {
            (Some((round, outline)), _) => (Form::Circle(round), outline),
            (None, Some(end)) => (Form::Corner(end), vec![[end; 2]]),
            (None, None) => (Form::Edge(ends), vec![ends]),
        };
        Self {
            form,
            picked,
            outline,
            faces: Vec::new(),
        }
    }

    /// The same feature in another version of the model: the nearest of its kind that faces the same way.
    pub fn found_in(&self, model: &Model) -> Option<Self> {
        let SurfacePoint { point, normal, .. } = self.picked;
        let size = model.bounds().diagonal();
        let is_printed = |placement: usize, _| model.placements[placement].counted;
        let along = |direction: DVec3| {
            model.pick(
                &Ray {
                    origin: point,
                    direction,
                },
                -size * 1e-6..f64::INFINITY,
                is_printed,
            )
        };
        let faces_alike =
            |candidate: &SurfacePoint| candidate.normal.dot(normal) > SAME_FACING_COSINE;
        let mut candidates: Vec<SurfacePoint> = [
            along(normal),
            along(-normal),
            model.nearest_facing(point, normal, SAME_FACING_COSINE, size * DRIFT),
        ]
        .into_iter()
        .flatten()
        .filter(faces_alike)
        .collect();
        candidates.sort_by_key(|candidate| candidate.point.distance(point).to_bits());

        candidates
            .into_iter()
            .find_map(|candidate| self.found_near(model, candidate, size * DRIFT))
    }

    fn found_near(&self, model: &Model, picked: SurfacePoint, reach_mm: f64) -> Option<Self> {
        let is_alike = |other: &Self| discriminant(&other.form) == discriminant(&self.form);
        let surface = Surface::new(model, picked.placement);
        match self.form {
            Form::Spot => Some(Self::point(picked)),
            Form::Face { .. } | Form::Cylinder(_) => {
                Some(Self::at(model, picked, 0.0)).filter(is_alike)
            }
            Form::Corner(_) | Form::Edge(_) | Form::Circle(_) => {
                let corner_reach = if matches!(self.form, Form::Corner(_)) {
                    reach_mm
                } else {
                    0.0
                };
                let cylinder = cylinder::through(&surface, &surface.facet(picked.triangle));
                let edges = sharp_edges_near(&surface, picked, reach_mm, cylinder.as_ref());
                edges
                    .into_iter()
                    .take(8)
                    .map(|corner| Self::of_edge(&surface, picked, corner, corner_reach))
                    .find(is_alike)
            }
        }
    }

    /// `Hole`, `Flat face`.
    pub fn name(&self) -> &'static str {
        match self.form {
            Form::Spot => "Point",
            Form::Corner(_) => "Corner",
            Form::Edge(_) => "Edge",
            Form::Face { .. } => "Flat face",
            Form::Circle(round) | Form::Cylinder(round) if !round.is_whole => "Arc",
            Form::Circle(round) | Form::Cylinder(round) if round.is_hole => "Hole",
            Form::Circle(_) => "Circle",
            Form::Cylinder(_) => "Cylinder",
        }
    }

    /// Whether it is a circle or a cylinder.
    pub fn is_round(&self) -> bool {
        matches!(self.form, Form::Circle(_) | Form::Cylinder(_))
    }

    /// The point that distances are taken from: a centre, a corner, or where it was picked.
    pub fn position(&self) -> DVec3 {
        match self.form {
            Form::Spot | Form::Face { .. } => self.picked.point,
            Form::Corner(point) => point,
            Form::Edge([from, to]) => nearest_on_segment(from, to, self.picked.point),
            Form::Circle(round) | Form::Cylinder(round) => round.circle.centre,
        }
    }

    /// Its edges, in no order.
    pub fn outline(&self) -> &[[DVec3; 2]] {
        &self.outline
    }

    /// Its triangles, if it is a surface.
    pub fn faces(&self) -> &[Triangle] {
        &self.faces
    }
}

/// Nearest first. The edges between a cylinder's own facets are left out, however coarse it is.
fn sharp_edges_near(
    surface: &Surface,
    picked: SurfacePoint,
    reach_mm: f64,
    cylinder: Option<&Cylinder>,
) -> Vec<u32> {
    let wall: FxHashSet<u32> = cylinder
        .iter()
        .flat_map(|cylinder| cylinder.triangles.iter().copied())
        .collect();
    let is_sharp = |corner: u32| {
        surface.is_sharp(corner)
            && !surface
                .twin(corner)
                .is_some_and(|twin| wall.contains(&(twin / 3)))
    };
    let distance = |corner: u32| {
        let [from, to] = surface.edge(corner);
        nearest_on_segment(from, to, picked.point).distance(picked.point)
    };
    let near = surface.flood(picked.triangle, |corner, _| {
        distance(corner) < reach_mm && !is_sharp(corner)
    });
    let corners = near
        .into_iter()
        .filter(|&id| !triangle::is_degenerate(surface.points(id)))
        .flat_map(|id| 3 * id..3 * id + 3);
    let mut edges: Vec<u32> = corners
        .filter(|&corner| distance(corner) < reach_mm && is_sharp(corner))
        .collect();
    edges.sort_by_key(|&corner| distance(corner).to_bits());
    edges
}
