"""Check what Meshloupe writes as 3MF against PrusaSlicer and the 3MF Consortium's lib3mf.

Usage: slicer_round_trips.py BINARY SHARED

Every slicer's project in SHARED/corpus and SHARED/sources goes through `convert`, `repair` and a scale. Its
settings must come back byte for byte, and its objects on the same plates. One from PrusaSlicer 2 must slice to the
same length of filament. Plain models must reach PrusaSlicer at the size that Meshloupe reports.
"""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import lib3mf

SETTINGS = re.compile(r"Slic3r_PE\.config$|project_settings\.config$|^Cura/")
# An edit may change these: the meshes, and PrusaSlicer's triangle numbers.
EDITABLE = re.compile(r"\.model$|Slic3r_PE_model\.config$")
PLAIN_MODELS = ["**/Knight.glb", "cases/3mf/negative_volume.3mf", "sources/negative_then_part.3mf"]


def run(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def entries(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as package:
        return {name: package.read(name) for name in package.namelist()}


def report(binary: Path, path: Path, *options: str) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(run(binary, "check", "--json", "--only", "topology", *options, path))
    return answer


def plates(binary: Path, path: Path) -> list[tuple[str, str | None]]:
    return [(item["name"], item.get("plate")) for item in report(binary, path).get("objects", [])]


def lib3mf_faults(path: Path) -> str:
    """What lib3mf says against a file in its strict mode, or nothing."""
    reader = lib3mf.get_wrapper().CreateModel().QueryReader("3mf")
    reader.SetStrictModeActive(True)
    try:
        reader.ReadFromFile(str(path))
    except lib3mf.ELib3MFException as error:
        return str(error)
    return ""


def filament_mm(path: Path, scratch: Path) -> float | None:
    job = scratch / "job.gcode"
    job.unlink(missing_ok=True)
    run("prusa-slicer", "--export-gcode", "--output", job, path)
    used = job.exists() and re.search(r"filament used \[mm\] = (.*)", job.read_text(errors="replace"))
    return sum(map(float, used[1].split(","))) if used else None


def project_faults(binary: Path, project: Path, scratch: Path) -> Iterator[str]:
    before, out = entries(project), scratch / "out.3mf"
    is_strict = not lib3mf_faults(project)
    filament = filament_mm(project, scratch) if "Metadata/Slic3r_PE.config" in before else None
    for command in (["convert"], ["repair"], ["convert", "--scale", "90%"]):
        out.unlink(missing_ok=True)
        run(binary, *command, project, out)
        name = " ".join(command)
        if not out.exists():
            yield f"{name} wrote nothing"
            continue
        after = entries(out)
        for entry, content in before.items():
            if after.get(entry) != content and not (entry in after and EDITABLE.search(entry)):
                yield f"{name} changed {entry}"
        if plates(binary, out) != plates(binary, project):
            yield f"{name} changed the plates"
        if is_strict and (fault := lib3mf_faults(out)):
            yield f"lib3mf refuses what {name} wrote: {fault}"
        if filament and "--scale" not in command:
            now = filament_mm(out, scratch)
            if not now or abs(now - filament) > 0.001 * filament:
                yield f"after {name} it takes {now} mm of filament, not {filament}"


def plain_model_faults(binary: Path, model: Path, scratch: Path) -> Iterator[str]:
    out = scratch / "plain.3mf"
    run(binary, "convert", "--force", "--scale", "60mm", "--orient", "best", model, out)
    if fault := lib3mf_faults(out):
        yield f"lib3mf refuses it: {fault}"
    box = report(binary, out)["totals"]["bbox_mm"]
    info = run("prusa-slicer", "--info", out)
    for axis, low, high in zip("xyz", box["min"], box["max"], strict=True):
        sizes = [float(size) for size in re.findall(rf"size_{axis} = (\S+)", info)]
        if len(sizes) != 1 or abs(sizes[0] - (high - low)) > 0.01:
            yield f"PrusaSlicer gives {sizes} mm along {axis}, not {high - low}"


def is_project(binary: Path, path: Path) -> bool:
    has_settings = zipfile.is_zipfile(path) and any(map(SETTINGS.search, zipfile.ZipFile(path).namelist()))
    return has_settings and "error" not in report(binary, path)


def main() -> None:
    binary, shared = (Path(argument).resolve() for argument in sys.argv[1:])
    packages = sorted(path for folder in ("corpus", "sources") for path in (shared / folder).rglob("*.3mf"))
    checks: list[tuple[Callable[[Path, Path, Path], Iterator[str]], Path]] = []
    checks += [(project_faults, path) for path in packages if is_project(binary, path)]
    checks += [(plain_model_faults, next(shared.glob(pattern))) for pattern in PLAIN_MODELS]
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for faults_of, path in checks:
            if faults := list(faults_of(binary, path, Path(scratch))):
                failed += 1
                print(f"{path.relative_to(shared)}: {'; '.join(faults)}")
    print(f"{len(checks) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
