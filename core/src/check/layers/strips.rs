//! Finds the narrow strips of one layer: material or air between two opposite edges.

use super::feature::SLIT_MM;
use crate::geometry::{Bounds, ConvexOutline, Region, Segment, flat_bounds, overlapping_pairs};
use crate::model::OPPOSITE_COSINE;
use crate::slice::{LONE_MM, Layer};
use glam::{DVec2, Vec3Swizzles};

/// A piece whose outline is no longer than this, in mm, is a *pin* (a thin upright rod), and is measured as a whole.
const PIN_PERIMETER_MM: f64 = 2.5;
/// A pin counts as this long, in mm, so that it is long enough to be a feature.
pub const PIN_LENGTH_MM: f64 = 1.0;
/// A lone piece has no slit beside it, so its edges are tried only against each other. That takes quadratic time, and
/// pays up to this many corners.
const MAX_LONE_CORNERS: usize = 32;
const _: () = assert!(SLIT_MM <= LONE_MM);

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
#[derive(Default)]
pub struct LayerStrips {
    /// The strips of material under one line wide.
    pub walls: Vec<Strip>,
    /// The strips of air under [`SLIT_MM`] wide.
    pub slits: Vec<Strip>,
}

impl LayerStrips {
    /// Finds the strips of a layer. `line_mm` is the width of the narrowest line that is printed.
    pub fn of(layer: &Layer, line_mm: f64) -> Self {
        let mut strips = Self::default();
        let mut edges = Vec::new();
        let mut lone_edges = Vec::new();
        let first_lone = layer.pieces.len() - layer.lone_count;
        for (index, piece) in layer.pieces.iter().enumerate() {
            if piece.perimeter() <= PIN_PERIMETER_MM {
                strips.walls.extend(thin_pin(piece, line_mm));
            } else if index >= first_lone && piece.point_count() <= MAX_LONE_CORNERS {
                lone_edges.clear();
                lone_edges.extend(piece.edges().map(Edge::new));
                for (position, first) in lone_edges.iter().enumerate() {
                    for second in &lone_edges[position + 1..] {
                        strips.add_between(first, second, line_mm);
                    }
                }
            } else {
                edges.extend(piece.edges().map(Edge::new));
            }
        }
        let boxes: Vec<Bounds> = edges
            .iter()
            .map(|edge| flat_bounds(&edge.ends).grown(line_mm.max(SLIT_MM) / 2.0))
            .collect();
        overlapping_pairs(&boxes, |a, b| {
            strips.add_between(&edges[a], &edges[b], line_mm)
        });
        strips
    }

    #[inline]
    fn add_between(&mut self, first: &Edge, second: &Edge, line_mm: f64) {
        if first.direction.dot(second.direction) < OPPOSITE_COSINE
            && let Some(pair) =
                OppositeEdges::new(first.ends, second.ends, first.direction - second.direction)
        {
            self.walls.extend(pair.strip(Filling::Material, line_mm));
            self.slits.extend(pair.strip(Filling::Air, SLIT_MM));
        }
    }
}

struct Edge {
    ends: Segment,
    /// Its direction, as a unit vector.
    direction: DVec2,
}

impl Edge {
    fn new(ends @ [from, to]: Segment) -> Self {
        Self {
            ends,
            direction: (to - from).normalize_or_zero(),
        }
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

/// The stretch along which two edges that run opposite ways lie side by side.
struct OppositeEdges {
    centre_line: Segment,
    /// The width of the material between them at each end. It is negative where there is air between them.
    widths: [f64; 2],
}

impl OppositeEdges {
    /// `along` is midway between the direction of `first` and the reverse of that of `second`, and has any length.
    /// Returns `None` if one edge ends before the other begins.
    #[inline]
    fn new(first: Segment, second: Segment, along: DVec2) -> Option<Self> {
        let position_of = |point: DVec2| point.dot(along);
        let start = position_of(first[0]).max(position_of(second[1]));
        let end = position_of(first[1]).min(position_of(second[0]));
        if end <= start {
            return None;
        }
        let stretch_of = |[from, to]: Segment| {
            let step = (to - from) / position_of(to - from);
            let point_at = |position: f64| from + step * (position - position_of(from));
            [point_at(start), point_at(end)]
        };
        let (first, second) = (stretch_of(first), stretch_of(second));
        // An outline has the material on its left.
        let left = along.normalize().perp();
        Some(Self {
            centre_line: [0, 1].map(|end| first[end].midpoint(second[end])),
            widths: [0, 1].map(|end| left.dot(second[end] - first[end])),
        })
    }

    /// Returns the stretch where the edges have `filling` between them, and are at most `max_width` apart.
    #[inline]
    fn strip(&self, filling: Filling, max_width: f64) -> Option<Strip> {
        let widths = match filling {
            Filling::Material => self.widths,
            Filling::Air => self.widths.map(|width| -width),
        };
        if widths[0].max(widths[1]) < 0.0 || widths[0].min(widths[1]) > max_width {
            return None;
        }
        // The width changes evenly, so the strip ends where that passes zero or the limit.
        let kept = widths.map(|width| width.clamp(0.0, max_width));
        let fraction_at = |end: usize| {
            if kept[end] == widths[end] {
                end as f64
            } else {
                (kept[end] - widths[0]) / (widths[1] - widths[0])
            }
        };
        let (from, to) = (fraction_at(0), fraction_at(1));
        let [start, end] = self.centre_line;
        (to > from).then(|| Strip {
            centre_line: [start.lerp(end, from), start.lerp(end, to)],
            widths: kept,
            is_pin: false,
        })
    }
}
