//! What a STEP file marks as invisible (ISO 10303-46): a body, a layer, a representation or one occurrence.

use super::entities::{EntityRef, select};
use super::items::is_presentation;
use super::relations::{HIGHER_USAGE, Relations};
use rustc_hash::{FxHashMap, FxHashSet};
use stepmesh::p21::Exchange;

const STYLED_ITEMS: &[&str] = &[
    "STYLED_ITEM",
    "OVER_RIDING_STYLED_ITEM",
    "CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM",
];
/// It lists the styled items of the model itself, where other presentations are views of the model.
const MODEL_PRESENTATION: &str = "MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION";

/// From the most to the least visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visibility {
    Shown,
    /// A saved view hides it, and the model still has it.
    HiddenInAView,
    Hidden,
}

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
        let mut pending = Vec::new();
        for entity in select(file, |entity| {
            entity.is_any(&["INVISIBILITY", "CONTEXT_DEPENDENT_INVISIBILITY"])
        }) {
            let is_in_view = entity
                .reference(1)
                .is_some_and(|context| !context.is(MODEL_PRESENTATION));
            let visibility = if is_in_view {
                Visibility::HiddenInAView
            } else {
                Visibility::Hidden
            };
            pending.extend(entity.references(0).map(|target| (target, visibility)));
        }
        let mut seen = FxHashSet::default();
        while let Some((target, visibility)) = pending.pop() {
            if !seen.insert((target.id, visibility == Visibility::Hidden)) {
                continue;
            }
            if target.is("PRESENTATION_LAYER_ASSIGNMENT") {
                pending.extend(target.references(2).map(|member| (member, visibility)));
            } else if target.is(MODEL_PRESENTATION) {
                pending.extend(target.references(1).map(|styled| (styled, visibility)));
            } else if !target.is_any(STYLED_ITEMS) {
                marks.add(target, &[], visibility, relations);
            } else if let Some(item) = target.reference(2) {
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

    /// The visibility of the occurrence that `route` leads to.
    pub fn of_route(&self, route: &[u64]) -> Visibility {
        route
            .iter()
            .map(|&id| self.of_entity(id, route))
            .max()
            .unwrap_or(Visibility::Shown)
    }

    /// Writers that style shells or faces hide a body by hiding all of them.
    pub fn of_body(&self, body: EntityRef, route: &[u64]) -> Visibility {
        if self.0.is_empty() {
            return Visibility::Shown;
        }
        let shells = body.reference(1).into_iter().chain(body.references(1));
        let by_shells = shells
            .map(|shell| self.of_shell(shell, route))
            .min()
            .unwrap_or(Visibility::Shown);
        self.of_route(route).max(by_shells)
    }

    fn of_shell(&self, shell: EntityRef, route: &[u64]) -> Visibility {
        let mut by_faces = shell
            .references(1)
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

/// Each set of entities within which a styled item applies. An empty set stands for everywhere.
fn style_contexts(styled: EntityRef) -> Vec<Vec<EntityRef>> {
    let own: Vec<EntityRef> = styled.references(4).collect();
    let by_context = styled
        .references(1)
        .filter(|style| style.is("PRESENTATION_STYLE_BY_CONTEXT"));
    let contexts: Vec<Vec<EntityRef>> = by_context
        .filter_map(|style| style.reference(1))
        .map(|context| [&own[..], &[context]].concat())
        .collect();
    if contexts.is_empty() {
        vec![own]
    } else {
        contexts
    }
}

/// The entities that an occurrence's route has if `entity` names that occurrence.
fn route_entities(entity: EntityRef, relations: &Relations) -> Vec<u64> {
    let named = match relations.usage_of_shape.get(&entity.id) {
        // A usage may share its product's shape, which then stands for every usage.
        Some(&usage) if !relations.product_of_shape.contains_key(&entity.id) => usage,
        _ if entity.is("PRODUCT_DEFINITION_SHAPE") => entity.reference(2).unwrap_or(entity),
        _ => entity,
    };
    let mut route = Vec::new();
    let mut seen = FxHashSet::default();
    let mut upper = Some(named);
    while let Some(usage) = upper.filter(|usage| usage.is(HIGHER_USAGE) && seen.insert(usage.id)) {
        route.extend(usage.reference(7).map(|next_usage| next_usage.id));
        upper = usage.reference(6);
    }
    route.extend(upper.map(|upper| upper.id));
    route
}
