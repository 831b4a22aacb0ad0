"""Check Meshloupe's layers and its estimate of the filament against PrusaSlicer's G-code.

Usage: slicer_estimates.py BINARY SHARED

A box is saved in projects that set its layers in each way that a project can. Its number of layers, and the height of
the last one, must be PrusaSlicer's. The filament for the parts in SHARED/printed must be near to PrusaSlicer's, both
with the default settings and as projects with others.
"""

import json
import math
import re
import statistics
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MAX_MEDIAN_ERROR = 0.05
MAX_ERROR = 0.15
# The settings that Meshloupe assumes for a plain model. The others stay at PrusaSlicer's defaults.
DEFAULTS = {
    "bed_shape": "0x0,600x0,600x600,0x600",
    "max_print_height": "600",
    "layer_height": "0.2",
    "first_layer_height": "0.2",
    "perimeters": "2",
    "fill_density": "15%",
    "top_solid_layers": "5",
    "bottom_solid_layers": "4",
    "skirts": "0",
}
# Each of these is tried on every third part.
OTHER_SETTINGS = {
    "strong": {"perimeters": "4", "fill_density": "40%", "fill_pattern": "gyroid", "solid_infill_below_area": "0"},
    "fine": {"layer_height": "0.1", "top_solid_layers": "7", "ensure_vertical_shell_thickness": "1"},
    "coarse": {"nozzle_diameter": "0.8", "layer_height": "0.4", "first_layer_height": "0.4", "top_solid_layers": "3"},
}
BOX_SIDE_MM = 10
BOX_HEIGHT_MM = 12.34
BOX_TRIANGLES = "021 123 456 576 014 154 263 367 042 246 135 375"
PROFILE = "Metadata/Slic3r_PE_layer_heights_profile.txt"
RANGES = "Metadata/Prusa_Slicer_layer_config_ranges.xml"


@dataclass
class LayerCase:
    name: str
    settings: dict[str, str] = field(default_factory=dict)
    object_settings: dict[str, str] = field(default_factory=dict)
    parts: dict[str, str] = field(default_factory=dict)
    # Meshloupe makes these edits in its check, and in the export that PrusaSlicer is given.
    edits: list[str] = field(default_factory=list)


def ranges(*spans: tuple[float, float, float]) -> dict[str, str]:
    listed = "".join(
        f'<range min_z="{low}" max_z="{high}"><option opt_key="layer_height">{height}</option></range>'
        for low, high, height in spans
    )
    return {RANGES: f'<objects><object id="1">{listed}</object></objects>'}


def profile(top_mm: float) -> dict[str, str]:
    return {PROFILE: f"object_id=1|0;0.2;0.2;0.2;3;0.08;7;0.29;9;0.1;{top_mm};0.25\n"}


LAYER_CASES = [
    LayerCase("plain"),
    LayerCase("first layer", {"first_layer_height": "0.35", "layer_height": "0.15"}),
    LayerCase("the object's own height", object_settings={"layer_height": "0.07"}),
    LayerCase("profile", parts=profile(BOX_HEIGHT_MM)),
    LayerCase("profile with a least height", {"min_layer_height": "0.02"}, parts=profile(BOX_HEIGHT_MM)),
    LayerCase("profile that misses the top", parts=profile(11) | ranges((1, 3, 0.1))),
    LayerCase("scaled profile", parts=profile(BOX_HEIGHT_MM), edits=["--scale", "1.7"]),
    LayerCase("overlapping ranges", parts=ranges((4, 9.03, 0.3), (0, 5.1, 0.12), (11, 40, 0.08))),
    LayerCase("scaled ranges", parts=ranges((2, 6, 0.1)), edits=["--scale", "1.7"]),
    LayerCase("raft", {"raft_layers": "2", "first_layer_height": "0.35"}),
]


