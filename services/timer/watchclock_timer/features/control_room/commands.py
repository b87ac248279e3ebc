"""Passes what an operator does about a site's alert on to that site, until it confirms."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.alerts import RemoteAlert
from watchclock_shared.features.control_room.link import Obeyed, OperatorCommand
from watchclock_shared.messages.alerts import Alert
from watchclock_timer.engine.alerts import save_quietly
from watchclock_timer.engine.context import Context
from watchclock_timer.features.alerts.commands import RespondedTo

from .store import Order, Orders

NEWS = "watched sites' reports"
"""The name of the monitor that takes them."""


def relay_response(context: Context, responded: RespondedTo) -> None:
    alert = responded.alert
    if not isinstance(alert.facts, RemoteAlert):
        return
    context.touch("sites", alert.facts.site)
    if alert.facts.lost_at:
        context.wake(NEWS, alert.facts.site)
        return
    command = OperatorCommand(
        id=f"{context.epoch}-{context.ledger.head.sequence}",
        kind=alert.responses[-1].kind,
        alert=alert.facts.alert,
        severity=alert.severity,
        author=responded.command.author,
        author_id=responded.command.author_id,
        role=responded.command.role,
        note=responded.note,
    )
    order = Order(site=alert.facts.site, copy=alert.id, given_at=responded.at, command=command)
    context.ledger[Orders].put(command.id, order)
    last = replace(alert.responses[-1], relay="waiting")
    save_quietly(context, replace(alert, responses=(*alert.responses[:-1], last)))


def take_confirmation(context: Context, site: str, obeyed: Obeyed) -> None:
    order = context.ledger[Orders].get(obeyed.command)
    if order and order.site == site:
        context.ledger[Orders].remove(obeyed.command)
        with suppress(Refusal):  # the alert is past keeping
            alert = context.ledger.alerts.get(order.copy)
            save_quietly(context, _relayed(alert, order, "refused" if obeyed.refusal else None))


def _relayed(alert: Alert, order: Order, relay: Literal["refused"] | None) -> Alert:
    """The alert once the site has answered for that response."""
    responses = list(alert.responses)
    for place, each in enumerate(responses):
        if (each.relay, each.kind, each.note) == ("waiting", order.command.kind, order.command.note):
            responses[place] = replace(each, relay=relay)
            break
    return replace(alert, responses=tuple(responses))
