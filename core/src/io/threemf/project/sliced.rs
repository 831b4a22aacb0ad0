//! The sliced jobs in a project. A job whose plate has changed would print the old shape, so it is dropped.

use super::Entries;
use super::changes::Changes;
use crate::base::Result;
use crate::io::package::Package;
use crate::io::xml::{Element, Xml};
use crate::io::xml_rewrite::Change;
use std::collections::BTreeSet;

/// Bambu Studio's print time and filament use for each sliced plate.
const SLICE_INFO: &str = "Metadata/slice_info.config";

/// The sliced jobs that must be dropped.
#[derive(Default)]
pub(super) struct StaleJobs {
    /// The names of the G-code files.
    job_names: Vec<String>,
    /// The package entries of those files, and of the files that describe them.
    entries: BTreeSet<usize>,
    /// Their plates, counted from one.
    plate_numbers: BTreeSet<usize>,
}

impl StaleJobs {
    /// Finds the jobs whose plate has changed. A job whose plate is unknown counts as stale too.
    pub fn find(package: &Package, changes: &Changes) -> Self {
        let objects = changes
            .changed_objects
            .iter()
            .map(|&object| &changes.scene.objects[object]);
        let changed_plates: BTreeSet<usize> = objects
            .filter_map(|object| Some(object.plate? + 1))
            .collect();
        let mut stale = Self::default();
        for (index, name) in package.names.iter().enumerate() {
            let lower_case = name.to_ascii_lowercase();
            let Some(stem) = lower_case.strip_suffix(".gcode") else {
                continue;
            };
            let plate = stem
                .rsplit_once("plate_")
                .and_then(|(_, number)| number.parse().ok());
            let is_known_current = !changes.scene.plates.is_empty()
                && plate.is_some_and(|plate| !changed_plates.contains(&plate));
            if is_known_current {
                continue;
            }
            stale
                .job_names
                .push(name.rsplit('/').next().unwrap_or(name).to_owned());
            stale.plate_numbers.extend(plate);
            stale.entries.insert(index);
            // Beside a job lie its checksum and the outlines of its first layer.
            stale.entries.extend(
                [".gcode.md5", ".json"]
                    .iter()
                    .filter_map(|end| package.find(&format!("{stem}{end}"))),
            );
        }
        stale
    }

    /// Returns a sentence about the jobs that are dropped, if there are any.
    pub fn loss(&self) -> Option<String> {
        let names = self.job_names.join(", ");
        let what = "the sliced G-code that no longer matches its plate";
        (!names.is_empty()).then(|| format!("Drops {what} ({names}). Slice it again."))
    }

    pub fn has_entry(&self, index: usize) -> bool {
        self.entries.contains(&index)
    }

    /// Returns whether an attribute's value is the name of an entry that is dropped.
    pub fn is_named_by(&self, package: &Package, value: Option<String>) -> bool {
        value
            .and_then(|name| package.find(&name))
            .is_some_and(|index| self.has_entry(index))
    }

    /// Adds the relationships and the slicing summary to `entries`, without what they say of these jobs.
    pub fn remove_references(&self, package: &Package, entries: &mut Entries) -> Result<()> {
        if self.entries.is_empty() {
            return Ok(());
        }
        for (index, name) in package.names.iter().enumerate() {
            let rewritten = if name.to_ascii_lowercase().ends_with(".rels") {
                self.without_relationships(package, index)?
            } else if package.find(SLICE_INFO) == Some(index) {
                self.without_summaries(package, index)?
            } else {
                None
            };
            entries.extend(rewritten.map(|bytes| (index, bytes)));
        }
        Ok(())
    }

    fn without_relationships(&self, package: &Package, index: usize) -> Result<Option<Vec<u8>>> {
        package.rewrite_if_changed(index, |ancestors, element| match ancestors {
            [] => Change::Enter,
            _ if self.is_named_by(package, element.get("Target")) => Change::Remove,
            _ => Change::Keep,
        })
    }

    fn without_summaries(&self, package: &Package, index: usize) -> Result<Option<Vec<u8>>> {
        let mut numbers = package.parse(index, summarised_plates)?.into_iter();
        package.rewrite_if_changed(index, |ancestors, element| {
            match (ancestors, element.name()) {
                ([], _) => Change::Enter,
                (_, "plate")
                    if numbers
                        .next()
                        .is_some_and(|number| self.plate_numbers.contains(&number)) =>
                {
                    Change::Remove
                }
                _ => Change::Keep,
            }
        })
    }
}

/// Returns the number of each `<plate>` in the slicing summary, in order, with zero for a plate that gives none.
fn summarised_plates(xml: &mut Xml, root: &Element) -> Result<Vec<usize>> {
    let mut numbers = Vec::new();
    while let Some(plate) = xml.child(root)? {
        if plate.name() != "plate" {
            continue;
        }
        let mut number = 0;
        while let Some(setting) = xml.child(&plate)? {
            if setting.get("key").as_deref() == Some("index") {
                number = setting.parse("value").unwrap_or(0);
            }
        }
        numbers.push(number);
    }
    Ok(numbers)
}
