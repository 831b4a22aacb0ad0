//! The one place where what the user asked for changes the window's state.

use super::Workbench;
use super::prompt::{PathPurpose, Prompt};
use super::session::Session;
use crate::state::{FileState, Revisions, SAMPLES, Snapshot, Theme};
use crate::support::wording;
use crate::ui::actions::Action;
use crate::ui::commands::{Command, Tab};
use crate::ui::handover::Handover;
use crate::ui::outputs::{Output, OutputContent, SaveOutcome};
use crate::ui::panels::finding_navigator::FindingNavigator;
use crate::ui::viewport::PointerMode;
use crate::view::SurfaceMap;
use egui::Ui;
use meshloupe_core::base::readable;
use meshloupe_core::check::Report;
use meshloupe_core::edit::{Recipe, Repair};
use meshloupe_core::io::Target;

/// Returns whether an action switches to another tool. The view then stops calling out the place that the user went to,
/// since that place belonged to the earlier tool.
fn changes_tool(action: &Action) -> bool {
    matches!(
        action,
        Action::OpenTab(_)
            | Action::Command(
                Command::Tab(_)
                    | Command::Repair
                    | Command::MakeSolid
                    | Command::Export
                    | Command::Section
                    | Command::Measure
                    | Command::LayFlat
                    | Command::Thickness
                    | Command::Overhangs
            )
    )
}

impl Workbench {
    /// Carries out an action. The tools and the folder view hear it first.
    pub(super) fn act(&mut self, action: Action, ui: &Ui) {
        if matches!(action, Action::Command(command) if !self.is_available(command)) {
            return;
        }
        self.in_session(|session| {
            session.toolbox.act(&action);
            if changes_tool(&action) {
                session.viewport.focus = None;
                session.sidebar.navigator.leave_place();
            }
        });
        if let Some(folder) = &mut self.folder {
            folder.act(&action);
        }
        match action {
            Action::Command(command) => self.run(command, ui),
            Action::Open(paths) => self.open(paths),
            Action::OpenInFolder(file) => self.open_document(file),
            Action::OpenSample(index) => self.open_sample(&SAMPLES[index]),
            Action::ObeyProject(obeys) => {
                self.in_session(|session| session.document.obeys_project = obeys)
            }
            Action::CompareWith(_) => {
                self.in_session(|session| session.toolbox.open = Some(Tab::Changes))
            }
            Action::OpenTab(tab) => self.in_session(|session| session.toolbox.open = Some(tab)),
            Action::AskToSave(output) => self.ask(PathPurpose::Save(output), true),
            Action::Save {
                output,
                path,
                consent,
            } => self.outputs.save(output, path, consent),
            Action::AnswerHandover { goes_on } => self.answer_handover(goes_on),
            Action::ClosePrompt => self.prompt = None,
            Action::CloseNotice => self.notice = None,
            Action::SetSettings(settings) => self.settings = *settings,
            Action::SetIntent(intent) => {
                self.in_session(|session| session.document.intent = Some(intent))
            }
            Action::LightHoles(sort) => {
                self.in_session(|session| session.sidebar.survey.lit = sort)
            }
            Action::Revise(recipe) => self.revise_shown(|_| recipe),
            Action::SetTolerance(mm) => {
                self.in_session(|session| session.document.set_tolerance(mm))
            }
            Action::Edit(edit) => self.revise(|recipe| recipe.with(edit)),
            Action::SwitchEdit { entry, is_on } => self.in_session(|session| {
                session
                    .document
                    .revise(|revisions| revisions.switch(entry, is_on))
            }),
            Action::RemoveEdit(entry) => self.in_session(|session| {
                session
                    .document
                    .revise(|revisions| revisions.remove(&entry))
            }),
            Action::Turn { from, turns } => self.in_session(|session| session.turn(&from, turns)),
            Action::LayOn { object, normal } => {
                self.in_session(|session| session.lay_on(object, normal))
            }
            Action::LeaveOut(labels) => self.in_session(|session| session.leave_out(&labels)),
            Action::PutBack(label) => self.in_session(|session| session.put_back(&label)),
            Action::DropCrumbs { kind, places } => {
                self.try_edit(|session| session.drop_crumbs(kind, places))
            }
            Action::Drill {
                kind,
                index,
                diameter_mm,
            } => self.in_session(|session| session.drill(kind, index, diameter_mm)),
            Action::KeepSize => self.in_session(|session| session.sidebar.keeps_size = true),
            Action::GoTo(focus) => self.in_session(|session| {
                session.sidebar.navigator.leave_place();
                session.viewport.go_to(&focus);
            }),
            Action::GoToPlace { kind, index } => self.navigate(|navigator, report| {
                let Some(finding) = report.finding(kind) else {
                    return false;
                };
                navigator.go(finding, index);
                true
            }),
            Action::CloseFinding => self.in_session(|session| session.sidebar.navigator.leave()),
            Action::SelectPart(part) => {
                self.in_session(|session| session.sidebar.parts.select(part))
            }
            Action::ToggleHidden(part) => {
                self.in_session(|session| session.sidebar.parts.toggle_hidden(part))
            }
            Action::Measure(feature) => {
                self.in_session(|session| session.sidebar.measurements.add(feature))
            }
            Action::RemoveMeasurement(index) => {
                self.in_session(|session| session.sidebar.measurements.remove(index))
            }
            Action::LookFrom(direction) => {
                self.in_session(|session| session.viewport.look_from(direction))
            }
            Action::SetCut(cut) => self.in_session(|session| session.viewport.set_cut(cut)),
            Action::ShowLayer(z_mm) => self.in_session(|session| session.viewport.show_layer(z_mm)),
            Action::ShowLayerOf { kind, index } => {
                // Once the Layers view is open, going to a place moves it to that place's layer.
                self.in_session(|session| session.viewport.show_layer(0.0));
                self.act(Action::GoToPlace { kind, index }, ui);
            }
            Action::ShowPlate(plate) => self.in_session(|session| {
                session.sidebar.parts.show_plate(plate);
                session.sidebar.navigator.leave();
                session.viewport.fit_soon();
            }),
            // This is only for the tools, which have heard it above.
            Action::SetChoices(_) => {}
        }
    }

