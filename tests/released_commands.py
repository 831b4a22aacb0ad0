"""Runs the commands that a release recorded, and checks their exit status and JSON keys.

Usage: released_commands.py BINARY FOLDER. FOLDER holds `released/commands.jsonl` and the files that it names.
"""

import json
import subprocess
import sys
from pathlib import Path


def dotted_keys(value: object, prefix: str = "") -> set[str]:
    if isinstance(value, list):
        return {key for item in value for key in dotted_keys(item, prefix)}
    if isinstance(value, dict):
        return {key for name, item in value.items() for key in {prefix + name} | dotted_keys(item, f"{prefix}{name}.")}
    return set()


def main(binary: Path, folder: Path) -> int:
    commands = [json.loads(line) for line in (folder / "released/commands.jsonl").read_text().splitlines()]
    failures = 0
    for command in commands:
        run = subprocess.run([binary, *command["args"], "--json"], cwd=folder, capture_output=True, check=False)
        lost = set(command["keys"]) - dotted_keys([json.loads(line) for line in run.stdout.splitlines()])
        if lost or run.returncode != command["status"]:
            failures += 1
            print(f"{' '.join(command['args'])}: status {run.returncode}, lost keys {sorted(lost)}")
    print(f"{len(commands) - failures} passed, {failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
