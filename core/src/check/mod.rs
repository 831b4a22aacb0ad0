//! The checks, and the report that they add up to.

mod collisions;
mod finding;
mod fit;
mod intersections;
mod islands;
mod kind;
mod overhangs;
mod quality;
mod surroundings;
mod thickness;
mod topology;
mod totals;
mod walls;

pub(crate) use finding::Spots;
pub use finding::{Finding, Marks, Place, Spot};
pub use intersections::intersecting_triangles;
pub use kind::{About, Group, Kind, Severity};
pub(crate) use topology::{chains, outlined_spots, triangle_spots};
pub use totals::{OverhangTotals, Totals, WallTotals};
pub use walls::thickness_map;

use crate::{Model, Progress, Result};
use glam::DVec3;
use std::sync::Arc;

/// What the printer can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Criteria {
    pub min_wall_mm: f64,
    /// From vertical.
    pub overhang_degrees: f64,
    pub build_volume_mm: Option<DVec3>,
}

impl Default for Criteria {
    fn default() -> Self {
        Self { min_wall_mm: 0.8, overhang_degrees: 45.0, build_volume_mm: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Warn,
    Fail,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["pass", "warn", "fail"][self as usize]
    }

    pub fn in_words(self) -> &'static str {
        ["Will print", "Prints, with care", "Won't print"][self as usize]
    }
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Report {
    pub totals: Totals,
    /// Worst first.
    pub findings: Vec<Arc<Finding>>,
    pub groups: Vec<Group>,
}

impl Report {
    /// The topology totals, with no findings yet.
    pub fn new(model: &Model) -> Self {
        Self { totals: Totals::of(model), findings: Vec::new(), groups: Vec::new() }
    }

    pub fn of(model: &Model, groups: &[Group], criteria: &Criteria, progress: &Progress) -> Result<Self> {
        let mut report = Self::new(model);
        for group in Group::ALL.into_iter().filter(|group| groups.contains(group)) {
            report.run(group, model, criteria, progress)?;
        }
        Ok(report)
    }

    pub fn of_topology(model: &Model) -> Self {
        let mut report = Self::new(model);
        report.add(Group::Topology, topology::check(model));
        report
    }

    /// Runs one group, replacing what it found before.
    pub fn run(
        &mut self,
        group: Group,
        model: &Model,
        criteria: &Criteria,
        progress: &Progress,
    ) -> Result<()> {
        progress.begin(
            [
                "Checking topology",
                "Checking intersections",
                "Checking walls",
                "Checking overhangs",
                "Checking fit",
            ][group as usize],
        )?;
        let findings = match group {
            Group::Topology => topology::check(model),
            Group::Intersections => {
                model.build_trees();
                let (triangles, mut findings) = intersections::check(model, progress);
                self.totals.self_intersecting_triangles = Some(triangles);
                findings.extend(collisions::check(model, progress));
                findings
            }
            Group::Walls => {
                model.build_trees();
                let (totals, finding) = walls::check(model, criteria.min_wall_mm, progress);
                self.totals.walls = Some(totals);
                finding.into_iter().chain(quality::check(model)).collect()
            }
            Group::Overhangs => {
                let (totals, findings) = overhangs::check(model, criteria);
                self.totals.overhangs = Some(totals);
                findings
            }
            Group::Fit => {
                criteria.build_volume_mm.and_then(|volume| fit::check(model, volume)).into_iter().collect()
            }
        };
        // A cancelled check stops early, and what it has then is not the answer.
        progress.check()?;
        self.add(group, findings);
        Ok(())
    }

    fn add(&mut self, group: Group, findings: Vec<Finding>) {
        self.findings.retain(|finding| finding.kind.about().group != group);
        self.findings.extend(findings.into_iter().map(Arc::new));
        self.findings.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.kind));
        if !self.groups.contains(&group) {
            self.groups.push(group);
        }
    }

    pub fn finding(&self, kind: Kind) -> Option<&Arc<Finding>> {
        self.findings.iter().find(|finding| finding.kind == kind)
    }

    pub fn verdict(&self) -> Verdict {
        self.findings.first().map_or(Verdict::Pass, |worst| {
            [Verdict::Pass, Verdict::Warn, Verdict::Fail][worst.severity as usize]
        })
    }

    /// The findings that decide the verdict: `2 holes, 1 flipped patch`. Empty for a pass.
    pub fn reason(&self) -> String {
        let worst = self
            .findings
            .first()
            .map(|finding| finding.severity)
            .filter(|&severity| severity > Severity::Info);
        let deciding: Vec<_> = self
            .findings
            .iter()
            .filter(|finding| Some(finding.severity) == worst)
            .map(|finding| finding.summary())
            .collect();
        match deciding.len() {
            ..=3 => deciding.join(", "),
            _ => format!("{} and more", deciding[..2].join(", ")),
        }
    }
}
