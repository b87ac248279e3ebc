"""What makes an entry in the occurrence book a repeat, an open incident, or badly dated."""

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.book import INCIDENT, Entry, WriteEntry
from watchclock_shared.time.durations import DAY, MINUTE

from .double_taps import DOUBLE_TAP

_CLOCKS_MAY_DIFFER_BY = MINUTE
_OLDEST = 366 * DAY


def is_repeat(earlier: Entry, command: WriteEntry, now: int) -> bool:
    """`earlier` has the command's key. The same words a while later are meant again, as "All quiet" is."""
    written_at = now - command.age
    return not command.key_is_content or abs(written_at - earlier.written_at) < DOUBLE_TAP


def when_it_happened(command: WriteEntry, now: int) -> int:
    if command.happened_at is None:
        return now - command.age
    if command.happened_at > now + _CLOCKS_MAY_DIFFER_BY:
        raise Refusal("That time is in the future; say when it happened", field="happened_at")
    if command.happened_at < now - _OLDEST:
        raise Refusal("That time is over a year ago; check the date", field="happened_at")
    return min(command.happened_at, now)


def opens_an_incident(category: str, corrected: Entry | None) -> bool:
    """The correction of an incident is not a second one to close."""
    return category == INCIDENT and not (corrected and corrected.category == INCIDENT)
