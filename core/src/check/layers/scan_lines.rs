//! Parallel lines across an object, along which areas are measured far faster than outlines can be offset.

use crate::geometry::{Region, Segment};
use glam::DVec2;
use std::ops::Range;

/// The lines' angle to X in radians. It is far from any angle that designers use, so no wall lies along a line.
const ANGLE: f64 = 0.5536;
/// There are no more lines than this, however far an object's pieces lie apart.
const MAX_LINES: f64 = 4096.0;

/// The lines. They are taken to be laid end to end, so that one number gives a place on any of them.
pub struct ScanLines {
    /// The turn that lays the lines along X.
    turn: DVec2,
    /// Half of each line's length, and half of the width that they cover.
    radius_mm: f64,
    pub spacing_mm: f64,
    count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: f64,
    pub end: f64,
}

/// Some stretches of the lines, in order and apart.
#[derive(Clone, Debug, Default)]
pub struct Spans(pub Vec<Span>);

/// A stretch of a line that is near to an outline.
struct Band {
    span: Span,
    /// How often the line enters the region there, less how often it leaves.
    entries: i32,
}

/// What the lines find in one piece of a layer.
pub struct Scan {
    /// The length of the lines within it.
    pub inside_mm: f64,
    /// The stretches that lie deep within it.
    pub core: Spans,
}

impl ScanLines {
    /// Covers a rectangle about the origin, and a margin around it, with lines that are about this far apart.
    pub fn over(size_mm: DVec2, margin_mm: f64, spacing_mm: f64) -> Self {
        let radius_mm = size_mm.length() / 2.0 + margin_mm;
        let count = (2.0 * radius_mm / spacing_mm).ceil().clamp(1.0, MAX_LINES);
        Self {
            turn: DVec2::from_angle(-ANGLE),
            radius_mm,
            spacing_mm: 2.0 * radius_mm / count,
            count: count as usize,
        }
    }

    /// Returns a point's distance along its line, and across the lines from the first one.
    fn locate(&self, point: DVec2) -> DVec2 {
        self.turn.rotate(point) + DVec2::new(self.radius_mm, self.radius_mm - self.spacing_mm / 2.0)
    }

    /// Returns the lines within a margin of some distances across them.
    fn lines_through(&self, across: Span, margin_mm: f64) -> Range<usize> {
        let lines_below = |y: f64| ((y / self.spacing_mm + 1.0) as usize).min(self.count);
        lines_below(across.start - margin_mm)..lines_below(across.end + margin_mm)
    }

    /// Finds what of a piece is farther than `depth_mm` from its outlines. That must be positive, and within the
    /// margin.
    pub fn scan(&self, piece: &Region, depth_mm: f64) -> Scan {
        let mut inside_mm = 0.0;
        let mut bands: Vec<Band> = Vec::new();
        let mut latest_on_line = vec![usize::MAX; self.count];
        for edge in piece.edges() {
            let [from, to] = edge.map(|end| self.locate(end));
            let stroke = Stroke::new([from, to], depth_mm);
            for line in self.lines_through(Span::between(from.y, to.y), depth_mm) {
                let y = line as f64 * self.spacing_mm;
                let Some(span) = stroke.span_at(y) else {
                    continue;
                };
                let entries = i32::from(to.y <= y) - i32::from(from.y <= y);
                if entries != 0 {
                    let crossing = from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x);
                    inside_mm -= f64::from(entries) * crossing;
                }
                let span = span.moved(line as f64 * 2.0 * self.radius_mm);
                // Neighbouring edges mostly extend the same band, which leaves few to sort.
                match bands.get_mut(latest_on_line[line]) {
                    Some(latest)
                        if latest.span.start <= span.end && span.start <= latest.span.end =>
                    {
                        latest.span = latest.span.joined(span);
                        latest.entries += entries;
                    }
                    _ => {
                        latest_on_line[line] = bands.len();
                        bands.push(Band { span, entries });
                    }
                }
            }
        }
        Scan {
            inside_mm,
            core: inside_between(bands),
        }
    }
}

/// Returns the gaps between the bands that are inside. A line enters and leaves only within a band.
fn inside_between(mut bands: Vec<Band>) -> Spans {
    bands.sort_unstable_by(|a, b| a.span.start.total_cmp(&b.span.start));
    let mut gaps = Vec::new();
    let mut covered = f64::MIN;
    let mut entries = 0;
    for band in bands {
        if entries > 0 && band.span.start > covered {
            gaps.push(Span {
                start: covered,
                end: band.span.start,
            });
        }
        covered = covered.max(band.span.end);
        entries += band.entries;
    }
    Spans(gaps)
}

/// All that is within some distance of an edge. Its end is left square, since the next edge begins there.
struct Stroke {
    from: DVec2,
    direction: DVec2,
    length_mm: f64,
    radius_mm: f64,
}

impl Stroke {
    fn new([from, to]: Segment, radius_mm: f64) -> Self {
        let (direction, length_mm) = (to - from).normalize_and_length();
        Self {
            from,
            direction,
            length_mm,
            radius_mm,
        }
    }

    /// Returns the stretch of X that it covers at this Y.
    fn span_at(&self, y: f64) -> Option<Span> {
        let rise = y - self.from.y;
        let DVec2 { x: cos, y: sin } = self.direction;
        let along = Span::between(-rise * sin / cos, (self.length_mm - rise * sin) / cos);
        let across = Span::between(
            (rise * cos - self.radius_mm) / sin,
            (rise * cos + self.radius_mm) / sin,
        );
        let mut span = along.shared_with(across);
        if rise.abs() < self.radius_mm {
            let half = (self.radius_mm.powi(2) - rise.powi(2)).sqrt();
            let round_start = Span::between(-half, half);
            span = Some(span.map_or(round_start, |span| span.joined(round_start)));
        }
        span.map(|span| span.moved(self.from.x))
    }
}

impl Span {
    fn between(a: f64, b: f64) -> Self {
        Self {
            start: a.min(b),
            end: a.max(b),
        }
    }

    fn moved(self, mm: f64) -> Self {
        Self {
            start: self.start + mm,
            end: self.end + mm,
        }
    }

    fn joined(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }

    fn shared_with(self, other: Self) -> Option<Self> {
        let start = self.start.max(other.start);
        let end = self.end.min(other.end);
        (start <= end).then_some(Self { start, end })
    }
}

impl Spans {
    pub fn length_mm(&self) -> f64 {
        self.0.iter().map(|span| span.end - span.start).sum()
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let mut shared = Vec::with_capacity(self.0.len());
        let (mut mine, mut theirs) = (&self.0[..], &other.0[..]);
        while let ([a, after_a @ ..], [b, after_b @ ..]) = (mine, theirs) {
            shared.extend(a.shared_with(*b));
            if a.end < b.end {
                mine = after_a;
            } else {
                theirs = after_b;
            }
        }
        Self(shared)
    }
}
