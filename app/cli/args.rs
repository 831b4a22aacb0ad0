//! The command line's grammar.

use crate::portrait::Surface;
use crate::printers::Printer;
use crate::render::View;
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use glam::DVec3;
use meshloupe_core::check::Group;
use meshloupe_core::section::Plane;
use meshloupe_core::{Options, Repairs, Unit, Up, Weld};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  meshloupe part.stl                          open a window that follows the file
  meshloupe check parts/ --fail-on warn       check a folder, as in CI
  meshloupe check part.stl --watch            a line for each save
  meshloupe weld scan.stl                     find a safe weld tolerance
  meshloupe convert scan.stl out.3mf --weld 0.01
  meshloupe diff old.stl new.3mf
  meshloupe render part.stl -o part.png

Exit status: 0 fine; 1 it won't print, or the files differ; 2 unreadable input or wrong usage.";

/// See whether a part will print, where it is broken, and what changed at the last save.
///
/// Reads STL, OBJ, 3MF, PLY and glTF.
#[derive(Parser)]
#[command(name = "meshloupe", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Cli {
    /// Open this in a window and watch it; without one, a start page with samples
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check files, or all the mesh files below a folder
    #[command(
        after_help = "Examples:\n  meshloupe check part.stl --printer mk3\n  meshloupe check parts/ --report report.html\n  meshloupe check part.3mf --json --only topology"
    )]
    Check(Check),
    /// Try every weld tolerance, and recommend one
    #[command(after_help = "Example:\n  meshloupe weld scan.stl --boundary-only")]
    Weld(Sweep),
    /// Write a mesh as STL, OBJ, 3MF, PLY or GLB, and say what that loses
    #[command(
        after_help = "Examples:\n  meshloupe convert project.3mf part.stl --dry-run\n  meshloupe convert scan.stl fixed.3mf --weld 0.01 --fix-winding"
    )]
    Convert(Convert),
    /// Say what changed between two files
    #[command(
        after_help = "Examples:\n  meshloupe diff old.stl new.3mf\n  git difftool -y -x 'meshloupe diff' -- part.stl"
    )]
    Diff(Diff),
    /// Draw a part and its defects into a PNG, with no display
    #[command(after_help = "Example:\n  meshloupe render part.stl -o cut.png --view front --section y=0")]
    Render(Render),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  meshloupe completions bash > ~/.local/share/bash-completion/completions/meshloupe"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// How to merge vertices: auto, none, exact, or a distance in mm
    #[arg(long, value_name = "HOW", default_value = "auto")]
    weld: Weld,
    /// Weld only vertices on an open edge, which leaves fine detail alone
    #[arg(long)]
    boundary_only: bool,
    /// What the file's numbers are in: micron, mm, cm, inch, foot or m
    #[arg(long)]
    unit: Option<Unit>,
    /// The file's up axis: y or z
    #[arg(long, value_name = "AXIS")]
    up: Option<Up>,
}

