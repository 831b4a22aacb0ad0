//! The guard that every file is written through.

use crate::support::documents::png;
use crate::support::*;
use std::fs;
use std::path::Path;

/// `scan.obj`, whose library names `scan.png`, a bump map, and a texture that is not there yet.
fn scan_in(folder: &Path) -> Model {
    fs::write(folder.join("scan.png"), png([1, 2, 3])).unwrap();
    fs::write(folder.join("bump.png"), png([4, 5, 6])).unwrap();
    fs::write(
        folder.join("scan.mtl"),
        "newmtl a\nmap_Kd scan.png\nbump bump.png\nnewmtl b\nmap_Kd later.png\n",
    )
    .unwrap();
    let obj = "mtllib scan.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 1/1 3/1 2/1\n";
    fs::write(folder.join("scan.obj"), obj).unwrap();
    placed(read_file(&folder.join("scan.obj"), &Progress::default()).unwrap())
}

#[test]
fn no_name_of_a_source_or_a_sidecar_is_ever_written_to() {
    let folder = tempfile::tempdir().unwrap();
    let (model, path) = (scan_in(folder.path()), |name: &str| {
        folder.path().join(name)
    });
    fs::create_dir(path("sub")).unwrap();
    fs::hard_link(path("scan.png"), path("hard.png")).unwrap();
    let mut names = vec![
        "scan.obj",
        "scan.mtl",
        "scan.png",
        "bump.png",
        "later.png",
        "sub/../scan.png",
        "hard.png",
    ];
    #[cfg(unix)]
    names.extend(
        std::os::unix::fs::symlink(path("scan.png"), path("soft.png")).map(|()| "soft.png"),
    );
    for name in names {
        let before = fs::read(path(name)).ok();
        let destination = Destination {
            path: &path(name),
            sources: model.scene().sources(),
            replace: Replace::Anything,
        };
        assert!(
            matches!(destination.save(b"new"), Err(Error::Refused(_))),
            "{name}"
        );
        assert_eq!(fs::read(path(name)).ok(), before, "{name}");
    }
}

#[test]
fn an_export_saves_all_of_its_files_or_none() {
    let (sources, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let export = export(&scan_in(sources.path()), Target::OBJ);
    let (path, library) = (
        folder.path().join("my part.obj"),
        folder.path().join("my_part.mtl"),
    );
    let save = |sources, replace| {
        export.save(&Destination {
            path: &path,
            sources,
            replace,
        })
    };
    let files = || fs::read_dir(folder.path()).unwrap().count();
    fs::write(&library, "mine").unwrap();
    assert!(
        matches!(save(&[], Replace::Nothing), Err(Error::Exists(files)) if files == [library.clone()])
    );
    assert!(save(std::slice::from_ref(&library), Replace::Anything).is_err());
    assert_eq!(
        (fs::read_to_string(&library).unwrap().as_str(), files()),
        ("mine", 1)
    );
    save(&[], Replace::Anything).unwrap();
    assert!(
        matches!(save(&[], Replace::Nothing), Err(Error::Exists(files)) if files.contains(&library) && files[0] == path)
    );
    assert_eq!(
        (
            read_file(&path, &Progress::default())
                .unwrap()
                .textures()
                .len(),
            files()
        ),
        (1, 3)
    );
}
