//! Numbers as people read them: with units and sensible digits.

use glam::DVec3;

/// Writes a whole number with its thousands marked, as in `48,212`. It must not be negative.
pub fn count(number: impl TryInto<u64>) -> String {
    let digits = number.try_into().unwrap_or(u64::MAX).to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Writes a number with its noun, as in `1 hole`, `2 holes` or `3 vertices`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    match number.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        number => format!("{} {}", count(number), plural(noun)),
    }
}

/// Returns the plural of one of the nouns that the product counts. It is no rule for all of English.
fn plural(noun: &str) -> String {
    if let Some((head, rest)) = noun.split_once(" with ") {
        format!("{} with {rest}", plural(head))
    } else if let Some(stem) = noun.strip_suffix("body") {
        format!("{stem}bodies")
    } else if noun.ends_with("vertex") {
        noun.replace("vertex", "vertices")
    } else if noun.ends_with("ch") || noun.ends_with("sh") {
        format!("{noun}es")
    } else {
        format!("{noun}s")
    }
}

/// Drops the zeros at the end of a number that has a decimal point, and then a bare point.
fn without_trailing_zeros(decimal: &str) -> &str {
    decimal.trim_end_matches('0').trim_end_matches('.')
}

/// Writes a number to at least `digits` significant digits, with no trailing zeros. A tiny or huge
/// one gets two digits and an exponent instead, as in `1.0e-7`.
pub fn significant(value: f64, digits: i32) -> String {
    let size = value.abs();
    if size == 0.0 {
        return "0".into();
    }
    if !(1e-6..1e12).contains(&size) {
        return format!("{value:.1e}");
    }
    let decimals = (digits - 1 - size.log10().floor() as i32).max(0) as usize;
    if decimals == 0 {
        let sign = if value < 0.0 { "-" } else { "" };
        return format!("{sign}{}", count(size.round() as u64));
    }
    without_trailing_zeros(&format!("{value:.decimals$}")).to_owned()
}

/// Writes a length, as in `12.5 mm`.
pub fn length(mm: f64) -> String {
    format!("{} mm", significant(mm, 3))
}

/// Writes a length as a drawing does, in mm to a hundredth and with no unit, as in `3.2`.
pub fn drawn(mm: f64) -> String {
    // An eighth of an inch is 3.175 mm. Rounding to microns first keeps noise from deciding which way that goes.
    let hundredths = ((mm * 1e3).round() / 10.0).round();
    without_trailing_zeros(&format!("{:.2}", hundredths / 100.0)).to_owned()
}

/// Writes an area, as in `12.5 mm²`, or in cm² from 100 cm² on.
pub fn area(mm2: f64) -> String {
    if mm2 >= 1e4 {
        format!("{} cm²", significant(mm2 / 1e2, 4))
    } else {
        format!("{} mm²", significant(mm2, 3))
    }
}

/// Writes a volume, as in `12.5 mm³`, or in cm³ from 1 cm³ on.
pub fn volume(mm3: f64) -> String {
    if mm3.abs() >= 1e3 {
        format!("{} cm³", significant(mm3 / 1e3, 4))
    } else {
        format!("{} mm³", significant(mm3, 3))
    }
}

/// Writes the size of a box, as in `40 × 20 × 12.5 mm`.
pub fn size(mm: DVec3) -> String {
    /// A side under this fraction of the longest is only rounding, and is written as zero.
    const NOISE_FRACTION: f64 = 1e-9;
    let noise = mm.max_element() * NOISE_FRACTION;
    let [x, y, z] = mm
        .to_array()
        .map(|side| significant(if side < noise { 0.0 } else { side }, 4));
    format!("{x} × {y} × {z} mm")
}

/// Writes coordinates as a modeller accepts them, to 0.001 mm. `feature_mm` is the size of what lies
/// there. If that is under 0.1 mm, more decimals are given, down to a hundredth of it.
pub fn point(mm: DVec3, feature_mm: f64) -> String {
    let decimals = if feature_mm > 0.0 {
        (2.0 - feature_mm.log10().floor()).clamp(3.0, 9.0) as usize
    } else {
        3
    };
    let [x, y, z] = mm.to_array().map(|value| {
        let text = format!("{value:.decimals$}");
        match without_trailing_zeros(&text) {
            "-0" => "0".to_owned(),
            text => text.to_owned(),
        }
    });
    format!("{x}, {y}, {z}")
}

/// Writes a size in memory, as in `48 kB`.
pub fn bytes(size: usize) -> String {
    match size {
        ..1_000 => counted(size, "byte"),
        1_000..1_000_000 => format!("{} kB", significant(size as f64 / 1e3, 2)),
        _ => format!("{} MB", significant(size as f64 / 1e6, 2)),
    }
}

/// Writes a choice of words, as in `a, b or c`.
pub fn alternatives<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    match words.into_iter().collect::<Vec<_>>().as_slice() {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        few => few.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plural_is_made_of_the_head_noun() {
        let nouns = [
            "object with no layers",
            "body",
            "orphan vertex",
            "flipped patch",
        ];
        let plurals = [
            "2 objects with no layers",
            "2 bodies",
            "2 orphan vertices",
            "2 flipped patches",
        ];
        assert_eq!(nouns.map(|noun| counted(2, noun)), plurals);
    }

    #[test]
    fn amounts_read_naturally() {
        assert_eq!(counted(1, "hole"), "1 hole");
        assert_eq!(counted(48_212, "orphan vertex"), "48,212 orphan vertices");
        assert_eq!(
            size(DVec3::new(40.0, 1200.04, 12.5)),
            "40 × 1,200 × 12.5 mm"
        );
        assert_eq!(length(0.000_123_4), "0.000123 mm");
        assert_eq!(volume(-1000.0), "-1 cm³");
        assert_eq!(point(DVec3::new(-1e-9, 100.0, 2.5), 10.0), "0, 100, 2.5");
    }
}
