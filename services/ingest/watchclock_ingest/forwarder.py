"""Sends the spool to the timer: one batch at a time, again and again until it is confirmed."""

from watchclock_shared.messages.records import PULSE_EVERY, Confirmation, Position
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import SECOND

from .spool import BATCH_RECORDS, Spool

_CLOSEST_PULSES = 100
_TIMER_STARTS_WITHIN = 5 * SECOND
GATHER = 40
"""Under load, batches go this many milliseconds apart, so that many records share the ledger's commit."""
LONGEST_GATHER = 200
"""A flood waits a millisecond for each record in the last batch, up to this long, and so costs less."""


class Forwarder:
    """Keeps the timer up to date with the spool.

    A batch goes at least once a second. It holds the oldest records that are not yet confirmed, so it is
    also the resend of one that the bus dropped. With no records it is the pulse that says we are listening.
    """

    def __init__(self, host: Host, spool: Spool) -> None:
        self._rpc = host.rpc
        self._clock = host.clock
        self._spool = spool
        self._pulse = Every(host.clock, PULSE_EVERY)
        self._gather = Every(host.clock, GATHER)
        self._awaited: set[Position] = set()  # where each unconfirmed batch ended
        self._sent_at = host.clock.running()
        self._timer_may_be_starting_until = self._sent_at + _TIMER_STARTS_WITHIN
        host.rpc.on(Confirmation, self._confirmed, host.post)

    def tick(self) -> int:
        """Returns the milliseconds until it should be called again."""
        if self._pulse.due():
            self._send()
        elif self._spool.backlog and not self._awaited:
            batch_is_full = self._spool.backlog >= BATCH_RECORDS
            if not batch_is_full and not self._gather.due():
                return self._gather.wait()
            self._send()
        return self._pulse.wait()

    def _send(self) -> None:
        batch = self._spool.next_batch()
        self._pulse.restart()
        self._sent_at = self._clock.running()
        if batch.records and self._sent_at < self._timer_may_be_starting_until:
            # It takes longer to start than we do, and an alarm must not then wait a second for the resend.
            self._pulse.restart(_CLOSEST_PULSES)
        if len(batch.records) > GATHER:
            self._gather.restart(min(len(batch.records), LONGEST_GATHER))
        if batch.records:
            # A resend may be longer than the first try, and either may be the one that is confirmed.
            self._awaited.add(batch.end)
        self._rpc.tell("timer", batch)

    def _confirmed(self, confirmation: Confirmation) -> None:
        self._timer_may_be_starting_until = 0
        self._clock.follow(confirmation.now, confirmation.lead)
        if confirmation.pulse_in is not None:
            # However much falls due, pulses stay far enough apart to cost little.
            wanted_at = self._sent_at + max(confirmation.pulse_in, _CLOSEST_PULSES)
            self._pulse.restart(min(wanted_at - self._clock.running(), self._pulse.wait()))
        if confirmation.position in self._awaited:
            self._spool.confirmed = confirmation.position
            self._awaited.clear()
