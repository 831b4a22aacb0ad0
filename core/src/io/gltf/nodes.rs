//! Turns a glTF scene's node tree into the instances of one object.
//!
//! The whole tree is walked before any mesh is read, because a skinned mesh needs to know where its
//! joints are, and they can be anywhere in the tree.

use super::accessor::Data;
use super::mesh;
use super::pose::Pose;
use super::schema::{GltfDocument, Node, Skin, entry};
use crate::base::{Progress, Result, invalid, limits, readable};
use crate::scene::{Instance, Object, Role, Scene};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";

/// A walk may visit this many nodes for each instance that is allowed. That bounds it where nodes
/// are shared, and leaves room for the groups above each mesh.
const NODES_PER_INSTANCE: usize = 4;

/// Gives the scene its geometries and instances.
pub(super) fn place(data: &Data, scene: &mut Scene, progress: &Progress) -> Result<()> {
    let document = data.document;
    let mut walk = NodeWalk {
        document,
        world_transforms: FxHashMap::default(),
        shown: Vec::new(),
        ancestors: Vec::new(),
        visits: 0,
        hidden_meshes: 0,
    };
    for root in roots(document, scene)? {
        walk.visit(root, DAffine3::IDENTITY, true)?;
    }
    if walk.hidden_meshes > 0 {
        let hidden = readable::counted(walk.hidden_meshes, "hidden mesh");
        scene.ignored(format!("Left out {hidden}."));
    }

    scene.objects.push(Object::default());
    let mut placer = Placer {
        data,
        scene,
        world_transforms: &walk.world_transforms,
        unposed_geometries: FxHashMap::default(),
        triangle_count: 0,
    };
    for (number, &(node, transform)) in walk.shown.iter().enumerate() {
        progress.advance(number as f64 / walk.shown.len() as f64)?;
        placer.add_instances(node, transform)?;
    }
    let placed: FxHashSet<usize> = walk
        .shown
        .iter()
        .filter_map(|(node, _)| node.mesh)
        .collect();
    for index in (0..document.meshes.len()).filter(|index| !placed.contains(index)) {
        placer.add_unplaced_mesh(index)?;
    }
    Ok(())
}

/// Returns the root nodes of the default scene or, if there is no scene, every node without a
/// parent.
fn roots(document: &GltfDocument, scene: &mut Scene) -> Result<Vec<usize>> {
    if document.scenes.len() > 1 {
        scene.ignored(format!(
            "Only one of its {} scenes is shown.",
            document.scenes.len()
        ));
    }
    if !document.scenes.is_empty() {
        let shown = entry(&document.scenes, document.scene.unwrap_or(0), "scene")?;
        return Ok(shown.nodes.clone());
    }
    let children: FxHashSet<_> = document
        .nodes
        .iter()
        .flat_map(|node| &node.children)
        .collect();
    Ok((0..document.nodes.len())
        .filter(|node| !children.contains(node))
        .collect())
}

/// Returns a node's transform relative to its parent.
fn local_transform(node: &Node) -> DAffine3 {
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
        None => compose_transform(node.translation, node.rotation, node.scale),
    }
}

/// Builds a transform from a translation, a rotation quaternion and a scale.
fn compose_transform(
    translation: [f64; 3],
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    let rotation = rotation
        .and_then(|rotation| DVec4::from(rotation).try_normalize())
        .map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation,
        translation.into(),
    )
}

/// A depth-first walk of the node tree, and what it has found.
struct NodeWalk<'a> {
    document: &'a GltfDocument,
    /// The transform from each visited node to the scene.
    world_transforms: FxHashMap<usize, DAffine3>,
    /// The nodes that show a mesh, each with its transform to the scene.
    shown: Vec<(&'a Node, DAffine3)>,
    /// The nodes above the one that is being visited.
    ancestors: Vec<usize>,
    visits: usize,
    hidden_meshes: usize,
}

impl NodeWalk<'_> {
    fn visit(&mut self, index: usize, parent: DAffine3, is_parent_visible: bool) -> Result<()> {
        if self.ancestors.contains(&index) {
            return Err(invalid!("node {index} contains itself"));
        }
        self.visits += 1;
        limits::NESTING.check(self.ancestors.len())?;
        limits::INSTANCES.check(self.visits / NODES_PER_INSTANCE)?;

        let node = entry(&self.document.nodes, index, "node")?;
        let transform = parent * local_transform(node);
        self.world_transforms.insert(index, transform);
        let visibility = node.extensions.get(VISIBILITY);
        let is_visible =
            is_parent_visible && visibility.is_none_or(|state| state["visible"] != false);
        if node.mesh.is_some() {
            // A scale of zero on every axis is the older way to hide a node.
            let is_scaled_away = node.skin.is_none() && transform.matrix3 == DMat3::ZERO;
            if is_visible && !is_scaled_away {
                self.shown.push((node, transform));
            } else {
                self.hidden_meshes += 1;
            }
        }

        self.ancestors.push(index);
        for &child in &node.children {
            self.visit(child, transform, is_visible)?;
        }
        self.ancestors.pop();
        Ok(())
    }
}

/// Reads meshes and adds them to the scene.
struct Placer<'a> {
    data: &'a Data<'a>,
    scene: &'a mut Scene,
    world_transforms: &'a FxHashMap<usize, DAffine3>,
    /// The scene's geometry for each mesh that has been read with no pose. Instances share these.
    unposed_geometries: FxHashMap<usize, usize>,
    triangle_count: usize,
}

