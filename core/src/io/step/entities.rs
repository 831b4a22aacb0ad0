//! Access to a STEP file's entities, whether they are written as simple or as complex instances.

use crate::base::{Error, Result, invalid};
use stepmesh::p21::{Entity, Exchange, Record, Value};

/// The types whose attributes are read by position, each after its supertypes (ISO 10303-41 to 46).
const SUPERTYPES_FIRST: &[&str] = &[
    "REPRESENTATION_ITEM",
    "MANIFOLD_SOLID_BREP",
    "BREP_WITH_VOIDS",
    "SHELL_BASED_SURFACE_MODEL",
    "FACE_BASED_SURFACE_MODEL",
    "CONNECTED_FACE_SET",
    "OPEN_SHELL",
    "CLOSED_SHELL",
    "ORIENTED_CLOSED_SHELL",
    "FACE",
    "FACE_SURFACE",
    "ELEMENTARY_SURFACE",
    "PLANE",
    "CYLINDRICAL_SURFACE",
    "CONICAL_SURFACE",
    "SPHERICAL_SURFACE",
    "TOROIDAL_SURFACE",
    "DEGENERATE_TOROIDAL_SURFACE",
    "TESSELLATED_SOLID",
    "TESSELLATED_SHELL",
    "PLACEMENT",
    "AXIS2_PLACEMENT_3D",
    "FUNCTIONALLY_DEFINED_TRANSFORMATION",
    "CARTESIAN_TRANSFORMATION_OPERATOR",
    "CARTESIAN_TRANSFORMATION_OPERATOR_3D",
    "ITEM_DEFINED_TRANSFORMATION",
    "MAPPED_ITEM",
    "REPRESENTATION_MAP",
    "STYLED_ITEM",
    "OVER_RIDING_STYLED_ITEM",
    "CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM",
    "PRESENTATION_STYLE_ASSIGNMENT",
    "PRESENTATION_STYLE_BY_CONTEXT",
    "PRESENTATION_LAYER_ASSIGNMENT",
    "INVISIBILITY",
    "CONTEXT_DEPENDENT_INVISIBILITY",
    "REPRESENTATION",
    "REPRESENTATION_RELATIONSHIP",
    "SHAPE_REPRESENTATION_RELATIONSHIP",
    "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION",
    "PRODUCT",
    "PRODUCT_DEFINITION_FORMATION",
    "PRODUCT_DEFINITION",
    "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS",
    "PRODUCT_DEFINITION_RELATIONSHIP",
    "ASSEMBLY_COMPONENT_USAGE",
    "SPECIFIED_HIGHER_USAGE_OCCURRENCE",
    "PROPERTY_DEFINITION",
    "SHAPE_ASPECT",
    "PROPERTY_DEFINITION_REPRESENTATION",
    "SHAPE_DEFINITION_REPRESENTATION",
    "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION",
    "MEASURE_WITH_UNIT",
];

/// Gives each complex instance a first record that holds its attributes as a simple instance would. A complex instance
/// is an entity of several types, and the file spreads its attributes over a record for each, in alphabetical order.
pub(super) fn flatten_complex_instances(file: &mut Exchange) {
    for entity in file
        .entities
        .values_mut()
        .filter(|entity| entity.records.len() > 1)
    {
        let known: Vec<&Record> = SUPERTYPES_FIRST
            .iter()
            .filter_map(|kind| record(entity, kind))
            .collect();
        if let Some(subtype) = known
            .last()
            .filter(|subtype| subtype.name != "REPRESENTATION_ITEM")
        {
            let params = known
                .iter()
                .flat_map(|record| record.params.iter().cloned())
                .collect();
            let flat = Record {
                name: subtype.name.clone(),
                params,
            };
            entity.records.insert(0, flat);
        }
    }
}

pub(super) fn new_record(kind: &str, params: Vec<Value>) -> Record {
    Record {
        name: kind.into(),
        params,
    }
}

fn record<'a>(entity: &'a Entity, kind: &str) -> Option<&'a Record> {
    entity.records.iter().find(|record| record.name == kind)
}

/// One entity of a file. An id that the file does not define has no type and no attributes.
#[derive(Clone, Copy)]
pub(super) struct EntityRef<'a> {
    file: &'a Exchange,
    pub id: u64,
    records: &'a [Record],
}

impl<'a> EntityRef<'a> {
    pub fn new(file: &'a Exchange, id: u64) -> Self {
        Self {
            file,
            id,
            records: file.entities.get(&id).map_or(&[], |entity| &entity.records),
        }
    }

