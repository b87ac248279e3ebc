"""When a device is silent, and what its quiet proves."""

from collections.abc import Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

from watchclock_shared.features.devices.alerts import DeviceSilent
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.durations import FOREVER, MINUTE
from watchclock_shared.time.duty import Duty
from watchclock_shared.time.spans import Span, beyond, length, subtract
from watchclock_timer.engine.decisions import Open, Restate, Wait
from watchclock_timer.features.site_file.rules import DeviceTerms, SiteTerms

from .states import DeviceState

DOUBT_AFTER = 5 * MINUTE
"""An unsupervised device's signs vouch for the time between them only if they are this close."""
_WILL_NOT_MEND_ITSELF = ("wrong_login", "not_allowed")


def silence(
    state: DeviceState,
    terms: DeviceTerms,
    *,
    checkpoint_names: list[str],
    standing: Alert | None,
    site: SiteTerms,
    not_listening: list[Span],
    now: int,
) -> Open | Restate | Wait:
    if state.silent:
        said = standing.facts if standing else None
        if isinstance(said, DeviceSilent) and said.trouble != state.trouble:
            return Restate(replace(said, trouble=state.trouble), since=state.quiet_since, is_news=True)
        return Wait("only its next sign ends its silence")
    deadline = silent_from(
        state.quiet_since,
        allowed=terms.silent_after,
        hours=[Duty.parse(lines, site.holidays) for lines in terms.duties],
        zone=ZoneInfo(site.zone),
        not_listening=not_listening,
    )
    if deadline > now and state.trouble not in _WILL_NOT_MEND_ITSELF:
        return Wait("it has not been quiet for too long", until=deadline)
    facts = DeviceSilent(
        device_name=terms.name,
        last_heard_at=state.last_sign,
        checkpoints=len(checkpoint_names),
        checkpoint_name=checkpoint_names[0] if len(checkpoint_names) == 1 else None,
        supervised=terms.supervised,
        token_changed=state.token_sent not in (None, terms.token_digest),
        trouble=state.trouble,
    )
    return Open(facts, since=state.quiet_since, may_flap=True)


def quiet_is_doubtful(state: DeviceState, now: int) -> bool:
    """Whether the time since a device's last sign of life could hide a cut cable."""
    return not state.supervised and now - state.quiet_since > DOUBT_AFTER


def probe_counts(state: DeviceState, terms: DeviceTerms) -> bool:
    """An open port proves nothing until the device has shown that it knows where to send."""
    return state.token_sent == terms.token_digest


def offline_since(quiet_for: int | None, known_alive_at: int, now: int) -> int:
    """When an offline source last spoke. Its sender may have taken a day to notice a flat battery."""
    last_spoke = 0 if quiet_for is None else now - quiet_for
    return min(max(last_spoke, known_alive_at), now)


def silent_from(
    quiet_since: int, *, allowed: int, hours: Sequence[Duty], zone: ZoneInfo, not_listening: list[Span]
) -> int:
    """When its quiet, counted within any of `hours` and while ingest listened, first passes `allowed`."""
    at = quiet_since
    while True:
        # Going through a long outage one duty window at a time would take long.
        at = max([at, *(back for off, back in not_listening if off <= at)])
        start, end = min(duty.window_from(at, zone) for duty in hours)
        if start == FOREVER:
            return FOREVER  # its only duty is on holidays, and none is left
        counted = subtract([(max(start, at), end)], not_listening)
        if too_long := beyond(counted, allowed):
            used_up_at, _ = too_long[0]
            return used_up_at + 1
        allowed -= length(counted)
        at = end
