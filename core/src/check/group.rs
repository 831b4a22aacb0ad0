//! The groups that the checks are sorted into.

use crate::base::readable;
use serde::{Deserialize, Serialize};

macro_rules! groups {
    ($($group:ident: $name:literal;)*) => {
        /// A set of checks that are selected together.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Group {
            $(
                #[doc = concat!("`--only ", $name, "` selects this group.")]
                #[serde(rename = $name)]
                $group
            ),*
        }

        impl Group {
            /// All the groups, in the order that they run.
            pub const ALL: &[Self] = &[$(Self::$group),*];

            /// Returns the name that `--only` takes.
            pub fn name(self) -> &'static str {
                match self { $(Self::$group => $name),* }
            }

            /// Returns what the progress display says while the group runs.
            pub(super) fn stage(self) -> &'static str {
                match self { $(Self::$group => concat!("Checking ", $name)),* }
            }
        }
    };
}

groups! {
    Topology: "topology";
    Intersections: "intersections";
    Walls: "walls";
    Overhangs: "overhangs";
    Fit: "fit";
    Layers: "layers";
}

impl std::str::FromStr for Group {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        for &group in Self::ALL {
            if group.name().eq_ignore_ascii_case(text.trim()) {
                return Ok(group);
            }
        }
        let names = Self::ALL.iter().map(|group| group.name());
        Err(format!("expected {}", readable::alternatives(names)))
    }
}
