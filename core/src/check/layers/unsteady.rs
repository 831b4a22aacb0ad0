//! Finds spires and necks that the nozzle's drag bends or breaks.
//!
//! # Method
//!
//! While a piece is printed, what carries it is a cantilever beam with the drag at its top. Its sway is the sum, over
//! the layers below, of the force times the square of the lever over the section's stiffness (Castigliano's theorem).
//! Each piece keeps that sum in a form that holds for any height of the top, and hands it on to the pieces above.
//!
//! Where several pieces join, as the legs of a frame do, those that carry the join bend as one section, down to where
//! they are one piece again. A piece that needs supports is held fast by them. So is a *foot*, which only widens from
//! where it starts: whether that holds is for `bed` to say.
//!
//! # Sources
//!
//! The forces and the strength are PrusaSlicer's. No limit of sway has been published, so those here are this project's.
//!
//! # Where it fails
//!
//! Sections are taken to be solid and to stay plane, so a frame with no diagonals is less stiff than it is found to be.
//! Under a lattice of many struts, the whole body is taken to carry the load.

use super::bed::NOZZLE_DRAG_N;
use super::bodies::{Bodies, PrintedBody};
use super::feature::{Feature, LayerContext, Mark};
use super::linking::SlabItem;
use super::moments::{Moments, eigenvalues};
use super::supports::supported_pieces;
use crate::base::readable;
use crate::check::{Kind, Severity};
use glam::DMat2;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};
use std::collections::{BTreeMap, BTreeSet};

/// The stiffness of printed PLA. Other filaments are softer, so what sways in this sways in them all.
const YOUNGS_MODULUS_MPA: f64 = 3000.0;
/// The stress at which layers part.
const STRENGTH_MPA: f64 = 33.0;
/// The force of the nozzle where it hits an overhanging edge that has curled up.
const CURLED_DRAG_N: f64 = 0.75;
/// A piece is a head, whose edge overhangs and curls, if it has this many times the area of the neck that carries it.
const HEAD_AREA_RATIO: f64 = 4.0;
/// A neck breaks only under a lever of at least this length, in mm.
const MIN_LEVER_MM: f64 = 3.0;
/// A top that sways by this much, in mm, is off by a whole line.
const NOTICEABLE_SWAY_MM: f64 = 0.4;
/// A top that sways by this much, in mm, misses the layer below.
const RUINOUS_SWAY_MM: f64 = 2.0;
/// Supports under less than this area are too slender to steady anything.
const MIN_BRACING_MM2: f64 = 4.0;
/// A foot widens by at least this ratio of areas in each layer. A stem with a draft widens by less.
const MIN_FOOT_RATIO: f64 = 1.02;
/// More pieces than this in one layer are a lattice.
const MAX_STRUTS: usize = 12;
/// A thread takes at least this many pieces of one slab.
const MIN_PIECES_PER_TASK: usize = 256;

/// The pieces that carry another, which are mostly one.
type Pieces = SmallVec<[SlabItem; 2]>;

/// What carries one piece, from the bed up to some height.
#[derive(Clone, Copy)]
struct Beam {
    /// The integrals of the inverse second moment over the height z, weighted with 1, z and z².
    compliance: [DMat2; 3],
    /// The section that breaks first under the nozzle's plain drag, and the one that does under a curled edge.
    weakest: [Option<Neck>; 2],
    is_foot: bool,
}

#[derive(Clone, Copy)]
struct Neck {
    piece: SlabItem,
    area_mm2: f64,
    /// The height of the top at which it breaks.
    breaks_at_mm: f64,
}

impl Beam {
    const RIGID: Self = Self {
        compliance: [DMat2::ZERO; 3],
        weakest: [None; 2],
        is_foot: false,
    };

    /// Adds a section in the slab of `piece`, which stands for it if it is the weakest.
    fn add(&mut self, context: &LayerContext, piece: SlabItem, section: &Moments) {
        // Nothing is printed thinner than one line.
        let line_squared = context.line_mm().powi(2);
        let area_mm2 = section.area.max(line_squared);
        let [drawn_mm4, _] = eigenvalues(section.about_centroid());
        let least_mm4 = drawn_mm4.max(area_mm2 * line_squared / 12.0);
        let second_moment = section.about_centroid() + DMat2::IDENTITY * (least_mm4 - drawn_mm4);
        let layers = &context.stack.slabs[piece.slab].layers;
        let (bottom, top) = (context.z_of(layers.start), context.z_of(layers.end));
        let inverse = second_moment.inverse();
        for (power, sum) in (1..).zip(&mut self.compliance) {
            *sum += inverse * ((top.powi(power) - bottom.powi(power)) / f64::from(power));
        }

        // The farthest fibre of a rectangle is √3 radii of gyration out, and that of a circle 2.
        let section_modulus = least_mm4 / (2.0 * (least_mm4 / area_mm2).sqrt());
        for (weakest, force_n) in self.weakest.iter_mut().zip([NOZZLE_DRAG_N, CURLED_DRAG_N]) {
            let lever_mm = (STRENGTH_MPA * section_modulus / force_n).max(MIN_LEVER_MM);
            keep_weaker(
                weakest,
                Neck {
                    piece,
                    area_mm2,
                    breaks_at_mm: bottom + lever_mm,
                },
            );
        }
    }

