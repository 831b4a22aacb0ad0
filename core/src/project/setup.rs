//! The options that decide an answer, by name. The command line and `meshloupe.toml` share this table.

use super::Pipeline;
use crate::base::{Result, readable};
use crate::check::{Group, PrintLimit, Printer, Verdict};
use crate::edit::{Edit, Weld};
use crate::io::DEFAULT_TOLERANCE_MM;
use glam::DVec3;
use glob::{MatchOptions, Pattern};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// What holds for one file, once its project's options and the user's are applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// How it is opened and checked.
    pub pipeline: Pipeline,
    /// The least verdict that fails the gate.
    pub fail_on: Verdict,
    /// The file of findings that are accepted.
    pub baseline: Option<PathBuf>,
    pub(super) is_excluded: bool,
    /// The extensions that count in a folder besides the usual ones.
    pub(super) also: Vec<String>,
    /// Whether the user gave that list. Only then may a file that it brings be built.
    pub(super) is_also_from_user: bool,
    weld: Weld,
    boundary_only: bool,
}

/// Where an option was given: what its paths and patterns start from, and the file from there.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub folder: &'a Path,
    pub file: &'a Path,
}

/// The commands that take an option. Each takes those of the scopes before it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// All that open a file.
    Reading,
    /// Those that judge by a printer.
    Printer,
    /// Those that run the checks.
    Checks,
    /// Those that take folders.
    Folders,
    /// `check` alone.
    Gate,
}

type Apply = Box<dyn Fn(&mut Setup, &str, Origin) -> Result<(), String> + Send + Sync>;

/// One option.
pub struct SetupOption {
    /// Its name after `--`, and its key.
    pub key: &'static str,
    /// What its value is called. `None` for a switch, whose value is `true` or `false`.
    pub value_name: Option<&'static str>,
    /// What it does, in a line.
    pub help: String,
    /// Which commands take it.
    pub scope: Scope,
    apply: Apply,
}

fn parsed<T: std::str::FromStr<Err: ToString>>(text: &str) -> Result<T, String> {
    text.trim()
        .parse()
        .map_err(|error: T::Err| error.to_string())
}

fn number(text: &str, range: &std::ops::RangeInclusive<f64>) -> Result<f64, String> {
    let number = parsed(text).ok().filter(|value| range.contains(value));
    number.ok_or_else(|| {
        format!(
            "expected a number from {} to {}",
            range.start(),
            range.end()
        )
    })
}

fn build_volume(text: &str) -> Result<DVec3, String> {
    let sides: Result<Vec<f64>, _> = text
        .split(['x', 'X', '×'])
        .map(|side| number(side, &(f64::MIN_POSITIVE..=f64::MAX)))
        .collect();
    let sides = sides
        .ok()
        .and_then(|sides| <[f64; 3]>::try_from(sides).ok());
    sides
        .map(DVec3::from)
        .ok_or_else(|| "expected three sizes in mm, such as 220x220x250".into())
}

/// As in `.gitignore`: a pattern with no slash inside matches at any depth, and a folder matches all below it.
pub(super) fn matches(pattern: &str, file: &Path) -> Result<bool, String> {
    let pattern = pattern.trim().replace('\\', "/");
    let pattern = pattern.trim_end_matches('/');
    let whole = if pattern.contains('/') {
        pattern
            .trim_start_matches("./")
            .trim_start_matches('/')
            .into()
    } else {
        format!("**/{pattern}")
    };
    let whole = Pattern::new(&whole).map_err(|error| error.msg)?;
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        ..MatchOptions::new()
    };
    Ok(file.ancestors().any(|path| {
        !path.as_os_str().is_empty() && whole.matches_with(&path.to_string_lossy(), options)
    }))
}

impl SetupOption {
    fn new(
        scope: Scope,
        (key, value_name): (&'static str, &'static str),
        help: impl Into<String>,
        apply: impl Fn(&mut Setup, &str, Origin) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            key,
            value_name: Some(value_name).filter(|name| !name.is_empty()),
            help: help.into(),
            scope,
            apply: Box::new(apply),
        }
    }

    /// One whose value replaces a field.
    fn field<T: 'static>(
        scope: Scope,
        names: (&'static str, &'static str),
        help: impl Into<String>,
        field: fn(&mut Setup) -> &mut T,
        parse: fn(&str) -> Result<T, String>,
    ) -> Self {
        Self::new(scope, names, help, move |setup, text, _| {
            parse(text).map(|value| *field(setup) = value)
        })
    }

    /// Every option, in the order that they are applied.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<SetupOption>> = LazyLock::new(|| {
            [reading(), printer(), checking()]
                .into_iter()
                .flatten()
                .collect()
        });
        &ALL
    }

    /// By its key.
    pub fn named(key: &str) -> Option<&'static Self> {
        Self::all().iter().find(|option| option.key == key)
    }

    /// Says what is wrong with a value, if anything.
    pub fn check(&self, text: &str) -> Result<(), String> {
        self.apply(
            &mut Setup::default(),
            text,
            Origin {
                folder: Path::new(""),
                file: Path::new(""),
            },
        )
    }

    pub(super) fn apply(
        &self,
        setup: &mut Setup,
        text: &str,
        origin: Origin,
    ) -> Result<(), String> {
        (self.apply)(setup, text, origin)
    }

    /// Whether several values are one list with commas. Otherwise each is applied by itself.
    pub fn is_list(&self) -> bool {
        self.value_name.is_some_and(|name| name.contains(",..."))
    }
}

