//! Decides how much of each object is sliced. A limit takes only the object that passes it out of the check.

use super::objects::ObjectParts;
use crate::model::Model;
use crate::slice::Extent;

/// An object with more layers than this is not sliced, to bound the time and the memory.
const MAX_LAYERS: f64 = 250_000.0;
/// The distinct objects that are sliced have no more triangles than this together, for the same reason.
pub const MAX_TRIANGLES: usize = 20_000_000;

/// Why an object is not sliced whole.
#[derive(Clone, Copy)]
pub enum Shortfall {
    TooLarge,
    FarShells,
    TooManyLayers,
    TooManyTriangles,
}

impl Shortfall {
    /// Returns the reason where nothing at all is sliced.
    pub fn of_the_model(self) -> &'static str {
        match self {
            Self::TooLarge | Self::FarShells => "it is larger than any printer",
            Self::TooManyLayers => "it has over 250,000 layers",
            Self::TooManyTriangles => "it has over 20,000,000 triangles to slice",
        }
    }

    /// Returns the reason where the rest is sliced.
    pub fn of_one_object(self) -> &'static str {
        match self {
            Self::TooLarge => "an object is larger than any printer (the rest was checked)",
            Self::FarShells => "a shell lies over 2.5 m away (the rest was checked)",
            Self::TooManyLayers => "an object has over 250,000 layers (the rest was checked)",
            Self::TooManyTriangles => {
                "an object is past the limit of 20,000,000 triangles (the rest was checked)"
            }
        }
    }
}

/// What is sliced of one object, and why not more.
pub struct Plan {
    pub extent: Option<Extent>,
    pub shortfall: Option<Shortfall>,
}

impl Plan {
    /// Plans for an object, and takes its triangles from those that may still be sliced.
    pub fn of(model: &Model, object: &ObjectParts, triangles_left: &mut usize) -> Self {
        let Some(extent) = object.extent(model) else {
            return Self::nothing(Shortfall::TooLarge);
        };
        if extent.height_mm() / object.process.thinnest_layer_mm() > MAX_LAYERS {
            return Self::nothing(Shortfall::TooManyLayers);
        }
        let triangles: usize = object
            .all()
            .map(|part| model.shape(part).mesh.triangles.len())
            .sum();
        if triangles > *triangles_left {
            return Self::nothing(Shortfall::TooManyTriangles);
        }
        *triangles_left -= triangles;
        Self {
            extent: Some(extent),
            shortfall: (!extent.bounds.contains(&object.bounds(model)))
                .then_some(Shortfall::FarShells),
        }
    }

    /// Plans for an object as if it were the only one.
    pub fn of_lone(model: &Model, object: &ObjectParts) -> Self {
        let mut triangles_left = MAX_TRIANGLES;
        Self::of(model, object, &mut triangles_left)
    }

    fn nothing(shortfall: Shortfall) -> Self {
        Self {
            extent: None,
            shortfall: Some(shortfall),
        }
    }
}
