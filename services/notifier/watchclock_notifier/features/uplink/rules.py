"""What a control room has yet to be told, and the cursor that marks how far it has been."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from watchclock_shared.features.control_room.link import (
    LARGEST_FACTS,
    LARGEST_REPORT,
    News,
    Obeyed,
    OperatorCommand,
    ReportedAlert,
    ReportedSeal,
    SiteState,
)
from watchclock_shared.features.uplink.messages import AlertsToReport, ObeyOperator, Place
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.messages.wire import encode

_KEPT_FOR_CRITICAL = 10
"""So much of a control room's allowance is never spent on a flood of warnings."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Told:
    """What a control room is known to have, as long as its cursor is this one."""

    cursor: str | None
    alerts: Mapping[str, ReportedAlert] = field(default_factory=dict)
    standing: list[str] | None = None
    not_sent: list[str] = field(default_factory=list)
    state: SiteState | None = None
    seals: list[ReportedSeal] | None = None
    had_too_many: bool = False  # it then keeps only the gravest
    has_all: bool = False


def cursor_for(place: Place, computer: str, unique: str) -> str:
    numbered_by = "" if place.sequence is None else computer
    return f"{numbered_by}:{place.sequence or 0}:{place.at}:{place.seal}:{unique}"


def place_in(cursor: str | None, computer: str) -> Place | None:
    """None for a control room that has had nothing, or nothing from a program that we understand."""
    match (cursor or "").split(":"):
        case [made_by, *numbers, _] if len(numbers) == 3 and all(
            each.isdecimal() and len(each) < 16 for each in numbers
        ):
            sequence, at, seal = map(int, numbers)
            return Place(sequence if made_by == computer else None, at, seal)
    return None


def news_for(
    told: Told,
    found: AlertsToReport,
    state: SiteState | None,
    obeyed: list[Obeyed],
    blank: News,
    most_alerts: int,
) -> tuple[News, Told]:
    """As much as fits of what is untold, and what the control room has once it has taken that."""
    news = replace(
        blank,
        standing=found.standing,
        not_sent=found.not_sent,
        state=state if state != told.state else None,
        seals=found.seals if found.seals != told.seals else None,
        obeyed=obeyed,
    )
    if told.had_too_many and found.standing is not None:
        told = replace(told, alerts={})
    untold = [each for each in found.alerts if told.alerts.get(each.id) != each]
    untold.sort(key=lambda each: each.severity != "critical")
    room = LARGEST_REPORT - len(encode(news)) - 1000
    fitting: list[ReportedAlert] = []
    for alert in map(_slimmed, untold[:most_alerts]):
        room -= len(encode(alert)) + 1
        if room < 0 or (alert.severity != "critical" and most_alerts - len(fitting) <= _KEPT_FOR_CRITICAL):
            break
        fitting.append(alert)
    has_all = len(fitting) == len(untold)
    news = replace(
        news,
        alerts=fitting,
        standing=found.standing if has_all and found.is_all else None,
    )
    kept = {each.id: told.alerts[each.id] for each in found.alerts if each.id in told.alerts}
    return news, Told(
        cursor=news.cursor,
        alerts=kept | {each.id: each for each in untold[: len(fitting)]},
        standing=news.standing,
        not_sent=news.not_sent,
        state=state or told.state,
        seals=found.seals,
        had_too_many=found.standing is None,
        has_all=has_all,
    )


def says_something(news: News, told: Told) -> bool:
    lists_differ = (news.standing, news.not_sent) != (told.standing, told.not_sent)
    return bool(news.alerts or news.state or news.obeyed or news.seals is not None or lists_differ)


def _slimmed(alert: ReportedAlert) -> ReportedAlert:
    return alert if len(encode(alert.facts, object)) <= LARGEST_FACTS else replace(alert, facts=None)


def as_order(command: OperatorCommand, room: ControlRoom, room_name: str) -> ObeyOperator:
    return ObeyOperator(
        command,
        id=room.authors_start_with + command.id,
        author=f"{command.author} ({room_name})",
        author_id=room.authors_start_with + (command.author_id or command.author),
        role=room.role_for(command.role),
    )
