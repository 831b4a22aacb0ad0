//! The command line's grammar.

use super::values::{
    LimitArgs, build_volume, height, long_about, only_help, picture_size, plane, tolerance,
    written_extensions,
};
use crate::picture::SurfaceMap;
use crate::render::ViewAngle;
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use glam::DVec3;
use meshloupe_core::base::{Unit, Up};
use meshloupe_core::check::{Group, Printer, PrinterChoice};
use meshloupe_core::edit::{CleanUp, Edit, Recipe, Scale, Weld};
use meshloupe_core::io::DEFAULT_TOLERANCE_MM;
use meshloupe_core::project::{BuildCommand, Opener, Pipeline};
use meshloupe_core::scene::Options;
use meshloupe_core::slice::Plane;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  meshloupe part.stl                          open a window that follows the file
  meshloupe part.scad                         the same for an OpenSCAD script
  meshloupe part.py --run 'python3 {in} {out}'
  meshloupe check parts/ --fail-on warn       check a folder, as in CI
  meshloupe check part.stl --watch            a line for each save
  meshloupe repair part.stl fixed.3mf         mend it, and say what changed
  meshloupe weld scan.stl                     find a safe weld tolerance
  meshloupe convert scan.stl out.3mf --weld 0.01
  meshloupe orient part.stl                   the best ways to stand it
  meshloupe diff old.stl new.3mf
  meshloupe render part.stl -o preview.png

Exit status: 0 fine; 1 it won't print, or the files differ; 2 unreadable input or wrong usage.";

/// See whether a part will print, where it is broken, and what changed at the last save.
#[derive(Parser)]
#[command(name = "meshloupe", version, long_about = long_about(), after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Cli {
    /// Open this in a window and watch it; without one, a start page with samples
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(subcommand)]
    pub command: Option<CliCommand>,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Check files, or all the mesh files below a folder
    #[command(
        after_help = "Examples:\n  meshloupe check part.stl --printer mk3\n  meshloupe check parts/ --report report.html\n  meshloupe check part.3mf --json --only topology"
    )]
    Check(CheckArgs),
    /// Try every weld tolerance, and recommend one
    #[command(after_help = "Example:\n  meshloupe weld scan.stl --boundary-only")]
    Weld(WeldArgs),
    /// Mend a mesh, and say what was changed and what is still wrong
    #[command(
        after_help = "Examples:\n  meshloupe repair download.stl fixed.3mf\n  meshloupe repair part.stl fixed.stl --dry-run --json"
    )]
    Repair(ExportArgs),
    /// Find the best ways to stand a part on the bed
    #[command(
        after_help = "Examples:\n  meshloupe orient part.stl\n  meshloupe convert part.stl stood.3mf --orient best"
    )]
    Orient(OrientArgs),
    /// Write a mesh in another format, and say what that loses
    #[command(
        after_help = "Examples:\n  meshloupe convert project.3mf part.stl --dry-run\n  meshloupe convert scan.stl fixed.3mf --weld 0.01 --fix-winding"
    )]
    Convert(ConvertArgs),
    /// Say what changed between two files
    #[command(
        after_help = "Examples:\n  meshloupe diff old.stl new.3mf\n  git difftool -y -x 'meshloupe diff' -- part.stl"
    )]
    Diff(DiffArgs),
    /// Draw a part and its defects into a PNG, with no display
    #[command(after_help = "Example:\n  meshloupe render part.stl -o cut.png --view front --section y=0")]
    Render(RenderArgs),
    /// List the built-in printers
    Printers {
        /// One JSON object a line, a line a printer
        #[arg(long)]
        json: bool,
    },
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  meshloupe completions bash > ~/.local/share/bash-completion/completions/meshloupe"
    )]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// Build the mesh from the file with a program, as in 'python3 {in} {out}'
    #[arg(long, value_name = "COMMAND")]
    run: Option<BuildCommand>,
    #[arg(long, value_name = "MM", value_parser = tolerance, help = format!("How far triangles may be from a STEP file's surfaces [default: {DEFAULT_TOLERANCE_MM}]"))]
    tolerance: Option<f64>,
    /// How to merge vertices: auto, none, exact, or a distance in mm
    #[arg(long, value_name = "HOW", default_value = "auto")]
    pub weld: Weld,
    /// Weld only vertices on an open edge, which leaves fine detail alone
    #[arg(long)]
    pub boundary_only: bool,
    /// What the file's numbers are in: micron, mm, cm, inch, foot or m
    #[arg(long)]
    unit: Option<Unit>,
    /// The file's up axis: y or z
    #[arg(long, value_name = "AXIS")]
    up: Option<Up>,
    /// Resize it by a factor, such as 2 or 150%, or to a height, such as 40mm
    #[arg(long, value_name = "FACTOR|HEIGHT")]
    scale: Option<Scale>,
}

