//! `meshloupe diff`.

use super::args::DiffArgs;
use super::in_order::work_through;
use super::terminal::{BAD, BOLD, GOOD, styled};
use super::{Failure, Status, WithFile, is_null, json, terminal, text};
use crate::gpu::ViewAngle;
use crate::report::{HtmlReport, ReportImages};
use crate::support::wording;
use crate::theme;
use crate::view::{OffscreenRenderer, PNG_ONLY, SurfaceMap, encode_png};
use meshloupe_core::base::{Error, Progress, Result, readable};
use meshloupe_core::check::{Checked, Place};
use meshloupe_core::compare::Comparison;
use meshloupe_core::export::Destination;
use meshloupe_core::project::{Listing, Pipeline, Project, UnbuiltScripts};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const PICTURE_SIZE: [u32; 2] = [1280, 800];

/// Two versions of a file. One may be missing.
#[derive(Default)]
struct Pair {
    old: Option<PathBuf>,
    new: Option<PathBuf>,
}

enum Change {
    Added(Checked),
    Deleted(Checked),
    Compared([Checked; 2], Box<Comparison>),
}

impl Pair {
    fn file(&self) -> &Path {
        self.new
            .as_deref()
            .or(self.old.as_deref())
            .unwrap_or(Path::new(""))
    }

    /// Both get the options of the new one, since git keeps the old one outside the project.
    fn compare(
        &self,
        project: &Project,
        aligns: bool,
        progress: &Progress,
    ) -> Result<Change, Failure> {
        let pipeline = project.setup(self.file()).with_file(self.file())?.pipeline;
        let checked = |file: &Path, other: &Path| {
            let opener = pipeline.opener.for_other_file(other, file);
            Pipeline {
                opener,
                ..pipeline.clone()
            }
            .run_on_file(file, progress)
            .with_file(file)
        };
        Ok(match (&self.old, &self.new) {
            (Some(old_file), Some(new_file)) => {
                let (old, new) = (checked(old_file, new_file)?, checked(new_file, old_file)?);
                let compare = if aligns {
                    Comparison::aligned
                } else {
                    Comparison::new
                };
                let comparison = compare(&old, &new, progress).with_file(new_file)?;
                Change::Compared([old, new], comparison.into())
            }
            (Some(old), None) => Change::Deleted(checked(old, old)?),
            (None, _) => Change::Added(checked(self.file(), self.file())?),
        })
    }
}

/// By their paths below the folders, or else by those without the extension.
fn pair_up(
    args: &DiffArgs,
    project: &Project,
    unbuilt: &mut UnbuiltScripts,
) -> Result<Vec<Pair>, Failure> {
    let mut pairs: BTreeMap<PathBuf, Pair> = BTreeMap::new();
    for (root, is_new) in [(&args.old, false), (&args.new, true)] {
        let listing = Listing::of(std::slice::from_ref(root), project);
        unbuilt.files.extend(listing.unbuilt.files);
        for (file, listed) in listing.entries {
            if matches!(listed, Err(Error::NotAMesh(_))) {
                continue;
            }
            listed.with_file(&file)?;
            let below = file.strip_prefix(root).unwrap_or(&file).to_owned();
            let pair = pairs.entry(below).or_default();
            *if is_new { &mut pair.new } else { &mut pair.old } = Some(file);
        }
    }
    // What the new folder's project leaves out has not been deleted.
    pairs.retain(|below, pair| pair.new.is_some() || !args.new.join(below).exists());
    let deleted: Vec<PathBuf> = pairs
        .iter()
        .filter(|(_, pair)| pair.new.is_none())
        .map(|(below, _)| below.clone())
        .collect();
    for below in deleted {
        let is_successor = |(other, pair): &(&PathBuf, &Pair)| {
            pair.old.is_none() && other.with_extension("") == below.with_extension("")
        };
        if let Some(successor) = pairs
            .iter()
            .find(is_successor)
            .map(|(other, _)| other.clone())
        {
            pairs.entry(successor).or_default().old =
                pairs.remove(&below).and_then(|pair| pair.old);
        }
    }
    if pairs.is_empty() {
        Err("there is no mesh file in either folder").with_file(&args.new)
    } else {
        Ok(pairs.into_values().collect())
    }
}

