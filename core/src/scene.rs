//! A file as it was read: its meshes, the instances that place them, and what reading had to say.

use crate::attributes::{Attributes, NO_COLOR, Pick, Rgba, flip_if};
use crate::format::Format;
use crate::texture::Texture;
use crate::{Mesh, Unit, Up};
use glam::DAffine3;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub format: Format,
    /// `None` where the format has no unit.
    pub unit: Option<Unit>,
    pub up: Up,
    pub bodies: Vec<Body>,
    pub instances: Vec<Instance>,
    pub objects: Vec<Object>,
    /// A slicer project's plate names.
    pub plates: Vec<String>,
    pub materials: Vec<Material>,
    pub textures: Vec<Texture>,
    pub metadata: Vec<(String, String)>,
    pub thumbnail: Option<Texture>,
    /// The slicer's settings and painting that the file holds, by name.
    pub slicer_data: Vec<String>,
    /// Geometry that changes the print and that the triangles do not show.
    pub unapplied: Vec<String>,
    pub notes: Vec<Note>,
    /// Other files that this one names, found or not.
    pub sidecars: Vec<PathBuf>,
    pub integrity: Integrity,
    /// Whether the file's coordinates had only single precision.
    pub single_precision: bool,
}

/// One stored mesh.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub name: String,
    pub mesh: Arc<Mesh>,
    pub attributes: Arc<Attributes>,
    pub purpose: Purpose,
}

/// 3MF lets supports and surfaces be open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Solid,
    Support,
    Surface,
}

/// A built item, which a slicer would move as one.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub plate: Option<usize>,
    pub printable: bool,
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub body: usize,
    pub object: usize,
    /// The name of this part of the object, if it has its own.
    pub name: String,
    pub role: Role,
    /// In the file's own unit and axes.
    pub transform: DAffine3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Printed,
    Negative,
    Modifier,
    SupportBlocker,
    SupportEnforcer,
}

impl Role {
    pub const HELPERS: [Self; 4] =
        [Self::Negative, Self::Modifier, Self::SupportBlocker, Self::SupportEnforcer];

    pub fn name(self) -> &'static str {
        ["part", "negative volume", "modifier", "support blocker", "support enforcer"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    /// Multiplies the texture.
    pub color: Rgba,
    pub texture: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// The file breaks its format's rules, and its meaning was still clear.
    Recovered,
    /// The file holds something that was not used.
    Ignored,
}

/// What the bytes alone say about whether the writer had finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Integrity {
    #[default]
    Whole,
    /// Half of this file would look just as good.
    Unproven,
    /// It promises more than it holds, and ends between two records.
    Short,
}

impl Scene {
    /// A scene of one mesh, placed once as it is.
    pub fn of_mesh(mesh: Mesh) -> Self {
        let mut scene = Self { format: Format::Obj, ..Self::default() };
        scene.add_object(Body { mesh: Arc::new(mesh), ..Body::default() });
        scene
    }

    /// Adds a body as an object of its own.
    pub fn add_object(&mut self, body: Body) {
        self.instances.push(Instance {
            body: self.bodies.len(),
            object: self.objects.len(),
            name: String::new(),
            role: Role::Printed,
            transform: DAffine3::IDENTITY,
        });
        self.objects.push(Object { name: body.name.clone(), plate: None, printable: true });
        self.bodies.push(body);
    }

    pub(crate) fn recovered(&mut self, message: impl Into<String>) {
        self.note(NoteKind::Recovered, message.into());
    }

    pub(crate) fn ignored(&mut self, message: impl Into<String>) {
        self.note(NoteKind::Ignored, message.into());
    }

    fn note(&mut self, kind: NoteKind, message: String) {
        const MOST_NOTES: usize = 100;
        let message =
            if self.notes.len() < MOST_NOTES { message } else { "Further notes are left out.".into() };
        if self.notes.iter().all(|note| note.message != message) {
            self.notes.push(Note { kind, message });
        }
    }

