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
        let hundred_percent = if self.suffix == "%" {
            100.0
        } else {
            self.value
        };
        let field = DragValue::new(&mut typed)
            .speed(0.0)
            .range(self.range)
            .clamp_existing_to_range(false)
            .suffix(RichText::new(self.suffix).weak())
            .custom_formatter(|number, _| written(number))
            .custom_parser(|text| parse(text, hundred_percent))
            .update_while_editing(false);
        let response = ui.add(field).accessible_name(self.name);
        response
            .on_hover_cursor(egui::CursorIcon::Text)
            .on_hover_text(format!("{}: click, and type another", self.name));
        // Leaving the field gives back its rounded text, which is no change.
        (written(typed) != written(self.value)).then_some(typed)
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
