//! The table of the kinds of finding. A kind's row holds all that depends on the kind: how it is
//! explained to a maker (see [`About`]) and how it is treated (see [`Policy`]).

use super::policy::{Counted, PlaceSize, Policy, Raised, Severity, Summary};
use serde::{Deserialize, Serialize};

/// One kind's row of the table: how it is worded, and how it is treated.
pub struct About {
    /// The heading of the finding in a list.
    pub title: &'static str,
    /// The severity of a place, unless its check gives it another.
    pub(super) severity: Severity,
    /// The noun for one place, such as `hole`.
    pub place: &'static str,
    /// The noun for what the finding's `count` counts, such as `boundary edge`.
    pub element: &'static str,
    /// What the finding means for the print.
    pub meaning: &'static str,
    /// What usually causes the finding, and what to do.
    pub remedy: &'static str,
    policy: Policy,
}

impl Kind {
    /// Returns whether it only describes the shape or its triangles, as nearly every sound part
    /// has some.
    pub fn is_informational(self) -> bool {
        self.policy().is_informational
    }

    /// Returns whether it is a fault of the mesh that changes no layer. Booleans and print
    /// services do mind these.
    pub fn is_mesh_flaw(self) -> bool {
        self.policy().is_mesh_flaw
    }

    pub(crate) fn policy(self) -> &'static Policy {
        &self.about().policy
    }
}

