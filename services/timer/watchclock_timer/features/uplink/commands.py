"""Obeys a control room's operators, and tells of a control room that is out of reach."""

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import AddNote
from watchclock_shared.features.uplink.alerts import ControlRoomUnreachable
from watchclock_shared.features.uplink.messages import NoteLink, ObeyOperator
from watchclock_shared.vocabulary import SEVERITIES, outranks
from watchclock_timer.engine.alerts import carry_out
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.decisions import Open, Resolve, Restate
from watchclock_timer.features.alerts.commands import acknowledge_one, add_note


def obey_operator(context: Context, order: ObeyOperator, now: int) -> None:
    command = order.command
    if not outranks(order.role, "guard"):
        raise Refusal("This site lets the control room only watch", 403)
    alert = context.ledger.alerts.get(command.alert)
    if command.kind == "noted" and command.note:
        signed = AddNote(
            alert.id,
            command.note,
            id=order.id,
            author=order.author,
            author_id=order.author_id,
            role=order.role,
        )
        add_note(context, signed, now)
    elif command.kind != "acknowledged":
        raise Refusal("This site's release does not know that command")
    elif command.severity in SEVERITIES[: SEVERITIES.index(alert.severity)]:
        raise Refusal("The alert has become graver since", 409)
    else:
        acknowledge_one(context, alert, order, now, command.note)


def note_link(context: Context, link: NoteLink, now: int) -> None:
    rule = "control_room_unreachable"
    if link.error is None:
        carry_out(context, rule, link.room, Resolve("heard"), now)
    elif link.room in context.site.control_room:
        facts = ControlRoomUnreachable(room_name=link.room_name, error=link.error)
        standing = context.ledger.alerts.standing(rule).get(link.room)
        if standing is None:
            carry_out(context, rule, link.room, Open(facts, since=now - link.failing_for), now)
        elif standing.facts != facts:
            carry_out(context, rule, link.room, Restate(facts, standing.since, is_news=False), now)
