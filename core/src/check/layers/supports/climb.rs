//! Follows the ledges from the bed up, and adds up those that build on each other.

use super::Judged;
use super::judge::{Fate, Judge, Ruling};
use super::ledge::{Ledge, NARROW_MM, SLACK_MM, allowance_mm, descent};
use super::tips::Tips;
use crate::base::DisjointSets;
use crate::check::layers::feature::LayerContext;
use crate::check::layers::linking::{SlabItem, overlaps};
use crate::geometry::{Bounds, Region, distance_to_segment, is_convex, overlapping_pairs, sides};
use crate::slice::{Layer, LayerChanges};
use glam::DVec2;
use rayon::prelude::*;

/// Past this many tests of a corner against a side, an offset and a boolean cost less.
const MAX_CORNER_TESTS: usize = 2048;

/// A region that prints without supports, but is no firm base, since it is beyond what the limit allows.
struct Loose {
    ledge: Ledge,
    layer: usize,
    /// The ledges that have added up to it.
    history: Vec<SlabItem>,
}

/// The ledges of one layer and the loose regions below, whose boxes meet.
#[derive(Default)]
struct Neighbourhood {
    fresh: Vec<SlabItem>,
    loose: Vec<Loose>,
}

/// What became of one neighbourhood.
#[derive(Default)]
struct Step {
    loose: Vec<Loose>,
    /// The regions of this layer that were judged.
    judged: Vec<Judged>,
    /// The narrow ledges that led up to one of those, and share its fate.
    led_up: Vec<(SlabItem, Fate)>,
}

/// Returns the regions of each slab that are bridged or in the air.
pub fn judge_ledges(context: &LayerContext) -> Vec<Vec<Judged>> {
    let ledges = ledges_by_slab(context);
    let tips = Tips::of(context);
    let mut judged: Vec<Vec<Judged>> = ledges.iter().map(|_| Vec::new()).collect();
    let mut led_up = Vec::new();
    let mut loose: Vec<Loose> = Vec::new();
    for slab in (0..ledges.len()).filter(|&slab| !ledges[slab].is_empty()) {
        if context.progress.is_cancelled() {
            break;
        }
        let judge = Judge::new(context, &ledges, &tips, slab);
        let steps: Vec<Step> = neighbourhoods(&judge, std::mem::take(&mut loose))
            .into_par_iter()
            .map(|neighbourhood| neighbourhood.step(&judge))
            .collect();
        for step in steps {
            loose.extend(step.loose);
            judged[slab].extend(step.judged);
            led_up.extend(step.led_up);
        }
    }
    led_up.sort_by_key(|&(item, _)| item);
    led_up.dedup_by_key(|&mut (item, _)| item);
    for (SlabItem { slab, index }, fate) in led_up {
        let region = ledges[slab][index].region.clone();
        judged[slab].push(Judged { region, fate });
    }
    judged
}

/// Returns the regions of each slab's first layer that stand out over the layer below by more than the limit allows.
fn ledges_by_slab(context: &LayerContext) -> Vec<Vec<Ledge>> {
    let stack = context.stack;
    let descent = descent(context);
    // Only a layer with a face that leans past the limit can have a ledge. A negative volume's roof is such a face.
    let leaning = stack.printed.layers_with(|normal_z| -normal_z > descent);
    let undercut = stack.negatives.layers_with(|normal_z| normal_z > descent);
    stack.map_slabs(context.progress, |slab, here, below| {
        let layer = stack.slabs[slab].layers.start;
        let may_overhang = leaning[layer] || undercut.iter().any(|layers| layers[layer]);
        if layer == 0 || !may_overhang {
            return Vec::new();
        }
        let rise_mm = stack.heights.cut(layer) - stack.heights.cut(layer - 1);
        ledges_over(below, here, allowance_mm(context, rise_mm))
    })
}

