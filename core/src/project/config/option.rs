//! What a row of the table of options holds, and how options are applied.

use super::{Setup, option_table};
use crate::base::{Result, invalid};
use std::path::Path;
use std::sync::LazyLock;

/// The commands that take an option. A command that takes one scope's options takes those of the earlier scopes too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Every command that opens a file takes it.
    Reading,
    /// The commands that judge by a printer take it.
    Printer,
    /// The commands that run the checks take it.
    Checks,
    /// The commands that take folders take it.
    Folders,
    /// Only `check` takes it.
    Gate,
}

/// What it means to give an option several values.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SeveralValues {
    /// It is an error.
    Refused,
    /// They are one value, a list with commas.
    CommaList,
    /// Each is applied by itself.
    AppliedInTurn,
    /// In `meshloupe.toml` they are the sides of one size: `[220, 220, 250]` means `220x220x250`.
    Sides,
}

/// Where an option was given.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    /// The folder that the option's paths and patterns start from.
    pub folder: &'a Path,
    /// The path from there to the file that the option is applied to.
    pub file: &'a Path,
}

/// Applies the text of a value to a setup, or says what is wrong with the text.
type Apply = Box<dyn Fn(&mut Setup, &str, Origin) -> Result<(), String> + Send + Sync>;

/// One row of the table of options.
pub struct SetupOption {
    /// The option's name after `--`, and its key in `meshloupe.toml`.
    pub key: &'static str,
    /// What the help calls its value. It is `None` for a switch, whose value is `true` or `false`.
    pub value_name: Option<&'static str>,
    /// What it does, in a line.
    pub help: String,
    /// Which commands take it.
    pub scope: Scope,
    /// The key of an option that cannot be on the same command line.
    pub conflicts_with: Option<&'static str>,
    pub(super) several_values: SeveralValues,
    apply: Apply,
}

impl SetupOption {
    /// Makes a switch. [`Self::with_value`] turns it into an option that takes a value.
    pub(super) fn new(
        scope: Scope,
        key: &'static str,
        help: impl Into<String>,
        apply: impl Fn(&mut Setup, &str, Origin) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            key,
            value_name: None,
            help: help.into(),
            scope,
            conflicts_with: None,
            several_values: SeveralValues::Refused,
            apply: Box::new(apply),
        }
    }

    pub(super) fn with_value(mut self, name: &'static str) -> Self {
        self.value_name = Some(name);
        self
    }

    pub(super) fn with_several(mut self, meaning: SeveralValues) -> Self {
        self.several_values = meaning;
        self
    }

    pub(super) fn conflicting_with(mut self, key: &'static str) -> Self {
        self.conflicts_with = Some(key);
        self
    }

    /// Returns every option, in the order that they are applied.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<SetupOption>> = LazyLock::new(option_table::rows);
        &ALL
    }

    /// Returns the option that has this key.
    pub fn named(key: &str) -> Option<&'static Self> {
        Self::all().iter().find(|option| option.key == key)
    }

    /// Says what is wrong with a value, if anything.
    pub fn check(&self, text: &str) -> Result<(), String> {
        let nowhere = Origin {
            folder: Path::new(""),
            file: Path::new(""),
        };
        (self.apply)(&mut Setup::default(), text, nowhere)
    }

    /// Returns whether several values are joined into one list with commas.
    pub fn is_list(&self) -> bool {
        self.several_values == SeveralValues::CommaList
    }

    /// Returns whether a command line may give the option more than once.
    pub fn may_repeat(&self) -> bool {
        self.is_list() || self.several_values == SeveralValues::AppliedInTurn
    }
}

/// An option with the text of its value.
#[derive(Clone)]
pub(super) struct GivenOption {
    pub option: &'static SetupOption,
    pub text: String,
}

/// Applies options in the table's order, so that the order in which they were given does not count.
pub(super) fn apply_all(options: &[GivenOption], setup: &mut Setup, origin: Origin) -> Result<()> {
    for row in SetupOption::all() {
        for given in options.iter().filter(|given| given.option.key == row.key) {
            (row.apply)(setup, &given.text, origin)
                .map_err(|reason| invalid!("--{}: {reason}", row.key))?;
        }
    }
    Ok(())
}
