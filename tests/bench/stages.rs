//! Where the time goes, within one process.

use crate::{inputs, median, timed};
use meshloupe::gpu::{RenderMeshes, Shading, Style};
use meshloupe_core::check::Group;
use meshloupe_core::edit::{Edit, Weld};
use meshloupe_core::project::Pipeline;
use meshloupe_core::{Model, Options, Progress, Report, read_file};
use std::sync::Arc;

fn once() -> Vec<(&'static str, f64)> {
    let progress = Progress::default();
    let (scene, reading) =
        timed(|| Arc::new(read_file(&inputs::file("part.stl"), &progress).unwrap()));
    let (model, joining) = timed(|| Arc::new(Model::new(scene.clone(), Options::default())));
    let (topology, measuring) = timed(|| Report::of_topology(&model));
    let mut times = vec![
        ("read and merge", reading),
        ("edge table", joining),
        ("shells and topology", measuring),
    ];
    times.push(("BVH", timed(|| model.build_bvhs()).1));
    for group in [Group::Intersections, Group::Walls, Group::Overhangs] {
        let pipeline = Pipeline {
            groups: vec![group],
            ..Pipeline::default()
        };
        times.push((
            group.name(),
            timed(|| pipeline.check(model.clone(), Some(&topology), &progress)).1,
        ));
    }
    let weld = Edit::Weld {
        weld: Weld::Within(0.01),
        boundary_only: false,
    };
    times.push((
        "weld at 0.01 mm",
        timed(|| weld.apply(scene, Options::default(), &progress)).1,
    ));
    times.push((
        "buffers for the first picture",
        timed(|| RenderMeshes::new(&model, Style::BARE, false, &progress)).1,
    ));
    times.push((
        "normals, clusters, rough meshes",
        timed(|| {
            RenderMeshes::new(
                &model,
                Style {
                    shading: Shading::Crease,
                    ..Style::BARE
                },
                true,
                &progress,
            )
        })
        .1,
    ));
    times
}

pub fn run() {
    let runs: Vec<_> = (0..5).map(|_| once()).collect();
    println!("| Stage on part.stl | ms |\n|---|---|");
    for (index, (stage, _)) in runs[0].iter().enumerate() {
        println!(
            "| {stage} | {:.0} |",
            1e3 * median(runs.iter().map(|run| run[index].1).collect())
        );
    }
}
