"""Gathers what a mail lists under "Changed since it was reported", from the amendments to sealed days."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from watchclock_shared.errors import Refusal
from watchclock_shared.features.rounds.messages import RoundVerdict, route_of
from watchclock_shared.features.sent_reports.messages import (
    AmendedEntry,
    AmendedReason,
    AmendedVerdict,
    Changes,
)
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.book.queries import as_released
from watchclock_timer.features.book.store import EntryStore
from watchclock_timer.features.checkpoints.store.lapses import ExcuseStore
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.reasons.queries import with_subject
from watchclock_timer.features.reasons.store import ReasonStore
from watchclock_timer.features.rounds.store import Plans
from watchclock_timer.features.seals.rules.amendments import Amendment, Why
from watchclock_timer.features.seals.rules.records import Row
from watchclock_timer.features.seals.store import AmendmentStore, SealStore

from .rules import Mailed, last_told, untold, with_parts_rejoined


def changes_since(snapshot: Snapshot, mailed: Sequence[Mailed], reported: Span) -> Changes:
    ledger = snapshot.ledger
    if not mailed:
        return Changes()
    last_amendment, last_seal = last_told(mailed)
    amendments = untold(ledger[AmendmentStore].after(last_amendment), mailed, reported)

    def of(table: str) -> list[Amendment]:
        return sorted(
            (each for each in amendments if each.change.table == table),
            key=lambda each: each.change.belongs_at,
        )

    visits = [each for each in of("visits") if "via" not in each.change.row and each.why.cause != "ended"]
    late_visits = sum(each.why.cause == "late_visit" for each in visits)
    return Changes(
        restores=ledger[SealStore].of_kind("restore", after=last_seal),
        verdicts=_verdicts(snapshot, with_parts_rejoined(of("verdicts")), of("excuses")),
        entries=list(_entries(snapshot, of("entries"))),
        reasons=list(_reasons(snapshot, of("reasons"))),
        late_visits=late_visits,
        moved_visits=len(visits) - late_visits,
    )


def _verdicts(
    snapshot: Snapshot, verdicts: list[Amendment], excuses: list[Amendment]
) -> list[AmendedVerdict]:
    """Each verdict that has changed, and each that is still "excused", but for something else."""
    changed = [each for each in verdicts if "verdict" in each.change.columns]
    found = []
    for amendment in changed:
        before, after = (row or {} for row in amendment.change[1:])
        row = before or after
        found.append(
            _verdict(
                snapshot, amendment, row["about"], row["at"], before.get("verdict"), after.get("verdict")
            )
        )
    for amendment in excuses:
        row = amendment.change.row
        is_told = any(
            each.change.row["about"] == row["checkpoint"]
            and row["start"] <= each.change.belongs_at <= row["end"]
            for each in changed
        )
        if amendment.why.cause == "excused" and not is_told:
            again = _verdict(snapshot, amendment, row["checkpoint"], row["start"], "excused", "excused")
            found += [again] if again.excuse == row["reason"] else []  # it may have been taken back since
    return sorted(found, key=lambda each: each.at)


def _verdict(
    snapshot: Snapshot,
    amendment: Amendment,
    about: str,
    at: int,
    was: RoundVerdict | None,
    now: RoundVerdict | None,
) -> AmendedVerdict:
    ledger = snapshot.ledger
    is_a_round = about not in ledger[Schedules].all
    terms = ledger[Plans][route_of(about)] if is_a_round else ledger[Schedules][about]
    standing = [each for each in ledger[ExcuseStore].within(about, at, at) if each.taken_back_at is None]
    return AmendedVerdict(
        **amendment.why._asdict(),
        name=terms.latest.name,
        is_a_round=is_a_round,
        at=at,
        was=was,
        verdict=now,
        excuse=next(
            (each.reason for each in reversed(standing) if each.author == amendment.why.author), None
        ),
    )


def _entries(snapshot: Snapshot, amendments: list[Amendment]) -> Iterator[AmendedEntry]:
    for amendment in filter(_shows_to_the_client, amendments):
        with suppress(Refusal):  # someone has deleted it, which verifying tells of
            entry = snapshot.ledger[EntryStore].get(amendment.change.row["number"])
            released = as_released(snapshot, entry) if entry.released else None
            is_new = entry.released and not _is_released(amendment.change.before)
            why = Why("released", entry.released_by) if is_new else amendment.why
            yield AmendedEntry(**why._asdict(), number=entry.number, entry=released)


def _reasons(snapshot: Snapshot, amendments: list[Amendment]) -> Iterator[AmendedReason]:
    for amendment in filter(_shows_to_the_client, amendments):
        stored = snapshot.ledger[ReasonStore].get(amendment.change.row["number"])
        if found := stored and with_subject(snapshot, stored):
            reason = found.reason if found.reason.released_at else None
            yield AmendedReason(**amendment.why._asdict(), name=found.name, at=found.at, reason=reason)


def _shows_to_the_client(amendment: Amendment) -> bool:
    _, before, after = change = amendment.change
    if _is_released(before) != _is_released(after):
        return True
    return _is_released(after) and "open" in change.columns


def _is_released(row: Row | None) -> bool:
    return "released_at" in (row or {})
