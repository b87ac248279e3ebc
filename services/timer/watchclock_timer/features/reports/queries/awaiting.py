"""Lists what awaits a supervisor's release. It is no part of the report, which the client reads."""

from watchclock_shared.features.reports.messages import AskAwaitingRelease, Awaiting
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.book.queries import as_released
from watchclock_timer.features.book.store import EntryStore
from watchclock_timer.features.reasons.queries import with_subject
from watchclock_timer.features.reasons.store import ReasonStore


def awaiting_release(snapshot: Snapshot, ask: AskAwaitingRelease) -> Awaiting:
    book = snapshot.ledger[EntryStore]
    period = (ask.start, ask.end)
    numbers = book.undecided(period)[::-1]
    stored = snapshot.ledger[ReasonStore].undecided(period)[::-1]
    reasons = [reason for each in stored if (reason := with_subject(snapshot, each))]
    entries = map(book.get, numbers[: ask.limit])
    return Awaiting(
        count=len(numbers) + len(reasons),
        entries=[as_released(snapshot, entry) for entry in entries],
        reasons=reasons[: ask.limit],
    )
