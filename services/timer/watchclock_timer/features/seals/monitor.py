"""Seals each day once it has settled, turns changes into amendments, and has the ledger verified."""

import hashlib
from collections.abc import Iterable
from functools import cache

from watchclock_shared.features.rounds.messages import route_of
from watchclock_shared.features.seals.alerts import SealBroken
from watchclock_shared.features.seals.messages import SealKind, Verified
from watchclock_shared.messages.evidence import Visit
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import DAY, FOREVER, HOUR, MINUTE, SECOND
from watchclock_shared.time.periods import day_at
from watchclock_shared.time.spans import Span, clip, merge
from watchclock_timer.engine import alerts
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Open, Resolve
from watchclock_timer.engine.ledger.ledger import uses
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.rounds.rules.timetable import LONGEST_WINDOW
from watchclock_timer.features.rounds.store import Plans

from .journal import Journal
from .rules import timing
from .rules.amendments import Why, bears_on_others, explain
from .rules.records import SEALED, changes_in, in_force
from .rules.verdicts import rejudged
from .store import AmendmentStore, Chains, SealStore, VerdictStore
from .verdicts import touched_since_amending, verdicts_during
from .verifying import differences

_SEALING = "sealing"
_AMENDING = "amending"
_VERIFYING = "verifying"
_GATHERING = 5 * SECOND
"""A phone's backlog comes as many scans, and should make one change of a verdict."""
_STILL_SETTLING = 3 * DAY
"""A device's next sign of life can settle a verdict this long afterwards, with no row changing."""
_LONGER_THAN_A_DAY = 26 * HOUR
_TIMES_AS_LONG = 5
"""The next seal waits so many times as long as the last took. So a backlog of days, as after an upgrade,
gets a fifth of the timer's time, however large the site or slow the computer."""


def watch_sealed_rows(context: Context) -> None:
    """Has every change that the timer makes to a sealed row noted, and soon made an amendment."""

    def is_noted(at: int) -> bool:
        if at < context.ledger.head.kept_since:
            return False  # it is being pruned
        context.agenda.wake(Seals.name, _AMENDING, context.now + _GATHERING)
        return True

    context.ledger[Journal].listen(is_noted)
    context.ledger[Journal].watch_until(context.ledger[Chains].latest.sealed_until)


