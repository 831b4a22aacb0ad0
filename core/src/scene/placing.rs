//! Objects, and the instances that place geometries in them.

use super::{Geometry, Scene};
use glam::{DAffine3, DMat3};
use rustc_hash::FxHashSet;
use std::hash::Hash;

/// What a slicer places on the bed as one: a 3MF build item, or the whole of any other file.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub name: String,
    pub plate: Option<usize>,
    pub state: ObjectState,
    /// How edits have moved it, in the file's own unit and axes. Its instances' transforms include this.
    pub motion: DAffine3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ObjectState {
    #[default]
    Printable,
    /// Marked as not printable.
    Disabled,
    /// Off every plate of a slicer's project.
    Parked,
    /// Left out by the user.
    LeftOut,
}

/// A geometry, placed as a part of an object. An object's instances are consecutive.
#[derive(Clone, Debug)]
pub struct Instance {
    pub geometry: usize,
    pub object: usize,
    /// The name of this part of the object, if it has its own.
    pub name: String,
    pub role: Role,
    /// In a slicer's project, from one. Zero leaves it to the first.
    pub filament: usize,
    /// In the file's own unit and axes.
    pub transform: DAffine3,
}

impl Instance {
    /// Its transform within `frame`, with no rounding where the two are equal.
    pub fn relative_to(&self, frame: DAffine3) -> DAffine3 {
        if self.transform == frame {
            DAffine3::IDENTITY
        } else {
            frame.inverse() * self.transform
        }
    }
}

/// What a slicer does with a part of an object. All but `Printed` are *helper volumes*.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// Material.
    #[default]
    Printed,
    /// Cut out of the material.
    Negative,
    /// Changes the settings within it.
    Modifier,
    /// Keeps supports out.
    SupportBlocker,
    /// Asks for supports.
    SupportEnforcer,
}

impl Role {
    pub(crate) const HELPERS: [Self; 4] = [
        Self::Negative,
        Self::Modifier,
        Self::SupportBlocker,
        Self::SupportEnforcer,
    ];

    /// `negative volume`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Printed => "part",
            Self::Negative => "negative volume",
            Self::Modifier => "modifier",
            Self::SupportBlocker => "support blocker",
            Self::SupportEnforcer => "support enforcer",
        }
    }
}

/// Returns a key that is equal for transforms that stretch alike, to about six digits, however they turn or mirror.
pub fn stretch_key(linear: DMat3) -> [i64; 10] {
    /// The number of binary digits that are kept of each entry.
    const KEPT_BITS: f64 = 20.0;
    // The metric tensor holds all that a transform does to lengths and angles, and nothing of its rotation.
    let metric = (linear.transpose() * linear).to_cols_array();
    let trace = metric[0] + metric[4] + metric[8];
    let exponent = trace.log2().round();
    let step = (exponent - KEPT_BITS).exp2();
    // The key is the nine entries in whole steps, and then the exponent, which gives the size of a step.
    let mut key = [exponent as i64; 10];
    for (rounded, entry) in key.iter_mut().zip(metric) {
        *rounded = (entry / step).round() as i64;
    }
    key
}

impl Scene {
    /// Adds a geometry as an object of its own.
    pub(crate) fn add_object(&mut self, geometry: Geometry) {
        self.instances.push(Instance {
            filament: 0,
            geometry: self.geometries.len(),
            object: self.objects.len(),
            name: String::new(),
            role: Role::Printed,
            transform: DAffine3::IDENTITY,
        });
        self.objects.push(Object {
            name: geometry.name.clone(),
            ..Object::default()
        });
        self.geometries.push(geometry);
    }

    /// Moves each object by its entry of `motions`, which are in the file's own unit and axes.
    pub(crate) fn move_objects(&mut self, motions: &[DAffine3]) {
        for instance in &mut self.instances {
            instance.transform = motions[instance.object] * instance.transform;
        }
        for (object, &motion) in self.objects.iter_mut().zip(motions) {
            object.motion = motion * object.motion;
        }
    }

    /// Empties the geometries that this leaves unplaced, so that none is taken for an object outside the build.
    pub(crate) fn replace_instances(&mut self, instances: Vec<Instance>) {
        let still_placed: FxHashSet<usize> =
            instances.iter().map(|instance| instance.geometry).collect();
        for old in std::mem::replace(&mut self.instances, instances) {
            if !still_placed.contains(&old.geometry) {
                self.geometries[old.geometry] = Geometry::default();
            }
        }
    }

    /// The name that the file gives an instance, which may be empty.
    pub(crate) fn instance_name(&self, instance: &Instance) -> String {
        let object = &self.objects[instance.object].name;
        let part = if instance.name.is_empty() {
            &self.geometries[instance.geometry].name
        } else {
            &instance.name
        };
        match (object.is_empty(), part.is_empty() || part == object) {
            (true, _) => part.clone(),
            (false, true) => object.clone(),
            (false, false) => format!("{object} / {part}"),
        }
    }

    /// The geometries with triangles that no instance places.
    pub(crate) fn unbuilt_geometries(&self) -> Vec<&Geometry> {
        let mut built = vec![false; self.geometries.len()];
        self.instances
            .iter()
            .for_each(|instance| built[instance.geometry] = true);
        self.geometries
            .iter()
            .zip(built)
            .filter(|(geometry, built)| !built && !geometry.mesh.triangles.is_empty())
            .map(|(geometry, _)| geometry)
            .collect()
    }

    /// For each object, whether it is printed: those that are printable or, if none is, all that the user did not leave out.
    pub(crate) fn printed_objects(&self) -> Vec<bool> {
        let is_printable = |object: &Object| object.state == ObjectState::Printable;
        let mut parts = self
            .instances
            .iter()
            .filter(|instance| instance.role == Role::Printed);
        let is_any_printable = parts.any(|instance| is_printable(&self.objects[instance.object]));
        let stands_in = |object: &Object| !is_any_printable && object.state != ObjectState::LeftOut;
        self.objects
            .iter()
            .map(|object| is_printable(object) || stands_in(object))
            .collect()
    }
}
