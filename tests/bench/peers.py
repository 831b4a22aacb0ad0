"""Print the seconds that one peer library takes to inspect one file: peers.py PEER FILE

The clock starts after the import, which favours the peer. trueform and MeshLib are under
non-commercial licences, so they are only ever timed, never depended on.
"""

import importlib
import sys
import time
from collections.abc import Callable
from typing import Any

LAYER_MM = 0.2


def trueform(library: Any, path: str) -> Any:
    arrays = library.read_obj(path, ngon=3) if path.endswith(".obj") else library.read_stl(path)
    mesh = library.Mesh(*arrays)
    for corner in (arrays[1].min, arrays[1].max):
        corner(axis=0)
    for measure in ("area", "boundary_edges", "non_manifold_edges", "non_manifold_vertices"):
        getattr(library, measure)(mesh)
    library.label_connected_components(mesh.manifold_edge_link)
    return mesh


def trueform_full(library: Any, path: str) -> None:
    mesh = trueform(library, path)
    library.has_self_intersections(mesh)
    inward = -mesh.point_normals
    library.ray_cast(library.Ray(origin=mesh.points + 1e-3 * inward, direction=inward), mesh)


def meshlib(library: Any, path: str) -> Any:
    mesh = library.loadMesh(path)
    whole = library.MeshPart(mesh)
    for measure in (mesh.computeBoundingBox, mesh.area, mesh.topology.findNumHoles):
        measure()
    library.MeshComponents.getNumComponents(whole)
    library.findDegenerateFaces(whole, 1e6)
    return mesh


def meshlib_full(library: Any, path: str) -> Any:
    mesh = meshlib(library, path)
    library.findSelfCollidingTrianglesBS(library.MeshPart(mesh))
    library.computeRayThicknessAtVertices(mesh)
    return mesh


def meshlib_layers(library: Any, path: str) -> None:
    """It only cuts the outlines, and judges nothing."""
    mesh = meshlib_full(library, path)
    box = mesh.computeBoundingBox()
    for layer in range(round(box.size().z / LAYER_MM)):
        library.extractXYPlaneSections(mesh, box.min.z + (layer + 0.5) * LAYER_MM)


def lib3mf(library: Any, path: str) -> None:
    model = library.get_wrapper().CreateModel()
    model.QueryReader("3mf").ReadFromFile(path)


PEERS: dict[str, tuple[str, Callable[[Any, str], object]]] = {
    "trueform": ("trueform", trueform),
    "trueform-full": ("trueform", trueform_full),
    "meshlib": ("meshlib.mrmeshpy", meshlib),
    "meshlib-full": ("meshlib.mrmeshpy", meshlib_full),
    "meshlib-layers": ("meshlib.mrmeshpy", meshlib_layers),
    "lib3mf": ("lib3mf", lib3mf),
}


def main(peer: str, path: str) -> None:
    module, inspect = PEERS[peer]
    library = importlib.import_module(module)
    start = time.perf_counter()
    inspect(library, path)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
