"""Calls the monitors, one contained step at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from watchclock_shared.messages.records import Record
from watchclock_shared.messages.wire import decode, encode
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import SECOND

from .agenda import Due
from .arrivals import Arrival
from .context import Context
from .faults import Faults
from .ledger.faults import FailingStep, Step
from .monitor import EVERY_SUBJECT, Monitor
from .unwatched import WHOLE_SITE, Unwatched
from .vitals import Vitals


class Runner:
    """Calls the monitors so that, whatever one raises, the others still run and no record is lost.

    A record that a monitor fails on is set aside for that monitor alone. Any other step that fails is noted,
    and tried again until it works. Either way an alert opens, and the time concerned becomes doubtful.
    """

    def __init__(self, context: Context, faults: Faults, monitors: Sequence[type[Monitor]]) -> None:
        self._context = context
        self._ledger = context.ledger
        self._faults = faults
        self._monitors = {monitor.name: monitor(context) for monitor in monitors}
        self._hearing: dict[type[Record], list[Monitor]] = defaultdict(list)
        for monitor in self._monitors.values():
            for sort in monitor.hears:
                self._hearing[sort].append(monitor)

    def configure(self, since: int) -> None:
        for monitor in self._monitors.values():
            self._configure(monitor, since)

    def begin(self, at: int) -> None:
        for monitor in self._monitors.values():
            self._run(monitor, "begin", partial(monitor.begin, at), at)

    def redated(self, correction: ClockCorrection) -> None:
        for monitor in self._monitors.values():
            self._run(monitor, "redated", partial(monitor.redated, correction), self._context.now)
            self._wake_all(monitor)

    def check(self, vitals: Vitals) -> None:
        for monitor in self._monitors.values():
            self.run_step(monitor.name, "check", partial(monitor.check, vitals), vitals.now)

    def judge(self, due: Due) -> None:
        context = self._context
        monitor = self._monitors[due.monitor]

        def judge_subject() -> None:
            context.being_judged = (due.monitor, due.subject)
            try:
                monitor.judge(due.subject)
            finally:
                context.being_judged = None

        self._run(monitor, "judge", judge_subject, context.now, due.subject)

    def hear(self, arrival: Arrival) -> None:
        for monitor in self._hearing[type(arrival.record)]:
            if not self._faults.careful:
                monitor.hear(arrival)  # as `attempt` would, but this runs for every check-in
            elif error := self._faults.attempt(monitor.hear, arrival).error:
                self._ledger.set_aside.add(monitor.name, arrival.at, encode(arrival).decode())
                self._faults.tell(monitor.name, error, self._context.now)
                self._doubt_without(monitor, arrival, monitor.name)

    def hear_again(self, name: str, body: str, at: int) -> Exception | None:
        """Has a monitor hear a record that was set aside for it, and gives the error if it fails again."""

        def hear() -> None:
            self._monitors[name].hear(decode(Arrival, body).made_stale(at))

        return self._faults.attempt(hear).error

    def doubt_without(self, arrival: Arrival, part: str) -> None:
        """Puts in doubt whatever the monitors needed a record for, when none got it because `part` failed."""
        for monitor in self._monitors.values():
            self._doubt_without(monitor, arrival, part)

    def doubt_whole_site(self, times: Iterable[int], part: str) -> None:
        """Puts those moments in doubt everywhere, for a record that may have been any visit."""
        self._add_doubt(
            part, [Unwatched(owner=WHOLE_SITE, start=at, end=at + SECOND, cause="fault") for at in times]
        )

    def retry_failing_steps(self, now: int) -> None:
        for key, failing in list(self._ledger.failing_steps.all.items()):
            monitor = self._monitors.get(failing.part)
            if monitor and failing.step == "judge":
                monitor.wake(failing.subject)
            elif monitor and failing.step == "configure":
                self._configure(monitor, max(now, self._context.now))
            elif monitor and failing.step == "begin":
                self._run(monitor, "begin", partial(monitor.begin, failing.since), now)
            elif monitor and failing.step == "redated":
                correction = self._ledger.head.clock.last_correction or ClockCorrection(now, 0)
                self._run(monitor, "redated", partial(monitor.redated, correction), now)
            elif failing.step != "check":
                self._ledger.failing_steps.remove(key)  # this release has no such monitor

    def run_step(
        self, part: str, step: Step, work: Callable[[], object], at: int, subject: str = EVERY_SUBJECT
    ) -> bool:
        """Whether it worked."""
        key = _key(part, step, subject)
        was_failing = key in self._ledger.failing_steps.all
        error = self._faults.attempt(work).error
        if error:
            self._faults.tell(part, error, at)
            if not was_failing:
                self._ledger.failing_steps.put(key, FailingStep(part, step, subject, since=at))
        elif was_failing:
            self._ledger.failing_steps.remove(key)
            self._faults.resolve_if_mended(part)
        return error is None

    def _configure(self, monitor: Monitor, since: int) -> None:
        self._run(monitor, "configure", partial(monitor.configure, since), since)
        self._wake_all(monitor)

    def _wake_all(self, monitor: Monitor) -> None:
        for subject in self._faults.attempt(monitor.subjects).result or ():
            monitor.wake(subject)

    def _run(
        self, monitor: Monitor, step: Step, work: Callable[[], None], at: int, subject: str = EVERY_SUBJECT
    ) -> None:
        """Runs a step without which the monitor judges nothing of `subject`, and doubts that if it fails."""
        failing = self._ledger.failing_steps.get(_key(monitor.name, step, subject))

        def work_and_recover() -> None:
            work()
            if failing and step == "judge":
                monitor.recover(subject, failing.since)

        if not self.run_step(monitor.name, step, work_and_recover, at, subject) and not failing:
            doubts = self._faults.attempt(monitor.doubt_while_failing, subject).result
            self._add_doubt(monitor.name, doubts or [])

    def _doubt_without(self, monitor: Monitor, arrival: Arrival, part: str) -> None:
        doubts = self._faults.attempt(monitor.doubt_without, arrival).result
        if doubts is None:  # the monitor is too broken even to say
            self.doubt_whole_site(arrival.possible_times(), part)
        else:
            self._add_doubt(part, doubts)

    def _add_doubt(self, part: str, doubts: list[Unwatched]) -> None:
        for doubt in self._faults.add_doubt(part, doubts):
            for monitor in self._monitors.values():
                self._faults.attempt(monitor.reconsider, doubt)


def _key(part: str, step: Step, subject: str) -> str:
    return f"{part}/{step}/{subject}"
