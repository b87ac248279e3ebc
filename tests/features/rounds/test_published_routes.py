"""Publishing runs on the thread that judges, so many long routes must go out a few at a time."""

from tests.support.sites import device, route, route_points
from watchclock_shared.time.durations import SECOND

POINTS = [f"p{number}" for number in range(100)]


def test_each_turn_publishes_only_a_few_long_routes_and_all_get_their_turn(story):
    it = story(device(), route_points(*POINTS), *(route(f"r{number}", POINTS) for number in range(20)))
    published = []
    listener = it.broker.client()
    listener.subscribe("watchclock/test/state/routes/+", lambda packet: published.append(packet.topic))
    listener.start()
    in_each_turn = []
    for _ in range(40):
        before = len(published)
        it.pulse(it.time.now + SECOND // 4)
        in_each_turn.append(len(published) - before)
    assert max(in_each_turn) <= 6
    assert len(set(published)) == 20