pub fn run(args: &DiffArgs) -> Result<Status, Failure> {
    let mut unbuilt = UnbuiltScripts::default();
    let status = compare_all(args, &mut unbuilt);
    if let Some(notice) = unbuilt.notice() {
        terminal::warning(&notice);
    }
    status
}

/// A project that is not above the files would otherwise change the answer unseen.
fn name_fallback_configs(project: &Project, pairs: &[Pair]) {
    let configs: BTreeSet<PathBuf> = pairs
        .iter()
        .filter_map(|pair| project.fallback_config_of(pair.file()))
        .collect();
    for config in configs {
        terminal::note(&wording::printable(&format!(
            "Read with the options of {}.",
            config.display()
        )));
    }
}

fn compare_all(args: &DiffArgs, unbuilt: &mut UnbuiltScripts) -> Result<Status, Failure> {
    let project = args.options.0.comparing([&args.old, &args.new]);
    let are_folders = args.old.is_dir() && args.new.is_dir();
    let present = |path: &PathBuf| Some(path.clone()).filter(|path| !is_null(path));
    let pairs = match (present(&args.old), present(&args.new)) {
        _ if are_folders && args.output.is_some() => {
            return Err("a picture shows one file; use --report for folders").with_file(&args.new);
        }
        _ if are_folders => pair_up(args, &project, unbuilt)?,
        (None, None) => return Err("there is nothing on either side").with_file(&args.new),
        (old, new) => vec![Pair { old, new }],
    };
    name_fallback_configs(&project, &pairs);
    let mut page = args.report.as_ref().map(|_| HtmlReport::start(pairs.len()));
    let (mut statuses, mut sources, mut last) = (Vec::new(), Vec::new(), None);
    let aligns = args.align;
    work_through(
        pairs,
        move |pair, progress| pair.compare(&project, aligns, progress),
        |pair, change| {
            let file = pair.file();
            sources.extend([&pair.old, &pair.new].into_iter().flatten().cloned());
            let change = match change.unwrap_or_else(|| Err(Error::Internal).with_file(file)) {
                Ok(change) => change,
                Err(failure) => {
                    page.iter_mut()
                        .for_each(|page| page.add_unreadable(&failure.file, &failure.message));
                    return statuses.push(failure.print(args.json));
                }
            };
            let is_shown = !(are_folders && change.is_identical());
            if args.json {
                json::print(file, change.json(pair));
            } else if is_shown {
                let name = if are_folders {
                    format!("{}  ", styled(BOLD, &file.to_string_lossy()))
                } else {
                    String::new()
                };
                terminal::print(&format!("{name}{}\n", change.lines().join("\n")));
            }
            match (page.as_mut().filter(|_| is_shown), &change) {
                (Some(page), Change::Compared([old, new], comparison)) => {
                    page.add_comparison(file, [old, new], comparison)
                }
                (Some(page), Change::Added(only) | Change::Deleted(only)) => {
                    page.add(file, only, Some(change.word()))
                }
                (None, _) => {}
            }
            statuses.push(if change.is_identical() {
                Status::Fine
            } else {
                Status::Finding
            });
            sources.extend(
                change
                    .sides()
                    .iter()
                    .flat_map(|side| side.model.scene().sources())
                    .cloned(),
            );
            last = args.output.is_some().then_some(change);
        },
    );
    if are_folders && !args.json {
        let [same, differing, unreadable] = [Status::Fine, Status::Finding, Status::Unusable]
            .map(|status| statuses.iter().filter(|&&own| own == status).count());
        terminal::print(&format!(
            "{}: {differing} changed, added or deleted, {same} the same, {unreadable} unreadable\n",
            readable::counted(statuses.len(), "file")
        ));
    }
    if let Some((path, mut page)) = args.report.as_deref().zip(page) {
        page.warning = unbuilt.notice();
        Destination {
            path,
            sources: &sources,
            replace: HtmlReport::OWN_KIND_ONLY,
        }
        .save(page.finish().as_bytes())
        .with_file(path)?;
    }
    if let Some((path, change)) = args.output.as_deref().zip(last) {
        Destination {
            path,
            sources: &sources,
            replace: PNG_ONLY,
        }
        .save(&change.picture().with_file(path)?)
        .with_file(path)?;
    }
    Ok(statuses.into_iter().max().unwrap_or(Status::Fine))
}

