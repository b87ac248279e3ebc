"""Alerts. Those that stand are also held in memory."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Index,
    Integer,
    Select,
    Table,
    Text,
    bindparam,
    case,
    func,
    select,
)

from watchclock_shared.errors import Refusal
from watchclock_shared.features import TRAITS, Rule
from watchclock_shared.messages.alerts import RESPONSES_KEPT, Alert, AlertResponse, AskAlerts
from watchclock_shared.messages.wire import decode, encode_for_storage
from watchclock_shared.text.language import later
from watchclock_shared.time.correction import ClockCorrection
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.time.spans import Span
from watchclock_shared.vocabulary import Severity, Status

from .actions import ACTIONS
from .store import Horizons, Store, metadata, stored_number

if TYPE_CHECKING:
    from .ledger import Ledger


ALERTS = Table(
    "alerts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("rule", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("severity", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("seen", Boolean, nullable=False),
    Column("opened_at", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    Column("data", Text, nullable=False),
    Index("alerts_by_subject", "subject", "end"),
    Index("alerts_by_end", "end"),
    Index("alerts_by_opening", "opened_at"),
)
Pile = Literal["standing", "waiting", "acknowledged", "cleared_unseen", "critical"]
"""The lists of alerts on the screens. The critical ones are among those that wait."""
_alerts = ALERTS.c
_ID = func.json_extract(_alerts.data, "$.id").label("id")
_DATA = select(_alerts.data)
_STANDS = _alerts.end == FOREVER
_RESOLVED_SINCE = (
    select(_alerts.opened_at, _alerts.data)
    .where(_alerts.subject == bindparam("subject"), _alerts.end > bindparam("start"), _alerts.end < FOREVER)
    .where(_alerts.rule.in_(bindparam("rules", expanding=True)))
    .order_by(_alerts.end)
)
_GRAVEST_FIRST = case({"critical": 0, "warning": 1}, value=_alerts.severity, else_=2)
_IS_A_COPY = _alerts.rule.in_([rule for rule, traits in TRAITS.items() if traits.is_a_copy])
_RULE, _SUBJECT = (
    case((_IS_A_COPY, func.json_extract(_alerts.data, f"$.facts.original_{own.name}", type_=Text)), else_=own)
    for own in (_alerts.rule, _alerts.subject)
)
_BY_RANK = case(
    *(
        (_RULE.in_([rule]) & _SUBJECT.endswith(ending), traits.rank(ending))
        for rule, traits in TRAITS.items()
        for ending in traits.dangers
    ),
    else_=case({rule: traits.rank("") for rule, traits in TRAITS.items()}, value=_RULE, else_=2),
)
MOST_URGENT_FIRST = (_GRAVEST_FIRST, _BY_RANK, _alerts.number.desc())
_actions = ACTIONS.c
_IS_A_RESPONSE = _actions.kind.in_(["acknowledged", "noted"])
_RESPONSES = (
    select(_actions.kind, _actions.at, _actions.author, _actions.author_id, _actions.text.label("note"))
    .where(_actions.alert == bindparam("alert"), _IS_A_RESPONSE)
    .order_by(_actions.number.desc())
    .limit(RESPONSES_KEPT)
)
_FEW = 2000  # more subjects than this do not fit in one query


class AlertKey(NamedTuple):
    rule: Rule
    subject: str


def alert_number(alert_id: str) -> int:
    """The number in an alert's id, before the hyphen and the epoch. It is 0 for what is no id of ours."""
    return stored_number(alert_id.partition("-")[0]) or 0


