//! Measurements in the picture: their spans, and labels that keep clear of the model. Sizes on the
//! screen are in points.

use super::annotations::{LABEL_PADDING, line_to_screen};
use super::{ViewContents, label};
use crate::theme::{Palette, SMALL};
use egui::{Align2, Painter, Pos2, Rect, Stroke, StrokeKind, Vec2, vec2};
use glam::DVec3;
use meshloupe_core::measure::Reading;
use std::f32::consts::TAU;

/// A label's place is sought in this many directions, on this many rings, which are this far apart.
const DIRECTIONS: u8 = 12;
const RINGS: u8 = 12;
const RING_POINTS: f32 = 28.0;
/// Labels keep out of this much of the view's foot, which has the hints and perhaps a legend.
const FOOT_HEIGHT: f32 = 80.0;
const FOOT_HEIGHT_WITH_LEGEND: f32 = 110.0;
/// Labels also keep out of this much of the top right corner, which has the view cube.
const VIEW_CUBE_SIZE: Vec2 = vec2(100.0, 120.0);

#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    /// The ends of what was measured. They are one point for an angle or an area.
    pub span: [DVec3; 2],
    pub text: String,
}

impl Dimension {
    pub fn of(reading: &Reading) -> Self {
        let sign = match reading.name {
            "Diameter" => "Ø ",
            "Radius" => "R ",
            _ => "",
        };
        Self {
            span: reading.span,
            text: format!("{sign}{}", reading.quantity),
        }
    }
}

/// A dimension whose middle is in view.
struct Shown<'a> {
    ends: [Pos2; 2],
    middle: Pos2,
    text: &'a str,
}

pub(super) fn paint(contents: &ViewContents, painter: &Painter, rect: Rect) {
    let palette = contents.palette;
    let shown = shown_dimensions(contents, rect);
    let mut taken = reserved_areas(contents, rect);
    for Shown { ends, .. } in &shown {
        taken.push(Rect::from_two_pos(ends[0], ends[1]).expand(6.0));
    }
    for dimension in &shown {
        let text = painter.layout_no_wrap(dimension.text.into(), SMALL, palette.text);
        let size = text.size() + 2.0 * LABEL_PADDING;
        let area = free_area(contents, rect, dimension.middle, size, &taken);
        dimension.paint(painter, palette, area);
        taken.push(area.expand(3.0));
    }
}

fn shown_dimensions(contents: &ViewContents, rect: Rect) -> Vec<Shown<'_>> {
    let mut shown = Vec::new();
    for Dimension { span, text } in &contents.measurements {
        let Some(ends) = line_to_screen(&contents.frame.camera, rect, *span) else {
            continue;
        };
        let middle = ends[0].lerp(ends[1], 0.5);
        if rect.contains(middle) {
            shown.push(Shown { ends, middle, text });
        }
    }
    shown
}

fn reserved_areas(contents: &ViewContents, rect: Rect) -> Vec<Rect> {
    let foot_height = if contents.legend.is_some() {
        FOOT_HEIGHT_WITH_LEGEND
    } else {
        FOOT_HEIGHT
    };
    let foot = rect.with_min_y(rect.bottom() - foot_height);
    let view_cube = Rect::from_two_pos(
        rect.right_top(),
        rect.right_top() + vec2(-VIEW_CUBE_SIZE.x, VIEW_CUBE_SIZE.y),
    );
    vec![foot, view_cube]
}

impl Shown<'_> {
    /// Paints the span, its label in `area`, and a line between them.
    fn paint(&self, painter: &Painter, palette: &Palette, area: Rect) {
        let thin = Stroke::new(1.0, palette.accent);
        painter.line_segment([self.middle, area.clamp(self.middle)], thin);
        painter.line_segment(self.ends, Stroke::new(3.5, palette.panel));
        painter.line_segment(self.ends, Stroke::new(1.5, palette.accent));
        for end in self.ends {
            painter.circle(end, 3.0, palette.accent, Stroke::new(1.0, palette.panel));
        }
        let text = self.text.into();
        label(painter, palette, area.center(), Align2::CENTER_CENTER, text);
        painter.rect_stroke(area, 5.0, thin, StrokeKind::Inside);
    }
}

/// Returns the nearest area of this size that is not taken and is off the model. Where the model
/// fills the view, the nearest that is not taken will do.
fn free_area(contents: &ViewContents, rect: Rect, near: Pos2, size: Vec2, taken: &[Rect]) -> Rect {
    let room = rect.shrink(8.0);
    let mut nearest = None;
    for ring in 1..=RINGS {
        let radii = size / 2.0 + Vec2::splat(RING_POINTS * f32::from(ring));
        for turn in 0..DIRECTIONS {
            // The first direction is a little above the right.
            let outward = Vec2::angled(TAU * (f32::from(turn) - 1.0) / f32::from(DIRECTIONS));
            let area = Rect::from_center_size(near + outward * radii, size);
            if !room.contains_rect(area) || taken.iter().any(|other| other.intersects(area)) {
                continue;
            }
            if !covers_model(contents, rect, area.expand(4.0)) {
                return area;
            }
            nearest.get_or_insert(area);
        }
    }
    nearest.unwrap_or(Rect::from_center_size(near, size))
}

/// Returns whether the model shows at any of five points along the area's top or bottom edge.
fn covers_model(contents: &ViewContents, rect: Rect, area: Rect) -> bool {
    for x in [0.0, 0.25, 0.5, 0.75, 1.0] {
        for y in [0.0, 1.0] {
            let probe = area.lerp_inside(vec2(x, y));
            if contents.pick_at(rect, probe).is_some() {
                return true;
            }
        }
    }
    false
}
