//! The Changes tab and its one line: what differs from an earlier save, or from another file.

use crate::picture::{Focus, Legend, Markers, Palette, Pin, ViewContents, overlays, theme};
use crate::render::{ModelPass, Overlay, Ramp, RenderMeshes, Style};
use crate::state::{History, KeptCheck, PastSave};
use crate::support::{ByIdentity, IgnoredInKey, Job, JobMonitor, Memo, Task, wording};
use crate::ui::actions::{Action, edit_choices};
use crate::ui::commands::{Command, Tab};
use crate::ui::tools::place_stepper::place_stepper;
use crate::ui::tools::tool::{Tool, ToolContext};
use crate::ui::widgets::{Row, card, fact, heading, hint, icon_button};
use crate::ui::{icons, widgets};
use egui::{Align2, Margin, Rect, RichText, Ui, vec2};
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::{Checked, Report};
use meshloupe_core::compare::Comparison;
use meshloupe_core::geometry::Bounds;

use meshloupe_core::model::Model;
use meshloupe_core::project::{Opener, Pipeline};
use meshloupe_core::scene::{Options, Scene};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// A larger ghost gets levels of detail.
const LARGE_TRIANGLES: usize = 50_000;

#[derive(Clone, Default, PartialEq)]
enum Baseline {
    #[default]
    PreviousSave,
    Save(PastSave),
    File(PathBuf),
}

#[derive(Clone, PartialEq)]
struct ChangeChoices {
    reference: Baseline,
    shows_ghost: bool,
    /// The save whose line the user closed.
    dismissed: Option<usize>,
    at_new: Option<usize>,
    at_fixed: Option<usize>,
}

#[derive(Clone, PartialEq)]
struct CompareInputs {
    old: ByIdentity<Scene>,
    pipeline: Pipeline,
    kept: IgnoredInKey<Option<KeptCheck>>,
    new: ByIdentity<Model>,
    new_report: ByIdentity<Report>,
}

#[derive(Clone, PartialEq)]
struct Compared {
    old: ByIdentity<Model>,
    comparison: ByIdentity<Comparison>,
}

type PaintInputs = (Compared, Bounds, ByIdentity<BTreeSet<usize>>, Ramp);
type Pins = ByIdentity<Vec<Pin>>;

pub struct ChangesTool {
    choices: ChangeChoices,
    is_open: bool,
    compared: Option<Compared>,
    other_file: Job<PathBuf, ByIdentity<Scene>>,
    comparing: Job<CompareInputs, Compared>,
    painting: Job<PaintInputs, (ByIdentity<Overlay>, ModelPass)>,
    flagged_pins: Memo<(Pins, ByIdentity<Comparison>), Pins>,
}

/// What was found when the old save was shown is used again, as far as it still holds.
fn compare(inputs: &CompareInputs, task: &Task<Compared>) -> Result<Compared> {
    let pipeline = &inputs.pipeline;
    let kept = inputs.kept.0.as_ref().filter(|kept| kept.recipe == pipeline.recipe);
    let model = match kept.and_then(|kept| kept.model.clone()) {
        Some(model) => model,
        None => pipeline.recipe.model(inputs.old.0.clone(), task.progress)?.into(),
    };
    let old = pipeline.check(model, kept.map(|kept| &*kept.report), task.progress)?;
    let new = Checked { model: inputs.new.0.clone(), report: inputs.new_report.0.clone() };
    let comparison = ByIdentity::new(Comparison::new(&old, &new, task.progress)?);
    Ok(Compared { old: ByIdentity(old.model), comparison })
}

fn paint(
    (compared, bounds, hidden, ramp): &PaintInputs,
    task: &Task<(ByIdentity<Overlay>, ModelPass)>,
) -> Result<(ByIdentity<Overlay>, ModelPass)> {
    let old = &compared.old;
    let ghost = RenderMeshes::new(old, Style::BARE, old.triangle_count() > LARGE_TRIANGLES, task.progress)?;
    Ok((
        overlays::heat_map(&compared.comparison.field, *bounds, hidden, *ramp),
        ModelPass::new(old.clone(), ByIdentity::new(ghost)),
    ))
}

impl Tool for ChangesTool {
    fn tab(&self) -> Tab {
        Tab::Changes
    }

    fn act(&mut self, action: &Action) {
        action.update_choices(&mut self.choices);
        if let Action::CompareWith(file) = action {
            self.other_file.clear();
            self.choices.reference = Baseline::File(file.clone());
        }
    }