    fn run(&mut self, command: Command, ui: &Ui) {
        let settings = &mut self.settings;
        match command {
            Command::Open => self.ask(PathPurpose::Open, true),
            Command::OpenFolder => self.ask(PathPurpose::OpenFolder, true),
            Command::NextFile => self.step_through_folder(1),
            Command::PreviousFile => self.step_through_folder(-1),
            Command::ShowFolder => self.session = None,
            Command::TypePath => self.ask(PathPurpose::Open, false),
            Command::CompareWith => self.ask(PathPurpose::Compare, true),
            Command::Reload => self.in_session(|session| session.document.reload()),
            Command::Watch => self.in_session(|session| {
                session
                    .document
                    .set_watching(!session.document.is_watching())
            }),
            Command::Export => self.in_session(|session| session.toolbox.open = Some(Tab::Export)),
            Command::OpenInSlicer => self.open_in_slicer(),
            Command::SaveReport => self.ask_to_save(|session, snapshot| {
                let pipeline = Box::new(snapshot.preferences.pipeline(&snapshot.recipe));
                Some(OutputContent::Report {
                    name: session.document.name.clone(),
                    pipeline,
                })
            }),
            Command::SaveScreenshot => self.ask_to_save(|session, _| session.viewport.screenshot()),
            Command::Close if self.session.is_some() => self.session = None,
            Command::Close => self.folder = None,
            Command::Quit => ui.send_viewport_cmd(egui::ViewportCommand::Close),

            Command::Undo => self.in_session(|session| session.document.revise(Revisions::undo)),
            Command::Redo => self.in_session(|session| session.document.revise(Revisions::redo)),
            Command::StandAsInFile => self.in_session(Session::stand_as_in_file),
            Command::FitPrinter => self.try_edit(Session::fit_printer),
            Command::LeaveOut => self.in_session(|session| {
                let labels =
                    Vec::from_iter(session.sidebar.parts.selected_label().map(str::to_owned));
                session.leave_out(&labels);
            }),
            Command::CopyCommandLine => self.copy_command_line(ui),

            Command::NextPlace => self.navigate(|navigator, report| navigator.step(report, 1)),
            Command::PreviousPlace => self.navigate(|navigator, report| navigator.step(report, -1)),
            Command::CopyCoordinates => {
                if let Some(focus) = self.contents().and_then(|contents| contents.focus.as_ref()) {
                    ui.copy_text(readable::point(focus.position, focus.bounds.diagonal()));
                }
            }
            Command::Layers => self.in_session(Session::toggle_layers),
            Command::LayerUp => self.in_session(|session| session.step_layers(1)),
            Command::LayerDown => self.in_session(|session| session.step_layers(-1)),
            Command::Section => self.in_session(|session| session.viewport.toggle_section()),
            Command::Measure => self.in_session(|session| {
                session.sidebar.measurements.add(None);
                session.viewport.toggle_pointer(PointerMode::Measure);
            }),
            Command::CopyMeasurements => {
                self.in_session(|session| ui.copy_text(session.sidebar.measurements.text()))
            }
            Command::ClearMeasurements => {
                self.in_session(|session| session.sidebar.measurements.clear())
            }
            Command::Marks => self.in_session(|session| session.viewport.hides_marks ^= true),
            Command::Part => self.in_session(|session| session.viewport.show_part()),
            Command::BodyColors => settings.body_colors ^= true,
            Command::Palette => {
                self.command_palette = self.command_palette.is_none().then(Default::default)
            }
            Command::LayFlat => {
                self.in_session(|session| session.viewport.toggle_pointer(PointerMode::LayFlat))
            }
            Command::Thickness => {
                self.in_session(|session| session.viewport.toggle_surface(SurfaceMap::Thickness))
            }
            Command::Overhangs => {
                self.in_session(|session| session.viewport.toggle_surface(SurfaceMap::Overhang))
            }
            Command::Tab(tab) => self.toggle_tab(tab),
            Command::Repair => self.repair(),
            Command::MakeSolid => self.make_solid(),
            Command::Flip => self.in_session(|session| {
                if session.toolbox.pictures().is_none() {
                    session.toolbox.open = Some(Tab::Weld);
                }
            }),
            Command::Isolate => self.in_session(|session| {
                session.sidebar.parts.isolate();
                session.viewport.fit_soon();
            }),
            Command::ShowAll => self.in_session(|session| session.sidebar.parts.show_plate(None)),
            Command::Cancel => self.cancel(),

            Command::Fit => self.in_session(|session| session.viewport.fit_soon()),
            Command::Look(angle) => self.in_session(|session| {
                session
                    .viewport
                    .turn_camera(|camera| camera.seen_from(angle))
            }),
            Command::Orthographic => settings.orthographic ^= true,
            Command::Shading => settings.shading = settings.shading.next(),
            Command::Wireframe => settings.wireframe ^= true,
            Command::Normals => settings.normals ^= true,
            Command::BoundingBox => settings.bounding_box ^= true,
            Command::Grid => settings.grid ^= true,
            Command::FileColors => settings.file_colors ^= true,
            Command::Theme => {
                settings.theme = if ui.visuals().dark_mode {
                    Theme::Light
                } else {
                    Theme::Dark
                }
            }
            Command::Keys => self.shows_keys ^= true,
        }
    }

