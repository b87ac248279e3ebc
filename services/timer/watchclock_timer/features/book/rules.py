"""What makes an entry a repeat or an open incident, what the client reads, and what a restore says."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from watchclock_shared.errors import Refusal
from watchclock_shared.features.book.messages import INCIDENT, Entry, ReleasedEntry, WriteEntry
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import DAY, MINUTE
from watchclock_timer.engine.double_taps import DOUBLE_TAP

_CLOCKS_MAY_DIFFER_BY = MINUTE
_OLDEST = 366 * DAY


def is_repeat(earlier: Entry, command: WriteEntry, now: int) -> bool:
    """Whether a command repeats the `earlier` entry with its key.

    The same words a while later are meant again, as "All quiet" is.
    """
    written_at = now - command.age
    return not command.key_is_content or abs(written_at - earlier.written_at) < DOUBLE_TAP


def when_it_happened(command: WriteEntry, now: int) -> int:
    if command.happened_at is None:
        return now - command.age
    if command.happened_at > now + _CLOCKS_MAY_DIFFER_BY:
        raise Refusal(later("That time is in the future; say when it happened"), field="happened_at")
    if command.happened_at < now - _OLDEST:
        raise Refusal(later("That time is over a year ago; check the date"), field="happened_at")
    return min(command.happened_at, now)


def opens_an_incident(category: str, corrected: Entry | None) -> bool:
    """Whether an entry is an incident to be closed. The correction of one is not a second."""
    return category == INCIDENT and not (corrected and corrected.category == INCIDENT)


def say_restored(kept: int, used: int) -> str:
    """The entry that tells of a restore. `kept` is the backup's last number, and `used` this computer's."""
    ending = f"ends at entry {kept}" if kept else "has no entries"
    opening = f"A backup was restored, in which the book {ending}."
    if used > kept:
        lost = f"Entry {used} is" if used == kept + 1 else f"Entries {kept + 1} to {used} are"
        return f"{opening} {lost} not in that backup. No number is used again."
    if used == kept > 0:
        return f"{opening} No later entry had been written on this computer."
    return (
        f"{opening} This computer cannot tell whether any were written after that backup. If so, they are "
        f"not in this book, and the numbers from {kept + 1} on now belong to different entries."
    )


def say_started_afresh(used: int) -> str:
    return (
        f"Watchclock was started afresh, with no history. The book had reached entry {used}, and those "
        "entries are not in this one. No number is used again."
    )


def for_the_client(
    entry: Entry, earlier: Sequence[Entry], is_released: Callable[[int], bool]
) -> ReleasedEntry:
    """What the client reads of an entry. It lacks the closing note, which may be newer than the release.

    `earlier` are the entries that it corrects, latest first.
    """
    undecided = takewhile(lambda each: not (each.released or each.withheld_at), earlier)
    still_an_incident = takewhile(lambda each: each.category == INCIDENT, [entry, *earlier])
    *_, incident = [entry, *still_an_incident]
    return ReleasedEntry(
        number=entry.number,
        category=entry.category,
        text=entry.text,
        by=entry.by,
        happened_at=entry.happened_at,
        written_at=entry.written_at,
        about=entry.about,
        photos=entry.photos + sum(each.photos for each in undecided),
        corrects=entry.corrects if entry.corrects and is_released(entry.corrects) else None,
        corrected_by=list(filter(is_released, entry.corrected_by)),
        is_corrected=bool(entry.corrected_by),
        open=incident.open,
        closed_at=incident.closed_at,
    )
