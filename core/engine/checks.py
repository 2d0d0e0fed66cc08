"""A line of `tidelamp doctor`. Each problem comes with what to do."""

from enum import StrEnum
from typing import NamedTuple


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"  # nothing is wrong, but something is off or missing by nature
    PROBLEM = "problem"


class Check(NamedTuple):
    subject: str
    verdict: Verdict
    text: str


def ok_unless(problem: str | None, subject: str, all_well: str) -> Check:
    return Check(subject, Verdict.PROBLEM if problem else Verdict.OK, problem or all_well)
