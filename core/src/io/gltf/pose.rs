//! Applies morph targets and skins, as a viewer shows them with no animation playing.

use super::accessor::Data;
use super::schema::{Primitive, entry};
use crate::base::Result;
use glam::{DAffine3, DVec3};

/// How one node deforms its mesh.
#[derive(Default)]
pub(super) struct Pose {
    /// The weight of each morph target.
    pub morph_weights: Vec<f64>,
    /// The transform from the mesh at rest to the scene, for each joint of the skin.
    pub joints: Vec<DAffine3>,
}

/// A running sum for a weighted mean of points.
#[derive(Clone, Copy, Default)]
struct WeightedSum {
    points: DVec3,
    weight: f64,
}

impl Pose {
    pub fn is_at_rest(&self) -> bool {
        self.joints.is_empty() && self.morph_weights.iter().all(|&weight| weight == 0.0)
    }

    /// Returns the accessors that move a primitive's vertices. Primitives share vertices only if
    /// these are equal.
    pub fn inputs(&self, primitive: &Primitive) -> Vec<Option<usize>> {
        if self.is_at_rest() {
            return Vec::new();
        }
        let morphs = primitive
            .targets
            .iter()
            .map(|target| target.get("POSITION"));
        morphs
            .chain(["JOINTS_0", "WEIGHTS_0"].map(|name| primitive.attributes.get(name)))
            .map(|index| index.copied())
            .collect()
    }

    /// Moves a primitive's vertices from their positions at rest into this pose.
    pub fn apply(&self, data: &Data, primitive: &Primitive, positions: &mut [DVec3]) -> Result<()> {
        self.morph(data, primitive, positions)?;
        if !self.joints.is_empty() {
            self.skin(data, primitive, positions)?;
        }
        Ok(())
    }

    fn morph(&self, data: &Data, primitive: &Primitive, positions: &mut [DVec3]) -> Result<()> {
        for (target, &weight) in primitive.targets.iter().zip(&self.morph_weights) {
            if weight != 0.0
                && let Some(&offsets) = target.get("POSITION")
            {
                for (position, offset) in positions.iter_mut().zip(data.read::<3>(offsets)?) {
                    *position += DVec3::from(offset) * weight;
                }
            }
        }
        Ok(())
    }

    /// Applies linear blend skinning: each vertex goes to the weighted mean of where its joints
    /// would put it.
    fn skin(&self, data: &Data, primitive: &Primitive, positions: &mut [DVec3]) -> Result<()> {
        let mut sums = vec![WeightedSum::default(); positions.len()];
        // Each pair of accessors gives every vertex four more joints.
        for set in 0.. {
            let accessor = |name: &str| primitive.attributes.get(&format!("{name}_{set}"));
            let (Some(&joints), Some(&weights)) = (accessor("JOINTS"), accessor("WEIGHTS")) else {
                break;
            };
            let joints = data.read::<4>(joints)?;
            let weights = data.read::<4>(weights)?;
            for vertex in 0..positions.len().min(joints.len()).min(weights.len()) {
                for (joint, weight) in joints[vertex].into_iter().zip(weights[vertex]) {
                    if weight > 0.0 {
                        let transform = entry(&self.joints, joint as usize, "joint")?;
                        sums[vertex].points +=
                            transform.transform_point3(positions[vertex]) * weight;
                        sums[vertex].weight += weight;
                    }
                }
            }
        }
        // Files often round the weights, so they need not add up to one.
        for (position, sum) in positions.iter_mut().zip(sums) {
            if sum.weight > 0.0 {
                *position = sum.points / sum.weight;
            }
        }
        Ok(())
    }
}
