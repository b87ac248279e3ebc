"""A ticket is one opening of a label's address. However often it is handed in, it is that one scan."""

import secrets
from dataclasses import dataclass

from flask import current_app
from itsdangerous import BadData, URLSafeSerializer

from watchclock_shared.errors import Refusal
from watchclock_web.core.context import context
from watchclock_web.core.tags import KnownLabel


@dataclass(frozen=True)
class Ticket:
    id: str
    label: KnownLabel
    age: int  # since it was opened


def ticket_for(tag: str) -> str:
    """It holds neither the tag nor a name, and nothing is stored."""
    now = context().now()
    label = context().web.tags.label_for(tag, context().site, now)
    return _signer().dumps([secrets.token_urlsafe(9), label.digest, now])


def read_ticket(text: str) -> Ticket:
    try:
        ticket_id, digest, opened_at = _signer().loads(text)
    except BadData:
        raise Refusal("That address is not whole. Scan the label again.", field="ticket") from None
    now = context().now()
    age = max(now - opened_at, 0)
    return Ticket(ticket_id, context().web.tags.label_with_digest(digest, context().site, now, age), age)


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="ticket")
