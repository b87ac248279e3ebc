"""Shifts, days and months in the site's zone."""

from datetime import timedelta

from watchclock_shared.errors import Refusal
from watchclock_shared.site.model import Site
from watchclock_shared.text.language import later
from watchclock_shared.time.instants import local, parse_time
from watchclock_shared.time.periods import between, day_at, month_at, shift_at
from watchclock_shared.time.spans import Span


def named_periods(site: Site, now: int) -> dict[str, Span]:
    zone = site.zone
    shift = shift_at(now, site.settings.shifts, zone)
    day = day_at(now, zone)
    month = month_at(now, zone)
    today = local(now, zone).date()

    def just_before(period: Span) -> int:
        start, _ = period
        return start - 1

    return {
        later("This shift"): shift,
        later("Last shift"): shift_at(just_before(shift), site.settings.shifts, zone),
        later("Today"): day,
        later("Yesterday"): day_at(just_before(day), zone),
        later("Last 7 days"): between(today - timedelta(days=6), today + timedelta(days=1), zone),
        later("This month"): month,
        later("Last month"): month_at(just_before(month), zone),
    }


def read_time(name: str, text: str | None, site: Site, now: int) -> int | None:
    try:
        return parse_time(text, site.zone, now) if text else None
    except ValueError as error:
        raise Refusal(str(error), field=name) from None


def report_period(start: str | None, end: str | None, site: Site, now: int) -> Span:
    """The period that a report is asked for, by default this month.

    With only an end, it is the month up to then.
    """
    first = read_time("from", start, site, now)
    last = read_time("to", end, site, now)
    # The end is not itself included, so a period that ends as a month begins lies in the month before.
    within_month = now if last is None else last - 1
    month_start, month_end = month_at(within_month, site.zone)
    if first is None:
        first = month_start
    if last is None:
        last = month_end
    return (first, last)
