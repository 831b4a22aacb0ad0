//! The pins that mark places: a shape and a colour for each kind, merged where they would crowd.

use super::annotations::{INK, in_rect};
use super::{Pin, ViewContents, label};
use crate::theme;
use egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};
use meshloupe_core::check::Kind;
use rustc_hash::FxHashMap;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

const RADIUS: f32 = 8.5;
/// The head stands off its place, so as not to hide it.
const STEM: Vec2 = vec2(0.0, -24.0);
/// Nearer pins merge, in points. It leaves room for a head and its count.
const SPACING: f32 = 34.0;
/// With more places than this, pins merge from farther, so that the part still shows between them.
const CROWD: usize = 40;
/// More labels would bury the part.
const MAX_LABELS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outline {
    Circle,
    Square,
    Diamond,
    Triangle,
    Nabla,
    Pentagon,
}

/// A kind's mark, the same on its pins, in its row and in a legend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glyph {
    outline: Outline,
    color: Color32,
}

impl From<Color32> for Glyph {
    fn from(color: Color32) -> Self {
        Self {
            outline: Outline::Square,
            color,
        }
    }
}

impl Glyph {
    /// Kinds of like colour, and those that often occur together, differ in shape.
    pub fn of(kind: Kind) -> Self {
        let outline = match kind {
            Kind::BoundaryEdges
            | Kind::HairlineCracks
            | Kind::OpenByIndex
            | Kind::OrphanVertices
            | Kind::SuctionCups
            | Kind::Islands => Outline::Circle,
            Kind::MisorientedEdges
            | Kind::NonManifoldEdges
            | Kind::LostFeatures
            | Kind::Slivers
            | Kind::StrayShells
            | Kind::PoorBedContact => Outline::Diamond,
            Kind::Unsupported | Kind::Overhangs => Outline::Nabla,
            Kind::FloatingParts
            | Kind::DegenerateTriangles
            | Kind::SelfIntersections
            | Kind::NonManifoldVertices => Outline::Triangle,
            Kind::TightGaps
            | Kind::Collisions
            | Kind::InvertedShells
            | Kind::TrappedResin
            | Kind::DuplicateTriangles
            | Kind::SharpEdges => Outline::Pentagon,
            _ => Outline::Square,
        };
        Self {
            outline,
            color: theme::kind_color(kind),
        }
    }

    /// About as large as a circle of that radius.
    pub fn paint(self, painter: &Painter, centre: Pos2, radius: f32, stroke: Stroke) {
        let (sides, first, reach) = match self.outline {
            Outline::Circle => (24, 0.0, 1.0),
            Outline::Square => (4, FRAC_PI_4, 1.28),
            Outline::Diamond => (4, 0.0, 1.28),
            Outline::Triangle => (3, -FRAC_PI_2, 1.4),
            Outline::Nabla => (3, FRAC_PI_2, 1.4),
            Outline::Pentagon => (5, -FRAC_PI_2, 1.14),
        };
        let corner = |index: u8| {
            centre
                + Vec2::angled(first + TAU * f32::from(index) / f32::from(sides)) * radius * reach
        };
        painter.add(Shape::convex_polygon(
            (0..sides).map(corner).collect(),
            self.color,
            stroke,
        ));
    }
}

/// Pins that show as their first, which is of the worst finding.
struct Cluster {
    at: Pos2,
    first: Pin,
    count: usize,
    has_new: bool,
}

/// Each pin joins an earlier cluster that is within `spacing`, or starts one.
fn clustered(pins: impl Iterator<Item = (Pos2, Pin)>, spacing: f32) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    // Each cluster is listed in every cell that it reaches, so that a pin looks in only one.
    let mut cells: FxHashMap<[i32; 2], Vec<usize>> = FxHashMap::default();
    for (at, pin) in pins {
        let [x, y] = [at.x, at.y].map(|side| (side / spacing).floor() as i32);
        let near = cells.get(&[x, y]).and_then(|near| {
            near.iter()
                .find(|&&index| clusters[index].at.distance(at) < spacing)
        });
        if let Some(&index) = near {
            clusters[index].count += 1;
            clusters[index].has_new |= pin.is_new;
            continue;
        }
        for cell in (0..9).map(|around| [x + around % 3 - 1, y + around / 3 - 1]) {
            cells.entry(cell).or_default().push(clusters.len());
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

/// Returns where the heads are.
pub(super) fn paint(contents: &ViewContents, painter: &Painter, rect: Rect) -> Vec<(Pos2, Pin)> {
    let (camera, cut, palette) = (&contents.frame.camera, contents.frame.cut, contents.palette);
    let project = camera.projector();
    let is_in_focus = |pin: &Pin| {
        contents
            .focus
            .as_ref()
            .is_some_and(|focus| focus.position == pin.position)
    };
    let on_screen = contents
        .pins
        .iter()
        .filter(|pin| {
            !is_in_focus(pin)
                && cut.is_none_or(|cut| cut.equation().dot(pin.position.extend(1.0)) >= 0.0)
        })
        .filter_map(|pin| Some((in_rect(rect, project(pin.position)?), *pin)))
        .filter(|(at, _)| rect.contains(*at));
    let mut clusters = clustered(
        on_screen,
        if contents.pins.len() > CROWD {
            2.2 * SPACING
        } else {
            SPACING
        },
    );
    clusters.reverse();
    let labels_new = clusters.iter().filter(|cluster| cluster.has_new).count() <= MAX_LABELS;
    for &Cluster {
        at,
        first: pin,
        count,
        has_new,
    } in &clusters
    {
        let (sight, eye) = camera.sight_from(pin.position);
        let is_hidden = contents
            .pick(&sight, 0.004 + pin.depth_mm / sight.direction.length()..eye)
            .is_some();
        let (glyph, head, foot) = (
            Glyph::of(pin.kind),
            at + STEM,
            at + STEM + vec2(0.0, RADIUS),
        );
        let (stem, mut right) = (
            Stroke::new(1.5, glyph.color),
            head + vec2(RADIUS + 3.0, 0.0),
        );
        if count > 1 {
            let text = painter.layout_no_wrap(
                format!("×{}", meshloupe_core::base::readable::count(count)),
                theme::bold(10.5),
                palette.text,
            );
            let plate = Rect::from_min_size(
                head - vec2(0.0, 7.5),
                vec2(RADIUS + 10.0 + text.size().x, 15.0),
            );
            painter.rect(
                plate,
                7.5,
                palette.panel,
                Stroke::new(1.0, glyph.color),
                egui::StrokeKind::Inside,
            );
            painter.galley(right + vec2(2.0, -text.size().y / 2.0), text, palette.text);
            right.x = plate.right() + 2.0;
        }
        // A place behind the surface gets a hollow head on a dashed stem.
        let ink = if is_hidden {
            painter.extend(Shape::dashed_line(&[at, foot], stem, 3.0, 2.5));
            Glyph {
                color: palette.panel,
                ..glyph
            }
            .paint(painter, head, RADIUS, stem);
            palette.text
        } else {
            painter.line_segment([at, foot], stem);
            glyph.paint(painter, head, RADIUS, Stroke::new(1.0, INK));
            INK
        };
        if count == 1 && pin.index < 99 {
            painter.text(
                head,
                Align2::CENTER_CENTER,
                pin.index + 1,
                theme::bold(10.0),
                ink,
            );
        }
        if has_new && labels_new {
            label(painter, palette, right, Align2::LEFT_CENTER, "new".into());
        }
    }
    clusters
        .into_iter()
        .map(|cluster| (cluster.at + STEM, cluster.first))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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
