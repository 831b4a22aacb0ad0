//! What a part is meant to be, and the findings for a part that is otherwise.

use super::{Finding, MeshDefect, PlacedBody, Report};
use crate::base::readable;
use crate::check::{Group, Kind};
use crate::model::Model;
use serde::{Deserialize, Serialize};

/// What the user has said that a part must be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intent {
    /// The number of separate pieces that must come off the printer.
    #[serde(default)]
    pub bodies: Option<usize>,
    /// Whether it must print without supports.
    #[serde(default)]
    pub no_supports: bool,
}

impl Intent {
    /// Returns whether a kind of finding can arise under it. Two kinds arise only where something is required.
    pub fn looks_for(self, kind: Kind) -> bool {
        !matches!(kind, Kind::WrongBodyCount | Kind::UncheckedIntent) || self.forbids(kind)
    }

    /// Returns whether it makes a failure of a finding of this kind.
    pub(crate) fn forbids(self, kind: Kind) -> bool {
        match kind {
            Kind::WrongBodyCount => self.bodies.is_some(),
            Kind::UncheckedIntent => self != Self::default(),
            _ => self.no_supports && kind.policy().needs_supports,
        }
    }
}

impl Report {
    /// Returns what the model was required to be.
    pub fn intent(&self) -> Intent {
        self.settings
            .as_ref()
            .map(|settings| settings.intent)
            .unwrap_or_default()
    }

    /// Returns the finding for a wrong number of bodies, or for layers that could not show whether the intent is met.
    pub(super) fn against_intent(&self, model: &Model) -> Option<Finding> {
        let intent = self.intent();
        if let Some(reason) = self.skipped.get(&Group::Layers)
            && intent.forbids(Kind::UncheckedIntent)
        {
            let whole = PlacedBody {
                placement: model.counted().next()?.0,
                bounds: model.bounds,
            };
            return finding_at(model, Kind::UncheckedIntent, whole, reason.clone());
        }
        let (wanted, found) = (intent.bodies?, self.totals.layers?.bodies);
        if found == wanted {
            return None;
        }
        // A body too many is most likely the smallest, and fused ones the largest.
        let by_size =
            |a: &&PlacedBody, b: &&PlacedBody| a.bounds.diagonal().total_cmp(&b.bounds.diagonal());
        let bodies = self.bodies.iter();
        let suspect = if found > wanted {
            bodies.min_by(by_size)
        } else {
            bodies.max_by(by_size)
        };
        let whole = PlacedBody {
            placement: model.counted().next()?.0,
            bounds: model.bounds,
        };
        let detail = format!(
            "{}, and not {}",
            readable::counted(found, "body"),
            readable::count(wanted)
        );
        finding_at(
            model,
            Kind::WrongBodyCount,
            *suspect.unwrap_or(&whole),
            detail,
        )
    }
}

fn finding_at(model: &Model, kind: Kind, body: PlacedBody, detail: String) -> Option<Finding> {
    let mesh_from_world = model.placements[body.placement]
        .inverse()
        .unwrap_or_default();
    let defect =
        MeshDefect::of_bounds(body.bounds.transformed(&mesh_from_world), 1).with_detail(detail);
    let mut finding = Finding::of_single_defects(model, kind, [(body.placement, defect)])?;
    // A box that is turned there and back has grown.
    finding.places[0].bounds = body.bounds;
    Some(finding)
}
