//! Lays straight lines across ledges, and finds what those that are held at both ends cover.

use super::ledge::{Ledge, NARROW_MM, has_room_for_a_line};
use crate::geometry::{Region, Segment};
use glam::DVec2;
use std::f64::consts::PI;

/// Lines are laid at most this far apart, in mm, which is closer than any slicer lays them.
const PITCH_MM: f64 = 0.2;
/// Besides the directions that the outline suggests, this many evenly spaced ones are tried.
const EVEN_DIRECTIONS: u32 = 24;
/// Directions within 2° of each other are one. Over the longest bridge, that is under a narrow ledge's width.
const SAME_DIRECTION_SINE: f64 = 0.035;
/// The outline of the region that lines cover is simplified by this much, in mm.
const COVER_TOLERANCE_MM: f64 = 0.05;

/// The main lines of a bridge.
#[derive(Clone, Copy)]
pub struct Span {
    /// Their direction, as a unit vector.
    pub direction: DVec2,
    /// The length of the longest.
    pub length_mm: f64,
}

/// What lines that are held at both ends cover of some ledges.
pub struct Spanned {
    /// The first lines that covered anything, if any did.
    pub span: Option<Span>,
    /// What the lines cover. It is not united.
    pub covered: Region,
    /// The pieces of the target that are still far from every line.
    pub left: Vec<Region>,
}

impl Spanned {
    pub fn nothing_of(target: Vec<Region>) -> Self {
        Self {
            span: None,
            covered: Region::default(),
            left: target,
        }
    }
}

/// Lays lines of up to `max_length_mm` across the ledges, in one direction after another, until they have covered the
/// pieces of `target`.
pub fn span(ledges: &[Ledge], target: Vec<Region>, max_length_mm: f64) -> Spanned {
    let edges: Vec<(Segment, bool)> = ledges.iter().flat_map(Ledge::edges).collect();
    let mut spanned = Spanned::nothing_of(target);
    for direction in directions(ledges, max_length_mm) {
        if spanned.left.is_empty() {
            break;
        }
        let sweep = Sweep::over(&spanned.left, direction);
        let lines = sweep.held_lines(&edges, max_length_mm);
        if lines.is_empty() {
            continue;
        }
        let covered = sweep.region_of(&lines);
        let before = Region::from_iter(&spanned.left);
        let mut left = before.pieces_outside(&covered.grown(NARROW_MM));
        left.retain(has_room_for_a_line);
        if Region::from_iter(&left).area() < before.area() - PITCH_MM * PITCH_MM {
            let length_mm = lines.iter().map(Line::length).fold(0.0, f64::max);
            spanned.span.get_or_insert(Span {
                direction,
                length_mm,
            });
            spanned.covered.loops.extend(covered.loops);
        }
        spanned.left = left;
    }
    spanned
}

/// Returns the directions to try, the likeliest first: along the free stretches of the outline, across the long
/// anchors, and then all round. They turn with the ledges, so the result does not depend on how the part is turned.
fn directions(ledges: &[Ledge], max_length_mm: f64) -> Vec<DVec2> {
    let mut along_free = Vec::new();
    let mut across_anchors = Vec::new();
    for ledge in ledges {
        for stretch in ledge.stretches(false) {
            let chord = stretch[stretch.len() - 1] - stretch[0];
            along_free.extend((chord.length() <= max_length_mm).then_some(chord));
        }
        let anchors = ledge.edges().filter(|&(_, is_anchor)| is_anchor);
        across_anchors.extend(anchors.map(|([from, to], _)| (to - from).perp()));
    }
    for vectors in [&mut along_free, &mut across_anchors] {
        vectors.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    }
    let Some(first) = across_anchors
        .first()
        .and_then(|across| across.try_normalize())
    else {
        return Vec::new();
    };
    let suggested = along_free.into_iter().chain(across_anchors);
    let all_round = (0..EVEN_DIRECTIONS).map(|step| {
        DVec2::from_angle(PI * f64::from(step) / f64::from(EVEN_DIRECTIONS)).rotate(first)
    });

    let mut distinct: Vec<DVec2> = Vec::new();
    let long_enough = suggested.filter(|vector| vector.length() > 2.0 * NARROW_MM);
    for direction in long_enough.map(DVec2::normalize).chain(all_round) {
        if distinct
            .iter()
            .all(|kept| kept.perp_dot(direction).abs() > SAME_DIRECTION_SINE)
        {
            distinct.push(direction);
        }
    }
    distinct
}

/// Parallel rows, evenly spaced over a target.
struct Sweep {
    direction: DVec2,
    /// The offset of the first row's near side, measured to the left of `direction`.
    start: f64,
    pitch_mm: f64,
    /// Whether each row passes through the target.
    is_wanted: Vec<bool>,
}

/// Where a row meets an edge.
struct Crossing {
    row: usize,
    /// The position along the row.
    along: f64,
    is_anchor: bool,
}

/// The part of a row between two anchors.
#[derive(Clone, Copy)]
struct Line {
    row: usize,
    from: f64,
    to: f64,
}

impl Line {
    fn length(&self) -> f64 {
        self.to - self.from
    }

