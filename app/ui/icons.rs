//! Glyphs of the icon font, which holds only these.

pub const CHECK_CIRCLE: &str = "\u{E184}";
pub const X_CIRCLE: &str = "\u{E4F8}";
pub const WARNING: &str = "\u{E4E0}";
pub const CARET_LEFT: &str = "\u{E138}";
pub const CARET_RIGHT: &str = "\u{E13A}";
pub const EYE: &str = "\u{E220}";
pub const EYE_SLASH: &str = "\u{E224}";
pub const COPY: &str = "\u{E1CA}";
pub const CROSSHAIR: &str = "\u{E1D6}";
pub const FOLDER_OPEN: &str = "\u{E256}";
pub const RULER: &str = "\u{E6B8}";
pub const SCISSORS: &str = "\u{EAE0}";
pub const CORNERS_OUT: &str = "\u{E1D0}";
pub const ARROW_LINE_DOWN: &str = "\u{E05C}";
pub const X: &str = "\u{E4F6}";
pub const CHECK: &str = "\u{E182}";
pub const FILE: &str = "\u{E230}";
pub const HOURGLASS: &str = "\u{E2B2}";
pub const ARROWS_LEFT_RIGHT: &str = "\u{E0A0}";