/// Returns the ledges of a layer. Only the pieces that may have one go through the booleans, with those near them
/// below, which spares most of a field of struts.
fn ledges_over(below: &Layer, here: &Layer, allowance_mm: f64) -> Vec<Ledge> {
    let changes = LayerChanges::between(here, below);
    // A mitred corner reaches twice as far as a side.
    let reach_mm = 2.0 * allowance_mm;
    let upper_boxes = changes.upper.iter().map(|&index| here.piece_bounds[index]);
    let lower_boxes = changes
        .lower
        .iter()
        .map(|&index| below.piece_bounds[index].grown(reach_mm));
    let boxes: Vec<Bounds> = upper_boxes.chain(lower_boxes).collect();
    let mut pairs = Vec::new();
    let mut is_held = vec![false; here.pieces.len()];
    overlapping_pairs(&boxes, |first, second| {
        if let Some(&upper) = changes.upper.get(first)
            && let Some(lower) = second.checked_sub(changes.upper.len())
        {
            let lower = changes.lower[lower];
            is_held[upper] = is_held[upper]
                || is_plainly_held(&here.pieces[upper], &below.pieces[lower], allowance_mm);
            pairs.push([upper, lower]);
        }
    });
    let unheld = changes.upper.iter().filter(|&&upper| !is_held[upper]);
    let unheld = Layer::of_pieces(unheld.map(|&upper| here.pieces[upper].clone()).collect());
    if unheld.pieces.is_empty() {
        return Vec::new();
    }

    let pairs = pairs.into_iter().filter(|&[upper, _]| !is_held[upper]);
    let mut holders: Vec<usize> = pairs.map(|[_, lower]| lower).collect();
    for [_, lower] in changes.twins {
        let bounds = below.piece_bounds[lower];
        let radius_mm = bounds.diagonal() / 2.0 + reach_mm;
        if unheld.has_outline_within(bounds.centre().truncate(), radius_mm) {
            holders.push(lower);
        }
    }
    holders.sort_unstable();
    holders.dedup();
    let holding = Region::from_iter(below.pieces_at(&holders));
    Ledge::all_outside(&unheld.whole(), &holding.grown(allowance_mm), here)
}

/// Returns true only if a piece stays within the allowance of one below that is small and convex, as in a strut that
/// tapers or leans.
fn is_plainly_held(piece: &Region, lower: &Region, allowance_mm: f64) -> bool {
    let ([outline, ..], [base]) = (&piece.loops[..], &lower.loops[..]) else {
        return false;
    };
    let is_held = |&corner: &DVec2| {
        sides(base).all(|[from, to]| (to - from).perp_dot(corner - from) >= 0.0)
            || sides(base).any(|side| distance_to_segment(side, corner) <= allowance_mm)
    };
    outline.len() * base.len() <= MAX_CORNER_TESTS && is_convex(base) && outline.iter().all(is_held)
}

/// Groups a layer's ledges with the loose regions that they may build on.
fn neighbourhoods(judge: &Judge, mut loose: Vec<Loose>) -> Vec<Neighbourhood> {
    loose.retain(|loose| loose.made_good_mm(judge) < NARROW_MM);
    let fresh = &judge.ledges[judge.slab];
    let all = fresh.iter().chain(loose.iter().map(|loose| &loose.ledge));
    let boxes: Vec<Bounds> = all
        .map(|ledge| ledge.bounds.grown(judge.allowance_mm))
        .collect();
    let mut sets = DisjointSets::new(boxes.len());
    overlapping_pairs(&boxes, |a, b| sets.join(a as u32, b as u32));

    let (labels, firsts) = sets.into_labels(|_| false);
    let mut groups: Vec<Neighbourhood> = firsts.iter().map(|_| Neighbourhood::default()).collect();
    let (fresh_labels, loose_labels) = labels.split_at(fresh.len());
    for (index, &label) in fresh_labels.iter().enumerate() {
        groups[label as usize].fresh.push(SlabItem {
            slab: judge.slab,
            index,
        });
    }
    for (loose, &label) in loose.into_iter().zip(loose_labels) {
        groups[label as usize].loose.push(loose);
    }
    groups
}

