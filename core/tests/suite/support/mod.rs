pub mod documents;
pub mod shapes;

pub use meshloupe_core::check::{Criteria, Group, Kind, Severity, Totals, Verdict};
pub use meshloupe_core::export::Target;
pub use meshloupe_core::glam::{DAffine3, DQuat, DVec3};
pub use meshloupe_core::{Mesh, Model, Options, Progress, Report, Scene, Weld, read_bytes, read_file};
pub use shapes::*;

pub fn topology(mesh: Mesh) -> Report {
    Report::of_topology(&model(mesh))
}

pub fn checked_with(model: &Model, criteria: Criteria) -> Report {
    Report::of(model, &Group::ALL, &criteria, &Progress::default()).unwrap()
}

pub fn checked(model: &Model) -> Report {
    checked_with(model, Criteria::default())
}

pub fn opened(bytes: impl AsRef<[u8]>) -> Model {
    Model::new(read_bytes(bytes.as_ref()).unwrap().into(), Options::default())
}

pub fn totals(bytes: impl AsRef<[u8]>) -> Totals {
    Totals::of(&opened(bytes))
}

pub fn kinds(report: &Report) -> Vec<Kind> {
    report.findings.iter().map(|finding| finding.kind).collect()
}

/// One mesh, placed once for each transform, each as an object of its own.
pub fn instanced(mesh: Mesh, transforms: &[DAffine3]) -> Scene {
    let mut scene = Scene::of_mesh(mesh);
    let (instance, object) = (scene.instances.remove(0), scene.objects.remove(0));
    scene.objects = vec![object; transforms.len()];
    scene.instances = (0..)
        .zip(transforms)
        .map(|(object, &transform)| meshloupe_core::scene::Instance { object, transform, ..instance.clone() })
        .collect();
    scene
}

pub fn placed(scene: Scene) -> Model {
    Model::new(scene.into(), Options::default())
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, fraction: f64) {
    assert!((got - wanted).abs() <= wanted.abs() * fraction, "got {got}, wanted {wanted}");
}

#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, words: &str) {
    let message = read_bytes(bytes.as_ref()).map(|_| ()).expect_err("it should be refused").to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// The file holds the 10 mm cube, and reading it left a note or did not.
#[track_caller]
pub fn assert_cube(bytes: impl AsRef<[u8]>, is_noted: bool) {
    let model = opened(bytes);
    let totals = Totals::of(&model);
    assert_eq!((totals.triangles, totals.vertices, totals.closed), (12, 8, true));
    assert_near(totals.volume_mm3.unwrap(), 1000.0, 1e-6);
    assert_eq!(!model.scene.notes.is_empty(), is_noted, "{:?}", model.scene.notes);
}

/// A text as editors and other systems save it.
pub fn text_variants(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(to_bytes).collect()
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
