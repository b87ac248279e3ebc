"""Which of the site's shifts a sign-on is for, and when its guard must have forgotten to sign off."""

from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import HOUR
from watchclock_shared.time.periods import shift_at
from watchclock_shared.time.spans import Span

EARLY = HOUR
"""Someone who signs on this soon before a shift starts has come for that one."""


def shift_meant(signed_on_at: int, site: Site) -> Span:
    start, end = _shift_at(signed_on_at, site)
    early = min(EARLY, (end - start) // 4)
    return _shift_at(end, site) if end - signed_on_at <= early else (start, end)


def forgotten_at(signed_on_at: int, site: Site) -> int:
    """The end of the shift after their own, so that staying late is not taken for forgetting."""
    _, own_end = shift_meant(signed_on_at, site)
    _, next_end = _shift_at(own_end, site)
    return next_end


def is_back_for_another(signed_on_at: int, now: int, site: Site) -> bool:
    """Whether signing on again means a new shift. Otherwise it is a repeat, and changes nothing."""
    start, end = shift_meant(signed_on_at, site)
    # Two taps may fall on either side of the moment at which the next shift becomes the one that is meant.
    long_after = now - signed_on_at >= (end - start) // 2
    return long_after and shift_meant(now, site) != (start, end)


def _shift_at(at: int, site: Site) -> Span:
    return shift_at(at, site.settings.shifts, site.zone)
