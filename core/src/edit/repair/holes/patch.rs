//! The triangles that close one or more rims.

use super::hole::{Hole, MAX_SIDES_OF_LOST_TRIANGLES};
use crate::geometry::{Triangle, triangle};
use crate::scene::WhyLeft;

pub struct Patch {
    /// The numbers of the boundary loops that it closes, or helps to close.
    pub loops: Vec<usize>,
    pub triangles: Vec<Triangle>,
    /// About how much volume it may get wrong. That is zero where the rims show the shape of what is missing.
    pub volume_at_stake: f64,
    /// The reason not to use it, if there is one.
    pub objection: Option<WhyLeft>,
    /// Whether its hole is the edge of a sheet, which is to stay open.
    pub is_on_sheet: bool,
}

impl Patch {
    /// Returns a patch whose shape the rims show.
    pub fn evident<'a>(rims: impl IntoIterator<Item = &'a Hole>, triangles: Vec<Triangle>) -> Self {
        Self {
            loops: rims.into_iter().map(|rim| rim.number).collect(),
            triangles,
            volume_at_stake: 0.0,
            objection: None,
            is_on_sheet: false,
        }
    }

    /// Returns a patch that merely spans its rims, which spread over `depth` across it.
    ///
    /// The true surface may lie as far from it as the rims are deep, but hardly farther than the patch is wide. It
    /// meets the patch at the rims, so the space between them is about a pyramid. Where only a few triangles are lost,
    /// those that carry a flat neighbour on are no guess.
    pub fn guessed(rims: &[&Hole], triangles: Vec<Triangle>, depth: f64) -> Self {
        let is_guess = |face: &Triangle| match rims {
            [rim] if rim.points.len() <= MAX_SIDES_OF_LOST_TRIANGLES => !rim.carries_on(*face),
            _ => true,
        };
        let area: f64 = triangles
            .iter()
            .copied()
            .filter(is_guess)
            .map(triangle::area)
            .sum();
        let width = 2.0 * area / rims.iter().map(|rim| rim.perimeter()).sum::<f64>();
        Self {
            volume_at_stake: (area * depth.min(width) / 3.0).max(f64::MIN_POSITIVE),
            ..Self::evident(rims.iter().copied(), triangles)
        }
    }

    pub fn is_evident(&self) -> bool {
        self.volume_at_stake == 0.0
    }
}

pub fn area_of(triangles: &[Triangle]) -> f64 {
    triangles.iter().copied().map(triangle::area).sum()
}

/// Returns whether no two corners coincide, as they may where rims touch.
pub fn has_three_corners([a, b, c]: Triangle) -> bool {
    a != b && b != c && c != a
}
