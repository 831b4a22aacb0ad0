"""The commands' answers. Each names its chief keys, and keeps all of them in `json`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Json: TypeAlias = dict[str, Any]
Vector: TypeAlias = tuple[float, float, float]


def vector(values: list[float]) -> Vector:
    x, y, z = values
    return x, y, z


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: Literal["info", "warn", "fail"]
    message: str
    place_count: int
    places: list[Json] = field(repr=False)

    @classmethod
    def of(cls, json: Json) -> Finding:
        return cls(json["kind"], json["severity"], json["message"], json["place_count"], json["places"])


@dataclass(frozen=True, repr=False)
class Report:
    passes: bool
    """Whether `meshloupe check` exits with 0. Add `fail_on="warn"` to have warnings fail too."""
    verdict: Literal["pass", "warn", "fail"]
    headline: str
    supports: bool | None
    bodies: int | None
    findings: list[Finding]
    totals: Json
    json: Json

    @classmethod
    def of(cls, json: Json) -> Report:
        return cls(
            passes=not json.get("fails_gate", json["verdict"] == "fail"),
            verdict=json["verdict"],
            headline=json["headline"],
            supports=json["supports"],
            bodies=json["totals"].get("bodies"),
            findings=[Finding.of(finding) for finding in json["findings"]],
            totals=json["totals"],
            json=json,
        )

    def __bool__(self) -> bool:
        """Without this, `assert check(part)` could never fail."""
        return self.passes

    def __repr__(self) -> str:
        """Gives the first place of each problem, since pytest shows this when an assertion fails."""
        problems = [finding for finding in self.findings if finding.severity != "info"]
        phrases = [f"{found.kind}: {place['description']}" for found in problems for place in found.places[:1]]
        return f"<{'; '.join([self.headline, *phrases])}>"


@dataclass(frozen=True)
class Hole:
    diameter_mm: float
    depth_mm: float
    through: bool
    centre_mm: Vector
    axis: Vector
    fits: str | None
    recesses: list[Json]
    json: Json = field(repr=False)

    @classmethod
    def of(cls, json: Json) -> Hole:
        return cls(
            diameter_mm=json["diameter_mm"],
            depth_mm=json["depth_mm"],
            through=json["through"],
            centre_mm=vector(json["centre_mm"]),
            axis=vector(json["axis"]),
            fits=json["fits"],
            recesses=json["recesses"],
            json=json,
        )


@dataclass(frozen=True)
class Measurements:
    size_mm: Vector
    bodies: int | None
    smallest_gap_mm: float | None
    holes: list[Hole]
    json: Json = field(repr=False)

    @classmethod
    def of(cls, json: Json) -> Measurements:
        holes = [Hole.of(hole) for hole in json["holes"]]
        return cls(vector(json["size_mm"]), json["bodies"], json["smallest_gap_mm"], holes, json)


@dataclass(frozen=True)
class Comparison:
    summary: str
    identical: bool
    only_moved: bool
    max_deviation_mm: float
    json: Json = field(repr=False)

    @classmethod
    def of(cls, json: Json) -> Comparison:
        return cls(json["summary"], json["identical"], json["only_moved"], json["max_deviation_mm"], json)


@dataclass(frozen=True)
class Repair:
    succeeded: bool
    """Whether the result is a sound solid and, unless `solid=True` was given, the same part with no guess."""
    after: Report
    max_deviation_mm: float
    json: Json = field(repr=False)

    @classmethod
    def of(cls, json: Json, succeeded: bool) -> Repair:
        return cls(succeeded, Report.of(json["after"]), json["max_deviation_mm"], json)

    def __bool__(self) -> bool:
        return self.succeeded