    /// The comparison goes on while the tab is closed, for the line.
    fn update(&mut self, context: ToolContext, is_open: bool) {
        self.is_open = is_open;
        self.compared = self.inputs(context).and_then(|inputs| self.comparing.get(inputs));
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
        card(ui, Palette::of(ui).raised, |ui| self.summary(ui, context.history));
        edit_choices(&self.choices, actions, |choices, actions| {
            if let Some(compared) = &self.compared {
                details(ui, compared, &context.snapshot.model, choices, actions);
            }
            references(ui, context.history, &mut choices.reference, actions);
        });
    }

    fn colors_surface(&self) -> bool {
        self.is_open && self.compared.is_some()
    }

    /// Flags the new defects. While open, it colours the surface by its distance from the old one, and adds that as a ghost.
    fn decorate(&mut self, contents: &mut ViewContents, markers: &mut Markers) {
        let Some(compared) = &self.compared else { return self.flagged_pins = Memo::default() };
        let flag = |(pins, comparison): &(Pins, ByIdentity<Comparison>)| {
            Pin::flagged(pins.iter(), &comparison.places.new)
        };
        markers.pins = self.flagged_pins.get((markers.pins.clone(), compared.comparison.clone()), flag);
        if !self.is_open || !compared.comparison.has_moved() {
            return;
        }
        // They would cover the colours of the change, and their pins say enough.
        markers.overlays.clear();
        let (most, solid) = (compared.comparison.max_deviation_mm(), &contents.frame.solid);
        let ramp = contents.palette.deviation_ramp(most as f32);
        if let Some((heat_map, ghost)) =
            self.painting.get((compared.clone(), solid.model.bounds(), solid.hidden.clone(), ramp))
        {
            contents.frame.overlays.insert(0, heat_map);
            contents.frame.ghost = self.choices.shows_ghost.then_some(ghost);
            let most = readable::length(most);
            let labels = vec![(0.0, format!("−{most}")), (0.5, "0".into()), (1.0, format!("+{most}"))];
            contents.legend =
                Some(Legend::Scale { title: "Material removed and added".into(), ramp, labels });
        }
    }

    /// The one line, large enough to read from the corner of an eye. It floats, so that the picture stays put.
    fn float(&self, ui: &mut Ui, view: Rect, context: ToolContext, actions: &mut Vec<Action>) {
        let save = context.history.saves.last().map(|save| save.number);
        let Some(compared) = self.compared.as_ref().filter(|_| self.choices.dismissed != save) else {
            return;
        };
        let palette = Palette::of(ui);
        let color = if !compared.comparison.places.new.is_empty() {
            palette.bad
        } else if !compared.comparison.places.fixed.is_empty() {
            palette.good
        } else {
            palette.accent
        };
        let since = match &self.choices.reference {
            Baseline::PreviousSave => String::new(),
            reference => format!("Since {}: ", reference.name()),
        };
        let text = ui.painter().layout(
            since + &wording::printable(&compared.comparison.summary()),
            theme::bold(16.0),
            palette.text,
            view.width() - 80.0,
        );
        let line = |ui: &mut Ui| {
            ui.label(text);
            if icon_button(ui, icons::X, "Close the change line", "Close until the next save").clicked() {
                edit_choices(&self.choices, actions, |choices, _| choices.dismissed = save);
            }
        };
        let frame = egui::Frame::new()
            .fill(palette.tinted(color))
            .stroke((1.0, color))
            .corner_radius(8)
            .inner_margin(Margin::symmetric(12, 6));
        egui::Area::new(ui.make_persistent_id("change line"))
            .pivot(Align2::CENTER_TOP)
            .fixed_pos(view.center_top() + vec2(0.0, 10.0))
            .fade_in(false)
            .order(egui::Order::Middle)
            .accessible_name("Last change")
            .show(ui.ctx(), |ui| frame.show(ui, |ui| ui.horizontal(line)));
    }
}

impl Baseline {
    fn name(&self) -> String {
        match self {
            Self::PreviousSave => "the previous save".into(),
            Self::Save(save) => format!("save {}", save.number),
            Self::File(path) => wording::file_name(path),
        }
    }
}

impl ChangesTool {
    pub fn new(jobs: &JobMonitor) -> Self {
        Self {
            choices: ChangeChoices {
                reference: Baseline::default(),
                shows_ghost: true,
                dismissed: None,
                at_new: None,
                at_fixed: None,
            },
            is_open: false,
            compared: None,
            other_file: Job::new(jobs, "Reading the other file", |path, task| {
                Opener::default().open(path, task.progress).map(ByIdentity::new)
            }),
            comparing: Job::new(jobs, "Comparing", compare),
            painting: Job::new(jobs, "Colouring", paint),
            flagged_pins: Memo::default(),
        }
    }