def run(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def totals(binary: Path, path: Path, *options: str) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(run(binary, "check", "--json", "--only", "layers", *options, path))["totals"]
    return answer


def settings_file(settings: dict[str, str], scratch: Path) -> Path:
    """Saves all of PrusaSlicer's settings, with these changed."""
    changed, whole = scratch / "changed.ini", scratch / "whole.ini"
    changed.write_text("".join(f"{key} = {value}\n" for key, value in (DEFAULTS | settings).items()))
    run("prusa-slicer", "--load", changed, "--save", whole)
    return whole


def project(model: Path, settings: dict[str, str], scratch: Path) -> Path:
    """Saves a model as a project with these settings."""
    path = scratch / "project.3mf"
    whole = settings_file(settings, scratch)
    run("prusa-slicer", "--load", whole, "--export-3mf", "--center", "300,300", "--output", path, model)
    with zipfile.ZipFile(path, "a") as package:
        lines = whole.read_text().splitlines()
        package.writestr("Metadata/Slic3r_PE.config", "".join(f"; {line.lstrip('# ')}\n" for line in lines))
    return path


def gcode(path: Path, scratch: Path, *options: str | Path) -> str:
    job = scratch / "job.gcode"
    job.unlink(missing_ok=True)
    run("prusa-slicer", "--export-gcode", *options, "--output", job, path)
    return job.read_text()


def box_project(case: LayerCase, scratch: Path) -> Path:
    sides = (0, BOX_SIDE_MM)
    corners = [f"v {x} {y} {z}\n" for z in (0, BOX_HEIGHT_MM) for y in sides for x in sides]
    faces = ["f " + " ".join(str(int(digit) + 1) for digit in face) + "\n" for face in BOX_TRIANGLES.split()]
    box = scratch / "box.obj"
    box.write_text("".join(corners + faces))
    path = project(box, case.settings, scratch)
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name).decode() for name in package.namelist()}
    own = "".join(f'<metadata type="object" key="{key}" value="{text}"/>' for key, text in case.object_settings.items())
    objects = "Metadata/Slic3r_PE_model.config"
    parts[objects] = parts[objects].replace("<volume ", own + "<volume ")
    with zipfile.ZipFile(path, "w") as package:
        for name, text in (parts | case.parts).items():
            package.writestr(name, text)
    return path


def layers_agree(binary: Path, case: LayerCase, scratch: Path) -> bool:
    path, exported = box_project(case, scratch), scratch / "exported.3mf"
    ours = totals(binary, path, *case.edits)
    box = ours["bbox_mm"]
    our_top_mm = ours["printed_volume_mm3"] / (box["max"][0] - box["min"][0]) ** 2
    run(binary, "convert", "--force", *case.edits, path, exported)
    layers = [layer for layer in gcode(exported, scratch).split(";LAYER_CHANGE") if ";TYPE:External perimeter" in layer]
    tops_mm = [float(re.findall(r";Z:(\S+)", layer)[0]) for layer in layers]
    # A raft lifts the object, whose first layer is then a usual one.
    lift_mm = tops_mm[0] - float(DEFAULTS["layer_height"]) if "raft_layers" in case.settings else 0
    top_mm = tops_mm[-1] - lift_mm
    print(f"{case.name}: {ours['layers']} layers to {our_top_mm:.3f} mm; PrusaSlicer has {len(layers)} to {top_mm:.3f}")
    return bool(ours["layers"] == len(layers) and abs(our_top_mm - top_mm) < 0.005)


def filament_error(binary: Path, path: Path, job: str) -> float:
    length_mm = float(re.findall(r"; filament used \[mm\] = (\S+)", job)[0])
    diameter_mm = float(re.findall(r"; filament_diameter = (\S+)", job)[0])
    sliced_cm3 = length_mm * math.pi * (diameter_mm / 2) ** 2 / 1000
    return float(totals(binary, path)["filament_cm3"]) / sliced_cm3 - 1


def filament_agrees(binary: Path, name: str, models: list[Path], scratch: Path) -> bool:
    errors = {}
    for model in models:
        if name in OTHER_SETTINGS:
            path = project(model, OTHER_SETTINGS[name], scratch)
            errors[model.name] = filament_error(binary, path, gcode(path, scratch))
        else:
            job = gcode(model, scratch, "--load", settings_file({}, scratch))
            errors[model.name] = filament_error(binary, model, job)
    median = statistics.median(abs(error) for error in errors.values())
    worst = max(errors, key=lambda model: abs(errors[model]))
    print(f"filament, {name}: {len(errors)} parts, {median:.1%} off at the median, {errors[worst]:+.1%} for {worst}")
    return median <= MAX_MEDIAN_ERROR and abs(errors[worst]) <= MAX_ERROR


def main(binary: Path, shared: Path) -> int:
    rows = (shared / "printed/expected.jsonl").read_text().splitlines()
    models = [shared / "printed" / json.loads(row)["file"] for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        results = [layers_agree(binary, case, scratch) for case in LAYER_CASES]
        results.append(filament_agrees(binary, "default", models, scratch))
        for first, name in enumerate(OTHER_SETTINGS):
            results.append(filament_agrees(binary, name, models[first :: len(OTHER_SETTINGS)], scratch))
    print(f"{sum(results)} of {len(results)} comparisons agree")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
