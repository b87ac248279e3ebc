"""Keeps the ledger's time running at real speed through outages and changes of the computer's clock."""

from collections.abc import Sequence
from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.engine.alerts import AboutClock
from watchclock_shared.features.engine.messages import SettleClock
from watchclock_shared.messages.records import STEP_FORWARD, ClockStep, Downtime, DowntimeCause
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine import alerts
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.store import Store
from watchclock_timer.engine.runner import Runner
from watchclock_timer.engine.unwatched import DUTY_HOURS, WHOLE_SITE, Unwatched

from . import rules
from .moving import misjudged_duty, moved_alert, reopened_outage
from .rules import open_question

_CLOCK = "the computer's clock"


class Timekeeper:
    """Turns ingest's stamps, which are by the computer's clock, into the ledger's time. This turns those
    stamps into the ledger's time.

    The two are the same unless the clock is known to be wrong. `rules.py` decides that.
    """

    def __init__(
        self, context: Context, runner: Runner, stores: Sequence[type[Store]], earliest: int
    ) -> None:
        self._context = context
        self._ledger = context.ledger
        self._runner = runner
        self._stores = stores
        self._earliest = earliest

    def ledger_time(self, wall: int) -> int:
        return wall + self._ledger.head.clock.lead

    def advance(self, to: int) -> None:
        """Judges all that falls due before that time."""
        context = self._context
        for due in context.agenda.before(to):
            context.now = max(context.now, due.at)
            self._runner.judge(due)
        context.now = max(context.now, to)

    def begin(self, wall: int) -> None:
        """Starts the ledger's time, when ingest is heard for the first time ever."""
        at = max(wall, self._earliest)
        self._context.now = at
        self._ledger.head = replace(self._ledger.head, began_at=at)
        self._runner.begin(at)
        if wall < at:
            self._read_clock(wall, at_start=True)

    def take_step(self, step: ClockStep) -> None:
        self.advance(self.ledger_time(step.was))
        self._read_clock(step.at, at_start=False)

    def take_downtime(self, downtime: Downtime) -> None:
        context = self._context
        if downtime.since is not None:
            self.advance(self.ledger_time(downtime.since))
        if downtime.cause == "asleep":
            # Ingest ran throughout, so it measured this outage itself.
            self._outage(self.ledger_time(downtime.at), downtime.cause)
        elif downtime.at >= max(context.now - STEP_FORWARD, self._earliest):
            self._set_lead(0)
            if downtime.since is not None or downtime.at > context.now:
                self._outage(downtime.at, downtime.cause)
        else:
            # The clock is no guide to how long this outage was, so we take it to have been no time at all.
            if downtime.since is not None:
                self._outage(context.now, downtime.cause)
            self._read_clock(downtime.at, at_start=True)

    def follow_answer(self) -> None:
        """Re-dates the ledger if an admin has said that the computer's clock is right."""
        clock = self._ledger.head.clock
        if clock.question and clock.answered_yes:
            wall = self._context.now - clock.lead
            self._set_state(replace(clock, question=None, answered_yes=False))
            if self._redate(rules.correction_if_confirmed(clock.question)):
                self._read_clock(wall, at_start=False)

    def pull_back_future_times(self, now: int) -> None:
        """Brings times that lie in the future back to `now`.

        The timer dates edits and commands by its own clock, which may have been ahead of ingest's.
        """
        if max(self._ledger[store].latest_own_time() for store in self._stores) > now + STEP_FORWARD:
            self._redate(ClockCorrection(since=FOREVER - 1, by=0, latest=now))

    def _read_clock(self, wall: int, at_start: bool) -> None:
        context = self._context
        while True:
            head = self._ledger.head
            decision = rules.reading(
                head.clock,
                wall=wall,
                now=context.now,
                outages=self._ledger.stretches.outages_latest_first(),
                began_at=head.began_at,
                earliest=self._earliest,
                at_start=at_start,
            )
            # A correction may undo only an earlier one, and leave a remainder, so the clock is read again.
            if not isinstance(decision, rules.Redate) or not self._redate(decision.correction):
                break
        clock = self._ledger.head.clock
        if isinstance(decision, rules.Agree):
            self._set_lead(0)
        elif isinstance(decision, rules.Jump):
            self._set_lead(0)
            self._set_state(replace(self._ledger.head.clock, question=decision.question, answered_yes=False))
            self._outage(wall, "asleep")
        else:
            # We also come here if re-dating failed. Keeping to our own time then loses nothing.
            question = decision.question if isinstance(decision, rules.Hold) else None
            guessed_at = context.now if at_start else clock.guessed_at
            self._set_state(replace(clock, question=question, answered_yes=False, guessed_at=guessed_at))
            self._set_lead(context.now - wall)

    def _outage(self, end: int, cause: DowntimeCause) -> None:
        context = self._context
        start = context.now
        end = max(end, start + 1)  # however short it was, it breaks the watched time
        self._ledger.stretches.add(Unwatched(owner=WHOLE_SITE, start=start, end=end, cause=cause))
        context.outage = (start, end)
        self.advance(end)
        self._runner.hear(Arrival(Downtime(start, cause, at=end), end))

    def _redate(self, correction: ClockCorrection) -> bool:
        """Whether it worked."""
        context = self._context
        before = context.now

        def move_facts() -> None:
            clock = self._ledger.head.clock
            self._set_state(replace(clock, question=rules.question_after(clock.question, correction)))
            redate_ledger(context, self._stores, correction)
            if correction.by:
                clock = self._ledger.head.clock
                remembered = replace(
                    clock, last_correction=correction, corrected_at=correction(before), guessed_at=None
                )
                self._set_state(remembered)

        if not self._runner.run_step(_CLOCK, "check", move_facts, at=before):
            return False
        context.start_again_at(correction(before))
        self._runner.redated(correction)
        return True

    def _set_lead(self, lead: int) -> None:
        context = self._context
        clock = self._ledger.head.clock
        if lead and not clock.lead:
            self._ledger.stretches.add(Unwatched(owner=DUTY_HOURS, start=context.now, cause="clock"))
        if clock.lead and not lead:
            self._ledger.stretches.end(DUTY_HOURS, "clock", context.now)
            clock = replace(clock, guessed_at=None, question=None, answered_yes=False)
        clock = replace(clock, lead=lead)
        self._set_state(clock)
        alerts.carry_out(context, "clock_wrong", context.site.id, rules.clock_wrong(clock, context.now))

    def _set_state(self, clock: rules.ClockState) -> None:
        self._ledger.head = replace(self._ledger.head, clock=clock)


