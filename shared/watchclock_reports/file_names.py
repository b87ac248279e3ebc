"""What a downloaded report is called. Reports of different periods never share a name."""

import re
from datetime import time, timedelta, tzinfo

from watchclock_shared.text.times import clocks_change_near
from watchclock_shared.time.instants import local
from watchclock_shared.time.spans import Span


def file_stem(site_id: str, period: Span, zone: tzinfo) -> str:
    """A download's name, such as `patrol-report-maple-2026-03-01-to-2026-03-31`.

    It sorts by the period's start.
    """
    return f"patrol-report-{site_id}-{_period(period, zone)}"


def name_part(name: str) -> str:
    """As much of a person's name as is safe in a header and in a file's name."""
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:40] or "guard"


def _period(period: Span, zone: tzinfo) -> str:
    start, end = period
    first = local(start, zone)
    after = local(end, zone)
    if not first.time() == after.time() == time.min:
        return f"{_moment(start, zone)}-to-{_moment(end, zone)}"
    last_day = after.date() - timedelta(days=1)
    return f"{last_day}" if first.date() == last_day else f"{first.date()}-to-{last_day}"


def _moment(at: int, zone: tzinfo) -> str:
    """A time for a file's name, with no colon, which Windows does not allow."""
    moment = local(at, zone)
    seconds = f"{moment:%S}" if moment.second else ""
    offset = f"{moment:%z}" if clocks_change_near(at, zone) else ""
    return f"{moment:%Y-%m-%dT%H%M}{seconds}{offset}"
