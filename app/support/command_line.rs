//! The command line that makes the same edits as a recipe.

use meshloupe_core::base::Up;
use meshloupe_core::edit::{BaseCut, CleanUp, Edit, Repair, Scale, Weld};
use meshloupe_core::project::Pipeline;
use std::path::Path;

/// Returns the command that writes `file`, as `pipeline` edits it, to a 3MF beside it. If there is none, it says why.
pub fn command_line(file: &Path, pipeline: &Pipeline) -> Result<String, String> {
    let recipe = &pipeline.recipe;
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let output = file.with_file_name(format!("{stem}-edited.3mf"));
    let verb = if recipe.repair().is_some() {
        "repair"
    } else {
        "convert"
    };
    let mut words = vec!["meshloupe".to_owned(), verb.into()];
    for path in [file, &output] {
        let path = std::path::absolute(path).map_err(|error| error.to_string())?;
        words.push(path.to_str().ok_or("the file's name is not text")?.into());
    }
    // The recipe holds what the file's options said, less what the user has switched off.
    words.extend(pipeline.config_file.as_ref().map(|_| "--no-config".into()));
    words.extend(
        pipeline
            .opener
            .tolerance_mm
            .into_iter()
            .flat_map(|mm| option("tolerance", mm)),
    );
    words.extend(
        recipe
            .options
            .unit
            .into_iter()
            .flat_map(|unit| option("unit", unit.name())),
    );
    words.extend(
        recipe
            .options
            .up
            .into_iter()
            .flat_map(|up| option("up", if up == Up::Y { "y" } else { "z" })),
    );
    for edit in &recipe.edits {
        let options =
            options_for(edit).filter(|_| verb == "convert" || !matches!(edit, Edit::CleanUp(_)));
        words.extend(
            options.ok_or_else(|| format!("the command line cannot {edit} as it is done here"))?,
        );
    }
    shlex::try_join(words.iter().map(String::as_str)).map_err(|error| error.to_string())
}

fn option(key: &str, value: impl ToString) -> Vec<String> {
    let value = value.to_string();
    // A value that starts with a dash would be taken for another option.
    if value.starts_with('-') {
        vec![format!("--{key}={value}")]
    } else {
        vec![format!("--{key}"), value]
    }
}

fn options_for(edit: &Edit) -> Option<Vec<String>> {
    Some(match edit {
        Edit::Weld {
            weld,
            boundary_only,
        } => {
            let mut words = match weld {
                Weld::Within(mm) => option("weld", mm),
                named => option("weld", named),
            };
            words.extend(boundary_only.then(|| "--boundary-only".into()));
            words
        }
        Edit::CleanUp(steps) => clean_up_switches(*steps),
        Edit::Without(patterns) => patterns
            .iter()
            .flat_map(|pattern| option("without", pattern))
            .collect(),
        Edit::Scale(Scale::By(factor)) => option("scale", factor),
        Edit::Scale(Scale::ToHeight(mm)) => option("scale", format!("{mm}mm")),
        Edit::CutBase(BaseCut { object: None, mm }) => option("cut-base", mm),
        Edit::Repair(repair)
            if *repair == Repair::default().with_solid_wall(repair.solid_wall_mm) =>
        {
            match repair.solid_wall_mm {
                Some(mm) => [vec!["--solid".into()], option("min-wall", mm)].concat(),
                None => Vec::new(),
            }
        }
        _ => return None,
    })
}

fn clean_up_switches(steps: CleanUp) -> Vec<String> {
    let switches = [
        (steps.drop_collapsed, "--drop-collapsed"),
        (steps.drop_duplicates, "--drop-duplicates"),
        (steps.drop_orphans, "--drop-orphans"),
        (steps.fix_winding, "--fix-winding"),
    ];
    let taken = switches.into_iter().filter(|&(is_taken, _)| is_taken);
    taken.map(|(_, switch)| switch.into()).collect()
}
