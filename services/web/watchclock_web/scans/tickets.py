"""A ticket is one opening of a label's address. However often it is handed in, it is that one scan."""

import secrets
from dataclasses import dataclass

from flask import current_app
from itsdangerous import BadData, URLSafeSerializer

from watchclock_shared.errors import Refusal
from watchclock_shared.site.model import Checkpoint

from ..context import context
from .tags import digest_of


@dataclass(frozen=True)
class Ticket:
    id: str
    checkpoint: Checkpoint
    opened_at: int


def ticket_for(tag: str) -> str:
    """It holds neither the tag nor a name, and nothing is stored."""
    point = context().web.tags.checkpoint_for(tag, context().site)
    return _signer().dumps([secrets.token_urlsafe(9), digest_of(point.tag or ""), context().now()])


def read_ticket(text: str) -> Ticket:
    try:
        ticket_id, digest, opened_at = _signer().loads(text)
    except BadData:
        raise Refusal("That address is not whole. Scan the label again.", field="ticket") from None
    return Ticket(ticket_id, context().web.tags.checkpoint_with_digest(digest, context().site), opened_at)


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="ticket")
