//! The panels and bars around the view, and the pages that stand in for it. Each draws from what
//! it is given, and answers with actions.

pub mod finding_navigator;
pub mod findings;
pub mod folder;
pub mod help;
pub mod measurements;
pub mod menu;
pub mod palette;
pub mod part_list;
pub mod placeholder;
pub mod sidebar;
pub mod size;
pub mod slicer_copy;
pub mod start;
pub mod status;
pub mod toolbar;
pub mod verdict;
