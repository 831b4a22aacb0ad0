//! The kinds of finding, and how each is explained to a maker.

use super::Verdict;
use crate::base::{Result, readable};
use serde::{Deserialize, Serialize};
use std::hash::Hash;

/// What a finding does to the print.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Nothing; it is only worth knowing.
    Info,
    /// It prints, perhaps not as drawn.
    Warn,
    /// It won't print as it is.
    Fail,
}

impl Severity {
    /// The verdict of a report whose worst finding has this severity.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Info => Verdict::Pass,
            Self::Warn => Verdict::Warn,
            Self::Fail => Verdict::Fail,
        }
    }
}

macro_rules! groups {
    ($($group:ident: $name:literal;)*) => {
        /// Checks that are selected together.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Group { $(#[doc = concat!("`--only ", $name, "`.")] #[serde(rename = $name)] $group),* }

        impl Group {
            /// In the order that they run.
            pub const ALL: &[Self] = &[$(Self::$group),*];

            /// As `--only` takes it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$group => $name),* }
            }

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
        let group = Self::ALL
            .iter()
            .copied()
            .find(|group| group.name().eq_ignore_ascii_case(text.trim()));
        group.ok_or_else(|| {
            format!(
                "expected {}",
                readable::alternatives(Self::ALL.iter().map(|group| group.name()))
            )
        })
    }
}

/// How a kind of finding is explained.
pub struct About {
    /// Its heading.
    pub title: &'static str,
    /// Unless a place says otherwise.
    pub(super) severity: Severity,
    /// What one place is called.
    pub place: &'static str,
    /// What the finding's count counts.
    pub element: &'static str,
    /// What it means for the print.
    pub meaning: &'static str,
    /// What usually causes it, and what to do.
    pub remedy: &'static str,
}

impl Kind {
    /// Whether it describes the shape or its triangles, as nearly every sound part has some.
    pub fn is_informational(self) -> bool {
        matches!(
            self,
            Self::Overhangs
                | Self::Unsupported
                | Self::Bridges
                | Self::HairlineCracks
                | Self::SharpEdges
                | Self::Slivers
                | Self::WarpedPolygons
        )
    }
    /// Whether meshing a sound exact solid can make it. A file that we meshed is not blamed for these.
    pub(super) fn is_flaw_of_meshing(self) -> bool {
        matches!(
            self,
            Self::DegenerateTriangles
                | Self::DuplicateTriangles
                | Self::SelfIntersections
                | Self::Slivers
        )
    }

    /// Whether it is a fault of the mesh that changes no layer. Booleans and print services do mind these.
    pub fn is_mesh_flaw(self) -> bool {
        matches!(
            self,
            Self::HairlineCracks
                | Self::OpenByIndex
                | Self::DegenerateTriangles
                | Self::DuplicateTriangles
                | Self::NonManifoldEdges
                | Self::NonManifoldVertices
                | Self::SelfIntersections
                | Self::OverlappingShells
        )
    }
}

macro_rules! kinds {
    ($($kind:ident: $title:literal, $severity:ident, $place:literal, $element:literal, $meaning:literal, $remedy:literal;)*) => {
        /// What was found. Findings of one severity are listed in this order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        #[serde(rename_all = "snake_case")]
        pub enum Kind { $(#[doc = $meaning] $kind),* }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// Its words.
            pub fn about(self) -> &'static About {
                match self {
                    $(Self::$kind => &About {
                        title: $title,  severity: Severity::$severity,
                        place: $place, element: $element, meaning: $meaning, remedy: $remedy,
                    }),*
                }
            }
        }
    };
}

