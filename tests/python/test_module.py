"""The Python module, as a wheel has installed it. `tests/python/run` does that in a new environment."""

import subprocess
import sys
from pathlib import Path

import meshloupe
import pytest
import trimesh


def box(x_mm: float = 0) -> trimesh.Trimesh:
    return trimesh.creation.box(bounds=[[x_mm, 0, 0], [x_mm + 10, 10, 10]])


def open_box() -> trimesh.Trimesh:
    return trimesh.Trimesh(box().vertices, box().faces[1:])


def test_a_report_says_whether_a_part_passes_and_why_not() -> None:
    assert meshloupe.check(box(), printer="mk4", bodies=1, no_supports=True, strict=False).passes
    report = meshloupe.check(open_box())
    assert not report.passes and not report
    assert repr(report).startswith("<Needs repair; boundary_edges: ")
    assert not meshloupe.check(box(), bodies=2).passes


def test_a_scene_is_measured_as_its_bodies_stand() -> None:
    found = meshloupe.measure(trimesh.Scene([box(), box(10.3)]))
    assert (found.bodies, found.holes) == (2, [])
    assert found.smallest_gap_mm == pytest.approx(0.3, abs=1e-4)


def test_a_change_is_told_by_its_holes() -> None:
    old, new = (trimesh.creation.annulus(radius, 8, 4) for radius in (1.6, 1.7))
    assert meshloupe.diff(old, new).summary.startswith("1 hole Ø3.2 → Ø3.4")
    assert meshloupe.diff(old, old).identical


def test_a_repair_is_written_and_replaces_nothing_unasked(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    name = "--force größe.stl"
    assert meshloupe.repair(open_box(), name).succeeded
    assert meshloupe.check(Path(name)).totals["volume_mm3"] == pytest.approx(1000)
    with pytest.raises(meshloupe.Error, match="exists"):
        meshloupe.repair(open_box(), name)


def test_bad_input_raises_and_never_passes(tmp_path: Path) -> None:
    for path in (tmp_path, tmp_path / "missing.stl"):
        with pytest.raises(meshloupe.Error):
            meshloupe.check(path)
    with pytest.raises(meshloupe.Error, match="no-such"):
        meshloupe.check(box(), no_such=1)
    with pytest.raises(TypeError, match="not int"):
        meshloupe.check(7)


def test_the_program_is_installed_beside_python() -> None:
    for command in ([str(Path(sys.executable).with_name("meshloupe"))], [sys.executable, "-m", "meshloupe"]):
        assert subprocess.check_output([*command, "--version"], text=True).startswith("meshloupe ")


def assert_is_the_plate(part: object) -> None:
    assert meshloupe.check(part).passes
    [hole] = meshloupe.measure(part).holes
    assert (hole.diameter_mm, hole.depth_mm) == pytest.approx((3.2, 5), abs=1e-3)
    assert hole.through and hole.fits == "M3 clearance"


def test_cadquery_objects() -> None:
    cadquery = pytest.importorskip("cadquery")
    plate = cadquery.Workplane().box(20, 20, 5).faces(">Z").workplane().hole(3.2)
    for part in (plate, plate.val(), plate.faces(">Z"), cadquery.Assembly(plate)):
        assert_is_the_plate(part)


def test_build123d_objects() -> None:
    build123d = pytest.importorskip("build123d")
    with build123d.BuildPart() as builder:
        build123d.Box(20, 20, 5)
        build123d.Hole(1.6)
    for part in (builder, builder.part, build123d.Box(20, 20, 5) - build123d.Cylinder(1.6, 9)):
        assert_is_the_plate(part)
