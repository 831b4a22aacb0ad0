//! The numbers that one feature gives, and that two give together.

use super::circle::Round;
use super::feature::Form;
use super::{Feature, gap};
use crate::base::{Progress, Result, readable};
use crate::model::Model;
use glam::DVec3;
use std::fmt;

/// The sine of the angle within which two directions are parallel, or perpendicular: 0.05°.
const PARALLEL_SINE: f64 = 9e-4;
/// A length under this is rounding, and is shown as zero.
const MIN_SHOWN_MM: f64 = 5e-5;

/// A number with its unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// A length in mm.
    Length(f64),
    /// An area in mm².
    Area(f64),
    /// An angle in degrees.
    Angle(f64),
}

/// One line of a measurement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// What was measured, such as `Diameter`.
    pub name: &'static str,
    /// The result.
    pub quantity: Quantity,
    /// The points that it was measured between, in mm. For an area they are the same point.
    pub span: [DVec3; 2],
}

impl fmt::Display for Quantity {
    /// Shows a length to the micron, but with at least three digits.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Length(mm) if mm < MIN_SHOWN_MM => write!(out, "0 mm"),
            Self::Length(mm) => {
                let whole_digits = mm.log10().floor() as i32 + 1;
                let digits = (whole_digits + 3).max(3);
                write!(out, "{} mm", readable::significant(mm, digits))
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

/// What a feature stands for when it is measured against another. It passes through the feature's position.
#[derive(Clone, Copy)]
enum Datum {
    Point,
    /// A line with this unit direction.
    Line(DVec3),
    /// A plane with this unit normal.
    Plane(DVec3),
}

impl Feature {
    /// Returns what it measures by itself, the chief reading first. A point has none.
    pub fn readings(&self) -> Vec<Reading> {
        match self.form {
            Form::Point | Form::Corner(_) => Vec::new(),
            Form::Edge(ends) => vec![length("Length", ends)],
            Form::Face { area, .. } => vec![Reading {
                name: "Area",
                quantity: Quantity::Area(area),
                span: [self.position(); 2],
            }],
            Form::Circle(round) | Form::Cylinder(round) => round_readings(round, self.picked.point),
        }
    }

    /// Returns how two features of one model lie to each other, the chief reading first.
    pub fn readings_to(
        &self,
        other: &Self,
        model: &Model,
        progress: &Progress,
    ) -> Result<Vec<Reading>> {
        let mut readings = Pair::new(self, other).readings();
        if let Some(gap) = gap::between(model, [self.picked, other.picked], progress)? {
            readings.push(length("Smallest gap", gap.span));
        }
        Ok(readings)
    }

    fn datum(&self) -> Datum {
        match self.form {
            Form::Point | Form::Corner(_) => Datum::Point,
            Form::Edge([from, to]) => Datum::Line((to - from).normalize()),
            Form::Circle(round) | Form::Cylinder(round) => Datum::Line(round.circle.axis),
            Form::Face { normal, .. } => Datum::Plane(normal),
        }
    }

    fn is_circle(&self) -> bool {
        matches!(self.form, Form::Circle(_))
    }
}

/// Returns the sizes of a circle or a cylinder. They are drawn through the side on which it was picked.
fn round_readings(round: Round, picked: DVec3) -> Vec<Reading> {
    let circle = round.circle;
    let outward = circle
        .spoke(picked)
        .normalize_or(circle.axis.any_orthonormal_vector());
    let across = |radius: f64| {
        [
            circle.centre - outward * radius,
            circle.centre + outward * radius,
        ]
    };
    let mut readings = Vec::new();
    if round.is_whole {
        readings.push(length("Diameter", across(circle.radius)));
    } else {
        readings.push(length("Radius", [circle.centre, across(circle.radius)[1]]));
    }
    if let Some(ends) = round.ends {
        readings.push(length(if round.is_hole { "Depth" } else { "Length" }, ends));
    }
    if round.is_hole && round.is_whole {
        readings.push(length("Largest rod that fits", across(round.clear_radius)));
    }
    readings
}

/// Two features, measured from the first to the second.
struct Pair<'a> {
    first: &'a Feature,
    second: &'a Feature,
    /// The position of the first.
    here: DVec3,
    /// The position of the second.
    there: DVec3,
}

impl<'a> Pair<'a> {
    fn new(first: &'a Feature, second: &'a Feature) -> Self {
        Self {
            first,
            second,
            here: first.position(),
            there: second.position(),
        }
    }