impl Placer<'_> {
    /// Adds the node's mesh as one instance, or as several if the node has copies.
    fn add_instances(&mut self, node: &Node, transform: DAffine3) -> Result<()> {
        let Some(mesh) = node.mesh else { return Ok(()) };
        let pose = self.pose(node, mesh)?;
        let geometry = self.geometry(mesh, &pose)?;
        // A skinned mesh is placed by its joints alone.
        let transform = if pose.joints.is_empty() {
            transform
        } else {
            DAffine3::IDENTITY
        };
        for copy in self.copies(node)? {
            limits::INSTANCES.check(self.scene.instances.len() + 1)?;
            let name = node.name.clone().unwrap_or_default();
            self.scene.instances.push(Instance {
                filament: 0,
                geometry,
                object: 0,
                name,
                role: Role::Printed,
                transform: transform * copy,
            });
        }
        Ok(())
    }

    /// Reads a mesh that no node shows. It gets an instance only if the file has no nodes at all.
    fn add_unplaced_mesh(&mut self, index: usize) -> Result<()> {
        if self.data.document.nodes.is_empty() {
            let node = Node {
                mesh: Some(index),
                ..Node::default()
            };
            self.add_instances(&node, DAffine3::IDENTITY)?;
        } else {
            self.geometry(index, &Pose::default())?;
        }
        Ok(())
    }

    /// Returns the pose in which a node shows its mesh.
    fn pose(&self, node: &Node, mesh: usize) -> Result<Pose> {
        let document = self.data.document;
        let weights = if node.weights.is_empty() {
            &entry(&document.meshes, mesh, "mesh")?.weights
        } else {
            &node.weights
        };
        let joints = match node.skin {
            Some(skin) => self.joint_transforms(entry(&document.skins, skin, "skin")?)?,
            None => Vec::new(),
        };
        Ok(Pose {
            morph_weights: weights.clone(),
            joints,
        })
    }

    /// Returns, for each joint of a skin, the transform from the mesh at rest to the scene.
    fn joint_transforms(&self, skin: &Skin) -> Result<Vec<DAffine3>> {
        let inverse_binds = match skin.inverse_bind_matrices {
            Some(accessor) => self.data.read::<16>(accessor)?,
            None => Vec::new(),
        };
        let mut transforms = Vec::new();
        for (number, joint) in skin.joints.iter().enumerate() {
            let Some(&world) = self.world_transforms.get(joint) else {
                return Err(invalid!("joint node {joint} is not in the scene"));
            };
            let inverse_bind = inverse_binds
                .get(number)
                .map_or(DMat4::IDENTITY, DMat4::from_cols_array);
            transforms.push(world * DAffine3::from_mat4(inverse_bind));
        }
        Ok(transforms)
    }

    /// Returns the index of the scene's geometry for a mesh in a pose, and reads it if it is new.
    fn geometry(&mut self, index: usize, pose: &Pose) -> Result<usize> {
        let source = entry(&self.data.document.meshes, index, "mesh")?;
        if pose.is_at_rest() {
            if let Some(&known) = self.unposed_geometries.get(&index) {
                return Ok(known);
            }
            self.unposed_geometries
                .insert(index, self.scene.geometries.len());
        }
        let has_morph_targets = source
            .primitives
            .iter()
            .any(|primitive| !primitive.targets.is_empty());
        if !pose.is_at_rest() || has_morph_targets {
            self.scene.ignored(
                "Read in the pose that its skins and morph targets give. Other poses were ignored.",
            );
        }
        let geometry = mesh::read(self.data, source, pose, self.scene)?;
        self.triangle_count += geometry.mesh.triangles.len();
        limits::TRIANGLES.check(self.triangle_count)?;
        self.scene.geometries.push(geometry);
        Ok(self.scene.geometries.len() - 1)
    }

    /// Returns the transform of each copy of a node's mesh, relative to the node. There is one
    /// copy, unless the node has the instancing extension.
    fn copies(&self, node: &Node) -> Result<Vec<DAffine3>> {
        let Some(instancing) = node.extensions.get(INSTANCING) else {
            return Ok(vec![DAffine3::IDENTITY]);
        };
        let translations = self.instancing_attribute::<3>(instancing, "TRANSLATION")?;
        let scales = self.instancing_attribute::<3>(instancing, "SCALE")?;
        let rotations = self.instancing_attribute::<4>(instancing, "ROTATION")?;
        let count = translations.len().max(rotations.len()).max(scales.len());
        limits::INSTANCES.check(count)?;
        let mut copies = Vec::with_capacity(count);
        for copy in 0..count {
            copies.push(compose_transform(
                translations.get(copy).copied().unwrap_or_default(),
                rotations.get(copy).copied(),
                scales.get(copy).copied(),
            ));
        }
        Ok(copies)
    }

    /// Reads one attribute of the instancing extension. A missing one has no values.
    fn instancing_attribute<const N: usize>(
        &self,
        instancing: &Value,
        name: &str,
    ) -> Result<Vec<[f64; N]>> {
        match instancing["attributes"][name].as_u64() {
            // An index that a 32-bit `usize` cannot hold must not wrap round to another accessor.
            Some(index) => self.data.read(usize::try_from(index).unwrap_or(usize::MAX)),
            None => Ok(Vec::new()),
        }
    }
}
