"""When a lane may next be pushed to: bursts become digests, warnings keep to a budget, failures back off."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from watchclock_shared.time.durations import HOUR, MINUTE, SECOND

from .owed import Owed

WINDOW = 10 * MINUTE
BUDGET = 10
"""ISA-18.2 calls more than ten alarms in ten minutes a flood."""
UNHURRIED = 6
"""After this many, the rest of the budget is spread out, so that a flood never leaves a long silence."""
COOLDOWN = 2500
"""What falls due within this many milliseconds of a push is part of a burst."""
PAUSE = SECOND
"""A burst has ended when nothing new has fallen due for this long."""
LONGEST_GATHER = 10 * SECOND
"""A burst that goes on is sent after this long all the same."""
HANGING_AFTER = 5 * SECOND
"""A critical push waits this long at most for the one before it to be answered."""
LONGEST_SEND = 2 * MINUTE
"""Every send ends sooner than this by its own timeouts, unless something is wrong with the notifier."""


@dataclass(frozen=True, slots=True)
class Pace:
    """A lane's latest pushes and failures. It rests in deliveries.db as JSON."""

    sent: tuple[int, ...] = ()  # the times of the latest pushes that arrived, or may have
    failures: int = 0  # in a row
    timeouts: int = 0  # in a row
    failed_at: int = 0
    retry_at: int = 0
    failing_since: int | None = None
    error: str | None = None


def next_push_at(pace: Pace, owed: Collection[Owed], critical: bool, now: int) -> int:
    """When to look at a lane that is owed something. If that is not after `now`, all that is due goes."""
    due = [each.due for each in owed if each.due <= now]
    if not due:
        return min(each.due for each in owed)
    first_due = min(due)
    last_due = max(due)
    recent = [at for at in pace.sent if now - at <= WINDOW]
    news = [each.due for each in owed if each.due <= now and (each.due > pace.failed_at or not each.tried)]
    earliest = _retry_at(pace, news, critical)
    if recent and first_due < recent[-1] + COOLDOWN:
        earliest = max(earliest, _end_of_burst(recent[-1], first_due, last_due))
    if not critical and len(recent) >= UNHURRIED:
        earliest = max(earliest, _next_within_budget(recent))
    return earliest


def after_success(pace: Pace, now: int) -> Pace:
    return Pace(sent=_sent_with(pace, now))


def after_failure(pace: Pace, error: str, uncertain: bool, now: int) -> Pace:
    """The pace after a push has failed.

    `uncertain` if the push got no answer. It may then have arrived, so it spends budget.
    """
    timeouts = pace.timeouts + 1 if uncertain else 0
    return Pace(
        sent=_sent_with(pace, now) if uncertain else pace.sent,
        failures=pace.failures + 1,
        timeouts=timeouts,
        failed_at=now,
        retry_at=now + _retry_wait(pace.failures, timeouts),
        failing_since=pace.failing_since or now,
        error=error,
    )


def after_repair(pace: Pace) -> Pace:
    """The pace of a target that works again. Its failures are forgotten, but not the budget it spent."""
    return Pace(sent=pace.sent)


def longest_retry(pace: Pace) -> int:
    """The most time that can pass in trying, from the lane's last failure to its next."""
    return pace.retry_at - pace.failed_at + LONGEST_SEND


def _retry_at(pace: Pace, news: list[int], critical: bool) -> int:
    """When to try again. `news` has when each thing fell due that no push has yet held."""
    if news:
        # Long waits spare people copies of a push that may have arrived. Something is due that was
        # not in that push, which they cannot have seen, so it must not wait as long.
        return min(pace.retry_at, min(pace.failed_at, *news) + (LONGEST_GATHER if critical else MINUTE))
    return pace.retry_at


def _end_of_burst(last_sent: int, first_due: int, last_due: int) -> int:
    gathered = min(last_due + PAUSE, first_due + LONGEST_GATHER)
    return max(last_sent + COOLDOWN, gathered)


def _next_within_budget(recent: Sequence[int]) -> int:
    """Spaces the pushes that are left evenly, up to when the oldest one leaves the window."""
    oldest = recent[-BUDGET:][0]
    latest = recent[-1]
    room_again = oldest + WINDOW + 1
    steps = max(BUDGET + 1 - len(recent), 1)
    return latest + (room_again - latest) // steps


def _retry_wait(earlier_failures: int, timeouts: int) -> int:
    """Doubles each time: up to a minute, or up to an hour if every try may be another buzz."""
    if timeouts > 1:
        return min((30 * SECOND) << min(timeouts - 2, 7), HOUR)
    return min(SECOND << min(earlier_failures, 6), MINUTE)


def _sent_with(pace: Pace, now: int) -> tuple[int, ...]:
    return (*pace.sent, now)[-BUDGET:]
