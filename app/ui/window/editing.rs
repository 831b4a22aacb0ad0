//! The edits that need more than the recipe to be worked out: the model that is shown, or its findings.

use super::session::Session;
use crate::support::command_line;
use glam::{DQuat, DVec3};
use meshloupe_core::check::{Kind, factor_to_fit};
use meshloupe_core::edit::{Crumbs, Drill, Edit, Recipe, Scale, pattern_for};
use std::ops::Range;

/// A turn whose Z axis ends nearer than this to upright has only rounding in it.
const UPRIGHT_DISTANCE: f64 = 1e-9;

impl Session {
    fn revise(&mut self, next: impl FnOnce(&Recipe) -> Recipe) {
        self.document
            .revise(|revisions| revisions.push(next(revisions.current())));
    }

    /// Turns some objects from how `from` stands them. One that tips over loses its base cut, which would otherwise
    /// take off whichever side is now down.
    pub(super) fn turn(&mut self, from: &Recipe, turns: Vec<(usize, DQuat)>) {
        let Some(snapshot) = &self.snapshot else {
            return;
        };
        let tipped = turns
            .iter()
            .filter(|(_, turn)| (*turn * DVec3::Z).distance(DVec3::Z) > UPRIGHT_DISTANCE);
        let tipped: Vec<usize> = tipped.map(|&(object, _)| object).collect();
        let is_spoiled = |edit: &Edit| match edit {
            Edit::CutBase(cut) => tipped
                .iter()
                .any(|&object| cut.object.is_none_or(|only| only == object)),
            _ => false,
        };
        let turned = from.turned_further(&snapshot.source, turns);
        self.revise(|recipe| {
            recipe
                .with_turns(turned.turns())
                .keeping(|edit| !is_spoiled(edit))
        });
    }

    pub(super) fn lay_on(&mut self, object: usize, normal: DVec3) {
        if let Some(shown) = self
            .snapshot
            .as_ref()
            .map(|snapshot| snapshot.recipe.clone())
        {
            self.turn(
                &shown,
                vec![(object, DQuat::from_rotation_arc(normal, DVec3::NEG_Z))],
            );
            self.viewport.finish_laying_flat();
        }
    }

    pub(super) fn stand_as_in_file(&mut self) {
        if self.document.revisions().current().is_turned() {
            self.revise(|recipe| {
                recipe
                    .with_turns([])
                    .keeping(|edit| !matches!(edit, Edit::CutBase(_)))
            });
        }
    }

    pub(super) fn fit_printer(&mut self) -> Result<(), &'static str> {
        let Some(snapshot) = &self.snapshot else {
            return Ok(());
        };
        let further = factor_to_fit(&snapshot.model, &snapshot.printer)
            .ok_or("Choose a printer with a build volume first.")?;
        let scale = Scale::By(snapshot.model.scale_factor() * further);
        self.revise(|recipe| recipe.with(Edit::Scale(scale)));
        Ok(())
    }

    pub(super) fn leave_out(&mut self, labels: &[String]) {
        self.sidebar.parts.select(None);
        self.revise(|recipe| {
            let mut patterns = recipe.patterns_left_out().to_vec();
            for pattern in labels.iter().map(|label| pattern_for(label)) {
                if !patterns.contains(&pattern) {
                    patterns.push(pattern);
                }
            }
            recipe.with(Edit::Without(patterns))
        });
    }

    pub(super) fn put_back(&mut self, label: &str) {
        let Some(snapshot) = &self.snapshot else {
            return;
        };
        let own_pattern = pattern_for(label);
        let mut patterns = self
            .document
            .revisions()
            .current()
            .patterns_left_out()
            .to_vec();
        if !patterns.contains(&own_pattern) {
            // A wildcard left it out, so that gives way to a pattern for each of the others.
            let removed = snapshot
                .model
                .removed_parts()
                .into_iter()
                .map(|(_, label)| label);
            let marked = snapshot
                .parts
                .iter()
                .filter(|part| part.is_left_out)
                .map(|part| part.label.as_str());
            patterns = removed.chain(marked).map(pattern_for).collect();
        }
        patterns.retain(|pattern| *pattern != own_pattern);
        self.revise(|recipe| recipe.with(Edit::Without(patterns)));
    }

    pub(super) fn drop_crumbs(
        &mut self,
        kind: Kind,
        places: Range<usize>,
    ) -> Result<(), &'static str> {
        let Some(viewed) = &self.viewed else {
            return Ok(());
        };
        let finding = viewed
            .report
            .as_ref()
            .and_then(|report| report.finding(kind));
        let places = finding
            .and_then(|finding| finding.places.get(places))
            .unwrap_or_default();
        let boxes = places.iter().map(|place| (place.placement(), place.bounds));
        let follow_repair = viewed.recipe != viewed.recipe.short_of_repair();
        let crumbs = Crumbs::standing_on(&viewed.model, boxes, follow_repair);
        if crumbs.count() == 0 {
            return Err(
                "That piece is not a shell by itself, so it cannot be dropped. A repair may part it from the rest.",
            );
        }
        self.revise(|recipe| recipe.with(Edit::DropCrumbs(crumbs)));
        Ok(())
    }

    pub(super) fn drill(&mut self, kind: Kind, index: usize, diameter_mm: f64) {
        if let Some(viewed) = &self.viewed
            && let Some(finding) = viewed
                .report
                .as_ref()
                .and_then(|report| report.finding(kind))
            && let Some(place) = finding.places.get(index)
        {
            let drill = Drill::out_of_hollow(
                &viewed.model,
                place.placement(),
                place.position,
                diameter_mm,
            );
            self.viewport.look_from(drill.way_out(&viewed.model));
            self.revise(|recipe| recipe.with(Edit::Drill(drill)));
        }
    }

    /// Returns the command line that makes the same edits, or why there is none.
    pub(super) fn command_line(&self) -> Result<String, String> {
        let file = self.document.path.as_ref().ok_or("a sample has no file")?;
        let snapshot = self.snapshot.as_ref().ok_or("the file is not read yet")?;
        if self.document.has_own_build_command() {
            return Err("the file is built by a command of your own".into());
        }
        command_line(
            file,
            &snapshot
                .preferences
                .pipeline(self.document.revisions().current()),
        )
    }
}
