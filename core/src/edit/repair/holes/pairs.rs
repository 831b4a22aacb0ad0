//! Finding the rims that may belong together, and giving a band to those that get that [`Verdict`].

use super::hole::{Hole, view_along};
use super::patch::{Patch, area_of};
use super::rim::{MIN_ROUND_CORNERS, Rim, RimKind};
use super::verdict::{Evidence, MIN_TELLING_CORNERS, OPPOSED_COSINE, Pair, Verdict};
use crate::base::{Progress, Result};
use crate::geometry::{Bounds, Ray};
use crate::shape::Shape;
use crate::spatial::Bvh;
use rayon::prelude::*;

/// A rim is tried with this many of the nearest rims, and as many again that lie along its normal.
const MAX_PARTNERS: usize = 4;
/// A slanting bore is looked for up to this many times its width away. A straight one is found at any depth.
const REACH_IN_WIDTHS: f64 = 10.0;

/// A way to close two rims together.
struct Band {
    /// The indices of the two holes.
    holes: [usize; 2],
    evidence: Evidence,
    patch: Patch,
}

/// What came of trying holes in pairs.
#[derive(Default)]
pub struct Pairing {
    pub bands: Vec<Patch>,
    /// The holes that got no partner.
    pub single: Vec<Hole>,
    /// Pairs of loop numbers. If both get lids, those may plug a passage or part a body.
    pub doubtful: Vec<[usize; 2]>,
}

/// Gives a band to each two holes that have evidence at least as good as `weakest`.
pub fn join(
    holes: Vec<Hole>,
    weakest: Evidence,
    shape: &Shape,
    progress: &Progress,
) -> Result<Pairing> {
    let rims: Vec<Rim> = holes.par_iter().map(|hole| Rim::new(hole, shape)).collect();
    let candidates = candidates(&rims);
    if !candidates.is_empty() {
        // The BVH is built now, before it is asked for in parallel.
        shape.bvh();
    }
    let verdict_on = |&[first, second]: &[usize; 2]| {
        let pair = Pair {
            first: &rims[first],
            second: &rims[second],
            shape,
        };
        progress.check().map(|()| pair.verdict(weakest))
    };
    let verdicts: Vec<Verdict> = candidates
        .par_iter()
        .with_max_len(1)
        .map(verdict_on)
        .collect::<Result<_>>()?;

    let mut pairing = Pairing::default();
    let mut bands = Vec::new();
    for (indices, verdict) in candidates.into_iter().zip(verdicts) {
        match verdict {
            Verdict::Apart => {}
            Verdict::Doubtful => pairing
                .doubtful
                .push(indices.map(|index| holes[index].number)),
            Verdict::Together(evidence, patch) => bands.push(Band {
                holes: indices,
                evidence,
                patch,
            }),
        }
    }
    // The bits of an area, which is never negative, are in its order.
    bands.sort_by_cached_key(|band| (band.evidence, area_of(&band.patch.triangles).to_bits()));
    let mut unpaired: Vec<Option<Hole>> = holes.into_iter().map(Some).collect();
    for band in bands {
        let [first, second] = band.holes;
        if unpaired[first].is_some() && unpaired[second].is_some() {
            log::debug!(
                "the loops {:?} get a band: {:?}",
                band.patch.loops,
                band.evidence
            );
            unpaired[first] = None;
            unpaired[second] = None;
            pairing.bands.push(band.patch);
        }
    }
    pairing.single = unpaired.into_iter().flatten().collect();
    Ok(pairing)
}

/// Returns the pairs of indices that are worth a verdict, in order.
fn candidates(rims: &[Rim]) -> Vec<[usize; 2]> {
    let boxes: Vec<Bounds> = rims.iter().map(|rim| rim.hole.bounds).collect();
    let bvh = Bvh::of_boxes(&boxes);
    let mut pairs: Vec<[usize; 2]> = (0..rims.len())
        .into_par_iter()
        .flat_map_iter(|index| {
            let partners = partners_of(&rims[index], rims, &bvh).into_iter();
            partners.map(move |other| [index.min(other), index.max(other)])
        })
        .collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Returns the indices of a rim's likeliest partners. `bvh` is a tree of the rims' boxes.
fn partners_of(rim: &Rim, rims: &[Rim], bvh: &Bvh) -> Vec<usize> {
    let hole = rim.hole;
    if !rim.wants_partner()
        && hole.corner_count < MIN_TELLING_CORNERS
        && (hole.corner_count <= 3 || hole.is_smooth())
    {
        return Vec::new();
    }
    let centre = hole.bounds.centre();
    let nearest_of = |mut found: Vec<u32>| {
        let distance = |index: u32| {
            let bounds = rims[index as usize].hole.bounds;
            bounds.min.distance(hole.bounds.min) + bounds.max.distance(hole.bounds.max)
        };
        found.retain(|&index| may_pair(rim, &rims[index as usize]));
        found.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)).then(a.cmp(&b)));
        found.dedup();
        found
            .into_iter()
            .take(MAX_PARTNERS)
            .map(|index| index as usize)
    };
    let reach = if hole.corner_count >= MIN_ROUND_CORNERS || rim.kind == RimKind::Mouth {
        REACH_IN_WIDTHS
    } else {
        1.0
    };
    let near = bvh
        .overlapping(hole.bounds.grown(reach * hole.bounds.diagonal()))
        .collect();
    let mut in_line = Vec::new();
    for direction in [hole.normal(), -hole.normal()] {
        let ray = Ray {
            origin: centre,
            direction,
        };
        bvh.along(&ray, 0.0..f64::INFINITY, |index, _| in_line.push(index));
    }
    let view = view_along(hole.normal());
    in_line.retain(|&index| {
        let other = rims[index as usize].hole.bounds;
        (view * (other.centre() - centre)).length() <= other.diagonal() / 2.0
    });
    nearest_of(near).chain(nearest_of(in_line)).collect()
}

fn may_pair(rim: &Rim, other: &Rim) -> bool {
    let is_telling = rim.wants_partner() || other.wants_partner() || other.hole.corner_count > 3;
    is_telling
        && rim.hole.number != other.hole.number
        && rim.hole.normal().dot(other.hole.normal()) < OPPOSED_COSINE
}
