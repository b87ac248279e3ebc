"""What the Setup page finds out from the request and from the timer."""

from collections.abc import Callable, Iterator
from typing import TypeVar
from urllib.parse import urlsplit

from flask import request

from watchclock_shared.features.checkpoints.messages import AskCheckpoints
from watchclock_shared.messages.question import LONGEST_PAGE, Page, Question
from watchclock_web.core.context import ask, context

T = TypeVar("T")


def browsed_host() -> str:
    return urlsplit(request.host_url).hostname or "localhost"


def ingest_url() -> str:
    host = browsed_host()
    if ":" in host:
        host = f"[{host}]"  # an IPv6 address
    return f"http://{host}:{context().ingest_port}"


def visited_checkpoints() -> set[str]:
    return {point.id for point in every_page(AskCheckpoints) if point.last_seen_at is not None}


def every_page(question: Callable[..., Question[Page[T]]]) -> Iterator[T]:
    cursor = None
    while True:
        found = ask(question(limit=LONGEST_PAGE, cursor=cursor))
        yield from found.items
        cursor = found.next
        if not cursor:
            return