    pub(super) fn is_available(&self, command: Command) -> bool {
        let session = self.session.as_ref();
        let revisions = session.map(|session| session.document.revisions());
        match command {
            Command::NextFile | Command::PreviousFile => self.folder.is_some(),
            Command::ShowFolder => self.folder.is_some() && self.session.is_some(),
            Command::CopyMeasurements | Command::ClearMeasurements => {
                session.is_some_and(|session| !session.sidebar.measurements.is_empty())
            }
            Command::LeaveOut => {
                session.is_some_and(|session| session.sidebar.parts.selected_label().is_some())
            }
            Command::Undo => revisions.is_some_and(Revisions::can_undo),
            Command::Redo => revisions.is_some_and(Revisions::can_redo),
            Command::LayerUp | Command::LayerDown => {
                session.is_some_and(|session| session.viewport.shows_layers())
            }
            _ => !command.needs_model() || self.contents().is_some(),
        }
    }

    /// Changes the open file's session, if there is one.
    fn in_session(&mut self, change: impl FnOnce(&mut Session)) {
        if let Some(session) = &mut self.session {
            change(session);
        }
    }

    fn revise(&mut self, next: impl FnOnce(&Recipe) -> Recipe) {
        self.in_session(|session| {
            session
                .document
                .revise(|revisions| revisions.push(next(revisions.current())))
        });
    }

