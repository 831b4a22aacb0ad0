//! Finds the narrow strips of one layer: material or air between two opposite edges.

use super::feature::SLIT_MM;
use crate::geometry::{Bounds, ConvexOutline, Region, Segment, flat_bounds, overlapping_pairs};
use crate::model::OPPOSITE_COSINE;
use crate::slice::Layer;
use glam::{DVec2, Vec3Swizzles};

/// A piece whose outline is no longer than this, in mm, is a *pin* (a thin upright rod), and is measured as a whole.
const PIN_PERIMETER_MM: f64 = 2.5;
/// A pin counts as this long, in mm, so that it is long enough to be a feature.
pub const PIN_LENGTH_MM: f64 = 1.0;

/// A narrow trapezoid.
#[derive(Clone, Copy)]
pub struct Strip {
    pub centre_line: Segment,
    /// Its width at each end of the centre line.
    pub widths: [f64; 2],
    /// Whether it stands for a whole small piece.
    pub is_pin: bool,
}

impl Strip {
    /// Returns the length that it counts for, which for a pin is not its true length.
    pub fn length(&self) -> f64 {
        if self.is_pin {
            PIN_LENGTH_MM
        } else {
            self.true_length()
        }
    }

    pub fn true_length(&self) -> f64 {
        let [from, to] = self.centre_line;
        from.distance(to)
    }

    pub fn outline(&self) -> Vec<DVec2> {
        let [from, to] = self.centre_line;
        let left = (to - from).perp().normalize_or_zero();
        let [at_from, at_to] = self.widths.map(|width| left * width / 2.0);
        vec![from - at_from, to - at_to, to + at_to, from + at_from]
    }
}

/// The strips of one layer.
pub struct LayerStrips {
    /// The strips of material under one line wide.
    pub walls: Vec<Strip>,
    /// The strips of air under [`SLIT_MM`] wide.
    pub slits: Vec<Strip>,
}

impl LayerStrips {
    /// Finds the strips of a layer. `line_mm` is the width of the narrowest line that is printed.
    pub fn of(layer: &Layer, line_mm: f64) -> Self {
        let mut walls = Vec::new();
        let mut slits = Vec::new();
        let mut edges = Vec::new();
        for piece in &layer.pieces {
            if piece.perimeter() > PIN_PERIMETER_MM {
                edges.extend(piece.edges());
            } else {
                walls.extend(thin_pin(piece, line_mm));
            }
        }
        let directions: Vec<DVec2> = edges
            .iter()
            .map(|[from, to]| (to - from).normalize_or_zero())
            .collect();
        let boxes: Vec<Bounds> = edges
            .iter()
            .map(|edge| flat_bounds(edge).grown(line_mm.max(SLIT_MM) / 2.0))
            .collect();
        overlapping_pairs(&boxes, |a, b| {
            if directions[a].dot(directions[b]) < OPPOSITE_COSINE {
                let pair = OppositeEdges {
                    first: edges[a],
                    second: edges[b],
                    along: (directions[a] - directions[b]).normalize(),
                };
                walls.extend(pair.strip(Filling::Material, line_mm));
                slits.extend(pair.strip(Filling::Air, SLIT_MM));
            }
        });
        Self { walls, slits }
    }
}

/// Returns a square strip that stands for a small piece, if the piece is under one line wide.
fn thin_pin(piece: &Region, line_mm: f64) -> Option<Strip> {
    let across = ConvexOutline::around(piece.loops[0].clone()).narrowest_span();
    let centre = piece.bounds().centre().xy();
    let half = across.perp() / 2.0;
    (across.length() < line_mm).then(|| Strip {
        centre_line: [centre - half, centre + half],
        widths: [across.length(); 2],
        is_pin: true,
    })
}

/// What lies between two edges.
#[derive(Clone, Copy)]
enum Filling {
    Material,
    Air,
}

/// Two edges that run opposite ways.
struct OppositeEdges {
    first: Segment,
    second: Segment,
    /// The unit direction midway between that of `first` and the reverse of `second`.
    /// A *position* is measured along it.
    along: DVec2,
}

impl OppositeEdges {
    /// Returns the stretch where the edges have `filling` between them, and are at most `max_width` apart.
    fn strip(&self, filling: Filling, max_width: f64) -> Option<Strip> {
        let [first_start, first_end] = self.first.map(|end| end.dot(self.along));
        let [second_end, second_start] = self.second.map(|end| end.dot(self.along));
        let start = first_start.max(second_start);
        let end = first_end.min(second_end);
        if end <= start {
            return None;
        }
        // The width is linear in the position, so the stretch ends where that passes zero or the limit.
        let widths = [start, end].map(|position| self.width_at(position, filling));
        if widths[0].max(widths[1]) < 0.0 || widths[0].min(widths[1]) > max_width {
            return None;
        }
        let kept = widths.map(|width| width.clamp(0.0, max_width));
        let position_of = |side: usize| {
            let fraction = if kept[side] == widths[side] {
                side as f64
            } else {
                (kept[side] - widths[0]) / (widths[1] - widths[0])
            };
            start + (end - start) * fraction
        };
        let [from, to] = [0, 1].map(position_of);
        (to > from).then(|| Strip {
            centre_line: [self.centre_at(from), self.centre_at(to)],
            widths: kept,
            is_pin: false,
        })
    }

    /// Returns the width at a position. It is negative where the other filling lies between the edges.
    fn width_at(&self, position: f64, filling: Filling) -> f64 {
        let [on_first, on_second] = self.points_at(position);
        let leftwards = self.along.perp_dot(on_second - on_first);
        // An outline has the material on its left.
        match filling {
            Filling::Material => leftwards,
            Filling::Air => -leftwards,
        }
    }

    fn centre_at(&self, position: f64) -> DVec2 {
        let [on_first, on_second] = self.points_at(position);
        on_first.midpoint(on_second)
    }

    /// Returns the point of each edge at a position.
    fn points_at(&self, position: f64) -> [DVec2; 2] {
        [self.first, self.second].map(|[from, to]| {
            let fraction = (position - from.dot(self.along)) / (to - from).dot(self.along);
            from.lerp(to, fraction)
        })
    }
}