impl Loose {
    /// Returns how much of its width has become firm in the layers between its own and the one that is being judged.
    fn made_good_mm(&self, judge: &Judge) -> f64 {
        let between = self.layer + 1..judge.layer;
        allowance_mm(judge.context, judge.context.height_of(&between)) - SLACK_MM
            + SLACK_MM * between.len() as f64
    }

    /// Returns what of it is still loose in the layer under the one that is being judged.
    fn remainder(&self, judge: &Judge) -> Region {
        if self.layer + 1 == judge.layer {
            return self.ledge.region.clone();
        }
        self.ledge
            .region
            .minus(&self.ledge.near_anchors(self.made_good_mm(judge)))
    }
}

impl Neighbourhood {
    fn step(self, judge: &Judge) -> Step {
        if self.fresh.is_empty() {
            return Step {
                loose: self.loose,
                ..Step::default()
            };
        }
        let mut step = Step::default();
        for loose in self.added_up(judge) {
            let (fresh, earlier): (Vec<SlabItem>, Vec<SlabItem>) = loose
                .history
                .iter()
                .partition(|item| item.slab == judge.slab);
            match judge.rule_on(&loose.ledge, &fresh) {
                Ruling::Narrow => step.loose.push(loose),
                Ruling::Rests(hanging) => {
                    step.loose.extend(hanging.into_iter().map(|ledge| Loose {
                        ledge,
                        layer: loose.layer,
                        history: loose.history.clone(),
                    }));
                }
                Ruling::Judged(judged) => step.judged.extend(judged),
                Ruling::Slope(judged, fate) => {
                    step.judged.extend(judged);
                    step.led_up
                        .extend(earlier.into_iter().map(|item| (item, fate)));
                }
            }
        }
        step
    }

    /// Returns the regions of the layer that lie beyond what firm material holds.
    fn added_up(&self, judge: &Judge) -> Vec<Loose> {
        let ledge_of = |item: &SlabItem| &judge.ledges[item.slab][item.index];
        let loose_here = |ledge: Ledge, history: Vec<SlabItem>| Loose {
            ledge,
            layer: judge.layer,
            history,
        };
        let mut sources: Vec<Region> = self
            .loose
            .iter()
            .map(|loose| loose.remainder(judge))
            .collect();
        let unsound = Region::from_iter(&sources);
        if unsound.is_empty() {
            let alone = |item: &SlabItem| loose_here(ledge_of(item).clone(), vec![*item]);
            return self.fresh.iter().map(alone).collect();
        }

        let fresh_bounds: Bounds = self
            .fresh
            .iter()
            .map(|item| ledge_of(item).bounds)
            .collect();
        let window = fresh_bounds
            .union(unsound.bounds())
            .grown(2.0 * judge.allowance_mm);
        sources.extend(self.fresh.iter().map(|item| ledge_of(item).region.clone()));
        // What lies just outside the window holds what lies just inside it.
        let firm = judge
            .material_around(
                &judge.below,
                &sources,
                window.grown(2.0 * judge.allowance_mm),
            )
            .minus(&unsound.past_rounding());
        let held = firm.grown(judge.allowance_mm);
        let material = judge.material_around(&judge.here, &sources, window);
        let pieces = Ledge::all_outside(&material, &held, &judge.here);

        let regions: Vec<&Region> = pieces.iter().map(|piece| &piece.region).collect();
        let sources: Vec<&Region> = sources.iter().collect();
        let mut histories = vec![Vec::new(); pieces.len()];
        for [piece, source] in overlaps(&regions, &sources) {
            match self.loose.get(source) {
                Some(loose) => histories[piece].extend(&loose.history),
                None => histories[piece].push(self.fresh[source - self.loose.len()]),
            }
        }
        let mut added = Vec::new();
        for (piece, mut history) in pieces.into_iter().zip(histories) {
            history.sort_unstable();
            history.dedup();
            // A piece with no history belongs to another neighbourhood that reaches into the window.
            if !history.is_empty() {
                added.push(loose_here(piece, history));
            }
        }
        added
    }
}
