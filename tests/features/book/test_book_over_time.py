"""Entries and reasons when a wrong clock is put right, and when they are past keeping."""

import pytest

from tests.support.pc import QUIET_BOX, YEAR, Pc, near
from tests.support.sites import HEADER, checkpoint, route, route_points
from watchclock_shared.features.book.messages import AskEntries, ReleaseEntry, WriteEntry
from watchclock_shared.features.reasons.messages import GiveLapseReason, GiveRoundReason
from watchclock_shared.features.rounds.messages import AskRounds
from watchclock_shared.time.durations import FOREVER, HOUR
from watchclock_timer.features.reasons.store import ReasonStore

WHY = "Was escorting the ambulance crew"


def said(lapse_or_round):
    return [each.reason for each in lapse_or_round.reasons]


@pytest.mark.parametrize("error", [8 * HOUR, YEAR, -8 * HOUR])
def test_what_was_written_under_a_wrong_clock_is_moved(world, error):
    parts = [QUIET_BOX, checkpoint(threshold="30s"), route_points("north")]
    night = route(checkpoints=["north"], duty=["10:01-10:02"], within="20s")
    it = Pc(world(*parts, night).run("1s")).run("3m")
    missed = it.world.everything(AskRounds())[0]
    it.world.do(GiveRoundReason, missed.id, WHY)
    it.reboot(off="3h", error=error).visit().run("40s")
    written = it.true_time
    it.world.ask(WriteEntry(id="1", author="Aisha", role="guard", key="k", text="Gate forced"))
    it.world.do(ReleaseEntry, 1)
    it.world.do(GiveLapseReason, it.lapses()[-1].id, WHY)
    is_round_past = error > 0  # by a clock that is behind, it has yet to open
    if is_round_past:
        it.world.do(GiveRoundReason, missed.id, "And then the police")
    it.run("10s").set_error(0).run("10s")

    [entry] = it.world.everything(AskEntries())
    assert [entry.happened_at, entry.written_at, entry.released_at] == [near(written)] * 3
    assert [said(lapse) for lapse in it.lapses()] == [[], [WHY]]
    assert it.lapses()[-1].reasons[0].at == near(written)
    assert said(it.world.everything(AskRounds())[0]) == (
        [WHY, "And then the police"] if is_round_past else [WHY]
    )


def test_a_reason_is_kept_for_as_long_as_its_lapse(story):
    it = story(QUIET_BOX, checkpoint(threshold="1d"), header=HEADER + 'keep_history = "31d"\n').until("25h")
    it.do(GiveLapseReason, it.lapses()[0].id, WHY)
    assert said(it.until("40d").visit().until("41d").lapses()[0]) == [WHY]
    it.until("75d")
    with it.timer.look() as snapshot:
        assert snapshot.ledger[ReasonStore].during((0, FOREVER)) == []
