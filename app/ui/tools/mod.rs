//! The tabs on the right. Each is a [`Tool`] that owns its choices and its jobs.

mod before_after;
mod changes;
mod export;
mod orient;
mod place_stepper;
mod printer;
mod repair;
pub mod tool;
mod weld;

use super::tools::tool::Tool;
use crate::support::JobMonitor;
use meshloupe_core::edit::Recipe;

/// Every tool, one for each `Tab`.
pub fn all_tools(jobs: &JobMonitor, recipe: &Recipe) -> Vec<Box<dyn Tool>> {
    vec![
        Box::new(printer::PrinterTool),
        Box::new(orient::OrientTool::new(jobs)),
        Box::new(repair::RepairTool::new(jobs)),
        Box::new(weld::WeldTool::new(jobs, recipe)),
        Box::new(export::ExportTool::new(jobs)),
        Box::new(changes::ChangesTool::new(jobs)),
    ]
}
