"""Plays a scenario, and compares what happened with what was expected."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory

from watchclock_shared.features.checkpoints.messages import MuteFor
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.rounds.messages import MuteRoute, Round
from watchclock_shared.features.rounds.words import POINT_WORDS
from watchclock_shared.features.shifts.messages import SignOff, SignOn
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.messages.records import Downtime
from watchclock_shared.text.times import say_time
from watchclock_shared.time.durations import SECOND, spell_duration
from watchclock_shared.time.spans import merge

from .rehearsal import Rehearsal, check_in
from .scenario import Scenario, Step

TOLERANCE = 2 * SECOND


@dataclass(frozen=True)
class Outcome:
    """An alert, a lapse or a round, expected or real. Times are offsets from the start."""

    what: str
    start: int
    end: int | None
    result: str | None
    text: str = ""
    is_a_deadline: bool = False  # it has only a `start`, which is when it fell due

    def matches(self, real: "Outcome") -> bool:
        return (
            self.what == real.what
            and self.result in (None, real.result)
            and (self.end is None) == (real.end is None)
            and abs(self.start - real.start) <= TOLERANCE
            and abs((self.end or 0) - (real.end or 0)) <= TOLERANCE
        )

    def __str__(self) -> str:
        return self.told(_offset)

    def told(self, say_when: Callable[[int], str]) -> str:
        end = "onward" if self.end is None else f"to {say_when(self.end)}"
        when = f"due {say_when(self.start)}" if self.is_a_deadline else f"{say_when(self.start)} {end}"
        return f"{self.what}: {when}" + (f", {self.result}" if self.result else "")


@dataclass(frozen=True)
class _PowerReturns:
    off_at: int


def perform(scenario: Scenario, rehearsal: Rehearsal) -> None:
    start = scenario.start
    end = scenario.scenario.end
    cuts = merge((step.at, step.until or 0) for step in scenario.scenario.steps if step.power)
    timeline: list[tuple[int, Step | _PowerReturns]] = [(back, _PowerReturns(off)) for off, back in cuts]
    for at, arrival in _arrivals(scenario):
        if not any(off <= at < back for off, back in cuts):
            timeline.append((at, arrival))
    for at, step in sorted(timeline, key=lambda moment: moment[0]):
        if at > end:
            break
        if isinstance(step, _PowerReturns):
            rehearsal.pulse(start + step.off_at)
            rehearsal.hear(start + at, Downtime(start + step.off_at, "off"))
        elif step.heartbeats:
            rehearsal.hear(start + at, Heard(step.heartbeats))
        elif step.visit:
            happened = start + (at if step.happened is None else step.happened)
            rehearsal.hear(start + at, check_in(scenario.checkpoint[step.visit], happened, start + at))
        elif step.restart:
            rehearsal.restart_timer(start + at)
        elif guard := step.sign_on or step.sign_off:
            rehearsal.pulse(start + at)
            sign = SignOn if step.sign_on else SignOff
            rehearsal.ask(
                sign(id=rehearsal.rpc.new_id(), author=guard, author_id=f"person:{guard}", role="guard")
            )
        elif (muted := step.mute or step.mute_route) and step.until:
            rehearsal.pulse(start + at)
            order_id = rehearsal.rpc.new_id()
            mute = MuteRoute if step.mute_route else MuteFor
            rehearsal.ask(
                mute(muted, step.until - at, "Muted", id=order_id, author="scenario", role="supervisor")
            )
    # If the power is still off at the end, nothing has been judged since it went.
    rehearsal.pulse(start + next((off for off, back in cuts if off <= end < back), end + 1))


def play(scenario: Scenario) -> tuple[list[Alert], list[Lapse], list[Round]]:
    with TemporaryDirectory(prefix="watchclock-") as folder:
        rehearsal = Rehearsal(scenario, Path(folder), scenario.start)
        perform(scenario, rehearsal)
        result = rehearsal.alerts(), rehearsal.lapses(), rehearsal.rounds()
        rehearsal.close()
    return result


def judge_scenario(scenario: Scenario) -> tuple[list[Outcome], list[str]]:
    """What happened, and how that differs from what was expected."""
    alerts, lapses, rounds = play(scenario)

    def since_start(at: int | None) -> int | None:
        return None if at is None else at - scenario.start

    real_alerts = [
        Outcome(
            f"alert {a.rule} {a.subject}",
            a.opened_at - scenario.start,
            since_start(a.resolved_at),
            a.reason,
            f"{a.title}. {a.detail}",
        )
        for a in alerts
    ]
    real_lapses = [
        Outcome(f"lapse {x.checkpoint}", x.start - scenario.start, since_start(x.end), x.verdict)
        for x in lapses
    ]
    real_rounds = [
        _round(
            each.route,
            each.due_at - scenario.start,
            each.verdict,
            each.visited,
            each.flags,
            _say_round(each, scenario.zone),
        )
        for each in rounds
        if each.due_at < scenario.start + scenario.scenario.end
    ]
    differences: list[str] = []
    if scenario.expect and scenario.expect.alerts is not None:
        wanted = [
            Outcome(f"alert {a.rule} {a.subject}", a.opened, a.resolved, a.reason)
            for a in scenario.expect.alerts
        ]
        differences += _differences(wanted, real_alerts)
    if scenario.expect and scenario.expect.lapses is not None:
        wanted = [Outcome(f"lapse {x.checkpoint}", x.start, x.to, x.verdict) for x in scenario.expect.lapses]
        differences += _differences(wanted, real_lapses)
    if scenario.expect and scenario.expect.rounds is not None:
        wanted = [_round(x.route, x.due, x.verdict, x.visited, x.flags) for x in scenario.expect.rounds]
        differences += _differences(wanted, real_rounds)
    return real_alerts + real_lapses + real_rounds, differences


def _round(
    route: str, due: int, verdict: str | None, visited: int, flags: Sequence[str], text: str = ""
) -> Outcome:
    result = ", ".join([verdict or "open", f"{visited} visited", *sorted(flags)])
    return Outcome(f"round {route}", due, None, result, text, is_a_deadline=True)


def _say_round(round: Round, zone: tzinfo) -> str:
    """Its hours by the site's clock, and the points that were not visited."""
    opened = say_time(round.opens_at, zone, round.opens_at)
    sentences = [f"From {opened} to {say_time(round.due_at, zone, round.opens_at)}."]
    for verdict, word in POINT_WORDS.items():
        names = [point.name for point in round.points if point.verdict == verdict]
        if names and verdict != "visited":
            sentences.append(f"{word}: {', '.join(names)}.")
    return " ".join(sentences)


def _arrivals(scenario: Scenario) -> Iterator[tuple[int, Step]]:
    for step in scenario.scenario.steps:
        if step.heartbeats and step.every:
            last = min(step.until or 0, scenario.scenario.end)
            yield from ((at, step) for at in range(step.at, last + 1, step.every))
        elif not step.power:
            yield step.at, step


def _differences(wanted: Sequence[Outcome], real: Sequence[Outcome]) -> Iterator[str]:
    unmatched = list(real)
    for expectation in sorted(wanted, key=lambda each: each.start):
        if match := next((each for each in unmatched if expectation.matches(each)), None):
            unmatched.remove(match)
        else:
            yield f"expected, but did not happen: {expectation}"
    yield from (f"happened, but was not expected: {each}" for each in unmatched)


def by_the_clock(scenario: Scenario, offset: int) -> str:
    """Such as `00:45 (3h45m)`: the site's time, and the same as the file spells it."""
    return f"{say_time(scenario.start + offset, scenario.zone, scenario.start + offset)} ({_offset(offset)})"


def _offset(offset: int) -> str:
    return spell_duration(offset - offset % SECOND)
