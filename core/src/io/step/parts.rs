//! What each product of a STEP file holds: its bodies, and the components that it places.

use super::entities::{EntityRef, select};
use super::items::{self, BodyKind};
use super::relations::{Relations, is_product};
use super::{placement, refusal, schema, units};
use crate::base::Result;
use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use stepmesh::internals::Units;
use stepmesh::p21::Exchange;

/// Two transforms whose entries are this near, in mm or as cosines, are one placement written
/// twice.
const SAME_PLACEMENT: f64 = 1e-6;

/// A product, or a representation that is placed without being one's shape.
#[derive(Default)]
pub(super) struct Part<'a> {
    pub bodies: Vec<Arc<PartBody<'a>>>,
    pub components: Vec<Component<'a>>,
}

#[derive(Clone)]
pub(super) struct PartBody<'a> {
    pub entity: EntityRef<'a>,
    pub kind: BodyKind,
    pub units: Units,
    pub name: String,
    /// The entities by which the part holds it. Any of them can be marked invisible.
    pub route: Vec<u64>,
}

pub(super) struct Component<'a> {
    /// The product or representation that is placed.
    pub part: EntityRef<'a>,
    pub transform: DAffine3,
    /// The usage that it stands for, if it has one.
    pub usage: Option<EntityRef<'a>>,
    /// The entities that place it. Any of them can be marked invisible.
    pub route: Vec<u64>,
}

impl<'a> Component<'a> {
    /// Makes a component that stands for no usage yet.
    fn new(part: EntityRef<'a>, transform: DAffine3, route: Vec<u64>) -> Self {
        Self {
            part,
            transform,
            usage: None,
            route,
        }
    }

    /// Returns whether this component is a usage's twin: the same placement of the same product, written another way.
    /// `stated` is where the usage itself puts the product, if it says.
    fn is_twin(&self, product: EntityRef, product_shapes: &[u64], stated: Option<&Self>) -> bool {
        let is_same_part = self.part.id == product.id || product_shapes.contains(&self.part.id);
        let Some(stated) = stated else {
            return is_same_part;
        };
        let is_same_item = stated.route.last() == self.route.last();
        is_same_part
            && (is_same_item || stated.transform.abs_diff_eq(self.transform, SAME_PLACEMENT))
    }
}

/// A representation of a part.
#[derive(Clone, Copy)]
struct Shape<'a> {
    entity: EntityRef<'a>,
    /// The id of the representation without bodies through which this one was reached, if any. That one stands for the
    /// whole part, so hiding it hides this one too.
    frame: Option<u64>,
}

impl Shape<'_> {
    /// Returns the entities by which the part holds one of this representation's items.
    fn route_to(&self, item: EntityRef) -> Vec<u64> {
        self.frame
            .into_iter()
            .chain([self.entity.id, item.id])
            .collect()
    }
}

pub(super) struct PartReader<'a> {
    file: &'a Exchange,
    relations: &'a Relations<'a>,
    /// The extra solids that [`items::take_surfaces_for_solids`] made, by the id of their surface
    /// body.
    extra_solids_by_body: &'a FxHashMap<u64, Vec<u64>>,
    /// The items of the products' own shapes. An aspect that lists one of them only refers to it.
    product_items: FxHashSet<u64>,
}

impl<'a> PartReader<'a> {
    pub fn new(
        file: &'a Exchange,
        relations: &'a Relations<'a>,
        extra_solids_by_body: &'a FxHashMap<u64, Vec<u64>>,
    ) -> Self {
        let mut reader = Self {
            file,
            relations,
            extra_solids_by_body,
            product_items: FxHashSet::default(),
        };
        for product in relations.shapes.owners() {
            for shape in reader.shapes_of(EntityRef::new(file, product)) {
                reader
                    .product_items
                    .extend(shape.entity.references(schema::ITEMS).map(|item| item.id));
            }
        }
        reader
    }

