//! A number that the user clicks and types.

use egui::{DragValue, RichText, Ui};
use meshloupe_core::base::readable;
use std::ops::RangeInclusive;

/// A number's field. Unlike a slider it does not change when it is dragged, so a slip cannot resize a part.
pub struct NumberField<'a> {
    /// The name that screen readers say, and its tooltip.
    pub name: &'a str,
    pub value: f64,
    /// What follows the number, such as ` mm`.
    pub suffix: &'a str,
    pub range: RangeInclusive<f64>,
}

impl NumberField<'_> {
    /// Shows the field, and returns the number that the user has typed, if that is another.
    pub fn show(self, ui: &mut Ui) -> Option<f64> {
        let mut typed = self.value;
        self.add(ui, &mut typed, false);
        // Leaving the field gives back its rounded text, which is no change.
        (written(typed) != written(self.value)).then_some(typed)
    }

    /// Shows a field whose number a button acts on. [`Self::remembered`] has that number from the first key on, since
    /// users type and click at once. Returns whether the user pressed Enter instead.
    pub fn show_for_button(&self, ui: &mut Ui) -> bool {
        let mut typed = self.remembered(ui);
        let response = self.add(ui, &mut typed, true);
        ui.data_mut(|data| data.insert_temp(self.memory_id(), typed));
        response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
    }

    /// Returns what was last typed for a button, or else the field's own value.
    pub fn remembered(&self, ui: &Ui) -> f64 {
        ui.data(|data| data.get_temp(self.memory_id()))
            .unwrap_or(self.value)
    }

    fn memory_id(&self) -> egui::Id {
        egui::Id::unique((self.name, self.value.to_bits()))
    }

    fn add(&self, ui: &mut Ui, typed: &mut f64, follows_keys: bool) -> egui::Response {
        let hundred_percent = if self.suffix == "%" {
            100.0
        } else {
            self.value
        };
        let field = DragValue::new(typed)
            .speed(0.0)
            .range(self.range.clone())
            .clamp_existing_to_range(false)
            .suffix(RichText::new(self.suffix).weak())
            .custom_formatter(|number, _| written(number))
            .custom_parser(|text| parse(text, hundred_percent))
            .update_while_editing(follows_keys);
        let response = ui.add(field).accessible_name(self.name);
        response
            .on_hover_cursor(egui::CursorIcon::Text)
            .on_hover_text(format!("{}: click, and type another", self.name))
    }
}

fn written(number: f64) -> String {
    readable::significant(number, 4).replace(',', "")
}

/// Reads a number with a point or a comma, and perhaps `mm`, `cm` or `in`. A percentage is one of `whole`.
fn parse(text: &str, whole: f64) -> Option<f64> {
    let text = text.trim().to_lowercase().replace(',', ".");
    let suffixes = [
        ("mm", 1.0),
        ("cm", 10.0),
        ("in", 25.4),
        ("%", whole / 100.0),
        ("", 1.0),
    ];
    let (digits, factor) = suffixes
        .into_iter()
        .find_map(|(suffix, factor)| Some((text.strip_suffix(suffix)?, factor)))?;
    let number: f64 = digits.trim().parse().ok()?;
    Some(number * factor).filter(|number| number.is_finite())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_size_is_read_as_people_type_it() {
        for (text, mm) in [
            ("60", 60.0),
            (" 60 MM ", 60.0),
            ("6,5cm", 65.0),
            ("2in", 50.8),
            ("150%", 30.0),
        ] {
            assert_eq!(super::parse(text, 20.0), Some(mm), "{text}");
        }
        assert_eq!(super::parse("inf", 20.0), None);
    }
}
