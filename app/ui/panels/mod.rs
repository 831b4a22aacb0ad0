//! The parts of the window that are always there. Each draws from what it is given, and answers
//! with actions.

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
