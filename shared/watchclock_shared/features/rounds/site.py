"""`[[route]]` in the site file: its keys, and the mistakes that can be made with them."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from watchclock_shared.site.mistakes import Mistake, mistake_at
from watchclock_shared.site.tables import Duration, DurationOrZero, DutyHours, Entry, Id, Listed, Lowered
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, spell_duration
from watchclock_shared.time.duty import WEEK, Duty
from watchclock_shared.time.spans import Span
from watchclock_shared.time.timetable import ALL_DAY, Timetable, wall_openings
from watchclock_shared.vocabulary import Severity

if TYPE_CHECKING:
    from watchclock_shared.site.model import Site


class Route(Entry):
    """`[[route]]`: checkpoints that must all be visited in each round of its timetable."""

    checkpoints: Annotated[list[Id], Listed, Field(min_length=1, max_length=1000)]
    """Up to 1,000 ids, each once, in walking order. A job or a welfare check cannot be one."""
    duty: DutyHours = Duty()
    """When rounds are walked. Windows must not overlap, and two that touch stay two."""
    every: Duration | None = None
    """A round opens when a window starts, and this often while it lasts."""
    times: int | None = Field(None, ge=1, le=1000)
    """In place of `every`: this many rounds in each window, at any hour. With neither, a window has one
    round."""
    within: Duration | None = None
    """How long after it opens a round is due, or else when the next opens or the window ends. Not with
    `times`."""
    early: DurationOrZero | None = None
    """How long before its round opens a walk may start, or else the less of `10m` and a quarter of `every`.
    It may be `0s`."""
    apart: Duration | None = None
    """The least time between two visits that count at one point. Its default is that of `early`."""
    shortest: Duration | None = None
    """The quickest honest walk. A faster round is flagged, and a shorter blind spell hides no skipped
    round."""
    in_order: bool = False
    """Whether to flag a round that was walked in another order."""
    severity: Annotated[Severity, Lowered] | None = None
    """`critical`, `warning` or `info`, in place of `warning`."""

    @property
    def duty_lines(self) -> tuple[str, ...]:
        return self.duty.lines or ALL_DAY

    @cached_property
    def longest_quiet(self) -> int:
        """How much duty can pass with no visit at a point, if just one round is skipped."""
        duty = Duty.parse(self.duty_lines)
        window = max(end - start for start, end in [*duty.weekly, *duty.on_holidays])
        between = min(self.every or window, window)
        return 2 * between + min(self.within or between, between)


def likely_shortest(points: int) -> int | None:
    """A `shortest` to suggest, at half a minute a point. One point is walked in no time, so it has none."""
    return max(2, points // 2) * MINUTE if points > 1 else None


def route_mistakes(route: Route, site: "Site") -> Iterator[Mistake]:
    yield from _checkpoints(route, site)
    timetable = site.timetable(route)
    duty = Duty.parse(timetable.duty)
    if route.every and route.times:
        yield mistake_at(
            "times", "it has both every and times; keep every for set hours, or times for any hour"
        )
    elif route.within and route.times:
        yield mistake_at(
            "within", "with times, a round may be walked at any hour, so within has no effect; remove it"
        )
    elif overlap := _overlap(duty):
        yield mistake_at(
            "duty",
            f"its duty windows overlap at {_clock(overlap[0])}; make one end as the next starts",
            in_a_form=f"These hours overlap at {_clock(overlap[0])}. Make one set end as the next starts.",
        )
    else:
        windows = {(start % DAY, start % DAY + end - start) for start, end in duty.weekly}
        misfits = (_misfit(route, timetable, window) for window in sorted(windows | set(duty.on_holidays)))
        if misfit := next(filter(None, misfits), None):
            yield misfit


def _checkpoints(route: Route, site: "Site") -> Iterator[Mistake]:
    """What is no checkpoint's id may be a secret under the wrong key, so only the file's owner is told it."""
    for name, count in Counter(route.checkpoints).items():
        if name not in site.checkpoint:
            known = ", ".join(list(site.checkpoint)[:10]) or "none yet"
            yield mistake_at(
                "checkpoints",
                "checkpoints has an id that no [[checkpoint]] has; correct it, or add that checkpoint",
                f'there is no checkpoint "{name}"; add it as a [[checkpoint]], or use one of: {known}',
                in_a_form="One of these has been removed. Take it off the list.",
            )
        elif site.checkpoint[name].kind.is_pinged:
            yield mistake_at(
                "checkpoints",
                f'"{name}" is a job, which nobody can walk to; remove it from checkpoints',
                in_a_form="Nobody can walk to a job. Take it off the route first.",
            )
        elif site.checkpoint[name].kind.is_a_check_call:
            yield mistake_at(
                "checkpoints",
                f'"{name}" is a welfare check, not a place; remove it from checkpoints',
                in_a_form="A check call is not a place. Take it off the route first.",
            )
        elif count > 1:
            yield mistake_at(
                "checkpoints", f'it lists "{name}" {count} times; list it once, or add a second route'
            )


def _overlap(duty: Duty) -> Span | None:
    """The first time in two duty windows at once. Any date may be a holiday, so those are tried on each."""
    weekly = [*duty.weekly, *((start + WEEK, end + WEEK) for start, end in duty.weekly)]
    weeks = [weekly]
    for days in ([day, *more] for day in range(1, 8) for more in ([], [day + 1])) if duty.on_holidays else ():
        others = [(start, end) for start, end in weekly if start // DAY not in days]
        weeks.append(
            others + [(day * DAY + start, day * DAY + end) for day in days for start, end in duty.on_holidays]
        )
    for windows in weeks:
        for (_, end), (next_start, _) in pairwise(sorted(windows)):
            if next_start < end:
                return (next_start, end)
    return None


def _misfit(route: Route, timetable: Timetable, window: Span) -> Mistake | None:
    start, end = window
    named = f"{_clock(start)}-{_clock(end)}"
    apart = spell_duration(timetable.apart)
    if route.times:
        opens = start
        allowed = end - start - (route.times - 1) * timetable.apart
        if allowed <= 0:
            return mistake_at(
                "times",
                f"{route.times} rounds, {apart} apart, cannot fit in {named}; lower times or apart",
                in_a_form=f"{route.times} rounds, {say_duration(timetable.apart)} apart, "
                f"cannot fit in {named}.",
            )
    else:
        opens = wall_openings(window, route.every)[-1]  # the last round is the one that may be cut short
        allowed = min(end - opens, route.within or DAY)
    between = route.every or DAY
    pace = spell_duration(between)
    if timetable.apart > between:
        return mistake_at(
            "apart",
            f"rounds cannot fit {apart} apart when one opens every {pace}; lower apart",
            in_a_form=f"This cannot be longer than the {say_duration(between)} between rounds.",
        )
    if timetable.early >= between:
        return mistake_at(
            "early",
            f"early must be shorter than the {pace} between its rounds; lower it",
            in_a_form=f"This must be shorter than the {say_duration(between)} between rounds.",
        )
    if route.shortest and route.shortest > allowed:
        return mistake_at(
            "shortest",
            f"shortest is longer than the {spell_duration(allowed)} that the {_clock(opens)} round has, "
            "so nobody could walk it in time; lower shortest, or allow more time",
            in_a_form=f"The {_clock(opens)} round has only {say_duration(allowed)}, "
            "so nobody could walk it in time. Lower this, or allow more time.",
        )
    return None


def _clock(offset: int) -> str:
    return f"{offset % DAY // HOUR:02}:{offset % HOUR // MINUTE:02}"