    /// Revises the model from the recipe that is on screen, which is what a click refers to.
    fn revise_shown(&mut self, next: impl FnOnce(&Snapshot) -> Recipe) {
        self.in_session(|session| {
            if let Some(shown) = &session.snapshot {
                session
                    .document
                    .revise(|revisions| revisions.push_change(&shown.recipe, &next(shown)));
            }
        });
    }

    /// Lets `step` move the navigator, and flies to the new place if it says that it moved.
    fn navigate(&mut self, step: impl FnOnce(&mut FindingNavigator, &Report) -> bool) {
        self.in_session(|session| session.navigate(step));
    }

    /// Asks the user for a path, in the system's dialog if `with_dialog` is set and there is one, or else in a typed
    /// line.
    fn ask(&mut self, purpose: PathPurpose, with_dialog: bool) {
        let document = self.session.as_ref().map(|session| &session.document);
        let source =
            document.map(|document| document.path.as_deref().unwrap_or(document.name.as_ref()));
        self.prompt = Some(Prompt::new(
            purpose,
            source,
            self.system_dialog.clone().filter(|_| with_dialog),
            &self.jobs,
        ));
    }

    fn ask_to_save(&mut self, content: impl FnOnce(&Session, &Snapshot) -> Option<OutputContent>) {
        if let Some(session) = &self.session
            && let Some(snapshot) = &session.snapshot
            && let Some(content) = content(session, snapshot)
        {
            self.ask(PathPurpose::Save(Output::new(snapshot, content)), true);
        }
    }

    fn answer_handover(&mut self, goes_on: bool) {
        if let Some(copy) = self.slicer_copy.take().filter(|_| goes_on) {
            self.outputs.start("Opening the slicer", move |_| {
                copy.open().map(SaveOutcome::Handover)
            });
        }
    }

    fn toggle_tab(&mut self, tab: Tab) {
        self.in_session(|session| {
            let open = &mut session.toolbox.open;
            *open = (*open != Some(tab)).then_some(tab);
        });
    }

    /// Makes an edit that may not be possible, and tells the user if it is not.
    fn try_edit(&mut self, edit: impl FnOnce(&mut Session) -> Result<(), &'static str>) {
        if let Some(Err(why_not)) = self.session.as_mut().map(edit) {
            self.tell(why_not.into(), true);
        }
    }

    fn copy_command_line(&mut self, ui: &Ui) {
        match self.session.as_ref().map(Session::command_line) {
            Some(Ok(command)) => {
                ui.copy_text(command.clone());
                self.tell(format!("Copied: {command}"), false);
            }
            Some(Err(why_not)) => self.tell(
                wording::sentence(&format!("nothing was copied: {why_not}")),
                true,
            ),
            None => {}
        }
    }

