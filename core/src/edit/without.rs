//! Leaving parts out by their names, which unlike their numbers stay the same from one save to the next.

use super::leave_out;
use crate::base::{Error, Result};
use crate::model::{Model, Part};
use crate::scene::{Options, Role, RollEntry, Scene};
use glob::{MatchOptions, Pattern};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Returns the pattern that matches only the part with this label.
pub fn pattern_for(label: &str) -> String {
    Pattern::escape(label)
}

/// Says what is wrong with a pattern, if anything.
pub fn check_pattern(text: &str) -> Result<(), String> {
    compile(text).map(|_| ())
}

fn compile(text: &str) -> Result<Pattern, String> {
    Pattern::new(text).map_err(|error| error.msg.into())
}

/// The patterns, and whether each has matched a part yet.
struct Matcher(Vec<(Pattern, bool)>);

impl Matcher {
    /// Returns the indices of the parts that match. If no label is a pattern's match, it may match the name of an
    /// object, or of a part without its object, so that `lid` finds `box / lid`.
    fn matching(&mut self, parts: &[Part]) -> BTreeSet<usize> {
        let options = MatchOptions {
            case_sensitive: false,
            ..MatchOptions::new()
        };
        let printed = || (0..parts.len()).filter(|&index| parts[index].role == Role::Printed);
        let mut matching = BTreeSet::new();
        for (pattern, has_matched) in &mut self.0 {
            let matches = |text: &str| pattern.matches_with(text, options);
            let mut found: Vec<usize> = printed()
                .filter(|&index| matches(&parts[index].label))
                .collect();
            if found.is_empty() {
                found
                    .extend(printed().filter(|&index| parts[index].name.split(" / ").any(matches)));
            }
            *has_matched |= !found.is_empty();
            matching.extend(found);
        }
        matching
    }
}

/// Returns the scene without the parts that match. A pattern that matches none is noted, and is no error, since a
/// project's pattern is tried on all of its files.
pub(super) fn apply(scene: Arc<Scene>, patterns: &[String], options: Options) -> Result<Scene> {
    let unmatched = |text: &String| Ok((compile(text).map_err(Error::Refused)?, false));
    let mut matcher = Matcher(patterns.iter().map(unmatched).collect::<Result<_>>()?);
    let whole = Model::unsealed(scene, options);
    let parts = whole.parts();
    let matching = matcher.matching(&parts);
    let mut scene = leave_out::apply(whole.scene.clone(), &whole.part_ids(&matching))?;
    if !whole.parts_are_sets() {
        scene.roll = roll_of(&whole, &parts, &matching);
        // With one mesh left, its sets are the parts that the user sees.
        let rest = Model::unsealed(scene.clone().into(), options);
        if rest.parts_are_sets() {
            let sets = matcher.matching(&rest.parts());
            scene = leave_out::apply(rest.scene.clone(), &rest.part_ids(&sets))?;
        }
    }
    for (text, _) in patterns
        .iter()
        .zip(matcher.0)
        .filter(|(_, (_, has_matched))| !has_matched)
    {
        scene.ignored(format!(
            "No part is named \"{text}\", so that leaves nothing out."
        ));
    }
    Ok(scene)
}

/// Lists the printed parts. One that matches is removed unless all of its object is, which stays and is only marked.
fn roll_of(whole: &Model, parts: &[Part], matching: &BTreeSet<usize>) -> Vec<RollEntry> {
    let printed = || (0..parts.len()).filter(|&index| parts[index].role == Role::Printed);
    let staying = printed().filter(|index| !matching.contains(index));
    let objects_left: BTreeSet<usize> = staying.map(|index| whole.object_of(index)).collect();
    let entry = |index: usize| RollEntry {
        label: parts[index].label.clone(),
        is_removed: matching.contains(&index) && objects_left.contains(&whole.object_of(index)),
    };
    printed().map(entry).collect()
}
