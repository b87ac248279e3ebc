"""Blind time, as History and the report tell of it."""

from collections.abc import Iterable

from watchclock_shared.site.model import Site
from watchclock_timer.engine.unwatched import WHOLE_SITE
from watchclock_timer.rules.schedule import Schedule
from watchclock_timer.rules.sight import PHONES


def device_name(site: Site, owner: str) -> str | None:
    """None if the stretch's owner is no device."""
    if owner in (WHOLE_SITE, PHONES):
        return None
    return site.device[owner].label if owner in site.device else owner


def any_depend_on_phones(schedules: Iterable[Schedule]) -> bool:
    """If none ever has, the time in which no scan could be taken blinded nothing."""
    return any(terms.takes_phones or terms.covered_by_tags for each in schedules for terms in each.terms)
