"""Check, measure, compare and repair parts for 3D printing.

Each function runs the `meshloupe` program, and wraps its JSON. A part is a path, or a trimesh, CadQuery or build123d
object. A keyword is one of the command's options, so `no_supports=True` is `--no-supports`.

    assert meshloupe.check(part, printer="mk4", bodies=2).passes
"""

import os

from ._parts import Part, as_file
from ._program import Error, Option, run
from ._results import Comparison, Finding, Hole, Measurements, Repair, Report

__all__ = [
    "Comparison",
    "Error",
    "Finding",
    "Hole",
    "Measurements",
    "Repair",
    "Report",
    "check",
    "diff",
    "measure",
    "repair",
]


def check(part: Part, **options: Option) -> Report:
    """Says whether a part will print, and where it is broken."""
    with as_file(part) as file:
        return Report.of(run("check", [file], options).json)


def measure(part: Part, **options: Option) -> Measurements:
    """Gives a part's size, its bodies, the smallest gap between them, and its holes."""
    with as_file(part) as file:
        return Measurements.of(run("measure", [file], options).json)


def diff(old: Part, new: Part, **options: Option) -> Comparison:
    """Says what changed between two versions of a part."""
    with as_file(old) as old_file, as_file(new) as new_file:
        return Comparison.of(run("diff", [old_file, new_file], options).json)


def repair(part: Part, output: str | os.PathLike[str], **options: Option) -> Repair:
    """Mends a part, and writes it to `output`. A file that is there already is replaced only with `force=True`."""
    with as_file(part) as file:
        answer = run("repair", [file, os.fspath(output)], options)
        return Repair.of(answer.json, succeeded=answer.status == 0)
