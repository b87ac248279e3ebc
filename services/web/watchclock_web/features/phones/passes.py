"""What a phone hands back signed: a pass for who, a contact for when, and a ticket for a label's opening."""

import secrets
from dataclasses import dataclass

from itsdangerous import BadData

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.records import Who
from watchclock_shared.text.language import later
from watchclock_shared.time.durations import DAY
from watchclock_web.core.access.callers import phone_id
from watchclock_web.core.context import context, signer
from watchclock_web.core.tags import KnownLabel

from .dating import Dated

PASS_GOOD_FOR = DAY


@dataclass(frozen=True)
class Maker:
    by: Who
    sent_by: Who | None


class MadeWhenSignedOut(Refusal):
    """It was done on a phone that had been signed out, so it may be a finder's."""

    def __init__(self) -> None:
        super().__init__(
            later("This phone had been signed out by then, so that counts for nobody"), field="made_by"
        )


def pass_for(who: Who, phone: str | None) -> str:
    """A signed pass that says who has that phone. The page keeps it with each deed. It signs nobody in."""
    return signer("maker").dumps([who.name, who.id, context().now(), phone])


def maker_of(made_by: str | None, when: Dated, sender: Who) -> Maker:
    """Whose a deed is: the sender's, unless a pass says otherwise. Sent by another login, it names both."""
    if made_by is None:
        return Maker(sender, None)
    try:
        name, author_id, issued_at, *rest = signer("maker").loads(made_by)
    except BadData:
        raise _unproven() from None
    phone = rest[0] if rest else None  # a pass from 0.2.0 names none
    is_from_that_phone = phone is not None and phone == phone_id()
    signed_out_at = context().accounts.signed_out_at(phone) if phone and not is_from_that_phone else None
    if signed_out_at is not None and when.latest > signed_out_at:
        raise MadeWhenSignedOut
    if author_id == sender.id:
        return Maker(sender, None)
    if when.at > issued_at + PASS_GOOD_FOR:
        raise _unproven()
    return Maker(Who(name, author_id), None if is_from_that_phone else sender)


def bearer_of(made_by: str, oldest: int) -> Who:
    """Whom a pass names, for a panic that has no other proof. Its phone must not have been signed out."""
    try:
        name, author_id, issued_at, phone = signer("maker").loads(made_by)
    except (BadData, ValueError):
        phone = None
    if phone is None or context().now() - issued_at > oldest or context().accounts.signed_out_at(phone):
        raise Refusal("This phone is not signed in to this site", 403)
    return Who(name, author_id)


def _unproven() -> Refusal:
    return Refusal(later("There is no telling whose this is, so it cannot be counted"), field="made_by")


def contact_now() -> str:
    """Signed proof that a phone was in contact at this moment."""
    return signer("contact").dumps([context().now(), _last_correction()])


def time_of_contact(contact: str) -> int | None:
    """None if it proves nothing: it is not ours, or our own clock has been found wrong since."""
    try:
        at, correction = signer("contact").loads(contact)
    except BadData:
        return None
    beat = context().web.beat
    is_in_doubt = beat is not None and (beat.clock_wrong or correction not in (None, _last_correction()))
    return None if is_in_doubt or at > context().now() else int(at)


def _last_correction() -> list[int] | None:
    """What tells our clock's last correction from any other. None until the timer has spoken."""
    beat = context().web.beat
    if beat is None:
        return None
    return [beat.last_correction.since, beat.last_correction.by] if beat.last_correction else []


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
        raise Refusal(later("That address is not whole. Scan the label again."), field="ticket") from None
    now = context().now()
    age = max(now - opened_at, 0)
    return Ticket(ticket_id, context().web.tags.label_with_digest(digest, context().site, now, age), age)