    /// Returns whether it lies alongside a line of the row before, with about the same ends.
    fn continues(&self, previous: &Self) -> bool {
        let shift = (self.from - previous.from)
            .abs()
            .max((self.to - previous.to).abs());
        self.row == previous.row + 1 && shift <= NARROW_MM
    }
}

impl Sweep {
    /// Takes a target of at least one piece.
    fn over(target: &[Region], direction: DVec2) -> Self {
        let ranges: Vec<[f64; 2]> = target
            .iter()
            .map(|piece| offsets_of(piece, direction))
            .collect();
        let start = ranges.iter().map(|[low, _]| *low).fold(f64::MAX, f64::min);
        let end = ranges
            .iter()
            .map(|[_, high]| *high)
            .fold(f64::MIN, f64::max);
        let rows = ((end - start) / PITCH_MM).ceil().max(1.0);
        let mut sweep = Self {
            direction,
            start,
            pitch_mm: (end - start) / rows,
            is_wanted: vec![false; rows as usize],
        };
        for [low, high] in ranges {
            let rows =
                sweep.rows_below(low - sweep.pitch_mm)..sweep.rows_below(high + sweep.pitch_mm);
            sweep.is_wanted[rows].fill(true);
        }
        sweep
    }

    /// Returns the number of rows whose middles lie below an offset.
    fn rows_below(&self, offset: f64) -> usize {
        (((offset - self.start) / self.pitch_mm + 0.5) as usize).min(self.is_wanted.len())
    }

    fn offset_of(&self, row: f64) -> f64 {
        self.start + row * self.pitch_mm
    }

    /// Returns the lines within the edges that end on anchors both ways, row by row.
    fn held_lines(&self, edges: &[(Segment, bool)], max_length_mm: f64) -> Vec<Line> {
        let mut crossings = Vec::new();
        for &(edge, is_anchor) in edges {
            let [from, to] = edge.map(|end| self.direction.perp_dot(end));
            for row in self.rows_below(from.min(to))..self.rows_below(from.max(to)) {
                if self.is_wanted[row] {
                    let fraction = (self.offset_of(row as f64 + 0.5) - from) / (to - from);
                    let along = self.direction.dot(edge[0].lerp(edge[1], fraction));
                    crossings.push(Crossing {
                        row,
                        along,
                        is_anchor,
                    });
                }
            }
        }
        // Each edge has added a sorted run, which the stable sort only has to merge.
        crossings.sort_by(|a, b| a.row.cmp(&b.row).then(a.along.total_cmp(&b.along)));

        // The outlines are closed, so each row enters and leaves them in turn.
        let mut lines = Vec::new();
        for [enter, leave] in crossings.as_chunks().0 {
            if enter.is_anchor && leave.is_anchor && leave.along - enter.along <= max_length_mm {
                lines.push(Line {
                    row: enter.row,
                    from: enter.along,
                    to: leave.along,
                });
            }
        }
        lines
    }

    /// Returns the region that some lines cover, with one outline for each band of them.
    fn region_of(&self, lines: &[Line]) -> Region {
        let mut bands: Vec<Vec<Line>> = Vec::new();
        // These are the lines of the row before, in order, each with its band.
        let mut previous_row: Vec<(Line, usize)> = Vec::new();
        for row in lines.chunk_by(|a, b| a.row == b.row) {
            let mut candidates = std::mem::take(&mut previous_row).into_iter().peekable();
            for &line in row {
                while candidates
                    .next_if(|(previous, _)| previous.to < line.from)
                    .is_some()
                {}
                let band = match candidates.next_if(|(previous, _)| line.continues(previous)) {
                    Some((_, band)) => band,
                    None => {
                        bands.push(Vec::new());
                        bands.len() - 1
                    }
                };
                bands[band].push(line);
                previous_row.push((line, band));
            }
        }
        let loops = bands.iter().map(|band| self.outline_of(band)).collect();
        Region { loops }.simplified(COVER_TOLERANCE_MM.min(self.pitch_mm / 4.0))
    }

    /// Returns the outline of lines in consecutive rows, counter-clockwise.
    fn outline_of(&self, band: &[Line]) -> Vec<DVec2> {
        let point = |along: f64, row: f64| {
            self.direction
                .rotate(DVec2::new(along, self.offset_of(row)))
        };
        let (first, last) = (band[0], band[band.len() - 1]);
        let (bottom, top) = (first.row as f64, last.row as f64 + 1.0);
        let mut outline = vec![point(first.from, bottom), point(first.to, bottom)];
        outline.extend(
            band.iter()
                .map(|line| point(line.to, line.row as f64 + 0.5)),
        );
        outline.extend([point(last.to, top), point(last.from, top)]);
        outline.extend(
            band.iter()
                .rev()
                .map(|line| point(line.from, line.row as f64 + 0.5)),
        );
        outline
    }
}

/// Returns the least and the greatest offset of a piece, measured to the left of `direction`.
fn offsets_of(piece: &Region, direction: DVec2) -> [f64; 2] {
    let offsets = piece.loops[0]
        .iter()
        .map(|&corner| direction.perp_dot(corner));
    [
        offsets.clone().fold(f64::MAX, f64::min),
        offsets.fold(f64::MIN, f64::max),
    ]
}
