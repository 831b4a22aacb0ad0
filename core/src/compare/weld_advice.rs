//! The advice that follows from trying welds, and its wording.

use crate::base::readable;
use std::fmt;

/// Whether to weld, and at what tolerance. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WeldAdvice {
    /// The surface has no gaps.
    NotNeeded,
    /// A weld closes gaps, and harms nothing.
    Weld {
        /// The smallest tolerance tried that does so.
        tolerance_mm: f64,
        /// The number of edges that stay open.
        edges_left: usize,
    },
    /// A weld on open edges closes every gap, at the cost of some collapsed triangles, which can be
    /// dropped.
    WeldAndDrop {
        /// The smallest tolerance tried that does so.
        tolerance_mm: f64,
        /// The number of triangles that collapse.
        collapsed: usize,
        /// No vertex moves farther than this.
        max_shift_mm: f64,
        /// The tolerance that closes the most with no harm, if any such closes something.
        harmless_mm: Option<f64>,
    },
    /// Tolerances that close gaps also do harm.
    Harmful,
    /// No tolerance closes anything, because faces are missing.
    CannotClose,
}

impl WeldAdvice {
    /// Returns the advised tolerance that harms nothing, if there is one.
    pub fn tolerance_mm(self) -> Option<f64> {
        match self {
            Self::Weld { tolerance_mm, .. } => Some(tolerance_mm),
            Self::WeldAndDrop { harmless_mm, .. } => harmless_mm,
            _ => None,
        }
    }
}

impl fmt::Display for WeldAdvice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::NotNeeded => formatter.write_str("No weld is needed: the surface has no gaps."),
            Self::Weld {
                tolerance_mm,
                edges_left,
            } => {
                if tolerance_mm == 0.0 {
                    write!(formatter, "An exact weld")?;
                } else {
                    write!(formatter, "A weld at {}", readable::length(tolerance_mm))?;
                }
                match edges_left {
                    0 => write!(formatter, " closes every gap and harms nothing."),
                    _ => write!(
                        formatter,
                        " closes what can be closed without harm, and leaves {} open.",
                        readable::counted(edges_left, "edge")
                    ),
                }
            }
            Self::WeldAndDrop {
                tolerance_mm,
                collapsed,
                max_shift_mm,
                ..
            } => write!(
                formatter,
                "A weld at {} on open edges only closes every gap. It moves vertices by up to {}, \
                 and collapses {}: drop those.",
                readable::length(tolerance_mm),
                readable::length(max_shift_mm),
                readable::counted(collapsed, "triangle")
            ),
            Self::Harmful => formatter.write_str(
                "Welding cannot close this without harm: it would collapse triangles or fuse \
                 surfaces. Repair can fill the holes.",
            ),
            Self::CannotClose => formatter.write_str(
                "Welding cannot close this hole: faces are missing. Repair can fill it.",
            ),
        }
    }
}