    fn swapped(&self) -> Self {
        Self::new(self.second, self.first)
    }

    fn readings(&self) -> Vec<Reading> {
        let name = self.distance_name();
        match (self.first.datum(), self.second.datum()) {
            (Datum::Point, Datum::Point) => self.point_to_point(),
            (Datum::Point, Datum::Line(direction)) => vec![self.across(direction)],
            (Datum::Point, Datum::Plane(normal)) => vec![self.along(name, normal)],
            (Datum::Line(a), Datum::Line(b)) if are_parallel(a, b) => self.parallel_lines(a),
            (Datum::Line(a), Datum::Line(b)) => self.slanted_lines(a, b),
            (Datum::Line(direction), Datum::Plane(normal)) => self.line_to_plane(direction, normal),
            (Datum::Plane(a), Datum::Plane(b)) if are_parallel(a, b) => {
                vec![self.along("Face to face", b)]
            }
            // This is the angle that a protractor reads in the corner between the two.
            (Datum::Plane(a), Datum::Plane(b)) => vec![self.angle(a.angle_between(-b))],
            (Datum::Line(_) | Datum::Plane(_), _) => self.swapped().readings(),
        }
    }

    fn point_to_point(&self) -> Vec<Reading> {
        let Self { here, there, .. } = *self;
        let mut readings = vec![self.direct()];
        for (name, axis) in ["Along X", "Along Y", "Along Z"]
            .into_iter()
            .zip(DVec3::AXES)
        {
            readings.push(length(name, [here, here + (there - here) * axis]));
        }
        readings
    }

    fn parallel_lines(&self, direction: DVec3) -> Vec<Reading> {
        let mut readings = vec![self.across(direction)];
        let along = self.along("Along the axis", direction);
        let [from, to] = along.span;
        let is_offset = from.distance(to) > PARALLEL_SINE * self.here.distance(self.there);
        if self.first.is_circle() && self.second.is_circle() && is_offset {
            readings.push(along);
        }
        readings
    }

    fn slanted_lines(&self, first_direction: DVec3, second_direction: DVec3) -> Vec<Reading> {
        let angle = self.angle(first_direction.dot(second_direction).abs().min(1.0).acos());
        match (self.first.is_round(), self.second.is_round()) {
            (true, true) => vec![self.direct(), angle],
            (true, false) => vec![self.across(second_direction), angle],
            (false, true) => self.swapped().readings(),
            (false, false) => vec![angle],
        }
    }

    fn line_to_plane(&self, direction: DVec3, normal: DVec3) -> Vec<Reading> {
        let sine = direction.dot(normal).abs();
        let distance = self.along(self.distance_name(), normal);
        let angle = self.angle(sine.min(1.0).asin());
        if sine < PARALLEL_SINE {
            vec![distance]
        } else if self.first.is_circle() {
            vec![distance, angle]
        } else {
            vec![angle]
        }
    }

    fn distance_name(&self) -> &'static str {
        if self.first.is_round() && self.second.is_round() {
            "Centre distance"
        } else if self.first.is_round() || self.second.is_round() {
            "From the centre"
        } else {
            "Distance"
        }
    }

    /// Returns the straight distance between the two positions.
    fn direct(&self) -> Reading {
        length(self.distance_name(), [self.here, self.there])
    }

    /// Returns the component of that distance along a unit direction.
    fn along(&self, name: &'static str, direction: DVec3) -> Reading {
        let offset = (self.there - self.here).project_onto_normalized(direction);
        length(name, [self.here, self.here + offset])
    }

    /// Returns the component of that distance that is perpendicular to a unit direction.
    fn across(&self, direction: DVec3) -> Reading {
        let offset = (self.there - self.here).reject_from_normalized(direction);
        length(self.distance_name(), [self.here, self.here + offset])
    }

    fn angle(&self, radians: f64) -> Reading {
        Reading {
            name: "Angle",
            quantity: Quantity::Angle(radians.to_degrees()),
            span: [self.here, self.there],
        }
    }
}

fn are_parallel(a: DVec3, b: DVec3) -> bool {
    a.cross(b).length() < PARALLEL_SINE
}
