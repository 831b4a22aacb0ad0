//! A glTF scene's node tree, as the instances of one object.

use super::accessor::Data;
use super::mesh;
use super::pose::Pose;
use super::schema::{GltfDocument, Node, entry};
use crate::base::{Progress, Result, invalid, limits, readable};
use crate::scene::{Instance, Object, Role, Scene};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";

/// Gives the scene its geometries and instances.
pub(super) fn place(data: &Data, scene: &mut Scene, progress: &Progress) -> Result<()> {
    let document = data.document;
    let mut walk = NodeWalk {
        document,
        world: FxHashMap::default(),
        meshes: Vec::new(),
        path: Vec::new(),
        visits: 0,
        hidden: 0,
    };
    for root in roots(document, scene)? {
        walk.visit(root, DAffine3::IDENTITY, true)?;
    }
    if walk.hidden > 0 {
        scene.ignored(format!(
            "Left out {}.",
            readable::counted(walk.hidden, "hidden mesh")
        ));
    }
    scene.objects.push(Object::default());
    let mut placer = Placer {
        data,
        scene,
        world: &walk.world,
        at_rest: FxHashMap::default(),
        triangles: 0,
    };
    for (number, &(node, transform)) in walk.meshes.iter().enumerate() {
        progress.advance(number as f64 / walk.meshes.len() as f64)?;
        placer.add(node, transform)?;
    }
    let placed: FxHashSet<usize> = walk
        .meshes
        .iter()
        .filter_map(|(node, _)| node.mesh)
        .collect();
    for index in (0..document.meshes.len()).filter(|index| !placed.contains(index)) {
        if document.nodes.is_empty() {
            placer.add(
                &Node {
                    mesh: Some(index),
                    ..Node::default()
                },
                DAffine3::IDENTITY,
            )?;
        } else {
            placer.geometry(index, &Pose::default())?;
        }
    }
    Ok(())
}

fn roots(document: &GltfDocument, scene: &mut Scene) -> Result<Vec<usize>> {
    if document.scenes.len() > 1 {
        scene.ignored(format!(
            "Only one of its {} scenes is shown.",
            document.scenes.len()
        ));
    }
    if !document.scenes.is_empty() {
        return Ok(
            entry(&document.scenes, document.scene.unwrap_or(0), "scene")?
                .nodes
                .clone(),
        );
    }
    let children: rustc_hash::FxHashSet<_> = document
        .nodes
        .iter()
        .flat_map(|node| &node.children)
        .collect();
    Ok((0..document.nodes.len())
        .filter(|node| !children.contains(node))
        .collect())
}

fn from_parts(
    translation: [f64; 3],
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    let rotation = rotation
        .and_then(|rotation| glam::DVec4::from(rotation).try_normalize())
        .map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation,
        translation.into(),
    )
}

struct NodeWalk<'a> {
    document: &'a GltfDocument,
    /// Where each node is in the scene.
    world: FxHashMap<usize, DAffine3>,
    /// The nodes that show a mesh.
    meshes: Vec<(&'a Node, DAffine3)>,
    /// The nodes above the one at hand.
    path: Vec<usize>,
    visits: usize,
    hidden: usize,
}

impl NodeWalk<'_> {
    fn visit(&mut self, index: usize, parent: DAffine3, is_parent_visible: bool) -> Result<()> {
        /// Bounds the walk where nodes are shared, while leaving room for the groups above each mesh.
        const NODES_PER_INSTANCE: usize = 4;
        if self.path.contains(&index) {
            return Err(invalid!("node {index} contains itself"));
        }
        self.visits += 1;
        limits::NESTING.check(self.path.len())?;
        limits::INSTANCES.check(self.visits / NODES_PER_INSTANCE)?;
        let node = entry(&self.document.nodes, index, "node")?;
        let own = node
            .matrix
            .map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)));
        let transform =
            parent * own.unwrap_or_else(|| from_parts(node.translation, node.rotation, node.scale));
        self.world.insert(index, transform);
        let is_visible = is_parent_visible
            && node
                .extensions
                .get(VISIBILITY)
                .is_none_or(|state| state["visible"] != false);
        if node.mesh.is_some() {
            // A scale of zero on every axis is the older way to hide a node.
            if is_visible && (node.skin.is_some() || transform.matrix3 != DMat3::ZERO) {
                self.meshes.push((node, transform));
            } else {
                self.hidden += 1;
            }
        }
        self.path.push(index);
        node.children
            .iter()
            .try_for_each(|&child| self.visit(child, transform, is_visible))?;
        self.path.pop();
        Ok(())
    }
}

