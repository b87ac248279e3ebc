"""How a view reaches the rest of the service."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar, cast
from urllib.parse import urlsplit

from flask import current_app, request
from itsdangerous import URLSafeSerializer

from watchclock_shared.features.phones.tags import means_this_computer
from watchclock_shared.messages.question import Question
from watchclock_shared.runtime.server import Threads
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import Service

from .access.throttle import Throttle
from .accounts.threaded import ThreadedAccounts
from .live.live import Live
from .photographs import PictureFiles
from .service import Web, ask_service

A = TypeVar("A")


@dataclass(kw_only=True)
class Context:
    """The parts of the service that outlast a request. Each app has one, which views get by `context()`.

    Views run on the event loop, which under `watchclock up` also answers devices. So nothing here
    blocks it: whatever needs the disk or another service makes only its own request wait.
    """

    web: Web
    accounts: ThreadedAccounts
    pictures: PictureFiles
    throttle: Throttle
    live: Live
    ingest_port: int
    _parts: list[object] = field(default_factory=list)
    _threads: dict[str, Threads] = field(default_factory=dict)

    def add_parts(self, parts: Iterable[object]) -> None:
        self._parts += parts

    def parts(self, kind: type[A]) -> list[A]:
        """All that features have handed in of that class, in the features' order."""
        return [part for part in self._parts if isinstance(part, kind)]

    def part(self, kind: type[A]) -> A:
        """The one object of that class, which lasts as long as the app. It is made now if no feature did."""
        if not self.parts(kind):
            self._parts.append(kind())
        (only,) = self.parts(kind)
        return only

    def threads(self, name: str, count: int = 1) -> Threads:
        """The threads for one sort of slow work, so that a backlog of it delays no other sort."""
        if name not in self._threads:
            self._threads[name] = Threads(count)
        return self._threads[name]

    @property
    def site(self) -> Site:
        return self.web.host.site

    def now(self) -> int:
        return self.web.host.clock.now()


def context() -> Context:
    return cast(Context, current_app.extensions["watchclock"])


def ask(question: Question[A], to: Service = "timer", seconds: float = 5) -> A:
    return ask_service(context().web, question, to, seconds)


def signer(purpose: str) -> URLSafeSerializer:
    """Signs what a browser is to hand back unchanged. What was signed for one purpose serves no other."""
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt=purpose)


def host_in(url: str) -> str:
    return urlsplit(url).hostname or "localhost"


def host_for_devices() -> str:
    """The one that the browser asked for, or if that works only on this computer, the one for phones."""
    host = host_in(request.host_url)
    return host_in(context().site.settings.url or request.host_url) if means_this_computer(host) else host


def ingest_url() -> str:
    """The address at which devices reach ingest."""
    host = host_for_devices()
    if ":" in host:
        host = f"[{host}]"  # an IPv6 address
    return f"http://{host}:{context().ingest_port}"
