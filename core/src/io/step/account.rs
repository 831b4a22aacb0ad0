//! Accounts for every body of a STEP file: it is printed, or left out with a note that says why, or the file is
//! refused.

use super::assembly::{Assembly, Occurrence};
use super::entities::{EntityRef, select};
use super::items::{BodyKind, body_kind};
use super::visibility::{Invisibility, Visibility};
use super::{label, refusal, tessellation};
use crate::base::{Error, Result, readable};
use crate::scene::Scene;
use rustc_hash::FxHashSet;
use stepmesh::p21::Exchange;

/// The occurrences that make up the print.
pub(super) struct Printed<'a> {
    pub solids: Vec<Occurrence<'a>>,
    /// Tessellations that do not name the solid that they repeat. They are compared with the meshed solids later.
    pub unlinked_tessellations: Vec<Occurrence<'a>>,
}

/// Decides which occurrences are printed, and notes in the scene what is left out.
pub(super) fn choose_printed<'a>(
    file: &'a Exchange,
    assembly: Assembly<'a>,
    invisibility: &Invisibility,
    scene: &mut Scene,
) -> Result<Printed<'a>> {
    let bodies = select(file, |entity| body_kind(entity).is_some());
    let copies = tessellation::linked_copies(&bodies);
    let placed: FxHashSet<u64> = assembly
        .occurrences
        .iter()
        .map(|placed| placed.body.entity.id)
        .collect();
    let mut unplaced = bodies;
    unplaced.retain(|body| !placed.contains(&body.id) && !copies.contains(&body.id));
    let originals = assembly
        .occurrences
        .into_iter()
        .filter(|placed| !copies.contains(&placed.body.entity.id));
    let (surfaces, solids): (Vec<_>, Vec<_>) =
        originals.partition(|placed| placed.body.kind == BodyKind::Surface);
    if solids.is_empty() {
        return Err(no_solid_placed(&unplaced));
    }
    report_surfaces(&surfaces, &unplaced, invisibility, scene);
    unplaced.retain(|&body| body_kind(body) != Some(BodyKind::Surface));
    report_unplaced(&unplaced, invisibility, scene);
    if !assembly.empty_usages.is_empty() {
        let components = readable::counted(assembly.empty_usages.len(), "component");
        scene.ignored(format!("Left out {components} with no solid."));
    }

    let printed = without_hidden(solids, scene);
    refuse_other_solids(&printed)?;
    let (solids, unlinked_tessellations) = printed
        .into_iter()
        .partition(|placed| placed.body.kind == BodyKind::Brep);
    Ok(Printed {
        solids,
        unlinked_tessellations,
    })
}

/// Fails if a solid is of a kind that the mesher lacks.
fn refuse_other_solids(printed: &[Occurrence]) -> Result<()> {
    let is_other = |placed: &&Occurrence| placed.body.kind == BodyKind::OtherSolid;
    let Some(other) = printed.iter().find(is_other) else {
        return Ok(());
    };
    let entity = other.body.entity;
    // A faceted solid with voids is also a `BREP_WITH_VOIDS`. That type can be meshed, so it must not be the one named.
    let kind = if entity.is("FACETED_BREP") {
        "FACETED_BREP"
    } else {
        entity.kinds().next().unwrap_or_default()
    };
    let label = other.label();
    Err(refusal(format!("{label} cannot be meshed: it is a {kind}")))
}

fn no_solid_placed(unplaced: &[EntityRef]) -> Error {
    match unplaced.first() {
        Some(first) => Error::NotAMesh(format!(
            "this STEP file holds {}, but does not place it in any product. Export the part again",
            label(first.name(), first.id)
        )),
        None => Error::NotAMesh(
            "this STEP file holds no solid and no surface. Export the part's bodies".into(),
        ),
    }
}

/// Returns a phrase like `2 solids, such as the body "Lid" (#12)`.
fn described(count: usize, noun: &str, example: &str) -> String {
    let counted = readable::counted(count, noun);
    if count == 1 {
        format!("{counted}, {example}")
    } else {
        format!("{counted}, such as {example}")
    }
}

