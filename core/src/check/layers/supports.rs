//! Judges what is printed over air: it is too narrow to matter, a bridge, or in need of supports.
//!
//! A *ledge* is a region of a layer that stands out over the one below by more than the overhang limit allows, and
//! ledges that adjoin are one *overhang*. An overhang is judged by sample points only. For each, this asks whether it
//! is far out over the air, and if so, whether a straight line through it is held at both ends. What lies between the
//! samples is not seen.

use super::feature::{Feature, LayerContext, Mark, RESTING_LAYERS};
use super::linking::cluster;
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{Region, Segment, distances_both_ways};
use crate::slice::Layer;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::f64::consts::PI;
use std::iter::successors;
use std::sync::Arc;

/// An overhang may stand this far out past the limit, in mm: two or three lines, which hold on to each other.
const NARROW_MM: f64 = 1.0;
/// The allowance for the error of simplified outlines, in mm.
const SLACK_MM: f64 = 0.015;
/// The sine of the overhang limit is kept under this, so that its tangent is finite.
const MAX_DESCENT: f64 = 0.9999;
/// This many of an overhang's largest ledges are sampled, and up to as many again that are spread over its height.
const SAMPLED_LEDGES: usize = 5;
/// This many of a ledge's longest edges are sampled, and up to as many again that are spread around it.
const SAMPLED_EDGES: usize = 6;
/// A bridge is sought in this many evenly spaced directions, besides those of the sampled edges.
const BRIDGE_DIRECTIONS: usize = 24;
/// A bridge is tested for a roof at these fractions of its length, the middle first.
const ROOF_SAMPLES: [f64; 9] = [0.5, 0.3, 0.7, 0.1, 0.9, 0.4, 0.6, 0.2, 0.8];
/// Points are sampled this far inside a ledge's outline, in mm, where a line would run.
const INSET_MM: f64 = 0.2;
/// A ray starts this far inside an edge, in mm, so that it does not hit that edge.
const RAY_OFFSET_MM: f64 = 1e-3;

/// A ledge, with the slab in whose first layer it lies.
type Ledge<'a> = (usize, &'a Region);

/// Returns a feature for each overhang that is a bridge or needs supports.
pub fn overhangs(context: &LayerContext) -> Vec<Feature> {
    let descent = context.printer.overhang_descent().min(MAX_DESCENT);
    let allowance_mm = context.process.layer_mm * descent.asin().tan();
    let ledges = ledges_by_slab(context, descent, allowance_mm);
    let groups = cluster(&ledges, allowance_mm + 3.0 * SLACK_MM, |slab, index| {
        ledges[slab][index].edges()
    });
    log::debug!(
        "judging {} overhangs by samples; {} have more ledges than are sampled",
        groups.len(),
        groups
            .iter()
            .filter(|group| group.len() > SAMPLED_LEDGES)
            .count()
    );
    groups
        .par_iter()
        .filter_map(|ledges| Overhang::new(context, allowance_mm, ledges).into_feature())
        .collect()
}

/// Returns the regions of each slab that stand out more than `allowance_mm` over the layer below. `descent` is the sine
/// of the overhang limit.
fn ledges_by_slab(context: &LayerContext, descent: f64, allowance_mm: f64) -> Vec<Vec<Region>> {
    let stack = context.stack;
    // Only a layer with a face that leans past the limit can have a ledge. A negative volume's roof is such a face.
    let leaning = stack.printed.layers_with(|normal_z| -normal_z > descent);
    let undercut = stack.negatives.layers_with(|normal_z| normal_z > descent);
    stack.map_slabs(context.progress, |slab, here, below| {
        let layer = stack.slabs[slab].layers.start;
        let may_overhang = leaning[layer] || undercut.iter().any(|layers| layers[layer]);
        if layer == 0 || !may_overhang {
            return Vec::new();
        }
        let supported = below.whole().grown(allowance_mm + SLACK_MM);
        let mut ledges = here.whole().pieces_outside(&supported);
        ledges.retain(|ledge| ledge.hydraulic_diameter() > SLACK_MM);
        ledges
    })
}

/// What the samples of an overhang show.
enum Judgement {
    /// No sample is far out.
    Narrow,
    /// Every sample that is far out lies on a bridge.
    Bridged { longest_span_mm: f64 },
    /// This sample is far out, and lies on no bridge.
    Unsupported { point: DVec3 },
}

