//! `meshloupe printers`.

use super::terminal::{BOLD, WEAK, styled};
use super::{Status, json, terminal};
use meshloupe_core::base::readable;
use meshloupe_core::check::{CatalogueEntry, Printer};

pub fn run(as_json: bool) -> Status {
    if as_json {
        Printer::catalogue().iter().for_each(json::print_object);
        return Status::Fine;
    }
    let row =
        |name: &str, volume: &str, process: &str| format!("{name:<26}{volume:<26}{process:<15}");
    let mut text = styled(
        BOLD,
        &(row("Printer", "Build volume", "Prints with") + "Also called"),
    ) + "\n";
    for CatalogueEntry {
        printer, aliases, ..
    } in Printer::catalogue()
    {
        let star = if printer.excluded_areas_mm.is_empty() {
            ""
        } else {
            " *"
        };
        let volume = printer
            .build_volume_mm
            .map(readable::size)
            .unwrap_or_default()
            + star;
        let process = printer.nozzle_mm.map_or("resin".into(), |mm| {
            format!("{} nozzle", readable::length(mm))
        });
        // One that only puts the maker before another goes without saying.
        let is_short = |alias: &&String| {
            !aliases
                .iter()
                .any(|other| alias.ends_with(&format!(" {other}")))
        };
        let short: Vec<_> = aliases
            .iter()
            .filter(is_short)
            .map(String::as_str)
            .collect();
        text += &format!(
            "{}{}\n",
            row(&printer.name, &volume, &process),
            styled(WEAK, &short.join(", "))
        );
    }
    terminal::print(
        &(text
            + "\n* Part of the bed must stay free. --json gives that, and each printer's source.\n"),
    );
    Status::Fine
}