def redate_ledger(context: Context, stores: Sequence[type[Store]], correction: ClockCorrection) -> None:
    """Moves all that was recorded under a wrong clock. Monitors then work out again what follows from it."""
    ledger = context.ledger
    now = correction(context.now)
    alerts_before = {alert.id: alert for alert in ledger.alerts.changed_after(correction.unchanged_until)}
    for store in stores:
        ledger[store].redate(correction)
    if outage := reopened_outage(correction, ledger.stretches.outages_latest_first(), ledger.head.began_at):
        ledger.stretches.add(outage)
    if misjudged := misjudged_duty(correction, now):
        start, end = misjudged
        ledger.stretches.add(Unwatched(owner=DUTY_HOURS, start=start, end=end, cause="clock"))
    for alert in ledger.alerts.changed_after(correction.unchanged_until):
        # A mute keeps its length, so its own store has moved the end of it that an alert holds.
        moved = replace(moved_alert(alert, correction), muted_until=alert.muted_until)
        if moved != alerts_before[alert.id]:
            alerts.save(context, moved, "update", now)


def settle_clock(context: Context, command: SettleClock, now: int) -> None:
    """Takes an admin's word on which time was right.

    The ledger is re-dated at the next pulse, when no record is on its way under the old reading.
    """
    head = context.ledger.head
    question = open_question(head.clock, now)
    if question is None:
        raise Refusal("There is no question about the clock; someone may just have answered it", 409)
    if command.redate:
        clock = replace(head.clock, answered_yes=True)
        record_action(context, command, "redated", now, particulars=AboutClock(), duration=abs(question.by))
    elif question.kind == "jumped":
        clock = replace(head.clock, question=None)
        record_action(context, command, "kept_times", now, particulars=AboutClock())
    else:
        raise Refusal("If Watchclock's time is the right one, set the computer's clock to it", 409)
    context.ledger.head = replace(head, clock=clock)