struct Overhang<'a> {
    context: &'a LayerContext<'a>,
    /// How far a layer may stand out over the one below.
    allowance_mm: f64,
    /// Its ledges, from the bed up.
    ledges: &'a [Ledge<'a>],
    /// The layers asked for so far, by slab. Without this, a layer that the stack did not keep would be cut again for
    /// each sample.
    cached_layers: FxHashMap<usize, Arc<Layer>>,
}

impl<'a> Overhang<'a> {
    fn new(context: &'a LayerContext<'a>, allowance_mm: f64, ledges: &'a [Ledge<'a>]) -> Self {
        Self {
            context,
            allowance_mm,
            ledges,
            cached_layers: FxHashMap::default(),
        }
    }

    fn into_feature(mut self) -> Option<Feature> {
        let area = readable::area(self.ledges.iter().map(|(_, ledge)| ledge.area()).sum());
        match self.judge() {
            Judgement::Narrow => None,
            Judgement::Bridged { longest_span_mm } => {
                let detail = format!("a span of {}, {area}", readable::length(longest_span_mm));
                Some(Feature::new(Kind::Bridges, self.marks(), detail))
            }
            Judgement::Unsupported { point } => Some(Feature {
                point: Some(point),
                ..Feature::new(Kind::Unsupported, self.marks(), format!("{area} over air"))
            }),
        }
    }

    fn judge(&mut self) -> Judgement {
        let mut longest_span_mm: Option<f64> = None;
        for (slab, ledge) in sample_ledges(self.ledges) {
            if self.context.progress.is_cancelled() {
                break;
            }
            let layer = self.first_layer_of(slab);
            let edges = sample_edges(ledge);
            for point in edges.iter().flat_map(|&edge| sample_points(ledge, edge)) {
                if !self.is_far_out(point, layer) {
                    continue;
                }
                let Some(span_mm) = self.shortest_bridge_through(point, layer, &edges) else {
                    let point = point.extend(self.context.z_of(layer));
                    return Judgement::Unsupported { point };
                };
                longest_span_mm = Some(longest_span_mm.unwrap_or(0.0).max(span_mm));
            }
        }
        match longest_span_mm {
            Some(longest_span_mm) => Judgement::Bridged { longest_span_mm },
            None => Judgement::Narrow,
        }
    }

    fn marks(&self) -> Vec<Mark> {
        let mut marks = Vec::new();
        for same_slab in self.ledges.chunk_by(|(a, _), (b, _)| a == b) {
            let (slab, _) = same_slab[0];
            let region = same_slab.iter().map(|&(_, ledge)| ledge).collect();
            marks.push(Mark::in_layer(self.first_layer_of(slab), region));
        }
        marks
    }

    fn first_layer_of(&self, slab: usize) -> usize {
        self.context.stack.slabs[slab].layers.start
    }

    fn layer(&mut self, layer: usize) -> &Layer {
        let stack = self.context.stack;
        self.cached_layers
            .entry(stack.slab_of(layer))
            .or_insert_with_key(|&slab| stack.slab_layer(slab))
    }

    /// Returns whether a point stands farther out than the limit allows over some layer under it, and rests on nothing.
    fn is_far_out(&mut self, point: DVec2, layer: usize) -> bool {
        // The layers 1, 3, 9, … down are sampled, and last the one under the overhang's lowest ledge.
        let (lowest_slab, _) = self.ledges[0];
        let max_drop = layer - self.first_layer_of(lowest_slab) + 1;
        let mut drops = successors(Some(1), |drop| Some(drop * 3))
            .take_while(|&drop| drop < max_drop)
            .chain([max_drop]);
        let is_past_the_limit = drops.any(|drop| {
            let limit_mm = NARROW_MM + self.allowance_mm * drop as f64;
            !self
                .layer(layer - drop)
                .has_material_within(point, limit_mm)
        });
        is_past_the_limit && !self.rests_on_material(point, layer)
    }

    /// Returns whether only a layer or two of air lie between a point and the material under it.
    fn rests_on_material(&mut self, point: DVec2, layer: usize) -> bool {
        (2..=layer.min(RESTING_LAYERS + 1)).any(|drop| self.layer(layer - drop).contains(point))
    }

    /// Returns the length of the shortest sampled line through a point that ends on the layer below both ways, is
    /// roofed over, and is no longer than the printer can bridge.
    fn shortest_bridge_through(
        &mut self,
        point: DVec2,
        layer: usize,
        edges: &[Segment],
    ) -> Option<f64> {
        let max_span_mm = self.context.printer.bridge_mm();
        let anchors = self.layer(layer - 1).edges_near(point, max_span_mm);
        let along_edges = edges
            .iter()
            .map(|[from, to]| (to - from).normalize_or(DVec2::X));
        let first = along_edges.clone().next()?;
        let evenly_spaced = (1..BRIDGE_DIRECTIONS)
            .map(|step| PI * step as f64 / BRIDGE_DIRECTIONS as f64)
            .map(|angle| first.rotate(DVec2::from_angle(angle)));

        let mut lines: Vec<Segment> = Vec::new();
        for direction in along_edges.chain(evenly_spaced) {
            let [back, ahead] = distances_both_ways(anchors.iter().copied(), point, direction);
            if back + ahead <= max_span_mm {
                lines.push([point - direction * back, point + direction * ahead]);
            }
        }
        lines.sort_by(|a, b| length_squared(a).total_cmp(&length_squared(b)));
        let [from, to] = lines
            .into_iter()
            .find(|&line| self.is_roofed(line, layer))?;
        Some(from.distance(to))
    }

    /// Returns whether material covers a line: in this layer, or as an arch closes over it, which takes no more
    /// height than half its span.
    fn is_roofed(&mut self, [from, to]: Segment, layer: usize) -> bool {
        let max_rise = (from.distance(to) / 2.0 / self.context.process.layer_mm).ceil() as usize;
        // The layers 0, 1, 2, 4, 7, … up are sampled, and last the highest.
        let rises = successors(Some(0), |rise| Some(rise * 3 / 2 + 1))
            .take_while(|&rise| rise < max_rise)
            .chain([max_rise]);
        ROOF_SAMPLES.iter().all(|&fraction| {
            let point = from.lerp(to, fraction);
            rises
                .clone()
                .any(|rise| self.layer(layer + rise).contains(point))
        })
    }
}

