//! Walls and pins under one line wide, and slits that fuse.
//!
//! Opposite edges of a layer give *strips*, and strips that adjoin are one feature. Its widths tell a wall,
//! which keeps about one width, from a tip, an edge or a V, which pass through every width on their way to nothing.

use super::feature::{FEATURE_MM, FUSING_SLITS_MM, Feature, LayerContext, Mark, SLIT_MM, extent};
use super::linking::cluster;
use crate::base::readable;
use crate::check::Kind;
use crate::geometry::{
    Bounds, ConvexOutline, Region, Segment, clip, flat_bounds, overlapping_pairs,
};
use crate::model::OPPOSITE_COSINE;
use crate::slice::{Layer, TIE_MM};
use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

/// A piece with a shorter outline is a pin, and is measured as a whole.
const PIN_PERIMETER_MM: f64 = 2.5;
/// The strips of all layers together, past which each layer keeps its longest.
const MAX_STRIPS: usize = 4_000_000;
/// A feature does not run out if its narrowest tenth is at least this share as wide as its widest tenth.
/// A straight wedge has 0.11.
const MIN_TAPER: f64 = 0.35;
/// Nor if half its length is within this share of its median width. Of a wedge, a fifth is.
const PLATEAU: f64 = 0.2;
/// The last layers of a ridge are slivers. More of them than this are a fin.
const RIDGE_LAYERS: usize = 2;

#[derive(Clone, Copy)]
struct Strip {
    middle: Segment,
    widths: [f64; 2],
    is_pin: bool,
}

impl Strip {
    /// A pin counts as one feature's length.
    fn length(&self) -> f64 {
        if self.is_pin {
            1.0
        } else {
            self.middle[0].distance(self.middle[1])
        }
    }

    fn outline(&self) -> Vec<DVec2> {
        let [from, to] = self.middle;
        let [near, far] = self
            .widths
            .map(|width| (to - from).perp().normalize_or_zero() * width / 2.0);
        vec![from - near, to - far, to + far, from + near]
    }
}

pub struct Narrows {
    pub features: Vec<Feature>,
    /// The share of all outlines that belongs to material under one line wide.
    pub thin_share: f64,
}

pub fn narrows(study: &LayerContext) -> Narrows {
    let stack = study.stack;
    let most = (MAX_STRIPS / stack.slabs.len().max(1)).max(16);
    let found = stack.map_slabs(study.progress, |slab, layer, _| {
        let (walls, slits) = strips_of(layer, study.line_mm());
        let thin_outline = walls
            .iter()
            .map(|strip| 2.0 * strip.middle[0].distance(strip.middle[1]));
        let outlines = DVec2::new(
            thin_outline.sum(),
            layer.pieces.iter().map(Region::perimeter).sum(),
        );
        (
            (longest(walls, most), longest(slits, most)),
            outlines * stack.slabs[slab].layers.len() as f64,
        )
    });
    let ((walls, slits), outlines): ((Vec<_>, Vec<_>), Vec<DVec2>) = found.into_iter().unzip();
    let runs = |strips: &[Vec<Strip>]| {
        let groups = cluster(
            strips,
            study.line_mm().max(1.5 * stack.layer_mm),
            |slab, item| [strips[slab][item].middle].into_iter(),
        );
        groups
            .par_iter()
            .filter_map(|group| Run::unless_it_runs_out(study, group))
            .collect::<Vec<_>>()
    };
    let walls = runs(&walls)
        .into_iter()
        .filter_map(|run| run.into_wall(study));
    let outlines: DVec2 = outlines.iter().sum();
    Narrows {
        features: walls
            .chain(runs(&slits).into_iter().filter_map(Run::into_slit))
            .collect(),
        thin_share: outlines.x / outlines.y.max(f64::MIN_POSITIVE),
    }
}

fn longest(mut strips: Vec<Strip>, most: usize) -> Vec<Strip> {
    if strips.len() > most {
        strips.sort_by(|a, b| b.length().total_cmp(&a.length()));
        strips.truncate(most);
    }
    strips
}

/// Those of material under `line_mm` wide, and those of air under [`SLIT_MM`].
fn strips_of(layer: &Layer, line_mm: f64) -> (Vec<Strip>, Vec<Strip>) {
    let (mut walls, mut slits, mut edges) = (Vec::new(), Vec::new(), Vec::new());
    for piece in &layer.pieces {
        if piece.perimeter() > PIN_PERIMETER_MM {
            edges.extend(piece.edges());
            continue;
        }
        let across = ConvexOutline::around(piece.loops[0].clone()).narrowest_span();
        let (centre, half) = (piece.bounds().centre().xy(), across.perp() / 2.0);
        if across.length() < line_mm {
            walls.push(Strip {
                middle: [centre - half, centre + half],
                widths: [across.length(); 2],
                is_pin: true,
            });
        }
    }
    let directions: Vec<DVec2> = edges
        .iter()
        .map(|[from, to]| (to - from).normalize_or_zero())
        .collect();
    let boxes: Vec<Bounds> = edges
        .iter()
        .map(|edge| flat_bounds(edge).grown(line_mm.max(SLIT_MM) / 2.0))
        .collect();
    overlapping_pairs(&boxes, |a, b| {
        if directions[a].dot(directions[b]) < OPPOSITE_COSINE {
            let along = (directions[a] - directions[b]).normalize();
            walls.extend(strip_between(edges[a], edges[b], along, 1.0, line_mm));
            slits.extend(strip_between(edges[a], edges[b], along, -1.0, SLIT_MM));
        }
    });
    (walls, slits)
}

