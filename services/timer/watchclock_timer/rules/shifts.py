"""Which of the site's shifts a sign-on is for, what it takes over, and when its guard has forgotten it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.question import Command
from watchclock_shared.site.model import Site
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import DAY, HOUR
from watchclock_shared.time.periods import shift_at
from watchclock_shared.time.spans import Span

from .acknowledging import acknowledged

EARLY = HOUR
"""Someone who signs on this soon before a shift starts has come for that one."""
LOOKS_BACK = 4 * DAY
"""The furthest that a handover goes back, which is enough for a long weekend with nobody on."""


@dataclass(frozen=True, slots=True)
class Rota:
    """What the site file last said of shifts and staffed hours, by which an edit is told from a restart."""

    starts: tuple[int, ...] = ()
    starts_edited_at: Stamp = 0
    staffed: tuple[str, ...] = ()
    counts_from: Stamp = 0  # no earlier time counts as unstaffed


def shift_meant(signed_on_at: int, site: Site) -> Span:
    start, end = _shift_at(signed_on_at, site)
    early = min(EARLY, (end - start) // 4)
    return _shift_at(end, site) if end - signed_on_at <= early else (start, end)


def forgotten_at(signed_on_at: int, site: Site, starts_edited_at: int) -> int:
    """The end of the shift after their own, so that staying late is not taken for forgetting."""
    _, own_end = shift_meant(signed_on_at, site)
    _, next_end = _shift_at(own_end, site)
    if signed_on_at >= starts_edited_at:
        return next_end
    # They signed on under other shifts, and an edit must not find that they forgot some time ago.
    _, end_after_edit = _shift_at(starts_edited_at, site)
    return max(next_end, end_after_edit)


def is_back_for_another(signed_on_at: int, now: int, site: Site) -> bool:
    """Whether signing on again means a new shift. Otherwise it is a repeat, and changes nothing."""
    start, end = shift_meant(signed_on_at, site)
    # Two taps may fall on either side of the moment at which the next shift becomes the one that is meant.
    long_after = now - signed_on_at >= (end - start) // 2
    return long_after and shift_meant(now, site) != (start, end)


def handover_since(now: int, sign_ons: Iterable[int], site: Site) -> int:
    """The start of the last shift. If nobody worked that one, it is of the last that somebody did."""
    own_start, _ = shift_meant(now, site)
    last_start, _ = _shift_at(own_start - 1, site)
    worked = [start for start, _ in (shift_meant(at, site) for at in sign_ons) if start < own_start]
    return max(worked, default=last_start)


def taken_over(alert: Alert, command: Command, now: int) -> Alert | None:
    """None for an alert that a handover leaves alone.

    One that ended because its subject left the site file stands again if that returns. It must then still
    be waiting for someone, so it is left alone as a standing one is.
    """
    if alert.status != "resolved" or alert.reason == "removed" or alert.acked_at is not None:
        return None
    seen = acknowledged(alert, command, None, now)
    return replace(seen, escalates=alert.escalates) if seen else None


def _shift_at(at: int, site: Site) -> Span:
    return shift_at(at, site.settings.shifts, site.zone)
