//! A finding: all the places of one kind.

use super::verdict::MAX_OBJECTS;
use crate::base::{limits, readable};
use crate::check::policy::{Repaired, Summary};
use crate::check::{Kind, MeshDefect, MeshDefects, Place, PlacedLayers, Printer, Severity};
use crate::geometry::Bounds;
use crate::model::Model;
use crate::spatial::Bvh;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::sync::Arc;

/// All the places of one kind.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What was found.
    pub kind: Kind,
    /// The severity of its worst place.
    pub severity: Severity,
    /// The number of edges, triangles or whatever else the kind counts.
    pub count: usize,
    /// The number of places, listed or not.
    pub place_count: usize,
    /// Up to 200,000 of the places and one of each further object, the largest of each mesh first.
    pub places: Vec<Place>,
}

impl Finding {
    /// Makes a finding from the defects of each placement, or `None` if none has a defect.
    pub(crate) fn gather<'a>(
        model: &Model,
        kind: Kind,
        defects: impl Iterator<Item = (usize, &'a MeshDefects)>,
    ) -> Option<Self> {
        let mut finding = Self {
            kind,
            severity: Severity::Info,
            count: 0,
            place_count: 0,
            places: Vec::new(),
        };
        // The places of one part share its name.
        let mut names: FxHashMap<_, Arc<str>> = FxHashMap::default();
        let mut listed_objects = FxHashSet::default();
        for (index, defects) in defects.filter(|(_, defects)| defects.places > 0) {
            let cap = max_severity(model, index, kind);
            let severity_of =
                |given: Option<Severity>| given.unwrap_or(kind.about().severity).min(cap);
            finding.severity = finding.severity.max(severity_of(defects.severity));
            finding.count += defects.count;
            finding.place_count += defects.places;

            let mut room = limits::LISTED_PLACES.saturating_sub(finding.places.len());
            // An object's own verdict goes by its listed places, so each keeps one however full the list is.
            let object = model.object_of(index);
            if model.scene.objects.len() <= MAX_OBJECTS && listed_objects.insert(object) {
                room = room.max(1);
            }
            finding.places.reserve(defects.listed.len().min(room));
            for defect in defects.listed.iter().take(room) {
                let part = defect
                    .triangle
                    .map(|triangle| model.part_of(index, triangle));
                let name = names
                    .entry((index, part))
                    .or_insert_with(|| model.name_at(index, defect.triangle).into());
                let severity = severity_of(defect.severity);
                let place = Place::new(kind, severity, model, index, name.clone(), defect);
                finding.places.push(place);
            }
        }
        if finding.places.len() < finding.place_count {
            log::debug!(
                "{kind:?} has {} places, too many to list all",
                finding.place_count
            );
        }
        (finding.place_count > 0).then_some(finding)
    }

    /// Does as [`Self::gather`], for a check that makes each defect for one placement alone.
    pub(crate) fn of_single_defects(
        model: &Model,
        kind: Kind,
        defects: impl IntoIterator<Item = (usize, MeshDefect)>,
    ) -> Option<Self> {
        let defects: Vec<(usize, MeshDefects)> = defects
            .into_iter()
            .map(|(placement, defect)| (placement, std::iter::once(defect).collect()))
            .collect();
        let borrowed = defects.iter().map(|(index, defects)| (*index, defects));
        Self::gather(model, kind, borrowed)
    }

    /// Makes a finding from places of one kind, or `None` if there are none.
    pub(super) fn of_places(places: Vec<Place>) -> Option<Self> {
        Some(Self {
            kind: places.first()?.kind,
            severity: places.iter().map(|place| place.severity).max()?,
            count: places.iter().map(|place| place.defect.count).sum(),
            place_count: places.len(),
            places,
        })
    }

    /// Returns a copy in which every place has at least this severity.
    pub(super) fn at_least(&self, severity: Severity) -> Self {
        let mut raised = Self {
            severity: severity.max(self.severity),
            ..self.clone()
        };
        for place in &mut raised.places {
            place.severity = place.severity.max(severity);
        }
        raised
    }

    /// Returns a copy with the places of `other` added, except those whose box meets that of a
    /// place here. Both findings are of one kind.
    pub(super) fn joined(&self, other: &Self) -> Self {
        let boxes: Vec<Bounds> = self.places.iter().map(|place| place.bounds).collect();
        let bvh = Bvh::of_boxes(&boxes);
        let mut joined = self.clone();
        for place in &other.places {
            let is_known = bvh
                .items_where(|branch| branch.bounds().overlaps(&place.bounds))
                .any(|index| boxes[index as usize].overlaps(&place.bounds));
            if !is_known {
                joined.count += place.defect.count;
                joined.place_count += 1;
                joined.places.push(place.clone());
            }
        }
        joined.places.truncate(limits::LISTED_PLACES);
        joined
    }

    /// Gives each place the layers whose cuts pass through it.
    pub(crate) fn with_layers_at_stake(mut self, model: &Model, printer: &Printer) -> Self {
        let placements = self.placements();
        let layers = PlacedLayers::of(model, printer, |part| placements.contains(&part));
        for place in &mut self.places {
            let Bounds { min, max } = place.bounds;
            place.layers = layers.cut_between(place.placement, min.z..max.z);
        }
        self
    }

    /// Returns the placements that its listed places are in.
    pub fn placements(&self) -> BTreeSet<usize> {
        self.places.iter().map(|place| place.placement).collect()
    }

    /// Returns whether its places are worth drawing without being asked for.
    pub fn is_prominent(&self) -> bool {
        self.severity > Severity::Info
    }

    /// Returns whether a repair mends it.
    pub fn is_repairable(&self) -> bool {
        match self.kind.policy().repaired {
            Repaired::Never => false,
            Repaired::IfFailing => self.severity == Severity::Fail,
            Repaired::Always => true,
        }
    }

    /// Sums it up in a few words: `2 holes`.
    pub fn summary(&self) -> String {
        match self.kind.policy().summary {
            Summary::CountOfPlaces => readable::counted(self.place_count, self.kind.about().place),
            Summary::CountOfElements(noun) => readable::counted(self.count, noun),
            Summary::Phrase(phrase) => phrase.into(),
            Summary::OfItsPlace => self.places.iter().map(Place::describe).collect(),
            Summary::CountOfObjects { one, .. } if self.place_count == 1 => one.into(),
            Summary::CountOfObjects { several, .. } => {
                let objects = readable::counted(self.place_count, "object");
                format!("{objects} {several}")
            }
        }
    }

    /// Returns the number that [`Self::summary`] gives.
    pub fn number(&self) -> usize {
        match self.kind.policy().summary {
            Summary::CountOfElements(_) => self.count,
            _ => self.place_count,
        }
    }
}

/// Returns the worst severity that a place of `kind` can have in the placement `index`.
fn max_severity(model: &Model, index: usize, kind: Kind) -> Severity {
    if kind.policy().only_warns_if_may_be_open && model.shape(index).mesh_type.may_be_open() {
        Severity::Warn
    } else {
        Severity::Fail
    }
}
