//! What a STEP file marks as invisible (ISO 10303-46): a body, a layer, a representation or one
//! occurrence.

use super::entities::{EntityRef, select};
use super::items::is_presentation;
use super::relations::{HIGHER_USAGE, Relations};
use super::schema;
use rustc_hash::{FxHashMap, FxHashSet};
use stepmesh::p21::Exchange;

const STYLED_ITEMS: &[&str] = &[
    "STYLED_ITEM",
    "OVER_RIDING_STYLED_ITEM",
    "CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM",
];
/// The type of presentation that lists the styled items of the model itself. Any other is only a view of the model.
const MODEL_PRESENTATION: &str = "MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION";

/// How visible something is. The variants are ordered from shown to hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visibility {
    Shown,
    /// A saved view hides it, and the model still has it.
    HiddenInAView,
    Hidden,
}

/// One statement that an entity is hidden. A *route* is the ids of the entities that lead from a root of the assembly
/// to one occurrence.
struct Mark {
    visibility: Visibility,
    /// It applies only to an occurrence whose route has all of these entities.
    context: Vec<u64>,
}

/// The marks on each entity.
#[derive(Default)]
pub(super) struct Invisibility(FxHashMap<u64, Vec<Mark>>);

impl Invisibility {
    pub fn of(file: &Exchange, relations: &Relations) -> Self {
        let mut marks = Self::default();
        let mut pending = marked_entities(file);
        let mut seen = FxHashSet::default();
        while let Some((target, visibility)) = pending.pop() {
            if !seen.insert((target.id, visibility == Visibility::Hidden)) {
                continue;
            }
            if target.is("PRESENTATION_LAYER_ASSIGNMENT") {
                let members = target.references(schema::ASSIGNED_ITEMS);
                pending.extend(members.map(|member| (member, visibility)));
            } else if target.is(MODEL_PRESENTATION) {
                let styled_items = target.references(schema::ITEMS);
                pending.extend(styled_items.map(|styled| (styled, visibility)));
            } else if !target.is_any(STYLED_ITEMS) {
                marks.add(target, &[], visibility, relations);
            } else if let Some(item) = target.reference(schema::STYLED) {
                for context in style_contexts(target) {
                    marks.add(item, &context, visibility, relations);
                }
            }
        }
        marks
    }

    fn add(
        &mut self,
        target: EntityRef,
        contexts: &[EntityRef],
        visibility: Visibility,
        relations: &Relations,
    ) {
        let mut mark = Mark {
            visibility,
            context: route_entities(target, relations),
        };
        let Some(key) = mark.context.pop() else {
            return;
        };
        for &context in contexts
            .iter()
            .filter(|context| !context.is(MODEL_PRESENTATION))
        {
            if is_presentation(context) {
                mark.visibility = Visibility::HiddenInAView;
            } else {
                mark.context.extend(route_entities(context, relations));
            }
        }
        self.0.entry(key).or_default().push(mark);
    }

    /// Returns the visibility of the occurrence that `route` leads to.
    pub fn of_route(&self, route: &[u64]) -> Visibility {
        route
            .iter()
            .map(|&id| self.of_entity(id, route))
            .max()
            .unwrap_or(Visibility::Shown)
    }

    /// Returns the visibility of a body's occurrence. Writers that style shells or faces hide a
    /// body by hiding all of them.
    pub fn of_body(&self, body: EntityRef, route: &[u64]) -> Visibility {
        if self.0.is_empty() {
            return Visibility::Shown;
        }
        let shells = body
            .reference(schema::SHELLS)
            .into_iter()
            .chain(body.references(schema::SHELLS));
        let by_shells = shells
            .map(|shell| self.of_shell(shell, route))
            .min()
            .unwrap_or(Visibility::Shown);
        self.of_route(route).max(by_shells)
    }

    fn of_shell(&self, shell: EntityRef, route: &[u64]) -> Visibility {
        let mut by_faces = shell
            .references(schema::FACES)
            .map(|face| self.of_entity(face.id, route))
            .peekable();
        // One face that is shown settles it, and spares a large solid the look at all of them.
        let is_shown = by_faces.peek() == Some(&Visibility::Shown);
        let by_faces = if is_shown { None } else { by_faces.min() };
        self.of_entity(shell.id, route)
            .max(by_faces.unwrap_or(Visibility::Shown))
    }

    fn of_entity(&self, id: u64, route: &[u64]) -> Visibility {
        let marks = self.0.get(&id).into_iter().flatten();
        let applying =
            marks.filter(|mark| mark.context.iter().all(|needed| route.contains(needed)));
        applying
            .map(|mark| mark.visibility)
            .max()
            .unwrap_or(Visibility::Shown)
    }
}

/// Returns what the file's `INVISIBILITY` entities name, each with how far it is hidden.
fn marked_entities(file: &Exchange) -> Vec<(EntityRef<'_>, Visibility)> {
    let kinds = ["INVISIBILITY", "CONTEXT_DEPENDENT_INVISIBILITY"];
    let mut marked = Vec::new();
    for mark in select(file, |entity| entity.is_any(&kinds)) {
        let visibility = match mark.reference(schema::PRESENTATION_CONTEXT) {
            Some(context) if !context.is(MODEL_PRESENTATION) => Visibility::HiddenInAView,
            _ => Visibility::Hidden,
        };
        for target in mark.references(schema::INVISIBLE_ITEMS) {
            marked.push((target, visibility));
        }
    }
    marked
}

/// Returns each set of entities within which a styled item applies. An empty set stands for
/// everywhere.
fn style_contexts(styled: EntityRef) -> Vec<Vec<EntityRef>> {
    let of_item: Vec<EntityRef> = styled.references(schema::STYLED_ITEM_CONTEXTS).collect();
    let by_context = styled
        .references(schema::STYLES)
        .filter(|style| style.is("PRESENTATION_STYLE_BY_CONTEXT"));
    let contexts: Vec<Vec<EntityRef>> = by_context
        .filter_map(|style| style.reference(schema::STYLE_CONTEXT))
        .map(|context| [&of_item[..], &[context]].concat())
        .collect();
    if contexts.is_empty() {
        vec![of_item]
    } else {
        contexts
    }
}

/// Returns the entities that an occurrence's route has if `entity` names that occurrence.
fn route_entities(entity: EntityRef, relations: &Relations) -> Vec<u64> {
    let named = match relations.usage_of_shape.get(&entity.id) {
        // A usage may share its product's shape, which then stands for every usage.
        Some(&usage) if !relations.product_of_shape.contains_key(&entity.id) => usage,
        _ if entity.is("PRODUCT_DEFINITION_SHAPE") => {
            entity.reference(schema::DESCRIBED).unwrap_or(entity)
        }
        _ => entity,
    };
    let mut route = Vec::new();
    let mut seen = FxHashSet::default();
    let mut upper = Some(named);
    while let Some(usage) = upper
        && usage.is(HIGHER_USAGE)
        && seen.insert(usage.id)
    {
        if let Some(lower) = usage.reference(schema::LOWER_USAGE) {
            route.push(lower.id);
        }
        upper = usage.reference(schema::UPPER_USAGE);
    }
    if let Some(upper) = upper {
        route.push(upper.id);
    }
    route
}
