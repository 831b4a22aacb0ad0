//! A list that drops down, and that is searched by typing.

use super::{Row, hint};
use crate::view::Glyph;
use egui::{Key, PopupCloseBehavior, Ui};

/// The greatest height of the open list, in points.
const MAX_HEIGHT: f32 = 420.0;

/// One entry of a [`choice_list`].
#[derive(Default)]
pub struct Choice {
    pub text: String,
    pub detail: String,
    pub swatch: Option<Glyph>,
    pub is_selected: bool,
}

impl Choice {
    pub fn new(text: String, is_selected: bool) -> Self {
        Self {
            text,
            is_selected,
            ..Self::default()
        }
    }
}

/// Shows a list of the full width, which reads `shown` while it is closed. Returns the index of the entry that the user
/// chose, by a click, or by Enter for the first that matches what they typed.
pub fn choice_list(
    ui: &mut Ui,
    name: &str,
    shown: String,
    choices: impl FnOnce() -> Vec<Choice>,
) -> Option<usize> {
    let id = ui.make_persistent_id((name, "search"));
    let width = ui.available_width();
    let list = egui::ComboBox::from_id_salt(name)
        .width(width)
        .height(MAX_HEIGHT)
        .truncate()
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .selected_text(shown);
    let mut typed: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    let contents = |ui: &mut Ui| {
        ui.set_width(width - 12.0);
        let chosen = matching_rows(ui, &mut typed, &choices());
        if chosen.is_some() {
            ui.close();
        } else {
            ui.data_mut(|data| data.insert_temp(id, typed));
        }
        chosen
    };
    ui.name_inputs(name, |ui| list.show_ui(ui, contents))
        .inner
        .flatten()
}

fn matching_rows(ui: &mut Ui, typed: &mut String, choices: &[Choice]) -> Option<usize> {
    search_field(ui, "Search the list", typed).request_focus();
    let mut matching = (0..choices.len())
        .filter(|&index| {
            has_words(
                &format!("{} {}", choices[index].text, choices[index].detail),
                typed,
            )
        })
        .peekable();
    let first = matching.peek().copied();
    if first.is_none() {
        hint(ui, "Nothing matches.");
    }
    let mut chosen =
        first.filter(|_| !typed.is_empty() && ui.input(|input| input.key_pressed(Key::Enter)));
    ui.spacing_mut().item_spacing.y = 0.0;
    for index in matching {
        let choice = &choices[index];
        let row = Row {
            swatch: choice.swatch,
            text: &choice.text,
            detail: &choice.detail,
            is_selected: choice.is_selected,
            ..Row::default()
        };
        if row.show(ui).clicked() {
            chosen = Some(index);
        }
    }
    chosen
}

/// Shows a field of the full width for words to search by.
pub fn search_field(ui: &mut Ui, name: &str, typed: &mut String) -> egui::Response {
    let field = egui::TextEdit::singleline(typed).hint_text("Type to search");
    ui.add(field.desired_width(f32::INFINITY).margin(4.0))
        .accessible_name(name)
}

/// Returns whether each of the typed words is in a text, in any case.
pub fn has_words(text: &str, typed: &str) -> bool {
    let text = text.to_lowercase();
    typed
        .to_lowercase()
        .split_whitespace()
        .all(|word| text.contains(word))
}
