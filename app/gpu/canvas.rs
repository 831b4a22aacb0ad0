//! The pixels that a frame is drawn into.

use glam::{DMat4, DVec2, DVec3};

/// A picture, or one tile of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canvas {
    /// The size of the whole picture, in pixels.
    pub whole: [u32; 2],
    /// The top left corner of the tile that is drawn, within the whole picture.
    pub offset: [u32; 2],
    /// The size of that tile.
    pub size: [u32; 2],
    /// The number of pixels in a point, which is egui's unit for sizes on the screen.
    pub scale: f32,
}

impl Canvas {
    /// No pixel depends on one farther away than this, so tiles that overlap by it have no seams.
    pub const OVERLAP_PX: u32 = 128;

    pub(super) fn aspect(&self) -> f64 {
        f64::from(self.whole[0]) / f64::from(self.whole[1])
    }

    /// Returns the transform from the whole picture's clip space to the tile's.
    pub(super) fn crop(&self) -> DMat4 {
        let [whole, offset, size] =
            [self.whole, self.offset, self.size].map(|pair| DVec2::from(pair.map(f64::from)));
        let middle = ((2.0 * offset + size) / whole - 1.0) * DVec2::new(1.0, -1.0);
        DMat4::from_scale((whole / size).extend(1.0))
            * DMat4::from_translation(DVec3::from((-middle, 0.0)))
    }
}