struct Placer<'a> {
    data: &'a Data<'a>,
    scene: &'a mut Scene,
    world: &'a FxHashMap<usize, DAffine3>,
    /// The geometry of each mesh that has been read with no pose.
    at_rest: FxHashMap<usize, usize>,
    triangles: usize,
}

impl Placer<'_> {
    fn add(&mut self, node: &Node, transform: DAffine3) -> Result<()> {
        let Some(mesh) = node.mesh else { return Ok(()) };
        let pose = self.pose(node, mesh)?;
        let geometry = self.geometry(mesh, &pose)?;
        // Only its joints place a skinned mesh.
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

    fn pose(&self, node: &Node, mesh: usize) -> Result<Pose> {
        let document = self.data.document;
        let weights = if node.weights.is_empty() {
            &entry(&document.meshes, mesh, "mesh")?.weights
        } else {
            &node.weights
        };
        let mut pose = Pose {
            morph_weights: weights.clone(),
            joints: Vec::new(),
        };
        if let Some(skin) = node.skin {
            let skin = entry(&document.skins, skin, "skin")?;
            let bindings = skin
                .inverse_bind_matrices
                .map_or(Ok(Vec::new()), |index| self.data.read::<16>(index))?;
            for (number, joint) in skin.joints.iter().enumerate() {
                let world = self
                    .world
                    .get(joint)
                    .ok_or_else(|| invalid!("joint node {joint} is not in the scene"))?;
                let binding = bindings
                    .get(number)
                    .map_or(DMat4::IDENTITY, DMat4::from_cols_array);
                pose.joints.push(*world * DAffine3::from_mat4(binding));
            }
        }
        Ok(pose)
    }

    fn geometry(&mut self, index: usize, pose: &Pose) -> Result<usize> {
        let source = entry(&self.data.document.meshes, index, "mesh")?;
        if pose.is_at_rest() {
            if let Some(&known) = self.at_rest.get(&index) {
                return Ok(known);
            }
            self.at_rest.insert(index, self.scene.geometries.len());
        }
        if !pose.is_at_rest()
            || source
                .primitives
                .iter()
                .any(|primitive| !primitive.targets.is_empty())
        {
            self.scene.ignored(
                "Read in the pose that its skins and morph targets give. Other poses were ignored.",
            );
        }
        let geometry = mesh::read(self.data, source, pose, self.scene)?;
        self.triangles += geometry.mesh.triangles.len();
        limits::TRIANGLES.check(self.triangles)?;
        self.scene.geometries.push(geometry);
        Ok(self.scene.geometries.len() - 1)
    }

    fn copies(&self, node: &Node) -> Result<Vec<DAffine3>> {
        let Some(instancing) = node.extensions.get(INSTANCING) else {
            return Ok(vec![DAffine3::IDENTITY]);
        };
        let index = |name: &str| instancing["attributes"][name].as_u64();
        // An index that a 32-bit `usize` cannot hold must not wrap round to another accessor.
        let accessor =
            |name: &str| index(name).map(|index| usize::try_from(index).unwrap_or(usize::MAX));
        let vectors =
            |name: &str| accessor(name).map_or(Ok(Vec::new()), |index| self.data.read::<3>(index));
        let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
        let rotations =
            accessor("ROTATION").map_or(Ok(Vec::new()), |index| self.data.read::<4>(index))?;
        let count = translations.len().max(rotations.len()).max(scales.len());
        limits::INSTANCES.check(count)?;
        let copy = |copy| {
            from_parts(
                translations.get(copy).copied().unwrap_or_default(),
                rotations.get(copy).copied(),
                scales.get(copy).copied(),
            )
        };
        Ok((0..count).map(copy).collect())
    }
}
