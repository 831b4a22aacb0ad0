//! Each way of saving gives one reload, of the whole file. A save is told by its number of cubes.

use crate::support::*;
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// Longer than any wait of the watch's own.
const PAUSE: Duration = Duration::from_millis(2600);

fn cubes(count: usize, target: Target) -> Vec<u8> {
    file_of(
        joined((0..count).map(|index| moved(cube(), [20.0 * index as f64, 0.0, 0.0]))),
        target,
    )
}

struct Watched {
    path: PathBuf,
    events: Receiver<String>,
    _watch: Follower,
}

impl Watched {
    fn new(path: &Path, mode: WatchMode) -> Self {
        let (sender, events) = channel();
        let watch = Follower::of_file(path.into(), Project::default(), mode, move |event| {
            let _ = match event {
                FileEvent::Loaded(Loaded { scene, .. }) => sender.send(format!(
                    "{}",
                    scene.first_mesh().unwrap().triangles.len() as f64 / 12.0
                )),
                FileEvent::Failed(_) => sender.send("failed".into()),
                FileEvent::Missing => sender.send("missing".into()),
                _ => Ok(()),
            };
        });
        Self {
            path: path.into(),
            events,
            _watch: watch,
        }
    }

    /// Watching a file of one cube.
    fn started(folder: &Path, target: Target, mode: WatchMode) -> Self {
        let path = folder.join("part").with_extension(target.extension);
        fs::write(&path, cubes(1, target)).unwrap();
        let watched = Self::new(&path, mode);
        watched.expect("1");
        watched
    }

    #[track_caller]
    fn expect(&self, event: &str) {
        assert_eq!(
            self.events.recv_timeout(Duration::from_secs(30)).as_deref(),
            Ok(event)
        );
    }

    /// The next save, whether or not the file was missed meanwhile.
    #[track_caller]
    fn expect_save(&self, event: &str) {
        assert_eq!(
            std::iter::from_fn(|| self.events.recv_timeout(Duration::from_secs(30)).ok())
                .find(|event| event != "missing")
                .as_deref(),
            Some(event)
        );
    }

    /// A slow machine could pass a plain wait. So a second watch then has to load a file from start to end, which
    /// gives this one at least as much time as a wrong report would need.
    #[track_caller]
    fn expect_nothing_for(&self, wait: Duration) {
        assert_eq!(self.events.recv_timeout(wait).ok(), None);
        let folder = tempfile::tempdir().unwrap();
        Self::started(folder.path(), Target::STL, WatchMode::default());
        assert_eq!(self.events.try_recv().ok(), None);
    }
}

