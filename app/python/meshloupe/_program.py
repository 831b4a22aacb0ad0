"""Runs the program that came in the same wheel."""

import importlib.metadata
import json
import os
import subprocess
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, TypeAlias

Option: TypeAlias = str | float | bool | os.PathLike[str] | list[str] | None
"""True is a switch, False and None leave the option out, and a list gives it once for each item."""


class Error(Exception):
    """The part could not be read, or an option is wrong. A part that will not print is no error."""


class Answer(NamedTuple):
    json: dict[str, Any]
    status: int


@cache
def program() -> str:
    """Returns its path. The PATH is not searched, since it may hold another version."""
    for file in importlib.metadata.files("meshloupe") or []:
        if file.name in ("meshloupe", "meshloupe.exe"):
            return str(file.locate())
    raise Error("the program is missing from this installation of meshloupe")


def words_of(name: str, value: Option) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if isinstance(value, list):
        return [f"{flag}={item}" for item in value]
    return [f"{flag}={value}"]


def run(command: str, paths: list[str], options: Mapping[str, Option]) -> Answer:
    if "watch" in options:
        raise Error("watch never returns, so it is only for the command line")
    words = [word for name, value in options.items() for word in words_of(name, value)]
    arguments = [program(), command, "--json", *words, "--", *paths]
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", errors="replace", check=False)
    # A name may hold one of the characters that `splitlines` also ends a line at.
    lines = [line for line in done.stdout.split("\n") if line]
    if not lines:
        raise Error(done.stderr.strip() or f"the program ended with status {done.returncode}")
    answer: dict[str, Any] = json.loads(lines[-1])
    if "error" in answer:
        raise Error(f"{answer['file']}: {answer['error']}")
    return Answer(answer, done.returncode)
