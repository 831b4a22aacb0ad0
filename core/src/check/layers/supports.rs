//! What is printed over air: too narrow to matter, a bridge, or in need of supports.
//!
//! Each layer's part that leans past the limit is a *ledge*, and ledges that adjoin are one overhang. Points
//! of it are then tried: how far out they are, and whether a line through them is held at both ends.

use super::feature::{Feature, LayerContext, Mark, RESTING_LAYERS};
use super::linking::cluster;
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{Region, Segment, reach_both_ways};
use crate::slice::Layer;
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// An overhang may stand this far out past the limit: two or three lines, which hold on to each other.
const NARROW_MM: f64 = 1.0;
/// For the error of simplified outlines.
const SLACK_MM: f64 = 0.015;
/// Of an overhang's ledges so many are tried, and of a ledge so many edges.
const TRIED_LEDGES: usize = 10;
const TRIED_EDGES: usize = 12;
/// A bridge is sought in this many directions, besides those of the ledge's own edges.
const DIRECTIONS: usize = 24;
/// Points are tried this far inside a ledge's outline, where a line would run.
const INSET_MM: f64 = 0.2;

pub fn overhangs(study: &LayerContext) -> Vec<Feature> {
    let (stack, descent) = (study.stack, study.printer.overhang_descent().min(0.9999));
    let allowance = stack.layer_mm * descent.asin().tan();
    let leaning = stack.printed.layers_with(|rise| -rise > descent);
    let undercut = stack.cutters.layers_with(|rise| rise > descent);
    let ledges = stack.map_slabs(study.progress, |slab, here, below| {
        let layer = stack.slabs[slab].layers.start;
        if layer == 0 || !(leaning[layer] || undercut.iter().any(|layers| layers[layer])) {
            return Vec::new();
        }
        let mut ledges = here
            .whole()
            .pieces_outside(&below.whole().grown(allowance + SLACK_MM));
        ledges.retain(|ledge| ledge.hydraulic_diameter() > SLACK_MM);
        ledges
    });
    let groups = cluster(&ledges, allowance + 3.0 * SLACK_MM, |slab, item| {
        ledges[slab][item].edges()
    });
    groups
        .par_iter()
        .filter_map(|group| {
            Overhang {
                study,
                allowance,
                ledges: group,
                layers: FxHashMap::default(),
            }
            .judge()
        })
        .collect()
}

struct Overhang<'a> {
    study: &'a LayerContext<'a>,
    /// How far a layer may stand out over the one below.
    allowance: f64,
    ledges: &'a [(usize, &'a Region)],
    /// Those asked for so far, since a layer that is not kept is cut again.
    layers: FxHashMap<usize, Arc<Layer>>,
}

