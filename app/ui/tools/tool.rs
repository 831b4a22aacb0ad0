//! What the window asks of a tool.

use crate::state::{History, Settings, Snapshot};
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::panels::measurements::Measurements;
use crate::ui::panels::part_list::PartList;
use crate::ui::panels::remedies::LeastCut;
use crate::view::{Markers, ViewContents};
use egui::{Rect, Ui};
use meshloupe_core::edit::Recipe;

/// What a tool may read.
#[derive(Clone, Copy)]
pub struct ToolContext<'a> {
    pub snapshot: &'a Snapshot,
    /// The document's recipe. The snapshot's lags behind it while an edit is being made.
    pub recipe: &'a Recipe,
    /// The stage of the oldest job and how far it is, once it has taken long enough to be worth showing.
    pub progress: Option<(&'static str, f32)>,
    pub history: &'a History,
    pub settings: &'a Settings,
    pub parts: &'a PartList,
    pub measurements: &'a Measurements,
    pub least_cut: Option<LeastCut>,
}

/// One tab of the panel on the right.
///
/// Methods that draw take `&self`: a tool changes only in [`Tool::act`] and [`Tool::update`], apart from the caches
/// that [`Tool::decorate`] keeps.
pub trait Tool {
    fn tab(&self) -> Tab;

    /// Is given every action before the window carries it out, and handles those that are meant for this tool.
    fn act(&mut self, _action: &Action) {}

    /// Takes in what its jobs have finished, and starts the next. While the tool is closed, it
    /// releases what it can.
    fn update(&mut self, _context: ToolContext, _is_open: bool) {}

    /// Shows the tab's contents.
    fn panel(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        is_on: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    );

    /// May add a strip at the panel's foot, which stays in view while the rest scrolls.
    fn footer(&self, _ui: &mut Ui, _context: ToolContext, _actions: &mut Vec<Action>) {}

    /// Returns whether the tool colours the surface now, so that no other map may.
    fn colors_surface(&self) -> bool {
        false
    }

    /// Adds to the usual picture. It is called whether the tool is open or not.
    fn decorate(&mut self, _contents: &mut ViewContents, _markers: &mut Markers) {}

    /// May add a card under the verdict. It is called whether the tool is open or not.
    fn news(&self, _ui: &mut Ui, _context: ToolContext, _actions: &mut Vec<Action>) {}

    /// Shows things to drag in the view, while the tool is open.
    fn handles(
        &self,
        _ui: &mut Ui,
        _view: Rect,
        _contents: &ViewContents,
        _context: ToolContext,
        _actions: &mut Vec<Action>,
    ) {
    }

    /// Returns the tool's pictures, which replace the usual one while it is open.
    fn pictures(&self) -> Option<&dyn ToolPictures> {
        None
    }
}

/// Two pictures under the view's one camera.
pub trait ToolPictures {
    /// Shows the controls in the strip above the view.
    fn controls(&self, ui: &mut Ui, actions: &mut Vec<Action>);

    /// Returns whether both pictures can be painted. Until then the usual picture shows.
    fn is_ready(&self) -> bool;

    /// Returns the rectangles that the two are drawn for, which may be the same.
    fn frames(&self, view: Rect) -> [Rect; 2];

    /// Paints both pictures. `setting` has the camera and the surroundings, and no markers.
    fn paint(&self, ui: &Ui, view: Rect, setting: &ViewContents, actions: &mut Vec<Action>);
}
