//! The code in which slicers store what a brush left on one triangle.
//!
//! A code is a tree in hexadecimal digits, read from the end. A digit's low two bits say how many of a triangle's sides
//! are split. If one or two are, the high two bits say which side differs from the others. If none is, the triangle is
//! a leaf, and they hold its state: a filament, or enforcer or blocker. State zero is unpainted.

use crate::geometry::{Triangle, triangle};
use glam::{DVec3, Vec3Swizzles};

/// The deepest tree that is read. Brushes split to a fraction of a millimetre, which takes about ten levels.
const MAX_LEVELS: usize = 32;
/// A stroke's edge is redrawn to within this, which is a quarter of the usual nozzle.
const RESOLUTION_MM: f64 = 0.1;
/// Twelve levels reach that resolution on a triangle as long as the largest beds.
const MAX_REDRAWN_LEVELS: f64 = 12.0;
/// Triangles that overlap by less than this fraction of the painted one only touch.
const TOUCHING_FRACTION: f64 = 1e-6;
/// The digit of a node that is split on all three sides.
const SPLIT_IN_FOUR: usize = 3;

/// A part of a triangle that has one state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leaf {
    pub corners: Triangle,
    pub state: usize,
}

type Digits<'a> = &'a mut dyn Iterator<Item = usize>;

fn digits(code: &str) -> impl Iterator<Item = usize> {
    code.chars()
        .rev()
        .map_while(|digit| digit.to_digit(16))
        .map(|digit| digit as usize)
}

/// Returns the state of the whole triangle, if it is not split.
pub fn whole_state(code: &str) -> Option<usize> {
    let mut rest = digits(code);
    let root = rest.next().filter(|digit| digit & 3 == 0)?;
    read_state(root, &mut rest)
}

/// Returns the leaves of a code on a triangle. A damaged code gives those before the damage.
pub fn leaves(code: &str, corners: Triangle) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    read_node(corners, &mut digits(code), 0, &mut leaves);
    leaves
}

/// Returns the code that shows the same paint on another triangle, whose longest side is `length_mm`. `corners` says
/// where that triangle lies on the painted one, which is taken to have its corners at zero, X and Y.
pub fn redrawn(code: &str, corners: Triangle, length_mm: f64) -> String {
    let leaves = leaves(code, [DVec3::ZERO, DVec3::X, DVec3::Y]);
    let levels = if triangle::is_degenerate(corners) {
        0.0
    } else {
        (length_mm / RESOLUTION_MM)
            .log2()
            .ceil()
            .clamp(0.0, MAX_REDRAWN_LEVELS)
    };
    let mut digits = Vec::new();
    write_node(corners, &leaves, levels as usize, &mut digits);
    digits
        .iter()
        .rev()
        .map(|digit| format!("{digit:X}"))
        .collect()
}

/// Reads a leaf's state. Two bits hold only 0 to 2: a 3 means that the next digit is added, and so does each 15 after
/// it.
fn read_state(digit: usize, digits: Digits) -> Option<usize> {
    let mut state = digit >> 2;
    let mut has_more = state == 3;
    while has_more {
        let next = digits.next()?;
        state += next;
        has_more = next == 15;
    }
    Some(state)
}

fn write_state(state: usize, digits: &mut Vec<usize>) {
    digits.push(state.min(3) << 2);
    if let Some(rest) = state.checked_sub(3) {
        digits.extend(std::iter::repeat_n(15, rest / 15));
        digits.push(rest % 15);
    }
}

/// Returns the children of a split node, in the order that the code holds them.
fn children(corners: Triangle, digit: usize) -> Vec<Triangle> {
    let [a, b, c] = [0, 1, 2].map(|corner| corners[(corner + (digit >> 2)) % 3]);
    let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
    match digit & 3 {
        1 => vec![[bc, c, a], [a, b, bc]],
        2 => vec![[b, c, ca], [ab, b, ca], [a, ab, ca]],
        _ => vec![[ab, bc, ca], [bc, c, ca], [ab, b, bc], [a, ab, ca]],
    }
}

