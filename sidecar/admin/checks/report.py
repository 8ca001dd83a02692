"""What a check says."""

from dataclasses import dataclass
from enum import StrEnum

from sidecar.runtime.errors import Problem


class Grade(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Check:
    name: str
    server: str  # empty for a check that concerns no one server
    result: Grade
    detail: str
    fix: str = ""


@dataclass(frozen=True)
class Report:
    ok: bool
    checks: list[Check]


def failure(name: str, server: str, problem: Problem | str, usual_fix: str = "") -> Check:
    """A problem's first sentence is its cause, and any more is its fix."""
    cause, _, fix = str(problem).partition(". ")
    return Check(name, server, Grade.FAILED, f"{cause.rstrip('.')}.", fix or usual_fix)
