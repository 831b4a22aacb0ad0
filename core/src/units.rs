//! What a file's numbers mean: their unit, and which axis is up.

use glam::{DMat3, DVec3};
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Micron,
    Millimetre,
    Centimetre,
    Inch,
    Foot,
    Metre,
}

impl Unit {
    pub const ALL: [Self; 6] =
        [Self::Micron, Self::Millimetre, Self::Centimetre, Self::Inch, Self::Foot, Self::Metre];

    pub fn mm(self) -> f64 {
        [0.001, 1.0, 10.0, 25.4, 304.8, 1000.0][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["micron", "mm", "cm", "inch", "foot", "m"][self as usize]
    }
}

impl FromStr for Unit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let spelled = ["micron", "millimeter", "centimeter", "inch", "foot", "meter"];
        Self::ALL
            .into_iter()
            .find(|&unit| {
                [unit.name(), spelled[unit as usize]].iter().any(|name| name.eq_ignore_ascii_case(text))
            })
            .ok_or_else(|| "expected micron, mm, cm, inch, foot or m".into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Up {
    Y,
    #[default]
    Z,
}

impl Up {
    /// Turns this axis onto Z.
    pub fn to_z_up(self) -> DMat3 {
        match self {
            Self::Y => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
            Self::Z => DMat3::IDENTITY,
        }
    }
}

impl FromStr for Up {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "y" | "Y" => Ok(Self::Y),
            "z" | "Z" => Ok(Self::Z),
            _ => Err("expected y or z".into()),
        }
    }
}
