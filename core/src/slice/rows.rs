//! Finds the piece of a layer that a point is in, in a time that hardly grows with the layer.
//!
//! A ray to the edge of a crowded layer crosses hundreds of outlines. So the crossings along some level lines, the
//! *rows*, are found once, and a point needs only the short ray to its nearest row.

use super::Layer;
use crate::base::{GRID_OFFSET, cached};
use crate::geometry::Bounds;
use glam::DVec2;
use std::sync::OnceLock;

/// A layer has one row for this many corners along each side of it, so the ray to a row crosses about one edge.
const CORNERS_PER_ROW: f64 = 2.0;

/// The piece that a point is in, plus one, or zero for none. Crossing an outline of a piece toggles that piece's code,
/// since the pieces do not overlap.
type PieceCode = usize;

pub struct Rows {
    /// The box round the layer.
    bounds: Bounds,
    pitch_mm: f64,
    /// Each row's crossings from left to right, which are found when it is first needed.
    crossings: Vec<OnceLock<Vec<Crossing>>>,
}

struct Crossing {
    x: f64,
    /// The piece that lies just to the right of it.
    beyond: PieceCode,
}

impl Rows {
    pub fn over(layer: &Layer) -> Self {
        let bounds: Bounds = layer.piece_bounds.iter().copied().collect();
        let count = ((layer.point_count() as f64).sqrt() / CORNERS_PER_ROW) as usize + 1;
        Self {
            bounds,
            pitch_mm: bounds.size().y / count as f64,
            crossings: (0..count).map(|_| OnceLock::new()).collect(),
        }
    }

    /// Takes the layer that the rows were made for. A point on an outline counts as just above and to the right of it.
    pub fn piece_at(&self, layer: &Layer, point: DVec2) -> Option<usize> {
        let at = Bounds::EMPTY.with(point.extend(0.0));
        if !self.bounds.overlaps(&at) {
            return None;
        }
        let row = ((point.y - self.bounds.min.y) / self.pitch_mm) as usize;
        let row = row.min(self.crossings.len() - 1);
        let row_y = self.bounds.min.y + (row as f64 + GRID_OFFSET) * self.pitch_mm;
        let crossings = cached(&self.crossings[row], || self.crossings_at(layer, row_y));
        let passed = crossings.partition_point(|crossing| crossing.x <= point.x);
        let mut code = crossings[..passed].last().map_or(0, |last| last.beyond);

        let on_row = point.with_y(row_y);
        let near = layer.edges_in(point.min(on_row), point.max(on_row));
        near.for_each(|edge| {
            let [from, to] = edge.ends;
            if (from.x > point.x) != (to.x > point.x) {
                let y = from.y + (to.y - from.y) * (point.x - from.x) / (to.x - from.x);
                if (y > row_y) != (y > point.y) {
                    code ^= edge.piece + 1;
                }
            }
        });
        // Where rounding lets two pieces overlap, the code is that of neither.
        let piece = code.checked_sub(1)?;
        layer
            .piece_bounds
            .get(piece)?
            .overlaps(&at)
            .then_some(piece)
    }

    fn crossings_at(&self, layer: &Layer, y: f64) -> Vec<Crossing> {
        let [left, right] = [self.bounds.min, self.bounds.max].map(|end| DVec2::new(end.x, y));
        let mut crossings = Vec::new();
        for edge in layer.edges_in(left, right) {
            let [from, to] = edge.ends;
            if (from.y > y) != (to.y > y) {
                crossings.push(Crossing {
                    x: from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y),
                    beyond: edge.piece + 1,
                });
            }
        }
        crossings.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
        let mut code = 0;
        for crossing in &mut crossings {
            code ^= crossing.beyond;
            crossing.beyond = code;
        }
        crossings
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Region;

    #[test]
    fn each_point_of_a_maze_is_found_in_the_piece_that_contains_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let tile = |index: u32| {
            let corner = DVec2::new((index % 40).into(), (index / 40).into());
            let corners = [[0.0, 0.0], [1.2, 0.0], [1.2, 1.2], [0.0, 1.1]];
            corners.map(|offset| corner + DVec2::from(offset)).to_vec()
        };
        let loops = (0..1600).filter(|_| random.f64() < 0.4).map(tile).collect();
        let layer = Layer::of_pieces(Region { loops }.pieces());
        assert!(layer.pieces.iter().any(|piece| piece.loops.len() > 1));
        for step in 0..20_000 {
            let mut point = DVec2::new(random.f64(), random.f64()) * 44.0 - 2.0;
            if step % 2 == 0 {
                // Its ray to the row then runs along upright edges.
                point.x = point.x.round();
            }
            let expected = layer
                .pieces
                .iter()
                .position(|piece| piece.contains(point + 1e-9));
            assert_eq!(layer.piece_at(point), expected, "{point}");
        }
    }
}
