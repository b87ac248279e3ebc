"""What someone who is signing on needs to know."""

from collections.abc import Sequence
from typing import TypeVar

from watchclock_shared.features.handover.messages import AskHandover, Handover, Named, Some
from watchclock_shared.features.rounds.messages import Round, route_in
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.durations import FOREVER
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.book.store import EntryStore
from watchclock_timer.features.checkpoints.queries import judged_lapse, mutes_in_force
from watchclock_timer.features.checkpoints.store.lapses import LapseStore
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.devices.queries import device_views
from watchclock_timer.features.rounds.queries import counted_rounds, judged_round
from watchclock_timer.features.rounds.rules.timetable import LONGEST_WINDOW
from watchclock_timer.features.rounds.store import Plans
from watchclock_timer.features.shifts.rules import (
    LOOKS_BACK,
    handover_since,
    is_back_for_another,
    needed_from_now,
)
from watchclock_timer.features.shifts.store import ShiftStore

T = TypeVar("T")
SHOWN = 10
ALERTS_SHOWN = 30
_NOT_DONE = ("missed", "unverified")


def handover(snapshot: Snapshot, _: AskHandover) -> Handover:
    ledger = snapshot.ledger
    site = snapshot.site
    now = max(snapshot.now, snapshot.clock_now)
    recent = ledger[ShiftStore].during((now - LOOKS_BACK, FOREVER))
    since = handover_since(now, [shift.start for shift in recent], site)
    on_duty = [shift for shift in recent if shift.end is None]
    noted = [shift for shift in recent if shift.note and (shift.noted_at or now) >= since]

    lapses = [judged_lapse(snapshot, stored) for stored in ledger[LapseStore].overlapping((since, FOREVER))]
    lapses = [lapse for lapse in lapses if lapse.verdict in _NOT_DONE]
    lapses.sort(key=lambda lapse: (lapse.verdict != "missed", -lapse.due_at))
    mutes = sorted(mutes_in_force(snapshot).values(), key=lambda mute: mute.end)
    return Handover(
        since=since,
        on_duty=on_duty,
        may_start_anew=[each.number for each in on_duty if is_back_for_another(each.start, now, site)],
        guards_needed=needed_from_now(site, now),
        notes=_some(sorted(noted, key=lambda shift: -(shift.noted_at or now))),
        standing=_standing(snapshot),
        cleared=_cleared(snapshot, since),
        rounds=_some(_rounds_not_done(snapshot, since)),
        lapses=Some([_named(snapshot, each.checkpoint, each) for each in lapses[:SHOWN]], len(lapses)),
        mutes=Some([_named(snapshot, each.checkpoint, each) for each in mutes[:SHOWN]], len(mutes)),
        silent=_some([device for device in device_views(snapshot, site.device) if device.silent]),
        entries=_some(ledger[EntryStore].open_incidents()[::-1]),
    )


def _standing(snapshot: Snapshot) -> Some[Alert]:
    waiting, waiting_count = snapshot.ledger.alerts.most_urgent("waiting", 0, SHOWN)
    acked, acked_count = snapshot.ledger.alerts.most_urgent("acknowledged", 0, SHOWN)
    gravest_first = sorted([*waiting, *acked], key=lambda alert: alert.severity != "critical")
    return Some(gravest_first[:SHOWN], waiting_count + acked_count)


def _cleared(snapshot: Snapshot, since: int) -> Some[Alert]:
    found, count = snapshot.ledger.alerts.most_urgent("cleared_unseen", since, ALERTS_SHOWN)
    # These cannot be taken over: see `taken_over`.
    removed = [alert for alert in found if alert.reason == "removed"]
    return Some([alert for alert in found if alert.reason != "removed"], count - len(removed))


def _rounds_not_done(snapshot: Snapshot, since: int) -> list[Round]:
    opened = counted_rounds(snapshot, (since - LONGEST_WINDOW, FOREVER), None, newest_first=True)
    rounds = (judged_round(snapshot, each) for each in opened if each.expected.slot.due >= since)
    not_done = [each for each in rounds if each.verdict in _NOT_DONE]
    return sorted(not_done, key=lambda each: each.verdict != "missed")


def _named(snapshot: Snapshot, key: str, item: T) -> Named[T]:
    route = route_in(key)
    terms = snapshot.ledger[Plans][route] if route else snapshot.ledger[Schedules][key]
    return Named(terms.latest.name, item)


def _some(items: Sequence[T]) -> Some[T]:
    return Some(list(items[:SHOWN]), len(items))
