"""How a view reaches the rest of the service."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar, cast

from flask import current_app

from watchclock_shared.features.alerts.links import AckLinks
from watchclock_shared.messages.question import Question
from watchclock_shared.runtime.server import Threads
from watchclock_shared.site.model import Site
from watchclock_shared.vocabulary import Service

from .access.throttle import Throttle
from .asking import ask_service
from .live import Live
from .picture_files import PictureFiles
from .scans.photos import ScanPhotos
from .service import Web
from .threaded_accounts import ThreadedAccounts
from .uploaded_lists import Previews

if TYPE_CHECKING:
    from .site_editor import SiteEditor  # it imports this module, to learn who is editing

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
    photo_thread: Threads  # scans and the book share it, so only one picture is in memory at a time
    scan_photos: ScanPhotos
    phone_writers: Threads
    label_thread: Threads
    spreadsheet_thread: Threads
    import_previews: Previews
    site_editor: "SiteEditor"
    ack_links: AckLinks
    throttle: Throttle
    live: Live
    ingest_port: int

    @property
    def site(self) -> Site:
        return self.web.host.site

    def now(self) -> int:
        return self.web.host.clock.now()


def context() -> Context:
    return cast(Context, current_app.extensions["watchclock"])


def ask(question: Question[A], to: Service = "timer", seconds: float = 5) -> A:
    return ask_service(context().web, question, to, seconds)
