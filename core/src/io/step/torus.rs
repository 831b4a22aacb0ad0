//! Tori that cross their own axis, as where a fillet is over half of a rod's radius.
//!
//! Such a torus has an outer sheet, the apple, and an inner one, the lemon, and a face lies on one
//! of them. The decoder has neither, so it is shown that sheet's arc from pole to pole, turned
//! about the axis.

use super::entities::{Editor, EntityRef, new_record, select};
use super::placement;
use super::schema;
use glam::{DAffine3, DVec3};
use stepmesh::p21::{Exchange, Value};

/// The arc is made of this many exact conic segments, so that none turns by over 90°.
const SEGMENTS: usize = 4;

/// The apple or the lemon of one torus. Its lengths are in the file's unit.
struct Sheet {
    id: u64,
    frame: DAffine3,
    /// How far the arc's centre is from the axis. A lemon's is beyond the axis, so it is negative.
    centre: f64,
    radius: f64,
}

/// Replaces each torus that stands for an apple or a lemon by a surface of revolution, and renames each that is called
/// degenerate but is an ordinary ring.
pub(super) fn replace_degenerate(file: &mut Exchange) {
    let tori = select(file, |entity| {
        entity.is_any(&["TOROIDAL_SURFACE", "DEGENERATE_TOROIDAL_SURFACE"])
    });
    let sheets: Vec<Sheet> = tori.iter().copied().filter_map(Sheet::of).collect();
    let mut rings = Vec::new();
    for torus in &tori {
        if torus.is("DEGENERATE_TOROIDAL_SURFACE")
            && torus.number(schema::MAJOR_RADIUS) > torus.number(schema::MINOR_RADIUS)
        {
            rings.push((torus.id, torus.attributes().to_vec()));
        }
    }
    if sheets.is_empty() && rings.is_empty() {
        return;
    }
    let mut editor = Editor::new(file);
    for (id, attributes) in rings {
        editor.replace(id, "TOROIDAL_SURFACE", attributes);
    }
    for sheet in sheets {
        let arc = sheet.add_arc(&mut editor);
        let axis = sheet.add_axis(&mut editor);
        editor.replace(
            sheet.id,
            "SURFACE_OF_REVOLUTION",
            vec![Value::Unset, arc, axis],
        );
    }
}

impl Sheet {
    /// Returns `None` for an ordinary torus, and for a broken one, which the decoder reports if a
    /// face needs it.
    fn of(torus: EntityRef) -> Option<Self> {
        let major = torus.number(schema::MAJOR_RADIUS)?;
        let minor = torus.number(schema::MINOR_RADIUS)?;
        let centre = match torus.attributes().get(schema::SELECT_OUTER) {
            Some(Value::Enum(select_outer)) if select_outer == "T" => major.abs(),
            Some(Value::Enum(_)) => -major.abs(),
            // Programs built on Parasolid write a lemon as a plain torus with a negative major
            // radius.
            _ if major < 0.0 => major,
            _ => return None,
        };
        let frame = placement::frame(torus.reference(schema::TORUS_FRAME)?).ok()?;
        (-minor < centre && centre <= minor).then_some(Self {
            id: torus.id,
            frame,
            centre,
            radius: minor,
        })
    }

    /// Adds the arc as a rational Bézier curve of degree two. It rises, so that the surface's
    /// normal points out of the sheet, as the standard has it.
    fn add_arc(&self, editor: &mut Editor) -> Value {
        let pole_angle = (-self.centre / self.radius).acos();
        let half_step = pole_angle / SEGMENTS as f64;
        let (mut points, mut weights) = (Vec::new(), Vec::new());
        for index in 0..=2 * SEGMENTS {
            // Every other control point lies off the arc, where the tangents at its neighbours
            // meet.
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
        Value::Ref(editor.add_complex(vec![
            new_record("BEZIER_CURVE", Vec::new()),
            new_record("B_SPLINE_CURVE", vec![Value::Int(2), Value::List(points)]),
            new_record("RATIONAL_B_SPLINE_CURVE", vec![Value::List(weights)]),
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
