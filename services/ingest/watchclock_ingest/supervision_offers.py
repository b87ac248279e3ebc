"""Tells the Setup page how each unsupervised device could be supervised, and tries a probe for it."""

from collections import Counter
from concurrent.futures import Future
from functools import partial

from watchclock_shared.errors import Refusal
from watchclock_shared.features.devices.messages import (
    USUAL_PORTS,
    AskSupervisionOffers,
    NoProbe,
    ProbeTrial,
    SupervisionOffer,
    TryProbe,
)
from watchclock_shared.features.devices.site import Device

from .heartbeats import steady_interval
from .senders import Senders
from .service import Ingest
from .shared_addresses import Address, is_shared


class SupervisionOffers:
    """Ingest is the one to ask, since it saw where each request came from, and it will do the probing."""

    def __init__(self, ingest: Ingest, senders: Senders) -> None:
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