/// Makes the enum `Kind` and its look-up from the rows below.
macro_rules! kinds {
    ($($kind:ident {
        title: $title:literal,
        severity: $severity:ident,
        place: $place:literal,
        element: $element:literal,
        meaning: $meaning:literal,
        remedy: $remedy:literal,
        policy: $policy:expr,
    })*) => {
        /// What a finding is about. Findings of one severity are listed in this order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        #[serde(rename_all = "snake_case")]
        pub enum Kind { $(#[doc = $meaning] $kind),* }

        impl Kind {
            /// All the kinds, in the order of the table.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// Returns its row of the table.
            pub fn about(self) -> &'static About {
                match self {
                    $(Self::$kind => &About {
                        title: $title,
                        severity: Severity::$severity,
                        place: $place,
                        element: $element,
                        meaning: $meaning,
                        remedy: $remedy,
                        policy: $policy,
                    }),*
                }
            }
        }
    };
}

kinds! {
    NoLayers {
        title: "Nothing to print",
        severity: Fail,
        place: "object with no layers",
        element: "object",
        meaning: "No layer of it gets any material, so the slicer refuses it.",
        remedy: "Usually the wrong unit, or a surface with no thickness. Check the size.",
        policy: Policy {
            is_hopeless: true,
            only_warns_if_may_be_open: true,
            summary: Summary::CountOfObjects {
                one: "nothing is thick enough to print",
                several: "with nothing to print",
            },
            ..Policy::ORDINARY
        },
    }
    NoVolume {
        title: "Flat objects",
        severity: Fail,
        place: "flat object",
        element: "object",
        meaning: "The surface encloses nothing, so there is nothing to print.",
        remedy: "Usually a double-sided sheet or a zero scale. Give it a thickness.",
        policy: Policy {
            is_hopeless: true,
            rules_out_a_solid: true,
            only_warns_if_may_be_open: true,
            ..Policy::ORDINARY
        },
    }
    TooLarge {
        title: "Too large",
        severity: Fail,
        place: "oversized plate",
        element: "plate",
        meaning: "It does not fit the printer, at any position or turn about Z.",
        remedy: "Check the unit, lay it on another face, move objects closer together, or split it.",
        policy: Policy {
            is_hopeless: true,
            summary: Summary::Phrase("too large for the printer"),
            ..Policy::ORDINARY
        },
    }
    BoundaryEdges {
        title: "Holes",
        severity: Fail,
        place: "hole",
        element: "boundary edge",
        meaning: "The surface is open here, so a slicer has to guess what is inside. Layers can go missing.",
        remedy: "Usually a deleted face, or surfaces that were never joined. Repair fills it, or close it in your modeller.",
        policy: Policy {
            size: PlaceSize::WidthAndPerimeter,
            ..Policy::BROKEN_SURFACE
        },
    }
    MisorientedEdges {
        title: "Flipped patches",
        severity: Fail,
        place: "flipped patch",
        element: "misoriented edge",
        meaning: "These faces point into the part, so a slicer may swap inside and outside around them.",
        remedy: "Usually a mirrored or redrawn face. Repair turns it, or recalculate normals in your modeller.",
        policy: Policy {
            size: PlaceSize::AreaAndTriangles,
            ..Policy::BROKEN_SURFACE
        },
    }
    InvertedShells {
        title: "Inside-out shells",
        severity: Fail,
        place: "inside-out shell",
        element: "inverted shell",
        meaning: "The whole shell faces inward. A slicer may print nothing, or cut it out of what is around it.",
        remedy: "Usually a negative scale. Repair turns it, or flip its normals in your modeller.",
        policy: Policy {
            size: PlaceSize::AreaAndTriangles,
            ..Policy::BROKEN_SURFACE
        },
    }
    WrongBodyCount {
        title: "Wrong number of bodies",
        severity: Fail,
        place: "body count",
        element: "count",
        meaning: "It comes off the printer in another number of pieces than you have asked for.",
        remedy: "Too few means that a gap has closed, as in a fused hinge. Too many means that a join was missed.",
        policy: Policy {
            counted: Counted::IfForbidden,
            summary: Summary::OfItsPlace,
            ..Policy::ORDINARY
        },
    }
    UncheckedIntent {
        title: "Requirements not checked",
        severity: Fail,
        place: "unchecked requirement",
        element: "requirement",
        meaning: "Not all of it could be sliced, so its bodies and supports are not known.",
        remedy: "Check its size and unit.",
        policy: Policy {
            counted: Counted::IfForbidden,
            summary: Summary::Phrase("its layers could not be checked"),
            ..Policy::ORDINARY
        },
    }
    SuspectUnit {
        title: "Wrong unit?",
        severity: Warn,
        place: "suspect unit",
        element: "unit",
        meaning: "At this size it is mostly too small to print, or absurdly large. In another unit it would be ordinary.",
        remedy: "Usually exported in inches or metres. Read it in that unit, or export it again in millimetres.",
        policy: Policy {
            summary: Summary::Phrase("the unit may be wrong"),
            ..Policy::ORDINARY
        },
    }
    UnappliedGeometry {
        title: "Unapplied features",
        severity: Warn,
        place: "unapplied feature",
        element: "feature",
        meaning: "The file holds geometry that is not in these triangles, so the print will differ from the sizes given here.",
        remedy: "Export a plain mesh from the program that made it to check the final shape.",
        policy: Policy::ORDINARY,
    }
    FloatingParts {
        title: "Floating parts",
        severity: Warn,
        place: "floating part",
        element: "body",
        meaning: "This body is not joined to the rest of its object. It fails to print, or comes off afterwards.",
        remedy: "Usually a body that was moved, or a join that was missed. Lower it, connect it, or print it by itself.",
        policy: Policy::ORDINARY,
    }
    PoorBedContact {
        title: "Poor footholds",
        severity: Warn,
        place: "poor foothold",
        element: "body",
        meaning: "Too little of it is in the first layer to hold it, so it may come loose or topple.",
        remedy: "Lay it on a flat face, cut the base flat, or print it with a brim or supports.",
        policy: Policy::ORDINARY,
    }
    Unsteady {
        title: "Unsteady spires",
        severity: Warn,
        place: "unsteady spire",
        element: "place",
        meaning: "This is so slender that the nozzle's drag bends it, so its top prints ragged or it snaps off.",
        remedy: "Thicken it, brace it, or lay the part down.",
        policy: Policy::ORDINARY,
    }
    TrappedSupports {
        title: "Trapped supports",
        severity: Warn,
        place: "trapped support",
        element: "place",
        meaning: "This needs supports, and there is no opening to take them out by.",
        remedy: "Slope the roof to 45°, narrow it to a bridge, add an opening, or split the part.",
        policy: Policy::ORDINARY,
    }
    LostFeatures {
        title: "Lost features",
        severity: Warn,
        place: "lost feature",
        element: "place",
        meaning: "The slicer prints nothing here: it is too narrow for a line, has no thickness, or lies between two layers.",
        remedy: "Thicken it, scale the part up, or print finer: with thinner layers, or a smaller nozzle.",
        policy: Policy::ORDINARY,
    }
    TightGaps {
        title: "Tight gaps",
        severity: Warn,
        place: "tight gap",
        element: "place",
        meaning: "This gap is too narrow to stay open. Parts that should move will print as one.",
        remedy: "Usually a clearance left at its drawing value. Widen it to 0.2 mm or more.",
        policy: Policy::ORDINARY,
    }
    TrappedResin {
        title: "Resin traps",
        severity: Warn,
        place: "resin trap",
        element: "hollow",
        meaning: "This hollow has no way out, so it keeps liquid resin, which later cracks the part or leaks.",
        remedy: "Drill a drain of 3 mm or more at the pin. A second one, far from it, lets the air in.",
        policy: Policy {
            counted: Counted::ForResin,
            ..Policy::ORDINARY
        },
    }
    SuctionCups {
        title: "Suction cups",
        severity: Warn,
        place: "suction cup",
        element: "hollow",
        meaning: "While it prints, this hollow is open only towards the vat. Each layer pulls a vacuum, which can tear the wall or the part off.",
        remedy: "Drill a vent at the pin, or tilt the part and raise it on supports.",
        policy: Policy {
            counted: Counted::ForResin,
            ..Policy::ORDINARY
        },
    }
    HiddenShells {
        title: "Hidden shells",
        severity: Warn,
        place: "hidden shell",
        element: "shell",
        meaning: "This surface is inside the material. Most slicers fill it solid, and some leave it hollow.",
        remedy: "If it is meant to be a cavity, subtract it or flip its normals. Otherwise delete it.",
        policy: Policy::ORDINARY,
    }
    Collisions {
        title: "Collisions",
        severity: Warn,
        place: "collision",
        element: "pair",
        meaning: "Two objects on one plate take up the same space, and would print fused together.",
        remedy: "Move them apart, or make them parts of one object if they belong together.",
        policy: Policy::ORDINARY,
    }
    Unsupported {
        title: "Unsupported areas",
        severity: Info,
        place: "unsupported area",
        element: "area",
        meaning: "This is printed over air, and is neither a short bridge nor a narrow ledge.",
        remedy: "Switch on supports in the slicer, add a chamfer, or lay the part on another face.",
        policy: Policy {
            is_informational: true,
            needs_supports: true,
            counted: Counted::IfForbidden,
            ..Policy::ORDINARY
        },
    }
    Bridges {
        title: "Bridges",
        severity: Info,
        place: "bridge",
        element: "span",
        meaning: "These spans are held at both ends, and short enough to print without supports.",
        remedy: "Nothing is needed. Their undersides will be a little rough.",
        policy: Policy {
            is_informational: true,
            ..Policy::ORDINARY
        },
    }
    SmallDrains {
        title: "Small drains",
        severity: Info,
        place: "small drain",
        element: "hollow",
        meaning: "Every way out of this hollow is under 2.5 mm wide. Resin drains slowly, and the wash hardly gets in.",
        remedy: "Widen the drains to 3 mm or more.",
        policy: Policy::ORDINARY,
    }
    Warping {
        title: "Warping corners",
        severity: Info,
        place: "warping corner",
        element: "corner",
        meaning: "This material shrinks as it cools, and on a base this long it tends to lift the corners.",
        remedy: "Add a brim or mouse ears, round the corners, or print in an enclosure.",
        policy: Policy {
            is_informational: true,
            ..Policy::ORDINARY
        },
    }
    UndersizeHoles {
        title: "Undersize holes",
        severity: Info,
        place: "undersize hole",
        element: "hole",
        meaning: "Small upright holes print narrower than they are drawn.",
        remedy: "If something must fit, draw the hole wider by that much, or drill it out.",
        policy: Policy {
            is_informational: true,
            ..Policy::ORDINARY
        },
    }
    ThinWalls {
        title: "Thin walls",
        severity: Warn,
        place: "thin wall",
        element: "place",
        meaning: "The material is so thin here that it is weak. What is thinner than the printer can draw is widened, or left out.",
        remedy: "Thicken it, or scale the part up. On a filament printer, a finer nozzle helps too.",
        policy: Policy {
            raised: Raised::ByStrictOrMinWall,
            counted: Counted::IfUnderWallLimit,
            ..Policy::ORDINARY
        },
    }
    NonManifoldEdges {
        title: "Non-manifold edges",
        severity: Info,
        place: "non-manifold seam",
        element: "edge",
        meaning: "Three or more faces meet on one edge. Bodies that only touch there slice as drawn; a loose extra face leaves the surface open.",
        remedy: "Usually bodies that only just touch, or a wall left inside. Overlap or separate the bodies, or delete the extra face.",
        policy: Policy {
            only_warns_if_may_be_open: true,
            summary: Summary::CountOfElements("non-manifold edge"),
            size: PlaceSize::LengthAndCount,
            ..Policy::MESH_FLAW
        },
    }
    OpenByIndex {
        title: "Unjoined vertices",
        severity: Info,
        place: "unjoined mesh",
        element: "boundary edge",
        meaning: "Neighbouring triangles touch, but do not share their vertices. Slicers join them, and so do the other findings here; stricter programs call those edges open.",
        remedy: "Some programs, Cura among them, save meshes this way. An exact weld joins them and moves nothing.",
        policy: Policy::MESH_FLAW,
    }
    SelfIntersections {
        title: "Self-intersections",
        severity: Info,
        place: "self-intersection",
        element: "triangle",
        meaning: "One shell passes through or touches itself. Slicers fill it all the same; booleans and print services may refuse it.",
        remedy: "Usually a tight offset, a folded face or a failed boolean. Repair resolves it.",
        policy: Policy {
            can_come_from_meshing: true,
            size: PlaceSize::LengthAndCount,
            ..Policy::MESH_FLAW
        },
    }
    OverlappingShells {
        title: "Overlapping shells",
        severity: Info,
        place: "overlap",
        element: "triangle",
        meaning: "Separate shells overlap or touch. Slicers unite them, and so does the printed volume given here.",
        remedy: "Usually bodies exported without a union. Repair unites them.",
        policy: Policy {
            size: PlaceSize::LengthAndCount,
            ..Policy::MESH_FLAW
        },
    }
    NonManifoldVertices {
        title: "Pinched vertices",
        severity: Info,
        place: "pinched vertex",
        element: "vertex",
        meaning: "Two surfaces meet in a single point, which changes no layer but upsets booleans.",
        remedy: "Usually bodies that touch at a corner. Overlap or separate them.",
        policy: Policy::MESH_FLAW,
    }
    DuplicateTriangles {
        title: "Duplicate triangles",
        severity: Info,
        place: "duplicate",
        element: "triangle",
        meaning: "The same triangle is there more than once, which upsets booleans and repairs.",
        remedy: "Usually a face or body copied in place. Delete the copy, or drop duplicates on export.",
        policy: Policy {
            can_come_from_meshing: true,
            summary: Summary::CountOfElements("duplicate triangle"),
            ..Policy::MESH_FLAW
        },
    }
    DegenerateTriangles {
        title: "Degenerate triangles",
        severity: Info,
        place: "degenerate spot",
        element: "triangle",
        meaning: "These triangles have no area. Most slicers skip them, but they upset booleans and repairs.",
        remedy: "Usually rounding on export. Dissolve them in your modeller, or export with more precision.",
        policy: Policy {
            can_come_from_meshing: true,
            summary: Summary::CountOfElements("degenerate triangle"),
            ..Policy::MESH_FLAW
        },
    }
    Islands {
        title: "Islands",
        severity: Info,
        place: "island",
        element: "island",
        meaning: "Printing begins here with nothing below or beside it.",
        remedy: "Add a support, or lay the part on another face.",
        policy: Policy {
            size: PlaceSize::Phrase("unsupported low point"),
            ..Policy::ORDINARY
        },
    }
    Overhangs {
        title: "Overhangs",
        severity: Info,
        place: "overhang",
        element: "triangle",
        meaning: "These faces lean out further than the printer manages unaided. Narrow ones and bridges still need no supports.",
        remedy: "Add supports or a chamfer, or lay the part on another face.",
        policy: Policy {
            is_informational: true,
            size: PlaceSize::Area,
            ..Policy::ORDINARY
        },
    }
    StrayShells {
        title: "Stray specks",
        severity: Info,
        place: "speck",
        element: "shell",
        meaning: "A loose shell too small to print.",
        remedy: "Usually left over from a boolean or a scan. Drop it.",
        policy: Policy {
            size: PlaceSize::Diagonal,
            ..Policy::ORDINARY
        },
    }
    HairlineCracks {
        title: "Hairline cracks",
        severity: Info,
        place: "hairline crack",
        element: "edge",
        meaning: "The two sides of a seam differ only by rounding. Slicers close it, and so do the other findings here; stricter programs call those edges open.",
        remedy: "Usual in exports from SolidWorks and other CAD programs. The recommended weld closes it for good.",
        policy: Policy {
            is_informational: true,
            ..Policy::MESH_FLAW
        },
    }
    OrphanVertices {
        title: "Orphan vertices",
        severity: Info,
        place: "orphan vertex",
        element: "vertex",
        meaning: "No triangle uses these vertices. They do not print, but some programs count them in the size.",
        remedy: "Usually left by deleted faces. Delete loose geometry, or drop orphans on export.",
        policy: Policy::ORDINARY,
    }
    SharpEdges {
        title: "Knife edges",
        severity: Info,
        place: "knife edge",
        element: "edge",
        meaning: "Two faces meet at under 20°, finer than a nozzle draws. The edge will print blunt or short.",
        remedy: "Chamfer it if its exact shape matters.",
        policy: Policy {
            is_informational: true,
            size: PlaceSize::LengthAndCount,
            ..Policy::ORDINARY
        },
    }
    Slivers {
        title: "Slivers",
        severity: Info,
        place: "sliver patch",
        element: "triangle",
        meaning: "These triangles are over a thousand times longer than wide. They print well, but can upset booleans and smoothing.",
        remedy: "Usual in CAD exports. Limit the edge length on export if they cause trouble.",
        policy: Policy {
            is_informational: true,
            can_come_from_meshing: true,
            ..Policy::ORDINARY
        },
    }
    WarpedPolygons {
        title: "Non-flat polygons",
        severity: Info,
        place: "non-flat patch",
        element: "polygon",
        meaning: "These faces bend by over 20°, and each program may split them into triangles differently.",
        remedy: "Triangulate in your modeller to settle the shape.",
        policy: Policy {
            is_informational: true,
            ..Policy::ORDINARY
        },
    }
    ClosedSeams {
        title: "Closed seams",
        severity: Info,
        place: "closed seam",
        element: "edge",
        meaning: "These edges were open before the weld.",
        remedy: "",
        policy: Policy::ORDINARY,
    }
    MovedVertices {
        title: "Moved vertices",
        severity: Info,
        place: "moved vertex",
        element: "vertex",
        meaning: "The weld moved these onto a neighbour.",
        remedy: "",
        policy: Policy::ORDINARY,
    }
}
