"""Recomputes the chain, and compares the ledger with it. It only reads, so the timer need not be running."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from datetime import tzinfo
from typing import NamedTuple

from watchclock_shared.errors import Refusal
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.features.seals.messages import Seal
from watchclock_shared.storage.alchemy import StorageError
from watchclock_shared.text.times import say_stamp
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.ledger.ledger import Ledger

from .journal import Journal
from .rules.amendments import could_be_the_timers
from .rules.records import (
    SEALED,
    Lines,
    RowChange,
    changes_in,
    dated,
    fingerprint_of,
    heading,
    in_force,
    line_of,
    lines_in,
)
from .rules.verdicts import rejudged
from .store import AmendmentStore, Chains, SealStore, VerdictStore
from .verdicts import touched_since_amending, verdicts_during

_MANGLED = (
    *StorageError,
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    OverflowError,
    IndexError,
    Refusal,
)
"""What reading a row may raise, once someone has put any value at all in it."""
_NAMED_BY = ("about", "checkpoint", "route", "device")


def differences(ledger: Ledger, zone: tzinfo) -> Iterator[str]:
    """A sentence for each thing that has changed with no recorded cause. None quotes what anyone wrote."""
    try:
        yield from _differences(ledger, zone)
    except _MANGLED as error:
        yield f"The ledger holds something that Watchclock cannot have written ({type(error).__name__})."


def _differences(ledger: Ledger, zone: tzinfo) -> Iterator[str]:
    chain = ledger[Chains].latest
    seals = ledger[SealStore].whole_chain()
    standing = in_force(seals)
    # Pruning deletes a day's rows a little before its record.
    compared = {
        seal.number
        for seal in standing
        if seal.number > chain.pruned_to and seal.start >= ledger.head.kept_since
    }
    caused = _caused(ledger)
    touched = touched_since_amending(ledger[Journal], chain.redated_from)
    number, previous, sealed_until = 0, "", 0
    for seal, covers_from in seals:
        name = f"Seal {seal.number}, from {say_stamp(seal.start, zone)},"
        record = ledger[SealStore].record(seal.number)
        if seal.number != number + 1:
            yield _missing(number + 1, seal.number - 1)
        elif record and fingerprint_of(record, previous) != seal.fingerprint:
            yield f"{name} does not match its fingerprint."
        elif covers_from != sealed_until and seal.kind != "clock":
            yield f"{name} does not start where the one before it ended."
        number, previous = seal.number, seal.fingerprint
        sealed_until = covers_from if seal.lost_to else seal.end
        if record is None:
            if seal.number > chain.pruned_to:
                yield f"{name} has lost its record."
            continue
        first_line, lines = lines_in(record)
        if first_line != heading(seal, covers_from):
            yield f"{name} has had its dates or its kind changed."
        elif seal.number in compared:
            changes = list(_uncaused(ledger, seal, covers_from, lines, caused))
            yield from (_say(each, zone) for each in changes)
            if not changes:  # or each would be told again, as the verdict that it changes
                yield from _verdicts_that_differ(ledger, seal, touched, zone)
    if number < chain.number:
        yield _missing(number + 1, chain.number)
    elif (number, previous, sealed_until) != (chain.number, chain.fingerprint, chain.sealed_until):
        yield "The chain of seals does not end where Watchclock left it."


class _Caused(NamedTuple):
    """A row that came, or went, for a recorded cause."""

    belongs_at: int
    after_seal: int
    line: str
    sign: int


def _caused(ledger: Ledger) -> list[_Caused]:
    is_redating = ledger[Chains].latest.redated_from is not None
    changes = [(change, FOREVER, is_redating) for change in changes_in(ledger[Journal].waiting())]
    changes += [
        (each.change, each.after_seal, each.why.cause == "redated")
        for each in ledger[AmendmentStore].after(0)
    ]
    return sorted(
        _Caused(dated(change.table, row), after_seal, line_of(change.table, row), sign)
        for change, after_seal, was_redated in changes
        if could_be_the_timers(change, was_redated)
        for row, sign in ((change.before, -1), (change.after, 1))
        if row
    )


def _uncaused(
    ledger: Ledger, seal: Seal, covers_from: int, sealed: list[str], caused: list[_Caused]
) -> Iterator[RowChange]:
    start = max(covers_from, ledger.head.kept_since)
    surplus: Lines = Counter()
    for table in SEALED:
        surplus.update(ledger[Journal].lines_during(table, (start, seal.end)))
    surplus.subtract(sealed)
    first, last = (bisect_left(caused, at, key=lambda each: each.belongs_at) for at in (start, seal.end))
    for each in caused[first:last]:
        if each.after_seal >= seal.number:
            surplus[each.line] -= each.sign
    return (change for change in changes_in(surplus) if change.belongs_at >= start)


def _verdicts_that_differ(ledger: Ledger, seal: Seal, touched: list[Span], zone: tzinfo) -> Iterator[str]:
    """Finds a verdict that was changed from outside the day's rows, as by editing a route's terms."""
    period = (seal.start, seal.end)
    sealed = ledger[VerdictStore].during(period)
    fresh = verdicts_during(ledger, period, ledger.head.judged_until)
    standing = {
        each.key: each.verdict
        for each in rejudged(sealed, fresh, touched, ledger[Chains].latest.sealed_until)
    }
    found = {each.key: each.verdict for each in fresh}
    for at, about in sorted(key for key in standing | found if standing.get(key) != found.get(key)):
        was, now = (
            ROUND_WORDS[verdicts[at, about]] if (at, about) in verdicts else "None"
            for verdicts in (standing, found)
        )
        which = f'The verdict of "{about}", dated {say_stamp(at, zone)},'
        yield f'{which} was sealed as "{was}" and now reads "{now}".'


def _missing(first: int, last: int) -> str:
    return f"Seal {first} is missing." if first == last else f"Seals {first} to {last} are missing."


def _say(change: RowChange, zone: tzinfo) -> str:
    row = change.before or change.row
    noun = SEALED[change.table].noun
    what = (
        f"{noun.capitalize()} {row['number']}" if SEALED[change.table].key == ("number",) else f"The {noun}"
    )
    where = next((f' of "{row[name]}"' for name in _NAMED_BY if row.get(name)), "")
    which = f"{what}{where}, dated {say_stamp(dated(change.table, row), zone, seconds=True)},"
    if change.before and change.after:
        return f"{which} has been changed ({', '.join(change.columns)})."
    return f"{which} has been {'added' if change.after else 'deleted'}."
