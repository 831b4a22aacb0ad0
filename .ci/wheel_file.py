"""Pack a built program and the Python module as a wheel: wheel_file.py PROGRAM FOLDER

It needs the package `wheel`. The release's wheel comes from package.py, which adds the licences of what is linked in.
"""

import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
METADATA = """\
Metadata-Version: 2.4
Name: meshloupe
Version: {version}
Summary: See whether a part will print, where it is broken, and what changed at the last save
License-Expression: MIT OR Apache-2.0
Requires-Python: >=3.10
Description-Content-Type: text/markdown

{manual}"""
WHEEL = "Wheel-Version: 1.0\nGenerator: meshloupe\nRoot-Is-Purelib: false\nTag: py3-none-{platform}\n"


def platform_tag() -> str:
    """Returns the systems that a program which was built here runs on."""
    library, version = platform.libc_ver()
    if library == "glibc":
        # It links only libc, libm and libgcc, and needs the glibc that it was built with.
        return f"manylinux_{version.replace('.', '_')}_{platform.machine()}"
    if platform.system() == "Darwin":
        # Python's own tag may name two processors, and the program is for one.
        return f"macosx_11_0_{platform.machine()}"
    return sysconfig.get_platform().replace("-", "_").replace(".", "_")


def pack(program: Path, folder: Path, licences: Sequence[Path]) -> None:
    version = subprocess.check_output([program.resolve(), "--version"], text=True).split()[1]
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(ROOT / "app" / "python", scratch, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        scripts = Path(scratch, f"meshloupe-{version}.data", "scripts")
        scripts.mkdir(parents=True)
        shutil.copy(program, scripts)
        about = Path(scratch, f"meshloupe-{version}.dist-info")
        (about / "licenses").mkdir(parents=True)
        for licence in licences:
            shutil.copy(licence, about / "licenses")
        (about / "METADATA").write_text(METADATA.format(version=version, manual=manual), encoding="utf-8")
        (about / "WHEEL").write_text(WHEEL.format(platform=platform_tag()), encoding="utf-8")
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([sys.executable, "-m", "wheel", "pack", scratch, "--dest-dir", folder], check=True)


if __name__ == "__main__":
    pack(Path(sys.argv[1]), Path(sys.argv[2]), sorted(ROOT.glob("LICENSE-*")))
