"""Shifts, days and months in the site's zone."""

from datetime import datetime, timedelta

from watchclock_shared.errors import Refusal
from watchclock_shared.site.model import Site
from watchclock_shared.time.instants import instant, local, parse_time
from watchclock_shared.time.spans import Span


def named_periods(site: Site, now: int) -> dict[str, Span]:
    today = local(now, site.zone).replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    day = timedelta(days=1)
    month = today.replace(day=1)
    days_around = [today + offset * day for offset in range(-2, 2)]
    shift_starts = sorted(
        {
            instant(midnight + timedelta(milliseconds=time_of_day))
            for midnight in days_around
            for time_of_day in site.settings.shifts
        }
    )
    this_shift = max(index for index, start in enumerate(shift_starts) if start <= now)

    def between(start: datetime, end: datetime) -> Span:
        return (instant(start), instant(end))

    return {
        "This shift": (shift_starts[this_shift], shift_starts[this_shift + 1]),
        "Last shift": (shift_starts[this_shift - 1], shift_starts[this_shift]),
        "Today": between(today, today + day),
        "Yesterday": between(today - day, today),
        "Last 7 days": between(today - 6 * day, today + day),
        "This month": between(month, (month + 32 * day).replace(day=1)),
        "Last month": between((month - day).replace(day=1), month),
    }


def read_time(name: str, text: str | None, site: Site, now: int) -> int | None:
    try:
        return parse_time(text, site.zone, now) if text else None
    except ValueError as error:
        raise Refusal(str(error), field=name) from None


def report_period(start: str | None, end: str | None, site: Site, now: int) -> Span:
    """By default this month. With only an end, it is the month up to then."""
    first = read_time("from", start, site, now)
    last = read_time("to", end, site, now)
    # The end is not itself included, so a period that ends as a month begins lies in the month before.
    within_month = now if last is None else last - 1
    month_start, month_end = named_periods(site, within_month)["This month"]
    if first is None:
        first = month_start
    if last is None:
        last = month_end
    return (first, last)
