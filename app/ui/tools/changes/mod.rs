//! The Changes tab and its one line: what differs from an earlier save, or from another file.

mod change_line;
mod saves;

use crate::gpu::{Overlay, Ramp};
use crate::state::{History, Snapshot};
use crate::support::{ByIdentity, IgnoredInKey, Job, JobMonitor, Memo, Task, wording};
use crate::theme::{self, Palette};
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::place_stepper::place_stepper;
use crate::ui::tools::tool::{Tool, ToolContext};
use crate::ui::widgets::{Row, STEPPER_WIDTH, card, fact, hint};
use crate::view::{ChangeMap, Dimension, Focus, Markers, Pin, ViewContents, overlays};
use egui::{RichText, Ui};
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::{Checked, Report};
use meshloupe_core::compare::Comparison;
use meshloupe_core::geometry::Bounds;
use meshloupe_core::model::Model;
use meshloupe_core::project::Opener;
use meshloupe_core::scene::{Options, Scene};
use saves::{Reference, SaveLines, Version, reference_list};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Clone, PartialEq)]
struct ChangeChoices {
    reference: Reference,
    /// Whether the old shape is drawn too, as a ghost.
    shows_ghost: bool,
    /// Whether the old part is laid over the new one before they are compared.
    aligns: bool,
    /// The number of the save whose line the user closed.
    dismissed: Option<usize>,
    /// The new defect that the user went to last.
    at_new: Option<usize>,
    /// The fixed defect that the user went to last.
    at_fixed: Option<usize>,
}

#[derive(Clone, PartialEq)]
struct CompareInputs {
    old: Version,
    new: ByIdentity<Model>,
    new_report: ByIdentity<Report>,
    aligns: bool,
}

/// The comparison, the hidden parts, and the colours for the distances.
type PaintInputs = (ByIdentity<Comparison>, ByIdentity<BTreeSet<usize>>, Ramp);
type Pins = ByIdentity<Vec<Pin>>;

pub struct ChangesTool {
    choices: ChangeChoices,
    is_open: bool,
    compared: Option<ByIdentity<Comparison>>,
    other_file: Job<(PathBuf, Opener), ByIdentity<Scene>>,
    comparing: Job<CompareInputs, ByIdentity<Comparison>>,
    painting: Job<PaintInputs, ChangeMap>,
    lines: SaveLines,
    /// The view's pins, with those of the new defects flagged.
    flagged_pins: Memo<(Pins, ByIdentity<Comparison>), Pins>,
    /// Whether the user has closed the line of the last save.
    is_dismissed: bool,
    /// The boxes round the bodies that changed.
    body_boxes: Memo<ByIdentity<Comparison>, ByIdentity<Overlay>>,
}

fn compare(
    inputs: &CompareInputs,
    task: &Task<ByIdentity<Comparison>>,
) -> Result<ByIdentity<Comparison>> {
    let new = Checked {
        model: inputs.new.0.clone(),
        report: inputs.new_report.0.clone(),
    };
    let compare = if inputs.aligns {
        Comparison::aligned
    } else {
        Comparison::new
    };
    compare(&inputs.old.checked(task.progress)?, &new, task.progress).map(ByIdentity::new)
}

impl Tool for ChangesTool {
    fn tab(&self) -> Tab {
        Tab::Changes
    }

    fn act(&mut self, action: &Action) {
        action.update_choices(&mut self.choices);
        if let Action::CompareWith(file) = action {
            self.other_file.clear();
            self.choices.reference = Reference::File(file.clone());
        }
    }

    /// Keeps the comparison up to date even while the tab is closed, since the change line needs it.
    fn update(&mut self, context: ToolContext, is_open: bool) {
        self.is_open = is_open;
        self.is_dismissed =
            self.choices.dismissed == context.history.saves.last().map(|save| save.number);
        self.compared = self
            .inputs(context)
            .and_then(|inputs| self.comparing.get(inputs));
        if self.choices.reference == Reference::PreviousSave
            && !self.choices.aligns
            && let Some(comparison) = &self.compared
        {
            self.lines.note(context, comparison);
        }
        self.lines.update(context, is_open);
        if !is_open {
            self.painting.clear();
        }
    }

