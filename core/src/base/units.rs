//! What a file's numbers mean: their unit, and which axis is up.

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};
use std::hash::Hash;
use std::str::FromStr;

/// The length that a file's 1 stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Unit {
    /// One unit is 0.001 mm.
    Micron,
    /// One unit is 1 mm. A file with no unit is taken to have this one.
    Millimetre,
    /// One unit is 10 mm.
    Centimetre,
    /// One unit is 25.4 mm.
    Inch,
    /// One unit is 304.8 mm.
    Foot,
    /// One unit is 1,000 mm, as in glTF.
    Metre,
}

impl Unit {
    /// Every unit, smallest first.
    pub const ALL: [Self; 6] = [
        Self::Micron,
        Self::Millimetre,
        Self::Centimetre,
        Self::Inch,
        Self::Foot,
        Self::Metre,
    ];

    /// Returns its length in millimetres.
    pub fn mm(self) -> f64 {
        match self {
            Self::Micron => 0.001,
            Self::Millimetre => 1.0,
            Self::Centimetre => 10.0,
            Self::Inch => 25.4,
            Self::Foot => 304.8,
            Self::Metre => 1000.0,
        }
    }

    /// Returns its name as `--unit` takes it.
    pub fn name(self) -> &'static str {
        self.spellings()[0]
    }

    /// Returns its name for use in a sentence, such as `inches`.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Micron => "microns",
            Self::Millimetre => "millimetres",
            Self::Centimetre => "centimetres",
            Self::Inch => "inches",
            Self::Foot => "feet",
            Self::Metre => "metres",
        }
    }

    /// Returns the names that are accepted for it, with the usual one first.
    fn spellings(self) -> &'static [&'static str] {
        match self {
            Self::Micron => &["micron", "microns"],
            Self::Millimetre => &["mm", "millimeter", "millimeters"],
            Self::Centimetre => &["cm", "centimeter", "centimeters"],
            Self::Inch => &["inch", "inches"],
            Self::Foot => &["foot", "feet"],
            Self::Metre => &["m", "meter", "meters"],
        }
    }
}

impl FromStr for Unit {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|unit| {
                unit.spellings()
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(text))
            })
            .ok_or_else(|| "expected micron, mm, cm, inch, foot or m".into())
    }
}

impl From<Unit> for &str {
    fn from(unit: Unit) -> Self {
        unit.name()
    }
}

impl TryFrom<String> for Unit {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        text.parse()
    }
}

/// The axis of a file that points away from the bed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    /// Y is up, as in glTF. A point maps to (x, −z, y).
    Y,
    /// Z is up, as printers have it.
    #[default]
    Z,
}

impl Up {
    /// Returns the rotation that turns this axis onto Z.
    pub fn to_z_up(self) -> DMat3 {
        match self {
            Self::Y => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
            Self::Z => DMat3::IDENTITY,
        }
    }
}

impl FromStr for Up {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        match text {
            "y" | "Y" => Ok(Self::Y),
            "z" | "Z" => Ok(Self::Z),
            _ => Err("expected y or z".into()),
        }
    }
}
