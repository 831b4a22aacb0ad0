//! A slicer's project, made of a mesh and some settings.

use crate::shapes::file_of;
use meshloupe_core::io::Target;
use meshloupe_core::mesh::Mesh;
use std::io::{Cursor, Write};

/// A PrusaSlicer project for a bed of 200 mm. Each line of `settings` has the form `; key = value`.
pub fn prusa_project_of(mesh: &Mesh, settings: &str) -> Vec<u8> {
    let plain = file_of(mesh.clone(), Target::THREE_MF);
    let mut zip = zip::ZipWriter::new_append(Cursor::new(plain)).unwrap();
    let options = zip::write::SimpleFileOptions::default();
    zip.start_file("Metadata/Slic3r_PE.config", options)
        .unwrap();
    let printer = "; bed_shape = 0x0,200x0,200x200,0x200\n; nozzle_diameter = 0.4\n";
    write!(zip, "{printer}{settings}").unwrap();
    zip.finish().unwrap().into_inner()
}
