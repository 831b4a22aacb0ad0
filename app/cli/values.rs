//! The values that options take, and the options and help that come from the core's tables.

use clap::{Arg, ArgMatches, Args, FromArgMatches};
use glam::DVec3;
use meshloupe_core::base::{Result, readable};
use meshloupe_core::check::{Group, PrintLimit, Printer};
use meshloupe_core::io::Target;
use meshloupe_core::project::Opener;
use meshloupe_core::slice::Plane;

/// An option for each [`PrintLimit`].
#[derive(Clone, Default)]
pub struct LimitArgs(pub Vec<(&'static PrintLimit, f64)>);

impl Args for LimitArgs {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(PrintLimit::ALL.iter().map(|limit| {
            let expected = format!("expected a number from {} to {}", limit.range.start(), limit.range.end());
            let parse = move |text: &str| {
                text.trim()
                    .parse()
                    .ok()
                    .filter(|value: &f64| limit.range.contains(value))
                    .ok_or(expected.clone())
            };
            let default = limit.get(&Printer::default()).unwrap_or_default();
            Arg::new(limit.key)
                .long(limit.key)
                .value_name(match limit.unit {
                    "mm" => "MM",
                    "°" => "DEG",
                    _ => "NUMBER",
                })
                .help(format!("{} [default: {default}, or the printer's]", limit.help))
                .value_parser(parse)
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for LimitArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(
            PrintLimit::ALL.iter().filter_map(|&limit| Some((limit, *matches.get_one(limit.key)?))).collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}

pub fn long_about() -> String {
    format!(
        "See whether a part will print, where it is broken, and what changed at the last save.\n\nReads {}.",
        Opener::format_names()
    )
}

pub fn only_help() -> String {
    format!(
        "Run only these groups: {}",
        Group::ALL.iter().map(|group| group.name()).collect::<Vec<_>>().join(", ")
    )
}

/// `stl, obj or 3mf`.
pub fn written_extensions() -> String {
    let mut extensions: Vec<_> = Target::all().map(|target| target.extension).collect();
    extensions.dedup();
    readable::alternatives(extensions)
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|value: &f64| *value > 0.0 && value.is_finite())
        .ok_or("expected a number above zero, such as 0.8")
}

fn sides<const N: usize>(text: &str) -> Option<[f64; N]> {
    text.split(['x', 'X', '×']).map(|side| positive(side).ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub fn build_volume(text: &str) -> Result<DVec3, &'static str> {
    sides(text).map(DVec3::from).ok_or("expected three sizes in mm, such as 220x220x250")
}

pub fn picture_size(text: &str) -> Result<[u32; 2], &'static str> {
    let size = sides(text)
        .filter(|size| size.iter().all(|side| side.fract() == 0.0 && (16.0..=8192.0).contains(side)));
    size.map(|size| size.map(|side| side as u32))
        .ok_or("expected two sizes from 16 to 8192 pixels, such as 1280x800")
}

pub fn plane(text: &str) -> Result<Plane, &'static str> {
    let plane = text.split_once('=').and_then(|(axis, position)| {
        let axis = ["x", "y", "z"].iter().position(|name| name.eq_ignore_ascii_case(axis))?;
        Some(Plane { axis, position_mm: position.parse().ok().filter(|mm: &f64| mm.is_finite())? })
    });
    plane.ok_or("expected an axis and a position in mm, such as z=5")
}

pub fn height(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|mm: &f64| *mm >= 0.0 && mm.is_finite())
        .ok_or("expected a height above the bed in mm, such as 4.2")
}

pub fn tolerance(text: &str) -> Result<f64, &'static str> {
    positive(text)
        .ok()
        .filter(|mm| (0.0005..=1.0).contains(mm))
        .ok_or("expected a distance from 0.0005 to 1 mm")
}
