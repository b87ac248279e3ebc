"""What the demo's people write down: their shifts, the occurrence book, and reasons."""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from typing import Any

from watchclock.simulation.rehearsal import Rehearsal
from watchclock_shared.features.book.messages import AskEntryWritten, ReleaseEntry, WriteEntry
from watchclock_shared.features.handover.messages import AskHandover, summarise
from watchclock_shared.features.reasons.messages import GiveRoundReason, ReleaseReason
from watchclock_shared.features.rounds.messages import AskRound, AskRounds
from watchclock_shared.features.shifts.messages import AcceptedHandover, SignOff, SignOn
from watchclock_shared.site.model import Site
from watchclock_shared.time.durations import DAY, HOUR, MINUTE

from .guards import SHIFT, guard_at
from .scene import broken_gate

_NOTE = "The lift engineer is due at the Lobby. His pass is in the top drawer, with the Pump Room key."
_REASON = "Was escorting the ambulance crew to flat 12"


class Paperwork:
    def __init__(self, rehearsal: Rehearsal, site: Site, now: int) -> None:
        self._rehearsal = rehearsal
        self._site = site
        self._now = now

    def chores(self) -> list[tuple[int, Callable[[], None]]]:
        """Each with the time at which it is done."""
        now = self._now
        latest_change = now - now % SHIFT
        chores: list[tuple[int, Callable[[], None]]] = [
            (at, partial(self._change_shift, is_latest=at == latest_change))
            for at in range(latest_change, now - 7 * DAY, -SHIFT)
        ]
        return [
            *chores,
            (now - 3 * DAY, self._report_a_lamp),
            (now - 12 * HOUR, self._give_a_reason),
            (now - 2 * HOUR, self._note_a_delivery),
            (now - 25 * MINUTE, self._report_the_gate),
        ]

    def _change_shift(self, is_latest: bool) -> None:
        """Signs one guard off and the next on.

        Only the latest has a handover, since working one out for each would slow the demo's start.
        """
        ask = self._rehearsal.ask
        ask(SignOff(_NOTE if is_latest else None, **self._signed_by_guard(ago=SHIFT)))
        accepted = None
        if is_latest:
            handover = ask(AskHandover())
            accepted = AcceptedHandover(summarise(handover), [alert.id for alert in handover.cleared.shown])
        ask(SignOn(accepted, **self._signed_by_guard()))

    def _report_a_lamp(self) -> None:
        text = "The lamp over bay 14 is out, and that corner is dark. Reported to the building manager."
        number = self._write("maintenance", "car-park", text)
        self._rehearsal.ask(ReleaseEntry(number, **self._signed_by_supervisor()))

    def _note_a_delivery(self) -> None:
        self._write("delivery", "lobby", "Two parcels for flat 7, left in the guard room.")

    def _report_the_gate(self) -> None:
        text = "The gate hangs off its top hinge and will not lock. Nobody seen. Coned off for now."
        self._write("incident", "north-gate", text, broken_gate())

    def _give_a_reason(self) -> None:
        for each in self._rehearsal.ask(AskRounds(start=self._now - DAY)).items:
            if each.verdict == "missed":
                ago = self._rehearsal.time.now - each.opens_at
                self._rehearsal.ask(GiveRoundReason(each.id, _REASON, **self._signed_by_guard(ago)))
                (given,) = self._rehearsal.ask(AskRound(each.id)).reasons
                self._rehearsal.ask(ReleaseReason(given.number, **self._signed_by_supervisor()))

    def _write(self, category: str, checkpoint: str, text: str, *photos: bytes) -> int:
        """Returns the entry's number."""
        key = self._rehearsal.rpc.new_id()
        entry = WriteEntry(
            key=key,
            text=text,
            category=category,
            checkpoint=checkpoint,
            photos=[b64encode(photo).decode() for photo in photos],
            **self._signed_by_guard(),
        )
        self._rehearsal.ask(entry)
        return self._rehearsal.ask(AskEntryWritten(key)).number

    def _signed_by_supervisor(self) -> dict[str, Any]:
        return {"id": self._rehearsal.rpc.new_id(), "author": "Supervisor", "role": "supervisor"}

    def _signed_by_guard(self, ago: int = 0) -> dict[str, Any]:
        guard = guard_at(self._site, self._rehearsal.time.now - ago)
        command_id = self._rehearsal.rpc.new_id()
        return {"id": command_id, "author": guard.label, "author_id": f"key:{guard.id}", "role": "guard"}
