//! `meshloupe orient`, and `--orient best`.

use super::args::OrientArgs;
use super::terminal::{BOLD, WARN, WEAK, styled};
use super::{Failure, Status, WithFile, json, terminal};
use crate::support::pose_wording;
use meshloupe_core::base::{Progress, Result, readable};
use meshloupe_core::check::{Printer, fits};
use meshloupe_core::edit::{Edit, Recipe};
use meshloupe_core::model::Model;
use meshloupe_core::orient::WaysUp;
use meshloupe_core::project::Pipeline;
use meshloupe_core::scene::Scene;
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;

/// The best ways up for each object of a model.
struct Suggestions {
    model: Model,
    printer: Printer,
    /// There is at least one.
    objects: Vec<WaysUp>,
}

/// A recipe that stands each object best, and a sentence for each thing that this does not achieve.
pub struct Stood {
    pub recipe: Recipe,
    pub notes: Vec<String>,
}

/// Turns each object to its best pose. One that has none stays as it is.
pub fn stood_best(scene: &Arc<Scene>, pipeline: &Pipeline) -> Result<Stood> {
    // The base is cut after the turn, so the poses are those of the whole part.
    let uncut = Pipeline {
        recipe: pipeline
            .recipe
            .keeping(|edit| !matches!(edit, Edit::CutBase(_))),
        ..pipeline.clone()
    };
    let found = Suggestions::new(scene.clone(), &uncut)?;
    let mut turns = Vec::new();
    let mut notes = Vec::new();
    for ways in &found.objects {
        if let Some(best) = ways.poses.first() {
            turns.push((found.model.object_of(ways.placement), best.turn()));
        }
        notes.extend(found.note_on(ways));
    }
    let recipe = pipeline.recipe.turned_further(scene, turns);
    if found.overflows_a_plate(scene, &recipe)? {
        let note = "Each object fits the printer, but not all of a plate do side by side. Arrange them in the slicer.";
        notes.push(note.into());
    }
    Ok(Stood { recipe, notes })
}

pub fn run(args: &OrientArgs) -> Result<Status, Failure> {
    let file = &args.file;
    let pipeline = args.options.project.setup(file).with_file(file)?.pipeline;
    let scene = pipeline
        .opener
        .open(file, &Progress::default())
        .with_file(file)?;
    let found = Suggestions::new(scene.into(), &pipeline).with_file(file)?;
    if args.json {
        json::print(file, found.json());
    } else {
        terminal::print(&found.text(file));
    }
    Ok(Status::Fine)
}

impl Suggestions {
    fn new(scene: Arc<Scene>, pipeline: &Pipeline) -> Result<Self> {
        let printer = pipeline.printer.for_scene(&scene);
        let progress = Progress::default();
        let model = pipeline.recipe.model(scene, &progress)?;
        Ok(Self {
            objects: WaysUp::of_each_object(&model, &printer, &progress)?,
            model,
            printer,
        })
    }

    /// Returns an object's name, if there are several.
    fn name_of(&self, ways: &WaysUp) -> Option<String> {
        (self.objects.len() > 1).then(|| pose_wording::object_name(&self.model, ways.placement))
    }

    /// Says what turning an object did not achieve, if anything.
    fn note_on(&self, ways: &WaysUp) -> Option<String> {
        let mut note = pose_wording::shortfall(ways)?.to_owned();
        if ways.poses.is_empty() {
            note += " It was left as it stands.";
        }
        if let Some(name) = self.name_of(ways) {
            note = format!("{name}: {note}");
        }
        Some(note)
    }

    /// Returns whether the objects each fit the printer, and yet not together as the recipe lays them out.
    fn overflows_a_plate(&self, scene: &Arc<Scene>, recipe: &Recipe) -> Result<bool> {
        let mut poses = self.objects.iter().flat_map(|ways| &ways.poses);
        let is_in_question = self.objects.len() > 1
            && self.printer.build_volume_mm.is_some()
            && poses.all(|pose| pose.fits);
        if !is_in_question {
            return Ok(false);
        }
        let stood = recipe.model(scene.clone(), &Progress::default())?;
        Ok(!fits(&stood, &self.printer))
    }

    /// Returns the keys of the largest object, and those of each under `objects` if there are several.
    fn json(&self) -> Value {
        let size_of = |ways: &&WaysUp| self.model.placements()[ways.placement].bounds.diagonal();
        let largest = self
            .objects
            .iter()
            .max_by(|a, b| size_of(a).total_cmp(&size_of(b)));
        let mut whole = largest.map(keys_of).unwrap_or_default();
        if self.objects.len() > 1 {
            let objects = self.objects.iter().map(|ways| self.named_keys_of(ways));
            whole["objects"] = objects.collect();
        }
        whole
    }

    fn named_keys_of(&self, ways: &WaysUp) -> Value {
        let mut keys = keys_of(ways);
        keys["name"] = self.model.object_name(ways.placement).into();
        keys
    }

    fn text(&self, file: &Path) -> String {
        let mut lines = vec![styled(BOLD, &file.to_string_lossy())];
        for ways in &self.objects {
            let name = self.name_of(ways);
            let indent = if name.is_some() { "    " } else { "  " };
            lines.extend(name.map(|name| format!("  {}", styled(BOLD, &name))));
            for line in self.lines_of(ways) {
                lines.push(format!("{indent}{line}"));
            }
        }
        lines.join("\n") + "\n"
    }

    fn lines_of(&self, ways: &WaysUp) -> Vec<String> {
        let mut lines = Vec::new();
        lines.extend(pose_wording::shortfall(ways).map(|text| styled(WARN, text)));
        let texts = pose_wording::describe(&ways.poses, &self.printer);
        for (number, (pose, text)) in (1..).zip(ways.poses.iter().zip(texts)) {
            let name = styled(BOLD, &text.name);
            let down = format!("down is ({})", readable::point(pose.down, 1.0));
            lines.push(format!("{number}. {name}  {}", styled(WEAK, &down)));
            let facts = [text.supports, text.base, text.height];
            lines.push(format!("   {}", facts.join(" · ")));
        }
        lines
    }
}

fn keys_of(ways: &WaysUp) -> Value {
    json!({
        "orientations": ways.poses,
        "stands": ways.poses.first().is_some_and(|best| best.stands),
        "shortfall": ways.shortfall,
        "message": pose_wording::shortfall(ways),
    })
}
