"""Which sealed verdicts may change, and for what."""

from collections.abc import Iterable
from typing import NamedTuple

from watchclock_shared.features.rounds.messages import RoundVerdict
from watchclock_shared.time.spans import Span, clip, merge, subtract

from .records import RowChange, dated


class Judged(NamedTuple):
    """The verdict of a round, which opened `at`, or of a checkpoint's lapse, which fell due then."""

    at: int
    about: str
    start: int  # from here to `end`, evidence bears on it
    end: int
    verdict: RoundVerdict

    @property
    def key(self) -> tuple[int, str]:
        return (self.at, self.about)


def time_touched(changes: Iterable[RowChange]) -> list[Span]:
    """The time about which those changes say something new. A visit does so through its round or lapse."""
    touched = []
    for change in changes:
        rows = [row for row in (change.before, change.after) if row]
        if change.table in ("rounds", "lapses"):
            touched += [(dated(change.table, row), dated(change.table, row) + 1) for row in rows]
        elif change.table in ("excuses", "mutes", "stretches"):
            before, after = (
                [(row["start"], row["end"])] if row else [] for row in (change.before, change.after)
            )
            touched += [*subtract(before, after), *subtract(after, before)]
    return merge(touched)


def rejudged(sealed: set[Judged], fresh: set[Judged], touched: list[Span], settled_until: int) -> set[Judged]:
    """The verdicts that should now stand. A sealed one gives way to a fresh one only for a cause.

    That is a change in the time that it is about. "Cannot tell" needs none, since a device's next sign
    of life can settle it, and nor does a verdict whose evidence reaches past `settled_until`.
    """

    def is_touched(judged: Judged) -> bool:
        return bool(clip(touched, judged.start, judged.end + 1))

    def may_change(judged: Judged) -> bool:
        return judged.verdict == "unverified" or judged.end >= settled_until or is_touched(judged)

    kept = {each.key: each for each in sealed if not may_change(each)}
    known = {each.key for each in sealed}
    taken = {each for each in fresh if each.key not in kept and (each.key in known or may_change(each))}
    return {*kept.values(), *taken}
