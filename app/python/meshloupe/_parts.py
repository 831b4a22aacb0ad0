"""Writes a modelling library's object to a file that the program can read."""

import importlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from ._program import Error

Part: TypeAlias = object
"""A path, or a trimesh, CadQuery or build123d object. None of those libraries is needed, so none is named here."""

TOLERANCE_MM = 0.01
"""How far the triangles may be from an exact surface. It is the same as for a STEP file."""
ANGLE_RADIANS = 0.3


def write_trimesh(part: Any, path: str) -> None:
    part.export(path)


def write_cadquery(part: Any, path: str) -> None:
    cadquery = importlib.import_module("cadquery")
    if isinstance(part, cadquery.Assembly):
        part = part.toCompound()
    elif isinstance(part, cadquery.Workplane):
        # After `faces()` or `edges()`, the stack holds the selection and no longer the part.
        solids = [item for item in part.vals() if isinstance(item, cadquery.Shape) and item.Solids()]
        part = cadquery.Compound.makeCompound(solids) if solids else part.findSolid()
    write_occt(part.wrapped, path)


def write_build123d(part: Any, path: str) -> None:
    build123d = importlib.import_module("build123d")
    if isinstance(part, build123d.BuildPart):
        part = part.part
    write_occt(part.wrapped, path)


def write_occt(shape: Any, path: str) -> None:
    """Both CAD libraries export with a relative tolerance, which makes a large part coarse, so this asks their kernel."""
    # Meshing stores triangles in the shape, so it gets a copy.
    copy = importlib.import_module("OCP.BRepBuilderAPI").BRepBuilderAPI_Copy(shape).Shape()
    is_relative = False
    importlib.import_module("OCP.BRepMesh").BRepMesh_IncrementalMesh(copy, TOLERANCE_MM, is_relative, ANGLE_RADIANS)
    writer = importlib.import_module("OCP.StlAPI").StlAPI_Writer()
    writer.ASCIIMode = False
    if not writer.Write(copy, path):
        raise Error("the part has no surface")


WRITERS: dict[str, Callable[[Any, str], None]] = {
    "trimesh": write_trimesh,
    "cadquery": write_cadquery,
    "build123d": write_build123d,
}


@contextmanager
def as_file(part: Part) -> Iterator[str]:
    """Gives the path of a part's file, which for an object is a temporary one."""
    if isinstance(part, (str, os.PathLike)):
        if os.path.isdir(part):
            raise Error(f"{part} is a folder; pass one file at a time")
        yield os.fspath(part)
        return
    # A user's own class may derive from the library's.
    packages = (kind.__module__.partition(".")[0] for kind in type(part).__mro__)
    write = next((WRITERS[package] for package in packages if package in WRITERS), None)
    if write is None:
        raise TypeError(f"expected a path, or a trimesh, CadQuery or build123d object, not {type(part).__name__}")
    with tempfile.TemporaryDirectory(prefix="meshloupe-") as folder:
        path = os.path.join(folder, "part.stl")
        write(part, path)
        yield path
