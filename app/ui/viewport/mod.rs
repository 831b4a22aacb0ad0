//! What works within the 3D view: the camera, the overlays, the section plane and the ruler.

pub mod camera_controller;
pub mod layer_view;

pub mod overlay_cache;
pub mod pointer;
pub mod section_plane;
pub mod view_cube;
