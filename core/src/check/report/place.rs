//! A place: one defect, where one placement of its mesh puts it.

use super::json::PlaceJson;
use crate::base::{Unit, readable};
use crate::check::policy::PlaceSize;
use crate::check::{DefectMarks, Kind, MeshDefect, PlacedLayers, Severity};
use crate::geometry::Bounds;
use crate::model::Model;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

/// A defect where one placement puts it. Lengths are in mm, and Z is up.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "PlaceJson", from = "PlaceJson")]
pub struct Place {
    /// What was found here.
    pub kind: Kind,
    /// What it does to the print.
    pub severity: Severity,
    /// The name of the part that it is in.
    pub part_name: Arc<str>,
    pub(crate) placement: usize,
    /// Where its pin goes, which is the marker that points it out in the view.
    pub position: DVec3,
    /// Its middle, which stays put even if a new export of the file moves the pin to another triangle.
    pub(crate) centre: DVec3,
    pub(crate) facing: DVec3,
    /// The box around it.
    pub bounds: Bounds,
    /// The length of its edges or curves, such as a hole's perimeter.
    pub length_mm: f64,
    /// The distance across a hole, the narrow way.
    pub width_mm: Option<f64>,
    /// The area of its faces.
    pub area_mm2: f64,
    /// The index in the file of one of its triangles, counted from zero.
    pub triangle_in_file: Option<u32>,
    /// The layers that it is in, or that it may spoil. They count from zero at its object's bed.
    pub layers: Option<Range<usize>>,
    pub(crate) defect: Arc<MeshDefect>,
}

impl Place {
    /// Puts `defect` where the placement `index` puts its mesh.
    pub(super) fn new(
        kind: Kind,
        severity: Severity,
        model: &Model,
        index: usize,
        part_name: Arc<str>,
        defect: &Arc<MeshDefect>,
    ) -> Self {
        let placement = &model.placements[index];
        let shape = model.shape(index);
        let (length_mm, area_mm2) = match placement.uniform_scale() {
            Some(scale) => (defect.length * scale, defect.area * scale * scale),
            None => (
                defect.marks.length(placement.transform.matrix3),
                defect.marks.area(&shape.mesh, placement.normal_matrix()),
            ),
        };
        Self {
            kind,
            severity,
            part_name,
            placement: index,
            position: placement.to_world(defect.point),
            centre: placement.to_world(defect.centre),
            facing: (placement.normal_matrix() * defect.facing).normalize_or_zero(),
            bounds: defect.bounds.transformed(&placement.transform),
            length_mm,
            width_mm: defect
                .span
                .map(|span| placement.transform.transform_vector3(span).length()),
            area_mm2,
            triangle_in_file: defect
                .triangle
                .and_then(|triangle| shape.triangle_in_file(triangle)),
            layers: defect.layers.clone(),
            defect: defect.clone(),
        }
    }

    /// Returns what to draw, in the space of its placement's mesh.
    pub fn marks(&self) -> &DefectMarks {
        &self.defect.marks
    }

    /// Returns the thickness of a thin wall or a lost feature.
    pub fn thickness_mm(&self) -> Option<f64> {
        self.defect.thickness_mm
    }

    /// Returns the volume of a floating body or of a hollow.
    pub fn volume_mm3(&self) -> Option<f64> {
        self.defect.volume_mm3
    }

    /// Returns the height at which to look at it in the layers. That is the middle of whichever of its layers is
    /// nearest to its pin.
    pub fn layer_z_mm(&self, layers: &PlacedLayers) -> f64 {
        let among = self.layers.clone().unwrap_or_default();
        layers
            .nearest_middle(self.placement, self.position.z, among)
            .unwrap_or(self.position.z)
    }

    /// Returns whether [`crate::check::Sliced::picture`] shows it.
    pub fn is_in_layers(&self) -> bool {
        self.defect.layers.is_some()
    }

    /// Returns the unit that would suit, if this is a suspect unit.
    pub fn likely_unit(&self) -> Option<Unit> {
        self.defect.unit
    }

    /// Returns its index in [`Model::parts`] of the model that it was found in.
    pub fn part(&self, model: &Model) -> Option<usize> {
        match self.defect.triangle {
            Some(triangle) => Some(model.part_of(self.placement, triangle)),
            None if model.parts_are_sets() => None,
            None => Some(self.placement),
        }
    }

    /// Says in a few words how large it is, and which layers it puts at stake.
    pub fn describe(&self) -> String {
        if let Some(detail) = &self.defect.detail {
            return detail.clone();
        }
        let size = self.describe_size();
        let Some(layers) = &self.layers else {
            return size;
        };
        // Users count layers from one.
        let (first, last) = (layers.start + 1, layers.end);
        match layers.len() {
            0 => format!("{size}; no layer cuts it"),
            1 => format!("{size}; layer {last} is at stake"),
            _ => format!("{size}; layers {first} to {last} are at stake"),
        }
    }

    fn describe_size(&self) -> String {
        let elements = || readable::counted(self.defect.count, self.kind.about().element);
        let length = || readable::length(self.length_mm);
        let area = || readable::area(self.area_mm2);
        match self.kind.policy().size {
            PlaceSize::WidthAndPerimeter => {
                let edges = readable::counted(self.defect.count, "edge");
                let around = format!("{} around, {edges}", length());
                match self.width_mm {
                    Some(mm) => format!("{} wide, {around}", readable::length(mm)),
                    None => around,
                }
            }
            PlaceSize::AreaAndTriangles if self.area_mm2 > 0.0 => {
                let triangles = readable::counted(self.marks().triangles.len(), "triangle");
                format!("{}, {triangles}", area())
            }
            PlaceSize::LengthAndCount if self.length_mm > 0.0 => {
                format!("{} long, {}", length(), elements())
            }
            PlaceSize::Area => area(),
            PlaceSize::Diagonal => format!("{} across", readable::length(self.bounds.diagonal())),
            PlaceSize::Phrase(phrase) => phrase.into(),
            PlaceSize::CountOfElements
            | PlaceSize::AreaAndTriangles
            | PlaceSize::LengthAndCount => elements(),
        }
    }

    /// Returns its position as a modeller accepts it: `3, 3, 3`.
    pub fn coordinates(&self) -> String {
        readable::point(self.position, self.bounds.diagonal())
    }

    /// Returns its index into [`Model::placements`].
    pub fn placement(&self) -> usize {
        self.placement
    }

    /// Returns the side from which it is likely to be seen best, or zero.
    pub fn facing(&self) -> DVec3 {
        self.facing
    }
}