    fn inputs(&self, ToolContext { snapshot, history, settings }: ToolContext) -> Option<CompareInputs> {
        let mut pipeline = settings.preferences().pipeline(&snapshot.recipe);
        let of_save = |save: &PastSave| (save.scene.clone(), save.kept.clone());
        let (old, kept) = match &self.choices.reference {
            Baseline::PreviousSave => of_save(history.save_before(&snapshot.source)?),
            Baseline::Save(save) => of_save(history.save_of(&save.scene).unwrap_or(save)),
            Baseline::File(path) => (self.other_file.get(path.clone())?, IgnoredInKey(None)),
        };
        // A unit or an axis picked for this file says nothing about one that states its own.
        if old.format_name() != snapshot.source.format_name() {
            pipeline.recipe.options = Options::default();
        }
        Some(CompareInputs {
            old,
            pipeline,
            kept,
            new: snapshot.model.clone(),
            new_report: snapshot.final_report()?.clone(),
        })
    }

    fn summary(&self, ui: &mut Ui, history: &History) {
        let reference = &self.choices.reference;
        let unreadable = self
            .other_file
            .outcome()
            .filter(|_| matches!(reference, Baseline::File(_)))
            .and_then(Result::err);
        if let Some(compared) = &self.compared {
            hint(ui, format!("Since {}", reference.name()));
            for phrase in compared.comparison.phrases() {
                ui.label(RichText::new(wording::printable(&phrase)).font(theme::bold(14.0)));
            }
        } else if let Some(failure) = unreadable.or_else(|| self.comparing.outcome()?.err()) {
            ui.colored_label(Palette::of(ui).bad, wording::sentence(&failure));
        } else if *reference == Baseline::PreviousSave && history.saves.len() < 2 {
            ui.label(RichText::new("Nothing to compare yet").font(theme::bold(14.0)));
            hint(ui, "Save the file again from your modeller, and what changed shows here.");
        } else {
            ui.weak("Comparing…");
        }
    }
}

fn details(
    ui: &mut Ui,
    compared: &Compared,
    new: &Model,
    choices: &mut ChangeChoices,
    actions: &mut Vec<Action>,
) {
    let (palette, comparison) = (Palette::of(ui), &compared.comparison);
    let deviation = readable::length(comparison.max_deviation_mm());
    let farthest = Row {
        swatch: Some(palette.accent),
        text: "Largest deviation",
        detail: &deviation,
        reserved: 44.0,
        ..Row::default()
    };
    if farthest.show(ui).clicked()
        && let Some(point) = comparison.farthest_point
    {
        actions.push(Action::GoTo(Focus::on_bounds(
            Bounds::EMPTY.with(point),
            "Largest deviation",
            deviation,
            palette.accent,
        )));
    }
    place_stepper(ui, ("New defects", palette.bad), &comparison.places.new, &mut choices.at_new, actions);
    place_stepper(
        ui,
        ("Fixed defects", palette.good),
        &comparison.places.fixed,
        &mut choices.at_fixed,
        actions,
    );
    let [now, before] = [new, &compared.old].map(|model| readable::count(model.triangle_count()));
    fact(ui, "Triangles", format!("{now}, was {before}"));
    ui.checkbox(&mut choices.shows_ghost, "Show the old shape as a ghost");
}

fn references(ui: &mut Ui, history: &History, chosen: &mut Baseline, actions: &mut Vec<Action>) {
    heading(ui, "Compare with");
    let mut choices = vec![(Baseline::PreviousSave, "The previous save, always".to_owned(), String::new())];
    let is_listed = matches!(&*chosen, Baseline::Save(save) if history.saves.contains(save));
    if !is_listed && *chosen != Baseline::PreviousSave {
        choices.push((chosen.clone(), chosen.name(), String::new()));
    }
    let name = |save: &PastSave| {
        if save.number == 1 { "Save 1, as opened".into() } else { format!("Save {}", save.number) }
    };
    choices.extend(
        history.saves.iter().rev().map(|save| (Baseline::Save(save.clone()), name(save), save.time.clone())),
    );
    widgets::list(ui, "saves", choices.len(), 8.5, None, |ui, index| {
        let (reference, text, detail) = &choices[index];
        if (Row { text, detail, is_selected: *chosen == *reference, ..Row::default() }).show(ui).clicked() {
            *chosen = reference.clone();
        }
    });
    let other = ui.button("Another file…").on_hover_text(Command::CompareWith.tooltip(ui.ctx()));
    actions.extend(other.clicked().then_some(Command::CompareWith.into()));
    hint(
        ui,
        format!(
            "The last {} saves are kept in memory, up to {}.",
            History::MOST_SAVES,
            readable::bytes(History::MOST_BYTES)
        ),
    );
}
