//! `meshloupe printers`.

use super::terminal::{BOLD, WEAK, styled};
use super::{Status, json, terminal};
use crate::support::wording;
use meshloupe_core::base::readable;
use meshloupe_core::check::{CatalogueEntry, Printer};

pub fn run(as_json: bool) -> Status {
    if as_json {
        for entry in Printer::catalogue() {
            json::print_object(entry);
        }
    } else {
        terminal::print(&table());
    }
    Status::Fine
}

fn table() -> String {
    let heading = columns("Printer", "Build volume", "Prints with") + "Also called";
    let mut text = styled(BOLD, &heading) + "\n";
    for entry in Printer::catalogue() {
        text += &row(entry);
    }
    text + "\n* Part of the bed must stay free. --json gives that, and each printer's source.\n"
}

fn row(entry: &CatalogueEntry) -> String {
    let printer = &entry.printer;
    let mut volume = printer
        .build_volume_mm
        .map(readable::size)
        .unwrap_or_default();
    if !printer.excluded_areas_mm.is_empty() {
        volume += " *";
    }
    format!(
        "{}{}\n",
        columns(&printer.name, &volume, &wording::process(printer)),
        styled(WEAK, &short_aliases(&entry.aliases).join(", "))
    )
}

fn columns(name: &str, volume: &str, process: &str) -> String {
    format!("{name:<26}{volume:<26}{process:<15}")
}

/// Leaves out each alias that only puts the maker's name before another alias.
fn short_aliases(aliases: &[String]) -> Vec<&str> {
    aliases
        .iter()
        .filter(|alias| {
            !aliases
                .iter()
                .any(|other| alias.ends_with(&format!(" {other}")))
        })
        .map(String::as_str)
        .collect()
}