fn read_node(
    corners: Triangle,
    digits: Digits,
    level: usize,
    leaves: &mut Vec<Leaf>,
) -> Option<()> {
    let digit = digits.next().filter(|_| level < MAX_LEVELS)?;
    if digit & 3 == 0 {
        leaves.push(Leaf {
            corners,
            state: read_state(digit, digits)?,
        });
        return Some(());
    }
    for child in children(corners, digit) {
        read_node(child, digits, level + 1, leaves)?;
    }
    Some(())
}

/// Writes the tree for a triangle, splitting it in four while the old leaves under it differ in state. `near` holds the
/// old leaves that may lie under it.
fn write_node(corners: Triangle, near: &[Leaf], levels_left: usize, digits: &mut Vec<usize>) {
    let under: Vec<Leaf> = near
        .iter()
        .copied()
        .filter(|leaf| overlap(leaf.corners, corners))
        .collect();
    let is_mixed = under.iter().any(|leaf| leaf.state != under[0].state);
    if !is_mixed || levels_left == 0 {
        return write_state(state_at(near, triangle::centroid(corners)), digits);
    }
    digits.push(SPLIT_IN_FOUR);
    for child in children(corners, SPLIT_IN_FOUR) {
        write_node(child, &under, levels_left - 1, digits);
    }
}

/// Returns the state of the leaf that is nearest to a point.
fn state_at(leaves: &[Leaf], point: DVec3) -> usize {
    let distance =
        |leaf: &Leaf| triangle::nearest_point(leaf.corners, point).distance_squared(point);
    leaves
        .iter()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .map_or(0, |leaf| leaf.state)
}

/// Returns whether two triangles of the XY plane share some area, by the separating axis test.
fn overlap(first: Triangle, second: Triangle) -> bool {
    !has_separating_side(first, second) && !has_separating_side(second, first)
}

fn has_separating_side(first: Triangle, other: Triangle) -> bool {
    (0..3).any(|side| {
        let [from, to, tip] = [0, 1, 2].map(|ahead| first[(side + ahead) % 3].xy());
        let across = (to - from).perp().normalize_or_zero();
        let inward = across * across.dot(tip - from).signum();
        other
            .iter()
            .all(|corner| inward.dot(corner.xy() - from) <= TOUCHING_FRACTION)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAINTED: Triangle = [DVec3::ZERO, DVec3::X, DVec3::Y];

    fn area_in_state(code: &str, corners: Triangle, state: usize) -> f64 {
        let matching = leaves(code, corners)
            .into_iter()
            .filter(|leaf| leaf.state == state);
        matching.map(|leaf| triangle::area(leaf.corners)).sum()
    }

    #[test]
    fn every_state_comes_back_in_the_slicers_spelling() {
        for (state, code) in [(1, "4"), (2, "8"), (3, "0C"), (4, "1C"), (18, "0FC")] {
            assert_eq!(whole_state(code), Some(state));
            assert_eq!(redrawn(code, [DVec3::ZERO, DVec3::Y, DVec3::X], 10.0), code);
        }
    }

    #[test]
    fn a_stroke_stays_in_its_place_on_a_reversed_triangle() {
        let reversed = [DVec3::ZERO, DVec3::Y, DVec3::X];
        for code in ["481", "4802", "48003", "48048484303A"] {
            let (before, again) = (leaves(code, PAINTED), redrawn(code, reversed, 20.0));
            let after = leaves(&again, reversed);
            for leaf in &before {
                assert_eq!(
                    state_at(&after, triangle::centroid(leaf.corners)),
                    leaf.state,
                    "{code}"
                );
            }
            assert!(
                (area_in_state(&again, reversed, 1) - area_in_state(code, PAINTED, 1)).abs()
                    < 0.005
            );
        }
    }

    #[test]
    fn a_piece_within_one_stroke_is_painted_whole() {
        let corner = [DVec3::ZERO, DVec3::X * 0.5, DVec3::Y * 0.5];
        assert_eq!(redrawn("48003", corner, 10.0), "4");
        assert_eq!(redrawn("48003", [DVec3::X * 0.9; 3], 10.0), "8");
    }
}