fn reading() -> Vec<SetupOption> {
    let scope = Scope::Reading;
    vec![
        SetupOption::field(
            scope,
            ("weld", "HOW"),
            "How to merge vertices: auto, none, exact, or a distance in mm [default: auto]",
            |setup| &mut setup.weld,
            parsed,
        ),
        SetupOption::field(
            scope,
            ("boundary-only", ""),
            "Weld only vertices on an open edge, which leaves fine detail alone",
            |setup| &mut setup.boundary_only,
            parsed,
        ),
        SetupOption::field(
            scope,
            ("unit", "UNIT"),
            "What the file's numbers are in: micron, mm, cm, inch, foot or m",
            |setup| &mut setup.pipeline.recipe.options.unit,
            |text| parsed(text).map(Some),
        ),
        SetupOption::field(
            scope,
            ("up", "AXIS"),
            "The file's up axis: y or z",
            |setup| &mut setup.pipeline.recipe.options.up,
            |text| parsed(text).map(Some),
        ),
        SetupOption::field(
            scope,
            ("scale", "FACTOR|HEIGHT"),
            "Resize it by a factor, such as 2 or 150%, or to a height, such as 40mm",
            |setup| &mut setup.pipeline.recipe.edits,
            |text| Ok(vec![Edit::Scale(parsed(text)?)]),
        ),
        SetupOption::field(
            scope,
            ("tolerance", "MM"),
            format!(
                "How far triangles may be from a STEP file's surfaces [default: {DEFAULT_TOLERANCE_MM}]"
            ),
            |setup| &mut setup.pipeline.opener.tolerance_mm,
            |text| number(text, &(0.0005..=1.0)).map(Some),
        ),
    ]
}

fn printer() -> Vec<SetupOption> {
    let scope = Scope::Printer;
    let help = "A printer that `meshloupe printers` lists, such as mk4 or \"a1 mini\" [default: a slicer project's own]";
    let named = SetupOption::new(scope, ("printer", "NAME"), help, |setup, name, _| {
        setup.pipeline.printer.named =
            Some(Printer::find(name).map_err(|error| error.to_string())?);
        setup.pipeline.printer.build_volume_mm = None;
        Ok(())
    });
    let bed = SetupOption::field(
        scope,
        ("bed", "XxYxZ"),
        "The build volume in mm, such as 220x220x250",
        |setup| &mut setup.pipeline.printer.build_volume_mm,
        |text| build_volume(text).map(Some),
    );
    let limits = PrintLimit::ALL.iter().map(|&limit| {
        let value_name = match limit.unit {
            "mm" => "MM",
            "°" => "DEG",
            _ => "NUMBER",
        };
        let help = format!(
            "{} [default: {}, or the printer's]",
            limit.help,
            limit.get(&Printer::default()).unwrap_or_default()
        );
        SetupOption::new(
            scope,
            (limit.key, value_name),
            help,
            move |setup, text, _| {
                setup
                    .pipeline
                    .printer
                    .limits
                    .push((limit, number(text, &limit.range)?));
                Ok(())
            },
        )
    });
    [named, bed].into_iter().chain(limits).collect()
}

fn checking() -> Vec<SetupOption> {
    let groups = readable::alternatives(Group::ALL.iter().map(|group| group.name()));
    let verdict = |text: &str| match text.trim() {
        "warn" => Ok(Verdict::Warn),
        "fail" => Ok(Verdict::Fail),
        _ => Err("expected warn or fail".into()),
    };
    vec![
        SetupOption::field(
            Scope::Checks,
            ("only", "GROUP,..."),
            format!("Run only some groups of checks: {groups}"),
            |setup| &mut setup.pipeline.groups,
            |text| text.split(',').map(parsed).collect(),
        ),
        SetupOption::field(
            Scope::Checks,
            ("strict", ""),
            "Make mesh flaws and all thin walls warnings, though they change no layer",
            |setup| &mut setup.pipeline.strict,
            parsed,
        ),
        SetupOption::field(
            Scope::Folders,
            ("also", "EXT,...|all"),
            "In a folder, also take files with these extensions, such as step,scad; or all that open. Scripts that it takes are run",
            |setup| &mut setup.also,
            |text| {
                Ok(text
                    .split(',')
                    .map(|extension| extension.trim().trim_start_matches('.').to_lowercase())
                    .collect())
            },
        ),
        SetupOption::new(
            Scope::Folders,
            ("exclude", "PATTERN"),
            "In a folder, leave out what matches, such as 'old/' or '*-test.stl'",
            |setup, pattern, origin| {
                setup.is_excluded |= matches(pattern, origin.file)?;
                Ok(())
            },
        ),
        SetupOption::field(
            Scope::Gate,
            ("fail-on", "VERDICT"),
            "The verdict that gives exit status 1: warn or fail [default: fail]",
            |setup| &mut setup.fail_on,
            verdict,
        ),
        SetupOption::new(
            Scope::Gate,
            ("baseline", "FILE"),
            "Accept the findings in this file, so that only new or worse ones fail",
            |setup, path, origin| {
                setup.baseline = Some(origin.folder.join(path));
                Ok(())
            },
        ),
    ]
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            pipeline: Pipeline::default(),
            fail_on: Verdict::Fail,
            baseline: None,
            is_excluded: false,
            also: Vec::new(),
            is_also_from_user: false,
            weld: Weld::Auto,
            boundary_only: false,
        }
    }
}

impl Setup {
    /// The weld that was asked for, and whether it is only for open edges.
    pub fn weld(&self) -> (Weld, bool) {
        (self.weld, self.boundary_only)
    }

    /// Once every option is applied.
    pub(super) fn finished(mut self) -> Self {
        let weld = Edit::Weld {
            weld: self.weld,
            boundary_only: self.boundary_only,
        };
        self.pipeline.recipe = self.pipeline.recipe.with_mesh_edits([weld]);
        self
    }
}