    fn panel(
        &self,
        ui: &mut Ui,
        context: ToolContext,
        _: &dyn Fn(Command) -> bool,
        actions: &mut Vec<Action>,
    ) {
        card(ui, Palette::of(ui).raised, |ui| {
            self.summary(ui, context.history)
        });
        edit_choices(&self.choices, actions, |choices, actions| {
            let has_moved = self
                .compared
                .as_ref()
                .is_some_and(|compared| compared.surface_differs());
            if choices.aligns || has_moved {
                align_button(ui, &mut choices.aligns);
            }
            if let Some(compared) = &self.compared {
                details(ui, compared, &context.snapshot.model, choices, actions);
            }
            reference_list(
                ui,
                context.history,
                &self.lines,
                &mut choices.reference,
                actions,
            );
        });
    }

    fn colors_surface(&self) -> bool {
        self.is_open && self.compared.is_some()
    }

    /// Flags the new defects. While the tab is open, it also colours the surface by its distance
    /// from the old one, and adds the old one as a ghost.
    fn decorate(&mut self, contents: &mut ViewContents, markers: &mut Markers) {
        let Some(compared) = &self.compared else {
            self.flagged_pins = Memo::default();
            self.body_boxes = Memo::default();
            return;
        };
        let key = (markers.pins.clone(), compared.clone());
        markers.pins = self.flagged_pins.get(key, |(pins, compared)| {
            Pin::flagged(pins.iter(), &compared.places.new)
        });
        if let Some(change) = compared
            .bodies
            .as_ref()
            .filter(|_| self.is_open || !self.is_dismissed)
        {
            let boxes = self.body_boxes.get(compared.clone(), |_| {
                overlays::boxes(&change.boxes, theme::CHANGED_BODY)
            });
            contents.frame.overlays.push(boxes);
            contents.measurements.push(Dimension {
                span: [change.point; 2],
                text: change.to_string(),
            });
        }
        if !self.is_open || !compared.surface_differs() {
            return;
        }
        // The defects' overlays would cover the colours of the change, and their pins say enough.
        markers.overlays.clear();
        let inputs = (
            compared.clone(),
            contents.frame.solid.hidden.clone(),
            contents.palette.deviation_ramp(),
        );
        if let Some(map) = self.painting.get(inputs) {
            map.add_to(contents, !compared.is_only_moved, self.choices.shows_ghost);
        }
    }

    fn news(&self, ui: &mut Ui, context: ToolContext, actions: &mut Vec<Action>) {
        let save = context.history.saves.last().map(|save| save.number);
        if let Some(compared) = &self.compared
            && !self.is_dismissed
            && change_line::show(
                ui,
                compared,
                &self.choices.reference,
                context.measurements.changes(),
            )
        {
            edit_choices(&self.choices, actions, |choices, _| {
                choices.dismissed = save
            });
        }
    }
}

