//! The XML of a 3MF, zipped here because a mutated ZIP mostly fails its checksum.
#![no_main]

use std::io::{Cursor, Write};

libfuzzer_sys::fuzz_target!(|xml: &[u8]| {
    let mut package = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    package
        .start_file("3D/3dmodel.model", stored)
        .expect("memory takes any part");
    package.write_all(xml).expect("memory takes any part");
    meshloupe_fuzz::inspect(package.finish().expect("memory takes any part").get_ref());
});
