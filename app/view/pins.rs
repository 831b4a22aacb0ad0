//! The pins that mark places, merged where they would crowd. Their sizes are in points.

use super::annotations::{INK, in_rect};
use super::{Glyph, Pin, ViewContents, label};
use crate::theme::{self, Palette};
use egui::{Align2, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};
use meshloupe_core::base::readable;
use rustc_hash::FxHashMap;

const HEAD_RADIUS: f32 = 8.5;
/// The head stands this far off its place, so as not to hide it.
const STEM: Vec2 = vec2(0.0, -24.0);
/// The height of the badge that counts merged pins.
const BADGE_HEIGHT: f32 = 15.0;
/// Pins that are nearer than this merge. It leaves room for a head and its badge.
const SPACING: f32 = 34.0;
/// With more pins than this, the wider spacing applies, so that the model still shows between them.
const CROWD: usize = 40;
const CROWDED_SPACING: f32 = 2.2 * SPACING;
/// If more pins than this are new, none is labelled "new", since the labels would bury the model.
const MAX_LABELS: usize = 12;
/// A head has room for two digits.
const MAX_NUMBER: usize = 99;

/// Pins that show as one. The first stands for them all, as it is of the worst finding.
struct Cluster {
    at: Pos2,
    first: Pin,
    count: usize,
    has_new: bool,
}

/// Paints the pins, and returns where their heads are.
pub(super) fn paint(contents: &ViewContents, painter: &Painter, rect: Rect) -> Vec<(Pos2, Pin)> {
    let spacing = if contents.pins.len() > CROWD {
        CROWDED_SPACING
    } else {
        SPACING
    };
    let mut clusters = clustered(pins_on_screen(contents, rect), spacing);
    // The worst is painted last, so that it is on top.
    clusters.reverse();
    let has_labels = clusters.iter().filter(|cluster| cluster.has_new).count() <= MAX_LABELS;
    let palette = contents.palette;
    for cluster in &clusters {
        let mut label_at = cluster.beside_head();
        if cluster.count > 1 {
            label_at.x = cluster.paint_badge(painter, palette).right() + 2.0;
        }
        let is_hidden = contents.hides_point(cluster.first.position, cluster.first.depth_mm);
        cluster.paint_pin(painter, palette, is_hidden);
        if cluster.has_new && has_labels {
            label(
                painter,
                palette,
                label_at,
                Align2::LEFT_CENTER,
                "new".into(),
            );
        }
    }
    clusters
        .iter()
        .map(|cluster| (cluster.head(), cluster.first))
        .collect()
}

/// Returns the pins that are in view, with their places on the screen. The place in focus has a
/// callout instead.
fn pins_on_screen(contents: &ViewContents, rect: Rect) -> impl Iterator<Item = (Pos2, Pin)> {
    let project = contents.frame.camera.projector();
    let in_focus = contents.focus.as_ref().map(|focus| focus.position);
    let cut = contents.frame.cut.map(|cut| cut.equation());
    contents
        .pins
        .iter()
        .filter(move |pin| in_focus != Some(pin.position))
        .filter(move |pin| cut.is_none_or(|plane| plane.dot(pin.position.extend(1.0)) >= 0.0))
        .filter_map(move |pin| Some((in_rect(rect, project(pin.position)?), *pin)))
        .filter(move |(at, _)| rect.contains(*at))
}

/// Has each pin join the earliest cluster that is within `spacing`, or else start one.
fn clustered(pins: impl Iterator<Item = (Pos2, Pin)>, spacing: f32) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    // Each cluster is listed in its cell and the eight around it, so that a pin looks in only one.
    let mut cells: FxHashMap<[i32; 2], Vec<usize>> = FxHashMap::default();
    for (at, pin) in pins {
        let [x, y] = [at.x, at.y].map(|side| (side / spacing).floor() as i32);
        let is_near = |index: &usize| clusters[*index].at.distance(at) < spacing;
        if let Some(listed) = cells.get(&[x, y])
            && let Some(index) = listed.iter().copied().find(is_near)
        {
            clusters[index].count += 1;
            clusters[index].has_new |= pin.is_new;
            continue;
        }
        for row in y - 1..=y + 1 {
            for column in x - 1..=x + 1 {
                cells.entry([column, row]).or_default().push(clusters.len());
            }
        }
        clusters.push(Cluster {
            at,
            first: pin,
            count: 1,
            has_new: pin.is_new,
        });
    }
    clusters
}

impl Cluster {
    fn head(&self) -> Pos2 {
        self.at + STEM
    }

    fn beside_head(&self) -> Pos2 {
        self.head() + vec2(HEAD_RADIUS + 3.0, 0.0)
    }

    /// Paints the count on a badge that sticks out from under the head, and returns its area.
    fn paint_badge(&self, painter: &Painter, palette: &Palette) -> Rect {
        let count = format!("×{}", readable::count(self.count));
        let text = painter.layout_no_wrap(count, theme::bold(10.5), palette.text);
        let half_height = BADGE_HEIGHT / 2.0;
        let badge = Rect::from_min_size(
            self.head() - vec2(0.0, half_height),
            vec2(HEAD_RADIUS + 10.0 + text.size().x, BADGE_HEIGHT),
        );
        let border = Stroke::new(1.0, theme::kind_color(self.first.kind));
        painter.rect(
            badge,
            half_height,
            palette.panel,
            border,
            StrokeKind::Inside,
        );
        let text_at = self.beside_head() + vec2(2.0, -text.size().y / 2.0);
        painter.galley(text_at, text, palette.text);
        badge
    }

    /// Paints the stem and the head. A place behind the surface gets a hollow head on a dashed
    /// stem.
    fn paint_pin(&self, painter: &Painter, palette: &Palette, is_hidden: bool) {
        let glyph = Glyph::of(self.first.kind);
        let head = self.head();
        let stem = [self.at, head + vec2(0.0, HEAD_RADIUS)];
        let stroke = Stroke::new(1.5, glyph.color());
        if is_hidden {
            painter.extend(Shape::dashed_line(&stem, stroke, 3.0, 2.5));
            let hollow = glyph.with_color(palette.panel);
            hollow.paint(painter, head, HEAD_RADIUS, stroke);
        } else {
            painter.line_segment(stem, stroke);
            glyph.paint(painter, head, HEAD_RADIUS, Stroke::new(1.0, INK));
        }
        let number = self.first.index + 1;
        if self.count == 1 && number <= MAX_NUMBER {
            let color = if is_hidden { palette.text } else { INK };
            let font = theme::bold(10.0);
            painter.text(head, Align2::CENTER_CENTER, number, font, color);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use meshloupe_core::check::Kind;

    #[test]
    fn near_pins_merge_with_a_count_and_part_on_zoom() {
        let pin = Pin {
            position: glam::DVec3::ZERO,
            kind: Kind::BoundaryEdges,
            index: 0,
            is_new: false,
            depth_mm: 0.0,
        };
        let counts = |zoom: f32| {
            // The first three straddle a cell's border.
            let pins = [30.0, 36.0, 44.0, 200.0]
                .into_iter()
                .map(|x| (egui::pos2(x * zoom, 0.0), pin));
            clustered(pins, SPACING)
                .iter()
                .map(|cluster| cluster.count)
                .collect::<Vec<_>>()
        };
        assert_eq!(counts(1.0), [3, 1]);
        assert_eq!(counts(8.0), [1; 4]);
    }
}
