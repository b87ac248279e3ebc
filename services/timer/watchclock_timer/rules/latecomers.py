"""Which entries and reasons came too late for the mailed report of their own period."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from watchclock_shared.features.sent_reports.messages import Carried
from watchclock_shared.time.spans import Span
from watchclock_timer.features.book.rules import Readable


@dataclass(frozen=True, slots=True)
class Mailed:
    """A report that has gone. What it `carried` is not known if it went after a restored backup was made."""

    period: Span
    sent_at: int
    carried: Carried | None


def reported_so_far(mailed: Iterable[Mailed], added_at: int, kept_since: int, next_start: int) -> Span:
    """Reports from before a `[[report]]` started afresh do not count, so the gap after them is never sent."""
    starts = [start for start, end in (each.period for each in mailed) if end >= added_at]
    return (max(min(starts, default=next_start), kept_since), next_start)


def never_mailed(
    items: Iterable[Readable], mailed: Sequence[Mailed], numbers_in: Callable[[Carried], list[int]]
) -> list[int]:
    """A report whose contents are not known is taken to have had all that it could have had."""
    gone = {number for each in mailed if each.carried for number in numbers_in(each.carried)}
    unknown = [each for each in mailed if each.carried is None]

    def could_have_gone(item: Readable) -> bool:
        return any(
            item.belongs_at < each.period[1] and item.readable_since <= each.sent_at for each in unknown
        )

    return [item.number for item in items if item.number not in gone and not could_have_gone(item)]
