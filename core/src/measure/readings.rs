//! The numbers that one feature gives, and that two give together.

use super::circle::Round;
use super::feature::Form;
use super::{Feature, gap};
use crate::base::{Progress, Result, readable};
use crate::model::Model;
use glam::DVec3;
use std::fmt;

/// The sine of the angle within which two directions are parallel, or square: 0.05°.
const PARALLEL_SINE: f64 = 9e-4;

/// A number with its unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// In mm.
    Length(f64),
    /// In mm².
    Area(f64),
    /// In degrees.
    Angle(f64),
}

/// One line of a measurement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// `Diameter`.
    pub name: &'static str,
    /// How much.
    pub quantity: Quantity,
    /// Between which points, in mm. They are one for an area.
    pub span: [DVec3; 2],
}

impl fmt::Display for Quantity {
    /// Lengths go to the micron, and a small one keeps three digits.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Length(mm) if mm < 5e-5 => write!(out, "0 mm"),
            Self::Length(mm) => {
                write!(
                    out,
                    "{} mm",
                    readable::significant(mm, (mm.log10().floor() as i32 + 4).max(3))
                )
            }
            Self::Area(mm2) => out.write_str(&readable::area(mm2)),
            Self::Angle(degrees) => write!(out, "{}°", readable::significant(degrees, 4)),
        }
    }
}

fn length(name: &'static str, span: [DVec3; 2]) -> Reading {
    Reading {
        name,
        quantity: Quantity::Length(span[0].distance(span[1])),
        span,
    }
}

/// What a feature is to another one.
#[derive(Clone, Copy)]
enum Datum {
    Point,
    Line(DVec3),
    Plane(DVec3),
}

impl Feature {
    /// What it measures by itself, the chief one first. Empty for a point.
    pub fn readings(&self) -> Vec<Reading> {
        match self.form {
            Form::Spot | Form::Corner(_) => Vec::new(),
            Form::Edge(ends) => vec![length("Length", ends)],
            Form::Face { area, .. } => {
                vec![Reading {
                    name: "Area",
                    quantity: Quantity::Area(area),
                    span: [self.position(); 2],
                }]
            }
            Form::Circle(round) | Form::Cylinder(round) => self.readings_of(round),
        }
    }

    fn readings_of(
        &self,
        Round {
            circle,
            clear_radius,
            is_whole,
            is_hole,
            ends,
        }: Round,
    ) -> Vec<Reading> {
        let outward = circle
            .spoke(self.picked.point)
            .normalize_or(circle.axis.any_orthonormal_vector());
        let across = |radius: f64| {
            [
                circle.centre - outward * radius,
                circle.centre + outward * radius,
            ]
        };
        let size = match is_whole {
            true => length("Diameter", across(circle.radius)),
            false => length("Radius", [circle.centre, across(circle.radius)[1]]),
        };
        let depth = ends.map(|ends| length(if is_hole { "Depth" } else { "Length" }, ends));
        let passes = (is_hole && is_whole).then(|| length("Passes through", across(clear_radius)));
        [Some(size), depth, passes].into_iter().flatten().collect()
    }

    fn datum(&self) -> Datum {
        match self.form {
            Form::Spot | Form::Corner(_) => Datum::Point,
            Form::Edge([from, to]) => Datum::Line((to - from).normalize()),
            Form::Circle(round) | Form::Cylinder(round) => Datum::Line(round.circle.axis),
            Form::Face { normal, .. } => Datum::Plane(normal),
        }
    }

    /// How two features of one model lie to each other, the chief reading first.
    pub fn readings_to(
        &self,
        other: &Self,
        model: &Model,
        progress: &Progress,
    ) -> Result<Vec<Reading>> {
        let mut readings = self.relation_to(other);
        readings.extend(
            gap::between(model, [self.picked, other.picked], progress)?
                .map(|span| length("Smallest gap", span)),
        );
        Ok(readings)
    }

    fn relation_to(&self, other: &Self) -> Vec<Reading> {
        let (here, there) = (self.position(), other.position());
        let name = match (self.is_round(), other.is_round()) {
            (true, true) => "Centre distance",
            (false, false) => "Distance",
            _ => "From the centre",
        };
        let angle = |radians: f64| Reading {
            name: "Angle",
            quantity: Quantity::Angle(radians.to_degrees()),
            span: [here, there],
        };
        let is_parallel = |a: DVec3, b: DVec3| a.cross(b).length() < PARALLEL_SINE;
        let to_plane = |name, normal: DVec3| {
            length(
                name,
                [here, here + (there - here).project_onto_normalized(normal)],
            )
        };
        let to_line = |along: DVec3| {
            length(
                name,
                [here, here + (there - here).reject_from_normalized(along)],
            )
        };
        match (self.datum(), other.datum()) {
            (Datum::Point, Datum::Point) => {
                let along = |(name, axis): (&'static str, DVec3)| {
                    length(name, [here, here + (there - here) * axis])
                };
                let sides = ["Along X", "Along Y", "Along Z"]
                    .into_iter()
                    .zip(DVec3::AXES)
                    .map(along);
                [length(name, [here, there])]
                    .into_iter()
                    .chain(sides)
                    .collect()
            }
            (Datum::Point, Datum::Line(along)) => vec![to_line(along)],
            (Datum::Point, Datum::Plane(normal)) => vec![to_plane(name, normal)],
            (Datum::Line(a), Datum::Line(b)) if is_parallel(a, b) => {
                let (across, along) = (to_line(a), to_plane("Along the axis", a));
                let are_rims =
                    matches!((self.form, other.form), (Form::Circle(_), Form::Circle(_)));
                let is_offset = are_rims
                    && along.span[0].distance(along.span[1]) > PARALLEL_SINE * here.distance(there);
                [across]
                    .into_iter()
                    .chain(is_offset.then_some(along))
                    .collect()
            }
            (Datum::Line(a), Datum::Line(b)) => {
                let turn = angle(a.dot(b).abs().min(1.0).acos());
                match (self.is_round(), other.is_round()) {
                    (true, true) => vec![length(name, [here, there]), turn],
                    (true, false) => vec![to_line(b), turn],
                    (false, true) => other.relation_to(self),
                    (false, false) => vec![turn],
                }
            }
            (Datum::Line(along), Datum::Plane(normal)) => match along.dot(normal).abs() {
                sine if sine < PARALLEL_SINE => vec![to_plane(name, normal)],
                sine if matches!(self.form, Form::Circle(_)) => {
                    vec![to_plane(name, normal), angle(sine.min(1.0).asin())]
                }
                sine => vec![angle(sine.min(1.0).asin())],
            },
            (Datum::Plane(a), Datum::Plane(b)) if is_parallel(a, b) => {
                vec![to_plane("Face to face", b)]
            }
            // As a protractor reads it, in the corner that the two make.
            (Datum::Plane(a), Datum::Plane(b)) => vec![angle(a.angle_between(-b))],
            (Datum::Line(_) | Datum::Plane(_), _) => other.relation_to(self),
        }
    }
}
