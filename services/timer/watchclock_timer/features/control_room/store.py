"""What a control room keeps of its sites, apart from their alerts."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from sqlalchemy import Boolean, Column, Integer, Table, Text, func, select, update

from watchclock_shared.features.control_room.link import OperatorCommand, SiteState
from watchclock_shared.features.control_room.messages import HeldSeal, WorstAlert
from watchclock_shared.time.correction import ClockCorrection, Stamp
from watchclock_shared.time.durations import DAY, FOREVER
from watchclock_timer.engine.ledger.alerts import ALERTS, MOST_URGENT_FIRST
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.ledger.store import Horizons, StateStore, Store, metadata

from .rules.links import Link, Offered
from .rules.silence import Contact

HELD_SEALS = Table(
    "held_seals",
    metadata,
    Column("site", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("fingerprint", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("until", Integer, nullable=False),
    Column("received_at", Integer, nullable=False),
    Column("is_disowned", Boolean, nullable=False),
    sqlite_with_rowid=False,
)
_seals = HELD_SEALS.c
_alerts = ALERTS.c
_MOST_IN_A_DAY = 1000


class Contacts(StateStore[Contact]):
    kind = "site-contact"


class Links(StateStore[Link]):
    kind = "site-link"


class SiteStates(StateStore[SiteState]):
    """Each site's last word of how it stands."""

    kind = "site-state"

    def redate(self, correction: ClockCorrection) -> None:
        """Moves nothing, since its times are the sites' own."""


@dataclass(frozen=True, slots=True)
class Alias:
    subject: str
    at: Stamp


class Aliases(StateStore[Alias]):
    """The subject of the copy, for each alert that a site has raised again under another id."""

    kind = "site-alias"

    def is_expired(self, state: Alias, horizons: Horizons) -> bool:
        return state.at < horizons.history


@dataclass(frozen=True, slots=True, kw_only=True)
class Order:
    """An operator's command that its site has yet to confirm."""

    site: str
    copy: str  # the id of the alert here
    given_at: Stamp
    command: OperatorCommand


class Orders(StateStore[Order]):
    """By the command's id."""

    kind = "site-order"

    def is_expired(self, state: Order, horizons: Horizons) -> bool:
        return state.given_at < horizons.events


class HeldSeals(Store):
    """Every fingerprint that a site has given. None is ever deleted."""

    table = HELD_SEALS

    def add(self, site: str, offered: Sequence[Offered], now: int) -> None:
        lately = select(func.count()).where(_seals.site == site, _seals.received_at > now - DAY)
        if self._execute(lately).scalar_one() > _MOST_IN_A_DAY:
            return  # no sound site seals so much
        first = min((each.number for each in offered), default=0)
        held = select(_seals.fingerprint, _seals.received_at).where(
            _seals.site == site, _seals.number >= first
        )
        received = {row.fingerprint: row.received_at for row in self._execute(held)}
        for seal in offered:
            self._put(
                site=site, **asdict(seal), received_at=received.get(seal.fingerprint, now), is_disowned=False
            )

    def disown_from(self, site: str, number: int) -> None:
        self._execute(
            update(HELD_SEALS).where(_seals.site == site, _seals.number >= number).values(is_disowned=True)
        )

    def latest(self, site: str, starting: str, limit: int) -> list[HeldSeal]:
        query = select(*(column for column in _seals if column.name != "site")).where(
            _seals.site == site, _seals.fingerprint.startswith(starting, autoescape=True)
        )
        rows = self._execute(query.order_by(_seals.received_at.desc(), _seals.number.desc()).limit(limit))
        return [HeldSeal(**row) for row in rows.mappings()]

    def redate(self, correction: ClockCorrection) -> None:
        later = select(HELD_SEALS).where(_seals.received_at > correction.unchanged_until)
        for row in self._execute(later).mappings().all():
            self._put(**{**row, "received_at": correction(row["received_at"])})

    def prune(self, horizons: Horizons) -> Iterator[object]:
        return iter(())


class StandingAlerts(NamedTuple):
    ids: list[str]  # the most urgent first
    worst: WorstAlert


def standing_by_site(ledger: Ledger) -> dict[str, StandingAlerts]:
    """It decodes no alert, since there may be thousands."""
    site, alert_id = (func.json_extract(_alerts.data, path) for path in ("$.facts.site", "$.id"))
    query = select(site, alert_id, _alerts.title, _alerts.severity, _alerts.seen).where(
        _alerts.end == FOREVER, _alerts.rule.in_(["remote", "site_doubled", "seal_broken"])
    )
    found: dict[str, StandingAlerts] = {}
    for name, *alert in ledger.read_across(query.order_by(*MOST_URGENT_FIRST)):
        found.setdefault(name, StandingAlerts([], WorstAlert(*alert))).ids.append(alert[0])
    return found
