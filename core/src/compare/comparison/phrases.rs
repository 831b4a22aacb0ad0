//! Puts a comparison in words.

use super::Comparison;
use crate::base::readable;
use crate::check::{Kind, Place};
use glam::DQuat;

/// A smaller turn than this is not mentioned.
const MIN_TURN_DEGREES: f64 = 0.005;
/// Beside a turn, a move is mentioned only if it is over this many times the comparison's `change_threshold_mm`.
const MIN_TRAVEL_RATIO: f64 = 10.0;
/// A change of volume under this fraction is not mentioned.
const MIN_VOLUME_FRACTION: f64 = 1e-3;
/// The words for a model that shrank or grew, along X, Y and Z.
const SIZE_WORDS: [[&str; 2]; 3] = [
    ["narrower", "wider"],
    ["shallower", "deeper"],
    ["shorter", "taller"],
];

impl Comparison {
    /// Returns the chief differences in one line.
    pub fn summary(&self) -> String {
        self.phrases().join(" · ")
    }

    /// Returns the chief differences: `2 holes fixed, 1 new`, `1.5 mm taller`, `volume +3%`. It is
    /// `no change` only if the models are identical.
    pub fn phrases(&self) -> Vec<String> {
        let mut phrases = self.finding_phrases();
        if self.is_only_moved {
            if let Some(motion) = self.motion_phrase() {
                let within = self
                    .refaceting_mm
                    .map(|mm| format!(" to within {}", readable::length(mm)));
                phrases.insert(
                    0,
                    format!(
                        "the same shape{}, only {motion}",
                        within.unwrap_or_default()
                    ),
                );
            }
        } else {
            if self.surface_differs() {
                phrases.extend(self.shape_phrases());
            } else if phrases.is_empty() && !self.are_parts_identical {
                phrases.push(self.same_shape_phrase());
            }
            for role in &self.changed_helpers {
                phrases.push(format!("{}s changed", role.name()));
            }
            if let Some(motion) = self.motion_phrase() {
                phrases.push(motion);
            }
        }
        if let Some(bodies) = &self.bodies {
            phrases.insert(0, bodies.to_string());
        }
        if phrases.is_empty() {
            phrases.push("no change".into());
        }
        phrases
    }

    /// Says which defects went and came, and whether the need for supports changed.
    fn finding_phrases(&self) -> Vec<String> {
        let mut phrases: Vec<String> = Kind::ALL
            .iter()
            .filter(|&&kind| kind != Kind::WrongBodyCount)
            .filter_map(|&kind| self.defect_phrase(kind))
            .collect();
        match self.supports {
            [Some(false), Some(true)] => phrases.push("now needs supports".into()),
            [Some(true), Some(false)] => phrases.push("no longer needs supports".into()),
            _ => {}
        }
        phrases
    }

    fn defect_phrase(&self, kind: Kind) -> Option<String> {
        let is_of_kind = |place: &&Place| place.kind == kind;
        let fixed: Vec<_> = self.places.fixed.iter().filter(is_of_kind).collect();
        let new: Vec<_> = self.places.new.iter().filter(is_of_kind).collect();
        let noun = kind.about().place;
        let is_gap = kind == Kind::TightGaps;
        Some(match (fixed.len(), new.len()) {
            (0, 0) => return None,
            (0, _) if is_gap => format!("{} now fused", self.gaps_are(&new)),
            (_, 0) if is_gap => format!("{} no longer fused", self.gaps_are(&fixed)),
            (fixed, 0) => format!("{} fixed", readable::counted(fixed, noun)),
            (0, new) => readable::counted(new, &format!("new {noun}")),
            (fixed, new) => format!(
                "{} fixed, {} new",
                readable::counted(fixed, noun),
                readable::count(new)
            ),
        })
    }

    /// Returns the subject and verb for some gaps: `hinge is`, `a gap is` or `3 gaps are`.
    fn gaps_are(&self, gaps: &[&Place]) -> String {
        let are_in_one_part = gaps
            .windows(2)
            .all(|pair| pair[0].part_name == pair[1].part_name);
        match gaps {
            [first, ..] if self.has_several_parts && are_in_one_part => {
                format!("{} is", first.part_name)
            }
            [_] => "a gap is".into(),
            _ => format!("{} are", readable::counted(gaps.len(), "gap")),
        }
    }

    /// Returns `the gap 0.3 → 0.2 mm`, if both versions have a gap and it has changed.
    fn gap_phrase(&self) -> Option<String> {
        let widths = [self.gaps[0]?, self.gaps[1]?].map(|gap| gap.width_mm());
        let [old, new] = widths.map(readable::drawn);
        let has_changed = old != new && (widths[0] - widths[1]).abs() > self.change_threshold_mm;
        has_changed.then(|| format!("the gap {old} → {new} mm"))
    }

    /// Says how the holes, the gap, the size and the volume changed, or else how far the surface moved.
    fn shape_phrases(&self) -> Vec<String> {
        let growth = self.new_totals.bbox_mm.size() - self.old_totals.bbox_mm.size();
        let mut phrases = self.hole_phrases.clone();
        phrases.extend(self.gap_phrase());
        for (growth_mm, [less, more]) in growth.to_array().into_iter().zip(SIZE_WORDS) {
            // Each of the box's two sides may be off by the threshold.
            if growth_mm.abs() > 2.0 * self.change_threshold_mm {
                let word = if growth_mm > 0.0 { more } else { less };
                phrases.push(format!("{} {word}", readable::length(growth_mm.abs())));
            }
        }
        if let Some(volume) = self.volume_phrase() {
            phrases.push(volume);
        }
        if phrases.is_empty() {
            phrases.push(self.deviation_phrase());
        }
        phrases
    }

    fn volume_phrase(&self) -> Option<String> {
        let old = self.old_totals.volume_mm3.filter(|&mm3| mm3 > 0.0)?;
        let new = self.new_totals.volume_mm3.filter(|&mm3| mm3 > 0.0)?;
        let fraction = (new / old - 1.0).abs();
        let sign = if new > old { "+" } else { "−" };
        (fraction >= MIN_VOLUME_FRACTION).then(|| {
            format!(
                "volume {sign}{}%",
                readable::significant(fraction * 100.0, 2)
            )
        })
    }

    fn deviation_phrase(&self) -> String {
        let distance = readable::length(self.max_deviation_mm());
        format!("surface moved up to {distance}")
    }

    /// Describes two models that have the same shape but not the same triangles.
    fn same_shape_phrase(&self) -> String {
        let [old, new] =
            [&self.old_totals, &self.new_totals].map(|totals| readable::count(totals.triangles));
        let is_only_rounded = old == new && self.max_deviation_mm() > 0.0;
        if is_only_rounded {
            self.deviation_phrase()
        } else {
            format!("same shape, other triangles ({new}, was {old})")
        }
    }

    /// Describes the motion, if there was one: `turned by 90° and moved by 12 mm`.
    fn motion_phrase(&self) -> Option<String> {
        let turn = DQuat::from_mat3(&self.motion?.matrix3);
        let degrees = turn.angle_between(DQuat::IDENTITY).to_degrees();
        let mut clauses = Vec::new();
        if degrees >= MIN_TURN_DEGREES {
            clauses.push(format!("turned by {}°", readable::significant(degrees, 3)));
        }
        if clauses.is_empty() || self.travel_mm > MIN_TRAVEL_RATIO * self.change_threshold_mm {
            clauses.push(format!("moved by {}", readable::length(self.travel_mm)));
        }
        Some(clauses.join(" and "))
    }
}
