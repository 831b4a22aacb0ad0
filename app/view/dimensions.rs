//! Measurements in the picture: their features, their spans, and labels that keep clear of the part.

use super::{ViewContents, label, to_screen};
use crate::theme::SMALL;
use egui::{Align2, Painter, Pos2, Rect, Stroke, Vec2, vec2};
use glam::DVec3;
use meshloupe_core::measure::Reading;
use std::f32::consts::TAU;

/// A label's place is sought in this many directions, on rings this far apart.
const DIRECTIONS: u8 = 12;
const RING_POINTS: f32 = 28.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    /// What was measured. The ends are one point for an angle or an area.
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

pub(super) fn paint(contents: &ViewContents, painter: &Painter, rect: Rect) {
    let palette = contents.palette;
    let spans: Vec<_> = contents
        .measurements
        .iter()
        .filter_map(|dimension| {
            let [from, to] = dimension
                .span
                .map(|end| to_screen(&contents.frame.camera, rect, end));
            Some(([from?, to?], &dimension.text))
                .filter(|([from, to], _)| rect.contains(from.lerp(*to, 0.5)))
        })
        .collect();
    let mut taken: Vec<Rect> = spans
        .iter()
        .map(|([from, to], _)| Rect::from_two_pos(*from, *to).expand(6.0))
        .collect();
    // The foot of the view has the legend and hints, and its corner the cube.
    taken.push(rect.with_min_y(
        rect.bottom()
            - if contents.legend.is_some() {
                110.0
            } else {
                80.0
            },
    ));
    taken.push(Rect::from_two_pos(
        rect.right_top(),
        rect.right_top() + vec2(-100.0, 120.0),
    ));
    for ([from, to], text) in spans {
        let size = painter
            .layout_no_wrap(text.clone(), SMALL, palette.text)
            .size()
            + vec2(12.0, 6.0);
        let middle = from.lerp(to, 0.5);
        let plate = free_place(contents, rect, middle, size, &taken);
        painter.line_segment(
            [middle, plate.clamp(middle)],
            Stroke::new(1.0, palette.accent),
        );
        painter.line_segment([from, to], Stroke::new(3.5, palette.panel));
        painter.line_segment([from, to], Stroke::new(1.5, palette.accent));
        for end in [from, to] {
            painter.circle(end, 3.0, palette.accent, Stroke::new(1.0, palette.panel));
        }
        label(
            painter,
            palette,
            plate.center(),
            Align2::CENTER_CENTER,
            text.clone(),
        );
        painter.rect_stroke(
            plate,
            5.0,
            Stroke::new(1.0, palette.accent),
            egui::StrokeKind::Inside,
        );
        taken.push(plate.expand(3.0));
    }
}

/// The nearest place that is off the part or, where the part fills the view, off everything measured.
fn free_place(contents: &ViewContents, rect: Rect, near: Pos2, size: Vec2, taken: &[Rect]) -> Rect {
    let on_ring = |ring: u8| {
        (0..DIRECTIONS).map(move |turn| {
            let outward = Vec2::angled(TAU * (f32::from(turn) - 1.0) / f32::from(DIRECTIONS));
            Rect::from_center_size(
                near + outward * (size / 2.0 + Vec2::splat(RING_POINTS * f32::from(ring))),
                size,
            )
        })
    };
    let mut free = (1..=12)
        .flat_map(on_ring)
        .filter(|plate| {
            rect.shrink(8.0).contains_rect(*plate)
                && !taken.iter().any(|other| other.intersects(*plate))
        })
        .peekable();
    let nearest = free
        .peek()
        .copied()
        .unwrap_or(Rect::from_center_size(near, size));
    let is_off_the_part = |plate: &Rect| {
        let mut probes = (0..10_u8).map(|index| {
            plate
                .expand(4.0)
                .lerp_inside(vec2(f32::from(index / 2) / 4.0, f32::from(index % 2)))
        });
        probes.all(|at| contents.pick_at(rect, at).is_none())
    };
    free.find(is_off_the_part).unwrap_or(nearest)
}
