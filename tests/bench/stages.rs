//! Where the time goes, within one process.

use crate::{inputs, median, timed};
use meshloupe::render::{Drawing, Shading, Style};
use meshloupe_core::check::{Criteria, Group};
use meshloupe_core::{Model, Options, Progress, Report, Weld, read_file};

fn once() -> Vec<(&'static str, f64)> {
    let progress = Progress::default();
    let (scene, reading) =
        timed(|| std::sync::Arc::new(read_file(&inputs::file("part.stl"), &progress).unwrap()));
    let model = Model::new(scene.clone(), Options::default());
    let mut times = vec![
        ("read and merge", reading),
        ("edge table", timed(|| model.shapes[0].edges()).1),
        ("shells and measures", timed(|| model.shapes[0].shells()).1),
    ];
    times.push(("box tree", timed(|| model.build_trees()).1));
    let mut report = Report::new(&model);
    times.extend(Group::ALL[1..4].iter().map(|&group| {
        (group.name(), timed(|| report.run(group, &model, &Criteria::default(), &progress)).1)
    }));
    times.push((
        "weld at 0.01 mm",
        timed(|| Model::new(scene, Options { weld: Weld::Within(0.01), ..Options::default() })).1,
    ));
    times.push((
        "buffers for the first picture",
        timed(|| Drawing::new(&model, Style::BARE, false, &progress)).1,
    ));
    times.push((
        "normals, clusters, rough meshes",
        timed(|| Drawing::new(&model, Style { shading: Shading::Crease, ..Style::BARE }, true, &progress)).1,
    ));
    times
}

pub fn run() {
    let runs: Vec<_> = (0..5).map(|_| once()).collect();
    println!("| Stage on part.stl | ms |\n|---|---|");
    for (index, (stage, _)) in runs[0].iter().enumerate() {
        println!("| {stage} | {:.0} |", 1e3 * median(runs.iter().map(|run| run[index].1).collect()));
    }
}
