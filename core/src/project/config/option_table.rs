//! The table of the options that decide an answer. The command line and `meshloupe.toml` share it.

use super::option::SeveralValues;
use super::{Scope, SetupOption, pattern};
use crate::base::readable;
use crate::check::{Group, PrintLimit, PrintMaterial, Printer, Verdict};
use crate::edit::{BaseCut, Edit, check_pattern};
use crate::io::DEFAULT_TOLERANCE_MM;
use glam::DVec3;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::str::FromStr;

const PRINTER_KEY: &str = "printer";
pub(super) const TOLERANCE_KEY: &str = "tolerance";

/// The distances from a STEP file's surfaces that a user may ask for.
const TOLERANCES_MM: RangeInclusive<f64> = 0.0005..=1.0;
const BASE_CUTS_MM: RangeInclusive<f64> = 0.0..=10_000.0;
const POSITIVE_NUMBERS: RangeInclusive<f64> = f64::MIN_POSITIVE..=f64::MAX;

/// Returns every row, in the order that the options are applied and shown.
pub(super) fn rows() -> Vec<SetupOption> {
    let mut rows = weld_rows();
    rows.extend(reading_rows());
    rows.extend(printer_rows());
    rows.extend(PrintLimit::ALL.iter().copied().map(limit_row));
    rows.extend(check_rows());
    rows.extend(folder_rows());
    rows.extend(gate_rows());
    rows
}

fn weld_rows() -> Vec<SetupOption> {
    vec![
        SetupOption::new(
            Scope::Reading,
            "weld",
            "How to merge vertices: auto, none, exact, or a distance in mm [default: auto]",
            |setup, text, _| {
                setup.weld = parse(text)?;
                Ok(())
            },
        )
        .with_value("HOW"),
        SetupOption::new(
            Scope::Reading,
            "boundary-only",
            "Weld only vertices on an open edge, which leaves fine detail alone",
            |setup, text, _| {
                setup.boundary_only = parse(text)?;
                Ok(())
            },
        ),
    ]
}

fn reading_rows() -> Vec<SetupOption> {
    vec![
        SetupOption::new(
            Scope::Reading,
            "unit",
            "What the file's numbers are in: micron, mm, cm, inch, foot or m",
            |setup, text, _| {
                setup.pipeline.recipe.options.unit = Some(parse(text)?);
                Ok(())
            },
        )
        .with_value("UNIT"),
        SetupOption::new(
            Scope::Reading,
            "up",
            "The file's up axis: y or z",
            |setup, text, _| {
                setup.pipeline.recipe.options.up = Some(parse(text)?);
                Ok(())
            },
        )
        .with_value("AXIS"),
        SetupOption::new(
            Scope::Reading,
            "scale",
            "Resize it by a factor, such as 2 or 150%, or to a height, such as 40mm",
            |setup, text, _| {
                setup.add_edit(Edit::Scale(parse(text)?));
                Ok(())
            },
        )
        .with_value("FACTOR|HEIGHT"),
        SetupOption::new(
            Scope::Reading,
            "cut-base",
            "Remove this much from the bottom of each object, so that it stands flat",
            |setup, text, _| {
                let mm = parse_number(text.trim().trim_end_matches("mm"), &BASE_CUTS_MM)?;
                setup.add_edit(Edit::CutBase(BaseCut { object: None, mm }));
                Ok(())
            },
        )
        .with_value("MM"),
        SetupOption::new(
            Scope::Reading,
            "without",
            "Leave out the parts whose names match, such as '*sword*'",
            |setup, text, _| {
                check_pattern(text)?;
                let mut patterns = setup.pipeline.recipe.patterns_left_out().to_vec();
                patterns.push(text.into());
                setup.add_edit(Edit::Without(patterns));
                Ok(())
            },
        )
        .with_value("PATTERN")
        .with_several(SeveralValues::AppliedInTurn),
        SetupOption::new(
            Scope::Reading,
            TOLERANCE_KEY,
            format!(
                "How far triangles may be from a STEP file's surfaces [default: {DEFAULT_TOLERANCE_MM}]"
            ),
            |setup, text, _| {
                setup.pipeline.opener.tolerance_mm = Some(parse_number(text, &TOLERANCES_MM)?);
                Ok(())
            },
        )
        .with_value("MM"),
    ]
}

fn printer_rows() -> Vec<SetupOption> {
    vec![
        SetupOption::new(
            Scope::Printer,
            PRINTER_KEY,
            "A printer that `meshloupe printers` lists, such as mk4 or \"a1 mini\" [default: a slicer project's own]",
            |setup, name, _| {
                let printer = Printer::find(name).map_err(|error| error.to_string())?;
                setup.pipeline.printer.named = Some(printer);
                // The printer's bed replaces one that an earlier section of `meshloupe.toml` gave.
                setup.pipeline.printer.build_volume_mm = None;
                Ok(())
            },
        )
        .with_value("NAME"),
        SetupOption::new(
            Scope::Printer,
            "bed",
            "The build volume in mm, such as 220x220x250",
            |setup, text, _| {
                setup.pipeline.printer.build_volume_mm = Some(parse_build_volume(text)?);
                Ok(())
            },
        )
        .with_value("XxYxZ")
        .with_several(SeveralValues::Sides)
        .conflicting_with(PRINTER_KEY),
        SetupOption::new(
            Scope::Printer,
            "material",
            format!("{} [default: a slicer project's own, or else PLA or resin]", PrintMaterial::names()),
            |setup, name, _| {
                let material = PrintMaterial::find(name).map_err(|error| error.to_string())?;
                setup.pipeline.printer.material = Some(material);
                Ok(())
            },
        )
        .with_value("NAME"),
    ]
}