    fn is_held_fast(&self) -> bool {
        self.weakest[0].is_none()
    }

    /// Returns this beam standing on another.
    fn on(mut self, base: &Self) -> Self {
        for (sum, more) in self.compliance.iter_mut().zip(base.compliance) {
            *sum += more;
        }
        for (weakest, neck) in self.weakest.iter_mut().zip(base.weakest) {
            if let Some(neck) = neck {
                keep_weaker(weakest, neck);
            }
        }
        self
    }

    /// Returns how far the drag moves a top at this height, in its worst direction.
    fn sway_mm(&self, top_mm: f64) -> f64 {
        let [plain, by_z, by_z_squared] = self.compliance;
        let [_, worst] =
            eigenvalues(plain * (top_mm * top_mm) - by_z * (2.0 * top_mm) + by_z_squared);
        NOZZLE_DRAG_N * worst / YOUNGS_MODULUS_MPA
    }
}

fn keep_weaker(weakest: &mut Option<Neck>, neck: Neck) {
    if weakest.is_none_or(|known| neck.breaks_at_mm < known.breaks_at_mm) {
        *weakest = Some(neck);
    }
}

/// The worst that happens to the pieces that one weak place carries.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Trouble {
    snaps: bool,
    sway_mm: f64,
    /// The piece that is being printed.
    top: SlabItem,
}

/// Returns a feature for each spire or neck that sways or breaks. `overhangs` tell where supports will stand.
pub fn unsteady(context: &LayerContext, bodies: &Bodies, overhangs: &[Feature]) -> Vec<Feature> {
    let bracing = overhangs
        .iter()
        .filter(|area| area.area_mm2() >= MIN_BRACING_MM2);
    let braced: BTreeSet<SlabItem> = supported_pieces(context, bracing).collect();
    bodies
        .list
        .par_iter()
        .filter(|body| body.is_more_than_a_speck())
        .flat_map_iter(|body| Frame::new(context, bodies, body, &braced).features())
        .collect()
}

/// One body, as the beams that carry each of its pieces.
struct Frame<'a> {
    context: &'a LayerContext<'a>,
    bodies: &'a Bodies,
    body: &'a PrintedBody,
    /// For each slab of the body so far, a beam for each of its pieces there.
    beams: Vec<Vec<Beam>>,
    /// For each of those slabs, how many pieces of the body lie below it.
    pieces_below: Vec<usize>,
    /// A beam for each slab of the body, in which all its pieces of a layer are one section.
    whole_body: Vec<Beam>,
}

impl<'a> Frame<'a> {
    fn new(
        context: &'a LayerContext,
        bodies: &'a Bodies,
        body: &'a PrintedBody,
        braced: &BTreeSet<SlabItem>,
    ) -> Self {
        let mut frame = Self {
            context,
            bodies,
            body,
            beams: Vec::new(),
            pieces_below: Vec::new(),
            whole_body: Vec::new(),
        };
        let mut whole = Beam::RIGID;
        for same_slab in body.pieces.chunk_by(|a, b| a.slab == b.slab) {
            let pieces = same_slab.par_iter().with_min_len(MIN_PIECES_PER_TASK);
            let beams: Vec<Beam> = pieces.map(|&piece| frame.new_beam(piece, braced)).collect();
            if beams.iter().any(Beam::is_held_fast) {
                whole = Beam::RIGID;
            } else {
                whole.add(context, same_slab[0], &frame.section_of(same_slab));
            }
            frame.beams.push(beams);
            frame.pieces_below.push(bodies.index_in_body(same_slab[0]));
            frame.whole_body.push(whole);
        }
        frame
    }

    fn new_beam(&self, piece: SlabItem, braced: &BTreeSet<SlabItem>) -> Beam {
        if self.is_foot(piece) {
            Beam {
                is_foot: true,
                ..Beam::RIGID
            }
        } else if braced.contains(&piece) {
            Beam::RIGID
        } else {
            self.beam_under(piece)
        }
    }

    /// Returns a piece's slab, counted from the body's first.
    fn level_of(&self, piece: SlabItem) -> usize {
        piece.slab - self.body.pieces[0].slab
    }

    fn section_of(&self, pieces: &[SlabItem]) -> Moments {
        let mut section = Moments::ZERO;
        for &piece in pieces {
            section.add(&self.bodies.summary(piece).moments);
        }
        section
    }

    fn beam_of(&self, piece: SlabItem) -> &Beam {
        let level = self.level_of(piece);
        &self.beams[level][self.bodies.index_in_body(piece) - self.pieces_below[level]]
    }

