//! The positions of the attributes that are read here, counted from zero.
//!
//! A STEP file lists an entity's attributes without their names, so each constant below names one
//! position in the entity that its comment gives (ISO 10303-41 to 46).

/// In `REPRESENTATION`: the list of its items.
pub const ITEMS: usize = 1;
/// In `REPRESENTATION`: the context, which has its units.
pub const CONTEXT_OF_ITEMS: usize = 2;

/// In `REPRESENTATION_RELATIONSHIP`: the two representations, and the transform if it has one.
pub const FIRST_REPRESENTATION: usize = 2;
pub const SECOND_REPRESENTATION: usize = 3;
pub const TRANSFORMATION: usize = 4;
/// In `ITEM_DEFINED_TRANSFORMATION`: the frame that is moved, and the one that it is moved onto.
pub const FROM_FRAME: usize = 2;
pub const TO_FRAME: usize = 3;

/// In `MAPPED_ITEM`: its `REPRESENTATION_MAP`, and the frame that it is placed at.
pub const MAPPING_SOURCE: usize = 1;
pub const MAPPING_TARGET: usize = 2;
/// In `REPRESENTATION_MAP`: a frame, and the representation that it is the origin of.
pub const MAPPING_ORIGIN: usize = 0;
pub const MAPPED_REPRESENTATION: usize = 1;

/// In `AXIS2_PLACEMENT_3D`: the origin and two of the axes.
pub const LOCATION: usize = 1;
pub const Z_AXIS: usize = 2;
pub const X_AXIS: usize = 3;
/// In `CARTESIAN_POINT` and `DIRECTION`: the list of numbers.
pub const COORDINATES: usize = 1;

/// In `PRODUCT`: its id and its name.
pub const PRODUCT_ID: usize = 0;
pub const PRODUCT_NAME: usize = 1;
/// In `PRODUCT_DEFINITION_FORMATION`, which is a version: the product.
pub const OF_PRODUCT: usize = 2;
/// In `PRODUCT_DEFINITION`: the version, and the documents of the subtype that has some.
pub const FORMATION: usize = 2;
pub const DOCUMENTS: usize = 4;

/// In `ASSEMBLY_COMPONENT_USAGE`: the assembly, and the component that is put into it.
pub const RELATING_PRODUCT: usize = 3;
pub const RELATED_PRODUCT: usize = 4;
/// In `SPECIFIED_HIGHER_USAGE_OCCURRENCE`: the usage of a subassembly, and one within that.
pub const UPPER_USAGE: usize = 6;
pub const LOWER_USAGE: usize = 7;
/// In `CONTEXT_DEPENDENT_SHAPE_REPRESENTATION`: the relationship that places a usage, and the
/// `PRODUCT_DEFINITION_SHAPE` of that usage.
pub const PLACING_RELATIONSHIP: usize = 0;
pub const USAGE_SHAPE: usize = 1;

/// In `PROPERTY_DEFINITION_REPRESENTATION`: the property, and the representation of it.
pub const PROPERTY: usize = 0;
pub const USED_REPRESENTATION: usize = 1;
/// In `PROPERTY_DEFINITION` and `SHAPE_ASPECT`: what it describes.
pub const DESCRIBED: usize = 2;

/// In a solid: its outer shell. In a surface model: the list of its shells.
pub const SHELLS: usize = 1;
/// In a shell, and in a tessellated solid: the list of its faces.
pub const FACES: usize = 1;
/// In `TESSELLATED_SOLID` and `TESSELLATED_SHELL`: the exact body or shell that it was made from.
pub const EXACT_ORIGINAL: usize = 2;
/// In a tessellated face: its `COORDINATES_LIST`.
pub const POINT_LIST: usize = 1;
/// In `COORDINATES_LIST`: the points.
pub const POINTS: usize = 2;

/// In `EDGE_CURVE`: the curve.
pub const EDGE_GEOMETRY: usize = 3;
/// In a curve that wraps another, such as `TRIMMED_CURVE`: the other.
pub const BASIS_CURVE: usize = 1;
/// In `TOROIDAL_SURFACE`: the frame and the radii, and which sheet a degenerate one stands for.
pub const TORUS_FRAME: usize = 1;
pub const MAJOR_RADIUS: usize = 2;
pub const MINOR_RADIUS: usize = 3;
pub const SELECT_OUTER: usize = 4;

/// In `INVISIBILITY`: what is hidden, and the presentation that it is hidden in, if only in one.
pub const INVISIBLE_ITEMS: usize = 0;
pub const PRESENTATION_CONTEXT: usize = 1;
/// In `PRESENTATION_LAYER_ASSIGNMENT`: the layer's members.
pub const ASSIGNED_ITEMS: usize = 2;
/// In `STYLED_ITEM`: the styles, their item, and the contexts of the subtype that has some.
pub const STYLES: usize = 1;
pub const STYLED: usize = 2;
pub const STYLED_ITEM_CONTEXTS: usize = 4;
/// In `PRESENTATION_STYLE_BY_CONTEXT`: where the style applies.
pub const STYLE_CONTEXT: usize = 1;

/// In `MEASURE_WITH_UNIT`: the number and its unit.
pub const MEASURE_VALUE: usize = 0;
pub const MEASURE_UNIT: usize = 1;
