//! Explains a loose region that is far from its anchors, or finds that it is in the air.

use super::Judged;
use super::ledge::{Ledge, NARROW_MM, SLACK_MM, allowance_mm, has_room_for_a_line};
use super::spans::{Span, Spanned, span};
use super::tips::Tips;
use crate::check::layers::feature::{LayerContext, RESTING_LAYERS, extent};
use crate::check::layers::linking::{SlabItem, overlaps};
use crate::geometry::{
    Bounds, Region, Segment, distances_both_ways, flat_bounds, nearest_on_segment,
};
use crate::slice::Layer;
use glam::DVec2;
use std::f64::consts::PI;
use std::sync::Arc;

/// A vault is sought in this many directions before its roof is built, which is the slow step.
const VAULT_DIRECTIONS: u32 = 24;
/// A vault's lines meet its walls within 30° of square. Short chords along a wide dome's wall are no vault.
const SQUARE_ON_SINE: f64 = 0.5;
/// Facets can make the last step of a round roof this many times as long as a true circle's.
const FACETED_STEP_RATIO: f64 = 1.2;
/// Material bears on a ledge from within this many allowances. It may be grown twice, each time by up to two.
const BEARING_ALLOWANCES: f64 = 5.0;

/// What becomes of a region over air.
#[derive(Clone, Copy)]
pub enum Fate {
    Bridged(Span),
    InAir(Cause),
}

/// Why a region is in the air.
#[derive(Clone, Copy)]
pub enum Cause {
    /// Nothing holds it at all.
    Island,
    /// It reaches too far from what holds it.
    Overhang,
    /// It would be a bridge, but for a hole in it.
    Hole,
    /// It would be a bridge, but for a bend in its edge.
    Bend,
}

/// What was decided about one loose region.
pub enum Ruling {
    /// Nothing of it is far out, so it prints, and stays loose.
    Narrow,
    /// What was far out rests on something. These narrow regions of it do not, and stay loose.
    Rests(Vec<Ledge>),
    /// These regions of this layer are bridged or in the air.
    Judged(Vec<Judged>),
    /// As `Judged`, and the ledges below that led up to them have this fate too.
    Slope(Vec<Judged>, Fate),
}

/// Rules on the loose regions of one layer, which is the first of its slab.
pub struct Judge<'a> {
    pub context: &'a LayerContext<'a>,
    /// The ledges of all the slabs.
    pub ledges: &'a [Vec<Ledge>],
    tips: &'a Tips,
    pub slab: usize,
    pub layer: usize,
    pub here: Arc<Layer>,
    pub below: Arc<Layer>,
    /// How far this layer may stand out over the one below.
    pub allowance_mm: f64,
}

impl<'a> Judge<'a> {
    pub fn new(
        context: &'a LayerContext,
        ledges: &'a [Vec<Ledge>],
        tips: &'a Tips,
        slab: usize,
    ) -> Self {
        let stack = context.stack;
        let layer = stack.slabs[slab].layers.start;
        Self {
            context,
            ledges,
            tips,
            slab,
            layer,
            here: stack.slab_layer(slab),
            below: stack.slab_layer(slab - 1),
            allowance_mm: allowance_mm(
                context,
                stack.heights.cut(layer) - stack.heights.cut(layer - 1),
            ),
        }
    }

