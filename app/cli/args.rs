//! The command line's grammar. A doc comment on an argument or a command is its text in `--help`.

use super::json;
use super::options::{CheckOptions, FolderOptions, GateOptions, PrinterOptions, ReadingOptions};
use super::values::{height, long_about, output_file, picture_size, plane, written_extensions};
use crate::gpu::ViewAngle;
use crate::view::SurfaceMap;
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use meshloupe_core::edit::{CleanUp, Edit};
use meshloupe_core::slice::Plane;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  meshloupe part.stl                          open a window that follows the file
  meshloupe part.scad                         the same for an OpenSCAD script
  meshloupe part.py --run 'python3 {in} {out}'
  meshloupe parts/                            every part of a folder, worst first
  meshloupe old.stl new.stl                   what changed, in a window
  meshloupe check parts/ --brief              a line a file
  meshloupe check part.stl --watch            a line for each save
  meshloupe repair part.stl fixed.3mf         mend it, and say what changed
  meshloupe measure part.step                 its size, bodies, smallest gap and holes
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
    /// A file to watch in a window; OLD and NEW to compare; a folder, or more files, to list. With none, a start page
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub options: FolderOptions,
    #[command(subcommand)]
    pub command: Option<CliCommand>,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Check files, or all the mesh files below a folder
    #[command(
        after_help = "Examples:\n  meshloupe check part.stl --printer mk3\n  meshloupe check parts/ --fail-on warn --baseline accepted.json\n  meshloupe check part.3mf --json --only topology"
    )]
    Check(CheckArgs),
    /// Try every weld tolerance, and recommend one
    #[command(after_help = "Example:\n  meshloupe weld scan.stl --boundary-only")]
    Weld(WeldArgs),
    /// Mend a mesh, and say what was changed and what is still wrong
    #[command(
        after_help = "Examples:\n  meshloupe repair download.stl fixed.3mf\n  meshloupe repair knight.glb knight.stl --solid --scale 60mm\n  meshloupe repair part.stl fixed.stl --dry-run --json"
    )]
    Repair(RepairArgs),
    /// Give a part's size, its bodies, the smallest gap between them, and its holes
    #[command(after_help = "Example:\n  meshloupe measure hinge.scad --json")]
    Measure(MeasureArgs),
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
    /// Say what changed between two files or folders
    #[command(
        after_help = "Examples:\n  meshloupe diff old.stl new.3mf --align -o change.png\n  git difftool -y -x 'meshloupe diff' -- part.stl"
    )]
    Diff(DiffArgs),
    /// Draw a part and its defects into a PNG, with no display
    #[command(
        after_help = "Example:\n  meshloupe render part.stl -o cut.png --view front --section y=0"
    )]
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

#[derive(Args, Default)]
pub struct CheckArgs {
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Check again after each save, until stopped
    #[arg(long, conflicts_with_all = ["report", "junit", "markdown", "github", "save_baseline", "baseline", "brief"])]
    pub watch: bool,
    /// A line a file, worst first
    #[arg(long, conflicts_with = "json")]
    pub brief: bool,
    /// One JSON object a line, a line a file
    #[arg(long)]
    pub json: bool,
    /// In the JSON, list all of a finding's places and not only the largest 100
    #[arg(long)]
    pub all_places: bool,
    /// Accept today's findings, and record them for --baseline
    #[arg(long, value_name = "FILE", value_parser = output_file())]
    pub save_baseline: Option<PathBuf>,
    /// Also write a self-contained web page with pictures
    #[arg(long, value_name = "OUT.html", value_parser = output_file())]
    pub report: Option<PathBuf>,
    /// Also write JUnit XML; with -, print it in place of the text
    #[arg(long, value_name = "OUT.xml")]
    pub junit: Option<PathBuf>,
    /// Also write a summary in Markdown; with -, print it in place of the text
    #[arg(long, value_name = "OUT.md")]
    pub markdown: Option<PathBuf>,
    /// For GitHub Actions: annotate the files, and add to the job's summary
    #[arg(long, conflicts_with = "json")]
    pub github: bool,
    #[command(flatten)]
    pub options: GateOptions,
}

impl CheckArgs {
    /// Returns how many places of each finding the JSON lists.
    pub fn max_json_places(&self) -> usize {
        if self.all_places {
            usize::MAX
        } else {
            json::LISTED_PLACES
        }
    }
}

#[derive(Args)]
pub struct WeldArgs {
    pub file: PathBuf,
    /// One JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub options: ReadingOptions,
}

#[derive(Args)]
pub struct MeasureArgs {
    pub file: PathBuf,
    /// One JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub options: PrinterOptions,
}

#[derive(Args)]
pub struct OrientArgs {
    pub file: PathBuf,
    /// One JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub options: PrinterOptions,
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
    pub options: PrinterOptions,
}

#[derive(Args)]
pub struct RepairArgs {
    #[command(flatten)]
    pub export: ExportArgs,
    /// Always end in a solid: give sheets a wall, fill thin skins, and wrap what is left
    #[arg(long)]
    pub solid: bool,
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
    pub fn clean_up(&self) -> Edit {
        Edit::CleanUp(CleanUp {
            drop_collapsed: self.drop_collapsed,
            drop_duplicates: self.drop_duplicates,
            fix_winding: self.fix_winding,
            drop_orphans: self.drop_orphans,
        })
    }
}

#[derive(Args)]
pub struct DiffArgs {
    /// A file or a folder; /dev/null for a file that was added
    pub old: PathBuf,
    /// The same; /dev/null for a file that was deleted
    pub new: PathBuf,
    /// Lay the old part over the new one before measuring, if it was turned or moved
    #[arg(long)]
    pub align: bool,
    /// Also draw the change into a picture
    #[arg(short, long, value_name = "OUT.png", value_parser = output_file())]
    pub output: Option<PathBuf>,
    /// Also write a self-contained web page with pictures
    #[arg(long, value_name = "OUT.html", value_parser = output_file())]
    pub report: Option<PathBuf>,
    /// One JSON object a line, a line a file
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub options: FolderOptions,
}

#[derive(Args)]
pub struct RenderArgs {
    pub file: PathBuf,
    /// Where to write; it replaces only a PNG, and never the model's texture
    #[arg(short, long, value_name = "OUT.png", value_parser = output_file())]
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
    pub options: CheckOptions,
}