#[test]
fn in_place_by_rename_and_by_delete_and_create() {
    for (target, mode) in [
        (Target::OBJ, WatchMode::EventsAndPolling),
        (Target::STL, WatchMode::Polling),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (watched, temporary) = (
            Watched::started(folder.path(), target, mode),
            folder.path().join("part.tmp"),
        );
        for count in 2..8 {
            match count % 3 {
                0 => fs::write(&watched.path, cubes(count, target)),
                1 => fs::write(&temporary, cubes(count, target))
                    .and_then(|()| fs::rename(&temporary, &watched.path)),
                _ => fs::remove_file(&watched.path)
                    .and_then(|()| fs::write(&watched.path, cubes(count, target))),
            }
            .unwrap();
            watched.expect_save(&count.to_string());
        }
        watched.expect_nothing_for(PAUSE);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_writer_is_waited_for_until_it_closes() {
    let folder = tempfile::tempdir().unwrap();
    let watched = Watched::started(folder.path(), Target::OBJ, WatchMode::default());
    let (bytes, mut file) = (
        cubes(2, Target::OBJ),
        fs::File::create(&watched.path).unwrap(),
    );
    let half = bytes[..bytes.len() - 40]
        .iter()
        .rposition(|&byte| byte == b'\n')
        .unwrap()
        + 1;
    file.write_all(&bytes[..half]).unwrap();
    watched.expect_nothing_for(PAUSE);
    file.write_all(&bytes[half..]).unwrap();
    drop(file);
    watched.expect("2");
}

#[test]
fn without_closes_a_file_that_cannot_prove_itself_whole_must_rest_first() {
    let folder = tempfile::tempdir().unwrap();
    let watched = Watched::started(folder.path(), Target::STL, WatchMode::Polling);
    let (bytes, mut file) = (
        cubes(2, Target::STL),
        fs::File::create(&watched.path).unwrap(),
    );
    // As Blender writes: the count last.
    file.write_all(&[&[0; 84], &bytes[84..684]].concat())
        .unwrap();
    watched.expect_nothing_for(Duration::from_millis(700));
    file.write_all(&bytes[684..])
        .and_then(|()| file.rewind())
        .and_then(|()| file.write_all(&bytes[..84]))
        .unwrap();
    watched.expect("2");
    fs::write(&watched.path, cubes(3, Target::OBJ)).unwrap();
    watched.expect_nothing_for(Duration::from_millis(700));
    watched.expect("3");
}

#[test]
fn a_bad_or_abandoned_save_is_a_failure_and_the_next_good_one_loads() {
    let folder = tempfile::tempdir().unwrap();
    let watched = Watched::started(folder.path(), Target::STL, WatchMode::default());
    for bad in [
        &cubes(2, Target::STL)[..300],
        &cubes(2, Target::STL)[..334],
        b"",
    ] {
        fs::write(&watched.path, bad).unwrap();
        watched.expect("failed");
    }
    fs::write(&watched.path, cubes(3, Target::STL)).unwrap();
    watched.expect("3");
}

#[test]
fn a_file_that_is_not_there_yet_and_a_folder_that_is_replaced() {
    let root = tempfile::tempdir().unwrap();
    let (folder, next) = (root.path().join("out"), root.path().join("next"));
    let fill = |folder: &Path, count| {
        fs::create_dir(folder)
            .and_then(|()| fs::write(folder.join("part.stl"), cubes(count, Target::STL)))
            .unwrap()
    };
    let watched = Watched::new(&folder.join("part.stl"), WatchMode::default());
    watched.expect("missing");
    fill(&folder, 1);
    watched.expect("1");
    fs::remove_dir_all(&folder).unwrap();
    fill(&folder, 2);
    watched.expect_save("2");
    fill(&next, 3);
    fs::rename(&folder, root.path().join("old"))
        .and_then(|()| fs::rename(&next, &folder))
        .unwrap();
    watched.expect_save("3");
    // The new folder's events arrive too: only they can hold back a whole file that is still open.
    if cfg!(target_os = "linux") {
        let mut file = fs::File::create(&watched.path).unwrap();
        file.write_all(&cubes(4, Target::STL)).unwrap();
        watched.expect_nothing_for(Duration::from_millis(700));
        drop(file);
        watched.expect("4");
    }
}

#[cfg(unix)]
#[test]
fn a_link_whose_target_is_saved_or_changed() {
    let (here, there) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (link, first, second) = (
        here.path().join("part.stl"),
        there.path().join("a.stl"),
        there.path().join("b.stl"),
    );
    fs::write(&first, cubes(1, Target::STL))
        .and_then(|()| std::os::unix::fs::symlink(&first, &link))
        .unwrap();
    let watched = Watched::new(&link, WatchMode::default());
    watched.expect("1");
    fs::write(&first, cubes(2, Target::STL)).unwrap();
    watched.expect("2");
    fs::write(&second, cubes(3, Target::STL))
        .and_then(|()| fs::remove_file(&link))
        .and_then(|()| std::os::unix::fs::symlink(&second, &link))
        .unwrap();
    watched.expect_save("3");
    fs::write(&first, cubes(4, Target::STL)).unwrap();
    watched.expect_nothing_for(Duration::from_millis(700));
}

#[test]
fn sidecars_are_watched_even_before_they_exist() {
    let folder = tempfile::tempdir().unwrap();
    let watched = Watched::started(folder.path(), Target::OBJ, WatchMode::default());
    fs::write(
        &watched.path,
        [&b"mtllib look.mtl\n"[..], &cubes(2, Target::OBJ)].concat(),
    )
    .unwrap();
    watched.expect("2");
    fs::write(folder.path().join("unrelated.mtl"), "newmtl a\n").unwrap();
    watched.expect_nothing_for(Duration::from_millis(700));
    fs::write(folder.path().join("look.mtl"), "newmtl a\n").unwrap();
    watched.expect("2");
}

#[cfg(unix)]
#[test]
fn a_change_that_no_close_follows_is_read_after_a_rest() {
    let folder = tempfile::tempdir().unwrap();
    let watched = Watched::started(folder.path(), Target::OBJ, WatchMode::default());
    watched.expect_nothing_for(Duration::from_millis(300));
    // A reader's close is not a writer's, so this is a change with none to follow.
    let reader = fs::File::open(folder.path().join("part.obj")).unwrap();
    reader.set_modified(std::time::UNIX_EPOCH).unwrap();
    drop(reader);
    watched.expect("1");
    fs::write(&watched.path, cubes(2, Target::OBJ)).unwrap();
    watched.expect("2");
}

#[test]
fn a_buffer_that_arrives_late_is_picked_up() {
    let folder = tempfile::tempdir().unwrap();
    let document = serde_json::json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 432 }],
        "buffers": [{ "uri": "late.bin", "byteLength": 432 }],
    });
    fs::write(folder.path().join("part.gltf"), document.to_string()).unwrap();
    let watched = Watched::new(&folder.path().join("part.gltf"), WatchMode::default());
    watched.expect("failed");
    let numbers: Vec<u8> = (0..108_u8)
        .flat_map(|number| f32::from(number).powi(2).to_le_bytes())
        .collect();
    fs::write(folder.path().join("late.bin"), numbers).unwrap();
    watched.expect("1");
}

