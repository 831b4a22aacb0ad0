//! A hole as a drawing would give it, in numbers and in words.

use super::fasteners::{cleared_by, nut_between};
use crate::base::readable::drawn;
use crate::geometry::Triangle;
use crate::mesh::TriangleId;
use crate::model::Model;
use glam::DVec3;
use serde::Serialize;
use std::fmt;
use std::sync::Arc;

/// A hole that was drawn on purpose. Its field names are the keys of `meshloupe measure --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Hole {
    /// The diameter of its narrowest stretch, which is its *bore*, as it was drawn.
    pub diameter_mm: f64,
    /// The shape of the bore.
    #[serde(flatten)]
    pub outline: Outline,
    /// Its length from end to end, with its recesses and without a drill's point.
    pub depth_mm: f64,
    /// The length of the bore alone.
    pub bore_depth_mm: f64,
    /// Whether it is open at both ends.
    pub through: bool,
    /// Whether it is closed at both ends, as the pocket for a magnet that is printed over is.
    #[serde(rename = "sealed")]
    pub is_sealed: bool,
    /// The middle of its axis.
    pub centre_mm: DVec3,
    /// The unit vector that points out of its mouth.
    pub axis: DVec3,
    /// Its wider stretches, from the mouth on.
    pub recesses: Vec<Recess>,
    #[serde(skip)]
    pub(super) placement: usize,
    #[serde(skip)]
    pub(super) triangles: Arc<[TriangleId]>,
}

/// The shape of a bore.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "shape", rename_all = "snake_case")]
pub enum Outline {
    /// A cylinder.
    Round,
    /// A hexagonal prism. Its diameter is taken across its corners.
    Hexagon {
        /// The distance between opposite sides.
        across_flats_mm: f64,
    },
    /// A cone from end to end.
    Cone {
        /// The diameter at its narrow end.
        narrow_mm: f64,
        /// The diameter at its wide end.
        wide_mm: f64,
    },
}

/// A stretch of a hole that is wider than its bore.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Recess {
    /// What it is.
    #[serde(flatten)]
    pub kind: RecessKind,
    /// Its diameter where it is widest.
    pub diameter_mm: f64,
    /// Its length along the axis.
    pub depth_mm: f64,
}

/// What a recess is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RecessKind {
    /// A cylinder at an end of the hole.
    Counterbore,
    /// A cylinder between two narrower stretches.
    Groove,
    /// A cone.
    Countersink {
        /// The angle between its opposite sides.
        angle_degrees: f64,
    },
    /// A hexagonal pocket, or a slot that a nut is pushed into from the side.
    NutTrap {
        /// The distance between the sides that hold the nut.
        across_flats_mm: f64,
    },
}

impl Hole {
    /// Returns its index into [`Model::placements`].
    pub fn placement(&self) -> usize {
        self.placement
    }

    /// Returns its walls, in the world of the model that it was found in.
    pub fn faces<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = Triangle> + 'a {
        let (mesh, placement) = (
            &model.shape(self.placement).mesh,
            &model.placements[self.placement],
        );
        self.triangles
            .iter()
            .map(move |&id| mesh.points(id).map(|point| placement.to_world(point)))
    }

    /// Returns the middle of its mouth.
    pub fn mouth(&self) -> DVec3 {
        self.centre_mm + self.axis * self.depth_mm / 2.0
    }

    /// Gives its bore: `Ø3.2`, `hexagon 5.5` or `cone Ø3 to Ø5`.
    pub fn size(&self) -> String {
        match self.outline {
            Outline::Round => format!("Ø{}", drawn(self.diameter_mm)),
            Outline::Hexagon { across_flats_mm } => format!("hexagon {}", drawn(across_flats_mm)),
            Outline::Cone { narrow_mm, wide_mm } => {
                format!("cone Ø{} to Ø{}", drawn(narrow_mm), drawn(wide_mm))
            }
        }
    }

    /// Says how far it goes: `through` or `6 deep`.
    pub fn extent(&self) -> String {
        if self.through {
            "through".into()
        } else if self.is_sealed {
            format!("{} deep, sealed", drawn(self.depth_mm))
        } else {
            format!("{} deep", drawn(self.depth_mm))
        }
    }

    /// Lists its recesses. The text is empty if it has none.
    pub fn recesses_in_words(&self) -> String {
        let words: Vec<String> = self.recesses.iter().map(Recess::to_string).collect();
        words.join(", ")
    }

    /// Names the fastener that it has the standard size for: `M3 clearance` or `M3 nut`.
    pub fn fits(&self) -> Option<String> {
        match self.outline {
            // A blind hole of that size is more likely for a pin or a heat-set insert.
            Outline::Round if self.through || !self.recesses.is_empty() => {
                Some(format!("{} clearance", cleared_by(self.diameter_mm)?))
            }
            Outline::Hexagon { across_flats_mm } => {
                Some(format!("{} nut", nut_between(across_flats_mm)?))
            }
            _ => None,
        }
    }

    /// Returns the same hole in another placement of its shape, which differs only by a rigid motion or a mirror.
    pub(super) fn copied_to(&self, model: &Model, placement: usize) -> Self {
        if placement == self.placement {
            return self.clone();
        }
        let motion = model.placements[placement].transform
            * model.placements[self.placement].transform.inverse();
        Self {
            centre_mm: motion.transform_point3(self.centre_mm),
            axis: motion.transform_vector3(self.axis),
            placement,
            ..self.clone()
        }
    }
}

impl fmt::Display for Recess {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [diameter, depth] = [self.diameter_mm, self.depth_mm].map(drawn);
        match self.kind {
            RecessKind::Counterbore => write!(out, "counterbore Ø{diameter} × {depth}"),
            RecessKind::Groove => write!(out, "groove Ø{diameter} × {depth}"),
            RecessKind::Countersink { angle_degrees } => {
                write!(out, "countersink Ø{diameter} × {angle_degrees:.0}°")
            }
            RecessKind::NutTrap { across_flats_mm } => {
                write!(out, "nut trap {} × {depth}", drawn(across_flats_mm))
            }
        }
    }
}
