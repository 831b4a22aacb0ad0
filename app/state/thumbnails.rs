//! Drawing the small pictures on the gallery's cards.

use crate::report::ReportImages;
use crate::support::ByIdentity;
use crate::theme;
use crate::view::{OffscreenRenderer, encode_jpeg};
use meshloupe_core::base::lock;
use meshloupe_core::check::Checked;
use std::sync::Mutex;

/// A thumbnail's width and height in pixels, which is a little less than a card takes on a screen of double density.
pub const THUMBNAIL_SIZE: [u32; 2] = [320, 220];

/// Draws thumbnails for any thread, one at a time.
#[derive(Default)]
pub(super) struct Painter(Mutex<Renderer>);

#[derive(Default)]
enum Renderer {
    #[default]
    Unstarted,
    Ready(Box<OffscreenRenderer>),
    /// There is no graphics driver, or the painter has been shut down.
    Gone,
}

impl Renderer {
    /// Returns the renderer, which is started on first use.
    fn get(&mut self) -> Option<&mut OffscreenRenderer> {
        if matches!(self, Self::Unstarted) {
            *self = match OffscreenRenderer::new() {
                Ok(renderer) => Self::Ready(renderer.into()),
                Err(reason) => {
                    log::debug!("there will be no thumbnails: {reason}");
                    Self::Gone
                }
            };
        }
        match self {
            Self::Ready(renderer) => Some(renderer),
            Self::Unstarted | Self::Gone => None,
        }
    }
}

impl Painter {
    /// Returns a JPEG for the dark theme and one for the light theme, if they can be drawn.
    pub fn thumbnails(&self, checked: &Checked) -> Option<[ByIdentity<Vec<u8>>; 2]> {
        let aspect = f64::from(THUMBNAIL_SIZE[0]) / f64::from(THUMBNAIL_SIZE[1]);
        let file_colors = false;
        let images =
            ReportImages::with_file_colors(checked, &theme::DARK, aspect, file_colors).ok()?;
        let views = [
            images.thumbnail(),
            images.with_palette(&theme::LIGHT).thumbnail(),
        ];
        // The lock is held only for drawing, and not for encoding.
        let pictures = {
            let mut renderer = lock(&self.0);
            let renderer = renderer.get()?;
            views.map(|mut contents| {
                contents.frame.colors.background = contents.palette.panel.to_array();
                renderer.picture(&contents, THUMBNAIL_SIZE, 1.0)
            })
        };
        let [dark, light] = pictures.map(|picture| picture.and_then(encode_jpeg).ok());
        Some([ByIdentity::new(dark?), ByIdentity::new(light?)])
    }

    /// Waits for the picture that is being drawn, and draws no more.
    pub fn shut_down(&self) {
        *lock(&self.0) = Renderer::Gone;
    }
}
