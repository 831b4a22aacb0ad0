#!/usr/bin/env python3
"""Fuzzes `repair` and `repair --solid` with broken geometry, and checks each result without Meshloupe's own checks.

Usage: repairs.py BINARY SECONDS [--seed N] [--keep FOLDER]

The byte fuzzer beside this file seldom makes surfaces that cross, touch or lie on each other, and those are what a
repair finds hard. Each input here comes from its seed alone. Needs numpy, manifold3d and libigl.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import TypeAlias

import numpy as np
from igl.copyleft import cgal
from manifold3d import Manifold
from numpy.typing import NDArray

Triangles: TypeAlias = NDArray[np.float64]

STL_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("extra", "<u2")])
STL_HEADER_BYTES = 84
MAX_SECONDS_EACH = 120


def random_solid(random: np.random.Generator) -> Triangles:
    """Sizes and places are on a coarse grid, so that solids often share a face, an edge or a corner."""
    x, y, z = random.integers(1, 12, 3) * 2.0
    bore = Manifold.cylinder(40, min(x, y) / 4, -1, 8).translate((x / 2, y / 2, -1))
    block = Manifold.cube((x, y, z))
    solid = [block, block - bore, Manifold.sphere(x / 2, 12), Manifold.cylinder(x, y / 2, z / 4, 10)][random.integers(4)]
    if random.random() < 0.4:
        solid = solid.rotate(random.choice([0, 30, 45, 90, random.random() * 90], 3))
    mesh = solid.translate(random.integers(0, 8, 3) * 2.0).to_mesh64()
    return np.array(np.array(mesh.vert_properties)[:, :3][np.array(mesh.tri_verts)], dtype=np.float64)


def damaged(triangles: Triangles, random: np.random.Generator) -> Triangles:
    triangles = triangles[random.random(len(triangles)) >= random.choice([0, 0, 0.05, 0.3, 0.7])]
    is_flipped = random.random(len(triangles)) < random.choice([0, 0, 0.2, 1])
    triangles[is_flipped] = triangles[is_flipped][:, ::-1]
    if random.random() < 0.15:
        triangles = np.concatenate([triangles, triangles[:, ::-1]])
    if random.random() < 0.1:
        triangles = triangles + random.normal(0, 0.01, triangles.shape)
    if random.random() < 0.07:
        triangles[..., 2] = 0
    return triangles


def write_stl(path: Path, triangles: Triangles) -> None:
    records = np.zeros(len(triangles), STL_RECORD)
    records["corners"] = triangles
    path.write_bytes(bytes(80) + len(triangles).to_bytes(4, "little") + records.tobytes())


def read_stl(path: Path) -> Triangles:
    return np.frombuffer(path.read_bytes(), STL_RECORD, offset=STL_HEADER_BYTES)["corners"].astype(np.float64)


def area(triangles: Triangles) -> float:
    sides = triangles[:, 1:] - triangles[:, :1]
    return float(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2)


def unsoundness(triangles: Triangles) -> str | None:
    points, corners = np.unique(triangles.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    faces = corners.reshape(-1, 3).astype(np.int64)
    starts, ends = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    edges, reversed_edges = np.sort(starts * len(points) + ends), np.sort(ends * len(points) + starts)
    if (edges != reversed_edges).any() or (edges[1:] == edges[:-1]).any():
        return "open, or not manifold"
    if np.linalg.det(triangles).sum() <= 0:
        return "without volume"
    if len(cgal.remesh_self_intersections(points, faces, detect_only=True, first_only=True)[2]):
        return "crossing itself"
    return None


def failure(binary: str, source: Path, options: list[str]) -> str | None:
    """Returns what is wrong with one repair. Only a plain one may decline."""
    output = source.with_name("out.stl")
    output.unlink(missing_ok=True)
    try:
        run = subprocess.run([binary, "repair", *options, source, output], capture_output=True, timeout=MAX_SECONDS_EACH, check=False)
    except subprocess.TimeoutExpired:
        return f"took over {MAX_SECONDS_EACH} s"
    if run.returncode not in ([0] if options else [0, 1]):
        return f"exited with {run.returncode}: {run.stderr.decode().strip()}"
    before, after = read_stl(source), read_stl(output)
    reach = np.linalg.norm(np.ptp(before, axis=(0, 1))) + 2
    if (after < before.min(axis=(0, 1)) - reach).any() or (after > before.max(axis=(0, 1)) + reach).any():
        return "added surface far from the part"
    if run.returncode == 0 and (fault := unsoundness(after)):
        return f"exited with 0, and is {fault}"
    if run.returncode == 1 and unsoundness(after) and not unsoundness(before):
        return "spoiled a sound solid"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("seconds", type=float)
    parser.add_argument("--seed", type=int, default=0, help="the first input's seed")
    parser.add_argument("--keep", type=Path, help="copy the inputs that fail here")
    args = parser.parse_args()
    end, seed, tried, failures = time.monotonic() + args.seconds, args.seed - 1, 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "in.stl"
        while time.monotonic() < end:
            seed += 1
            random = np.random.default_rng(seed)
            soup = np.concatenate([damaged(random_solid(random), random) for _ in range(random.integers(1, 6))])
            if area(soup) < 1:
                continue
            write_stl(source, soup)
            tried += 1
            for options in [[], ["--solid"]]:
                if fault := failure(args.binary, source, options):
                    failures += 1
                    print(f"seed {seed}: {' '.join(['repair', *options])} {fault}", flush=True)
                    if args.keep:
                        args.keep.mkdir(parents=True, exist_ok=True)
                        write_stl(args.keep / f"{seed}.stl", soup)
    print(f"{tried} inputs, {failures} failures")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
