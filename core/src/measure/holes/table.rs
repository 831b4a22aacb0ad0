//! The table of holes, in which like holes share a row.

use super::Hole;
use crate::base::{Classes, readable};

/// Holes of one size and kind.
#[derive(Clone, Debug)]
pub struct HoleRow {
    /// There is at least one.
    pub holes: Vec<Hole>,
}

/// Returns a row for each sort of hole, the narrowest first.
pub fn hole_table(holes: &[Hole]) -> Vec<HoleRow> {
    let classes = Classes::by_key(holes.iter().map(sort_of));
    let mut rows = vec![HoleRow { holes: Vec::new() }; classes.firsts.len()];
    for (hole, class) in holes.iter().zip(classes.of_item) {
        rows[class].holes.push(hole.clone());
    }
    // Rounding must not decide the order, or a turned part would get another table.
    rows.sort_by_cached_key(|row| {
        (
            (row.holes[0].diameter_mm * 100.0).round() as i64,
            row.sort(),
        )
    });
    rows
}

fn sort_of(hole: &Hole) -> String {
    format!(
        "{} {} {}",
        hole.size(),
        hole.extent(),
        hole.recesses_in_words()
    )
}

impl HoleRow {
    /// Returns a text that is the same for the row of such holes in any version of the part.
    pub fn sort(&self) -> String {
        sort_of(&self.holes[0])
    }

    /// Returns `4 × Ø3.2 through`.
    pub fn title(&self) -> String {
        let hole = &self.holes[0];
        let comma = if hole.through { "" } else { "," };
        format!(
            "{} × {}{comma} {}",
            readable::count(self.holes.len()),
            hole.size(),
            hole.extent()
        )
    }

    /// Names the fastener that they have the standard size for.
    pub fn fits(&self) -> Option<String> {
        self.holes[0].fits()
    }

    /// Gives what the title leaves out: the length of holes that go through, and the recesses.
    pub fn details(&self) -> String {
        let hole = &self.holes[0];
        let mut phrases = Vec::new();
        if hole.through {
            let depths = || self.holes.iter().map(|hole| hole.depth_mm);
            let [least, most] = [
                depths().fold(f64::INFINITY, f64::min),
                depths().fold(0.0, f64::max),
            ]
            .map(readable::drawn);
            phrases.push(if least == most {
                format!("{least} long")
            } else {
                format!("{least} to {most} long")
            });
        }
        phrases.extend(hole.recesses.iter().map(ToString::to_string));
        phrases.join(", ")
    }
}
