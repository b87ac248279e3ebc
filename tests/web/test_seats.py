import pytest

from watchclock_shared.errors import Refusal
from watchclock_web.core.live.live import Seats


def test_a_newcomer_gets_a_seat_from_whoever_holds_the_most():
    seats = Seats(3)
    taken = [seats.take(holder) for holder in ("wall", "crowd", "crowd", "phone")]
    assert [seat.held for seat in taken] == [True, False, True, True]


def test_a_lone_screen_keeps_its_seat_and_the_next_waits_for_it():
    seats = Seats(1)
    wall = seats.take("wall")
    with pytest.raises(Refusal, match="Too many screens"):
        seats.take("phone")
    seats.release(wall)
    assert seats.take("phone").held