    /// Repairs the part and opens the tab. Once it is repaired, this only opens and closes the tab.
    fn repair(&mut self) {
        if let Some(session) = &self.session
            && session.document.revisions().current().repair().is_some()
        {
            return self.toggle_tab(Tab::Repair);
        }
        self.revise(|recipe| recipe.with_repair(Some(Repair::default())));
        self.in_session(|session| session.toolbox.open = Some(Tab::Repair));
    }

    /// Adds the steps that make any mesh a solid to the repair, and opens the tab.
    fn make_solid(&mut self) {
        let Some(snapshot) = self
            .session
            .as_ref()
            .and_then(|session| session.snapshot.as_ref())
        else {
            return;
        };
        let wall_mm = snapshot.printer.min_wall_mm;
        self.revise(|recipe| {
            let repair = recipe.repair().cloned().unwrap_or_default();
            recipe.with_repair(Some(repair.with_solid_wall(Some(wall_mm))))
        });
        self.in_session(|session| session.toolbox.open = Some(Tab::Repair));
    }

    fn open_in_slicer(&mut self) {
        let Some(Session {
            snapshot: Some(snapshot),
            document,
            sidebar,
            ..
        }) = &self.session
        else {
            return;
        };
        // The recipe is the document's, since the snapshot lacks an edit that is still being made.
        let recipe = document.revisions().current();
        let handover = Handover {
            recipe: recipe
                .leaving_out(sidebar.parts.left_out_of(Target::THREE_MF, &snapshot.model)),
            snapshot: snapshot.clone(),
            name: document.name.clone(),
            is_file_current: document.is_watching()
                && document.state() == FileState::Current
                && !document.is_built(),
        };
        self.slicer_copy = None;
        self.outputs.start("Opening the slicer", move |progress| {
            handover.run(progress).map(SaveOutcome::Handover)
        });
    }

    /// Does what Escape does. It closes the palette, or else the sheet of keys, questions and notice. With none of
    /// those open it ends the pointer's mode or leaves the place in focus, or else closes the finding and deselects the
    /// part.
    fn cancel(&mut self) {
        if self.command_palette.take().is_some() {
            return;
        }
        if self.shows_keys
            || self.prompt.is_some()
            || self.slicer_copy.is_some()
            || self.notice.is_some()
        {
            self.slicer_copy = None;
            self.shows_keys = false;
            self.prompt = None;
            self.notice = None;
            return;
        }
        self.in_session(|session| {
            session.sidebar.measurements.add(None);
            if !session.viewport.put_tool_away() {
                session.sidebar.navigator.leave();
                session.sidebar.parts.select(None);
                session.sidebar.survey.lit = None;
            }
        });
    }
}

impl Session {
    /// Closes the Layers view, or opens it at the place that the user is at, or else at half the model's height.
    fn toggle_layers(&mut self) {
        let Some(snapshot) = &self.snapshot else {
            return;
        };
        let at_place = self.sidebar.navigator.layer_z_mm(snapshot);
        let z_mm = at_place.unwrap_or(snapshot.model.bounds().centre().z);
        self.viewport.toggle_layers(z_mm);
    }

    fn step_layers(&mut self, step: isize) {
        self.viewport.step_layers(step);
        self.sidebar.navigator.leave_place();
    }

    fn navigate(&mut self, step: impl FnOnce(&mut FindingNavigator, &Report) -> bool) {
        let navigator = &mut self.sidebar.navigator;
        if let Some(snapshot) = &self.viewed
            && let Some(report) = &snapshot.report
            && step(navigator, report)
            && let Some(focus) = navigator.focus(report)
        {
            if self.viewport.shows_layers()
                && let Some(z_mm) = navigator.layer_z_mm(snapshot)
            {
                self.viewport.show_layer(z_mm);
            }
            self.viewport.go_to(&focus);
            // The navigator holds this place and follows it through saves, so the view need not.
            self.viewport.focus = None;
        }
    }
}
