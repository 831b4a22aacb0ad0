//! Every change that the user can ask for.

use super::commands::{Command, Tab};
use super::outputs::{Consent, Output};
use crate::gpu::Cut;
use crate::state::{EditEntry, Settings};
use crate::support::ByIdentity;
use crate::view::Focus;
use glam::{DQuat, DVec3};
use meshloupe_core::check::{Intent, Kind};
use meshloupe_core::edit::{Edit, Recipe};
use meshloupe_core::measure::Feature;
use std::any::Any;
use std::ops::Range;
use std::path::PathBuf;

/// A request to change the window's state, which is carried out after the frame.
pub enum Action {
    Command(Command),
    /// Opens a file, a folder, or several of either.
    Open(Vec<PathBuf>),
    /// Opens one of the folder view's files, and keeps that view to go back to.
    OpenInFolder(PathBuf),
    /// Sets whether the printer of `meshloupe.toml` or the command line is used for this file.
    ObeyProject(bool),
    /// Opens the sample with this index in `SAMPLES`.
    OpenSample(usize),
    CompareWith(PathBuf),
    /// Opens a tab, and unlike its command does not close it if it is open.
    OpenTab(Tab),
    /// Asks where to save an output.
    AskToSave(Output),
    Save {
        output: Output,
        path: PathBuf,
        consent: Consent,
    },
    /// Answers whether to open a copy in the slicer, although it loses something.
    AnswerHandover {
        goes_on: bool,
    },
    ClosePrompt,
    CloseNotice,
    SetSettings(Box<Settings>),
    /// Says what the open file must be.
    SetIntent(Intent),
    /// Lights the holes of this sort in the table, or none.
    LightHoles(Option<String>),
    /// Makes a new revision of the document.
    Revise(Recipe),
    /// Meshes a STEP file again, within this many mm.
    SetTolerance(f64),
    /// Makes one more edit, in place of any that it replaces.
    Edit(Edit),
    SwitchEdit {
        entry: EditEntry,
        is_on: bool,
    },
    RemoveEdit(EditEntry),
    /// Turns some objects further, from how a recipe stands them.
    Turn {
        from: Recipe,
        turns: Vec<(usize, DQuat)>,
    },
    /// Leaves out the parts with these labels.
    LeaveOut(Vec<String>),
    /// Puts back the part with this label.
    PutBack(String),
    /// Drops the loose shells at some places of the finding of this kind.
    DropCrumbs {
        kind: Kind,
        places: Range<usize>,
    },
    /// Drills out of the hollow at a place of the finding of this kind.
    Drill {
        kind: Kind,
        index: usize,
        diameter_mm: f64,
    },
    /// Answers the question about the model's size by leaving that as it is.
    KeepSize,
    /// Turns one object so that a face with this normal lies on the bed.
    LayOn {
        object: usize,
        normal: DVec3,
    },
    /// Flies to a place that no finding lists.
    GoTo(Focus),
    /// Opens the finding of this kind, and flies to its place with this index.
    GoToPlace {
        kind: Kind,
        index: usize,
    },
    CloseFinding,
    SelectPart(Option<usize>),
    ToggleHidden(usize),
    /// Adds to the measurement that waits for a second feature, or starts one. `None` ends the
    /// wait.
    Measure(Option<ByIdentity<Feature>>),
    RemoveMeasurement(usize),
    /// Puts the eye in this direction from the part.
    LookFrom(DVec3),
    SetCut(Cut),
    /// Opens the Layers view at a height.
    ShowLayer(f64),
    /// Opens the Layers view at a place, and flies there.
    ShowLayerOf {
        kind: Kind,
        index: usize,
    },
    /// Shows the plate with this number, or all of them.
    ShowPlate(Option<usize>),
    /// Gives new choices to the tool whose choices have this type. See [`edit_choices`].
    SetChoices(Box<dyn Any>),
}

impl From<Command> for Action {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

/// Lets widgets edit a copy of a tool's choices, and asks for the change if they made one.
pub fn edit_choices<T: Any + Clone + PartialEq>(
    choices: &T,
    actions: &mut Vec<Action>,
    edit: impl FnOnce(&mut T, &mut Vec<Action>),
) {
    let mut copy = choices.clone();
    edit(&mut copy, actions);
    if copy != *choices {
        actions.push(Action::SetChoices(Box::new(copy)));
    }
}

impl Action {
    /// Replaces `choices` with those that [`edit_choices`] asked for, if this action carries choices of that type.
    pub fn update_choices<T: Any + Clone>(&self, choices: &mut T) {
        if let Self::SetChoices(any) = self
            && let Some(new) = any.downcast_ref()
        {
            choices.clone_from(new);
        }
    }
}
