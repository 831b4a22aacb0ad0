//! STEP (AP203, AP214 and AP242): exact solids, meshed to a tolerance. The one user of `stepmesh`, whose
//! face-level functions are not a stable interface, so its version is pinned.

mod assembly;
mod conics;
mod faces;
mod solid;
mod watchdog;

use super::{Claim, Format, Head, Input, text};
use crate::base::{Error, Result, limits};
use crate::scene::Scene;

pub(super) const FORMAT: Format =
    Format { name: "STEP", extensions: &["step", "stp"], claim, read, targets: &[] };

/// A fortieth of a usual nozzle, and the size of a printer's motor step.
pub const DEFAULT_TOLERANCE_MM: f64 = 0.01;

/// OpenCascade, through CadQuery, reads what we cannot.
const CONVERTER: &str = r#"Another program can mesh it: --run "python3 -c 'import sys,cadquery as c;c.importers.importStep(sys.argv[1]).export(sys.argv[2],tolerance=0.01)' {in} {out}""#;

fn claim(head: &Head) -> Option<Claim> {
    head.text.starts_with("iso-10303-21").then_some(Claim::Certain)
}

fn read(mut input: Input) -> Result<Scene> {
    limits::STEP_BYTES.check(input.length)?;
    let (text, tolerance_mm) =
        (text::whole(&input.read_all()?), input.tolerance_mm.unwrap_or(DEFAULT_TOLERANCE_MM));
    // A parser takes a file that ends between two sections, and a save that is under way may do so.
    if memchr::memmem::rfind(text.to_ascii_uppercase().as_bytes(), b"END-ISO-10303-21").is_none() {
        return Err(Error::CutShort("it lacks its closing END-ISO-10303-21".into()));
    }
    input.progress.begin("Meshing")?;
    watchdog::run(input.progress, move |watchdog| assembly::read(&text, tolerance_mm, watchdog))
}

/// For a file that may be sound, and that we cannot mesh faithfully.
fn refusal(reason: impl std::fmt::Display) -> Error {
    Error::Refused(format!("{reason}. {CONVERTER}"))
}
