//! A checked model for people who are not at the window: still pictures, and a web page of them.

mod details;
mod figures;
mod hole_table;
mod html;
mod plates;
mod stills;

pub use html::HtmlReport;
pub use stills::ReportImages;