    /// Returns the names of its types. A complex instance has several.
    pub fn kinds(self) -> impl Iterator<Item = &'a str> {
        self.records.iter().map(|record| record.name.as_str())
    }

    pub fn is(self, kind: &str) -> bool {
        self.kinds().any(|name| name == kind)
    }

    pub fn is_any(self, kinds: &[&str]) -> bool {
        self.kinds().any(|name| kinds.contains(&name))
    }

    pub fn attributes(self) -> &'a [Value] {
        self.records.first().map_or(&[], |record| &record.params)
    }

    /// Returns the attributes that one of a complex instance's types declares.
    pub fn attributes_of(self, kind: &str) -> Option<&'a [Value]> {
        self.records
            .iter()
            .find(|record| record.name == kind)
            .map(|record| &record.params[..])
    }

    pub fn resolve(self, value: &Value) -> Option<Self> {
        match value {
            Value::Ref(id) => Some(Self::new(self.file, *id)),
            _ => None,
        }
    }

    /// Returns the entity that an attribute names. `schema` has the attributes' positions.
    pub fn reference(self, attribute: usize) -> Option<Self> {
        self.resolve(self.attributes().get(attribute)?)
    }

    /// Returns the entity that an attribute names, and fails if there is none or the file does not define it.
    pub fn required(self, attribute: usize) -> Result<Self> {
        match self.reference(attribute) {
            Some(entity) => entity.defined(),
            None => Err(self.damaged(&format!(
                "lacks a reference as its attribute {}",
                attribute + 1
            ))),
        }
    }

    /// Returns this entity, or an error if the file does not define it.
    pub fn defined(self) -> Result<Self> {
        if self.records.is_empty() {
            Err(self.damaged("is used, but never defined"))
        } else {
            Ok(self)
        }
    }

    pub fn list(self, attribute: usize) -> &'a [Value] {
        match self.attributes().get(attribute) {
            Some(Value::List(values)) => values,
            _ => &[],
        }
    }

    /// Returns the entities that a list attribute names.
    pub fn references(self, attribute: usize) -> impl Iterator<Item = Self> {
        self.list(attribute)
            .iter()
            .filter_map(move |value| self.resolve(value))
    }

    pub fn number(self, attribute: usize) -> Option<f64> {
        number(self.attributes().get(attribute)?)
    }

    /// Returns a text attribute, which is empty where the file gives none. SolidWorks writes "NONE"
    /// for that.
    pub fn text(self, attribute: usize) -> &'a str {
        match self.attributes().get(attribute) {
            Some(Value::Str(text)) if !text.eq_ignore_ascii_case("none") => text.trim(),
            _ => "",
        }
    }

    pub fn name(self) -> &'a str {
        self.text(0)
    }

    pub fn damaged(self, fault: &str) -> Error {
        invalid!("the STEP file is damaged: #{} {fault}", self.id)
    }
}

pub(super) fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Real(real) => real.is_finite().then_some(*real),
        Value::Int(whole) => Some(*whole as f64),
        Value::Typed(_, inner) => number(inner),
        _ => None,
    }
}

/// Returns the entities that pass a test, by rising id.
pub(super) fn select(file: &Exchange, is_wanted: impl Fn(EntityRef) -> bool) -> Vec<EntityRef<'_>> {
    let all = file.entities.iter().map(|(&id, entity)| EntityRef {
        file,
        id,
        records: &entity.records,
    });
    let mut wanted: Vec<_> = all.filter(|&entity| is_wanted(entity)).collect();
    wanted.sort_unstable_by_key(|entity| entity.id);
    wanted
}

/// Adds entities to a file, under ids that it neither defines nor is likely to refer to.
pub(super) struct Editor<'a> {
    pub file: &'a mut Exchange,
    next_id: u64,
}

impl<'a> Editor<'a> {
    pub fn new(file: &'a mut Exchange) -> Self {
        let next_id = file.entities.keys().max().copied().unwrap_or_default();
        Self { file, next_id }
    }

    pub fn add(&mut self, kind: &str, params: Vec<Value>) -> u64 {
        self.add_complex(vec![new_record(kind, params)])
    }

    pub fn add_complex(&mut self, records: Vec<Record>) -> u64 {
        while self.file.entities.contains_key(&self.next_id) {
            self.next_id = self.next_id.wrapping_add(1);
        }
        self.file.entities.insert(self.next_id, Entity { records });
        self.next_id
    }

    pub fn replace(&mut self, id: u64, kind: &str, params: Vec<Value>) {
        let records = vec![new_record(kind, params)];
        self.file.entities.insert(id, Entity { records });
    }
}