fn length_squared([from, to]: &Segment) -> f64 {
    from.distance_squared(*to)
}

/// Returns the `count` largest items, the largest first.
///
/// Sizes are compared in single precision, so that those which differ only by rounding keep their order.
fn largest<T: Copy>(items: &[T], count: usize, size: impl Fn(&T) -> f64) -> Vec<T> {
    let mut sized: Vec<(f32, T)> = items
        .iter()
        .map(|item| (size(item) as f32, *item))
        .collect();
    sized.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    sized.iter().take(count).map(|&(_, item)| item).collect()
}

/// Returns an overhang's largest ledges, and then some from the top down.
fn sample_ledges<'a>(ledges: &[Ledge<'a>]) -> Vec<Ledge<'a>> {
    let mut samples = largest(ledges, SAMPLED_LEDGES, |(_, ledge)| ledge.area());
    if ledges.len() > SAMPLED_LEDGES {
        let stride = ledges.len().div_ceil(SAMPLED_LEDGES);
        samples.extend(ledges.iter().rev().step_by(stride));
    }
    samples
}

/// Returns a ledge's longest edges, and then some from all around it.
fn sample_edges(ledge: &Region) -> Vec<Segment> {
    let edges: Vec<Segment> = ledge.edges().collect();
    let longest = largest(&edges, SAMPLED_EDGES, length_squared);
    let stride = edges.len().div_ceil(SAMPLED_EDGES).max(1);
    let spread = edges
        .iter()
        .step_by(stride)
        .filter(|edge| !longest.contains(edge));
    longest.iter().chain(spread).copied().collect()
}

/// Returns three points of a ledge: just inside an edge's middle, halfway across from there, and just inside the edge
/// near its start.
fn sample_points(ledge: &Region, [from, to]: Segment) -> [DVec2; 3] {
    let inward = (to - from).perp().normalize_or_zero();
    let middle = from.midpoint(to);
    let near_start = from.move_towards(middle, INSET_MM);
    let half_at_middle = half_width(ledge, middle, inward);
    let half_at_start = half_width(ledge, near_start, inward);
    let halfway = if ledge.contains(middle + inward * half_at_middle) {
        half_at_middle
    } else {
        0.0
    };
    [
        middle + inward * half_at_middle.min(INSET_MM),
        middle + inward * halfway,
        near_start + inward * half_at_start.min(INSET_MM),
    ]
}

/// Returns half the distance across a ledge from a point on its outline. It is finite even if the ray hits nothing.
fn half_width(ledge: &Region, on_edge: DVec2, inward: DVec2) -> f64 {
    let [_, ahead] = distances_both_ways(ledge.edges(), on_edge + inward * RAY_OFFSET_MM, inward);
    ahead.min(f64::from(f32::MAX)) / 2.0
}
