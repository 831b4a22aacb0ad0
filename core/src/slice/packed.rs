//! A layer in a small fraction of its usual memory. Unpacking one is many times quicker than cutting it again.

use super::Layer;
use crate::geometry::{Region, STEPS_PER_MM, Segment};
use glam::{DVec2, IVec2};

pub struct PackedLayer {
    /// The corners of all outlines, in the whole steps that polygon booleans round them to.
    corners: Vec<IVec2>,
    corners_per_outline: Vec<u32>,
    outlines_per_piece: Vec<u32>,
    lone_count: usize,
    folds: Region,
    sheets: Vec<Segment>,
}

fn unpacked(corner: IVec2) -> DVec2 {
    corner.as_dvec2() / STEPS_PER_MM
}

impl PackedLayer {
    /// Returns `None` if a corner would not come back exactly, as one that is over 200 m out would not.
    pub fn of(layer: &Layer) -> Option<Self> {
        let outlines = || layer.pieces.iter().flat_map(|piece| &piece.loops);
        let mut corners = Vec::with_capacity(layer.point_count());
        for &corner in outlines().flatten() {
            let packed = (corner * STEPS_PER_MM).round().as_ivec2();
            corners.push((unpacked(packed) == corner).then_some(packed)?);
        }
        let pieces = layer.pieces.iter();
        Some(Self {
            corners,
            corners_per_outline: outlines().map(|outline| outline.len() as u32).collect(),
            outlines_per_piece: pieces.map(|piece| piece.loops.len() as u32).collect(),
            lone_count: layer.lone_count,
            folds: layer.folds.clone(),
            sheets: layer.sheets.clone(),
        })
    }

    pub fn unpack(&self) -> Layer {
        let mut rest = &self.corners[..];
        let mut outlines = self.corners_per_outline.iter().map(|&count| {
            let corners;
            (corners, rest) = rest.split_at(count as usize);
            corners.iter().copied().map(unpacked).collect()
        });
        let pieces = self.outlines_per_piece.iter().map(|&count| Region {
            loops: outlines.by_ref().take(count as usize).collect(),
        });
        let mut layer = Layer::of_pieces(pieces.collect());
        layer.lone_count = self.lone_count;
        layer.folds = self.folds.clone();
        layer.sheets = self.sheets.clone();
        layer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(low: f64, high: f64) -> Vec<DVec2> {
        [[low, low], [high, low], [high, high], [low, high]]
            .map(DVec2::from)
            .to_vec()
    }

    #[test]
    fn a_layer_comes_back_exactly_or_is_not_packed() {
        let frame = Region {
            loops: vec![square(-7.1234567, 3.3), square(10.0, 11.0)],
        };
        let window = Region {
            loops: vec![square(-1.0, 1.0)],
        };
        let layer = Layer::of_pieces(frame.pieces_outside(&window));
        assert_eq!((layer.pieces.len(), layer.point_count()), (2, 12));
        assert_eq!(
            PackedLayer::of(&layer).unwrap().unpack().pieces,
            layer.pieces
        );

        let far_out = Region {
            loops: vec![square(0.0, 3e5)],
        };
        assert!(PackedLayer::of(&Layer::of_pieces(far_out.pieces())).is_none());
    }
}
