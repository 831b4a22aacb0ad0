//! The entities that tie a STEP file's products to their shapes and to each other, indexed by what
//! they tie.

use super::entities::{EntityRef, select};
use super::items::is_presentation;
use super::{placement, refusal, schema};
use crate::base::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use stepmesh::p21::Exchange;

const SHAPE_DEFINITIONS: &[&str] = &[
    "SHAPE_DEFINITION_REPRESENTATION",
    "PROPERTY_DEFINITION_REPRESENTATION",
];
const RELATIONSHIPS: &[&str] = &[
    "REPRESENTATION_RELATIONSHIP",
    "SHAPE_REPRESENTATION_RELATIONSHIP",
    "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION",
];
const USAGE_PLACEMENT: &str = "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION";
const NEXT_USAGE: &str = "NEXT_ASSEMBLY_USAGE_OCCURRENCE";
/// The type of entity that names a component of a subassembly, by the usages that lead to it.
pub(super) const HIGHER_USAGE: &str = "SPECIFIED_HIGHER_USAGE_OCCURRENCE";
/// The longest way from a shape to its product: a property, an aspect, the product's shape, the
/// product.
const MAX_DEFINITION_STEPS: usize = 4;

/// Lists of entities, by the id of the entity that they belong to.
#[derive(Default)]
pub(super) struct Index<'a>(BTreeMap<u64, Vec<EntityRef<'a>>>);

impl<'a> Index<'a> {
    fn add(&mut self, owner: EntityRef, entity: EntityRef<'a>) {
        self.0.entry(owner.id).or_default().push(entity);
    }

    pub fn of(&self, owner: EntityRef) -> &[EntityRef<'a>] {
        self.0.get(&owner.id).map_or(&[], Vec::as_slice)
    }

    pub fn owners(&self) -> impl Iterator<Item = u64> {
        self.0.keys().copied()
    }
}

/// A *product* here is a product definition, and a *usage* puts one product into another.
#[derive(Default)]
pub(super) struct Relations<'a> {
    /// The representations that are each product's shape.
    pub shapes: Index<'a>,
    /// The representations of a portion of each product's shape.
    pub aspects: Index<'a>,
    /// The representations that stand for each usage.
    pub usage_shapes: Index<'a>,
    /// The product whose shape each representation is.
    pub product_of_shape: FxHashMap<u64, EntityRef<'a>>,
    /// The usage that each representation stands for.
    pub usage_of_shape: FxHashMap<u64, EntityRef<'a>>,
    /// The usages that put a component into each product.
    pub usages: Index<'a>,
    /// The `CONTEXT_DEPENDENT_SHAPE_REPRESENTATION`s that place each usage.
    pub usage_placements: Index<'a>,
    /// The representations that share each one's coordinates.
    pub links: Index<'a>,
    /// The relationships that move a representation into each one, and belong to no usage.
    pub moves: Index<'a>,
    /// The products and representations that a usage or a move puts into another.
    pub components: FxHashSet<u64>,
}

impl<'a> Relations<'a> {
    pub fn of(file: &'a Exchange) -> Result<Self> {
        let kinds = [
            SHAPE_DEFINITIONS,
            RELATIONSHIPS,
            &[USAGE_PLACEMENT, NEXT_USAGE],
        ]
        .concat();
        let entities = select(file, |entity| entity.is_any(&kinds));
        let mut relations = Self::default();
        for &entity in &entities {
            if entity.is_any(SHAPE_DEFINITIONS) {
                relations.add_shape_definition(entity)?;
            } else if entity.is(USAGE_PLACEMENT) {
                relations.add_usage_placement(entity)?;
            } else if entity.is(NEXT_USAGE) {
                relations.add_usage(entity)?;
            }
        }
        relations.add_relationships(&entities);
        Ok(relations)
    }