kinds! {
    NoLayers: "Nothing to print", Fail, "object with no layers", "object",
        "No layer of it gets any material, so the slicer refuses it.",
        "Usually the wrong unit, or a surface with no thickness. Check the size.";
    NoVolume: "Flat objects", Fail, "flat object", "object",
        "The surface encloses nothing, so there is nothing to print.",
        "Usually a double-sided sheet or a zero scale. Give it a thickness.";
    TooLarge: "Too large", Fail, "oversized plate", "plate",
        "It does not fit the printer, at any position or turn about Z.",
        "Check the unit, lay it on another face, move objects closer together, or split it.";
    BoundaryEdges: "Holes", Fail, "hole", "boundary edge",
        "The surface is open here, so a slicer has to guess what is inside. Layers can go missing.",
        "Usually a deleted face, or surfaces that were never joined. Repair fills it, or close it in your modeller.";
    MisorientedEdges: "Flipped patches", Fail, "flipped patch", "misoriented edge",
        "These faces point into the part, so a slicer may swap inside and outside around them.",
        "Usually a mirrored or redrawn face. Repair turns it, or recalculate normals in your modeller.";
    InvertedShells: "Inside-out shells", Fail, "inside-out shell", "inverted shell",
        "The whole shell faces inward. A slicer may print nothing, or cut it out of what is around it.",
        "Usually a negative scale. Repair turns it, or flip its normals in your modeller.";
    SuspectUnit: "Wrong unit?", Warn, "suspect unit", "unit",
        "At this size it is mostly too small to print, or absurdly large. In another unit it would be ordinary.",
        "Usually exported in inches or metres. Read it in that unit, or export it again in millimetres.";
    UnappliedGeometry: "Unapplied features", Warn, "unapplied feature", "feature",
        "The file holds geometry that is not in these triangles, so the print will differ from the sizes given here.",
        "Export a plain mesh from the program that made it to check the final shape.";
    FloatingParts: "Floating parts", Warn, "floating part", "body",
        "This body starts in mid-air, with nothing of its object to hold it. The slicer warns of it, or prints it as loose strands.",
        "Usually a body that was moved, or a join that was missed. Lower it, connect it, or print it by itself.";
    PoorBedContact: "Poor footholds", Warn, "poor foothold", "body",
        "Too little of it is in the first layer to hold it, so it may come loose or topple.",
        "Lay it on a flat face, cut the base flat, or print it with a brim or supports.";
    LostFeatures: "Lost features", Warn, "lost feature", "place",
        "The slicer prints nothing here: it is under a quarter of the nozzle wide, or lies between two layers.",
        "Thicken it, scale the part up, or print with a finer nozzle or thinner layers.";
    TightGaps: "Tight gaps", Warn, "tight gap", "place",
        "This gap is too narrow to stay open. Parts that should move will print as one.",
        "Usually a clearance left at its drawing value. Widen it to 0.2 mm or more.";
    TrappedResin: "Resin traps", Warn, "resin trap", "hollow",
        "This hollow has no way out, so it keeps liquid resin, which later cracks the part or leaks.",
        "Add two drains of 2 mm or more, one of them at the pin.";
    SuctionCups: "Suction cups", Warn, "suction cup", "hollow",
        "While it prints, this hollow is open only towards the vat. Each layer pulls a vacuum, which can tear the wall or the part off.",
        "Add a vent at the pin, or tilt the part and raise it on supports.";
    HiddenShells: "Hidden shells", Warn, "hidden shell", "shell",
        "This surface is inside the material. Most slicers fill it solid, and some leave it hollow.",
        "If it is meant to be a cavity, subtract it or flip its normals. Otherwise delete it.";
    Collisions: "Collisions", Warn, "collision", "pair",
        "Two objects on one plate take up the same space, and would print fused together.",
        "Move them apart, or make them parts of one object if they belong together.";
    Unsupported: "Unsupported areas", Info, "unsupported area", "area",
        "This is printed over air, and is neither a short bridge nor a narrow ledge.",
        "Switch on supports in the slicer, add a chamfer, or lay the part on another face.";
    Bridges: "Bridges", Info, "bridge", "span",
        "These spans are held at both ends, and short enough to print without supports.",
        "Nothing is needed. Their undersides will be a little rough.";
    ThinWalls: "Thin walls", Warn, "thin wall", "place",
        "The material is thin here. Under one line wide it is printed wider than drawn, or skipped; under two it is weak.",
        "Thicken it, scale the part up, or print with a finer nozzle.";
    NonManifoldEdges: "Non-manifold edges", Info, "non-manifold seam", "edge",
        "Three or more faces meet on one edge. Bodies that only touch there slice as drawn; a loose extra face leaves the surface open.",
        "Usually bodies that only just touch, or a wall left inside. Overlap or separate the bodies, or delete the extra face.";
    OpenByIndex: "Unjoined vertices", Info, "unjoined mesh", "boundary edge",
        "Neighbouring triangles touch, but do not share their vertices. Slicers join them, and so do the other findings here; stricter programs call those edges open.",
        "Some programs, Cura among them, save meshes this way. An exact weld joins them and moves nothing.";
    SelfIntersections: "Self-intersections", Info, "self-intersection", "triangle",
        "One shell passes through or touches itself. Slicers fill it all the same; booleans and print services may refuse it.",
        "Usually a tight offset, a folded face or a failed boolean. Repair resolves it.";
    OverlappingShells: "Overlapping shells", Info, "overlap", "triangle",
        "Separate shells overlap or touch. Slicers unite them, and so does the printed volume given here.",
        "Usually bodies exported without a union. Repair unites them.";
    NonManifoldVertices: "Pinched vertices", Info, "pinched vertex", "vertex",
        "Two surfaces meet in a single point, which changes no layer but upsets booleans.",
        "Usually bodies that touch at a corner. Overlap or separate them.";
    DuplicateTriangles: "Duplicate triangles", Info, "duplicate", "triangle",
        "The same triangle is there more than once, which upsets booleans and repairs.",
        "Usually a face or body copied in place. Delete the copy, or drop duplicates on export.";
    DegenerateTriangles: "Degenerate triangles", Info, "degenerate spot", "triangle",
        "These triangles have no area. Most slicers skip them, but they upset booleans and repairs.",
        "Usually rounding on export. Dissolve them in your modeller, or export with more precision.";
    Islands: "Islands", Info, "island", "island",
        "Printing begins here with nothing below or beside it.",
        "Add a support, or lay the part on another face.";
    Overhangs: "Overhangs", Info, "overhang", "triangle",
        "These faces lean out further than the printer manages unaided. Narrow ones and bridges still need no supports.",
        "Add supports or a chamfer, or lay the part on another face.";
    StrayShells: "Stray specks", Info, "speck", "shell",
        "A loose shell too small to print.",
        "Usually left over from a boolean or a scan. Delete it.";
    HairlineCracks: "Hairline cracks", Info, "hairline crack", "edge",
        "The two sides of a seam differ only by rounding. Slicers close it, and so do the other findings here; stricter programs call those edges open.",
        "Usual in exports from SolidWorks and other CAD programs. The recommended weld closes it for good.";
    OrphanVertices: "Orphan vertices", Info, "orphan vertex", "vertex",
        "No triangle uses these vertices. They do not print, but some programs count them in the size.",
        "Usually left by deleted faces. Delete loose geometry, or drop orphans on export.";
    SharpEdges: "Knife edges", Info, "knife edge", "edge",
        "Two faces meet at under 20°, finer than a nozzle draws. The edge will print blunt or short.",
        "Chamfer it if its exact shape matters.";
    Slivers: "Slivers", Info, "sliver patch", "triangle",
        "These triangles are over a thousand times longer than wide. They print well, but can upset booleans and smoothing.",
        "Usual in CAD exports. Limit the edge length on export if they cause trouble.";
    WarpedPolygons: "Non-flat polygons", Info, "non-flat patch", "polygon",
        "These faces bend by over 20°, and each program may split them into triangles differently.",
        "Triangulate in your modeller to settle the shape.";
    ClosedSeams: "Closed seams", Info, "closed seam", "edge", "These edges were open before the weld.", "";
    MovedVertices: "Moved vertices", Info, "moved vertex", "vertex", "The weld moved these onto a neighbour.", "";
}