fn limit_row(limit: &'static PrintLimit) -> SetupOption {
    let value_name = match limit.unit {
        "mm" => "MM",
        "°" => "DEG",
        _ => "NUMBER",
    };
    let default = limit.get(&Printer::default()).unwrap_or_default();
    let help = format!("{} [default: {default}, or the printer's]", limit.help);
    SetupOption::new(Scope::Printer, limit.key, help, move |setup, text, _| {
        let value = parse_number(text, &limit.range)?;
        setup.pipeline.printer.limits.push((limit, value));
        Ok(())
    })
    .with_value(value_name)
}

fn check_rows() -> Vec<SetupOption> {
    let groups = readable::alternatives(Group::ALL.iter().map(|group| group.name()));
    vec![
        SetupOption::new(
            Scope::Checks,
            "only",
            format!("Run only some groups of checks: {groups}"),
            |setup, text, _| {
                setup.pipeline.groups = text.split(',').map(parse).collect::<Result<_, _>>()?;
                Ok(())
            },
        )
        .with_value("GROUP,...")
        .with_several(SeveralValues::CommaList),
        SetupOption::new(
            Scope::Checks,
            "strict",
            "Make mesh flaws and all thin walls warnings, though they change no layer",
            |setup, text, _| {
                setup.pipeline.strict = parse(text)?;
                Ok(())
            },
        ),
        SetupOption::new(
            Scope::Checks,
            "bodies",
            "Fail unless it comes off the printer in this many separate pieces",
            |setup, text, _| {
                let count: NonZeroUsize =
                    parse(text).map_err(|_| "expected a whole number from 1 up")?;
                setup.pipeline.intent.bodies = Some(count.get());
                Ok(())
            },
        )
        .with_value("N"),
        SetupOption::new(
            Scope::Checks,
            "no-supports",
            "Fail if it needs supports",
            |setup, text, _| {
                setup.pipeline.intent.no_supports = parse(text)?;
                Ok(())
            },
        ),
    ]
}

fn folder_rows() -> Vec<SetupOption> {
    vec![
        SetupOption::new(
            Scope::Folders,
            "also",
            "In a folder, also take files with these extensions, such as step,scad; or all that open. Scripts that it takes are run",
            |setup, text, _| {
                setup.also = text.split(',').map(bare_extension).collect();
                Ok(())
            },
        )
        .with_value("EXT,...|all")
        .with_several(SeveralValues::CommaList),
        SetupOption::new(
            Scope::Folders,
            "exclude",
            "In a folder, leave out what matches, such as 'old/' or '*-test.stl'",
            |setup, text, origin| {
                setup.is_excluded |= pattern::matches(text, origin.file)?;
                Ok(())
            },
        )
        .with_value("PATTERN")
        .with_several(SeveralValues::AppliedInTurn),
    ]
}

fn gate_rows() -> Vec<SetupOption> {
    vec![
        SetupOption::new(
            Scope::Gate,
            "fail-on",
            "The verdict that gives exit status 1: warn or fail [default: fail]",
            |setup, text, _| {
                setup.fail_on = parse_failing_verdict(text)?;
                Ok(())
            },
        )
        .with_value("VERDICT"),
        SetupOption::new(
            Scope::Gate,
            "baseline",
            "Accept the findings in this file, so that only new or worse ones fail",
            |setup, path, origin| {
                setup.baseline = Some(origin.folder.join(path));
                Ok(())
            },
        )
        .with_value("FILE"),
    ]
}

fn parse<T: FromStr<Err: ToString>>(text: &str) -> Result<T, String> {
    text.trim()
        .parse()
        .map_err(|error: T::Err| error.to_string())
}

fn parse_number(text: &str, range: &RangeInclusive<f64>) -> Result<f64, String> {
    match parse(text) {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => Err(format!(
            "expected a number from {} to {}",
            range.start(),
            range.end()
        )),
    }
}

fn parse_build_volume(text: &str) -> Result<DVec3, String> {
    let sides: Result<Vec<f64>, _> = text
        .split(['x', 'X', '×'])
        .map(|side| parse_number(side, &POSITIVE_NUMBERS))
        .collect();
    match sides.as_deref() {
        Ok(&[x, y, z]) => Ok(DVec3::new(x, y, z)),
        _ => Err("expected three sizes in mm, such as 220x220x250".into()),
    }
}

fn parse_failing_verdict(text: &str) -> Result<Verdict, String> {
    match text.trim() {
        "warn" => Ok(Verdict::Warn),
        "fail" => Ok(Verdict::Fail),
        _ => Err("expected warn or fail".into()),
    }
}

/// Turns ` .STEP` into `step`.
fn bare_extension(text: &str) -> String {
    text.trim().trim_start_matches('.').to_lowercase()
}