    /// Rules on a loose region, of which `fresh` are the ledges in this layer.
    pub fn rule_on(&self, loose: &Ledge, fresh: &[SlabItem]) -> Ruling {
        if fresh.is_empty() || loose.is_bump_beside(&self.below) {
            return Ruling::Narrow;
        }
        let mut far_out = loose.far_out();
        if far_out.is_empty() {
            return Ruling::Narrow;
        }
        let mut ledges: Vec<Ledge> = fresh
            .iter()
            .map(|item| self.ledges[item.slab][item.index].clone())
            .collect();
        let mut is_island = loose.is_island();
        let mut rest = self.rest_under(loose);
        // A tip that touched an island would be its anchor, so none that is near can hold it.
        if !is_island {
            rest.loops.extend(
                self.tips
                    .held_within(loose.bounds, self.context.z_of(self.layer))
                    .loops,
            );
        }
        let is_resting = !rest.is_empty() && !loose.region.intersection(&rest).is_empty();
        let mut hanging = Vec::new();
        if is_resting {
            hanging = Ledge::all_outside(&loose.region, &rest, &self.here);
            far_out = hanging.iter().flat_map(Ledge::far_out).collect();
            ledges = Ledge::all_outside(&region_of(&ledges), &rest, &self.here);
            is_island = false;
        }
        if is_island {
            let fate = Fate::InAir(Cause::Island);
            return Ruling::Slope(all_with(ledges, fate), fate);
        }

        far_out.retain(has_room_for_a_line);
        let mut holes: Vec<Vec<DVec2>> = ledges.iter().flat_map(Ledge::holes_in_air).collect();
        holes.retain(|hole| !self.is_eye_of_a_dome(hole));
        if far_out.is_empty() && holes.is_empty() {
            return if is_resting {
                Ruling::Rests(hanging)
            } else {
                Ruling::Narrow
            };
        }
        self.rule_on_far_out(ledges, far_out, &holes)
    }

    fn rule_on_far_out(
        &self,
        ledges: Vec<Ledge>,
        far_out: Vec<Region>,
        holes: &[Vec<DVec2>],
    ) -> Ruling {
        if self.are_mostly_out_of_reach(&ledges) {
            let fate = Fate::InAir(Cause::Overhang);
            return Ruling::Slope(all_with(ledges, fate), fate);
        }
        let mut spanned = if ledges.iter().all(Ledge::is_curved_strip) {
            Spanned::nothing_of(far_out)
        } else {
            span(&ledges, far_out, self.max_line_mm())
        };
        let mut is_vault = false;
        if !spanned.left.is_empty() {
            let Some(vault) = self.vault_over(&ledges, &spanned.left) else {
                return self.rule_on_unspanned(ledges, spanned);
            };
            spanned.span = Some(vault);
            is_vault = true;
        }
        let span = spanned.span.map(|span| self.wall_to_wall(span));
        if !holes.is_empty() {
            return self.with_faulty_outline(ledges, holes, Cause::Hole, span);
        }
        let mut bends: Vec<Vec<DVec2>> = ledges
            .iter()
            .flat_map(|ledge| ledge.bends_in_air(&self.here))
            .collect();
        bends.retain(|bend| bend.first() != bend.last() || !self.is_eye_of_a_dome(bend));
        match span {
            Some(span) if bends.is_empty() && is_vault => {
                Ruling::Slope(all_with(ledges, Fate::Bridged(span)), Fate::Bridged(span))
            }
            Some(span) if bends.is_empty() => Ruling::Judged(all_with(ledges, Fate::Bridged(span))),
            _ => self.with_faulty_outline(ledges, &bends, Cause::Bend, span),
        }
    }

    /// Returns whether the ledges are so large that no lines from their anchors could cover half of them.
    fn are_mostly_out_of_reach(&self, ledges: &[Ledge]) -> bool {
        let reach_mm = self.max_line_mm() / 2.0 + NARROW_MM;
        let mut in_reach_mm2 = 0.0;
        for stretch in ledges.iter().flat_map(|ledge| ledge.stretches(true)) {
            let length_mm: f64 = stretch
                .windows(2)
                .map(|ends| ends[0].distance(ends[1]))
                .sum();
            // This is at most the area within reach of a line, on both its sides.
            in_reach_mm2 += 2.0 * reach_mm * length_mm + PI * reach_mm * reach_mm;
        }
        region_of(ledges).area() > 2.0 * in_reach_mm2
    }

    /// Rules on ledges of which lines left something uncovered. Where the lines cover most of them, as in a roof that
    /// lacks a few posts, only the uncovered part is in the air.
    fn rule_on_unspanned(&self, ledges: Vec<Ledge>, spanned: Spanned) -> Ruling {
        let fate = Fate::InAir(Cause::Overhang);
        let whole = region_of(&ledges);
        let left = Region::from_iter(&spanned.left);
        if let Some(span) = spanned.span
            && left.area() < whole.area() / 2.0
        {
            let in_air = left.grown(NARROW_MM).intersection(&whole);
            let bridged = whole.minus(&in_air);
            if bridged.intersection(&spanned.covered).area() > whole.area() / 2.0 {
                return split(&in_air, fate, &bridged, Some(self.wall_to_wall(span)));
            }
        }
        Ruling::Slope(all_with(ledges, fate), fate)
    }

