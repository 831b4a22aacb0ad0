//! Measures what each format would lose, by writing the model in memory and reading it back.

use crate::state::Snapshot;
use crate::support::{ByIdentity, IgnoredInKey, Memo, Task};
use meshloupe_core::base::{Error, Result};
use meshloupe_core::edit::Recipe;
use meshloupe_core::export::{Export, Loss, LossKind};
use meshloupe_core::io::Target;
use meshloupe_core::model::PartId;
use std::collections::BTreeSet;

pub struct TargetLosses {
    pub losses: Vec<Loss>,
    pub notes: Vec<String>,
}

impl TargetLosses {
    pub fn changes_the_print(&self) -> bool {
        self.losses.iter().any(Loss::changes_the_print)
    }
}

/// What a target loses, or why it cannot be written.
pub type Measured = Result<ByIdentity<TargetLosses>, String>;

/// The targets that have been measured so far.
#[derive(Clone, Default)]
pub struct LossTable(Vec<(Target, Measured)>);

impl LossTable {
    pub fn get(&self, target: Target) -> Option<&Measured> {
        let (_, measured) = self.0.iter().find(|(other, _)| *other == target)?;
        Some(measured)
    }

    /// Returns every kind of loss that some target has.
    pub fn kinds(&self) -> BTreeSet<LossKind> {
        let writable = self.0.iter().flat_map(|(_, measured)| measured);
        writable
            .flat_map(|measured| &measured.losses)
            .map(|loss| loss.kind)
            .collect()
    }
}

/// The edits that an export makes, and the hidden parts that it leaves out.
#[derive(Clone, PartialEq)]
pub struct ExportRecipe {
    pub edits: Recipe,
    /// The parts that each target leaves out.
    pub left_out: Vec<(Target, BTreeSet<PartId>)>,
}

impl ExportRecipe {
    pub fn for_target(&self, target: Target) -> Recipe {
        let left_out = self.left_out.iter().find(|(other, _)| *other == target);
        let parts = left_out.map(|(_, parts)| parts.clone()).unwrap_or_default();
        self.edits.leaving_out(parts).for_target(target)
    }
}

#[derive(Clone, PartialEq)]
pub struct TableInputs {
    pub snapshot: Snapshot,
    pub recipe: ExportRecipe,
    /// The one target to measure, or `None` for all.
    pub only: Option<Target>,
    /// What has been measured for this snapshot and recipe already.
    pub known: IgnoredInKey<LossTable>,
}

/// Returns the usual target for this one's extension, such as binary STL for text STL.
pub fn usual_variant(target: Target) -> Target {
    Target::all()
        .find(|usual| usual.extension == target.extension)
        .unwrap_or(target)
}

/// Adds the missing targets to the table, and publishes it after each.
pub fn measure(inputs: &TableInputs, task: &Task<LossTable>) -> Result<LossTable> {
    let mut table = inputs.known.0.clone();
    (task.publish)(table.clone());
    let mut targets: Vec<_> = Target::all()
        .filter(|&target| inputs.only.is_none_or(|only| only == target))
        .filter(|&target| table.get(target).is_none())
        .collect();
    // Targets that need the same model follow each other, so that it is made only once.
    targets.sort_by_key(|&target| (target.is_flat(), usual_variant(target) != target));
    let mut last_model = Memo::default();
    for target in targets {
        let model = last_model.get(inputs.recipe.for_target(target), |recipe| {
            let model = inputs.snapshot.model_by(recipe, task.progress);
            model.map_err(|error| error.to_string())
        });
        task.progress.check()?;
        let export = model
            .map_err(Error::Refused)
            .and_then(|model| Export::new(&model, target, "part".as_ref(), task.progress));
        let measured = match export {
            Ok(export) => Ok(ByIdentity::new(TargetLosses {
                losses: export.losses,
                notes: export.notes,
            })),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => Err(error.to_string()),
        };
        table.0.push((target, measured));
        (task.publish)(table.clone());
    }
    Ok(table)
}
