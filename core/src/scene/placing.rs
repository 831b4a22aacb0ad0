//! Objects, and the instances that place geometries in them.

use super::{Geometry, PrintSettings, Scene};
use glam::{DAffine3, DMat3};
use rustc_hash::FxHashSet;
use std::hash::Hash;
use std::sync::Arc;

/// What a slicer places on the bed as one: a 3MF build item, or the whole of any other file.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub name: String,
    /// An index into the scene's plates, if it is on one.
    pub plate: Option<usize>,
    pub state: ObjectState,
    /// How edits have moved it, in the file's unit and axes. Its instances' transforms include
    /// this.
    pub motion: DAffine3,
    /// Whether an edit has cut its base off, so that it stands on the bed wherever the file had it.
    pub has_cut_base: bool,
    /// How a slicer's project prints it.
    pub settings: Option<Arc<PrintSettings>>,
}

/// Whether an object is meant to be printed and, if not, why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ObjectState {
    #[default]
    Printable,
    /// The file marks it as not printable.
    Disabled,
    /// It is off every plate of a slicer's project.
    Parked,
    /// The user left it out.
    LeftOut,
}

/// One of the file's printed instances, after some were left out by name.
#[derive(Clone, Debug)]
pub struct RollEntry {
    /// The label that it had while all were there.
    pub label: String,
    /// Whether it is no longer among the scene's instances.
    pub is_removed: bool,
}

/// A geometry, placed as a part of an object. An object's instances are consecutive.
#[derive(Clone, Debug)]
pub struct Instance {
    pub geometry: usize,
    pub object: usize,
    /// The name of this part of the object. If it is empty, the geometry's name is used.
    pub name: String,
    pub role: Role,
    /// Its filament in a slicer's project, counted from one. Zero means that none is named, so the first is used.
    pub filament: usize,
    /// The transform from the geometry's space, in the file's unit and axes.
    pub transform: DAffine3,
}

impl Instance {
    /// Returns a printed instance with no name and no filament.
    pub(super) fn printed(geometry: usize, object: usize, transform: DAffine3) -> Self {
        Self {
            geometry,
            object,
            name: String::new(),
            role: Role::Printed,
            filament: 0,
            transform,
        }
    }

    /// Returns its transform within `frame`. Where the two are equal, that is the exact identity.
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
    /// It is printed as material.
    #[default]
    Printed,
    /// It is cut out of the material.
    Negative,
    /// It changes the settings within it.
    Modifier,
    /// It keeps supports out.
    SupportBlocker,
    /// It asks for supports.
    SupportEnforcer,
}

impl Role {
    pub(crate) const HELPERS: [Self; 4] = [
        Self::Negative,
        Self::Modifier,
        Self::SupportBlocker,
        Self::SupportEnforcer,
    ];

    /// Returns its name for the user, such as `negative volume`.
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
    /// Adds a geometry as a new object with one part.
    pub(crate) fn add_object(&mut self, geometry: Geometry) {
        let instance = Instance::printed(
            self.geometries.len(),
            self.objects.len(),
            DAffine3::IDENTITY,
        );
        self.instances.push(instance);
        self.objects.push(Object {
            name: geometry.name.clone(),
            ..Object::default()
        });
        self.geometries.push(geometry);
    }

    /// Moves each object by its entry of `motions`, which are in the file's unit and axes.
    pub(crate) fn move_objects(&mut self, motions: &[DAffine3]) {
        for instance in &mut self.instances {
            instance.transform = motions[instance.object] * instance.transform;
        }
        for (object, &motion) in self.objects.iter_mut().zip(motions) {
            object.motion = motion * object.motion;
        }
    }

    /// Returns the transform to an object's own space, in which it lies as the file has it, whatever its edits.
    pub(crate) fn object_from_file(&self, object: usize) -> DAffine3 {
        self.objects[object].motion.inverse()
    }

    /// Gives instances, by their indices, other geometries. Where all the instances of one get the same, it keeps its
    /// index, so that a slicer's project can still be written.
    pub(crate) fn give_geometries(&mut self, changes: Vec<(Vec<usize>, Geometry)>) {
        let mut uses = vec![0; self.geometries.len()];
        for instance in &self.instances {
            uses[instance.geometry] += 1;
        }
        for (instances, geometry) in changes {
            let old = self.instances[instances[0]].geometry;
            if uses[old] == instances.len() {
                self.geometries[old] = geometry;
                continue;
            }
            uses[old] -= instances.len();
            for index in instances {
                self.instances[index].geometry = self.geometries.len();
            }
            self.geometries.push(geometry);
        }
    }

    /// Replaces the instances. A geometry that this leaves unplaced is emptied, so that it is not
    /// taken for one that the file holds outside its build.
    pub(crate) fn replace_instances(&mut self, instances: Vec<Instance>) {
        let still_placed: FxHashSet<usize> =
            instances.iter().map(|instance| instance.geometry).collect();
        for old in std::mem::replace(&mut self.instances, instances) {
            if !still_placed.contains(&old.geometry) {
                self.geometries[old.geometry] = Geometry::default();
            }
        }
    }

    /// Returns the name that the file gives an instance, such as `object / part`. It may be empty.
    pub(crate) fn instance_name(&self, instance: &Instance) -> String {
        let object = &self.objects[instance.object].name;
        let part = if instance.name.is_empty() {
            &self.geometries[instance.geometry].name
        } else {
            &instance.name
        };
        if object.is_empty() {
            part.clone()
        } else if part.is_empty() || part == object {
            object.clone()
        } else {
            format!("{object} / {part}")
        }
    }

    /// Returns the geometries that have triangles, and that no instance places.
    pub(crate) fn unbuilt_geometries(&self) -> Vec<&Geometry> {
        let mut built = vec![false; self.geometries.len()];
        for instance in &self.instances {
            built[instance.geometry] = true;
        }
        self.geometries
            .iter()
            .zip(built)
            .filter(|(geometry, built)| !built && !geometry.mesh.triangles.is_empty())
            .map(|(geometry, _)| geometry)
            .collect()
    }

    /// Returns, for each object, whether it is printed. Normally the printable objects are. If those have no printed
    /// part, every object is printed that the user did not leave out.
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