class Seals(Monitor):
    name = "seals"
    chains = uses(Chains)
    journal = uses(Journal)

    def configure(self, since: int) -> None:
        if self.chains.latest.since is None:
            self.chains.change(since=since if self.context.now else 0)
        if self.context.perhaps_edited_since is not None:  # the ledger may have been edited too
            self._verify_in(MINUTE)

    def subjects(self) -> Iterable[str]:
        return [_AMENDING, _SEALING]

    def redated(self, correction: ClockCorrection) -> None:
        """Takes back the seals of any time that turns out to be still to come."""
        chain = self.chains.latest
        now = self.context.now
        self.chains.change(redated_from=min(correction.unchanged_until, chain.redated_from or FOREVER))
        if chain.sealed_until <= now:
            return
        seals = self.ledger[SealStore].whole_chain()
        first = next(seal for seal in in_force(seals) if seal.end > now)
        covers_from = dict(seals)[first]
        self.chains.change(sealed_until=covers_from)
        self.journal.watch_until(covers_from)
        self.ledger[VerdictStore].replace_during((covers_from, chain.sealed_until), set())
        self.ledger[SealStore].add_break("clock", first.start, chain.sealed_until, now)

    def judge(self, subject: str) -> None:
        if subject == _AMENDING:
            self._amend()
        elif subject == _SEALING:
            self._seal_if_due()
        else:
            self._verify_in(_LONGER_THAN_A_DAY)  # even if nothing is sealed meanwhile
            if self.chains.latest.number:
                self.context.errands.append(_verify)

    def _verify_in(self, wait: int) -> None:
        self.wake(_VERIFYING, max(self.context.now, self.context.outage[1], self.context.clock.now()) + wait)

    def _seal_if_due(self) -> None:
        now = self.context.now
        kind, period = self._next_period()
        # Not while an outage is being caught up with, since the first alert after it must not wait.
        if now < (earliest := max(period[1], self.context.outage[1] + _GATHERING)):
            self.wake(_SEALING, earliest)
            return
        due = timing.due_at(period, self.ledger[Plans].all.items())
        # The days that a restore lost do not wait, since they may have been mailed already.
        if not any(due <= (each.lost_to or 0) for each in self.ledger[SealStore].of_kind("restore")):
            due = timing.after_a_start(due, self.ledger.stretches.outages_latest_first())
        ready_at = due - 1  # so that a report which is due at the same instant finds its period sealed
        if now < ready_at:
            self.wake(_SEALING, ready_at)
        elif timing.is_clock_in_doubt(self.ledger.head.clock, now):
            self.wake(_SEALING, now + MINUTE)
        else:
            started = self.context.clock.running()
            self._seal(kind, period)
            self.wake(_SEALING, now + 1 + _TIMES_AS_LONG * (self.context.clock.running() - started))
            if period[1] == day_at(period[0], self.context.site.zone)[1]:
                self._verify_in(MINUTE)

    def _next_period(self) -> tuple[SealKind, Span]:
        site = self.context.site
        chain = self.chains.latest
        start = chain.sealed_until or day_at(self._history_begins(), site.zone)[0]
        _, midnight = day_at(start, site.zone)
        if midnight <= (chain.since or 0):
            return "upgrade", (start, midnight)
        return "day", timing.period_from(start, site)

    def _history_begins(self) -> int:
        head = self.ledger.head
        configured = (schedule.terms[0].since for schedule in self.ledger[Schedules].all.values())
        return max(head.began_at or min(configured, default=self.context.now), head.kept_since)

    def _seal(self, kind: SealKind, period: Span) -> None:
        start, end = period
        self._amend()
        if kind == "day":
            self._judge_again([(start - _STILL_SETTLING, start)], touched=[])
            self._amend()
        covered = (self.chains.latest.sealed_until, end)
        self.ledger[VerdictStore].replace_during(
            period, verdicts_during(self.ledger, period, self.context.now)
        )
        lines = [line for table in SEALED for line in self.journal.lines_during(table, covered)]
        now = max(self.context.now + 1, self.chains.latest.since or 0)
        self.ledger[SealStore].add(kind, period, now, lines)
        self.journal.watch_until(end)

    def _amend(self) -> None:
        """Turns what waits in the journal into amendments, with the verdicts that have changed for it."""
        redated_from = self.chains.latest.redated_from
        if redated_from is None and self.journal.is_empty():
            return
        self.chains.change(redated_from=None)
        touched = touched_since_amending(self.journal, redated_from)
        self._judge_again([(start - LONGEST_WINDOW, end + LONGEST_WINDOW) for start, end in touched], touched)
        changes = list(changes_in(self.journal.waiting()))
        self.journal.clear()
        alongside = list(filter(bears_on_others, changes))
        late_visits = cache(self._late_visits)
        redating = self._who_redated() if redated_from is not None else None
        for change in changes:
            why = redating or explain(change, alongside, late_visits)
            self.ledger[AmendmentStore].add(change, why, self.context.now)

    def _judge_again(self, periods: list[Span], touched: list[Span]) -> None:
        sealed_until = self.chains.latest.sealed_until
        verdicts = self.ledger[VerdictStore]
        for period in clip(merge(periods), self.ledger.head.kept_since, sealed_until):
            fresh = verdicts_during(self.ledger, period, self.context.now)
            verdicts.replace_during(period, rejudged(verdicts.during(period), fresh, touched, sealed_until))

    def _late_visits(self, about: str, span: Span) -> list[Visit]:
        plan = self.ledger[Plans].get(route_of(about)) if "." in about else None
        return [
            visit
            for checkpoint, visits in self.ledger[VisitStore].sent_late(span).items()
            if (plan.has_had(checkpoint) if plan else checkpoint == about)
            for visit in visits
            if visit.received_at > self.context.now - MINUTE
        ]

    def _who_redated(self) -> Why:
        """An admin, if he has just said which time was right. Otherwise the network put the clock right."""
        lately = (
            each for each in self.ledger.actions.latest_by_people(20) if each.at > self.context.now - HOUR
        )
        return Why("redated", next((each.author for each in lately if each.kind == "redated"), None))


def _verify(snapshot: Snapshot) -> Verified:
    digest = hashlib.sha256()
    count = 0
    first = ""
    for count, difference in enumerate(differences(snapshot.ledger, snapshot.site.zone), 1):  # noqa: B007
        first = first or difference
        digest.update(difference.encode())
    return Verified(count, first, digest.hexdigest() if count else "")


def take_verification(context: Context, found: Verified, now: int) -> None:
    """Opens an alert for differences that nobody has been told of, or ends it if there are none."""
    chains = context.ledger[Chains]
    if found.digest == chains.latest.told:
        return
    chains.change(told=found.digest)
    facts = SealBroken(differences=found.differences, first=found.first)
    decision = Open(facts, since=now, replaces="superseded") if found.differences else Resolve("corrected")
    alerts.carry_out(context, "seal_broken", context.site.id, decision, now)
