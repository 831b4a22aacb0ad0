//! A mesh as flat arrays, what it carries, and what follows from its indices: edges, shells and welds.

mod arrays;
mod attributes;
mod boundary;
mod edges;
mod ids;
pub mod normals;
mod polygon;
mod seams;
mod shells;
mod simplify;
mod weld;

pub use arrays::Mesh;
pub(crate) use arrays::{is_collapsed, oriented_identity};
pub use ids::{CornerId, ShellId, TriangleId, VertexId};

pub(crate) use attributes::{
    Attributes, Blank, Channel, NO_COLOR, PaintUse, Rgba, TriangleCopy, UNCOLORED, WHITE,
    color_from_unit, flip_if,
};
pub(crate) use boundary::{Boundary, BoundaryLoop, is_edge_of_sheet};
pub(crate) use edges::{EdgeTable, IrregularEdge};
pub(crate) use polygon::{Polygon, fan, retriangulate_concave, triangulate};
pub(crate) use seams::{CLOSED_FOR_EACH_LEFT, close_by_index, close_hairlines};
pub(crate) use shells::{Shell, Shells};
pub(crate) use weld::{Welded, weld_exact, weld_within};

pub use simplify::{Simplified, simplify};
