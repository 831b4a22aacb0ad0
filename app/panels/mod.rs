//! The parts of the window that are always there. Each draws from what it is given, and answers
//! with actions.

pub mod findings;
pub mod help;
pub mod menu;
pub mod objects;
pub mod size;
pub mod start;
pub mod states;
pub mod status;
pub mod verdict;
pub mod widgets;
