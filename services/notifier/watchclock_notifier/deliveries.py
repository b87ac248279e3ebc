"""Keeps each alert's delivery up to date, and from it what every target is owed."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from watchclock_shared.features.alerts.messages import PushResult, Receipt
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.wire import decode
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.site.model import Site, Target
from watchclock_shared.storage.files import write_whole
from watchclock_shared.time.durations import MINUTE

from .identities import Identities
from .rules import results, routing
from .rules.clock import SetBack
from .rules.model import Delivery, Lane, Notice, PushItem, TargetTerms, is_own, lane_for, lanes_of
from .rules.owed import Owed, owed_to
from .store import Store

KEPT_FOR = 10 * MINUTE

FILENAME = "still-owed.json"
log = logging.getLogger("notifier")


class Roster:
    """The site file's targets, and for a while those that have left it.

    A file that is saved between a cut and a paste lacks targets that nobody meant to remove. They go on
    being owed their pushes, which are sent when they return. Their terms are stored, so that this holds
    across a restart too.
    """

    def __init__(self, host: Host, store: Store) -> None:
        self._clock = host.clock
        self._terms = store.targets
        self.targets = {name: terms.as_target(name) for name, terms in self._terms.all.items()}
        self._absent: dict[str, Every] = {}  # by target, the countdown to forgetting it
        self.follow(host.site)

    def is_present(self, target: str) -> bool:
        return target in self.targets and target not in self._absent

    def follow(self, site: Site) -> None:
        for target in site.targets:
            self._note(target)
        for name in self.targets:
            if name not in site.target and name not in self._absent:
                self._absent[name] = Every(self._clock, KEPT_FOR, first=KEPT_FOR)

    def forget_long_absent(self) -> bool:
        """Whether there were any."""
        gone = [name for name, countdown in self._absent.items() if countdown.wait() <= 0]
        for name in gone:
            del self._absent[name]
            del self.targets[name]
            self._terms.drop(name)
        return bool(gone)

    def _note(self, target: Target) -> None:
        self.targets[target.id] = target
        self._absent.pop(target.id, None)
        terms = TargetTerms.of(target)
        if terms != self._terms.all.get(target.id):
            self._terms.put(target.id, terms)


class StillOwed:
    """A spare note of the targets that each standing alert has yet to reach, outside deliveries.db.

    The ledger says who was told. It cannot say whether another target was still owed the alert, or was added
    later, or was told after the backup that the ledger came from. Only the first is to be pushed to.
    """

    def __init__(self, host: Host) -> None:
        self._path = host.data / FILENAME
        self._durable = host.durable
        self._failing = False
        try:
            self.targets = decode(dict[str, list[str]], self._path.read_bytes())  # by the alert's id
        except (OSError, ValueError):
            self.targets = {}

    def save(self, targets: Mapping[str, list[str]]) -> None:
        if targets == self.targets:
            return
        content = json.dumps(targets).encode()
        try:
            if self._durable:
                write_whole(self._path, content)
            else:
                self._path.write_bytes(content)
        except OSError as error:
            if not self._failing:
                log.warning("Cannot write %s: %s", FILENAME, error.strerror)
            self._failing = True
            return
        self._failing = False
        self.targets = dict(targets)


class Deliveries:
    """Every alert that stands, or that someone has yet to hear about.

    The follower brings it alerts and the dispatcher brings it results. It asks the rules what follows
    and stores the answer. `owed` is worked out from what is stored, so a restart rebuilds it.
    """

    def __init__(self, host: Host, store: Store, roster: Roster) -> None:
        self._host = host
        self._store = store
        self._roster = roster
        self._still_owed = StillOwed(host)
        self._identities = Identities(host, store)
        self._untold: dict[str, list[str]] = {}  # what `_still_owed` is to hold
        self.all: Mapping[str, Delivery] = store.deliveries.all
        self.owed: dict[Lane, dict[str, Owed]] = defaultdict(dict)  # in each lane, by the alert's id
        self._finished: set[str] = set()  # the ids of resolved alerts about which nothing is owed
        self.reroute()

    def standing_own_alert(self) -> Alert | None:
        alerts = (delivery.alert for delivery in self.all.values())
        return next((alert for alert in alerts if is_own(alert) and not alert.reason), None)

    def learn(self, alert: Alert, is_new: bool) -> None:
        """Takes in an alert as it now stands. `is_new` if this is the news of its opening."""
        now = self._host.clock.now()
        targets = self._roster.targets.values()
        if known := self.all.get(alert.id):
            self._identities.follow(known.alert, alert)
            self._update(routing.after_alert_changed(known, alert, targets, now))
        else:
            self._update(routing.new_delivery(self._identities.recognised(alert), targets, is_new, now))

    def reroute(self) -> None:
        """Works out afresh what is owed, by the site file as it now is."""
        self.owed.clear()
        self._untold.clear()
        for delivery in list(self.all.values()):
            self._update(routing.after_site_changed(delivery, self._roster.targets.values()))

    def set_back(self, clock: SetBack) -> None:
        for delivery in list(self.all.values()):
            self._update(clock.delivery(delivery))
        for receipt in list(self._store.receipts.all.values()):
            self._store.receipts.put(receipt.id, clock.receipt(receipt))

    def save_still_owed(self) -> None:
        # With no cursor we have yet to start over, and must not overwrite the note that we will need then.
        if self._store.cursor:
            self._still_owed.save(self._untold)

    def start_over(self, standing: list[Alert]) -> None:
        """Starts from a ledger's standing alerts, and any that we missed, with no place in its feed."""
        standing_ids = {alert.id for alert in standing}
        for delivery in list(self.all.values()):
            if routing.outlives_ledger(delivery.alert, standing_ids):
                # `keep_until` was a number in the old feed, which the new one may never reach.
                self._put(replace(delivery, keep_until=0))
            else:
                self._store.deliveries.drop(delivery.alert.id)
        for alert in standing:
            self.learn(alert, is_new=alert.status == "resolved" and not alert.told)
            still_owed = self._still_owed.targets.get(alert.id, [])
            self._put(routing.with_still_owed(self.all[alert.id], still_owed, self._roster.targets.values()))
        self.reroute()

    def start_push(self, lane: Lane, waiting: Mapping[str, Owed], now: int) -> list[PushItem]:
        """Notes that all that is due of what waits in a lane is being sent, and returns it."""
        items = []
        for alert_id, owed in waiting.items():
            if owed.due <= now:
                delivery = self.all[alert_id]
                notice = results.after_start(delivery.notices[lane.target])
                self._put(delivery.with_notice(lane.target, notice))
                items.append(PushItem(owed.kind, delivery.alert))
        return items

    def finish_push(
        self, target: str, items: Iterable[PushItem], result: PushResult, longest_retry: int
    ) -> None:
        now = self._host.clock.now()
        for item in items:
            if item.kind == "first" and not result.error:
                self._identities.note_told(item.alert, target)
            delivery = self.all.get(item.alert.id)
            if delivery is None:
                continue  # it was dropped while the push was on its way
            if target not in delivery.notices and result.error:
                continue  # it was dropped, and learned anew as one that this target is not owed
            before = delivery.notices.get(target, Notice())
            outdated = routing.has_risen(item.alert, delivery.alert)
            if outdated:
                after = results.after_outdated_result(before, result)
            else:
                after = results.after_result(before, item, result, longest_retry, now)
            self._update(delivery.with_notice(target, after))
            if outcome := results.outcome_to_record(item, result, before, after):
                receipt = Receipt(
                    id=self._host.rpc.new_id(),
                    alert=item.alert.id,
                    target=target,
                    outcome=outcome,
                    at=results.receipt_time(delivery.alert, outdated, now),
                    error=result.error,
                )
                self._store.receipts.put(receipt.id, receipt)

    def revive(self, target: str) -> None:
        """A target that works again is owed the standing alerts that we had given up telling it."""
        for delivery in list(self.all.values()):
            notice = delivery.notices.get(target)
            if notice and notice.gave_up:
                self._update(delivery.with_notice(target, results.without_failures(notice)))

    def receipts_recorded(self, receipt_ids: Iterable[str], head: int) -> None:
        """Notes that the timer has these receipts. `head` is the latest number in its feed."""
        for receipt_id in receipt_ids:
            receipt = self._store.receipts.all[receipt_id]
            if delivery := self.all.get(receipt.alert):
                self._put(replace(delivery, keep_until=head))
            self._store.receipts.drop(receipt_id)

    def forget_finished(self, read_until: int) -> None:
        """Drops a finished delivery once the ledger, and the feed past `read_until`, say who was told.

        A late withdrawal brings a forgotten alert back, and it must go to exactly those targets.
        """
        if not self._finished:
            return
        unrecorded = {receipt.alert for receipt in self._store.receipts.all.values()}
        for alert_id in self._finished - unrecorded:
            delivery = self.all.get(alert_id)
            if delivery is None or delivery.keep_until <= read_until:
                self._store.deliveries.drop(alert_id)
                self._finished.remove(alert_id)

    def _put(self, delivery: Delivery) -> None:
        """Stores a change that has no bearing on what is owed. Any other goes through `_update`."""
        # Without this test, each start and each edit of the site file would rewrite every row.
        if delivery != self.all.get(delivery.alert.id):
            self._store.deliveries.put(delivery.alert.id, delivery)

    def _update(self, delivery: Delivery) -> None:
        """Stores a delivery, and works out again what each of its targets is owed."""
        self._put(delivery)
        alert = delivery.alert
        anything_owed = False
        untold = []
        for target_id in delivery.notices:
            for lane in lanes_of(target_id):
                self.owed[lane].pop(alert.id, None)
            target = self._roster.targets.get(target_id)  # it may have left the site file
            owed = owed_to(target, delivery) if target else None
            if owed is None:
                continue
            anything_owed = True
            if owed.kind == "first":
                untold.append(target_id)
            if self._roster.is_present(target_id):
                self.owed[lane_for(target_id, owed.kind, alert)][alert.id] = owed
        # A lone target needs no note: if it is untold then nobody was told, and the ledger shows that.
        if untold and len(delivery.notices) > 1 and alert.status != "resolved":
            self._untold[alert.id] = untold
        else:
            self._untold.pop(alert.id, None)
        if alert.status == "resolved" and not anything_owed:
            self._finished.add(alert.id)
        else:
            self._finished.discard(alert.id)