impl Change {
    fn is_identical(&self) -> bool {
        matches!(self, Self::Compared(_, comparison) if comparison.identical)
    }

    fn sides(&self) -> &[Checked] {
        match self {
            Self::Added(only) | Self::Deleted(only) => std::slice::from_ref(only),
            Self::Compared(both, _) => both,
        }
    }

    fn word(&self) -> &'static str {
        match self {
            Self::Added(_) => "added",
            Self::Deleted(_) => "deleted",
            Self::Compared(..) if self.is_identical() => "same",
            Self::Compared(..) => "changed",
        }
    }

    fn json(&self, pair: &Pair) -> serde_json::Value {
        let mut body = match self {
            Self::Added(new) => {
                serde_json::json!({ "summary": self.word(), "new_totals": new.report.totals })
            }
            Self::Deleted(old) => {
                serde_json::json!({ "summary": self.word(), "old_totals": old.report.totals })
            }
            Self::Compared([old, new], comparison) => serde_json::json!({
                "summary": comparison.summary(),
                "max_deviation_mm": comparison.max_deviation_mm(),
                "new_from_old_mm": comparison.deviations_mm[0],
                "old_from_new_mm": comparison.deviations_mm[1],
                "farthest_point_mm": comparison.farthest_point,
                "fixed": comparison.places.fixed,
                "new": comparison.places.new,
                "only_moved": comparison.is_only_moved,
                "motion": comparison.motion().map(|motion| motion.to_cols_array_2d()),
                "old_totals": old.report.totals,
                "new_totals": new.report.totals,
            }),
        };
        body["old_file"] = pair.old.as_ref().map(|file| file.to_string_lossy()).into();
        body["identical"] = self.is_identical().into();
        body["change"] = self.word().into();
        body
    }

    fn lines(&self) -> Vec<String> {
        let Self::Compared([old, new], comparison) = self else {
            let report = &self.sides()[0].report;
            return vec![
                styled(BOLD, self.word()),
                format!(
                    "  {} · {}",
                    text::headline(report),
                    wording::measures(&report.totals)
                ),
            ];
        };
        let mut lines = vec![styled(BOLD, &comparison.summary())];
        if let Some(point) = comparison
            .farthest_point
            .filter(|_| !comparison.is_only_moved)
        {
            let deviation = comparison.max_deviation_mm();
            lines.push(format!(
                "  largest deviation {} at ({})",
                readable::length(deviation),
                readable::point(point, deviation)
            ));
        }
        for (places, model, style, word) in [
            (&comparison.places.new, &new.model, BAD, "new"),
            (&comparison.places.fixed, &old.model, GOOD, "fixed"),
        ] {
            let line = |place: &Place| {
                format!(
                    "  {} {}: {}",
                    styled(style, word),
                    place.kind.about().place,
                    text::place(place, model)
                )
            };
            lines.extend(places.iter().take(4 * text::LISTED_PLACES).map(line));
        }
        if !comparison.identical {
            lines.push(format!(
                "  was: {}\n  now: {}",
                text::headline(&old.report),
                text::headline(&new.report)
            ));
        }
        lines
    }

    fn picture(&self) -> Result<Vec<u8>, String> {
        let images = |side| {
            ReportImages::new(
                side,
                &theme::DARK,
                f64::from(PICTURE_SIZE[0]) / f64::from(PICTURE_SIZE[1]),
            )
        };
        let contents = match self {
            Self::Added(only) | Self::Deleted(only) => images(only)
                .and_then(|images| images.overview(ViewAngle::Iso, SurfaceMap::Plain, None)),
            Self::Compared([_, new], comparison) => {
                images(new).and_then(|images| images.changes(comparison))
            }
        };
        encode_png(OffscreenRenderer::new()?.picture(
            &contents.map_err(|error| error.to_string())?,
            PICTURE_SIZE,
            1.0,
        )?)
    }
}
