//! The transforms with which a STEP file places one representation in another. They work in mm.

use super::entities::{EntityRef, number};
use super::{refusal, schema, units};
use crate::base::Result;
use glam::{DAffine3, DVec3};
use stepmesh::p21::Value;

/// The rounding that a direction or a scale of length 1 may have in a file.
const ROUNDING: f64 = 1e-12;

/// Returns the transform from a mapped item's source into `holder`, the representation that lists
/// the item.
pub(super) fn of_mapped_item(item: EntityRef, holder: EntityRef) -> Result<DAffine3> {
    let map = item.required(schema::MAPPING_SOURCE)?;
    let origin = frame_in(
        map.required(schema::MAPPING_ORIGIN)?,
        map.required(schema::MAPPED_REPRESENTATION)?,
    )?;
    Ok(frame_in(item.required(schema::MAPPING_TARGET)?, holder)? * origin.inverse())
}

/// Returns the transform from a relationship's first representation into its second.
pub(super) fn of_relationship(relationship: EntityRef) -> Result<DAffine3> {
    if !has_transform(relationship) {
        return Ok(DAffine3::IDENTITY);
    }
    let first = relationship.required(schema::FIRST_REPRESENTATION)?;
    let second = relationship.required(schema::SECOND_REPRESENTATION)?;
    let operator = relationship.required(schema::TRANSFORMATION)?;
    if !operator.is("ITEM_DEFINED_TRANSFORMATION") {
        return frame_in(operator, second);
    }
    let mut from = operator.required(schema::FROM_FRAME)?;
    let mut to = operator.required(schema::TO_FRAME)?;
    // Some writers swap the two frames. Each belongs to the representation that lists it.
    if lists(first, to) && !lists(first, from) && lists(second, from) {
        (from, to) = (to, from);
    }
    Ok(frame_in(to, second)? * frame_in(from, first)?.inverse())
}

pub(super) fn has_transform(relationship: EntityRef) -> bool {
    relationship.is("REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION")
}

fn lists(representation: EntityRef, item: EntityRef) -> bool {
    representation
        .list(schema::ITEMS)
        .contains(&Value::Ref(item.id))
}

/// Returns a placement's frame with its origin in mm, given the representation whose unit it is in.
fn frame_in(placement: EntityRef, representation: EntityRef) -> Result<DAffine3> {
    let mut frame = frame(placement)?;
    frame.translation *= units::of_representation(representation)?.length_mm;
    Ok(frame)
}

/// Returns the axes of a placement or of a transformation operator, with its origin in the file's
/// unit.
pub(super) fn frame(placement: EntityRef) -> Result<DAffine3> {
    if placement.is("AXIS2_PLACEMENT_3D") {
        let origin = triple(placement.required(schema::LOCATION)?)?;
        return Ok(right_handed(
            origin,
            direction(placement, schema::Z_AXIS)?,
            direction(placement, schema::X_AXIS)?,
        ));
    }
    if placement.is("CARTESIAN_TRANSFORMATION_OPERATOR_3D") {
        return operator_frame(placement);
    }
    let kind = placement.kinds().next().unwrap_or_default();
    Err(refusal(format!(
        "a part is placed by {kind} (#{}), which is not read",
        placement.id
    )))
}

fn operator_frame(operator: EntityRef) -> Result<DAffine3> {
    // Writers differ on how many names come first, so the five attributes are counted from the end.
    let first = operator.attributes().len().saturating_sub(5);
    let [x_axis, y_axis, origin, scale, z_axis] =
        [0, 1, 2, 3, 4].map(|attribute| first + attribute);
    let origin = triple(operator.required(origin)?)?;
    let frame = right_handed(
        origin,
        direction(operator, z_axis)?,
        direction(operator, x_axis)?,
    );
    let is_scaled = operator
        .number(scale)
        .is_some_and(|scale| (scale - 1.0).abs() > ROUNDING);
    let is_mirrored =
        direction(operator, y_axis)?.is_some_and(|y| y.dot(frame.matrix3.y_axis) < 0.0);
    if is_scaled || is_mirrored {
        let how = if is_mirrored { "mirrored" } else { "scaled" };
        return Err(refusal(format!(
            "a part is {how} by its placement (#{}), which is not read",
            operator.id
        )));
    }
    Ok(frame)
}

/// Returns a right-handed frame. As the standard says, its x is the part of the given `x` that is square to `z`.
fn right_handed(origin: DVec3, z: Option<DVec3>, x: Option<DVec3>) -> DAffine3 {
    let z = z.unwrap_or(DVec3::Z);
    let candidates = [x.unwrap_or(DVec3::X), DVec3::X].map(|x| x.reject_from_normalized(z));
    let x = candidates
        .into_iter()
        .find(|x| x.length() > ROUNDING)
        .map_or(DVec3::Y, DVec3::normalize);
    DAffine3::from_cols(x, z.cross(x), z, origin)
}

fn direction(owner: EntityRef, attribute: usize) -> Result<Option<DVec3>> {
    let Some(direction) = owner.reference(attribute) else {
        return Ok(None);
    };
    let unit = triple(direction.defined()?)?.try_normalize();
    unit.map(Some)
        .ok_or_else(|| direction.damaged("is a direction of no length"))
}

/// Returns the numbers of a point or a direction.
fn triple(entity: EntityRef) -> Result<DVec3> {
    let numbers: Option<Vec<f64>> = entity
        .list(schema::COORDINATES)
        .iter()
        .map(number)
        .collect();
    match numbers.as_deref() {
        Some(&[x, y, z]) => Ok(DVec3::new(x, y, z)),
        Some(&[x, y]) => Ok(DVec3::new(x, y, 0.0)),
        _ => Err(entity.damaged("is no point or direction")),
    }
}
