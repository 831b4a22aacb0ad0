//! One line of the list of edits.

use crate::support::wording;
use meshloupe_core::base::{Unit, Up, readable};
use meshloupe_core::edit::{Edit, Recipe, Scale};

/// One way in which the model differs from its file.
#[derive(Clone, Debug, PartialEq)]
pub enum EditEntry {
    Unit(Unit),
    Up(Up),
    Edit(Edit),
}

impl EditEntry {
    /// Returns those of a recipe, in the order that they are made in.
    pub fn all_in(recipe: &Recipe) -> Vec<Self> {
        let options = [
            recipe.options.unit.map(Self::Unit),
            recipe.options.up.map(Self::Up),
        ];
        let edits = recipe.edits.iter().cloned().map(Self::Edit);
        options.into_iter().flatten().chain(edits).collect()
    }

    pub(super) fn added_to(&self, recipe: &Recipe) -> Recipe {
        let mut recipe = recipe.clone();
        match self {
            Self::Unit(unit) => recipe.options.unit = Some(*unit),
            Self::Up(up) => recipe.options.up = Some(*up),
            Self::Edit(edit) => recipe = recipe.with(edit.clone()),
        }
        recipe
    }

    pub(super) fn removed_from(&self, recipe: &Recipe) -> Recipe {
        let mut recipe = recipe.clone();
        match self {
            Self::Unit(_) => recipe.options.unit = None,
            Self::Up(_) => recipe.options.up = None,
            Self::Edit(edit) => recipe = recipe.keeping(|other| other != edit),
        }
        recipe
    }

    /// Returns whether one of the two would take the place of the other.
    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Edit(this), Self::Edit(that)) => this.replaces(that) || that.replaces(this),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Names it as a step, such as `Scale to 150%`.
    pub fn title(&self) -> String {
        let phrase = match self {
            Self::Unit(unit) => format!("read as {}", unit.plural()),
            Self::Up(Up::Y) => "stand it with Y up".into(),
            Self::Up(Up::Z) => "stand it with Z up".into(),
            Self::Edit(Edit::Scale(Scale::By(factor))) => {
                format!("scale to {}%", readable::significant(100.0 * factor, 3))
            }
            Self::Edit(Edit::Turn(turn)) => {
                let degrees = turn.angle_between(glam::DQuat::IDENTITY).to_degrees();
                format!("turn by {}°", readable::significant(degrees, 3))
            }
            Self::Edit(Edit::Repair(repair)) if repair.solid_wall_mm.is_some() => {
                "repair and make solid".into()
            }
            Self::Edit(Edit::Repair(_)) => "repair the mesh".into(),
            Self::Edit(Edit::Without(patterns)) if patterns.len() > 1 => format!(
                "leave out {}: {}",
                readable::count(patterns.len()),
                patterns.join(", ")
            ),
            Self::Edit(edit) => edit.to_string(),
        };
        wording::sentence(&phrase).trim_end_matches('.').into()
    }
}
