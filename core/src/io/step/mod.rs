//! Reads STEP (AP203, AP214 and AP242), whose exact solids are meshed to a tolerance.
//!
//! `stepmesh` parses the text and meshes single faces. This is its only user, and its version is
//! pinned because its face-level functions are not a stable interface. Which solids there are,
//! where they stand and which of them are hidden is read here, since its assembly reader drops what
//! it does not know.
//!
//! `build` runs the stages: `relations` indexes the products, `assembly` finds each occurrence of a
//! body, `account` decides which are printed, and `solid` meshes them. A file that cannot be meshed
//! faithfully is refused.
//!
//! STEP's words: a *product* is a part or an assembly, and a *usage* puts one product into another. A product's shape
//! is a *representation*, which lists *items* such as bodies in one coordinate system. A *mapped item* places another
//! representation. An *aspect* is a portion of a product's shape.

mod account;
mod assembly;
mod build;
mod conics;
mod entities;
mod faces;
mod items;
mod parts;
mod placement;
mod relations;
mod schema;
mod solid;
mod syntax;
mod tessellation;
mod torus;
mod units;
mod visibility;
mod watchdog;

use super::{Confidence, Format, Head, Input, text};
use crate::base::{Error, Result, limits};
use crate::scene::Scene;

pub(super) const FORMAT: Format = Format {
    name: "STEP",
    extensions: &["step", "stp"],
    claim,
    read,
    targets: &[],
};

/// How far triangles may stray from a STEP file's exact surfaces by default. It is a fortieth of a usual nozzle's
/// width, and the size of a printer's motor step.
pub const DEFAULT_TOLERANCE_MM: f64 = 0.01;

/// The advice that ends each refusal. OpenCascade, through CadQuery, reads what we cannot.
const CONVERTER: &str = r#"Another program can mesh it: --run "python3 -c 'import sys,cadquery as c;c.Compound.makeCompound(c.importers.importStep(sys.argv[1]).vals()).exportStl(sys.argv[2],0.01,relative=False)' {in} {out}""#;

const END_MARK: &[u8] = b"END-ISO-10303-21";

fn claim(head: &Head) -> Option<Confidence> {
    match syntax::after_leading_comments(&head.text) {
        Some(text) => text
            .starts_with("iso-10303-21")
            .then_some(Confidence::Certain),
        // No other format begins with such a comment, and this one is longer than the head.
        None => (head.length > head.bytes.len() as u64).then_some(Confidence::Possible),
    }
}

fn read(mut input: Input) -> Result<Scene> {
    limits::STEP_BYTES.check(input.length)?;
    let text = syntax::normalize(&text::whole(&input.read_all()?));
    let tolerance_mm = input.tolerance_mm.unwrap_or(DEFAULT_TOLERANCE_MM);
    // The parser would accept a file that ends between two sections, as a save that is under way may do.
    if !text
        .windows(END_MARK.len())
        .rev()
        .any(|word| word.eq_ignore_ascii_case(END_MARK))
    {
        return Err(Error::CutShort(
            "it lacks its closing END-ISO-10303-21".into(),
        ));
    }
    input.progress.begin("Meshing")?;
    watchdog::run(input.progress, move |watchdog| {
        build::scene(&text, tolerance_mm, watchdog)
    })
}

/// Returns the error for a file that may be sound, and that we cannot mesh faithfully.
fn refusal(reason: impl std::fmt::Display) -> Error {
    Error::Refused(format!("{reason}. {CONVERTER}"))
}

/// Returns the words with which a message names a body.
fn label(name: &str, id: u64) -> String {
    if name.is_empty() {
        format!("the body #{id}")
    } else {
        format!("the body \"{name}\" (#{id})")
    }
}
