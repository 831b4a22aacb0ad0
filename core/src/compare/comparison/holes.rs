//! Says what became of a part's holes.

use crate::base::{Classes, readable};
use crate::geometry::Bounds;
use crate::measure::Hole;
use crate::spatial::Bvh;
use std::collections::{BTreeMap, VecDeque};

/// A hole has kept its direction within this sine.
const PARALLEL_SINE: f64 = 0.02;
/// A hole has moved if its axis has by more than this, in mm.
const MOVED_MM: f64 = 0.02;
/// A line names this many sorts of change, and counts the holes of the others.
const MAX_PHRASES: usize = 3;

/// Returns a phrase for each sort of change, such as `2 holes Ø3.2 → Ø3.4`.
pub(super) fn phrases(old: &[Hole], new: &[Hole]) -> Vec<String> {
    let changes = changes(old, new);
    let sorts = Classes::by_key(changes.iter());
    let mut counts = vec![0; sorts.firsts.len()];
    for sort in sorts.of_item {
        counts[sort] += 1;
    }
    let named = sorts.firsts.iter().zip(&counts).take(MAX_PHRASES);
    let mut phrases: Vec<String> = named
        .map(|(&first, &count)| format!("{} {}", readable::counted(count, "hole"), changes[first]))
        .collect();
    let others: usize = counts.iter().skip(MAX_PHRASES).sum();
    if others > 0 {
        phrases.push(format!(
            "{} changed",
            readable::counted(others, "more hole")
        ));
    }
    phrases
}

/// Returns what became of each hole that changed. Holes are paired by their place, and those that are left by their size.
fn changes(old: &[Hole], new: &[Hole]) -> Vec<String> {
    let boxes: Vec<Bounds> = old.iter().map(box_of).collect();
    let bvh = Bvh::of_boxes(&boxes);
    let mut is_paired = vec![false; old.len()];
    let mut changes = Vec::new();
    let mut arrived = Vec::new();
    for hole in new {
        let distance = |index: usize| old[index].centre_mm.distance(hole.centre_mm);
        let before = bvh
            .overlapping(box_of(hole))
            .map(|index| index as usize)
            .filter(|&index| !is_paired[index] && overlap(&old[index], hole))
            .min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        if let Some(index) = before {
            is_paired[index] = true;
            changes.extend(change(&old[index], hole));
        } else {
            arrived.push(hole);
        }
    }

    let mut gone: BTreeMap<String, VecDeque<&Hole>> = BTreeMap::new();
    for (hole, _) in old
        .iter()
        .zip(is_paired)
        .filter(|(_, is_paired)| !is_paired)
    {
        gone.entry(hole.size()).or_default().push_back(hole);
    }
    for hole in arrived {
        match gone.get_mut(&hole.size()).and_then(VecDeque::pop_front) {
            Some(before) => {
                changes.push(reshaping(before, hole).unwrap_or(format!("{} moved", hole.size())))
            }
            None => changes.push(format!("{} added", hole.size())),
        }
    }
    changes.extend(
        gone.into_values()
            .flatten()
            .map(|hole| format!("{} removed", hole.size())),
    );
    changes
}

fn box_of(hole: &Hole) -> Bounds {
    let ends = [hole.mouth(), hole.mouth() - hole.axis * hole.depth_mm];
    ends.into_iter()
        .collect::<Bounds>()
        .grown(hole.diameter_mm / 2.0)
}

fn off_axis_mm(old: &Hole, new: &Hole) -> f64 {
    (new.centre_mm - old.centre_mm).cross(old.axis).length()
}

/// Returns whether two holes run the same way through some of the same space.
fn overlap(old: &Hole, new: &Hole) -> bool {
    let along = (new.centre_mm - old.centre_mm).dot(old.axis).abs();
    old.axis.cross(new.axis).length() <= PARALLEL_SINE
        && off_axis_mm(old, new) <= old.diameter_mm.min(new.diameter_mm) / 2.0
        && along < old.depth_mm.midpoint(new.depth_mm)
}

fn change(old: &Hole, new: &Hole) -> Option<String> {
    reshaping(old, new)
        .or_else(|| (off_axis_mm(old, new) > MOVED_MM).then(|| format!("{} moved", new.size())))
}

/// Says how a hole's own shape changed. One that goes through only follows the part's thickness, which is no change.
fn reshaping(old: &Hole, new: &Hole) -> Option<String> {
    let mut clauses = Vec::new();
    if old.extent() != new.extent() {
        clauses.push(format!("{} → {}", old.extent(), new.extent()));
    }
    match [old, new].map(Hole::recesses_in_words) {
        [was, now] if was == now => {}
        [was, now] if was.is_empty() => clauses.push(format!("now with {now}")),
        [was, now] if now.is_empty() => clauses.push(format!("now without {was}")),
        [was, now] => clauses.push(format!("{was} → {now}")),
    }
    if old.size() != new.size() {
        clauses.insert(0, format!("{} → {}", old.size(), new.size()));
    } else if !clauses.is_empty() {
        clauses.insert(0, new.size());
    }
    (!clauses.is_empty()).then(|| clauses.join(", "))
}
