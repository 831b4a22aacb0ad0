//! The shape and colour that stand for each kind of finding.

use crate::theme;
use egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2};
use meshloupe_core::check::Kind;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outline {
    Circle,
    Square,
    Diamond,
    Triangle,
    DownTriangle,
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
    /// Returns a kind's glyph. Kinds of like colour, and those that often occur together, differ in
    /// shape.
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
            Kind::Unsupported | Kind::Overhangs => Outline::DownTriangle,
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

    pub(super) fn color(self) -> Color32 {
        self.color
    }

    pub fn with_color(self, color: Color32) -> Self {
        Self { color, ..self }
    }

    /// Paints the glyph so that it looks about as large as a circle of that radius.
    pub fn paint(self, painter: &Painter, centre: Pos2, radius: f32, stroke: Stroke) {
        let (sides, first_angle, enlargement): (u8, f32, f32) = match self.outline {
            Outline::Circle => (24, 0.0, 1.0),
            Outline::Square => (4, FRAC_PI_4, 1.28),
            Outline::Diamond => (4, 0.0, 1.28),
            Outline::Triangle => (3, -FRAC_PI_2, 1.4),
            Outline::DownTriangle => (3, FRAC_PI_2, 1.4),
            Outline::Pentagon => (5, -FRAC_PI_2, 1.14),
        };
        let mut corners = Vec::with_capacity(sides.into());
        for index in 0..sides {
            let angle = first_angle + TAU * f32::from(index) / f32::from(sides);
            corners.push(centre + Vec2::angled(angle) * radius * enlargement);
        }
        painter.add(Shape::convex_polygon(corners, self.color, stroke));
    }
}