#[test]
fn a_folder_is_waited_on_while_empty_and_followed_as_files_come_and_go() {
    for mode in [WatchMode::EventsAndPolling, WatchMode::Polling] {
        let (folder, (sender, events)) = (tempfile::tempdir().unwrap(), channel());
        let _follower = Follower::of_paths(
            vec![folder.path().into()],
            Project::default(),
            mode,
            |_, _| Ok(()),
            move |path, event| {
                let what = match event {
                    FileEvent::Loaded(()) => "loaded",
                    FileEvent::Failed(_) => "failed",
                    FileEvent::Removed if path.is_dir() => return,
                    FileEvent::Removed => "removed",
                    FileEvent::Missing if path.is_dir() => {
                        return drop(sender.send("empty".to_owned()));
                    }
                    _ => return,
                };
                let _ = sender.send(format!("{} {what}", path.file_name().unwrap().display()));
            },
        );
        let expect = |event: &str| {
            assert_eq!(
                events.recv_timeout(Duration::from_secs(30)).as_deref(),
                Ok(event),
                "{mode:?}"
            )
        };
        expect("empty");
        fs::write(folder.path().join("a.stl"), cubes(1, Target::STL)).unwrap();
        expect("a.stl loaded");
        // A new file that is still being written is not reported as broken.
        fs::create_dir(folder.path().join("deep")).unwrap();
        let (bytes, mut slow) = (
            cubes(2, Target::STL),
            fs::File::create(folder.path().join("deep/b.stl")).unwrap(),
        );
        slow.write_all(&bytes[..300]).unwrap();
        std::thread::sleep(Duration::from_millis(700));
        slow.write_all(&bytes[300..]).unwrap();
        drop(slow);
        expect("b.stl loaded");
        fs::remove_file(folder.path().join("a.stl")).unwrap();
        expect("a.stl removed");
    }
}

#[cfg(unix)]
#[test]
fn a_listing_follows_linked_folders_once_each() {
    use std::os::unix::fs::symlink;
    let (root, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let path = |name: &str| root.path().join(name);
    fs::create_dir(path("real")).unwrap();
    fs::write(path("real/a.stl"), "")
        .and_then(|()| fs::write(elsewhere.path().join("b.stl"), ""))
        .unwrap();
    for (target, link) in [
        (elsewhere.path(), "linked"),
        (elsewhere.path(), "linked again"),
        (root.path(), "real/circle"),
        (&path("real"), "alias"),
        (&path("gone"), "dead"),
    ] {
        symlink(target, path(link)).unwrap();
    }
    let files: Vec<_> = Listing::of(&[root.path().into()], &Project::default())
        .entries
        .into_iter()
        .map(|(file, _)| file)
        .collect();
    assert_eq!(files, [path("linked/b.stl"), path("real/a.stl")]);
}
