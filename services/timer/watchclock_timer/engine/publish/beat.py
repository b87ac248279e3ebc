"""The beat, by which the web service and the notifier know that the timer is judging, and how far."""

from watchclock_shared.messages.status import Beat
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import SECOND
from watchclock_timer.engine.clock.rules import open_question
from watchclock_timer.engine.transaction import Committed

_LONGEST_PAUSE = SECOND + SECOND // 2
"""Pulses come each second and each sets off a beat, so this matters only when they stop."""
_WORTH_SAYING = SECOND // 2


class BeatPublisher:
    """Sends a beat after each commit, and about each second otherwise."""

    def __init__(self, host: Host, epoch: str) -> None:
        self._host = host
        self._epoch = epoch
        self._last: Beat | None = None
        self._pause = Every(host.clock, _LONGEST_PAUSE)
        self._notifier_time = Every(host.clock, SECOND)

    def tick(self, committed: Committed, listening: bool, problem: str | None) -> int:
        """Gives the time until the next beat is due."""
        clock = self._host.clock
        now = clock.now()
        beat = Beat(
            now=now,
            lead=clock.lead(),
            clock_wrong=committed.clock.lead != 0 or clock.wall() < clock.earliest,
            clock_question=open_question(committed.clock, now),
            last_correction=committed.clock.last_correction,
            judged_until=committed.judged_until or None,
            head=committed.sequence,
            # Screens show every checkpoint as blind while ingest is not listening, with no commit.
            revision=f"{self._epoch}-{committed.commits}-{listening:d}",
            problem=problem,
        )
        last = self._last
        if last is None or _says_something_new(beat, last) or self._pause.wait() <= 0:
            self._pause.restart()
            self._last = beat
            self._host.rpc.tell("web", beat)
            # The notifier cares only for the feed, so most commits need not wake it.
            if (
                last is None
                or last.head != beat.head
                or last.last_correction != beat.last_correction
                or self._notifier_time.due()
            ):
                self._host.rpc.tell("notifier", beat)
        return self._pause.wait()


def _says_something_new(beat: Beat, last: Beat) -> bool:
    moved = (beat.judged_until or 0) - (last.judged_until or 0)
    return beat.revision != last.revision or beat.problem != last.problem or moved >= _WORTH_SAYING
