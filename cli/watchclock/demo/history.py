"""A week of patrols, rounds and mishaps, played through the real timer."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path
from random import Random

from watchclock.simulation.rehearsal import Rehearsal
from watchclock_shared.features.alerts.messages import Acknowledge, Receipt, RecordReceipts
from watchclock_shared.features.checkpoints.messages import ExcuseLapse, MuteFor, TakeBreak
from watchclock_shared.features.devices.records import Heard
from watchclock_shared.features.people.messages import SetRoster
from watchclock_shared.messages.alerts import AskAlerts
from watchclock_shared.messages.records import Downtime, Event, Record
from watchclock_shared.site.model import Site
from watchclock_shared.time.clock import wall_time
from watchclock_shared.time.durations import DAY, HOUR, MINUTE, SECOND

from .guards import SAYS_OK_EVERY, WELFARE_CHECK, guards_check_in, join_guards, walks
from .paperwork import Paperwork

PATROL_EVERY = 45 * MINUTE
# How long before now each point was last seen. East Corner is overdue, and the box holds back Loading Bay's.
_LAST_SEEN = {
    "north-gate": 41 * MINUTE,
    "east-corner": 74 * MINUTE,
    "loading-bay": 63 * MINUTE,
    "car-park": 12 * MINUTE,
}
# The rest are counted back from now too: patrols that were skipped, and stretches of trouble.
_SKIPPED = {"east-corner": {9, 58, 131}, "north-gate": {37, 170}, "loading-bay": {5, 6, 96}}
_LATE_PATROL = ("north-gate", 70)
_CABLE_CUT = [(8 * HOUR, 6 * HOUR + 20 * MINUTE), (4 * DAY, 4 * DAY - 3 * HOUR)]
_POWER_CUT = (2 * DAY + 5 * HOUR, 2 * DAY + 3 * HOUR)
_ROOM_EMPTY = [(3 * HOUR, 3 * HOUR - 14 * MINUTE), (3 * DAY, 3 * DAY - 50 * MINUTE)]
_MUTED = (5 * HOUR + 50 * MINUTE, 2 * HOUR)


def live_a_week(site: Site, data: Path, roster: SetRoster, now: int) -> dict[str, int]:
    """Returns when each patrol point was last seen."""
    rehearsal = Rehearsal(site, data, now - 7 * DAY)
    join_guards(rehearsal, site, roster)
    staff = _Staff(rehearsal)
    off, back = (now - ago for ago in _POWER_CUT)
    moments: list[tuple[int, Callable[[], None]]] = [
        (back, partial(rehearsal.hear, back, Downtime(off, "off")))
    ]
    for at, record in _records(site, now):
        cut = isinstance(record, Heard) and record.device != "box" and _within(now - at, _CABLE_CUT)
        if not cut and not off <= at < back and at > rehearsal.time.now:
            moments.append((at, partial(rehearsal.hear, at, record)))
    chores = [(now - ago, staff.look_at_the_screen) for ago in range(40 * MINUTE, 7 * DAY, 50 * MINUTE)]
    chores += [
        (now - _MUTED[0], staff.mute),
        (now - _ROOM_EMPTY[0][0], staff.take_a_break),
        (now - DAY, staff.excuse),
    ]
    moments += [(at, partial(staff.do, at, chore)) for at, chore in chores if not off <= at <= back]
    for at, chore in Paperwork(rehearsal, site, now).chores():
        done_at = back + SECOND if off <= at <= back else at  # it waits for the power
        moments.append((done_at, partial(staff.do, done_at, chore)))
    for _, happen in sorted(moments, key=lambda moment: moment[0]):
        happen()
    # A little past now, so that the moment in which the real services start is not blind.
    rehearsal.pulse(wall_time() + 3 * SECOND)
    rehearsal.close()
    return {name: now - ago for name, ago in _LAST_SEEN.items()}


def _within(ago: int, stretches: list[tuple[int, int]]) -> bool:
    return any(start >= ago > end for start, end in stretches)


def _records(site: Site, now: int) -> Iterator[tuple[int, Record]]:
    random = Random(7)
    for ago in range(0, 7 * DAY, 30 * SECOND):
        yield from ((now - ago, Heard(device.id)) for device in site.devices)
    for ago in range(MINUTE, 7 * DAY, 4 * MINUTE):
        if not _within(ago, _ROOM_EMPTY):
            yield now - ago, Heard("box", [Event("guard-room", "person")])
    for name, last in _LAST_SEEN.items():
        for number, ago in enumerate(range(last, 7 * DAY, PATROL_EVERY)):
            at = now - ago - (random.randrange(-5 * MINUTE, 5 * MINUTE) if number else 0)
            if number not in _SKIPPED.get(name, ()):
                arrives_at = at + 35 * MINUTE * ((name, number) == _LATE_PATROL)
                yield arrives_at, guards_check_in(site, site.checkpoint[name], at)
    for at, name in takewhile(lambda visit: visit[0] < now, walks(site, now)):
        yield at, guards_check_in(site, site.checkpoint[name], at)
    for ago in range(MINUTE, 7 * DAY, SAYS_OK_EVERY):
        yield now - ago, guards_check_in(site, site.checkpoint[WELFARE_CHECK], now - ago)
    for ago, source, kind in [(5 * DAY, "north-gate", "intrusion"), (30 * HOUR, "loading-bay", "parking")]:
        yield from ((now - ago + n * SECOND, Heard("box", [Event(source, kind)])) for n in range(20))


class _Staff:
    def __init__(self, rehearsal: Rehearsal) -> None:
        self._rehearsal = rehearsal
        self._new_id = rehearsal.rpc.new_id

    def do(self, at: int, chore: Callable[[], None]) -> None:
        self._rehearsal.pulse(at)
        chore()

    def look_at_the_screen(self) -> None:
        for alert in self._rehearsal.ask(AskAlerts(limit=5)).items:
            if not alert.acked_at:
                told = Receipt(self._new_id(), alert.id, "supervisor", "told", alert.opened_at + SECOND)
                self._rehearsal.ask(RecordReceipts([told]))
                self._rehearsal.ask(
                    Acknowledge([alert.id], id=self._new_id(), author="Duty guard", role="guard")
                )

    def mute(self) -> None:
        order = MuteFor(
            "loading-bay",
            _MUTED[1],
            "Lorry being unloaded",
            id=self._new_id(),
            author="Supervisor",
            role="supervisor",
        )
        self._rehearsal.ask(order)

    def take_a_break(self) -> None:
        self._rehearsal.ask(TakeBreak("guard-room", id=self._new_id(), author="Duty guard", role="guard"))

    def excuse(self) -> None:
        lapse = next(lapse for lapse in self._rehearsal.lapses() if lapse.verdict == "missed")
        reason = "Escorting the fire brigade"
        self._rehearsal.ask(
            ExcuseLapse(lapse.id, reason, id=self._new_id(), author="Supervisor", role="supervisor")
        )