class AlertStore(Store):
    table = ALERTS

    def __init__(self, ledger: "Ledger", connection: Connection) -> None:
        super().__init__(ledger, connection)
        self._unwritten: dict[str, tuple[Alert, str | None]] = {}
        self._before: dict[AlertKey, Alert | None] = {}  # for `discard`: what stood for each changed key

    @cached_property
    def _standing(self) -> dict[Rule, dict[str, Alert]]:
        standing: dict[Rule, dict[str, Alert]] = {rule: {} for rule in TRAITS}
        for alert in self._read(_DATA.where(_STANDS)):
            standing[alert.rule][alert.subject] = alert
        return standing

    def standing(self, rule: Rule) -> Mapping[str, Alert]:
        """That rule's standing alerts, by subject."""
        return self._standing[rule]

    def all_standing(self) -> list[Alert]:
        """Every standing alert, oldest first."""
        alerts = (alert for by_subject in self._standing.values() for alert in by_subject.values())
        return sorted(alerts, key=lambda alert: alert_number(alert.id))

    def get(self, alert_id: str) -> Alert:
        found = self._read(_DATA.where(_alerts.number == alert_number(alert_id)))
        if not found or found[0].id != alert_id:
            raise Refusal(later("There is no such alert"), 404)
        return found[0]

    def put(self, alert: Alert, as_json: str | None = None) -> None:
        """Stores an alert. `as_json` spares encoding it again, if the caller already has."""
        by_subject = self._standing[alert.rule]
        stood = by_subject.get(alert.subject)
        self._before.setdefault(AlertKey(alert.rule, alert.subject), stood)
        if alert.status != "resolved":
            by_subject[alert.subject] = alert
        elif stood and stood.id == alert.id:
            del by_subject[alert.subject]
        self._unwritten[alert.id] = (alert, as_json)

    def keep(self) -> None:
        self._before.clear()

    def discard(self) -> None:
        super().discard()
        for key, stood in self._before.items():
            if stood is None:
                self._standing[key.rule].pop(key.subject, None)
            else:
                self._standing[key.rule][key.subject] = stood
        self._before.clear()
        self._unwritten.clear()

    def resolved_during(self, rules: Collection[Rule], subject: str, span: Span) -> list[Alert]:
        """Those that have resolved, and stood at some time in the span."""
        start, end = span
        found = []
        # Stopping at the first that is too new keeps the cost from growing with history.
        with self._execute(
            _RESOLVED_SINCE, {"rules": list(rules), "subject": subject, "start": start}
        ) as rows:
            for row in rows:
                if row.opened_at >= end:
                    break
                found.append(decode(Alert, row.data))
        return [self._with_responses(alert) for alert in found]

    def changed_after(self, at: int) -> list[Alert]:
        """Those that stand, or that resolved or were withdrawn after that time, just as they are stored.

        They are about to be re-dated, and responses that were taken from the actions could move twice.
        """
        withdrawn = _DATA.where(_alerts.end <= at, _alerts.reason == "withdrawn").order_by(_alerts.opened_at)
        ended_before = (decode(Alert, data) for data in self._execute(withdrawn).scalars().all())
        others = (decode(Alert, data) for data in self._execute(_DATA.where(_alerts.end > at)).scalars())
        return [*(alert for alert in ended_before if at < (alert.withdrawn_at or 0)), *others]

    def redate(self, correction: ClockCorrection) -> None:
        """Moves nothing. A change to an alert must go into the feed, so `redate_ledger` sees to them."""

    def latest_own_time(self) -> int:
        return max((alert.opened_at for alert in self.all_standing()), default=0)

    def opened_since(self, rule: Rule, subject: str, at: int) -> int:
        """How many."""
        of_key = (_alerts.rule == rule, _alerts.subject == subject, _alerts.end >= at)
        return int(self._execute(select(func.count()).where(*of_key, _alerts.opened_at >= at)).scalar_one())

    def removed_since(self, rules: Collection[Rule], owner: str, at: int) -> list[Alert]:
        """Those whose subject is `owner`, or starts with it and a slash."""
        is_under = (_alerts.subject >= f"{owner}/") & (_alerts.subject < f"{owner}0")  # "0" follows "/"
        about = (_alerts.subject == owner) | is_under
        removed = _DATA.where(about, _alerts.rule.in_(rules), _alerts.reason == "removed", _alerts.end >= at)
        return self._read(removed)

    def withdrawn_that_opened_in(self, span: Span) -> list[Alert]:
        start, end = span
        withdrawn = _DATA.where(_alerts.end >= start, _alerts.reason == "withdrawn")
        alerts = self._read(withdrawn.where(_alerts.opened_at >= start, _alerts.opened_at < end))
        return sorted(alerts, key=lambda alert: alert.opened_at)

    def newest_first(self, wanted: AskAlerts, *, below: int | None, limit: int) -> list[Alert]:
        query = _DATA
        if wanted.status:
            query = query.where(_alerts.status.in_(wanted.status))
        if wanted.status and "resolved" not in wanted.status:
            query = query.where(_STANDS)  # this follows from the status, but it has an index
        if wanted.rule:
            query = query.where(_alerts.rule == wanted.rule)
        if wanted.subject:
            query = query.where(_alerts.subject == wanted.subject)
        if wanted.text:
            query = query.where(_alerts.title.icontains(wanted.text, autoescape=True))
        if wanted.before:
            query = query.where(_alerts.opened_at < wanted.before)
        if below is not None:
            query = query.where(_alerts.number < below)
        return self._read(query.order_by(_alerts.number.desc()).limit(limit))

    def most_urgent(self, pile: Pile, cleared_since: int, limit: int) -> tuple[list[Alert], int]:
        """The gravest, most dangerous and then newest of a pile, and how many it has in all."""
        in_pile = {
            "standing": _STANDS,
            "waiting": _STANDS & ~_alerts.seen,
            "critical": _STANDS & ~_alerts.seen & (_alerts.severity == "critical"),
            "acknowledged": _STANDS & _alerts.seen,
            "cleared_unseen": _alerts.end.between(cleared_since, FOREVER - 1) & ~_alerts.seen,
        }[pile]
        in_order = _DATA.where(in_pile).order_by(*MOST_URGENT_FIRST)
        alerts = self._read(in_order.limit(limit))
        if len(alerts) < limit:
            return alerts, len(alerts)
        return alerts, self._execute(select(func.count()).where(in_pile)).scalar_one()

    def responded_to_since(self, at: int, limit: int) -> list[Alert]:
        """Acknowledged alerts, the gravest first, and then those with the latest response."""
        # Casting an id keeps its leading digits, which are the alert's number.
        of_alert = _alerts.number == _actions.alert.cast(Integer)
        # Marking an alert that has ended as seen is no news, unless something was said.
        is_news = (_actions.at <= _alerts.end) | _actions.text.is_not(None)
        query = (
            _DATA.select_from(ACTIONS.join(self.table, of_alert))
            .where(_actions.by_person, _actions.at > at, _IS_A_RESPONSE, is_news, _alerts.seen)
            .group_by(_alerts.number)
            .order_by(_GRAVEST_FIRST, func.max(_actions.number).desc())
        )
        return self._read(query.limit(limit))

    def newest_waiting(self) -> str | None:
        waiting = select(_ID).where(_STANDS & ~_alerts.seen)
        return self._execute(waiting.order_by(_alerts.number.desc()).limit(1)).scalar()

    def standing_ids(self, rules: Collection[Rule], subjects: Collection[str]) -> dict[str, str]:
        """The ids of standing alerts, by subject. It may hold other subjects too."""
        query = select(_alerts.subject, _ID).where(_STANDS, _alerts.rule.in_(rules))
        if len(subjects) <= _FEW:
            query = query.where(_alerts.subject.in_(subjects))
        return {row.subject: row.id for row in self._execute(query)}

    def all_standing_ids(self) -> list[str]:
        return list(self._execute(select(_ID).where(_STANDS)).scalars())

    def standing_subjects(self, rule: Rule) -> list[str]:
        return list(self._execute(select(_alerts.subject).where(_STANDS, _alerts.rule == rule)).scalars())

    def standing_among(self, alert_ids: Collection[str]) -> list[Alert]:
        numbers = [alert_number(alert_id) for alert_id in alert_ids]
        return self._read(_DATA.where(_alerts.number.in_(numbers), _alerts.status != "resolved"))

    def ended_among(self, alert_ids: Collection[str]) -> list[Alert]:
        numbers = [alert_number(alert_id) for alert_id in alert_ids]
        return self._read(_DATA.where(_alerts.number.in_(numbers), _alerts.status == "resolved"))

    def standing_of(self, rules: Collection[Rule]) -> list[Alert]:
        return self._read(_DATA.where(_STANDS, _alerts.rule.in_(rules)))

    def standing_counts(self) -> list[tuple[Rule, Severity, Status, int]]:
        sorts = (_alerts.rule, _alerts.severity, _alerts.status)
        rows = self._execute(select(*sorts, func.count()).where(_STANDS).group_by(*sorts))
        return [(rule, severity, status, count) for rule, severity, status, count in rows]

    def standing_pictures(self) -> list[str]:
        """The pictures of standing alerts, as the paths that the API gives."""
        picture = func.json_extract(_alerts.data, "$.picture")
        return list(self._execute(select(picture).where(_STANDS, picture.is_not(None))).scalars())

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return self._prune_where(_alerts.end < horizons.history)

    def _queue_changes(self) -> None:
        for alert, as_json in self._unwritten.values():
            self._put(
                number=alert_number(alert.id),
                rule=alert.rule,
                subject=alert.subject,
                title=alert.title,
                severity=alert.severity,
                status=alert.status,
                reason=alert.reason,
                seen=alert.acked_at is not None,
                opened_at=alert.opened_at,
                end=alert.resolved_at or FOREVER,
                data=as_json or encode_for_storage(alert),
            )
        self._unwritten.clear()

    def _read(self, query: Select[Any]) -> list[Alert]:
        return [self._with_responses(decode(Alert, data)) for data in self._execute(query).scalars().all()]

    def _with_responses(self, alert: Alert) -> Alert:
        """An alert that was stored before alerts had `responses` gets them from its actions."""
        if alert.responses or not (alert.acked_by or alert.note):
            return alert
        newest_first = self._execute(_RESPONSES, {"alert": alert.id}).mappings().all()
        return replace(alert, responses=tuple(AlertResponse(**row) for row in reversed(newest_first)))