    /// Returns the parts that nothing else places.
    pub fn roots(&self) -> Vec<EntityRef<'a>> {
        let Relations {
            shapes,
            aspects,
            usages,
            components,
            ..
        } = self.relations;
        if shapes.owners().chain(aspects.owners()).next().is_none() {
            return self.roots_without_products();
        }
        let mut products: Vec<u64> = shapes
            .owners()
            .chain(aspects.owners())
            .chain(usages.owners())
            .collect();
        products.sort_unstable();
        products.dedup();
        products.retain(|product| !components.contains(product));
        products
            .into_iter()
            .map(|id| EntityRef::new(self.file, id))
            .collect()
    }

    /// In a file without products, returns the representations that hold something and that nothing
    /// places. Of several that are linked, only the first is a root.
    fn roots_without_products(&self) -> Vec<EntityRef<'a>> {
        let representations = select(self.file, |entity| {
            entity.kinds().any(|kind| kind.ends_with("REPRESENTATION"))
                && !items::is_presentation(entity)
        });
        let listed = representations
            .iter()
            .flat_map(|representation| representation.references(schema::ITEMS));
        let moved = self
            .relations
            .components
            .iter()
            .map(|&id| EntityRef::new(self.file, id));
        let placed = listed
            .filter_map(mapped_source)
            .chain(moved)
            .flat_map(|source| self.shapes_of(source));
        let mut taken: FxHashSet<u64> = placed.map(|shape| shape.entity.id).collect();
        let mut roots = Vec::new();
        for &representation in &representations {
            let holds_something = representation
                .references(schema::ITEMS)
                .any(is_body_or_mapped)
                || !self.relations.moves.of(representation).is_empty();
            if holds_something && !taken.contains(&representation.id) {
                taken.extend(
                    self.shapes_of(representation)
                        .iter()
                        .map(|shape| shape.entity.id),
                );
                roots.push(representation);
            }
        }
        roots
    }

    /// Reads the bodies and components of a product or a representation.
    pub fn read(&self, owner: EntityRef<'a>) -> Result<Part<'a>> {
        let mut part = Part::default();
        let mut seen = FxHashSet::default();
        let shapes = self.shapes_of(owner);
        for shape in &shapes {
            for item in shape.entity.defined()?.references(schema::ITEMS) {
                if seen.insert(item.id) {
                    self.add_item(item.defined()?, shape, owner, &mut part)?;
                }
            }
            for &relationship in self.relations.moves.of(shape.entity) {
                let component = self.moved_component(relationship, shape, owner)?;
                // A representation that is also linked is in the part already.
                let linked = shapes.binary_search_by_key(&component.part.id, |it| it.entity.id);
                if linked.is_err() {
                    part.components.push(component);
                }
            }
        }
        // Aspects also name faces, datums and the product's solids, for tolerances and colours.
        for shape in self.linked(self.relations.aspects.of(owner), owner) {
            for item in shape.entity.references(schema::ITEMS) {
                if self.adds_material(item.defined()?) && seen.insert(item.id) {
                    self.add_item(item, &shape, owner, &mut part)?;
                }
            }
        }
        self.add_usages(owner, &mut part)?;
        name_bodies(product_name(owner), &mut part.bodies);
        Ok(part)
    }

    /// Returns whether an aspect's item is, or places, a body that no product's shape has.
    fn adds_material(&self, aspect_item: EntityRef) -> bool {
        let is_new = match mapped_source(aspect_item) {
            Some(source) => source
                .references(schema::ITEMS)
                .any(|item| is_body_or_mapped(item) && !self.product_items.contains(&item.id)),
            None => items::body_kind(aspect_item).is_some(),
        };
        is_new && !self.product_items.contains(&aspect_item.id)
    }

    fn shapes_of(&self, owner: EntityRef<'a>) -> Vec<Shape<'a>> {
        if is_product(owner) {
            self.linked(self.relations.shapes.of(owner), owner)
        } else {
            self.linked(&[owner], owner)
        }
    }

    /// Returns `starts` and the representations that share their coordinates, sorted by id. The
    /// search stops at the shapes of other products.
    fn linked(&self, starts: &[EntityRef<'a>], owner: EntityRef) -> Vec<Shape<'a>> {
        let mut seen = FxHashSet::default();
        let mut shapes = Vec::new();
        for &entity in starts.iter().filter(|start| seen.insert(start.id)) {
            let is_frame = !entity.references(schema::ITEMS).any(is_body_or_mapped);
            shapes.push(Shape {
                entity,
                frame: is_frame.then_some(entity.id),
            });
        }
        let mut next = 0;
        while let Some(&Shape { entity, frame }) = shapes.get(next) {
            for &linked in self.relations.links.of(entity) {
                let product = self.relations.product_of_shape.get(&linked.id);
                if product.is_none_or(|product| product.id == owner.id) && seen.insert(linked.id) {
                    shapes.push(Shape {
                        entity: linked,
                        frame,
                    });
                }
            }
            next += 1;
        }
        shapes.sort_by_key(|shape| shape.entity.id);
        shapes
    }

    fn add_item(
        &self,
        item: EntityRef<'a>,
        shape: &Shape,
        owner: EntityRef,
        part: &mut Part<'a>,
    ) -> Result<()> {
        let route = shape.route_to(item);
        if let Some(kind) = items::listed_body_kind(item) {
            let units = units::of_representation(shape.entity)?;
            let further = self
                .extra_solids_by_body
                .get(&item.id)
                .into_iter()
                .flatten();
            for &id in std::iter::once(&item.id).chain(further) {
                let entity = EntityRef::new(self.file, id);
                let body = PartBody {
                    entity,
                    kind,
                    units,
                    name: String::new(),
                    route: route.clone(),
                };
                part.bodies.push(Arc::new(body));
            }
        } else if item.is("MAPPED_ITEM") {
            let transform = placement::of_mapped_item(item, shape.entity)?;
            let map = item.required(schema::MAPPING_SOURCE)?;
            let placed = self.part_with_shape(map.required(schema::MAPPED_REPRESENTATION)?, owner);
            part.components
                .push(Component::new(placed, transform, route));
        } else if !items::is_immaterial(item) {
            let kind = item.kinds().next().unwrap_or_default();
            return Err(refusal(format!(
                "its shape holds {kind} (#{}), which cannot be meshed",
                item.id
            )));
        }
        Ok(())
    }

    /// Returns the part that `holder` places by naming a representation.
    fn part_with_shape(&self, shape: EntityRef<'a>, holder: EntityRef) -> EntityRef<'a> {
        let product = self.relations.product_of_shape.get(&shape.id);
        product
            .copied()
            .filter(|product| product.id != holder.id)
            .unwrap_or(shape)
    }

    fn moved_component(
        &self,
        relationship: EntityRef<'a>,
        holder: &Shape,
        owner: EntityRef,
    ) -> Result<Component<'a>> {
        let first = relationship.required(schema::FIRST_REPRESENTATION)?;
        let second = relationship.required(schema::SECOND_REPRESENTATION)?;
        let forward = placement::of_relationship(relationship)?;
        let (moved, transform) = if second.id == holder.entity.id {
            (first, forward)
        } else {
            (second, forward.inverse())
        };
        let part = self.part_with_shape(moved, owner);
        Ok(Component::new(
            part,
            transform,
            holder.route_to(relationship),
        ))
    }

    /// Adds a component for each usage. A usage is placed by a relationship, by a component that
    /// the part has already (its twin, which it then replaces), or by both.
    fn add_usages(&self, owner: EntityRef<'a>, part: &mut Part<'a>) -> Result<()> {
        let mut unclaimed: Vec<usize> = (0..part.components.len()).collect();
        for &usage in self.relations.usages.of(owner) {
            let product = usage.required(schema::RELATED_PRODUCT)?;
            let product_shapes: Vec<u64> = self
                .shapes_of(product)
                .iter()
                .map(|shape| shape.entity.id)
                .collect();
            let stated = self.stated_placement(usage, product, &product_shapes)?;
            let claimed = unclaimed.iter().position(|&index| {
                part.components[index].is_twin(product, &product_shapes, stated.as_ref())
            });
            let mut component =
                stated.unwrap_or(Component::new(product, DAffine3::IDENTITY, Vec::new()));
            component.usage = Some(usage);
            component.route.push(usage.id);
            if let Some(position) = claimed {
                let twin = &mut part.components[unclaimed.remove(position)];
                component.transform = twin.transform;
                component.route.append(&mut twin.route);
                *twin = component;
            } else {
                part.components.push(component);
            }
        }
        Ok(())
    }

    /// Returns the component as the usage itself places it, if it does.
    fn stated_placement(
        &self,
        usage: EntityRef<'a>,
        product: EntityRef<'a>,
        product_shapes: &[u64],
    ) -> Result<Option<Component<'a>>> {
        if let Some(&placing) = self.relations.usage_placements.of(usage).last() {
            return placed_by_relationship(placing, product, product_shapes).map(Some);
        }
        for &shape in self.relations.usage_shapes.of(usage) {
            // A usage may also name the assembly's whole shape, which does not tell its item from
            // the others.
            if self.relations.product_of_shape.contains_key(&shape.id) {
                continue;
            }
            for item in shape.references(schema::ITEMS) {
                if mapped_source(item).is_some_and(|source| product_shapes.contains(&source.id)) {
                    let transform = placement::of_mapped_item(item, shape)?;
                    return Ok(Some(Component::new(product, transform, vec![item.id])));
                }
            }
        }
        Ok(None)
    }
}

/// Returns the component that a `CONTEXT_DEPENDENT_SHAPE_REPRESENTATION` places.
fn placed_by_relationship<'a>(
    placing: EntityRef,
    product: EntityRef<'a>,
    product_shapes: &[u64],
) -> Result<Component<'a>> {
    let relationship = placing.required(schema::PLACING_RELATIONSHIP)?;
    let first = relationship.required(schema::FIRST_REPRESENTATION)?;
    let second = relationship.required(schema::SECOND_REPRESENTATION)?;
    let forward = placement::of_relationship(relationship)?;
    // The component's shape should come first, but some writers put the assembly's there.
    let is_reversed = product_shapes.contains(&second.id) && !product_shapes.contains(&first.id);
    let (holder, transform) = if is_reversed {
        (first, forward.inverse())
    } else {
        (second, forward)
    };
    let route = vec![holder.id, placing.id, relationship.id];
    Ok(Component::new(product, transform, route))
}

