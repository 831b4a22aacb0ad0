//! Sorts the items of a representation into kinds of body, and things that hold no material.

use super::entities::{Editor, EntityRef, select};
use super::schema;
use rustc_hash::FxHashMap;
use stepmesh::p21::{Exchange, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BodyKind {
    /// A solid that is bounded by exact faces.
    Brep,
    /// A solid that is faceted, swept or made by booleans. The mesher has none of these.
    OtherSolid,
    /// Triangles, which AP242 allows beside a solid or in its place.
    Tessellation,
    Surface,
}

/// A type with one of these in its name is a wire, a datum or an annotation, and holds no material.
const IMMATERIAL_WORDS: &[&str] = &[
    "PLACEMENT",
    "POINT",
    "DIRECTION",
    "VECTOR",
    "PLANE",
    "LINE",
    "CIRCLE",
    "ELLIPSE",
    "CURVE",
    "WIRE",
    "GEOMETRIC_SET",
    "STYLED_ITEM",
    "ANNOTATION",
    "DRAUGHTING",
    "CALLOUT",
    "LEADER",
    "DIMENSION",
    "TEXT",
    "CAMERA",
    "DESCRIPTIVE_REPRESENTATION_ITEM",
    "MEASURE_REPRESENTATION_ITEM",
];

pub(super) fn body_kind(item: EntityRef) -> Option<BodyKind> {
    // A faceted solid with voids is also a `BREP_WITH_VOIDS`, so `OtherSolid` wins over any other kind.
    let mut kinds = item.kinds().filter_map(body_kind_of_type);
    let first = kinds.next()?;
    Some(
        kinds
            .find(|&kind| kind == BodyKind::OtherSolid)
            .unwrap_or(first),
    )
}

fn body_kind_of_type(kind: &str) -> Option<BodyKind> {
    match kind {
        "MANIFOLD_SOLID_BREP" | "BREP_WITH_VOIDS" => Some(BodyKind::Brep),
        "SHELL_BASED_SURFACE_MODEL" | "FACE_BASED_SURFACE_MODEL" => Some(BodyKind::Surface),
        "TESSELLATED_SOLID" | "TESSELLATED_SHELL" => Some(BodyKind::Tessellation),
        "FACETED_BREP" | "SOLID_REPLICA" => Some(BodyKind::OtherSolid),
        _ if kind.ends_with("_SOLID") || kind.starts_with("SOLID_WITH_") => {
            Some(BodyKind::OtherSolid)
        }
        _ => None,
    }
}

/// Returns the kind of an item that a representation lists. Triangulated faces count as a body there, while elsewhere
/// they are only the faces of one.
pub(super) fn listed_body_kind(item: EntityRef) -> Option<BodyKind> {
    let has_triangles = item.kinds().any(|kind| kind.contains("TRIANGULATED"));
    body_kind(item).or(has_triangles.then_some(BodyKind::Tessellation))
}

pub(super) fn is_immaterial(item: EntityRef) -> bool {
    item.kinds()
        .any(|kind| IMMATERIAL_WORDS.iter().any(|word| kind.contains(word)))
}

/// Returns whether a representation only shows the shape, as a saved view or a list of styles does.
pub(super) fn is_presentation(representation: EntityRef) -> bool {
    representation.kinds().any(|kind| {
        kind == "DRAUGHTING_MODEL" || kind.split('_').any(|word| word == "PRESENTATION")
    })
}

/// Makes a solid of each shell of each surface body. Meshing refuses those that are not closed.
///
/// The first shell's solid takes the body's id. Returns the solids of its further shells, by that
/// id.
pub(super) fn take_surfaces_for_solids(file: &mut Exchange) -> FxHashMap<u64, Vec<u64>> {
    let mut shells = Vec::new();
    for body in select(file, |entity| body_kind(entity) == Some(BodyKind::Surface)) {
        for (index, shell) in body.references(schema::SHELLS).enumerate() {
            let open_shell = shell.is("OPEN_SHELL").then(|| shell.attributes().to_vec());
            let solid = vec![Value::Str(body.name().into()), Value::Ref(shell.id)];
            shells.push(SurfaceShell {
                body: body.id,
                id: shell.id,
                is_first: index == 0,
                open_shell,
                solid,
            });
        }
    }
    let mut editor = Editor::new(file);
    let mut extra_solids_by_body: FxHashMap<u64, Vec<u64>> = FxHashMap::default();
    for shell in shells {
        if let Some(attributes) = shell.open_shell {
            editor.replace(shell.id, "CLOSED_SHELL", attributes);
        }
        if shell.is_first {
            editor.replace(shell.body, "MANIFOLD_SOLID_BREP", shell.solid);
        } else {
            extra_solids_by_body
                .entry(shell.body)
                .or_default()
                .push(editor.add("MANIFOLD_SOLID_BREP", shell.solid));
        }
    }
    extra_solids_by_body
}

struct SurfaceShell {
    body: u64,
    id: u64,
    is_first: bool,
    /// Its attributes, if the file calls it open.
    open_shell: Option<Vec<Value>>,
    /// The attributes of the solid that it bounds.
    solid: Vec<Value>,
}
