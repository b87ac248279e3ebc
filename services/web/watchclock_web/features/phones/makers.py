"""Whose deed it is, when it may have waited on a phone that someone else has since signed in on."""

from dataclasses import dataclass

from flask import current_app
from itsdangerous import BadData, URLSafeSerializer

from watchclock_shared.errors import Refusal
from watchclock_shared.features.phones.records import Who
from watchclock_shared.time.durations import DAY
from watchclock_web.core.access.callers import Caller
from watchclock_web.core.context import context

PASS_GOOD_FOR = DAY


@dataclass(frozen=True)
class Maker:
    by: Who
    sent_by: Who | None


def pass_for(guard: Caller) -> str:
    """The patrol page keeps this with each deed. It names the guard, and signs nobody in."""
    return _signer().dumps([guard.name, guard.author_id, context().now()])


def maker_of(made_by: str | None, age: int, sender: Who) -> Maker:
    """The sender, unless a pass says that it was someone else. The record then names them both."""
    if made_by is None:
        return Maker(sender, None)
    try:
        name, author_id, issued_at = _signer().loads(made_by)
    except BadData:
        raise _unproven() from None
    if author_id == sender.id:
        return Maker(sender, None)
    if context().now() - age > issued_at + PASS_GOOD_FOR:
        raise _unproven()
    return Maker(Who(name, author_id), sender)


def _unproven() -> Refusal:
    return Refusal("There is no telling whose this is, so it cannot be counted", field="made_by")


def _signer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="maker")