impl Overhang<'_> {
    fn layer(&mut self, layer: usize) -> Arc<Layer> {
        let stack = self.study.stack;
        self.layers
            .entry(stack.slab_of(layer))
            .or_insert_with_key(|&slab| stack.slab_layer(slab))
            .clone()
    }

    fn judge(mut self) -> Option<Feature> {
        let stack = self.study.stack;
        let layer_of = |slab: usize| stack.slabs[slab].layers.start;
        let lowest = layer_of(self.ledges[0].0);
        // The largest half of those tried, and the rest spread over its height.
        let mut tried = self.ledges.to_vec();
        tried.sort_by_cached_key(|(_, ledge)| std::cmp::Reverse((ledge.area() as f32).to_bits()));
        tried.truncate(TRIED_LEDGES / 2);
        tried.extend(
            self.ledges
                .iter()
                .rev()
                .step_by(self.ledges.len().div_ceil(TRIED_LEDGES / 2))
                .filter(|_| self.ledges.len() > TRIED_LEDGES / 2),
        );

        let (mut longest_span, mut unheld) = (None::<f64>, None);
        'ledges: for (slab, ledge) in tried
            .into_iter()
            .filter(|_| !self.study.progress.is_cancelled())
        {
            let layer = layer_of(slab);
            let edges = longest_edges(ledge);
            for point in edges.iter().flat_map(|&edge| points_inside(ledge, edge)) {
                if self.is_far_out(point, layer, lowest) {
                    let Some(span) = self.bridge_through(point, layer, &edges) else {
                        unheld = Some(point.extend(self.study.height_of(layer)));
                        break 'ledges;
                    };
                    longest_span = Some(longest_span.unwrap_or(0.0).max(span));
                }
            }
        }
        let mark = |same: &[(usize, &Region)]| {
            let layer = layer_of(same[0].0);
            Mark {
                layers: layer..layer + 1,
                region: same.iter().map(|(_, ledge)| *ledge).collect(),
            }
        };
        let marks = || self.ledges.chunk_by(|a, b| a.0 == b.0).map(mark).collect();
        let area = readable::area(self.ledges.iter().map(|(_, ledge)| ledge.area()).sum());
        match (unheld, longest_span) {
            (Some(_), _) => Some(Feature {
                point: unheld,
                ..Feature::new(Kind::Unsupported, marks(), format!("{area} over air"))
            }),
            (None, Some(span)) => Some(Feature::new(
                Kind::Bridges,
                marks(),
                format!("a span of {}, {area}", readable::length(span)),
            )),
            (None, None) => None,
        }
    }

    /// Whether a point stands farther out than the limit allows over some layer under it, back to where the
    /// overhang began. What lies a layer or two above other material rests on it.
    fn is_far_out(&mut self, point: DVec2, layer: usize, lowest: usize) -> bool {
        let depth = layer - lowest + 1;
        let mut drops = std::iter::successors(Some(1), |drop| Some(drop * 3))
            .take_while(|&drop| drop < depth)
            .chain([depth]);
        drops.any(|drop| {
            !self
                .layer(layer - drop)
                .reaches(point, NARROW_MM + self.allowance * drop as f64)
        }) && !(2..=layer.min(RESTING_LAYERS + 1))
            .any(|drop| self.layer(layer - drop).contains(point))
    }

    /// The length of a line through the point that ends on the layer below both ways, and is roofed over:
    /// in this layer, or as an arch closes, which takes no more height than half its span.
    fn bridge_through(&mut self, point: DVec2, layer: usize, edges: &[Segment]) -> Option<f64> {
        let longest = self.study.printer.bridge_mm();
        let anchors = self.layer(layer - 1).edges_near(point, longest);
        let own = edges
            .iter()
            .map(|[from, to]| (to - from).normalize_or(DVec2::X));
        let first = own.clone().next()?;
        let evenly = (1..DIRECTIONS).map(|step| {
            first.rotate(DVec2::from_angle(
                std::f64::consts::PI * step as f64 / DIRECTIONS as f64,
            ))
        });
        let line = |direction: DVec2| {
            let [back, ahead] = reach_both_ways(anchors.iter().copied(), point, direction);
            (back + ahead <= longest).then(|| [point - direction * back, point + direction * ahead])
        };
        let mut lines: Vec<Segment> = own.chain(evenly).filter_map(line).collect();
        lines.sort_by(|a, b| {
            a[0].distance_squared(a[1])
                .total_cmp(&b[0].distance_squared(b[1]))
        });
        let roofed = lines.into_iter().find(|&[from, to]| {
            let rise = (from.distance(to) / 2.0 / self.study.stack.layer_mm).ceil() as usize;
            let rises = || {
                std::iter::successors(Some(0), |step| Some(step * 3 / 2 + 1))
                    .take_while(|&step| step < rise)
                    .chain([rise])
            };
            [0.5, 0.3, 0.7, 0.1, 0.9, 0.4, 0.6, 0.2, 0.8]
                .iter()
                .all(|&share| {
                    rises().any(|step| self.layer(layer + step).contains(from.lerp(to, share)))
                })
        });
        roofed.map(|[from, to]| from.distance(to))
    }
}

/// The longest few, and some from all round.
fn longest_edges(ledge: &Region) -> Vec<Segment> {
    let mut edges: Vec<Segment> = ledge.edges().collect();
    let spread: Vec<Segment> = edges
        .iter()
        .copied()
        .step_by(edges.len().div_ceil(TRIED_EDGES / 2).max(1))
        .collect();
    edges
        .sort_by_key(|[from, to]| std::cmp::Reverse((from.distance_squared(*to) as f32).to_bits()));
    edges.truncate(TRIED_EDGES / 2);
    let more: Vec<Segment> = spread
        .into_iter()
        .filter(|edge| !edges.contains(edge))
        .collect();
    [edges, more].concat()
}

/// Just inside an edge near its start and at its middle, and halfway across from there.
fn points_inside(ledge: &Region, [from, to]: Segment) -> [DVec2; 3] {
    let inward = (to - from).perp().normalize_or_zero();
    let across = |on_edge: DVec2| {
        reach_both_ways(ledge.edges(), on_edge + inward * 1e-3, inward)[1].min(f64::from(f32::MAX))
            / 2.0
    };
    let (near_start, middle) = (
        from.move_towards(from.midpoint(to), INSET_MM),
        from.midpoint(to),
    );
    let (at_start, at_middle) = (across(near_start), across(middle));
    let halfway = if ledge.contains(middle + inward * at_middle) {
        at_middle
    } else {
        0.0
    };
    [
        middle + inward * at_middle.min(INSET_MM),
        middle + inward * halfway,
        near_start + inward * at_start.min(INSET_MM),
    ]
}
