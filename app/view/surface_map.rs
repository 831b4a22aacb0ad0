//! The maps that can colour a part's surface.

/// What the surface's colour tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum SurfaceMap {
    #[default]
    Plain,
    Thickness,
    Overhang,
}
