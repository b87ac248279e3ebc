"""What `watchclock doctor` finds."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """One line of the output. Any FAIL makes the command exit with status 1."""

    grade: Literal["ok", "warn", "FAIL"]
    text: str
