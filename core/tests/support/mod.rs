//! What the core's tests share, inside the crate and outside it. Each side uses only some of it.
#![allow(dead_code, unused_imports)]

pub mod documents;
pub mod shapes;
pub mod step;

pub use glam::{DAffine3, DQuat, DVec3};
pub use meshloupe_core::base::*;
pub use meshloupe_core::check::*;
pub use meshloupe_core::compare::*;
pub use meshloupe_core::edit::*;
pub use meshloupe_core::export::*;
pub use meshloupe_core::geometry::*;
pub use meshloupe_core::io::*;
pub use meshloupe_core::mesh::*;
pub use meshloupe_core::model::*;
pub use meshloupe_core::orient::*;
pub use meshloupe_core::project::*;
pub use meshloupe_core::scene::*;
pub use meshloupe_core::shape::*;
pub use meshloupe_core::slice::*;
pub use meshloupe_core::spatial::*;
pub use meshloupe_core::watch::*;
pub use shapes::*;

pub const TARGETS: [Target; 6] = [
    Target::STL,
    Target::TEXT_STL,
    Target::OBJ,
    Target::THREE_MF,
    Target::PLY,
    Target::GLB,
];

pub fn at(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
}

pub fn edited(scene: Scene, edits: &[Edit]) -> Model {
    Recipe {
        edits: edits.to_vec(),
        ..Recipe::default()
    }
    .model(scene.into(), &Progress::default())
    .unwrap()
}

pub fn weld(weld: Weld) -> Edit {
    Edit::Weld {
        weld,
        boundary_only: false,
    }
}

/// Through the pipeline with its defaults, so a project is judged by its own printer.
pub fn piped(scene: Scene) -> Checked {
    Pipeline::default()
        .run(scene.into(), &Progress::default())
        .unwrap()
}

pub fn with_bed(size: [f64; 3]) -> Printer {
    Printer {
        build_volume_mm: Some(size.into()),
        ..Printer::default()
    }
}

pub fn export(model: &Model, target: Target) -> Export {
    Export::new(model, target, "my part.x".as_ref(), &Progress::default()).unwrap()
}

/// Reads an export's main file, with none of its sidecars.
pub fn read_back(export: &Export) -> Scene {
    read_bytes(export.bytes()).unwrap()
}

pub fn topology(mesh: Mesh) -> Report {
    Report::of_topology(&model(mesh))
}

pub fn checked_with(model: &Model, printer: Printer) -> Report {
    Report::of(model, &printer, Group::ALL, &Progress::default()).unwrap()
}

pub fn checked(model: &Model) -> Report {
    checked_with(model, Printer::default())
}

pub fn opened(bytes: impl AsRef<[u8]>) -> Model {
    Model::new(
        read_bytes(bytes.as_ref()).unwrap().into(),
        Options::default(),
    )
}

pub fn totals(bytes: impl AsRef<[u8]>) -> Totals {
    totals_of(&opened(bytes))
}

pub fn totals_of(model: &Model) -> Totals {
    Report::of_topology(model).totals
}

pub fn area_of(corners: [DVec3; 3]) -> f64 {
    triangle::cross(corners).length() / 2.0
}

/// Returns the colour of a corner of a triangle of the first shape.
pub fn color_at(model: &Model, triangle: u32, corner: usize) -> [u8; 4] {
    model.colors_of(model.shape(0), TriangleId(triangle))[corner]
}

/// Returns the index of the texture on a triangle of the first shape.
pub fn texture_at(model: &Model, triangle: u32) -> Option<usize> {
    model
        .texture_of(model.shape(0), TriangleId(triangle))
        .map(|(texture, _)| texture)
}

pub fn count_with_role(model: &Model, role: Role) -> usize {
    model
        .placements()
        .iter()
        .filter(|placement| placement.role == role)
        .count()
}

pub fn kinds(report: &Report) -> Vec<Kind> {
    report.findings.iter().map(|finding| finding.kind).collect()
}

pub fn placed(scene: Scene) -> Model {
    Model::new(scene.into(), Options::default())
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, fraction: f64) {
    assert!(
        (got - wanted).abs() <= wanted.abs() * fraction,
        "got {got}, wanted {wanted}"
    );
}

#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, words: &str) {
    let message = read_bytes(bytes.as_ref())
        .map(|_| ())
        .expect_err("it should be refused")
        .to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// The file holds the 10 mm cube, and reading it left a note or did not.
#[track_caller]
pub fn assert_cube(bytes: impl AsRef<[u8]>, is_noted: bool) {
    let model = opened(bytes);
    let totals = totals_of(&model);
    assert_eq!(
        (totals.triangles, totals.vertices, totals.closed),
        (12, 8, true)
    );
    assert_near(totals.volume_mm3.unwrap(), 1000.0, 1e-6);
    assert_eq!(
        !model.scene().notes().is_empty(),
        is_noted,
        "{:?}",
        model.scene().notes()
    );
}

/// A text as editors and other systems save it.
pub fn text_variants(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        "\u{feff}"
            .encode_utf16()
            .chain(text.encode_utf16())
            .flat_map(to_bytes)
            .collect()
    };
    let plain = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n"),
        text.replace(' ', "\t"),
        format!("\u{feff}{text}"),
        text.trim_end().into(),
        text.to_uppercase(),
    ];
    plain
        .into_iter()
        .map(String::into_bytes)
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
        .collect()
}
