//! Morph targets and skins, applied as a viewer shows them with no animation playing.

use super::accessor::Data;
use super::schema::Primitive;
use crate::base::Result;
use glam::{DAffine3, DVec3, DVec4};

#[derive(Default)]
pub(super) struct Pose {
    pub morph_weights: Vec<f64>,
    /// For each joint of the skin, the way from the mesh at rest to the scene.
    pub joints: Vec<DAffine3>,
}

impl Pose {
    pub fn is_at_rest(&self) -> bool {
        self.joints.is_empty() && self.morph_weights.iter().all(|&weight| weight == 0.0)
    }

    /// The accessors that move a primitive's vertices. Primitives share vertices only if these are equal.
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

    pub fn apply(
        &self,
        data: &Data,
        primitive: &Primitive,
        mut positions: Vec<DVec3>,
    ) -> Result<Vec<DVec3>> {
        for (target, &weight) in primitive.targets.iter().zip(&self.morph_weights) {
            if let Some(&offsets) = target.get("POSITION").filter(|_| weight != 0.0) {
                for (position, offset) in positions.iter_mut().zip(data.read::<3>(offsets)?) {
                    *position += DVec3::from(offset) * weight;
                }
            }
        }
        if self.joints.is_empty() {
            return Ok(positions);
        }
        // Linear blend skinning. The fourth component sums the weights, which are often rounded.
        let mut blended = vec![DVec4::ZERO; positions.len()];
        for set in 0.. {
            let accessor = |name: &str| primitive.attributes.get(&format!("{name}_{set}"));
            let (Some(&joints), Some(&weights)) = (accessor("JOINTS"), accessor("WEIGHTS")) else {
                break;
            };
            let influences = data
                .read::<4>(joints)?
                .into_iter()
                .zip(data.read::<4>(weights)?);
            for ((sum, &position), (joints, weights)) in
                blended.iter_mut().zip(&positions).zip(influences)
            {
                for (joint, weight) in joints
                    .into_iter()
                    .zip(weights)
                    .filter(|(_, weight)| *weight > 0.0)
                {
                    let transform = super::schema::entry(&self.joints, joint as usize, "joint")?;
                    *sum += transform.transform_point3(position).extend(1.0) * weight;
                }
            }
        }
        for (position, sum) in positions
            .iter_mut()
            .zip(blended)
            .filter(|(_, sum)| sum.w > 0.0)
        {
            *position = sum.truncate() / sum.w;
        }
        Ok(positions)
    }
}
