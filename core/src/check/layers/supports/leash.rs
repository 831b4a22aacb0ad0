//! A quick proof that a strip is narrow, which spares offsetting its anchors.
//!
//! Two walkers go along the strip, one on each side, with a leash between them (as for the Fréchet distance). The leash
//! sweeps all that the two sides enclose. So if it never gets longer than some length, nothing of the strip is farther
//! than that from either side.

use glam::DVec2;

/// A walker's step is at most this fraction of the leash, which makes the leash under 1% longer than it need be.
const STEP_FRACTION: f64 = 0.25;

/// Returns true only if two lines can be walked from their starts to their ends within `length` of each other. The
/// walk is greedy, so it may fail where a wiser one would not.
pub fn can_be_walked_within(first: &[DVec2], second: &[DVec2], length: f64) -> bool {
    let [mut first, mut second] =
        [first, second].map(|line| Walker::along(line, STEP_FRACTION * length));
    while first.position.distance_squared(second.position) <= length * length {
        let leash_after = |walker: &Walker, other: &Walker| {
            walker
                .next
                .map_or(f64::INFINITY, |next| next.distance_squared(other.position))
        };
        if first.next.is_none() && second.next.is_none() {
            return true;
        } else if leash_after(&first, &second) <= leash_after(&second, &first) {
            first.step();
        } else {
            second.step();
        }
    }
    false
}

struct Walker<'a> {
    position: DVec2,
    /// Where the next step leads, unless this is the end.
    next: Option<DVec2>,
    /// The corners beyond that.
    ahead: &'a [DVec2],
    max_step: f64,
}

impl<'a> Walker<'a> {
    fn along(line: &'a [DVec2], max_step: f64) -> Self {
        let mut walker = Self {
            position: line[0],
            next: Some(line[0]),
            ahead: &line[1..],
            max_step,
        };
        walker.step();
        walker
    }

    fn step(&mut self) {
        self.position = self.next.unwrap_or(self.position);
        self.next = match *self.ahead {
            [] => None,
            [corner, ref rest @ ..] if corner.distance(self.position) <= self.max_step => {
                self.ahead = rest;
                Some(corner)
            }
            [corner, ..] => Some(self.position.move_towards(corner, self.max_step)),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strip_is_walked_only_if_its_widest_place_is_within_the_leash() {
        let straight = [DVec2::ZERO, DVec2::new(50.0, 0.0)];
        let bulging = |width: f64| {
            [
                (0.0, 0.0),
                (0.0, 0.5),
                (20.0, 0.5),
                (21.0, width),
                (22.0, 0.5),
                (50.0, 0.0),
            ]
            .map(DVec2::from)
        };
        assert!(can_be_walked_within(&straight, &bulging(0.95), 1.0));
        assert!(!can_be_walked_within(&straight, &bulging(1.01), 1.0));
        assert!(!can_be_walked_within(&bulging(1.01), &straight, 1.0));
    }
}
