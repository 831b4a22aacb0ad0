//! A slicer's multi-material painting. A triangle's code is a tree in hexadecimal digits, read from the
//! end: a digit's low two bits say how many sides are split; its high two name the odd side out, or,
//! for a leaf, the filament.

use crate::geometry::Triangle;

/// Brushes split to a fraction of a millimetre, which takes about ten levels.
const MOST_LEVELS: usize = 32;

/// A code, and the filament if that is one for the whole triangle. Filaments count from one; zero is unpainted.
#[derive(Clone, Debug)]
pub(crate) struct Paint {
    code: Box<str>,
    pub whole: Option<usize>,
}

type Digits<'a> = &'a mut dyn Iterator<Item = usize>;

fn digits(code: &str) -> impl Iterator<Item = usize> {
    code.chars().rev().map_while(|digit| digit.to_digit(16)).map(|digit| digit as usize)
}

/// Three says that the next digit holds the rest, and so does each fifteen after it.
fn filament(digit: usize, digits: Digits) -> Option<usize> {
    let (mut sum, mut has_more) = (digit >> 2, digit >> 2 == 3);
    while has_more {
        let next = digits.next()?;
        sum += next;
        has_more = next == 15;
    }
    Some(sum)
}

impl Paint {
    pub fn new(code: &str) -> Self {
        let mut rest = digits(code);
        let whole = rest.next().filter(|digit| digit & 3 == 0).and_then(|digit| filament(digit, &mut rest));
        Self { code: code.into(), whole }
    }

    /// The pieces of a triangle with their filaments. A damaged code gives those before the damage.
    pub fn pieces(&self, corners: Triangle) -> Vec<(Triangle, usize)> {
        let mut pieces = Vec::new();
        split(corners, &mut digits(&self.code), 0, &mut pieces);
        pieces
    }
}

fn split(corners: Triangle, digits: Digits, level: usize, pieces: &mut Vec<(Triangle, usize)>) -> Option<()> {
    let digit = digits.next().filter(|_| level < MOST_LEVELS)?;
    let [a, b, c] = [0, 1, 2].map(|corner| corners[(corner + (digit >> 2)) % 3]);
    let [ab, bc, ca] = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
    let children: &[Triangle] = match digit & 3 {
        0 => return filament(digit, digits).map(|filament| pieces.push((corners, filament))),
        1 => &[[a, b, bc], [bc, c, a]],
        2 => &[[a, ab, ca], [ab, b, ca], [b, c, ca]],
        _ => &[[a, ab, ca], [ab, b, bc], [bc, c, ca], [ab, bc, ca]],
    };
    children.iter().rev().try_for_each(|&child| split(child, digits, level + 1, pieces))
}