    /// Rules on a bridge of which some stretches of the outline are in the air. They take with them all that a line
    /// from there would reach, since a slicer anchors its lines on the outline.
    fn with_faulty_outline(
        &self,
        ledges: Vec<Ledge>,
        faults: &[Vec<DVec2>],
        cause: Cause,
        span: Option<Span>,
    ) -> Ruling {
        let closed: Vec<Vec<DVec2>> = match cause {
            Cause::Hole => faults
                .iter()
                .map(|hole| [hole, &hole[..1]].concat())
                .collect(),
            _ => faults.to_vec(),
        };
        let around = Region::around_lines(&closed, self.max_line_mm() / 2.0 + NARROW_MM);
        let whole = region_of(&ledges);
        split(
            &whole.intersection(&around),
            Fate::InAir(cause),
            &whole.minus(&around),
            span,
        )
    }

    /// Returns the length of the longest line between anchors, which lie one allowance off the walls below.
    fn max_line_mm(&self) -> f64 {
        (self.context.printer.bridge_mm() - 2.0 * (self.allowance_mm - 2.0 * SLACK_MM)).max(0.0)
    }

    /// Returns the widest gap that a vault may close. Its walls are loose for a narrow ledge's width on each side, and
    /// that counts towards its span.
    fn max_vault_mm(&self) -> f64 {
        (self.context.printer.bridge_mm() - 2.0 * NARROW_MM).max(0.0)
    }

    /// Returns how far the roof of the widest round hole steps out in one layer. A longer step is a shelf.
    fn max_vault_step_mm(&self) -> f64 {
        let thickness_mm = self.context.stack.heights.thickness(self.layer);
        let last_step_mm = (self.context.printer.bridge_mm() * thickness_mm).sqrt();
        (FACETED_STEP_RATIO * last_step_mm).max(NARROW_MM)
    }

    /// Returns whether a hole is so small that the next layer closes it in one step, and does.
    fn is_eye_of_a_dome(&self, hole: &[DVec2]) -> bool {
        let centre = flat_bounds(hole).centre().truncate();
        extent(hole.iter().copied()) <= 2.0 * self.max_vault_step_mm()
            && self
                .context
                .stack
                .layer(self.layer + 1)
                .piece_at(centre)
                .is_some()
    }

    fn wall_to_wall(&self, span: Span) -> Span {
        Span {
            length_mm: span.length_mm + 2.0 * self.allowance_mm,
            ..span
        }
    }

    /// Returns the material of a layer within a window, as far as it can bear on the ledges of `focus`.
    pub fn material_around(&self, layer: &Layer, focus: &[Region], window: Bounds) -> Region {
        layer.around(focus, BEARING_ALLOWANCES * self.allowance_mm, window)
    }

    /// Returns what rests around a ledge, on material that only a layer or two of air part it from.
    fn rest_under(&self, ledge: &Ledge) -> Region {
        let stack = self.context.stack;
        let window = ledge.bounds.grown(2.0 * self.allowance_mm);
        let focus = std::slice::from_ref(&ledge.region);
        let mut slabs: Vec<usize> = (2..=self.layer.min(RESTING_LAYERS + 1))
            .map(|drop| stack.slab_of(self.layer - drop))
            .filter(|&slab| slab + 1 < self.slab)
            .collect();
        slabs.dedup();
        let mut beneath = Region::default();
        for slab in slabs {
            let material = self.material_around(&stack.slab_layer(slab), focus, window);
            beneath.loops.extend(material.loops);
        }
        // What the layer below covers too is only the same wall further down.
        let below = self.material_around(&self.below, focus, window);
        let uncovered = beneath.minus(&below.grown(self.allowance_mm));
        uncovered.grown(self.allowance_mm)
    }