    /// Adds the relationships that place no usage: first the links, since the moves go by them.
    fn add_relationships(&mut self, entities: &[EntityRef<'a>]) {
        let placements = self.usage_placements.0.values().flatten();
        let placing: FxHashSet<u64> = placements
            .filter_map(|placement| Some(placement.reference(schema::PLACING_RELATIONSHIP)?.id))
            .collect();
        let mut moves = Vec::new();
        for &entity in entities {
            if !entity.is_any(RELATIONSHIPS) || placing.contains(&entity.id) {
                continue;
            }
            if placement::has_transform(entity) {
                moves.push(entity);
            } else if let Some((first, second)) = related_shapes(entity) {
                self.links.add(first, second);
                self.links.add(second, first);
            }
        }
        for relationship in moves {
            self.add_move(relationship);
        }
    }

    fn add_shape_definition(&mut self, definition: EntityRef<'a>) -> Result<()> {
        let is_shape = definition.is("SHAPE_DEFINITION_REPRESENTATION");
        if is_shape {
            definition.required(schema::PROPERTY)?;
        }
        let (Some(property), Some(shape)) = (
            definition.reference(schema::PROPERTY),
            definition.reference(schema::USED_REPRESENTATION),
        ) else {
            return Ok(());
        };
        // Other properties, such as a centre of mass or a stock to mill from, are no part of the
        // product.
        if !is_shape && !property.is("PRODUCT_DEFINITION_SHAPE") {
            return Ok(());
        }
        // The owner is the first usage or product on the way up from the property.
        let described = std::iter::successors(property.reference(schema::DESCRIBED), |entity| {
            entity.reference(schema::DESCRIBED)
        });
        for (steps, owner) in described.take(MAX_DEFINITION_STEPS).enumerate() {
            if is_usage(owner) {
                self.usage_shapes.add(owner, shape);
                self.usage_of_shape.insert(shape.id, owner);
            } else if !is_product(owner) {
                continue;
            } else if is_shape && steps == 0 {
                self.shapes.add(owner, shape);
                self.product_of_shape.insert(shape.id, owner);
            } else {
                self.aspects.add(owner, shape);
            }
            break;
        }
        Ok(())
    }

    fn add_usage_placement(&mut self, placement: EntityRef<'a>) -> Result<()> {
        let usage = placement
            .required(schema::USAGE_SHAPE)?
            .required(schema::DESCRIBED)?;
        if usage.is(HIGHER_USAGE) {
            return Err(refusal(format!(
                "the assembly moves a component within a subassembly (#{}), which is not read",
                usage.id
            )));
        }
        if !is_usage(usage) {
            return Ok(());
        }
        // Other kinds of usage also serve as lines of a parts list, so they count only once they
        // are placed.
        if !usage.is(NEXT_USAGE) && self.usage_placements.of(usage).is_empty() {
            self.add_usage(usage)?;
        }
        self.usage_placements.add(usage, placement);
        Ok(())
    }

    fn add_usage(&mut self, usage: EntityRef<'a>) -> Result<()> {
        self.usages
            .add(usage.required(schema::RELATING_PRODUCT)?, usage);
        self.components
            .insert(usage.required(schema::RELATED_PRODUCT)?.id);
        Ok(())
    }

    fn add_move(&mut self, relationship: EntityRef<'a>) {
        let Some((first, second)) = related_shapes(relationship) else {
            return;
        };
        // The first representation should be the one that is moved. But a product's shape is never moved into a
        // representation that belongs to no product, so there the two are taken the other way round.
        let is_reversed = self.belongs_to_product(first) && !self.belongs_to_product(second);
        let (holder, moved) = if is_reversed {
            (first, second)
        } else {
            (second, first)
        };
        if moved
            .kinds()
            .any(|kind| kind.ends_with("SHAPE_REPRESENTATION"))
        {
            self.moves.add(holder, relationship);
            self.components
                .insert(self.product_of_shape.get(&moved.id).unwrap_or(&moved).id);
        }
    }

    fn belongs_to_product(&self, shape: EntityRef<'a>) -> bool {
        self.links
            .of(shape)
            .iter()
            .chain([&shape])
            .any(|shape| self.product_of_shape.contains_key(&shape.id))
    }
}

/// Returns the two representations of a relationship, unless one of them only shows the other.
fn related_shapes(relationship: EntityRef) -> Option<(EntityRef, EntityRef)> {
    let first = relationship.reference(schema::FIRST_REPRESENTATION)?;
    let second = relationship.reference(schema::SECOND_REPRESENTATION)?;
    (!is_presentation(first) && !is_presentation(second)).then_some((first, second))
}

/// Returns whether an entity is a product definition. Any subtype counts, so an entity also passes if it names a
/// product's version where a definition does.
pub(super) fn is_product(entity: EntityRef) -> bool {
    let kinds = [
        "PRODUCT_DEFINITION",
        "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS",
    ];
    entity.is_any(&kinds) || entity.reference(schema::FORMATION).is_some_and(is_version)
}

fn is_version(entity: EntityRef) -> bool {
    entity
        .kinds()
        .any(|kind| kind.starts_with("PRODUCT_DEFINITION_FORMATION"))
}

/// Returns whether an entity is a usage. Any subtype counts, so an entity also passes if it relates two products.
fn is_usage(entity: EntityRef) -> bool {
    let names_product = |attribute| entity.reference(attribute).is_some_and(is_product);
    entity.is(NEXT_USAGE)
        || (names_product(schema::RELATING_PRODUCT) && names_product(schema::RELATED_PRODUCT))
}