/// Where `second` lies on the left (`side` 1) or the right (−1) of `first`, and nearer than `limit`.
fn strip_between(
    first: Segment,
    second: Segment,
    along: DVec2,
    side: f64,
    limit: f64,
) -> Option<Strip> {
    let point_at = |[from, to]: Segment, position: f64| {
        from.lerp(to, (position - from.dot(along)) / (to - from).dot(along))
    };
    let width_at = |position: f64| {
        side * along.perp_dot(point_at(second, position) - point_at(first, position))
    };
    let (start, end) = (
        first[0].dot(along).max(second[1].dot(along)),
        first[1].dot(along).min(second[0].dot(along)),
    );
    if end <= start {
        return None;
    }
    let mut ends = vec![
        DVec3::new(start, width_at(start), 0.0),
        DVec3::new(end, width_at(end), 0.0),
    ];
    clip(&mut ends, |end| end.y);
    clip(&mut ends, |end| limit - end.y);
    let ends = [
        ends.iter().min_by(|a, b| a.x.total_cmp(&b.x))?,
        ends.iter().max_by(|a, b| a.x.total_cmp(&b.x))?,
    ];
    let middle = ends.map(|end| point_at(first, end.x).midpoint(point_at(second, end.x)));
    (ends[1].x > ends[0].x).then_some(Strip {
        middle,
        widths: ends.map(|end| end.y),
        is_pin: false,
    })
}

/// Adjoining strips.
struct Run {
    marks: Vec<Mark>,
    width_mm: f64,
    /// Of a typical layer.
    length_mm: f64,
    /// Where it stands, which for one that slants is less than the layers it spans.
    height_mm: f64,
    is_pin: bool,
}

impl Run {
    fn unless_it_runs_out(study: &LayerContext, strips: &[(usize, &Strip)]) -> Option<Self> {
        let layers_in = |slab: usize| study.stack.slabs[slab].layers.clone();
        let layers = layers_in(strips.first()?.0).start..layers_in(strips.last()?.0).end;
        if layers.len() <= RIDGE_LAYERS {
            return None;
        }
        // Each strip's widths at five points, with the length in all layers that they stand for.
        let mut samples: Vec<(f64, f64)> = Vec::new();
        let (mut total, mut in_pins) = (0.0, 0.0);
        for &(slab, strip) in strips {
            let weight = strip.length() * layers_in(slab).len() as f64;
            let [from, to] = strip.widths;
            samples.extend(
                [0.1, 0.3, 0.5, 0.7, 0.9].map(|share| (from + (to - from) * share, weight / 5.0)),
            );
            total += weight;
            in_pins += if strip.is_pin { weight } else { 0.0 };
        }
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        let width_at = |share: f64| {
            let mut left = share * total;
            let found = samples.iter().find(|(_, weight)| {
                left -= weight;
                left <= 0.0
            });
            found.map_or(0.0, |sample| sample.0)
        };
        let median = width_at(0.5);
        let on_plateau: f64 = samples
            .iter()
            .filter(|(width, _)| (width - median).abs() <= PLATEAU * median)
            .map(|sample| sample.1)
            .sum();
        if width_at(0.09) < MIN_TAPER * width_at(0.91) && on_plateau < total / 2.0 {
            return None;
        }
        let is_pin = in_pins > total / 2.0;
        let across = if is_pin {
            1.0
        } else {
            extent(strips.iter().flat_map(|(_, strip)| strip.middle))
        };
        let mark = |same: &[(usize, &Strip)]| {
            study.mark(
                same[0].0,
                Region {
                    loops: same.iter().map(|(_, strip)| strip.outline()).collect(),
                },
            )
        };
        Some(Self {
            marks: strips.chunk_by(|a, b| a.0 == b.0).map(mark).collect(),
            width_mm: median,
            length_mm: total / layers.len() as f64,
            height_mm: study
                .height_of(layers.len())
                .min(total * study.stack.layer_mm / across),
            is_pin,
        })
    }

    fn size(&self) -> String {
        let (length, height) = (
            readable::length(self.length_mm),
            readable::length(self.height_mm),
        );
        if self.is_pin {
            format!("a pin {height} tall")
        } else {
            format!("{length} long and {height} tall")
        }
    }

    fn into_wall(self, study: &LayerContext) -> Option<Feature> {
        let (is_long, is_tall) = (self.length_mm >= FEATURE_MM, self.height_mm >= FEATURE_MM);
        let kind = if self.width_mm < study.least_mm() {
            let is_a_fin =
                self.height_mm > study.height_of(RIDGE_LAYERS) + TIE_MM && is_long && !self.is_pin;
            (is_a_fin || (is_tall && is_long)).then_some(Kind::LostFeatures)?
        } else {
            (is_long && is_tall).then_some(Kind::ThinWalls)?
        };
        let detail = format!(
            "{}; {}",
            study.printer.describe_wall(self.width_mm),
            self.size()
        );
        Some(Feature {
            thickness_mm: Some(self.width_mm),
            ..Feature::new(kind, self.marks, detail)
        })
    }

    fn into_slit(self) -> Option<Feature> {
        let detail = format!(
            "a slit of {}, {}",
            readable::length(self.width_mm),
            self.size()
        );
        let is_a_slit = FUSING_SLITS_MM.contains(&self.width_mm)
            && self.length_mm >= FEATURE_MM
            && self.height_mm >= FEATURE_MM;
        is_a_slit.then(|| Feature::new(Kind::TightGaps, self.marks, detail))
    }
}
