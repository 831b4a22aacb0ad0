//! The command palette: every command, found by a few letters of its name or purpose.

use crate::ui::actions::Action;
use crate::ui::commands::Command;
use crate::ui::widgets::{self, Row, hint, stepped};
use egui::{Align2, Key, Modifiers};

#[derive(Default)]
pub struct CommandPalette {
    query: String,
    chosen: usize,
}

/// Those that have every word, the best match first.
fn matching(query: &str, commands: impl Iterator<Item = Command>) -> Vec<Command> {
    let query = query.trim().to_lowercase();
    let has_words = |text: &str| query.split_whitespace().all(|word| text.contains(word));
    let rank = |command: Command| {
        let name = command.label().to_lowercase();
        let tests = [
            name.starts_with(&query),
            has_words(&name),
            has_words(&format!("{name} {}", command.purpose().to_lowercase())),
        ];
        Some((tests.iter().position(|&passes| passes)?, command))
    };
    let mut found: Vec<_> = commands.filter_map(rank).collect();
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
            egui::Frame::popup(ui.style())
                .inner_margin(8)
                .show(ui, |ui| {
                    ui.set_width(420.0);
                    let field = egui::TextEdit::singleline(&mut self.query)
                        .hint_text("Find a command")
                        .desired_width(f32::INFINITY)
                        .margin(6);
                    let field = ui.add(field).accessible_name("Command");
                    field.request_focus();
                    let found = matching(
                        &self.query,
                        available
                            .iter()
                            .copied()
                            .filter(|&command| command != Command::Palette),
                    );
                    self.chosen = if field.changed() {
                        0
                    } else {
                        stepped(Some(self.chosen), step, found.len())
                    };
                    let mut run = found.get(self.chosen).filter(|_| is_confirmed);
                    let reveal = (step != 0 || field.changed()).then_some(self.chosen);
                    widgets::list(ui, "commands", found.len(), 10, reveal, |ui, index| {
                        let key = found[index].key_text(ctx);
                        let row = Row {
                            text: found[index].label(),
                            detail: &key,
                            is_selected: index == self.chosen,
                            ..Row::default()
                        };
                        run = row.show(ui).clicked().then_some(&found[index]).or(run);
                    });
                    hint(
                        ui,
                        found
                            .get(self.chosen)
                            .map_or("No command has those words.", |command| command.purpose()),
                    );
                    run.copied()
                })
        });
        if shown.inner.inner.is_some() || shown.response.clicked_elsewhere() {
            actions.push(Command::Palette.into());
        }
        actions.extend(shown.inner.inner.map(Action::from));
    }
}
