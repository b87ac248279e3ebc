"""Counts the rounds of long outages for the metrics, a few at a time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from watchclock_shared.messages.records import Downtime
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import is_long
from watchclock_timer.rules.round_verdicts import points_while_off, round_verdict
from watchclock_timer.rules.routes import skipped_after
from watchclock_timer.store.mutes import MuteStore
from watchclock_timer.store.rounds import Plans, RouteStates

_ALL_ROUTES = "all"
_EACH_SECOND = 2000
"""A year off may hold a million rounds, and no alarm may wait while they are counted."""


class SkippedRounds(Monitor):
    """Such rounds are never stored, so the routes' monitor does not count them as they close."""

    name = "rounds in a long outage"
    hears = (Downtime,)
    states = uses(RouteStates)

    def subjects(self) -> Iterable[str]:
        return [_ALL_ROUTES] if self.ledger[Plans].all else []

    def hear(self, arrival: Arrival) -> None:
        self.wake(_ALL_ROUTES)

    def judge(self, subject: str) -> None:
        ledger = self.ledger
        outages = list(filter(is_long, ledger.stretches.outages((0, FOREVER))))
        room = _EACH_SECOND
        for route, plan in ledger[Plans].all.items() if outages else ():
            state = ledger[RouteStates][route]
            if rounds := list(islice(skipped_after(route, plan, state.skipped_to, outages), room)):
                mutes = ledger[MuteStore].during((rounds[0].slot.due, FOREVER))
                verdicts = Counter(state.skipped)
                verdicts.update(
                    filter(None, (round_verdict(points_while_off(each, mutes)) for each in rounds))
                )
                ledger[RouteStates].put(
                    route, replace(state, skipped=dict(verdicts), skipped_to=rounds[-1].key)
                )
                room -= len(rounds)
            if not room:
                self.wake(subject, self.context.now + SECOND)
                return

    def redated(self, correction: ClockCorrection) -> None:
        """An outage that has been counted may have been no more than a wrong clock."""
        changed = self.ledger.stretches.outages((correction.unchanged_until - 1, FOREVER))
        changed_from = min([correction.unchanged_until, *(off for off, _ in changed)])
        for route, state in list(self.states.all.items()):
            if state.skipped_to >= (changed_from, 0, 0):
                self.states.put(route, replace(state, skipped={}, skipped_to=(0, 0, 0)))
        self.judge(_ALL_ROUTES)
