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
use std::sync::Arc;

fn orientations(
    scene: Arc<Scene>,
    recipe: &Recipe,
    printer: &PrinterChoice,
) -> Result<Vec<Orientation>> {
    let (printer, progress) = (printer.for_scene(&scene), Progress::default());
    Orientation::best(&recipe.model(scene, &progress)?, &printer, &progress)
}

/// The recipe, with the turn that stands its model best.
pub fn stood_best(scene: &Arc<Scene>, recipe: &Recipe, printer: &PrinterChoice) -> Result<Recipe> {
    Ok(recipe.turned(orientations(scene.clone(), recipe, printer)?[0].turn()))
}

pub fn run(
    OrientArgs {
        file,
        json,
        options,
    }: &OrientArgs,
) -> Result<Status, Failure> {
    let pipeline = options.0.setup(file).with_file(file)?.pipeline;
    let scene = pipeline
        .opener
        .open(file, &Progress::default())
        .with_file(file)?;
    let found = orientations(scene.into(), &pipeline.recipe, &pipeline.printer).with_file(file)?;
    if *json {
        json::print(file, serde_json::json!({ "orientations": found }));
        return Ok(Status::Fine);
    }
    let mut text = styled(BOLD, &file.to_string_lossy()) + "\n";
    for (number, pose) in (1..).zip(&found) {
        let down = styled(
            WEAK,
            &format!("down is ({})", readable::point(pose.down, 1.0)),
        );
        text += &format!(
            "  {number}. {}  {down}\n     {}\n",
            styled(BOLD, &wording::pose_name(pose)),
            wording::pose_facts(pose).join(" · ")
        );
    }
    terminal::print(&text);
    Ok(Status::Fine)
}
