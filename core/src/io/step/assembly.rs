//! The walk down a STEP file's assembly, which finds every occurrence of every body.

use super::entities::{EntityRef, select};
use super::parts::{Part, PartBody, PartReader};
use super::relations::Relations;
use super::visibility::{Invisibility, Visibility};
use super::{label, refusal, schema};
use crate::base::{Progress, Result, limits};
use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use stepmesh::p21::Exchange;

/// A body at one of its places.
pub(super) struct Occurrence<'a> {
    pub body: Arc<PartBody<'a>>,
    /// The id of the product or representation that holds the body.
    pub part: u64,
    pub transform: DAffine3,
    pub visibility: Visibility,
}

impl Occurrence<'_> {
    pub fn label(&self) -> String {
        label(&self.body.name, self.body.entity.id)
    }
}

#[derive(Default)]
pub(super) struct Assembly<'a> {
    pub occurrences: Vec<Occurrence<'a>>,
    /// The usages that place no body. Modellers leave them behind for sketches and for what was
    /// deleted.
    pub empty_usages: FxHashSet<u64>,
}

struct Walk<'a> {
    reader: PartReader<'a>,
    invisibility: &'a Invisibility,
    progress: &'a Progress,
    parts: FxHashMap<u64, Arc<Part<'a>>>,
    /// The parts from the root down to the one that is being visited.
    ancestors: Vec<u64>,
    /// Those parts, and all the entities that lead from each to the next.
    route: Vec<u64>,
    visit_count: usize,
    /// The product of each empty usage that is not hidden.
    empty_products: Vec<EntityRef<'a>>,
    assembly: Assembly<'a>,
}

impl<'a> Assembly<'a> {
    pub fn of(
        file: &'a Exchange,
        relations: &'a Relations<'a>,
        invisibility: &'a Invisibility,
        extra_solids_by_body: &'a FxHashMap<u64, Vec<u64>>,
        progress: &'a Progress,
    ) -> Result<Self> {
        let mut walk = Walk {
            reader: PartReader::new(file, relations, extra_solids_by_body),
            invisibility,
            progress,
            parts: FxHashMap::default(),
            ancestors: Vec::new(),
            route: Vec::new(),
            visit_count: 0,
            empty_products: Vec::new(),
            assembly: Self::default(),
        };
        for root in walk.reader.roots() {
            walk.visit(root, DAffine3::IDENTITY)?;
        }
        match external_file(file, &walk.empty_products) {
            Some(name) => Err(refusal(format!(
                "this assembly keeps its parts in other files, such as \"{name}\""
            ))),
            None => Ok(walk.assembly),
        }
    }
}

impl<'a> Walk<'a> {
    fn visit(&mut self, owner: EntityRef<'a>, transform: DAffine3) -> Result<()> {
        self.check_entry(owner)?;
        let part = self.part(owner)?;
        let outer_length = self.route.len();
        self.ancestors.push(owner.id);
        self.route.push(owner.id);
        for body in &part.bodies {
            self.route.extend(&body.route);
            let visibility = self.invisibility.of_body(body.entity, &self.route);
            self.assembly.occurrences.push(Occurrence {
                body: body.clone(),
                part: owner.id,
                transform,
                visibility,
            });
            self.route.truncate(outer_length + 1);
        }
        limits::INSTANCES.check(self.assembly.occurrences.len())?;
        for component in &part.components {
            self.route.extend(&component.route);
            let count_before = self.assembly.occurrences.len();
            self.visit(component.part, transform * component.transform)?;
            if let Some(usage) = component.usage
                && self.assembly.occurrences.len() == count_before
                && self.invisibility.of_route(&self.route) != Visibility::Hidden
                && self.assembly.empty_usages.insert(usage.id)
            {
                self.empty_products.push(component.part);
            }
            self.route.truncate(outer_length + 1);
        }
        self.route.truncate(outer_length);
        self.ancestors.pop();
        Ok(())
    }

    /// Checks that the walk may enter a part. Visits are limited, since a few levels of shared subassemblies multiply
    /// into billions of them, even if they hold no body.
    fn check_entry(&mut self, owner: EntityRef) -> Result<()> {
        self.progress.check()?;
        if self.ancestors.contains(&owner.id) {
            return Err(owner.damaged("is an assembly that contains itself"));
        }
        self.visit_count += 1;
        limits::INSTANCES.check(self.visit_count)?;
        limits::NESTING.check(self.ancestors.len())
    }

    fn part(&mut self, owner: EntityRef<'a>) -> Result<Arc<Part<'a>>> {
        if let Some(part) = self.parts.get(&owner.id) {
            return Ok(part.clone());
        }
        let part = Arc::new(self.reader.read(owner)?);
        self.parts.insert(owner.id, part.clone());
        Ok(part)
    }
}

/// Returns the name of another file that may hold an empty component's shape. It is any `DOCUMENT_FILE` or, as in
/// AP203, a document that is attached to the product.
fn external_file<'a>(file: &'a Exchange, empty_products: &[EntityRef<'a>]) -> Option<&'a str> {
    if empty_products.is_empty() {
        return None;
    }
    if let Some(document) = select(file, |entity| entity.is("DOCUMENT_FILE")).first() {
        return Some(document.name());
    }
    let attached = empty_products
        .iter()
        .flat_map(|product| product.references(schema::DOCUMENTS));
    // Writers put the file's name into a document's id, name or description.
    attached
        .flat_map(|document| [0, 1, 2].map(|attribute| document.text(attribute)))
        .find(|name| is_step_file(name))
}

fn is_step_file(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    super::FORMAT
        .extensions
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension))
}