impl Reading {
    pub fn opener(&self) -> Opener {
        Opener { command: self.run.clone(), tolerance_mm: self.tolerance }
    }

    pub fn recipe(&self) -> Recipe {
        let unedited = Recipe {
            options: Options { unit: self.unit, up: self.up },
            edits: self.scale.map(Edit::Scale).into_iter().collect(),
        };
        unedited.with_mesh_edits([Edit::Weld { weld: self.weld, boundary_only: self.boundary_only }])
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Printer")]
pub struct PrinterArgs {
    /// A printer that `meshloupe printers` lists, such as mk4 or "a1 mini" [default: a slicer project's own]
    #[arg(long, value_name = "NAME", value_parser = Printer::find)]
    printer: Option<Printer>,
    /// The build volume in mm, such as 220x220x250
    #[arg(long, value_name = "XxYxZ", value_parser = build_volume, conflicts_with = "printer")]
    bed: Option<DVec3>,
    #[command(flatten)]
    limits: LimitArgs,
}

impl PrinterArgs {
    pub fn choice(&self) -> PrinterChoice {
        PrinterChoice {
            named: self.printer.clone(),
            build_volume_mm: self.bed,
            limits: self.limits.0.clone(),
        }
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Checks")]
pub struct Checks {
    #[arg(help = only_help(), long, value_name = "GROUP,...", value_delimiter = ',')]
    only: Vec<Group>,
    /// Make mesh flaws and all thin walls warnings, though they change no layer
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    printer: PrinterArgs,
}

impl Checks {
    pub fn pipeline(&self, reading: &Reading) -> Pipeline {
        Pipeline {
            opener: reading.opener(),
            recipe: reading.recipe(),
            strict: self.strict,
            printer: self.printer.choice(),
            groups: if self.only.is_empty() { Group::ALL.to_vec() } else { self.only.clone() },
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
pub struct CheckArgs {
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// In a folder, also take files with these extensions, such as step,scad; or all that open
    #[arg(long, value_name = "EXT,...|all", value_delimiter = ',')]
    pub also: Vec<String>,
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
pub struct WeldArgs {
    pub file: PathBuf,
    /// One JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct OrientArgs {
    pub file: PathBuf,
    /// One JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub printer: PrinterArgs,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Orient {
    Best,
}

#[derive(Args)]
pub struct ExportArgs {
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    #[arg(value_name = "OUT", help = format!("Its extension picks the format: {}", written_extensions()))]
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
    /// Stand it as `meshloupe orient` suggests first
    #[arg(long, value_name = "HOW")]
    pub orient: Option<Orient>,
    #[command(flatten)]
    pub printer: PrinterArgs,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct ConvertArgs {
    #[command(flatten)]
    pub export: ExportArgs,
    /// Drop vertices that nothing uses
    #[arg(long, help_heading = "Clean-up")]
    drop_orphans: bool,
    /// Drop triangles that repeat a vertex
    #[arg(long, help_heading = "Clean-up")]
    drop_collapsed: bool,
    /// Drop copies of a triangle
    #[arg(long, help_heading = "Clean-up")]
    drop_duplicates: bool,
    /// Make the winding consistent and outward; cavities stay cavities
    #[arg(long, help_heading = "Clean-up")]
    fix_winding: bool,
}

impl ConvertArgs {
    pub fn recipe(&self) -> Recipe {
        let Self { drop_orphans, drop_collapsed, drop_duplicates, fix_winding, .. } = *self;
        let recipe = self.export.reading.recipe();
        let clean_up = Edit::CleanUp(CleanUp { drop_collapsed, drop_duplicates, fix_winding, drop_orphans });
        recipe.with_mesh_edits(recipe.mesh_edits().chain([clean_up]))
    }
}

#[derive(Args)]
pub struct DiffArgs {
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
pub struct RenderArgs {
    pub file: PathBuf,
    /// Where to write; it replaces only a PNG, and never the model's texture
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = picture_size)]
    pub size: [u32; 2],
    /// Where it is seen from [default: iso; below for the overhang map, above for a layer]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub view: Option<ViewAngle>,
    /// What the surface's colour tells
    #[arg(long, value_name = "BY", default_value = "plain")]
    pub shade: SurfaceMap,
    /// Cut the part open at a plane, such as z=5
    #[arg(long, value_name = "AXIS=MM", value_parser = plane)]
    pub section: Option<Plane>,
    /// Show the layer at this height above the bed, with what was found in it
    #[arg(long, value_name = "MM", value_parser = height, conflicts_with_all = ["section", "shade"])]
    pub layer: Option<f64>,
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
