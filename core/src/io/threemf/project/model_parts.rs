//! The changes to a project's model parts: edited meshes, removed parts, and moved or left-out build items.

use super::Entries;
use super::changes::Changes;
use super::meshes::mesh_xml;
use crate::base::Result;
use crate::io::package::Package;
use crate::io::threemf::ResourceKey;
use crate::io::threemf::markup::{PRUSA_NAMESPACE, PRUSA_VERSION, transform_text};
use crate::io::threemf::slicer::PRUSA_OBJECTS;
use crate::io::xml::Element;
use crate::io::xml_rewrite::Change;
use crate::scene::SlicerFamily;
use std::collections::BTreeSet;

/// A component that was taken out of an object of the root part, by the ids that the settings know them by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RemovedComponent {
    pub object: u32,
    pub component: u32,
}

/// Adds the model parts that change to `entries`, and returns the components that were taken out of the root part.
pub(super) fn rewrite(
    package: &Package,
    changes: &Changes,
    entries: &mut Entries,
) -> Result<BTreeSet<RemovedComponent>> {
    let meshes = changes.edited_meshes.keys().chain(&changes.removed_meshes);
    let mut parts: BTreeSet<usize> = meshes.map(|key| key.part).collect();
    let has_changed_item =
        |&object: &usize| changes.new_transform(object).is_some() || changes.is_left_out(object);
    if !changes.removed_meshes.is_empty() || changes.changed_objects.iter().any(has_changed_item) {
        parts.insert(changes.source.root_part);
    }
    let mut removed = BTreeSet::new();
    for part in parts {
        let mut editor = PartEditor {
            package,
            changes,
            part,
            items_seen: 0,
            removed: &mut removed,
        };
        entries.insert(
            part,
            package.rewrite(part, |ancestors, element| editor.decide(ancestors, element))?,
        );
    }
    Ok(removed)
}

struct PartEditor<'a> {
    package: &'a Package<'a>,
    changes: &'a Changes<'a>,
    part: usize,
    items_seen: usize,
    removed: &'a mut BTreeSet<RemovedComponent>,
}

impl PartEditor<'_> {
    fn decide(&mut self, ancestors: &[Element], element: &Element) -> Change {
        let Some(parent) = ancestors.last() else {
            return self.model(element);
        };
        if element.prefix() != parent.prefix() {
            return Change::Keep;
        }
        match (parent.name(), element.name()) {
            ("model", "resources") | ("object", "components") => Change::Enter,
            ("model", "build") if self.is_root() => Change::Enter,
            ("resources", "object") => self.object(element),
            ("object", "mesh") => self.mesh(parent, element),
            ("components", "component") => self.component(&ancestors[ancestors.len() - 2], element),
            ("build", "item") => self.item(),
            _ => Change::Keep,
        }
    }

    fn is_root(&self) -> bool {
        self.part == self.changes.source.root_part
    }

    /// Adds PrusaSlicer's version mark to a root part that needs it and lacks it. Without that mark, PrusaSlicer moves
    /// only the first volume of an object by the item's transform.
    fn model(&self, model: &Element) -> Change {
        let has_mark = self
            .changes
            .scene
            .metadata
            .iter()
            .any(|(name, _)| name == PRUSA_VERSION);
        if has_mark || !self.is_root() || self.package.find(PRUSA_OBJECTS).is_none() {
            return Change::Enter;
        }
        let prefix = prefix_of(model);
        Change::Amend {
            attributes: vec![("xmlns:slic3rpe", PRUSA_NAMESPACE.into())],
            first_child: format!("<{prefix}metadata name=\"{PRUSA_VERSION}\">1</{prefix}metadata>"),
        }
    }

    fn object(&self, object: &Element) -> Change {
        match object.parse("id") {
            Some(id)
                if self.changes.removed_meshes.contains(&ResourceKey {
                    part: self.part,
                    id,
                }) =>
            {
                Change::Remove
            }
            _ => Change::Enter,
        }
    }

    fn mesh(&self, object: &Element, mesh: &Element) -> Change {
        match object.parse("id").and_then(|id| {
            self.changes.edited_meshes.get(&ResourceKey {
                part: self.part,
                id,
            })
        }) {
            Some(volumes) => {
                Change::Replace(mesh_xml(volumes, self.changes.scene, &prefix_of(mesh)))
            }
            None => Change::Keep,
        }
    }

    fn component(&mut self, object: &Element, component: &Element) -> Change {
        let (Some(object), Some(id)) = (object.parse("id"), component.parse("objectid")) else {
            return Change::Keep;
        };
        let part = component
            .get_prefixed("path")
            .and_then(|path| self.package.find(&path));
        if !self.changes.removed_meshes.contains(&ResourceKey {
            part: part.unwrap_or(self.part),
            id,
        }) {
            return Change::Keep;
        }
        if self.is_root() {
            self.removed.insert(RemovedComponent {
                object,
                component: id,
            });
        }
        Change::Remove
    }

    /// Changes the next build item. One that is left out is only marked as not printable, since other files in the
    /// package refer to objects by their place in the build.
    fn item(&mut self) -> Change {
        let object = self.items_seen;
        self.items_seen += 1;
        let mut attributes = Vec::new();
        if let Some(transform) = self.changes.new_transform(object) {
            attributes.push(("transform", transform_text(transform)));
        }
        if self.changes.is_left_out(object) {
            // Cura would print the item despite the mark, and nothing in its projects goes by an item's place.
            if self.changes.source.family == SlicerFamily::Cura {
                return Change::Remove;
            }
            attributes.push(("printable", "0".into()));
        }
        if attributes.is_empty() {
            Change::Keep
        } else {
            Change::set(attributes)
        }
    }
}

/// Returns an element's XML prefix with its colon, or nothing if it has none.
fn prefix_of(element: &Element) -> String {
    if element.prefix().is_empty() {
        String::new()
    } else {
        format!("{}:", element.prefix())
    }
}
