"""What a service may expect of the bus: it carries, and may drop anything. Our receipts do the rest."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

log = logging.getLogger("bus")


@dataclass(frozen=True, slots=True)
class Packet:
    topic: str
    payload: bytes
    retained: bool = False  # it comes from the broker's store, on subscribing
    content_type: str | None = None


@dataclass(frozen=True, slots=True)
class Subscription:
    pattern: str
    handler: Callable[[Packet], None]
    echo: bool

    def matches(self, topic: str) -> bool:
        """Whether the topic fits.

        As in MQTT, `+` stands for any one level, and a last `#` for all the rest.
        """
        levels = topic.split("/")
        wanted = self.pattern.split("/")
        if wanted[-1] == "#":
            wanted.pop()
            levels = levels[: len(wanted)]
        if len(wanted) != len(levels):
            return False
        return all(want in ("+", level) for want, level in zip(wanted, levels, strict=True))


class Bus(ABC):
    """One client's connection to the broker.

    Subscribe first, then start. Handlers run on the bus's thread, so they hand real work on.

    `will` is retained on the broker when this client stops or dies.
    """

    def __init__(self, will: Packet | None) -> None:
        self.will = will
        self.connected = False
        self.subscriptions: list[Subscription] = []
        self._on_connect: list[Callable[[], object]] = []

    def subscribe(self, pattern: str, handler: Callable[[Packet], None], echo: bool = True) -> None:
        """Has the handler hear that pattern. Without `echo`, it does not hear what this client publishes."""
        self.subscriptions.append(Subscription(pattern, handler, echo))

    def on_connect(self, callback: Callable[[], object]) -> None:
        self._on_connect.append(callback)

    def publish(
        self, topic: str, payload: bytes, retain: bool = False, content_type: str | None = None
    ) -> bool:
        """Sends a message, or gives False if offline. Nothing is queued: the sender knows what to resend."""
        if not topic.isprintable() or "+" in topic or "#" in topic:
            raise ValueError(f"{topic!r} cannot be a topic")
        return self.connected and self._send(Packet(topic, payload, content_type=content_type), retain)

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def _send(self, packet: Packet, retain: bool) -> bool: ...

    def receive(self, packet: Packet) -> None:
        for subscription in self.subscriptions:
            if subscription.matches(packet.topic):
                try:
                    subscription.handler(packet)
                except Exception:
                    log.exception("Skipped a message on %r", packet.topic)

    def _announce_connection(self) -> None:
        self.connected = True
        for callback in self._on_connect:
            try:
                callback()
            except Exception:
                log.exception("A connection callback failed")