impl ChangesTool {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            choices: ChangeChoices {
                reference: Reference::default(),
                shows_ghost: true,
                aligns: false,
                dismissed: None,
                at_new: None,
                at_fixed: None,
            },
            is_open: false,
            compared: None,
            other_file: Job::new(jobs, "Reading the other file", |(path, opener), task| {
                opener.open(path, task.progress).map(ByIdentity::new)
            }),
            comparing: Job::new(jobs, "Comparing", compare),
            painting: Job::new(jobs, "Colouring", |(comparison, hidden, ramp), task| {
                ChangeMap::new(comparison, hidden, *ramp, task.progress)
            }),
            lines: SaveLines::new(jobs),
            flagged_pins: Memo::default(),
            is_dismissed: false,
            body_boxes: Memo::default(),
        }
    }

    /// Returns the two versions to compare, once both are there and the new one is fully checked.
    fn inputs(&self, context: ToolContext) -> Option<CompareInputs> {
        let ToolContext {
            snapshot, history, ..
        } = context;
        let mut old = match &self.choices.reference {
            Reference::PreviousSave => {
                Version::of_save(history.save_before(&snapshot.source)?, snapshot)
            }
            Reference::Save(save) => {
                Version::of_save(history.save_of(&save.scene).unwrap_or(save), snapshot)
            }
            Reference::File(path) => self.version_in_file(path, snapshot)?,
        };
        // A unit or an up axis that was picked for this file says nothing about a file in another format.
        if old.scene.format_name() != snapshot.source.format_name() {
            old.pipeline.recipe.options = Options::default();
        }
        Some(CompareInputs {
            old,
            new: snapshot.model.clone(),
            new_report: snapshot.final_report()?.clone(),
            aligns: self.choices.aligns,
        })
    }

    /// Starts to read another file, and returns it once it is read.
    fn version_in_file(&self, path: &Path, snapshot: &Snapshot) -> Option<Version> {
        let pipeline = snapshot.preferences.pipeline(&snapshot.recipe);
        let sources = snapshot.source.sources();
        let open_file = sources.first().map_or(Path::new(""), PathBuf::as_path);
        let opener = pipeline.opener.for_other_file(open_file, path);
        let scene = self.other_file.get((path.to_owned(), opener))?;
        Some(Version {
            scene,
            pipeline,
            kept: IgnoredInKey(None),
        })
    }

    /// Shows what changed, or why that is not known yet.
    fn summary(&self, ui: &mut Ui, history: &History) {
        let reference = &self.choices.reference;
        let unreadable = self
            .other_file
            .outcome()
            .filter(|_| matches!(reference, Reference::File(_)))
            .and_then(Result::err);
        if let Some(compared) = &self.compared {
            hint(ui, format!("Since {}", reference.name()));
            for phrase in compared.phrases() {
                ui.label(RichText::new(wording::printable(&phrase)).font(theme::bold(14.0)));
            }
        } else if let Some(failure) = unreadable.or_else(|| self.comparing.outcome()?.err()) {
            ui.colored_label(Palette::of(ui).bad, wording::sentence(&failure));
        } else if *reference == Reference::PreviousSave && history.saves.len() < 2 {
            ui.label(RichText::new("Nothing to compare yet").font(theme::bold(14.0)));
            hint(
                ui,
                "Save the file again from your modeller, and what changed shows here.",
            );
        } else {
            ui.weak("Comparing…");
        }
    }
}

fn align_button(ui: &mut Ui, aligns: &mut bool) {
    let button = ui.add(egui::Button::new("Align the two").selected(*aligns));
    let tooltip = "Lay the old part over this one before measuring, if it was turned or moved";
    if button.on_hover_text(tooltip).clicked() {
        *aligns = !*aligns;
    }
}

fn details(
    ui: &mut Ui,
    comparison: &Comparison,
    new: &Model,
    choices: &mut ChangeChoices,
    actions: &mut Vec<Action>,
) {
    let palette = Palette::of(ui);
    let deviation = readable::length(comparison.max_deviation_mm());
    let farthest = Row {
        swatch: Some(palette.accent.into()),
        text: "Largest deviation",
        detail: &deviation,
        reserved: STEPPER_WIDTH,
        ..Row::default()
    };
    if farthest.show(ui).clicked()
        && let Some(point) = comparison.farthest_point
    {
        let bounds = Bounds::EMPTY.with(point);
        let focus = Focus::on_bounds(bounds, "Largest deviation", deviation, palette.accent);
        actions.push(Action::GoTo(focus));
    }
    place_stepper(
        ui,
        "New defects",
        palette.bad,
        &comparison.places.new,
        &mut choices.at_new,
        actions,
    );
    place_stepper(
        ui,
        "Fixed defects",
        palette.good,
        &comparison.places.fixed,
        &mut choices.at_fixed,
        actions,
    );
    let now = readable::count(new.triangle_count());
    let before = readable::count(comparison.old_model().triangle_count());
    fact(ui, "Triangles", format!("{now}, was {before}"));
    ui.checkbox(&mut choices.shows_ghost, "Show the old shape as a ghost");
}
