//! The manual says what the code does.

use crate::Folder;
use meshloupe_core::base::{limits, readable};
use meshloupe_core::check::Kind;
use meshloupe_core::project::SetupOption;

#[test]
fn every_finding_and_total_is_explained() {
    let report = Folder::with_parts().run("check --json holed.stl").json();
    let kinds = Kind::ALL
        .iter()
        .filter(|kind| kind.group().is_some())
        .map(|kind| serde_json::json!(kind).as_str().unwrap().to_owned());
    for key in kinds.chain(report["totals"].as_object().unwrap().keys().cloned()) {
        assert!(
            include_str!("../../docs/checks.md").contains(&format!("`{key}`")),
            "{key} is not in docs/checks.md"
        );
    }
}

#[test]
fn every_option_is_listed() {
    for option in SetupOption::all() {
        assert!(
            include_str!("../../docs/command-line.md").contains(&format!("`--{}", option.key)),
            "{}",
            option.key
        );
    }
}

#[test]
fn the_documented_input_limits_are_those_of_the_code() {
    for limit in limits::ALL {
        let row = format!("| {} | {} |", readable::count(limit.max), limit.of);
        assert!(
            include_str!("../../docs/formats.md").contains(&row),
            "{row}"
        );
    }
}
