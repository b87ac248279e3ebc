"""Remembers who was told of each problem that is known outside the ledger, such as a site's alert.

A ledger that is restored from a backup hears of those again, and opens new alerts for them.
"""

from dataclasses import replace

from watchclock_shared.features.alerts.messages import Receipt
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import DAY, HOUR
from watchclock_shared.vocabulary import SEVERITIES

from .rules.model import Known
from .store import Store

_KEPT_FOR = 3 * DAY
"""A restore is nearly always from one of the last nightly backups."""


class Identities:
    def __init__(self, host: Host, store: Store) -> None:
        self._host = host
        self._store = store
        self._forgetting = Every(host.clock, HOUR, first=HOUR)

    def recognised(self, alert: Alert) -> Alert:
        """The alert, with those as told who have heard of its problem under another id, or are about to."""
        identity = _identity_of(alert)
        if not identity:
            return alert
        now = self._host.clock.now()
        # Its subject is the identity that it first had, in case we have not seen that change.
        by_identity = self._store.known.all
        known = by_identity.get(identity) or by_identity.get(alert.subject, Known(alert.id, now))
        self._store.known.put(identity, replace(known, alert=alert.id, at=now))
        self._forget_old(now)
        graver = SEVERITIES[SEVERITIES.index(alert.severity) :]
        told = [target for target, severity in known.told.items() if severity in graver]
        earlier = self._store.deliveries.all.get(known.alert)
        for target in told if known.alert != alert.id else ():
            receipt = Receipt(self._host.rpc.new_id(), alert.id, target, "told", now)
            self._store.receipts.put(receipt.id, receipt)
        return replace(
            alert, told=list(dict.fromkeys([*alert.told, *told, *(earlier.notices if earlier else ())]))
        )

    def follow(self, before: Alert, after: Alert) -> None:
        """Carries over who was told, if an alert's problem has come to be known by another identity."""
        known = self._store.known.all.get(_identity_of(before))
        if known and _identity_of(after) != _identity_of(before):
            self._store.known.put(_identity_of(after), known)

    def note_told(self, alert: Alert, target: str) -> None:
        if identity := _identity_of(alert):
            now = self._host.clock.now()
            known = self._store.known.all.get(identity, Known(alert.id, now))
            self._store.known.put(
                identity, replace(known, at=now, told={**known.told, target: alert.severity})
            )

    def _forget_old(self, now: int) -> None:
        if self._forgetting.due():
            for identity, known in list(self._store.known.all.items()):
                if abs(now - known.at) > _KEPT_FOR:
                    self._store.known.drop(identity)


def _identity_of(alert: Alert) -> str:
    return (alert.facts and alert.facts.identity()) or ""
