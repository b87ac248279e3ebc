"""What is wrong with a file, by row and column."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..errors import Refusal
from .cell_text import Secrets

MOST_LISTED = 50
_LONGEST_TEXT = 400


@dataclass(frozen=True)
class Problem:
    """`column` is the heading as the file has it, or the column's letter."""

    row: int | None
    column: str | None
    text: str

    def __str__(self) -> str:
        place = [f"Row {self.row}" if self.row else "", f"column {self.column}" if self.column else ""]
        return ": ".join(filter(None, [", ".join(filter(None, place)), self.text]))


class Problems(Refusal):
    """All that were found, so that the file can be mended in one go."""

    def __init__(self, problems: Iterable[Problem], secrets: Secrets) -> None:
        found = sorted(dict.fromkeys(problems), key=lambda problem: problem.row or 0)
        self.listed = [
            replace(problem, text=_shortened(secrets.hide(problem.text))) for problem in found[:MOST_LISTED]
        ]
        self.unlisted = len(found) - len(self.listed)
        count = "1 problem" if len(found) == 1 else f"{len(found):,} problems"
        self.headline = f"The file has {count}, so nothing was imported"
        rest = [f"And {self.unlisted:,} more."] if self.unlisted else []
        super().__init__("\n".join([f"{self.headline}.", *map(str, self.listed), *rest]))


def _shortened(text: str) -> str:
    """From the middle, since a long value comes before the remedy."""
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}…{text[-half:]}"
