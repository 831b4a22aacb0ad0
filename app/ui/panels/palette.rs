//! The command palette: every command, found by a few letters of its name or purpose.

use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::widgets::{self, Row, hint, stepped};
use egui::{Align2, Key, Modifiers, Ui};

/// A longer list of commands scrolls.
const MAX_ROWS: usize = 10;

#[derive(Default)]
pub struct CommandPalette {
    query: String,
    /// The index of the highlighted command among those that match.
    chosen: usize,
}

/// How a command matches a query, from the best way to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    StartOfName,
    WordsOfName,
    WordsOfNameAndPurpose,
}

/// Returns how a command matches a query in lower case, if it does.
fn match_of(command: Command, query: &str) -> Option<Match> {
    let has_words = |text: &str| query.split_whitespace().all(|word| text.contains(word));
    let name = command.label().to_lowercase();
    if name.starts_with(query) {
        Some(Match::StartOfName)
    } else if has_words(&name) {
        Some(Match::WordsOfName)
    } else if has_words(&format!("{name} {}", command.purpose().to_lowercase())) {
        Some(Match::WordsOfNameAndPurpose)
    } else {
        None
    }
}

/// Returns the commands that have every word of the query, the best match first.
fn matching(query: &str, commands: &[Command]) -> Vec<Command> {
    let query = query.trim().to_lowercase();
    let mut found = Vec::new();
    for &command in commands {
        if command != Command::Palette
            && let Some(rank) = match_of(command, &query)
        {
            found.push((rank, command));
        }
    }
    found.sort_by_key(|&(rank, _)| rank);
    found.into_iter().map(|(_, command)| command).collect()
}

impl CommandPalette {
    pub fn show(&mut self, ctx: &egui::Context, available: &[Command], actions: &mut Vec<Action>) {
        let pressed = |key| ctx.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let step = isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp));
        let is_confirmed = pressed(Key::Enter);
        let area = egui::Area::new(egui::Id::unique("palette"))
            .order(egui::Order::Foreground)
            .anchor(Align2::CENTER_TOP, [0.0, 70.0]);
        let shown = area.show(ctx, |ui| {
            let frame = egui::Frame::popup(ui.style()).inner_margin(8);
            frame
                .show(ui, |ui| self.contents(ui, available, step, is_confirmed))
                .inner
        });
        if shown.inner.is_some() || shown.response.clicked_elsewhere() {
            // This closes the palette.
            actions.push(Command::Palette.into());
        }
        if let Some(command) = shown.inner {
            actions.push(command.into());
        }
    }

    /// Shows the field and the matches. Returns the command that was clicked or confirmed.
    fn contents(
        &mut self,
        ui: &mut Ui,
        available: &[Command],
        step: isize,
        is_confirmed: bool,
    ) -> Option<Command> {
        ui.set_width(420.0);
        let field = egui::TextEdit::singleline(&mut self.query)
            .hint_text("Find a command")
            .desired_width(f32::INFINITY)
            .margin(6);
        let field = ui.add(field).accessible_name("Command");
        field.request_focus();
        let found = matching(&self.query, available);
        self.chosen = if field.changed() {
            0
        } else {
            stepped(Some(self.chosen), step, found.len())
        };
        let highlighted = found.get(self.chosen).copied();
        let mut to_run = if is_confirmed { highlighted } else { None };
        let reveal = (step != 0 || field.changed()).then_some(self.chosen);
        widgets::list(
            ui,
            "commands",
            found.len(),
            MAX_ROWS,
            reveal,
            |ui, index| {
                let key = found[index].key_text(ui.ctx());
                let row = Row {
                    text: found[index].label(),
                    detail: &key,
                    is_selected: index == self.chosen,
                    ..Row::default()
                };
                if row.show(ui).clicked() {
                    to_run = Some(found[index]);
                }
            },
        );
        let purpose = highlighted.map_or("No command has those words.", Command::purpose);
        hint(ui, purpose);
        to_run
    }
}
