//! `meshloupe orient`, and `--orient best`.

use super::args::OrientArgs;
use super::terminal::{BOLD, WEAK, styled};
use super::{Failure, Status, WithFile, json, terminal};
use crate::support::wording;
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::PrinterChoice;
use meshloupe_core::edit::Recipe;
use meshloupe_core::orient::Orientation;
use meshloupe_core::scene::Scene;
use std::path::Path;
use std::sync::Arc;

/// Returns the best ways to stand the model, best first.
fn orientations(
    scene: Arc<Scene>,
    recipe: &Recipe,
    printer: &PrinterChoice,
) -> Result<Vec<Orientation>> {
    let printer = printer.for_scene(&scene);
    let progress = Progress::default();
    Orientation::best(&recipe.model(scene, &progress)?, &printer, &progress)
}

/// Returns the recipe with the turn that stands its model best.
pub fn stood_best(scene: &Arc<Scene>, recipe: &Recipe, printer: &PrinterChoice) -> Result<Recipe> {
    let poses = orientations(scene.clone(), recipe, printer)?;
    Ok(recipe.turned(poses[0].turn()))
}

pub fn run(args: &OrientArgs) -> Result<Status, Failure> {
    let file = &args.file;
    let pipeline = args.options.project.setup(file).with_file(file)?.pipeline;
    let scene = pipeline
        .opener
        .open(file, &Progress::default())
        .with_file(file)?;
    let poses = orientations(scene.into(), &pipeline.recipe, &pipeline.printer).with_file(file)?;
    if args.json {
        json::print(file, serde_json::json!({ "orientations": poses }));
    } else {
        terminal::print(&describe(file, &poses));
    }
    Ok(Status::Fine)
}

fn describe(file: &Path, poses: &[Orientation]) -> String {
    let mut text = styled(BOLD, &file.to_string_lossy()) + "\n";
    for (number, pose) in (1..).zip(poses) {
        let down = format!("down is ({})", readable::point(pose.down, 1.0));
        text += &format!(
            "  {number}. {}  {}\n     {}\n",
            styled(BOLD, &wording::pose_name(pose)),
            styled(WEAK, &down),
            wording::pose_facts(pose).join(" · ")
        );
    }
    text
}
