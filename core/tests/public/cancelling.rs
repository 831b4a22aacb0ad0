//! Work that is cancelled before it starts ends with an error.

use crate::support::step::StepFile;
use crate::support::*;

#[test]
fn every_long_operation_stops_when_cancelled_beforehand() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("part.stl");
    std::fs::write(&file, stl(cube())).unwrap();
    let step_file = folder.path().join("part.step");
    std::fs::write(&step_file, StepFile::of_shell(|file| file.half_rod(2.0))).unwrap();
    let (part, progress) = (piped(scene_of(cube())), Progress::default());
    let model = &part.model;
    progress.cancel();
    let edit = |edit: Edit| {
        edit.apply(model.scene().clone(), Options::default(), &progress)
            .err()
    };
    let errors = [
        read_file(&file, &progress).err(),
        read_file(&step_file, &progress).err(),
        WaysUp::of_each_object(model, &Printer::default(), &progress).err(),
        edit(Edit::Repair(Repair::default())),
        edit(weld(Weld::Within(0.1))),
        edit(Edit::CleanUp(CleanUp {
            fix_winding: true,
            ..CleanUp::default()
        })),
        edit(Edit::Turn(DQuat::from_rotation_x(1.0))),
        Report::of(model, &Printer::default(), Group::ALL, &progress).err(),
        thickness_map(model, 1.0, &progress).err(),
        Section::new(
            model,
            Plane {
                axis: 2,
                position_mm: 5.0,
            },
            |_, _| true,
            &progress,
        )
        .err(),
        Comparison::new(&part, &part, &progress).err(),
        WeldSweep::new(model, false, None, &progress).err(),
        Export::new(model, Target::STL, &file, &progress).err(),
    ];
    for (index, error) in errors.into_iter().enumerate() {
        assert!(matches!(error, Some(Error::Cancelled)), "operation {index}");
    }
}
