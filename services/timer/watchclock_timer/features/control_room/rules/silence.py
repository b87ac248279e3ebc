"""When a watched site counts as silent."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from zoneinfo import ZoneInfo

from watchclock_shared.features.control_room.alerts import SiteSilent
from watchclock_shared.features.control_room.messages import SiteStatus
from watchclock_shared.features.control_room.site import WatchedSite
from watchclock_shared.time.correction import Stamp
from watchclock_shared.time.durations import DAY, FOREVER, SECOND
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.spans import Span
from watchclock_timer.features.devices.rules.silence import silent_from

_TOGETHER = 5 * SECOND
"""Sites that share one failure were last heard within this of each other, since each reports more often."""
_MANY = 3
_GAPS_KEPT = 200
_EDIT_TAKES = 2 * SECOND


@dataclass(frozen=True, slots=True)
class Gap:
    start: Stamp
    end: Stamp


@dataclass(frozen=True, slots=True, kw_only=True)
class Contact:
    """When a site was last heard. It is small, since it is written every few seconds."""

    since: Stamp  # when it came into the site file, or came back
    token_digest: str
    token_changed_at: Stamp | None = None
    heard_at: Stamp | None = None
    judging_at: Stamp | None = None  # when it last said that it was judging
    zone: str | None = None
    silent_since: Stamp | None = None
    gaps: tuple[Gap, ...] = ()  # its silences of the last two days
    removed_at: Stamp | None = None

    @property
    def token_changed(self) -> bool:
        changed_at = self.token_changed_at
        return changed_at is not None and (self.heard_at or 0) < changed_at + _EDIT_TAKES

    def has_stopped_judging(self, allowed: int, now: int) -> bool:
        """Whether it goes on answering, as opposed to having stopped altogether soon after."""
        heard_at = self.heard_at or 0
        return heard_at > (self.judging_at or 0) and now - heard_at < allowed // 2 + _TOGETHER


def after_sign(contact: Contact, heard_at: int, judging_at: int | None) -> Contact:
    contact = replace(contact, heard_at=max(heard_at, contact.heard_at or 0))
    if judging_at is None or judging_at <= (contact.judging_at or 0):
        return contact
    gaps = contact.gaps
    if contact.silent_since is not None:
        recent = (gap for gap in gaps[-_GAPS_KEPT:] if gap.end > judging_at - 2 * DAY)
        gaps = (*recent, Gap(contact.silent_since, judging_at))
    return replace(contact, judging_at=judging_at, silent_since=None, gaps=gaps)


def duty_of(site: WatchedSite, holidays: tuple[date, ...]) -> Duty:
    return Duty.parse(site.duty.lines, holidays)


def quiet_since(contact: Contact, back_at: int) -> int:
    """It starts afresh when we are `back_at` from an outage, since every site needs time to find us again."""
    return max(contact.since, contact.judging_at or 0, back_at)


def deadline(contact: Contact, site: WatchedSite, duty: Duty, zone: ZoneInfo, back_at: int) -> int:
    if contact.silent_since is not None:
        return FOREVER
    allowed = site.silent_after if contact.heard_at else site.time_to_join
    return silent_from(
        quiet_since(contact, back_at), allowed=allowed, hours=[duty], zone=zone, not_listening=[]
    )


def silent_now(deadlines: Mapping[str, int], now: int) -> tuple[list[str], int]:
    """The sites to call silent, and when to look again. It waits for any that are close behind."""
    first = min(deadlines.values(), default=FOREVER)
    if first > now:
        return [], first
    last_of_them = max(at for at in deadlines.values() if at <= first + _TOGETHER)
    if last_of_them > now:
        return [], last_of_them
    later = (at for at in deadlines.values() if at > now)
    return [name for name, at in deadlines.items() if at <= now], min(later, default=FOREVER)


def how_many_at_once(silent: list[Contact], watched: int) -> int:
    """How many went silent together, or 1 if that is too few to suspect our own link."""
    count = sum(each.heard_at is not None and each.heard_at == each.judging_at for each in silent)
    return count if count >= min(_MANY, watched) else 1


def silence_of(site: WatchedSite, contact: Contact, at_once: int, now: int) -> SiteSilent:
    return SiteSilent(
        site=site.id,
        site_name=site.label,
        last_heard_at=contact.judging_at,
        has_stopped_judging=contact.has_stopped_judging(site.silent_after, now),
        token_changed=contact.token_changed,
        at_once=at_once,
    )


def status(
    contact: Contact, site: WatchedSite, duty: Duty, zone: ZoneInfo, has_alerts: bool, now: int
) -> SiteStatus:
    if contact.silent_since is not None or contact.judging_at is None:
        return "silent"
    if has_alerts:
        return "alert"
    is_quiet = now - contact.judging_at > site.silent_after
    return "off_duty" if is_quiet and not duty.holds(now, zone) else "ok"


def silences(contact: Contact, now: int) -> list[Span]:
    lasting = [] if contact.silent_since is None else [(contact.silent_since, now)]
    return [*((gap.start, gap.end) for gap in contact.gaps), *lasting]
