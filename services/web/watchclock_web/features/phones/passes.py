"""What a phone hands back signed: a pass, which names a guard, and a ticket for one opening of a label."""

import secrets
from dataclasses import dataclass

from itsdangerous import BadData

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.records import Who
from watchclock_shared.time.durations import DAY
from watchclock_web.core.access.callers import Caller
from watchclock_web.core.context import context, signer
from watchclock_web.core.tags import KnownLabel

PASS_GOOD_FOR = DAY


@dataclass(frozen=True)
class Maker:
    by: Who
    sent_by: Who | None


def pass_for(guard: Caller) -> str:
    """A signed pass that names a guard, which the patrol page keeps with each deed. It signs nobody in."""
    return signer("maker").dumps([guard.name, guard.author_id, context().now()])


def maker_of(made_by: str | None, age: int, sender: Who) -> Maker:
    """The sender, unless a pass says that it was someone else. The record then names them both."""
    if made_by is None:
        return Maker(sender, None)
    try:
        name, author_id, issued_at = signer("maker").loads(made_by)
    except BadData:
        raise _unproven() from None
    if author_id == sender.id:
        return Maker(sender, None)
    if context().now() - age > issued_at + PASS_GOOD_FOR:
        raise _unproven()
    return Maker(Who(name, author_id), sender)


def _unproven() -> Refusal:
    return Refusal("There is no telling whose this is, so it cannot be counted", field="made_by")


@dataclass(frozen=True)
class Ticket:
    id: str
    label: KnownLabel
    age: int  # since it was opened


def ticket_for(tag: str) -> str:
    """A signed ticket for one opening of a label. It holds neither the tag nor a name."""
    now = context().now()
    label = context().web.tags.label_for(tag, context().site, now)
    return signer("ticket").dumps([secrets.token_urlsafe(9), label.digest, now])


def read_ticket(text: str) -> Ticket:
    try:
        ticket_id, digest, opened_at = signer("ticket").loads(text)
    except BadData:
        raise Refusal("That address is not whole. Scan the label again.", field="ticket") from None
    now = context().now()
    age = max(now - opened_at, 0)
    return Ticket(ticket_id, context().web.tags.label_with_digest(digest, context().site, now, age), age)
