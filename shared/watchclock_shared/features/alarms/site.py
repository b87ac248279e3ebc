"""`[[alarm]]` in the site file: its keys, and the mistakes that can be made with them."""

from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated, Literal

from watchclock_shared.features.devices.site import never_sent, unknown_device
from watchclock_shared.site.mistakes import Mistake, mistake_at
from watchclock_shared.site.tables import Duration, DutyHours, Id, Kind, Lowered, Table, Text
from watchclock_shared.time.duty import Duty
from watchclock_shared.vocabulary import Severity, fold

if TYPE_CHECKING:
    from watchclock_shared.site.model import Site


class Alarm(Table):
    """`[[alarm]]`: what a kind of event raises. The first one that matches an event decides."""

    kind: Kind
    """The kind of event, such as `intrusion`."""
    device: Id | None = None
    """Only from this device."""
    source: Text | None = None
    """Only from this source."""
    duty: DutyHours = Duty()
    """Only in these hours."""
    title: Text | None = None
    """In place of the kind's own. The place is added after it."""
    severity: Annotated[Severity | Literal["off"], Lowered] | None = None
    """`critical`, `warning`, `info` or `off`, in place of the kind's own."""
    merge: Duration | None = None
    """Repeats this close together are one alert, or else `2m`, and `30s` if it is critical."""


def alarm_mistakes(alarm: Alarm, site: "Site") -> Iterator[Mistake]:
    if alarm.device and alarm.device not in site.device:
        yield unknown_device(alarm.device, site)
    elif alarm.device and alarm.source:
        why = never_sent(site.device[alarm.device], [fold(alarm.source)])
        if why:
            yield mistake_at("source", f"{why}, so it could never fire; use one of those")
    if alarm.kind == "heartbeat":
        yield mistake_at("kind", "a heartbeat is not an event, so it could never fire; remove it")
    for number, earlier in enumerate(takewhile(lambda each: each is not alarm, site.alarms), 1):
        if shadows(earlier, alarm):
            yield mistake_at(
                "kind",
                f"number {number} always matches first, so it could never fire; put the narrower one first",
                in_a_form=f"Alarm number {number} matches all the same events first, "
                "so this one would never apply. The narrower one must come first.",
            )
            return


def shadows(earlier: Alarm, later: Alarm) -> bool:
    """Whether every event that matches the later one matches the earlier one too."""
    return (
        fold(earlier.kind) == fold(later.kind)
        and earlier.device in (None, later.device)
        and (earlier.source is None or fold(earlier.source) == fold(later.source or ""))
        and (earlier.duty.always or earlier.duty == later.duty)
    )
