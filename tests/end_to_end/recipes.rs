//! The manual's recipes export the right objects. The programs are large, so these run only with `--ignored`.

use crate::Folder;
use crate::cli::Run;
use std::process::Command;

const MANUAL: &str = include_str!("../../docs/scripts.md");

/// It shows 6000 mm³: a case, a lid that binds one of the case's faces, and a link to the lid.
const FREECAD_MODEL: &str = r#"
import FreeCAD
document = FreeCAD.newDocument()

def body(length, x):
    body = document.addObject("PartDesign::Body")
    box = body.newObject("PartDesign::AdditiveBox", "Box")
    box.Length, body.Placement.Base.x = length, x
    document.recompute()
    return body

case, lid, hidden = body(40, 0), body(10, 50), body(10, 70)
lid.newObject("PartDesign::SubShapeBinder", "Binder").Support = [(case, (case.Tip.Name + ".Face6",))]
hidden.Visibility = False
document.addObject("App::DocumentObjectGroup").addObjects([case, hidden])
link = document.addObject("App::Link")
link.setLink(lid)
link.Placement.Base.x = 90
document.recompute()
document.saveAs("part.FCStd")
"#;

/// It shows 7500 mm³: a cube with four corners cut off, each by a cutter that is put away in another manner.
const BLENDER_MODEL: &str = r#"
import os, bpy
bpy.ops.wm.read_factory_settings(use_empty=True)

def cube(size, location):
    bpy.ops.mesh.primitive_cube_add(size=size, location=location)
    return bpy.context.object

cutters = [cube(10, (x, y, 20)) for x in (-10, 10) for y in (-10, 10)]
part = cube(20, (0, 0, 10))
for cutter in cutters:
    part.modifiers.new("Cut", "BOOLEAN").object = cutter
cutters[0].display_type = "BOUNDS"
cutters[1].hide_render = True
cutters[2].hide_viewport = True
cutters[3].hide_set(True)
bpy.ops.object.mode_set(mode="EDIT")
part.hide_select = True
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("part.blend"))
"#;

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

/// Makes the model with `program`, and checks it by the recipe under `heading`.
fn volume_by_recipe(heading: &str, program: &[&str], model: &str) -> f64 {
    let folder = Folder::new();
    let model = folder.write("model.py", model);
    let mut make = Command::new(program[0]);
    Run::of(
        make.args(&program[1..])
            .arg(model)
            .current_dir(folder.path("")),
    );

    let section = MANUAL.split_once(&format!("### {heading}")).unwrap().1;
    folder.write("export.py", between(section, "```python", "```"));
    let file = between(section, "meshloupe ", " ");
    let mut check = folder.command(&format!("check {file} --json --run"));
    // Blender takes its working folder from this variable, which a shell would have set.
    let run = Run::of(
        check
            .arg(between(section, "\"", "\""))
            .env("PWD", folder.path("")),
    );
    run.json()["totals"]["volume_mm3"]
        .as_f64()
        .unwrap_or_else(|| panic!("{}", run.out))
        .round()
}

#[test]
#[ignore = "needs FreeCAD"]
fn freecad_exports_the_solids_that_are_shown() {
    assert_eq!(
        volume_by_recipe("FreeCAD", &["freecadcmd"], FREECAD_MODEL),
        6000.0
    );
}

#[test]
#[ignore = "needs Blender"]
fn blender_leaves_cutters_out() {
    assert_eq!(
        volume_by_recipe("Blender", &["blender", "-b", "--python"], BLENDER_MODEL),
        7500.0
    );
}
