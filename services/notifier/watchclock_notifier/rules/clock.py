"""What becomes of the notifier's own stored times when the clock is set back."""

from dataclasses import dataclass, replace

from watchclock_shared.features.alerts.messages import Receipt
from watchclock_shared.features.system.alerts import TimerDown
from watchclock_shared.messages.alerts import Alert

from .model import Delivery, Notice, is_own
from .pacing import Pace


@dataclass(frozen=True, slots=True)
class SetBack:
    """Moves times back with the clock, and leaves none in the future, where it would hold up a push.

    `step` is how far the clock went back. Between two runs that is not known, and counts as 0.
    """

    step: int
    now: int

    def delivery(self, delivery: Delivery) -> Delivery:
        # The ledger's alerts are the timer's to date anew.
        alert = self._own_alert(delivery.alert) if is_own(delivery.alert) else delivery.alert
        notices = {target: self._notice(notice) for target, notice in delivery.notices.items()}
        return replace(delivery, alert=alert, heard_at=self._time(delivery.heard_at), notices=notices)

    def pace(self, pace: Pace) -> Pace:
        # Pushes of unknown age are forgotten. Dated now, they would look like a flood just spent.
        sent = tuple(at - self.step for at in pace.sent if at - self.step <= self.now)
        failed_in_the_future = pace.failed_at - self.step > self.now
        return replace(
            pace,
            sent=sent,
            failed_at=pace.failed_at and self._time(pace.failed_at),
            retry_at=self.now if failed_in_the_future else pace.retry_at and pace.retry_at - self.step,
            failing_since=pace.failing_since and self._time(pace.failing_since),
        )

    def receipt(self, receipt: Receipt) -> Receipt:
        return replace(receipt, at=self._time(receipt.at))

    def _notice(self, notice: Notice) -> Notice:
        return replace(
            notice,
            told_at=notice.told_at and self._time(notice.told_at),
            failed_at=notice.failed_at and self._time(notice.failed_at),
        )

    def _own_alert(self, alert: Alert) -> Alert:
        # Its times all move together, since the spaces between them say whether it escalates.
        latest = alert.resolved_at or alert.opened_at
        step = latest - self._time(latest)
        facts = alert.facts
        return replace(
            alert,
            opened_at=alert.opened_at - step,
            since=alert.since - step,
            escalate_from=alert.escalate_from - step,
            resolved_at=alert.resolved_at and alert.resolved_at - step,
            facts=replace(facts, since=facts.since - step) if isinstance(facts, TimerDown) else facts,
        )

    def _time(self, at: int) -> int:
        # Code takes 0 for "never", and a clock that was decades ahead could move a time there or before.
        return max(min(at - self.step, self.now), 1)