fn describe_entities(bodies: &[EntityRef], noun: &str) -> Option<String> {
    let first = bodies.first()?;
    Some(described(
        bodies.len(),
        noun,
        &label(first.name(), first.id),
    ))
}

fn describe_solids(solids: &[Occurrence], visibility: Visibility) -> Option<String> {
    let mut matching = solids.iter().filter(|solid| solid.visibility == visibility);
    let first = matching.next()?;
    Some(described(1 + matching.count(), "solid", &first.label()))
}

fn is_hidden(unplaced: EntityRef, invisibility: &Invisibility) -> bool {
    invisibility.of_body(unplaced, &[unplaced.id]) == Visibility::Hidden
}

/// Drops the hidden solids, unless all are hidden. A slicer's objects that are marked as not printable go the same way.
fn without_hidden<'a>(mut solids: Vec<Occurrence<'a>>, scene: &mut Scene) -> Vec<Occurrence<'a>> {
    if let Some(what) = describe_solids(&solids, Visibility::HiddenInAView) {
        scene.recovered(format!(
            "Counted what the file hides only in some views: {what}."
        ));
    }
    let Some(what) = describe_solids(&solids, Visibility::Hidden) else {
        return solids;
    };
    if solids
        .iter()
        .all(|solid| solid.visibility == Visibility::Hidden)
    {
        scene.recovered(format!(
            "Nothing else is to be printed, so the totals count what the file marks as invisible: {what}."
        ));
    } else {
        scene.ignored(format!(
            "Left out what the file marks as invisible: {what}."
        ));
        solids.retain(|solid| solid.visibility != Visibility::Hidden);
    }
    solids
}

/// Notes the surfaces, which are left out of a file that has solids. One that is not hidden may have been meant for the
/// print, so it also counts as unapplied.
fn report_surfaces(
    placed: &[Occurrence],
    unplaced: &[EntityRef],
    invisibility: &Invisibility,
    scene: &mut Scene,
) {
    let mut surfaces = Vec::new();
    for surface in placed {
        surfaces.push((
            surface.body.entity,
            surface.visibility == Visibility::Hidden,
        ));
    }
    for &body in unplaced {
        if body_kind(body) == Some(BodyKind::Surface) {
            surfaces.push((body, is_hidden(body, invisibility)));
        }
    }
    // A surface that is shown at one place and hidden at another counts as shown.
    surfaces.sort_by_key(|&(body, is_hidden)| (body.id, is_hidden));
    surfaces.dedup_by_key(|(body, _)| body.id);
    let (mut shown, mut hidden) = (Vec::new(), Vec::new());
    for (body, is_hidden) in surfaces {
        if is_hidden {
            hidden.push(body)
        } else {
            shown.push(body)
        }
    }
    if let Some(what) = describe_entities(&shown, "surface") {
        scene.ignored(format!(
            "Left out {what}, since a surface has no thickness to print."
        ));
        scene.unapplied.push(what);
    }
    if let Some(what) = describe_entities(&hidden, "surface") {
        scene.ignored(format!(
            "Left out what the file marks as invisible: {what}."
        ));
    }
}

/// Notes the solids that nothing places. They are left out, as in other programs, since the file does not say where
/// they go. The print may need one that is not hidden, so that also counts as unapplied.
fn report_unplaced(solids: &[EntityRef], invisibility: &Invisibility, scene: &mut Scene) {
    let (hidden, shown): (Vec<_>, Vec<_>) = solids
        .iter()
        .partition(|&&solid| is_hidden(solid, invisibility));
    if let Some(what) = describe_entities(&shown, "solid") {
        scene.ignored(format!(
            "Left out {what}, which the file holds but does not place."
        ));
        scene
            .unapplied
            .push(format!("{what}, which the file does not place"));
    }
    if let Some(what) = describe_entities(&hidden, "unplaced solid") {
        scene.ignored(format!(
            "Left out what the file marks as invisible: {what}."
        ));
    }
}
