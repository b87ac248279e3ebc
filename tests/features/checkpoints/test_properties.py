"""Random timelines, against a checker that shares no code with the rules."""

from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.checker import Facts
from tests.support.sites import START
from watchclock.simulation.play import perform
from watchclock.simulation.rehearsal import Rehearsal
from watchclock.simulation.scenario import Scenario
from watchclock_shared.features.checkpoints.messages import AskCheckpoints
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.time.spans import merge

END = 300
minutes = st.integers(0, END)
spans = st.tuples(minutes, st.integers(1, 90)).map(lambda pair: (pair[0], min(pair[0] + pair[1], END)))
# Late visits are at least a minute apart in arrival and in lateness, so none looks like a wrong clock.
visits = st.lists(
    st.tuples(minutes, st.integers(-20, 120)), max_size=8, unique_by=lambda visit: visit[1]
).flatmap(
    lambda late: st.lists(minutes, max_size=6).map(
        lambda prompt: [(at, at - by) for at, by in late] + [(at, at) for at in prompt]
    )
)
timelines = st.fixed_dictionaries(
    {
        "threshold": st.sampled_from([4, 20, 45]),
        "supervised": st.booleans(),
        "silent_after": st.sampled_from([3, 30, 200]),
        "duty": st.sampled_from([None, None, (11 * 60, 13 * 60), (14 * 60, 11 * 60 + 30)]),
        "visits": visits,
        "beating": st.lists(spans, max_size=6) | st.just([(0, END)]),
        "off": st.lists(spans, max_size=2).map(merge),
        "mutes": st.lists(spans, max_size=2).map(merge),
    }
)
EXAMPLES = settings(max_examples=60)


def scenario(timeline, more_steps=()):
    steps = [
        {"at": f"{a}m", "heartbeats": "box", "every": "1m", "until": f"{b}m"} for a, b in timeline["beating"]
    ]
    steps += [
        {"at": f"{at}m", "visit": "east", "happened": f"{happened}m"} for at, happened in timeline["visits"]
    ]
    steps += [{"at": f"{a}m", "power": "off", "until": f"{b}m"} for a, b in timeline["off"]]
    steps += [{"at": f"{a}m", "mute": "east", "until": f"{b}m"} for a, b in timeline["mutes"]]
    point = {"id": "east", "device": "box", "threshold": f"{timeline['threshold']}m"}
    if timeline["duty"]:
        point["duty"] = "-".join(f"{each // 60}:{each % 60:02}" for each in timeline["duty"])
    box = {"id": "box", "silent_after": f"{timeline['silent_after']}m"} | (
        {"heartbeat": "1m"} if timeline["supervised"] else {}
    )
    return Scenario.model_validate(
        {
            "site": {"id": "test", "timezone": "Asia/Singapore"},
            "device": [box],
            "checkpoint": [point],
            "scenario": {
                "start": "2026-03-09T10:00:00+08:00",
                "end": f"{END}m30s",
                "steps": [*steps, *more_steps],
            },
        }
    )


def facts(timeline):
    def heard(minute):
        return not any(a <= minute < b for a, b in timeline["off"])

    def instant(minute):
        return START + minute * MINUTE

    arrivals = [at for at, _ in timeline["visits"]] + [
        at for a, b in timeline["beating"] for at in range(a, b + 1)
    ]
    return Facts(
        start=START,
        end=instant(END) + 30_001,
        threshold=timeline["threshold"] * MINUTE,
        visits=[instant(min(at, happened)) for at, happened in timeline["visits"] if heard(at)],
        signs=[instant(at) for at in arrivals if heard(at)],
        supervised=timeline["supervised"],
        silent_after=timeline["silent_after"] * MINUTE,
        off=[(instant(a), instant(b)) for a, b in timeline["off"]],
        mutes=[(instant(a), instant(b)) for a, b in timeline["mutes"] if heard(a)],
        duty=timeline["duty"],
        zone="Asia/Singapore",
        device_always_expected=False,
    )


@contextmanager
def played(timeline, more_steps=(), sort=Rehearsal):
    with TemporaryDirectory() as folder:
        script = scenario(timeline, more_steps)
        rehearsal = sort(script, Path(folder), START)
        perform(script, rehearsal)
        yield rehearsal
        rehearsal.close()


def bounds(rehearsal):
    return [(lapse.start, lapse.end) for lapse in rehearsal.lapses()]


@EXAMPLES
@given(timelines)
def test_lapses_verdicts_and_alerts_follow_from_the_facts(timeline):
    truth = facts(timeline)
    with played(timeline) as rehearsal:
        lapses, alerts = rehearsal.lapses(), [alert for alert in rehearsal.alerts() if alert.rule == "patrol"]
    assert [(lapse.start, lapse.end, lapse.verdict) for lapse in lapses] == truth.lapses()
    for lapse in lapses:
        if lapse.verdict == "missed":
            assert truth.longest_watched(lapse.start, lapse.end or truth.end) > truth.threshold
    standing = [alert for alert in alerts if alert.status != "resolved"]
    if truth.clock_has_passed():
        assert standing or any(start <= truth.end < end for start, end in truth.mutes)
    if standing:
        assert truth.lapses()[-1][1] is None
    for alert in alerts:
        stood_until = alert.resolved_at or truth.end
        overdue = any(
            a + truth.threshold < stood_until and (b or truth.end) > alert.opened_at
            for a, b, _ in truth.lapses()
        )
        assert overdue == (alert.reason != "withdrawn")


@EXAMPLES
@given(timelines, st.data())
def test_arrival_order_and_duplicates_change_no_bounds(timeline, data):
    happened = [min(at, when) for at, when in timeline["visits"]]
    again = data.draw(st.lists(st.sampled_from(happened), max_size=3)) if happened else []
    # All in one flush at the end, which is not what a wrong clock looks like.
    shuffled = [(END, when) for when in data.draw(st.permutations(happened + again))]
    with played(timeline | {"off": []}) as one, played(timeline | {"off": [], "visits": shuffled}) as other:
        assert bounds(one) == bounds(other)


@EXAMPLES
@given(timelines, st.lists(st.integers(0, END * 60), min_size=1, max_size=4))
def test_a_timer_restart_anywhere_changes_nothing(timeline, seconds):
    def outcome(rehearsal):
        alerts = [(a.rule, a.subject, a.opened_at, a.resolved_at, a.reason) for a in rehearsal.alerts()]
        return alerts, rehearsal.lapses(), [point.state for point in rehearsal.ask(AskCheckpoints()).items]

    restarts = [{"at": f"{at - at % 60 * (at % 2)}s", "restart": "timer"} for at in seconds]
    with played(timeline) as plain, played(timeline, restarts) as restarted:
        assert outcome(plain) == outcome(restarted)


@settings(max_examples=30)
@given(timelines)
def test_last_seen_never_goes_back_and_a_key_never_has_two_alerts(timeline):
    seen = []

    class Watched(Rehearsal):
        def hear(self, at, record):
            super().hear(at, record)
            if getattr(record, "events", None):
                seen.append(self.ask(AskCheckpoints()).items[0].last_seen_at)

    with played(timeline, sort=Watched) as rehearsal:
        alerts = rehearsal.alerts()
    assert seen == sorted(seen)
    for moment in (alert.opened_at for alert in alerts):
        standing = Counter(
            (a.rule, a.subject) for a in alerts if a.opened_at <= moment < (a.resolved_at or 2**62)
        )
        assert max(standing.values(), default=1) == 1
