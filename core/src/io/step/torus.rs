//! Tori that cross their own axis, as where a fillet is over half of a rod's radius.
//!
//! Such a torus has an outer sheet, the apple, and an inner one, the lemon, and a face lies on one of them.
//! The decoder has neither, so it is shown that sheet's arc from pole to pole, turned about the axis.

use super::entities::{Editor, EntityRef, select};
use super::placement;
use glam::{DAffine3, DVec3};
use stepmesh::p21::{Exchange, Record, Value};

/// The arc is made of this many exact conic segments, so that none turns by over 90°.
const SEGMENTS: usize = 4;

/// Lengths are in the file's own unit.
struct Sheet {
    id: u64,
    frame: DAffine3,
    /// How far the arc's centre is from the axis. A lemon's is beyond the axis, so it is negative.
    centre: f64,
    radius: f64,
}

pub(super) fn replace_degenerate(file: &mut Exchange) {
    let tori = select(file, |entity| {
        entity.is_any(&["TOROIDAL_SURFACE", "DEGENERATE_TOROIDAL_SURFACE"])
    });
    let sheets: Vec<Sheet> = tori.iter().copied().filter_map(Sheet::of).collect();
    let is_misnamed = |torus: &&EntityRef| {
        torus.is("DEGENERATE_TOROIDAL_SURFACE") && torus.number(2) > torus.number(3)
    };
    let rings: Vec<_> = tori
        .iter()
        .filter(is_misnamed)
        .map(|torus| (torus.id, torus.attributes().to_vec()))
        .collect();
    if sheets.is_empty() && rings.is_empty() {
        return;
    }
    let mut editor = Editor::new(file);
    for (id, attributes) in rings {
        editor.replace(id, "TOROIDAL_SURFACE", attributes);
    }
    for sheet in sheets {
        let (arc, axis) = (sheet.add_arc(&mut editor), sheet.add_axis(&mut editor));
        editor.replace(
            sheet.id,
            "SURFACE_OF_REVOLUTION",
            vec![Value::Unset, arc, axis],
        );
    }
}

impl Sheet {
    /// `None` for an ordinary torus, and for a broken one, which the decoder reports if a face needs it.
    fn of(torus: EntityRef) -> Option<Self> {
        let (major, minor) = (torus.number(2)?, torus.number(3)?);
        let centre = match torus.attributes().get(4) {
            Some(Value::Enum(select_outer)) if select_outer == "T" => major.abs(),
            Some(Value::Enum(_)) => -major.abs(),
            // Programs built on Parasolid write a lemon as a plain torus with a negative major radius.
            _ if major < 0.0 => major,
            _ => return None,
        };
        let frame = placement::frame(torus.reference(1)?).ok()?;
        (-minor < centre && centre <= minor).then_some(Self {
            id: torus.id,
            frame,
            centre,
            radius: minor,
        })
    }

    /// The arc rises, so that the surface's normal points out of the sheet, as the standard has it.
    fn add_arc(&self, editor: &mut Editor) -> Value {
        let pole_angle = (-self.centre / self.radius).acos();
        let half_step = pole_angle / SEGMENTS as f64;
        let (mut points, mut weights) = (Vec::new(), Vec::new());
        for index in 0..=2 * SEGMENTS {
            // Every other control point lies off the arc, where the tangents at its neighbours meet.
            let weight = if index % 2 == 0 { 1.0 } else { half_step.cos() };
            let (sin, cos) = (index as f64 * half_step - pole_angle).sin_cos();
            let point = DVec3::X * self.centre + DVec3::new(cos, 0.0, sin) * self.radius / weight;
            points.push(add_triple(
                editor,
                "CARTESIAN_POINT",
                self.frame.transform_point3(point),
            ));
            weights.push(Value::Real(weight));
        }
        let record = |name: &str, params| Record {
            name: name.into(),
            params,
        };
        Value::Ref(editor.add_complex(vec![
            record("BEZIER_CURVE", Vec::new()),
            record("B_SPLINE_CURVE", vec![Value::Int(2), Value::List(points)]),
            record("RATIONAL_B_SPLINE_CURVE", vec![Value::List(weights)]),
        ]))
    }

    fn add_axis(&self, editor: &mut Editor) -> Value {
        let origin = add_triple(editor, "CARTESIAN_POINT", self.frame.translation);
        let direction = add_triple(editor, "DIRECTION", self.frame.matrix3.z_axis);
        Value::Ref(editor.add("AXIS1_PLACEMENT", vec![Value::Unset, origin, direction]))
    }
}

fn add_triple(editor: &mut Editor, kind: &str, triple: DVec3) -> Value {
    Value::Ref(editor.add(
        kind,
        vec![
            Value::Unset,
            Value::List(triple.to_array().map(Value::Real).into()),
        ],
    ))
}
