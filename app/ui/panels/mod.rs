//! The panels and bars around the view, and the pages that stand in for it. Each draws from what
//! it is given, and answers with actions.

pub mod edit_list;
pub mod finding_navigator;
pub mod findings;
pub mod folder;
pub mod help;
mod intent;
pub mod measurements;
pub mod menu;
pub mod palette;
pub mod part_list;
mod part_rows;
pub mod placeholder;
pub mod remedies;
pub mod sidebar;
pub mod size;
mod size_question;
pub mod slicer_copy;
pub mod start;
pub mod status;
mod strictness;
mod survey;
pub mod toolbar;
pub mod verdict;

pub use strictness::strict_switch;