/// Returns the representation that a mapped item places, or `None` for any other item.
fn mapped_source(item: EntityRef) -> Option<EntityRef> {
    if item.is("MAPPED_ITEM") {
        item.reference(schema::MAPPING_SOURCE)?
            .reference(schema::MAPPED_REPRESENTATION)
    } else {
        None
    }
}

fn is_body_or_mapped(item: EntityRef) -> bool {
    items::listed_body_kind(item).is_some() || item.is("MAPPED_ITEM")
}

fn product_name(owner: EntityRef<'_>) -> &str {
    let version = owner
        .reference(schema::FORMATION)
        .filter(|_| is_product(owner));
    let Some(product) = version.and_then(|version| version.reference(schema::OF_PRODUCT)) else {
        return "";
    };
    // A product has an id and then a name, and writers fill in either.
    if product.text(schema::PRODUCT_NAME).is_empty() {
        product.text(schema::PRODUCT_ID)
    } else {
        product.text(schema::PRODUCT_NAME)
    }
}

/// Gives a product's only solid the product's name. Several are told apart by their names in the
/// file, or else by number.
fn name_bodies(product: &str, bodies: &mut [Arc<PartBody>]) {
    let solid_count = bodies
        .iter()
        .filter(|body| body.kind == BodyKind::Brep)
        .count();
    let mut number = 0;
    for body in bodies.iter_mut().map(Arc::make_mut) {
        let given = body.entity.name();
        number += usize::from(body.kind == BodyKind::Brep);
        body.name = if product.is_empty() || body.kind != BodyKind::Brep {
            given.to_owned()
        } else if solid_count == 1 {
            product.to_owned()
        } else if given.is_empty() {
            format!("{product} / {number}")
        } else {
            format!("{product} / {given}")
        };
    }
}