    /// The name that the file gives an instance, which may be empty.
    pub fn instance_name(&self, instance: &Instance) -> String {
        let object = &self.objects[instance.object].name;
        let part = if instance.name.is_empty() { &self.bodies[instance.body].name } else { &instance.name };
        match (object.is_empty(), part.is_empty() || part == object) {
            (true, _) => part.clone(),
            (false, true) => object.clone(),
            (false, false) => format!("{object} / {part}"),
        }
    }

    pub fn material_of(&self, attributes: &Attributes, triangle: u32) -> Option<&Material> {
        attributes.materials.get(triangle).map(|material| &self.materials[material as usize])
    }

    /// The colours that a triangle's corners show, before any texture.
    pub fn colors_of(&self, attributes: &Attributes, triangle: u32) -> [Rgba; 3] {
        let base = self.material_of(attributes, triangle).map_or(NO_COLOR, |material| material.color);
        attributes
            .colors
            .get(triangle)
            .map_or([base; 3], |own| own.map(|color| if color == NO_COLOR { base } else { color }))
    }

    /// The texture that a triangle shows, which takes both an image and coordinates.
    pub fn texture_of(&self, attributes: &Attributes, triangle: u32) -> Option<usize> {
        self.material_of(attributes, triangle)?.texture.filter(|_| attributes.uvs.get(triangle).is_some())
    }

    /// The bodies with triangles that no instance places.
    pub fn unbuilt_bodies(&self) -> Vec<&Body> {
        let mut built = vec![false; self.bodies.len()];
        self.instances.iter().for_each(|instance| built[instance.body] = true);
        self.bodies
            .iter()
            .zip(built)
            .filter(|(body, built)| !built && !body.mesh.triangles.is_empty())
            .map(|(body, _)| body)
            .collect()
    }

    pub fn has_colors(&self) -> bool {
        self.bodies
            .iter()
            .any(|body| !body.attributes.colors.is_empty() || !body.attributes.materials.is_empty())
    }

    pub fn memory_bytes(&self) -> usize {
        let bodies = self.bodies.iter().map(|body| body.mesh.memory_bytes() + body.attributes.memory_bytes());
        bodies.chain(self.textures.iter().map(|texture| texture.bytes.len())).sum::<usize>()
            + size_of_val(&self.instances[..])
    }
}

impl Body {
    pub fn new(name: String, mesh: Mesh, attributes: Attributes) -> Self {
        Self { name, mesh: Arc::new(mesh), attributes: Arc::new(attributes), purpose: Purpose::Solid }
    }

    /// The picked triangles over all the same vertices.
    pub(crate) fn picked(&self, picks: &[Pick]) -> Self {
        let triangles = picks
            .iter()
            .map(|pick| flip_if(self.mesh.triangles[pick.triangle as usize], pick.flipped))
            .collect();
        let mesh = Mesh { positions: self.mesh.positions.clone(), triangles, lines: self.mesh.lines.clone() };
        Self { purpose: self.purpose, ..Self::new(self.name.clone(), mesh, self.attributes.picked(picks)) }
    }

    /// Some triangles with only their own vertices, and `also` those, in the order they had.
    pub(crate) fn extract(&self, name: String, triangles: &[u32], also: &[u32]) -> Self {
        let corners = triangles.iter().map(|&triangle| self.mesh.triangles[triangle as usize]);
        let mut vertices: Vec<u32> = corners.clone().flatten().chain(also.iter().copied()).collect();
        vertices.sort_unstable();
        vertices.dedup();
        let renumber = |vertex| vertices.partition_point(|&kept| kept < vertex) as u32;
        let positions = vertices.iter().map(|&vertex| self.mesh.position(vertex)).collect();
        let mesh = Mesh::new(positions, corners.map(|triangle| triangle.map(renumber)).collect());
        let mut attributes = Attributes::default();
        let picks: Vec<_> = triangles.iter().copied().map(Pick::plain).collect();
        attributes.append(0, &self.attributes, &picks, |normal| normal);
        Self { purpose: self.purpose, ..Self::new(name, mesh, attributes) }
    }
}
