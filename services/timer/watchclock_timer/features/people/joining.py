"""Joins someone whom a device names to his account. No visit is changed, so it can be undone."""

from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.people.messages import JoinPeople
from watchclock_shared.features.phones.records import Who
from watchclock_shared.features.rounds.messages import Round, RoundPoint
from watchclock_timer.engine.commands import record_action
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.queries import Snapshot

from .rules import can_be_joined
from .store import Joins, People


def join_people(context: Context, command: JoinPeople, now: int) -> None:
    joins, people = context.ledger[Joins], context.ledger[People]
    if not can_be_joined(command.named) or (command.account and not people.get(command.account)):
        raise Refusal("There is no such person", 404)
    before = joins.get(command.named)
    if command.account and command.account != before:
        joins.put(command.named, command.account)
        record_action(
            context,
            command,
            "joined_people",
            now,
            about=f"“{command.name}” to {people[command.account].name}",
        )
    elif before and not command.account:
        joins.remove(command.named)
        record_action(
            context, command, "parted_people", now, about=f"“{command.name}” from {people[before].name}"
        )


def joined_names(snapshot: Snapshot) -> dict[str, Who]:
    """Whose account each name or badge from a device has been joined to."""
    joins = snapshot.ledger[Joins].all
    return {named: Who(snapshot.ledger[People][account].name, account) for named, account in joins.items()}


def round_with_joined_names(snapshot: Snapshot, round: Round) -> Round:
    joined = snapshot.once(joined_names)

    def named(point: RoundPoint) -> RoundPoint:
        who = joined.get(point.by_id or "")
        return replace(point, by=who.name, by_id=who.id) if who else point

    return replace(round, points=list(map(named, round.points))) if joined else round