impl Reading {
    pub fn options(self) -> Options {
        Options {
            weld: self.weld,
            boundary_only: self.boundary_only,
            unit: self.unit,
            up: self.up,
            ..Options::default()
        }
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Checks")]
pub struct Checks {
    /// Run only these groups: topology, intersections, walls, overhangs, fit
    #[arg(long, value_name = "GROUP,...", value_delimiter = ',')]
    only: Vec<Group>,
    /// The thinnest wall that prints [default: 0.8, or the printer's]
    #[arg(long, value_name = "MM", value_parser = positive)]
    min_wall: Option<f64>,
    /// The steepest lean from vertical that prints [default: 45, or the printer's]
    #[arg(long, value_name = "DEG", value_parser = angle)]
    overhang: Option<f64>,
    /// The build volume in mm, such as 220x220x250
    #[arg(long, value_name = "XxYxZ", value_parser = build_volume, conflicts_with = "printer")]
    bed: Option<DVec3>,
    /// A built-in printer, by part of its name, such as mk3 or "a1 mini"
    #[arg(long, value_name = "NAME", value_parser = Printer::find)]
    printer: Option<Printer>,
}

impl Checks {
    pub fn groups(&self) -> &[Group] {
        if self.only.is_empty() { &Group::ALL } else { &self.only }
    }

    pub fn printer(&self) -> Printer {
        let base = self.printer.clone().unwrap_or_default();
        Printer {
            min_wall_mm: self.min_wall.unwrap_or(base.min_wall_mm),
            overhang_degrees: self.overhang.unwrap_or(base.overhang_degrees),
            build_volume_mm: self.bed.or(base.build_volume_mm),
            ..base
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum FailOn {
    Warn,
    #[default]
    Fail,
}

#[derive(Args, Default)]
pub struct Check {
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Check again after each save, until stopped
    #[arg(long)]
    pub watch: bool,
    /// The verdict that gives exit status 1
    #[arg(long, value_name = "VERDICT", default_value = "fail")]
    pub fail_on: FailOn,
    /// Also write a self-contained web page with pictures
    #[arg(long, value_name = "OUT.html", conflicts_with = "watch")]
    pub report: Option<PathBuf>,
    /// One JSON object a line, a line a file
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub checks: Checks,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Sweep {
    pub file: PathBuf,
    /// One JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Convert {
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// Its extension picks the format: stl, obj, 3mf, ply or glb
    #[arg(value_name = "OUT")]
    pub output: PathBuf,
    /// Only say what would be lost
    #[arg(long)]
    pub dry_run: bool,
    /// Replace files that exist; never the input
    #[arg(long)]
    pub force: bool,
    /// Write STL as text
    #[arg(long, visible_alias = "ascii")]
    pub text: bool,
    /// One JSON object
    #[arg(long)]
    pub json: bool,
    /// Drop vertices that nothing uses
    #[arg(long, help_heading = "Repairs")]
    drop_orphans: bool,
    /// Drop triangles that repeat a vertex
    #[arg(long, help_heading = "Repairs")]
    drop_collapsed: bool,
    /// Drop copies of a triangle
    #[arg(long, help_heading = "Repairs")]
    drop_duplicates: bool,
    /// Make the winding consistent and outward; cavities stay cavities
    #[arg(long, help_heading = "Repairs")]
    fix_winding: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Convert {
    pub fn options(&self) -> Options {
        let Self { drop_orphans, drop_collapsed, drop_duplicates, fix_winding, .. } = *self;
        Options {
            repairs: Repairs { drop_collapsed, drop_duplicates, fix_winding, drop_orphans },
            ..self.reading.options()
        }
    }
}

#[derive(Args)]
pub struct Diff {
    pub old: PathBuf,
    pub new: PathBuf,
    /// One JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub checks: Checks,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Render {
    pub file: PathBuf,
    /// Where to write; it replaces only a PNG
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = picture_size)]
    pub size: [u32; 2],
    #[arg(long, value_name = "NAME", default_value = "iso", ignore_case = true)]
    pub view: View,
    /// What the surface's colour tells
    #[arg(long, value_name = "BY", default_value = "plain")]
    pub shade: Surface,
    /// Cut the part open at a plane, such as z=5
    #[arg(long, value_name = "AXIS=MM", value_parser = plane)]
    pub section: Option<Plane>,
    /// On a light background
    #[arg(long)]
    pub light: bool,
    /// One JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub checks: Checks,
    #[command(flatten)]
    pub reading: Reading,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|value: &f64| *value > 0.0 && value.is_finite())
        .ok_or("expected a number above zero, such as 0.8")
}

fn angle(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|degrees| (0.0..=90.0).contains(degrees)).ok_or("expected an angle from 0 to 90")
}

fn sides<const N: usize>(text: &str) -> Option<[f64; N]> {
    text.split(['x', 'X', '×']).map(|side| positive(side).ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn build_volume(text: &str) -> Result<DVec3, &'static str> {
    sides(text).map(DVec3::from).ok_or("expected three sizes in mm, such as 220x220x250")
}

fn picture_size(text: &str) -> Result<[u32; 2], &'static str> {
    let size = sides(text)
        .filter(|size| size.iter().all(|side| side.fract() == 0.0 && (16.0..=8192.0).contains(side)));
    size.map(|size| size.map(|side| side as u32))
        .ok_or("expected two sizes from 16 to 8192 pixels, such as 1280x800")
}

fn plane(text: &str) -> Result<Plane, &'static str> {
    let plane = text.split_once('=').and_then(|(axis, position)| {
        let axis = ["x", "y", "z"].iter().position(|name| name.eq_ignore_ascii_case(axis))?;
        Some(Plane { axis, position_mm: position.parse().ok().filter(|mm: &f64| mm.is_finite())? })
    });
    plane.ok_or("expected an axis and a position in mm, such as z=5")
}
