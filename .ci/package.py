"""Build the program and pack it into target/dist, as an archive with its manual and as a wheel: package.py

It needs the package `wheel`.
"""

import json
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import wheel_file

ROOT = Path(__file__).resolve().parent.parent
NOTICE_PREFIXES = ("licen", "copying", "notice", "ofl", "ufl", "unlicense")
DOCUMENTS = ("README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT")


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked"]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def notices_in(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    notices = (path for path in files if any(word in path.name.lower() for word in NOTICE_PREFIXES))
    return "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in notices if path.suffix != ".rs")


def third_party_notices(packages: list[dict[str, Any]]) -> str:
    """Of the fonts, and of each crate that is linked in on this system."""
    tree = cargo("tree", "--package=meshloupe", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    sections = [f"Fonts\n\n{notices_in(ROOT / 'assets' / 'fonts')}"]
    for package in packages:
        if package["source"] and (package["name"], f"v{package['version']}") in linked:
            text = notices_in(Path(package["manifest_path"]).parent)
            origin = f"By {', '.join(package['authors']) or 'its contributors'}. Source: {package['repository']}"
            sections.append(f"{package['name']} {package['version']}: {package['license']}\n{origin}\n\n{text}")
    return f"\n{'=' * 78}\n".join(sections)


def main() -> None:
    cargo("build", "--release")
    metadata = json.loads(cargo("metadata", "--format-version=1"))
    version = next(package["version"] for package in metadata["packages"] if package["name"] == "meshloupe")
    system, target = platform.system(), Path(metadata["target_directory"])
    name = f"meshloupe-{version}-{system.replace('Darwin', 'macOS')}-{platform.machine()}".lower()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        shutil.copytree(ROOT / "docs", folder / "docs", ignore=shutil.ignore_patterns("regenerate"))
        program = target / "release" / ("meshloupe.exe" if system == "Windows" else "meshloupe")
        desktop = ("assets/meshloupe.desktop", "assets/meshloupe.svg") if system == "Linux" else ()
        for path in (program, *(ROOT / file for file in DOCUMENTS + desktop)):
            shutil.copy(path, folder)
        (folder / "THIRD-PARTY-NOTICES.txt").write_text(third_party_notices(metadata["packages"]), encoding="utf-8")
        subprocess.run([folder / program.name, "--version"], check=True)
        kind = "zip" if system == "Windows" else "gztar"
        print(shutil.make_archive(str(target / "dist" / name), kind, scratch, name))
        wheel_file.pack(program, target / "dist", [*folder.glob("LICENSE-*"), folder / "THIRD-PARTY-NOTICES.txt"])


if __name__ == "__main__":
    main()
