//! What works within the 3D view: the camera, the overlays, the section plane and the ruler.

pub mod camera_controller;
pub mod layer_view;
pub mod measure;
pub mod overlay_cache;
pub mod section_plane;
