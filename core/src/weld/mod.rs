//! Merging vertices, and judging what that does.

mod effects;
mod merge;
mod sweep;

pub use effects::Effects;
pub use merge::{Welded, weld_exact, weld_within};
pub use sweep::{Advice, Step, Sweep};

use crate::amount;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Weld {
    /// Exact for formats that split vertices, none for those that store topology.
    #[default]
    Auto,
    /// The file's own indexing.
    None,
    Exact,
    /// A distance in mm, as placed.
    Within(f64),
}

impl Weld {
    pub fn from_mm(tolerance: f64) -> Self {
        if tolerance > 0.0 { Self::Within(tolerance) } else { Self::Exact }
    }
}

impl FromStr for Weld {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "none" => Ok(Self::None),
            "exact" => Ok(Self::Exact),
            number => match number.parse::<f64>() {
                Ok(mm) if mm >= 0.0 && mm.is_finite() => Ok(Self::from_mm(mm)),
                _ => Err("expected auto, none, exact, or a distance in mm such as 0.01".into()),
            },
        }
    }
}

impl std::fmt::Display for Weld {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Auto => formatter.write_str("auto"),
            Self::None => formatter.write_str("none"),
            Self::Exact => formatter.write_str("exact"),
            Self::Within(mm) => formatter.write_str(&amount::length(*mm)),
        }
    }
}