    /// Returns the span of the vault that closes over all the pieces of `target`, if one does.
    fn vault_over(&self, ledges: &[Ledge], target: &[Region]) -> Option<Span> {
        let top = self.top_of_slope(ledges);
        let mut gaps = Bounds::EMPTY;
        for piece in target {
            gaps = gaps.union(self.roofed_gap_around(piece, top)?);
        }
        if !self.are_steps_of_a_vault(ledges, target) {
            return None;
        }
        // Building the roof is the slow step, and most vaults lie within the gaps that were found.
        let likely = gaps.grown(NARROW_MM);
        let bounds: Bounds = target.iter().map(Region::bounds).collect();
        let widest = bounds.grown(self.context.printer.bridge_mm());
        let area_of = |window: Bounds| window.size().x * window.size().y;
        (area_of(likely) < area_of(widest) / 2.0)
            .then(|| self.vault_within(target, top, likely))
            .flatten()
            .or_else(|| self.vault_within(target, top, widest))
    }

    /// Does the same with only the roof that is within a flat box, up to the slab `top`.
    fn vault_within(&self, target: &[Region], top: usize, window: Bounds) -> Option<Span> {
        let layers: Vec<Region> = (self.slab..=top)
            .map(|slab| self.context.stack.slab_layer(slab).within(window))
            .collect();
        let roof = Region::union_of(&layers);
        let walls = self.below.within(window).grown(self.allowance_mm);
        let is_at_a_wall = |middle: DVec2| {
            // An edge that the window has made is no wall, though its middle may lie beside one.
            window.contains(&flat_bounds(&[middle]).grown(SLACK_MM))
                && self
                    .below
                    .has_outline_within(middle, self.allowance_mm + 2.0 * SLACK_MM)
        };
        let roofed: Vec<Ledge> = roof
            .pieces_outside(&walls)
            .into_iter()
            .map(|piece| Ledge::new(piece, is_at_a_wall))
            .collect();
        // The target may reach back over the layer below, which holds it as a wall does.
        let mut over_air = Region::from_iter(target).pieces_outside(&walls);
        over_air.retain(|piece| piece.hydraulic_diameter() > SLACK_MM);
        let spanned = span(&roofed, over_air, self.max_vault_mm());
        spanned.span.filter(|_| spanned.left.is_empty())
    }

    /// Finds a gap that a point well inside a piece lies in, whose walls face each other, are near enough for a vault,
    /// and have a roof between them by the slab `top`. Returns the box that the piece sweeps from wall to wall.
    fn roofed_gap_around(&self, piece: &Region, top: usize) -> Option<Bounds> {
        let bounds = piece.bounds();
        let mut triangles = piece.triangles();
        let double_area = |[a, b, c]: &[DVec2; 3]| (b - a).perp_dot(c - a).abs();
        triangles.sort_by(|a, b| double_area(b).total_cmp(&double_area(a)));
        let mut centroids = triangles.iter().map(|[a, b, c]| (a + b + c) / 3.0);
        let Some(point) = centroids.find(|&point| self.below.piece_at(point).is_none()) else {
            return Some(bounds);
        };
        let max_span_mm = self.max_vault_mm();
        let walls = self.below.edges_near(point, max_span_mm);
        let to_walls = walls
            .iter()
            .map(|&wall| nearest_on_segment(wall, point) - point);
        let to_nearest =
            to_walls.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
        (0..VAULT_DIRECTIONS).find_map(|step| {
            let turn = DVec2::from_angle(PI * f64::from(step) / f64::from(VAULT_DIRECTIONS));
            let direction = turn.rotate(to_nearest.normalize_or(DVec2::X));
            let is_square_on = |&[from, to]: &Segment| {
                (to - from).dot(direction).powi(2)
                    <= SQUARE_ON_SINE.powi(2) * from.distance_squared(to)
            };
            let to_any = distances_both_ways(walls.iter().copied(), point, direction);
            if to_any[0] + to_any[1] > max_span_mm {
                return None;
            }
            let to_facing =
                distances_both_ways(walls.iter().copied().filter(is_square_on), point, direction);
            let [back, ahead] = to_any;
            let gap = [point - direction * back, point + direction * ahead];
            let is_vaulted =
                to_facing == to_any && self.is_narrow_vault(gap) && self.is_roofed(gap, top);
            let reach = flat_bounds(&gap.map(|end| end - point));
            is_vaulted.then_some(Bounds {
                min: bounds.min + reach.min,
                max: bounds.max + reach.max,
            })
        })
    }