    fn is_foot(&self, piece: SlabItem) -> bool {
        let under: Pieces = self.bodies.pieces_under(piece).collect();
        self.context.stack.slabs[piece.slab].layers.len() == 1
            && under.iter().all(|&lower| self.beam_of(lower).is_foot)
            && self.section_of(&[piece]).area >= MIN_FOOT_RATIO * self.section_of(&under).area
    }

    /// Returns the beam that ends in a piece. Those of all lower pieces must be known.
    fn beam_under(&self, piece: SlabItem) -> Beam {
        let mut beam = Beam::RIGID;
        let mut carriers: Pieces = smallvec![piece];
        loop {
            beam.add(self.context, carriers[0], &self.section_of(&carriers));
            carriers = carriers
                .iter()
                .flat_map(|&upper| self.bodies.pieces_under(upper))
                .collect();
            carriers.sort_unstable();
            carriers.dedup();
            match carriers[..] {
                [] => return beam,
                [only] => return beam.on(self.beam_of(only)),
                _ if carriers
                    .iter()
                    .any(|&carrier| self.beam_of(carrier).is_held_fast()) =>
                {
                    return beam;
                }
                [first, ..] if carriers.len() > MAX_STRUTS => {
                    return beam.on(&self.whole_body[self.level_of(first)]);
                }
                _ => {}
            }
        }
    }

    fn features(&self) -> Vec<Feature> {
        let mut troubles: BTreeMap<SlabItem, Trouble> = BTreeMap::new();
        for (&piece, beam) in self.body.pieces.iter().zip(self.beams.iter().flatten()) {
            if let Some((neck, trouble)) = self.trouble_at(piece, beam) {
                let worst = troubles.entry(neck).or_insert(trouble);
                if trouble > *worst {
                    *worst = trouble;
                }
            }
        }
        // A spire that tapers has a new weakest section in every layer, and only its last is told.
        let necks: Vec<SlabItem> = troubles.keys().copied().collect();
        for neck in necks {
            for under in self.bodies.pieces_under(neck) {
                troubles.remove(&under);
            }
        }
        let marked = troubles
            .iter()
            .flat_map(|(&neck, trouble)| [neck, trouble.top]);
        let marks = self.marks_of(marked.collect());
        let feature_of = |(neck, trouble): (SlabItem, Trouble)| {
            self.feature_of(
                trouble,
                [neck, trouble.top].map(|piece| marks[&piece].clone()),
            )
        };
        troubles.into_iter().map(feature_of).collect()
    }

    /// Marks some pieces, slab by slab, since a layer may have to be unpacked.
    fn marks_of(&self, mut pieces: Vec<SlabItem>) -> BTreeMap<SlabItem, Mark> {
        pieces.sort_unstable();
        let context = self.context;
        let slabs = pieces.par_chunk_by(|a, b| a.slab == b.slab);
        let marks = slabs.flat_map_iter(|same_slab| {
            let layer = context.stack.slab_layer(same_slab[0].slab);
            same_slab.iter().map(move |&piece| {
                let region = layer.pieces[piece.index].clone();
                (piece, context.mark(piece.slab, region))
            })
        });
        marks.collect()
    }

    /// Returns what happens while a piece is printed, and the weakest section under it, unless it is steady.
    fn trouble_at(&self, piece: SlabItem, beam: &Beam) -> Option<(SlabItem, Trouble)> {
        let summary = self.bodies.summary(piece);
        let top_mm = self
            .context
            .z_of(self.context.stack.slabs[piece.slab].layers.end);
        let [plain, curled] = beam.weakest;
        let is_head = |neck: &Neck| summary.moments.area > HEAD_AREA_RATIO * neck.area_mm2;
        let broken = curled
            .filter(is_head)
            .into_iter()
            .chain(plain)
            .find(|neck| top_mm > neck.breaks_at_mm);
        let trouble = Trouble {
            snaps: broken.is_some(),
            sway_mm: beam.sway_mm(top_mm),
            top: piece,
        };
        let is_troubled =
            summary.is_extruded && (trouble.snaps || trouble.sway_mm >= NOTICEABLE_SWAY_MM);
        Some((broken.or(plain)?.piece, trouble)).filter(|_| is_troubled)
    }

    /// Describes a trouble, given the marks of its weakest section and of the piece that is being printed then.
    fn feature_of(&self, trouble: Trouble, marks: [Mark; 2]) -> Feature {
        let context = self.context;
        let top_mm = context.z_of(marks[1].layers.end);
        let detail = if trouble.snaps {
            format!(
                "a neck of {} carries {} of height, and can snap",
                readable::area(marks[0].region.area()),
                readable::length(top_mm - context.z_of(marks[0].layers.start))
            )
        } else {
            let sway = readable::significant(trouble.sway_mm, 2);
            format!(
                "its top, {} up, sways by {sway} mm",
                readable::length(top_mm)
            )
        };
        let is_ruinous = trouble.snaps || trouble.sway_mm > RUINOUS_SWAY_MM;
        Feature {
            severity: Some(if is_ruinous {
                Severity::Warn
            } else {
                Severity::Info
            }),
            ..Feature::new(Kind::Unsteady, marks.into(), detail)
        }
    }
}
