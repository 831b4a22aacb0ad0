//! The distance between two points, and what is under the cursor.

use crate::picture::{ViewContents, label, to_screen};
use crate::support::wording;
use egui::{Align2, Painter, Pos2, Rect, Stroke};
use glam::DVec3;
use meshloupe_core::base::readable;
use meshloupe_core::check::Printer;
use meshloupe_core::model::{Model, SurfacePoint};

/// A vertex this close to the cursor, in points, takes the click.
const SNAP: f32 = 12.0;

#[derive(Default)]
pub struct Measure {
    points: Vec<DVec3>,
}

/// The point under the cursor, and whether it is a vertex. A corner is found from just outside the part too.
pub fn snapped(contents: &ViewContents, rect: Rect, cursor: Pos2) -> Option<(DVec3, bool)> {
    let around = (0..9).map(|step| {
        cursor
            + egui::Vec2::angled(step as f32 * std::f32::consts::FRAC_PI_4)
                * if step == 0 { 0.0 } else { SNAP / 2.0 }
    });
    let corners = around.filter_map(|at| contents.pick_at(rect, at)).flat_map(|picked| picked.corners);
    let near = corners
        .filter_map(|corner| {
            Some((to_screen(&contents.frame.camera, rect, corner)?.distance(cursor), corner))
        })
        .filter(|near| near.0 <= SNAP);
    near.min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, corner)| (corner, true))
        .or_else(|| Some((contents.pick_at(rect, cursor)?.point, false)))
}

impl Measure {
    pub fn add(&mut self, point: DVec3) {
        self.points.truncate(self.points.len() % 2);
        self.points.push(point);
    }

    pub fn instruction(&self) -> String {
        match self.points[..] {
            [from, to] => {
                let [x, y, z] = (to - from).abs().to_array().map(|side| {
                    readable::significant(if side < from.distance(to) * 1e-6 { 0.0 } else { side }, 4)
                });
                format!("Distance {} mm   (X {x}, Y {y}, Z {z})", readable::significant(from.distance(to), 5))
            }
            [_] => "Click the second point.".into(),
            _ => "Click the first point. The cursor snaps to vertices.".into(),
        }
    }

    pub fn paint(&self, painter: &Painter, contents: &ViewContents, rect: Rect, cursor: Option<Pos2>) {
        let (palette, camera) = (contents.palette, &contents.frame.camera);
        let hovered = cursor.and_then(|cursor| snapped(contents, rect, cursor));
        let ends: Vec<_> = self.points.iter().copied().chain(hovered.map(|hovered| hovered.0)).collect();
        if let [from, to, ..] = ends[..]
            && let Some((start, end)) = to_screen(camera, rect, from).zip(to_screen(camera, rect, to))
        {
            painter.line_segment([start, end], Stroke::new(2.0, palette.accent));
            label(
                painter,
                palette,
                start.lerp(end, 0.5),
                Align2::CENTER_CENTER,
                format!("{} mm", readable::significant(from.distance(to), 5)),
            );
        }
        for at in ends.iter().filter_map(|&point| to_screen(camera, rect, point)) {
            painter.circle(at, 4.0, palette.accent, Stroke::new(1.5, palette.panel));
        }
        if let Some(at) =
            hovered.filter(|hovered| hovered.1).and_then(|(vertex, _)| to_screen(camera, rect, vertex))
        {
            painter.circle_stroke(at, 8.0, Stroke::new(1.5, palette.accent));
        }
    }
}

/// Position, triangle, object and wall thickness, for the status line.
pub fn describe_point(picked: &SurfacePoint, model: &Model, printer: &Printer) -> String {
    let triangle = model.shape(picked.placement).triangle_in_file(picked.triangle);
    let wall = model
        .thickness_at(picked)
        .map(|mm| format!(" · wall {}", printer.describe_wall(mm)))
        .unwrap_or_default();
    let object = wording::printable(&model.name_at(picked.placement, Some(picked.triangle)));
    format!(
        "{} mm · {} of {object}{wall}",
        readable::point(picked.point, model.bounds().diagonal() / 100.0),
        triangle.map_or("a new triangle".into(), |number| format!("triangle {}", readable::count(number)))
    )
}