    /// Returns false if a gap is plainly still open to the sky at the slab `top`.
    fn is_roofed(&self, [from, to]: Segment, top: usize) -> bool {
        let steps = (from.distance(to) / NARROW_MM).ceil();
        (0..steps as u32).all(|step| {
            let point = from.lerp(to, (f64::from(step) + 0.5) / steps);
            // A line that runs a narrow ledge's width away would hold this point too.
            (self.slab..=top).rev().any(|slab| {
                let layer = self.context.stack.slab_layer(slab);
                layer.has_material_within(point, NARROW_MM)
            })
        })
    }

    /// Returns whether a gap between two walls of the layer below is narrow enough for a vault. One that closes from
    /// only one side is half of a vault that is twice as wide.
    fn is_narrow_vault(&self, [from, to]: Segment) -> bool {
        let leans_in = |wall: DVec2, other: DVec2| {
            self.here
                .piece_at(wall.move_towards(other, self.allowance_mm))
                .is_some()
        };
        let span_mm = from.distance(to);
        2.0 * span_mm <= self.max_vault_mm()
            || (span_mm <= self.max_vault_mm() && leans_in(from, to) && leans_in(to, from))
    }

    /// Returns whether no ledge steps out towards the target as a shelf does, whatever lies above it.
    fn are_steps_of_a_vault(&self, ledges: &[Ledge], target: &[Region]) -> bool {
        let max_step_mm = self.max_vault_step_mm();
        let mut beyond = Vec::new();
        for ledge in ledges {
            beyond.extend(
                ledge
                    .region
                    .pieces_outside(&ledge.near_anchors(max_step_mm)),
            );
        }
        beyond.retain(has_room_for_a_line);
        overlaps(&beyond, target).is_empty()
    }

    /// Returns the last slab of the unbroken run of ledges that goes on from these. A vault rises by no more than half
    /// its span.
    fn top_of_slope(&self, ledges: &[Ledge]) -> usize {
        let slabs = &self.context.stack.slabs;
        let max_z = self.context.z_of(self.layer) + self.context.printer.bridge_mm() / 2.0;
        let mut front: Bounds = ledges.iter().map(|ledge| ledge.bounds).collect();
        let mut top = self.slab;
        while top + 1 < slabs.len()
            && slabs[top].layers.len() == 1
            && self.context.z_of(slabs[top].layers.end) < max_z
        {
            let around = front.grown(2.0 * self.allowance_mm);
            let boxes = self.ledges[top + 1].iter().map(|ledge| ledge.bounds);
            front = boxes.filter(|bounds| bounds.overlaps(&around)).collect();
            if front.is_empty() {
                break;
            }
            top += 1;
        }
        // The last gap of a vault may be too narrow to make a ledge.
        let is_followed = top + 1 < slabs.len() && slabs[top].layers.len() == 1;
        top + usize::from(is_followed)
    }
}

fn region_of(ledges: &[Ledge]) -> Region {
    ledges.iter().map(|ledge| &ledge.region).collect()
}

fn all_with(ledges: Vec<Ledge>, fate: Fate) -> Vec<Judged> {
    let regions = ledges.into_iter().map(|ledge| ledge.region);
    regions.map(|region| Judged { region, fate }).collect()
}

/// Rules that one region has a fate, and that another is a bridge if there is a span.
fn split(in_air: &Region, fate: Fate, bridged: &Region, span: Option<Span>) -> Ruling {
    let mut judged: Vec<Judged> = in_air
        .pieces()
        .into_iter()
        .map(|region| Judged { region, fate })
        .collect();
    if let Some(fate) = span.map(Fate::Bridged) {
        let wide = bridged
            .pieces()
            .into_iter()
            .filter(|piece| piece.hydraulic_diameter() > NARROW_MM);
        judged.extend(wide.map(|region| Judged { region, fate }));
    }
    Ruling::Judged(judged)
}
