"""Supervises devices: connects to those that have a `probe`, and tells Setup what the others could have."""

from collections import Counter
from concurrent.futures import Future
from functools import partial
from itertools import pairwise
from statistics import median_high

from watchclock_ingest.feature import CONNECT_PATIENCE, Context, Worker
from watchclock_ingest.senders import Address, Senders, is_shared
from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.messages import (
    USUAL_PORTS,
    AskSupervisionOffers,
    NoProbe,
    ProbeTrial,
    SupervisionOffer,
    TryProbe,
)
from watchclock_shared.features.devices.records import Probed
from watchclock_shared.features.devices.site import PROBE_EVERY, Device
from watchclock_shared.runtime.every import Every
from watchclock_shared.time.durations import MINUTE, SECOND

_SLOWEST = 10 * MINUTE  # a cut cable takes three heartbeats to notice, so beyond this a probe is better


class Prober(Worker):
    """Tries all the devices at once, in rounds.

    Each round's successes become one record, so that many devices cost one disk sync.
    """

    def __init__(self, ingest: Context) -> None:
        host = ingest.host
        self._host = host
        self._spool = ingest.spool
        self._connect = ingest.connect
        self._round = Every(host.clock, PROBE_EVERY)
        self._patience = Every(host.clock, CONNECT_PATIENCE)
        self._trying: set[str] = set()
        self._answered: list[str] = []

    def tick(self) -> None:
        round_is_over = not self._trying or self._patience.wait() <= 0
        if self._answered and round_is_over:
            self._spool.append(Probed(self._answered))
            self._spool.commit()
            self._answered = []
        if self._round.due():
            self._patience.restart()
            for device in self._host.site.devices:
                if device.probe and device.id not in self._trying:
                    self._trying.add(device.id)
                    run_in_lane = self._host.lane(f"probe {device.id}")
                    run_in_lane(partial(self._try, device.id, device.probe))

    def _try(self, device: str, address: tuple[str, int]) -> None:
        """Probes one device. It runs on that device's own thread, so it touches no state."""
        answered = self._connect(address)
        self._host.post(partial(self._tried, device, answered))

    def _tried(self, device: str, answered: bool) -> None:
        self._trying.discard(device)
        if answered:
            self._answered.append(device)


def steady_interval(arrivals: list[int], now: int) -> int | None:
    """The interval of a steady heartbeat, in whole seconds, or None if there is none.

    A press of a test button is also a heartbeat, so a few odd ones must not do.
    """
    gaps = [later - earlier for earlier, later in pairwise(arrivals)]
    if not gaps:
        return None
    usual = median_high(gaps)
    alike = [gap for gap in gaps if abs(gap - usual) <= usual / 5]
    is_steady = len(alike) >= 2 and len(alike) > len(gaps) / 2
    has_stopped = now - arrivals[-1] > 3 * usual
    interval = max(round(usual / SECOND), 1) * SECOND
    return interval if is_steady and not has_stopped and interval <= _SLOWEST else None


class SupervisionOffers:
    """Tells Setup how each device could be supervised, and tries a probe for it.

    Ingest is the one to ask, since it saw where each request came from, and it will do the probing.
    """

    def __init__(self, ingest: Context, senders: Senders) -> None:
        host = ingest.host
        self._host = host
        self._traffic = ingest.traffic
        self._connect = ingest.connect
        self._senders = senders
        host.rpc.answer(AskSupervisionOffers, self._offers, host.lane("chores"))
        host.rpc.answer(TryProbe, self._try_probe, host.lane("probe trials"))

    def _offers(self, _ask: AskSupervisionOffers) -> list[SupervisionOffer]:
        users = self._senders.users_by_address()
        return [self._offer(device, users) for device in self._host.site.devices if not device.supervised]

    def _offer(self, device: Device, users: Counter[Address]) -> SupervisionOffer:
        address = self._senders.last_address(device)
        return SupervisionOffer(
            device=device.id,
            address=str(address) if address else None,
            no_probe=self._why_no_probe(device, address, users),
            is_this_computer=address is not None and address.is_loopback,
            heartbeat=steady_interval(self._traffic.heartbeats(device.id), self._host.clock.now()),
        )

    def _why_no_probe(
        self, device: Device, address: Address | None, users: Counter[Address]
    ) -> NoProbe | None:
        """Something else that answered for a dead device would get a guard blamed for its cable."""
        if address is None:
            return "unheard"
        if self._senders.is_behind_proxy(device) or device.address not in (None, address):
            return "proxy"
        if address.is_loopback:
            return None  # right for a program on this computer, and the page says what it proves
        if is_shared(address):
            return "gateway"
        return "shared" if users[address] > 1 else None

    def _try_probe(self, ask: TryProbe) -> ProbeTrial:
        device = self._host.site.device.get(ask.device)
        offer = self._offer(device, self._senders.users_by_address()) if device else None
        if offer is None or offer.address is None or offer.no_probe:
            raise Refusal("Watchclock knows of no address that is this device's own, so none was tried", 409)
        ports = [ask.port] if ask.port else USUAL_PORTS
        # All at once, since each port that a firewall drops takes seconds to give up on.
        answers: dict[int, Future[bool]] = {port: Future() for port in ports}
        for number, (port, answer) in enumerate(answers.items()):
            self._host.lane(f"probe trial {number}")(partial(self._try_port, offer.address, port, answer))
        return ProbeTrial(offer.address, next((port for port in ports if answers[port].result()), None))

    def _try_port(self, address: str, port: int, answer: "Future[bool]") -> None:
        answer.set_result(self._connect((address, port)))
